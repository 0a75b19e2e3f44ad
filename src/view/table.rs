//! The game master's scoreboard, as plain values.

use bevy::{ecs::world::EntityRef, prelude::*};

use super::{
    explained::Explained,
    words::{dose_name, dying, shown_flags, time_left},
};
use crate::{
    data::schema::Kind,
    rules::{
        access::{Fight, Fights},
        arena::{Clock, TurnOrder},
        creature::{
            Blank, CreatureName, Health, Identity, Initiative, LastStand, Life, Pool, Roster, Secrecy, Status, TempHp,
            read,
        },
        reactions,
    },
    units::{Amount, CreatureId, Id, Ticks},
};

#[derive(Debug, Default)]
pub struct Table {
    pub phase: crate::rules::arena::Phase,
    pub round: u32,
    pub turn: Option<CreatureId>,
    pub realtime: bool,
    pub time: Ticks,
    /// More than one side is standing.
    pub is_contested: bool,
    /// Those in combat, in their order, and then the rest.
    pub rows: Vec<Row>,
    /// Each creature's place in `rows`, sorted by id.
    places: Vec<(CreatureId, usize)>,
}

#[derive(Debug)]
pub struct Row {
    pub id: CreatureId,
    pub name: String,
    /// Unset for a trap or a door.
    pub side: Option<Id>,
    pub in_combat: bool,
    pub initiative: Option<i32>,
    pub surprised: bool,
    pub secrecy: Secrecy,
    /// Unset for what cannot be hurt.
    pub ac: Option<Explained>,
    pub health: Option<Gauge>,
    pub temp_hp: Amount,
    pub life: Life,
    pub chips: Vec<Chip>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gauge {
    pub now: Amount,
    pub max: Amount,
}

/// One thing to know at a glance: `Frightened · 1 rd`.
#[derive(Debug)]
pub struct Chip {
    pub text: String,
    pub kind: ChipKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChipKind {
    Effect,
    TempHp,
    Danger,
    Note,
}

impl Gauge {
    pub(super) fn of_pool(pool: Pool) -> Option<Self> {
        pool.max.filter(|max| *max > 0).map(|max| Self { now: pool.current, max })
    }

    pub fn share(self) -> f32 {
        self.now as f32 / self.max.max(1) as f32
    }
}

/// Like [`read`], for the many reads of one creature.
pub(super) fn part<'w, T: Blank>(creature: EntityRef<'w>) -> &'w T {
    creature.get().unwrap_or_else(|| T::blank())
}

pub(super) fn side_of(identity: &Identity) -> Option<Id> {
    (identity.kind != Kind::Thing).then(|| identity.side())
}

impl Table {
    pub fn of(world: &World, arena: Entity) -> Self {
        let (order, clock, roster) =
            (read::<TurnOrder>(world, arena), read::<Clock>(world, arena), read::<Roster>(world, arena));
        let fights = Fights::of(world);
        let fight = fights.get(arena);
        let row = |id, who| Some(Row::of(&fight, id, world.get_entity(who).ok()?));
        let mut rows = Vec::with_capacity(roster.members().len());
        rows.extend(order.seats.iter().filter_map(|seat| row(seat.id, roster.entity(seat.id)?)));
        let outside = roster.members().iter().filter(|(_, who)| !read::<Initiative>(world, *who).in_combat());
        rows.extend(outside.filter_map(|(id, who)| row(*id, *who)));

        let mut places: Vec<_> = rows.iter().enumerate().map(|(place, row)| (row.id, place)).collect();
        places.sort_unstable();
        let fights =
            |row: &&Row| row.life == Life::Alive && row.health.is_some() && (row.in_combat || order.seats.is_empty());
        let mut sides = rows.iter().filter(fights).filter_map(|row| row.side);
        Self {
            phase: order.phase,
            round: order.round,
            turn: order.turn.filter(|_| !clock.is_realtime()),
            realtime: clock.is_realtime(),
            time: clock.time,
            is_contested: sides.next().is_some_and(|first| sides.any(|side| side != first)),
            rows,
            places,
        }
    }

    pub fn place_of(&self, id: CreatureId) -> Option<usize> {
        self.places.binary_search_by_key(&id, |(id, _)| *id).ok().map(|index| self.places[index].1)
    }

    pub fn row(&self, id: CreatureId) -> Option<&Row> {
        self.place_of(id).map(|place| &self.rows[place])
    }
}

impl Row {
    fn of(fight: &Fight, id: CreatureId, creature: EntityRef) -> Self {
        let (initiative, status) = (part::<Initiative>(creature), part::<Status>(creature));
        let health = creature.get::<Health>().map(|health| Gauge { now: health.current(), max: health.max() });
        let mut row = Self {
            id,
            name: part::<CreatureName>(creature).to_string(),
            side: side_of(part(creature)),
            in_combat: initiative.in_combat(),
            initiative: initiative.score(),
            surprised: initiative.surprised,
            secrecy: *part(creature),
            ac: health.map(|_| Explained::armor_class(fight, creature.id())),
            health,
            temp_hp: part::<TempHp>(creature).0,
            life: *part(creature),
            chips: Vec::new(),
        };
        if row.life != Life::Dead {
            row.add_chips(creature, status, fight.clock.is_realtime());
            let readied = reactions::readied(fight, creature.id());
            row.chips.extend(
                readied.map(|own| Chip { text: format!("Readied: {}", own.action.title()), kind: ChipKind::Note }),
            );
        }
        row
    }

    fn add_chips(&mut self, creature: EntityRef, status: &Status, realtime: bool) {
        // Two wolves may each have knocked it prone.
        let mut add = |kind, text: String| {
            if self.chips.iter().all(|chip| chip.text != text) {
                self.chips.push(Chip { text, kind });
            }
        };
        match self.life {
            Life::Unconscious => add(ChipKind::Danger, dying(*part(creature))),
            Life::Stable => add(ChipKind::Note, "Stable".into()),
            _ => {}
        }
        match self.secrecy {
            Secrecy::Hidden => add(ChipKind::Note, "Hidden from players".into()),
            Secrecy::Unseen => add(ChipKind::Note, "Unseen by players".into()),
            Secrecy::Visible => {}
        }
        if self.surprised {
            add(ChipKind::Effect, "Surprised".into());
        }
        if let Some(label) = &status.concentration {
            add(ChipKind::Effect, format!("Concentrating: {label}"));
        }
        for effect in status.effects.iter().take(MOST_CHIPS) {
            let left = effect.remaining.map_or(String::new(), |left| format!(" · {}", time_left(left, realtime)));
            add(ChipKind::Effect, dose_name(effect) + &left);
        }
        shown_flags(status, self.life).take(MOST_CHIPS).for_each(|flag| add(ChipKind::Effect, flag));
        let untold = status.effects.len().saturating_sub(MOST_CHIPS) + status.flags.len().saturating_sub(MOST_CHIPS);
        if untold > 0 {
            add(ChipKind::Effect, format!("{untold} more"));
        }
        if self.temp_hp > 0 {
            add(ChipKind::TempHp, format!("+{} temp", self.temp_hp));
        }
        if let Some(stand) = creature.get::<LastStand>().filter(|stand| stand.charges > 0) {
            add(ChipKind::Note, format!("Last stand ×{}", stand.charges));
        }
    }

    /// All that a user may have written.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.chips.iter().map(|chip| chip.text.as_str()).chain([self.name.as_str()])
    }
}

const MOST_CHIPS: usize = 8;
