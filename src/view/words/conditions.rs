//! What is on a creature, in a word or two each.

use crate::{
    rules::creature::{ActiveEffect, DeathSaves, Life, Status, flags},
    units::Ticks,
};

/// `Unconscious ●●○ ✕○○`.
pub fn dying(saves: DeathSaves) -> String {
    let pips =
        |mark: &str, count: u8| mark.repeat(count.min(3).into()) + &"○".repeat(3_u8.saturating_sub(count).into());
    format!("Unconscious {} {}", pips("●", saves.successes), pips("✕", saves.failures))
}

/// The names of a creature's flags and effects, each once.
pub fn conditions(status: &Status, life: Life) -> impl Iterator<Item = String> {
    let mut seen = std::collections::BTreeSet::new();
    shown_flags(status, life).chain(status.effects.iter().map(dose_name)).filter(move |name| seen.insert(name.clone()))
}

/// At 0 HP, its life says `unconscious` already.
pub fn shown_flags(status: &Status, life: Life) -> impl Iterator<Item = String> {
    status.flags.iter().filter(move |flag| **flag != flags::UNCONSCIOUS || life == Life::Alive).map(|flag| flag.title())
}

/// `Bleeding ×3`.
pub fn dose_name(effect: &ActiveEffect) -> String {
    if effect.strength > 1 { format!("{} ×{}", effect.name(), effect.strength) } else { effect.name() }
}

/// Rounded up, and as short as it can be: `4 s`, `2 rd`, `10 min`.
pub fn time_left(left: Ticks, realtime: bool) -> String {
    match left.0.div_ceil(Ticks::SECOND.0) {
        seconds @ 7201.. => format!("{} h", seconds.div_ceil(3600)),
        seconds @ 121.. => format!("{} min", seconds.div_ceil(60)),
        seconds if realtime => format!("{seconds} s"),
        _ => format!("{} rd", left.0.div_ceil(Ticks::ROUND.0)),
    }
}
