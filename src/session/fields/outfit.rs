//! Filling in many fields at once, from a stat block or a class.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Edit, Field, Form, boosted, form::Spelt, set_all, state::maximum};
use crate::{
    data::{
        load::class_profile,
        lookup::Lookup,
        schema::{Ability, CreatureDef, Kind, Stat, proficiency_at},
    },
    rules::{
        Arms, Health, Identity, Initiative, Knowledge, Reserves, Resistances, Stats, Status, Stock, Terms, with_board,
    },
    units::{Id, ParseError, unknown},
};

/// Makes a creature what its stat block says. Its name, its place and any HP that it has lost stay.
pub fn apply_stat_block(world: &mut World, arena: Entity, who: Entity, def: &CreatureDef) -> Result<(), ParseError> {
    let edit = &mut Edit { world, arena, subject: who, keys: default() };
    edit.change(|identity: &mut Identity| {
        (identity.kind, identity.size, identity.creature_type) = (def.kind, def.size, def.creature_type);
        (identity.cr, identity.origin, identity.notes) = (def.cr, Some(def.id), def.notes.clone());
    })?;
    edit.change(|stats: &mut Stats| {
        *stats = Stats { level: def.level, ..default() };
        stats.proficiency =
            def.cr.filter(|_| def.level.is_none() && def.kind != Kind::Player).map(|cr| proficiency_at(cr.whole()));
    })?;
    edit.change(|arms: &mut Arms| *arms = default())?;
    edit.change(|resistances: &mut Resistances| *resistances = default())?;
    equip(edit, def)?;
    if let Some(class) = def.class {
        take_class(edit, class, None)?;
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
            *entry = resist.is.and(*entry);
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

fn profile_of(edit: &Edit, id: Id, level: u32) -> Result<CreatureDef, ParseError> {
    let classes = edit.look().defs().all(|all| &all.classes);
    let class = classes.get(&id).ok_or_else(|| unknown("class", id.as_str(), classes.keys()))?;
    Ok(class_profile(class, level.min(20)))
}

/// Fills in a class's profile. HP, AC, speed, scores and weapon stay, unless they are blank or a profile gave them.
fn take_class(edit: &mut Edit, id: Id, level: Option<u32>) -> Result<(), ParseError> {
    let look = edit.look();
    let (own, blank) = (look.of::<Stats>().clone(), Stats::default());
    let held = look.of::<Arms>().weapon.as_ref().map(|weapon| weapon.id);
    let former = look.of::<Identity>().class.and_then(|former| profile_of(edit, former, own.level.unwrap_or(1)).ok());
    let level = level.or(own.level).unwrap_or(1);
    let mut profile = profile_of(edit, id, level)?;
    if let Some(former) = &former {
        shed_class(edit, former)?;
    }
    let former = former.unwrap_or_default();
    let (typical, given) = (profile.abilities.unwrap_or(blank.abilities), former.abilities.unwrap_or(blank.abilities));
    let abilities =
        std::array::from_fn(
            |index| if own.abilities[index] == given[index] { typical[index] } else { own.abilities[index] },
        );
    for (ability, bonus) in &mut profile.saves {
        let index = *ability as usize;
        let adjusted = *bonus + Ability::modifier(abilities[index]) - Ability::modifier(typical[index]);
        *bonus = own.saves[index].filter(|_| !former.saves.contains_key(ability)).unwrap_or(adjusted);
    }
    profile.abilities = Some(abilities);
    profile.ac = profile.ac.filter(|_| own.ac == former.ac.unwrap_or(blank.ac));
    profile.speed = profile.speed.filter(|_| own.speed == former.speed.unwrap_or(blank.speed));
    profile.weapon = profile.weapon.filter(|_| held.is_none() || held == former.weapon);
    edit.change(|identity: &mut Identity| identity.class = Some(id))?;
    edit.change(|stats: &mut Stats| stats.level = Some(level))?;
    equip(edit, &profile)?;
    edit.on_board(|board, who| board.fit_maxima(who))?;
    let health = edit.world.get::<Health>(edit.subject).copied();
    let base = health.map(|health| maximum(&edit.look(), Stat::MaxHp, health.max()));
    if let Some(max) = profile.max_hp.filter(|_| base.is_none() || base == former.max_hp) {
        let max = boosted(edit.world, edit.arena, edit.subject, Stat::MaxHp, max);
        // Its wounds stay, and a change of level neither fells nor wakes it.
        let hp =
            health.map_or(max, |health| (max - health.max() + health.current()).max(1) * health.current().signum());
        edit.world.entity_mut(edit.subject).insert(Health::new(max).with_current(hp));
    }
    let pairs = profile.set.iter().map(|(path, value)| (path.as_str(), value.as_str()));
    set_all(edit.world, edit.arena, edit.subject, pairs).map_err(|(_, error)| error)
}

/// Takes away all that a profile gave.
fn shed_class(edit: &mut Edit, former: &CreatureDef) -> Result<(), ParseError> {
    edit.change(|stats: &mut Stats| {
        stats.feats.retain(|feat| !former.feats.contains(feat));
        stats.immune.retain(|name| !former.immune.contains(name));
        former.saves.keys().for_each(|ability| stats.saves[*ability as usize] = None);
        stats.casting = default();
    })?;
    edit.change(|arms: &mut Arms| {
        arms.actions.retain(|own| former.actions.iter().all(|given| given.id != own.id));
        arms.traits.retain(|own| former.traits.iter().all(|given| given.name != own.name));
        (arms.extra_attacks, arms.sneak_attack) = default();
    })?;
    edit.change(|resistances: &mut Resistances| {
        let is_given = |name: &Id, against: &_| {
            former.resist.iter().any(|given| given.to.contains(name) && given.against == *against)
        };
        resistances.entries.retain(|(name, against), _| !is_given(name, against));
    })?;
    edit.change(|status: &mut Status| status.effects.retain(|effect| !former.effects.contains(&effect.def.id)))?;
    edit.change(|knowledge: &mut Knowledge| {
        knowledge.knows.retain(|known| !former.knows.contains(known));
        knowledge.innate.retain(|known, _| !former.innate.contains_key(known));
    })?;
    edit.change(|reserves: &mut Reserves| reserves.slots.clear())
}

pub fn level() -> Field {
    let help = "Its character level. With a class, the profile follows it";
    Field::new("level", Form::Whole(1, 1_000_000), help, |look| look.of::<Stats>().level.spell()).setter(
        |edit, text| {
            let level: Option<u32> = Spelt::read(text)?;
            match edit.look().of::<Identity>().class {
                Some(class) if level.is_some() && level != edit.look().of::<Stats>().level => {
                    take_class(edit, class, level)
                }
                _ => edit.change(|stats: &mut Stats| stats.level = level),
            }
        },
    )
}

pub fn class() -> Field {
    let help = "Setting it fills in a typical combat profile at its level, and keeps its own HP, AC, scores and weapon";
    Field::new("class", Form::Word, help, |look| look.of::<Identity>().class.spell()).setter(|edit, text| {
        match Spelt::read(text)? {
            Some(class) => take_class(edit, class, None),
            None => edit.change(|identity: &mut Identity| identity.class = None),
        }
    })
}
