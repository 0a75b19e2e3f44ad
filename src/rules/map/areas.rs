//! Whom and what an action's area reaches.

use bevy::prelude::*;
use pathfinding::prelude::bfs_reach;

use super::{
    barriers::{first_barrier, has_barriers, is_clear},
    cover::{has_line_of_effect, is_shut_off},
    space::Body,
};
use crate::{
    data::schema::{ActionDef, Area, WallKind},
    rules::{
        access::Fight,
        creature::{Targets, flags},
    },
    units::{Feet, Id, Point, Segment, Square, SquareSet, known},
};

/// An area with this tag goes round corners.
pub const SPREADS: Id = known!("spreads");
/// A template is drawn, and a blast followed round corners, no further than this many squares.
const WIDEST: i32 = 100;

/// An area as it is laid on the board.
pub struct Blast {
    area: Area,
    user: Body,
    /// Where cover is measured from.
    pub origin: Body,
    aim: Point,
    /// It lies about the spot aimed at, and so may catch its user.
    pub is_thrown: bool,
    /// The squares that it gets to round corners.
    spread: Option<SquareSet>,
}

/// Where something that is aimed at a spot comes into being: on the near side of any wall.
pub fn landing_spot(fight: &Fight, user: Body, aim: Point) -> Point {
    if has_line_of_effect(fight, Body::point(aim), user) {
        return aim;
    }
    first_barrier(fight, Segment::new(user.nearest_to(aim), aim)).unwrap_or(aim)
}

impl Blast {
    pub fn new(fight: &Fight, user: Body, action: &ActionDef, area: Area, aim: Point, z: Feet) -> Self {
        let is_thrown = area.is_thrown(action.range);
        let aim = if is_thrown { landing_spot(fight, user, aim) } else { aim };
        let origin = if is_thrown { Body { z, ..Body::point(aim) } } else { user };
        let mut blast = Self { area, user, origin, aim, is_thrown, spread: None };
        if has_barriers(fight) && action.has_tag(SPREADS) {
            let (start, laid) = (Square::at(origin.spot), &blast);
            let onward = |square: &Square| {
                let square = *square;
                Square::STEPS[..4].iter().map(move |step| square.plus(*step)).filter(move |next| {
                    (next.0 - start.0).abs().max((next.1 - start.1).abs()) <= WIDEST
                        && laid.holds(next.centre(), Feet::ZERO)
                        && is_clear(fight, Segment::new(square.centre(), next.centre()), WallKind::stops_effects)
                })
            };
            blast.spread = Some(bfs_reach(start, onward).collect());
        }
        blast
    }

    /// Whether its shape holds a spot that lies so far above its origin.
    fn holds(&self, spot: Point, above: Feet) -> bool {
        match self.area {
            Area::Sphere(_) if !self.is_thrown => self.area.reaches(self.user.nearest_to(spot), spot, above),
            _ if self.is_thrown => self.area.reaches(self.aim, spot, above),
            // It is tilted to meet whoever is above or below its line, so height only uses up its length.
            area => {
                let from = self.user.nearest_to(self.aim);
                area.covers(from, self.aim, spot)
                    && (above == Feet::ZERO || Area::Sphere(area.extent()).reaches(from, spot, above))
            }
        }
    }

    #[inline]
    pub fn reaches(&self, fight: &Fight, body: Body) -> bool {
        let rise = body.rise_to(self.origin.z);
        body.any_centre(|centre| self.holds(centre, rise))
            && (has_line_of_effect(fight, self.origin, body)
                || self
                    .spread
                    .as_ref()
                    .is_some_and(|spread| body.centres().any(|centre| spread.holds(Square::at(centre)))))
    }

    pub fn catches(&self, fight: &Fight, user: Entity, action: &ActionDef, who: Entity) -> bool {
        self.reaches(fight, Body::of(fight, who)) && can_be_caught(fight, user, action, self.area, who)
    }
}

/// Those with HP to lose, wherever it is aimed. An area that spreads from its user spares the user.
pub fn can_be_caught(fight: &Fight, user: Entity, action: &ActionDef, area: Area, who: Entity) -> bool {
    let own = fight.row(who);
    (area.is_thrown(action.range) || who != user)
        && !own.is_dead()
        && !own.is_absent()
        && own.health().is_some()
        && fight.takes_part(who)
        && !is_shut_off(fight, user, who)
        && !(fight.are_friends(user, who) && is_selective(fight, user, action))
}

fn is_selective(fight: &Fight, user: Entity, action: &ActionDef) -> bool {
    let is_sculpted =
        || fight.effective(user).has_flag(flags::SPARES_FRIENDS) && action.spell.is_some() && action.deals_damage();
    action.has_tag(known!("selective")) || is_sculpted()
}

pub fn caught_by(fight: &Fight, user: Entity, action: &ActionDef, area: Area, aim: Point) -> Targets {
    let blast = Blast::new(fight, Body::of(fight, user), action, area, aim, height_aimed_at(fight, aim));
    fight.roster.entities().filter(|who| blast.catches(fight, user, action, *who)).collect()
}

/// An area that is aimed at a flier's spot bursts at its height, unless someone stands below it.
pub fn height_aimed_at(fight: &Fight, aim: Point) -> Feet {
    let there = fight.roster.entities().filter(|who| fight.spot(*who) == aim && !fight.is_dead(*who));
    there.map(|who| fight.position(who).z).min().unwrap_or_default()
}

/// The squares that it would reach, for a template.
pub fn area_squares(fight: &Fight, user: Body, action: &ActionDef, area: Area, aim: Point) -> Vec<Square> {
    let blast = Blast::new(fight, user, action, area, aim, Feet::ZERO);
    let reach = (crate::units::squares(area.extent()) + blast.user.width + 1).min(WIDEST);
    let middle = Square::at(blast.origin.spot);
    let is_own = |square: &Square| !blast.is_thrown && blast.user.centres().any(|centre| Square::at(centre) == *square);
    let all = middle.plus(Square(-reach, -reach)).up_to(middle.plus(Square(reach, reach)));
    all.filter(|square| {
        !is_own(square) && blast.reaches(fight, Body { spot: square.centre(), z: blast.origin.z, width: 1 })
    })
    .collect()
}
