//! A read-only view of one arena. A test in a file can ask about anything, so the view is wide.

use std::ops::Deref;

use bevy::{
    ecs::{entity::Entities, system::SystemParam},
    prelude::*,
};

use super::columns::{ArenaColumns, ArenaTables, Creature, CreatureColumns, Creatures, Tables};
use crate::{
    data::{
        lookup::{Libraries, Lookup},
        schema::{ActionDef, Expertise, TacticsDef},
    },
    rules::{
        arena::{Clock, Encounter, Explored, Listeners, Questions, Rules, TurnOrder, Walls, Zones},
        creature::{
            CreatureName, HP, Health, Identity, LEGENDARY_RESISTANCES, Life, MANA, Membership, Roster, STAMINA,
            Secrecy, flags, slot_index,
        },
        journal::{Entry, Event, Journal, Who},
    },
    units::{Amount, CreatureId, Id, Point, known},
};

/// Every arena and creature, to read.
#[derive(SystemParam)]
pub struct ReadFights<'w, 's> {
    entities: &'w Entities,
    creatures: Query<'w, 's, CreatureColumns>,
    arenas: Query<'w, 's, ArenaColumns>,
    libraries: Res<'w, Libraries>,
}

impl ReadFights<'_, '_> {
    pub fn open(&self) -> Fights<'_> {
        Fights {
            creatures: Creatures::open(self.entities, &self.creatures),
            arenas: ArenaTables::open(self.entities, &self.arenas),
            libraries: &self.libraries,
        }
    }
}

pub struct Fights<'w> {
    pub creatures: Creatures<'w>,
    arenas: ArenaTables<'w>,
    libraries: &'w Libraries,
}

impl<'w> Fights<'w> {
    pub fn of(world: &'w World) -> Self {
        Self { creatures: Tables::of_world(world), arenas: Tables::of_world(world), libraries: world.resource() }
    }

    #[inline(always)]
    pub fn get(&self, arena: Entity) -> Fight<'_> {
        let own = self.arenas.row(arena);
        let rules = own.rules();
        Fight {
            arena,
            rules,
            encounter: own.encounter(),
            defs: Lookup::under(rules, own.definitions(), self.libraries),
            roster: own.roster(),
            clock: own.clock(),
            order: own.order(),
            listeners: own.listeners(),
            zones: own.zones(),
            creatures: &self.creatures,
            arenas: &self.arenas,
        }
    }
}

/// Asks the rules something from outside a system.
pub fn ask<T>(world: &World, arena: Entity, question: impl FnOnce(&Fight) -> T) -> T {
    question(&Fights::of(world).get(arena))
}

/// One arena and its creatures. It has the components and no rules: those are functions, in the file of their subject.
pub struct Fight<'a> {
    pub arena: Entity,
    pub rules: &'a Rules,
    pub encounter: &'a Encounter,
    pub defs: Lookup<'a>,
    pub roster: &'a Roster,
    pub clock: &'a Clock,
    pub order: &'a TurnOrder,
    pub listeners: &'a Listeners,
    pub zones: &'a Zones,
    creatures: &'a Creatures<'a>,
    arenas: &'a ArenaTables<'a>,
}

impl<'a> Fight<'a> {
    pub fn creatures(&self) -> &'a Creatures<'a> {
        self.creatures
    }

    #[inline]
    pub fn walls(&self) -> &'a Walls {
        self.arenas.walls(self.arena)
    }

    pub fn questions(&self) -> &'a Questions {
        self.arenas.questions(self.arena)
    }

    pub fn explored(&self) -> &'a Explored {
        self.arenas.explored(self.arena)
    }

    #[inline]
    pub fn is_absent(&self, who: Entity) -> bool {
        self.row(who).is_absent()
    }

    pub fn is_charmed_by(&self, who: Entity, other: Entity) -> bool {
        self.effective(who).has_flag(flags::CHARMED) && self.givers_of(who, flags::CHARMED).any(|giver| giver == other)
    }

    /// Those who put on `who` an effect that sets `flag`.
    pub fn givers_of(&self, who: Entity, flag: Id) -> impl Iterator<Item = Entity> + use<'a> {
        let (doses, roster) = (self.creatures.status(who).effects.iter(), self.roster);
        doses.filter(move |dose| dose.def.flags.contains(&flag)).filter_map(move |dose| roster.entity(dose.source?))
    }
}

impl<'a> Deref for Fight<'a> {
    type Target = Creatures<'a>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        self.creatures
    }
}

