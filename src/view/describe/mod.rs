//! An action or a feature in words, built from its numbers.

mod phrases;

use std::borrow::Cow;

use self::phrases::{event, joined, outcomes, rules, uses};
pub(super) use self::phrases::{names, percent};
use crate::{
    data::schema::{ActionDef, Activation, Area, AttackRoll, FeatureDef, Outcome},
    units::{Id, known},
};

/// What it does, in a line: `+4 · 1d6+2 slashing`, `60 ft cone · DEX DC 21: 18d6 fire, half on a success`.
pub fn describe_action(action: &ActionDef) -> String {
    if action.is_flavour() {
        return "changes nothing in a fight".into();
    }
    if !action.is_playable() {
        return "not automated".into();
    }
    let action = &*at_its_level(action);
    let roll = action.attack.map(|roll| match roll {
        AttackRoll::Bonus(bonus) => format!("{bonus:+}"),
        AttackRoll::Spell => "spell attack".into(),
        AttackRoll::Strength | AttackRoll::Dexterity | AttackRoll::Finesse => "weapon attack".into(),
    });
    let area = action.area.map(describe_area);
    let strikes = action.strikes.filter(|strikes| *strikes > 1).map(|strikes| format!("{strikes} times"));
    let ways = action.sequence.iter().map(|way| describe_way(way)).collect::<Vec<_>>().join(", or ");
    let parts = [
        roll,
        area,
        strikes,
        Some(ways),
        Some(outcomes(&action.does)),
        Some(rules(&action.modifiers, &action.triggers)),
    ];
    joined(parts, " · ")
}

/// With the dice, strikes and targets of the level that it is always cast at.
fn at_its_level(action: &ActionDef) -> Cow<'_, ActionDef> {
    let levels = action.upcast(None);
    let Some(spell) = action.spell.as_ref().filter(|_| levels > 0) else { return Cow::Borrowed(action) };
    let grown = |count: Option<u32>, each: u32| Some(count.unwrap_or(1).saturating_add(each.saturating_mul(levels)));
    let mut own = ActionDef {
        strikes: grown(action.strikes, spell.upcast_strikes),
        targets: grown(action.targets, spell.upcast_targets),
        ..action.clone()
    };
    if let Some((dice, more)) = Outcome::first_amount(&mut own.does).zip(spell.upcast_dice.as_ref()) {
        *dice = dice.clone().plus_dice(more, levels);
    }
    Cow::Owned(own)
}

pub fn describe_area(area: Area) -> String {
    match area {
        Area::Sphere(radius) => format!("{radius} ft radius"),
        Area::Cube(side) => format!("{side} ft cube"),
        Area::Cone(length) => format!("{length} ft cone"),
        Area::Line(length, width) => format!("{length} × {width} ft line"),
    }
}

/// Its steps keep numbers or test them, which read out as bookkeeping. An attack's numbers are wanted all the same.
#[cfg(any(feature = "gui", feature = "web"))]
fn is_intricate(action: &ActionDef) -> bool {
    action.attack.is_none()
        && action.any_outcome(|outcome| match outcome {
            Outcome::Mark(..) | Outcome::Keep(..) | Outcome::Throw(..) | Outcome::Contest(_) => true,
            Outcome::If(branch) => branch.when.is_some() && !action.deals_damage(),
            _ => false,
        })
}

/// As [`describe_action`], but an action that only leaves an effect is told by what that effect does.
#[cfg(any(feature = "gui", feature = "web"))]
pub fn explain_action(action: &ActionDef, defs: crate::data::lookup::Lookup) -> String {
    use crate::data::schema::Application;
    let left = match &action.does[..] {
        [Outcome::Effect(effect) | Outcome::Apply(Application { effect, .. })] if action.attack.is_none() => {
            defs.get(|all| &all.effects, *effect).filter(|def| !def.condition)
        }
        _ => None,
    };
    match left {
        Some(def) if !def.text.is_empty() => def.text.clone(),
        Some(def) => describe_feature(def.feature()),
        None if (action.spell.is_some() && !action.deals_damage()) || is_intricate(action) => {
            // A stat block's copy of a spell has no words of its own.
            let is_its_original =
                |spell: &&ActionDef| action.spell.is_some() && !action.does.is_empty() && spell.does == action.does;
            let originals =
                defs.layers().flat_map(|layer| layer.actions.values()).map(|own| &**own).filter(is_its_original);
            let worded = [action].into_iter().chain(originals).find(|own| !own.text.is_empty());
            worded.map_or_else(|| describe_action(action), |own| own.text.clone())
        }
        None => describe_action(action),
    }
}

