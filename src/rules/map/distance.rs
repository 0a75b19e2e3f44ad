use bevy::prelude::*;

use crate::{
    data::schema::{ActionDef, Area},
    rules::{
        access::Fight,
        agenda::Zone,
        creature::{Secrecy, Targets, flags},
    },
    units::{Feet, Id, Point},
};

/// `range` between these two: each that is larger than Medium adds its extra size.
#[inline]
pub fn reach_between(fight: &Fight, one: Entity, other: Entity, range: Feet) -> Feet {
    let extra = |who: Entity| fight.identity(who).size.squares() - 1;
    range + Feet::new(5 * (extra(one) + extra(other)))
}

#[inline]
pub fn is_within(fight: &Fight, one: Entity, range: Feet, other: Entity) -> bool {
    !fight.rules.map || fight.spot(one).within(reach_between(fight, one, other, range), fight.spot(other))
}

/// The least range that reaches from one to the other. With no map, everyone is in reach.
pub fn gap(fight: &Fight, one: Entity, other: Entity) -> Feet {
    if !fight.rules.map {
        return Feet::ZERO;
    }
    (fight.spot(one).distance(fight.spot(other)) - reach_between(fight, one, other, Feet::ZERO)).max(Feet::ZERO)
}

/// What the game master keeps from the players is kept from other sides too.
pub fn sees(fight: &Fight, viewer: Entity, other: Entity) -> bool {
    let is_secret = || *fight.secrecy(other) != Secrecy::Visible && !fight.are_friends(viewer, other);
    viewer == other
        || (other != Entity::PLACEHOLDER
            && !fight.effective(viewer).has_flag(flags::BLINDED)
            && !fight.effective(other).has_flag(flags::INVISIBLE)
            && !is_secret())
}

/// Those with HP to lose in an action's area. One that spreads from its user spares the user.
pub fn caught_by(fight: &Fight, user: Entity, action: &ActionDef, area: Area, aim: Point) -> Targets {
    let (origin, is_selective) = (fight.spot(user), action.has_tag(Id::known("selective")));
    let is_thrown = matches!(area, Area::Sphere(_)) && action.range.is_some();
    let aim = if matches!(area, Area::Sphere(_)) && !is_thrown { origin } else { aim };
    let is_exposed = |who: &Entity| {
        area.covers(origin, aim, fight.spot(*who))
            && (is_thrown || *who != user)
            && !fight.is_dead(*who)
            && fight.health(*who).is_some()
            && fight.takes_part(*who)
            && !(is_selective && fight.are_friends(user, *who))
    };
    fight.roster.entities().filter(is_exposed).collect()
}

/// Whether a creature stands in a room or a zone of this name, or where this room flag holds.
pub fn is_in(fight: &Fight, who: Entity, place: Id) -> bool {
    let spot = fight.spot(who);
    who != Entity::PLACEHOLDER
        && (fight.encounter.has_flag_at(spot, place)
            || fight.encounter.room_at(spot).is_some_and(|room| room.id == place)
            || zones_at(fight, spot).any(|zone| zone.holding.def.id == place))
}

pub fn centre_of(fight: &Fight, zone: &Zone) -> Point {
    zone.follows.and_then(|id| fight.entity(id)).map_or(zone.spot, |leader| fight.spot(leader))
}

pub fn zones_at<'a>(fight: &Fight<'a>, spot: Point) -> impl Iterator<Item = &'a Zone> {
    fight.zones.0.iter().filter(move |zone| !fight.rules.map || centre_of(fight, zone).within(zone.radius, spot))
}
