//! Filling in a creature from a stat block.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    data::{
        lookup::Lookup,
        schema::{CreatureDef, Kind, proficiency_at},
    },
    rules::{
        agenda::Dose,
        creature::{
            Arms, Identity, Initiative, Knowledge, Membership, Reserves, Resistances, Stats, Stock, change, read,
        },
        drive,
    },
    units::ParseError,
};

/// Applies the parts of a stat block that are written as fields: its class, its `max_hp` and its `set`.
/// Fields lie above the rules, so they install this.
#[derive(Resource, Clone, Copy)]
pub struct FieldSetter(pub fn(&mut World, Entity, Entity, &CreatureDef) -> Result<(), ParseError>);

/// Makes a creature what its stat block says. Its name, its place and any HP that it has lost stay.
pub fn apply_stat_block(world: &mut World, arena: Entity, who: Entity, def: &CreatureDef) -> Result<(), ParseError> {
    change(world, who, |identity: &mut Identity| {
        (identity.kind, identity.size, identity.creature_type) = (def.kind, def.size, def.creature_type);
        (identity.cr, identity.origin, identity.notes) = (def.cr, Some(def.id), def.notes.clone());
    });
    change(world, who, |stats: &mut Stats| {
        *stats = Stats { level: def.level, ..default() };
        stats.proficiency =
            def.cr.filter(|_| def.level.is_none() && def.kind != Kind::Player).map(|cr| proficiency_at(cr.whole()));
    });
    change(world, who, |arms: &mut Arms| *arms = default());
    change(world, who, |resistances: &mut Resistances| *resistances = default());
    equip(world, arena, who, def)?;
    world.get_resource::<FieldSetter>().copied().map_or(Ok(()), |FieldSetter(set)| set(world, arena, who, def))
}

/// Adds all that `def` states.
pub fn equip(world: &mut World, arena: Entity, who: Entity, def: &CreatureDef) -> Result<(), ParseError> {
    let defs = Lookup::of(world, arena);
    let weapon = def.weapon.and_then(|id| defs.get(|all| &all.weapons, id)).cloned();
    let effects: Vec<_> = def.effects.iter().filter_map(|id| defs.get(|all| &all.effects, *id)).cloned().collect();
    fn extend<T: PartialEq>(list: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
        for item in more {
            if !list.contains(&item) {
                list.push(item);
            }
        }
    }
    change(world, who, |stats: &mut Stats| {
        stats.abilities = def.abilities.unwrap_or(stats.abilities);
        (stats.ac, stats.speed) = (def.ac.unwrap_or(stats.ac), def.speed.unwrap_or(stats.speed));
        (stats.fly_speed, stats.senses) =
            (def.fly_speed.unwrap_or(stats.fly_speed), def.senses.unwrap_or(stats.senses));
        def.saves.iter().for_each(|(ability, bonus)| stats.saves[*ability as usize] = Some(*bonus));
        extend(&mut stats.feats, def.feats.iter().copied());
        stats.skills.extend(&def.skills);
        extend(&mut stats.immune, def.immune.iter().copied());
        stats.casting = def.casting.clone().unwrap_or(stats.casting.clone());
        stats.regeneration = def.regeneration.clone().or(stats.regeneration.take());
    });
    change(world, who, |arms: &mut Arms| {
        arms.weapon = weapon.or(arms.weapon.take());
        extend(&mut arms.masteries, def.masteries.iter().copied());
        arms.extra_attacks = def.attacks.map_or(arms.extra_attacks, |attacks| attacks.saturating_sub(1));
        arms.sneak_attack = def.sneak_attack.clone().or(arms.sneak_attack.take());
        arms.actions.retain(|own| def.actions.iter().all(|new| new.id != own.id));
        arms.actions.extend(def.actions.iter().cloned());
        extend(&mut arms.traits, def.traits.iter().cloned().map(Arc::new));
    });
    change(world, who, |resistances: &mut Resistances| {
        for (name, resist) in def.resist.iter().flat_map(|resist| resist.to.iter().map(move |name| (*name, resist))) {
            let entry = resistances.entries.entry((name, resist.against)).or_default();
            *entry = resist.is.and(*entry);
        }
    });
    change(world, who, |knowledge: &mut Knowledge| {
        knowledge.knows.extend(&def.knows);
        knowledge.innate.extend(&def.innate);
    });
    change(world, who, |reserves: &mut Reserves| {
        let restock =
            |stock: &mut Stock, max: u32| *stock = if max > 0 && max != stock.max { Stock::full(max) } else { *stock };
        reserves.slots.resize(reserves.slots.len().max(def.slots.len()), default());
        reserves.slots.iter_mut().zip(&def.slots).for_each(|(stock, max)| restock(stock, *max));
        restock(&mut reserves.legendary_actions, def.legendary_actions);
        restock(&mut reserves.legendary_resistances, def.legendary_resistances);
    });
    change(world, who, |initiative: &mut Initiative| initiative.bonus = def.initiative_bonus.or(initiative.bonus));
    let id = read::<Membership>(world, who).id;
    for effect in effects {
        drive::perform(world, arena, Dose::task(id, &effect, default()));
    }
    Ok(())
}
