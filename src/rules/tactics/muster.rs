//! Who is fighting, by side.

use bevy::prelude::*;

use super::nearest::Tree;
use crate::{
    rules::{Board, Life},
    units::Id,
};

#[derive(Debug, Default)]
pub struct Side {
    pub id: Id,
    /// Those who are not dead, in the order of their ids.
    pub members: Vec<Entity>,
    /// Those of them who are above 0 HP.
    pub standing: Vec<Entity>,
    /// Of a large side: where everyone stood when it was last asked for, in this tick.
    pub(super) tree: Option<Tree>,
}

/// The fighters of an arena. It is worked out from the creatures, and worked out again when stale.
#[derive(Debug, Default)]
pub struct SideIndex {
    pub sides: Vec<Side>,
    /// All who may act, lairs and things too.
    pub actors: Vec<Entity>,
    pub legends: Vec<Entity>,
    /// How many sides have someone standing.
    standing: usize,
    pub stale: bool,
    /// Nobody has an effect, a timer or any upkeep, so a turn can pass without looking at everyone.
    pub calm: bool,
}

impl SideIndex {
    /// Becomes what `other` is, in the memory that it has.
    pub fn copy_from(&mut self, other: &Self) {
        self.sides.resize_with(other.sides.len(), Side::default);
        for (own, theirs) in self.sides.iter_mut().zip(&other.sides) {
            (own.id, own.tree) = (theirs.id, None);
            own.members.clone_from(&theirs.members);
            own.standing.clone_from(&theirs.standing);
        }
        self.actors.clone_from(&other.actors);
        self.legends.clone_from(&other.legends);
        (self.standing, self.stale, self.calm) = (other.standing, other.stale, other.calm);
    }

    #[inline]
    pub fn sides_standing(&self) -> usize {
        self.standing
    }

    /// The one side that is left, if there is just one.
    pub fn winner(&self) -> Option<Id> {
        self.sides
            .iter()
            .find(|side| !side.standing.is_empty())
            .filter(|_| self.sides_standing() == 1)
            .map(|side| side.id)
    }

    pub fn strike_off(&mut self, who: Entity) {
        for side in &mut self.sides {
            if let Some(index) = side.standing.iter().position(|member| *member == who) {
                side.standing.remove(index);
                side.tree = None;
                self.standing -= usize::from(side.standing.is_empty());
            }
        }
    }

    pub fn foes(&self, of: Id) -> impl Iterator<Item = Entity> + Clone {
        self.sides.iter().filter(move |side| side.id != of).flat_map(|side| side.standing.iter().copied())
    }

    pub fn friends(&self, of: Id) -> &[Entity] {
        self.sides.iter().find(|side| side.id == of).map_or(&[], |side| &side.members)
    }
}

impl Board<'_, '_, '_> {
    /// Those in combat take part; with nobody in combat, everyone on the board does.
    #[inline]
    pub fn takes_part(&self, who: Entity) -> bool {
        self.order.seats.is_empty() || self.initiative(who).in_combat()
    }

    /// Whether it holds a side in the fight. Lairs, things and those with no HP do not.
    #[inline(always)]
    pub fn is_fighter(&self, who: Entity) -> bool {
        self.identity(who).kind.holds_a_side() && self.health(who).is_some() && self.takes_part(who)
    }

    #[inline(always)]
    pub fn muster(&mut self) -> &SideIndex {
        if self.autopilot.muster.stale {
            self.call_the_roll();
        }
        &self.autopilot.muster
    }

    #[inline(never)]
    fn call_the_roll(&mut self) {
        let mut muster = std::mem::take(&mut self.autopilot.muster);
        // The lists keep their memory from fight to fight.
        for side in &mut muster.sides {
            side.members.clear();
            side.standing.clear();
            side.tree = None;
        }
        muster.actors.clear();
        muster.legends.clear();
        let has_bare_ground = self.encounter.flags.is_empty() && self.encounter.rooms.is_empty();
        let mut calm = self.autopilot.to_the_finish
            && has_bare_ground
            && self.flights.all.is_empty()
            && !self.rules.reveal_on_turn
            && !self.agenda.is_extended;
        let mut sides = 0;
        for who in self.roster.entities() {
            calm = calm && self.needs_no_upkeep(who);
            if self.is_dead(who) || !self.takes_part(who) {
                continue;
            }
            muster.actors.push(who);
            if self.reserves(who).legendary_actions.max > 0 {
                muster.legends.push(who);
            }
            if !self.is_fighter(who) {
                continue;
            }
            let id = self.identity(who).side();
            let index = muster.sides[..sides].iter().position(|side| side.id == id).unwrap_or_else(|| {
                muster.sides.resize_with(muster.sides.len().max(sides + 1), Side::default);
                muster.sides[sides].id = id;
                sides += 1;
                sides - 1
            });
            muster.sides[index].members.push(who);
            muster.sides[index].standing.extend((*self.life(who) == Life::Alive).then_some(who));
        }
        muster.sides.truncate(sides);
        let standing = muster.sides.iter().filter(|side| !side.standing.is_empty()).count();
        self.autopilot.muster = SideIndex { stale: false, calm, standing, ..muster };
    }

    #[inline(always)]
    fn needs_no_upkeep(&self, who: Entity) -> bool {
        let (reserves, pools) = (self.reserves(who), self.pools(who));
        self.status(who).is_plain()
            && !self.activity(who).is_counting()
            && !self.life(who).is_down()
            && !self.initiative(who).surprised
            && reserves.recharging.is_empty()
            && reserves.legendary_actions.max == 0
            && (pools.stamina.regen, pools.mana.regen) == default()
            && self.stats(who).regeneration.is_none()
            && !self.layers(who).remains
    }
}
