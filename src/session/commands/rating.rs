//! Giving a creature on the board another challenge rating.

use std::sync::Arc;

use bevy::prelude::Entity;

use super::context::Context;
use crate::{
    data::{
        scale::Scaling,
        schema::{Challenge, proficiency_at},
    },
    rules::creature::{Arms, Health, Identity, Reserves, Stats, change},
    session::reply::Done,
    units::{CreatureId, MAX_AMOUNT, Ratio},
};

pub fn scale(cx: &mut Context, ids: &[CreatureId], to: Challenge) -> Done {
    for who in cx.names().creatures(ids)? {
        let Some(from) = cx.of::<Identity>(who).cr else {
            return cx
                .names()
                .refuse_about(who, |name| format!("{name} has no challenge rating to scale from. Set its cr."));
        };
        if cx.of::<Arms>(who).true_form.is_some() {
            return cx.names().refuse_about(who, |name| format!("{name} is not in its own shape."));
        }
        apply(cx, who, Scaling::between(from, to), to);
        let hp = cx.world.get::<Health>(who).map(|health| format!(", {}/{} HP", health.current(), health.max()));
        let (name, ac) = (cx.names().true_name(cx.id(who)), cx.of::<Stats>(who).ac);
        cx.confide(format!("{name} is now CR {to}: AC {ac}{}.", hp.unwrap_or_default()))?;
    }
    Ok(())
}

/// It keeps all else that it has, and its share of its HP.
fn apply(cx: &mut Context, who: Entity, scaling: Scaling, to: Challenge) {
    let world = &mut cx.world;
    change(world, who, |identity: &mut Identity| identity.cr = Some(to));
    change(world, who, |stats: &mut Stats| {
        scaling.armor(&mut stats.ac);
        stats.saves.iter_mut().flatten().for_each(|bonus| scaling.save(bonus));
        stats.proficiency = stats.level.is_none().then(|| proficiency_at(to.whole())).or(stats.proficiency);
        stats.regeneration.iter_mut().for_each(|regeneration| scaling.regeneration(regeneration));
        scaling.casting(&mut stats.casting);
    });
    change(world, who, |arms: &mut Arms| {
        arms.attack_bonus.iter_mut().for_each(|bonus| *bonus += scaling.shift);
        let weapons = arms.weapon.iter_mut().chain(&mut arms.offhand).map(|weapon| &mut Arc::make_mut(weapon).damage);
        weapons.chain(&mut arms.attack_damage).for_each(|dice| *dice = dice.scaled(scaling.damage));
        scaling.actions(&mut arms.actions);
    });
    change(world, who, |reserves: &mut Reserves| reserves.slots.truncate(scaling.highest_slot));
    if let Some(mut health) = world.get_mut::<Health>(who) {
        let max = scaling.hit_points(health.max()).min(MAX_AMOUNT);
        let left = Ratio::whole(health.current()).over(Ratio::whole(health.max())).of(max);
        *health = Health::new(max).with_current(left.max(health.current().min(1)));
    }
}
