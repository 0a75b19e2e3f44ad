use std::fs;

use tempfile::TempDir;

use super::*;

fn home() -> (TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::at(folder.path().join("home"));
    (folder, store)
}

fn last(store: &Store) -> Opened {
    store.open(None, || store.session(None)).unwrap()
}

/// Runs lines as the window does, saving after each, and returns the last reply.
fn play(fight: &mut Opened, lines: &str) -> String {
    let mut reply = String::new();
    for line in lines.lines() {
        reply = fight.session.run(line).unwrap_or_else(|refusal| panic!("{line}: {refusal}")).to_string();
        fight.autosave.save(&mut fight.session).unwrap();
    }
    reply
}

fn wounded_fight(store: &Store) -> PathBuf {
    let mut fight = last(store);
    assert_eq!(fight.from, OpenedFrom::New);
    play(&mut fight, "new Ann kind=player max_hp=30\ndamage Ann 1\ndamage Ann 2");
    fight.autosave.path().unwrap()
}

#[test]
fn the_last_fight_comes_back_with_its_undo_steps() {
    let (_folder, store) = home();
    let partial = wounded_fight(&store).with_file_name(".autosave.ron.a1B2c3");
    fs::write(&partial, "(").unwrap();
    let mut fight = last(&store);
    assert!(!partial.exists());
    assert_eq!((fight.from, play(&mut fight, "undo\nget Ann.hp")), (OpenedFrom::Autosave, "29".into()));
}

#[test]
fn opening_or_loading_a_file_harms_neither_it_nor_the_unfinished_fight() {
    let (folder, store) = home();
    let unfinished = wounded_fight(&store);
    let (before, file) = (fs::read(&unfinished).unwrap(), folder.path().join("cave.ron"));
    let text = "(creatures: [(name: \"Orc\", max_hp: 9)])";
    fs::write(&file, text).unwrap();
    play(&mut store.open_file(&file).unwrap(), "damage Orc 1");
    let older = store.paused().into_iter().find(|fight| fight.path == unfinished).unwrap();
    play(&mut store.resume(&older).unwrap(), &format!("load \"{}\"\ndamage Orc 2", file.display()));
    assert_eq!((fs::read(&unfinished).unwrap(), fs::read_to_string(&file).unwrap()), (before, text.into()));
    assert_eq!(store.paused().len(), 3);
}

#[test]
fn a_damaged_or_newer_autosave_is_set_aside_and_its_backup_opened() {
    let damage: [fn(&str) -> String; 3] = [
        |text| text[..text.len() / 2].into(),
        |text| text.replace("skirmish_save: 2", "skirmish_save: 99"),
        |_| String::new(),
    ];
    for damage in damage {
        let (_folder, store) = home();
        let path = wounded_fight(&store);
        let damaged = damage(&fs::read_to_string(&path).unwrap());
        fs::write(&path, &damaged).unwrap();
        let mut fight = last(&store);
        assert_eq!(fight.from, OpenedFrom::Backup);
        assert!(fight.notices.concat().contains("set-aside-1"), "{:?}", fight.notices);
        assert_eq!(play(&mut fight, "damage Ann 9\nget Ann.hp"), "20");
        assert_eq!(fs::read_to_string(path.with_file_name("autosave.set-aside-1.ron")).unwrap(), damaged);
    }
}

#[test]
fn with_no_good_backup_the_sample_opens_and_says_why() {
    let (_folder, store) = home();
    let folder = wounded_fight(&store).with_file_name("");
    fs::read_dir(&folder).unwrap().for_each(|file| fs::write(file.unwrap().path(), "(").unwrap());
    let fight = last(&store);
    assert!(fight.from == OpenedFrom::New && fight.notices.concat().contains("set aside"));
}

#[test]
fn two_copies_never_write_to_one_autosave() {
    let (_folder, store) = home();
    wounded_fight(&store);
    let (mut first, mut second) = (last(&store), last(&store));
    assert!(first.notices.is_empty() && !second.notices.is_empty());
    play(&mut first, "damage Ann 7");
    play(&mut second, "damage Ann 17");
    let hp =
        |fight: &Opened| Session::open(fight.autosave.path().unwrap()).unwrap().run("get Ann.hp").unwrap().to_string();
    assert_eq!((hp(&first), hp(&second)), ("20".into(), "10".into()));
}

