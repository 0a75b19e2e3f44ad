//! Block and defense: the two layers that need a chance and cost stamina.

use bevy::{ecs::query::QueryData, prelude::*};
use serde::{Deserialize, Serialize};

use super::{Hit, Prevented, Step, Tags, Tally, Wave};
use crate::{
    data::schema::{Stat, Wear},
    rules::{Blank, Inventory, Layer, Note, Pilot, Pools, Position, Rules, StaminaCost, Status},
    units::{Amount, Chance, Degrees, Ratio},
};

/// The numbers that [`Block`] and [`Defense`] share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Guard {
    /// How often it works.
    pub chance: Chance,
    /// The share of the damage that it prevents.
    pub reduction: Chance,
    /// The most that it prevents; 0 is no cap.
    pub cap: Amount,
    /// Stamina for each point of damage left after it.
    pub cost: Ratio,
}

impl Guard {
    /// A guard with no cap and no cost.
    pub fn new(chance: Chance, reduction: Chance) -> Self {
        Self { chance, reduction, cap: 0, cost: Ratio::ZERO }
    }

    fn under(self, status: &Status, chance: Stat, reduction: Stat) -> Self {
        Self { chance: status.chance(chance, self.chance), reduction: status.chance(reduction, self.reduction), ..self }
    }
}

impl Default for Guard {
    fn default() -> Self {
        Self::new(Chance::NEVER, Chance::ALWAYS)
    }
}

/// A shield: a [`Guard`] that covers an arc about the creature's facing.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Block {
    /// Its chance, reduction, cap and cost.
    pub guard: Guard,
    /// The whole arc, edges included.
    pub angle: Degrees,
    /// The item that it needs, and that each block wears.
    pub(crate) wear: Option<Wear>,
}

impl Block {
    /// A block over `angle`.
    pub fn new(guard: Guard, angle: Degrees) -> Self {
        Self { guard, angle, wear: None }
    }
}

impl Default for Block {
    fn default() -> Self {
        Self::new(Guard::default(), Degrees::CIRCLE)
    }
}

/// A second [`Guard`], after the block and from every side.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Defense(pub Guard);

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Defender {
    status: &'static Status,
    pools: &'static mut Pools,
    inventory: &'static mut Inventory,
    tally: &'static mut Tally,
    pilot: Option<&'static Pilot>,
}

/// The target's own layer or, where only an effect might give it one, a blank.
pub(super) fn layer_of<'a, T: Blank>(layers: &'a Query<&T>, hit: &Hit) -> Option<&'a T> {
    layers.get(hit.target).ok().or(hit.affected.then(T::blank))
}

pub(super) fn block(
    mut wave: ResMut<Wave>,
    blocks: Query<&Block>,
    mut defenders: Query<Defender>,
    positions: Query<&Position>,
    rules: Query<&Rules>,
) {
    for hit in wave.blows_at(Step::Block) {
        let Some(block) = layer_of(&blocks, hit) else { continue };
        let (Ok(mut defender), Ok(position)) = (defenders.get_mut(hit.target), positions.get(hit.target)) else {
            continue;
        };
        let mut guard = block.guard.under(defender.status, Stat::BlockChance, Stat::BlockReduction);
        if let Some(pilot) = defender.pilot.filter(|_| guard.chance != Chance::NEVER) {
            guard.chance = if pilot.blocking { Chance::ALWAYS } else { Chance::NEVER };
        }
        let origin = hit.source.and_then(|source| positions.get(source).ok()).map(|source| source.spot);
        let origin = origin.filter(|origin| *origin != position.spot && block.angle < Degrees::CIRCLE);
        let in_arc = origin.is_none_or(|origin| block.angle.spans(position.facing, position.spot.bearing(origin)));
        let in_hand = block.wear.is_none_or(|wear| defender.inventory.count(wear.item) > 0);
        if in_arc && in_hand && stop(hit, guard, Layer::Block, &mut defender, &rules) {
            hit.tags |= Tags::BLOCKED;
            if let Some(wear) = block.wear.filter(|wear| defender.inventory.wear_down(*wear)) {
                hit.note(|| Note::Broke(wear.item));
            }
        }
    }
}

pub(super) fn defend(
    mut wave: ResMut<Wave>,
    defenses: Query<&Defense>,
    mut defenders: Query<Defender>,
    rules: Query<&Rules>,
) {
    for hit in wave.blows_at(Step::Defense) {
        let Some(defense) = layer_of(&defenses, hit) else { continue };
        let Ok(mut defender) = defenders.get_mut(hit.target) else { continue };
        let guard = defense.0.under(defender.status, Stat::DefenseChance, Stat::DefenseReduction);
        if stop(hit, guard, Layer::Defense, &mut defender, &rules) {
            hit.tags |= Tags::DEFENDED;
        }
    }
}

/// Tries one layer, and says whether it worked.
fn stop(hit: &mut Hit, guard: Guard, by: Layer, defender: &mut DefenderItem, rules: &Query<&Rules>) -> bool {
    let from = hit.total();
    if from <= 0 || !hit.test(guard.chance) {
        return false;
    }
    let uncapped = guard.reduction.rest().ratio().of(from);
    let to = if guard.cap > 0 { uncapped.max(from - guard.cap) } else { uncapped };
    let for_prevented = rules.get(hit.arena).is_ok_and(|rules| rules.stamina_cost == StaminaCost::Prevented);
    let stamina = guard.cost.cost_of(if for_prevented { from - to } else { to }).max(0);
    if stamina > defender.pools.stamina.current {
        hit.tags |= Tags::GUARD_BROKEN;
        hit.note(|| Note::GuardBroke { by, needed: stamina });
        return false;
    }
    defender.pools.stamina.current -= stamina;
    defender.tally.prevent(if by == Layer::Block { Prevented::Block } else { Prevented::Defense }, from - to);
    hit.share_out(to, |_| true);
    hit.note(|| Note::Guarded { by, from, to, stamina });
    true
}
