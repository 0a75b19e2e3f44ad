//! Taking another stat block, and turning back.

use std::sync::Arc;

use bevy::prelude::{Entity, World, default};

use super::{
    apply_stat_block,
    notes::{note, silently},
};
use crate::{
    data::{
        load::stat_block,
        lookup::Lookup,
        schema::{Measure, Outcome, Transformation},
    },
    rules::{
        access::ask,
        agenda::{Delivery, EffectTask, LifeTask, Resolution, Task},
        creature::{
            Arms, Health, Identity, Initiative, Knowledge, Life, Position, Reserves, Resistances, Roster, Stats,
            Status, TempHp, TrueForm, change, read,
        },
        journal::Fact,
        modifiers::Scope,
        values::Ids,
    },
    units::{CreatureId, Feet, Id},
};

pub fn transform(world: &mut World, arena: Entity, id: CreatureId, terms: &Transformation) -> Option<Vec<Task>> {
    let who = read::<Roster>(world, arena).entity(id)?;
    let def = stat_block(Lookup::of(world, arena), terms.into)?.clone();
    if terms.during.is_some_and(|effect| read::<Status>(world, who).effect(effect).is_none()) {
        return None;
    }
    // One shape does not lie over another.
    let earlier = read::<Arms>(world, who).true_form.as_ref().map(|form| form.effects.clone()).unwrap_or_default();
    let mut shed = restore(world, who, id).unwrap_or_default();
    shed.retain(|task| !matches!(task, Task::Effects(EffectTask::End(_, effect, _)) if def.effects.contains(effect)));
    let status = read::<Status>(world, who).clone();
    let before = TrueForm {
        during: terms.during.unwrap_or_default(),
        identity: read::<Identity>(world, who).clone(),
        stats: read::<Stats>(world, who).clone(),
        arms: read::<Arms>(world, who).clone(),
        resistances: read::<Resistances>(world, who).clone(),
        health: world.get::<Health>(who).copied(),
        boost: Some(status.boosts.hp),
        has_temp_hp: terms.as_temp_hp,
        ..default()
    };
    let (position, was_aloft) = (*read::<Position>(world, who), is_aloft(world, arena, who));
    let mut knowledge = read::<Knowledge>(world, who).clone();
    let is_a_spell =
        |id: &Id| Lookup::of(world, arena).get(|all| &all.actions, *id).is_none_or(|own| own.spell.is_some());
    let forgotten = knowledge.knows.extract_if(.., |id| terms.forgets && !is_a_spell(id)).collect();
    let mut reserves = read::<Reserves>(world, who).clone();
    let legendary = terms
        .forgets
        .then(|| [&mut reserves.legendary_actions, &mut reserves.legendary_resistances].map(std::mem::take));
    let lasting = (knowledge, reserves, *read::<Initiative>(world, who));
    silently(world, arena, |world| apply_stat_block(world, arena, who, &def)).ok()?;
    change(world, who, |identity: &mut Identity| {
        (identity.kind, identity.side) = (before.identity.kind, Some(before.identity.side()))
    });
    if terms.keeps_mind {
        change(world, who, |stats: &mut Stats| {
            stats.abilities[3..].copy_from_slice(&before.stats.abilities[3..]);
            (stats.level, stats.proficiency) = (before.stats.level, before.stats.proficiency);
            stats.saves[3..].copy_from_slice(&before.stats.saves[3..]);
            stats.feats.extend(&before.stats.feats);
        });
    }

    let full = world.get::<Health>(who).map(|new| Health::new(new.max()));
    let health = match full.zip(before.health) {
        Some((_, old)) if terms.as_temp_hp || (terms.keeps_hp && terms.during.is_some()) => Some(old),
        Some((full, old)) if terms.keeps_hp => {
            Some(full.with_max(full.max().max(old.current())).with_current(old.current()))
        }
        _ => full,
    };
    let mut entity = world.entity_mut(who);
    entity.insert(position);
    health.map(|health| entity.insert(health));
    if terms.during.is_some() {
        entity.insert(lasting);
        let health = before.health.filter(|_| !terms.as_temp_hp && !terms.keeps_hp);
        let now = read::<Status>(world, who);
        let effects =
            def.effects.iter().copied().filter(|id| status.effect(*id).is_none() || earlier.contains(id)).collect();
        let flags = now.flags.iter().copied().filter(|flag| !status.flags.contains(flag)).collect();
        let form = TrueForm { health, effects, flags, forgotten, legendary, ..before };
        change(world, who, |arms: &mut Arms| arms.true_form = Some(Arc::new(form)));
    }
    note(world, arena, who, |_| Fact::Transformed(def.name.clone()));
    let shell = full.filter(|_| terms.as_temp_hp).map(|full| LifeTask::TempHp(id, full.max()).into());
    let dropped = (!terms.keeps_mind && terms.during.is_some()).then(|| EffectTask::LetGo(id).into());
    Some(
        shed.into_iter()
            .chain(shell)
            .chain(dropped)
            .chain(fall_unless_winged(world, who, id).filter(|_| was_aloft))
            .chain([LifeTask::Follow(id).into(), Resolution::Review(id).into()])
            .collect(),
    )
}

