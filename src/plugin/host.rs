//! Squares the rules with what a game has done to its entities since the last update.

use std::collections::BTreeMap;

use bevy::prelude::*;

use crate::{
    dice::Roller,
    rules::{
        agenda::{Agenda, EffectTask, LifeTask, Task, TurnTask},
        arena::{Arena, Listeners, Questions, ReactionRule, Rules},
        creature::{
            Activity, Combatant, CreatureName, Departure, Departures, Health, HitHandlers, Identity, Initiative,
            KNOCK_BACK, Life, Membership, Pools, Position, Resistances, Status, TempHp, change,
        },
        drive,
        journal::Journal,
    },
    session::handlers::Handlers,
    units::{CreatureId, Id, known, unknown},
};

macro_rules! indispensable {
    ($($kind:ty),*) => {
        /// Gives back, blank, the public components that the rules cannot do without.
        pub(super) fn restore_components(
            mut commands: Commands,
            lacking: Query<Entity, (With<Combatant>, Or<($(Without<$kind>),*)>)>,
        ) {
            for who in &lacking {
                commands.entity(who).try_insert_if_new(($(<$kind>::default()),*));
            }
        }
    };
}

indispensable!(Activity, CreatureName, Identity, Initiative, Life, Pools, Position, Resistances, Status, TempHp);

/// A game has nobody to spend reactions by hand, and needs entities where the journal holds names.
pub(super) fn adopt_arenas(mut arenas: Query<(&mut Rules, &mut Journal, &mut Roller), With<Arena>>) {
    for (mut rules, mut journal, mut dice) in arenas.iter_mut().filter(|(_, journal, _)| journal.sightings.is_none()) {
        if *dice == Roller::default() {
            dice.reseed(rand::random());
        }
        journal.sightings = Some(Vec::new());
        rules.reactions = ReactionRule::Auto;
    }
}

/// A combatant with no name of its own goes by its Bevy `Name`.
pub(super) fn take_names(
    mut commands: Commands,
    named: Query<(Entity, &Name, &CreatureName), Or<(Added<Name>, Added<CreatureName>)>>,
) {
    for (who, name, _) in named.iter().filter(|(.., own)| **own == default()) {
        commands.entity(who).try_insert(CreatureName::new(name.as_str()));
    }
}

pub(super) fn check_handlers(
    mut commands: Commands,
    added: Option<Res<Handlers>>,
    named: Query<(Entity, &HitHandlers), Changed<HitHandlers>>,
) {
    let known =
        || added.iter().flat_map(|added| &added.0).map(|(name, _)| *name).chain(BUILT_IN_HANDLERS.iter().copied());
    for (subject, own) in &named {
        for name in own.names.iter().filter(|name| known().all(|known| known != **name)) {
            let reason = unknown("hit handler", name.as_str(), known()).0;
            commands.queue(move |world: &mut World| super::publish::tell(world, super::Refused { subject, reason }));
        }
    }
}

type Edited = Or<(Changed<Health>, Added<Life>, Changed<Initiative>, Changed<Membership>)>;

#[derive(Default)]
pub(super) struct Edits {
    creatures: Vec<CreatureId>,
    /// Those whose life and HP disagree.
    lives: Vec<CreatureId>,
    departures: Vec<Departure>,
}

pub(super) fn find_edits(edited: Query<(&Membership, &Life, Option<&Health>), Edited>) -> BTreeMap<Entity, Edits> {
    let mut arenas: BTreeMap<Entity, Edits> = BTreeMap::new();
    for (member, life, health) in &edited {
        let edits = arenas.entry(member.arena).or_default();
        edits.creatures.push(member.id);
        edits.lives.extend(health.filter(|health| (health.current() > 0) != (*life == Life::Alive)).map(|_| member.id));
    }
    arenas
}

/// Life follows HP, the order follows initiative, and what hung on those who left ends.
pub(super) fn follow_edits(In(mut arenas): In<BTreeMap<Entity, Edits>>, world: &mut World) {
    for departure in std::mem::take(&mut world.get_resource_or_init::<Departures>().0) {
        arenas.entry(departure.member.arena).or_default().departures.push(departure);
    }
    drive::notice_changes(world);
    for (arena, Edits { mut creatures, mut lives, departures }) in arenas {
        let Some(is_waiting) = world.get::<Agenda>(arena).map(|agenda| agenda.waiting.is_some()) else { continue };
        creatures.sort_unstable();
        lives.sort_unstable();
        let mut tasks: Vec<Task> = lives.into_iter().map(|id| LifeTask::Follow(id).into()).collect();
        tasks.push(TurnTask::Reconcile(creatures).into());
        let has_holds = world.get::<Listeners>(arena).is_some_and(|listeners| listeners.has_holds);
        tasks.extend(departures.iter().flat_map(|departure| loose_ends(departure, has_holds)));
        if is_waiting {
            drive::perform(world, arena, Task::All(tasks));
        } else {
            drive::submit(world, arena, Task::All(tasks));
        }
        if !departures.is_empty() {
            stop_asking(world, arena, &departures);
        }
        drive::settle(world, arena);
    }
}

fn loose_ends(Departure { member, status, .. }: &Departure, has_holds: bool) -> impl Iterator<Item = Task> {
    let own = [
        status.concentration.as_ref().map(|_| EffectTask::EndSustained(member.id)),
        has_holds.then_some(EffectTask::LetGo(member.id)),
    ];
    let casters = status.effects.iter().filter_map(|dose| dose.concentration);
    own.into_iter().flatten().chain(casters.map(EffectTask::ReviewConcentration)).map(Task::from)
}

/// The resolution looks again at whom it has to ask, so it never waits for someone who is gone.
fn stop_asking(world: &mut World, arena: Entity, departures: &[Departure]) {
    let has_left = |id| departures.iter().any(|departure| departure.member.id == id);
    change(world, arena, |questions: &mut Questions| questions.0.retain(|question| !has_left(question.who)));
    change(world, arena, |agenda: &mut Agenda| agenda.waiting = None);
}

/// The window plays the first three, and the rules the last.
const BUILT_IN_HANDLERS: [Id; 4] = [known!("camera_shake"), known!("flash"), known!("dissolve"), KNOCK_BACK];
