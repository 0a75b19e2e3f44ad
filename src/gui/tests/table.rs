//! The 5e forms, what is due, the library and the campaign, in the whole window.

use bevy_egui::egui::{Event, Key, Modifiers, Pos2};

use super::window::Window;

fn fight(lines: &[&str]) -> Window {
    let mut window = Window::on("(creatures: [])");
    let party = [
        "start",
        "new Ann kind=player class=fighter level=7 hp=60 x=0",
        "new Wiz kind=player class=wizard level=7 hp=40 x=-20",
    ];
    let order = ["add Ann initiative=20", "add Wiz initiative=15", "add ogre initiative=10 x=5", "rollforinitiative"];
    for line in party.iter().chain(&order).chain(lines) {
        window.app().fight.session.run(line).unwrap();
    }
    window.app().settings.welcomed = true;
    window.harness.run();
    window
}

fn choose<'a>(window: &'a mut Window, name: &str) -> &'a mut Window {
    window.press(Modifiers::COMMAND, Key::K).write(name).key(Key::Enter)
}

#[test]
fn real_dice_hit_then_hurt_and_the_extra_attack_follows() {
    let mut window = fight(&["set Ann.weapon longsword"]);
    choose(&mut window, "longs").write("ogre").key(Key::Tab).write("17").key(Key::Enter);
    assert_eq!(window.get("Ogre.hp"), "59");
    assert_eq!(window.write("9").key(Key::Enter).get("Ogre.hp"), "50");
    window.write("3").key(Key::Enter);
    assert_eq!([window.get("Ogre.hp"), window.get("Ann.used.action")], ["50", "true"]);
    assert!(!window.shows("To hit"), "the second attack missed and closed the form");
}

#[test]
fn the_extra_attack_asks_for_its_damage_even_when_it_changes_nothing_else() {
    let mut window = fight(&["set Ann.weapon longsword"]);
    choose(&mut window, "longs").write("ogre").key(Key::Tab).write("17").key(Key::Enter).write("9").key(Key::Enter);
    assert!(window.write("19").key(Key::Enter).shows("Deal it"));
}

#[test]
fn the_box_of_targets_reads_names_as_the_console_does() {
    let mut window = fight(&[]);
    choose(&mut window, "cond").write("@party").key(Key::Tab).write("On fire").key(Key::Enter);
    assert_eq!([window.get("Wiz.flags.on_fire"), window.get("Ogre.flags.on_fire")], ["true", "false"]);
}

#[test]
fn a_character_made_by_hand_is_a_player() {
    let mut window = fight(&[]);
    window.press(Modifiers::COMMAND, Key::N).write("Dorn").key(Key::Tab).write("49").key(Key::Enter);
    assert_eq!([window.get("Dorn.side"), window.get("Dorn.hp")], ["party", "49"]);
}

#[test]
fn a_typed_option_of_the_library_holds_for_that_monster_alone() {
    let mut window = fight(&["dice 5 6 7"]);
    window
        .press(Modifiers::COMMAND, Key::L)
        .write("2 kobold together")
        .key(Key::Enter)
        .write("2 bandit")
        .key(Key::Enter);
    assert_ne!(window.get("bandit 1.initiative"), window.get("bandit 2.initiative"));
}

#[test]
fn a_fireball_with_real_dice_previews_each_target_pays_its_slot_and_is_one_step() {
    let mut window = fight(&["nextturn", "move Ogre 40 0", "add zombie x=45 y=5"]);
    choose(&mut window, "fireb").write("ogre").key(Key::Tab).write("20");
    assert!(window.shows("HP 59 → 39, or 49 on a save") && window.shows("HP 22 → 2, or 12 on a save"));
    window.app().fight.session.run("dice 1 20").unwrap();
    window.key(Key::Enter);
    assert_eq!([window.get("Ogre.hp"), window.get("Zombie.hp"), window.get("Wiz.slots.3")], ["39", "12", "2"]);
    window.click("Undo");
    assert_eq!([window.get("Ogre.hp"), window.get("Zombie.hp"), window.get("Wiz.slots.3")], ["59", "22", "3"]);
}

#[test]
fn a_dragged_cone_selects_and_an_asked_save_waits_for_its_die() {
    let mut window = fight(&["set rules.player_dice ask", "set Ann.feats evasion"]);
    let camera = window.click("Cone").app().panels.board.display.camera;
    window.drag(&[5.0, -5.0, -10.0].map(|x| camera.on_screen(Pos2::new(x, 0.0))));
    window.write("20 fire").key(Key::Tab).write("dex 12");
    assert!(window.shows("HP 60 → 50, or 60 on a save"), "evasion is in the preview");
    assert_eq!(window.key(Key::Enter).get("Ann.hp"), "60");
    window.write("2").key(Key::Enter);
    assert_eq!([window.get("Ann.hp"), window.get("Wiz.hp"), window.get("Ogre.hp")], ["50", "40", "59"]);
}

