//! What an effect does to whoever has it, read from its modifiers, flags and triggers.

use crate::{
    data::{
        lookup::{EVERY_TYPE, Lookup},
        schema::{
            Activation, CreatureDef, Cue, EVERY_ACTION, EffectDef, FeatureDef, Formula, Measure, Modifier, Node,
            Operator, Outcome, Resistance, Stat, Trigger, Verdict,
        },
    },
    rules::{creature::flags, values::Tags},
    units::{Chance, Id, Ratio, Ticks},
};

/// How often an attack hits, and a save fails, where the numbers are not at hand.
pub const USUAL_HIT: f64 = 0.65;
pub const USUAL_FAILURE: f64 = 0.55;
/// What one point of AC or of attack bonus is of the damage.
const POINT: f64 = 0.08;

/// What a point of healing is against one of damage.
pub const RELIEF: f64 = 0.6;

/// Shares are of the bearer's usual round. All but `exposure` and `loses` are good for the bearer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rating {
    /// The change in the damage that it deals.
    pub offence: f64,
    /// The part of that which comes from its attack rolls.
    pub aim: f64,
    /// The change in the damage that it takes.
    pub exposure: f64,
    /// Damage that it deals, and HP that it loses, in each round.
    pub deals: f64,
    pub loses: f64,
    /// The part of `deals` that only answers blows, and the HP that it regains in each round, which `loses` counts too.
    pub retorts: f64,
    pub heals: f64,
    /// The part of `exposure` that comes from resistances, against foes who are not known.
    pub resists: f64,
    /// The further weapon attacks that it makes in each round.
    pub blows: f64,
    /// HP that it gains once.
    pub gains: f64,
    /// How many more times its speed it can move.
    pub dashes: f64,
    pub disengages: bool,
    /// It makes its bearer's hits magical.
    pub enchants: bool,
    /// What that costs depends on its bearer, and is not in `offence`.
    pub stops_spells: bool,
    /// It takes all of its bearer's speed.
    pub roots: bool,
    /// It is off the field.
    pub is_away: bool,
    /// Damage to the bearer ends it.
    pub is_fragile: bool,
    /// All the damage that it brings is of the type of its giver's attacks.
    pub is_a_mark: bool,
    /// It is used up by the first thing that it works on.
    pub is_brief: bool,
}

impl Rating {
    pub fn of(defs: Lookup, def: &EffectDef) -> Self {
        let mut rating = Self { is_brief: def.charges == Some(1) || !def.ends_on.is_empty(), ..Self::default() };
        rating.is_brief &= def.ends_on.iter().all(|moment| !moment.is_rest());
        rating.add_feature(defs, def.feature(), 0);
        let periods = def.every.map_or(0.0, |every| Ticks::ROUND.0 as f64 / every.0.max(1) as f64);
        rating.add_outcomes(defs, &def.tick, periods, false, 0);
        rating.add_outcomes(defs, &def.expiry, 0.25, false, 0);
        rating
    }

