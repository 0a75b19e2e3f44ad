//! From the start of a preparation to the launch, where all is paid.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Flight, Obstacle, Order, Preparing};
use crate::{
    data::schema::{ActionDef, Activation, Moment},
    rules::{ActionStage, Board, Chore, Event, Fact, Progress, Tags},
    units::{Chance, Point, Ticks},
};

impl Board<'_, '_, '_> {
    /// Starts an action that has passed [`Self::check`].
    #[inline]
    pub fn begin(&mut self, user: Entity, action: &Arc<ActionDef>, order: Order) {
        if !order.part && !order.legendary {
            self.economy_mut(user).spend(action.activation());
        }
        if self.rules.map
            && let Some(spot) = self.aim_of(&order)
        {
            self.face(user, spot);
        }
        let wait = self.as_waited(action.prepare);
        if wait.is_zero() {
            return self.launch(user, action, order);
        }
        self.note_stage(user, action, &order, ActionStage::Preparing(wait));
        self.flights.begun = self.flights.begun.wrapping_add(1);
        let preparing =
            Preparing { action: action.clone(), order, remaining: wait, total: wait, serial: self.flights.begun };
        self.timers(user).preparing = Some(Box::new(preparing));
    }

    /// The spot that it is aimed at, or that of its first target.
    #[inline]
    fn aim_of(&self, order: &Order) -> Option<Point> {
        order.at.or_else(|| Some(self.spot(self.entity(*order.targets.first()?)?)))
    }

    /// On the turn clock, what is shorter than a round takes no time.
    fn as_waited(&self, time: Ticks) -> Ticks {
        if time < Ticks::ROUND && !self.clock.is_realtime() { Ticks::ZERO } else { time }
    }

    fn timers(&mut self, user: Entity) -> &mut super::Activity {
        self.autopilot.muster.calm = false;
        let activity = self.creatures.activity_mut(user);
        activity.place = self.order.cursor;
        activity
    }

    #[inline]
    fn note_stage(&mut self, user: Entity, action: &ActionDef, order: &Order, stage: ActionStage) {
        match stage {
            ActionStage::Preparing(time) => self.sight_action(user, action, order, Progress::Preparing { time }),
            ActionStage::Fumbled | ActionStage::Dropped(_) => {
                self.sight_action(user, action, order, Progress::Abandoned)
            }
            // Not every launch has a line, and that of a cancellation names no targets: they report themselves.
            ActionStage::Launched { .. }
            | ActionStage::Cancelled
            | ActionStage::NotAutomated
            | ActionStage::Delayed(_) => {}
        }
        self.record(|board| {
            let targets = board.entities(&order.targets).into_iter().map(|target| board.who(target)).collect();
            Event::About(board.who(user), Fact::Action { name: action.title(), targets, stage })
        });
    }

    pub fn cancel_preparing(&mut self, who: Entity) {
        if self.activity(who).preparing.is_some()
            && let Some(preparing) = self.activity_mut(who).preparing.take()
        {
            self.sight_action(who, &preparing.action, &preparing.order, Progress::Abandoned);
            self.note_stage(who, &preparing.action, &Order::default(), ActionStage::Cancelled);
        }
    }

    pub fn delay_preparing(&mut self, who: Entity, delay: Ticks) {
        let Some(preparing) = &mut self.activity_mut(who).preparing else { return };
        (preparing.remaining, preparing.total) = (preparing.remaining + delay, preparing.total + delay);
        let action = preparing.action.clone();
        self.note_stage(who, &action, &Order::default(), ActionStage::Delayed(delay));
    }

    /// Launches what is ready, unless something has delayed or cancelled it meanwhile.
    pub fn finish_preparing(&mut self, user: Entity) {
        let Some(preparing) = self.activity_mut(user).preparing.take_if(|preparing| preparing.remaining.is_zero())
        else {
            return;
        };
        let Preparing { action, order, .. } = *preparing;
        // Tuning applies to later launches, and this is one.
        let action = self.find_action(user, action.id).unwrap_or(action);
        match self.inhibition(user, &action).map_or_else(|| self.check_means(user, &action, &order), Err) {
            Err(obstacle) if !order.force => self.note_stage(user, &action, &order, ActionStage::Dropped(obstacle)),
            _ => self.launch(user, &action, order),
        }
    }

    #[inline]
    fn launch(&mut self, user: Entity, action: &Arc<ActionDef>, mut order: Order) {
        if self.clock.is_realtime() && !order.part {
            self.timers(user).general_cooldown = self.rules.general_cooldown;
        }
        if self.dice.test(action.fumble)
            || (action.skill.as_ref().is_some_and(|skill| skill.fumbles) && !self.test_skill(user, action))
        {
            return self.note_stage(user, action, &order, ActionStage::Fumbled);
        }
        self.pay(user, action, &mut order);
        let transit = self.transit(user, action, &order);
        self.sight_action(user, action, &order, Progress::Launched { transit });
        // An attack that lands at once has its roll for a line.
        if action.attack.is_none() || action.spell.is_some() || !transit.is_zero() {
            let stage = if action.is_playable() {
                ActionStage::Launched { slot: order.slot }
            } else {
                ActionStage::NotAutomated
            };
            self.note_stage(user, action, &order, stage);
        }
        // A spell attack gives its caster away only after the roll.
        if action.attack.is_none() && action.hit_tags().has(Tags::SPELL) {
            self.pass_moment(user, Moment::Casting);
        }
        if action.spell.as_ref().is_some_and(|spell| spell.concentration) {
            self.concentrate(user, action.title());
        }
        if transit.is_zero() {
            return self.land(user, action, &order, None);
        }
        let targets = if self.encounter.rooms.is_empty() { default() } else { self.entities(&order.targets) };
        let rooms = targets.into_iter().map(|target| self.room_of(target)).collect();
        let (from, place) = (self.spot(user), self.order.cursor);
        self.autopilot.muster.calm = false;
        if action.is_walk() {
            let recovery = &mut self.timers(user).recovery;
            *recovery = *recovery + transit;
        }
        let cause = Some(self.cause_of(user, action, &order));
        self.flights.all.push(Flight {
            cause,
            action: action.clone(),
            order,
            remaining: transit,
            total: transit,
            from,
            place,
            rooms,
        });
    }

    fn transit(&self, user: Entity, action: &ActionDef, order: &Order) -> Ticks {
        let walk = action.is_walk().then(|| self.walking_time(user, self.walk_destination(user, order).ok()?).ok());
        let flight = action
            .speed
            .filter(|_| self.rules.map)
            .and_then(|speed| Some(self.spot(user).distance(self.aim_of(order)?).time_at(speed)));
        self.as_waited(action.transit + walk.flatten().unwrap_or_default() + flight.unwrap_or_default())
    }

    pub(super) fn walk_destination(&self, user: Entity, order: &Order) -> Result<Point, Obstacle> {
        match (order.at, order.targets.first().and_then(|id| self.entity(*id))) {
            (Some(spot), _) => self.open_way(user, spot),
            (None, Some(target)) => self.walk_goal(user, target),
            (None, None) => Err(Obstacle::TargetGone),
        }
    }

    /// Tests the user's skill, which grows with each attempt.
    pub(super) fn test_skill(&mut self, user: Entity, action: &ActionDef) -> bool {
        let Some(skill) = &action.skill else { return true };
        let chance = self.knowledge(user).skill.get(&action.id).copied().unwrap_or(skill.start);
        if skill.growth != Chance::NEVER {
            self.knowledge_mut(user).skill.insert(action.id, Chance::new(chance.ratio() + skill.growth.ratio()));
        }
        self.dice.test(chance)
    }

    #[inline]
    pub fn pay(&mut self, user: Entity, action: &ActionDef, order: &mut Order) {
        if order.force {
            return;
        }
        for (&what, &amount) in &action.cost {
            self.shift_holding(user, what, -amount);
        }
        if let Some(wear) = action.wear.filter(|wear| self.inventory_mut(user).wear_down(*wear)) {
            self.note(user, || Fact::Broke(wear.item));
        }
        order.slot = self.slot_for(user, action, order.slot).ok().flatten();
        if let Some(slot) = order.slot {
            self.reserves_mut(user).slots.iter_mut().skip(slot as usize - 1).take(1).for_each(|stock| stock.spend(1));
            self.economy_mut(user).cast |= action.takes != Some(Activation::AfterHit);
        }
        if self.allowed_uses(user, action).is_some() {
            let spent = self.reserves_mut(user).spent.entry(action.timer()).or_default();
            *spent = spent.saturating_add(1);
        }
        if let Some(face) = action.recharge {
            self.autopilot.muster.calm = false;
            self.reserves_mut(user).recharging.insert(action.timer(), face);
        }
        match action.legendary_cost(order) {
            0 => {}
            cost => self.reserves_mut(user).legendary_actions.spend(cost),
        }
        if !action.cooldown.is_zero() {
            self.timers(user).cooldowns.insert(action.timer(), action.cooldown);
        }
        let recovery = self.as_waited(action.recovery);
        if !recovery.is_zero() {
            self.timers(user).recovery = recovery;
        }
    }

    /// The first way to take a sequence in which something can reach its target, each part with its order.
    /// The targets take the parts in turn.
    pub(super) fn plan_sequence(
        &self,
        user: Entity,
        action: &ActionDef,
        order: &Order,
    ) -> Result<Vec<(Arc<ActionDef>, Order)>, Obstacle> {
        let (mut best, mut first_obstacle) = (Vec::new(), None);
        for way in &action.sequence {
            let mut parts = Vec::new();
            for (index, part) in way
                .iter()
                .filter_map(|id| self.find_action(user, *id))
                .filter(|part| part.sequence.is_empty())
                .enumerate()
            {
                let targets = match (part.area, part.farthest()) {
                    (Some(_), _) => order.targets.clone(),
                    (None, Some(_)) => order.targets.iter().copied().cycle().skip(index).take(1).collect(),
                    (None, None) => default(),
                };
                let order = Order { targets, part: true, legendary: false, ..order.clone() };
                match self.check(user, &part, &order) {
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

    pub(super) fn start_sequence(&mut self, user: Entity, action: &ActionDef, order: &Order) {
        for (part, order) in self.plan_sequence(user, action, order).unwrap_or_default() {
            self.later(Chore::Continue(part, order));
        }
    }

    /// One part of a sequence. It is left out if its target has fallen meanwhile.
    pub fn continue_sequence(&mut self, action: &Arc<ActionDef>, order: &Order) {
        let spent = action.area.is_none() && self.entities(&order.targets).iter().any(|target| self.is_dead(*target));
        if let Some(user) = self.entity(order.user).filter(|user| !spent && self.check(*user, action, order).is_ok()) {
            self.begin(user, action, order.clone());
        }
    }
}
