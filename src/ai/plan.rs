//! A move that has been aimed, and how it is queued.

use bevy::prelude::*;

use super::moves::Move;
use crate::{
    data::schema::{Activation, Stat, StatSet},
    rules::{
        access::Resolver,
        actions,
        agenda::{Bill, GoodsTask, Resolution},
        creature::Targets,
        modifiers::Scope,
        values::{Handling, Order},
    },
    units::{Id, Point},
};

pub(super) struct Plan<'w> {
    pub chosen: &'w Move,
    /// Whom it must get within range of.
    pub target: Entity,
    /// All that it is aimed at, where that is more than `target`.
    pub others: Option<Targets>,
    pub at: Option<Point>,
    pub slot: Option<u32>,
    pub form: Option<Id>,
    pub handling: Option<Box<Handling>>,
    pub worth: f64,
}

impl<'w> Plan<'w> {
    pub fn at(chosen: &'w Move, target: Entity, worth: f64) -> Self {
        Self { chosen, target, others: None, at: None, slot: None, form: None, handling: None, worth }
    }
    pub fn disengaging(own: &'w Move, who: Entity) -> Self {
        Self { form: own.travel.and_then(|travel| travel.form), ..Self::at(own, who, 0.0) }
    }

    /// Queues it. After a walk that is still to be made, its needs are checked again.
    ///
    /// Returns whether the creature may have more to do in its turn.
    #[inline]
    pub fn carry_out(&self, resolver: &mut Resolver, who: Entity, part: bool, after_walk: bool) -> bool {
        let (fight, own) = (resolver.fight, self.chosen);
        let user = fight.row(who);
        let mut order =
            Order { user: user.membership().id, at: self.at, slot: self.slot, form: self.form, part, ..default() };
        order.handling = self.handling.clone();
        match &self.others {
            Some(targets) => order.targets.extend(targets.iter().map(|target| fight.id(*target))),
            None => order.targets.push(fight.id(self.target)),
        }
        let activation = own.action.activation();
        let scope = Scope::of(fight, who);
        // Its moves are kept from turn to turn, so they count only the attacks that it always has.
        let is_recounted = !part
            && scope.is_modified(StatSet::of(&[Stat::ExtraAttacks]))
            && actions::is_one_of_its_attacks(&own.action);
        let owes = !part && (own.is_taken_in_parts() || is_recounted);
        if owes {
            let then =
                if is_recounted { vec![own.action.id; scope.extra_attacks(&own.action)] } else { own.then.clone() };
            resolver.agenda.then(GoodsTask::Owe(order.user, then));
        }
        if owes && !own.action.sequence.is_empty() {
            actions::bill_for(fight, who, &own.action, &mut order).send(resolver.agenda);
            if let Some(timer) = own.opener {
                Bill { who: order.user, timer, spends_use: true, ..default() }.send(resolver.agenda);
            }
            resolver.agenda.then(GoodsTask::Spend(order.user, activation));
        } else if after_walk {
            resolver.agenda.then(Resolution::Attempt(own.action.clone(), Box::new(order)));
        } else {
            let action = if fight.clock.is_realtime() {
                &actions::follow_combo(fight, who, &own.action, &mut order)
            } else {
                &own.action
            };
            actions::begin(resolver, who, action, order);
        }
        let economy = user.economy();
        let has_acted = economy.action || (!part && matches!(activation, Activation::Action | Activation::Lair));
        owes || !has_acted || (part && economy.owed.len() > usize::from(activation != Activation::AfterHit))
    }
}
