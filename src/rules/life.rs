//! What follows when a creature falls, dies or gets up, whatever the cause, and what changes HP outside a hit.

use bevy::{ecs::query::QueryData, prelude::*};

use super::arena::Preset;
use crate::{
    data::schema::{Activation, Measure, Stage},
    rules::{
        access::{Outbox, Tasks},
        agenda::{ArrivalTask, EffectTask, GoodsTask, LifeTask, MAX_CHAIN, Resolution, TurnTask},
        arena::{Clock, TurnOrder},
        creature::{
            Activity, Boosts, DeathSaves, Economy, Effective, Health, Identity, Life, Pools, Position, Remains,
            SideIndex, Stats, Status, Tally, TempHp, flags,
        },
        journal::Fact,
        saves::DEATH_SAVE_DC,
        values::{D20, Occasion, Tags},
    },
    units::{Amount, CreatureId, Feet, MAX_AMOUNT, Ticks},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Living {
    life: &'static mut Life,
    health: Option<&'static mut Health>,
    temp_hp: &'static mut TempHp,
    saves: Option<&'static mut DeathSaves>,
    tally: Option<&'static mut Tally>,
    remains: Option<&'static mut Remains>,
    identity: &'static Identity,
    effective: Option<&'static Effective>,
    activity: &'static Activity,
    position: &'static Position,
    status: &'static mut Status,
}

/// Whether a death save is still due in its turn.
pub fn owes_death_save(life: Life, economy: &Economy, effective: &Effective) -> bool {
    life == Life::Unconscious && !economy.action && !effective.has_flag(flags::UNDYING)
}

pub fn change_lives(
    mut tasks: Tasks,
    mut creatures: Query<Living>,
    mut pools: Query<&mut Pools>,
    mut stats: Query<&mut Stats>,
    mut sides: Query<&mut SideIndex>,
) {
    tasks.each(|out, task: LifeTask| {
        let id = task.who();
        let Some((entity, mut own)) = out.creature(id).and_then(|who| Some((who, creatures.get_mut(who).ok()?))) else {
            return;
        };
        let own = &mut own;
        match task {
            LifeTask::Set { life, is_correction, depth, .. } => {
                set(out, id, own, life, (!is_correction).then_some(depth))
            }
            LifeTask::Slay { by, depth, .. } => set_by(out, id, own, Life::Dead, Some(depth), by),
            LifeTask::Follow(_) => follow(out, id, own, None),
            LifeTask::Changed { life, by, lost, depth, .. } => {
                note_change(own, life);
                if let Ok(mut sides) = sides.get_mut(out.arena) {
                    if life == Life::Alive { sides.stale = true } else { sides.strike_off(entity) }
                }
                if life == Life::Alive {
                    return out.changes.outdate(entity);
                }
                let tags = Tags::FATAL.when(life == Life::Dead);
                if depth != CORRECTION {
                    out.announce(Stage::Fell, || Occasion {
                        source: by,
                        target: Some(id),
                        tags,
                        lost,
                        depth,
                        ..default()
                    });
                }
                if out.agenda.has_added() { out.agenda.then(LifeTask::Fallen(id)) } else { clear_up(out, id, own) }
            }
            LifeTask::Fallen(_) => clear_up(out, id, own),
            LifeTask::TempHp(_, offered)
                if *own.life != Life::Dead
                    && own.health.is_some()
                    && !own.effective.is_some_and(|own| own.has_flag(flags::NO_TEMP_HP)) =>
            {
                let from = own.temp_hp.0;
                // It never stacks: the higher amount stands.
                own.temp_hp.0 = from.max(offered);
                out.note(id, || Fact::TempHp { offered, from });
            }
            LifeTask::TempHp(..) => {}
            LifeTask::DeathSave(_, roll) => death_save(out, id, own, *roll),
            LifeTask::Boost(_, boosts) => {
                pools.get_mut(entity).into_iter().for_each(|mut pools| boost(own, &mut pools, boosts))
            }
            LifeTask::Write(_, what, to) => write(out, id, own, what, to),
            LifeTask::Shift(_, by) => {
                if let Some(hp) =
                    own.health.as_ref().map(|health| health.current().saturating_add(by).clamp(0, health.max()))
                {
                    write(out, id, own, Measure::Hp, hp);
                }
            }
            LifeTask::Raise(_, ability, by) => {
                if let Ok(mut stats) = stats.get_mut(entity) {
                    stats.abilities[ability as usize] =
                        stats.abilities[ability as usize].saturating_add(by).clamp(0, 1_000_000);
                    out.changes.outdate(entity);
                    out.note(id, || Fact::Raised(ability, by));
                }
            }
            LifeTask::Rested(_) => {
                *own.temp_hp = TempHp(0);
                write_hp(own, MAX_AMOUNT);
                follow(out, id, own, None);
            }
        }
    });
}

/// The depth of a change that sets off no trigger.
const CORRECTION: u8 = u8::MAX;

impl LifeTask {
    fn who(&self) -> CreatureId {
        match *self {
            Self::Set { who, .. }
            | Self::Slay { who, .. }
            | Self::Changed { who, .. }
            | Self::Follow(who)
            | Self::Fallen(who)
            | Self::TempHp(who, _)
            | Self::DeathSave(who, _)
            | Self::Boost(who, _)
            | Self::Write(who, ..)
            | Self::Shift(who, _)
            | Self::Raise(who, ..)
            | Self::Rested(who) => who,
        }
    }
}

fn hp_of(own: &LivingItem) -> Option<Amount> {
    own.health.as_ref().map(|health| health.current())
}

fn write_hp(own: &mut LivingItem, hp: Amount) {
    if let Some(health) = &mut own.health {
        **health = health.with_current(hp);
    }
}

/// Makes life agree with HP and death saves, in either direction.
fn follow(out: &mut Outbox, id: CreatureId, own: &mut LivingItem, depth: Option<u8>) {
    let saves = own.saves.as_deref().copied().unwrap_or_default();
    let life = match (hp_of(own), *own.life) {
        (Some(0), Life::Alive) if own.identity.is_player() => Life::Unconscious,
        (Some(0), Life::Alive) => Life::Dead,
        (Some(0), down) if down.is_down() && saves.failures >= 3 => Life::Dead,
        (Some(0), down) if down.is_down() && saves.successes >= 3 => Life::Stable,
        (Some(0), unchanged) => unchanged,
        (Some(_) | None, _) => Life::Alive,
    };
    set(out, id, own, life, depth);
}

/// Changes life, and brings HP into line. With no depth it is a correction.
fn set(out: &mut Outbox, id: CreatureId, own: &mut LivingItem, life: Life, depth: Option<u8>) {
    set_by(out, id, own, life, depth, None);
}

fn set_by(
    out: &mut Outbox,
    id: CreatureId,
    own: &mut LivingItem,
    life: Life,
    depth: Option<u8>,
    by: Option<CreatureId>,
) {
    let before = *own.life;
    if before == life {
        return;
    }
    let hp = hp_of(own).unwrap_or(0);
    write_hp(own, if life == Life::Alive { hp.max(1) } else { 0 });
    *own.life = life;
    out.roster.entity(id).into_iter().for_each(|who| out.changes.outdate(who));
    out.note(id, || Fact::Life { life, unliving: own.identity.is_unliving() });
    let lost = if before == Life::Alive { hp.max(1) } else { 0 };
    out.agenda.then(LifeTask::Changed {
        who: id,
        life,
        by,
        lost,
        depth: depth.map_or(CORRECTION, |depth| depth.min(MAX_CHAIN)),
    });
}

fn note_change(own: &mut LivingItem, life: Life) {
    if let (Life::Alive | Life::Stable, Some(saves)) = (life, &mut own.saves) {
        saves.set_if_neq(DeathSaves::default());
    }
    match &mut own.remains {
        _ if life != Life::Alive => own.tally.iter_mut().for_each(|tally| tally.fell = true),
        Some(remains) => remains.dead_for = Ticks::ZERO,
        None => {}
    }
}

/// What the fallen can no longer keep up.
fn clear_up(out: &mut Outbox, id: CreatureId, own: &LivingItem) {
    if *own.life == Life::Alive {
        return;
    }
    if own.position.z != Feet::ZERO || (*own.life != Life::Dead && out.rules.preset != Preset::Default) {
        out.agenda.then(Resolution::Review(id));
    }
    // Its turn began before it fell, so the autopilot owes no death save in it.
    if *own.life == Life::Unconscious && out.order.turn == Some(id) && out.agenda.run.is_some() {
        out.agenda.then(GoodsTask::Spend(id, Activation::Action));
    }
    if own.activity.preparing.is_some() {
        out.agenda.then(GoodsTask::CancelPreparing(id));
    }
    if own.status.concentration.is_some() {
        out.agenda.then(EffectTask::DropConcentration(id));
    }
    if out.listeners.has_holds {
        out.agenda.then(EffectTask::LetGo(id));
    }
    if *own.life == Life::Dead {
        if !own.status.effects.is_empty() || own.identity.is_player() {
            out.agenda.then(EffectTask::Clear(id));
        }
        if own.remains.as_ref().is_some_and(|remains| remains.time_left() == Some(Ticks::ZERO)) {
            remove_body(out, id);
        }
    }
}

/// A simulation reuses its entities, and a body changes no result, so there it stays.
pub fn remove_body<O: std::ops::Deref<Target = TurnOrder>, C: std::ops::Deref<Target = Clock>>(
    out: &mut Outbox<O, C>,
    id: CreatureId,
) {
    let despawn = ArrivalTask::Despawn(vec![id]).into();
    if out.is_recording() && !out.agenda.is_due(|task| *task == despawn) {
        out.note(id, || Fact::BodyRemoved);
        out.agenda.soon(TurnTask::Withdraw(vec![id]));
        out.agenda.before_the_run_goes_on(despawn);
    }
}

fn death_save(out: &mut Outbox, id: CreatureId, own: &mut LivingItem, roll: D20) {
    let (natural, Some(count)) = (roll.natural, own.saves.as_deref_mut()) else { return };
    match natural {
        20 => {}
        1 => count.failures = count.failures.saturating_add(2).min(3),
        _ if roll.total >= DEATH_SAVE_DC => count.successes = count.successes.saturating_add(1),
        _ => count.failures = count.failures.saturating_add(1),
    }
    let count = *count;
    out.note(id, || Fact::DeathSave { roll, count });
    if natural == 20 {
        out.agenda.then(GoodsTask::RegainAction(id));
        set(out, id, own, Life::Alive, Some(0));
    } else {
        out.agenda.then(GoodsTask::Spend(id, Activation::Action));
        follow(out, id, own, Some(0));
    }
}

fn write(out: &mut Outbox, id: CreatureId, own: &mut LivingItem, what: Measure, to: Amount) {
    let Some(health) = own.health.as_deref_mut() else { return };
    match what {
        Measure::MaxHp => *health = Health::new(to.saturating_add(own.status.boosts.hp)).with_current(health.current()),
        Measure::TempHp => *own.temp_hp = TempHp::new(to),
        _ => *health = health.with_current(to),
    }
    out.note(id, || Fact::Set { what, to });
    follow(out, id, own, Some(0));
}

/// Moves the maxima. What is left rises with a bonus, and is only clamped otherwise.
fn boost(own: &mut LivingItem, pools: &mut Pools, after: Boosts) {
    let before = std::mem::replace(&mut own.status.boosts, after);
    // The end of a penalty gives nothing back.
    let gain = |before: Amount, after: Amount| (after.max(0) - before.max(0)).max(0);
    let moved = |max: Amount, before: Amount, after: Amount| max.saturating_sub(before).saturating_add(after);
    if let Some(health) = own.health.as_deref_mut() {
        // It neither wakes nor revives.
        let current = health.current() + gain(before.hp, after.hp) * health.current().signum();
        *health = Health::new(moved(health.max(), before.hp, after.hp)).with_current(current);
    }
    for (pool, before, after) in
        [(&mut pools.stamina, before.stamina, after.stamina), (&mut pools.mana, before.mana, after.mana)]
    {
        pool.max = pool.max.map(|max| moved(max, before, after).max(0));
        pool.set(pool.current.saturating_add(gain(before, after)));
    }
}
