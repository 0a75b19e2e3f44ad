//! Real-time play in the whole window. A frame of the harness is a quarter of a second.

use bevy_egui::egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;

use super::window::Window;
use crate::{
    data::load,
    gui::request::{AppRequest, FightSource},
    units::Ticks,
};

const DUEL: &str = r#"(encounter: (clock: realtime), start: true, creatures: [
    (name: "Knight", side: blue, max_hp: 500, max_stamina: 500, items: (sword: 1), block: (chance: "50%")),
    (name: "Squire", side: red, x: 5, max_hp: 500, max_stamina: 500, items: (sword: 1)),
])"#;

impl Window {
    fn play(&mut self, frames: usize) -> &mut Self {
        self.write(" ").harness.run_steps(frames);
        self.write(" ")
    }
}

#[test]
fn a_stretch_of_play_is_one_step_and_is_saved_on_pause() {
    let mut window = Window::on(DUEL);
    assert_ne!(window.play(10).get("Squire.hp"), "500");
    let fight = &window.app().fight;
    assert!(fight.autosave.is_current(&fight.session) && fight.table.time > Ticks::seconds(2));
    assert_eq!(window.click("Undo").get("Squire.hp"), "500");
    assert_eq!(window.app().fight.table.time, Ticks::ZERO);
    assert_eq!(window.click("Step").app().fight.table.time, Ticks(1));
}

#[test]
fn every_real_time_sample_plays_to_its_end() {
    for sample in &load::samples()[1..7] {
        let mut window = Window::on(DUEL);
        window.app().app_requests.push(AppRequest::SwitchFight(FightSource::Sample(*sample)));
        window.harness.run_steps(2);
        window.write(" ");
        for _ in 0..1200 {
            if window.app().panels.playback.playing {
                window.harness.step();
            }
        }
        let app = window.app();
        assert!(!app.fight.table.is_contested && !app.panels.playback.playing, "{}", sample.title);
    }
}

#[test]
fn a_fighter_that_is_taken_over_obeys_the_keys_until_escape() {
    let mut window = Window::on(DUEL);
    window.select("Knight").press(Modifiers::COMMAND, Key::T).harness.run_steps(8);
    assert_eq!(window.get("Squire.hp"), "500", "it no longer acts by itself");
    window.key(Key::Num1).harness.run_steps(4);
    assert_eq!(window.get("Squire.hp"), "488");

    window.harness.key_down(Key::W);
    window.harness.run_steps(4);
    window.harness.key_up(Key::W);
    assert!(window.get("Knight.y").parse::<f64>().unwrap() > 3.0);

    window.key(Key::Escape).harness.run_steps(16);
    assert_ne!(window.get("Squire.hp"), "488");
}

#[test]
fn a_rewind_to_when_a_fighter_was_steered_leaves_it_to_the_autopilot() {
    let mut window = Window::on(DUEL);
    window.select("Knight").press(Modifiers::COMMAND, Key::T).harness.run_steps(12);
    window.key(Key::Escape).app().requests.push(crate::session::Request::Rewind(Ticks::seconds(2)));
    window.harness.run_steps(3);
    assert_eq!(window.get("Squire.hp"), "500");
    assert_ne!(window.play(12).get("Squire.hp"), "500");
}

#[test]
fn one_drag_of_a_slider_is_one_step_and_goes_in_the_overlay() {
    let mut window = Window::on(DUEL);
    window.click("Tuning").click("Find a number").write("block.chance");
    let rail = window.harness.get_by_label("block.chance slider").rect();
    window.drag(&[rail.center(), rail.left_center(), rail.right_center()]);
    assert_eq!(window.get("Knight.block.chance"), "1");
    assert!(window.app().fight.session.overlay_text().contains("block.chance"));
    assert_eq!(window.click("Undo").get("Knight.block.chance"), "0.5");
}

#[test]
fn a_drag_on_the_timeline_rewinds_and_can_go_forward_again() {
    let mut window = Window::on(DUEL);
    window.play(40);
    let end = window.app().fight.table.time;
    let corner = window.harness.get_by_label_contains("DRAG TO REWIND").rect().left_bottom();
    let at = |x: f32| corner + bevy_egui::egui::vec2(x, 20.0);
    window.drag(&[at(120.0), at(10.0), at(80.0)]);
    let time = window.app().fight.table.time;
    assert!(Ticks::seconds(3) < time && time < end - Ticks::seconds(3), "{time} of {end}");
    assert_eq!(window.click("Undo").app().fight.table.time, end);
}

#[test]
fn an_edited_file_is_taken_up_and_a_broken_one_is_not() {
    let mut window = Window::on(DUEL);
    let (hp, file) = (window.play(10).get("Knight.hp"), window.home.path().join("fight.ron"));
    let mut edit = |text: String| {
        window.app().fight.notice = None;
        std::fs::write(&file, text).unwrap();
        for _ in 0..600 {
            if window.app().fight.notice.is_none() {
                std::thread::sleep(std::time::Duration::from_millis(50));
                window.harness.step();
            }
        }
        (
            window.app().fight.notice.as_ref().unwrap().is_problem,
            window.get("Knight.block.chance"),
            window.get("Knight.hp"),
        )
    };
    assert_eq!(edit(DUEL.replace("50%", "80%")), (false, "0.8".into(), hp.clone()));
    assert_eq!(edit(DUEL.replace("50%", "800%")), (true, "0.8".into(), hp));
}

