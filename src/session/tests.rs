//! What must hold of whole fights, where a scene cannot say it.

use std::path::Path;

use proptest::prelude::*;

use super::*;
use crate::{
    data::load::samples,
    rules::{
        access::with_resolver,
        damage::{Hit, Wave, send},
        drive::settle,
    },
    units::{Chance, Ticks},
};

fn played(seed: u64, script: &str) -> Session {
    let mut session = Session::seeded(seed);
    play(&mut session, script);
    session
}

fn play(session: &mut Session, script: &str) {
    for line in script.lines().map(str::trim).filter(|line| !line.is_empty()) {
        session.run(line).unwrap_or_else(|refusal| panic!("{line}: {refusal}"));
    }
}

/// Every component of the fight, without the log and the undo steps.
fn state(session: &Session) -> String {
    save::board_text(session.world(), session.undo()).replace(&format!("next_step: {},", session.undo.serial()), "")
}

fn reopened(session: &Session) -> Session {
    let mut copy = Session::seeded(0);
    copy.open_text(&session.save_text(), Path::new("save.ron")).unwrap();
    copy
}

fn sample(id: &str) -> Session {
    let mut session = Session::seeded(3);
    session.open_text(samples().iter().find(|sample| sample.id == id).unwrap().text, Path::new(id)).unwrap();
    session
}

const DEFENDERS: &str = "
    new A max_hp=60 max_stamina=30 block.chance=0.5 block.reduction=0.5 block.cost=1 reflect.fire=0.5 on_hit=knock_back
    new B max_hp=40 kind=player last_stand.charges=1 defense.chance=0.5 defense.reduction=0.3 temp_hp=9 concentration=Bless
    new C max_hp=30 feats=undead_fortitude resist.fire=-0.5 reflect.water=1 x=5
    new D max_hp=50 kind=player armor.flat=2 concentration=Hold
    new E max_hp=25 feats=undead_fortitude reflect.fire=0.3
    new F max_hp=70 resist.water=vulnerable
    set rules.massive_damage con_save
    effect A,C,F unstable
    effect B,E oiled
    condition F paralyzed --concentration D";

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn waves_give_what_single_hits_give(seed: u64, hits in prop::collection::vec((0..6u32, 0..6u32, 1..45i64, 0..3usize), 1..30)) {
        let resolve = |limit: Option<usize>| {
            let mut session = played(seed, DEFENDERS);
            session.rig(|world, arena| {
                world.resource_mut::<Wave>().limit = limit;
                with_resolver(world, arena, |resolver| for &(source, target, amount, kind) in &hits {
                    let [source, target] = [source, target].map(|id| resolver.fight.entity(CreatureId(id)).unwrap());
                    let hit = Hit::new(target, amount).of_type(["fire", "water", "slashing"][kind]).by(source);
                    send(resolver, hit.with_critical(Chance::percent(30), crate::units::Ratio::whole(2)));
                });
                settle(world, arena);
            });
            save::logged_text(session.world(), session.undo())
        };
        prop_assert_eq!(resolve(None), resolve(Some(1)));
    }

    #[test]
    fn one_long_wait_is_many_short_ones(ticks in prop::collection::vec(1..200u64, 1..12)) {
        let script = "set encounter.clock realtime
            new Mage max_hp=300 max_mana=30 mana_regen=0.7 knows.firebolt=true
            new Archer max_hp=300 items.bow=1 items.arrow=1 x=30
            use Mage firebolt Archer
            use Archer poison_arrow Mage
            effect Mage,Archer regrowth --for 7.3s";
        let (mut stepped, mut whole) = (played(1, script), played(1, script));
        ticks.iter().for_each(|ticks| _ = stepped.execute(Request::Wait(Ticks(*ticks))).unwrap());
        whole.execute(Request::Wait(Ticks(ticks.iter().sum()))).unwrap();
        prop_assert_eq!(state(&stepped), state(&whole));
    }
}

#[test]
fn a_save_made_in_mid_flight_goes_on_as_the_unsaved_fight_does() {
    for id in ["shield_duel", "last_stand", "mage_fight"] {
        let (mut unsaved, mut saved) = (sample(id), sample(id));
        play(&mut unsaved, "auto 21s");
        for _ in 0..10 {
            play(&mut saved, "auto 2.1s");
            saved = reopened(&saved);
        }
        assert_eq!(state(&saved), state(&unsaved), "{id}");
    }
}

#[test]
fn undo_reaches_a_thousand_steps_back_and_two_hundred_survive_a_restart() {
    let mut session = played(1, &format!("new Ann max_hp=5000\n{}", "damage Ann 1\n".repeat(1200)));
    play(&mut reopened(&session), "undo 200\nexpect Ann.hp 4000\nredo 200\nexpect Ann.hp 3800");
    play(&mut session, "undo 1200\nexpect Ann.hp 5000\nredo 1200\nexpect Ann.hp 3800");
}

