//! Whether an action can be taken.

use std::sync::Arc;

use bevy::prelude::*;

use super::windows::{continues_combo, cuts_in};
use crate::{
    data::{
        load::stat_block,
        schema::{ActionDef, Activation, Outcome},
    },
    rules::{
        access::Fight,
        creature::{Effective, Life, flags},
        journal::Obstacle,
        map,
        modifiers::{self, Scope},
        movement, repertoire,
        values::{Order, Tags},
    },
    units::{Feet, Id, Point, Ticks, fold, known},
};

/// The tag of an action whose user must see its target.
const SIGHT: Id = known!("sight");

#[inline(always)]
fn refuse(obstacle: Option<Obstacle>) -> Result<(), Obstacle> {
    obstacle.map_or(Ok(()), Err)
}

pub fn legendary_cost(action: &ActionDef, order: &Order) -> u32 {
    match action.takes {
        _ if order.part => 0,
        Some(Activation::Legendary(cost)) => cost,
        _ => order.legendary.into(),
    }
}

/// All that must hold for an action to begin.
pub fn check(fight: &Fight, user: Entity, action: &ActionDef, order: &Order) -> Result<(), Obstacle> {
    if order.is_last_act {
        return check_targets(fight, user, action, order);
    } else if order.force {
        return refuse(fight.is_dead(user).then_some(Obstacle::Down(Life::Dead)));
    }
    check_user(fight, user, action, order)?;
    order.form.or(action.usual_shape()).map_or(Ok(()), |form| check_form(fight, user, action, order, form))?;
    match check_targets(fight, user, action, order) {
        // Dice that only say hit or miss need an armor class: not HP, nor tokens in the right place.
        Err(Obstacle::TargetHasNoHp | Obstacle::OutOfRange { .. }) if order.only_judges() => Ok(()),
        checked => checked,
    }
}

fn check_form(fight: &Fight, user: Entity, action: &ActionDef, order: &Order, form: Id) -> Result<(), Obstacle> {
    let Some(shapes) = &action.shapes else {
        return refuse((!action.choices.contains(&form)).then_some(Obstacle::NoSuchChoice(form)));
    };
    let def = stat_block(fight.defs, form).ok_or(Obstacle::NoSuchChoice(form))?;
    let is_of_type = shapes.types.is_empty() || def.creature_type.is_some_and(|own| shapes.types.contains(&own));
    refuse((!is_of_type).then_some(Obstacle::NoSuchChoice(form)))?;
    let slot = slot_for(fight, user, action, order.slot).ok().flatten().unwrap_or(0);
    let target = order.targets.first().map_or(user, |id| fight.anyone(*id));
    let scope = Scope { slot, ..Scope::of(fight, user).about(target) };
    let most = shapes.max_cr.as_ref().map(|most| scope.number(most));
    refuse(most.filter(|most| def.cr.is_some_and(|cr| cr.ratio() > *most)).map(Obstacle::ShapeTooStrong))
}

/// The same, whatever it is aimed at.
pub fn check_user(fight: &Fight, user: Entity, action: &ActionDef, order: &Order) -> Result<(), Obstacle> {
    refuse(inhibition(fight, user, action))?;
    let is_own = fight.arms(user).actions.iter().any(|own| own.id == action.id);
    let itself =
        (action.needs_knowledge() && !is_own && !continues_combo(fight.activity(user), action.id)).then_some(action.id);
    let mut needed = itself.into_iter().chain(action.needs.knows.iter().copied());
    refuse(needed.find(|id| !repertoire::knows(fight, user, *id)).map(Obstacle::NotKnown))?;
    if order.prepaid {
        return Ok(());
    }
    check_means(fight, user, action, order)?;
    check_timers(fight, user, action, order)
}

