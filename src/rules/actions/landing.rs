//! An action arrives: whom it catches, whom it misses, and its outcomes for the rest.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    launch::{cause_of, test_skill, walk_destination},
    needs::{check_target, plan_sequence, strikes},
};
use crate::{
    data::schema::{ActionDef, Activation, Area, Outcome, Stage, Stat, StatSet},
    rules::{
        access::{Fight, Resolver},
        agenda::{Agenda, EffectTask, GoodsTask, Launched, Resolution, Task, Waiting, Walk},
        attack::{self, Progressed},
        creature::Life,
        journal::{Evasion, Fact},
        map,
        modifiers::Scope,
        movement, outcomes, triggers,
        values::{Ids, Occasion, Order, RealDamage, Tags},
    },
    units::{Chance, CreatureId, Feet},
};

#[inline(always)]
pub fn land(resolver: &mut Resolver, mut launched: Box<Launched>) {
    // What was launched still lands when its user has left the board.
    let (fight, user) = (resolver.fight, resolver.fight.anyone(launched.order.user));
    if !launched.order.handling.as_ref().is_some_and(|handling| handling.has_met) {
        if launched.action.swing.is_some() {
            let stroke = fight.activity(user).stroke.as_deref().filter(|own| own.action.id == launched.action.id);
            return super::swing::sweep(resolver, &launched.action, &launched.order, stroke);
        } else if launched.action.projectile.is_some() && fight.rules.map {
            return super::projectile::fly(resolver, *launched);
        }
    }
    let Launched { action, order, cause, rooms, strikes: targets, .. } = &mut *launched;
    if !action.sequence.is_empty() {
        for (part, order) in plan_sequence(fight, user, action, order).unwrap_or_default() {
            resolver.agenda.then(Task::Nest(vec![Resolution::Attempt(part, Box::new(order)).into()]));
        }
    }
    if action.is_walk() {
        finish_walk(resolver, user, order);
    }
    if action.does.is_empty() && action.attack.is_none() {
        return;
    }
    if cause.user.is_none() {
        *cause = cause_of(fight, user, action, order, resolver.is_recording());
    }
    targets_of(fight, user, action, order, targets);
    if targets.is_empty() && action.area.is_some() && action.deals_damage() {
        resolver.note(user, || Fact::Said(format!("hits nobody with {}.", action.title())));
    }
    if action.takes == Some(Activation::AfterHit)
        && let Some((struck, is_critical)) = fight.economy(user).opening
    {
        *targets = Ids::from_slice(&[struck]);
        cause.tags |= Tags::CRITICAL.when(is_critical);
        resolver.agenda.then(GoodsTask::Opening(order.user, None));
    }
    if !rooms.is_empty() && action.area.is_none() && !action.is_walk() {
        let mut rooms = rooms.iter();
        targets.retain(|id| {
            let target = fight.anyone(*id);
            rooms.next().is_none_or(|room| *room == map::room_of(fight, target))
                || evade(resolver, user, target, action, Evasion::LeftRoom)
        });
    }
    // An attack is aimed strike by strike. Anything else is aimed at all of its targets at once.
    if action.attack.is_none() && triggers::may_be_heard(fight, Stage::Aimed, &cause.origin()) {
        let distinct = targets.iter().enumerate().filter(|(index, id)| !targets[..*index].contains(id));
        let aimed: Vec<_> = distinct.map(|(_, id)| cause.occasion(Stage::Aimed, Some(*id))).collect();
        if aimed.iter().any(|occasion| triggers::is_heard(fight, resolver.agenda, occasion)) {
            return resolver.agenda.raise(aimed, Resolution::Aimed(launched));
        }
    }
    reach_targets(resolver, user, launched);
}

/// Goes on once its targets have answered. One that has stopped it, or sent it to another, does so for all of its strikes.
pub fn resume_landing(resolver: &mut Resolver, mut launched: Box<Launched>) {
    let (aimed, mut seen) = (resolver.agenda.returned(), Ids::new());
    let answered = |id: CreatureId| {
        let index = seen.iter().position(|own| *own == id).unwrap_or_else(|| {
            seen.push(id);
            seen.len() - 1
        });
        aimed.get(index).filter(|occasion| !occasion.is_cancelled)?.target
    };
    launched.strikes = launched.strikes.iter().copied().filter_map(answered).collect();
    reach_targets(resolver, resolver.fight.anyone(launched.order.user), launched);
}

#[inline(always)]
fn reach_targets(resolver: &mut Resolver, user: Entity, mut launched: Box<Launched>) {
    let (fight, Launched { action, order, cause, strikes: targets, .. }) = (resolver.fight, &mut *launched);
    let count = if order.real.is_some() { 1 } else { strikes(fight, user, action, order.slot) as usize };
    if action.attack.is_none() && count <= 1 {
        targets.retain(|id| connects(resolver, user, action, fight.anyone(*id)));
        cause.batch = resolver.agenda.new_serial();
        outcomes::deliver(resolver, &action.does, cause, targets);
        return finish(resolver, &launched);
    }
    if count > targets.len() {
        *targets = targets.iter().copied().cycle().take(count).collect();
    }
    targets.reverse();
    strike(resolver, launched);
}

