//! Stat blocks copied from a PDF, a web page or Markdown, in the 2014 or the 2024 layout.

use super::{
    Imported,
    block::{Feature, Section, StatBlock},
    prose::opens_with_a_roll,
    text::{excerpt, group, is_title, number_in, pattern, plain},
};
use crate::data::schema::{Ability, Resistance};

/// `None` if the text holds no stat block.
pub fn read(text: &str) -> Option<Imported> {
    let text = plain(&pattern!(r"(?m)^([ >]*)\*\*\*?([^*\n]{1,80}?)[.:]?\*\*\*?[.:]? ").replace_all(text, mark_title));
    let bare = |line: &str| {
        let line = line.trim_end_matches('\\').replace('|', " ");
        let line = line.trim_start_matches(['>', '#', ' ', '•', '_']).trim_start_matches("- ");
        let rule =
            !line.contains(char::is_alphanumeric) || pattern!(r"^(?:\{\{.*|```.*|\\column|\\page)$").is_match(line);
        if rule { String::new() } else { line.replace("::", " ").split_whitespace().collect::<Vec<_>>().join(" ") }
    };
    let lines: Vec<String> = text.lines().map(bare).filter(|line| !line.is_empty()).collect();
    let starts = starts(&lines);
    let mut imported = Imported::default();
    if let Some(skipped) = lines[..*starts.first()?].first() {
        imported.warnings.push(format!("the text before the first stat block was left out: '{}'", excerpt(skipped)));
    }
    let ends = starts.iter().skip(1).copied().chain([lines.len()]);
    for (number, (start, end)) in (1..).zip(starts.iter().zip(ends)) {
        let lines = &lines[*start..end];
        let named = !is_kind(&lines[0]) && !is_statistic(&lines[0]);
        let name = if named { ordinary_case(&lines[0]) } else { String::new() };
        let block = read_block(StatBlock::named(&name), &lines[usize::from(named)..]);
        imported.add(&name, || format!("stat block {number}"), block);
    }
    Some(imported)
}

/// Bold words that open a line are a title, with or without a full stop, unless they label a statistic.
fn mark_title(found: &regex::Captures) -> String {
    let lower = group(found, 2).to_ascii_lowercase();
    let is_label = label().find(&lower).is_some_and(|label| label.len() == lower.len())
        || pattern!("^(?:<ability>$|hit$|failure|success|cantrips|at will|[0-9])").is_match(&lower);
    if is_label { group(found, 0).to_owned() } else { format!("{}{}. ", group(found, 1), group(found, 2)) }
}

/// `Small humanoid (goblinoid), neutral evil`, but not the names `Giant Rat` or `Huge Polar Bear`.
fn is_kind(line: &str) -> bool {
    let lower = line.to_ascii_lowercase();
    pattern!("^<size> ").is_match(&lower)
        && (lower.contains(',') || super::prose::creature_types(&lower).len() == 1 && lower.split(' ').count() == 2)
}

fn is_statistic(line: &str) -> bool {
    pattern!("(?i)^(?:armou?r class|ac|hit points|hp):? ?[0-9]").is_match(line)
}

/// The first line of each stat block: its name, above its size and type and its AC.
fn starts(lines: &[String]) -> Vec<usize> {
    let mut starts: Vec<usize> = Vec::new();
    let mut last_statistic: Option<usize> = None;
    for at in (0..lines.len()).filter(|at| is_statistic(&lines[*at])) {
        let kind = (at.saturating_sub(3)..at).rev().find(|above| is_kind(&lines[*above]));
        let same_block = last_statistic.is_some_and(|last| at - last <= 4 && kind.is_none_or(|kind| kind < last));
        // A wrapped line of prose may start with "AC 10" too.
        let titled = at == 0 || starts.is_empty() || is_title(&lines[at - 1]);
        if !same_block && (kind.is_some() || titled) {
            let start = kind.unwrap_or(at).saturating_sub(1);
            starts.push(start.max(last_statistic.map_or(0, |last| last + 1)));
        }
        last_statistic = Some(at);
    }
    starts
}

/// `GIANT RAT` as `Giant Rat`.
fn ordinary_case(name: &str) -> String {
    if name.contains(char::is_lowercase) { name.to_owned() } else { crate::units::Id::new(name).title() }
}

