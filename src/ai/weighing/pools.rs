//! The worth of mana and stamina, by the moves that they pay for.

use super::Weighing;
use crate::{
    ai::{
        fighter::Fighter,
        moves::{Move, Role},
    },
    units::Id,
};

impl Weighing<'_, '_> {
    /// The best of the moves that so much more of a pool would let it pay for.
    pub(super) fn unlocked(&self, pool: Id, more: f64) -> f64 {
        let (me, has) = (&self.survey.me, self.fight.holding(self.survey.me.who, pool));
        let is_unlocked =
            |own: &&Move| own.action.cost.get(&pool).is_some_and(|cost| has < *cost && (*cost - has) as f64 <= more);
        me.moves.all.iter().filter(is_unlocked).map(|own| own.value).fold(0.0, f64::max)
    }

    /// The damage that a creature would not deal with so much less of a pool.
    pub(super) fn starved(&self, one: &Fighter, pool: Id, less: f64) -> f64 {
        let has = self.fight.holding(one.who, pool) as f64;
        let blows = || one.moves.all.iter().filter(|own| own.role == Role::Harm);
        let free = blows().filter(|own| !own.action.cost.contains_key(&pool)).map(|own| own.value).fold(0.0, f64::max);
        let lost = |own: &Move| {
            let cost = (*own.action.cost.get(&pool)?).max(1) as f64;
            let uses = |left: f64| (left.max(0.0) / cost).floor().min(self.rounds_left_to(one));
            Some((uses(has) - uses(has - less)) * (own.value - free))
        };
        blows().filter_map(lost).fold(0.0, f64::max) * one.clout
    }
}
