//! When a busy creature may begin its next action: cancel windows, combos and the input buffer.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    data::schema::ActionDef,
    rules::{
        access::{Fight, Resolver},
        agenda::{GoodsTask, StanceTask},
        creature::{Activity, Buffered},
        journal::Fact,
        repertoire,
        values::Order,
    },
    units::{Id, Ticks},
};

/// The times after its launch at which `next` may cut `current` short.
fn windows<'a>(current: &'a ActionDef, next: &'a ActionDef) -> impl Iterator<Item = (Ticks, Ticks)> + 'a {
    let end = |until: Option<Ticks>| until.unwrap_or(current.busy_after_launch());
    let open = current.windows.iter().filter(|window| next.is_among(&window.into));
    let combo = current.combo.filter(|combo| combo.next == next.id);
    let cancel = current.is_among(&next.cancels).then_some((Ticks::ZERO, None));
    open.map(|window| (window.from, window.until))
        .chain(combo.map(|combo| (combo.from, combo.until)))
        .chain(cancel)
        .map(move |(from, until)| (from, end(until)))
}

/// Whether `next` may begin now, in place of what its user is busy with.
#[inline]
pub fn cuts_in(activity: &Activity, next: &ActionDef) -> bool {
    match (&activity.preparing, &activity.stroke) {
        (Some(preparing), _) => preparing.action.is_among(&next.cancels),
        (None, Some(stroke)) => {
            windows(&stroke.action, next).any(|(from, until)| (from..until).contains(&stroke.elapsed))
        }
        (None, None) => false,
    }
}

/// The action under way, its order, and the time since its launch.
fn under_way(activity: &Activity) -> Option<(&ActionDef, &Order, Ticks)> {
    let preparing = activity.preparing.as_deref().map(|own| (&*own.action, &own.order, Ticks::ZERO));
    preparing.or_else(|| activity.stroke.as_deref().map(|own| (&*own.action, &own.order, own.elapsed)))
}

/// Whether an action is the next of the combo under way, and so needs no knowledge.
pub fn continues_combo(activity: &Activity, action: Id) -> bool {
    under_way(activity).is_some_and(|(current, ..)| current.combo.is_some_and(|combo| combo.next == action))
}

/// What using `action` means now: itself or, in the middle of the combo that it began, the next of the chain.
pub fn follow_combo(fight: &Fight, user: Entity, action: &Arc<ActionDef>, order: &mut Order) -> Arc<ActionDef> {
    let next = under_way(fight.activity(user)).and_then(|(current, before, elapsed)| {
        let combo = current.combo.filter(|combo| elapsed < combo.until.unwrap_or(current.busy_after_launch()))?;
        let opener = before.handling.as_ref().and_then(|handling| handling.opener).unwrap_or(current.id);
        Some((repertoire::find(fight, user, combo.next).filter(|_| opener == action.id)?, opener))
    });
    let Some((next, opener)) = next else { return action.clone() };
    order.handling.get_or_insert_default().opener = Some(opener);
    next
}

/// How long it is until nothing that runs out by itself keeps a creature from `next`.
fn time_until_free(fight: &Fight, user: Entity, next: &ActionDef) -> Ticks {
    let activity = fight.activity(user);
    let (launch, busy) = match &activity.preparing {
        Some(own) => (own.remaining, own.action.busy_after_launch().max(fight.rules.general_cooldown)),
        None => (Ticks::ZERO, activity.recovery.max(activity.general_cooldown)),
    };
    let window = under_way(activity).and_then(|(current, _, elapsed)| {
        windows(current, next).filter(|(_, until)| elapsed < *until).map(|(from, _)| from - elapsed).min()
    });
    let forbids =
        |flag: &Id| fight.defs.get(|all| &all.flags, *flag).is_some_and(|rules| next.is_among(&rules.forbids));
    let doses = fight.status(user).effects.iter().filter(|dose| dose.def.flags.iter().any(forbids));
    let cooldown = activity.cooldowns.get(&next.timer()).copied();
    let own = launch + window.map_or(busy, |window| window.min(busy));
    doses.filter_map(|dose| dose.remaining).chain(cooldown).fold(own, Ticks::max)
}

/// Keeps an action that only time stands in the way of, if that is short enough. Says whether it has.
pub fn buffer(resolver: &mut Resolver, user: Entity, action: &Arc<ActionDef>, order: &Order) -> bool {
    let fight = resolver.fight;
    if !fight.clock.is_realtime() || fight.rules.input_buffer.is_zero() {
        return false;
    }
    let (wait, activity) = (time_until_free(fight, user, action), fight.activity(user));
    let is_known =
        !action.needs_knowledge() || repertoire::knows(fight, user, action.id) || continues_combo(activity, action.id);
    let is_kept = is_known && !order.force && !wait.is_zero() && wait <= fight.rules.input_buffer;
    if is_kept {
        resolver.note(user, || Fact::Said(format!("will use {} in {wait}.", action.title())));
        let buffered = Buffered { action: action.clone(), order: order.clone(), wait };
        resolver.agenda.then(GoodsTask::Stance(order.user, StanceTask::Buffer(Box::new(buffered))));
    }
    is_kept
}
