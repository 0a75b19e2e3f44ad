//! What a game can read besides components: any field, an arena's order, and what a combatant can do.

use bevy::{ecs::system::SystemParam, prelude::*};

use crate::{
    data::schema::Ability,
    rules::{
        access::ask,
        actions,
        agenda::{Agenda, Offer},
        arena::{Arena, Clock, TurnOrder},
        creature::{DefaultArena, Membership, Roster, read},
        drive,
        modifiers::Scope,
        repertoire,
        values::Order,
    },
    session::{
        Refusal, Reply, Session,
        fields::{self, Found},
        handlers::Handlers,
    },
    units::{CreatureId, Feet, Id, ParseError, Ticks},
};

/// A system parameter that reads arenas: whose turn it is, the order, the time and open offers. A step may use it too.
#[derive(SystemParam)]
pub struct Arenas<'w, 's> {
    default: Res<'w, DefaultArena>,
    arenas: Query<'w, 's, (&'static Roster, &'static TurnOrder, &'static Clock, &'static Agenda)>,
    members: Query<'w, 's, &'static Membership>,
}

impl Arenas<'_, '_> {
    /// The arena of the combatants that name none.
    pub fn default_arena(&self) -> Option<ArenaView<'_>> {
        self.get(self.default.0)
    }

    /// This arena, or the one that this combatant is in.
    pub fn get(&self, arena_or_combatant: Entity) -> Option<ArenaView<'_>> {
        let entity = self.members.get(arena_or_combatant).map_or(arena_or_combatant, Membership::arena);
        let (roster, order, clock, agenda) = self.arenas.get(entity).ok()?;
        Some(ArenaView { entity, roster, order, clock, agenda })
    }
}

/// How one arena stands.
#[derive(Clone, Copy, Debug)]
pub struct ArenaView<'a> {
    entity: Entity,
    roster: &'a Roster,
    order: &'a TurnOrder,
    clock: &'a Clock,
    agenda: &'a Agenda,
}

impl<'a> ArenaView<'a> {
    /// The entity of the [`Arena`].
    pub fn entity(self) -> Entity {
        self.entity
    }

    /// Who has the turn.
    pub fn turn(self) -> Option<Entity> {
        self.combatant(self.order.turn?)
    }

    /// The round, from 1. It is 0 until initiative is rolled.
    pub fn round(self) -> u32 {
        self.order.round
    }

    /// Everyone in combat, the dead too, in the order of their turns.
    pub fn order(self) -> impl Iterator<Item = Entity> + use<'a> {
        self.order.seats.iter().filter_map(move |seat| self.combatant(seat.id))
    }

    /// The time that has passed in the fight.
    pub fn time(self) -> Ticks {
        self.clock.time
    }

    /// Whether a resolution waits for an answer. Until then no time passes, and the autopilot does nothing.
    pub fn is_waiting(self) -> bool {
        self.agenda.waiting.is_some()
    }

    /// The reactions that can be taken now. There are some only where `rules.reactions`, or someone's own, is `ask`.
    pub fn offers(self) -> impl Iterator<Item = OpenOffer> + use<'a> {
        self.agenda.offers().iter().filter_map(move |&Offer { who, action, helps, .. }| {
            Some(OpenOffer { combatant: self.combatant(who)?, action, helps })
        })
    }

    /// The entity behind an id that a [`Persistent`](crate::Persistent) component holds.
    pub fn combatant(self, id: CreatureId) -> Option<Entity> {
        self.roster.entity(id)
    }
}

/// A reaction that waits for [`Direct::react`](crate::Direct::react) or [`Direct::pass`](crate::Direct::pass).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenOffer {
    /// Who may take it.
    pub combatant: Entity,
    /// The reaction.
    pub action: Id,
    /// Whether taking it would change anything, where its definition can tell.
    pub helps: Option<bool>,
}

/// One thing that a combatant can do: a slot of an action bar.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ActionState {
    /// What to give to [`UseAction`](crate::UseAction).
    pub action: Id,
    /// Its name, for people.
    pub name: String,
    /// What is left of its cooldown, shared or its own.
    pub cooldown: Ticks,
    /// It could be used now, given a target in range.
    pub is_ready: bool,
}

/// The attacks, actions and spells that a combatant has the knowledge and the items for. It changes nothing in the fight.
pub fn actions_of(world: &mut World, combatant: Entity) -> Vec<ActionState> {
    let member = *read::<Membership>(world, combatant);
    if world.get::<Arena>(member.arena).is_none() {
        return Vec::new();
    }
    drive::notice_changes(world);
    usable_actions(world, combatant)
}

