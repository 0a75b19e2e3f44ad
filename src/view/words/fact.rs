use super::{count, dice::d20_for, obstacle};
use crate::{
    data::schema::{Measure, Size},
    rules::{
        creature::{Life, Secrecy},
        journal::{ActionStage, Alteration, EffectChange, Evasion, Fact, Who},
        values::Test,
    },
    units::Ticks,
    view::{Line, Tone, Viewer, english},
};

pub(super) fn life_line(name: &str, life: Life, unliving: bool) -> Line {
    let text = match life {
        Life::Alive => format!("{name} is back up!"),
        Life::Unconscious => format!("{name} falls unconscious!"),
        Life::Stable => format!("{name} is stable."),
        Life::Dead if unliving => format!("{name} is destroyed!"),
        Life::Dead => format!("{name} is defeated!"),
    };
    Line::toned(Tone::Strong, text)
}

/// Whether the players hear of it.
fn is_told(viewer: Viewer, who: &Who, fact: &Fact) -> bool {
    match fact {
        Fact::Joined { .. } | Fact::Left | Fact::Surprised { .. } | Fact::LostTurn | Fact::Initiative { .. } => true,
        Fact::Concealed(secrecy) => viewer.is_gm() || (*secrecy == Secrecy::Visible && viewer.sees(who)),
        // A chance to react may be all that there is to know of a secret creature.
        Fact::Reminder(_) | Fact::Created | Fact::Deleted | Fact::Passed(_) => viewer.is_gm(),
        Fact::Recharge { .. }
        | Fact::LegendaryResistance { .. }
        | Fact::Learned { .. }
        | Fact::Raised(..)
        | Fact::Goods { .. }
        | Fact::Concentration { .. }
        | Fact::Readied { .. }
        | Fact::ReadyLapsed(_)
        | Fact::Set { .. }
        | Fact::DamageUnanswered
        | Fact::Altered {
            how:
                Alteration::SlotRefunded | Alteration::Converted(..) | Alteration::Roll { .. } | Alteration::Defence { .. },
            ..
        }
        | Fact::Said(_)
        | Fact::RegenerationStopped => viewer.knows_statistics(who),
        Fact::TempHp { .. } => viewer.knows_hp(who),
        _ => viewer.sees(who),
    }
}

