//! An attack roll, from being aimed to its damage. Typed, clicked, real, played or simulated, every one comes here.

use std::cell::OnceCell;

use bevy::prelude::*;

use crate::data::schema::{ActionDef, DamageDice, Outcome, Stage, Stat, Verdict};
use crate::rules::access::{Fight, Resolver};
use crate::rules::agenda::{GoodsTask, Launched, Mode};
use crate::rules::creature::Life;
use crate::rules::d20::{self, Die};
use crate::rules::journal::{AttackRecord, Event, Sighting};
use crate::rules::map::{self, Space};
use crate::rules::modifiers::{self, Scope};

use crate::rules::values::{Cause, Edge, Occasion, Order, RealDamage, Tags, Term, Test};
use crate::rules::{damage, outcomes, triggers};
use crate::units::{CreatureId, Feet, Id, Ratio, known};

/// Whether a foe who can act stands at a shooter's elbow.
fn is_crowded(fight: &Fight, attacker: Entity) -> bool {
    fight.roster.entities().any(|other| {
        !fight.are_friends(other, attacker)
            && map::is_within(fight, other, Feet::SQUARE, attacker)
            // Creatures on the very same spot have not been placed, so they crowd nobody.
            && fight.spot(other) != fight.spot(attacker)
            && fight.is_fighter(other)
            && fight.can_act(other)
    })
}

/// What the ground does to a shot: long range, and a foe at the shooter's elbow.
#[inline(always)]
fn edge_of_range(fight: &Fight, action: &ActionDef, occasion: &Occasion, crowded: &OnceCell<bool>) -> Option<Id> {
    if !fight.rules.map || !occasion.tags.has(Tags::RANGED) {
        return None;
    }
    let (attacker, target) = (fight.anyone(occasion.source), fight.anyone(occasion.target));
    let usual = action.long_range.and(action.range).map(|range| Scope::of(fight, attacker).range_of(action, range));
    let is_swung = || occasion.tags.has(Tags::MELEE) && map::is_within(fight, attacker, Feet::SQUARE, target);
    if usual.is_some_and(|range| !map::is_within(fight, attacker, range, target)) {
        Some(known!("long_range"))
    } else {
        (!is_swung() && *crowded.get_or_init(|| is_crowded(fight, attacker))).then_some(known!("foe_nearby"))
    }
}

/// An attack that has come to its target.
#[inline(always)]
pub fn aim(cause: &Cause, order: &Order, target: CreatureId) -> Occasion {
    let mut occasion = cause.occasion(Stage::Aimed, Some(target));
    (occasion.test, occasion.roll.advantage, occasion.roll.disadvantage) =
        (Some(Test::Attack), order.edge.advantage, order.edge.disadvantage);
    occasion
}

/// The advantage and disadvantage that an attack would be rolled with.
pub fn edge_of(fight: &Fight, action: &ActionDef, occasion: &Occasion) -> Edge {
    let edge = with_ground(fight, action, occasion, occasion.roll.edge(), &OnceCell::new());
    d20::edge_of(&d20::modifiers_of(fight, occasion), edge)
}

/// Adds what range, sight and flanking do to an attack.
fn with_ground(fight: &Fight, action: &ActionDef, occasion: &Occasion, edge: Edge, crowded: &OnceCell<bool>) -> Edge {
    let (attacker, target) = (fight.anyone(occasion.source), fight.anyone(occasion.target));
    let mut edge = edge.or(None, edge_of_range(fight, action, occasion, crowded));
    if map::may_hide(fight) {
        let unseen = |viewer, other, reason| modifiers::is_obscured(fight, viewer, other).then_some(reason);
        edge = edge
            .or(unseen(target, attacker, known!("unseen_attacker")), unseen(attacker, target, known!("unseen_target")));
    }
    let flanks = fight.rules.flanking
        && fight.rules.map
        && occasion.tags.has(Tags::MELEE)
        && map::flanks(fight, attacker, Space::of(fight, attacker), target);
    edge.or(flanks.then_some(known!("flanking")), None)
}

