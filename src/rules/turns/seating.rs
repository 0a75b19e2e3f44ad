//! Who sits where in the order.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    data::schema::Kind,
    dice::Roller,
    rules::{
        access::ClockOutbox,
        agenda::{Agenda, Resolution, Score, Task, TurnTask},
        arena::{Rules, Seat, Ties},
        creature::{Effective, Identity, Initiative, Roster},
        journal::{Event, Fact, Standing},
        values::Place,
    },
    units::CreatureId,
};

/// The room between two who joined one after the other, into which `before` fits others.
const RANK_GAP: i64 = 1 << 30;

#[derive(SystemParam)]
pub struct Seating<'w, 's> {
    initiatives: Query<'w, 's, &'static mut Initiative, With<Effective>>,
    ranks: Query<'w, 's, (&'static Identity, &'static Effective)>,
    dice: Query<'w, 's, &'static mut Roller>,
}

fn place(ties: Ties, initiative: &Initiative, identity: &Identity, effective: &Effective) -> Place {
    let tie = match ties {
        _ if identity.kind == Kind::Lair => i64::MIN,
        Ties::Bonus => initiative.bonus.unwrap_or(effective.ties.0).into(),
        Ties::Dex => effective.ties.1.into(),
        Ties::Rolloff => initiative.roll_off.unwrap_or(0),
        Ties::Manual => 0,
    };
    let (tie, rank) = initiative.pinned.unwrap_or((tie, i64::from(initiative.joined.unwrap_or(0)) * RANK_GAP));
    Place(Reverse(initiative.score.unwrap_or(0)), Reverse(tie), rank)
}

impl Seating<'_, '_> {
    #[inline(always)]
    pub fn get(&self, roster: &Roster, id: CreatureId) -> Initiative {
        self.initiatives.get(roster.anyone(id)).copied().unwrap_or_default()
    }

    #[inline]
    pub fn change(&mut self, out: &mut ClockOutbox, id: CreatureId, change: impl FnOnce(&mut Initiative)) {
        if let Some(mut initiative) = out.creature(id).and_then(|who| self.initiatives.get_mut(who).ok()) {
            change(&mut initiative);
        }
    }

    pub fn place_of(&self, rules: &Rules, roster: &Roster, id: CreatureId) -> Option<Place> {
        let who = roster.entity(id)?;
        let (identity, effective) = self.ranks.get(who).ok()?;
        Some(place(rules.ties, self.initiatives.get(who).ok()?, identity, effective))
    }

    fn kind_of(&self, roster: &Roster, id: CreatureId) -> Option<Kind> {
        self.ranks.get(roster.anyone(id)).ok().map(|(identity, _)| identity.kind)
    }

    /// Adds creatures to the combat. Once it runs they roll at once; `together`, they share the roll.
    pub fn join(&mut self, out: &mut ClockOutbox, ids: Vec<CreatureId>, together: bool) {
        let squad = together.then_some(out.order.joined);
        for &id in &ids {
            let joined = out.order.joined;
            out.order.joined = joined.saturating_add(1);
            self.change(out, id, |initiative| (initiative.joined, initiative.squad) = (Some(joined), squad));
            let seat = self.place_of(out.rules, out.roster, id).map(|place| Seat { id, place });
            Arc::make_mut(&mut out.order.seats).extend(seat);
        }
        if out.order.is_running() {
            out.agenda.then(Resolution::RollInitiative { ids, opens_combat: false });
        } else {
            ids.into_iter().for_each(|id| out.note(id, || Fact::Joined { initiative: None }));
        }
    }

    pub fn seat(&mut self, out: &mut ClockOutbox, scores: &[Score], opens_combat: bool) {
        for &(id, score, _) in scores {
            self.change(out, id, |initiative| (initiative.score, initiative.provisional) = (Some(score), false));
        }
        self.reseat(out);
        if opens_combat {
            out.record(|out| {
                let rolls: BTreeMap<_, _> =
                    scores.iter().filter_map(|(id, _, roll)| Some((*id, roll.as_deref()?))).collect();
                let standing = |seat: &Seat| {
                    let (initiative, (roll, terms)) =
                        (self.get(out.roster, seat.id), rolls.get(&seat.id).copied().cloned().unzip());
                    Some(Standing {
                        who: out.who(seat.id)?,
                        score: initiative.score.unwrap_or(0),
                        roll,
                        terms: terms.unwrap_or_default(),
                        surprised: initiative.surprised,
                    })
                };
                Some(Event::InitiativeRolled(out.order.seats.iter().filter_map(standing).collect()))
            });
        } else {
            scores.iter().for_each(|&(id, score, _)| out.note(id, || Fact::Joined { initiative: Some(score) }));
        }
        if out.order.turn.is_none() {
            pass_turn(out.agenda);
        }
    }

    /// Sorts the order again. The turn stays with its holder.
    pub fn reseat(&mut self, out: &mut ClockOutbox) {
        if !out.order.is_running() {
            return;
        }
        if out.rules.ties == Ties::Rolloff {
            self.roll_off(out);
        }
        let (rules, roster, order) = (out.rules, out.roster, &mut *out.order);
        Arc::make_mut(&mut order.seats)
            .retain_mut(|seat| self.place_of(rules, roster, seat.id).map(|place| seat.place = place).is_some());
        Arc::make_mut(&mut order.seats).sort_unstable_by_key(|seat| (seat.place, seat.id));
        if let Some(holder) = order.turn.filter(|holder| self.get(roster, *holder).in_combat()) {
            order.cursor = self.place_of(rules, roster, holder);
        }
    }

