//! How the fight stands: `status`, `scoreboard` and `summary`.

use std::collections::BTreeMap;

use bevy::prelude::*;

use crate::{
    rules::{
        arena::{Clock, Phase, TurnOrder},
        creature::{
            Health, Identity, Initiative, Inventory, Life, PARTY, Roster, Secrecy, Status, Tally, TempHp, read,
        },
        journal::Who,
    },
    units::{Amount, Id},
    view::{Line, Tone, Viewer},
};

/// Those in combat who have a row, with the names that the audience knows them by.
fn rows(viewer: Viewer) -> Vec<(Entity, Who, String)> {
    let seated = viewer.of_arena::<TurnOrder>().seats.iter().filter_map(|seat| viewer.entity(seat.id));
    seated
        .map(|creature| (creature, viewer.who(creature)))
        .filter_map(|(creature, who)| viewer.row_name(&who).map(|name| (creature, who, name)))
        .collect()
}

pub fn status(viewer: Viewer) -> Vec<Line> {
    let (rows, (round, turn), clock) = (rows(viewer), viewer.marker(), viewer.of_arena::<Clock>());
    let holder = rows.iter().find(|(_, who, _)| Some(who.id) == turn).map_or("none", |(.., name)| name);
    let surprised = rows.iter().filter(|(creature, ..)| read::<Initiative>(viewer.world, *creature).surprised).count();
    let mut lines = vec![match viewer.of_arena::<TurnOrder>().phase {
        Phase::Idle => "No combat is running. Begin one with /combat start".into(),
        Phase::Setup if clock.is_realtime() => "Fighting in real time".into(),
        Phase::Setup => "Setting up | Roll with /rollforinitiative".into(),
        Phase::Running => Line::toned(Tone::Turn, format!("Round {round} | Current Turn: {holder}")),
    }];
    lines.push(format!("Combatants: {} | Surprised: {surprised}", rows.len()).into());
    lines.extend(clock.is_realtime().then(|| format!("Time: {}", clock.time).into()));
    lines
}

/// `round 3, 7 creatures`.
pub fn describe(viewer: Viewer) -> String {
    let creatures = super::count(viewer.of_arena::<Roster>().members().len() as u64, "creature");
    match viewer.of_arena::<TurnOrder>() {
        order if order.is_running() => format!("round {}, {creatures}", order.round),
        _ => creatures,
    }
}

pub fn scoreboard(viewer: Viewer) -> Vec<Line> {
    let (round, turn) = viewer.marker();
    let mut lines = vec![Line::toned(Tone::Dim, "━━━ INITIATIVE ━━━")];
    lines.extend(
        rows(viewer).iter().map(|(creature, who, name)| row(viewer, *creature, who, name, Some(who.id) == turn)),
    );
    lines.push(Line::toned(Tone::Dim, "━━━━━━━━━━━━━━━━━━"));
    match viewer.of_arena::<TurnOrder>().phase {
        Phase::Running => lines.push(format!("Round: {round}").into()),
        Phase::Setup if viewer.of_arena::<Clock>().is_realtime() => {
            lines.push(format!("Time: {}", viewer.of_arena::<Clock>().time).into())
        }
        Phase::Setup => lines.push("Initiative is not rolled yet.".into()),
        Phase::Idle => {
            // With no combat there is no order, but there may well be wounds to look at.
            let everyone = viewer.of_arena::<Roster>().entities().map(|creature| (creature, viewer.who(creature)));
            lines.push("No combat is running.".into());
            lines.extend(
                everyone
                    .filter(|(_, who)| viewer.sees(who))
                    .map(|(creature, who)| row(viewer, creature, &who, &viewer.open_name(&who).to_string(), false)),
            );
        }
    }
    lines
}