#[test]
fn a_failed_autosave_is_reported_and_tried_again() {
    let (_folder, store) = home();
    fs::write(store.root(), "a file is in the way").unwrap();
    let mut fight = last(&store);
    fight.session.run("new Ann max_hp=30").unwrap();
    assert!(fight.autosave.save(&mut fight.session).unwrap_err().to_string().contains("home"));
    fs::remove_file(store.root()).unwrap();
    fight.autosave.save(&mut fight.session).unwrap();
    drop(fight);
    assert_eq!(play(&mut last(&store), "get Ann.hp"), "30");
}

#[test]
fn older_log_goes_beside_the_save() {
    let (_folder, store) = home();
    let mut fight = last(&store);
    play(&mut fight, "new Ann max_hp=9000");
    (0..2100).for_each(|_| drop(fight.session.run("damage Ann 1").unwrap()));
    play(&mut fight, "damage Ann 1");
    let older = fs::read_to_string(fight.autosave.path().unwrap().with_extension("ron.log")).unwrap();
    assert!(older.contains("9000 → 8999") && !play(&mut fight, "log").contains("9000 → 8999"));
}

#[test]
fn newer_settings_are_set_aside_and_never_overwritten() {
    let (_folder, store) = home();
    store.save_settings(&7).unwrap();
    assert_eq!(store.settings::<u32>(), 7);
    fs::write(store.root().join("settings.ron"), "(version: 2, data: 8)").unwrap();
    assert_eq!(store.settings::<u32>(), 0);
    store.save_settings(&9).unwrap();
    assert_eq!(fs::read_to_string(store.root().join("settings.set-aside-1.ron")).unwrap(), "(version: 2, data: 8)");
}

#[test]
fn a_wounded_party_goes_from_one_prepared_encounter_to_the_next() {
    let (_folder, store) = home();
    let mut fight = last(&store);
    play(&mut fight, "start\nadd wolf\nencounter save The Den\nadd goblin\nencounter save ../Cave");
    let den = fs::read(store.root().join("encounters").join("the-den.ron")).unwrap();
    play(&mut fight, "new Ann kind=player max_hp=30 slots.1=2\nnew Bob kind=player max_hp=9\nparty save Heroes");
    play(
        &mut fight,
        "encounter run the den\nparty add heroes\nrollforinitiative\ndamage Ann 12 --type none\nset Ann.slots.1 1",
    );
    play(&mut fight, "party save Heroes\nencounter run cave --fresh\nparty add Heroes");
    play(&mut fight, "expect Ann.hp 18\nexpect Ann.slots.1 1\nexpect Ann.in_combat true\nexpect goblin.hp 7");
    play(
        &mut fight,
        "move Ann 40 -5\ninitiative Ann set 17\nheal Ann 9\nparty add Heroes\nexpect Ann.hp 18\nexpect Ann.x 40\nexpect Ann.initiative 17\nexpect Ann.name Ann",
    );
    play(&mut fight, "rollforinitiative");
    assert!(fight.session.run("party add Heroes").unwrap_err().to_string().contains("already"));
    play(&mut fight, "undo 5");
    play(&mut fight, "undo\nexpect encounter.order Wolf,Goblin");

    assert!(play(&mut fight, "party list").contains("Heroes  Ann 18/30, Bob 9/9"));
    assert!(play(&mut fight, "encounter list").contains("the-den-1  round 1, 3 creatures"));
    play(&mut fight, "encounter resume the den\nexpect encounter.round 1\nexpect Ann.hp 18\ndamage Ann 1");
    assert_eq!(fight.autosave.path(), Some(store.root().join("fights").join("the-den-1").join("autosave.ron")));
    assert_eq!(fs::read(store.root().join("encounters").join("the-den.ron")).unwrap(), den);
    assert!(fight.session.run("party add Heros").unwrap_err().to_string().contains("'Heroes'"));
}

