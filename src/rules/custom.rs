//! The outcomes and conditions that a game adds to the rules language.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;

use crate::{
    rules::{
        agenda::{Agenda, CustomTask, Inboxes, Subject},
        creature::{Changes, Roster, Status, read},
    },
    units::{Id, Ratio},
};

/// What a `Custom` outcome is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CustomOutcome {
    /// Whose action or feature it is, unless they are gone.
    pub user: Option<Entity>,
    /// To whom it happens.
    pub target: Entity,
    /// What its expression came to.
    pub amount: Ratio,
}

pub type Effector = Arc<dyn Fn(&mut World, CustomOutcome) + Send + Sync>;

#[derive(Resource, Clone, Default)]
pub struct Customs {
    pub outcomes: BTreeMap<Id, Effector>,
    /// The systems that follow conditions. Each new one runs after the last, so that their order is fixed.
    pub conditions: usize,
}

#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConditionSet(pub usize);

pub fn carry_out_outcomes(world: &mut World) {
    let mut arenas = Vec::new();
    world.resource_mut::<Inboxes>().swap(Subject::Custom, &mut arenas);
    for arena in arenas {
        while let Some(task) = world.get_mut::<Agenda>(arena).and_then(|mut agenda| agenda.take()) {
            carry_out(world, arena, task);
        }
        world.resource_scope(|world, mut inboxes: Mut<Inboxes>| {
            world.get_mut::<Agenda>(arena).into_iter().for_each(|mut agenda| inboxes.route(arena, &mut agenda));
        });
    }
}

/// A save opens in a program that lacks the game's outcomes, and there they do nothing.
fn carry_out(world: &mut World, arena: Entity, CustomTask { name, user, target, amount }: CustomTask) {
    let (roster, effector) = (read::<Roster>(world, arena), world.resource::<Customs>().outcomes.get(&name).cloned());
    let (user, Some((target, effector))) = (user.and_then(|id| roster.entity(id)), roster.entity(target).zip(effector))
    else {
        return;
    };
    effector(world, CustomOutcome { user, target, amount });
    for who in user.into_iter().chain([target]) {
        let mut changes = world.resource_mut::<Changes>();
        changes.touch(who);
        changes.outdate(who);
    }
}

/// Sets and clears the flag of a condition, for those whose `T` has changed or who have lost it.
pub fn follow_condition<T: Component>(
    flag: Id,
    holds: impl Fn(&T) -> bool + Send + Sync + 'static,
) -> impl FnMut(
    Query<(Entity, &T, &mut Status), Or<(Changed<T>, Changed<Status>)>>,
    Query<&mut Status, Without<T>>,
    RemovedComponents<T>,
    ResMut<Changes>,
) {
    move |mut changed, mut others, mut removed, mut changes| {
        let mut set = |who: Entity, mut status: Mut<Status>, holds: bool| {
            if status.flags.contains(&flag) != holds {
                _ = if holds { status.flags.insert(flag) } else { status.flags.remove(&flag) };
                changes.touch(who);
                changes.outdate(who);
            }
        };
        for (who, own, status) in &mut changed {
            set(who, status, holds(own));
        }
        for who in removed.read() {
            others.get_mut(who).into_iter().for_each(|status| set(who, status, false));
        }
    }
}