/// What cover adds to the armor class of an attack's target.
#[inline(always)]
pub fn cover_term(fight: &Fight, action: &ActionDef, occasion: &Occasion) -> Option<Term> {
    if !map::may_have_cover(fight) || action.has_tag(map::IGNORES_COVER) {
        return None;
    }
    let attacker = fight.anyone(occasion.source);
    let term = Term::of_cover(map::cover(fight, attacker, fight.anyone(occasion.target)))?;
    let amount = Scope::of(fight, attacker).during(occasion).ratio(Stat::Cover, term.amount).floor();
    (amount > Ratio::ZERO).then_some(Term { amount, ..term })
}

/// Where an attack stands when it stops.
pub enum Progressed {
    Done,
    /// Someone listens at its stage.
    Heard,
    /// It is a real hit, and waits for its damage in these parts.
    Unanswered(Vec<DamageDice>),
}

/// Takes an attack through its stages, as far as it can go. With `is_answered`, its present stage has had its answers.
pub fn advance(
    resolver: &mut Resolver,
    launched: &mut Launched,
    occasion: &mut Occasion,
    mut is_answered: bool,
) -> Progressed {
    let fight = resolver.fight;
    if is_answered {
        d20::judge_again(resolver, occasion);
    }
    let (attacker, target) = (fight.anyone(occasion.source), fight.anyone(occasion.target));
    loop {
        if !is_answered && triggers::is_heard(fight, resolver.agenda, occasion) {
            return Progressed::Heard;
        }
        occasion.stage = match occasion.stage {
            // An answer may have stopped it, or felled either of the two.
            Stage::Aimed
                if is_answered
                    && (occasion.is_cancelled || fight.is_dead(target) || *fight.life(attacker) != Life::Alive) =>
            {
                sight_miss(resolver, &launched.action, attacker, target);
                return Progressed::Done;
            }
            Stage::Aimed => {
                roll(resolver, launched, occasion, attacker);
                Stage::Rolled
            }
            Stage::Rolled => {
                resolver.record(|| Event::Attack(Box::new(record(fight, &launched.action, occasion))));
                Stage::Judged
            }
            Stage::Judged => Stage::Settled,
            _ => return conclude(resolver, launched, occasion, attacker, target),
        };
        is_answered = false;
    }
}

#[inline(always)]
fn roll(resolver: &mut Resolver, launched: &Launched, occasion: &mut Occasion, attacker: Entity) {
    let (fight, action, real) = (resolver.fight, &launched.action, launched.order.real.as_deref());
    let bonus = match &launched.cause.numbers {
        Some(numbers) if attacker == Entity::PLACEHOLDER => numbers.to_hit,
        _ if let Some(roll) = action.attack => Scope::of(fight, attacker).base_to_hit(roll),
        _ => 0,
    };
    let die = real.and_then(|real| real.total.map(Die::Total).or(real.face.map(Die::Face))).unwrap_or(Die::Thrown);
    if fight.rules.map || map::may_hide(fight) {
        let edge = with_ground(fight, action, occasion, occasion.roll.edge(), &OnceCell::new());
        (occasion.roll.advantage, occasion.roll.disadvantage) = (edge.advantage, edge.disadvantage);
        let cover = cover_term(fight, action, occasion);
        occasion.extra_dc.extend(cover);
    }
    d20::roll(resolver, occasion, bonus, die);
    if real.is_some_and(|real| real.critical) {
        // A total does not show its die, so the table has to say that it was a 20.
        occasion.roll.natural = if occasion.roll.faces.is_empty() { 20 } else { occasion.roll.natural };
        occasion.verdict = occasion.verdict.or(Some(Verdict::Critical));
    }
    d20::judge(fight, occasion);
}

