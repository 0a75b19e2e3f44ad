//! Takes hits from the queues into a wave. It looks at each target once, so that a step costs nothing for the hits
//! that it would leave alone.

use bevy::prelude::*;

use super::{
    global::is_vetoed,
    hit::{Hit, LAYERS},
    roll::finish_roll,
    steps::{Step, Steps},
    wave::Wave,
};
use crate::{
    data::schema::{Stage, Stat, StatSet},
    dice::{Dice, Throw},
    rules::{
        access::{Creature, Fight, Resolver, Resolvers},
        agenda::{HitStage, PendingHit, Subject, Task},
        creature::{Changes, flags},
        journal::{Amendment, Layer, Note, RolledPart},
        modifiers::Scope,
        triggers,
        values::{Occasion, Part, Tags, total_of},
    },
    units::{Chance, Ratio},
};

pub fn admit(mut wave: ResMut<Wave>, mut resolvers: Resolvers, mut changes: ResMut<Changes>) {
    let (wave, changes) = (&mut *wave, &mut *changes);
    (wave.steps, wave.number) = (Steps::empty(), wave.number + 1);
    resolvers.each(Subject::Damage, |resolver| {
        let (fight, first) = (resolver.fight, wave.hits.len());
        // Each arena gives hits from the front of its queue for as long as none has to wait, which keeps its order.
        while let Some(Task::Damage(next)) = resolver.agenda.front_mut() {
            let may_be_heard = |stage| triggers::may_be_heard(fight, stage, &next.damage.origin);
            let may_stop = may_be_heard(Stage::Damage) || may_be_heard(Stage::Dropping);
            let creatures = [fight.anyone(next.target), next.outsider.unwrap_or(fight.anyone(next.damage.source))];
            let is_full =
                wave.hits.len() > first && (may_stop || wave.limit.is_some_and(|limit| wave.hits.len() >= limit));
            if is_full || (creatures[0] != Entity::PLACEHOLDER && !wave.reserve(creatures)) {
                break;
            }
            let Some(pending) = resolver.agenda.take::<Box<PendingHit>>() else { break };
            if let Some(hit) = open(resolver, *pending, &mut wave.hits, wave.exposed) {
                // An answer may have sent it to another target.
                changes.touch(hit.target);
                changes.touch(creatures[1]);
                wave.steps |= hit.steps;
            } else {
                wave.hits.pop();
            }
            if may_stop {
                break;
            }
        }
        let has_hits = wave.hits.len() > first;
        if has_hits {
            wave.arenas.push((fight.arena, wave.hits.len()));
        }
        has_hits
    });
}

/// Adds the hit to `hits`, and returns it unless it has nobody to land on, or has to wait for answers first.
#[inline(always)]
fn open<'a>(
    resolver: &mut Resolver,
    mut pending: PendingHit,
    hits: &'a mut Vec<Hit>,
    exposed: Steps,
) -> Option<&'a Hit> {
    let (fight, stage) = (resolver.fight, pending.stage);
    let is_resumed = matches!(stage, HitStage::Answered | HitStage::Dropping { .. });
    let answered = if is_resumed { resolver.agenda.returned().pop().map(Box::new) } else { None };
    pending.target = answered.as_ref().and_then(|occasion| occasion.target).unwrap_or(pending.target);
    let hit = hits.push_mut(Hit::from_queue(fight, pending));
    let target = fight.row(hit.target);
    let health = target.health().filter(|_| !target.is_dead())?;
    (hit.life_before, hit.life_after) = (*target.life(), *target.life());
    (hit.hp_before, hit.hp_after) = (health.current(), health.current());
    if resolver.is_recording() {
        open_trace(hit);
    }
    match answered {
        Some(occasion) => take_answers(hit, *occasion, stage),
        None if (hit.enters_at <= Step::Veto || hit.tags.has(Tags::HEALING))
            && triggers::may_be_heard(fight, Stage::Damage, &hit.origin)
            && stop_for_answers(resolver, hit) =>
        {
            return None;
        }
        None => {}
    }
    if resolver.is_recording() && !hit.void {
        take_amendments(resolver, hit);
    }
    if hit.tags.has(Tags::HEALING) && hit.is_live() {
        adjust_healing(fight, hit);
    }
    choose_steps(fight, &target, hit, exposed);
    Some(hit)
}

#[inline(never)]
fn stop_for_answers(resolver: &mut Resolver, hit: &Hit) -> bool {
    let mut rolled = hit.clone();
    if rolled.enters_at < Step::Veto {
        finish_roll(&mut rolled);
    }
    let occasion = rolled.occasion(resolver.fight, Stage::Damage);
    let fight = resolver.fight;
    let is_blocked = match hit.tags.has(Tags::HEALING) {
        true => fight.effective(hit.target).has_flag(flags::NO_HEALING),
        false => is_vetoed(hit, fight.rules, |who| Some(fight.identity(who).side())),
    };
    let is_heard = hit.is_live() && !is_blocked && triggers::is_heard(resolver.fight, resolver.agenda, &occasion);
    if is_heard {
        resolver.agenda.raise(vec![occasion], rolled.into_queue(resolver.fight, HitStage::Answered));
    }
    is_heard
}