#[test]
fn the_party_and_the_settings_carry_over_unasked() {
    let (_folder, store) = home();
    let mut fight = last(&store);
    play(&mut fight, "start\nadd wolf\nencounter save Den\nnew Ann kind=player max_hp=30 slots.1=2 x=40\nadd Ann");
    play(&mut fight, "encounter save Mage's Toll Bridge\nnew Bob kind=player max_hp=9\nset rules.preset srd2024");
    play(
        &mut fight,
        "set rules.player_dice ask\ndamage Ann 31\nset Ann.slots.1 1\ncondition Bob poisoned\nmove Ann 0 0",
    );
    let told = play(&mut fight, "encounter run mage's toll bridge");
    assert!(told.contains("Mage's Toll Bridge") && told.contains("Ann 0/30 (unconscious), Bob 9/9"), "{told}");
    let carried =
        "expect Ann.life unconscious\nexpect Ann.slots.1 1\nexpect Bob.flags.poisoned true\nexpect Bob.in_combat true
        expect rules.player_dice ask\nexpect rules.massive_damage overflow";
    play(&mut fight, carried);
    play(&mut fight, "expect Ann.x 40\nundo\nexpect Ann.x 0\nredo\nexpect encounter.title Mage's Toll Bridge");
    play(&mut fight, "encounter run den");
    play(&mut fight, carried);
    play(&mut fight, "encounter run mage's toll bridge --fresh\nexpect Ann.hp 30\nexpect rules.preset srd2024");
    play(&mut fight, "set Ann.name Cyd\nencounter run mage's toll bridge");
    assert!(fight.session.run("get Cyd.hp").is_err(), "an encounter that has another party keeps to it");
}

#[test]
fn what_is_kept_can_be_renamed_and_deleted() {
    let (_folder, store) = home();
    let mut fight = last(&store);
    play(&mut fight, "start\nadd wolf\nencounter save Den\nencounter save Cave\nencounter run den\nadd goblin");
    assert!(fight.session.run("encounter rename den --to CAVE").unwrap_err().to_string().contains("taken"));
    assert!(fight.session.run("encounter delete den --paused").unwrap_err().to_string().contains("open"));
    play(
        &mut fight,
        "encounter rename den --to Wolves' Den\nencounter rename cave --to CAVE\nencounter run wolves den",
    );
    let listed = play(&mut fight, "encounter list");
    assert!(listed.contains("Wolves' Den  ") && listed.contains("CAVE  ") && !listed.contains("  Den  "), "{listed}");
    play(&mut fight, "encounter rename den --paused --to Tuesday");
    assert!(store.paused().iter().any(|paused| paused.title == "Tuesday"));
    play(&mut fight, "encounter delete den --paused");
    assert!(store.paused().iter().all(|paused| paused.title != "Tuesday"));
}

#[test]
fn a_party_replaces_nobody_once_real_time_has_passed() {
    let (_folder, store) = home();
    let mut fight = last(&store);
    play(&mut fight, "set encounter.clock realtime\nnew Ann kind=player max_hp=30\nparty save Heroes\nwait 1s");
    assert!(fight.session.run("party add Heroes").unwrap_err().to_string().contains("already"));
}

#[test]
fn a_fight_described_by_version_1_is_listed() {
    let (_folder, store) = home();
    let about = include_str!("../../tests/fixtures/store/about-v1.ron");
    fs::write(wounded_fight(&store).with_file_name("about.ron"), about).unwrap();
    let listed = store.paused().remove(0);
    assert_eq!((listed.title.as_str(), listed.status.as_str()), ("The Den", "round 3, 7 creatures"));
}

#[test]
fn undoing_a_resume_leaves_the_resumed_fight_its_autosave() {
    let (_folder, store) = home();
    let paused = wounded_fight(&store);
    let mut fight = store.begin("Other", store.session(None).unwrap());
    play(&mut fight, "new Bob\nencounter resume sample encounter\ndamage Ann 7\nundo 2\nnew Cur");
    assert_eq!(Session::open(&paused).unwrap().run("get Ann.hp").unwrap().to_string(), "20");
    assert_ne!(fight.autosave.path(), Some(paused));
}
