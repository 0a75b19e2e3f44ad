//! Which foe a fighter goes for.

use bevy::prelude::*;

use super::{nearest::Tree, planner::Planner};
use crate::{data::schema::Targeting, dice::Roller, rules::creature::flags};

/// For each large side: where everyone stood when it was first asked for, in this tick.
pub(super) type Trees = Vec<Option<Tree>>;

impl Planner<'_> {
    /// The foe that a targeting rule picks. Ties go to the lowest id of the first side.
    #[inline(always)]
    pub(super) fn pick_foe(
        &self,
        dice: &mut Roller,
        trees: &mut Trees,
        who: Entity,
        targeting: Targeting,
    ) -> Option<Entity> {
        let side = self.identity(who).side();
        let hp = |foe: &Entity| self.health(*foe).map_or(0, |health| health.current());
        if self.effective(who).has_flag(flags::TAUNTED) {
            let taunts = self.status(who).effects.iter().rev().filter(|dose| dose.def.flags.contains(&flags::TAUNTED));
            let mut taunters = taunts.filter_map(|dose| self.entity(dose.source?));
            if let Some(taunter) = taunters.find(|taunter| self.sides.foes(side).any(|foe| foe == *taunter)) {
                return Some(taunter);
            }
        }
        match targeting {
            Targeting::LowestHp => self.sides.foes(side).min_by_key(hp),
            Targeting::HighestHp => self.sides.foes(side).min_by_key(|foe| -hp(foe)),
            Targeting::Threat => {
                let threat = |foe: &Entity| self.activity(who).threat.get(&self.id(*foe)).copied().unwrap_or(0);
                let drawn = self.sides.foes(side).filter(|foe| threat(foe) > 0).min_by_key(|foe| -threat(foe));
                drawn.or_else(|| self.pick_foe(dice, trees, who, Targeting::Nearest))
            }
            Targeting::Nearest if self.rules.map => self.nearest_foe(trees, who),
            Targeting::Nearest => self.sides.foes(side).next(),
            Targeting::Random => {
                if let [one, other] = &self.sides.sides[..]
                    && let Some((_, foes)) = [(one, other), (other, one)].into_iter().find(|(own, _)| own.id == side)
                {
                    return foes.standing.get(dice.below(foes.standing.len())).copied();
                }
                let hostile = || self.sides.sides.iter().filter(|other| other.id != side);
                let mut index = dice.below(hostile().map(|other| other.standing.len()).sum());
                hostile().find_map(|other| {
                    other.standing.get(index).copied().or_else(|| {
                        index -= other.standing.len();
                        None
                    })
                })
            }
        }
    }

    pub(super) fn nearest_foe(&self, trees: &mut Trees, who: Entity) -> Option<Entity> {
        /// Below this many, looking at everyone is quicker than building a tree.
        const FEW: usize = 32;
        let (side, here) = (self.identity(who).side(), self.spot(who));
        let realtime = self.clock.is_realtime();
        let mut best: Option<(i128, Entity)> = None;
        for (index, other) in self.sides.sides.iter().enumerate().filter(|(_, other)| other.id != side) {
            let placed = other.standing.iter().map(|foe| (self.spot(*foe), *foe));
            let nearest = if realtime && other.standing.len() > FEW {
                trees.resize_with(self.sides.sides.len(), || None);
                trees[index].get_or_insert_with(|| Tree::new(placed)).nearest(here)
            } else {
                placed.min_by_key(|(spot, _)| here.distance_squared(*spot))
            };
            let nearest = nearest.map(|(spot, foe)| (here.distance_squared(spot), foe));
            best = [best, nearest].into_iter().flatten().min_by_key(|(distance, _)| *distance);
        }
        best.map(|(_, foe)| foe)
    }
}