pub fn revert(world: &mut World, arena: Entity, id: CreatureId) -> Option<Vec<Task>> {
    let who = read::<Roster>(world, arena).entity(id)?;
    let was_aloft = is_aloft(world, arena, who);
    let mut shed = restore(world, who, id)?;
    shed.extend(fall_unless_winged(world, who, id).filter(|_| was_aloft));
    note(world, arena, who, |_| Fact::Said("has its own shape again.".into()));
    Some(shed.into_iter().chain([Resolution::Review(id).into()]).collect())
}

/// Whether only the wings of its present shape hold it up.
fn is_aloft(world: &World, arena: Entity, who: Entity) -> bool {
    let has_wings =
        |scope: Scope| scope.fly_speed() > Feet::ZERO && scope.fly_speed() == read::<Stats>(world, who).fly_speed;
    read::<Position>(world, who).z > Feet::ZERO && ask(world, arena, |fight| has_wings(Scope::of(fight, who)))
}

fn fall_unless_winged(world: &World, who: Entity, id: CreatureId) -> Option<Task> {
    let fall = Delivery { outcomes: vec![Outcome::Fall], cause: default(), targets: Ids::from_slice(&[id]) };
    (read::<Stats>(world, who).fly_speed == Feet::ZERO).then(|| Resolution::Deliver(Box::new(fall)).into())
}

/// Returns the tasks that take away what the shape gave.
fn restore(world: &mut World, who: Entity, id: CreatureId) -> Option<Vec<Task>> {
    let TrueForm {
        identity,
        stats,
        arms,
        resistances,
        health,
        boost,
        has_temp_hp,
        effects,
        flags,
        forgotten,
        legendary,
        ..
    } = TrueForm::clone(read::<Arms>(world, who).true_form.as_ref()?);
    change(world, who, |own: &mut Identity| {
        *own = Identity { sighted: own.sighted, side: own.side, true_side: own.true_side, ..identity }
    });
    change(world, who, |own: &mut Knowledge| own.knows.extend(forgotten));
    if let Some(stocks) = legendary {
        change(world, who, |own: &mut Reserves| [own.legendary_actions, own.legendary_resistances] = stocks);
    }
    // The review that follows moves its maximum for the modifiers that have come and gone meanwhile.
    if let Some(boost) = boost.filter(|_| health.is_some()) {
        change(world, who, |status: &mut Status| status.boosts.hp = boost);
    }
    let is_alive = *read::<Life>(world, who) == Life::Alive;
    let mut entity = world.entity_mut(who);
    entity.insert((stats, arms, resistances));
    health.map(|health| entity.insert(if is_alive { health } else { health.with_current(0) }));
    change(world, who, |status: &mut Status| status.flags.retain(|flag| !flags.contains(flag)));
    let is_left_over = has_temp_hp && read::<TempHp>(world, who).current() > 0;
    let temp_hp = is_left_over.then(|| LifeTask::Write(id, Measure::TempHp, 0).into());
    Some(effects.into_iter().map(|effect| EffectTask::End(id, effect, None).into()).chain(temp_hp).collect())
}
