//! The fights themselves: their odds, and that each stands alone.

use std::{ops::Range, path::Path};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{DUEL, REFERENCE, board, report, run};
use crate::{
    Amount, DamagePipeline, SkirmishAppExt, Step, Wave,
    data::load,
    rules::{
        arena::{Clock, TurnOrder},
        creature::{Health, Life, Reserves, Tally},
    },
    session::Session,
    sim::{Engine, Scenario, engine::Fate},
    units::Ticks,
};

const SPELLS_AND_MONSTERS: &str = "new Wizard kind=player level=5 class=wizard x=-30
    new Cleric kind=player level=5 class=cleric x=-20 y=5
    new Paladin kind=player level=5 class=paladin x=-10
    start
    add Wizard
    add Cleric
    add Paladin
    add troll x=20
    add ghoul x=20 y=10
    add red_dragon_wyrmling x=30 y=-10
    add priest x=40";

fn sample(title: &str) -> Session {
    let mut session = Session::seeded(1);
    let sample = load::samples().iter().find(|sample| sample.title == title).unwrap();
    session.open_text(sample.text, Path::new("")).unwrap();
    session
}

fn played(engine: &mut Engine, fights: Range<u64>) -> Vec<(Option<usize>, u32, Ticks, Vec<Fate>)> {
    let mut all = Vec::new();
    engine.play(9, fights, |fight| all.push((fight.winner, fight.rounds, fight.time, fight.fates.to_vec())));
    all
}

fn assert_replay_shows(replay: &Session, engine: &Engine, fates: &[Fate]) {
    for (fighter, fate) in engine.cast().fighters.iter().zip(fates) {
        let who = replay.world().entity(replay.entity(fighter.id).unwrap());
        let tally = Tally { fell: fate.tally.fell, ..*who.get::<Tally>().unwrap() };
        let hp_lost = (fighter.health.current() - who.get::<Health>().unwrap().current()).max(0).unsigned_abs();
        let slots_spent = fighter.slots - who.get::<Reserves>().unwrap().slots_left();
        let [dead, standing] = [Life::Dead, Life::Alive].map(|life| who.get() == Some(&life));
        assert_eq!(Fate { tally, dead, standing, hp_lost, slots_spent }, *fate, "{}", fighter.name);
    }
}

/// Three batches of four, so that the later fights run in arenas that have been reset.
fn assert_each_fight_stands_alone(session: &Session) {
    let scenario = Scenario::of(session);
    // Twelve seconds of real time are enough to tell two fights apart.
    let rounds = if session.of_arena::<Clock>().is_realtime() { 2 } else { 100 };
    let mut engine = Engine::new(&scenario, rounds, 4);
    let batch = played(&mut engine, 1..13);
    assert!(batch.iter().any(|fight| *fight != batch[0]), "every fight went alike");
    for (number, fight) in (1..).zip(&batch).skip(3).step_by(2) {
        assert_eq!(played(&mut Engine::new(&scenario, rounds, 1), number..number + 1)[0], *fight, "fight {number}");
        let in_console = run(scenario.session(), &format!("replay {number} --seed 9 --max-rounds {rounds}"));
        for replay in [scenario.replay(9, number, rounds), in_console] {
            assert_replay_shows(&replay, &engine, &fight.3);
            if engine.cast().realtime {
                assert_eq!(replay.of_arena::<Clock>().time - session.of_arena::<Clock>().time, fight.2);
            } else {
                assert_eq!(replay.of_arena::<TurnOrder>().round, fight.1);
            }
        }
    }
}

#[test]
fn the_reference_fight_has_its_known_odds() {
    let fights = 10_000;
    let all = &report(&board(REFERENCE), fights, &[]).variants[0];
    let errors = |sd: f64| 3.0 * sd / (fights as f64).sqrt();
    let rate = all.side("heroes").estimate.rate;
    assert!((rate - 0.9058).abs() < errors((0.9058_f64 * 0.0942).sqrt()), "{rate}");
    assert!((all.rounds.mean - 6.359).abs() < errors(all.rounds.sd), "{}", all.rounds.mean);
    assert_eq!(all.draws, 0);
}

#[test]
fn a_mirror_match_with_rolled_off_ties_is_even() {
    // The first blow decides, and half of all initiatives tie, so any bias in a tie would show.
    let sudden = "set @all.attack.bonus 30\nset @all.attack.damage 50\nset @all.initiative 10";
    for session in [board(DUEL), run(board(DUEL), &format!("start\nadd --group all\n{sudden}"))] {
        let rate = session.simulate(4000, 3).unwrap().win_rate("red").unwrap();
        assert!((rate - 0.5).abs() < 3.0 * 0.5 / 4000_f64.sqrt(), "{rate}");
    }
}

#[test]
fn a_fight_in_turns_is_the_same_alone_in_a_batch_and_replayed() {
    assert_each_fight_stands_alone(&board(REFERENCE));
    assert_each_fight_stands_alone(&board(DUEL));
}

