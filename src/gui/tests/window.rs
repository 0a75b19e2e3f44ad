//! The whole window, all but Bevy's drawing of the board.

use bevy_egui::egui::{Event, Key, Modifiers, PointerButton, Pos2, accesskit::Role, vec2};
use egui_kittest::{Harness, kittest::Queryable};

use crate::{
    gui::{board::canvas::Canvas, shell, state::AppState},
    store::Store,
};

const FIGHT: &str = r#"(creatures: [
    (name: "Alice", kind: player, max_hp: 30, x: -10),
    (name: "Ogre", max_hp: 59, resist: (fire: resistant), x: 10),
])"#;

pub struct Window {
    pub harness: Harness<'static, (AppState, Canvas)>,
    pub home: tempfile::TempDir,
}

impl Window {
    /// At its smallest size, on an encounter file with this text.
    pub fn on(encounter: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        let file = home.path().join("fight.ron");
        std::fs::write(&file, encounter).unwrap();
        let app = AppState::open(Store::at(home.path()), Some(&file)).unwrap();
        let mut harness =
            super::harness([1024.0, 640.0], (app, Canvas::default()), |ui, (app, canvas)| shell::show(ui, app, canvas));
        harness.run_steps(3);
        Self { harness, home }
    }

    pub fn app(&mut self) -> &mut AppState {
        &mut self.harness.state_mut().0
    }

    pub fn send(&mut self, event: Event) -> &mut Self {
        self.harness.event(event);
        self.harness.run_steps(3);
        self
    }

    pub fn write(&mut self, text: &str) -> &mut Self {
        self.send(Event::Text(text.into()))
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) -> &mut Self {
        self.harness.key_press_modifiers(modifiers, key);
        self.harness.run_steps(3);
        self
    }

    pub fn key(&mut self, key: Key) -> &mut Self {
        self.press(Modifiers::NONE, key)
    }

    pub fn click(&mut self, label: &str) -> &mut Self {
        self.harness.get_by_label(label).click();
        self.harness.run_steps(3);
        self
    }

    /// Clicks on a row's name.
    pub fn select(&mut self, name: &str) -> &mut Self {
        let at = self.harness.get_by_role_and_label(Role::Button, name).rect().left_top() + vec2(90.0, 20.0);
        let button = |pressed| Event::PointerButton {
            pos: at,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.harness.event(Event::PointerMoved(at));
        self.harness.event(button(true));
        self.send(button(false));
        assert_eq!(self.app().panels.selection.primary(), self.app().fight.session.names().find_exact(name));
        self
    }

    pub fn drag(&mut self, path: &[Pos2]) -> &mut Self {
        let button = |pos, pressed| Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        };
        self.send(Event::PointerMoved(path[0])).send(button(path[0], true));
        path.iter().for_each(|at| _ = self.send(Event::PointerMoved(*at)));
        self.send(button(path[path.len() - 1], false))
    }

    pub fn get(&mut self, path: &str) -> String {
        self.app().fight.session.run(&format!("get {path}")).unwrap().to_string().trim().into()
    }

    pub fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }
}

#[test]
fn three_keys_deal_fourteen_to_the_selected_row_and_one_takes_it_back() {
    let mut window = Window::on(FIGHT);
    window.select("Ogre").write("1").write("4");
    assert!(window.shows("59 → 45"), "the result is shown first");
    assert_eq!(window.get("Ogre.hp"), "59");
    assert_eq!(window.key(Key::Enter).get("Ogre.hp"), "45");
    assert_eq!(window.write("5").press(Modifiers::SHIFT, Key::Enter).get("Ogre.hp"), "50");
    assert_eq!(window.press(Modifiers::COMMAND, Key::Z).get("Ogre.hp"), "45");
}

#[test]
fn a_typed_hit_reaches_several_rows() {
    let mut window = Window::on(FIGHT);
    window.press(Modifiers::ALT, Key::ArrowDown).press(Modifiers::ALT | Modifiers::SHIFT, Key::ArrowDown);
    window.write("10 fi").key(Key::Enter);
    assert_eq!([window.get("Alice.hp"), window.get("Ogre.hp")], ["20", "54"]);
}

#[test]
fn the_console_completes_and_recalls() {
    let mut window = Window::on(FIGHT);
    window.write("dama").key(Key::Tab).write("og").key(Key::Tab).write("9");
    assert_eq!(window.app().prompt.text, "damage Ogre 9");
    assert_eq!(window.key(Key::Enter).key(Key::ArrowUp).key(Key::Enter).get("Ogre.hp"), "41");
    assert!(window.write("damage Orge 1").key(Key::Enter).shows("'Ogre'"), "a refusal is shown");
}

#[test]
fn a_fight_is_made_and_run_with_no_command() {
    let mut window = Window::on(FIGHT);
    window.press(Modifiers::COMMAND, Key::N).write("Bob").key(Key::Tab).write("28").key(Key::Enter).click("Done");
    window.click("Start the fight").click("Roll initiative");
    for _ in 0..3 {
        window.click("Next turn");
    }
    assert_eq!(
        [window.get("Bob.max_hp"), window.get("Bob.in_combat"), window.get("encounter.round")],
        ["28", "true", "2"]
    );
}

#[test]
fn each_change_is_on_disk_within_its_frame() {
    let mut window = Window::on(FIGHT);
    window.write("damage Alice 7").key(Key::Enter);
    let saved = window.app().fight.autosave.path().unwrap();
    assert!(crate::session::Session::open(&saved).unwrap().run("expect Alice.hp 23").is_ok());
    assert_eq!(std::fs::read_to_string(window.home.path().join("fight.ron")).unwrap(), FIGHT);
}

#[test]
fn a_dragged_token_lands_on_a_square_as_one_step() {
    let mut window = Window::on(FIGHT);
    window.harness.run();
    let camera = window.app().panels.board.display.camera;
    let from = camera.on_screen(Pos2::new(-10.0, 0.0));
    window.drag(&[from, from + vec2(20.0, 0.0), camera.on_screen(Pos2::new(-1.0, 6.0))]);
    assert_eq!([window.get("Alice.x"), window.get("Alice.y")], ["0", "5"]);
    assert_eq!(window.click("Undo").get("Alice.x"), "-10");
}

#[test]
fn the_log_opens_a_hit_and_can_be_searched() {
    let mut window = Window::on(FIGHT);
    window.write("damage Ogre 14 --type fire").key(Key::Enter).write("damage Alice 3").key(Key::Enter);
    window.press(Modifiers::COMMAND, Key::F).write("ogre");
    assert!(window.shows("59 → 52") && !window.shows("30 → 27") && !window.shows("14 → 7"));
    window.harness.get_by_label_contains("59 → 52").click();
    window.harness.run_steps(3);
    assert!(window.shows("14 → 7"));
}

#[test]
fn an_idle_window_asks_for_no_frame() {
    let mut window = Window::on(FIGHT);
    window.select("Ogre").write("3").key(Key::Enter).send(Event::PointerGone).harness.run();
    assert!(!window.harness.ctx.has_requested_repaint());
}
