//! Reads the text of an action, in the 2014 or the 2024 wording, into an action that can be played.
//!
//! Each reader takes what it is sure of. The rest becomes a reminder to the game master.

mod aim;
mod damage;
mod effects;
mod heading;
mod parcel;
mod routine;
mod scan;
#[cfg(test)]
mod tests;

pub(super) use aim::creature_types;
pub(super) use heading::Heading;
pub(super) use routine::read_routine;

use self::{parcel::Parcel, scan::Scan};
use super::text::{flat, group, pattern, sentences};
use crate::{
    data::schema::{ActionDef, AttackRoll, Catalog, Outcome},
    units::{Feet, Id},
};

/// Fills in how `action` is aimed and what it does. Returns the text that was not understood.
pub(super) fn read_action(action: &mut ActionDef, text: &str, catalog: &Catalog) -> String {
    // Copied text often lacks the full stop before a label.
    let text = flat(text);
    let text = pattern!(r"(Line|Cone|damage|feet|\)) ((?:First )?Failure|Success):")
        .replace_all(&text, "$1. $2:")
        .into_owned();
    let parcel = read_attack(action, &text, catalog)
        .or_else(|| read_save(action, &text, catalog))
        .or_else(|| read_unopposed(action, &text, catalog));
    let Some(parcel) = parcel else { return text };
    let (does, unread) = parcel.finish();
    action.does = does;
    unread
}

/// Whether `text` opens with an attack roll or a 2024 saving throw.
pub(super) fn opens_with_a_roll(text: &str) -> bool {
    pattern!("^(?:(?:melee|ranged)[a-z ]* attack|<ability> saving throw:)").is_match(&text.to_ascii_lowercase())
}

fn read_attack<'a>(action: &mut ActionDef, text: &str, catalog: &'a Catalog) -> Option<Parcel<'a>> {
    let lower = text.to_ascii_lowercase();
    let header = pattern!(
        r"((?:(?:melee|ranged|or|weapon|spell|magical) )*)",
        r"(?:attack(?: roll)? ?[:.,] ?([+-] ?[0-9]{1,3}|[0-9]{1,3})\b(?: to hit)?|([+-] ?[0-9]{1,3}) to hit\b)",
    )
    .captures(&lower)?;
    let span = header.get(0)?.range();
    let kind = group(&header, 1);
    // A bonus in the middle of other text belongs to something else, such as the action's spells.
    if span.start > 0 && !kind.contains("melee") && !kind.contains("ranged") && !lower.starts_with("attack") {
        return None;
    }
    let bonus = format!("{}{}", group(&header, 2), group(&header, 3)).replace(' ', "").parse().ok()?;
    let after = &lower[span.end..];
    let (aim_end, hit_start) = match pattern!(r"\b(?:on a )?hit ?: ?|\. hit\.? |\bon a hit, ").find(after) {
        Some(label) => (label.start(), label.end()),
        None => damage::find(after).map(|start| (start, start))?,
    };
    action.attack = Some(AttackRoll::Bonus(bonus));
    aim::read_attack(action, kind, &after[..aim_end]);

    let mut parcel = Parcel::new(catalog);
    parcel.leave(&text[..span.start]);
    let aim = &text[span.end..span.end + aim_end];
    if let Some(proviso) = pattern!(r"\([^()]+\)").find(aim) {
        parcel.leave(proviso.as_str());
    }
    parcel.read(&sentences(&text[span.end + hit_start..]));
    Some(parcel)
}

fn read_save<'a>(action: &mut ActionDef, text: &str, catalog: &'a Catalog) -> Option<Parcel<'a>> {
    let sentences = sentences(text);
    let first = sentences.iter().position(|sentence| pattern!(r"(?i)\bdc ?[0-9]").is_match(sentence))?;
    let (opening, rest) = sentences.split_at(first);
    let mut parcel = Parcel::new(catalog);
    for sentence in opening {
        let lower = sentence.to_ascii_lowercase();
        if lower.contains("attack against") || damage::find(&lower).is_some() {
            return None;
        }
        if pattern!(r"^(?:if|when|while|trigger)\b|\b(?:moves?|provided|lasts|obscured)\b").is_match(&lower) {
            parcel.leave(sentence);
        }
    }
    let subject = parcel.read_opening_save(rest[0])?;
    let aimed = format!("{} {subject}", opening.join(" ")).to_ascii_lowercase();
    if !aim::read_spread(action, &aimed) {
        parcel.leave(&subject);
    }
    // Magic Resistance holds against it.
    if pattern!(r"\bmagical(?:ly)?\b|against this magic").is_match(&sentences[..=first].join(" ")) {
        action.tags.push(Id::new("magical"));
    }
    parcel.spare(aim::exempt_types(&aimed));
    parcel.read(&rest[1..]);
    Some(parcel)
}

/// Healing, vanishing, and damage that nobody rolls against.
fn read_unopposed<'a>(action: &mut ActionDef, text: &str, catalog: &'a Catalog) -> Option<Parcel<'a>> {
    let sentences = sentences(text);
    let touches = sentences.first()?.contains(" touches ");
    let (sentence, rest) = sentences[usize::from(touches)..].split_first()?;
    let lower = sentence.to_ascii_lowercase();
    let mut scan = Scan::new(&lower);
    let mut parcel = Parcel::new(catalog);
    if let Some(found) = scan.take(pattern!(
        r"^the ([a-z' -]+?) (?:magically )?(?:regains|gains) (?:[0-9]+ \((<dice>)\)|(<dice>|[0-9]+)) ",
        "(temporary )?hit points",
    )) {
        let amount = format!("{}{}", group(&found, 2), group(&found, 3)).parse().ok()?;
        parcel.add(if group(&found, 4).is_empty() { Outcome::Heal(amount) } else { Outcome::TempHp(amount) });
        action.range = (touches || group(&found, 1) == "target").then_some(Feet::SQUARE);
    } else if scan.take(pattern!("^the [a-z' -]+? (?:magically )?(?:turns|becomes?) invisible")).is_some() {
        parcel.add(Outcome::Effect(Id::new("invisible")));
    } else {
        let subject = scan.take(pattern!(r"^((?:one|each) [^.,]*?creature[^,]*?) takes "))?;
        let hit = damage::read(&mut scan, catalog)?;
        aim::read_spread(action, group(&subject, 1));
        parcel.add(Outcome::Damage(hit));
    }
    parcel.leave_rest(sentence, &scan);
    rest.iter().for_each(|sentence| parcel.leave(sentence));
    Some(parcel)
}
