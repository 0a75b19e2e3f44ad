//! Temporary HP, HP, and the life that follows from them.

use bevy::prelude::*;

use super::{
    hit::Hit,
    steps::{Step, Steps},
    wave::Wave,
};
use crate::{
    data::schema::{Stage, Stat},
    rules::{
        access::Resolvers,
        agenda::HitStage,
        arena::{MassiveDamage, Rules},
        creature::{DeathSaves, Effective, Health, Identity, Life, Prevented, Tally, TempHp, flags},
        journal::Note,
        modifiers::Scope,
        triggers,
        values::Tags,
    },
    units::{Amount, Id},
};

pub(super) fn absorb(mut wave: ResMut<Wave>, mut temporary: Query<&mut TempHp>, mut tallies: Query<&mut Tally>) {
    for hit in wave.at(Step::TempHp) {
        if let Ok(mut temp_hp) = temporary.get_mut(hit.target)
            && temp_hp.0 > 0
        {
            hit.absorbed = hit.total().clamp(0, temp_hp.0);
            temp_hp.0 -= hit.absorbed;
            if let Ok(mut tally) = tallies.get_mut(hit.target) {
                tally.prevent(Prevented::TempHp, hit.absorbed);
            }
        }
    }
}

/// Takes a hit out of the pipeline while someone answers its leaving 0 HP, and takes in those that have come back.
pub fn would_drop(mut wave: ResMut<Wave>, mut resolvers: ParamSet<(Resolvers,)>) {
    for hit in wave.at(Step::Health) {
        let is_back = std::mem::take(&mut hit.void);
        if hit.meets_undying {
            let fights = resolvers.p0().fights;
            let fights = fights.open();
            let fight = &fights.get(hit.arena);
            let occasion = hit.occasion(fight, Stage::Dropping);
            hit.meets_undying = Scope::of(fight, hit.target).during(&occasion).whole(Stat::Undying, 1) > 0;
        }
        if is_back
            || !hit.is_watched
            || hit.rescued.is_some()
            || !(1..=hit.total() - hit.absorbed).contains(&hit.hp_before)
        {
            continue;
        }
        let Resolvers { fights, mut work } = resolvers.p0();
        work.enter(&fights.open().get(hit.arena), |resolver| {
            let occasion = hit.occasion(resolver.fight, Stage::Dropping);
            if triggers::is_heard(resolver.fight, resolver.agenda, &occasion) {
                let stage = HitStage::Dropping { total: hit.total(), absorbed: hit.absorbed };
                resolver.agenda.pay_for(hit.extras().costs.drain(..));
                resolver.agenda.raise(vec![occasion], hit.clone().into_queue(resolver.fight, stage));
                (hit.void, hit.steps) = (true, Steps::empty());
            }
        });
    }
}

/// Changes HP, and makes the transitions that follow: falling, dying and waking.
pub fn change_hp(
    mut wave: ResMut<Wave>,
    mut healths: Query<&mut Health>,
    mut lives: Query<(&mut Life, Option<&mut DeathSaves>, &Identity)>,
    effectives: Query<&Effective>,
    rules: Query<&Rules>,
) {
    for hit in wave.at(Step::Health) {
        let has_flag = |flag: Id| effectives.get(hit.target).is_ok_and(|effective| effective.has_flag(flag));
        let total = if hit.total() < 0 && has_flag(flags::NO_HEALING) { 0 } else { hit.total() };
        let Ok(mut health) = healths.get_mut(hit.target) else { continue };
        *health = health.with_current(hit.rescued.unwrap_or(health.current() - (total - hit.absorbed)));
        (hit.summed, hit.has_landed, hit.hp_after) = (Some(total), true, health.current());
        if (hit.hp_after == 0 || hit.life_before != Life::Alive)
            && let (Ok((mut life, saves, identity)), Ok(rules)) = (lives.get_mut(hit.target), rules.get(hit.arena))
        {
            hit.life_after = match hit.life_before {
                _ if hit.hp_after > 0 => Life::Alive,
                unchanged if total <= 0 => unchanged,
                _ if hit.meets_undying && !identity.is_player() => Life::Unconscious,
                Life::Alive if !identity.is_player() => Life::Dead,
                _ if is_massive(hit, health.max(), rules.massive_damage) => {
                    hit.note(|| Note::Massive);
                    Life::Dead
                }
                Life::Alive => Life::Unconscious,
                Life::Unconscious if hit.is_rider => Life::Unconscious,
                _ => saves.map_or(Life::Dead, |mut saves| fail_death_saves(hit, &mut saves)),
            };
            hit.tags |= Tags::FATAL.when(hit.life_after == Life::Dead);
            *life = hit.life_after;
        }
    }
}

fn fail_death_saves(hit: &mut Hit, saves: &mut DeathSaves) -> Life {
    saves.failures = saves.failures.saturating_add(1 + u8::from(hit.tags.has(Tags::CRITICAL))).min(3);
    hit.note(|| Note::FailedDeathSaves(*saves));
    if saves.failures >= 3 { Life::Dead } else { Life::Unconscious }
}

/// The `con_save` rule is not settled here: its save is a task, because a player may have to be asked.
fn is_massive(hit: &Hit, max_hp: Amount, rule: MassiveDamage) -> bool {
    match rule {
        MassiveDamage::Off | MassiveDamage::ConSave => false,
        MassiveDamage::Overflow => hit.total() - hit.absorbed - hit.hp_before >= max_hp,
        MassiveDamage::SingleHit => hit.total() >= max_hp,
    }
}
