//! What is made of the fights: sums, sweeps, searches, shards and reports.

use std::{
    cell::RefCell,
    path::PathBuf,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
};

use super::{DUEL, board, findings, report, run, study};
use crate::{
    rules::creature::Prevented,
    session::Session,
    sim::{Axis, Design, Engine, Forecast, Outlook, Report, Scenario, Search, Shard, Study, Watch, forecast, merge},
};

fn winners(session: &Session, fights: u64) -> Vec<Option<usize>> {
    let mut all = Vec::new();
    Engine::new(&Scenario::of(session), 100, fights).play(7, 1..fights + 1, |fight| all.push(fight.winner));
    all
}

#[test]
fn threads_and_shards_change_nothing() {
    let study = study(&board(DUEL), 1201, &["Ann.ac=10,15", "Bo.side=blue,green"]).unwrap();
    let whole = findings(&study, 1);
    assert_eq!(findings(&study, 5), whole);

    let folder = tempfile::tempdir().unwrap();
    let write = |portion: &str| {
        let path = folder.path().join(portion.replace('/', "-"));
        std::fs::write(&path, Shard::play(&study, portion.parse().unwrap(), 2, Watch::nobody()).unwrap().text())
            .unwrap();
        path
    };
    assert_eq!(merge(&["3/3", "1/3", "2/3"].map(write)), Ok(whole));
}

#[test]
fn a_paired_difference_counts_the_fights_that_changed() {
    let (before, after) = (winners(&board(DUEL), 1100), winners(&run(board(DUEL), "set Ann.ac 14"), 1100));
    let changed = |from, to| before.iter().zip(&after).filter(|pair| *pair == (&Some(from), &Some(to))).count() as u64;
    let found = findings(&study(&board(DUEL), 1100, &["Ann.ac=12,14,12"]).unwrap(), 2);
    let red = found.sums[1].changes[0];
    assert_eq!((red.gained, red.lost), (changed(1, 0), changed(0, 1)));

    let report = Report::of(&found);
    let [first, better, same] = [0, 1, 2].map(|variant| report.variants[variant].side("red"));
    let difference = better.difference.unwrap();
    assert!((difference.rate - (better.estimate.rate - first.estimate.rate)).abs() < 1e-12);
    assert!(difference.ci95[0] > 0.0 && difference.margin() < better.estimate.margin());
    assert_eq!((first.difference, same.difference.unwrap().rate, same.wins), (None, 0.0, first.wins));
}

#[test]
fn ranges_are_exact_and_inclusive() {
    let session = board(DUEL);
    let values = |text: &str| Axis::parse(&session, text).unwrap().values.join(" ");
    assert_eq!(values("Ann.block.chance=0..0.3:0.1"), "0 0.1 0.2 0.3");
    assert_eq!(values("@all.block.chance=10%..35%:12.5%"), "10% 22.5% 35%");
    assert_eq!(values("rules.general_cooldown=0s..1.5s:500ms"), "0s 0.5s 1s 1.5s");
    assert_eq!(values("Ann.attack.bonus=1..-2"), "1 0 -1 -2");
    assert_eq!(values("Ann.ac=10..15:2, 20"), "10 12 14 20");
    assert_eq!(values("Ann.weapon=none,dagger"), "none dagger");
    assert_eq!(values("Ann.feats=\"alert,evasion\",none"), "alert,evasion none");
}

