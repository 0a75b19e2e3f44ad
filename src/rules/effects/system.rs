use bevy::prelude::*;

use super::doses::{Bearers, changed, cure, end_doses, rest, review_spells, take, weaken};
use crate::{
    data::schema::{DoorState, WallKind},
    rules::{
        access::{Outbox, Tasks},
        agenda::{EffectTask, Question, Resolution, SaveTerms, Stake, Zone},
        arena::{Encounter, Questions, Timed, Zones},
        creature::{ActiveEffect, Life, Status, flags},
        journal::Fact,
        values::{Cause, Deadline, TurnEdge},
    },
    units::{CreatureId, Id, MAX_EFFECTS, Ticks},
};

pub fn change_effects(
    mut tasks: Tasks,
    mut bearers: Bearers,
    lives: Query<&Life>,
    mut arenas: Query<(&mut Zones, &mut Questions, &Timed, &mut Encounter)>,
) {
    tasks.each(|out, task: EffectTask| {
        let Ok((mut zones, mut questions, timed, mut encounter)) = arenas.get_mut(out.arena) else { return };
        let (bearers, roster) = (&mut bearers, out.roster);
        let everyone = || roster.members().iter().map(|(id, _)| *id);
        let mut edit = |out: &mut Outbox, id: CreatureId, change: &mut dyn FnMut(&mut Outbox, &mut Status)| {
            if let Some(mut status) = out.creature(id).and_then(|who| bearers.get_mut(who).ok()) {
                change(out, &mut status);
            }
        };
        match task {
            EffectTask::Take(dose) => edit(out, dose.who, &mut |out, status| take(out, status, &dose)),
            EffectTask::Flag(id, flag) => edit(out, id, &mut |out, status| {
                status.flags.insert(flag);
                changed(out, id);
            }),
            EffectTask::Unlock(id) => edit(out, id, &mut |out, status| {
                status.flags.remove(&flags::LOCKED);
                changed(out, id);
            }),
            EffectTask::SpendCharge(id, effect, source) => edit(out, id, &mut |_, status| {
                status
                    .effects
                    .iter_mut()
                    .filter(|dose| (dose.def.id, dose.source) == (effect, source))
                    .for_each(ActiveEffect::spend_charge);
            }),
            EffectTask::Clear(id) => {
                questions.0.retain(|question| question.who != id);
                edit(out, id, &mut |out, status| {
                    review_spells(out.agenda, &std::mem::take(&mut status.effects));
                    changed(out, id);
                });
            }
            EffectTask::Concentrate(id, label) => {
                drop_concentration(out, bearers, id, &mut zones, &mut questions);
                if let Some(mut status) = out.creature(id).and_then(|who| bearers.get_mut(who).ok()) {
                    out.note(id, || Fact::Concentration { label: label.clone(), began: true });
                    status.concentration = Some(label);
                }
            }
            EffectTask::Cure(id, name) => cure(out, bearers, id, name),
            EffectTask::Weaken(id, effect, by) => weaken(out, bearers, id, effect, by),
            EffectTask::Remove(id, effect) => _ = end_doses(out, bearers, id, |dose| dose.def.id == effect),
            EffectTask::End(id, effect, source) => {
                _ = end_doses(out, bearers, id, |dose| (dose.def.id, dose.source) == (effect, source))
            }
            EffectTask::DiscardSpent(id) => _ = end_doses(out, bearers, id, ActiveEffect::is_spent),
            EffectTask::Expire(id) => expire(out, bearers, id, |dose| dose.remaining == Some(Ticks::ZERO)),
            EffectTask::MeetDeadlines(mover, edge) => {
                timed.0.iter().for_each(|id| meet_deadlines(out, bearers, *id, mover, edge))
            }
            EffectTask::LapseDeadlines(sweep) => {
                let order = out.order;
                // At a dead creature's place, or else where it was applied.
                let lapses = |dose: &ActiveEffect| {
                    dose.until.is_some_and(|until| match order.seat(until.who) {
                        Some(_)
                            if roster.entity(until.who).is_some_and(|mover| lives.get(mover) != Ok(&Life::Dead)) =>
                        {
                            false
                        }
                        Some(seat) => sweep.passes(Some(order.seats[seat].place)),
                        None => sweep.passes(dose.place),
                    })
                };
                timed.0.iter().for_each(|id| expire(out, bearers, *id, lapses));
            }
            EffectTask::DropConcentration(id) => drop_concentration(out, bearers, id, &mut zones, &mut questions),
            EffectTask::StopHolding(id, label) => {
                if roster
                    .entity(id)
                    .and_then(|who| bearers.get(who).ok())
                    .is_some_and(|status| status.concentration.as_ref() == Some(&label))
                {
                    drop_concentration(out, bearers, id, &mut zones, &mut questions);
                }
            }
            EffectTask::EndSustained(id) => end_sustained(out, bearers, id, &mut zones, &mut questions),
            EffectTask::ReviewConcentration(id) => {
                let mut doses =
                    roster.entities().filter_map(|who| bearers.get(who).ok()).flat_map(|status| &status.effects);
                let is_open =
                    |question: &Question| question.call.cause().is_some_and(|cause| cause.concentrating() == Some(id));
                let is_sustained = doses.any(|dose| dose.concentration == Some(id))
                    || zones.0.iter().any(|zone| zone.concentration == Some(id))
                    || questions.0.iter().any(is_open);
                if !is_sustained {
                    drop_concentration(out, bearers, id, &mut zones, &mut questions);
                }
            }
            EffectTask::LetGo(holder) => everyone().for_each(|held| release(out, bearers, holder, held)),
            EffectTask::Release { holder, held } => release(out, bearers, holder, held),
            EffectTask::RemoveZone(name) => end_zones(out, &mut zones, |zone| zone.holding.def.id == name),
            EffectTask::EndZone(maker, name) => end_zones(out, &mut zones, |zone| zone.is(maker, name)),
            EffectTask::MoveZone(moved) => {
                let is_it =
                    |zone: &&mut Zone| moved.holding.giver.is_some_and(|maker| zone.is(maker, moved.holding.def.id));
                zones.0.iter_mut().rfind(is_it).into_iter().for_each(|zone| zone.clone_from(&moved));
                out.changes.zoned.push(out.arena);
            }
            EffectTask::Door { door, state, by } => {
                _ = if state == DoorState::Closed {
                    encounter.doors.remove(&door)
                } else {
                    encounter.doors.insert(door, state)
                };
                by.into_iter().for_each(|id| out.note(id, || Fact::OpensDoor(door)));
                if out.rules.fog {
                    out.agenda.then(Resolution::Look);
                }
            }
            EffectTask::Redefine(def) => {
                let is_stale = |dose: &ActiveEffect| dose.def.id == def.id && dose.def != def;
                for &(id, who) in roster.members() {
                    if let Some(mut status) =
                        bearers.get_mut(who).ok().filter(|status| status.effects.iter().any(is_stale))
                    {
                        status.effects.iter_mut().filter(|dose| is_stale(dose)).for_each(|dose| dose.redefine(&def));
                        changed(out, id);
                    }
                }
            }
            EffectTask::Zone(zone) => {
                if let Some(maker) = zone.holding.giver.filter(|_| !zone.is_a_marker()) {
                    out.note(maker, || Fact::Zone { name: zone.holding.name().to_owned(), began: true });
                }
                // A trigger that leaves a zone each turn must not fill the memory.
                let excess = (zones.0.len() + 1).saturating_sub(MAX_EFFECTS);
                let mut over = 0..excess;
                zones.0.retain(|zone| zone.is_fixed || over.next().is_none());
                if zone.sweeps {
                    out.agenda.then(Resolution::Swept(zone.clone()));
                }
                if zone.ground.solid.is_some_and(WallKind::stops_movement) {
                    out.agenda.then(Resolution::Walled(zone.clone()));
                }
                zones.0.push(Zone { place: out.order.cursor, ..*zone });
                out.changes.zoned.push(out.arena);
            }
            EffectTask::Ask(question) => questions.0.push(*question),
            EffectTask::Answer(id, terms) => answer(out, &mut questions, id, terms),
            EffectTask::Rest(id, length) => rest(out, bearers, id, length),
            EffectTask::EndZones(passed) => end_zones(out, &mut zones, |zone| {
                zone.remaining.map_or(passed.is_none() && !zone.is_fixed, |left| left <= passed.unwrap_or_default())
            }),
        }
    });
}

