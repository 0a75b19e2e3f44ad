//! Requests that use an action or loot a body.

use std::{collections::BTreeSet, sync::Arc};

use bevy::prelude::*;

use super::{context::Context, health};
use crate::{
    data::schema::{ActionDef, Activation},
    rules::{
        actions,
        agenda::GoodsTask,
        creature::{Inventory, Life},
        journal::Obstacle,
        repertoire,
        values::{Edge, Handling, Ids, Order},
    },
    session::{
        reply::{Done, Refusal, refuse},
        request::Use,
    },
    units::{CreatureId, Id, unknown},
    view::words,
};

/// An action of this creature's or of the library, by its id or a prefix that only one of its own has.
pub fn action_of(cx: &Context, user: Entity, id: Id) -> Result<Arc<ActionDef>, Refusal> {
    let (found, usable) = cx.ask(|fight| (repertoire::find(fight, user, id), repertoire::all_of(fight, user)));
    let mut near = usable.iter().filter(|action| action.id.as_str().starts_with(id.as_str()));
    if let Some(action) = found.or(near.next().filter(|_| near.next().is_none()).cloned()) {
        return Ok(action);
    }
    let library = cx.defs().all(|all| &all.actions).into_keys();
    let own = usable.iter().map(|action| action.id).filter(|_| cx.viewer().knows_statistics(&cx.viewer().who(user)));
    Err(unknown("action", id.as_str(), own.chain(library)).into())
}

pub fn check(cx: &Context, user: Entity, action: &ActionDef, order: &Order) -> Done {
    let checked = cx.ask(|fight| actions::check(fight, user, action, order));
    checked.or_else(|obstacle| refuse_for(cx, user, &action.title(), &order.targets, obstacle))
}

/// Says what stands in the way, as far as the audience may know it.
pub fn refuse_for(cx: &Context, user: Entity, what: &str, targets: &[CreatureId], obstacle: Obstacle) -> Done {
    let aims_at_secret =
        targets.iter().filter_map(|id| cx.viewer().entity(*id)).any(|target| cx.names().is_secret(target));
    let is_plain_to_see = matches!(
        obstacle,
        Obstacle::OutOfRange { .. } | Obstacle::Down(_) | Obstacle::TargetDead | Obstacle::TotalCover
    );
    if aims_at_secret || !(is_plain_to_see || cx.viewer().knows_statistics(&cx.viewer().who(user))) {
        return refuse("That cannot be done.");
    }
    cx.names().refuse_about(user, |name| words::obstacle(&name.to_string(), what, obstacle))
}

/// Darts and blows may go to one target twice, as far as there are any; an area catches it once.
pub fn targets_of(
    cx: &Context,
    user: Entity,
    action: &ActionDef,
    named: &[CreatureId],
    slot: Option<u32>,
) -> Result<Ids, Refusal> {
    named.iter().try_for_each(|id| cx.names().creature(*id).map(drop))?;
    let darts = cx.ask(|fight| {
        let slot = actions::slot_for(fight, user, action, slot).unwrap_or(slot);
        actions::strikes(fight, user, action, slot)
    });
    let most = action.sequence.iter().map(Vec::len).max().unwrap_or(darts as usize);
    let (may_repeat, mut seen) = (named.len() <= most, BTreeSet::new());
    Ok(named.iter().copied().filter(|id| seen.insert(*id) || may_repeat).collect())
}

pub fn check_slot(action: &ActionDef, slot: Option<u32>) -> Done {
    if slot.is_some() && action.spell.as_ref().is_none_or(|spell| spell.level == 0) {
        return refuse(format!("{} takes no spell slot.", action.id));
    }
    Ok(())
}

pub fn use_action(cx: &mut Context, wish: &Use) -> Done {
    let user = cx.names().creature(wish.user)?;
    let mut action = action_of(cx, user, wish.action)?;
    if wish.legendary && !matches!(action.takes, Some(Activation::Legendary(_))) {
        // A legendary action may share its name with the action that it repeats, and has its own cost.
        let own = cx.ask(|fight| repertoire::all_of(fight, user));
        let is_twin = |twin: &Arc<ActionDef>| twin.name == action.name && twin.sequence.contains(&vec![action.id]);
        action = own.into_iter().find(is_twin).unwrap_or(action);
    }
    let targets = targets_of(cx, user, &action, &wish.targets, wish.slot)?;
    check_slot(&action, wish.slot)?;
    if let Some(total) = wish.total {
        if !action.has_one_amount() {
            return refuse(format!(
                "{} has no single roll of damage or healing that a total could replace.",
                wish.action
            ));
        }
        health::positive(total)?;
    }
    let order = Order {
        user: wish.user,
        targets,
        at: wish.at,
        slot: wish.slot,
        total: wish.total,
        edge: Edge::called(wish.adv, wish.dis),
        passed: wish.passed.clone(),
        force: wish.force,
        any_range: wish.any_range,
        form: wish.form,
        handling: wish.hold.map(|charge| Box::new(Handling { charge, ..default() })),
        legendary: wish.legendary,
        ..default()
    };
    let mut order = order;
    let action = cx.ask(|fight| actions::follow_combo(fight, user, &action, &mut order));
    let mut is_buffered = false;
    cx.resolve(|resolver| is_buffered = actions::buffer(resolver, user, &action, &order));
    if is_buffered {
        return Ok(());
    }
    check(cx, user, &action, &order)?;
    cx.resolve(|resolver| actions::begin(resolver, user, &action, order));
    Ok(())
}

/// The average of an action's one roll of damage or healing, if it has just one.
#[cfg(feature = "gui")]
pub fn usual_total(cx: &Context, wish: &Use) -> Option<crate::units::Amount> {
    use crate::rules::{damage, modifiers::Scope};

    let user = cx.viewer().entity(wish.user)?;
    let action = action_of(cx, user, wish.action).ok()?;
    let formula = action.sole_amount()?;
    let order = Order { user: wish.user, slot: wish.slot, ..default() };
    let average = cx.ask(|fight| {
        let cause = actions::cause_of(fight, user, &action, &order, false);
        damage::dice_for(&Scope::of_cause(fight, &cause, None), formula, &cause, true).average()
    });
    Some(average as crate::units::Amount).filter(|total| *total > 0)
}

pub fn loot(cx: &mut Context, body: CreatureId, to: CreatureId) -> Done {
    let (body, looter) = (cx.names().creature(body)?, cx.names().living(cx.names().creature(to)?)?);
    if *cx.of::<Life>(body) != Life::Dead {
        return cx.names().refuse_about(body, |name| format!("{name} is not dead, so it cannot be looted."));
    }
    if cx.of::<Inventory>(body).items.is_empty() {
        return cx.confide("There is nothing to take.");
    }
    for (item, count) in cx.of::<Inventory>(body).items.clone() {
        let held = cx.of::<Inventory>(looter).count(item);
        cx.perform(GoodsTask::Give(to, item, count));
        // What the looter has no room for stays on the body.
        let taken = cx.of::<Inventory>(looter).count(item) - held;
        cx.silently(|cx| cx.perform(GoodsTask::Give(cx.id(body), item, -taken)));
    }
    Ok(())
}

pub fn require_d20(face: u32) -> Done {
    if (1..=20).contains(&face) { Ok(()) } else { refuse(format!("A d20 has no face {face}.")) }
}