#[test]
fn a_turn_lists_the_death_save_what_ended_and_legendary_actions() {
    let mut window = fight(&[
        "add adult red dragon initiative=1",
        "condition Ogre prone --until start:Wiz",
        "damage Wiz 40",
        "nextturn",
    ]);
    assert!(window.shows("Prone on Ogre has ended.") && window.shows("Adult Red Dragon: 3 legendary actions"));
    window.press(Modifiers::COMMAND, Key::D).write("12").key(Key::Enter);
    assert_eq!(window.get("Wiz.death_saves.successes"), "1");
    assert!(!window.shows("Death save"));
}

#[test]
fn an_unknown_name_is_a_timed_tag() {
    let mut window = fight(&[]);
    choose(&mut window, "cond").write("ogre").key(Key::Tab).write("On fire").key(Key::Tab).write("2").key(Key::Enter);
    assert!(window.shows("On fire · 2 rd"));
}

#[test]
fn the_library_adds_several_and_rates_the_fight() {
    let mut window = fight(&[]);
    window.press(Modifiers::COMMAND, Key::L).write("8 kobold");
    assert!(window.shows("2014: Trivial") && window.shows("2014: Medium"));
    assert_eq!(window.key(Key::Enter).get("kobold 8.in_combat"), "true");
}

#[test]
fn a_pasted_party_is_kept_only_when_asked_and_replaces_only_when_asked() {
    let mut window = fight(&[]);
    let hit_points = |window: &mut Window| {
        window.app().store.user_library().unwrap().bestiary.values().map(|own| own.max_hp.unwrap()).collect::<Vec<_>>()
    };
    window.send(Event::Paste("Name,HP,AC\nBo,20,15".into()));
    assert!(hit_points(&mut window).is_empty());
    assert_eq!(window.click("Import and add to the fight").get("Bo.ac"), "15");
    window.send(Event::Text("Name,HP,AC\nBo,27,15".into())).click("Replace mine").click("Import 1 creature");
    assert_eq!(hit_points(&mut window), [27]);
}

#[test]
fn a_saved_party_joins_a_new_board_with_its_wounds() {
    let mut window = fight(&["damage Ann 11", "party save Heroes"]);
    window.press(Modifiers::COMMAND, Key::E).click("New, empty board");
    assert_eq!(window.press(Modifiers::COMMAND, Key::E).click("Join Heroes").get("Ann.hp"), "49");
}

#[test]
fn notes_survive_a_change_of_turn_while_they_are_typed() {
    let mut window = fight(&["new Cave kind=lair", "add Cave", "turn Cave"]);
    window.click("Lair actions").write("Rocks fall").press(Modifiers::COMMAND, Key::Enter);
    assert_eq!(window.get("Cave.notes"), "Rocks fall");
}

#[test]
fn shift_and_enter_force_an_attack_that_is_out_of_reach() {
    let mut window = fight(&["move Ogre 40 0", "set Ann.weapon longsword", "set Ann.str 12", "dice 17 8"]);
    choose(&mut window, "longs").write("ogre").key(Key::Enter);
    assert_eq!(window.get("Ann.used.action"), "false");
    assert_eq!(window.press(Modifiers::SHIFT, Key::Enter).get("Ogre.hp"), "50");
}

#[test]
fn an_attack_on_real_dice_has_a_reach_too_and_can_be_forced() {
    let mut window = fight(&["move Ogre 40 0", "set Ann.weapon longsword"]);
    choose(&mut window, "longs").write("ogre").key(Key::Tab).write("17").key(Key::Enter);
    assert!(window.shows("Out of range") && !window.shows("Deal it"));
    assert_eq!(window.press(Modifiers::SHIFT, Key::Enter).write("9").key(Key::Enter).get("Ogre.hp"), "50");
}

#[test]
fn a_cantrip_is_listed_with_the_dice_of_its_casters_level() {
    let mut session = crate::session::Session::seeded(1);
    session.run("new Wiz level=7 int=18 knows.fire_bolt=true").unwrap();
    let wizard = session.entity(session.names().find("Wiz").unwrap()).unwrap();
    let sheet = crate::view::Sheet::of(session.world(), session.arena(), wizard);
    assert!(sheet.actions.iter().any(|action| action.detail.contains("2d10 fire")));
}

#[test]
fn anyones_actions_and_a_spells_choices_are_in_the_window() {
    let mut window = fight(&["set Ann.knows.blindness_deafness true", "set Ann.max_slots.2 1", "dice 1"]);
    choose(&mut window, "blindness").write("ogre").click("Deafened").click("Cast");
    assert_eq!(["deafened", "blinded"].map(|flag| window.get(&format!("Ogre.flags.{flag}"))), ["true", "false"]);
    window.click("Undo");
    choose(&mut window, "dodge").click("Use");
    assert_eq!(window.get("Ann.used.action"), "true");
}
