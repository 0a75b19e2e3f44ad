//! The worth of moving a creature against its will: into harmful ground, over an edge, or up and down again.

use super::Weighing;
use crate::{
    ai::{fighter::Fighter, hazard::Hazard, worth::Worth},
    data::schema::State,
    rules::{
        creature::flags,
        map::{self, Body},
        modifiers::Scope,
        movement,
    },
    units::{Feet, Point, Segment},
};

/// The share of its round that it gains by pulling in a foe that it holds.
const REELED_IN: f64 = 0.6;

impl Weighing<'_, '_> {
    pub(super) fn push(&self, target: &Fighter, distance: Feet) -> Worth {
        let (fight, me) = (self.fight, &self.survey.me);
        let mut worth =
            self.push_from(target, distance, (target.who != me.who).then(|| (me.body.middle(), target.gap)));
        // No walk brings it nearer to someone whom it holds.
        if distance < Feet::ZERO && target.gap > Feet::SQUARE && Scope::of(fight, me.who).is(target.who, State::Held) {
            worth.other += if target.is_friend { -1.0 } else { 1.0 } * REELED_IN * me.threat;
        }
        worth
    }

    /// `centre` is the spot that it is pushed from and its gap from that, where those are known.
    pub(super) fn push_from(&self, target: &Fighter, distance: Feet, centre: Option<(Point, Feet)>) -> Worth {
        let (fight, me) = (self.fight, &self.survey.me);
        let sign = if target.is_friend { -1.0 } else { 1.0 };
        let is_welcome = fight.can_act(target.who) && (distance > Feet::ZERO || !me.moves.keeps_back);
        let mut worth = Worth::other(sign * 0.04 * distance.to_f64().abs() * f64::from(is_welcome));
        let Some((centre, gap)) = centre.filter(|_| !fight.zones.0.is_empty() && fight.rules.map) else { return worth };
        let (from, away) = (target.body.spot, distance.max(Feet::SQUARE - gap).min(distance.max(Feet::ZERO)));
        let to = map::landing_spot(fight, target.body, from.along(centre.bearing(target.body.middle()), away));
        let there = Body::standing(fight, target.who, to);
        let harm = |hazard: Hazard| {
            let is_put_in =
                map::zone_holds(fight, hazard.zone, there) && !map::zone_has(fight, hazard.zone, target.who);
            hazard.along(fight, target.body, Segment::new(from, to)) + if is_put_in { hazard.staying } else { 0.0 }
        };
        let ground: f64 = fight.zones.0.iter().filter_map(|zone| Hazard::of(fight, zone, target.who)).map(harm).sum();
        if ground > 0.0 {
            worth += Worth::damage(ground);
        }
        if !Scope::of(fight, target.who).can_fly() {
            worth += self.fall(target, target.body.z - map::floor_under(fight, there));
        }
        worth
    }

    pub(super) fn fall(&self, target: &Fighter, height: Feet) -> Worth {
        let hurt =
            movement::fall_damage(height).filter(|_| !self.fight.effective(target.who).has_flag(flags::FALLS_SOFTLY));
        hurt.map_or_else(Worth::default, |part| {
            Worth::damage(part.amount.dice.average() * self.tags.share_taken(target.who, part.damage_type))
        })
    }
}