    pub fn of_modifiers<'a>(modifiers: impl Iterator<Item = &'a Modifier>) -> Self {
        let mut rating = Self::default();
        modifiers.for_each(|modifier| rating.add_modifier(modifier));
        rating
    }

    /// Whether anything in it could be weighed.
    pub fn is_known(&self) -> bool {
        *self != Self { is_fragile: self.is_fragile, is_brief: self.is_brief, ..Self::default() }
    }

    /// Whether it does its bearer harm, and no good.
    fn is_a_loss(&self) -> bool {
        let goods = [self.offence, -self.exposure, -self.loses, self.deals, self.blows, self.gains, self.dashes];
        goods.iter().all(|good| *good <= 0.0)
            && (self.stops_spells || goods.iter().any(|good| *good < 0.0))
            && !self.disengages
    }

    fn add_feature(&mut self, defs: Lookup, feature: &FeatureDef, depth: u8) {
        feature.modifiers.iter().for_each(|modifier| self.add_modifier(modifier));
        feature.triggers.iter().for_each(|trigger| self.add_trigger(defs, trigger, depth));
        self.exposure -= 0.02 * feature.immune.len() as f64;
        // A ban on a few actions by name leaves it the rest.
        let is_sweeping = feature.forbids.contains(&EVERY_ACTION) || !Tags::of(&feature.forbids).is_empty();
        self.offence -= if is_sweeping { 0.8 } else { 0.03 * feature.forbids.len() as f64 };
        for action in feature.knows.iter().filter_map(|id| defs.get(|all| &all.actions, *id)) {
            let mut lent = Self::default();
            lent.add_outcomes(defs, &action.does, 1.0, true, depth + 1);
            // One that takes the action only replaces another.
            let share = if action.activation() == Activation::Action { 0.4 } else { 1.0 };
            self.deals += share * lent.deals.max(0.2) * if action.attack.is_some() { USUAL_HIT } else { 1.0 };
            (self.offence, self.blows) =
                (self.offence + share * lent.offence.max(0.0), self.blows + share * lent.blows);
        }
        for &flag in &feature.flags {
            self.add_flag(flag);
            if let Some(rules) = defs.get(|all| &all.flags, flag).filter(|_| depth < 3) {
                self.add_feature(defs, rules, depth + 1);
            }
        }
        if flags::any_incapacitates(&feature.flags) || feature.flags.contains(&flags::ABSENT) {
            (self.offence, self.aim) = (self.offence.min(-1.0), 0.0);
        }
        if !feature.flags.contains(&flags::CONTROLLED) {
            self.offence = self.offence.max(-1.0);
        }
    }

    /// The flags that the engine reads itself.
    fn add_flag(&mut self, flag: Id) {
        const SHARES: &[(Id, f64, f64)] = &[
            (flags::CONTROLLED, -2.0, 0.0),
            (flags::ABSENT, 0.0, -0.5),
            (flags::INVULNERABLE, 0.0, -1.0),
            (flags::ENCLOSED, -0.3, 0.0),
            (flags::CHARMED, -0.15, 0.0),
            (flags::TAUNTED, -0.1, 0.0),
            (flags::NO_REACTIONS, -0.03, 0.0),
            (flags::NO_HEALING, 0.0, 0.05),
            (flags::OUTLINED, 0.0, 0.01),
            (flags::SEES_INVISIBLE, 0.01, 0.0),
            (flags::UNHINDERED, 0.01, 0.0),
            (flags::FALLS_SOFTLY, 0.0, -0.001),
        ];
        if let Some((_, offence, exposure)) = SHARES.iter().find(|(own, ..)| *own == flag) {
            (self.offence, self.exposure) = (self.offence + offence, self.exposure + exposure);
        }
        self.disengages |= flag == flags::DISENGAGED;
        self.stops_spells |= flag == flags::SILENCED || flag == flags::NO_SPELLS;
        self.is_away |= flag == flags::ABSENT;
    }

    fn add_modifier(&mut self, modifier: &Modifier) {
        let often = how_often(modifier.when.as_ref().map(|test| test.node()));
        let number = |expr: &crate::data::schema::Expr| usual_value(expr.node());
        let added = modifier.add.as_ref().map_or(0.0, |add| usual_amount(&add.amount));
        let times = modifier.times.as_ref().map_or(0.0, |times| number(times) - 1.0);
        let edge = f64::from(i8::from(modifier.advantage) - i8::from(modifier.disadvantage));
        let forced = match modifier.result {
            Some(Verdict::Fails) => -1.0,
            Some(Verdict::Succeeds | Verdict::Critical) => 0.5,
            None => 0.0,
        };
        // An aura is for several.
        let often = often * if modifier.aura.is_some() { 2.0 } else { 1.0 };
        let roll = 0.33 * edge + POINT * added + forced;
        let bounded = f64::from(i8::from(modifier.at_least.is_some()) - i8::from(modifier.at_most.is_some()));
        let breadth = |what: Id| match what.as_str() {
            _ if what == EVERY_TYPE => 1.0,
            "physical" => 0.7,
            _ => 0.08,
        };
        let resisted = resisted(modifier, breadth);
        self.resists += often * resisted;
        self.roots |= modifier.of == Stat::Speed && modifier.at_most.as_ref().is_some_and(|most| number(most) <= 0.0);
        self.enchants |= Tags::of(&modifier.tags).has(Tags::MAGICAL);
        let (mut offence, mut exposure) = (0.0, 0.0);
        match modifier.of {
            Stat::Attack => (offence, self.aim) = (roll, self.aim + often * roll),
            Stat::Attacked => exposure = roll,
            Stat::Ac => exposure = -POINT * (added + bounded),
            Stat::Saves => exposure = -0.2 * roll,
            Stat::Damage | Stat::MeleeDamage => {
                (offence, self.deals) =
                    (times + 0.02 + 0.2 * edge + 0.7 * f64::from(modifier.lowest_face > 3), self.deals + often * added);
            }
            Stat::DamageAgainst => {
                (exposure, self.loses) = (times, self.loses + often * added);
                self.is_a_mark = modifier.add.as_ref().is_some_and(|add| add.damage_type.is_none());
            }
            Stat::DamageTaken => exposure = times + resisted + 0.1 * added,
            Stat::Speed => offence = 0.15 * times + 0.003 * added + 0.2 * bounded.min(0.0) + 0.02 * bounded.max(0.0),
            Stat::Movement => self.dashes += 1.0,
            Stat::MaxHp => self.gains += added,
            Stat::Str | Stat::Dex | Stat::Int | Stat::Wis | Stat::Cha => offence = 0.04 * added + 0.2 * bounded,
            Stat::Dodge | Stat::BlockChance | Stat::DefenseChance | Stat::ArmorReduction => {
                exposure = -added - 0.2 * bounded;
            }
            Stat::HealingTaken => exposure = -0.05 * times - 0.005 * added,
            Stat::CritChance => offence = added,
            Stat::ExtraAttacks => self.blows += often * (added + times),
            Stat::SpellDc => offence = 0.5 * POINT * added,
            Stat::Cover | Stat::Prepare | Stat::Cooldown | Stat::Cost => {
                offence = -0.1 * times - 0.01 * (added + bounded)
            }
            Stat::Pushed | Stat::Initiative | Stat::Light | Stat::Threat => {}
            _ => offence = 0.01 * (edge + added.signum() * f64::from(added != 0.0) + times + bounded),
        }
        (self.offence, self.exposure) = (self.offence + often * offence, self.exposure + often * exposure);
    }

    fn add_trigger(&mut self, defs: Lookup, trigger: &Trigger, depth: u8) {
        self.is_fragile |= breaks(trigger);
        let is_each_round = matches!(trigger.on, Cue::StartsTurn | Cue::EndsTurn);
        let often = how_often(trigger.when.as_ref().map(|test| test.node())) * if is_each_round { 1.0 } else { 0.7 };
        let stops = |outcome: &Outcome| outcome.any(|inner| matches!(inner, Outcome::Cancel | Outcome::Fail));
        if trigger.does.iter().any(stops) {
            *(if trigger.on.is_of_source() { &mut self.offence } else { &mut self.exposure }) -= 0.6 * often;
        }
        let before = self.deals;
        self.add_outcomes(defs, &trigger.does, often, trigger.to.is_some(), depth);
        if matches!(trigger.on, Cue::IsHit | Cue::IsMissed | Cue::WasAttacked | Cue::TakesDamage) {
            self.retorts += self.deals - before;
        }
    }

    /// `is_outward`: they happen to others, and not to the bearer.
    fn add_outcomes(&mut self, defs: Lookup, outcomes: &[Outcome], often: f64, is_outward: bool, depth: u8) {
        for outcome in outcomes.iter().filter(|_| depth < 3) {
            let mut nested = |outcomes: &[Outcome], share: f64, is_outward: bool| {
                self.add_outcomes(defs, outcomes, often * share, is_outward, depth)
            };
            match outcome {
                Outcome::Save(save) => nested(&save.failed, USUAL_FAILURE, is_outward),
                Outcome::If(branch) => {
                    [&branch.then, &branch.otherwise].into_iter().for_each(|side| nested(side, 0.5, is_outward))
                }
                Outcome::Sometimes(chance, inner) => nested(inner, chance.ratio().to_f64(), is_outward),
                Outcome::To(_, inner) => nested(inner, 0.5, true),
                Outcome::Heal(amount) | Outcome::TempHp(amount) => {
                    self.loses -= RELIEF * often * usual_amount(amount);
                    self.heals +=
                        often * usual_amount(amount) * f64::from(!is_outward && matches!(outcome, Outcome::Heal(_)));
                }
                Outcome::Survive(_) => self.gains += 5.0,
                Outcome::Kill if !is_outward => self.loses += 50.0 * often,
                Outcome::Attack | Outcome::Strike => self.blows += often,
                Outcome::ExtraAction => self.offence += 0.5 * often,
                Outcome::AddToRoll(amount) => self.deals += 0.5 * often * usual_amount(amount),
                Outcome::Effect(effect) | Outcome::Apply(crate::data::schema::Application { effect, .. })
                    if !is_outward =>
                {
                    let mut inner = Self::default();
                    defs.get(|all| &all.effects, *effect)
                        .inspect(|def| inner.add_feature(defs, def.feature(), depth + 1));
                    self.offence += often * inner.offence * f64::from(!inner.is_away);
                    self.exposure += often * inner.exposure;
                }
                _ => {}
            }
            let lands = if matches!(outcome, Outcome::Save(_)) { 0.7 } else { 1.0 };
            let damage: f64 = outcome.damage().iter().map(|part| usual_amount(&part.amount)).sum();
            *(if is_outward { &mut self.deals } else { &mut self.loses }) += often * lands * damage;
        }
    }
}

