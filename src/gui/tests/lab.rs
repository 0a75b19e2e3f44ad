//! The Lab and the live forecast.

use bevy_egui::egui::{Key, Modifiers, accesskit::Role};
use egui_kittest::kittest::Queryable;

use super::window::Window;
use crate::sim::Scenario;

const DUEL: &str = r#"(title: "Duel", rules: (map: false), creatures: [
    (name: "Ann", kind: player, max_hp: 12, ac: 12, attack: (bonus: 4, damage: "1d8+2")),
    (name: "Orc", max_hp: 12, ac: 12, attack: (bonus: 4, damage: "1d8+2")),
])"#;

impl Window {
    fn fill(&mut self, label: &str, text: &str) -> &mut Self {
        self.harness.get_by_role_and_label(Role::TextInput, label).click();
        self.harness.run_steps(2);
        self.press(Modifiers::COMMAND, Key::A).write(text)
    }

    /// Waits for the background work, and then for the window to stop asking for frames.
    fn rest(&mut self) -> &mut Self {
        self.harness.run_steps(2);
        while self.app().panels.lab.is_working() {
            std::thread::sleep(std::time::Duration::from_millis(20));
            self.harness.step();
        }
        self.harness.run();
        self
    }

    fn says(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn state(&mut self) -> String {
        Scenario::of(&self.app().fight.session).session().save_text()
    }
}

#[test]
fn a_sweep_is_plotted_and_its_worst_fight_replayed_beside_the_real_one() {
    let mut window = Window::on(DUEL);
    let before = window.state();
    window.click("Lab").fill("Fights", "60").fill("Seed", "4").fill("Vary a field", "Ann.ac");
    window.fill("Vary a field: values", "10..14:2").key(Key::Enter).rest();
    assert!(window.says("60 fights of each of 3 variants") && window.says("Histogram of lengths"));
    window.click("Win rate plot");
    assert!(window.says("Ann.ac=12"));

    window.fill("And a second", "Ann.max_hp").fill("And a second: values", "5,6").click("Run").rest();
    assert!(window.says("Heat map") && window.says("Ann.ac=10, Ann.max_hp=5"));
    window.harness.get_by_label("Worst").click_accesskit();
    window.rest();
    assert!(window.app().fight.title().ends_with(" of Duel"));
    for line in ["expect Ann.hp 0", "expect Ann.max_hp 5", "expect Ann.ac 10"] {
        window.app().fight.session.run(line).unwrap();
    }
    window.click("Back");
    assert!(window.says("Heat map"));
    assert_eq!(window.state(), before);
}

#[test]
fn a_mistake_in_the_form_is_named() {
    let mut window = Window::on(DUEL);
    window.click("Lab").fill("Vary a field", "Ann.dodge").fill("Vary a field: values", "0..2:1").click("Run").rest();
    assert!(window.says("between 0 and 1"));
    window.fill("Fights", "many").click("Run");
    assert!(window.says("Fights: 'many' is not a whole number"));
}

#[test]
fn stop_keeps_what_has_been_played() {
    let mut window = Window::on(DUEL);
    window.click("Lab").fill("Fights", "1,000,000,000").click("Run");
    while !window.says("Histogram of lengths") {
        assert!(window.app().panels.lab.is_working());
        window.harness.step();
    }
    window.click("Stop").rest();
    assert!(window.says("Stopped after"));
}

#[test]
fn the_forecast_follows_each_change_and_then_rests() {
    let mut window = Window::on(DUEL);
    window.app().run("set Ann.invulnerable true");
    let before = window.state();
    assert!(!window.says("FORECAST"));
    window.app().settings.forecast = true;
    assert!(window.rest().says("Party wins") && window.says("100%"));
    assert_eq!(window.state(), before);

    window.app().run("new Bo kind=player max_hp=9");
    assert!(window.rest().says("Bo has no combat profile") && !window.says("Party wins"));
}
