//! The editors, suggestions and balancing.

use bevy_egui::egui::{Key, Modifiers, accesskit::Role};
use egui_kittest::kittest::Queryable;

use super::window::Window;
use crate::gui::dialog::Dialog;

const FIGHT: &str = r#"(start: true, rules: (map: false), creatures: [
    (name: "Ann", kind: player, class: cleric, level: 3, initiative: 1),
    (name: "Bo", kind: player, class: fighter, level: 3, initiative: 2),
    (from: goblin, initiative: 20),
])"#;

impl Window {
    fn reach(&mut self, role: Role, label: &str) -> &mut Self {
        self.harness.get_by_role_and_label(role, label).scroll_to_me();
        self.harness.run_steps(4);
        self.harness.get_by_role_and_label(role, label).click();
        self.harness.run_steps(3);
        self
    }

    fn retype(&mut self, label: &str, text: &str) -> &mut Self {
        self.reach(Role::TextInput, label).press(Modifiers::COMMAND, Key::A).write(text)
    }
}

#[test]
fn a_monster_gets_an_attack_a_save_a_multiattack_and_a_resistance_by_forms() {
    let mut window = Window::on(FIGHT);
    window.press(Modifiers::COMMAND, Key::L).write("wolf").click("Copy and edit").retype("Resists", "Fire, cold");
    window
        .click("Add ▾")
        .click("Melee attack")
        .retype("Melee attack: Its name", "Tail")
        .retype("Melee attack: Damage", "7 acid");
    window
        .click("Add ▾")
        .click("Saving throw")
        .retype("Saving throw: Area", "20 foot radius")
        .retype("Saving throw: On a failure", "blinded");
    window.click("Add ▾").click("Multiattack").retype("Multiattack: Made of", "bite, Tail, tail");
    assert!(
        window.shows("Bite + 2 × Tail") && window.shows("20 ft radius · DEX DC 12 or 4d6 fire and blinded for 1 min")
    );
    window.click("Keep in my library").click("Close").write("add my_wolf").key(Key::Enter);
    assert_eq!([window.get("My Wolf.resist.cold"), window.get("My Wolf.own.tail.amount")], ["resistant", "7"]);
}

#[test]
fn a_character_sheet_changes_numbers_and_adds_a_spell() {
    let mut window = Window::on(FIGHT);
    window.select("Bo").click("Edit…").retype("max_hp", "44").key(Key::Enter);
    window.click("Add to Spells and actions").write("shield").key(Key::Enter).click("Done");
    assert_eq!([window.get("Bo.max_hp"), window.get("Bo.knows.shield")], ["44", "true"]);
}

#[test]
fn done_keeps_a_creature_that_was_typed() {
    let mut window = Window::on(FIGHT);
    window.press(Modifiers::COMMAND, Key::N).write("Cy").key(Key::Tab).write("28").click("Done");
    assert_eq!(window.get("Cy.max_hp"), "28");
}

#[test]
fn a_key_takes_a_suggestion_and_the_sheet_follows_the_turn() {
    let mut window = Window::on(FIGHT);
    window.click("Roll initiative");
    assert!(window.shows("Suggestion 2:") && window.shows("Small humanoid"));
    window.key(Key::F5);
    assert!(window.shows("Goblin attacks") && window.shows("Medium fighter") && !window.shows("Suggestion 1:"));
}

#[test]
fn three_clicks_pick_three_targets() {
    let mut window = Window::on(FIGHT);
    let ann = window.app().fight.session.names().find_exact("Ann").unwrap();
    window.app().panels.act.wanted = Some(crate::gui::fifth::Choice::Action(ann, crate::units::Id::new("bless")));
    window.harness.run_steps(3);
    window.select("Ann").select("Bo").select("Goblin").click("Cast");
    assert_eq!(["Ann", "Bo", "Goblin"].map(|name| window.get(&format!("{name}.effects.bless.remaining"))), ["60s"; 3]);
}

#[test]
fn a_proposal_is_taken_as_one_step() {
    let mut window = Window::on(FIGHT);
    let before = window.app().fight.session.undo_label().map(str::to_owned);
    window.click("Balance…").click("Hard").click("Balance this");
    while matches!(&window.app().dialog, Some(Dialog::Difficulty(dialog)) if dialog.is_working()) {
        std::thread::sleep(std::time::Duration::from_millis(20));
        window.harness.step();
    }
    window.harness.run_steps(3);
    window.harness.get_all_by_label_contains("Take: ").next().unwrap().click();
    window.harness.run_steps(3);
    assert!(window.shows("Undo takes it back") && window.app().fight.session.undo_label() != before.as_deref());
    assert_eq!(window.click("Close").click("Undo").app().fight.session.undo_label(), before.as_deref());
}

#[test]
fn enter_goes_from_one_players_initiative_to_the_next_and_a_chip_says_what_it_means() {
    let mut window = Window::on(
        r#"(start: true, creatures: [
            (name: "Ann", kind: player, max_hp: 9), (name: "Orc", max_hp: 9, effects: [prone]), (name: "Bo", kind: player, max_hp: 9),
        ])"#,
    );
    window.harness.get_all_by_label("Initiative").next().unwrap().click();
    window.harness.run_steps(3);
    window.write("17").key(Key::Enter).write("12").key(Key::Enter);
    assert_eq!(["Ann", "Orc", "Bo"].map(|name| window.get(&format!("{name}.initiative"))), ["17", "none", "12"]);
    window.harness.get_by_label("Prone").hover();
    window.harness.run_steps(8);
    assert!(window.shows("Attacks with disadvantage"));
}
