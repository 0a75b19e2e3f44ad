//! A library creature as a stat block, with what is not automated marked so.

use std::fmt;

use super::describe::{describe_action, describe_feature, describe_limits, names, reminders};
use crate::{
    data::{
        load::class_profile,
        schema::{Ability, ActionDef, Activation, Against, Catalog, CreatureDef, FeatureDef, Resistance},
    },
    units::Id,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StatBlock {
    pub name: String,
    /// `Small humanoid · CR 1/4 (50 XP)`.
    pub subtitle: String,
    /// Labels and values: AC, HP, speed, resistances and so on.
    pub facts: Vec<(&'static str, String)>,
    pub abilities: [AbilityRow; 6],
    /// Only those that hold something.
    pub sections: Vec<(String, Vec<BlockEntry>)>,
    pub notes: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AbilityRow {
    pub ability: Ability,
    pub score: i32,
    pub modifier: i32,
    pub save: i32,
}

/// A trait, an action or a spell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BlockEntry {
    pub name: String,
    /// `reach 10 ft, recharge 5–6`.
    pub limits: String,
    /// What the rules play; empty for what is not automated.
    pub numbers: String,
    /// Its author's words.
    pub text: String,
    /// The part of an automated entry that is left to the game master.
    pub left_to_gm: String,
    pub automated: bool,
}

/// `catalog` holds the classes, weapons and spells that the creature names.
pub fn stat_block(creature: &CreatureDef, catalog: &Catalog) -> StatBlock {
    let class = creature.class.and_then(|id| catalog.classes.get(&id));
    let mut whole = class
        .filter(|_| !creature.full_sheet)
        .map(|class| class_profile(class, creature.level.unwrap_or(1)))
        .unwrap_or_default();
    whole.overlay(creature);
    let row = |index: usize| {
        let ability = Ability::ALL[index];
        let set = whole.set.get(ability.word()).and_then(|score| score.parse().ok());
        let score = set.unwrap_or(whole.abilities.map_or(10, |scores| scores[index]));
        let modifier = Ability::modifier(score);
        AbilityRow { ability, score, modifier, save: whole.saves.get(&ability).copied().unwrap_or(modifier) }
    };
    let kind = format!("{} {}", Id::new(whole.size.word()).title(), names(whole.creature_type.as_slice(), ""));
    let subtitle = [
        Some(kind.trim_end().to_owned()),
        class.map(|class| class.name.clone()),
        whole.level.map(|level| format!("level {level}")),
        whole.cr.map(|cr| format!("CR {cr} ({} XP)", cr.xp())),
    ];
    StatBlock {
        name: creature.name.clone(),
        subtitle: subtitle.into_iter().flatten().collect::<Vec<_>>().join(" · "),
        facts: facts(&whole),
        abilities: std::array::from_fn(row),
        sections: sections(&whole, catalog),
        notes: whole.notes,
    }
}

fn facts(creature: &CreatureDef) -> Vec<(&'static str, String)> {
    let resist = |wanted: fn(Resistance) -> bool| {
        let entries = creature.resist.iter().filter(|entry| wanted(entry.is)).map(|entry| {
            let times = if let Resistance::Times(ratio) = entry.is { format!(" ×{ratio}") } else { String::new() };
            let against = match entry.against {
                Against::All => "",
                Against::Nonmagical => " (nonmagical)",
                Against::Nonsilvered => " (nonmagical, not silvered)",
                Against::Nonadamantine => " (nonmagical, not adamantine)",
                Against::Magical => " (magical)",
            };
            format!("{}{times}{against}", names(&entry.to, ", "))
        });
        Some(entries.collect::<Vec<_>>().join("; "))
    };
    let hp = |max_hp| {
        let current = creature.set.get("hp").map(|hp| format!("{hp}/")).unwrap_or_default();
        let dice = creature.hit_dice.as_ref().map(|dice| format!(" ({dice})")).unwrap_or_default();
        format!("{current}{max_hp}{dice}")
    };
    let regeneration = creature.regeneration.as_ref().map(|regeneration| match &regeneration.stopped_by[..] {
        [] => format!("{} HP a turn", regeneration.hp),
        types => format!("{} HP a turn, stopped by {}", regeneration.hp, names(types, " or ")),
    });
    let casting = creature.casting.as_ref().map(|casting| {
        let (dc, attack) = (casting.dc.map(|dc| format!("DC {dc}")), casting.attack.map(|to| format!("{to:+} to hit")));
        [casting.ability.map(Ability::label), dc, attack].into_iter().flatten().collect::<Vec<_>>().join(", ")
    });
    let slots = creature.slots.iter().map(u32::to_string).collect::<Vec<_>>().join(" / ");
    let facts = [
        ("AC", Some(creature.ac.unwrap_or(10).to_string())),
        ("HP", creature.max_hp.map(hp)),
        ("Speed", creature.speed.map(|speed| format!("{speed} ft"))),
        ("Initiative", creature.initiative_bonus.map(|bonus| format!("{bonus:+}"))),
        ("Vulnerable", resist(|is| matches!(is, Resistance::Vulnerable | Resistance::Both))),
        ("Resists", resist(|is| matches!(is, Resistance::Resistant | Resistance::Both | Resistance::Times(_)))),
        ("Immune", resist(|is| is == Resistance::Immune)),
        ("Cannot be", Some(names(&creature.immune, ", "))),
        ("Regenerates", regeneration),
        ("Weapon", creature.weapon.map(Id::title)),
        ("Attacks", creature.attacks.map(|attacks| attacks.to_string())),
        ("Sneak Attack", creature.sneak_attack.as_ref().map(ToString::to_string)),
        ("Spellcasting", casting),
        ("Spell slots", Some(slots)),
    ];
    facts.into_iter().filter_map(|(label, value)| Some((label, value.filter(|value| !value.is_empty())?))).collect()
}

fn sections(creature: &CreatureDef, catalog: &Catalog) -> Vec<(String, Vec<BlockEntry>)> {
    let entry = |name: String, text: &str, automated| BlockEntry {
        name,
        limits: String::new(),
        numbers: String::new(),
        text: text.into(),
        left_to_gm: String::new(),
        automated,
    };
    let feature = |own: &FeatureDef| BlockEntry {
        numbers: describe_feature(own),
        ..entry(own.name.clone(), &own.text, own.is_automated())
    };
    let mut traits: Vec<_> = creature.traits.iter().map(feature).collect();
    let unnamed = |feat: &&Id| creature.traits.iter().all(|own| Id::new(&own.name) != **feat);
    traits.extend(creature.feats.iter().filter(unnamed).map(|feat| entry(feat.title(), "", true)));

    let known = creature.knows.iter().filter_map(|id| catalog.actions.get(id));
    let (spells, others): (Vec<_>, Vec<_>) = known.partition(|action| action.spell.is_some());
    let taking = |wanted: fn(Activation) -> bool| {
        let actions = creature.actions.iter().chain(others.iter().copied());
        actions.filter(|action| wanted(action.activation())).map(|a| action(a, None)).collect()
    };
    let level = |spell: &ActionDef| match spell.spell.as_ref().map_or(0, |spell| spell.level) {
        0 => "cantrip".into(),
        level => format!("level {level}"),
    };
    let innate = creature.innate.iter().filter_map(|(id, uses)| {
        Some(action(catalog.actions.get(id)?, Some(if *uses == 0 { "at will".into() } else { format!("{uses}/day") })))
    });
    let sections: [(String, Vec<BlockEntry>); 7] = [
        ("Traits".into(), traits),
        (
            "Actions".into(),
            taking(|takes| matches!(takes, Activation::Action | Activation::Free | Activation::AfterHit)),
        ),
        ("Bonus actions".into(), taking(|takes| takes == Activation::Bonus)),
        ("Reactions".into(), taking(|takes| takes == Activation::Reaction)),
        (
            format!("Legendary actions ({} a round)", creature.legendary_actions),
            taking(|takes| matches!(takes, Activation::Legendary(_))),
        ),
        ("Lair actions".into(), taking(|takes| takes == Activation::Lair)),
        ("Spells".into(), spells.iter().map(|spell| action(spell, Some(level(spell)))).chain(innate).collect()),
    ];
    sections.into_iter().filter(|(_, entries)| !entries.is_empty()).collect()
}

fn action(action: &ActionDef, payment: Option<String>) -> BlockEntry {
    let automated = action.is_playable();
    BlockEntry {
        name: action.name.clone(),
        limits: payment.into_iter().chain(describe_limits(action)).collect::<Vec<_>>().join(", "),
        numbers: if automated { describe_action(action) } else { String::new() },
        text: action.text.clone(),
        left_to_gm: reminders(action).join(" "),
        automated,
    }
}

/// The whole block as plain text.
impl fmt::Display for StatBlock {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(formatter, "{}\n{}", self.name, self.subtitle)?;
        for (label, value) in &self.facts {
            writeln!(formatter, "{label}: {value}")?;
        }
        let ability = |row: AbilityRow| {
            let save = if row.save == row.modifier { String::new() } else { format!(", save {:+}", row.save) };
            format!("{} {} ({:+}{save})", row.ability.label(), row.score, row.modifier)
        };
        formatter.write_str(&self.abilities.map(ability).join("  "))?;
        for line in self.notes.lines() {
            write!(formatter, "\n{line}")?;
        }
        for (title, entries) in &self.sections {
            write!(formatter, "\n{title}")?;
            entries.iter().try_for_each(|entry| write!(formatter, "\n  {entry}"))?;
        }
        Ok(())
    }
}

impl fmt::Display for BlockEntry {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.name)?;
        let parts = [
            (" (", self.limits.as_str(), ")"),
            (": ", &self.numbers, ""),
            (" [", if self.automated { "" } else { "not automated" }, "]"),
            ("\n    ", &self.text.replace('\n', "\n    "), ""),
            ("\n    Left to the GM: ", &self.left_to_gm, ""),
        ];
        let mut said = parts.into_iter().filter(|(_, text, _)| !text.is_empty());
        said.try_for_each(|(before, text, after)| write!(formatter, "{before}{text}{after}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::load::{bestiary, builtin};

    #[test]
    fn a_block_shows_its_numbers() {
        let text = stat_block(&bestiary()[&Id::new("lich")], builtin()).to_string();
        for line in [
            "Medium undead · CR 21 (33000 XP)",
            "HP: 135 (18d8+54)",
            "Immune: poison; bludgeoning, piercing, slashing (nonmagical)",
            "CON 16 (+3, save +10)",
            "Rejuvenation",
            "Legendary actions (3 a round)",
            "Frightening Gaze (range 10 ft, costs 2): WIS DC 18 or frightened for 1 min (save ends), once for each creature",
            "Fireball (level 3, range 150 ft): 20 ft radius · DEX save or 8d6 fire (half on a success)",
        ] {
            assert!(text.contains(line), "{line} is not in\n{text}");
        }
    }
}
