//! Reach, range, areas and who may be targeted.

use std::collections::BTreeSet;

use crate::{
    data::{
        import::text::{count, group, number_in, pattern},
        schema::{ActionDef, Area},
    },
    units::{Feet, Id},
};

/// How many an action may be aimed at when its text names no number, or a shape that the board lacks.
const SEVERAL: u32 = 20;

/// The creature types that lower-case `text` names.
pub fn creature_types(text: &str) -> Vec<Id> {
    let named = |word: &str| {
        let singular = word.strip_suffix("ies").map_or_else(|| word.trim_end_matches('s').into(), |s| format!("{s}y"));
        // A swarm of beasts is of the type `beast`.
        crate::data::schema::CREATURE_TYPES
            .iter()
            .copied()
            .filter(|known| *known != "swarm")
            .find(|known| *known == singular)
            .map(Id::new)
    };
    text.split(|c: char| !c.is_ascii_alphabetic()).filter_map(named).collect()
}

/// `kind` is what stands before `Attack`, and `text` what stands between the bonus and `Hit:`.
pub fn read_attack(action: &mut ActionDef, kind: &str, text: &str) {
    let reach = feet(text, pattern!("reach ([0-9]{1,5})"));
    let range = feet(text, pattern!("ranged? ([0-9]{1,5})"));
    // Some books give the distance with no word before it.
    let reach = reach.or_else(|| feet(text, pattern!("^, ([0-9]{1,5})(?:/[0-9]+)?<feet>")));
    let ranged = kind.contains("ranged") || (range.is_some() && !kind.contains("melee"));
    let melee = kind.contains("melee") || !ranged;
    let spell = kind.contains("spell") && !kind.contains("weapon");
    let tags = [(melee, "melee"), (ranged, "ranged"), (!spell, "weapon"), (spell, "spell")];
    action.tags.extend(tags.into_iter().filter(|(holds, _)| *holds).map(|(_, tag)| Id::new(tag)));
    // A swarm's reach of 0 ft is into its own square, which no other token shares on the board.
    action.range = Some(if ranged { range.or(reach) } else { reach.or(range) }.unwrap_or_default().max(Feet::SQUARE));
    if ranged {
        action.long_range = feet(text, pattern!("[0-9](?:<feet>)? ?/ ?([0-9]{1,5})"));
    }
    read_target_state(action, text);
}

/// Reads whom an action with no attack roll reaches. False when the board cannot draw its shape.
pub fn read_spread(action: &mut ActionDef, text: &str) -> bool {
    let within = feet(text, pattern!("within ([0-9]{1,5})<feet>"));
    let point = feet(text, pattern!("(?:point|spot)[a-z ]*? within ([0-9]{1,5})<feet>"));
    let everyone =
        pattern!(r"\b(?:each|every|all|any) (?:[a-z-]+ ){0,3}?(?:creatures?|humanoid|enemy|targets?)\b").is_match(text);
    let radius = feet(text, pattern!("([0-9]{1,5})<feet>[ -](?:radius|emanation|sphere)")).or_else(|| {
        feet(text, pattern!(r"\b(?:each|every|all|any) [^.]*?within ([0-9]{1,5})<feet>"))
            .filter(|_| everyone && !pattern!("each of which|one or more").is_match(text))
    });
    let line = feet(text, pattern!("([0-9]{1,5})<feet>[ -](?:long|line)")).filter(|_| text.contains("line"));
    if pattern!(r"\bchoice\b|\benem(?:y|ies)\b|\bhostile\b").is_match(text) && everyone {
        action.tags.push(Id::new("selective"));
    }
    if let Some(length) = feet(text, pattern!("([0-9]{1,5})<feet>[ -]cone")) {
        action.area = Some(Area::Cone(length));
    } else if let Some(length) = line {
        let width = feet(text, pattern!("([0-9]{1,5})<feet>[ -]{0,2}wide"));
        action.area = Some(Area::Line(length, width.unwrap_or(Feet::SQUARE)));
    } else if let Some(radius) = radius {
        action.area = Some(Area::Sphere(radius));
        action.range = point;
    } else {
        let cube = feet(text, pattern!("([0-9]{1,5})<feet>[ -](?:cube|square)"));
        let counted = pattern!(r"\b(?:up to|creates|targets) ([a-z0-9]+) (?:[a-z]+ )?(?:creatures|targets|bolts)")
            .captures(text)
            .and_then(|found| count(group(&found, 1)));
        action.range = Some(within.or(cube).unwrap_or(Feet::SQUARE));
        action.targets = counted.or((everyone || text.contains("one or more")).then_some(SEVERAL));
        read_target_state(action, text);
        return cube.is_none();
    }
    true
}

/// `each non-undead creature`, `that isn't an aberration`.
pub fn exempt_types(text: &str) -> Vec<Id> {
    if text.contains("living creature") {
        return vec![Id::new("undead"), Id::new("construct")];
    }
    let exemptions = pattern!(r"\bnon-?([a-z]+) creature|(?:isn't|other than) (an? [a-z]+(?: or (?:an? )?[a-z]+)?)");
    let named = exemptions.captures_iter(text).map(|found| format!("{}{}", group(&found, 1), group(&found, 2)));
    named.flat_map(|names| creature_types(&names)).collect()
}

/// `one prone creature`, `one creature grappled by it`. Who is willing is the game master's to say, so such a choice of
/// states binds only the autopilot.
fn read_target_state(action: &mut ActionDef, text: &str) {
    let state = pattern!(
        r"\bone (<condition>) (?:creature|target)|\bcreatures? (<condition>) by|\bone creature within [0-9]+ feet that has the (<condition>) condition"
    );
    if let Some(choice) = pattern!(r"[^.]*\b(?:one|a|is) willing\b[^.]*").find(text) {
        let test =
            |condition: &str| if condition == "grappled" { "held".into() } else { format!("it has {condition}") };
        let named = pattern!("<condition>").find_iter(choice.as_str()).map(|found| found.as_str());
        let states: BTreeSet<String> = named.chain(["charmed"]).map(test).collect();
        let has_choice = pattern!("<condition>").is_match(choice.as_str());
        action.deserves = Vec::from_iter(states).join(" or ").parse().ok().filter(|_| has_choice);
    } else if pattern!(r"\bone creature within [0-9]+ feet that is charmed or grappled by").is_match(text) {
        action.needs.target = "held or it has charmed".parse().ok();
    } else if pattern!(r"\bone (?:target|creature) not grappled by the").is_match(text) {
        action.needs.target = "not held".parse().ok();
    } else if let Some(found) = state.captures(text).filter(|_| !text.contains("willing")) {
        action.needs.target_flags.push(Id::new(&[1, 2, 3].map(|index| group(&found, index)).concat()));
    }
}

fn feet(text: &str, pattern: &regex::Regex) -> Option<Feet> {
    number_in(text, pattern).map(Feet::new)
}