impl Fight<'_> {
    #[inline(always)]
    pub fn id(&self, who: Entity) -> CreatureId {
        self.membership(who).id
    }

    #[inline(always)]
    pub fn entity(&self, id: CreatureId) -> Option<Entity> {
        self.roster.entity(id)
    }

    /// Someone who may have left the board, and then reads as a blank creature.
    #[inline(always)]
    pub fn anyone(&self, id: impl Into<Option<CreatureId>>) -> Entity {
        match id.into() {
            Some(id) => self.roster.anyone(id),
            None => Entity::PLACEHOLDER,
        }
    }

    /// Whoever has the turn.
    #[inline]
    pub fn holder(&self) -> Option<Entity> {
        self.entity(self.order.turn?)
    }

    /// Everyone in combat, in the order of the scoreboard.
    pub fn combatants(&self) -> Vec<Entity> {
        self.order.seats.iter().filter_map(|seat| self.entity(seat.id)).collect()
    }

    /// The living who are on the board and not in combat. A door takes no turns.
    pub fn bystanders(&self) -> Vec<Entity> {
        let is_free =
            |who: &Entity| !self.is_dead(*who) && !self.initiative(*who).in_combat() && self.door(*who).is_none();
        self.roster.entities().filter(is_free).collect()
    }

    #[inline(always)]
    pub fn spot(&self, who: Entity) -> Point {
        self.position(who).spot
    }

    #[inline(always)]
    pub fn is_dead(&self, who: Entity) -> bool {
        self.row(who).is_dead()
    }

    /// Whether the rules of a flag forbid an action.
    pub fn forbids(&self, flag: Id, action: &ActionDef) -> bool {
        self.defs.get(|all| &all.flags, flag).is_some_and(|rules| action.is_among(&rules.forbids))
    }

    pub fn is_immune_to_flag(&self, who: Entity, name: Id) -> bool {
        self.stats(who).immune.contains(&name)
            || self.effective(who).holdings.iter().any(|holding| holding.def.immune.contains(&name))
    }

    #[inline]
    pub fn can_act(&self, who: Entity) -> bool {
        self.row(who).can_act()
    }

    #[inline]
    pub fn are_friends(&self, one: Entity, other: Entity) -> bool {
        self.identity(one).side() == self.identity(other).side()
    }

    /// Those in combat take part; with nobody in combat, everyone on the board does.
    #[inline]
    pub fn takes_part(&self, who: Entity) -> bool {
        self.order.seats.is_empty() || self.initiative(who).in_combat()
    }

    /// Whether it holds a side in the fight. Lairs, things and those with no HP do not.
    #[inline]
    pub fn is_fighter(&self, who: Entity) -> bool {
        let own = self.row(who);
        own.identity().kind.holds_a_side() && own.health().is_some() && self.takes_part(who)
    }

    pub fn level(&self, who: Entity) -> u32 {
        self.stats(who).level_with(self.identity(who))
    }

    /// How much stamina, mana, HP, gold or of an item a creature has.
    pub fn holding(&self, who: Entity, what: Id) -> Amount {
        match what {
            pool if pool == STAMINA => self.pools(who).stamina.current,
            pool if pool == MANA => self.pools(who).mana.current,
            pool if pool == HP => self.health(who).map_or(0, Health::current),
            stock if stock == LEGENDARY_RESISTANCES => self.reserves(who).legendary_resistances.left.into(),
            slot if let Some(index) = slot_index(slot) => {
                self.reserves(who).slots.get(index).map_or(0, |stock| stock.left.into())
            }
            item => self.inventory(who).count(item),
        }
    }

    /// Whether a feature that works once a turn has done so.
    pub fn has_used_this_turn(&self, who: Entity, feature: Id) -> bool {
        let economy = self.economy(who);
        economy.once.contains(&feature)
            && economy.once_in.is_none_or(|then| Some(then) == self.order.moment(self.clock))
    }

    /// One entry of its tactics: its own, or else that of its policy.
    pub fn tactic<T>(&self, who: Entity, entry: impl Fn(&TacticsDef) -> Option<T>) -> Option<T> {
        self.identity(who).conduct.as_deref().and_then(&entry).or_else(|| entry(self.policy(who)?))
    }

    pub fn policy(&self, who: Entity) -> Option<&TacticsDef> {
        let named = |id: Id| self.defs.get(|all| &all.tactics, id);
        self.identity(who).tactics.and_then(named).or_else(|| named(known!("default"))).map(|policy| &**policy)
    }

    pub fn expertise(&self, who: Entity) -> Expertise {
        self.tactic(who, |own| own.skill).unwrap_or(self.rules.skill)
    }

    pub fn who(&self, who: Entity) -> Who {
        Who::of((self.membership(who), self.name(who), self.secrecy(who), self.identity(who)))
    }
}

impl Creature<'_, '_> {
    /// Dead, or no longer there.
    #[inline(always)]
    pub fn is_dead(&self) -> bool {
        self.entity == Entity::PLACEHOLDER || *self.life() == Life::Dead
    }

    /// Whether it is away for now, as the banished are: it takes no room, and nothing reaches it.
    #[inline(always)]
    pub fn is_absent(&self) -> bool {
        self.effective().has_flag(flags::ABSENT)
    }

    #[inline(always)]
    pub fn can_act(&self) -> bool {
        self.entity != Entity::PLACEHOLDER && *self.life() == Life::Alive && self.effective().incapacity.is_none()
    }
}

impl Who {
    pub fn of((member, name, secrecy, identity): (&Membership, &CreatureName, &Secrecy, &Identity)) -> Self {
        Self {
            id: member.id,
            name: name.clone(),
            secrecy: *secrecy,
            player: identity.is_player(),
            sighted: identity.sighted,
        }
    }
}

/// Adds an event to a journal, with the round and turn in which it happened.
pub fn write_entry(
    journal: &mut Journal,
    event: Event,
    order: &TurnOrder,
    clock: &Clock,
    who: impl Fn(CreatureId) -> Option<Who>,
) {
    let turn = order.turn.and_then(&who);
    // What ages on the way to a turn comes before its announcement, whether or not an unseen turn lies between.
    let unseen =
        turn.as_ref().is_some_and(|holder| !holder.has_row() || order.last_seen != (order.round, Some(holder.id)));
    let (seen_round, seen_turn) = order.last_seen;
    journal.push(Entry {
        step: journal.step,
        round: order.round,
        seen: unseen.then(|| (seen_round, seen_turn.and_then(&who))),
        turn,
        time: clock.is_realtime().then_some(clock.time),
        event,
        saved: default(),
    });
}