#[test]
fn a_bad_study_is_refused_before_it_starts() {
    let session = board(DUEL);
    let cases: [(u64, &[&str], &str); 13] = [
        (0, &[], "at least 1"),
        (1_000_000_001, &[], "1,000,000,000"),
        (1, &["Ann.x=0..1000000000:0.000001"], "10,000 variants"),
        (1, &["Ann.ac=0..100", "Bo.ac=0..100"], "10,000 variants"),
        (1, &["Ann.ac=1..5:0"], "above 0"),
        (1, &["Ann.ac=1..5:-1"], "above 0"),
        (1, &["Ann.ac=1..2:0.5"], "1.5"),
        (1, &["Ann.dodge=0..2:1"], "between 0 and 1"),
        (1, &["Ann.ac=1,,2"], "missing"),
        (1, &["Ann.ac"], "lacks its values"),
        (1, &["Ann.dodgy=0,1"], "dodge"),
        (1, &["Zed.ac=1"], "Zed"),
        (1, &["Ann.ac=1", "ann.AC=2"], "twice"),
    ];
    for (fights, axes, cause) in cases {
        let refusal = study(&session, fights, axes).err().unwrap().to_string();
        assert!(refusal.contains(cause), "{axes:?}: {refusal}");
    }
    assert!(Session::seeded(1).simulate(1, 1).unwrap_err().to_string().contains("Nobody"));
}

#[test]
fn a_varied_maximum_fills_those_who_were_full() {
    let session = run(board(DUEL), "damage Bo 2");
    let study = study(&session, 1, &["@all.max_hp=30"]).unwrap();
    run(study.scenario(0).unwrap().session(), "expect Ann.hp 30\nexpect Bo.hp 10\nexpect Bo.max_hp 30");
}

#[test]
fn a_creatures_figures_are_means_of_its_tally() {
    let fixed = "set rules.map false
        new Ann side=red max_hp=100 ac=0 attack.bonus=50 attack.damage=10 attack.type=fire initiative_bonus=50
        new Bo side=blue max_hp=8 temp_hp=2 resist.fire=resistant";
    let report = report(&board(fixed), 200, &[]);
    let all = &report.variants[0];
    let [ann, bo] = &all.creatures[..] else { panic!() };
    assert_eq!((ann.falls, ann.dies, ann.dealt, bo.falls, bo.dies, bo.taken), (0.0, 0.0, 10.0, 1.0, 1.0, 10.0));
    let prevented: Vec<_> = bo.prevented.iter().filter(|(_, amount)| *amount > 0.0).collect();
    assert_eq!(prevented, [&(Prevented::Resistance, 10.0), &(Prevented::TempHp, 2.0)]);
    assert_eq!((all.rounds.min, all.rounds.median, all.typical.length, all.someone_dies.rate), (2, 2, 2, 0.0));
    assert_eq!(report.warnings(), ["Bo has no attack. Set a weapon, attack.damage or an action."]);
}

#[test]
fn a_real_time_length_is_in_seconds_and_in_started_rounds() {
    let session = run(board(DUEL), "set encounter.clock realtime");
    let mut times = Vec::new();
    Engine::new(&Scenario::of(&session), 100, 8).play(7, 1..9, |fight| times.push((fight.time, fight.rounds)));
    let all = &report(&session, 8, &[]).variants[0];
    let (seconds, longest) = (all.length().0, times.iter().max().unwrap());
    assert!((seconds.mean - times.iter().map(|(time, _)| time.as_secs_f64()).sum::<f64>() / 8.0).abs() < 1e-9);
    assert!((seconds.max as f64 - longest.0.as_secs_f64()).abs() <= 0.5);
    assert_eq!(all.rounds.mean, f64::from(times.iter().map(|(_, rounds)| rounds).sum::<u32>()) / 8.0);
}

#[test]
fn a_draw_in_which_everyone_falls_is_a_defeat() {
    let session = run(board(DUEL), "set Ann.kind player\ndamage Ann 12\ndamage Bo 12");
    let all = &report(&session, 5, &[]).variants[0];
    assert_eq!((all.draws, all.someone_dies.rate, all.worst.defeated, all.worst.died), (5, 1.0, true, 0));
}

