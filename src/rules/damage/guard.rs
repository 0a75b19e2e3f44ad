//! Block and defense: the two layers that need a chance and cost stamina.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{hit::Hit, steps::Step, wave::Wave};
use crate::{
    data::schema::Stat,
    rules::{
        arena::{Rules, StaminaCost},
        creature::{Blank, Block, Defense, Guard, Inventory, Pilot, Pools, Position, Prevented, Tally},
        journal::{Layer, Note},
        values::Tags,
    },
    units::{Chance, Degrees},
};

fn adjusted(guard: Guard, hit: &Hit, chance: Stat, reduction: Stat) -> Guard {
    Guard {
        chance: hit.layer(chance).chance(guard.chance),
        reduction: hit.layer(reduction).chance(guard.reduction),
        ..guard
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Defender {
    pools: &'static mut Pools,
    inventory: &'static mut Inventory,
    tally: &'static mut Tally,
    pilot: Option<&'static Pilot>,
}

/// The target's own layer or, where only an effect might give it one, a blank.
pub(super) fn layer_of<'a, T: Blank>(layers: &'a Query<&T>, hit: &Hit) -> Option<&'a T> {
    layers.get(hit.target).ok().or(hit.has_modified_layers().then(T::blank))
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
        let mut guard = adjusted(block.guard, hit, Stat::BlockChance, Stat::BlockReduction);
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
        let guard = adjusted(defense.0, hit, Stat::DefenseChance, Stat::DefenseReduction);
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