    /// Those who tie throw a d20, with the stream behind it to settle a second tie. The rest draw the same
    /// from the stream alone, so that a later arrival meets them fairly. A squad rolls once.
    fn roll_off(&mut self, out: &mut ClockOutbox) {
        let rolls = |id: &CreatureId| self.kind_of(out.roster, *id).is_some_and(|kind| kind != Kind::Lair);
        let seated = out.order.seats.iter().map(|seat| seat.id).filter(rolls);
        let mut everyone: Vec<_> = seated.map(|id| (id, self.get(out.roster, id))).collect();
        everyone.sort_by_key(|(_, initiative)| initiative.joined);
        let party = |initiative: &Initiative| (initiative.score, initiative.squad.or(initiative.joined));
        let mut parties: BTreeMap<_, Option<i64>> = BTreeMap::new();
        for (_, initiative) in &everyone {
            let value = parties.entry(party(initiative)).or_default();
            *value = value.or(initiative.roll_off);
        }
        for (id, initiative) in everyone {
            let (key, Ok(mut dice)) = (party(&initiative), self.dice.get_mut(out.arena)) else { return };
            let value = parties.get(&key).copied().flatten().unwrap_or_else(|| {
                let tied = parties.range((key.0, None)..=(key.0, Some(u32::MAX))).nth(1).is_some();
                let face = if tied { dice.die(20) } else { dice.below(20) as u32 + 1 };
                i64::from(face) << 40 | (dice.draw() >> 24) as i64
            });
            parties.insert(key, Some(value));
            self.change(out, id, |initiative| initiative.roll_off = Some(value));
        }
    }

    /// Clears what one round's initiative settled, and gives the creature's kind. A lair keeps its count.
    pub fn forget_roll(&mut self, out: &mut ClockOutbox, id: CreatureId) -> Kind {
        let kind = self.kind_of(out.roster, id).unwrap_or_default();
        if kind != Kind::Lair {
            self.change(out, id, |own| {
                (own.score, own.pinned, own.roll_off, own.surprised) = (None, None, None, false)
            });
        }
        kind
    }

    pub fn set_initiative(&mut self, out: &mut ClockOutbox, id: CreatureId, to: i32) {
        let from = self.get(out.roster, id).score;
        self.change(out, id, |initiative| {
            (initiative.score, initiative.pinned) = (Some(to), initiative.pinned.filter(|_| from == Some(to)))
        });
        out.note(id, || Fact::Initiative { from, to });
        self.reseat(out);
    }

    pub fn put_before(&mut self, out: &mut ClockOutbox, id: CreatureId, other: CreatureId) {
        let Some(Place(score, tie, rank)) = self.place_of(out.rules, out.roster, other) else { return };
        let rivals = out
            .order
            .seats
            .iter()
            .filter(|seat| seat.id != id)
            .filter_map(|seat| Some((self.place_of(out.rules, out.roster, seat.id)?, seat.id)));
        let mut ahead: Vec<_> = rivals
            .filter(|(place, _)| (place.0, place.1) == (score, tie) && place.2 < rank)
            .map(|(place, rival)| (place.2, rival))
            .collect();
        ahead.sort_unstable_by_key(|(rank, _)| Reverse(*rank));
        // Each one ahead moves up only if the newcomer leaves it no room.
        let mut next = rank - 1;
        self.change(out, id, |initiative| initiative.pinned = Some((tie.0, next)));
        for (own, rival) in ahead {
            if own < next {
                break;
            }
            next -= 1;
            self.change(out, rival, |initiative| initiative.pinned = Some((tie.0, next)));
        }
        self.reseat(out);
    }

    /// Takes creatures out of the order. If one has the turn, the turn passes on.
    pub fn withdraw(&mut self, out: &mut ClockOutbox, ids: &[CreatureId]) {
        let leaving: BTreeSet<_> = ids.iter().copied().filter(|id| self.get(out.roster, *id).in_combat()).collect();
        leaving.iter().for_each(|id| self.change(out, *id, Initiative::clear));
        if !leaving.is_empty() {
            unseat(out, |id| leaving.contains(&id));
        }
    }

    pub fn reconcile(&mut self, out: &mut ClockOutbox, changed: &[CreatureId]) {
        let roster = out.roster;
        if out.order.seats.iter().any(|seat| roster.entity(seat.id).is_none()) {
            unseat(out, |id| roster.entity(id).is_none());
        }
        let seated: BTreeSet<_> = out.order.seats.iter().filter(|_| !changed.is_empty()).map(|seat| seat.id).collect();
        let mut replaced = Vec::new();
        for &id in changed {
            match (seated.contains(&id), self.get(roster, id).in_combat()) {
                (false, true) => self.change(out, id, Initiative::clear),
                (true, false) => {
                    let joined = out.order.joined;
                    out.order.joined = joined.saturating_add(1);
                    self.change(out, id, |initiative| initiative.joined = Some(joined));
                    replaced.push(id);
                }
                _ => {}
            }
        }
        if out.order.is_running() && !replaced.is_empty() {
            out.agenda.then(Resolution::RollInitiative { ids: replaced, opens_combat: false });
        }
    }
}

fn unseat(out: &mut ClockOutbox, leaves: impl Fn(CreatureId) -> bool) {
    if out.order.turn.is_some_and(&leaves) {
        pass_turn(out.agenda);
    }
    Arc::make_mut(&mut out.order.seats).retain(|seat| !leaves(seat.id));
}

/// Has the turn pass once all that is queued has settled, and before the autopilot goes on.
#[inline]
pub fn pass_turn(agenda: &mut Agenda) {
    if !agenda.is_due(|task| matches!(task, Task::Turns(TurnTask::Pass | TurnTask::MoveMarker))) {
        agenda.before_the_run_goes_on(TurnTask::Pass);
    }
}
