//! An action in words, built from its numbers.

use crate::{
    data::schema::{
        ActionDef, Activation, Application, Area, AttackRoll, Branch, DamageDice, Outcome, Rest, SaveDef, Until,
    },
    units::{Feet, Id, Ticks},
};

/// What it does, in a line: `+4 · 1d6+2 slashing`, `60 ft cone · DEX DC 21: 18d6 fire, half on a success`.
pub fn describe_action(action: &ActionDef) -> String {
    if !action.is_playable() {
        return "not automated".into();
    }
    let roll = action.attack.map(|roll| match roll {
        AttackRoll::Bonus(bonus) => format!("{bonus:+}"),
        AttackRoll::Spell => "spell attack".into(),
        AttackRoll::Strength | AttackRoll::Dexterity | AttackRoll::Finesse => "weapon attack".into(),
    });
    let area = action.area.map(|area| match area {
        Area::Sphere(radius) => format!("{radius} ft radius"),
        Area::Cone(length) => format!("{length} ft cone"),
        Area::Line(length, width) => format!("{length} × {width} ft line"),
    });
    let strikes = action.strikes.filter(|strikes| *strikes > 1).map(|strikes| format!("{strikes} times"));
    let ways = action.sequence.iter().map(|way| describe_way(way)).collect::<Vec<_>>().join(", or ");
    let parts = [roll, area, strikes, Some(ways), Some(outcomes(&action.does))];
    parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// How far it reaches and what limits it: `reach 10 ft`, `recharge 5–6`, `costs 2`.
pub fn describe_limits(action: &ActionDef) -> Vec<String> {
    let melee = action.has_tag(Id::known("melee")) && !action.has_tag(Id::known("ranged"));
    let range = action.range.map(|range| match action.long_range {
        Some(long) => format!("range {range}/{long} ft"),
        None => format!("{} {range} ft", if melee { "reach" } else { "range" }),
    });
    let targets = action.targets.filter(|targets| *targets > 1).map(|targets| format!("up to {targets} targets"));
    let state = &action.needs.target_flags;
    let state = (!state.is_empty()).then(|| format!("on the {}", names(state, " and ")));
    let recharge = action.recharge.map(|face| format!("recharge {face}{}", if face < 6 { "–6" } else { "" }));
    let uses = action.uses.as_ref().map(|uses| match uses.rest {
        Rest::Short => format!("{}/short rest", uses.count),
        Rest::Long => format!("{}/day", uses.count),
    });
    let shared = action.shared.map(|shared| format!("one of its {}", shared.title()));
    let cost = match action.takes {
        Some(Activation::Legendary(cost)) if cost > 1 => Some(format!("costs {cost}")),
        _ => None,
    };
    let concentration = action.spell.as_ref().filter(|spell| spell.concentration).map(|_| "concentration".into());
    [range, targets, state, recharge, uses, shared, cost, concentration].into_iter().flatten().collect()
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

fn outcomes(list: &[Outcome]) -> String {
    list.iter().map(outcome).filter(|words| !words.is_empty()).collect::<Vec<_>>().join(", ")
}

fn outcome(outcome: &Outcome) -> String {
    match outcome {
        Outcome::Damage(parts) => damage(parts),
        Outcome::Heal(amount) => format!("heals {amount}"),
        Outcome::TempHp(amount) => format!("{amount} temporary HP"),
        Outcome::Save(terms) => save(terms),
        Outcome::Effect(id) | Outcome::Flag(id) => name(*id),
        Outcome::Apply(terms) => application(terms),
        Outcome::Cure(id) => format!("ends {}", name(*id)),
        Outcome::Raise(ability, by) => format!("{} {by:+}", ability.label()),
        Outcome::Give(id, amount) => format!("gives {amount} {}", name(*id)),
        Outcome::Take(id, amount) => format!("takes {amount} {}", name(*id)),
        Outcome::Steal(id, amount) => format!("steals {amount} {}", name(*id)),
        Outcome::Teach(id) => format!("teaches {}", id.title()),
        Outcome::Teleport(_) => "teleports".into(),
        Outcome::Push(feet) if *feet < Feet::ZERO => format!("pulled {} ft", Feet::ZERO - *feet),
        Outcome::Push(feet) => format!("pushed {feet} ft"),
        Outcome::Walk => "walks there".into(),
        Outcome::Kill => "dies".into(),
        Outcome::ExtraAction => "one more action this turn".into(),
        Outcome::Stabilize => "stabilizes".into(),
        Outcome::Cast(id) => format!("casts {}", id.title()),
        Outcome::OnUser(inner) => format!("on itself: {}", outcomes(inner)),
        Outcome::Sometimes(chance, inner) => format!("{}: {}", percent(*chance), outcomes(inner)),
        Outcome::If(test) => branch(test),
        Outcome::Remind(_) => String::new(),
    }
}

fn damage(parts: &[DamageDice]) -> String {
    parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(" + ")
}

fn save(save: &SaveDef) -> String {
    let roll = format!("{} {}", save.ability.label(), save.dc.map_or_else(|| "save".into(), |dc| format!("DC {dc}")));
    let failure: Vec<_> =
        [damage(&save.damage), outcomes(&save.failed)].into_iter().filter(|s| !s.is_empty()).collect();
    let mut words = if failure.is_empty() { roll } else { format!("{roll} or {}", failure.join(" and ")) };
    if save.half {
        words += " (half on a success)";
    }
    if !outcomes(&save.passed).is_empty() {
        words += &format!(" (on a success {})", outcomes(&save.passed));
    }
    words
}

fn application(terms: &Application) -> String {
    let until = terms.until.map(|until| match until {
        Until::UserStarts => " until the user's next turn",
        Until::UserEnds => " until the user's next turn ends",
        Until::TargetStarts => " until its next turn",
        Until::TargetEnds => " until its next turn ends",
    });
    let lasts = terms.lasts.map(|lasts| format!(" for {}", duration(lasts))).unwrap_or_default();
    let save_ends = if terms.save_ends.is_some() { " (save ends)" } else { "" };
    format!("{}{lasts}{}{save_ends}", name(terms.effect), until.unwrap_or_default())
}

fn duration(span: Ticks) -> String {
    let unit =
        [(Ticks::HOUR, "h"), (Ticks::seconds(60), "min")].into_iter().find(|(unit, _)| span.0.is_multiple_of(unit.0));
    unit.map_or_else(|| span.to_string(), |(unit, word)| format!("{} {word}", span.0 / unit.0))
}

fn branch(branch: &Branch) -> String {
    let tests = [
        Some(names(&branch.flags, " or ")),
        Some(names(&branch.types, " or ")),
        branch.size_at_most.map(|size| format!("{size} or smaller")),
        branch.hp_at_most.map(|hp| format!("at {hp} HP or less")),
    ];
    let test = tests.into_iter().flatten().filter(|test| !test.is_empty()).collect::<Vec<_>>().join(" and ");
    match (outcomes(&branch.then), outcomes(&branch.otherwise)) {
        (then, otherwise) if otherwise.is_empty() => format!("if {test}: {then}"),
        (then, otherwise) if then.is_empty() => format!("unless {test}: {otherwise}"),
        (then, otherwise) => format!("if {test}: {then}; else {otherwise}"),
    }
}

fn name(id: Id) -> String {
    id.words()
}

pub(super) fn names(ids: &[Id], joint: &str) -> String {
    ids.iter().copied().map(name).collect::<Vec<_>>().join(joint)
}

pub(super) fn percent(chance: crate::units::Chance) -> String {
    format!("{}%", chance.ratio() * crate::units::Ratio::whole(100))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::load::bestiary;

    #[test]
    fn actions_are_described_by_their_numbers() {
        for (creature, action, words) in [
            ("goblin", "scimitar", "+4 · 1d6+2 slashing"),
            ("wolf", "bite", "+4 · 2d4+2 piercing, STR DC 11 or prone"),
            ("adult_red_dragon", "fire_breath", "60 ft cone · DEX DC 21 or 18d6 fire (half on a success)"),
            ("adult_red_dragon", "detect", "not automated"),
            ("manticore", "multiattack", "Bite + 2 × Claw, or 3 × Tail Spike"),
            ("ghoul", "claws", "+4 · 2d4+2 slashing, unless undead: CON DC 10 or paralyzed for 1 min (save ends)"),
        ] {
            let found = bestiary()[&Id::new(creature)].actions.iter().find(|own| own.id == Id::new(action)).unwrap();
            assert_eq!(describe_action(found), words);
        }
    }
}
