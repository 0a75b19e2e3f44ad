//! Who is in an arena, by id and by name.

use std::{collections::BTreeSet, fmt, sync::Arc};

use bevy::{
    ecs::{lifecycle::HookContext, world::DeferredWorld},
    prelude::*,
};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    activity::{Activity, Economy},
    changes::{Changes, blank, read},
    defences::{Armor, Block, Defense, HitHandlers, LastStand, Reflection, Resistances},
    effective::Effective,
    goods::{Inventory, Knowledge, Pools, Reserves},
    identity::{Door, Identity, Intent, Position, Secrecy},
    life::{DeathSaves, LastHit, Life, Remains, Tally, TempHp},
    sides::SideIndex,
    statistics::{Arms, Initiative, Stats},
    status::Status,
};
use crate::units::{CreatureId, fold};

/// The arena of combatants that name none.
#[derive(Resource)]
pub struct DefaultArena(pub Entity);

/// Makes an entity a creature in a fight. [`Health`](crate::Health) brings it along.
///
/// It brings the components that a game can read. One of those that a game removes is back, blank, by the next update.
/// Scores, actions, items and the rest are added once it does more than take hits.
#[derive(Component, Clone, Copy, Debug)]
#[component(immutable, on_insert = enter_arena, on_discard = leave_arena)]
#[require(Membership, CreatureName, Identity, TempHp, Life, Resistances, Initiative, Position, Pools, Status, Activity)]
#[derive(Default)]
pub struct Combatant {
    arena: Option<Entity>,
    id: Option<CreatureId>,
}

impl Combatant {
    /// A combatant in this [`Arena`](crate::Arena) instead of the default one.
    pub fn in_arena(arena: Entity) -> Self {
        Self { arena: Some(arena), id: None }
    }

    /// One that comes back, from undo or a save, with the id that it had.
    pub(crate) fn returning(arena: Entity, id: CreatureId) -> (Self, Equipped) {
        (Self { arena: Some(arena), id: Some(id) }, Equipped)
    }
}

/// Brings the rest of a creature's components. One that only takes hits does without, and reads as if they were blank.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Secrecy, DeathSaves, Stats, Arms, Inventory, Knowledge, Reserves, Economy, Intent, LastHit, Tally, Effective)]
pub struct Equipped;

/// Equips a creature or, given an arena, all that are in it.
pub fn equip(world: &mut World, subject: Entity) {
    let all = read::<Roster>(world, subject).entities().chain([subject]);
    let is_bare = |who: &Entity| {
        world.get_entity(*who).is_ok_and(|own| own.contains::<Combatant>() && !own.contains::<Equipped>())
    };
    for who in all.filter(is_bare).collect::<Vec<_>>() {
        world.entity_mut(who).insert(Equipped);
    }
}

/// Where a [`Combatant`] was enrolled. The rules fill it in, and a game only reads it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Membership {
    pub(crate) arena: Entity,
    pub(crate) id: CreatureId,
}

impl Membership {
    /// Its arena.
    pub fn arena(&self) -> Entity {
        self.arena
    }

    /// Its stable number there.
    pub fn id(&self) -> CreatureId {
        self.id
    }
}

impl Default for Membership {
    fn default() -> Self {
        Self { arena: Entity::PLACEHOLDER, id: CreatureId(u32::MAX) }
    }
}

/// The id that the next creature gets.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct NextId(pub u32);

/// While a step is played again: the ids that its creatures had, for them to take before any new one.
#[derive(Resource)]
pub struct ReturningIds(pub std::collections::VecDeque<u32>);

/// A creature's name, and its number among those that share it.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(immutable, on_insert = index_name, on_discard = unindex_name)]
pub struct CreatureName {
    pub(crate) base: Arc<str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) number: Option<u32>,
}

impl CreatureName {
    /// A name with no number.
    pub fn new(name: &str) -> Self {
        Self { base: name.into(), number: None }
    }

    fn key(&self, id: CreatureId) -> NameKey {
        (fold(&self.base), self.number.unwrap_or(1), id)
    }
}

impl Default for CreatureName {
    fn default() -> Self {
        Self::new("Creature")
    }
}

impl fmt::Display for CreatureName {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.number {
            Some(number) => formatter.pad(&format!("{} #{number}", self.base)),
            None => formatter.pad(&self.base),
        }
    }
}

/// A list of creatures that is nearly always short.
pub type Targets = SmallVec<[Entity; 2]>;

/// A folded name, its number (1 for a name with none) and its owner.
pub type NameKey = (String, u32, CreatureId);

/// An arena's creatures by id and by name. Hooks keep it current, so it is never saved.
#[derive(Component, Debug, Default)]
pub struct Roster {
    members: Vec<(CreatureId, Entity)>,
    names: BTreeSet<NameKey>,
}

impl Roster {
    #[inline(always)]
    pub fn entity(&self, id: CreatureId) -> Option<Entity> {
        Some(self.anyone(id)).filter(|who| *who != Entity::PLACEHOLDER)
    }

    /// The same, with the placeholder for someone who is not there.
    #[inline(always)]
    pub fn anyone(&self, id: CreatureId) -> Entity {
        // Until someone is deleted, an id is its own index.
        match self.members.get(id.0 as usize) {
            Some((found, entity)) if *found == id => *entity,
            _ => self.search(id),
        }
    }