/// What stops it now, and would cancel its preparation.
#[inline(always)]
pub fn inhibition(fight: &Fight, user: Entity, action: &ActionDef) -> Option<Obstacle> {
    let own = fight.row(user);
    let (life, effective) = (*own.life(), own.effective());
    // An answer that takes nothing is no deed, so the helpless can give it too.
    let is_deed = action.answers.is_empty() || action.takes != Some(Activation::Free);
    if life == Life::Dead || (life != Life::Alive && is_deed) {
        return Some(Obstacle::Down(life));
    }
    if !effective.flags.is_empty()
        && let Some(flag) = inhibiting_flag(fight, effective, action, is_deed)
    {
        return Some(Obstacle::Inhibited(flag));
    }
    if fight.encounter.flags.is_empty() && fight.encounter.rooms.is_empty() && fight.zones.0.is_empty() {
        return None;
    }
    inhibiting_place(fight, user, action)
}

fn is_spoken(effective: &Effective, action: &ActionDef) -> bool {
    action.hit_tags().has(Tags::SPELL)
        && !effective.has_flag(flags::CASTS_SILENTLY)
        && !action.has_tag(known!("subtle"))
}

fn inhibiting_flag(fight: &Fight, effective: &Effective, action: &ActionDef, is_deed: bool) -> Option<Id> {
    let implied = [
        (action.activation() == Activation::Reaction).then_some(flags::NO_REACTIONS),
        is_spoken(effective, action).then_some(flags::SILENCED),
        action.hit_tags().has(Tags::SPELL).then_some(flags::NO_SPELLS),
    ];
    let by_data = effective.flags.iter().copied().filter(|flag| is_deed && fight.forbids(*flag, action));
    let mut forbidden = action.needs.not_flags.iter().copied().chain(implied.into_iter().flatten()).chain(by_data);
    effective.incapacity.filter(|_| is_deed).or_else(|| forbidden.find(|flag| effective.has_flag(*flag)))
}

fn inhibiting_place(fight: &Fight, user: Entity, action: &ActionDef) -> Option<Obstacle> {
    let is_here = |flag: &Id| map::has_flag_on(fight, user, *flag);
    let implied = || Some(flags::QUIET).filter(|flag| is_spoken(fight.effective(user), action) && is_here(flag));
    let peace = || Some(flags::PEACEFUL).filter(|flag| is_here(flag) && is_violent(fight, action));
    action
        .needs
        .not_room_flags
        .iter()
        .copied()
        .find(is_here)
        .or_else(implied)
        .or_else(peace)
        .map(Obstacle::RoomInhibits)
}

/// Whether it deals damage, by itself or through what it casts.
pub fn is_violent(fight: &Fight, action: &ActionDef) -> bool {
    let cast_hurts = |id: Id| fight.defs.get(|all| &all.actions, id).is_some_and(|cast| cast.deals_damage());
    action.deals_damage()
        || action.any_outcome(|outcome| {
            *outcome == Outcome::Strike || matches!(outcome, Outcome::Cast(id) if cast_hurts(*id))
        })
}

/// The things, flags and costs that it needs. They are checked again at launch.
pub fn check_means(fight: &Fight, user: Entity, action: &ActionDef, order: &Order) -> Result<(), Obstacle> {
    let (needs, reserves) = (&action.needs, fight.reserves(user));
    let missing = |names: &[Id], has: &dyn Fn(Id) -> bool| names.iter().copied().find(|name| !has(*name));
    refuse(missing(&needs.items, &|item| fight.holding(user, item) > 0).map(Obstacle::NeedsItem))?;
    refuse(missing(&needs.nearby, &|thing| is_nearby(fight, user, thing)).map(Obstacle::NeedsNearby))?;
    refuse(missing(&needs.flags, &|flag| fight.effective(user).has_flag(flag)).map(Obstacle::NeedsFlag))?;
    refuse(missing(&needs.room_flags, &|flag| map::has_flag_on(fight, user, flag)).map(Obstacle::NeedsRoomFlag))?;
    refuse((!Scope::of(fight, user).allows(&needs.when)).then_some(Obstacle::NotNow))?;
    for (what, needs) in Scope::of(fight, user).costs_of(action) {
        let has = fight.holding(user, what);
        refuse((has < needs).then_some(Obstacle::CannotPay { what, needs, has }))?;
    }
    if action.recharge.is_some() {
        refuse(reserves.recharging.get(&action.timer()).map(|face| Obstacle::Recharging(*face)))?;
    }
    if let Some(allowed) = allowed_uses(fight, user, action) {
        let spent = reserves.spent.get(&action.timer()).copied().unwrap_or(0);
        refuse((spent.saturating_add(action.uses_taken()) > allowed).then_some(Obstacle::NoUses))?;
    }
    let (needs, has) = (legendary_cost(action, order), reserves.legendary_actions.left);
    refuse((has < needs).then_some(Obstacle::NoLegendaryActions { needs, has }))?;
    slot_for(fight, user, action, order.slot).map(drop)
}