/// The change in the damage taken that a modifier's resistances make. `breadth` is the share that a type or group covers.
pub fn resisted(modifier: &Modifier, breadth: impl Fn(Id) -> f64) -> f64 {
    let change = |how: &Resistance| match how {
        Resistance::Resistant => -0.5,
        Resistance::Immune => -1.0,
        Resistance::Vulnerable => 1.0,
        Resistance::Times(times) => times.to_f64() - 1.0,
        Resistance::Normal | Resistance::Both => 0.0,
    };
    modifier.resist.iter().map(|(what, how)| breadth(*what) * change(how)).sum()
}

/// Whether it ends its effect when the bearer takes damage.
pub fn breaks(trigger: &Trigger) -> bool {
    trigger.on == Cue::TakesDamage && trigger.does.contains(&Outcome::End)
}

/// Whether damage gives the bearer a chance to be rid of its effect.
pub fn loosens(trigger: &Trigger) -> bool {
    trigger.on == Cue::TakesDamage && trigger.does.iter().any(|outcome| outcome.any(|inner| *inner == Outcome::End))
}

/// The damage of a zone's outcomes. What only holds or hinders is still worth going round.
pub fn harm_of(defs: Lookup, outcomes: &[Outcome]) -> f64 {
    let mut rating = Rating::default();
    rating.add_outcomes(defs, outcomes, 1.0, false, 0);
    rating.loses.max(4.0)
}