    #[cold]
    #[inline(never)]
    fn search(&self, id: CreatureId) -> Entity {
        self.position(id).map_or(Entity::PLACEHOLDER, |index| self.members[index].1)
    }

    pub fn find_all(&self, ids: &[CreatureId]) -> Targets {
        ids.iter().filter_map(|id| self.entity(*id)).collect()
    }

    /// Everyone, in the order of their ids.
    pub fn members(&self) -> &[(CreatureId, Entity)] {
        &self.members
    }

    pub fn entities(&self) -> impl Iterator<Item = Entity> + '_ {
        self.members.iter().map(|(_, entity)| *entity)
    }

    /// Those with this folded name, by number.
    pub fn namesakes(&self, folded: &str) -> impl DoubleEndedIterator<Item = &NameKey> + use<'_> {
        self.numbered(folded, 0, u32::MAX)
    }

    pub fn numbered(&self, folded: &str, first: u32, last: u32) -> impl DoubleEndedIterator<Item = &NameKey> + use<'_> {
        self.names.range((folded.to_owned(), first, CreatureId(0))..=(folded.to_owned(), last, CreatureId(u32::MAX)))
    }

    pub fn starting_with<'a>(&'a self, folded: &'a str) -> impl Iterator<Item = &'a NameKey> {
        self.names.range((folded.to_owned(), 0, CreatureId(0))..).take_while(move |key| key.0.starts_with(folded))
    }

    fn position(&self, id: CreatureId) -> Result<usize, usize> {
        self.members.binary_search_by_key(&id, |(member, _)| *member)
    }
}

fn enter_arena(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    let Some(&wish) = world.get::<Combatant>(entity) else { return };
    let Some(arena) = wish.arena.or(world.get_resource::<DefaultArena>().map(|default| default.0)) else { return };
    let known = wish.id.or_else(|| world.get_resource_mut::<ReturningIds>()?.0.pop_front().map(CreatureId));
    let Some(mut next) = world.get_mut::<NextId>(arena) else { return };
    let id = known.unwrap_or(CreatureId(next.0));
    if id.0 >= next.0 {
        next.0 = id.0.saturating_add(1);
    }
    if let Some(mut membership) = world.get_mut::<Membership>(entity) {
        *membership = Membership { arena, id };
    }
    with_roster(&mut world, entity, |roster, name, id| {
        match roster.position(id) {
            Ok(index) => roster.members[index].1 = entity,
            Err(index) => roster.members.insert(index, (id, entity)),
        }
        roster.names.insert(name);
    });
    note_arrival_or_departure(&mut world, entity);
}

fn leave_arena(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    note_arrival_or_departure(&mut world, entity);
    with_roster(&mut world, entity, |roster, name, id| {
        if let Ok(index) = roster.position(id) {
            roster.members.remove(index);
        }
        roster.names.remove(&name);
    });
    if let Some(member) = world.get_mut::<Membership>(entity).map(|mut member| std::mem::take(&mut *member))
        && world.contains_resource::<Departures>()
    {
        let status = read::<Status>(&world, entity).clone();

        world.resource_mut::<Departures>().0.push(Departure { entity, member, status });
    }
}

fn index_name(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    with_roster(&mut world, entity, |roster, name, _| {
        roster.names.insert(name);
    });
}

fn unindex_name(mut world: DeferredWorld, HookContext { entity, .. }: HookContext) {
    with_roster(&mut world, entity, |roster, name, _| {
        roster.names.remove(&name);
    });
}

fn with_roster(world: &mut DeferredWorld, entity: Entity, change: impl FnOnce(&mut Roster, NameKey, CreatureId)) {
    let Some(&Membership { arena, id }) = world.get(entity) else { return };
    // One that has lost its name must still leave the roster.
    let key = read::<CreatureName>(world, entity).key(id);
    if let Some(mut roster) = world.get_mut::<Roster>(arena) {
        change(&mut roster, key, id);
    }
}

fn note_arrival_or_departure(world: &mut DeferredWorld, entity: Entity) {
    let Some(&Membership { arena, id }) = world.get(entity) else { return };
    if let Some(mut sides) = world.get_mut::<SideIndex>(arena) {
        sides.stale = true;
    }
    if let Some(mut changes) = world.get_resource_mut::<Changes>() {
        changes.outdate(entity);
        changes.touched.iter_mut().for_each(|touched| touched.ids.push(id));
    }
}

/// A creature that has left its arena, and what it was part of.
pub struct Departure {
    pub entity: Entity,
    pub member: Membership,
    pub status: Status,
}

/// Kept only in a game, which may despawn anyone at any time.
#[derive(Resource, Default)]
pub struct Departures(pub Vec<Departure>);

blank!(
    Membership,
    CreatureName,
    Roster,
    NextId,
    SideIndex,
    Identity,
    Secrecy,
    TempHp,
    Life,
    DeathSaves,
    Resistances,
    Initiative,
    Stats,
    Arms
);
blank!(Position, Pools, Inventory, Knowledge, Status, Activity, Reserves, Economy, Intent, LastHit, Tally, Effective);
blank!(Block, Defense, Armor, LastStand, Reflection, HitHandlers, Remains, Door);