/// How often it can be used between rests, if that is limited.
#[inline]
pub fn allowed_uses(fight: &Fight, user: Entity, action: &ActionDef) -> Option<u32> {
    let innate = || action.spell.as_ref().and_then(|_| fight.knowledge(user).innate.get(&action.id).copied());
    action
        .uses
        .as_ref()
        .map(|uses| Scope::of(fight, user).allowed(uses))
        .or_else(|| innate().filter(|count| *count > 0))
}

/// The slot that a spell would take: the one asked for, or the lowest that is left.
#[inline(always)]
pub fn slot_for(fight: &Fight, user: Entity, action: &ActionDef, asked: Option<u32>) -> Result<Option<u32>, Obstacle> {
    let Some(level) = action.spell.as_ref().map(|spell| spell.level).filter(|level| *level > 0) else {
        return Ok(None);
    };
    let is_free = action.uses.is_some() || action.spell.as_ref().is_some_and(|spell| spell.cast_at.is_some());
    if is_free || fight.knowledge(user).innate.contains_key(&action.id) {
        return Ok(None);
    }
    let wanted = asked.unwrap_or(level).max(level);
    let found = fight.reserves(user).lowest_slot(wanted).filter(|found| asked.is_none_or(|asked| asked == *found));
    found.map(Some).ok_or(Obstacle::NoSlot(wanted))
}

fn is_nearby(fight: &Fight, user: Entity, thing: Id) -> bool {
    fight.roster.entities().filter(|other| map::is_within(fight, user, Feet::SQUARE, *other)).any(|other| {
        let is_it =
            || fight.identity(other).creature_type == Some(thing) || fold(&fight.name(other).base) == thing.as_str();
        fight.inventory(other).count(thing) > 0 || (!fight.is_dead(other) && is_it())
    })
}

pub fn check_timers(fight: &Fight, user: Entity, action: &ActionDef, order: &Order) -> Result<(), Obstacle> {
    let (activity, is_realtime) = (fight.activity(user), fight.clock.is_realtime());
    let is_at_once = order.reaction || cuts_in(activity, action);
    let running = |left: Ticks| Some(left).filter(|left| !left.is_zero() && !order.part && !is_at_once);
    refuse(
        activity.preparing.as_ref().filter(|_| !is_at_once).map(|preparing| Obstacle::Preparing(preparing.action.id)),
    )?;
    refuse(activity.cooldowns.get(&action.timer()).map(|left| Obstacle::Cooldown(*left)))?;
    refuse(running(activity.recovery).filter(|left| is_realtime || *left >= Ticks::ROUND).map(Obstacle::Recovering))?;
    refuse(running(activity.general_cooldown).filter(|_| is_realtime).map(Obstacle::GeneralCooldown))?;
    refuse(
        (action.takes == Some(Activation::AfterHit) && fight.economy(user).opening.is_none())
            .then_some(Obstacle::NoHitToFollow),
    )
}

/// More strikes than this in one action are not delivered.
const MAX_STRIKES: u32 = 1000;

#[inline]
pub fn strikes(fight: &Fight, user: Entity, action: &ActionDef, slot: Option<u32>) -> u32 {
    let more = action.spell.as_ref().map_or(0, |spell| {
        let steps = if spell.level == 0 {
            fight.stats(user).cantrip_tier(fight.identity(user)) - 1
        } else {
            action.upcast(slot)
        };
        spell.upcast_strikes.saturating_mul(steps)
    });
    action.strikes.unwrap_or(1).saturating_add(more).min(MAX_STRIKES)
}

