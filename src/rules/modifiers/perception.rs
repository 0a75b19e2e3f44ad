//! Who sees whom, and what: light and senses, which modifiers change and tests ask about.

use bevy::prelude::*;

use super::scope::Scope;
use crate::{
    data::schema::{Ground, Light, WallKind},
    rules::{
        access::Fight,
        creature::{Secrecy, flags},
        map::{Body, gap, has_line_of_sight, is_clear, is_exposed, is_fogged, is_shut_off, may_hide, outline_of},
    },
    units::{Feet, Point, Segment, Square, SquareSet},
};

/// With no picture to bound it, the party's view ends this many squares away.
const HORIZON: i32 = 24;
/// And with one, this many.
const FAR_HORIZON: i32 = 120;

/// Whether a viewer can make out a spot that is so far off, as far as light goes.
fn is_bright_enough(fight: &Fight, viewer: Entity, spot: Point, distance: impl Fn() -> Feet) -> bool {
    let here = |is_wanted: fn(&Ground) -> bool| {
        let zones = fight.zones.0.iter().filter(move |zone| is_wanted(&zone.ground));
        zones.filter(|zone| !fight.rules.map || outline_of(fight, zone).holds(spot, Feet::ZERO))
    };
    let level_of = |is_wanted| here(is_wanted).map(|zone| zone.holding.slot).max();
    // Only the light of a greater spell gets through magical darkness.
    let is_magical = level_of(|ground| ground.magical_dark)
        .is_some_and(|dark| level_of(|ground| ground.light).is_none_or(|light| light <= dark || dark == 0));
    let is_lit = || {
        let reaches = |from: Point| is_clear(fight, Segment::new(from, spot), WallKind::stops_sight);
        let shines = |who: Entity| {
            let light = Scope::of(fight, who).light();
            light.is_some_and(|light| {
                !fight.is_dead(who) && fight.spot(who).within(light, spot) && reaches(fight.spot(who))
            })
        };
        here(|ground| ground.light).any(|zone| zone.shape.is_some() || reaches(outline_of(fight, zone).middle()))
            || fight.roster.entities().any(shines)
    };
    let is_dark = fight.encounter.light == Light::Dark || here(|ground| ground.dark).next().is_some();
    if !is_magical && (!is_dark || is_lit()) {
        return true;
    }
    let (effective, senses) = (fight.effective(viewer), Scope::of(fight, viewer).senses());
    let range = senses.truesight.max(if is_magical { Feet::ZERO } else { senses.darkvision });
    effective.has_flag(flags::SEES_IN_DARKNESS) || (range > Feet::ZERO && distance() <= range)
}

fn has_blindsight_of(fight: &Fight, viewer: Entity, other: Entity) -> bool {
    let range = Scope::of(fight, viewer).senses().blindsight;
    range > Feet::ZERO && gap(fight, viewer, other) <= range && is_exposed(fight, viewer, other)
}

/// Whether walls, fog or darkness keep one from seeing the other.
#[inline]
pub fn is_obscured(fight: &Fight, viewer: Entity, other: Entity) -> bool {
    may_hide(fight)
        && viewer != other
        && !is_in_plain_view(fight, viewer, other)
        && !has_blindsight_of(fight, viewer, other)
}

#[inline(never)]
fn is_in_plain_view(fight: &Fight, viewer: Entity, other: Entity) -> bool {
    let (from, to) = (Body::of(fight, viewer), Body::of(fight, other));
    has_line_of_sight(fight, from, to)
        && to.centres().any(|spot| is_bright_enough(fight, viewer, spot, || gap(fight, viewer, other)))
}

