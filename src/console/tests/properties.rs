//! What must hold after any sequence of commands.

use std::collections::BTreeSet;

use proptest::{collection::vec, prelude::*};

use super::{
    lines::{CAST, config, line, line_or_undo},
    output, played,
};
use crate::{
    rules::{
        arena::TurnOrder,
        creature::{Health, Initiative, Life, Roster, TempHp, read},
    },
    session::Session,
};

/// The board, the dice and the log, without the undo steps.
fn state(session: &mut Session) -> (String, String) {
    let log = output(session, "log").unwrap();
    (
        crate::session::save::board_text(session.world(), session.undo())
            .lines()
            .filter(|line| !line.starts_with("next_step"))
            .collect(),
        log,
    )
}

fn check_health_and_turn(session: &Session) -> Result<(), TestCaseError> {
    let (world, order) = (session.world(), session.of_arena::<TurnOrder>());
    let mut fighting = BTreeSet::new();
    let mut anyone_can_act = false;
    for &(id, creature) in session.of_arena::<Roster>().members() {
        let life = *read::<Life>(world, creature);
        if let Some(health) = world.get::<Health>(creature) {
            prop_assert!((0..=health.max()).contains(&health.current()));
            prop_assert_eq!(health.current() > 0, life == Life::Alive, "{:?} with {:?}", life, health);
        }
        prop_assert!(read::<TempHp>(world, creature).0 >= 0);
        if read::<Initiative>(world, creature).in_combat() {
            fighting.insert(id);
            anyone_can_act |= life != Life::Dead;
        }
    }
    prop_assert_eq!(order.seats.len(), fighting.len());
    prop_assert!(order.seats.iter().all(|seat| fighting.contains(&seat.id)));
    match order.turn {
        Some(holder) => prop_assert!(order.is_running() && fighting.contains(&holder)),
        None => prop_assert!(!order.is_running() || !anyone_can_act, "nobody has the turn"),
    }
    Ok(())
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn hp_stays_in_range_one_creature_has_the_turn_and_a_refusal_changes_nothing(lines in vec(line_or_undo(), 0..80)) {
        let mut session = played(CAST);
        for line in &lines {
            let before = session.save_text();
            if session.run(line).is_err() {
                prop_assert!(session.save_text() == before, "the refusal of {} changed the fight", line);
            }
            check_health_and_turn(&session)?;
        }
    }

    #[test]
    fn undoing_passes_every_earlier_state_and_redoing_returns(lines in vec(line(), 0..60)) {
        let mut session = Session::seeded(1);
        let mut states = vec![state(&mut session)];
        for line in CAST.lines().chain(lines.iter().map(String::as_str)) {
            if session.run(line).is_ok_and(|reply| reply.changed) {
                states.push(state(&mut session));
            }
        }
        for earlier in states.iter().rev().skip(1) {
            session.run("undo").unwrap();
            prop_assert_eq!(&state(&mut session), earlier);
        }
        prop_assert!(session.run("undo").is_err());
        for later in &states[1..] {
            session.run("redo").unwrap();
            prop_assert_eq!(&state(&mut session), later);
        }
    }

    #[test]
    fn saving_and_opening_changes_nothing_that_follows(before in vec(line_or_undo(), 0..40), after in vec(line_or_undo(), 0..40)) {
        let mut session = played(CAST);
        before.iter().for_each(|line| drop(session.run(line)));
        let mut opened = Session::seeded(2);
        opened.open_text(&session.save_text(), "a.ron".as_ref()).unwrap();
        // The timeline is the window's memory of play, and no part of a save.
        for line in after.iter().filter(|line| !line.starts_with("rewind")) {
            prop_assert_eq!(output(&mut session, line), output(&mut opened, line), "{}", line);
        }
        prop_assert_eq!(state(&mut session), state(&mut opened));
    }

    #[test]
    fn any_fight_exports_as_a_scene_that_passes(lines in vec(line_or_undo(), 0..50)) {
        let folder = tempfile::tempdir().unwrap();
        let mut session = played(CAST);
        session.files.folder = Some(folder.path().into());
        lines.iter().for_each(|line| drop(session.run(line)));
        let before = session.save_text();
        session.run("export my fight.scene").unwrap();
        prop_assert!(session.save_text() == before, "exporting changed the fight");
        prop_assert_eq!(crate::run_scenes(folder.path(), |_| {}), Ok(1));
    }
}

#[test]
fn undo_brings_back_a_hidden_creature_that_gave_way_to_a_newcomer() {
    let mut session = played("set rules.auto_place true\nnew Elf hidden=true");
    let before = state(&mut session);
    session.run("new Orc").unwrap();
    session.run("undo").unwrap();
    assert_eq!(state(&mut session), before);
}
