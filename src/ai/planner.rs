//! What a creature can do just now, and to whom: the questions that every way of choosing asks.

use bevy::prelude::*;

use super::{
    moves::{Move, Moves, Role},
    plan::Plan,
};
use crate::{
    data::schema::{ActionDef, Activation, Outcome},
    rules::{
        access::Fight,
        actions,
        creature::{SideIndex, flags},
        map,
        modifiers::Scope,
        outcomes, triggers,
        values::{Order, Tags},
    },
    units::{Feet, Point},
};

/// A fight and its sides: all that a choice depends on.
#[derive(Clone, Copy, Deref)]
pub(super) struct Planner<'w> {
    #[deref]
    pub fight: &'w Fight<'w>,
    pub sides: &'w SideIndex,
}

impl Planner<'_> {
    #[inline(always)]
    pub(super) fn has_turn_for(&self, who: Entity, own: &Move, legendary: bool) -> bool {
        let economy = self.economy(who);
        match own.action.takes {
            Some(Activation::Legendary(_)) => legendary,
            _ if legendary => false,
            None if self.clock.is_realtime() => true,
            Some(Activation::AfterHit) => false,
            // One free thing a turn keeps the turn from being endless, as these limits do by themselves.
            Some(Activation::Free) if !own.action.cooldown.is_zero() => true,
            Some(Activation::Free) if own.role == Role::Surge && own.action.uses.is_some() => true,
            // One spell with a slot a turn.
            _ if economy.cast && own.takes_a_slot() => false,
            _ => !economy.has_spent(own.action.activation()),
        }
    }

    #[inline]
    pub(super) fn is_ready(&self, who: Entity, own: &Move) -> bool {
        !(own.action.takes_concentration() && self.status(who).concentration.is_some()) && self.is_able(who, own)
    }

    /// The same if it would let go of the spell that it holds.
    #[inline(always)]
    pub(super) fn is_able(&self, who: Entity, own: &Move) -> bool {
        (own.is_simple || self.has_means(who, &own.action))
            && actions::inhibition(self.fight, who, &own.action).is_none()
            && !triggers::would_be_stopped(self.fight, who, &own.action, None)
    }

    /// Whether it can follow a hit with this. A spell that does takes a bonus action and the turn's one slot.
    pub(super) fn can_follow_hit(&self, who: Entity, own: &Move) -> bool {
        let economy = self.economy(who);
        own.action.takes == Some(Activation::AfterHit)
            && !((economy.bonus || economy.cast || self.effective(who).has_flag(flags::ONE_DEED))
                && own.action.hit_tags().has(Tags::SPELL))
            && self.is_ready(who, own)
    }

    fn has_means(&self, who: Entity, action: &ActionDef) -> bool {
        let order = &Order { part: true, ..default() };
        self.can_afford(who, action) && actions::check_timers(self.fight, who, action, order).is_ok()
    }

    /// Whether it has what an action takes, however soon it could use it.
    pub(super) fn can_afford(&self, who: Entity, action: &ActionDef) -> bool {
        actions::check_means(self.fight, who, action, &Order::default()).is_ok()
    }

    /// The same for now or later in the fight, since what recharges comes back.
    pub(super) fn can_count_on(&self, who: Entity, own: &Move) -> bool {
        own.action.recharge.is_some() || self.can_afford(who, &own.action)
    }

    #[inline(always)]
    pub(super) fn can_reach(&self, who: Entity, own: &Move, target: Entity, stride: Feet) -> bool {
        // A swing must find its target's middle.
        let is_beyond = |range: Feet| self.rules.map && !self.spot(who).within(range + stride, self.spot(target));
        if own.action.swing.is_some() && own.range.is_some_and(is_beyond) {
            return false;
        }
        target == who
            || own.range.is_some_and(|range| map::is_within(self.fight, who, range + stride, target))
                && (stride > Feet::ZERO || map::is_exposed(self.fight, who, target))
    }

    /// A teleport to a spot, if it may be made.
    pub(super) fn leap<'m>(&self, who: Entity, own: &'m Move, spot: Point) -> Option<Plan<'m>> {
        let is_open = map::has_line_of_effect(self, map::Body::of(self, who), map::Body::point(spot))
            && !actions::is_a_blind_leap(self, who, &own.action, spot);
        is_open.then(|| Plan { at: Some(spot), others: Some(default()), ..Plan::at(own, who, 0.0) })
    }

    /// Whether a move can be aimed at this foe as it now is, and do anything.
    pub(super) fn suits(&self, who: Entity, action: &ActionDef, foe: Entity) -> bool {
        let scope = Scope::of(self.fight, who).about(foe);
        let misfits = |outcome: &Outcome| matches!(outcome, Outcome::If(branch) if branch.otherwise.is_empty() && !outcomes::fits(scope, branch));
        action.needs.target_flags.iter().all(|flag| self.effective(foe).has_flag(*flag))
            && scope.allows(&action.needs.target)
            && scope.allows(&action.deserves)
            && !action.does.first().is_some_and(misfits)
            && outcomes::works_on(self.fight, action, foe)
    }

    /// False where a foe is immune to a move, or to all its damage. A multiattack is judged by its parts.
    pub(super) fn gets_through(&self, who: Entity, action: &ActionDef, foe: Entity) -> bool {
        let tags = actions::HitTags::of(self.fight, who, action);
        let tells = |outcome: &Outcome| tags.any_hurts(foe, outcome.damage());
        action.sequence.is_empty()
            && (action.any_outcome(tells) || !action.deals_damage())
            && !triggers::would_be_stopped(self.fight, who, action, Some(foe))
    }

    pub(super) fn would_hurt(&self, who: Entity, own: &Move, foe: Entity) -> bool {
        self.suits(who, &own.action, foe) && self.gets_through(who, &own.action, foe)
    }

    /// Whether it is still up, and so worth a blow.
    pub(super) fn can_act_on(&self, foe: Entity) -> bool {
        !self.is_dead(foe) && !self.life(foe).is_down()
    }

    /// How near it must be for the best attack that it has the means for.
    pub(super) fn fighting_range(&self, who: Entity, moves: &Moves) -> Option<Feet> {
        let attacks =
            || moves.all.iter().filter(|own| own.role == Role::Harm && own.action.activation() == Activation::Action);
        let best = |a: &&Move, b: &&Move| a.value.total_cmp(&b.value);
        let usable = || attacks().filter(|own| own.action.area.is_none() && self.is_ready(who, own));
        // Someone who fights from afar does not come close for its strongest spell.
        let far = usable().filter(|own| moves.is_ranged && own.range >= Some(Feet::new(60))).max_by(best);
        let ready = far.or_else(|| usable().max_by(best));
        let seizes = |own: &&Move| matches!(own.role, Role::Hex(_)) && own.rolls_to_hit();
        let own = ready.or_else(|| attacks().max_by(best)).or_else(|| moves.all.iter().find(seizes))?;
        // A swing, and an area that spreads from its user, are measured from its middle and not from its edge.
        let is_from_the_middle =
            own.action.swing.is_some() || own.action.area.is_some_and(|area| !area.is_thrown(own.action.range));
        let bulk = Feet::new(
            5 * (self.identity(who).size.squares() - 1) * i64::from(is_from_the_middle && !self.rules.has_grid()),
        );
        own.range.map(|range| (range - bulk).max(Feet::new(1)))
    }
}
