//! The autopilot's options and priorities, in words.

use bevy::prelude::Entity;

use crate::{
    ai::{self, Motive, Passed, Suggestion},
    data::schema::Deed,
    rules::{
        access::ask,
        creature::{CreatureName, Intent, read},
    },
    view::Viewer,
};

/// What it would do, and why that is good.
pub fn suggestion(viewer: Viewer, option: &Suggestion) -> (String, String) {
    let name = |who: &Entity| read::<CreatureName>(viewer.world, *who).to_string();
    let names: Vec<_> = option.targets.iter().map(name).collect();
    let slot = option.slot.map(|slot| format!(" at level {slot}")).unwrap_or_default();
    let whom = if names.is_empty() { String::new() } else { format!(" on {}", names.join(", ")) };
    let deed = format!("{}{}{slot}{whom}", if option.walks { "Move, then " } else { "" }, option.action);
    let reasons = [
        option.chance.map(|chance| format!("{:.0}% to hit", 100.0 * chance)),
        option.save.map(|(ability, fails)| format!("{:.0}% to fail the {} save", 100.0 * fails, ability.label())),
        (option.damage >= 0.5).then(|| format!("about {:.0} damage", option.damage)),
        option.finishes.then(|| "likely to fell it".into()),
        (option.healing >= 0.5).then(|| format!("heals about {:.0}", option.healing)),
        option.meaning.as_deref().map(clause).or(option.effect.map(|effect| format!("leaves {}", effect.words()))),
        (!option.extras.is_empty()).then(|| format!("with {}", option.extras.join(" and "))),
        option.motive.map(|motive| {
            String::from(match motive {
                Motive::Concentrating => "on one who holds a spell",
                Motive::Weakest => "on the weakest foe",
                Motive::Deadliest => "on the deadliest foe",
                Motive::Healer => "on their healer",
                Motive::Nearest => "on the nearest foe",
            })
        }),
    ];
    let reasons: Vec<_> = reasons.into_iter().flatten().collect();
    (deed, if reasons.is_empty() { "it helps its side in the rounds to come".into() } else { reasons.join(", ") })
}

/// The first sentence of a text, fit to stand in a list. A word such as AC keeps its capitals.
fn clause(text: &str) -> String {
    let sentence = text.split(". ").next().unwrap_or(text).trim_end_matches('.');
    let mut letters = sentence.chars();
    match letters.next() {
        Some(first) if !letters.as_str().starts_with(char::is_uppercase) => {
            first.to_lowercase().chain(letters).collect()
        }
        _ => sentence.into(),
    }
}

/// One line of a priority list, as it stands now.
pub struct TracedLine {
    pub text: String,
    pub verdict: String,
    /// It is the one that would be followed now.
    #[cfg(feature = "gui")]
    pub is_chosen: bool,
}

pub fn trace(viewer: Viewer, who: Entity) -> Vec<TracedLine> {
    let (followed, name) =
        (read::<Intent>(viewer.world, who).followed, read::<CreatureName>(viewer.world, who).to_string());
    let lines = ask(viewer.world, viewer.arena, |fight| ai::trace(viewer.world, fight, who));
    let first = lines.iter().position(|(_, passed)| passed.is_none());
    let traced = |(index, (line, passed)): (usize, (crate::data::schema::Priority, Option<Passed>))| {
        let action = if let Deed::Use(id) = line.deed { id.title() } else { String::new() };
        let verdict = match passed {
            None if first == Some(index) => "it would do this now.".into(),
            None => "it could, but an earlier line comes first.".into(),
            Some(Passed::NoTarget) => "nobody fits.".into(),
            Some(Passed::TestFails) => "the test does not hold.".into(),
            Some(Passed::UnknownAction) => format!("there is no {action}."),
            Some(Passed::OutOfReach) => "its target is out of reach.".into(),
            Some(Passed::Barred(obstacle)) => super::obstacle(&name, &action, obstacle),
        };
        let last = followed.filter(|(own, _)| *own as usize == index);
        let verdict = verdict + &last.map(|(_, when)| format!(" Last followed at {when}.")).unwrap_or_default();
        TracedLine {
            text: line.to_string(),
            verdict,
            #[cfg(feature = "gui")]
            is_chosen: first == Some(index),
        }
    };
    lines.into_iter().enumerate().map(traced).collect()
}