/// Ends what lasted until this edge of `mover`'s turn or, with no mover, of anyone's.
fn meet_deadlines(out: &mut Outbox, bearers: &mut Bearers, id: CreatureId, mover: Option<CreatureId>, edge: TurnEdge) {
    let is_due = |until: &Deadline| mover.is_none_or(|mover| mover == until.who);
    let is_waiting = |status: &Mut<Status>| status.effects.iter().any(|dose| dose.until.as_ref().is_some_and(is_due));
    let Some(mut status) = out.roster.entity(id).and_then(|who| bearers.get_mut(who).ok()).filter(is_waiting) else {
        return;
    };
    if edge == TurnEdge::Start {
        out.creature(id);
        status
            .effects
            .iter_mut()
            .filter_map(|dose| dose.until.as_mut())
            .filter(|until| is_due(until))
            .for_each(|until| until.begun = true);
    }
    expire(out, bearers, id, |dose| {
        dose.until.is_some_and(|until| is_due(&until) && until.begun && until.edge == edge)
    });
}

fn expire(out: &mut Outbox, bearers: &mut Bearers, id: CreatureId, has_run_out: impl Fn(&ActiveEffect) -> bool) {
    for dose in end_doses(out, bearers, id, has_run_out).into_iter().filter(|dose| !dose.def.expiry.is_empty()) {
        out.agenda.then(Resolution::Expired(id, Box::new(dose)));
    }
}

