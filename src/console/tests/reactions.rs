//! The commands around a resolution that waits.

use super::{output, played};
use crate::{console::complete, session::Session};

const DUEL: &str = "set rules.preset srd2014
    set rules.reactions ask
    new Orc max_hp=30 attack.bonus=5 attack.damage=1d12+3 attack.type=slashing initiative=20 x=5
    new Wiz kind=player max_hp=20 ac=12 knows.shield=true knows.magic_missile=true max_slots.1=2 max_slots.2=1 initiative=10
    start
    add --all
    rollforinitiative";

fn after(lines: &str) -> Session {
    played(&format!("{DUEL}\n{lines}"))
}

/// The orc has hit for 7, and the wizard is offered Shield.
fn offered() -> Session {
    after("dice 10 4\nattack Wiz")
}

fn get(session: &mut Session, paths: &str) -> String {
    let values: Vec<_> = paths.split(' ').map(|path| output(session, &format!("get {path}")).unwrap()).collect();
    values.join(" ")
}

fn say(session: &mut Session, line: &str) -> String {
    output(session, line).unwrap_or_else(|refusal| panic!("{line}: {refusal}"))
}

#[track_caller]
fn assert_refused(session: &mut Session, line: &str, cause: &str) {
    let before = session.save_text();
    let refusal = output(session, line).expect_err(line);
    assert!(refusal.contains(cause), "{line}: {refusal}");
    assert!(session.save_text() == before, "the refusal of {line} changed the fight");
}

#[test]
fn the_reply_says_what_to_type() {
    let reply = say(&mut after("dice 10"), "attack Wiz");
    assert!(reply.contains("react Wiz shield"), "{reply}");
}

#[test]
fn looking_and_throwing_dice_pass_nothing() {
    let (mut session, folder) = (offered(), tempfile::tempdir().unwrap());
    session.files.folder = Some(folder.path().into());
    let lines = "status|scoreboard|log|summary|history|explain Wiz.ac|expect Wiz.hp 20|attack Wiz --showmods|\
        damage Wiz --showmods|heal Wiz --showmods|save a.ron|export a.scene|view players|view gm|dice 3|roll d12|seed 4";
    for line in lines.split('|') {
        say(&mut session, line);
        assert_eq!(get(&mut session, "encounter.waiting Wiz.hp"), "Wiz 20", "{line}");
    }
    assert_refused(&mut session, "endturn Wiz", "not Wiz's turn");
    assert_eq!(get(&mut session, "encounter.waiting Wiz.hp"), "Wiz 20");
}

#[test]
fn going_on_says_so_and_is_one_step_with_its_command() {
    let mut session = offered();
    let reply = say(&mut session, "damage Orc 5 --by none");
    assert!(reply.contains("Shield"), "{reply}");
    assert_eq!(get(&mut session, "encounter.waiting Wiz.hp Orc.hp"), "none 13 25");
    let undone = say(&mut session, "undo");
    assert!(undone.lines().next().unwrap().contains("Orc") && undone.contains("react Wiz shield"), "{undone}");
    assert_eq!(get(&mut session, "encounter.waiting Wiz.hp Orc.hp"), "Wiz 20 30");
    say(&mut session, "redo");
    assert_eq!(get(&mut session, "encounter.waiting Wiz.hp Orc.hp"), "none 13 25");
}

#[test]
fn undo_and_redo_cross_a_reaction() {
    const PATHS: &str = "encounter.waiting Wiz.ac Wiz.slots.2 Wiz.used.reaction Wiz.hp";
    let mut session = offered();
    say(&mut session, "react Wiz --slot 2");
    assert_eq!(get(&mut session, PATHS), "none 17 0 true 20");
    say(&mut session, "undo");
    assert_eq!(get(&mut session, PATHS), "Wiz 12 1 false 20");
    say(&mut session, "undo");
    assert_eq!(get(&mut session, PATHS), "none 12 1 false 20");
    say(&mut session, "redo 2");
    assert_eq!(get(&mut session, PATHS), "none 17 0 true 20");
    say(&mut session, "undo");
    say(&mut session, "pass Wiz");
    assert_eq!(get(&mut session, PATHS), "none 12 1 false 13");
}

