//! Stat blocks copied from a PDF, a web page or Markdown, in the 2014 or the 2024 layout.

use super::{
    block::{Feature, Section, StatBlock},
    found::Imported,
    limits,
    markdown::{self, Line, Mark},
    prose::opens_with_a_roll,
    scores,
    text::{excerpt, group, is_title, number_in, one_line, pattern, plain},
};
use crate::data::schema::Resistance;

/// `None` if the text holds no stat block.
pub fn read(text: &str) -> Option<Result<Imported, String>> {
    let lines = if markdown::is_markdown(text) { markdown::lines(text) } else { plain_lines(text) };
    let starts = starts(&lines);
    let mut imported = Imported::default();
    if let Some(skipped) =
        lines[..*starts.first()?].iter().find(|line| matches!(line.mark, Mark::Plain | Mark::Bold(_)))
    {
        let skipped = excerpt(&skipped.text);
        imported.warnings.push(format!("the text before the first stat block was left out: '{skipped}'"));
    }
    if let Err(cause) = limits::records(starts.len()) {
        return Some(Err(cause));
    }
    let ends = starts.iter().skip(1).copied().chain([lines.len()]);
    for (number, (start, end)) in (1..).zip(starts.iter().zip(ends)) {
        let lines = &lines[*start..end];
        let name = lines.first().map(|line| &line.text).filter(|text| !is_kind(text) && !is_statistic(text));
        let rest = &lines[usize::from(name.is_some())..];
        let name = name.map(|name| ordinary_case(name)).unwrap_or_default();
        imported.add(&name, || format!("stat block {number}"), read_block(StatBlock::named(&name), rest));
    }
    Some(Ok(imported))
}

fn plain_lines(text: &str) -> Vec<Line> {
    let bare = |line: &str| {
        let line = line.trim_end_matches('\\').replace('|', " ").replace("::", " ");
        one_line(line.trim_start_matches(['>', '#', ' ', '•', '_']).trim_start_matches("- "))
    };
    let is_text = |line: &String| line.contains(char::is_alphanumeric) && !line.starts_with("```");
    plain(text).lines().map(bare).filter(is_text).map(Line::plain).collect()
}