#[test]
fn a_rewind_keeps_the_tuned_numbers_and_a_stretch_of_play_is_one_step() {
    let mut session = played(1, "set encounter.clock realtime\nnew Ann max_hp=100\neffect Ann poison");
    session.begin_gesture();
    (0..20).for_each(|_| play(&mut session, "play 1s"));
    session.end_gesture();
    play(
        &mut session,
        "expect Ann.hp 80\nset Ann.resist.poison immune\nrewind 12s\nexpect Ann.hp 90\nplay 8s\nexpect Ann.hp 90",
    );
    assert!(session.tuning.overlay_text(session.names()).contains(r#""Ann.resist.poison": "immune""#));
    play(&mut session, "undo 2\nexpect Ann.hp 80\nundo 2\nexpect Ann.hp 100\nexpect encounter.time 0s");
}

#[test]
fn a_preview_changes_nothing_and_leaves_the_queued_dice() {
    let mut session = played(1, "new Ann max_hp=20 resist.fire=resistant concentration=Bless\ndice 3");
    let before = session.save_text();
    let damage =
        Damage { targets: vec![CreatureId(0)], input: Input::Flat(14), typing: Typing::Of("fire".into()), ..default() };
    let previews = session.preview(Request::Damage(damage)).unwrap();
    assert_eq!(previews[0].line.to_string(), "Resistant: 14 → 7 · HP 20 → 13");
    assert_eq!(session.save_text(), before);
}

#[test]
fn a_reload_takes_new_numbers_and_keeps_the_fight_and_a_broken_one_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("duel.ron");
    let write = |fields: &str| {
        std::fs::write(
            &file,
            format!(r#"(encounter: (clock: realtime), creatures: [(name: "Ann", max_hp: 30, x: 5, {fields})])"#),
        )
    };
    write("ac: 12, speed: 25").unwrap();
    let mut session = Session::open(&file).unwrap();
    play(&mut session, "damage Ann 4\nmove Ann 9 9\nwait 2s\nset Ann.speed 40");

    write("ac: 17, speed: 25").unwrap();
    session.execute(Request::Reload(file.clone())).unwrap();
    play(
        &mut session,
        "expect Ann.ac 17\nexpect Ann.speed 40\nexpect Ann.hp 26\nexpect Ann.x 9\nexpect encounter.time 2s",
    );

    write("ac: 19, dodge: 7").unwrap();
    assert!(session.execute(Request::Reload(file.clone())).unwrap_err().to_string().contains("duel.ron:1:"));
    play(&mut session, "expect Ann.ac 17");
}

/// A file that a designer keeps editing while its fight is open.
struct Draft(tempfile::TempDir);

impl Draft {
    const FIRST: &str = r#"(encounter: (clock: realtime), start: true,
        actions: {"jab": (range: 5, prepare: "1s", cooldown: "2s", does: [Damage(["3"])])},
        effects: {"pep": (lasts: "9s", add: {max_hp: 10})},
        creatures: [(name: "Ann", max_hp: 30, max_stamina: 50, effects: [pep]), (name: "Orc", max_hp: 20, count: 2)])"#;

    fn open() -> (Self, Session) {
        let draft = Self(tempfile::tempdir().unwrap());
        std::fs::write(draft.0.path().join("a.ron"), Self::FIRST).unwrap();
        let session = Session::open(draft.0.path().join("a.ron")).unwrap();
        (draft, session)
    }

    fn edit(&self, session: &mut Session, from: &str, to: &str) {
        std::fs::write(self.0.path().join("a.ron"), Self::FIRST.replace(from, to)).unwrap();
        session.execute(Request::Reload(self.0.path().join("a.ron"))).unwrap();
    }
}

#[test]
fn a_reload_keeps_the_tuned_numbers_of_a_definition_that_the_edit_left_alone() {
    let (draft, mut session) = Draft::open();
    play(
        &mut session,
        "set actions.jab.prepare 0.3s\nset actions.jab.cooldown 7s\nset rules.effects.pep.add.max_hp 70",
    );
    draft.edit(&mut session, r#"cooldown: "2s""#, r#"cooldown: "4s""#);
    play(&mut session, "expect actions.jab.prepare 0.3s\nexpect actions.jab.cooldown 4s\nexpect Ann.hp 100");
    assert!(session.tuning.overlay_text(session.names()).contains(r#""actions.jab.cooldown": "4s""#));
}

#[test]
fn a_rewind_past_a_reload_keeps_both_the_edit_and_the_earlier_tuning() {
    let (draft, mut session) = Draft::open();
    play(&mut session, "wait 1s\nset Ann.max_stamina 90\nwait 2s");
    draft.edit(&mut session, "max_hp: 20", "max_hp: 25");
    for _ in 0..2 {
        play(&mut session, "rewind 0s\nexpect Orc 2.max_hp 25\nexpect Ann.max_stamina 90\nexpect Ann.stamina 90");
    }
}

#[test]
fn an_edit_is_news_again_after_its_reload_is_undone() {
    let (draft, mut session) = Draft::open();
    for _ in 0..2 {
        draft.edit(&mut session, r#"cooldown: "2s""#, r#"cooldown: "4s""#);
        play(&mut session, "expect actions.jab.cooldown 4s\nundo\nexpect actions.jab.cooldown 2s");
    }
}

#[test]
fn a_reload_into_a_save_brings_back_nobody_who_was_deleted() {
    let (draft, mut session) = Draft::open();
    play(&mut session, "delete Orc 2");
    let mut session = reopened(&session);
    draft.edit(&mut session, "max_hp: 20", "max_hp: 25");
    play(&mut session, "expect encounter.order Ann,Orc\nexpect Orc.max_hp 25");
}

#[test]
fn what_a_file_says_is_left_in_a_pool_stands() {
    let mut session = Session::seeded(1);
    let text = r#"(creatures: [(name: "Ann"), (name: "Bob", max_mana: 20), (name: "Cyd", max_mana: 20)],
        set: {"Ann.max_mana": 50, "Ann.mana": 0, "Bob.max_mana": 50, "Bob.mana": 20, "Cyd.max_mana": 50})"#;
    session.open_text(text, Path::new("a.ron")).unwrap();
    play(&mut session, "expect Ann.mana 0\nexpect Bob.mana 20\nexpect Cyd.mana 50");
}

#[test]
fn a_raised_count_adds_to_the_combat_and_brings_back_nobody_who_was_deleted() {
    let (draft, mut session) = Draft::open();
    play(&mut session, "delete Orc 2");
    draft.edit(&mut session, "count: 2", "count: 3");
    play(&mut session, "expect encounter.order Ann,Orc 1,Orc 2");
}

/// A change here means that old seeds give new fights. That is right only when a rule was wrong.
#[test]
fn a_seed_gives_the_same_fight_on_every_machine() {
    let mut session = played(
        2024,
        "set rules.skill novice
         new Ann side=blue max_hp=90 str=16 weapon=longsword x=-20 block.chance=0.4 block.reduction=0.5 block.angle=120
         new Bob side=blue max_hp=70 dex=16 weapon=longbow x=-40 y=13 dodge=0.2
         new Orc side=red max_hp=80 str=18 weapon=greataxe x=25 y=-7 crit.chance=0.1
         new Imp side=red max_hp=60 items.sword=1 max_stamina=30 stamina_regen=3 x=31 y=22
         auto 12s
         set encounter.clock realtime
         auto 25s",
    );
    let standing = ["Ann", "Bob", "Orc", "Imp"].map(|name| {
        ["hp", "x", "facing"].map(|field| session.run(&format!("get {name}.{field}")).unwrap().to_string()).join(" ")
    });
    assert_eq!(
        standing,
        ["0 20.059428 351.15819", "34 -40.564076 22.15472", "53 -36.191845 150.979707", "24 -36.835145 202.15472"]
    );
}

#[test]
fn no_schedule_of_the_rules_is_ambiguous() {
    let mut world = build_world(&(Arc::new(|_: &mut App| {}) as Setup));
    let mut schedules = world.remove_resource::<Schedules>().unwrap();
    let is_strict = |schedule: &&mut Schedule| {
        schedule.get_build_settings().ambiguity_detection == bevy::ecs::schedule::LogLevel::Error
    };
    let built: Vec<_> = schedules
        .iter_mut()
        .map(|(_, schedule)| schedule)
        .filter(is_strict)
        .map(|schedule| schedule.initialize(&mut world).is_ok())
        .collect();
    // One for each subject that is no plain function, and the two that keep what is derived up to date.
    let whole = world.resource::<crate::rules::drive::WholeWorldWork>();
    let subjects = <crate::rules::agenda::Subject as strum::VariantArray>::VARIANTS.iter();
    assert_eq!(built, vec![true; subjects.filter(|subject| whole.takes(**subject).is_none()).count() + 2]);
}

#[test]
fn several_who_share_a_spot_in_a_file_gather_about_it() {
    let mut session = Session::seeded(1);
    session.place_automatically();
    let file = r#"(creatures: [(name: "Boss", x: -200), (from: "wolf", count: 2, x: 100, y: 50)])"#;
    session.open_text(file, Path::new("pack.ron")).unwrap();
    play(&mut session, "expect wolf1.x 100\nexpect wolf1.y 50\nexpect wolf2.x 100\nexpect wolf2.y 60");
}

/// A real-time fight in which blows are about to fall.
fn brawl() -> Session {
    played(
        1,
        "set encounter.clock realtime
         new Ann side=blue max_hp=90 weapon=dagger
         new Orc side=red max_hp=90 weapon=dagger x=5",
    )
}

#[test]
fn play_that_is_recorded_late_is_the_same_fight_with_the_same_timeline() {
    let (mut late, mut prompt) = (brawl(), brawl());
    late.begin_gesture();
    prompt.begin_gesture();
    let mut frames_recorded = 0;
    for _ in 0..600 {
        late.execute(Request::Play(Ticks(1))).unwrap();
        prompt.execute(Request::Play(Ticks(1))).unwrap();
        prompt.undo.commit_deferred(&mut prompt.context.world);
        frames_recorded += u32::from(late.undo.ledger.is_true_to(&mut late.context.world));
    }
    assert_eq!(frames_recorded, 101, "the first, and one for each frame of the timeline");
    [&mut late, &mut prompt].into_iter().for_each(|session| drop(session.execute(Request::Play(Ticks(1))).unwrap()));
    prompt.end_gesture();
    assert_eq!(late.save_text(), prompt.save_text(), "a save in the middle of the gesture holds all of it");
    let samples = |session: &Session| session.tuning.timeline.samples(CreatureId(0)).collect::<Vec<_>>();
    assert_eq!(samples(&late), samples(&prompt));
    assert!(samples(&late).last().unwrap().hp < Some(90), "blows were struck");
    play(&mut late, "undo\nexpect encounter.time 0s\nexpect Ann.hp 90");
}

#[test]
fn a_refusal_in_the_middle_of_play_keeps_the_frames_that_were_not_yet_recorded() {
    let mut session = brawl();
    session.begin_gesture();
    for _ in 0..300 {
        (0..2).for_each(|_| drop(session.execute(Request::Play(Ticks(1))).unwrap()));
        let before = session.save_text();
        session.execute(Request::Play(Ticks(25 * Ticks::HOUR.0))).unwrap_err();
        assert_eq!(session.save_text(), before);
    }

    // This one is refused only after it has struck a blow.
    play(&mut session, "dice 99");
    let refusal = (0..600).find_map(|_| {
        let before = session.save_text();
        let refusal = session.execute(Request::Play(Ticks(1))).err()?;
        assert_eq!(session.save_text(), before);
        Some(refusal.to_string())
    });
    assert!(refusal.unwrap().contains("has no face 99"));
}

#[test]
fn a_step_whose_request_cannot_be_read_is_named_and_not_skipped() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = played(1, "new Ann max_hp=20\ndamage Ann 8");
    session.files.folder = Some(folder.path().into());
    let hit = crate::rules::journal::HitRef(session.context.journal().end() - 1);
    let step = session.undo.new_step(session.world(), "Odd".into(), &[], hit.0 + 1);
    let requests = history::StoredRequests(Ok(vec!["Dance".into()]));
    session.undo.history.push(history::Step { requests, ..step });

    let before = session.save_text();
    let halve = Request::Amend(hit, crate::rules::journal::Amendment::Halve);
    for refusal in [session.execute(halve.clone()), session.run("export a.scene")].map(Result::unwrap_err) {
        let text = refusal.to_string();
        assert!(text.starts_with("Step 3 (Odd) cannot be played again") && text.contains("Dance"), "{text}");
    }
    assert_eq!(session.save_text(), before);
    assert!(before.contains("// The steps end before \"Odd\""));
    play(&mut reopened(&session), "expect Ann.hp 12");

    play(&mut session, "view players");
    assert!(!session.execute(halve).unwrap_err().to_string().contains("Odd"));
}

#[cfg(unix)]
#[test]
fn a_request_that_cannot_be_written_down_is_an_error_and_not_an_empty_step() {
    use std::os::unix::ffi::OsStrExt;
    let include = Request::Include(std::ffi::OsStr::from_bytes(b"\xff.ron").into());
    assert!(
        history::StoredRequests::of(&[Request::Start, include]).read().unwrap_err().contains("could not be stored")
    );
}

#[test]
fn a_save_with_a_request_that_cannot_be_read_is_refused_with_file_step_and_cause() {
    let text = played(1, "new Ann max_hp=20").save_text().replace("requests:[New(", "requests:[Dance(");
    let refusal = Session::seeded(1).open_text(&text, Path::new("save.ron")).unwrap_err().to_string();
    assert!(["save.ron:", "Dance", "in the undo step '"].iter().all(|part| refusal.contains(part)), "{refusal}");
}
