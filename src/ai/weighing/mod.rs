//! What one use of an action is worth against one creature, worked out from its outcomes.

mod forced;
mod lingering;
mod pools;
mod riders;
mod total;

use std::{cell::RefCell, sync::Arc};

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    fighter::Fighter,
    rating::{estimate, is_harmful},
    survey::Survey,
    worth::{OVERKILL, Worth},
};
use crate::{
    data::schema::{
        Ability, ActionDef, Application, Branch, Counter, Cue, DamageDice, Formula, Measure, Node, Outcome, SaveDef,
        Stage, Trigger,
    },
    rules::{
        access::Fight,
        actions::{self, HitTags},
        attack::Prospects,
        creature::{ActiveEffect, LEGENDARY_RESISTANCES, flags},
        damage, map,
        modifiers::Scope,
        movement, outcomes, repertoire, saves, triggers,
        values::Order,
    },
    units::{Feet, Id, Ticks, known},
};

/// What doubled dice make of a usual hit.
const CRITICAL: f64 = 1.7;

/// The mark under which it keeps how far it would have lifted its target.
const LIFTED: Id = known!("fall");
/// The same for how far it would have walked.
const WALKED: Id = known!("walk");

/// One use of an action that is being weighed.
pub struct Weighing<'a, 'w> {
    pub fight: &'w Fight<'w>,
    pub survey: &'a Survey<'w>,
    pub action: &'a ActionDef,
    pub slot: Option<u32>,
    pub form: Option<Id>,
    tags: HitTags<'a, 'w>,
    /// The numbers that its earlier outcomes would have kept.
    marks: RefCell<SmallVec<[(Id, f64); 2]>>,
    /// Of its attack roll, once that has been tried on someone.
    prospects: RefCell<Option<Box<Prospects>>>,
}

impl<'a, 'w> Weighing<'a, 'w> {
    pub fn new(fight: &'w Fight<'w>, survey: &'a Survey<'w>, action: &'a ActionDef, slot: Option<u32>) -> Self {
        let form = action.choices.first().copied();
        let tags = HitTags::of(fight, survey.me.who, action);
        Self { fight, survey, action, slot, form, tags, marks: default(), prospects: default() }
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
        let is_withheld = |trigger: &Trigger| {
            (trigger.on, &trigger.does[..]) == (Cue::WouldDealDamage, &[Outcome::Cancel])
                && trigger.when.as_ref().and_then(|test| self.kept(test.node())).is_some_and(|mark| mark != 0.0)
        };
        worth.damage *= f64::from(!action.triggers.iter().any(is_withheld));
        worth.other += f64::from(action.is_upkeep() && fight.economy(me).action);
        worth.other += worth.lands * self.regeneration_stopped(target);
        if !(action.modifiers.is_empty() && action.triggers.is_empty()) && depth < 4 {
            worth += self.own_riders(target, worth.lands, depth);
        }
        let mut lands = action.miss.rest().ratio().to_f64();
        if triggers::may_be_stopped(fight, me, action, target.who) {
            lands *= if triggers::would_be_stopped(fight, me, action, Some(target.who)) { 0.0 } else { 0.5 };
        }
        if action.attack.is_some() {
            let mut prospects = self.prospects.borrow_mut();
            let prospects = prospects.get_or_insert_with(|| Box::new(Prospects::of(fight, me, action)));
            let odds = prospects.closing_in_on(fight, action, target.who);
            lands *= odds.hit;
            let added = self.additions(target.who, odds.edge);
            worth += if added > 0.0 { Worth::damage(added) } else { Worth { damage: added, ..default() } };
            worth.damage *= if odds.is_critical { CRITICAL } else { 1.0 };
            // It is still worth a little to float that way.
            lands *= if self.carries_to(target.who) { 1.0 } else { 0.1 };
        }
        let (each, strikes) = (worth.times(lands), self.strikes());
        (Worth { lands: each.blows(strikes as usize).lands, ..each.times(strikes.into()) }, lands)
    }