/// The damage that a stat block deals in a round, by its challenge rating or else by its rules, and its HP.
pub fn prowess(defs: Lookup, def: &CreatureDef) -> (f64, f64) {
    let unrated = || {
        let (mut lasting, mut best) = (Rating::default(), 0.0_f64);
        def.traits.iter().for_each(|own| lasting.add_feature(defs, own, 0));
        for action in &def.actions {
            let mut blow = Rating::default();
            blow.add_outcomes(defs, &action.does, USUAL_HIT, true, 0);
            best = best.max(blow.deals);
        }
        0.5 + best + lasting.deals
    };
    let rated = def.cr.map(|cr| cr.ratio().to_f64()).map(|cr| if cr < 1.0 { 0.5 + 9.0 * cr } else { 4.0 + 3.5 * cr });
    (rated.unwrap_or_else(unrated), def.max_hp.unwrap_or(1) as f64)
}

/// A test that names a type, a save or an effect seldom holds.
pub fn how_often(test: Option<&Node>) -> f64 {
    let is_narrow = |node: &Node| {
        matches!(
            node,
            Node::IsType(..) | Node::Deals(_) | Node::EffectIs(_) | Node::SaveIs(_) | Node::SkillIs(_) | Node::In(..)
        )
    };
    test.map_or(1.0, |test| if test.any(is_narrow) { 0.15 } else { 0.7 })
}

fn usual_amount(formula: &Formula) -> f64 {
    formula.dice.average() + formula.plus.as_ref().map_or(0.0, |plus| usual_value(plus.node()))
}