#[test]
fn the_typical_and_the_worst_fight_are_what_they_claim() {
    let session = run(board(DUEL), "set Ann.ac 17");
    let all = &report(&session, 300, &[]).variants[0];
    assert_eq!((all.typical.winner.as_deref(), all.worst.defeated, all.worst.dealt), (Some("red"), true, 0));
    let replay = |number| Scenario::of(&session).replay(7, number, 100);
    run(replay(all.typical.fight), &format!("expect Bo.life dead\nexpect encounter.round {}", all.typical.length));
    run(replay(all.worst.fight), "expect Ann.life dead\nexpect Bo.hp 12");
}

#[test]
fn a_report_warns_of_what_makes_its_numbers_doubtful() {
    let warnings = |commands: &str| report(&board(commands), 2, &[]).warnings().join("\n");
    assert_eq!(warnings(DUEL), "");
    assert!(warnings(&format!("{DUEL}\nset rules.map true")).contains("red and blue start on one spot"));
    assert!(warnings(&format!("{DUEL}\nset Bo.side red")).contains("only one side"));
    assert!(warnings(&format!("{DUEL}\nnew Cy kind=player")).contains("Cy cannot be hurt"));
    let peace = report(&board("new Ann side=red max_hp=1\nnew Bo max_hp=1 x=5"), 3, &[]);
    assert_eq!((peace.variants[0].draws, peace.variants[0].rounds.mean), (3, 100.0));
    assert!(peace.to_string().contains("Ann and Bo have no attack"));
    let monsters = report(&board("start\nadd priest --count 2\nadd guard side=town x=5"), 1, &[]);
    assert!(monsters.unmodelled()[0].starts_with("Priest #1 and Priest #2: "), "{monsters}");
    assert!(monsters.to_string().contains("Light") && !monsters.to_string().contains("Divine Eminence"));
}

#[test]
fn a_precision_ends_the_study_at_the_same_fight_on_any_threads() {
    let design = Design { precision: Some(0.02), ..Design::new(7, 1_000_000) };
    let study = Study::new(Scenario::of(&board(DUEL)), design).unwrap();
    let found = findings(&study, 1);
    assert_eq!((found.sums[0].fights, found.interrupted), (2500, false));
    assert!(Report::of(&found).variants[0].side("red").estimate.margin() <= 0.02);
    assert_eq!(findings(&study, 3), found);
}

#[test]
fn a_stopped_study_is_a_shorter_one() {
    let (stop, played) = (AtomicBool::new(false), AtomicU64::new(0));
    let count = |fights| {
        stop.fetch_or(played.fetch_add(fights, Relaxed) > 600, Relaxed);
    };
    let endless = study(&board(DUEL), 1_000_000_000, &[]).unwrap();
    let stopped = endless.run(2, Watch { stop: &stop, played: &count }, |_| {}).unwrap();
    assert!(stopped.interrupted && Report::of(&stopped).to_string().starts_with("Interrupted after"));
    assert_eq!(stopped.sums, findings(&study(&board(DUEL), played.into_inner(), &[]).unwrap(), 1).sums);
}

#[test]
fn a_search_finds_the_value_that_evens_a_fight() {
    let session = run(board(DUEL), "set Ann.max_hp 1");
    let solve = |range: &str, side: &str| {
        let design = Design { side: Some(side.into()), ..Design::new(7, 500) };
        let search = Search::new(&session, design, range, 0.5).unwrap();
        let report = search.run(2, Watch::nobody()).unwrap();
        assert!(report.variants.len() as u64 <= search.most_tries());
        report.solution.map(|solution| (solution.value.0, solution.found)).unwrap()
    };
    assert_eq!(solve("Ann.max_hp=3..60:3", "red"), ("12".into(), true));
    assert_eq!(solve("Ann.max_hp=3..60:3", "Blue"), ("12".into(), true));
    assert_eq!(solve("Ann.max_hp=1..4", "red"), ("4".into(), false));
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let session = run(board(DUEL), "set Ann.name \"=1+1\"\nset Bo.name \"+x, y\"");
    let csv = report(&session, 5, &["@all.attack.bonus=-1"]).csv();
    let rows: Vec<_> =
        csv::ReaderBuilder::new().has_headers(false).from_reader(csv.as_bytes()).into_records().collect();
    let column = |index: usize| rows.iter().map(|row| &row.as_ref().unwrap()[index]).collect::<Vec<_>>();
    assert_eq!(column(0), ["'@all.attack.bonus", "-1", "-1", "-1", "-1"]);
    assert_eq!(column(3), ["creature", "", "", "'=1+1", "'+x, y"]);
}