    /// How many of its darts or rays would be let through.
    pub fn strikes(&self) -> u32 {
        let (fight, me, action) = (self.fight, self.survey.me.who, self.action);
        let has_but_one = action.attack.is_some() && fight.effective(me).has_flag(flags::ONE_ATTACK);
        if has_but_one { 1 } else { actions::strikes(fight, me, action, self.slot) }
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

    fn number(&self, scope: &Scope, node: &Node) -> f64 {
        estimate(node, &|other| self.kept(other).unwrap_or_else(|| scope.value(other).to_f64()))
    }

    fn kept(&self, node: &Node) -> Option<f64> {
        let Node::Counter(_, Counter::Marks, name) = node else { return None };
        self.mark(*name)
    }

    fn mark(&self, name: Id) -> Option<f64> {
        self.marks.borrow().iter().rev().find(|(own, _)| *own == name).map(|(_, number)| *number)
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

    fn damage(&self, scope: &Scope, parts: &[DamageDice], target: &Fighter) -> f64 {
        let part = |(index, part): (usize, &DamageDice)| {
            self.tags.share_taken(target.who, part.damage_type) * self.amount(scope, &part.amount, index == 0).max(0.1)
        };
        let first_type = parts.first().and_then(|first| first.damage_type);
        let flat = damage::lasting_wards(&Scope::of(self.fight, target.who), first_type, self.tags.plain).add.to_f64();
        let sum: f64 = parts.iter().enumerate().map(part).sum();
        let sum = if flat == 0.0 || sum <= 0.0 { sum } else { (sum + flat).max(0.01 * sum) };
        if self.fight.effective(target.who).hears.has(Stage::Damage) {
            self.answered(scope, parts, target, sum)
        } else {
            sum
        }
    }

    /// What a foe will not regain if this action's damage comes.
    fn regeneration_stopped(&self, foe: &Fighter) -> f64 {
        let Some(own) = self.fight.stats(foe.who).regeneration.as_ref().filter(|_| !foe.is_friend) else { return 0.0 };
        // A friend may have seen to it already.
        if self.stops_regeneration(foe) { 0.7 * own.hp as f64 * foe.price.max(0.0) } else { 0.0 }
    }

    pub fn stops_regeneration(&self, foe: &Fighter) -> bool {
        let Some(own) = &self.fight.stats(foe.who).regeneration else { return false };
        let stops = |part: &DamageDice| part.damage_type.is_some_and(|kind| own.stopped_by.contains(&kind));
        self.action.any_outcome(|outcome| outcome.damage().iter().any(stops))
    }

    fn of(&self, scope: Scope, outcomes: &[Outcome], target: &Fighter, depth: u8) -> Worth {
        let mut sum = Worth::default();
        for outcome in outcomes.iter().filter(|_| depth < 8) {
            match outcome {
                Outcome::Damage(parts) => sum += Worth::damage(self.damage(&scope, parts, target)),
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
        let elsewhere = |outcomes: &[Outcome], other: &Fighter| self.elsewhere(scope, outcomes, other, depth);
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
                // The next blow would end it anyway.
                _ if self.rating(&dose.def).is_fragile => self.survey.horizon.min(2.0),
                left => left.map_or(f64::INFINITY, Ticks::in_rounds).min(self.rounds_left_to(target)),
            };
            // Whoever is freed has all of its turns back, however little it can do now.
            let freed = Fighter {
                threat: if target.is_down { 0.0 } else { target.threat.max(target.moves.threat) },
                ..*target
            };
            let lost = doses()
                .filter(|dose| ends(dose))
                .map(|dose| self.good_of(self.rating(&dose.def), &freed, rounds_left(dose)));
            Worth::other(-sign * lost.sum::<f64>())
        };
        let is_a_friends_work = |dose: &ActiveEffect| {
            dose.concentration.is_some_and(|id| fight.are_friends(me.who, fight.anyone(id)))
                && (!target.is_friend || is_harmful(fight.defs, &dose.def))
        };
        let is_usable = |used: &Arc<ActionDef>| {
            let order = Order { part: true, reaction: true, ..default() };
            let holds_another = used.takes_concentration() && fight.status(me.who).concentration.is_some();
            let falls_short =
                |(walked, range): (f64, Feet)| fight.rules.map && target.gap.to_f64() > walked + range.to_f64();
            !holds_another
                && !self.mark(WALKED).zip(used.farthest()).is_some_and(falls_short)
                && actions::check_means(fight, me.who, used, &order).is_ok()
        };
        match outcome {
            Outcome::Heal(_) if fight.effective(target.who).has_flag(flags::NO_HEALING) => default(),
            Outcome::Heal(amount) => Worth { healing: self.amount(&scope, amount, true), ..default() },
            Outcome::TempHp(amount) => {
                let gained = (self.amount(&scope, amount, true) - fight.temp_hp(target.who).current() as f64).max(0.0);
                let need = if target.is_friend && target.hp < 1.3 * target.danger { 0.75 } else { 0.5 };
                // Only those count that the rest of the fight is likely to take.
                let gained = gained.min(1.5 * target.danger * self.survey.horizon.max(1.0));
                Worth::other(sign * need * gained * target.price)
            }
            Outcome::Kill | Outcome::Vanish => Worth::damage(OVERKILL * target.hp.max(1.0)),
            Outcome::Stabilize => Worth::other(sign * self.rescue(target)),
            Outcome::Save(save) => self.save(scope, save, target, depth),
            Outcome::Check(check) => {
                let mut both = nested(&check.failed);
                both += nested(&check.passed);
                both.times(0.5)
            }
            Outcome::Contest(contest) => {
                let best =
                    |who, skills: &[_]| skills.iter().map(|skill| Scope::of(fight, who).skill_bonus(*skill)).max();
                let lead = best(me.who, &contest.skills).unwrap_or(0) - best(target.who, &contest.against).unwrap_or(0);
                nested(&contest.won).times((0.475 + 0.045 * f64::from(lead)).clamp(0.0, 0.95))
            }
            Outcome::Sometimes(chance, inner) => nested(inner).times(chance.ratio().to_f64()),
            Outcome::If(branch) => self.branch(scope, branch, target, depth),
            Outcome::Pool(pool) if scope.allows(&pool.when) => {
                // It shares the pool with the others who are caught.
                nested(&pool.does)
                    .times((self.amount(&scope, &pool.hp, true) / target.hp.max(1.0) / 2.0 - 0.3).clamp(0.0, 0.8))
            }
            Outcome::Effect(effect) => self.effect(&Application { effect: *effect, ..default() }, target),
            Outcome::Apply(application) => self.effect(application, target),
            Outcome::Cure(name) => ending(&|dose| dose.is_cured_by(*name)),
            // Nobody undoes a friend's work.
            Outcome::Dispel if doses().any(is_a_friends_work) => default(),
            Outcome::Dispel => ending(&|dose| dose.magical && dose.slot > 0).times(0.8),
            Outcome::Escape => {
                let is_of_a_hold = |dose: &ActiveEffect| {
                    [Some(dose.def.id), dose.during, dose.def.during].contains(&Some(flags::GRAPPLED))
                };
                ending(&|dose| dose.escape.is_some() || is_of_a_hold(dose)).times(0.5)
            }
            Outcome::Distract if fight.status(target.who).concentration.is_some() => {
                Worth::other(-sign * target.threat + self.held_by_spell_of(target))
            }
            // A free move is for getting at a foe when none is in reach.
            Outcome::Move(feet) if !target.is_friend => {
                let is_afraid =
                    movement::is_afraid_of(fight, me.who, me.place.spot.towards(target.place.spot, Feet::SQUARE));
                let can_go = !is_afraid && Scope::of(fight, me.who).pace() > Feet::ZERO;
                self.keep(WALKED, if can_go { self.number(&scope, feet.node()) } else { 0.0 });
                let is_needed = can_go && self.survey.foes.iter().all(|foe| foe.gap > Feet::new(10));
                Worth::other(f64::from(is_needed) * (1.0 + 10.0 / (1.0 + target.gap.to_f64())))
            }
            Outcome::Push(distance) => self.push(target, *distance),
            Outcome::PushFrom(place, distance) => {
                let centre = outcomes::spot_of(scope, *place, &self.cause(&scope, default()));
                self.push_from(target, *distance, centre.map(|centre| (centre, centre.distance(target.body.middle()))))
            }
            Outcome::Rise(by) => self.keep(LIFTED, self.number(&scope, by.node())),
            Outcome::Fall => {
                let lifted = Feet::from_f64(self.mark(LIFTED).unwrap_or(0.0));
                self.fall(target, target.body.z + lifted - map::floor_under(fight, target.body))
            }
            Outcome::Set(what @ (Measure::Hp | Measure::MaxHp), to) => {
                let hp = fight.health(target.who).map_or(0.0, |health| health.current() as f64);
                let most = if *what == Measure::Hp { target.max_hp } else { hp };
                match hp - self.number(&scope, to.node()).min(most).max(0.0) {
                    lost if lost > 0.0 => Worth::damage(lost),
                    lost => Worth { healing: -lost, ..default() },
                }
            }
            Outcome::Give(pool, amount) if target.who == me.who => {
                Worth::other(0.5 * self.unlocked(*pool, self.number(&scope, amount.node())))
            }
            Outcome::Take(pool, amount) | Outcome::Steal(pool, amount) if target.who != me.who => {
                Worth::other(-sign * self.starved(target, *pool, self.number(&scope, amount.node())))
            }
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
            Outcome::By(whom, inner)
                if inner.iter().any(|own| own.any(|own| matches!(own, Outcome::Strike | Outcome::Attack))) =>
            {
                let picked = triggers::pick(scope, Some(whom), None);
                let doers = self
                    .survey
                    .friends
                    .iter()
                    .filter(|one| picked.contains(&one.who) && one.is_engaged && fight.can_act(one.who));
                Worth::other(doers.map(|one| one.moves.strike * one.clout).sum())
            }
            Outcome::By(_, inner) => nested(inner),
            Outcome::Zone(zone) if zone.follows => Worth { once: self.aura(zone, depth), ..default() },
            Outcome::Zone(zone) if self.is_doubled(zone, target) => default(),
            Outcome::Zone(zone) => {
                // The next blows would fell it, and end the spell.
                let is_doomed = me.is_engaged && me.hp < 0.5 * me.danger && self.action.takes_concentration();
                let rounds = if is_doomed { 0.2 } else { self.survey.horizon.min(self.survey.style.zone_rounds) };
                let mut worth = self.zone(zone, target, depth).times(rounds);
                worth += self.burst(zone, target, depth);
                worth
            }
            Outcome::MoveZone(terms) => self.moving(terms, target, depth),
            Outcome::Flee(feet) => Worth::other(-sign * 0.04 * self.number(&scope, feet.node())),
            Outcome::Summon(summons) => Worth { once: self.summons(&scope, summons), ..default() },
            Outcome::Transform(terms) => Worth::other(sign * self.shape(terms, target)),
            Outcome::Strike | Outcome::Attack if target.who != me.who => {
                me.moves.best_weapon().map_or_else(default, |weapon| {
                    Weighing::new(fight, self.survey, weapon, None).nested(target, depth + 2).0
                })
            }
            Outcome::Cast(id) => {
                fight.defs.get(|all| &all.actions, *id).map_or_else(default, |cast| nested(&cast.does))
            }
            Outcome::Use(id) => repertoire::find(fight, me.who, *id).filter(is_usable).map_or_else(default, |used| {
                Weighing { form: self.form, ..Weighing::new(fight, self.survey, &used, self.slot) }
                    .nested(target, depth + 2)
                    .0
            }),
            _ => default(),
        }
    }

    /// Outcomes on someone other than the target, as part of what it does once.
    fn elsewhere(&self, scope: Scope, outcomes: &[Outcome], other: &Fighter, depth: u8) -> Worth {
        let worth = self.of(scope.keeping_target().about(other.who), outcomes, other, depth);
        Worth { once: self.total(&worth, other) + worth.once, effect: worth.effect, ..default() }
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

    /// The ability of the first save that it would force on a creature, and the chance of a failure.
    pub fn first_save(&self, target: &Fighter) -> Option<(Ability, f64)> {
        fn first(outcome: &Outcome) -> Option<&SaveDef> {
            if let Outcome::Save(save) = outcome { Some(save) } else { outcome.children().find_map(first) }
        }
        let save = self.action.does.iter().find_map(first)?;
        Some((save.ability, self.chance_to_fail(self.scope(target.who), save)))
    }

    #[inline]
    fn chance_to_fail(&self, scope: Scope, save: &SaveDef) -> f64 {
        let usual = || f64::from(Scope::of(self.fight, scope.user).spell_dc());
        let dc = save.dc.as_ref().map_or_else(usual, |dc| self.number(&scope, dc.node()));
        saves::chance_to_fail(self.fight, scope.it, save.ability, dc, self.tags.plain)
    }

    fn save(&self, scope: Scope, save: &SaveDef, target: &Fighter, depth: u8) -> Worth {
        let (fight, fails) = (self.fight, self.chance_to_fail(scope, save));
        let can_refuse = fight.holding(target.who, LEGENDARY_RESISTANCES) > 0;
        let mut worth = self.of(scope, &save.failed, target, depth).times(fails * if can_refuse { 0.3 } else { 1.0 });
        if !save.damage.is_empty() {
            // What goes past its HP is wasted.
            let (full, most) = (self.damage(&scope, &save.damage, target), OVERKILL * target.hp.max(1.0));
            let [failed, passed] =
                saves::shares_taken(fight, scope.it, save, self.tags.plain).map(|share| (share * full).min(most));
            worth += match passed {
                0.0 => Worth::damage(failed).times(fails),
                _ => Worth::damage(fails * failed + (1.0 - fails) * passed),
            };
        }
        worth
    }
}
