//! Actors of Foundry VTT's dnd5e system: monsters and characters, with items of the old kind or with activities.

mod actor;
mod enrichers;
mod item;

use self::{actor::Actor, item::Item};
use crate::data::{
    import::{
        block::{Feature, Section, StatBlock},
        character::{full_caster_slots, take_classes},
        record::Record,
        text::{flat, pattern},
        wording::{self, SENSES, SKILLS, SPEEDS, SpellList, distances},
    },
    load::builtin,
    schema::{Ability, Kind, Resistance},
};

/// Before Foundry 10, `system` was called `data`.
fn system(record: Record<'_>) -> Option<Record<'_>> {
    record.get("system").or_else(|| record.get("data"))
}

pub fn is_creature(record: Record) -> bool {
    system(record).is_some_and(|system| system.at("attributes.hp").is_some())
}

pub fn read(mut block: StatBlock, record: Record) -> Result<StatBlock, String> {
    let system = system(record).ok_or("it has no data")?;
    let items: Vec<_> =
        record.items("items").into_iter().filter_map(|item| Some((item, self::system(item)?))).collect();
    for ability in Ability::ALL {
        let score = system.at(&format!("abilities.{ability}"));
        block.scores[*ability as usize] = score.map_or(Ok(None), |score| score.number("value"))?;
    }
    let of_kind = |kind: &'static str| items.iter().filter(move |(item, _)| item.text("type") == kind);
    match record.text("type").as_str() {
        "character" => {
            (block.creature.kind, block.creature.full_sheet, block.lists_spells) = (Kind::Player, true, true);
            let mut classes: Vec<_> = of_kind("class").collect();
            classes.sort_by_key(|(class, _)| class.text("_id") != system.text_at("details.originalClass"));
            let levels =
                classes.iter().map(|(class, data)| (class.as_text(), data.int("levels").map(i32::unsigned_abs)));
            take_classes(&mut block, levels.collect());
            of_kind("subclass").for_each(|(subclass, _)| block.note("Subclass", &subclass.as_text()));
            of_kind("race").for_each(|(race, _)| block.note("Species", &race.as_text()));
        }
        "npc" => block.read_challenge(&system.text_at("details.cr")),
        other => return Err(format!("it is a {}, not a monster or a character", flat(other))),
    }
    let actor = Actor::new(&block, record, system, &items);
    let race = of_kind("race").next().map(|(_, race)| *race);
    let kind = system.at("details.type").or_else(|| race?.get("type"));
    let size = match system.text_at("traits.size").as_str() {
        "sm" => "Small".into(),
        "med" => "Medium".into(),
        "lg" => "Large".into(),
        "grg" => "Gargantuan".into(),
        other => other.to_owned(),
    };
    let word = |field: &str| kind.map(|kind| kind.text(field)).unwrap_or_default();
    let name = if kind.is_some_and(|kind| kind.0.is_string()) { system.text_at("details.type") } else { word("value") };
    block.read_kind_of(&size, &name, &word("subtype"), &system.text_at("details.alignment"));
    actor.read_health(&mut block)?;
    actor.read_armor(&mut block);
    // What a character leaves unset, its species gives.
    let ranges = |table: &str, kinds: &[&str]| {
        let part = |field: &str| {
            let of = |owner: Record<'_>| {
                let found = owner.get(field).or_else(|| owner.get("ranges")?.get(field));
                found.map(Record::as_text).filter(|text| !text.is_empty())
            };
            let own = system.get("attributes").and_then(|all| all.get(table)).and_then(of);
            own.or_else(|| of(race?.get(table)?)).unwrap_or_default()
        };
        let unit = Some(part("units")).filter(|unit| !unit.is_empty() && unit != "ft").unwrap_or("ft.".into());
        distances(kinds.iter().copied(), &unit, part) + if part("hover") == "true" { " (hover)" } else { "" }
    };
    block.read_speed(&ranges("movement", &SPEEDS));
    read_bonuses(&mut block, &actor, &ranges("senses", &SENSES));
    read_defences(&mut block, system);
    for (field, count) in [("legact", &mut block.legendary_actions), ("legres", &mut block.legendary_resistances)] {
        *count = system.at(&format!("resources.{field}")).and_then(|it| it.int("max")).map(i32::unsigned_abs);
    }
    let has_spells = read_spells(&mut block, &actor);
    for (item, data) in &items {
        let (name, kind) = (item.as_text(), item.text("type"));
        let is_player = block.creature.kind == Kind::Player;
        match kind.as_str() {
            "feat" if has_spells && pattern!("(?i)spellcasting|pact magic").is_match(&name) => {}
            "feat" if is_player => block.named_features.push(name),
            "feat" | "weapon" => {
                let feature = Item::new(&actor, *item, *data).feature(&mut block, is_player);
                keep(&mut block, feature);
            }
            _ => {}
        }
    }
    actor.name_effects(&mut block);
    Ok(block)
}

/// Some items only open a section of the stat block.
fn keep(block: &mut StatBlock, feature: Feature) {
    match feature.title.to_lowercase().as_str() {
        "legendary actions" => block.legendary_intro = feature.text,
        "regional effects" => block.note("Regional effects", &feature.text),
        "lair actions" if feature.section == Section::Traits => block.note("Lair actions", &feature.text),
        _ => block.features.push(feature),
    }
}

