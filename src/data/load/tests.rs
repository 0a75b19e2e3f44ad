use std::{fs, path::Path};

use proptest::prelude::*;

use super::{
    builtin::{CREATURES, DEFINITIONS},
    *,
};
use crate::{data::schema::Catalog, units::Id};

fn load(text: &str) -> Result<Loaded, FileError> {
    load_text(text, Path::new("fight.ron"), &[])
}

fn pairs(fields: &[Located]) -> Vec<String> {
    fields.iter().map(|field| format!("{}={}", field.path, field.value)).collect()
}

#[test]
fn the_built_in_files_pass_every_check() {
    for (name, text) in DEFINITIONS.iter().chain(CREATURES) {
        load_text(text, Path::new(name), &[]).unwrap_or_else(|error| panic!("{error}"));
    }
    for (name, text) in super::builtin::REVISIONS {
        load_text(text, Path::new(name), &[super::builtin::revised()]).unwrap_or_else(|error| panic!("{error}"));
    }
    for sample in samples() {
        let loaded = load_text(sample.text, Path::new(sample.id), &[]).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(loaded.title.as_deref(), Some(sample.title));
    }
    assert_eq!(builtin().types.len(), 14);
    assert_eq!(builtin().effects.values().filter(|effect| effect.condition).count(), 15);
    assert_eq!(bestiary()[&Id::new("wolf")].max_hp, Some(11));
}

#[test]
fn no_built_in_file_replaces_a_definition_of_another() {
    for files in [DEFINITIONS, super::builtin::REVISIONS] {
        let mut seen = std::collections::BTreeSet::new();
        for (name, text) in files {
            let own = load_text(text, Path::new(name), &[super::builtin::revised()]).unwrap().catalog;
            let sections: [(&str, Vec<_>); 4] = [
                ("action", own.actions.into_keys().collect()),
                ("effect", own.effects.into_keys().collect()),
                ("feature", own.features.into_keys().collect()),
                ("flag", own.flags.into_keys().collect()),
            ];
            for (section, ids) in sections {
                for id in ids {
                    assert!(seen.insert((section, id)), "{name} defines the {section} {id} again");
                }
            }
        }
    }
}

#[test]
fn a_written_catalog_reads_back_equal() {
    let everything = Catalog { bestiary: bestiary().clone(), ..(**builtin()).clone() };
    for catalog in [everything, Catalog::default()] {
        assert!(load(&to_ron(&catalog)).unwrap().catalog == catalog);
    }
}

#[test]
fn fields_are_flattened_as_the_console_types_them() {
    let loaded = load(
        r#"(
            rules: (preset: srd2014), encounter: (flags: [quiet]), // a comment
            creatures: [
                (name: "Al\"ice", block: (chance: "50%"), "resist.fire": immune, feats: [alert, "evasion"], gold: 1_000),
                (from: wolf, count: 2, x: -2.5, effects: ["might"], resist: (), feats: []),
            ],
            set: {"Alice.dodge": 0.6},
        )"#,
    )
    .unwrap();
    assert_eq!(pairs(&loaded.arena), ["rules.preset=srd2014", "encounter.flags.quiet=true"]);
    let [alice, wolves] = &loaded.creatures[..] else { panic!("{:?}", loaded.creatures) };
    let expected = ["name=Al\"ice", "block.chance=50%", "resist.fire=immune", "feats=alert,evasion", "gold=1000"];
    assert_eq!(pairs(&alice.fields), expected);
    assert_eq!((wolves.from, wolves.count, &wolves.effects[..]), (Some("wolf".into()), 2, &["might".into()][..]));
    assert_eq!(pairs(&wolves.fields), ["x=-2.5", "feats=none"]);
    assert_eq!(loaded.set[0].place.error("no such name").to_string(), "fight.ron:7:19: no such name");
}