/// How many it may be aimed at.
pub fn target_limit(fight: &Fight, user: Entity, action: &ActionDef, slot: Option<u32>) -> u32 {
    let makes_a_zone = || action.does.iter().any(|outcome| matches!(outcome, Outcome::Zone(_) | Outcome::MoveZone(_)));
    if action.area.is_some() || !action.sequence.is_empty() || (!fight.rules.map && makes_a_zone()) {
        return u32::MAX;
    }
    let more = action.spell.as_ref().map_or(0, |spell| spell.upcast_targets.saturating_mul(action.upcast(slot)));
    let stated = action.targets.unwrap_or(1).saturating_add(more).max(strikes(fight, user, action, slot));
    Scope::of(fight, user).targets_of(action, stated)
}

pub fn check_targets(fight: &Fight, user: Entity, action: &ActionDef, order: &Order) -> Result<(), Obstacle> {
    // The `to` of its answer has picked them, by a test of its own.
    // A swing only faces its target.
    if (order.prompt.is_some() && action.farthest().is_none()) || action.swing.is_some() {
        return Ok(());
    }
    let limit = target_limit(fight, user, action, slot_for(fight, user, action, order.slot).unwrap_or(order.slot));
    refuse(
        (order.targets.len() > limit as usize && order.prompt.is_none()).then_some(Obstacle::TooManyTargets(limit)),
    )?;
    let waived = |checked| match checked {
        Err(Obstacle::OutOfRange { .. } | Obstacle::TotalCover | Obstacle::Unseen) if order.any_range => Ok(()),
        // The hit that it follows has reached its target, who may have walked on since.
        Err(Obstacle::OutOfRange { .. }) if action.takes == Some(Activation::AfterHit) => Ok(()),
        checked => checked,
    };
    if let Some(spot) = order.at {
        waived(check_spot(fight, user, action, spot))?;
    }
    if !action.sequence.is_empty() {
        return plan_sequence(fight, user, action, order).map(drop);
    }
    let aimless = order.targets.is_empty() && order.at.is_none();
    // Nobody means to cast such a spell on themselves without saying so.
    let is_a_bolt = || {
        let is_aimed = action.range.is_some() && action.area.is_none() && action.takes != Some(Activation::AfterHit);
        let takes_a_spot = |outcome: &Outcome| {
            matches!(outcome, Outcome::Zone(_) | Outcome::MoveZone(_) | Outcome::Teleport(_) | Outcome::Summon(_))
        };
        action.spell.is_some()
            && is_aimed
            && action.deals_damage()
            && !(order.at.is_some() && action.any_outcome(takes_a_spot))
    };
    let needs_one =
        (aimless && (action.attack.is_some() || action.is_walk())) || (order.targets.is_empty() && is_a_bolt());
    refuse(needs_one.then_some(Obstacle::NeedsTarget))?;
    // With no target it is aimed at its user, who must pass the test of one.
    refuse(
        (aimless && action.area.is_none() && !Scope::of(fight, user).allows(&action.needs.target))
            .then_some(Obstacle::NeedsTarget),
    )?;
    for id in &order.targets {
        let target = fight.entity(*id).ok_or(Obstacle::TargetGone)?;
        if action.is_walk() {
            movement::walking_time(fight, user, movement::destination(fight, user, None, Some(target))?.to)?;
        } else {
            waived(check_target(fight, user, action, target))?;
        }
    }
    Ok(())
}

fn check_spot(fight: &Fight, user: Entity, action: &ActionDef, spot: Point) -> Result<(), Obstacle> {
    if action.is_walk() {
        return movement::walking_time(fight, user, map::open_way(fight, user, spot)?).map(drop);
    }
    let distance = map::distance_to_spot(fight, user, spot);
    let range = action.range.map(|range| Scope::of(fight, user).range_of(action, range));
    let range = range.filter(|range| fight.rules.map && distance > *range);
    refuse(range.map(|range| Obstacle::OutOfRange { distance, range }))?;
    refuse(is_a_blind_leap(fight, user, action, spot).then_some(Obstacle::Unseen))
}