/// Delivers each strike that is left.
pub fn strike(resolver: &mut Resolver, mut launched: Box<Launched>) {
    let (fight, user) = (resolver.fight, resolver.fight.anyone(launched.order.user));
    while let Some(id) = launched.strikes.pop() {
        let Launched { action, order, cause, .. } = &mut *launched;
        let Some(id) = (if order.spares().is_empty() { Some(id) } else { aim_anew(fight, action, order, id) }) else {
            continue;
        };
        let target = fight.anyone(id);
        let own = fight.row(target);
        if own.is_dead()
            || (target != user && own.is_absent())
            || (!order.only_judges() && !connects(resolver, user, action, target))
        {
            continue;
        }
        cause.tags -= Tags::CRITICAL.when(action.takes != Some(Activation::AfterHit));
        if action.attack.is_none() {
            cause.batch = resolver.agenda.new_serial();
            outcomes::deliver(resolver, &action.does, cause, &[id]);
            if must_pause(resolver.agenda, &launched, &Progressed::Done) {
                return resolver.agenda.then(Resolution::Strike(launched, false));
            }
            continue;
        }
        let occasion = &mut attack::aim(cause, order, id);
        occasion.is_followed = launched.strikes.contains(&id);
        let progressed = attack::advance(resolver, &mut launched, occasion, false);
        if waits_for_its_target(resolver, &launched, target, &progressed)
            || must_pause(resolver.agenda, &launched, &progressed)
        {
            return pause(resolver, launched, occasion, progressed);
        }
    }
    finish(resolver, &launched);
}

/// The target of a strike, or else the first spare one who can still be struck.
#[inline(never)]
fn aim_anew(fight: &Fight, action: &ActionDef, order: &Order, target: CreatureId) -> Option<CreatureId> {
    let can_be_struck = |id: &CreatureId| {
        let who = fight.anyone(*id);
        *fight.life(who) == Life::Alive && check_target(fight, fight.anyone(order.user), action, who).is_ok()
    };
    let was_down = |id: &CreatureId| fight.life(fight.anyone(*id)).is_down() && !order.spares().contains(id);
    Some(target)
        .filter(|id| was_down(id) || can_be_struck(id))
        .or_else(|| order.spares().iter().copied().find(can_be_struck))
}

/// Goes on with the strike under way, whose stage has had its answers, and then with the rest.
pub fn resume_strike(resolver: &mut Resolver, mut launched: Box<Launched>) {
    if let Some(occasion) = &mut launched.held.take().map(|held| *held).or_else(|| resolver.agenda.returned().pop()) {
        let target = resolver.fight.anyone(occasion.target);
        let progressed = attack::advance(resolver, &mut launched, occasion, true);
        if waits_for_its_target(resolver, &launched, target, &progressed)
            || must_pause(resolver.agenda, &launched, &progressed)
        {
            return pause(resolver, launched, occasion, progressed);
        }
    }
    strike(resolver, launched);
}

/// Has what a hit's damage sets off in its target, such as waking, come before the next attack. Returns whether it does.
#[inline(always)]
fn waits_for_its_target(resolver: &mut Resolver, launched: &Launched, target: Entity, progressed: &Progressed) -> bool {
    let waits = !launched.strikes.is_empty()
        && matches!(progressed, Progressed::Done)
        && resolver.fight.effective(target).hears.has(Stage::Landed);
    if waits {
        resolver.agenda.nest_added();
    }
    waits
}

/// A strike may have to wait, and the next finds what one has used up or set off, or whom it has felled.
#[inline]
fn must_pause(agenda: &Agenda, launched: &Launched, progressed: &Progressed) -> bool {
    !matches!(progressed, Progressed::Done)
        || (!launched.strikes.is_empty() && (agenda.has_added_consequences() || !launched.order.spares().is_empty()))
}

/// Queues the rest of the strikes behind whatever one of them has to wait for.
#[inline(never)]
fn pause(resolver: &mut Resolver, mut launched: Box<Launched>, occasion: &mut Occasion, progressed: Progressed) {
    match progressed {
        Progressed::Done => resolver.agenda.then(Resolution::Strike(launched, false)),
        Progressed::Heard => resolver.agenda.raise(vec![std::mem::take(occasion)], Resolution::Strike(launched, true)),
        Progressed::Unanswered(parts) => {
            launched.held = Some(Box::new(std::mem::take(occasion)));
            if resolver.agenda.is_going_on {
                resolver.note(resolver.fight.anyone(launched.order.user), || Fact::DamageUnanswered);
                launched.order.real.iter_mut().for_each(|real| real.damage = RealDamage::Nothing);
                return resume_strike(resolver, launched);
            }
            resolver.agenda.waiting = Some(Waiting::Damage(launched.order.user, parts));
            resolver.agenda.then(Resolution::Strike(launched, true));
        }
    }
}

