//! How much of an action's damage a creature would take, for an estimate.

use std::cell::OnceCell;

use bevy::prelude::*;

use super::launch::{cause_of, tags_of};
use crate::{
    data::schema::{ActionDef, DamageDice, Stat, StatSet},
    rules::{
        access::Fight,
        damage,
        modifiers::Scope,
        values::{Order, Tags},
    },
    units::Id,
};

/// The tags that one creature's hits with one action would have.
pub struct HitTags<'a, 'w> {
    fight: &'w Fight<'w>,
    user: Entity,
    action: &'a ActionDef,
    /// Without those that modifiers give.
    pub plain: Tags,
    /// The rest are dear to find, and matter only to someone who resists the hit.
    all: OnceCell<Tags>,
}

impl<'a, 'w> HitTags<'a, 'w> {
    #[inline]
    pub fn of(fight: &'w Fight<'w>, user: Entity, action: &'a ActionDef) -> Self {
        Self { fight, user, action, plain: tags_of(fight, user, action), all: OnceCell::new() }
    }

    #[inline]
    pub fn share_taken(&self, target: Entity, damage_type: Option<Id>) -> f64 {
        let Self { fight, user, action, plain, .. } = *self;
        let share = |tags: Tags| damage::share_taken(&Scope::of(fight, target), damage_type, tags);
        let all = || cause_of(fight, user, action, &Order { user: fight.id(user), ..default() }, false).tags;
        let may_gain_tags = || Scope::of(fight, user).is_modified(StatSet::of(&[Stat::Damage]));
        match share(plain) {
            ..1.0 if may_gain_tags() => share(*self.all.get_or_init(all)),
            share => share,
        }
    }

    /// False where the target is immune to all of these.
    pub fn any_hurts(&self, target: Entity, parts: &[DamageDice]) -> bool {
        parts.iter().any(|part| self.share_taken(target, part.damage_type) > 0.0)
    }

    pub fn share_if_magical(&self, target: Entity, damage_type: Option<Id>) -> f64 {
        damage::share_taken(&Scope::of(self.fight, target), damage_type, self.plain | Tags::MAGICAL)
    }
}
