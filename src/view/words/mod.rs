//! The words for what the journal holds, and for how the fight stands.

mod advice;
mod conditions;
mod dice;
mod fact;
mod hit;
mod obstacle;
mod share;
mod standing;
mod terms;
mod waiting;

pub use advice::{suggestion, trace};
pub use conditions::{conditions, dose_name, dying, shown_flags, time_left};
pub use dice::{d20, faces};
pub(super) use fact::measure;
pub use hit::HitWords;
pub use obstacle::obstacle;
pub use share::{share, share_spent};
#[cfg(any(feature = "gui", feature = "web"))]
pub use standing::Summary;
pub use standing::{describe, scoreboard, status, summary};
pub use terms::explain_terms;
pub use waiting::OpenOffer;
pub use waiting::{damage_parts, offers};

use self::{dice::d20_for, terms::bracketed};
use super::{Line, Tone, Viewer};
use crate::{
    rules::{
        creature::Secrecy,
        journal::{AttackRecord, EffectChange, Entry, Event, Fact, HitRecord, SaveRecord, Standing},
    },
    units::Id,
};

pub const RULE: &str = "━━━━━━━━━━━━━━━━━━━━━━━";

/// `1 round`, `2 rounds`.
pub fn count(number: impl Into<u64>, noun: &str) -> String {
    let number = number.into();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// What a command answers with, given the entries that it made.
pub fn reply<'a>(viewer: Viewer, entries: impl Iterator<Item = &'a Entry>) -> Vec<Line> {
    let mut lines = Vec::new();
    // The actions and effects that this turn has named so far.
    let (mut last_hit, mut named) = (None, Vec::new());
    for entry in entries {
        match &entry.event {
            Event::Hit(hit) => {
                // Several targets share one roll, which is shown once. Two hits on one target never do.
                let shares = |last: &HitRecord| {
                    (&last.trace.rolls, &last.trace.cause) == (&hit.trace.rolls, &hit.trace.cause)
                        && last.target != hit.target
                };
                let is_shared = last_hit.replace(&**hit).is_some_and(shares);
                let Some(words) = HitWords::new(viewer, hit) else { continue };
                let mut told = words.reply(is_shared).into_iter();
                lines.extend(told.next().map(|first| match words.rule().filter(|rule| !named.contains(rule)) {
                    Some(rule) => first.then(Tone::Dim, format!(" ({rule})")),
                    None => first,
                }));
                lines.extend(told);
            }
            event => {
                last_hit = last_hit.filter(|_| !brings_new_dice(event));
                match event {
                    Event::Turn { .. } => named.clear(),
                    Event::Attack(record) => named.push(record.action.as_str()),
                    Event::Save(record) => named.push(record.against.as_str()),
                    Event::About(_, Fact::Action { name, .. } | Fact::Effect { name, .. }) => named.push(name.as_str()),
                    _ => {}
                }
                lines.extend(tell(viewer, entry));
            }
        }
    }
    lines
}

/// Whether the hits after it have a roll of their own, however like the last one it is.
fn brings_new_dice(event: &Event) -> bool {
    matches!(
        event,
        Event::Turn { .. }
            | Event::Attack(_)
            | Event::About(_, Fact::Effect { change: EffectChange::Caught | EffectChange::Triggered, .. })
    )
}

/// An entry in words: none of them, if the audience may not know of it. A hit is told by its headline.
pub fn tell(viewer: Viewer, entry: &Entry) -> Vec<Line> {
    let line = match &entry.event {
        Event::Started => Some("Combat session started. Add combatants with /combat add".into()),
        Event::Ended => Some(Line::toned(Tone::Turn, "Combat session ended.")),
        Event::InitiativeRolled(order) => return initiative(viewer, order),
        Event::Turn { who, round, seen_round } => viewer.row_name(who).map(|name| {
            let opening =
                if viewer.is_gm() { round } else { seen_round }.map(|round| format!("Round {round} begins! "));
            Line::toned(Tone::Turn, format!("{}It's {name}'s turn.", opening.unwrap_or_default()))
        }),
        Event::Hit(hit) => HitWords::new(viewer, hit).map(|words| words.headline()),
        Event::Attack(record) => attack(viewer, record),
        Event::Save(record) => save(viewer, record),
        Event::About(who, what) => return fact::fact(viewer, who, what, entry.time.is_some()),
        Event::Rolled(throw) => {
            Some(Line::from(format!("{}: {} = ", throw.dice, faces(throw, " "))).then(Tone::Strong, throw.total))
        }
        Event::Rested(rest) => Some(Line::toned(Tone::Turn, format!("Everyone takes a {rest} rest."))),
        Event::ChainStopped => {
            Some(Line::toned(Tone::Strong, "A chain of triggers reached its limit of 64 and was stopped."))
        }
        Event::Rewound(time) => Some(Line::toned(Tone::Turn, format!("Rewound to {time}."))),
    };
    line.into_iter().collect()
}

