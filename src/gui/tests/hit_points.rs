//! A row's −, +, current HP and max HP.

use bevy_egui::egui::{Key, Modifiers};
use egui_kittest::{
    Harness,
    kittest::{NodeT, Queryable},
};

use crate::{
    gui::row::{self, Emphasis},
    rules::creature::Health,
    session::{Request, Session},
    store::Store,
    view::Table,
};

struct Bench {
    session: Session,
    /// Every request that the row has sent.
    sent: Vec<Request>,
}

struct Row(Harness<'static, Bench>);

impl Row {
    fn on(session: Session) -> Self {
        Self(super::harness([420.0, 200.0], Bench { session, sent: Vec::new() }, |ui, bench| {
            let table = Table::of(bench.session.world(), bench.session.arena());
            let mut requests = Vec::new();
            row::show(ui, &table.rows[0], Emphasis::default(), &mut requests);
            let _somewhere_to_click = ui.button("Elsewhere");
            for request in requests {
                bench.sent.push(request.clone());
                bench.session.execute(request).ok();
                ui.ctx().request_repaint();
            }
        }))
    }

    fn new(fields: &str) -> Self {
        let mut session = Session::seeded(1);
        session.run(&format!("new Alice {fields}")).unwrap();
        Self::on(session)
    }

    fn at(current: i64, max: i64) -> Self {
        Self::new(&format!("max_hp={max} hp={current}"))
    }

    fn click(&mut self, label: &str) -> &mut Self {
        self.0.get_by_label(label).click();
        self.0.run();
        self
    }

    fn press(&mut self, key: Key) -> &mut Self {
        self.0.key_press(key);
        self.0.run();
        self
    }

    /// Selects all in a box and types over it, committing nothing.
    fn draft(&mut self, label: &str, text: &str) -> &mut Self {
        self.click(label).0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.press(Key::Backspace);
        for letter in text.chars() {
            self.0.get_by_label(label).type_text(&letter.to_string());
            self.0.run();
        }
        self
    }

    fn enter(&mut self, label: &str, text: &str) -> &mut Self {
        self.draft(label, text).press(Key::Enter)
    }

    fn stored(&self) -> Option<(i64, i64)> {
        let session = &self.0.state().session;
        session
            .world()
            .get::<Health>(session.entity(session.names().find("Alice").unwrap()).unwrap())
            .map(|health| (*health).into())
    }

    /// Checks what is stored and what is shown.
    #[track_caller]
    fn has(&self, current: i64, max: i64) {
        assert_eq!(self.stored(), Some((current, max)));
        let shown = ["Current HP", "Max HP"].map(|label| self.0.get_by_label(label).value());
        assert_eq!(shown, [Some(current.to_string()), Some(max.to_string())]);
        assert!(!self.0.get_by_label("Current HP").accesskit_node().is_disabled());
    }

    #[track_caller]
    fn has_no_hp(&self) {
        assert_eq!(self.stored(), None);
        let [current, max] = ["Current HP", "Max HP"].map(|label| self.0.get_by_label(label));
        assert_eq!((current.value(), max.value()), (Some(String::new()), Some(String::new())));
        assert!(current.accesskit_node().is_disabled() && !max.accesskit_node().is_disabled());
        assert!(self.0.query_by_label("Lose 1 HP").is_none() && self.0.query_by_label("Gain 1 HP").is_none());
    }
}

#[test]
fn a_first_max_is_stored_and_fills_current_hp() {
    Row::new("").enter("Max HP", "20").has(20, 20);
}

#[test]
fn without_a_max_both_boxes_show_current_is_disabled_and_there_are_no_buttons() {
    Row::new("").has_no_hp();
}

#[test]
fn a_lair_in_the_fight_has_no_hp() {
    let mut session = Session::seeded(1);
    for line in ["new Alice kind=lair", "start", "add Alice"] {
        session.run(line).unwrap();
    }
    Row::on(session).has_no_hp();
}

#[test]
fn the_max_can_be_changed() {
    Row::at(7, 20).enter("Max HP", "30").has(7, 30);
}

#[test]
fn a_lower_max_clamps_current_hp() {
    Row::at(20, 20).enter("Max HP", "15").has(15, 15);
    Row::at(18, 20).enter("Max HP", "15").has(15, 15);
}

#[test]
fn full_health_stays_full_under_a_higher_max() {
    Row::at(20, 20).enter("Max HP", "30").has(30, 30);
}

#[test]
fn wounds_stay_under_a_higher_max() {
    Row::at(12, 20).enter("Max HP", "30").has(12, 30);
}

#[test]
fn minus_takes_one() {
    Row::at(20, 20).click("Lose 1 HP").has(19, 20);
}

#[test]
fn plus_gives_one() {
    Row::at(15, 20).click("Gain 1 HP").has(16, 20);
}

#[test]
fn minus_stops_at_zero() {
    Row::at(1, 20).click("Lose 1 HP").click("Lose 1 HP").has(0, 20);
}

#[test]
fn plus_stops_at_the_max() {
    Row::at(20, 20).click("Gain 1 HP").has(20, 20);
}

#[test]
fn current_hp_can_be_typed() {
    Row::at(50, 50).enter("Current HP", "35").has(35, 50);
}

#[test]
fn typed_hp_is_clamped_to_the_max() {
    Row::at(10, 50).enter("Current HP", "60").has(50, 50);
}

#[test]
fn typed_hp_is_clamped_to_zero() {
    Row::at(50, 50).enter("Current HP", "-5").has(0, 50);
}

#[test]
fn hp_survives_a_restart() {
    let home = tempfile::tempdir().unwrap();
    let store = Store::at(home.path());
    let mut row = Row::new("");
    let mut autosave = store.begin("Test", Session::seeded(1)).autosave;
    row.enter("Max HP", "30").enter("Current HP", "18");
    autosave.save(&mut row.0.state_mut().session).unwrap();
    drop((row, autosave));
    Row::on(store.open(None, || Ok(Session::seeded(2))).unwrap().session).has(18, 30);
}

#[test]
fn a_max_that_is_no_positive_whole_number_is_rejected() {
    for text in ["0", "-3", "2.5"] {
        Row::at(12, 20).enter("Max HP", text).has(12, 20);
        Row::new("").enter("Max HP", text).has_no_hp();
    }
}

#[test]
fn what_is_no_number_is_rejected() {
    Row::at(12, 20).enter("Max HP", "abc").has(12, 20);
    for text in ["abc", "", "1.5"] {
        Row::at(12, 20).enter("Current HP", text).has(12, 20);
    }
}

#[test]
fn clearing_the_max_clears_current_hp_but_only_on_enter_or_blur() {
    let mut row = Row::at(12, 20);
    assert_eq!(row.draft("Max HP", "").stored(), Some((12, 20)));
    row.press(Key::Enter).has_no_hp();
    Row::at(12, 20).draft("Max HP", "").click("Elsewhere").has_no_hp();
}

#[test]
fn retyping_the_max_sends_only_the_final_value() {
    let mut row = Row::at(12, 20);
    assert_eq!(row.draft("Max HP", "25").stored(), Some((12, 20)));
    row.click("Elsewhere").has(12, 25);
    assert_eq!(row.0.state().sent.len(), 1);
}

#[test]
fn a_draft_commits_when_another_box_takes_the_focus() {
    Row::at(12, 20).draft("Max HP", "25").draft("Current HP", "22").press(Key::Tab).has(22, 25);
    Row::at(12, 20).draft("Current HP", "9").draft("Max HP", "25").press(Key::Enter).has(9, 25);
}

#[test]
fn a_draft_commits_before_a_button_acts() {
    Row::at(12, 20).draft("Current HP", "9").click("Lose 1 HP").has(8, 20);
}

#[test]
fn escape_drops_a_draft() {
    Row::at(12, 20).draft("Max HP", "5").press(Key::Escape).has(12, 20);
}

#[test]
fn a_click_selects_the_number_so_typing_replaces_it() {
    let mut row = Row::at(12, 20);
    row.click("Current HP").0.get_by_label("Current HP").type_text("7");
    row.press(Key::Enter).has(7, 20);
}

#[test]
fn a_change_of_zero_does_nothing() {
    let mut row = Row::at(20, 20);
    row.enter("Current HP", "20").click("Gain 1 HP").has(20, 20);
    assert_eq!(row.0.state().sent, []);

    let session = &mut row.0.state_mut().session;
    let (alice, revision) = (session.names().find("Alice").unwrap(), session.revision());
    assert!(session.execute(Request::AdjustHp(alice, 0)).is_err());
    assert_eq!(session.revision(), revision);
}