pub(super) fn fact(viewer: Viewer, who: &Who, fact: &Fact, realtime: bool) -> Vec<Line> {
    let Some(name) = viewer.name(who).filter(|_| is_told(viewer, who, fact)) else { return Vec::new() };
    let text = match fact {
        Fact::Created => format!("Created {name}."),
        Fact::Deleted => format!("Deleted {name}."),
        Fact::Joined { initiative: None } => format!("Added {name} to combat"),
        Fact::Joined { initiative: Some(score) } => format!("Added {name} to combat (initiative: {score})"),
        Fact::Left => format!("Removed {name} from combat"),
        Fact::Surprised { loses_turn: true } => format!("{name} marked as surprised (will skip Round 1)"),
        Fact::Surprised { loses_turn: false } => format!("{name} marked as surprised"),
        Fact::LostTurn => format!("{name} is surprised and loses their turn!"),
        Fact::Initiative { from, to } => {
            let from = from.map_or("none".into(), |from| from.to_string());
            return vec![
                format!("{name} initiative: {from} → {to}").into(),
                Line::toned(Tone::Dim, "Turn order updated."),
            ];
        }
        Fact::Concealed(Secrecy::Visible) => format!("{name} is revealed!"),
        Fact::Concealed(secrecy) => format!("{name} is now {secrecy}."),
        Fact::TempHp { offered, from } => {
            let gain = if offered > from {
                format!("{name} gains {offered} temporary HP!")
            } else {
                format!("{name} keeps {from} temporary HP, which does not stack.")
            };
            return vec![
                Line::toned(Tone::Temp, gain),
                Line::toned(Tone::Dim, format!("Temp HP: {from} → {}", from.max(offered))),
            ];
        }
        Fact::HpEdited { from, to } if viewer.knows_hp(who) => {
            format!("{name} HP: {from} → {} (corrected)", to.current())
        }
        Fact::HpEdited { .. } => return Vec::new(),
        Fact::Life { life, unliving } => return vec![life_line(&name, *life, *unliving)],
        Fact::Action { name: action, targets, stage } => {
            let is_on_others = targets.iter().any(|target| target.id != who.id && viewer.name(target).is_some());
            let targets: Vec<_> =
                targets.iter().filter(|_| is_on_others).filter_map(|target| viewer.name(target)).collect();
            let aimed = if targets.is_empty() { action.clone() } else { format!("{action} on {}", targets.join(", ")) };
            match stage {
                ActionStage::Preparing(time) => format!("{name} prepares {aimed} ({time})."),
                ActionStage::Launched { slot: Some(slot) } if viewer.knows_statistics(who) => {
                    format!("{name} casts {aimed} with a level {slot} slot.")
                }
                ActionStage::Launched { .. } => format!("{name} uses {aimed}."),
                ActionStage::Delayed(time) => format!("{name}'s {action} is delayed by {time}."),
                ActionStage::Cancelled => format!("{name}'s {action} is cancelled."),
                ActionStage::Fumbled => format!("{name} fumbles {action}."),
                ActionStage::Dropped(why) if viewer.knows_statistics(who) => {
                    format!("{action} is dropped: {}", obstacle(&name, action, *why))
                }
                ActionStage::Dropped(_) => format!("{name}'s {action} is dropped."),
                ActionStage::NotAutomated => format!("{name} uses {aimed} (not automated)."),
            }
        }
        Fact::Evaded { action, how } => {
            // The action may be a secret source's.
            let action = if viewer.is_gm() { action } else { "the attack" };
            match how {
                Evasion::Missed => format!("{name} is missed by {action}."),
                Evasion::Unaffected => format!("{name} is not affected by {action}."),
                Evasion::Dodged => format!("{name} dodges {action}."),
                Evasion::LeftRoom => format!("{name} has left the room, and {action} misses."),
            }
        }
        Fact::Effect { name: effect, change } => {
            return vec![Line::toned(Tone::Effect, effect_change(&name, effect, change, realtime))];
        }
        Fact::Concentration { label, began: true } => format!("{name} is concentrating on {label}."),
        Fact::Concentration { label, began: false } => format!("{name}'s concentration on {label} ends."),
        Fact::Goods { what, change } if *change < 0 => format!("{name} loses {} {what}.", change.unsigned_abs()),
        Fact::Goods { what, change } => format!("{name} gains {change} {what}."),
        Fact::Broke(item) => format!("{name}'s {item} breaks!"),
        Fact::Learned { action, learned: true } => format!("{name} learns {}.", action.title()),
        Fact::Learned { action, learned: false } => {
            format!("{name} lacks the prerequisites to learn {}.", action.title())
        }
        Fact::Raised(ability, by) => format!("{name}'s {} changes by {by:+}.", ability.label()),
        Fact::Moved(spot) => {
            return vec![Line::toned(Tone::Dim, format!("{name} moves to {}, {}.", round(spot.x), round(spot.y)))];
        }
        Fact::Forced { to, is_dragged } => {
            let how = if *is_dragged { "dragged" } else { "forced" };
            return vec![Line::toned(Tone::Dim, format!("{name} is {how} to {}, {}.", round(to.x), round(to.y)))];
        }
        Fact::Barred(why) => obstacle(&name, "walk", *why),
        Fact::DeathSaveDue => return vec![Line::toned(Tone::Strong, format!("{name} must make a death save."))],
        Fact::DeathSave { roll, count: saves } => {
            let successes =
                if saves.successes == 1 { "1 success".into() } else { format!("{} successes", saves.successes) };
            format!(
                "{name}'s death save: {}. {successes}, {}.",
                d20_for(viewer, roll),
                count(saves.failures, "failure")
            )
        }
        Fact::Asked { ability, dc, against } => {
            let against =
                if viewer.is_gm() && !against.is_empty() { format!(" against {against}") } else { String::new() };
            let dc = if viewer.is_gm() { format!("DC {dc} ") } else { String::new() };
            let line = Line::toned(Tone::Strong, format!("{name} must make a {dc}{} save{against}.", ability.label()));
            return vec![line.then(Tone::Dim, " 'answer' takes the d20, --total N, --pass or --fail.")];
        }
        Fact::Recharge { action, face, needs } => {
            format!(
                "{name}'s {} {}: [{face}], needs {needs}.",
                action.title(),
                if face >= needs { "recharges" } else { "does not recharge" }
            )
        }
        Fact::LegendaryResistance { left } => format!("{name} uses a legendary resistance to succeed ({left} left)."),
        Fact::Fell(height) => format!("{name} falls {} ft.", round(*height)),
        Fact::OpensDoor(door) if viewer.is_gm() => format!("{name} opens {}.", door.title()),
        Fact::OpensDoor(_) => format!("{name} opens a door."),
        Fact::RegenerationStopped => format!("{name} does not regenerate this turn."),
        Fact::Said(text) => format!("{name} {text}"),
        Fact::Reminder(text) => return vec![Line::toned(Tone::Dim, format!("Not automated, for {name}: {text}"))],
        Fact::TooHurtToRest => format!("{name} is dying, and gains nothing from the rest."),
        Fact::BodyRemoved => format!("{name}'s body is gone."),
        Fact::Passed(actions) => {
            return vec![Line::toned(Tone::Dim, format!("{name} passes on {}.", actions.join(" and ")))];
        }
        Fact::Readied { action, when } if when.is_empty() => format!("{name} readies {action}."),
        Fact::Readied { action, when } => format!("{name} readies {action}, for when {when}."),
        Fact::ReadyLapsed(action) => format!("{name}'s readied {action} lapses."),
        Fact::Altered { by, how } => return vec![alteration(viewer, &name, by, how)],
        Fact::Set { what: Measure::Size, to } if let Some(size) = Size::ALL.get(*to as usize) => {
            format!("{name} is now {size}.")
        }
        Fact::Set { what, to } => format!("{name}'s {} is now {to}.", measure(*what)),
        Fact::Arrived { by } if viewer.sees(by) => format!("{name} appears, brought by {}.", by.name),
        Fact::Arrived { .. } => format!("{name} appears."),
        Fact::Transformed(form) => format!("{name} takes a new form: {form}."),
        Fact::Zone { name: zone, began } => {
            let change = if *began { "covers an area" } else { "is gone from its area" };
            return vec![Line::toned(Tone::Effect, format!("{name}'s {zone} {change}."))];
        }
        Fact::DamageUnanswered => format!("No damage was given for {name}'s hit, so it deals none."),
    };
    vec![text.into()]
}