fn record(fight: &Fight, action: &ActionDef, occasion: &Occasion) -> AttackRecord {
    let (attacker, target) = (fight.anyone(occasion.source), fight.anyone(occasion.target));
    let mut ac_terms =
        Scope::of(fight, target).during(occasion).terms(Stat::Ac, Ratio::whole(fight.stats(target).ac.into()));
    ac_terms.extend(occasion.extra_dc.iter().cloned());
    let (hit, critical) = (occasion.passed, occasion.tags.has(Tags::CRITICAL));
    let mut roll = occasion.roll.clone();
    if critical && roll.natural != 20 {
        let widening = Scope::of(fight, attacker).during(occasion).applying(Stat::CriticalOn).into_iter();
        let forcing =
            d20::modifiers_of(fight, occasion).into_iter().filter(|applied| applied.modifier.result.is_some());
        roll.terms.extend(
            forcing
                .chain(widening)
                .take(1)
                .map(|applied| Term { by: format!("critical: {}", applied.holding.name()), amount: Ratio::ZERO }),
        );
    }
    if roll.natural == 20
        && let Some(by) = d20::critical_denied_by(fight, occasion)
    {
        roll.terms.push(Term { by: format!("no critical: {by}"), amount: Ratio::ZERO });
    }
    AttackRecord {
        attacker: fight.who(attacker),
        target: fight.who(target),
        action: action.title(),
        roll,
        ac: occasion.to_meet(),
        ac_terms,
        hit,
        critical,
    }
}

#[inline(always)]
fn conclude(
    resolver: &mut Resolver,
    launched: &mut Launched,
    occasion: &mut Occasion,
    attacker: Entity,
    target: Entity,
) -> Progressed {
    let (fight, Launched { action, order, cause, .. }) = (resolver.fight, launched);
    let (id, is_critical) = (fight.id(target), occasion.tags.has(Tags::CRITICAL));
    cause.tags.set(Tags::CRITICAL, is_critical);
    cause.edge = occasion.roll.edge();
    match order.real.as_ref().map(|real| &real.damage).filter(|_| occasion.passed) {
        Some(RealDamage::Asked) if !resolver.agenda.is_played_by(Mode::Everyone) => {
            let parts = damage_parts(fight, action, cause, id);
            if !parts.is_empty() {
                return Progressed::Unanswered(parts);
            }
        }
        Some(RealDamage::Totals(totals)) => cause.totals = Some(totals.clone()),
        _ => {}
    }
    if fight.effective(attacker).follows_hits && occasion.tags.contains(Tags::MELEE | Tags::WEAPON) {
        resolver.agenda.then(GoodsTask::Opening(order.user, occasion.passed.then_some((id, is_critical))));
    }
    if !occasion.passed {
        sight_miss(resolver, action, attacker, target);
    } else if !order.only_judges() {
        cause.batch = resolver.agenda.new_serial();
        outcomes::deliver(resolver, &action.does, cause, &[id]);
    }
    occasion.stage = Stage::Struck;
    if triggers::may_be_heard_later(fight, occasion)
        && (occasion.passed || triggers::is_heard(fight, resolver.agenda, occasion))
    {
        triggers::raise_afterwards(resolver, std::mem::take(occasion));
    }
    Progressed::Done
}

/// The damage that an action deals first: that of its attack, if it has one.
pub fn first_damage(action: &ActionDef) -> &[DamageDice] {
    action.does.iter().map(Outcome::damage).find(|parts| !parts.is_empty()).unwrap_or_default()
}

/// What the table has to throw for a hit: the attack's own parts, and then the dice that modifiers add.
pub fn damage_parts(fight: &Fight, action: &ActionDef, cause: &Cause, target: CreatureId) -> Vec<DamageDice> {
    let own = action
        .does
        .iter()
        .find_map(|outcome| if let Outcome::Damage(parts) = outcome { Some(&parts[..]) } else { None })
        .unwrap_or_default();
    let scope = Scope::of_cause(fight, cause, None).about(fight.anyone(target));
    let resolved = |(index, part): (usize, &DamageDice)| DamageDice {
        amount: damage::dice_for(&scope, &part.amount, cause, index == 0).into(),
        ..part.clone()
    };
    let occasion = damage::foresee(&scope, own, cause, Some(target));
    let applying = damage::damage_modifiers(fight, &occasion);
    let mut parts: Vec<_> = damage::replaced(own, &applying).iter().enumerate().map(resolved).collect();
    for (_, added) in
        damage::additions(&applying, own.first().and_then(|first| first.damage_type)).filter(|_| !own.is_empty())
    {
        match parts[..own.len()]
            .iter_mut()
            .find(|part| part.damage_type == added.damage_type)
            .filter(|_| added.amount.dice.is_flat())
        {
            Some(part) => part.amount.dice = part.amount.dice.clone().plus(added.amount.dice.modifier()),
            None => parts.push(added),
        }
    }
    parts
}