fn row(viewer: Viewer, creature: Entity, who: &Who, name: &str, has_turn: bool) -> Line {
    let world = viewer.world;
    let (initiative, life, status) =
        (read::<Initiative>(world, creature), *read::<Life>(world, creature), read::<Status>(world, creature));
    let score = initiative.score.map_or("-".into(), |score| score.to_string());
    let tone = if has_turn {
        Tone::Turn
    } else if life == Life::Dead && viewer.sees(who) {
        Tone::Dim
    } else {
        Tone::Plain
    };
    let mut line = Line::toned(
        tone,
        format!(
            "{} {score:<2} {name}{}",
            if has_turn { "→" } else { " " },
            if initiative.surprised { " [S]" } else { "" }
        ),
    );
    if !viewer.sees(who) {
        return line;
    }
    if let Some(&health) = world.get::<Health>(creature) {
        let temp =
            Some(read::<TempHp>(world, creature).0).filter(|temp| *temp > 0).map(|temp| format!(" +{temp} temp"));
        let numbers = viewer
            .knows_hp(who)
            .then(|| format!("{}/{} HP{}", health.current(), health.max(), temp.unwrap_or_default()));
        let word = viewer.word_for(who, health).filter(|_| life == Life::Alive).map(str::to_owned);
        line = line.then(Tone::Dim, numbers.or(word).map(|text| format!("  {text}")).unwrap_or_default());
    }
    let marks = [
        (life != Life::Alive).then(|| life.to_string()),
        (who.secrecy != Secrecy::Visible).then(|| who.secrecy.to_string()),
        status
            .concentration
            .as_ref()
            .filter(|_| viewer.knows_statistics(who))
            .map(|label| format!("concentrating: {label}")),
    ];
    let effects = super::conditions(status, life);
    let marks: Vec<_> = marks.into_iter().flatten().chain(effects).collect();
    line.then(Tone::Effect, if marks.is_empty() { String::new() } else { format!("  ({})", marks.join(", ")) })
}

/// XP, loot, and damage dealt and taken, since the last combat began.
pub struct Summary {
    /// `450 (112 each for 4 players)`.
    pub xp: String,
    pub loot: String,
    pub fighters: Vec<(Who, Tally, Life)>,
}

impl Summary {
    pub fn of(viewer: Viewer) -> Self {
        let world = viewer.world;
        let took_part = |creature: &Entity| {
            read::<Initiative>(world, *creature).in_combat() || *read::<Tally>(world, *creature) != default()
        };
        let seen: Vec<_> = viewer
            .of_arena::<Roster>()
            .entities()
            .filter(took_part)
            .filter(|creature| viewer.sees(&viewer.who(*creature)))
            .collect();
        let is_player = |creature: &&Entity| read::<Identity>(world, **creature).is_player();
        let is_beaten = |creature: &&Entity| {
            *read::<Life>(world, **creature) == Life::Dead
                && !is_player(creature)
                && read::<Identity>(world, **creature).side() != PARTY
        };
        let xp: u64 = seen
            .iter()
            .filter(is_beaten)
            .filter_map(|foe| read::<Identity>(world, *foe).cr)
            .map(|cr| u64::from(cr.xp()))
            .sum();
        let mut loot: BTreeMap<Id, Amount> = BTreeMap::new();
        for (item, count) in seen.iter().filter(is_beaten).flat_map(|foe| &read::<Inventory>(world, *foe).items) {
            let sum = loot.entry(*item).or_default();
            *sum = sum.saturating_add(*count);
        }
        let loot: Vec<_> = loot.into_iter().map(|(item, count)| format!("{count} {item}")).collect();
        let share = Some(seen.iter().filter(is_player).count() as u64)
            .filter(|players| *players > 1 && xp > 0)
            .map(|players| format!(" ({} each for {players} players)", xp / players));
        let fighter = |creature| (viewer.who(creature), *read::<Tally>(world, creature), *read(world, creature));
        Self {
            xp: format!("{xp}{}", share.unwrap_or_default()),
            loot: if loot.is_empty() { "none".into() } else { loot.join(", ") },
            fighters: seen.into_iter().map(fighter).collect(),
        }
    }
}

pub fn summary(viewer: Viewer) -> Vec<Line> {
    let Summary { xp, loot, fighters } = Summary::of(viewer);
    let mut lines = vec![Line::toned(Tone::Dim, "━━━ SUMMARY ━━━")];
    if viewer.is_gm() {
        lines.push(format!("XP: {xp}").into());
        lines.push(format!("Loot: {loot}").into());
    }
    // A total would give away what was dealt to a creature that the players never saw.
    for (who, tally, life) in fighters.iter().filter(|(who, ..)| viewer.knows_statistics(who)) {
        let dealt = if viewer.is_gm() { format!("dealt {}, ", tally.dealt) } else { String::new() };
        let healed =
            if tally.healed > 0 && viewer.is_gm() { format!(", healed {}", tally.healed) } else { String::new() };
        let fate = if *life == Life::Alive { String::new() } else { format!(" ({life})") };
        lines.push(format!("{}: {dealt}took {}{healed}{fate}", viewer.open_name(who), tally.taken).into());
    }
    lines
}