fn read_block(mut block: StatBlock, lines: &[String]) -> Result<StatBlock, String> {
    let lines = &close_brackets(lines);
    let is_challenge = |line: &String| pattern!("(?i)^(?:challenge|cr):? ").is_match(line);
    let challenge = lines.iter().position(is_challenge).unwrap_or(0);
    let heading = lines.iter().position(|line| section(line).is_some()).unwrap_or(lines.len());
    let from = if challenge < heading { challenge } else { 0 };
    let is_feature = |at: &usize| {
        split_title(&lines[*at])
            .is_some_and(|(title, text)| !text.is_empty() && !label().is_match(&title.to_ascii_lowercase()))
    };
    let body = (from..heading).find(is_feature).unwrap_or(heading);
    read_statistics(&mut block, &lines[..body].join("\n"))?;
    read_features(&mut block, &lines[body..]);
    Ok(block)
}

/// The labels that may share a line stand in the second group.
fn label() -> &'static regex::Regex {
    pattern!(
        r"(?m)^(armou?r class|ac|hit points|hp|speed|saving throws|saves|skills|(?:damage )?vulnerabilit(?:y|ies)",
        r"|(?:damage )?resistances?|(?:damage |condition )?immunit(?:y|ies)|gear|senses|languages|challenge(?: rating)?",
        r"|cr|proficiency bonus|initiative|habitat|treasure)\b:?| (initiative|proficiency bonus|hp|hit points|speed):? ",
    )
}

fn read_statistics(block: &mut StatBlock, text: &str) -> Result<(), String> {
    let text = take_abilities(block, text);
    let lower = text.to_ascii_lowercase();
    let is_label = |found: &regex::Captures| {
        found.get(1).is_some()
            || lower[found.get_match().end()..].starts_with(|c: char| c.is_ascii_digit() || "+-".contains(c))
                && !pattern!("(?:walking|flying|fly|swim|climb|burrow)$").is_match(&lower[..found.get_match().start()])
    };
    let labels: Vec<_> = label().captures_iter(&lower).filter(is_label).collect();
    let first = labels.first().map_or(text.len(), |found| found.get_match().start());
    block.read_kind(text[..first].replace('\n', " ").trim());
    for (index, found) in labels.iter().enumerate() {
        let end = labels.get(index + 1).map_or(text.len(), |next| next.get_match().start());
        let value = text[found.get_match().end()..end].replace('\n', " ");
        let value = value.trim_matches([' ', ',', ';']);
        let name = group(found, 1).to_owned() + group(found, 2);
        let leading = |what: &str| {
            number_in::<i32>(
                &pattern!("([0-9]),([0-9]{3})").replace_all(value, "$1$2"),
                pattern!(r"^([0-9]+)(?:$|[ (,;])"),
            )
            .ok_or_else(|| format!("its {what} is '{}', which is not a whole number", excerpt(value)))
        };
        match name.trim_start_matches("damage ") {
            "armor class" | "armour class" | "ac" => {
                block.creature.ac = Some(leading("AC")?);
                block.note("Armor", value.trim_start_matches(char::is_numeric).trim_matches([' ', '(', ')']));
            }
            "hit points" | "hp" => {
                block.creature.max_hp = Some(leading("HP")?.into());
                block.read_hit_dice(value);
            }
            "speed" => block.read_speed(value),
            "saving throws" | "saves" => block.read_saves(value),
            "initiative" => match number_in(value, pattern!("^([+-]? ?[0-9]{1,3})")) {
                Some(bonus) => block.initiative = Some(bonus),
                None => block.not_understood("Initiative", value),
            },
            "challenge" | "challenge rating" | "cr" => {
                block.read_challenge(value.split([' ', '(']).next().unwrap_or(value))
            }
            "proficiency bonus" => {}
            line if line.starts_with("vuln") => block.damage_lines.push((Resistance::Vulnerable, value.into())),
            line if line.starts_with("resist") => block.damage_lines.push((Resistance::Resistant, value.into())),
            line if line.contains("immun") => block.damage_lines.push((Resistance::Immune, value.into())),
            other => block.note(&crate::units::Id::new(other).title(), value),
        }
    }
    Ok(())
}

/// Reads the table of abilities, by rows or by columns, and returns the text without it.
fn take_abilities(block: &mut StatBlock, text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let table = pattern!(
        r"(?m)^(?:(?:mod|save|score|ability)\s+)*(?:s ?tr|strength)\b",
        r"(?:[\s0-9()+:,/-]|\b(?:<ability>|d ex|c on|i nt|w is|c ha|mod|save|score|ability)\b)*",
    );
    let Some(table) = table.find(&lower) else { return text.to_owned() };
    let cells = pattern!(r"\b([sdciw]) ([a-z]{2})\b").replace_all(table.as_str(), "$1$2");
    let cells = pattern!(r"\([^()]*\)").replace_all(&cells, " ");
    let names = pattern!(r"\b<ability>\b").find_iter(&cells).filter_map(|name| name.as_str()[..3].parse().ok());
    let names: Vec<Ability> = names.collect();
    let numbers = pattern!("(?:[+-] ?)?[0-9]{1,6}").find_iter(&cells);
    let numbers: Vec<i32> = numbers.filter_map(|number| number.as_str().replace(' ', "").parse().ok()).collect();
    if names.len() == 6 && matches!(numbers.len(), 6 | 12 | 18) {
        // Each has its score, then perhaps its modifier, then perhaps its save.
        for (ability, numbers) in names.into_iter().zip(numbers.chunks(numbers.len() / 6)) {
            block.scores[ability as usize] = Some(numbers[0]);
            block.saves.extend(numbers.get(2).map(|save| (ability, *save)));
        }
    } else {
        block.not_understood("Abilities", &text[table.range()].replace('\n', " "));
    }
    format!("{}\n{}", &text[..table.start()], &text[table.end()..])
}

