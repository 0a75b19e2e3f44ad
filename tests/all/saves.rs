//! A file of each format version still opens, whole.

use std::path::Path;

use skirmish::Session;

fn fixture(name: &str) -> Session {
    Session::open(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)).unwrap()
}

fn expect_all(session: &mut Session, commands: &[&str]) {
    for command in commands {
        session.run(command).unwrap_or_else(|refusal| panic!("{command}: {refusal}"));
    }
}

#[test]
fn version_1_opens_with_its_log_its_undo_steps_and_what_was_in_flight() {
    let mut session = fixture("saves/v1.ron");
    assert!(session.run("log").unwrap().to_string().contains("DAMAGE: Knight → Young Red Dragon"));
    expect_all(
        &mut session,
        &[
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
        ],
    );
}

/// What the first release itself makes of this file.
#[test]
fn version_1_goes_on_from_the_middle_of_a_turn() {
    let mut session = fixture("saves/v1-mid-turn.ron");
    expect_all(
        &mut session,
        &[
            "expect rules.reactions manual",
            "expect encounter.waiting Ann",
            "redo 2",
            "expect troll.hp 155",
            "undo 2",
            // Sneak Attack is spent.
            "dice 18 1 4",
            "attack troll --by Rogue",
            "expect troll.hp 150",
            "answer Ann 1",
            "expect Ann.flags.paralyzed true",
            "expect Ann.concentration none",
        ],
    );
    // The fire has stopped the troll's regeneration for one turn.
    expect_all(&mut session, &["nextturn"; 3]);
    expect_all(&mut session, &["expect encounter.turn Troll", "expect troll.hp 150", "damage ghoul 5 --type fire"]);
    expect_all(&mut session, &["nextturn"; 6]);
    expect_all(&mut session, &["expect troll.hp 160", "nextturn", "nextturn"]);
    let landing = session.run("nextturn").unwrap().to_string();
    assert!(landing.contains("DC 14 DEX save against Fireball") && landing.contains("Oiled: 27 → 54"), "{landing}");
}

#[test]
fn the_undo_steps_of_version_1_are_brought_up_to_date_and_saved_again() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("again.ron");
    expect_all(&mut fixture("saves/v1-mid-turn.ron"), &[&format!("save \"{}\"", file.display())]);
    assert!(std::fs::read_to_string(&file).unwrap().contains("skirmish_save: 2"));
    for mut session in [fixture("saves/v1-mid-turn.ron"), Session::open(&file).unwrap()] {
        expect_all(&mut session, &["undo 28", "redo 28", "expect troll.marks.regeneration_stopped 1"]);
        assert!(!session.run("attack troll --by Rogue --adv").unwrap().to_string().contains("3d6"));
        expect_all(&mut session, &["undo 2", "expect troll.hp 180"]);
        assert!(session.run("attack troll --by Rogue").unwrap().to_string().contains("3d6"));
        expect_all(&mut session, &["undo 3", "expect troll.marks.regeneration_stopped 0", "expect troll.hp 200"]);
    }
}

#[test]
fn version_2_opens_in_the_middle_of_a_reaction_to_a_reaction() {
    expect_all(
        &mut fixture("saves/v2.ron"),
        &[
            "expect encounter.waiting Mage",
            "expect Rogue.readied rapier",
            "expect troll.marks.regeneration_stopped 1",
            "redo",
            "expect Wiz.hp 40",
            "undo",
            "react Mage counterspell",
            "expect Wiz.hp 40",
            "undo",
            "pass",
            "expect Wiz.hp 60",
            "expect Mage.slots.3 1",
            "undo 2",
            "expect encounter.waiting Wiz",
            "expect Wiz.slots.3 2",
        ],
    );
}

#[test]
fn an_encounter_written_in_version_1_opens_and_plays() {
    let mut session = fixture("files/v1.ron");
    expect_all(
        &mut session,
        &[
            "expect encounter.title The Mill",
            "expect rules.ties dex",
            "expect Ann.weapon gaff",
            "expect Ann.max_hp 45",
            "expect Mire Hag.ac 15",
            "expect Mire Hag.tactics lurker",
            "expect Mire Hag.own.claw.amount 1d6+3",
            "expect wolf 2.room loft",
            "expect Hatch.flags.locked true",
            "expect actions.sling_mud.cooldown 4s",
            "use Mire Hag sling_mud Ann",
            "expect Ann.hp 39",
            "expect Ann.speed 15",
            "expect Mire Hag.stamina 16",
        ],
    );
}

/// Found by fuzzing: such a creature stayed on the roster when it was taken off the board.
#[test]
fn a_creature_that_a_damaged_save_leaves_without_a_name_can_be_undone_and_redone() {
    let folder = tempfile::tempdir().unwrap();
    let (file, mut session) = (folder.path().join("a.ron"), Session::seeded(1));
    expect_all(&mut session, &["new Ann max_hp=9", "set Ann.name Bob", &format!("save \"{}\"", file.display())]);
    let whole = std::fs::read_to_string(&file).unwrap();
    for (at, key) in whole.match_indices("\"name\":") {
        std::fs::write(&file, format!("{}\"nome\":{}", &whole[..at], &whole[at + key.len()..])).unwrap();
        let mut session = Session::open(&file).unwrap();
        expect_all(&mut session, &["undo 2", "redo 2", "undo 2", "redo", "start", "add --all"]);
        assert!(session.run("status").unwrap().to_string().contains("Combatants: 1"));
    }
}