fn take_answers(hit: &mut Hit, occasion: Occasion, stage: HitStage) {
    if let HitStage::Dropping { total, absorbed } = stage {
        (hit.summed, hit.absorbed, hit.rescued, hit.void) = (Some(total), absorbed, occasion.survives_with, true);
        for (by, _, hp) in occasion.changes {
            hit.note(|| Note::Survived { by, hp });
        }
        return;
    }
    hit.parts = occasion.parts;
    if hit.tags.has(Tags::HEALING) {
        hit.summed = Some(-total_of(&hit.parts));
    }
    for (reason, from, to) in occasion.changes {
        hit.note(|| Note::Altered { reason, from, to });
    }
    if occasion.is_cancelled {
        hit.cancel();
    }
}

#[inline(always)]
fn choose_steps(fight: &Fight, target: &Creature, hit: &mut Hit, exposed: Steps) {
    let (who, scope) = (hit.target, Scope::of(fight, hit.target));
    let has_rules = hit.origin.features.is_some() && hit.source == Some(who);
    if scope.is_modified(StatSet::of(&LAYERS)) || has_rules {
        adjust_layers(fight, hit);
    }
    hit.is_watched = !hit.void && triggers::may_be_heard(fight, Stage::Dropping, &hit.origin);
    hit.meets_undying = target.effective().has_flag(flags::UNDYING);
    let is_altered = hit.multiplier != Ratio::ONE || hit.crit_chance != Chance::NEVER || hit.is_halved;
    let resists = !target.resistances().entries.is_empty()
        || target.reflection().is_some()
        || scope.is_modified(StatSet::of(&[Stat::DamageTaken]));
    let layers = hit.has_modified_layers();
    let wanted = exposed
        | Steps::of(Step::Roll, is_altered || hit.parts.iter().any(|part| part.amount < 0))
        | Steps::of(Step::Veto, !fight.rules.friendly_fire)
        | Steps::of(Step::Invulnerability, target.effective().has_flag(flags::INVULNERABLE))
        | Steps::of(Step::Block, layers || target.block().is_some())
        | Steps::of(Step::Defense, layers || target.defense().is_some())
        | Steps::of(Step::Armor, layers || target.armor().is_some())
        | Steps::of(Step::Resist, resists || has_rules)
        | Steps::of(Step::Scale, fight.rules.damage_scale != Ratio::ONE)
        | Steps::of(Step::TempHp, target.temp_hp().0 > 0)
        | Steps::of(Step::LastStand, target.last_stand().is_some())
        | Steps::of(Step::Health, true);
    if !hit.tags.has(Tags::CANCELLED) {
        hit.steps = wanted.starting_at(hit.enters_at) | Steps::of(Step::Scale, hit.late_halvings > 0);
    }
}

/// The steps of the layers write their own components, so what modifiers do to them is read here.
#[inline(never)]
fn adjust_layers(fight: &Fight, hit: &mut Hit) {
    if hit.enters_at > Step::Armor || hit.tags.has(Tags::PERIODIC) {
        return;
    }
    let occasion = hit.occasion(fight, Stage::Damage);
    let scope = Scope::of(fight, hit.target).during(&occasion);
    hit.extras().layers = Some(LAYERS.map(|stat| scope.adjustment(stat).unwrap_or_default()));
    for stat in LAYERS.into_iter().filter(|_| hit.trace.is_some()).collect::<Vec<_>>() {
        for applied in scope.applying(stat) {
            hit.note(|| Note::Modified {
                by: applied.holding.name().to_owned(),
                stat,
                adjustment: applied.adjust(default()),
            });
        }
    }
}

#[inline(never)]
fn adjust_healing(fight: &Fight, hit: &mut Hit) {
    let scope = Scope::of(fight, hit.target);
    if scope.is_modified(StatSet::of(&[Stat::HealingTaken])) {
        let occasion = hit.occasion(fight, Stage::Damage);
        for applied in scope.during(&occasion).applying_in_order(Stat::HealingTaken) {
            let from = hit.total().abs();
            let to = applied.adjust(default()).ratio(Ratio::whole(from)).truncated().max(0);
            hit.adjust(to - from, applied.holding.name());
        }
    }
}

/// A hit that came as a plain amount shows that as its roll.
fn open_trace(hit: &mut Hit) {
    if hit.trace.as_ref().is_none_or(|trace| trace.rolls.is_empty()) {
        let as_given = |part: &Part| RolledPart {
            throw: Throw { dice: Dice::flat(part.amount), faces: Vec::new(), total: part.amount },
            damage_type: part.damage_type,
            shown: None,
            by: None,
        };
        hit.trace.get_or_insert_default().rolls = hit.parts.iter().map(as_given).collect();
    }
}

/// The late reactions that are in force while steps are played again.
fn take_amendments(resolver: &Resolver, hit: &mut Hit) {
    for amendment in resolver.journal.amendments_to(resolver.fight.id(hit.target), false) {
        if amendment == Amendment::Halve {
            hit.late_halvings = hit.late_halvings.saturating_add(1);
        } else {
            let from = hit.total();
            hit.note(|| Note::Changed { by: Layer::Late(amendment), from, to: 0 });
            hit.cancel();
        }
    }
}
