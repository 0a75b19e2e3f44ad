//! The game master's scoreboard, as plain values.

use bevy::{ecs::world::EntityRef, prelude::*};

use super::{
    chip::{Chip, ChipKind, Meaning},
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
    pub is_player: bool,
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
            is_player: part::<Identity>(creature).is_player(),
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
            row.add_chips(fight, creature, status);
        }
        row
    }

    fn add_chips(&mut self, fight: &Fight, creature: EntityRef, status: &Status) {
        use ChipKind::{Danger, Effect, Note};
        // Two wolves may each have knocked it prone.
        let mut add = |chip: Chip| {
            if self.chips.iter().all(|other| other.text != chip.text) {
                self.chips.push(chip);
            }
        };
        match self.life {
            Life::Unconscious => add(Chip::new(
                Danger,
                dying(*part(creature)),
                "At 0 HP. Three passed death saves make it stable, and three failed ones kill it.",
            )),
            Life::Stable => add(Chip::new(Note, "Stable", "At 0 HP, and makes no death saves until it is hurt again.")),
            _ => {}
        }
        match self.secrecy {
            Secrecy::Hidden => add(Chip::new(Note, "Hidden from players", "They see a row called ???, and no token.")),
            Secrecy::Unseen => add(Chip::new(Note, "Unseen by players", "They see no row, token or line of it.")),
            Secrecy::Visible => {}
        }
        if self.surprised {
            add(Chip::new(
                Effect,
                "Surprised",
                "It loses its first turn or, under SRD 5.2, rolls initiative with disadvantage.",
            ));
        }
        if let Some(label) = &status.concentration {
            add(Chip::new(
                Effect,
                format!("Concentrating: {label}"),
                "Damage calls for a CON save, and a failure ends it.",
            ));
        }
        for effect in status.effects.iter().take(MOST_CHIPS) {
            let left = effect.remaining.map(|left| format!(" · {}", time_left(left, fight.clock.is_realtime())));
            let text = dose_name(effect) + &left.unwrap_or_default();
            add(Chip { text, kind: Effect, meaning: Meaning::Effect(effect.def.clone()) });
        }
        for text in shown_flags(status, self.life).take(MOST_CHIPS) {
            add(Chip { meaning: Meaning::of_flag(fight.defs, Id::new(&text)), text, kind: Effect });
        }
        let untold = status.effects.len().saturating_sub(MOST_CHIPS) + status.flags.len().saturating_sub(MOST_CHIPS);
        if untold > 0 {
            add(Chip::new(Effect, format!("{untold} more"), "Its sheet lists them all."));
        }
        if self.temp_hp > 0 {
            add(Chip::new(
                ChipKind::TempHp,
                format!("+{} temp", self.temp_hp),
                "Temporary HP. Damage takes these first.",
            ));
        }
        if let Some(stand) = creature.get::<LastStand>().filter(|stand| stand.charges > 0) {
            add(Chip::new(
                Note,
                format!("Last stand ×{}", stand.charges),
                "Each charge gets it through one killing blow.",
            ));
        }
        if let Some(readied) = reactions::readied(fight, creature.id()) {
            add(Chip::new(
                Note,
                format!("Readied: {}", readied.action.title()),
                "It can release this as its reaction, until its next turn.",
            ));
        }
    }

    /// All that a user may have written.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.chips.iter().map(|chip| chip.text.as_str()).chain([self.name.as_str()])
    }
}

const MOST_CHIPS: usize = 8;
