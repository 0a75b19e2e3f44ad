//! The table of ability scores, in each of the layouts that stat blocks give it.

use super::{block::StatBlock, text::pattern};
use crate::data::schema::Ability;

/// Reads the table, and returns the text without it.
pub fn take(block: &mut StatBlock, text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let table = pattern!(
        r"(?m)^(?:(?:mod|modifier|save|score|ability|stat)\s+)*(?:s ?tr|strength)\b",
        r"(?:[\s0-9()+:,/-]|\b(?:<ability>|d ex|c on|i nt|w is|c ha|mods?|modifiers?|save|scores?|ability|stat)\b",
        r"|\b(?:saves|saving throws?):?(?:\s+[+-]?[0-9]+){6})*",
    );
    let Some(table) = table.find(&lower) else { return text.to_owned() };
    let written = text[table.range()].replace('\n', " ");
    match rows(table.as_str()) {
        Some(rows) => {
            for Row { ability, score, modifier, save } in rows {
                block.scores[ability as usize] = Some(score);
                block.saves.extend(save.map(|save| (ability, save)));
                if let Some(modifier) = modifier.filter(|modifier| *modifier != Ability::modifier(score)) {
                    let name = ability.label();
                    block
                        .warnings
                        .push(format!("its {name} of {score} has no modifier of {modifier:+}; the score counts"));
                }
            }
        }
        None => block.not_understood("Abilities", &written),
    }
    format!("{}\n{}", &text[..table.start()], &text[table.end()..])
}

struct Row {
    ability: Ability,
    score: i32,
    modifier: Option<i32>,
    save: Option<i32>,
}

fn rows(table: &str) -> Option<Vec<Row>> {
    let cells = pattern!(r"\b([sdciw]) ([a-z]{2})\b").replace_all(table, "$1$2");
    let cells = pattern!(r"\([^()]*\)").replace_all(&cells, " ");
    let names = pattern!(r"\b<ability>\b").find_iter(&cells).filter_map(|name| name.as_str()[..3].parse().ok());
    let names: Vec<Ability> = names.collect();
    let numbers: Vec<&str> = pattern!("(?:[+-] ?)?[0-9]{1,6}").find_iter(&cells).map(|found| found.as_str()).collect();
    if !Ability::ALL.iter().all(|name| names.contains(name))
        || names.len() != 6
        || !matches!(numbers.len(), 6 | 12 | 18)
    {
        return None;
    }
    // Each has its score, then perhaps its modifier, then perhaps its save: side by side, or in a row of their own.
    let each = numbers.len() / 6;
    let is_score = |number: &str| !number.starts_with(['+', '-']);
    let in_rows = numbers[..6].iter().all(|number| is_score(number));
    let second_is_save = each == 2 && cells.contains("sav") && !cells.contains("mod");
    let row = |(index, ability): (usize, Ability)| {
        let cell = |kind: usize| numbers[if in_rows { kind * 6 + index } else { index * each + kind }];
        let number = |kind: usize| (kind < each).then(|| cell(kind).replace(' ', "").parse::<i32>().ok()).flatten();
        let (modifier, save) = if second_is_save { (None, number(1)) } else { (number(1), number(2)) };
        Some(Row { ability, score: number(0).filter(|_| is_score(cell(0)))?, modifier, save })
    };
    names.into_iter().enumerate().map(row).collect()
}
