//! What a stat block leaves unsaid about those whom its creature grapples.

use super::text::{count, flat, group, pattern};
use crate::{
    data::schema::{ActionDef, Size},
    units::{Feet, known},
};

/// A limb that holds one creature cannot strike another. SRD 5.2 says so once, for every mouth and coil.
pub fn limit_to_its_limbs(action: &mut ActionDef) {
    let text = flat(&action.text).to_ascii_lowercase();
    let stated = pattern!(r"escape dc [0-9]+\) from one of ([a-z]+) ").captures(&text);
    let is_single = (pattern!("(?i)^(?:bite|beak|constrict|tail|tongue)$").is_match(&action.name)
        && text.contains("has the grappled condition"))
        || pattern!(r"escape dc [0-9]+\) from (?:all|both) ").is_match(&text);
    let limbs = stated.and_then(|found| count(group(&found, 1))).or(is_single.then_some(1));
    if let Some(limbs) = limbs.filter(|_| action.needs.target.is_none()) {
        action.needs.target = format!("held or count(held and it has grappled) < {limbs}").parse().ok();
    }
}

/// `one Medium or smaller creature`.
pub fn limit_to_a_size(action: &mut ActionDef) {
    let text = flat(&action.text).to_ascii_lowercase();
    let largest = pattern!(r"to hit,.*?\bone ([a-z]+) or smaller (?:creature|target)\.? hit:").captures(&text);
    if let Some(size) = largest.and_then(|found| group(&found, 1).parse::<Size>().ok()) {
        let rest = action.needs.target.as_ref().map(|test| format!(" and ({test})")).unwrap_or_default();
        action.needs.target = format!("it.size <= {}{rest}", size as u8).parse().ok();
    }
}

/// What is done to a grappled creature, at no stated distance, gets as far as it can be held.
pub fn extend_to_the_held(action: &mut ActionDef, longest_reach: Option<Feet>) {
    let is_for_the_held = action.attack.is_none() && action.needs.target_flags.contains(&known!("grappled"));
    if is_for_the_held && !pattern!("(?i)within [0-9]").is_match(&action.text) {
        action.range = action.range.max(longest_reach);
    }
}
