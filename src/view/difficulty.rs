//! The ratings of those on the board, from which XP tell how hard a fight is.

use bevy::prelude::*;

use crate::{
    data::{
        difficulty::{Rating, difficulty},
        schema::Challenge,
    },
    rules::{
        arena::{Preset, Rules},
        creature::{Identity, Life, PARTY, Roster, Stats, read},
    },
    units::thousands,
};

/// The levels of the living players, and the challenge ratings of their living foes.
pub fn ratings(world: &World, arena: Entity) -> (Vec<u32>, Vec<Challenge>) {
    let (mut levels, mut foes) = (Vec::new(), Vec::new());
    for who in read::<Roster>(world, arena).entities().filter(|who| *read::<Life>(world, *who) != Life::Dead) {
        match read::<Identity>(world, who) {
            identity if identity.is_player() => levels.extend(read::<Stats>(world, who).level),
            identity if identity.side() != PARTY => foes.extend(identity.cr),
            _ => {}
        }
    }
    (levels, foes)
}

/// By the table's edition.
pub fn rating(world: &World, arena: Entity) -> Option<Rating> {
    rating_against(world, arena, &ratings(world, arena).1)
}

/// How hard these foes would be for the party on the board.
pub fn rating_against(world: &World, arena: Entity, foes: &[Challenge]) -> Option<Rating> {
    let levels = ratings(world, arena).0;
    let is_revised = read::<Rules>(world, arena).preset == Preset::Srd2024;
    difficulty(&levels, foes).map(|both| if is_revised { both.by_2024 } else { both.by_2014 })
}

/// `Hard`, or with no party on the board `1,100 XP`.
pub fn summary(world: &World, arena: Entity) -> Option<String> {
    let xp: u64 = ratings(world, arena).1.iter().map(|cr| u64::from(cr.xp())).sum();
    rating(world, arena).map(|rating| rating.label.into()).or((xp > 0).then(|| format!("{} XP", thousands(xp))))
}
