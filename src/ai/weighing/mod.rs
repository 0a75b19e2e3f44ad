//! What one use of an action is worth against one creature, worked out from its outcomes.

use std::{cell::RefCell, sync::LazyLock};

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    rating::{Rating, USUAL_FAILURE, estimate, prowess},
    survey::{Fighter, Survey},
    worth::Worth,
};
use crate::{
    data::{
        load::stat_block,
        schema::{
            ActionDef, Activation, Application, Branch, Counter, Cover, DamageDice, Formula, Node, Outcome, SaveDef,
            Stat, StatSet, Summons, Transformation, Until, ZoneDef, ZoneMove,
        },
    },
    rules::{
        access::Fight,
        actions,
        attack::{self, Prospects},
        creature::{ActiveEffect, LEGENDARY_RESISTANCES, Life, flags},
        damage, effects, map,
        modifiers::Scope,
        outcomes, repertoire, triggers,
        values::{Cause, Edge, Holding, Tags},
    },
    units::{Feet, Id, Ticks},
};

/// One use of an action that is being weighed.
pub struct Weighing<'a, 'w> {
    pub fight: &'w Fight<'w>,
    pub survey: &'a Survey<'w>,
    pub action: &'a ActionDef,
    pub slot: Option<u32>,
    pub form: Option<Id>,
    /// The numbers that its earlier outcomes would have kept.
    marks: RefCell<SmallVec<[(Id, f64); 2]>>,
    /// Of its attack roll, once that has been tried on someone.
    prospects: RefCell<Option<Box<Prospects>>>,
}

impl<'a, 'w> Weighing<'a, 'w> {
    pub fn new(fight: &'w Fight<'w>, survey: &'a Survey<'w>, action: &'a ActionDef, slot: Option<u32>) -> Self {
        let form = action.choices.first().copied();
        Self { fight, survey, action, slot, form, marks: default(), prospects: default() }
    }

