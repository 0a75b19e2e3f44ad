//! `skirmish import`, and who sees the library afterwards.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const LURKER: &str = include_str!("../fixtures/import/pdf-2024.txt");

fn import(sandbox: &Sandbox, arguments: &[&str]) -> (i32, Value) {
    let ran = sandbox.run(&[&["import", "--json"], arguments].concat(), "");
    (ran.status, serde_json::from_str(&ran.out).unwrap())
}

fn play(sandbox: &Sandbox, commands: &str) {
    let ran = sandbox.run(&["run"], commands);
    assert_eq!((ran.status, &*ran.err), (0, ""), "{}", ran.out);
}

#[test]
fn an_imported_monster_fights_a_wounded_imported_player() {
    let sandbox = Sandbox::new();
    sandbox.write("lurker", LURKER);
    sandbox.write("party", include_str!("../fixtures/import/party.csv"));
    assert_eq!(import(&sandbox, &["lurker", "party"]).0, 0);
    play(
        &sandbox,
        "start\nadd bog_lurker\nadd zoë\nexpect Zoë.max_hp 31\nexpect Zoë.hp 12\nexpect Zoë.dex 17\n\
         expect Zoë.kind player\ndice 10 1 1\nattack Zoë maw --by bog\nexpect Zoë.hp 7\nexpect Zoë.flags.grappled true",
    );
    sandbox.write("own.scene", "== Scenes have no user library\nstart\nadd bog_lurker\n! unknown");
    assert_eq!(sandbox.run(&["test", "own.scene"], "").status, 0);
}

#[test]
fn the_reported_id_makes_that_very_creature() {
    let sandbox = Sandbox::new();
    sandbox.write("weak", LURKER.replace("Bog Lurker", "Goblin"));
    sandbox.write("strong", LURKER.replace("Bog Lurker", "Goblin").replace("HP 45", "HP 90"));
    let (_, report) = import(&sandbox, &["weak", "strong", "weak"]);
    let ids: Vec<_> = report["imported"].as_array().unwrap().iter().map(|kept| kept["id"].as_str().unwrap()).collect();
    assert_eq!(ids, ["my_goblin", "my_goblin_v2", "my_goblin"]);
    for (id, hp) in [("goblin", 7), ("my_goblin", 45), ("my_goblin_v2", 90)] {
        play(&sandbox, &format!("start\nadd {id}\nexpect Goblin.max_hp {hp}"));
    }
}

#[test]
fn bad_records_and_bad_files_are_named_and_the_rest_are_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("party.csv", "Name,HP,AC\nAnn,20,15\nBo,many,12");
    sandbox.write("empty.json", "");
    let expected = json!({
        "imported": [{"id": "ann", "name": "Ann", "warnings": [], "change": "added"}],
        "failed": [
            {"name": "Bo", "reason": "line 3: its HP is 'many', which is not a whole number"},
            {"name": "empty.json", "reason": "it is empty"},
        ],
    });
    assert_eq!(import(&sandbox, &["party.csv", "empty.json"]), (1, expected));
}

#[test]
fn a_damaged_library_is_reported_and_stops_no_fight() {
    let sandbox = Sandbox::new();
    sandbox.write("home/library.jsonl", "{\"skirmish_library\":1}\n{\"id\":");
    let ran = sandbox.run(&["run"], "start\nadd goblin");
    assert!(ran.status == 0 && ran.err.contains("library.jsonl:2"), "{ran:?}");
}