/// Saves, skills, senses and initiative.
fn read_bonuses(block: &mut StatBlock, actor: &Actor, senses: &str) {
    const KEYS: [&str; 18] = [
        "acr", "ani", "arc", "ath", "dec", "his", "ins", "itm", "inv", "med", "nat", "prc", "prf", "per", "rel", "slt",
        "ste", "sur",
    ];
    let trained = |path: &str| {
        let times = actor.system.text_at(path).parse::<f64>().unwrap_or(0.0).clamp(0.0, 2.0);
        (times * f64::from(actor.proficiency)) as i32
    };
    for ability in Ability::ALL {
        let extra = actor.bonus(block, &format!("abilities.{ability}.bonuses.save"))
            + actor.bonus(block, "bonuses.abilities.save");
        let bonus = block.modifier(*ability) + trained(&format!("abilities.{ability}.proficient")) + extra;
        block.saves.insert(*ability, bonus);
    }
    let (mut skills, mut passive) = (Vec::new(), None);
    for (key, (name, ability)) in KEYS.into_iter().zip(SKILLS) {
        let added =
            trained(&format!("skills.{key}.value")) + actor.bonus(block, &format!("skills.{key}.bonuses.check"));
        let bonus = block.modifier(ability) + added;
        skills.extend((added != 0).then(|| format!("{name} {bonus:+}")));
        passive = passive.or((key == "prc").then_some(10 + bonus));
    }
    block.read_skills(&skills.join(", "));
    block.read_senses_with(senses, passive);
    let ability = actor.system.text_at("attributes.init.ability").parse().unwrap_or(Ability::Dex);
    block.initiative = Some(block.modifier(ability) + actor.bonus(block, "attributes.init.bonus"));
    if actor.record.text_at("flags.dnd5e.initiativeAdv") == "true"
        || actor.system.text_at("attributes.init.roll.mode") == "1"
    {
        block.read_initiative_roll("advantage");
    }
}

fn read_defences(block: &mut StatBlock, system: Record) {
    let Some(traits) = system.get("traits") else { return };
    let listed = |field: &str| {
        let parts = [traits.text_at(&format!("{field}.value")), traits.text_at(&format!("{field}.custom"))];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("; ")
    };
    for (field, is) in [("dv", Resistance::Vulnerable), ("dr", Resistance::Resistant), ("di", Resistance::Immune)] {
        let bypasses = traits.text_at(&format!("{field}.bypasses"));
        let metals = [("sil", "silvered"), ("ada", "adamantine")].into_iter().filter(|(key, _)| bypasses.contains(key));
        let metals: String = metals.map(|(_, metal)| format!(" that aren't {metal}")).collect();
        let limit = if bypasses.is_empty() { String::new() } else { format!(" from nonmagical attacks{metals}") };
        for name in listed(field).split([',', ';']).map(str::trim) {
            let phrase = match name {
                "physical" => "bludgeoning, piercing and slashing from nonmagical attacks".into(),
                "bludgeoning" | "piercing" | "slashing" => format!("{name}{limit}"),
                _ if traits.text_at(&format!("{field}.custom")).contains(name) => continue,
                _ => name.to_owned(),
            };
            block.damage_lines.push((is, phrase));
        }
        block.damage_lines.push((is, traits.text_at(&format!("{field}.custom"))));
    }
    block.condition_immunities = listed("ci");
    block.note("Languages", &listed("languages"));
}

/// True if it has any.
fn read_spells(block: &mut StatBlock, actor: &Actor) -> bool {
    let mut list = SpellList::default();
    for (item, data) in actor.items.iter().filter(|(item, _)| item.text("type") == "spell") {
        let (name, level) = (item.as_text(), data.int("level").map(i32::unsigned_abs));
        // A spell that a feature casts names that feature's activity, which has its uses.
        let cast_by = item.text_at("flags.dnd5e.cachedFor");
        let activity =
            cast_by.rsplit('.').next().filter(|id| !id.is_empty()).and_then(|id| {
                actor.items.iter().find_map(|(_, data)| Some((*data, data.get("activities")?.get(id)?)))
            });
        let uses = |owner: Record| owner.text_at("uses.max").parse::<u32>().ok();
        let mode = data.at("preparation.mode").or_else(|| data.get("method")).map(Record::as_text).unwrap_or_default();
        let idle =
            data.text_at("preparation.prepared") == "false" && mode == "prepared" || data.text("prepared") == "0";
        match (activity, mode.as_str()) {
            (Some((feature, activity)), _) => list.add_innate(&name, uses(activity).or(uses(feature)).unwrap_or(0)),
            (None, "atwill" | "innate") => list.add_innate(&name, uses(*data).unwrap_or(0)),
            _ if idle && mode != "pact" && level != Some(0) && block.creature.kind == Kind::Player => {}
            _ => list.add(&name, level),
        }
    }
    let caster = actor.system.at("details.spellLevel").or_else(|| actor.system.at("attributes.spell.level"));
    let caster = caster.and_then(|level| level.as_text().parse().ok()).filter(|level| (1..=30).contains(level));
    let usual = full_caster_slots(caster.unwrap_or(0), builtin());
    let slots = |level: usize| {
        let own = actor.system.at(&format!("spells.spell{level}"));
        let stated = |field| own.and_then(|own| own.int(field)).map(i32::unsigned_abs);
        // `value` is what is left, which is all that a monster with no caster level states.
        let left = stated("value").filter(|_| block.creature.kind != Kind::Player);
        stated("override").or(usual.get(level - 1).copied()).or(left).unwrap_or(0)
    };
    list.slots = (1..=9).map(slots).collect();
    let level = caster.map(|level| format!("It is a {}-level spellcaster. ", wording::ordinal(level)));
    let numbers = actor.casting.map(|ability| {
        let base = block.modifier(ability) + actor.proficiency;
        wording::casting(ability, 8 + base + actor.bonus(block, "bonuses.spell.dc"), base)
    });
    list.give_to(block, &(level.unwrap_or_default() + &numbers.unwrap_or_default()));
    !list.is_empty()
}
