//! Why an action cannot be taken.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::Order;
use crate::{
    data::schema::{ActionDef, Activation, Outcome, Uses},
    rules::{Board, Life, Tags, flags},
    units::{Amount, Feet, Id, Point, Ticks, fold},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Obstacle {
    Down(Life),
    Inhibited(Id),
    RoomInhibits(Id),
    NotKnown(Id),
    NeedsItem(Id),
    NeedsNearby(Id),
    NeedsFlag(Id),
    NeedsRoomFlag(Id),
    CannotPay { what: Id, needs: Amount, has: Amount },
    NoSlot(u32),
    NoUses,
    Recharging(u32),
    NoLegendaryActions { needs: u32, has: u32 },
    NoHitToFollow,
    Preparing(Id),
    Cooldown(Ticks),
    Recovering(Ticks),
    GeneralCooldown(Ticks),
    SelfOnly,
    NeedsTarget,
    TooManyTargets(u32),
    TargetGone,
    TargetDead,
    TargetHasNoHp,
    TargetNeedsFlag(Id),
    OutOfRange { distance: Feet, range: Feet },
    Locked(Option<Id>),
    NoWay,
    CannotMove,
}

fn refuse(obstacle: Option<Obstacle>) -> Result<(), Obstacle> {
    obstacle.map_or(Ok(()), Err)
}

impl ActionDef {
    pub fn legendary_cost(&self, order: &Order) -> u32 {
        match self.takes {
            _ if order.part => 0,
            Some(Activation::Legendary(cost)) => cost,
            _ => order.legendary.into(),
        }
    }
}

impl Board<'_, '_, '_> {
    /// All that must hold for an action to begin.
    pub fn check(&self, user: Entity, action: &ActionDef, order: &Order) -> Result<(), Obstacle> {
        if order.force {
            return refuse(self.is_dead(user).then_some(Obstacle::Down(Life::Dead)));
        }
        self.check_user(user, action, order)?;
        self.check_targets(user, action, order)
    }

    /// The same, whatever it is aimed at.
    #[inline]
    pub fn check_user(&self, user: Entity, action: &ActionDef, order: &Order) -> Result<(), Obstacle> {
        refuse(self.inhibition(user, action))?;
        self.check_knowledge(user, action)?;
        self.check_means(user, action, order)?;
        self.check_timers(user, action, order)
    }

    /// What stops it now, and would cancel its preparation.
    pub fn inhibition(&self, user: Entity, action: &ActionDef) -> Option<Obstacle> {
        let (life, status) = (*self.life(user), self.status(user));
        if life != Life::Alive {
            return Some(Obstacle::Down(life));
        }
        let is_spell = || action.hit_tags().has(Tags::SPELL);
        let flag = status.first_of(flags::INCAPACITATING).or_else(|| status.first_of(&action.needs.not_flags));
        let flag = flag
            .or_else(|| status.first_of(&[flags::NO_REACTIONS]).filter(|_| action.takes == Some(Activation::Reaction)));
        if let Some(flag) = flag.or_else(|| status.first_of(&[flags::SILENCED]).filter(|_| is_spell())) {
            return Some(Obstacle::Inhibited(flag));
        }
        if self.encounter.flags.is_empty() && self.encounter.rooms.is_empty() {
            return None;
        }
        let implied = [is_spell().then_some(flags::QUIET), self.is_violent(action).then_some(flags::PEACEFUL)];
        let mut forbidden = action.needs.not_room_flags.iter().copied().chain(implied.into_iter().flatten());
        forbidden.find(|flag| self.encounter.has_flag_at(self.spot(user), *flag)).map(Obstacle::RoomInhibits)
    }

    /// Whether it deals damage, by itself or through what it casts.
    fn is_violent(&self, action: &ActionDef) -> bool {
        let cast_hurts = |id: Id| self.defs.get(|all| &all.actions, id).is_some_and(|cast| cast.deals_damage());
        action.deals_damage() || action.any_outcome(|outcome| matches!(outcome, Outcome::Cast(id) if cast_hurts(*id)))
    }

    fn check_knowledge(&self, user: Entity, action: &ActionDef) -> Result<(), Obstacle> {
        let is_own = self.arms(user).actions.iter().any(|own| own.id == action.id);
        let itself = (action.needs_knowledge() && !is_own).then_some(action.id);
        let mut needed = itself.into_iter().chain(action.needs.knows.iter().copied());
        refuse(needed.find(|id| !self.knowledge(user).has(*id)).map(Obstacle::NotKnown))
    }

    /// The things, flags and costs that it needs. They are checked again at launch.
    pub fn check_means(&self, user: Entity, action: &ActionDef, order: &Order) -> Result<(), Obstacle> {
        let needs = &action.needs;
        let missing = |names: &[Id], has: &dyn Fn(Id) -> bool| names.iter().copied().find(|name| !has(*name));
        refuse(missing(&needs.items, &|item| self.holding(user, item) > 0).map(Obstacle::NeedsItem))?;
        refuse(missing(&needs.nearby, &|thing| self.is_nearby(user, thing)).map(Obstacle::NeedsNearby))?;
        refuse(missing(&needs.flags, &|flag| self.status(user).has(flag)).map(Obstacle::NeedsFlag))?;
        refuse(
            missing(&needs.room_flags, &|flag| self.encounter.has_flag_at(self.spot(user), flag))
                .map(Obstacle::NeedsRoomFlag),
        )?;
        for (&what, &needs) in &action.cost {
            let has = self.holding(user, what);
            refuse((has < needs).then_some(Obstacle::CannotPay { what, needs, has }))?;
        }
        if action.recharge.is_some() {
            refuse(self.reserves(user).recharging.get(&action.timer()).map(|face| Obstacle::Recharging(*face)))?;
        }
        if let Some(allowed) = self.allowed_uses(user, action) {
            refuse(
                (self.reserves(user).spent.get(&action.timer()).copied().unwrap_or(0) >= allowed)
                    .then_some(Obstacle::NoUses),
            )?;
        }
        let needs = action.legendary_cost(order);
        if needs > 0 {
            let has = self.reserves(user).legendary_actions.left;
            refuse((has < needs).then_some(Obstacle::NoLegendaryActions { needs, has }))?;
        }
        self.slot_for(user, action, order.slot).map(drop)
    }

    /// How often it can be used between rests, if that is limited.
    pub fn allowed_uses(&self, user: Entity, action: &ActionDef) -> Option<u32> {
        let innate = || action.spell.as_ref().and_then(|_| self.knowledge(user).innate.get(&action.id).copied());
        let stated = |uses: &Uses| uses.count.saturating_mul(if uses.per_level { self.level(user) } else { 1 });
        action.uses.as_ref().map(stated).or_else(|| innate().filter(|count| *count > 0))
    }

    /// The slot that a spell would take: the one asked for, or the lowest that is left.
    pub fn slot_for(&self, user: Entity, action: &ActionDef, asked: Option<u32>) -> Result<Option<u32>, Obstacle> {
        let Some(level) = action.spell.as_ref().map(|spell| spell.level).filter(|level| *level > 0) else {
            return Ok(None);
        };
        if action.uses.is_some() || self.knowledge(user).innate.contains_key(&action.id) {
            return Ok(None);
        }
        let wanted = asked.unwrap_or(level).max(level);
        let found = self.reserves(user).lowest_slot(wanted).filter(|found| asked.is_none_or(|asked| asked == *found));
        found.map(Some).ok_or(Obstacle::NoSlot(wanted))
    }

    fn is_nearby(&self, user: Entity, thing: Id) -> bool {
        self.roster.entities().filter(|other| self.is_within(user, Feet::SQUARE, *other)).any(|other| {
            self.inventory(other).count(thing) > 0
                || (!self.is_dead(other)
                    && (self.identity(other).creature_type == Some(thing)
                        || fold(&self.name(other).base) == thing.as_str()))
        })
    }

    pub fn check_timers(&self, user: Entity, action: &ActionDef, order: &Order) -> Result<(), Obstacle> {
        let activity = self.activity(user);
        let running = |left: Ticks| Some(left).filter(|left| !left.is_zero() && !order.part);
        refuse(activity.preparing.as_ref().map(|preparing| Obstacle::Preparing(preparing.action.id)))?;
        refuse(activity.cooldowns.get(&action.timer()).map(|left| Obstacle::Cooldown(*left)))?;
        refuse(
            running(activity.recovery)
                .filter(|left| self.clock.is_realtime() || *left >= Ticks::ROUND)
                .map(Obstacle::Recovering),
        )?;
        refuse(running(activity.general_cooldown).filter(|_| self.clock.is_realtime()).map(Obstacle::GeneralCooldown))?;
        refuse(
            (action.takes == Some(Activation::AfterHit) && self.economy(user).opening.is_none())
                .then_some(Obstacle::NoHitToFollow),
        )
    }

    /// How many it may be aimed at.
    pub fn target_limit(&self, user: Entity, action: &ActionDef, slot: Option<u32>) -> u32 {
        if action.area.is_some() || !action.sequence.is_empty() {
            return u32::MAX;
        }
        let more = action.spell.as_ref().map_or(0, |spell| spell.upcast_targets.saturating_mul(action.upcast(slot)));
        action.targets.unwrap_or(1).saturating_add(more).max(self.strikes(user, action, slot))
    }

    pub fn check_targets(&self, user: Entity, action: &ActionDef, order: &Order) -> Result<(), Obstacle> {
        let slot = self.slot_for(user, action, order.slot).unwrap_or(order.slot);
        let limit = self.target_limit(user, action, slot);
        refuse((order.targets.len() > limit as usize).then_some(Obstacle::TooManyTargets(limit)))?;
        if let Some(spot) = order.at {
            self.check_spot(user, action, spot)?;
        }
        if !action.sequence.is_empty() {
            return self.plan_sequence(user, action, order).map(drop);
        }
        let aimless = order.targets.is_empty() && order.at.is_none();
        refuse((aimless && (action.attack.is_some() || action.is_walk())).then_some(Obstacle::NeedsTarget))?;
        for id in &order.targets {
            let target = self.entity(*id).ok_or(Obstacle::TargetGone)?;
            if action.is_walk() {
                self.walking_time(user, self.walk_goal(user, target)?)?;
            } else {
                self.check_target(user, action, target)?;
            }
        }
        Ok(())
    }

    fn check_spot(&self, user: Entity, action: &ActionDef, spot: Point) -> Result<(), Obstacle> {
        if action.is_walk() {
            return self.walking_time(user, self.open_way(user, spot)?).map(drop);
        }
        let here = self.spot(user);
        let range = action.range.filter(|range| self.rules.map && !here.within(*range, spot));
        refuse(range.map(|range| Obstacle::OutOfRange { distance: here.distance(spot), range }))
    }

    pub fn check_target(&self, user: Entity, action: &ActionDef, target: Entity) -> Result<(), Obstacle> {
        let robs = || action.any_outcome(|outcome| matches!(outcome, Outcome::Steal(..)));
        refuse((self.is_dead(target) && action.area.is_none() && !robs()).then_some(Obstacle::TargetDead))?;
        let harms_only = || {
            action.area.is_none()
                && action.does.iter().all(|outcome| matches!(outcome, Outcome::Damage(_) | Outcome::Heal(_)))
        };
        refuse(
            (self.health(target).is_none() && action.is_playable() && harms_only()).then_some(Obstacle::TargetHasNoHp),
        )?;
        refuse(
            action
                .needs
                .target_flags
                .iter()
                .find(|flag| !self.status(target).has(**flag))
                .map(|flag| Obstacle::TargetNeedsFlag(*flag)),
        )?;
        match action.farthest() {
            _ if target == user => Ok(()),
            None if action.is_playable() => Err(Obstacle::SelfOnly),
            Some(range) if !self.is_within(user, range, target) => Err(Obstacle::OutOfRange {
                distance: self.spot(user).distance(self.spot(target)),
                range: self.reach_between(user, target, range),
            }),
            _ => Ok(()),
        }
    }
}