/// Whether it teleports to a spot that its user has to see, and does not. An area or a zone stops short of a wall instead.
pub fn is_a_blind_leap(fight: &Fight, user: Entity, action: &ActionDef, spot: Point) -> bool {
    action.has_tag(SIGHT)
        && action.any_outcome(|outcome| matches!(outcome, Outcome::Teleport(_)))
        && !modifiers::sees_spot(fight, user, spot)
}

pub fn check_target(fight: &Fight, user: Entity, action: &ActionDef, target: Entity) -> Result<(), Obstacle> {
    let is_for_the_dead = || {
        action.any_outcome(|outcome| matches!(outcome, Outcome::Steal(..) | Outcome::Revive(_)))
            || action.needs.target.as_ref().is_some_and(|test| test.node().asks_for_the_dead())
    };
    refuse((fight.is_dead(target) && action.area.is_none() && !is_for_the_dead()).then_some(Obstacle::TargetDead))?;
    let harms_only = || {
        action.area.is_none()
            && action.does.iter().all(|outcome| matches!(outcome, Outcome::Damage(_) | Outcome::Heal(_)))
    };
    refuse(
        (fight.health(target).is_none() && action.is_playable() && harms_only()).then_some(Obstacle::TargetHasNoHp),
    )?;
    let mut wanted = action.needs.target_flags.iter().copied();
    refuse(wanted.find(|flag| !fight.effective(target).has_flag(*flag)).map(Obstacle::TargetNeedsFlag))?;
    refuse((!Scope::of(fight, user).about(target).allows(&action.needs.target)).then_some(Obstacle::NotNow))?;
    match action.farthest().map(|range| Scope::of(fight, user).range_of(action, range)) {
        _ if target == user => Ok(()),
        None if action.is_playable() && action.answers.is_empty() => Err(Obstacle::SelfOnly),
        Some(range) if !map::is_within(fight, user, range, target) => Err(Obstacle::OutOfRange {
            distance: map::distance(fight, user, target),
            range: map::reach_between(fight, user, target, range),
        }),
        _ if fight.is_absent(target) => Err(Obstacle::TargetGone),
        _ if action.area.is_none() && !map::is_exposed(fight, user, target) => Err(Obstacle::TotalCover),
        _ if action.has_tag(SIGHT) && !fight.is_dead(target) && !modifiers::perceives(fight, user, target) => {
            Err(Obstacle::Unseen)
        }
        _ => Ok(()),
    }
}

/// The first way to take a sequence in which something can reach its target, each part with its order.
/// The targets take the parts in turn.
pub fn plan_sequence(
    fight: &Fight,
    user: Entity,
    action: &ActionDef,
    order: &Order,
) -> Result<Vec<(Arc<ActionDef>, Order)>, Obstacle> {
    let (mut best, mut first_obstacle) = (Vec::new(), None);
    for way in &action.sequence {
        let mut parts = Vec::new();
        for (index, part) in way
            .iter()
            .filter_map(|id| repertoire::find(fight, user, *id))
            .filter(|part| part.sequence.is_empty() && !part.is_flavour())
            .enumerate()
        {
            let targets = match (part.area, part.farthest()) {
                (Some(_), _) => order.targets.clone(),
                (None, Some(_)) => order.targets.iter().copied().cycle().skip(index).take(1).collect(),
                (None, None) => default(),
            };
            let order = Order { targets, part: true, legendary: false, prepaid: false, ..order.clone() };
            match check(fight, user, &part, &order) {
                Ok(()) => parts.push((part, order)),
                Err(obstacle) => first_obstacle = first_obstacle.or(Some(obstacle)),
            }
        }
        if parts.len() == way.len() {
            return Ok(parts);
        }
        if parts.len() > best.len() {
            best = parts;
        }
    }
    if best.is_empty() { Err(first_obstacle.unwrap_or(Obstacle::NeedsTarget)) } else { Ok(best) }
}
