//! One creature, as the autopilot sees it in one decision.

use bevy::prelude::*;

use super::{
    moves::{Move, Moves, Role},
    planner::Planner,
};
use crate::{
    rules::{
        access::Fight,
        actions::HitTags,
        attack,
        creature::flags,
        map::{Body, Standpoint},
    },
    units::{Feet, Id},
};

/// A creature that deals no more than this in a round is no threat.
pub const HARMLESS: f64 = 1.5;

/// The share of its HP that a character deals in a usual round.
const UNKNOWN_THREAT: f64 = 0.25;

#[derive(Clone, Copy)]
pub struct Fighter<'w> {
    pub who: Entity,
    pub moves: &'w Moves,
    pub is_friend: bool,
    pub is_down: bool,
    /// It is out of the fight for as long as it is left alone, while others are not.
    pub can_wait: bool,
    /// It is out of the fight in that way, whether or not others are.
    pub is_subdued: bool,
    /// It has been turned or scared off, and is too far away to be worth chasing.
    pub is_driven_off: bool,
    /// A foe that fights hand to hand is beside this friend.
    pub is_engaged: bool,
    /// The worth of what this foe's death would do to others.
    pub wake: f64,
    pub hp: f64,
    pub max_hp: f64,
    /// The damage that it deals in a round, and that it can expect to take.
    pub threat: f64,
    pub danger: f64,
    /// The worth of one point of the damage that it deals, and of one of its HP.
    pub clout: f64,
    pub price: f64,
    pub gap: Feet,
    pub body: Body,
    pub place: Standpoint,
}

impl<'w> Fighter<'w> {
    pub fn can_hurt(&self, planner: &Planner, foe: &Fighter) -> bool {
        self.can_hurt_with(planner, foe, |_| true)
    }

    pub fn can_hurt_with(&self, planner: &Planner, foe: &Fighter, is_meant: impl Fn(&Move) -> bool) -> bool {
        let mut harmful = self.moves.all.iter().filter(|own| own.role == Role::Harm && is_meant(own));
        harmful.any(|own| planner.would_hurt(self.who, own, foe.who))
    }

    /// Whether it has been given a shape in which it is no threat.
    pub fn is_made_harmless(&self, fight: &Fight) -> bool {
        let cannot_cast = || self.moves.casts && fight.effective(self.who).has_flag(flags::NO_SPELLS);
        fight.arms(self.who).true_form.is_some()
            && HARMLESS >= if cannot_cast() { self.moves.strike } else { self.moves.threat }
    }

    /// The tags of a hit with its best weapon, and the type of that damage.
    pub fn blow<'f>(&self, fight: &'f Fight<'f>) -> Option<(HitTags<'w, 'f>, Option<Id>)> {
        let weapon = self.moves.best_weapon()?;
        let damage_type = attack::first_damage(weapon).first().and_then(|part| part.damage_type);
        Some((HitTags::of(fight, self.who, weapon), damage_type))
    }

    #[inline(always)]
    pub fn of(planner: &Planner, who: Entity, moves: &'w Moves, is_friend: bool, gap: Feet) -> Self {
        let own = planner.row(who);
        let (hp, max_hp) = own.health().map_or((0, 0), |health| (health.current(), health.max()));
        let is_down = own.life().is_down();
        let ready = if is_down {
            0.0
        } else if own.can_act() {
            1.0
        } else {
            0.4
        };
        let hp = (hp + own.temp_hp().current()) as f64;
        // A table often tracks only a player's HP, and no monster would take that player for harmless.
        let is_unknown = moves.threat == 0.0 && own.identity().is_player();
        let guessed = || max_hp as f64 * UNKNOWN_THREAT;
        let threat = if is_unknown { guessed() } else { moves.threat } * ready;
        Self {
            who,
            moves,
            is_friend,
            is_down,
            can_wait: false,
            is_subdued: false,
            is_driven_off: false,
            is_engaged: false,
            wake: 0.0,
            hp,
            max_hp: max_hp as f64,
            threat,
            danger: 0.0,
            clout: 1.0,
            price: 1.0,
            gap,
            body: Body::of(planner, who),
            place: Standpoint::of(planner, who),
        }
    }
}