/// How far it reaches and what limits it: `reach 10 ft`, `recharge 5–6`, `costs 2`.
pub fn describe_limits(action: &ActionDef) -> Vec<String> {
    let melee = action.has_tag(known!("melee")) && !action.has_tag(known!("ranged"));
    let range = action.range.map(|range| match action.long_range {
        Some(long) => format!("range {range}/{long} ft"),
        None => format!("{} {range} ft", if melee { "reach" } else { "range" }),
    });
    let level = action.spell.as_ref().and_then(|spell| spell.cast_at.filter(|level| *level > spell.level));
    let level = level.map(|level| format!("at level {level}"));
    let targets =
        at_its_level(action).targets.filter(|targets| *targets > 1).map(|targets| format!("up to {targets} targets"));
    let state = &action.needs.target_flags;
    let state = (!state.is_empty()).then(|| format!("on the {}", names(state, " and ")));
    let recharge = action.recharge.map(|face| format!("recharge {face}{}", if face < 6 { "–6" } else { "" }));
    let uses = action.uses.as_ref().map(uses);
    let answers = action.answers.iter().map(event).collect::<Vec<_>>().join(", or ");
    let answers = Some(answers).filter(|answers| !answers.is_empty());
    let shared = action.shared.map(|shared| format!("one of its {}", shared.title()));
    let cost = match action.takes {
        Some(Activation::Legendary(cost)) if cost > 1 => Some(format!("costs {cost}")),
        _ => None,
    };
    let concentration = action.spell.as_ref().filter(|spell| spell.concentration).map(|_| "concentration".into());
    [level, range, targets, state, recharge, uses, shared, cost, concentration, answers].into_iter().flatten().collect()
}

/// What a feature does: `AC +2 if it is bloodied; when it dies: 2d6 fire`.
pub fn describe_feature(feature: &FeatureDef) -> String {
    let list = |label: &str, ids: &[Id]| (!ids.is_empty()).then(|| format!("{label}{}", names(ids, ", ")));
    let parts = [
        feature.like.filter(|like| *like != Id::new(&feature.name)).map(|like| format!("as {}", like.title())),
        list("", &feature.flags),
        list("never ", &feature.immune),
        list("lends ", &feature.knows),
        Some(rules(&feature.modifiers, &feature.triggers)),
        feature.value.as_ref().map(|value| format!("value {value}")),
        list("of ", &feature.types),
    ];
    joined(parts, "; ")
}

/// Its own words, else those of the feature that it is like, else its rules read out.
#[cfg(feature = "gui")]
pub fn explain_feature(feature: &FeatureDef, defs: crate::data::lookup::Lookup) -> String {
    let general = feature.like.and_then(|id| defs.get(|all| &all.features, id));
    let texts = [Some(&feature.text), general.map(|own| &own.text)];
    match texts.into_iter().flatten().find(|text| !text.is_empty()) {
        Some(text) => text.clone(),
        None if feature.flavour => "Changes nothing in a fight.".into(),
        None => describe_feature(general.map_or(feature, |own| own)),
    }
}

/// What the rules leave to the game master.
pub fn reminders(action: &ActionDef) -> Vec<&str> {
    fn gather<'a>(outcome: &'a Outcome, found: &mut Vec<&'a str>) {
        if let Outcome::Remind(text) = outcome {
            found.push(text);
        }
        outcome.children().for_each(|child| gather(child, found));
    }
    let mut found = Vec::new();
    action.does.iter().for_each(|outcome| gather(outcome, &mut found));
    found
}

/// `Bite + 2 × Claw`.
fn describe_way(way: &[Id]) -> String {
    let run = |run: &[Id]| if run.len() > 1 { format!("{} × {}", run.len(), run[0].title()) } else { run[0].title() };
    way.chunk_by(PartialEq::eq).map(run).collect::<Vec<_>>().join(" + ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::load::built_in_creature;

    #[test]
    fn actions_are_described_by_their_numbers() {
        for (creature, action, words) in [
            ("goblin", "scimitar", "+4 · 1d6+2 slashing"),
            ("wolf", "bite", "+4 · 2d4+2 piercing, STR DC 11 or prone"),
            ("adult_red_dragon", "fire_breath", "60 ft cone · DEX DC 21 or 18d6 fire (half on a success)"),
            ("mage_2024", "fireball", "20 ft radius · DEX save or 9d6 fire (half on a success)"),
            ("adult_red_dragon", "detect", "uses Search"),
            ("manticore", "multiattack", "Bite + 2 × Claw, or 3 × Tail Spike"),
            ("ghoul", "claws", "+4 · 2d4+2 slashing, unless undead: CON DC 10 or paralyzed for 1 min (save ends)"),
        ] {
            let found = built_in_creature(Id::new(creature))
                .unwrap()
                .actions
                .iter()
                .find(|own| own.id == Id::new(action))
                .unwrap();
            assert_eq!(describe_action(found), words);
        }
    }

    #[test]
    fn features_are_described_by_their_rules() {
        let text = r#"(
            name: "Spite",
            modifiers: [(of: ac, add: "2", when: "me is bloodied")],
            triggers: [(on: takes_damage, when: "melee", to: "source", once_a_turn: true, does: [Damage(["1d6 fire"])])],
        )"#;
        let feature: FeatureDef = crate::data::schema::ron_dialect().from_str(text).unwrap();
        assert_eq!(
            describe_feature(&feature),
            "AC +2 if it is bloodied; when it takes damage, if the blow is melee, once a turn, on the attacker: 1d6 fire"
        );
    }
}