#[test]
fn a_save_holds_the_offer_and_the_steps_before_it() {
    let mut session = offered();
    let mut opened = Session::seeded(9);
    opened.open_text(&session.save_text(), "a.ron".as_ref()).unwrap();
    for line in ["react Wiz", "undo", "pass", "undo 2", "redo", "nextturn", "log"] {
        assert_eq!(say(&mut opened, line), say(&mut session, line), "{line}");
    }
    assert_eq!(get(&mut opened, "Wiz.hp"), "13");
}

#[test]
fn a_wrong_answer_is_refused_and_the_offer_stays() {
    let mut session = offered();
    assert_refused(&mut session, "react Orc", "no offer");
    assert_refused(&mut session, "pass Orc", "no offer");
    assert_refused(&mut session, "react Wiz counterspell", "only with Shield");
    assert_refused(&mut session, "react Wiz shield Orc", "offered for Wiz");
    assert_refused(&mut session, "react Wiz --slot 5", "slot");
    assert_refused(&mut session, "react Wiz --with dagger", "no attack");
    assert_refused(&mut session, "answer --damage 4", "No hit is waiting");
    say(&mut session, "pass");
    assert_refused(&mut session, "pass", "nothing to pass");
}

#[test]
fn a_readied_spell_is_paid_for_once_and_may_be_released_while_an_offer_is_open() {
    let mut session =
        after("set Wiz.knows.shield false\nset Orc.knows.uncanny_dodge true\nready Wiz magic_missile --slot 2");
    assert_eq!(get(&mut session, "Wiz.slots.2 Wiz.used.action"), "0 true");
    assert_refused(&mut session, "react Wiz magic_missile Orc --slot 1", "already");
    assert_refused(&mut session, "ready Wiz shield", "cannot be readied");
    for line in ["attack Orc dagger --by Wiz --total 19 --damage 2", "dice 1 1 1 1", "react Wiz Orc"] {
        say(&mut session, line);
    }
    assert_eq!(get(&mut session, "Orc.hp Wiz.slots.1 Wiz.concentration encounter.waiting"), "22 2 none Orc");
    assert_refused(&mut session, "react Wiz magic_missile Orc", "nothing readied");
}

#[test]
fn a_walk_is_paid_for_and_an_opportunity_attack_takes_the_weapon_named() {
    let mut session = after("set Orc.weapon dagger\nnextturn");
    assert_refused(&mut session, "walk Wiz -35 0", "35");
    for line in ["set Wiz.knows.shield false", "walk Wiz -35 0 --force", "dice 19 4", "react Orc --with dagger"] {
        say(&mut session, line);
    }
    assert_eq!(get(&mut session, "Wiz.hp Wiz.x Wiz.used.movement"), "16 -35 35");
}

#[test]
fn real_damage_has_a_total_for_each_part_and_needs_range() {
    let mut session = after("set Wiz.knows.shield false");
    assert_refused(&mut session, "attack Wiz --total 19 --damage 4,4", "1 part (1d12");
    assert_refused(&mut session, "attack Wiz --total 19 --damage -4", "from 0");
    assert_refused(&mut session, "attack Wiz --damage 4", "--total");
    say(&mut session, "attack Wiz --total 11 --damage 4");
    say(&mut session, "attack Wiz --total 25 --crit --damage 6");
    assert_eq!(get(&mut session, "Wiz.hp"), "14");
    say(&mut session, "move Wiz 50 0");
    say(&mut session, "attack Wiz --total 19");
    assert_refused(&mut session, "attack Wiz --total 19 --damage 4", "range");
}

