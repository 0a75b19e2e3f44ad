//! The rows for all of a stat block but its actions.

use std::{collections::BTreeMap, fmt::Display, str::FromStr};

use super::row::{Row, Value, parse, parse_list, parse_optional, spell, spell_ids, spell_list};
use crate::{
    data::schema::{Ability, Against, CREATURE_TYPES, Casting, CreatureDef, FeatureDef, ResistDef, Resistance, Size},
    gui::picker::Stock,
    units::Id,
};

fn optional<T: FromStr<Err: Display> + Display + 'static>(
    label: &str,
    def: &mut CreatureDef,
    field: fn(&mut CreatureDef) -> &mut Option<T>,
) -> Value {
    Value::new(label, spell(field(def).as_ref()), move |def, text| {
        parse_optional(text).map(|value| *field(def) = value)
    })
}

fn count(label: &str, def: &mut CreatureDef, field: fn(&mut CreatureDef) -> &mut u32) -> Value {
    let text = spell(Some(*field(def)).filter(|count| *count > 0));
    Value::new(label, text, move |def, text| parse_optional(text).map(|count| *field(def) = count.unwrap_or(0)))
}

fn ids(label: &str, def: &mut CreatureDef, field: fn(&mut CreatureDef) -> &mut Vec<Id>, stock: Stock) -> Value {
    Value::new(label, spell_ids(&*field(def)), move |def, text| parse_list(text).map(|ids| *field(def) = ids))
        .some_of(stock)
}

/// `dex +5, wis +2`.
fn bonuses<K: FromStr<Err: Display> + Display + Ord + 'static>(
    label: &str,
    def: &mut CreatureDef,
    field: fn(&mut CreatureDef) -> &mut BTreeMap<K, i32>,
) -> Value {
    let text = spell_list(field(def).iter().map(|(key, bonus)| format!("{key} {bonus:+}").replace('_', " ")));
    let entry = |item: &String| {
        let (key, bonus) =
            item.split_at(item.find(['+', '-']).ok_or_else(|| format!("'{item}' lacks its bonus, as in {item} +3"))?);
        Ok((parse(key)?, parse(bonus)?))
    };
    Value::new(label, text, move |def, text| {
        parse_list(text)?.iter().map(entry).collect::<Result<_, String>>().map(|all| *field(def) = all)
    })
}

fn resistances(label: &str, def: &CreatureDef, is: Resistance, against: Against) -> Value {
    let is_own = move |entry: &ResistDef| (entry.is, entry.against) == (is, against);
    let text = spell_ids(def.resist.iter().filter(|entry| is_own(entry)).flat_map(|entry| &entry.to));
    let write = move |def: &mut CreatureDef, text: &str| {
        let to: Vec<Id> = parse_list(text)?;
        def.resist.retain(|entry| !is_own(entry));
        def.resist.extend((!to.is_empty()).then_some(ResistDef { to, is, against }));
        Ok(())
    };
    Value::new(label, text, write).some_of(Stock::DamageTypes)
}

fn casting(label: &str, def: &mut CreatureDef, field: fn(&mut Casting) -> &mut Option<i32>) -> Value {
    let text = spell(def.casting.as_mut().and_then(|casting| *field(casting)));
    Value::new(label, text, move |def, text| {
        parse_optional(text).map(|value| *field(def.casting.get_or_insert_default()) = value)
    })
}

pub fn rows(def: &CreatureDef) -> Vec<Row> {
    let def = &mut def.clone();
    let basics = vec![
        Value::new("Name", def.name.clone(), |def, text| parse(text).map(|name| def.name = name)),
        Value::new("Size", def.size.to_string(), |def, text| parse(text).map(|size| def.size = size))
            .one_of(Stock::Words(Size::WORDS)),
        optional("Type", def, |def| &mut def.creature_type).one_of(Stock::Words(CREATURE_TYPES)),
        optional("CR", def, |def| &mut def.cr),
        optional("AC", def, |def| &mut def.ac),
        optional("Hit points", def, |def| &mut def.max_hp),
        optional("Hit dice", def, |def| &mut def.hit_dice),
        optional("Speed", def, |def| &mut def.speed),
        optional("Flying speed", def, |def| &mut def.fly_speed),
    ];
    let score = |ability: &Ability| {
        let (index, label) = (*ability as usize, ability.label());
        let write = move |def: &mut CreatureDef, text: &str| {
            parse(text).map(|score| def.abilities.get_or_insert([10; 6])[index] = score)
        };
        Value::new(&label, spell(def.abilities.map(|scores| scores[index])), write)
    };
    let mut scores: Vec<_> = Ability::ALL.iter().map(score).collect();
    scores.push(bonuses("Saving throws", def, |def| &mut def.saves).hinted("dex +5, wis +2"));
    scores.push(bonuses("Skills", def, |def| &mut def.skills).hinted("stealth +6"));
    let defences = vec![
        resistances("Resists", def, Resistance::Resistant, Against::All),
        resistances("Resists, if not magical", def, Resistance::Resistant, Against::Nonmagical),
        resistances("Immune to", def, Resistance::Immune, Against::All),
        resistances("Vulnerable to", def, Resistance::Vulnerable, Against::All),
        ids("Cannot be", def, |def| &mut def.immune, Stock::Conditions),
    ];
    let powers = vec![
        ids("Traits with rules", def, |def| &mut def.feats, Stock::Features),
        ids("Spells and reactions", def, |def| &mut def.knows, Stock::Actions),
        Value::new("Spell slots", spell_list(&def.slots), |def, text| parse_list(text).map(|slots| def.slots = slots))
            .hinted("4, 3, 2"),
        casting("Spell save DC", def, |casting| &mut casting.dc),
        casting("Spell attack bonus", def, |casting| &mut casting.attack),
        count("Legendary actions", def, |def| &mut def.legendary_actions),
        count("Legendary resistances", def, |def| &mut def.legendary_resistances),
        optional("Class", def, |def| &mut def.class).one_of(Stock::Classes),
        optional("Level", def, |def| &mut def.level),
        optional("Weapon", def, |def| &mut def.weapon).one_of(Stock::Weapons),
    ];
    let mut rows: Vec<_> = basics.into_iter().map(Row::Value).collect();
    for (title, values) in [("Abilities", scores), ("Defences", defences), ("From the library", powers)] {
        rows.push(Row::Heading(title.into(), None));
        rows.extend(values.into_iter().map(Row::Value));
    }
    rows
}

pub fn trait_rows(index: usize, own: &FeatureDef) -> [Row; 3] {
    let name = Value::new("Its name", own.name.clone(), move |def, text| {
        parse(text).map(|name| def.traits[index].name = name)
    });
    let text = Value::new("Its words", own.text.clone(), move |def, text| {
        parse(text).map(|text| def.traits[index].text = text)
    });
    [
        Row::Heading(own.name.clone(), Some(Box::new(move |def| drop(def.traits.remove(index))))),
        Row::Value(name),
        Row::Value(text),
    ]
}
