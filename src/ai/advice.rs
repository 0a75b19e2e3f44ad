//! What the autopilot would do, and why, for a person to read.

use bevy::{ecs::system::SystemState, prelude::*};

use super::{
    choose::Planner,
    known::KnownMoves,
    priorities::{self, Passed},
    sides::index_sides,
    tactician::Tactician,
};
use crate::{
    data::schema::Priority,
    rules::{
        access::{Fight, ReadFights},
        creature::{Intent, SideIndex, Targets, read},
    },
    units::Id,
};

/// How many options a game master is shown.
const SUGGESTED: usize = 3;

/// One option for the turn under way.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Suggestion {
    pub action: String,
    pub slot: Option<u32>,
    /// Whom it is aimed at, or catches.
    pub targets: Targets,
    pub walks: bool,
    pub chance: Option<f64>,
    /// What can be expected, in HP.
    pub damage: f64,
    pub healing: f64,
    /// It is likelier than not to fell its one target.
    pub finishes: bool,
    pub effect: Option<Id>,
    /// The text of that effect, where its name would only repeat the action's.
    pub meaning: Option<String>,
}

/// The best options of whoever has the turn. It throws no die and changes nothing.
pub fn suggest(world: &mut World, arena: Entity) -> Vec<Suggestion> {
    let mut state = SystemState::<(ReadFights, Query<&KnownMoves>)>::new(world);
    let Ok((fights, known)) = state.get(world) else { return Vec::new() };
    let fights = fights.open();
    let (fight, mut sides) = (&fights.get(arena), SideIndex::default());
    let Some((who, own)) =
        fight.holder().filter(|who| fight.can_act(*who)).and_then(|who| Some((who, known.get(who).ok()?)))
    else {
        return Vec::new();
    };
    index_sides(fight, &mut sides);
    let planner = Planner { fight, sides: &sides };
    let moves = own.get(fight, who);
    let choices = Tactician::new(&planner, &known, who, moves, None).best(SUGGESTED);
    let flight = (planner.would_flee(who, moves) && !moves.all.is_empty()).then(|| Suggestion {
        action: "Flee".into(),
        meaning: Some("Its morale is broken.".into()),
        ..default()
    });
    let suggestion = |choice: &super::choice::Choice| {
        let hp = |target: &Entity| fight.health(*target).map_or(f64::INFINITY, |health| health.current() as f64);
        let effect = choice.gain.effect.filter(|_| choice.gain.other + choice.gain.once > 0.0);
        let namesake = effect.filter(|id| *id == choice.plan.chosen.action.id);
        let text = namesake.and_then(|id| fight.defs.get(|all| &all.effects, id)).map(|def| def.text.clone());
        Suggestion {
            action: choice.plan.chosen.action.title(),
            slot: choice.plan.slot,
            walks: choice.walk.is_some(),
            chance: choice.chance,
            damage: choice.gain.damage.min(choice.caught.iter().map(hp).sum()),
            healing: choice.gain.healing,
            finishes: matches!(&choice.caught[..], [only] if choice.gain.fells(hp(only)) > 0.5),
            effect,
            meaning: text.filter(|text| !text.is_empty()),
            targets: choice.caught.clone(),
        }
    };
    flight.into_iter().chain(choices.iter().map(suggestion)).take(SUGGESTED).collect()
}

/// Each line of a creature's priority list, with what keeps it from being followed just now.
pub fn trace(world: &World, fight: &Fight, who: Entity) -> Vec<(Priority, Option<Passed>)> {
    let is_up = |foe: &Entity| fight.is_fighter(*foe) && !fight.is_dead(*foe) && !fight.are_friends(who, *foe);
    let nearest =
        || fight.roster.entities().filter(is_up).min_by_key(|foe| fight.spot(who).distance_squared(fight.spot(*foe)));
    let foe = read::<Intent>(world, who).foe.and_then(|id| fight.entity(id)).filter(is_up).or_else(nearest);
    let lines = fight.tactic(who, |own| Some(own.priorities.0.clone()).filter(|lines| !lines.is_empty()));
    let judged = |line: Priority| {
        let passed = priorities::judge(fight, who, foe, &line).err();
        (line, passed)
    };
    lines.into_iter().flatten().map(judged).collect()
}