fn drop_concentration(
    out: &mut Outbox,
    bearers: &mut Bearers,
    id: CreatureId,
    zones: &mut Mut<Zones>,
    questions: &mut Mut<Questions>,
) {
    let held =
        out.creature(id).and_then(|who| bearers.get_mut(who).ok()).filter(|status| status.concentration.is_some());
    if let Some(label) = held.and_then(|mut status| status.concentration.take()) {
        out.note(id, || Fact::Concentration { label, began: false });
        end_sustained(out, bearers, id, zones, questions);
    }
}

fn end_sustained(
    out: &mut Outbox,
    bearers: &mut Bearers,
    id: CreatureId,
    zones: &mut Mut<Zones>,
    questions: &mut Mut<Questions>,
) {
    questions.0.retain(|question| question.who != id || question.call.stake != Stake::Concentration);
    for (bearer, _) in out.roster.members() {
        end_doses(out, bearers, *bearer, |dose| dose.concentration == Some(id));
    }
    end_zones(out, zones, |zone| zone.concentration == Some(id));
    // The review that these endings ask for would meet whatever it concentrates on next.
    out.agenda.withdraw(&EffectTask::ReviewConcentration(id).into());
}

fn end_zones(out: &mut Outbox, zones: &mut Mut<Zones>, test: impl Fn(&Zone) -> bool) {
    if zones.0.iter().any(&test) {
        for zone in zones.0.extract_if(.., |zone| test(zone)) {
            zone.holding.giver.filter(|_| !zone.is_a_marker()).into_iter().for_each(|maker| {
                out.note(maker, || Fact::Zone { name: zone.holding.name().to_owned(), began: false })
            });
            zone.concentration.into_iter().for_each(|caster| out.agenda.soon(EffectTask::ReviewConcentration(caster)));
            if !zone.ending.is_empty() {
                out.agenda.then(Resolution::ZoneEnded(Box::new(zone)));
            }
        }
    }
}

/// One that holds something up comes first, and else the oldest.
fn answer(out: &mut Outbox, questions: &mut Questions, id: CreatureId, terms: SaveTerms) {
    let own = questions.0.iter().enumerate().filter(|(_, question)| question.who == id);
    let Some((index, _)) = own.min_by_key(|(_, question)| !question.call.holds_things_up()) else { return };
    let call = questions.0.remove(index).call;
    let caster = call.cause().and_then(Cause::concentrating);
    out.agenda.then(call.of(id, terms));
    caster.into_iter().for_each(|caster| out.agenda.then(EffectTask::ReviewConcentration(caster)));
}

/// What a grapple restrains goes free with it.
fn release(out: &mut Outbox, bearers: &mut Bearers, holder: CreatureId, held: CreatureId) {
    let is_own = |dose: &ActiveEffect, effect: Id| dose.def.id == effect && dose.source == Some(holder);
    if !end_doses(out, bearers, held, |dose| is_own(dose, flags::GRAPPLED)).is_empty() {
        end_doses(out, bearers, held, |dose| is_own(dose, flags::RESTRAINED));
    }
}
