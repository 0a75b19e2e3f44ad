use std::path::Path;

use crate::data::load::load_text;

/// `^` stands just before what the error must point at, and `@` in `frame` for each case.
fn assert_faults(frame: &str, cases: &[(&str, &str)]) {
    for (case, cause) in cases {
        let marked = frame.replace('@', case);
        let text = format!("// line 1\n{}", marked.replace('^', ""));
        let error = load_text(&text, Path::new("own.ron"), &[]).expect_err(&marked);
        let column = marked.chars().position(|c| c == '^').unwrap() + 1;
        assert_eq!((error.path.to_str(), error.line, error.column), (Some("own.ron"), 2, column), "{marked}: {error}");
        assert!(error.cause.contains(cause), "{marked}: {error}");
    }
}

#[test]
fn a_fault_in_an_expression_has_its_place_and_cause() {
    assert_faults(
        r#"(features: {"f": (modifiers: [(of: ac, add: 1, when: ^"@")])})"#,
        &[
            ("meele", "Did you mean 'melee'?"),
            ("weapon and not fier", "Did you mean 'fire'?"),
            ("any(foe and amount.fier > 1)", "Did you mean 'fire'?"),
            ("prone", "'target has prone'"),
            ("me.stacks.poisn > 1", "Unknown effect"),
            ("action is firebal", "Did you mean 'fireball'?"),
            ("effect is stuned", "Did you mean 'stunned'?"),
            ("me.hpp < 3", "Did you mean 'hp'?"),
        ],
    );
}

#[test]
fn a_fault_in_a_modifier_has_its_place_and_cause() {
    assert_faults(
        r#"(features: {"f": (modifiers: [(of: ac, add: 1), @])})"#,
        &[
            (r#"(of: damage_taken, add: ^"-1d4")"#, "ReduceDamage"),
            (r#"(of: ac, add: ^"me.level * 1d4")"#, "dice cannot change ac"),
            (r#"(of: attack, add: ^"1 fire")"#, "only damage, damage_against"),
            (r#"(of: damage, add: ^"1d6 fier")"#, "Did you mean 'fire'?"),
            (r#"(of: speed, advantage: ^true)"#, "advantage cannot change speed"),
            (r#"(of: saves, result: ^critical)"#, "only attack, attacked"),
            (r#"(of: ac, resist: ^{"fire": "immune"})"#, "only damage_taken"),
            (r#"(of: damage, tags: [^"magicl"])"#, "Did you mean 'magical'?"),
            (r#"(of: ^melee_damage, add: 2)"#, "of: damage"),
            (r#"(of: speed, times: ^1001)"#, "limit of 1,000"),
            (r#"(of: ac, add: ^1000001)"#, "limit of 1,000,000"),
            (r#"(of: attack, add: 1, spends_charge: ^true)"#, "only an effect"),
            (r#"^(of: ac, when: "melee")"#, "changes nothing"),
            (r#"^(of: darkvision, add: 60, when: "me sees it")"#, "who sees whom"),
            (r#"(of: damage_taken, resist: {"fire": "immune"}, reflects: ^true)"#, "not what is resisted"),
        ],
    );
}

#[test]
fn a_fault_in_a_trigger_has_its_place_and_cause() {
    assert_faults(
        r#"(bestiary: {"b": (traits: [(name: "T", triggers: [@])])})"#,
        &[
            (r#"^(on: hits)"#, "something to do"),
            (r#"(on: takes_damage, does: [^ReduceDamage(3)])"#, "would_take_damage"),
            (r#"(on: hits, does: [If(when: "melee", then: [Kill, ^Reroll])])"#, "Reroll cannot change this event"),
            (r#"(on: hits, does: [^End])"#, "Cure"),
            (r#"(on: hits, when: ^"amount > 5", does: [Kill])"#, "hits does not know the damage"),
            (r#"(on: kills, when: ^"roll = 20", does: [Heal(1)])"#, "kills does not know the d20"),
            (r#"(on: hits, does: [Set(^spell_dc, 3)])"#, "Set cannot write spell_dc"),
            (r#"(on: hits, does: [Summon(creature: ^"wolff")])"#, "Did you mean 'wolf'?"),
            (r#"(on: hits, does: [Summon(count: ^1001)])"#, "limit of 1,000"),
            (r#"(on: hits, does: [Transform(into: ^"ogr")])"#, "Did you mean 'ogre'?"),
            (r#"(on: hits, does: [Use(^"bite")])"#, "Unknown action"),
            (r#"(on: hits, does: [To("target", [Apply(effect: ^"pron")])])"#, "Did you mean 'prone'?"),
            (r#"(on: hits, does: [Check(dc: ^"10 + levl")])"#, "Did you mean 'level'?"),
            (r#"(on: hits, does: [^Zone(name: "Fog")])"#, "radius"),
            (r#"(on: hits, does: [Zone(radius: 5, triggers: [(on: enters, does: [^Cancel])])])"#, "Cancel cannot"),
            (r#"(on: hits, to: ^"all(fow)", does: [Kill])"#, "Did you mean 'foe'?"),
            (r#"(on: hits, uses: (count: ^0), does: [Kill])"#, "at least 1"),
            (r#"(on: hits, helps: ^"melee", does: [Kill])"#, "answers"),
        ],
    );
}

#[test]
fn a_fault_in_a_feature_or_a_reaction_has_its_place_and_cause() {
    assert_faults(
        "(@)",
        &[
            (r#"actions: {"a": (does: [^AddToAc(2)])}"#, "needs a trigger or an action's answers"),
            (r#"actions: {"a": (answers: [(on: is_hit)], does: [^AddToAc(2)])}"#, "would_be_hit"),
            (r#"actions: {"a": (answers: [(on: is_hit, does: ^[Kill])])}"#, "in the action itself"),
            (r#"actions: {"a": (features: [^"evasoin"])}"#, "Did you mean 'evasion'?"),
            (r#"weapons: {"w": (damage: 1, properties: [^"keen"])}"#, "Unknown feature"),
            (r#"effects: {"e": (knows: [^"sheild"])}"#, "Did you mean 'shield'?"),
            (r#"features: {"f": (like: ^"f")}"#, "itself like"),
            (r#"features: {"f": (like: ^"alert", flags: ["x"])}"#, "second feature"),
            (r#"features: {"f": (types: [^"fier"])}"#, "Did you mean 'fire'?"),
            (r#"flags: {"f": (flags: ^["prone"])}"#, "other flags"),
            (r#"bestiary: {"b": (feats: [^"alrt"])}"#, "Did you mean 'alert'?"),
            (r#"bestiary: {"b": (traits: [^(flags: ["x"])])}"#, "needs a name"),
        ],
    );
    assert_faults(r#"(actions: {"a": (modifiers: [@])})"#, &[(r#"(of: ac, add: 1, aura: ^"ally")"#, "has no aura")]);
    let many = format!("^[{}]", "(of: ac, add: 1),".repeat(1001));
    assert_faults(r#"(features: {"f": (modifiers: @)})"#, &[(&many, "limit of 1,000")]);
}

#[test]
fn a_reaction_may_change_any_of_the_events_that_it_answers() {
    let text = r#"(actions: {"a": (
        answers: [(on: rolls_attack, of: "foe"), (on: would_deal_damage, of: "foe")],
        does: [AddToRoll("-1d6"), ReduceDamage("1d6")],
    )})"#;
    assert_eq!(load_text(text, Path::new("own.ron"), &[]).unwrap().catalog.actions.len(), 1);
}
