//! The commonest turn of a simulation: one plain attack, with nothing in play that could bend it.
//!
//! What cannot change during such a fight is worked out once, by the functions that any attack uses, and the hit
//! takes the one pipeline. A replay goes the long way round, and is tested to give the same fight.

use bevy::prelude::*;

use super::moves::Move;
use crate::{
    data::schema::{ActionDef, Outcome, Targeting},
    dice::Dice,
    rules::{Board, CRITICAL_FACE, Hit, Order, Part, Parts, Stats, Tags, meets_armor},
    units::{Chance, CreatureId, Feet, Id, Ratio},
};

#[derive(Clone, Debug)]
pub struct Drill {
    pub(super) side: Id,
    pub(super) targeting: Targeting,
    range: Feet,
    bonus: i32,
    dice: Dice,
    damage_type: Option<Id>,
    tags: Tags,
    critical: (Chance, Ratio),
}

impl Board<'_, '_, '_> {
    /// The drill of a creature whose only move this is, if it is plain enough. It holds while the arena is calm.
    fn drill_for(&mut self, who: Entity, only: &Move) -> Option<Drill> {
        let action = &only.action;
        let [Outcome::Damage(parts)] = &action.does[..] else { return None };
        let bare = ActionDef {
            id: action.id,
            name: action.name.clone(),
            text: action.text.clone(),
            tags: action.tags.clone(),
            range: action.range,
            long_range: action.long_range,
            takes: action.takes,
            attack: action.attack,
            does: action.does.clone(),
            ..default()
        };
        let has_knack = self.stats(who).has_feat("pack_tactics") || self.arms(who).sneak_attack.is_some();
        if **action != bare || !only.is_simple || !only.then.is_empty() || has_knack || !self.status(who).is_plain() {
            return None;
        }
        let [part] = &parts[..] else { return None };
        let cause = self.cause_of(who, action, &Order { user: self.id(who), ..default() });
        Some(Drill {
            side: self.identity(who).side(),
            targeting: self.moves(who).tactics.targeting.unwrap_or(self.rules.targeting),
            range: only.range?,
            bonus: self.attack_bonus(who, action.attack?),
            dice: self.dice_for(&part.amount, &cause, true),
            damage_type: part.damage_type,
            tags: cause.tags,
            critical: (cause.crit_chance, cause.crit_multiplier),
        })
    }

    /// Attacks `foe`, unless something about the two of them needs the long way. Returns whether it did.
    #[inline(always)]
    pub(super) fn run_drill(&mut self, who: Entity, drill: &Drill, foe: Entity) -> bool {
        let Stats { ac, dodge, .. } = *self.stats(foe);
        if dodge != Chance::NEVER {
            return false;
        }
        if self.rules.map {
            if drill.tags.has(Tags::RANGED) || !self.is_within(who, drill.range, foe) {
                return false;
            }
            self.face(who, self.spot(foe));
        }
        let natural = self.dice.die(20);
        if meets_armor(natural, natural as i32 + drill.bonus, ac) {
            let critical = natural == CRITICAL_FACE;
            let part = Part { amount: self.dice.total(&drill.dice, critical), damage_type: drill.damage_type };
            self.send(Hit {
                source: Some(who),
                tags: drill.tags | Tags::CRITICAL.when(critical),
                crit_chance: drill.critical.0,
                crit_multiplier: drill.critical.1,
                ..Hit::of_parts(foe, Parts::from_buf_and_len([part; 2], 1))
            });
        }
        true
    }
}

/// The drills of a fight's creatures, by id. All arenas of a simulation share them.
#[derive(Resource, Debug, Default)]
pub struct Drills(Vec<Option<Drill>>);

impl Drills {
    pub fn of(board: &mut Board) -> Self {
        /// Ids are sparse only after a long evening, and then the long way will do.
        const MAX_ID: u32 = 100_000;
        let mut drills = Vec::new();
        for &(id, who) in board.roster.members().iter().filter(|(id, _)| id.0 < MAX_ID) {
            drills.resize(id.0 as usize + 1, None);
            if let [only] = &board.moves(who).all[..] {
                drills[id.0 as usize] = board.drill_for(who, only);
            }
        }
        Self(drills)
    }

    #[inline]
    pub(super) fn get(&self, id: CreatureId) -> Option<&Drill> {
        self.0.get(id.0 as usize)?.as_ref()
    }
}
