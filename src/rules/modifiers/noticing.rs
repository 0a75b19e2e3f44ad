//! What one creature has noticed of what others are about to do. Its reaction time delays that.

use bevy::prelude::Entity;

use crate::{
    rules::{access::Fight, creature::Preparing, map},
    units::Point,
};

/// What `other` is winding up, once `watcher` has had the time to see it.
pub fn noticed<'a>(fight: &Fight<'a>, watcher: Entity, other: Entity) -> Option<&'a Preparing> {
    let preparing = fight.creatures().activity(other).preparing.as_deref()?;
    let delay = || fight.tactic(watcher, |own| own.reaction_time).unwrap_or_default();
    (watcher == other || preparing.total - preparing.remaining >= delay()).then_some(preparing)
}

/// The middle of a foe's marked area or harmful zone that `who` stands in, as far as `watcher` has noticed.
pub fn marked_by(fight: &Fight, watcher: Entity, who: Entity) -> Option<Point> {
    let marks = |foe: Entity| {
        let Preparing { action, order, .. } = noticed(fight, watcher, foe).filter(|own| own.action.telegraph)?;
        let spot = order.at.unwrap_or(fight.spot(foe));
        let blast =
            map::Blast::new(fight, map::Body::of(fight, foe), action, action.area?, spot, fight.position(who).z);
        (!fight.are_friends(foe, who) && blast.catches(fight, foe, action, who)).then_some(spot)
    };
    let harmful = || fight.zones.0.iter().find(|zone| map::harms(fight, zone, who) && map::zone_has(fight, zone, who));
    fight.roster.entities().find_map(marks).or_else(|| harmful().map(|zone| map::outline_of(fight, zone).middle()))
}