/// Whether one can see the other, or sense it as well as that.
pub fn perceives(fight: &Fight, viewer: Entity, other: Entity) -> bool {
    if viewer == other || other == Entity::PLACEHOLDER {
        return viewer == other;
    }
    let (own, theirs) = (fight.effective(viewer), fight.effective(other));
    let is_unmasked = || {
        let truesight = Scope::of(fight, viewer).senses().truesight;
        own.has_flag(flags::SEES_INVISIBLE) || (truesight > Feet::ZERO && gap(fight, viewer, other) <= truesight)
    };
    let by_eye = !own.has_flag(flags::BLINDED)
        && (!theirs.has_flag(flags::INVISIBLE) || theirs.has_flag(flags::OUTLINED) || is_unmasked())
        && (!theirs.has_flag(flags::HIDING) || fight.are_friends(viewer, other))
        && !is_shut_off(fight, viewer, other)
        && (!may_hide(fight) || is_in_plain_view(fight, viewer, other));
    !fight.is_absent(other) && (by_eye || has_blindsight_of(fight, viewer, other))
}

/// The same, where what the game master keeps from the players is kept from other sides too.
pub fn sees(fight: &Fight, viewer: Entity, other: Entity) -> bool {
    perceives(fight, viewer, other) && (*fight.secrecy(other) == Secrecy::Visible || fight.are_friends(viewer, other))
}

/// Whether it can see a spot on the ground, or sense it as well as that.
pub fn sees_spot(fight: &Fight, viewer: Entity, spot: Point) -> bool {
    let line = Segment::new(Body::of(fight, viewer).middle(), spot);
    is_clear(fight, line, WallKind::stops_sight) && making_out(fight, viewer)(line)
}

/// For a line from a viewer that no wall crosses: whether it makes out the end.
fn making_out(fight: &Fight, viewer: Entity) -> impl Fn(Segment) -> bool {
    let (is_blind, height) = (fight.effective(viewer).has_flag(flags::BLINDED), fight.position(viewer).z);
    let has_weather = !fight.zones.0.is_empty() || fight.encounter.light == Light::Dark;
    let blindsight = Scope::of(fight, viewer).senses().blindsight;
    move |line| {
        let by_eye = !is_blind
            && (!has_weather
                || (!is_fogged(fight, line, [height, Feet::ZERO])
                    && is_bright_enough(fight, viewer, line.to, || line.length())));
        by_eye || line.from.within(blindsight, line.to)
    }
}

/// The squares whose centres a creature sees.
pub fn field_of_view(fight: &Fight, viewer: Entity) -> SquareSet {
    let (body, makes_out) = (Body::of(fight, viewer), making_out(fight, viewer));
    let (eye, start) = (body.middle(), Square::at(body.middle()));
    let (reach, [low, high]) = match fight.encounter.bounds {
        Some((from, to)) => (FAR_HORIZON, Segment::new(from, to).corners().map(Square::at)),
        None => (HORIZON, [Square(i32::MIN, i32::MIN), Square(i32::MAX, i32::MAX)]),
    };
    let low = Square(low.0.max(start.0 - reach), low.1.max(start.1 - reach));
    let high = Square(high.0.min(start.0 + reach), high.1.min(start.1 + reach));
    let mut seen: SquareSet = body.centres().map(Square::at).collect();
    let mut tried = vec![false; (2 * reach as usize + 1).pow(2)];
    let mut open = vec![start];
    // What walls leave in view hangs together, so only the neighbours of such squares need a line drawn to them.
    while let Some(square) = open.pop() {
        for next in Square::STEPS.map(|step| square.plus(step)) {
            let is_inside = (low.0..=high.0).contains(&next.0) && (low.1..=high.1).contains(&next.1);
            let place = (next.1 - start.1 + reach) * (2 * reach + 1) + next.0 - start.0 + reach;
            if !is_inside || std::mem::replace(&mut tried[place as usize], true) {
                continue;
            }
            let line = Segment::new(eye, next.centre());
            if !is_clear(fight, line, WallKind::stops_sight) {
                continue;
            }
            open.push(next);
            if makes_out(line) {
                seen.insert(next);
            }
        }
    }
    seen
}
