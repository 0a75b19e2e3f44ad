//! Filling in many fields at once, from a stat block or a class.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Edit, Field, Form, form::Spelt, set_all};
use crate::{
    defs::{CreatureDef, Kind},
    library::class_profile,
    rules::{
        Arms, Health, Identity, Initiative, Knowledge, Lookup, Reserves, Resistances, Stats, Stock, Terms, with_board,
    },
    units::{Id, ParseError, unknown},
};

/// Makes a creature what its stat block says. Its name, its place and any HP that it has lost stay.
pub fn dress(world: &mut World, arena: Entity, who: Entity, def: &CreatureDef) -> Result<(), ParseError> {
    let edit = &mut Edit { world, arena, subject: who, keys: default() };
    edit.change(|identity: &mut Identity| {
        (identity.kind, identity.size, identity.creature_type) = (def.kind, def.size, def.creature_type);
        (identity.cr, identity.origin, identity.notes) = (def.cr, Some(def.id), def.notes.clone());
    })?;
    edit.change(|stats: &mut Stats| {
        *stats = Stats { level: def.level, ..default() };
        stats.proficiency = def
            .cr
            .filter(|_| def.level.is_none() && def.kind != Kind::Player)
            .map(|cr| 2 + cr.whole().saturating_sub(1) as i32 / 4);
    })?;
    edit.change(|arms: &mut Arms| *arms = default())?;
    edit.change(|resistances: &mut Resistances| *resistances = default())?;
    equip(edit, def)?;
    if let Some(class) = def.class {
        take_class(edit, class)?;
        // What the block states wins over the class.
        equip(edit, def)?;
    }
    let pairs = def.set.iter().map(|(path, value)| (path.as_str(), value.as_str()));
    let max_hp = def.max_hp.map(|max| max.to_string());
    let max_hp = max_hp.as_deref().filter(|_| !def.set.contains_key("max_hp")).map(|max| ("max_hp", max));
    set_all(world, arena, who, max_hp.into_iter().chain(pairs))
        .map_err(|(_, error)| ParseError(format!("{}: {error}", def.name)))
}

/// Adds all that `def` states.
fn equip(edit: &mut Edit, def: &CreatureDef) -> Result<(), ParseError> {
    let defs = Lookup::of(edit.world, edit.arena);
    let weapon = def.weapon.and_then(|id| defs.get(|all| &all.weapons, id)).cloned();
    let effects: Vec<_> = def.effects.iter().filter_map(|id| defs.get(|all| &all.effects, *id)).cloned().collect();
    fn extend<T: PartialEq>(list: &mut Vec<T>, more: impl IntoIterator<Item = T>) {
        for item in more {
            if !list.contains(&item) {
                list.push(item);
            }
        }
    }
    edit.change(|stats: &mut Stats| {
        stats.abilities = def.abilities.unwrap_or(stats.abilities);
        (stats.ac, stats.speed) = (def.ac.unwrap_or(stats.ac), def.speed.unwrap_or(stats.speed));
        def.saves.iter().for_each(|(ability, bonus)| stats.saves[*ability as usize] = Some(*bonus));
        extend(&mut stats.feats, def.feats.iter().copied());
        extend(&mut stats.immune, def.immune.iter().copied());
        stats.casting = def.casting.clone().unwrap_or(stats.casting.clone());
        stats.regeneration = def.regeneration.clone().or(stats.regeneration.take());
    })?;
    edit.change(|arms: &mut Arms| {
        arms.weapon = weapon.or(arms.weapon.take());
        arms.extra_attacks = def.attacks.map_or(arms.extra_attacks, |attacks| attacks.saturating_sub(1));
        arms.sneak_attack = def.sneak_attack.clone().or(arms.sneak_attack.take());
        arms.actions.retain(|own| def.actions.iter().all(|new| new.id != own.id));
        arms.actions.extend(def.actions.iter().cloned());
        extend(&mut arms.traits, def.traits.iter().cloned().map(Arc::new));
    })?;
    edit.change(|resistances: &mut Resistances| {
        for (name, resist) in def.resist.iter().flat_map(|resist| resist.to.iter().map(move |name| (*name, resist))) {
            let entry = resistances.entries.entry((name, resist.against)).or_default();
            *entry = format!("{entry},{}", resist.is).parse().unwrap_or(resist.is);
        }
    })?;
    edit.change(|knowledge: &mut Knowledge| {
        knowledge.knows.extend(&def.knows);
        knowledge.innate.extend(&def.innate);
    })?;
    edit.change(|reserves: &mut Reserves| {
        let restock =
            |stock: &mut Stock, max: u32| *stock = if max > 0 && max != stock.max { Stock::full(max) } else { *stock };
        reserves.slots.resize(reserves.slots.len().max(def.slots.len()), default());
        reserves.slots.iter_mut().zip(&def.slots).for_each(|(stock, max)| restock(stock, *max));
        restock(&mut reserves.legendary_actions, def.legendary_actions);
        restock(&mut reserves.legendary_resistances, def.legendary_resistances);
    })?;
    edit.change(|initiative: &mut Initiative| initiative.bonus = def.initiative_bonus.or(initiative.bonus))?;
    with_board(edit.world, edit.arena, |board| {
        effects.iter().for_each(|effect| board.apply_effect(edit.subject, effect, Terms::default()))
    });
    Ok(())
}