#[test]
fn a_fight_with_spells_and_monsters_is_the_same_alone_in_a_batch_and_replayed() {
    assert_each_fight_stands_alone(&board(SPELLS_AND_MONSTERS));
    assert_each_fight_stands_alone(&run(board(SPELLS_AND_MONSTERS), "auto 6s\nauto turn"));
}

#[test]
fn a_fight_in_real_time_is_the_same_alone_in_a_batch_and_replayed() {
    assert_each_fight_stands_alone(&sample("Mage Fight"));
    assert_each_fight_stands_alone(&run(sample("Mage Fight"), "auto 2.5s"));
}

#[test]
fn a_real_time_fight_that_is_watched_in_small_steps_is_the_same_fight() {
    let scenario = Scenario::of(&sample("Mage Fight"));
    let mut engine = Engine::new(&scenario, 100, 1);
    let (_, _, time, fates) = played(&mut engine, 5..6).remove(0);
    let steps = (0..time.0).step_by(7).map(|done| format!("play {}\n", Ticks((time.0 - done).min(7))));
    assert_replay_shows(&run(scenario.replay(9, 5, 0), &steps.collect::<String>()), &engine, &fates);
}

#[test]
fn a_simulation_and_an_undone_replay_leave_the_fight_and_its_dice_alone() {
    let mut session = run(board(DUEL), "dice 20 20 20");
    let before = Scenario::of(&session).session().save_text();
    assert_eq!(session.simulate(50, 1), board(DUEL).simulate(50, 1));
    session = run(session, "replay 3 --seed 1\nundo");
    assert_eq!(Scenario::of(&session).session().save_text(), before);
}

fn with_library(text: &'static str) -> Session {
    Session::with_plugins(1, move |app| _ = app.add_library("test.ron", text).unwrap())
}

#[test]
fn the_summoned_are_gone_before_the_next_fight() {
    const BROOD: &str = r#"(features: {"brood": (triggers: [(on: takes_damage, does: [Summon(creature: "wolf")])])})"#;
    let session = run(run(with_library(BROOD), DUEL), "set Ann.feats brood");
    assert_each_fight_stands_alone(&session);
    let mut engine = Engine::new(&Scenario::of(&session), 100, 4);
    let (red, fights) = (engine.cast().fighters[0].side, played(&mut engine, 1..41));
    assert!(fights.iter().any(|(winner, .., fates)| *winner == Some(red) && fates[0].dead), "no wolf won alone");
}

#[test]
fn fights_go_on_from_a_resolution_that_waits() {
    let duel = "set rules.map false
        set rules.reactions ask
        new Wiz kind=player max_hp=6 ac=12 attack.bonus=4 attack.damage=1d8 knows.shield=true slots.1=1
        new Ogre max_hp=12 ac=12 attack.bonus=4 attack.damage=20
        start
        add --all
        rollforinitiative";
    let odds = |session: &Session| {
        assert_ne!(Scenario::of(session).session().run("get encounter.waiting").unwrap().to_string(), "none");
        let odds = session.simulate(200, 1).unwrap();
        assert_eq!(odds.draw_rate(), 0.0);
        odds.win_rate("party").unwrap()
    };
    // Shield turns the first blow aside, and cannot stop the second.
    let (near_miss, sure_hit) =
        (run(board(duel), "dice 9\nattack Wiz --by Ogre"), run(board(duel), "dice 19\nattack Wiz --by Ogre"));
    assert!(odds(&near_miss) > 0.0);
    assert_eq!(odds(&sure_hit), 0.0);
    // A real hit that waits for its damage has it thrown.
    assert_eq!(odds(&run(board(duel), "set Wiz.slots.1 0\nattack Wiz --by Ogre --total 19 --damage ask")), 0.0);
    assert_each_fight_stands_alone(&near_miss);
}

/// Cancels this many hits on its bearer, and is then taken away.
#[derive(Component, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Charms(Amount);

fn spend_charms(mut wave: ResMut<Wave>, mut bearers: Query<&mut Charms>, mut commands: Commands) {
    for hit in wave.hits_mut() {
        if let Ok(mut charms) = bearers.get_mut(hit.target()) {
            hit.cancel();
            charms.0 -= 1;
            if charms.0 == 0 {
                commands.entity(hit.target()).remove::<Charms>();
            }
        }
    }
}

#[test]
fn a_registered_component_is_carried_reset_and_swept() {
    let plugin = |app: &mut App| {
        app.register_persistent::<Charms>("test.charms")
            .add_field("charms", "Hits that it shrugs off", |own: &Charms| own.0, |own, count| own.0 = count)
            .add_systems(DamagePipeline, spend_charms.after(Step::Veto).before(Step::Invulnerability));
    };
    let session = run(run(Session::with_plugins(1, plugin), DUEL), "set Ann.charms 2");
    assert_each_fight_stands_alone(&session);
    let swept = report(&session, 1500, &["Ann.charms=1,2"]);
    let [one, two] = [0, 1].map(|variant| swept.variants[variant].side("red").estimate.rate);
    assert!(0.6 < one && one + 0.05 < two && two < 1.0, "{one} {two}");
}