/// In each file, `^` stands just before what the error must point at.
#[test]
fn a_mistake_has_its_place_and_cause() {
    let cases = [
        (r#"(^titel: "x")"#, "Did you mean 'title'?"),
        (r#"(new_thing: 1, version: ^2)"#, "newer"),
        (r#"(title: "é" ^start: true)"#, "expected a comma"),
        (r#"(creatures: ^[(from: "wolf")"#, "never closed"),
        (r#"(creatures: [(name: ^Goblin Chief, x: 1)])"#, "in quotes: \"Goblin Chief\""),
        (r#"(creatures: [(name: "A", cr: ^1/4)])"#, "in quotes: \"1/4\""),
        (r#"(creatures: [(name: "A", x: 1 ^y: 2)])"#, "expected a comma"),
        (r#"(title: ^“x”)"#, "straight double quotes"),
        (r#"(creatures: [(from: ^"wolff")])"#, "Did you mean 'wolf'?"),
        (r#"(creatures: [(from: "wolf", count: ^0)])"#, "at least 1"),
        (r#"(creatures: [(from: "wolf", effects: ["stun", ^"mihgt"])])"#, "Did you mean 'might'?"),
        (r#"(creatures: [^(max_hp: 3)])"#, "needs a name"),
        (r#"(creatures: [(name: "A", block: (cap: 1), ^"block.cap": 2)])"#, "twice"),
        (r#"(actions: {"a": (), ^"A": ()})"#, "twice"),
        (r#"(actions: {"a": (^prepar: "1s")})"#, "Did you mean 'prepare'?"),
        (r#"(actions: {"a": (prepare: ^1s)})"#, "in quotes"),
        (r#"(actions: {"a": (shared: ^fire)})"#, "in quotes"),
        (r#"(actions: {"a": (takes: ^"Bonus")})"#, "without quotes"),
        (r#"(actions: {"a": (miss: ^1.5)})"#, "chance"),
        (r#"(actions: {"a": (range: ^-5)})"#, "negative"),
        (r#"(actions: {"a": (targets: ^1.5)})"#, "whole number"),
        (r#"(actions: {"a": (cost: {"mana": ^-1})})"#, "negative"),
        (r#"(actions: {"a": (does: [^Damge(["1"])])})"#, "Did you mean 'Damage'?"),
        (r#"(actions: {"a": (does: [Kill, Damage(["1", ^"2 fier"])])})"#, "Did you mean 'fire'?"),
        (r#"(actions: {"a": (does: [Save(ability: dex, failed: [Effect(^"stunn")])])})"#, "Unknown effect"),
        (r#"(actions: {"a": (does: [Sometimes(0.5, [Kill, Teach(^"mendd")])])})"#, "Did you mean 'mend'?"),
        (r#"(actions: {"a": (does: [^Cast("a")])})"#, "for ever"),
        (r#"(effects: {"e": (every: ^"0s", tick: [Kill])})"#, "period of 0"),
        (r#"(effects: {"e": (resist: {^"fysical": "immune"})})"#, "Did you mean 'physical'?"),
        (r#"(bestiary: {"b": (ac: ^1000001)})"#, "limit of 1,000,000"),
        (r#"(creatures: [(from: ^"goblin_warrior")])"#, "'goblin_warrior_2024'"),
        (r#"(bestiary: {"b": (actions: [(name: "All", sequence: [[^"bite"]])])})"#, "Unknown action"),
        (r#"(bestiary: {"b": (actions: [(name: "All", sequence: [[^"all"]])])})"#, "sequence itself"),
        (r#"(classes: {"c": (hit_die: 8, levels: {3: (weapon: ^"rapeir")})})"#, "Did you mean 'rapier'?"),
        (r#"(rooms: {"hall": ^(to: (0, 10))})"#, "corners"),
    ];
    for (marked, cause) in cases {
        let error = load(&format!("// line 1\n{}", marked.replace('^', ""))).expect_err(marked);
        let column = marked.chars().position(|c| c == '^').unwrap() + 1;
        assert_eq!((error.line, error.column), (2, column), "{marked}: {error}");
        assert!(error.cause.contains(cause), "{marked}: {error}");
    }
    assert!(load(&"(".repeat(100_000)).unwrap_err().cause.contains("limit of 64"));
}

#[test]
fn includes_are_read_once_and_within_limits() {
    let folder = tempfile::tempdir().unwrap();
    let path = |number: usize| folder.path().join(format!("{number}.ron"));
    let open = |number: usize| load_text(&read_text(&path(number))?, &path(number), &[]);
    for number in 0..17 {
        let text = format!(r#"(include: ["{0}.ron", "./{0}.ron"], weapons: {{"w": (damage: {number})}})"#, number + 1);
        fs::write(path(number), text).unwrap();
    }
    fs::write(path(17), r#"(creatures: [(from: "wolf")])"#).unwrap();
    let loaded = open(1).unwrap();
    assert_eq!((loaded.files.len(), loaded.creatures.len()), (16, 1));
    assert_eq!(loaded.catalog.weapons[&Id::new("w")].damage.to_string(), "1");
    assert!(open(0).unwrap_err().cause.contains("limit of 16"));

    fs::write(path(17), r#"(include: ["16.ron"])"#).unwrap();
    assert!(open(16).unwrap_err().cause.contains("cycle"));
    fs::remove_file(path(17)).unwrap();
    let missing = open(16).unwrap_err();
    assert_eq!((missing.path, missing.column), (path(16), 12));
}

#[test]
fn saves_are_told_from_other_files() {
    assert!(is_save("// A save\n( /* x */ skirmish_save : 1, ..."));
    assert!(!is_save("(title: \"skirmish_save:\")"));
    assert!(!is_save(""));
}

#[test]
fn an_own_action_is_named_without_its_brackets() {
    assert_eq!(normalise::action_id("Fire Breath (Recharge 5-6)"), Id::new("fire_breath"));
}

proptest! {
    #[test]
    fn a_damaged_file_never_panics(at in any::<prop::sample::Index>(), cut in 0..40usize, noise in "[\\]\\[(){}:,\"\\\\/*r#é0-9 -]{0,4}") {
        let mut text: Vec<char> = samples()[0].text.chars().collect();
        let start = at.index(text.len());
        text.splice(start..text.len().min(start + cut), noise.chars());
        if let Err(error) = load(&text.into_iter().collect::<String>()) {
            prop_assert!(error.line > 0, "{error}");
        }
    }
}
