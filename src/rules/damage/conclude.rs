//! What follows from a hit that has landed.

use bevy::prelude::*;

use super::{
    hit::{Extras, Hit},
    steps::Step,
    wave::Wave,
};
use crate::{
    data::schema::{Ability, Interruption, Stage, Stat},
    rules::{
        access::{ByRow, Resolver, Resolvers, Rows},
        agenda::{Agenda, GoodsTask, HitStage, LifeTask, Resolution, SaveCall, SaveTerms, Stake, Task},
        arena::MassiveDamage,
        creature::{Changes, HitResponse, KNOCK_BACK, LastHit, Life, Tally},
        journal::{Event, HitRecord, Trace},
        modifiers::Scope,
        triggers::{self, Decider},
        values::{Occasion, Tags, Test},
    },
    units::{CreatureId, Feet, Ratio},
};

/// Runs after the last step, hit by hit, so that entries and tasks keep the order of their hits.
pub fn conclude(
    mut wave: ResMut<Wave>,
    mut resolvers: Resolvers,
    mut tallies: ByRow<&'static mut Tally>,
    mut last_hits: Query<&mut LastHit>,
    mut changes: ResMut<Changes>,
) {
    let (Wave { hits, arenas, .. }, fights, mut first) = (&mut *wave, resolvers.fights.open(), 0);
    let (mut visits, mut tallies) = (resolvers.work.visits(), tallies.open());
    for (arena, end) in arenas.drain(..) {
        visits.visit(&fights.get(arena), |resolver| {
            for hit in &mut hits[first..end] {
                if hit.is_live() {
                    count(&mut tallies, &mut last_hits, hit);
                }
                if hit.life_after.is_down() != hit.life_before.is_down() {
                    changes.outdate(hit.target);
                }
                if let Some(extras) = hit.extras.take() {
                    queue_extras(resolver, *extras, hit.depth);
                }
                if !hit.void {
                    aftermath(resolver, hit);
                }
            }
            false
        });
        first = end;
    }
    hits.clear();
}

#[inline(always)]
fn count(tallies: &mut Rows<&'static mut Tally>, last_hits: &mut Query<&mut LastHit>, hit: &Hit) {
    let total = hit.total();
    if let Some(tally) = tallies.get_mut(hit.target) {
        tally.taken = tally.taken.saturating_add(total.max(0));
    }
    // Only a fight with a journal has anyone to look at this.
    if hit.trace.is_some()
        && !hit.tags.has(Tags::HEALING)
        && let Ok(mut last_hit) = last_hits.get_mut(hit.target)
    {
        let reaction = if hit.tags.has(Tags::FATAL) { HitResponse::Death } else { HitResponse::Hit };
        *last_hit = LastHit { reaction, tags: hit.tags };
    }
    if let Some(tally) = hit.source.and_then(|source| tallies.get_mut(source)) {
        if total >= 0 {
            tally.dealt = tally.dealt.saturating_add(total);
        } else {
            tally.healed = tally.healed.saturating_add(hit.hp_after - hit.hp_before);
        }
    }
}

fn queue_extras(resolver: &mut Resolver, extras: Extras, depth: u8) {
    let fight = resolver.fight;
    resolver.agenda.pay_for(extras.costs);
    for hit in extras.follow_ups {
        if fight.membership(hit.target).arena == fight.arena && resolver.may_chain(depth) {
            let stage = if hit.enters_at == Step::Veto { HitStage::Reflected } else { HitStage::New };
            resolver.agenda.later(hit.into_queue(fight, stage));
        }
    }
}

