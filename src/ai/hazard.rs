//! What a zone can be expected to do to a creature that comes into it, walks in it or stays there.

use bevy::prelude::*;

use super::rating::harm_of;
use crate::{
    data::schema::{Cue, Detail, Measure, Node, Outcome, Trigger},
    rules::{
        access::Fight,
        agenda::Zone,
        damage,
        map::{self, Body},
        modifiers::Scope,
        values::Tags,
    },
    units::{Feet, Segment, Ticks},
};

pub struct Hazard<'w> {
    pub zone: &'w Zone,
    /// The damage of coming into it, of each 5 ft in it, and of a round there.
    entering: f64,
    stepping: f64,
    pub staying: f64,
}

impl<'w> Hazard<'w> {
    pub fn of(fight: &'w Fight<'w>, zone: &'w Zone, who: Entity) -> Option<Self> {
        let is_about_to_burst =
            zone.remaining.is_some_and(|left| left <= Ticks::ROUND) && zone.ending.iter().any(Outcome::deals_damage);
        let acts = || zone.holding.def.triggers.iter().flat_map(|trigger| &trigger.does).chain(&zone.tick);
        let is_a_danger = is_about_to_burst || (map::harms(fight, zone, who) && !acts().all(Outcome::gives_hp));
        let scope = is_a_danger.then(|| Scope::of(fight, who).with(&zone.holding))?;
        let is_about_places = |node: &Node| {
            use Node::{Distance, In, Sees};
            matches!(node, In(..) | Sees(..) | Distance(..) | Node::Detail(Detail::Distance))
                || matches!(node, Node::Measure(_, Measure::Distance))
        };
        let may_fire = |trigger: &&Trigger| {
            trigger.when.as_ref().is_none_or(|test| test.node().any(is_about_places) || scope.holds(test))
        };
        let ticks = if zone.tick.is_empty() { 0.0 } else { harm_of(fight.defs, &zone.tick) };
        let burst = if is_about_to_burst { harm_of(fight.defs, &zone.ending) } else { 0.0 };
        let mut hazard = Self { zone, entering: 0.0, stepping: 0.0, staying: ticks + burst };
        for trigger in zone.holding.def.triggers.iter().filter(may_fire) {
            let damage = match trigger.on {
                Cue::Enters if zone.each_step && !trigger.once_a_turn => &mut hazard.stepping,
                Cue::Enters => &mut hazard.entering,
                Cue::StartsTurn | Cue::EndsTurn => &mut hazard.staying,
                _ => continue,
            };
            if !is_shrugged_off(&scope, &trigger.does) {
                *damage = damage.max(harm_of(fight.defs, &trigger.does));
            }
        }
        (hazard.entering + hazard.stepping + hazard.staying > 0.0).then_some(hazard)
    }

    /// The same for a walk in several stretches, which comes into it only once.
    pub fn on_the_way(&self, fight: &Fight, walker: Body, lines: impl Iterator<Item = Segment>) -> f64 {
        let each = lines.map(|line| self.along(fight, walker, line));
        if self.stepping > 0.0 { each.sum() } else { each.fold(0.0, f64::max) }
    }

    /// The damage of a straight walk, apart from that of staying where it ends.
    pub fn along(&self, fight: &Fight, walker: Body, line: Segment) -> f64 {
        /// A longer walk is looked at in this many places.
        const MOST_STEPS: f64 = 60.0;
        let outline = map::outline_of(fight, self.zone);
        let [from, to] = [line.from, line.to].map(|spot| Body { spot, ..walker }.centres());
        if line.from == line.to || !from.zip(to).any(|(from, to)| outline.meets(Segment::new(from, to))) {
            return 0.0;
        }
        let holds = |spot| map::outline_holds(fight, self.zone, outline, Body { spot, ..walker });
        let is_entered = self.zone.each_step || !holds(line.from);
        let steps = if self.stepping > 0.0 { line.length().to_f64() / Feet::SQUARE.to_f64() } else { 0.0 };
        let looks = steps.ceil().min(MOST_STEPS);
        let inside = (1..=looks as u32).filter(|look| holds(line.at(f64::from(*look) / looks))).count();
        // A line that only cuts its corner comes into it all the same.
        let inside = inside.max(usize::from(!holds(line.from)));
        self.entering * f64::from(is_entered) + self.stepping * inside as f64 * steps / looks.max(1.0)
    }
}

/// Whether these only deal damage, and of types that do nothing to `me`.
fn is_shrugged_off(scope: &Scope, outcomes: &[Outcome]) -> bool {
    let tells = |own: &Outcome| match own {
        Outcome::Damage(_) | Outcome::Save(_) | Outcome::If(_) => own
            .damage()
            .iter()
            .any(|part| damage::share_taken(scope, scope.damage_type(part.damage_type), Tags::MAGICAL) > 0.0),
        _ => true,
    };
    !outcomes.iter().any(|own| own.any(tells))
}
