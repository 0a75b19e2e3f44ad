use super::*;
use crate::data::{load::builtin, schema::ron_dialect};

/// Checks the action, written as in a file, and the text that is left over.
#[track_caller]
fn check(text: &str, expected: &str, expected_unread: &str) {
    let mut action = ActionDef::default();
    let unread = read_action(&mut action, text, builtin());
    let expected = expected.replace("UNREAD", &format!("Remind({expected_unread:?})"));
    assert_eq!((action, &*unread), (ron_dialect().from_str(&expected).unwrap(), expected_unread));
}

const MELEE: &str = r#"tags: ["melee", "weapon"], range: 5, attack: Bonus(4)"#;

#[track_caller]
fn check_hit(text: &str, does: &str, unread: &str) {
    check(&format!("Melee Attack Roll: +4, reach 5 ft. Hit: {text}"), &format!("({MELEE}, does: [{does}])"), unread);
}

#[test]
fn attacks_as_people_write_them() {
    for text in [
        "Melee Weapon Attack: +4 to hit, reach 5 ft., one target. Hit: 5 (1d6 + 2) slashing damage.",
        "Weapon Attack: + 4 to hit, reach 5ft, one target. Hit: 5(1d6+2) Slashing damage",
        "+4 to hit, 1d6+2 slashing",
        "Melee Weapon Attack: +4 to hit, 5 ft., one target, 5 (1d6+2) slashing damage.",
        "Melee Attack Roll: +4 to hit, reach 5 feet. Hit: 1d6 + 2 (5) slashing damage.",
    ] {
        check(text, &format!(r#"({MELEE}, does: [Damage(["1d6+2 slashing"])])"#), "");
    }
    check(
        "Ranged Spell Attack: −1 to hit, range 30/90 ft., one prone creature. Hit: 1 fire damage.",
        r#"(tags: ["ranged", "spell"], range: 30, long_range: 90, attack: Bonus(-1), needs: (target_flags: ["prone"]),
            does: [Damage(["1 fire"])])"#,
        "",
    );
}

#[test]
fn damage_that_depends_on_something_is_left_to_the_gm() {
    check_hit(
        "4 (1d8) slashing damage, or 5 (1d10) slashing damage in two hands, plus 2 (1d4) cold damage.",
        r#"Damage(["1d8 slashing", "1d4 cold"]), UNREAD"#,
        "…or 5 (1d10) slashing damage in two hands.",
    );
    check_hit(
        "4 (1d8) Slashing damage, plus 2 (1d4) Slashing damage if it had Advantage.",
        r#"Damage(["1d8 slashing"]), UNREAD"#,
        "…plus 2 (1d4) Slashing damage if it had Advantage.",
    );
    check_hit(
        "4 (1d8) fire damage, and the target takes 2 (1d4) fire damage at the start of each of its turns.",
        r#"Damage(["1d8 fire"]), UNREAD"#,
        "…and the target takes 2 (1d4) fire damage at the start of each of its turns.",
    );
    check_hit("4 (1d8) gloom damage.", r#"Damage(["1d8"]), UNREAD"#, "…the damage type is gloom.");
    check_hit("The target hiccups.", "UNREAD", "The target hiccups.");
}

#[test]
fn riders_keep_their_guards_and_their_durations() {
    check_hit(
        "1 Acid damage. If the target is a Small or smaller creature, it has the Grappled condition (escape DC 9), \
         and it has the Restrained condition until the grapple ends.",
        r#"Damage(["1 acid"]),
           If(size_at_most: small, then: [Apply(effect: "grappled", escape: 9), Effect("restrained")])"#,
        "",
    );
    check_hit(
        "1 cold damage. If the target is a creature other than a fiend, it must succeed on a DC 8 Wisdom saving throw \
         or be stunned for 2 rounds. The target can repeat the saving throw at the end of each of its turns.",
        r#"Damage(["1 cold"]), If(types: ["fiend"], otherwise: [
            Save(ability: wis, dc: 8, failed: [Apply(effect: "stunned", lasts: "12s", save_ends: wis, dc: 8)])])"#,
        "",
    );
    check_hit(
        "1 Cold damage, and the target has the Poisoned condition until the start of the newt's next turn.",
        r#"Damage(["1 cold"]), Apply(effect: "poisoned", until: UserStarts)"#,
        "",
    );
    check_hit(
        "1 Cold damage. If the target is a creature that isn't an Undead or elf, it is subjected to the following \
         effect. Constitution Saving Throw: DC 9. Failure: The target has the Blinded condition until the end of its \
         next turn.",
        r#"Damage(["1 cold"]), If(types: ["undead"], otherwise: [
            Save(ability: con, dc: 9, failed: [Apply(effect: "blinded", until: TargetEnds)])])"#,
        "",
    );
    check_hit(
        "1 cold damage. If the moon is full, the target is paralyzed.",
        r#"Damage(["1 cold"]), UNREAD"#,
        "If the moon is full, the target is paralyzed.",
    );
}

#[test]
fn saves_with_their_areas() {
    check(
        "Strength Saving Throw: DC 14, each enemy in a 15-foot Emanation. Failure: 7 (2d6) Thunder damage, and the \
         target is pushed up to 10 feet straight away from the bell and has the Prone condition. Success: Half damage only.",
        r#"(tags: ["selective"], area: Sphere(15),
            does: [Save(ability: str, dc: 14, damage: ["2d6 thunder"], half: true, failed: [Push(10), Effect("prone")])])"#,
        "",
    );
    check(
        "Dexterity Saving Throw: DC 11, each creature in a 10-foot-radius Sphere centered on a point within 90 feet. \
         Failure: The target glows.",
        "(range: 90, area: Sphere(10), does: [Save(ability: dex, dc: 11, failed: [UNREAD])])",
        "…The target glows.",
    );
    check(
        "The newt glares at one creature within 30 ft. of it. The target must succeed on a DC 10 Charisma save or die.",
        "(range: 30, does: [Save(ability: cha, dc: 10, failed: [Kill])])",
        "",
    );
}

#[test]
fn routines_list_each_way() {
    let attack = |name: &str, tag: &str| ActionDef {
        id: Id::new(name),
        name: name.into(),
        tags: vec![Id::new(tag)],
        attack: Some(AttackRoll::Bonus(0)),
        ..ActionDef::default()
    };
    let known = [attack("Tail", "melee"), attack("Claws", "melee"), attack("Tail Dart", "ranged")];
    for (text, expected) in [
        ("The newt makes three attacks: two with its claw and one with its tail.", "claws claws tail"),
        ("The newt makes one Tail attack or two Tail Dart attacks.", "tail | tail_dart tail_dart"),
        ("The newt makes two ranged attacks.", "tail_dart tail_dart"),
        ("It makes two attacks, using Tail or Claws in any combination.", "tail tail | claws claws | tail claws"),
        ("The newt makes two Tail attacks. It can replace one attack with a Claws attack.", "tail tail | tail claws"),
        ("The newt attacks twice with its claws.", "claws claws"),
        ("The newt makes one Tail attack and uses Tail Dart twice.", "tail tail_dart tail_dart"),
        ("The newt makes two attacks with its trombone.", ""),
    ] {
        let (ways, unread) = read_routine(text, &known.each_ref());
        let words = |way: &Vec<Id>| way.iter().map(|id| id.as_str()).collect::<Vec<_>>().join(" ");
        assert_eq!(ways.iter().map(words).collect::<Vec<_>>().join(" | "), expected, "{text}");
        assert_eq!(unread.is_empty(), !expected.is_empty(), "{text}");
    }
}