/// Fills in a class's profile at the creature's level. Its own HP, AC, scores and weapon stay.
fn take_class(edit: &mut Edit, id: Id) -> Result<(), ParseError> {
    let look = edit.look();
    let classes = look.defs().all(|all| &all.classes);
    let class = Arc::clone(classes.get(&id).ok_or_else(|| unknown("class", id.as_str(), classes.keys()))?);
    let former =
        look.of::<Identity>().class.and_then(|former| classes.get(&former)).map(|former| class_profile(former, 20));
    let (own, blank, is_armed) = (look.of::<Stats>().clone(), Stats::default(), look.of::<Arms>().weapon.is_some());
    let level = own.level.unwrap_or(1);
    let mut profile = class_profile(&class, level.min(20));
    let typical = profile.abilities.unwrap_or(blank.abilities);
    let abilities =
        std::array::from_fn(|index| if own.abilities[index] == 10 { typical[index] } else { own.abilities[index] });
    for (ability, bonus) in &mut profile.saves {
        let index = *ability as usize;
        let adjusted =
            *bonus + crate::defs::Ability::modifier(abilities[index]) - crate::defs::Ability::modifier(typical[index]);
        *bonus = own.saves[index].filter(|_| former.is_none()).unwrap_or(adjusted);
    }
    profile.abilities = Some(abilities);
    profile.ac = profile.ac.filter(|_| own.ac == blank.ac);
    profile.weapon = profile.weapon.filter(|_| !is_armed);
    if let Some(former) = former {
        shed_class(edit, &former)?;
    }
    edit.change(|identity: &mut Identity| identity.class = Some(id))?;
    edit.change(|stats: &mut Stats| stats.level = Some(level))?;
    equip(edit, &profile)?;
    if let Some(max) = profile.max_hp.filter(|_| edit.world.get::<Health>(edit.subject).is_none()) {
        edit.world.entity_mut(edit.subject).insert(Health::new(max));
    }
    let pairs = profile.set.iter().map(|(path, value)| (path.as_str(), value.as_str()));
    set_all(edit.world, edit.arena, edit.subject, pairs).map_err(|(_, error)| error)
}

/// Takes away all that a class can give.
fn shed_class(edit: &mut Edit, former: &CreatureDef) -> Result<(), ParseError> {
    edit.change(|stats: &mut Stats| {
        stats.feats.retain(|feat| !former.feats.contains(feat));
        (stats.saves, stats.casting) = default();
    })?;
    edit.change(|arms: &mut Arms| {
        arms.actions.retain(|own| former.actions.iter().all(|given| given.id != own.id));
        arms.traits.retain(|own| former.traits.iter().all(|given| given.name != own.name));
        (arms.extra_attacks, arms.sneak_attack) = default();
    })?;
    edit.change(|knowledge: &mut Knowledge| knowledge.knows.retain(|known| !former.knows.contains(known)))?;
    edit.change(|reserves: &mut Reserves| reserves.slots.clear())
}

pub fn class() -> Field {
    let help = "Setting it fills in a typical combat profile at its level, and keeps its own HP, AC, scores and weapon";
    Field::new("class", Form::Word, help, |look| look.of::<Identity>().class.spell()).setter(|edit, text| {
        match Spelt::read(text)? {
            Some(class) => take_class(edit, class),
            None => edit.change(|identity: &mut Identity| identity.class = None),
        }
    })
}