#[inline(always)]
pub fn sight_miss(resolver: &mut Resolver, action: &ActionDef, user: Entity, target: Entity) {
    resolver.journal.sight(|| Sighting::Missed {
        source: Some(user).filter(|user| *user != Entity::PLACEHOLDER),
        target,
        action: action.id,
    });
}

/// What an attack would need, before any die is thrown.
#[derive(Clone, Copy, Debug)]
pub struct Odds {
    pub edge: Edge,
    /// The chance to hit, critical hits included. A die that is added to the roll counts as its average.
    pub hit: f64,
    /// Any hit would be critical.
    pub is_critical: bool,
    of_one_die: f64,
}

/// One attack that is being tried on target after target.
pub struct Prospects {
    occasion: Occasion,
    bonus: i32,
    crowded: OnceCell<bool>,
}

impl Prospects {
    pub fn of(fight: &Fight, attacker: Entity, action: &ActionDef) -> Self {
        let scope = Scope::of(fight, attacker);
        let occasion = Occasion { test: Some(Test::Attack), ..scope.using(action) };
        let bonus = action.attack.map_or(0, |roll| scope.during(&occasion).base_to_hit(roll));
        Self { occasion, bonus, crowded: OnceCell::new() }
    }

    /// Whether it would be surer, or critical, from beside its target.
    pub fn gains_beside(mut self, fight: &Fight, action: &ActionDef, target: Entity) -> bool {
        let from_here = self.against(fight, action, target);
        self.occasion.distance = Some(Feet::SQUARE);
        let beside = self.against(fight, action, target);
        beside.hit > from_here.hit || (beside.is_critical && !from_here.is_critical)
    }

    /// The same once the attacker has come within its normal range.
    pub fn closing_in_on(&mut self, fight: &Fight, action: &ActionDef, target: Entity) -> Odds {
        let minds_distance =
            fight.effective(target).modifies.has(Stat::Attacked) && !self.occasion.tags.has(Tags::RANGED);
        let gap = || map::gap(fight, fight.anyone(self.occasion.source), target);
        self.occasion.distance = action.range.filter(|_| minds_distance).map(|reach| reach.min(gap()));
        let odds = self.against(fight, action, target);
        if odds.edge.disadvantage != Some(known!("long_range")) {
            return odds;
        }
        let disadvantage = d20::edge_of(&d20::modifiers_of(fight, &self.occasion), default()).disadvantage;
        let edge = Edge { disadvantage, ..odds.edge };
        Odds { edge, hit: edge.on(odds.of_one_die), ..odds }
    }

    pub fn against(&mut self, fight: &Fight, action: &ActionDef, target: Entity) -> Odds {
        self.occasion.target = Some(fight.id(target));
        let (occasion, attacker) = (&self.occasion, fight.anyone(self.occasion.source));
        let mut edge = with_ground(fight, action, occasion, Edge::default(), &self.crowded);
        let (mut bonus, mut verdict) = (f64::from(self.bonus), None);
        if d20::is_modified(fight, occasion) {
            let applying = d20::modifiers_of(fight, occasion);
            (edge, verdict) = (d20::edge_of(&applying, edge), d20::verdict_of(&applying));
            bonus += applying.iter().filter_map(|applied| applied.dice()).map(|dice| dice.average()).sum::<f64>();
        }
        let cover = cover_term(fight, action, occasion).map_or(0.0, |term| term.amount.to_f64());
        let needed = f64::from(Scope::of(fight, target).during(occasion).armor_class()) + cover - bonus;
        let critical_on = Scope::of(fight, attacker).during(occasion).whole(Stat::CriticalOn, 20);
        let chance = match verdict {
            Some(Verdict::Fails) => 0.0,
            Some(Verdict::Succeeds) => 1.0,
            _ => ((21.0 - needed) / 20.0).clamp((f64::from(21 - critical_on) / 20.0).clamp(0.05, 0.95), 0.95),
        };
        Odds { edge, hit: edge.on(chance), is_critical: verdict == Some(Verdict::Critical), of_one_die: chance }
    }
}