    fn scope(&self, target: Entity) -> Scope<'w> {
        let slot =
            self.slot.or(self.action.spell.as_ref().map(|spell| spell.cast_at.unwrap_or(spell.level))).unwrap_or(0);
        Scope { attack: self.action.attack, slot, ..Scope::of(self.fight, self.survey.me.who).about(target) }
    }

    /// All its strikes on one creature, and the chance that each lands.
    pub fn against(&self, target: &Fighter) -> (Worth, f64) {
        self.nested(target, 0)
    }

    fn nested(&self, target: &Fighter, depth: u8) -> (Worth, f64) {
        let (fight, me, action) = (self.fight, self.survey.me.who, self.action);
        self.marks.borrow_mut().clear();
        let mut worth = self.of(self.scope(target.who), &action.does, target, depth);
        worth.other += f64::from(action.is_upkeep() && fight.economy(me).action);
        let mut lands = action.miss.rest().ratio().to_f64();
        if action.attack.is_some() {
            let mut prospects = self.prospects.borrow_mut();
            let prospects = prospects.get_or_insert_with(|| Box::new(Prospects::of(fight, me, action)));
            let odds = prospects.against(fight, action, target.who);
            lands *= odds.hit;
            worth.damage += self.additions(target.who, odds.edge);
            // It is still worth a little to float that way.
            lands *= if self.carries_to(target.who) { 1.0 } else { 0.1 };
        }
        (worth.times(lands * f64::from(actions::strikes(fight, me, action, self.slot))), lands)
    }

    /// The whole worth, apart from what happens once.
    pub fn total(&self, worth: &Worth, target: &Fighter) -> f64 {
        let lost = worth.damage.min(target.hp);
        if !target.is_friend {
            let is_sustaining = worth.damage > 0.0 && self.fight.status(target.who).concentration.is_some();
            let breaks = if is_sustaining { (0.2 + lost / 50.0).min(0.8) } else { 0.0 };
            let is_finished = worth.damage >= 0.8 * target.hp;
            let price = if is_finished { self.survey.style.finishing(target.price) } else { target.price };
            let ends_the_fight = is_finished && self.survey.foes.len() == 1;
            return price * (lost - worth.healing)
                + if ends_the_fight { target.threat * target.clout } else { 0.0 }
                + breaks * self.survey.style.disrupts * target.threat * target.clout
                + worth.other;
        }
        let healed = worth.healing.min(target.max_hp - target.hp).max(0.0);
        let healing = match healed {
            0.0 => 0.0,
            // The fallen have their turns back, and are out of the reach of death.
            _ if target.is_down => 8.0 + 1.2 * target.moves.threat + 0.5 * healed * target.price,
            _ if target.hp < 1.3 * target.danger => healed * target.price,
            _ => 0.35 * healed * target.price,
        };
        let harm = if target.is_down && worth.damage > 0.0 { 150.0 } else { 1.5 * lost * target.price };
        healing - harm + worth.other
    }

    /// False for an attack that a zone makes, when that cannot get to its target.
    fn carries_to(&self, target: Entity) -> bool {
        let (fight, me) = (self.fight, self.fight.id(self.survey.me.who));
        self.action.triggers.iter().flat_map(|trigger| &trigger.does).all(|outcome| {
            let Outcome::MoveZone(terms) = outcome else { return true };
            let zone = fight.zones.newest(me, terms.zone).filter(|_| fight.rules.map);
            zone.is_none_or(|zone| zone.spot.within(terms.by + zone.radius, fight.spot(target)))
        })
    }

    /// The dice that modifiers would add to a hit.
    fn additions(&self, target: Entity, edge: Edge) -> f64 {
        let (fight, scope) = (self.fight, self.scope(target));
        if !scope.is_modified(StatSet::of(&[Stat::Damage]))
            && !fight.effective(target).modifies.has(Stat::DamageAgainst)
        {
            return 0.0;
        }
        let (user, id) = (Some(fight.id(scope.me)), Some(self.action.id));

        let cause = Cause { user, id, tags: self.tags(), attack: self.action.attack, edge, ..default() };
        let occasion = damage::foresee(&scope, attack::first_damage(self.action), &cause, Some(fight.id(target)));
        let (applying, taker) = (damage::damage_modifiers(fight, &occasion), Scope::of(fight, target));
        let taken = |(_, added): (_, DamageDice)| {
            added.amount.dice.average() * damage::share_taken(&taker, added.damage_type, cause.tags)
        };
        damage::additions(&applying, occasion.parts.first().and_then(|first| first.damage_type)).map(taken).sum()
    }

    fn number(&self, scope: &Scope, node: &Node) -> f64 {
        estimate(node, &|other| self.kept(other).unwrap_or_else(|| scope.value(other).to_f64()))
    }

    fn kept(&self, node: &Node) -> Option<f64> {
        let Node::Counter(_, Counter::Marks, name) = node else { return None };
        self.marks.borrow().iter().rev().find(|(own, _)| own == name).map(|(_, number)| *number)
    }

    fn amount(&self, scope: &Scope, formula: &Formula, is_first: bool) -> f64 {
        let mut amount =
            formula.dice.average() + formula.plus.as_ref().map_or(0.0, |plus| self.number(scope, plus.node()));
        if let Some(spell) = self.action.spell.as_ref().filter(|_| is_first) {
            let more = spell.upcast_dice.as_ref().map_or(0.0, |dice| dice.average());
            amount += more * f64::from(self.action.upcast(self.slot));
            if spell.level == 0 && spell.upcast_strikes == 0 {
                amount *= f64::from(self.fight.stats(scope.user).cantrip_tier(self.fight.identity(scope.user)));
            }
        }
        let power = self.action.power.filter(|_| is_first);
        amount + power.map_or(0, |power| power.times.of(scope.score(power.from).into())) as f64
    }

    fn tags(&self) -> Tags {
        let is_enchanted = self.action.attack.is_some() && self.fight.arms(self.survey.me.who).weapon_bonus > 0;
        self.action.hit_tags() | Tags::MAGICAL.when(is_enchanted)
    }

    fn damage(&self, scope: &Scope, parts: &[DamageDice], target: &Fighter) -> f64 {
        let tags = self.tags();
        let part = |(index, part): (usize, &DamageDice)| {
            let share = damage::share_taken(&Scope::of(self.fight, target.who), part.damage_type, tags);
            share * self.amount(scope, &part.amount, index == 0).max(0.1)
        };
        parts.iter().enumerate().map(part).sum()
    }

    fn of(&self, scope: Scope, outcomes: &[Outcome], target: &Fighter, depth: u8) -> Worth {
        let mut sum = Worth::default();
        for outcome in outcomes.iter().filter(|_| depth < 8) {
            match outcome {
                Outcome::Damage(parts) => sum.damage += self.damage(&scope, parts, target),
                other => sum += self.one(scope, other, target, depth + 1),
            }
        }
        sum
    }

    /// Any outcome but plain damage, which is most of them and is kept out of its way.
    #[inline(never)]
    fn one(&self, scope: Scope, outcome: &Outcome, target: &Fighter, depth: u8) -> Worth {
        let (fight, me) = (self.fight, &self.survey.me);
        let nested = |outcomes: &[Outcome]| self.of(scope, outcomes, target, depth);
        let elsewhere = |outcomes: &[Outcome], other: &Fighter| {
            let worth = self.of(scope.about(other.who), outcomes, other, depth);
            Worth { once: self.total(&worth, other) + worth.once, effect: worth.effect, ..default() }
        };
        let sign = if target.is_friend { 1.0 } else { -1.0 };
        let doses = || fight.status(target.who).effects.iter();
        let is_at_hand = |dose: &ActiveEffect| {
            let giver = fight.anyone(dose.source);
            dose.escape.is_none() && !fight.is_dead(giver) && map::is_within(fight, giver, Feet::SQUARE, target.who)
        };
        let ending = |ends: &dyn Fn(&ActiveEffect) -> bool| {
            let rounds_left = |dose: &ActiveEffect| match dose.remaining {
                // What a foe within reach has set burning, it sets burning again.
                _ if dose.until.is_some() || (self.rating(&dose.def).loses > 0.0 && is_at_hand(dose)) => 0.3,
                left => left.map_or(f64::INFINITY, Ticks::in_rounds).min(self.survey.horizon),
            };
            let lost = doses()
                .filter(|dose| ends(dose))
                .map(|dose| self.good_of(self.rating(&dose.def), target, rounds_left(dose)));
            Worth::other(-sign * lost.sum::<f64>())
        };
        match outcome {
            Outcome::Heal(_) if fight.effective(target.who).has_flag(flags::NO_HEALING) => default(),
            Outcome::Heal(amount) => Worth { healing: self.amount(&scope, amount, true), ..default() },
            Outcome::TempHp(amount) => {
                let gained = (self.amount(&scope, amount, true) - fight.temp_hp(target.who).current() as f64).max(0.0);
                Worth::other(sign * 0.5 * gained * target.price)
            }
            Outcome::Kill => Worth { damage: target.hp.max(1.0), ..default() },
            Outcome::Stabilize => Worth::other(sign * 4.0 * f64::from(*fight.life(target.who) == Life::Unconscious)),
            Outcome::Save(save) => self.save(scope, save, target, depth),
            Outcome::Check(check) => {
                let mut both = nested(&check.failed);
                both += nested(&check.passed);
                both.times(0.5)
            }
            Outcome::Contest(contest) => nested(&contest.won).times(0.5),
            Outcome::Sometimes(chance, inner) => nested(inner).times(chance.ratio().to_f64()),
            Outcome::If(branch) => self.branch(scope, branch, target, depth),
            Outcome::Pool(pool) if scope.allows(&pool.when) => {
                // It shares the pool with the others who are caught.
                nested(&pool.does)
                    .times((self.amount(&scope, &pool.hp, true) / target.hp.max(1.0) / 2.0 - 0.3).clamp(0.0, 0.8))
            }
            Outcome::Effect(effect) => self.effect(&Application { effect: *effect, ..default() }, target),
            Outcome::Apply(application) => self.effect(application, target),
            Outcome::Cure(name) => ending(&|dose| dose.def.answers_to(*name)),
            Outcome::Dispel => ending(&|dose| dose.magical && dose.slot > 0).times(0.8),
            Outcome::Escape => ending(&|dose| dose.escape.is_some() || dose.def.id == flags::GRAPPLED).times(0.5),
            Outcome::Distract if fight.status(target.who).concentration.is_some() => {
                Worth::other(-sign * target.threat)
            }
            // A free move is for getting at a foe when none is in reach.
            Outcome::Move(_) if !target.is_friend && self.survey.foes.iter().all(|foe| foe.gap > Feet::new(10)) => {
                Worth::other(1.0 + 10.0 / (1.0 + target.gap.to_f64()))
            }
            Outcome::Push(distance) => Worth::other(-sign * 0.04 * distance.to_f64().abs()),
            Outcome::Mark(name, number) | Outcome::Keep(name, number) => {
                self.keep(*name, self.number(&scope, number.node()))
            }
            Outcome::Throw(name, dice) => self.keep(*name, self.amount(&scope, dice, false)),
            Outcome::OnUser(inner) => elsewhere(inner, me),
            Outcome::To(whom, inner) => {
                let mut sum = Worth::default();
                let others = triggers::pick(scope, Some(whom), None);
                others
                    .iter()
                    .filter_map(|other| self.survey.find(*other))
                    .for_each(|other| sum += elsewhere(inner, other));
                sum
            }
            Outcome::Zone(zone) if zone.follows => Worth { once: self.aura(zone, depth), ..default() },
            Outcome::Zone(zone) => {
                self.zone(zone, target, depth).times(self.survey.horizon.min(self.survey.style.zone_rounds))
            }
            Outcome::MoveZone(terms) => self.moving(terms, target, depth),
            Outcome::Flee(feet) => Worth::other(-sign * 0.04 * self.number(&scope, feet.node())),
            Outcome::Summon(summons) => Worth { once: self.summons(&scope, summons), ..default() },
            Outcome::Transform(terms) => Worth::other(sign * self.shape(terms, target)),
            Outcome::Strike | Outcome::Attack if target.who != me.who => Worth { damage: me.moves.strike, ..default() },
            Outcome::Cast(id) => {
                fight.defs.get(|all| &all.actions, *id).map_or_else(default, |cast| nested(&cast.does))
            }
            Outcome::Use(id) => repertoire::find(fight, me.who, *id).map_or_else(default, |used| {
                Weighing { form: self.form, ..Weighing::new(fight, self.survey, &used, self.slot) }
                    .nested(target, depth + 2)
                    .0
            }),
            _ => default(),
        }
    }

    fn keep(&self, name: Id, number: f64) -> Worth {
        self.marks.borrow_mut().push((name, number));
        Worth::default()
    }

    fn branch(&self, scope: Scope, branch: &Branch, target: &Fighter, depth: u8) -> Worth {
        let side = |outcomes: &[Outcome]| self.of(scope, outcomes, target, depth);
        // A test of a die that is still to be thrown.
        if branch.when.as_ref().is_some_and(|test| test.node().any(|node| self.kept(node).is_some())) {
            return side(&branch.then).times(0.2);
        }
        let holds = (branch.choice.is_none() || branch.choice == self.form) && outcomes::fits(scope, branch);
        side(if holds { &branch.then } else { &branch.otherwise })
    }

    fn save(&self, scope: Scope, save: &SaveDef, target: &Fighter, depth: u8) -> Worth {
        let fight = self.fight;
        let dc = save
            .dc
            .as_ref()
            .map_or_else(|| f64::from(Scope::of(fight, scope.user).spell_dc()), |dc| self.number(&scope, dc.node()));
        let bonus = Scope::of(fight, target.who).base_save(save.ability);
        let fails = ((dc - f64::from(bonus) - 1.0) / 20.0).clamp(0.0, 1.0);
        let can_refuse = fight.holding(target.who, LEGENDARY_RESISTANCES) > 0;
        let mut worth = self.of(scope, &save.failed, target, depth).times(fails * if can_refuse { 0.3 } else { 1.0 });
        if !save.damage.is_empty() {
            let share = fails + if save.half { (1.0 - fails) / 2.0 } else { 0.0 };
            // What goes past its HP on a failure is wasted.
            let full = self.damage(&scope, &save.damage, target);
            worth.damage +=
                (share * full).min(fails * full.min(target.hp) + (share - fails) * full.min(2.0 * target.hp));
        }
        worth
    }

    fn rating(&self, def: &crate::data::schema::EffectDef) -> Rating {
        self.survey.me.moves.rating(self.fight.defs, def)
    }

    /// How good it is for its bearer.
    fn good_of(&self, rating: Rating, bearer: &Fighter, rounds: f64) -> f64 {
        // A caster gains little from a further blow with its dagger.
        let dealt = rating.offence * bearer.threat + rating.blows * bearer.moves.strike + rating.deals;
        let lost = (rounds * (rating.exposure * bearer.danger + rating.loses)).clamp(-bearer.max_hp, bearer.hp);
        rounds * dealt * bearer.clout + (0.5 * rating.gains - 0.7 * lost) * bearer.price
    }

    fn effect(&self, terms: &Application, target: &Fighter) -> Worth {
        let (fight, me) = (self.fight, self.survey.me.who);
        let Some(def) = fight.defs.get(|all| &all.effects, terms.effect) else { return default() };
        if target.is_down
            || fight.status(target.who).effect(def.id).is_some()
            || effects::is_immune(fight, target.who, def)
        {
            return default();
        }
        let has_clear_view =
            |foe: &Fighter| map::cover(fight, foe.who, me) == Cover::None && !map::is_obscured(fight, foe.who, me);
        if def.flags.contains(&flags::HIDING) && self.survey.foes.iter().any(has_clear_view) {
            return default();
        }
        let (mut rating, lasts) = (self.rating(def), terms.lasts.or(def.lasts));
        let mut rounds = lasts.map_or(f64::INFINITY, Ticks::in_rounds).min(self.survey.horizon);
        let bounds = [
            (terms.until.is_some() || rating.is_brief, 1.0),
            (terms.save_ends.is_some(), 1.0 / (1.0 - USUAL_FAILURE)),
            (terms.escape.is_some() || rating.is_fragile, 1.5),
            (def.id == flags::PRONE, 0.3),
            // A foe who is nearly down has few turns left to lose.
            (!target.is_friend, 0.1 + 3.0 * target.hp / target.danger),
            (rating.is_fragile && self.survey.foes.len() == 1, 0.3),
        ];
        rounds = bounds.iter().filter(|(holds, _)| *holds).fold(rounds, |rounds, (_, most)| rounds.min(*most));
        if self.action.spell.as_ref().is_some_and(|spell| spell.concentration) {
            rounds *= 0.85;
        }
        if let Some(value) = &terms.value {
            rating.loses *= self.amount(&self.scope(target.who), &value.amount, false) / 3.0;
        }
        let is_for_now = terms.until.is_some_and(|until| matches!(until, Until::UserStarts | Until::TurnEnds));
        if target.who == me
            && is_for_now
            && (self.action.activation() == Activation::Action || fight.economy(me).action)
        {
            // It has no attack left for that to help.
            rating.offence = rating.offence.min(0.0);
        }
        // Keeping the last foe away only puts the fight off.
        let is_away_in_vain = rating.is_away && (target.is_friend || self.survey.foes.len() == 1);
        let is_a_brief_guard =
            rating.is_brief && !def.ends_on.is_empty() && rating.offence <= 0.0 && rating.deals <= 0.0;
        let is_ended_by_its_action = target.who == me
            && is_a_brief_guard
            && self.action.activation() == Activation::Bonus
            && !fight.economy(me).action;
        let is_moot = is_away_in_vain || is_ended_by_its_action;
        let good = if is_moot { 0.0 } else { self.good_of(rating, target, rounds) };
        Worth { other: if target.is_friend { good } else { -good }, effect: Some(def.id), ..default() }
    }

    /// One round in it, for one creature.
    fn zone(&self, zone: &ZoneDef, target: &Fighter, depth: u8) -> Worth {
        let (fight, user) = (self.fight, self.scope(target.who));
        static NO_RULES: LazyLock<Holding> = LazyLock::new(default);
        let holding = Holding { giver: Some(fight.id(user.me)), slot: user.slot, stacks: 1, ..NO_RULES.clone() };
        let scope = Scope { me: target.who, ..user }.with(&holding);
        let periods = zone.every.map_or(0.0, |every| Ticks::ROUND.0 as f64 / every.0.max(1) as f64);
        let acting = zone.triggers.iter().filter(|trigger| scope.allows(&trigger.when));
        let is_engaged = |other: &Fighter| {
            other.is_friend != target.is_friend && map::is_within(fight, other.who, Feet::SQUARE, target.who)
        };
        let stays = || target.moves.is_ranged || self.survey.everyone().any(is_engaged);
        let times = if !zone.each_step {
            1.0
        } else if stays() {
            0.5
        } else {
            2.0
        };
        let each = acting.map(|trigger| self.of(scope, &trigger.does, target, depth).times(times));
        let strength = |worth: &Worth| self.total(worth, target).abs();
        let mut worth = each.max_by(|one, other| strength(one).total_cmp(&strength(other))).unwrap_or_default();
        worth += self.of(scope, &zone.tick, target, depth).times(periods);
        let mut rating = Rating::of_modifiers(zone.modifiers.iter().filter(|modifier| scope.allows(&modifier.when)));
        let is_blinding = (zone.ground.obscured || zone.ground.magical_dark)
            && fight.effective(target.who).senses.blindsight == Feet::ZERO;
        let shares = [
            (zone.ground.difficult || zone.ground.solid.is_some(), if target.moves.is_ranged { 0.02 } else { 0.1 }),
            (is_blinding && target.moves.is_ranged, 0.15),
            (zone.flags.contains(&flags::QUIET) && target.moves.casts, 0.4),
        ];
        rating.offence -= shares.iter().filter(|(holds, _)| *holds).map(|(_, share)| share).sum::<f64>();
        let stops = |outcome: &Outcome| *outcome == Outcome::Cancel;
        if zone.triggers.iter().any(|trigger| trigger.does.iter().any(stops))
            && self.survey.foes.iter().any(|foe| foe.moves.casts)
        {
            rating.exposure -= 0.4;
        }
        let good = self.good_of(rating, target, 1.0);
        worth.other += if target.is_friend { good } else { -good };
        worth
    }

    /// Bringing a zone of its own over a creature, once it holds no foe.
    fn moving(&self, terms: &ZoneMove, target: &Fighter, depth: u8) -> Worth {
        let (fight, me) = (self.fight, self.fight.id(self.survey.me.who));
        let Some(zone) = fight.zones.newest(me, terms.zone).filter(|_| !terms.away) else {
            return default();
        };
        let is_in_reach = !fight.rules.map || zone.spot.within(terms.by, fight.spot(target.who));
        if !is_in_reach || self.survey.foes.iter().any(|foe| map::zone_has(fight, zone, foe.who)) {
            return default();
        }
        let (rules, tick) = (&zone.holding.def, zone.tick.clone());
        let def = ZoneDef {
            modifiers: rules.modifiers.clone(),
            triggers: rules.triggers.clone(),
            every: zone.every,
            tick,
            ..default()
        };
        Weighing::new(fight, self.survey, self.action, Some(zone.holding.slot)).zone(&def, target, depth)
    }

    /// A zone that goes with its maker meets those who are near, and those who will come.
    fn aura(&self, zone: &ZoneDef, depth: u8) -> f64 {
        let stride = Scope::of(self.fight, self.survey.me.who).movement_left();
        let each = self.survey.everyone().map(|other| {
            let share = match other.gap {
                gap if gap <= zone.radius => 0.8,
                _ if other.is_friend || other.moves.is_ranged => 0.05,
                gap if gap <= zone.radius + stride => 0.55,
                _ => 0.3,
            };
            let worth = self.zone(zone, other, depth).times(share * self.survey.horizon);
            self.total(&worth, other)
        });
        each.sum()
    }

    fn summons(&self, scope: &Scope, summons: &Summons) -> f64 {
        let (me, def) = (&self.survey.me, summons.creature.and_then(|id| stat_block(self.fight.defs, id)));
        let (threat, hp) = def.map_or((me.threat, me.hp), |def| prowess(def));
        let cr = def.and_then(|def| def.cr).map_or(0.0, |cr| cr.ratio().to_f64());
        let count = match (&summons.budget, &summons.count) {
            (Some(budget), _) => (self.number(scope, budget.node()) / cr.max(0.25)).floor(),
            (None, count) => count.as_ref().map_or(1.0, |count| self.amount(scope, count, false)),
        };
        count * self.survey.style.summons * (threat * self.survey.horizon + 0.3 * hp * me.price)
    }

    /// How good another shape is for whoever takes it.
    fn shape(&self, terms: &Transformation, target: &Fighter) -> f64 {
        let Some(def) =
            stat_block(self.fight.defs, terms.into).filter(|_| self.fight.arms(target.who).true_form.is_none())
        else {
            return 0.0;
        };
        let (threat, hp) = prowess(def);
        // A foe in a harmless shape is as good as away, and a shape of the same rating is no better than its own.
        let is_moot =
            def.cr == self.fight.identity(target.who).cr || (!target.is_friend && self.survey.foes.len() == 1);
        let need = if target.is_friend { (target.danger / target.hp.max(1.0)).min(1.0) } else { 1.0 };
        let more_hp = if terms.keeps_hp { 0.0 } else { 0.4 * need * hp * target.price };
        if is_moot { 0.0 } else { 0.8 * self.survey.horizon * (threat - target.threat) * target.clout + more_hp }
    }

    /// The dead who could be brought back, with what that is worth.
    pub fn revival(&self, dead: Entity) -> f64 {
        let is_near = map::gap(self.fight, self.survey.me.who, dead) <= Feet::new(60);
        f64::from(is_near) * 3.0 * f64::from(self.fight.level(dead)).max(2.0)
    }
}