fn section(line: &str) -> Option<Section> {
    // Small capitals come out of a PDF with a space after the first letter.
    Some(match line.to_ascii_lowercase().replace([' ', ':'], "").as_str() {
        "traits" | "specialtraits" | "features" => Section::Traits,
        "actions" => Section::Actions,
        "bonusactions" => Section::BonusActions,
        "reactions" => Section::Reactions,
        "legendaryactions" | "mythicactions" => Section::Legendary,
        "lairactions" => Section::Lair,
        _ => return None,
    })
}

/// `Bite (Wolf Form Only). Melee Weapon Attack: ...` as its title and the rest.
fn split_title(line: &str) -> Option<(&str, &str)> {
    let stops = pattern!(r"[.:!?](?: |$)| (?:Melee|Ranged) ").find_iter(line).take(4);
    stops.into_iter().find_map(|stop| {
        let (title, text) = (&line[..stop.start()], line[stop.start()..].trim_start_matches(['.', ':', '!', '?', ' ']));
        let ends_a_title = stop.as_str().starts_with(['.', '!', '?']) || opens_with_a_roll(text);
        (ends_a_title && is_title(title) && !opens_with_a_roll(line)).then_some((title, text))
    })
}

/// Whether another paragraph can follow. A list of spells, and the words before a list of options, have no full stop.
fn is_complete(feature: &Feature) -> bool {
    feature.text.ends_with(['.', '!', '"', ')', ':'])
        || (feature.title.contains("pellcasting") && feature.text.contains(':'))
}

/// Joins a line that breaks inside brackets to the next, since a long title does that.
fn close_brackets(lines: &[String]) -> Vec<String> {
    let mut closed: Vec<String> = Vec::new();
    for line in lines {
        match closed.last_mut() {
            Some(last) if last.len() < 200 && last.rfind('(') > last.rfind(')') && line.contains(')') => {
                continue_line(last, line)
            }
            _ => closed.push(line.clone()),
        }
    }
    closed
}

fn read_features(block: &mut StatBlock, lines: &[String]) {
    let mut current = Section::Traits;
    let mut open = false;
    let mut loose = String::new();
    for line in lines {
        if let Some(next) = section(line) {
            (current, open) = (next, false);
            continue;
        }
        let last = block.features.last_mut().filter(|_| open);
        let after_paragraph = last.as_ref().is_none_or(|last| is_complete(last));
        let titled = split_title(line).filter(|(_, text)| after_paragraph || opens_with_a_roll(text));
        match (titled, last) {
            (Some((title, text)), _) => {
                let (title, text) = (title.to_owned(), text.to_owned());
                block.features.push(Feature { section: current, title, text, fallback: String::new() });
                open = true;
            }
            (None, Some(last)) => continue_line(&mut last.text, line),
            (None, None) if current == Section::Legendary => continue_line(&mut block.legendary_intro, line),
            (None, None) => continue_line(&mut loose, line),
        }
    }
    if !loose.is_empty() {
        block.not_understood("Text", &loose);
    }
}

/// Joins a wrapped line, mending a word that was broken across the two.
fn continue_line(text: &mut String, line: &str) {
    let broken = text.ends_with('-') && !text.ends_with(" -") && !text.ends_with("--");
    let compound = pattern!(r"(?:[0-9]|[0-9](?:st|nd|rd|th)|foot|\bnon|\bhalf|\btwo)-$").is_match(text)
        || pattern!(r"^(?:based|like|level)\b").is_match(line);
    if broken && !compound && line.starts_with(char::is_lowercase) {
        text.pop();
    } else if pattern!(r"(?i)^(?:cantrips|at will|[0-9]+/day|[1-9](?:st|nd|rd|th) level)[^:]{0,20}:").is_match(line) {
        text.push('\n');
    } else if !broken && !text.is_empty() {
        text.push(' ');
    }
    text.push_str(line);
}
