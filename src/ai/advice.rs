//! What the autopilot would do, and why, for a person to read.

use bevy::{ecs::system::SystemState, prelude::*};

use super::{
    choice::Choice,
    known::KnownMoves,
    planner::Planner,
    priorities::{self, Passed, Step},
    sides::index_sides,
    survey::Survey,
    tactician::Tactician,
    weighing::Weighing,
};
use crate::{
    data::schema::{Ability, Priority},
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
    /// The first save that it forces, and how likely those whom it catches are to fail that.
    pub save: Option<(Ability, f64)>,
    /// The areas that come with its attacks.
    pub extras: Vec<String>,
    pub motive: Option<Motive>,
    /// What can be expected, in HP.
    pub damage: f64,
    pub healing: f64,
    /// It is likelier than not to fell its one target.
    pub finishes: bool,
    pub effect: Option<Id>,
    /// The text of that effect, or of the action, where a name would say too little.
    pub meaning: Option<String>,
}

/// What sets one foe apart from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motive {
    Concentrating,
    Weakest,
    Healer,
    Deadliest,
    Nearest,
}

impl Motive {
    fn of(fight: &Fight, survey: &Survey, target: Entity) -> Option<Self> {
        let foe = survey.foes.iter().find(|foe| foe.who == target).filter(|_| survey.foes.len() > 1)?;
        let others = || survey.foes.iter().filter(|other| other.who != target);
        let motives = [
            (Self::Concentrating, fight.status(target).concentration.is_some()),
            (Self::Weakest, others().all(|other| other.hp > foe.hp)),
            (Self::Deadliest, others().all(|other| other.threat < foe.threat)),
            (Self::Healer, foe.moves.heals && others().all(|other| !other.moves.heals)),
            (Self::Nearest, others().all(|other| other.gap > foe.gap)),
        ];
        motives.into_iter().find(|(_, holds)| *holds).map(|(motive, _)| motive)
    }
}

fn save_of<'w>(fight: &'w Fight<'w>, survey: &Survey<'w>, choice: &Choice) -> Option<(Ability, f64)> {
    let weighing = Weighing::new(fight, survey, &choice.plan.chosen.action, choice.plan.slot);
    let foes = survey.foes.iter().filter(|foe| choice.caught.contains(&foe.who) && choice.chance.is_none());
    let saves: Vec<_> = foes.filter_map(|foe| weighing.first_save(foe)).collect();
    Some((saves.first()?.0, saves.iter().map(|(_, fails)| fails).sum::<f64>() / saves.len() as f64))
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
    let tactician = Tactician::new(&planner, &known, who, moves, None);
    let (choices, survey) = (tactician.best(SUGGESTED), &tactician.survey);
    let flight = (planner.would_flee(who, moves) && !moves.all.is_empty()).then(|| Suggestion {
        action: "Flee".into(),
        meaning: Some("Its morale is broken.".into()),
        ..default()
    });
    let listed = planner.listed_step(who, moves).filter(|_| flight.is_none()).map(|step| {
        let (action, targets) = match step {
            Step::Use(action, order) => (
                action.title(),
                fight.roster.find_all(&order.targets).into_iter().filter(|target| *target != who).collect(),
            ),
            Step::Retreat(_) => ("Retreat".into(), default()),
            Step::Wait => ("Wait".into(), default()),
        };
        Suggestion { action, targets, meaning: Some("Its priority list says so.".into()), ..default() }
    });
    let suggestion = |choice: &Choice| {
        let own = choice.plan.chosen;
        let parts = own.then.iter().filter_map(|id| moves.find(*id)).filter(|part| planner.is_ready(who, part));
        let hp = |target: &Entity| fight.health(*target).map_or(f64::INFINITY, |health| health.current() as f64);
        let effect = choice.gain.effect.filter(|_| choice.gain.other + choice.gain.once > 0.0);
        // A condition is known by its name, and what only its outcomes explain by the action's own words.
        let is_wordless = effect.is_none() && choice.gain.damage + choice.gain.healing == 0.0;
        let def = effect.and_then(|id| fight.defs.get(|all| &all.effects, id));
        let def = def.filter(|def| !def.condition || def.id == own.action.id);
        let text = if own.travel.is_some() && choice.caught.is_empty() {
            Some("It brings a better attack within reach.".into())
        } else if is_wordless {
            Some(own.action.text.clone())
        } else {
            def.map(|def| def.text.clone())
        };
        Suggestion {
            action: choice.plan.chosen.action.title(),
            slot: choice.plan.slot,
            walks: choice.walk.is_some(),
            chance: choice.chance,
            save: save_of(fight, survey, choice),
            extras: parts.filter(|part| part.action.area.is_some()).map(|part| part.action.title()).collect(),
            motive: if let [only] = choice.caught[..] { Motive::of(fight, survey, only) } else { None },
            damage: choice.gain.damage.min(choice.caught.iter().map(hp).sum()),
            healing: choice.gain.healing,
            finishes: matches!(&choice.caught[..], [only] if choice.gain.fells(hp(only)) > 0.5),
            effect,
            meaning: text.filter(|text| !text.is_empty()),
            targets: choice.caught.clone(),
        }
    };
    flight.or(listed).into_iter().chain(choices.iter().map(suggestion)).take(SUGGESTED).collect()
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
