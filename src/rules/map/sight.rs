//! What walls and fog leave in view, whoever looks.

use super::{barriers::has_barriers, cover::lines_stopped, space::Body, zones::outline_of};
use crate::{
    data::schema::{Light, WallKind},
    rules::access::Fight,
    units::{Feet, Point, Segment},
};

/// Whether the ground could hide anyone from anyone.
#[inline]
pub fn may_hide(fight: &Fight) -> bool {
    fight.encounter.light == Light::Dark
        || has_barriers(fight)
        || fight.zones.0.iter().any(|zone| zone.ground.obscured || zone.ground.dark || zone.ground.magical_dark)
}

/// Whether fog lies on the line between two spots at these heights.
pub fn is_fogged(fight: &Fight, line: Segment, [from, to]: [Feet; 2]) -> bool {
    fight.zones.0.iter().filter(|zone| zone.ground.obscured).any(|zone| {
        let outline = outline_of(fight, zone);
        if !fight.rules.map || zone.shape.is_some() {
            return !fight.rules.map || outline.meets(line);
        }
        let share = line.share_nearest(outline.middle());
        outline.holds(line.at(share), Feet::from_f64(from.to_f64() + (to - from).to_f64() * share) - zone.z)
    })
}

/// Whether neither walls nor fog lie between two bodies. It is the same both ways.
pub fn has_line_of_sight(fight: &Fight, from: Body, to: Body) -> bool {
    let is_open = |own: Point| {
        to.centres().any(|theirs| {
            !is_fogged(
                fight,
                Segment::new(own.min(theirs), own.max(theirs)),
                if own <= theirs { [from.z, to.z] } else { [to.z, from.z] },
            )
        })
    };
    from.centres().any(is_open)
        && (!has_barriers(fight) || lines_stopped(fight, from, to, WallKind::stops_sight, 3) < 4)
}
