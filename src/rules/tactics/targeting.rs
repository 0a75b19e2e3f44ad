//! Which foe a fighter goes for.

use super::nearest::Tree;
use crate::{data::schema::Targeting, rules::Board, units::Id};
use bevy::prelude::*;

impl Board<'_, '_, '_> {
    /// The foe that a targeting rule picks. Ties go to the lowest id of the first side.
    pub(super) fn pick_foe(&mut self, who: Entity, targeting: Targeting) -> Option<Entity> {
        self.pick_foe_of(self.identity(who).side(), who, targeting)
    }

    #[inline(always)]
    pub(super) fn pick_foe_of(&mut self, side: Id, who: Entity, targeting: Targeting) -> Option<Entity> {
        self.muster();
        let hp = |foe: &Entity| self.health(*foe).map_or(0, |health| health.current());
        let muster = &self.autopilot.muster;
        match targeting {
            Targeting::LowestHp => muster.foes(side).min_by_key(hp),
            Targeting::HighestHp => muster.foes(side).min_by_key(|foe| -hp(foe)),
            Targeting::Nearest if self.rules.map => self.nearest_foe(who, side),
            Targeting::Nearest => muster.foes(side).next(),
            Targeting::Random => {
                if let [one, other] = &muster.sides[..]
                    && let Some((_, foes)) = [(one, other), (other, one)].into_iter().find(|(own, _)| own.id == side)
                {
                    return foes.standing.get(self.dice.below(foes.standing.len())).copied();
                }
                let hostile = || muster.sides.iter().filter(|other| other.id != side);
                let mut index = self.dice.below(hostile().map(|other| other.standing.len()).sum());
                hostile().find_map(|other| {
                    other.standing.get(index).copied().or_else(|| {
                        index -= other.standing.len();
                        None
                    })
                })
            }
        }
    }

    pub(super) fn nearest_foe(&mut self, who: Entity, side: Id) -> Option<Entity> {
        /// Below this many, looking at everyone is quicker than building a tree.
        const FEW: usize = 32;
        let (creatures, here) = (&*self.creatures, self.creatures.spot(who));
        let realtime = self.clock.is_realtime();
        let mut best: Option<(i128, Entity)> = None;
        for other in self.autopilot.muster.sides.iter_mut().filter(|other| other.id != side) {
            let placed = other.standing.iter().map(|foe| (creatures.spot(*foe), *foe));
            let nearest = if realtime && other.standing.len() > FEW {
                other.tree.get_or_insert_with(|| Tree::new(placed)).nearest(here)
            } else {
                placed.min_by_key(|(spot, _)| here.distance_squared(*spot))
            };
            let nearest = nearest.map(|(spot, foe)| (here.distance_squared(spot), foe));
            best = [best, nearest].into_iter().flatten().min_by_key(|(distance, _)| *distance);
        }
        best.map(|(_, foe)| foe)
    }
}