/// The same with no `&mut World`. What the game has changed since the rules last ran may not count yet.
pub fn usable_actions(world: &World, combatant: Entity) -> Vec<ActionState> {
    let member = *read::<Membership>(world, combatant);
    if world.get::<Arena>(member.arena).is_none() {
        return Vec::new();
    }
    ask(world, member.arena, |fight| {
        let order = Order { user: member.id, ..default() };
        let states = repertoire::all_of(fight, combatant).into_iter().map(|action| ActionState {
            action: action.id,
            name: action.title(),
            cooldown: fight.activity(combatant).cooldowns.get(&action.timer()).copied().unwrap_or_default(),
            is_ready: actions::check_user(fight, combatant, &action, &order).is_ok(),
        });
        states.collect()
    })
}

/// A combatant's main numbers, effects applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Its armor class.
    pub ac: i32,
    /// STR, DEX, CON, INT, WIS and CHA.
    pub scores: [i32; 6],
    /// How far it walks in six seconds.
    pub speed: Feet,
}

/// `None` for an entity that is gone, or no combatant.
pub fn statistics_of(world: &World, combatant: Entity) -> Option<Statistics> {
    let arena = world.get::<Membership>(combatant).and_then(|_| arena_of(world, combatant).ok())?;
    Some(ask(world, arena, |fight| {
        let scope = Scope::of(fight, combatant);
        Statistics {
            ac: scope.armor_class(),
            scores: std::array::from_fn(|index| scope.score(Ability::ALL[index])),
            speed: scope.speed(),
        }
    }))
}

/// Runs one console command in a game's arena: `include ambush.ron`, `add wolf --count 3`, `attack Wolf --by Ann`.
///
/// What it sets off is told in the next update. It keeps no undo step, and its cost grows with the arena.
///
/// # Errors
///
/// If the command is refused, which changes nothing, or `subject` is no arena and no combatant.
pub fn run_command(world: &mut World, subject: Entity, line: &str) -> Result<Reply, Refusal> {
    let arena = arena_of(world, subject)?;
    // They play when the hits are told.
    let handlers = world.remove_resource::<Handlers>();
    let reply = Session::borrow(world, arena, |session| session.run(line));
    handlers.into_iter().for_each(|handlers| world.insert_resource(handlers));
    reply
}

/// A field's value as `get` prints it in the console, effects applied.
///
/// `subject` is a combatant or an arena. A path that starts with `rules.`, `encounter.` or `actions.` is that of
/// the arena in either case.
///
/// ```
/// # use bevy::prelude::*;
/// # let mut app = App::new();
/// # app.add_plugins((MinimalPlugins, skirmish::SkirmishPlugin));
/// let orc = app.world_mut().spawn(skirmish::Health::new(15)).id();
/// assert_eq!(skirmish::get_field(app.world(), orc, "ac")?, "10");
/// assert_eq!(skirmish::get_field(app.world(), orc, "encounter.clock")?, "turns");
/// # Ok::<(), skirmish::ParseError>(())
/// ```
///
/// # Errors
///
/// If there is no such field, or `subject` is neither of the two.
pub fn get_field(world: &World, subject: Entity, path: &str) -> Result<String, ParseError> {
    let (found, owner) = find_field(world, subject, path)?;
    Ok(found.get(world, arena_of(world, subject)?, owner))
}

pub(super) fn arena_of(world: &World, subject: Entity) -> Result<Entity, ParseError> {
    let arena = world.get::<Membership>(subject).map_or(subject, Membership::arena);
    world.get::<Arena>(arena).map(|_| arena).ok_or_else(|| ParseError("It is no combatant and no arena.".into()))
}

/// The field, and whose it is: the subject's or its arena's.
pub(super) fn find_field(world: &World, subject: Entity, path: &str) -> Result<(Found, Entity), ParseError> {
    let arena = arena_of(world, subject)?;
    let of_arena = path.split_once('.').is_some_and(|(root, _)| fields::is_root(root));
    match fields::find(world, arena, path, of_arena)? {
        found if of_arena => Ok((found, arena)),
        _ if subject == arena => Err(ParseError(format!("'{path}' is a field of a combatant, and none is named."))),
        found => Ok((found, subject)),
    }
}