fn frozen(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures", "shards", name].iter().collect()
}

#[test]
fn shards_of_the_first_format_still_merge() {
    let report = Report::of(&merge(&[frozen("v1-2.json"), frozen("v1-1.json")]).unwrap());
    let wins: Vec<_> = report.variants.iter().map(|variant| (variant.fights, variant.side("red").wins)).collect();
    assert_eq!(wins, [(100, 45), (100, 59)]);
    assert_eq!(report.variants[1].side("red").difference.unwrap().rate, 0.14);
}

#[test]
fn shards_that_make_no_whole_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let second = std::fs::read_to_string(frozen("v1-2.json")).unwrap();
    let cases = [
        ("\"index\":2", "\"index\":1", "repeats shard 1/2"),
        ("\"index\":2", "\"index\":0", "damaged"),
        ("\"seed\":7", "\"seed\":8", "another seed"),
        ("\"fight\":\"", "\"fight\":\"0", "another fight"),
        ("\"max_rounds\":100", "\"max_rounds\":5", "another --max-rounds"),
        ("[\"16\"]", "[\"17\"]", "another --vary"),
        ("\"fights\":50,\"ticks\"", "\"fights\":49,\"ticks\"", "interrupted"),
        ("\"winner\":1", "\"winner\":2", "damaged"),
        ("\"version\":1", "\"version\":2", "version 2"),
        ("\"shard\"", "\"other\"", "not what `sim --shard` writes"),
    ];
    for (from, to, cause) in cases {
        let path = folder.path().join("other.json");
        std::fs::write(&path, second.replace(from, to)).unwrap();
        let refusal = merge(&[frozen("v1-1.json"), path]).unwrap_err().to_string();
        assert!(refusal.contains(cause) && refusal.contains("other.json"), "{to}: {refusal}");
    }
    assert!(merge(&[frozen("v1-1.json")]).unwrap_err().to_string().contains("Missing: 2/2"));
}

#[test]
fn a_forecast_needs_every_living_players_profile_and_counts_no_old_death() {
    let last = |more: &str| {
        let (session, told) = (run(board(DUEL), more), RefCell::new(None));
        forecast(Scenario::of(&session), 2, Watch::nobody(), |forecast| drop(told.replace(Some(forecast))));
        told.into_inner().unwrap()
    };
    for player in ["new Cy kind=player side=red max_hp=9", "new Cy kind=player side=red weapon=dagger"] {
        assert!(matches!(last(player), Forecast::Withheld(reason) if reason.starts_with("Cy has no combat profile")));
    }
    let won = last(
        "new Cy kind=player side=red max_hp=9\nstart\nadd Cy\nadd --group all\nset Cy.life dead\nset Ann.invulnerable true",
    );
    let Forecast::Odds(prospect) = won else { panic!("{won:?}") };
    let Outlook { wins, someone_falls, someone_dies, hp_cost, .. } = prospect.outlook;
    assert_eq!(
        (&*prospect.side, wins.rate, someone_falls.rate, someone_dies.rate, hp_cost),
        ("red", 1.0, 0.0, 0.0, 0.0)
    );
    assert!(wins.margin() <= 0.015);
    assert_eq!(prospect.range.map(|ends| ends.map(|end| end.wins.rate)), Some([1.0, 1.0]));
}
