//! Following a creature's priority list, and why a line of it is passed over.

use std::sync::Arc;

use bevy::prelude::*;

use super::planner::Planner;
use crate::{
    data::schema::{ActionDef, Deed, Priority},
    rules::{
        access::Fight,
        actions,
        journal::Obstacle,
        modifiers::{self, Scope},
        repertoire, triggers,
        values::Order,
    },
    units::{Degrees, Feet},
};

/// What a line comes to.
pub enum Step {
    Use(Arc<ActionDef>, Box<Order>),
    Retreat(Degrees),
    Wait,
}

/// Why a line is not followed.
#[derive(Clone, Debug, PartialEq)]
pub enum Passed {
    NoTarget,
    TestFails,
    UnknownAction,
    OutOfReach,
    Barred(Obstacle),
}

/// The way out of what is marked on the ground under it, or else away from its foe.
fn way_out(fight: &Fight, who: Entity, foe: Option<Entity>) -> Degrees {
    let (here, marked) = (fight.spot(who), modifiers::marked_by(fight, who, who));
    let from = marked.into_iter().chain(foe.map(|foe| fight.spot(foe))).find(|spot| *spot != here);
    from.map_or(fight.position(who).facing, |spot| spot.bearing(here))
}

/// What a line would have a creature do now, with `foe` as the one that it is after.
pub fn judge(fight: &Fight, who: Entity, foe: Option<Entity>, line: &Priority) -> Result<Step, Passed> {
    let about = |it: Option<Entity>| Scope::of(fight, who).about(it.unwrap_or(Entity::PLACEHOLDER));
    let picked = line.on.as_ref().map(|whom| triggers::pick(about(foe), Some(whom), None));
    let target = match &picked {
        Some(picked) => Some(*picked.first().ok_or(Passed::NoTarget)?),
        None => foe,
    };
    if !about(target).allows(&line.when) {
        return Err(Passed::TestFails);
    }
    let action = match line.deed {
        Deed::Wait => return Ok(Step::Wait),
        Deed::Retreat => return Ok(Step::Retreat(way_out(fight, who, target))),
        Deed::Use(id) => repertoire::find(fight, who, id).ok_or(Passed::UnknownAction)?,
    };
    let mut order = Order { user: fight.id(who), ..default() };
    if action.farthest().is_some() {
        let target = target.ok_or(Passed::NoTarget)?;
        let is_far = |reach: Feet| fight.rules.map && !fight.spot(who).within(reach, fight.spot(target));
        let own_reach = action.area.filter(|area| !area.is_thrown(action.range)).map(|area| area.extent());
        if action.swing.and(action.farthest()).or(own_reach).is_some_and(is_far) {
            return Err(Passed::OutOfReach);
        }
        match action.area.filter(|_| fight.rules.map) {
            Some(_)
                if action.range.is_none()
                    && own_reach.is_some()
                    && matches!(action.area, Some(crate::data::schema::Area::Sphere(_))) => {}
            Some(area) if !area.is_thrown(action.range) => {
                order.at = Some(fight.spot(who).towards(fight.spot(target), Feet::new(1)))
            }
            Some(_) => order.at = Some(fight.spot(target)),
            None => order
                .targets
                .extend(picked.unwrap_or_else(|| [target].into_iter().collect()).iter().map(|one| fight.id(*one))),
        }
    }
    if action.dash > Feet::ZERO {
        order.handling.get_or_insert_default().heading = Some(way_out(fight, who, target));
    }
    let action = actions::follow_combo(fight, who, &action, &mut order);
    match actions::check(fight, who, &action, &order) {
        Err(obstacle) => Err(Passed::Barred(obstacle)),
        Ok(()) if actions::spent_share(fight, who, &action).is_some() => Err(Passed::Barred(Obstacle::NotNow)),
        Ok(()) => Ok(Step::Use(action, Box::new(order))),
    }
}

impl Planner<'_> {
    /// The first line that can be followed, and its place in the list.
    pub(super) fn first_priority(&self, who: Entity, foe: Option<Entity>, lines: &[Priority]) -> Option<(u32, Step)> {
        (0..).zip(lines).find_map(|(index, line)| Some((index, judge(self.fight, who, foe, line).ok()?)))
    }
}
