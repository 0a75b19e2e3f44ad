//! A save of each format version still opens, whole.

use std::path::Path;

use skirmish::Session;

#[test]
fn version_1_opens_with_its_log_its_undo_steps_and_what_was_in_flight() {
    let mut session =
        Session::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/saves/v1.ron")).unwrap();
    let mut run =
        |command: &str| session.run(command).unwrap_or_else(|refusal| panic!("{command}: {refusal}")).to_string();
    assert!(run("log").contains("DAMAGE: Knight → Young Red Dragon"));
    for command in [
        "expect rules.massive_damage overflow",
        "expect actions.firebolt.cost.mana 4",
        "expect encounter.turn Knight",
        "expect encounter.time 2.5s",
        "expect Ann.hp 31",
        "expect Ann.slots.1 3",
        "expect Knight.temp_hp 5",
        "expect Knight.block.wear.lasts 9",
        "expect Knight.reflect.fire 50%",
        "expect Mage.preparing firebolt",
        "expect Mage.flags.frightened true",
        "expect Archer.effects.on_fire.remaining 15.5s",
        "expect young_red_dragon.hidden true",
        "expect young_red_dragon.hp 169",
        "expect troll.unseen true",
        "redo",
        "expect Mage.hp 29",
        "undo",
        "answer Ann 1",
        "expect Ann.concentration none",
        "wait 2.5s",
        "expect Knight.flags.poisoned true",
        "expect Mage.mana 26",
        "undo 8",
        "expect Ann.hp 40",
    ] {
        run(command);
    }
}