/// Bold words that open a line are a title, with or without a full stop, unless they label something else.
fn bold_title(line: &Line) -> Option<(&str, &str)> {
    let Mark::Bold(words) = &line.mark else { return None };
    let title = words.trim_end_matches(['.', ':', ' ']);
    let lower = title.to_ascii_lowercase();
    let is_label = label().find(&lower).is_some_and(|label| label.len() == lower.len())
        || pattern!(
            "^(?:(?:<ability>|hit|miss|trigger|response)$|(?:first |second )?failure|success|cantrips|at will|[0-9])"
        )
        .is_match(&lower)
        || opens_with_a_roll(&line.text);
    if is_label || title.is_empty() || title.len() > 120 {
        return None;
    }
    // Its limits may stand just outside the bold type.
    let limits = pattern!(r"^ ?\([^()]*\)[.:]").find(&line.text[title.len()..]).map_or(0, |limits| limits.len() - 1);
    let (title, text) = line.text.split_at(title.len() + limits);
    Some((title, text.trim_start_matches(['.', ':', ' '])))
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
fn starts(lines: &[Line]) -> Vec<usize> {
    let mut starts: Vec<usize> = Vec::new();
    let mut last_statistic: Option<usize> = None;
    for at in (0..lines.len()).filter(|at| is_statistic(&lines[*at].text)) {
        let kind = (at.saturating_sub(3)..at).rev().find(|above| is_kind(&lines[*above].text));
        let same_block = last_statistic.is_some_and(|last| at - last <= 4 && kind.is_none_or(|kind| kind < last));
        // A wrapped line of prose may start with "AC 10" too.
        let titled = at == 0 || starts.is_empty() || is_title(&lines[at - 1].text);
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

fn read_block(mut block: StatBlock, lines: &[Line]) -> Result<StatBlock, String> {
    let lines = &close_brackets(lines);
    let is_challenge = |line: &Line| pattern!("(?i)^(?:challenge|cr):? ").is_match(&line.text);
    let challenge = lines.iter().position(is_challenge).unwrap_or(0);
    let heading = lines.iter().position(|line| section(&line.text).is_some()).unwrap_or(lines.len());
    let from = if challenge < heading { challenge } else { 0 };
    let ends_statistics = |at: &usize| {
        let line = &lines[*at];
        let is_statistic = |title: &str| label().is_match(&title.to_ascii_lowercase());
        matches!(line.mark, Mark::Heading(_) | Mark::End) && is_challenge(&lines[from])
            || bold_title(line)
                .or_else(|| split_title(&line.text))
                .is_some_and(|(title, text)| !text.is_empty() && !is_statistic(title))
    };
    let body = (from..heading).find(ends_statistics).unwrap_or(heading);
    let statistics: Vec<_> = lines[..body].iter().map(|line| &*line.text).collect();
    read_statistics(&mut block, &statistics.join("\n"))?;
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
    let text = scores::take(block, text);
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
        match name.trim_start_matches("damage ") {
            "armor class" | "armour class" | "ac" => block.read_armor(value)?,
            "hit points" | "hp" => block.read_hit_points(value)?,
            "senses" => block.read_senses(value),
            "skills" => block.read_skills(value),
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
fn close_brackets(lines: &[Line]) -> Vec<Line> {
    let mut closed: Vec<Line> = Vec::new();
    for line in lines {
        let closes = line.mark == Mark::Plain && line.text.contains(')');
        match closed.last_mut().map(|last| &mut last.text) {
            Some(last) if closes && last.len() < 200 && last.rfind('(') > last.rfind(')') => {
                continue_line(last, &line.text)
            }
            _ => closed.push(line.clone()),
        }
    }
    closed
}

fn read_features(block: &mut StatBlock, lines: &[Line]) {
    // Where titles are bold, a plain line is one only if a roll follows it.
    let has_bold_titles = lines.iter().any(|line| section(&line.text).is_none() && bold_title(line).is_some());
    // No section is current under a heading that belongs to the text around the stat block.
    let (mut current, mut depth, mut is_mythic) = (Some(Section::Traits), u8::MAX, false);
    let mut open = false;
    let (mut loose, mut outside) = (String::new(), None);
    for line in lines {
        let heading = if let Mark::Heading(depth) = line.mark { Some(depth) } else { None };
        if let Some(next) = section(&line.text) {
            (current, depth, open) = (Some(next), heading.unwrap_or(u8::MAX), false);
            is_mythic = line.text.to_ascii_lowercase().starts_with('m');
            continue;
        }
        if line.mark == Mark::End || heading.is_some_and(|own| own <= depth) {
            (current, open) = (None, false);
            continue;
        }
        // A quotation that a blank line broke in two goes on with a roll.
        let goes_on = || bold_title(line).is_some_and(|(_, text)| opens_with_a_roll(text)).then_some(Section::Actions);
        let Some(section) = current.or_else(goes_on) else {
            outside = outside.or(Some(&line.text).filter(|_| heading.is_none()));
            continue;
        };
        let last = block.features.last_mut().filter(|_| open);
        let after_paragraph = !has_bold_titles && last.as_ref().is_none_or(|last| is_complete(last));
        let titled = heading.map(|_| (&*line.text, "")).or_else(|| bold_title(line));
        let titled =
            titled.or_else(|| split_title(&line.text).filter(|(_, text)| after_paragraph || opens_with_a_roll(text)));
        match (titled, last) {
            (Some((title, _)), None) if title.to_ascii_lowercase().starts_with("legendary action uses") => {
                continue_line(&mut block.legendary_intro, &line.text);
            }
            (Some((title, text)), _) => {
                block.features.push(Feature { is_mythic, ..Feature::new(section, title, text) });
                open = true;
            }
            (None, Some(last)) => continue_line(&mut last.text, &line.text),
            (None, None) if section == Section::Legendary => continue_line(&mut block.legendary_intro, &line.text),
            (None, None) => continue_line(&mut loose, &line.text),
        }
    }
    if !loose.is_empty() {
        block.not_understood("Text", &loose);
    }
    if let Some(text) = outside {
        block.warnings.push(format!("the text after its stat block was left out: '{}'", excerpt(text)));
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
