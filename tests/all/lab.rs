//! `skirmish sim`, as a script uses it.

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox};

const DUEL: &str = r#"(rules: (map: false), creatures: [
    (name: "Ann", side: red, max_hp: 12, ac: 12, attack: (bonus: 4, damage: "1d8+2")),
    (name: "Bo", side: blue, max_hp: 12, ac: 12, attack: (bonus: 4, damage: "1d8+2")),
])"#;

fn duel() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("duel.ron", DUEL);
    sandbox
}

fn sim(sandbox: &Sandbox, arguments: &str) -> Ran {
    sandbox.run(&["sim"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>(), "")
}

fn printed(sandbox: &Sandbox, arguments: &str) -> String {
    let ran = sim(sandbox, arguments);
    assert_eq!((ran.status, ran.err.as_str()), (0, ""), "{arguments}");
    ran.out
}

fn report(sandbox: &Sandbox, arguments: &str) -> Value {
    serde_json::from_str(&printed(sandbox, &format!("{arguments} --json"))).unwrap()
}

#[test]
fn the_json_has_its_fixed_keys_and_the_seed_that_gives_it_again() {
    let sandbox = duel();
    let first = report(&sandbox, "duel.ron --fights 200 --threads 1");
    let count = |value: &Value| value.as_u64().unwrap();
    let (red, blue) = (&first["sides"]["red"], &first["sides"]["blue"]);
    assert_eq!(
        (count(&first["fights"]), count(&red["wins"]) + count(&blue["wins"]) + count(&first["draws"])),
        (200, 200)
    );
    assert_eq!(red["rate"].as_f64(), Some(count(&red["wins"]) as f64 / 200.0));
    assert!(red["ci95"][0].as_f64() < red["rate"].as_f64() && red["rate"].as_f64() < red["ci95"][1].as_f64());
    assert!(first["rounds"]["mean"].as_f64() > Some(1.0));
    assert_eq!(report(&sandbox, &format!("duel.ron --fights 200 --threads 3 --seed {}", first["seed"])), first);
}

#[test]
fn a_sweep_lists_every_combination() {
    let swept = report(&duel(), "duel.ron --fights 20 --vary Ann.dodge=0..0.2:0.1 --vary Bo.attack.damage=1d4,2d6");
    let variants = swept["variants"].as_array().unwrap();
    assert_eq!((variants.len(), &variants[5]["fights"]), (6, &json!(20)));
    assert_eq!(variants[3]["values"], json!({"Ann.dodge": 0.1, "Bo.attack.damage": "2d6"}));
    assert!(variants[3]["sides"]["red"]["difference"]["ci95"].is_array());
}

#[test]
fn merged_shards_print_what_one_run_prints() {
    let (sandbox, study) = (duel(), "duel.ron --fights 101 --seed 4 --vary Ann.ac=12,16");
    sandbox.write("one.json", printed(&sandbox, &format!("{study} --shard 1/2")));
    assert_eq!(printed(&sandbox, &format!("{study} --shard 2/2 --save two.json")), "");
    for format in ["", " --json", " --csv"] {
        let merged = printed(&sandbox, &format!("--merge two.json one.json{format}"));
        assert_eq!(merged, printed(&sandbox, &format!("{study}{format}")));
    }
}

#[test]
fn the_worst_fight_is_replayed_as_a_log_and_as_a_save() {
    let sandbox = duel();
    let worst = &report(&sandbox, "duel.ron --fights 100 --seed 4")["worst"]["fight"];
    assert!(printed(&sandbox, &format!("duel.ron --seed 4 --replay {worst}")).contains("Bo's Turn"));
    printed(&sandbox, &format!("duel.ron --seed 4 --replay {worst} --save worst.ron"));
    let ran = sandbox.run(&["run", "worst.ron"], "expect Ann.life dead\nexpect Bo.hp 12\nlog");
    assert!(ran.status == 0 && ran.out.contains("Bo's Turn"), "{ran:?}");
}

#[test]
fn limits_and_misuse_are_refused_with_their_cause() {
    let sandbox = duel();
    let cases = [
        ("duel.ron --fights 1000000001", 1, "1,000,000,000"),
        ("duel.ron --fights 99999999999999999999999", 1, "1,000,000,000"),
        ("duel.ron --vary Ann.ac=0..10000", 1, "10,000"),
        ("duel.ron --precision 0.000001", 1, "1,000,000,000"),
        ("duel.ron --max-rounds 0", 1, "1,000,000"),
        ("duel.ron --side rde", 1, "red and blue"),
        ("duel.ron --fights 2 --seed 1 --shard 1/3", 1, "more shards"),
        ("absent.ron", 1, "absent.ron"),
        ("--merge duel.ron", 1, "duel.ron"),
        ("duel.ron --shard 1/2", 2, "--seed"),
        ("duel.ron --seed 1 --shard 3/2", 2, "I/N"),
        ("duel.ron --threads 0", 2, "--threads"),
        ("duel.ron --save out.ron", 2, "--replay"),
        ("duel.ron --replay 1 --vary Ann.ac=1,2", 2, "single value"),
    ];
    for (arguments, status, cause) in cases {
        let ran = sim(&sandbox, arguments);
        assert!((ran.status, ran.out.as_str()) == (status, "") && ran.err.contains(cause), "{arguments}: {ran:?}");
    }
}

/// It waits on the program's threads, which Linux lists.
#[cfg(target_os = "linux")]
#[test]
fn an_interrupt_prints_what_there_is_even_when_it_is_delivered_twice() {
    let sandbox = duel();
    let arguments = ["sim", "duel.ron", "--fights", "1000000000", "--threads", "2", "--json"];
    let mut child = sandbox.command(&arguments).spawn().unwrap();
    // The main thread, the listener and a worker.
    while std::fs::read_dir(format!("/proc/{}/task", child.id())).unwrap().count() < 3 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    std::thread::sleep(std::time::Duration::from_secs(2));
    let script = format!("kill -INT {0}; kill -INT {0}", child.id());
    sandbox.command_of("sh", &["-c", &script]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(output.status.success() && report["interrupted"] == true && report["fights"].as_u64() > Some(0));
}

#[test]
fn an_overlay_is_simulated_with_its_fight_and_a_cost_that_cannot_be_paid_is_named() {
    let sandbox = Sandbox::new();
    let fighters =
        r#"(name: "Ann", side: blue, max_hp: 20, max_mana: 1, knows: [scorch]), (name: "Orc", max_hp: 20, x: 5)"#;
    sandbox.write("duel.ron", format!("(creatures: [{fighters}])"));
    sandbox.write("tuned.ron", r#"(set: {"Ann.max_mana": 20})"#);
    let study = |more: &[&str]| {
        let ran = sandbox.run(&[&["sim", "duel.ron", "--fights", "3", "--seed", "1", "--json"], more].concat(), "");
        serde_json::from_str::<serde_json::Value>(&ran.out).unwrap_or_else(|_| panic!("{ran:?}"))
    };
    assert!(study(&[]).to_string().contains("Ann cannot afford Scorch (5 mana)."));
    assert_eq!(study(&["--with", "tuned.ron"])["sides"]["blue"]["wins"], 3);
    let swept = study(&["--vary", "actions.scorch.amount=4..6", "--vary", "Orc.invulnerable=true"]);
    assert_eq!(
        swept["variants"][2]["values"],
        serde_json::json!({"actions.scorch.amount": 6, "Orc.invulnerable": true})
    );
    assert!(sandbox.run(&["check", "tuned.ron"], "").err.contains("--with"));
}

#[test]
fn weights_rank_what_matters_and_name_what_does_not() {
    let sandbox = duel();
    let found = report(&sandbox, "duel.ron --weights --fights 400 --seed 1");
    let rate = |start: &str| {
        let mut all = found["weights"].as_array().unwrap().iter();
        all.find(|weight| weight["change"].as_str().unwrap().starts_with(start)).unwrap()["win_rate"]["rate"]
            .as_f64()
            .unwrap()
    };
    assert!(rate("Ann.attack.damage 1d8+2 → 1d8+3") > 0.02 && rate("Bo.ac 12 → 13") < -0.01, "{found}");
    assert!(found["idle"].as_array().unwrap().contains(&json!("Ann.cha 10 → 11")));
}

#[test]
fn a_dummy_gives_damage_a_second() {
    let sandbox = Sandbox::new();
    let own = r#"actions: {"poke": (needs: (knowledge: true), range: 5, recovery: "2s", does: [Damage(["10"])])}"#;
    sandbox.write(
        "one.ron",
        format!(r#"(encounter: (clock: realtime), {own}, creatures: [(name: "Ann", max_hp: 9, knows: [poke])])"#),
    );
    assert_eq!(report(&sandbox, "one.ron --dummy 60s --fights 3")["creatures"][0]["per_second"], json!(5.0));
}

#[test]
fn an_unused_action_and_an_idle_field_are_warned_of() {
    let sandbox = Sandbox::new();
    let own = r#"actions: {"dear": (needs: (knowledge: true, flags: ["blessed"]), range: 5, does: [Damage(["99"])])},"#;
    sandbox.write(
        "duel.ron",
        DUEL.replace("creatures:", &format!("{own} creatures:")).replace("side: red,", "side: red, knows: [dear],"),
    );
    let text = printed(&sandbox, "duel.ron --fights 40 --vary Ann.cha=8,9 --vary Ann.ac=5,25");
    assert!(
        text.contains("Nobody ever used Dear")
            && text.contains("No value of Ann.cha")
            && !text.contains("No value of Ann.ac"),
        "{text}"
    );
}

#[test]
fn the_page_stands_alone_and_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    sandbox.write("duel.ron", DUEL.replace("\"Bo\"", "\"<img src=x>\""));
    printed(&sandbox, "duel.ron --fights 30 --seed 5 --vary Ann.ac=10,14 --vary Ann.max_hp=9,20 --html out.html");
    let page = sandbox.read("out.html");
    for part in [
        "&lt;img src=x&gt;",
        "Time to kill",
        "Damage by action",
        "What killed whom",
        "HP left",
        "class=\"heat\"",
        "<b>Best</b>",
        "--seed 5 --replay",
    ] {
        assert!(page.contains(part), "{part}");
    }
    assert!(["<img", "<script", "http:", "https:", "href"].iter().all(|outside| !page.contains(outside)));
}

const PARTY: &str = r#"(name: "Ann", kind: player, class: fighter, level: 3), (name: "Bo", kind: player, class: rogue, level: 3, y: 5)"#;

#[test]
fn a_day_carries_wounds_on_and_a_long_rest_mends_them() {
    let sandbox = Sandbox::new();
    sandbox.write("party.ron", format!("(creatures: [{PARTY}])"));
    sandbox.write("orcs.ron", "(creatures: [(from: orc, count: 2, x: 30)])");
    sandbox.write("day.ron", r#"(party: "party.ron", day: ["orcs.ron", "orcs.ron", "Short Rest", "long rest"])"#);
    let ran = sandbox.run(&["day", "day.ron", "--days", "20", "--seed", "1", "--json"], "");
    let steps = &serde_json::from_str::<Value>(&ran.out).expect(&ran.err)["steps"];
    let hp = [0, 1, 2, 3].map(|step| steps[step]["hp_left"].as_f64().unwrap());
    assert!(hp[0] < 1.0 && hp[1] < hp[0] && hp[2] > hp[1] && hp[3] > hp[2].max(0.9), "{hp:?}");
    sandbox.write("bad.ron", r#"(day: ["orcs.ron"])"#);
    assert!(sandbox.run(&["day", "bad.ron"], "").err.contains("no players"));
}

#[test]
fn a_day_ends_with_a_flight_and_says_what_it_leaves_out() {
    let sandbox = Sandbox::new();
    sandbox.write("party.ron", format!("(creatures: [{PARTY}, (from: knight, side: party)])"));
    sandbox.write("wolf.ron", "(creatures: [(from: werewolf_hybrid, x: 30)])");
    sandbox.write("day.ron", r#"(party: "party.ron", day: ["wolf.ron"])"#);
    let ran = sandbox.run(&["day", "day.ron", "--days", "10", "--seed", "1", "--json"], "");
    let report = serde_json::from_str::<Value>(&ran.out).expect(&ran.err);
    assert_eq!(report["steps"][0]["comes_through"], 0.0);
    assert!(report["steps"][0]["someone_dead"].as_f64().unwrap() < 1.0, "{report}");
    assert!(report["caveats"][0].as_str().unwrap().contains("Knight"), "{report}");
    sandbox.write("party.ron", r#"(creatures: [(name: "Ann", kind: player, max_hp: 20)])"#);
    assert!(sandbox.run(&["day", "day.ron"], "").err.contains("Ann has no combat profile"));
}

#[test]
fn a_wizard_recovers_slots_in_the_short_rest_of_a_day() {
    let sandbox = Sandbox::new();
    sandbox
        .write("party.ron", r#"(creatures: [(name: "Wiz", kind: player, class: wizard, level: 5, slots: {"3": 0})])"#);
    sandbox.write("rat.ron", "(creatures: [(from: rat, x: 30)])");
    sandbox.write("day.ron", r#"(party: "party.ron", day: ["rat.ron", "short rest"])"#);
    let ran = sandbox.run(&["day", "day.ron", "--days", "1", "--seed", "1", "--json"], "");
    let steps = &serde_json::from_str::<Value>(&ran.out).expect(&ran.err)["steps"];
    let [before, after] = [0, 1].map(|step| steps[step]["slots_left"].as_f64().unwrap());
    assert_eq!(after, before + 1.0);
}

#[test]
fn a_forecast_counts_only_players_who_fall_in_the_fight() {
    let sandbox = Sandbox::new();
    let hero = r#"(name: "Ann", kind: player, max_hp: 900, attack: (bonus: 9, damage: "5"))"#;
    let fallen = r#"(name: "Bo", kind: player, max_hp: 9, hp: 0, life: stable, attack: (bonus: 1, damage: "1"), y: 5)"#;
    let others = "(from: commoner, side: party, x: 25), (from: orc, x: 30)";
    sandbox.write("fight.ron", format!("(creatures: [{hero}, {fallen}, {others}])"));
    let ran = sandbox.run(&["forecast", "fight.ron"], "");
    assert!(
        ran.out.contains("Someone falls    0%") && ran.out.contains("Someone dies     0%"),
        "{}{}",
        ran.out,
        ran.err
    );
}

#[test]
fn a_forecast_is_withheld_while_a_locked_door_parts_the_sides() {
    let sandbox = Sandbox::new();
    let fight = "new Ann kind=player class=fighter level=1\nnew Orc max_hp=9 weapon=club x=30\n\
        wall N 20 10 40 10\nwall E 40 10 40 -10\nwall S 40 -10 20 -10\nwall Gate 20 -10 20 10 --door\n";
    for (door, said) in [("lock", "keep the sides apart"), ("close", "Wins")] {
        sandbox.run(&["run", "--save", "fight.ron"], format!("{fight}door Gate {door}\n"));
        let ran = sandbox.run(&["forecast", "fight.ron"], "");
        assert!(format!("{}{}", ran.out, ran.err).contains(said), "{}{}", ran.out, ran.err);
    }
}

#[test]
fn a_forecast_says_what_would_mislead() {
    let sandbox = Sandbox::new();
    let huddle = PARTY.replace(", y: 5", "");
    let unhurt = r#"(name: "Boss", x: 30, attack: (bonus: 7, damage: "3d10"))"#;
    for (creatures, caveat) in [
        (format!("{huddle}, (from: hell_hound, x: 30)"), "Ann and Bo start on one spot"),
        (format!("{PARTY}, {unhurt}, (from: goblin, x: 30)"), "With no max_hp, Boss"),
        (format!("{PARTY}, (from: werewolf_hybrid, x: 30)"), "they flee"),
    ] {
        sandbox.write("fight.ron", format!("(creatures: [{creatures}])"));
        let ran = sandbox.run(&["forecast", "fight.ron"], "");
        assert!(ran.out.contains(caveat), "{}{}", ran.out, ran.err);
    }
}

#[test]
fn an_encounter_is_made_balanced_and_scaled_by_playing_it() {
    let sandbox = Sandbox::new();
    let run = |line: &str| {
        let ran = sandbox.run(&line.split(' ').collect::<Vec<_>>(), "");
        assert_eq!(ran.status, 0, "{}", ran.err);
        ran.out
    };
    sandbox.write("easy.ron", format!("(creatures: [{PARTY}, (from: goblin, x: 30)])"));
    assert!(run("balance easy.ron --to hard --save hard.ron").contains("makes it hard"));
    assert!(run("balance hard.ron --to hard").contains("It needs no change"));
    let refused = sandbox.run(&["balance", "easy.ron", "--to", "hard", "--save", "easy.ron"], "");
    assert!(refused.status == 1 && refused.err.contains("--replace"), "{}", refused.err);

    sandbox.write("party.ron", format!("(creatures: [{PARTY}])"));
    assert!(run("make party.ron --type undead --to medium --seed 1 --save made.ron").contains("proves medium"));
    assert_eq!(sandbox.run(&["run", "made.ron"], "expect @foes.type undead").status, 0);

    assert!(run("make hard.ron --type beast --to deadly --seed 1").contains("already there"));
    let forecast = run("forecast made.ron");
    assert!(forecast.contains("Someone dies") && forecast.contains("(novices "), "{forecast}");

    let refused = sandbox.run(&["scale", "orc", "3", "party.ron"], "");
    assert!(refused.status == 1 && refused.err.contains("--replace"), "{}", refused.err);
    run("scale orc 3 big.ron");
    let numbers =
        sandbox.run(&["run"], "include big.ron\nstart\nadd orc_cr_3 name=Big\nexpect Big.cr 3\nget Big.max_hp");
    assert!(
        (35..80).contains(&numbers.out.lines().last().unwrap().trim().parse().expect(&numbers.err)),
        "{}",
        numbers.out
    );
}

#[test]
fn check_tells_every_mistake_and_each_slip() {
    let sandbox = Sandbox::new();
    let actions = r#""one": (cost: {"stamnia": 5}, tags: ["mele", "my_own"]), "two": (does: [Effect("nil")]), "three": (recharge: 9)"#;
    sandbox.write("own.ron", format!("(actions: {{{actions}}})"));
    let ran = sandbox.run(&["check", "own.ron"], "");
    assert_eq!((ran.status, ran.err.lines().count()), (1, 4), "{}", ran.err);
    assert!(["'stamina'", "'melee'", "'nil'", "recharge"].iter().all(|word| ran.err.contains(word)), "{}", ran.err);
}

#[test]
fn an_exported_test_fails_when_the_designers_file_changes() {
    let sandbox = Sandbox::new();
    let design = DUEL.replace("rules:", "encounter: (clock: realtime), rules:");
    sandbox.write("duel.ron", &design);
    assert_eq!(sandbox.run(&["run", "duel.ron", "--seed", "1"], "auto 60s\nexport kept.scene").status, 0);
    assert_eq!(sandbox.run(&["test", "kept.scene"], "").status, 0);
    sandbox.write("duel.ron", design.replace("1d8+2", "1"));
    assert_eq!(sandbox.run(&["test", "kept.scene"], "").status, 1);
}
