//! A change here means that old seeds give new fights. That is right only when a rule was wrong.

use skirmish::Session;

use crate::game::play;

/// The figures are those of release 0.1.0, which had no reactions, and whose autopilot is today's novice.
#[test]
fn a_seed_gives_the_same_spells_and_saves_on_every_machine() {
    let mut session = Session::seeded(2024);
    play(
        &mut session,
        "set rules.skill novice
         new Ann side=blue max_hp=90 str=16 weapon=longsword x=-20 block.chance=0.4 block.reduction=0.5 block.angle=120
         new Wiz side=blue max_hp=70 int=18 level=5 x=-60 knows.fireball=true knows.fire_bolt=true slots.3=1
         new Orc side=red max_hp=120 str=18 weapon=greataxe x=25 y=-7
         new Hag side=red max_hp=110 wis=16 level=5 x=31 y=2 knows.sacred_flame=true knows.hold_person=true slots.2=1",
    );
    let turns = session.run("auto 24s").unwrap().to_string();
    for line in [
        "Ann succeeds on the DC 14 WIS save against Hold Person: [15] = 15",
        "Orc fails the DC 15 DEX save against Fireball: [10] = 10",
        "Halved by the save: 32 → 16",
        "Wiz attacks Orc with Fire Bolt: [11] + 7 = 18 against AC 10",
    ] {
        assert!(turns.contains(line), "no '{line}' in {turns}");
    }
    play(&mut session, "set encounter.clock realtime\nauto 6s");
    let mut answer = |line: String| session.run(&line).unwrap().to_string();
    let standing = ["Ann", "Wiz", "Orc", "Hag"]
        .map(|name| ["hp", "x"].map(|field| answer(format!("get {name}.{field}"))).join(" "));
    assert_eq!(standing, ["39 20.059428", "70 -60", "32 25", "94 31"]);
    assert_eq!(answer("roll 1d1000000".into()), "1d1000000: [986099] = 986099");
}

#[test]
fn a_real_time_fight_is_the_same_however_its_time_is_cut() {
    let crowd = "set encounter.clock realtime\nset rules.auto_place true\nset rules.max_attackers 2\nstart
        add kobold --count 130 side=blue\nadd kobold --count 130 side=red";
    let sample = |name| format!("include \"{}/assets/samples/{name}.ron\"", env!("CARGO_MANIFEST_DIR"));
    for (board, seconds) in [(sample("horde"), 14), (sample("ember_king"), 8), (crowd.to_owned(), 6)] {
        let [whole, cut] = [format!("auto {seconds}s"), "auto 0.25s\n".repeat(4 * seconds)].map(|time| {
            let mut session = skirmish::Session::seeded(1);
            crate::game::play(&mut session, &format!("{board}\n{time}"));
            session.run("log").unwrap().to_string()
        });
        assert!(whole.contains("HP") && whole == cut, "{board}");
    }
}
