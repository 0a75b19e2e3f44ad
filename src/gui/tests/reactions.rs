//! The card of offers, real dice that meet a reaction, readied actions and walks, in the whole window.

use bevy_egui::egui::{Key, Modifiers, Pos2};

use super::window::Window;
use crate::view::PlayersView;

/// The orc has the turn, next to a wizard who knows Shield.
fn fight(lines: &[&str]) -> Window {
    let mut window = Window::on("(creatures: [])");
    let setup = [
        "start",
        "new Orc hp=30 attack.bonus=5 attack.damage=1d12+3 attack.type=slashing x=5 y=0",
        "new Wiz kind=player hp=20 ac=12 knows.shield=true max_slots.1=2 weapon=dagger x=0 y=0",
        "add Orc initiative=20",
        "add Wiz initiative=10",
        "rollforinitiative",
    ];
    for line in setup.iter().chain(lines) {
        window.app().fight.session.run(line).unwrap_or_else(|refusal| panic!("{line}: {refusal}"));
    }
    window.app().settings.welcomed = true;
    window.harness.run();
    window
}

fn players_view(window: &mut Window) -> PlayersView {
    let session = &window.app().fight.session;
    PlayersView::of(session.world(), session.arena())
}

#[test]
fn one_key_takes_an_offer_and_undo_opens_it_again() {
    let mut window = fight(&["dice 10 4", "attack Wiz"]);
    assert!(window.shows("Orc would hit Wiz: 15 against AC 12.") && window.shows("It would help."));
    window.key(Key::F2);
    assert_eq!([window.get("Wiz.hp"), window.get("Wiz.slots.1"), window.get("Wiz.ac")], ["20", "1", "17"]);
    assert!(!window.shows("may react"));
    assert_eq!(window.click("Undo").click("Wiz: Pass").get("Wiz.hp"), "13");
}

#[test]
fn another_key_passes_and_neither_does_anything_with_no_offer() {
    let mut window = fight(&["dice 18 4", "attack Wiz"]);
    assert!(window.shows("It would not help."));
    assert_eq!(window.key(Key::F3).get("Wiz.hp"), "13");
    assert_eq!(window.key(Key::F2).key(Key::F3).get("Wiz.slots.1"), "2");
    assert!(window.app().fight.notice.is_none());
}

#[test]
fn an_offer_blocks_neither_the_console_nor_the_next_turn() {
    let mut window = fight(&["dice 10 4", "attack Wiz"]);
    window.write("status").key(Key::Enter);
    assert!(window.shows("Current Turn: Orc") && window.shows("may react"));
    window.press(Modifiers::COMMAND, Key::Enter);
    assert_eq!([window.get("Wiz.hp"), window.get("encounter.turn")], ["13", "Wiz"]);
    assert!(!window.shows("may react"));
}

#[test]
fn a_real_hit_asks_for_its_damage_only_if_it_still_hits() {
    let mut window = fight(&[]);
    window.press(Modifiers::COMMAND, Key::K).write("attack").key(Key::Enter);
    window.write("wiz").key(Key::Tab).write("15").key(Key::Enter);
    assert!(window.shows("may react") && !window.shows("Deal it"));
    assert!(!window.key(Key::F2).shows("Deal it"));
    // The form has closed, so the card asks.
    assert!(window.click("Undo").key(Key::F3).shows("hits for 1d12+3 slashing"));
    assert_eq!(window.write("9").key(Key::Enter).get("Wiz.hp"), "11");
}

#[test]
fn a_token_dragged_on_its_turn_provokes_and_any_other_is_a_correction() {
    let mut window = fight(&["dice 15 3"]);
    let drag = |window: &mut Window, path: [f32; 3]| {
        window.harness.run();
        let camera = window.app().panels.board.display.camera;
        window.drag(&path.map(|x| camera.on_screen(Pos2::new(x, 0.0))));
    };
    drag(&mut window, [0.0, -5.0, -10.0]);
    assert_eq!([window.get("Wiz.x"), window.get("encounter.waiting")], ["-10", "none"]);
    window.click("Undo");
    drag(&mut window, [5.0, 10.0, 15.0]);
    assert!(window.shows("Orc is walking out of reach."));
    window.click("Wiz: Opportunity Attack");
    assert_eq!([window.get("Orc.hp"), window.get("Orc.x"), window.get("Orc.used.movement")], ["27", "15", "10"]);
}

#[test]
fn an_action_is_readied_in_its_form_and_released_from_the_card() {
    let mut window = fight(&["set Wiz.reactions never"]);
    window.press(Modifiers::COMMAND, Key::K).write("attack").key(Key::Enter);
    window.click("Ready it…").write("Wiz casts").key(Key::Enter).press(Modifiers::COMMAND, Key::Enter);
    assert!(window.shows("has readied Attack, for when Wiz casts."));
    window.app().fight.session.run("dice 15 4").unwrap();
    window.click("Orc: Release").key(Key::Enter);
    assert_eq!([window.get("Wiz.hp"), window.get("Orc.used.reaction")], ["13", "true"]);
}

#[test]
fn players_see_their_own_offers_without_a_secret_attacker() {
    let mut window = fight(&["set Orc.unseen true", "dice 10 4", "attack Wiz"]);
    assert_eq!(players_view(&mut window).offers, ["Something would hit Wiz. Wiz may use Shield."]);

    let mut window = fight(&["nextturn", "walk Wiz -20 0"]);
    assert!(window.shows("Orc: Opportunity Attack"));
    assert!(players_view(&mut window).offers.is_empty());
    window.key(Key::F3);
    assert!(players_view(&mut window).log.iter().all(|line| !line.to_string().contains("Opportunity")));
}

#[test]
fn a_new_encounter_asks_unless_its_file_says_otherwise() {
    assert_eq!(Window::on("(creatures: [])").get("rules.reactions"), "ask");
    assert_eq!(Window::on("(rules: (reactions: manual))").get("rules.reactions"), "manual");
}