#[test]
fn a_large_battle_that_is_recorded_late_is_the_same_fight() {
    use crate::session::{Request, Session};

    let battle = r#"(encounter: (clock: realtime), start: true, creatures: [
        (name: "Blue", count: 100, side: blue, max_hp: 90, attack: (bonus: 5, damage: "1d8"), x: -25),
        (name: "Red", count: 100, side: red, max_hp: 90, attack: (bonus: 5, damage: "1d8"), x: 25),
    ])"#;
    let play = |frame: fn(&mut Session)| {
        let mut session = Session::seeded(1);
        session.place_automatically();
        session.open_text(battle, "battle.ron".as_ref()).unwrap();
        session.begin_gesture();
        for count in 0..20 {
            frame(&mut session);
            if count == 5 {
                session.run("expect encounter.time 1h").unwrap_err();
            }
        }
        session.end_gesture();
        session
    };
    let mut late = play(|session| drop(session.execute_quietly(Request::Play(Ticks(5))).unwrap()));
    let prompt = play(|session| drop(session.execute(Request::Play(Ticks(5))).unwrap()));
    assert!(late.run("log").unwrap().to_string().contains("HP"), "blows were struck");
    assert!(late.save_text() == prompt.save_text(), "the saves, with their undo steps, are the same");
    late.run("undo").unwrap();
    late.run("expect encounter.time 0s").unwrap();
}

const FENCERS: &str = r#"(encounter: (clock: realtime), rules: (general_cooldown: "0s"), start: true, creatures: [
    (name: "Ann", side: blue, x: 0, max_hp: 500, max_stamina: 900, knows: [jab]),
    (name: "Orc", side: red, x: 5, facing: 180, max_hp: 500, max_stamina: 900, tactics: dummy),
])"#;

#[test]
fn a_blow_shows_its_frame_advantage_and_a_restart_takes_it_back() {
    let mut window = Window::on(FENCERS);
    window.select("Ann").press(Modifiers::COMMAND, Key::T).key(Key::Q).key(Key::Num1).harness.run_steps(4);
    assert_eq!(window.get("Orc.hp"), "494");
    // The jab has 0.5 s to go when it lands, and stuns for 0.4 s.
    assert!(window.shows("ANN IS -6 FRAMES"));
    assert_eq!(window.key(Key::Escape).click("Restart").get("Orc.hp"), "500");
}

#[test]
fn a_key_that_is_rebound_is_kept_and_obeyed() {
    let mut window = Window::on(FENCERS);
    window.app().app_requests.push(crate::gui::request::OpenDialog::Keys.into());
    window.harness.run_steps(3);
    window.click("Key for Action 1").key(Key::J).click("Close");
    assert_ne!(window.app().store.settings::<crate::gui::settings::Settings>(), Default::default());
    window.select("Ann").press(Modifiers::COMMAND, Key::T).key(Key::Num1).harness.run_steps(4);
    assert_eq!(window.get("Orc.hp"), "500");
    window.key(Key::J).harness.run_steps(4);
    assert_eq!(window.get("Orc.hp"), "494");
}

#[test]
fn a_gamepad_walks_and_strikes() {
    use bevy::{
        input::{InputPlugin, gamepad::*},
        prelude::App,
    };
    let mut app = App::new();
    let pad = app.add_plugins(InputPlugin).world_mut().spawn(Gamepad::default()).id();
    let mut window = Window::on(FENCERS);
    window.select("Ann").press(Modifiers::COMMAND, Key::T);
    let mut send = |window: &mut Window, event: RawGamepadEvent| {
        app.world_mut().write_message(event);
        for _ in 0..4 {
            app.update();
            window.app().panels.controls.pad.read(app.world().get::<Gamepad>(pad));
            window.harness.step();
        }
    };
    send(&mut window, RawGamepadButtonChangedEvent::new(pad, GamepadButton::RightTrigger, 1.0).into());
    assert_eq!(window.get("Orc.hp"), "494");
    send(&mut window, RawGamepadAxisChangedEvent::new(pad, GamepadAxis::LeftStickY, 1.0).into());
    assert!(window.get("Ann.y").parse::<f64>().unwrap() > 3.0);
}

#[test]
fn a_dummy_plays_back_what_was_recorded_and_counters_when_told_to() {
    let mut window = Window::on(FENCERS);
    window.select("Ann").click("TUNING").harness.get_by_label_contains("AS A TRAINING DUMMY").scroll_to_me();
    window.harness.run_steps(3);
    window.click("▸ AS A TRAINING DUMMY").harness.get_by_label("Record").scroll_to_me();
    window.harness.run_steps(3);
    window.click("Record").key(Key::Num1).harness.run_steps(8);
    assert_eq!(window.get("Orc.hp"), "494");
    window.key(Key::Escape).harness.run_steps(50);
    let hp: i32 = window.get("Orc.hp").parse().unwrap();
    // A lap is under three seconds, and thirteen have passed.
    assert!((458..=470).contains(&hp), "one jab in each lap leaves {hp}");
    assert_eq!(window.click("Counters").get("Ann.knows.parry"), "true");
}