/// Gives the real hit that is waiting its damage.
pub fn answer_damage(agenda: &mut Agenda, damage: RealDamage) {
    if let Some(Task::Resolution(Resolution::Strike(launched, _))) = agenda.front_mut()
        && let Some(real) = &mut launched.order.real
    {
        real.damage = damage;
        agenda.waiting = None;
    }
}

#[inline(always)]
fn finish(resolver: &mut Resolver, Launched { action, order, cause, .. }: &Launched) {
    let lingers = |outcome: &Outcome| matches!(outcome, Outcome::Effect(_) | Outcome::Apply(_) | Outcome::Zone(_));
    if cause.concentration && !order.only_judges() && action.any_outcome(lingers) {
        resolver.agenda.then(EffectTask::ReviewConcentration(order.user));
    }
}

/// At the table the named targets of an area are those caught. An action with times of its own is aimed by one.
#[inline(always)]
fn targets_of(fight: &Fight, user: Entity, action: &ActionDef, order: &Order, targets: &mut Ids) {
    let named = if order.targets.is_empty() && action.area.is_none() { &[order.user] } else { &order.targets[..] };
    for &id in named.iter().filter(|id| order.targets.is_empty() || fight.entity(**id).is_some()) {
        targets.push(id);
    }
    let Some(area) = action.area else { return };
    let aim = match (order.at, &targets[..]) {
        (Some(spot), _) => spot,
        (None, []) => fight.spot(user).along(
            fight.position(user).facing,
            Feet::new(i64::from(!matches!(area, Area::Sphere(_)) && !area.is_thrown(action.range))),
        ),
        (None, [target]) if (action.takes.is_none() || order.prompt.is_some()) && fight.rules.map => {
            fight.spot(fight.anyone(*target))
        }
        (None, _) => return,
    };
    *targets = map::caught_by(fight, user, action, area, aim).into_iter().map(|who| fight.id(who)).collect();
}

/// A miss depends on the user and a dodge on the target. Either way there is no hit.
#[inline(always)]
fn connects(resolver: &mut Resolver, user: Entity, action: &Arc<ActionDef>, target: Entity) -> bool {
    let fight = resolver.fight;
    if !outcomes::works_on(fight, action, target) {
        return evade(resolver, user, target, action, Evasion::Unaffected);
    }
    let tests_aim = action.skill.as_ref().is_some_and(|skill| !skill.fumbles);
    if resolver.dice.test(action.miss) || (tests_aim && !test_skill(resolver, user, action)) {
        return evade(resolver, user, target, action, Evasion::Missed);
    }
    let (scope, mut dodge) = (Scope::of(fight, target), fight.stats(target).dodge);
    if scope.is_modified(StatSet::of(&[Stat::Dodge])) {
        let occasion = Occasion { target: Some(fight.id(target)), ..Scope::of(fight, user).using(action) };
        dodge = scope.during(&occasion).chance(Stat::Dodge, dodge);
    }
    if dodge != Chance::NEVER
        && target != user
        && is_unwelcome(fight, user, action, target)
        && fight.can_act(target)
        && resolver.dice.test(dodge)
    {
        return evade(resolver, user, target, action, Evasion::Dodged);
    }
    true
}

fn is_unwelcome(fight: &Fight, user: Entity, action: &ActionDef, target: Entity) -> bool {
    let friends = fight.are_friends(user, target);
    action.any_outcome(|outcome| match outcome {
        Outcome::Damage(_)
        | Outcome::Save(_)
        | Outcome::Take(..)
        | Outcome::Steal(..)
        | Outcome::Kill
        | Outcome::Push(_)
        | Outcome::PushFrom(..) => true,
        Outcome::Effect(_) | Outcome::Apply(_) | Outcome::Flag(_) | Outcome::Teleport(_) | Outcome::Cast(_) => !friends,
        _ => false,
    })
}

/// Logs it, and returns `false`: the target is not hit.
fn evade(resolver: &mut Resolver, user: Entity, target: Entity, action: &ActionDef, how: Evasion) -> bool {
    attack::sight_miss(resolver, action, user, target);
    resolver.note(target, || Fact::Evaded { action: action.title(), how });
    false
}

fn finish_walk(resolver: &mut Resolver, user: Entity, order: &Order) {
    match walk_destination(resolver.fight, user, order) {
        _ if !resolver.fight.can_act(user) => {}
        Ok(leg) => {
            leg.unlock(resolver);
            match movement::way_to(resolver.fight, user, movement::landing_square(resolver.fight, user, leg.to), None) {
                Ok(mut way) => {
                    // The action has paid for it, in time.
                    way.0.iter_mut().for_each(|step| step.cost = Feet::ZERO);
                    resolver.agenda.then(Resolution::Walk(Walk::along(order.user, way, true)));
                }
                Err(obstacle) => resolver.note(user, || Fact::Barred(obstacle)),
            }
            resolver.agenda.then(Resolution::Review(order.user));
        }
        Err(obstacle) => resolver.note(user, || Fact::Barred(obstacle)),
    }
}
