//! An action arrives: whom it catches, whom it misses, and the parcel for the rest.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Cause, Flight, Order};
use crate::{
    data::schema::{ActionDef, Activation, Area, AttackRoll, DamageDice, Outcome, Stat},
    rules::{Board, Chore, Evasion, Fact, Tags, Targets},
    units::{Amount, Chance, Id},
};

/// More strikes than this in one action are not delivered.
const MAX_STRIKES: u32 = 1000;

impl Board<'_, '_, '_> {
    pub fn arrive(&mut self, flight: &Flight) {
        // What was launched still lands when its user has left the board.
        let user = self.entity(flight.order.user).unwrap_or(Entity::PLACEHOLDER);
        self.land(user, &flight.action, &flight.order, Some(flight));
    }

    fn cantrip_tier(&self, user: Entity) -> u32 {
        self.stats(user).cantrip_tier(self.identity(user))
    }

    pub fn strikes(&self, user: Entity, action: &ActionDef, slot: Option<u32>) -> u32 {
        let more = action.spell.as_ref().map_or(0, |spell| {
            spell.upcast_strikes.saturating_mul(if spell.level == 0 {
                self.cantrip_tier(user) - 1
            } else {
                action.upcast(slot)
            })
        });
        action.strikes.unwrap_or(1).saturating_add(more).min(MAX_STRIKES)
    }

    #[inline]
    pub(super) fn land(&mut self, user: Entity, action: &Arc<ActionDef>, order: &Order, flight: Option<&Flight>) {
        if !action.sequence.is_empty() {
            self.start_sequence(user, action, order);
        }
        if action.is_walk() {
            self.finish_walk(user, order);
        }
        if action.does.is_empty() && action.attack.is_none() {
            return;
        }
        let rooms = flight.map_or(&[][..], |flight| &flight.rooms);
        let mut cause =
            flight.and_then(|flight| flight.cause.clone()).unwrap_or_else(|| self.cause_of(user, action, order));
        cause.parcel = self.agenda.new_parcel();
        let mut targets = self.targets_of(user, action, order);
        if action.takes == Some(Activation::AfterHit)
            && let Some((struck, critical)) = self.economy_mut(user).opening.take()
        {
            targets = self.entities(&[struck]);
            cause.tags |= Tags::CRITICAL.when(critical);
        }
        if !rooms.is_empty() && action.area.is_none() && !action.is_walk() {
            let mut rooms = rooms.iter();
            targets.retain(|target| {
                rooms.next().is_none_or(|room| *room == self.room_of(*target))
                    || self.evade(user, *target, action, Evasion::LeftRoom)
            });
        }
        let strikes = self.strikes(user, action, order.slot) as usize;
        if action.attack.is_none() && strikes <= 1 {
            targets.retain(|target| self.connects(user, action, *target));
            self.deliver(&action.does, &cause, &targets, &[]);
        } else {
            for &target in targets.iter().cycle().take(strikes.max(targets.len())) {
                if !self.is_dead(target) && self.connects(user, action, target) {
                    self.strike_once(user, action, &mut cause, target, order);
                }
            }
        }
        if cause.concentration
            && action.any_outcome(|outcome| matches!(outcome, Outcome::Effect(_) | Outcome::Apply(_)))
        {
            self.later(Chore::ReviewConcentration(user));
        }
    }

    #[inline]
    fn strike_once(&mut self, user: Entity, action: &ActionDef, cause: &mut Cause, target: Entity, order: &Order) {
        let mut bonus = Vec::new();
        if action.attack.is_some() {
            let verdict = self.roll_attack(user, target, action, cause.tags, order.edge, None);
            if !verdict.hit {
                return self.sight_miss(user, action, target);
            }
            bonus = self.bonus_damage(user, target, action, cause.tags, verdict);
            cause.tags = cause.tags.without(Tags::CRITICAL) | Tags::CRITICAL.when(verdict.critical);
        }
        cause.parcel = self.agenda.new_parcel();
        self.deliver(&action.does, cause, &[target], &bonus);
    }

    /// Damage at the head of a parcel is sent at once. The rest waits its turn in the queue, to see the result.
    #[inline]
    pub(super) fn deliver(&mut self, parcel: &[Outcome], cause: &Cause, targets: &[Entity], mut bonus: &[DamageDice]) {
        let mut rest = parcel;
        while let [Outcome::Damage(parts), tail @ ..] = rest {
            self.deal(parts, std::mem::take(&mut bonus), cause, targets);
            rest = tail;
        }
        for outcome in rest {
            self.later(Chore::Deliver(outcome.clone(), cause.clone(), Targets::from_slice(targets)));
        }
    }

    #[inline]
    pub fn cause_of(&self, user: Entity, action: &ActionDef, order: &Order) -> Cause {
        let (stats, status) = (self.creatures.stats(user), self.creatures.status(user));
        let mut cause = Cause {
            user: Some(order.user),
            id: Some(action.id),
            name: self.is_recording().then(|| action.title().into()),
            tags: self.tags_of(user, action),
            attack: action.attack,
            crit_chance: status.chance(Stat::CritChance, stats.crit_chance),
            crit_multiplier: status.ratio(Stat::CritMultiplier, stats.crit_multiplier),
            power: action.power.map_or(0, |power| power.times.of(Amount::from(stats.score(power.from, status)))),
            passed: order.passed.clone(),
            total: order.total,
            ..default()
        };
        if let Some(spell) = &action.spell {
            cause.concentration = spell.concentration;
            cause.upcast = spell.upcast_dice.clone().map(|dice| Box::new((dice, action.upcast(order.slot))));
            if spell.level == 0 && spell.upcast_strikes == 0 {
                cause.extra_dice = self.cantrip_tier(user) - 1;
            }
        }
        cause
    }

    /// The action's tags, and `magical` if its user's weapon is.
    #[inline]
    pub fn tags_of(&self, user: Entity, action: &ActionDef) -> Tags {
        let tags = action.hit_tags();
        let wielded = matches!(action.attack, Some(AttackRoll::Strength | AttackRoll::Dexterity | AttackRoll::Finesse));
        let enchanted = (wielded && self.arms(user).weapon_bonus > 0)
            || (tags.has(Tags::WEAPON) && self.stats(user).has_feat("magic_weapons"));
        tags | Tags::MAGICAL.when(enchanted)
    }

    /// At the table the named targets of an area are those caught. An action with times of its own is aimed by one.
    #[inline]
    fn targets_of(&self, user: Entity, action: &ActionDef, order: &Order) -> Targets {
        let named = self.entities(&order.targets);
        let Some(area) = action.area else {
            return if order.targets.is_empty() { Targets::from_slice(&[user]) } else { named };
        };
        let aim = match named[..] {
            _ if order.at.is_some() => order.at.unwrap_or_default(),
            [] => self.spot(user).along(
                self.position(user).facing,
                crate::units::Feet::new(i64::from(!matches!(area, Area::Sphere(_)))),
            ),
            [target] if action.takes.is_none() && self.rules.map => self.spot(target),
            _ => return named,
        };
        self.caught_by(user, action, area, aim)
    }

    pub fn caught_by(&self, user: Entity, action: &ActionDef, area: Area, aim: crate::units::Point) -> Targets {
        let is_thrown = matches!(area, Area::Sphere(_)) && action.range.is_some();
        let aim = if matches!(area, Area::Sphere(_)) && !is_thrown { self.spot(user) } else { aim };
        let mut caught = self.caught(user, area, aim, !is_thrown);
        if action.has_tag(Id::known("selective")) {
            caught.retain(|other| !self.are_friends(user, *other));
        }
        caught
    }

    /// A miss depends on the user and a dodge on the target. Either way there is no hit.
    #[inline]
    fn connects(&mut self, user: Entity, action: &ActionDef, target: Entity) -> bool {
        if !self.works_on(action, target) {
            return self.evade(user, target, action, Evasion::Unaffected);
        }
        let tests_aim = action.skill.as_ref().is_some_and(|skill| !skill.fumbles);
        if self.dice.test(action.miss) || (tests_aim && !self.test_skill(user, action)) {
            return self.evade(user, target, action, Evasion::Missed);
        }
        let dodge = self.status(target).chance(Stat::Dodge, self.stats(target).dodge);
        if dodge != Chance::NEVER
            && target != user
            && self.is_unwelcome(user, action, target)
            && self.can_act(target)
            && self.dice.test(dodge)
        {
            return self.evade(user, target, action, Evasion::Dodged);
        }
        true
    }

    fn is_unwelcome(&self, user: Entity, action: &ActionDef, target: Entity) -> bool {
        let friends = self.are_friends(user, target);
        action.any_outcome(|outcome| match outcome {
            Outcome::Damage(_)
            | Outcome::Save(_)
            | Outcome::Take(..)
            | Outcome::Steal(..)
            | Outcome::Kill
            | Outcome::Push(_) => true,
            Outcome::Effect(_) | Outcome::Apply(_) | Outcome::Flag(_) | Outcome::Teleport(_) | Outcome::Cast(_) => {
                !friends
            }
            _ => false,
        })
    }

    /// Logs it, and returns `false`: the target is not hit.
    fn evade(&mut self, user: Entity, target: Entity, action: &ActionDef, how: Evasion) -> bool {
        self.sight_miss(user, action, target);
        self.note(target, || Fact::Evaded { action: action.title(), how });
        false
    }

    fn finish_walk(&mut self, user: Entity, order: &Order) {
        match self.walk_destination(user, order) {
            _ if !self.can_act(user) => {}
            Ok(goal) => {
                self.entities(&order.targets).into_iter().for_each(|door| self.unlock(door));
                self.relocate(user, goal);
            }
            Err(obstacle) => self.note(user, || Fact::Barred(obstacle)),
        }
    }
}