fn initiative(viewer: Viewer, order: &[Standing]) -> Vec<Line> {
    let mut lines = vec!["Rolling initiative...".into(), Line::toned(Tone::Dim, RULE)];
    let seen = order.iter().filter_map(|standing| Some((viewer.row_name(&standing.who)?, standing)));
    for (rank, (name, standing)) in (1..).zip(seen) {
        let mut line = Line::from(format!("{rank}. {name} ({})", standing.score));
        if standing.surprised {
            line = line.then(Tone::Effect, " [SURPRISED]");
        }
        if let Some((faces, bonus, dex)) = standing.roll.as_ref().filter(|_| viewer.knows_statistics(&standing.who)) {
            let other =
                if bonus == dex { String::new() } else { format!(", other {:+}", i64::from(*bonus) - i64::from(*dex)) };
            let terms = bracketed(viewer.told(&standing.terms));
            let faces: String = faces.iter().map(|face| format!("[{face}]")).collect();
            line = line.then(Tone::Dim, format!(" - DEX {dex:+}{other}{terms}, rolled {faces}"));
        }
        lines.push(line);
    }
    lines.push(Line::toned(Tone::Dim, RULE));
    lines
}

fn attack(viewer: Viewer, record: &AttackRecord) -> Option<Line> {
    let AttackRecord { attacker, target, action, roll, ac, ac_terms, hit, critical } = record;
    let (name, victim) = (viewer.name(attacker)?, viewer.name(target)?);
    let with = if viewer.sees(attacker) && action != "Attack" { format!(" with {action}") } else { String::new() };
    let mut line = Line::from(format!("{name} attacks {victim}{with}: "));
    if viewer.knows_statistics(attacker) && viewer.sees(target) {
        let terms = bracketed(viewer.told(ac_terms));
        let against = if viewer.knows_statistics(target) { format!(" against AC {ac}{terms}") } else { String::new() };
        line = line.then(Tone::Dim, format!("{}{against}. ", d20_for(viewer, roll)));
    }
    Some(match (hit, critical) {
        (true, true) => line.then(Tone::Damage, "Critical hit!"),
        (true, false) => line.then(Tone::Strong, "It's a hit!"),
        (false, _) => line.plain("It's a miss."),
    })
}

fn save(viewer: Viewer, record: &SaveRecord) -> Option<Line> {
    let SaveRecord { who, ability, dc, roll, passed, against, is_check, skill, forced_by } = record;
    if viewer.secrecy(who) != Secrecy::Visible {
        return None;
    }
    let verb = if *passed { "succeeds on" } else { "fails" };
    let dc = if viewer.is_gm() { format!("DC {dc} ") } else { String::new() };
    let against = if viewer.is_gm() && !against.is_empty() { format!(" against {against}") } else { String::new() };
    let test = if *is_check { "check" } else { "save" };
    let what = skill.map_or_else(|| ability.label().to_string(), |skill| Id::new(skill.word()).title());
    let line = Line::from(format!("{} ", viewer.open_name(who)));
    // A check with no DC opens a contest, or is for the game master to judge.
    let line = if *is_check && record.dc == 0 {
        line.plain(format!("rolls {what}"))
    } else {
        line.then(Tone::Strong, verb).plain(format!(" the {dc}{what} {test}{against}"))
    };
    Some(match roll.as_ref().filter(|_| viewer.knows_statistics(who)) {
        Some(roll) => line.then(Tone::Dim, format!(": {}", d20_for(viewer, roll))),
        None => match forced_by.as_ref().filter(|_| viewer.is_gm()) {
            Some(by) => line.plain(".").then(Tone::Dim, format!(" No roll: {by}.")),
            None => line.plain("."),
        },
    })
}
