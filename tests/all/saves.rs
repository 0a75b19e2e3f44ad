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