/// `max HP`, `STR`, `speed`.
pub fn measure(what: Measure) -> String {
    let word = |word: &str| match word {
        "hp" | "ac" | "dc" | "str" | "dex" | "con" | "int" | "wis" | "cha" => word.to_uppercase(),
        word => word.to_owned(),
    };
    what.word().split('_').map(word).collect::<Vec<_>>().join(" ")
}

fn alteration(viewer: Viewer, name: &str, by: &str, how: &Alteration) -> Line {
    // What did it may be a secret creature's.
    let is_its_own = matches!(how, Alteration::Cancelled(action) if action == by);
    let by = if viewer.is_gm() && !by.is_empty() && !is_its_own { format!(" ({by})") } else { String::new() };
    match how {
        Alteration::Cancelled(action) => Line::toned(Tone::Strong, format!("{name}'s {action} is stopped{by}.")),
        Alteration::SlotRefunded => format!("{name} keeps the spell slot{by}.").into(),
        Alteration::NoDamage => format!("{name} takes no damage{by}.").into(),
        Alteration::Roll { from, to } => format!("{name}'s roll: {from} → {to}{by}.").into(),
        Alteration::Defence { from, to } => format!("The number to beat for {name}: {from} → {to}{by}.").into(),
        Alteration::BecomesTarget => format!("{name} becomes the target{by}.").into(),
        Alteration::Converted(amount, into) => {
            format!("{amount} of the damage to {name} becomes {}{by}.", into.words()).into()
        }
        Alteration::Verdict { test, passed, total, against } => {
            let (text, bar) = match (test, passed) {
                (Test::Attack, true) => (format!("The attack on {name} now hits"), "AC"),
                (Test::Attack, false) => (format!("The attack on {name} now misses"), "AC"),
                (_, true) => (format!("{name} now succeeds"), "DC"),
                (_, false) => (format!("{name} now fails"), "DC"),
            };
            // A verdict that was forced has nothing to do with the numbers.
            let shows_numbers = viewer.is_gm() && (total >= against) == *passed;
            let numbers = if shows_numbers { format!(": {total} against {bar} {against}") } else { String::new() };
            Line::toned(Tone::Strong, text).then(Tone::Dim, numbers).plain(".")
        }
    }
}

fn round(feet: crate::units::Feet) -> f64 {
    // Adding 0 turns -0 into 0.
    (feet.to_f64() * 10.0).round() / 10.0 + 0.0
}

fn effect_change(name: &str, effect: &str, change: &EffectChange, realtime: bool) -> String {
    match change {
        // Up to a minute, a table counts in rounds.
        EffectChange::Began(Some(lasts))
            if !realtime && lasts.0.is_multiple_of(Ticks::ROUND.0) && lasts.rounds() <= 10 =>
        {
            format!("{name}: {effect} for {}.", count(lasts.rounds(), "round"))
        }
        EffectChange::Began(Some(lasts)) if *lasts > Ticks::seconds(60) => {
            format!("{name}: {effect} for {}.", english::duration(*lasts))
        }
        EffectChange::Began(Some(lasts)) => format!("{name}: {effect} for {lasts}."),
        EffectChange::Began(None) => format!("{name}: {effect}."),
        EffectChange::Weakened { strength } => format!("{name}: {effect} falls to strength {strength}."),
        EffectChange::Renewed { strength: 0 | 1 } => format!("{name}: {effect} is renewed."),
        EffectChange::Renewed { strength } => format!("{name}: {effect} is renewed at strength {strength}."),
        EffectChange::TooWeak => format!("{name} already has a stronger {effect}."),
        EffectChange::Immune => format!("{name} is immune to {effect}."),
        EffectChange::Warded(ward) => format!("{name}'s {ward} cancels {effect}."),
        EffectChange::Triggered => format!("{name}'s {effect} is set off!"),
        EffectChange::Caught => format!("{name} is caught by {effect}!"),
        EffectChange::Ended => format!("{name}: {effect} ends."),
        EffectChange::Outlasted => format!("{name}: one source of {effect} ends, and another holds."),
        EffectChange::TooMany => format!("{name} is at the limit of 1,000 effects, so {effect} is dropped."),
    }
}
