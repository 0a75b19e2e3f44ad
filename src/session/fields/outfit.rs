//! Filling in many fields at once, from a stat block or a class.

use bevy::prelude::*;

use super::{Edit, Field, Form, boosted, form::Spelt, set_all, state::maximum};
use crate::{
    data::{
        load::class_profile,
        schema::{Ability, CreatureDef, Stat},
    },
    rules::{
        agenda::Resolution,
        arrival::equip,
        creature::{Arms, Health, Identity, Knowledge, Reserves, Resistances, Stats, Status},
    },
    units::{Id, ParseError, unknown},
};

/// The parts of a stat block that are written as fields: its class, its `max_hp` and its `set`.
pub fn set_stated_fields(world: &mut World, arena: Entity, who: Entity, def: &CreatureDef) -> Result<(), ParseError> {
    if def.full_sheet {
        Edit { world, arena, subject: who, keys: default() }
            .change(|identity: &mut Identity| identity.class = def.class)?;
    } else if let Some(class) = def.class {
        take_class(&mut Edit { world, arena, subject: who, keys: default() }, class, None)?;
        // What the block states wins over the class.
        equip(world, arena, who, def)?;
    }
    let pairs = def.set.iter().map(|(path, value)| (path.as_str(), value.as_str()));
    let max_hp = def.max_hp.map(|max| max.to_string());
    let max_hp = max_hp.as_deref().filter(|_| !def.set.contains_key("max_hp")).map(|max| ("max_hp", max));
    set_all(world, arena, who, max_hp.into_iter().chain(pairs))
        .map_err(|(_, error)| ParseError(format!("{}: {error}", def.name)))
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
    equip(edit.world, edit.arena, edit.subject, &profile)?;
    edit.perform(Resolution::Review(edit.id()))?;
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

/// Whether a profile writes over this field, so that a value which is given beside the class has to come after it.
pub fn overrules_a_class(pattern: &str) -> bool {
    let root = pattern.split('.').next().unwrap_or(pattern);
    ["slots", "max_slots", "spell", "skills", "sneak_attack", "extra_attacks"].contains(&root)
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
