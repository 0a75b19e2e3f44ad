//! The commonest turn of a simulation: one plain attack, with nothing in play that could bend it.
//!
//! What cannot change during such a fight is worked out once. The roll is judged and the damage dealt by the
//! same functions as any other attack's, and a replay, which takes the long way, is tested to give the same fight.

use std::sync::Arc;

use bevy::prelude::*;

use super::moves::Move;
use crate::{
    defs::{ActionDef, DamageDice, Outcome, Targeting},
    rules::{Board, Cause, D20, Order, Tags},
    units::{Chance, CreatureId, Feet},
};

#[derive(Clone, Debug)]
pub struct Drill {
    action: Arc<ActionDef>,
    pub(super) targeting: Targeting,
    range: Feet,
    bonus: i32,
    cause: Cause,
    damage: DamageDice,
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
        let cause = Cause { parcel: 0, ..self.cause_of(who, action, &Order { user: self.id(who), ..default() }) };
        Some(Drill {
            action: action.clone(),
            targeting: self.moves(who).tactics.targeting.unwrap_or(self.rules.targeting),
            range: only.range?,
            bonus: self.attack_bonus(who, action.attack?),
            damage: DamageDice { amount: self.dice_for(&part.amount, &cause, true).into(), ..part.clone() },
            cause,
        })
    }

    /// Attacks `foe`, unless something about the two of them needs the long way. Returns whether it did.
    #[inline(always)]
    pub(super) fn run_drill(&mut self, who: Entity, drill: &Drill, foe: Entity) -> bool {
        let tags = drill.cause.tags;
        if self.economy(who).action || self.stats(foe).dodge != Chance::NEVER {
            return false;
        }
        if self.rules.map {
            if tags.has(Tags::RANGED) || !self.is_within(who, drill.range, foe) {
                return false;
            }
            self.face(who, self.spot(foe));
        }
        self.economy_mut(who).action = true;
        let natural = self.dice.die(20);
        let roll = D20 { natural, bonus: drill.bonus, total: natural as i32 + drill.bonus, ..default() };
        let verdict = self.judge_attack(who, foe, &drill.action, tags, roll);
        if verdict.hit {
            let critical = verdict.critical.then(|| Cause { tags: tags | Tags::CRITICAL, ..drill.cause.clone() });
            let blow =
                self.roll_blow(std::slice::from_ref(&drill.damage), &[], critical.as_ref().unwrap_or(&drill.cause));
            self.strike(blow, foe, 0);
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