#[inline(always)]
fn aftermath(resolver: &mut Resolver, hit: &mut Hit) {
    let (fight, who, damage) = (resolver.fight, hit.target, hit.total());
    let own = fight.row(who);
    let source = hit.source.map(|source| (source, fight.membership(source)));
    let (id, source) = (own.membership().id, source.filter(|(_, member)| member.arena == fight.arena));
    let (source, source_id) = source.map(|(source, member)| (source, member.id)).unzip();
    if let Some(trace) = hit.trace.take() {
        record(resolver, hit, source, *trace);
    }
    if !hit.is_live() {
        withdraw_riders(resolver.agenda, hit.batch, id);
        return withdraw_the_hit(resolver.agenda, hit, id);
    }
    if let Some(source) = source.filter(|_| fight.listeners.has_threat) {
        draw_threat(resolver, hit, source);
    }

    let mut concentration = (damage > 0 && hit.life_after == Life::Alive && own.status().concentration.is_some())
        .then_some(Resolution::ConcentrationSave(id, damage, source_id));
    if triggers::may_be_heard(fight, Stage::Landed, &hit.origin) {
        // The save waits for the end of a multiattack, unless a reaction must come after it and before the next attack.
        if fight.effective(who).answers.has(Stage::Landed)
            && triggers::decider(fight, resolver.agenda, who) != Decider::Nobody
        {
            concentration.take().into_iter().for_each(|save| resolver.agenda.soon(save));
        }
        resolver.agenda.soon(Resolution::Raise(vec![hit.occasion(fight, Stage::Landed)]));
    }
    if hit.life_after != hit.life_before {
        resolver.agenda.soon(LifeTask::Changed {
            who: id,
            life: hit.life_after,
            by: source_id,
            lost: hit.hp_lost(),
            depth: hit.depth,
        });
    }
    if let Some(impact) = &hit.origin.impact {
        resolver.agenda.soon(Resolution::Impact(id, impact.clone(), hit.tags.has(Tags::BLOCKED)));
    }
    if damage > 0 {
        match own.activity().preparing.as_ref().map(|preparing| preparing.action.when_hit) {
            Some(Interruption::Cancel) => resolver.agenda.soon(GoodsTask::CancelPreparing(id)),
            Some(Interruption::Delay(delay)) => resolver.agenda.soon(GoodsTask::DelayPreparing(id, delay)),
            Some(Interruption::Ignore) | None => {}
        }
        if let Some(save) = concentration {
            resolver.agenda.after_the_action(save);
        }
        let handlers =
            own.handlers().filter(|handlers| handlers.names.contains(&KNOCK_BACK) && !hit.tags.has(Tags::PERIODIC));
        if let Some((handlers, from)) = handlers.zip(source_id) {
            resolver.agenda.later(Resolution::Push {
                who: id,
                from,
                distance: handlers.knock_back.unwrap_or(Feet::SQUARE),
                centre: None,
            });
        }
    }
    let is_massive = || fight.health(who).is_some_and(|health| damage >= health.max());
    if fight.rules.massive_damage == MassiveDamage::ConSave && hit.life_after.is_down() && is_massive() {
        resolver.agenda.later(SaveCall::new(Ability::Con, 15, "massive damage", Stake::Life).of(id, SaveTerms::Roll));
    }
}

/// Damage draws its target's threat, and healing half as much of every foe's.
#[cold]
fn draw_threat(resolver: &mut Resolver, hit: &Hit, source: Entity) {
    let (fight, damage) = (resolver.fight, hit.total());
    let occasion = hit.occasion(fight, Stage::Landed);
    let times = Scope::of(fight, source)
        .during(&occasion)
        .ratio(Stat::Threat, fight.tactic(source, |own| own.threat).unwrap_or(Ratio::ONE));
    let amount = times.of(if damage < 0 { (hit.hp_after - hit.hp_before) / 2 } else { damage });
    let mut add = |who: Entity| {
        if fight.effective(who).keeps_threat && !fight.are_friends(who, source) {
            resolver.agenda.soon(GoodsTask::Threaten(fight.id(who), fight.id(source), amount));
        }
    };
    if damage < 0 { fight.roster.entities().for_each(add) } else { add(hit.target) }
}

#[inline(never)]
fn record(resolver: &mut Resolver, hit: &Hit, source: Option<Entity>, trace: Trace) {
    let fight = resolver.fight;
    let Some(&health) = fight.health(hit.target) else { return };
    resolver.record(|| {
        Event::Hit(Box::new(HitRecord {
            source: source.map(|source| fight.who(source)),
            target: fight.who(hit.target),
            trace,
            tags: hit.tags,
            parts: hit.parts.to_vec(),
            total: if hit.is_live() { hit.total() } else { 0 },
            temp_before: fight.temp_hp(hit.target).0 + hit.absorbed,
            absorbed: hit.absorbed,
            hp_before: hit.hp_before,
            health,
            life: (hit.life_after != hit.life_before).then_some(hit.life_after),
            unliving: fight.identity(hit.target).is_unliving(),
            handlers: fight.handlers(hit.target).map(|handlers| handlers.names.clone()).unwrap_or_default(),
        }))
    });
}

/// An attack whose own damage is cancelled sets off nothing that answers a hit.
fn withdraw_the_hit(agenda: &mut Agenda, hit: &Hit, target: CreatureId) {
    let is_its_attack = |occasion: &&mut Occasion| {
        (occasion.stage, occasion.test, occasion.target) == (Stage::Struck, Some(Test::Attack), Some(target))
            && occasion.origin.action == hit.origin.action
    };
    let raised =
        agenda.queued_mut().filter(|_| hit.origin.attack.is_some() && !hit.is_rider).filter_map(|task| match task {
            Task::Resolution(Resolution::Raise(occasions)) => occasions.iter_mut().find(is_its_attack),
            _ => None,
        });
    raised.take(1).for_each(|occasion| occasion.is_cancelled = true);
}

/// A cancelled hit takes the outcomes that ride on it along.
fn withdraw_riders(agenda: &mut Agenda, batch: u32, target: CreatureId) {
    for task in agenda.queued_mut().filter(|_| batch != 0) {
        if let Task::Resolution(Resolution::Deliver(delivery)) = task
            && delivery.cause.batch == batch
        {
            delivery.targets.retain(|own| *own != target);
        }
    }
}