#[test]
fn a_real_hit_waits_for_its_damage() {
    let mut session = after("set Wiz.knows.shield false\nattack Wiz --total 19 --damage ask");
    assert_refused(&mut session, "answer --damage 3,3", "1 part");
    assert_refused(&mut session, "answer Wiz --damage 3", "No hit of Wiz");
    for (lines, hp) in [("answer Orc --damage 9", 11), ("answer Orc 5", 15), ("answer Orc --auto", 15), ("pass", 20)] {
        say(&mut session, "dice 2");
        assert_eq!(get(&mut session, "encounter.waiting"), "Orc");
        say(&mut session, lines);
        assert_eq!(get(&mut session, "encounter.waiting Wiz.hp"), format!("none {hp}"), "{lines}");
        say(&mut session, "undo 2");
    }
}

#[test]
fn legendary_resist_takes_the_open_offer() {
    let mut session = after("set Orc.legendary.resistances 2\ndice 2\ndamage Orc 20 --by none --save dex:15 --half");
    say(&mut session, "legendary Orc resist");
    assert_eq!(get(&mut session, "encounter.waiting Orc.hp Orc.legendary.resistances"), "none 20 1");
}

#[test]
fn rolled_damage_has_its_modifiers_and_a_typed_amount_has_none() {
    let mut session = played(
        "new Rogue kind=player class=rogue level=1 weapon=dagger
        new Ally kind=player max_hp=9 x=10
        new Ogre max_hp=50 x=5
        dice 2 5
        damage Ogre --roll --by Rogue",
    );
    assert_eq!(get(&mut session, "Ogre.hp"), "40");
    say(&mut session, "undo");
    say(&mut session, "damage Ogre 3 --by Rogue");
    assert_eq!(get(&mut session, "Ogre.hp"), "47");
}

#[test]
fn explain_names_each_modifier_and_keeps_secrets() {
    let mut session = after("dice 10\nattack Wiz\nreact Wiz");
    let reply = say(&mut session, "explain Wiz.ac");
    assert!(["Wiz.ac = 17", "12  base", "+5  Shield"].iter().all(|part| reply.contains(part)), "{reply}");
    say(&mut session, "effect Wiz bless");
    assert!(say(&mut session, "explain Wiz.saves.dex").contains("Bless: 1d4 on each roll"));
    assert_eq!(say(&mut session, "explain Wiz.kind"), "Wiz.kind = player, with no modifier");
    say(&mut session, "view players");
    assert!(say(&mut session, "explain Orc.ac").contains("game master"));
}

#[test]
fn the_players_do_not_learn_of_a_foes_offer() {
    let mut session = after("set Orc.knows.uncanny_dodge true\nview players");
    let reply = say(&mut session, "attack Orc dagger --by Wiz --total 19 --damage 2");
    assert!(!reply.to_lowercase().contains("uncanny"), "{reply}");
    assert_eq!(get(&mut session, "encounter.waiting"), "none");
    assert!(complete(&session, "react Orc ").candidates.iter().all(|own| own.text != "uncanny_dodge"));
    say(&mut session, "view gm");
    assert_eq!(get(&mut session, "encounter.waiting"), "Orc");
}

#[test]
fn completion_offers_what_is_open() {
    let texts: Vec<_> = complete(&offered(), "react Wiz ").candidates.into_iter().map(|own| own.text).collect();
    assert_eq!(texts, ["shield"]);
}

#[test]
fn a_fight_with_reactions_exports_as_a_scene() {
    let folder = tempfile::tempdir().unwrap();
    let mut session = after(
        "dice 10\nattack Wiz\nreact Wiz\nready Orc attack --when he runs\nnextturn\nwalk Wiz -10 0\npass Orc
        attack Orc dagger --total 19 --damage ask\nanswer --damage 3",
    );
    session.files.folder = Some(folder.path().into());
    say(&mut session, "export duel.scene");
    assert_eq!(crate::run_scenes(folder.path(), |_| {}), Ok(1));
}
