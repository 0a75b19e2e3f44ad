//! What goes along from one encounter to the next: the party as it stands, and the table's settings.

use std::sync::Arc;

use bevy::prelude::*;

use super::{context::Context, placing, populate, undo::take_back};
use crate::{
    data::lookup::Definitions,
    rules::{
        agenda::TurnTask,
        arena::{Clock, Encounter, Phase, Rules, TurnOrder},
        creature::{Changes, CreatureName, Health, Identity, Initiative, Life, Position, Roster, SideIndex, change},
        drive,
        registry::Slot,
    },
    session::{
        history::{Record, Subject, Undo},
        reply::Done,
    },
    view::words,
};

/// Past this many, a reply does not name them all.
const NAMED: usize = 12;

#[derive(Clone, Default)]
pub struct Company {
    players: Vec<(String, Record)>,
    definitions: Definitions,
    settings: Option<Rules>,

    title: Option<String>,
}

impl Company {
    /// Nothing goes along from a fight in real time, which is no table's.
    pub(crate) fn of(cx: &Context, undo: &Undo) -> Self {
        if cx.of_arena::<Clock>().is_realtime() {
            return Self::default();
        }
        let snapshot = undo.snapshot(&cx.world);
        let members = cx.of_arena::<Roster>().members().iter().filter(|(_, who)| cx.of::<Identity>(*who).is_player());
        let players = members
            .filter_map(|(id, _)| Some((cx.names().true_name(*id), snapshot.get(&Subject::Creature(*id))?.clone())));
        Self {
            players: players.collect(),
            definitions: cx.of_arena::<Definitions>().clone(),
            settings: Some(cx.of_arena::<Rules>().clone()),
            ..default()
        }
    }

    pub fn without_party(self) -> Self {
        Self { players: Vec::new(), ..self }
    }

    /// Gives the encounter this title too.
    pub fn titled(self, title: &str) -> Self {
        Self { title: Some(title.into()), ..self }
    }

    /// Changes a fight that has just been opened, commits that, and says what came along.
    pub(crate) fn arrive(&self, cx: &mut Context, undo: &mut Undo) {
        let (slots, log_from) = (undo.ledger.slots().to_vec(), cx.journal().end());
        cx.touch_anyone();
        if let Err(refusal) = cx.silently(|cx| self.settle_in(cx, &slots)) {
            take_back(cx, undo, log_from);
            cx.reply.lines = vec![format!("The party could not come along: {refusal}").into()];
        }
        drive::refresh(&mut cx.world);
        undo.commit(&mut cx.world);
    }

    fn settle_in(&self, cx: &mut Context, slots: &[Slot]) -> Done {
        if let Some(title) = &self.title {
            change(&mut cx.world, cx.arena, |encounter: &mut Encounter| encounter.title.clone_from(title));
        }
        if cx.of_arena::<Clock>().is_realtime() {
            return Ok(());
        }
        if let Some(table) = &self.settings {
            change(&mut cx.world, cx.arena, |rules: &mut Rules| rules.adopt_table(table));
            drive::notice_changes(&mut cx.world);
        }
        let is_player = |who: &Entity| cx.of::<Identity>(*who).is_player();
        let namesake = |name: &str| cx.viewer().entity(cx.names().find_exact(name)?).filter(is_player);
        let elders: Vec<_> = self.players.iter().map(|(name, _)| namesake(name)).collect();
        let is_for_others = cx.of_arena::<Roster>().entities().any(|who| is_player(&who));
        if elders.is_empty() || (is_for_others && elders.iter().all(Option::is_none)) {
            return Ok(());
        }

        // What the party carries may be defined only where it came from. The encounter's own words win.
        let mut definitions = cx.of_arena::<Definitions>().clone();
        let own = std::mem::replace(&mut definitions.own, self.definitions.own.clone());
        Arc::make_mut(&mut definitions.own).merge(&own);
        cx.world.entity_mut(cx.arena).insert(definitions);

        let (mut party, mut newcomers) = (Vec::new(), Vec::new());
        for ((_, record), elder) in self.players.iter().zip(elders) {
            let who = match elder {
                Some(elder) => take_over(cx, slots, elder, record),
                None => populate::bring_in(cx, slots, record)?,
            };
            party.push(who);
            newcomers.extend(elder.is_none().then_some(who));
        }
        newcomers.iter().for_each(|who| _ = cx.world.entity_mut(*who).insert(Position::default()));
        placing::find_squares(cx, &newcomers);
        newcomers.retain(|who| *cx.of::<Life>(*who) != Life::Dead);
        if cx.of_arena::<TurnOrder>().phase != Phase::Idle && !newcomers.is_empty() {
            cx.submit(TurnTask::Join(cx.ids(&newcomers), false));
        }
        cx.settle();
        cx.reply.created.clear();
        let standings: Vec<_> = party.iter().take(NAMED).map(|who| standing(cx, *who)).collect();
        cx.confide(format!("The party comes along as it stands: {}.", standings.join(", ")))?;
        if let dying @ 1.. = party.iter().filter(|who| *cx.of::<Life>(**who) == Life::Unconscious).count() {
            cx.confide(format!("{} still dying.", words::count(dying as u64, "character")))?;
        }
        Ok(())
    }
}

/// The encounter's copy of a character becomes the table's, and keeps its square and its place in the order.
fn take_over(cx: &mut Context, slots: &[Slot], who: Entity, record: &Record) -> Entity {
    let place = (*cx.of::<Position>(who), *cx.of::<Initiative>(who), cx.of::<CreatureName>(who).clone());
    let mut entity = cx.world.entity_mut(who);
    for (slot, value) in slots.iter().zip(record.iter()) {
        (slot.restore)(&mut entity, if value.is_some() { value } else { &slot.blank });
    }
    cx.world.resource_mut::<Changes>().outdate(who);
    cx.world.get_mut::<SideIndex>(cx.arena).into_iter().for_each(|mut sides| sides.stale = true);
    populate::cut_ties(cx, who);
    let initiative = Initiative { bonus: cx.of::<Initiative>(who).bonus, ..place.1 };
    cx.world.entity_mut(who).insert((place.0, initiative, place.2));
    who
}

/// `Ann 0/30 (unconscious)`.
fn standing(cx: &Context, who: Entity) -> String {
    let health = cx.world.get::<Health>(who).map(|health| format!(" {}/{}", health.current(), health.max()));
    let life = Some(*cx.of::<Life>(who)).filter(|life| *life != Life::Alive).map(|life| format!(" ({life})"));
    format!("{}{}{}", cx.of::<CreatureName>(who), health.unwrap_or_default(), life.unwrap_or_default())
}