/// What depends on the moment counts as 3: a usual slot, modifier or die. Armor counts as a usual AC.
fn usual_value(node: &Node) -> f64 {
    estimate(node, &|other| if matches!(other, Node::Measure(_, Measure::Ac | Measure::BaseAc)) { 15.0 } else { 3.0 })
}

/// Does a node's arithmetic, with dice at their average and `other` for the rest.
pub fn estimate(node: &Node, other: &dyn Fn(&Node) -> f64) -> f64 {
    match node {
        Node::Number(number) => number.to_f64(),
        Node::Dice(dice) => dice.average(),
        Node::Floor(inner) => estimate(inner, other).floor(),
        Node::Binary(operator, sides) => {
            let sides = || [0, 1].map(|side| estimate(&sides[side], other));
            match (operator, sides) {
                (Operator::Plus, sides) => sides().iter().sum(),
                (Operator::Times, sides) => sides().iter().product(),
                (Operator::Minus, sides) => sides().into_iter().reduce(|left, right| left - right).unwrap_or(0.0),
                (Operator::Over, sides) => sides()
                    .into_iter()
                    .reduce(|left, right| if right == 0.0 { 0.0 } else { left / right })
                    .unwrap_or(0.0),
                (Operator::Min, sides) => sides().into_iter().fold(f64::INFINITY, f64::min),
                (Operator::Max, sides) => sides().into_iter().fold(f64::NEG_INFINITY, f64::max),
                _ => other(node).min(1.0),
            }
        }
        _ => other(node),
    }
}

/// Whether an effect is one to put on a foe.
pub fn is_harmful(defs: Lookup, def: &EffectDef) -> bool {
    let of_flags = def.flags.iter().filter_map(|flag| defs.get(|all| &all.flags, *flag));
    let modifiers = of_flags.flat_map(|rules| &rules.modifiers).chain(&def.modifiers);
    let is_a_loss = |modifier: &Modifier| modifier.add.as_ref().is_some_and(|add| add.amount.dice.average() < 0.0);
    let hinders = |modifier: &Modifier| match modifier.of {
        Stat::Attack => modifier.disadvantage || is_a_loss(modifier),
        Stat::Attacked => modifier.advantage,
        Stat::Speed => modifier.at_most.is_some() || is_a_loss(modifier),
        Stat::DamageAgainst => !is_a_loss(modifier),
        Stat::DamageTaken | Stat::Cover | Stat::Prepare | Stat::Cooldown | Stat::Cost | Stat::Pushed => false,
        _ => is_a_loss(modifier),
    };
    let disables = |flag: &Id| {
        flags::INCAPACITATING.contains(flag)
            || [flags::SILENCED, flags::NO_HEALING, flags::ABSENT, flags::TAUNTED].contains(flag)
    };
    let hinders = def.flags.iter().any(disables) || modifiers.clone().any(hinders);
    let helps =
        modifiers.clone().any(|modifier| modifier.of == Stat::Attack && modifier.advantage && modifier.when.is_none());
    let hurts = |outcome: &Outcome| outcome.any(|inner| !inner.damage().is_empty() || *inner == Outcome::Kill);
    let own = def.tick.iter().chain(&def.expiry).chain(def.trigger.iter().flat_map(|trigger| &trigger.does));
    let own = own.chain(
        def.triggers
            .iter()
            .filter(|trigger| trigger.to.is_none())
            .flat_map(|trigger| &trigger.does)
            .filter(|outcome| !matches!(outcome, Outcome::To(..))),
    );
    let rating = Rating::of(defs, def);
    let pays_its_way = rating.deals - rating.retorts > 2.0 * rating.loses.max(1.0) && def.expiry.is_empty();
    (!helps && (hinders || def.condition))
        || (own.into_iter().any(hurts) && !pays_its_way)
        || def.marked_damage.is_some()
        || def.roll_dice.as_ref().is_some_and(|dice| dice.average() < 0.0)
        || def.ward.as_ref().is_some_and(|ward| ward.times > Ratio::ONE && ward.chance != Some(Chance::NEVER))
        || (!def.add.is_empty() && def.add.values().all(|added| *added < Ratio::ZERO))
        || def.multiply.get(&Stat::Speed).is_some_and(|times| *times < Ratio::ONE)
        || (!helps && rating.is_a_loss())
}
