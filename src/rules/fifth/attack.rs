use bevy::prelude::*;

use super::{Edge, reason};
use crate::{
    data::schema::{Ability, ActionDef, AttackRoll, DamageDice, Moment, Stat},
    dice::Dice,
    rules::{ActiveEffect, Arms, AttackRecord, Board, D20, Event, Life, Stats, Status, Tags, flags},
    units::Feet,
};

/// How an attack roll came out.
#[derive(Clone, Copy, Debug, Default)]
pub struct Verdict {
    pub hit: bool,
    pub critical: bool,
    pub edge: Edge,
}

pub const CRITICAL_FACE: u32 = 20;

/// A natural 20 always hits, and a natural 1 never does.
#[inline]
pub fn meets_armor(natural: u32, total: i32, ac: i32) -> bool {
    natural == CRITICAL_FACE || (natural != 1 && total >= ac)
}

impl AttackRoll {
    /// The ability behind a weapon attack.
    pub fn ability(self, stats: &Stats, status: &Status) -> Option<Ability> {
        let nimbler = || stats.modifier(Ability::Dex, status) > stats.modifier(Ability::Str, status);
        match self {
            Self::Bonus(_) | Self::Spell => None,
            Self::Dexterity => Some(Ability::Dex),
            Self::Finesse if nimbler() => Some(Ability::Dex),
            Self::Strength | Self::Finesse => Some(Ability::Str),
        }
    }
}

impl Arms {
    /// What `+mod` stands for in an action with this attack roll.
    #[inline]
    pub fn modifier_for(&self, roll: Option<AttackRoll>, stats: &Stats, status: &Status) -> i32 {
        match roll.and_then(|roll| roll.ability(stats, status)) {
            Some(ability) => stats.modifier(ability, status) + self.weapon_bonus,
            None => stats.casting_modifier(status),
        }
    }

    #[inline]
    pub fn bonus_to_hit(&self, roll: AttackRoll, stats: &Stats, status: &Status) -> i32 {
        let bonus = match roll {
            AttackRoll::Bonus(bonus) => bonus,
            AttackRoll::Spell => stats.spell_attack(status),
            _ => stats.proficiency() + self.modifier_for(Some(roll), stats, status),
        };
        status.whole(Stat::Attack, bonus)
    }
}

impl Board<'_, '_, '_> {
    pub fn action_modifier(&self, who: Entity, roll: Option<AttackRoll>) -> i32 {
        self.arms(who).modifier_for(roll, self.stats(who), self.status(who))
    }

    #[inline]
    pub fn attack_bonus(&self, who: Entity, roll: AttackRoll) -> i32 {
        self.arms(who).bonus_to_hit(roll, self.stats(who), self.status(who))
    }

    /// With no map, a melee attack is made from close by and any other from afar.
    fn is_close(&self, attacker: Entity, target: Entity, tags: Tags) -> bool {
        if self.rules.map {
            self.is_within(attacker, Feet::SQUARE, target)
        } else {
            !tags.has(Tags::RANGED) || tags.has(Tags::MELEE)
        }
    }

    /// Whether someone who can act, other than `except`, passes `test` within 5 feet of `who`.
    fn has_neighbour(&self, who: Entity, except: Entity, test: impl Fn(Entity) -> bool) -> bool {
        self.roster.entities().any(|other| {
            other != who
                && other != except
                && self.is_within(other, Feet::SQUARE, who)
                && test(other)
                && self.is_fighter(other)
                && self.can_act(other)
        })
    }

    fn is_flanked(&self, target: Entity, attacker: Entity) -> bool {
        self.has_neighbour(target, attacker, |other| self.are_friends(other, attacker))
    }

    pub fn attack_edge(
        &self,
        attacker: Entity,
        target: Entity,
        action: &ActionDef,
        tags: Tags,
        mut edge: Edge,
    ) -> Edge {
        let (own, theirs, down) = (self.status(attacker), self.status(target), self.life(target).is_down());
        if !own.is_plain() || !theirs.is_plain() || down {
            edge = edge
                .or(own.cause_of(flags::ATTACKS_WITH_ADVANTAGE), own.cause_of(flags::ATTACKS_WITH_DISADVANTAGE))
                .or(theirs.cause_of(flags::ATTACKED_WITH_ADVANTAGE), theirs.cause_of(flags::ATTACKED_WITH_DISADVANTAGE))
                .or(down.then_some(flags::UNCONSCIOUS), None);
            if self.rules.is_2024() {
                let held_by_another = |effect: &ActiveEffect| {
                    effect.def.id == flags::GRAPPLED && effect.source.is_some_and(|holder| holder != self.id(target))
                };
                edge = edge.or(None, own.effects.iter().any(held_by_another).then_some(flags::GRAPPLED));
            }
            if down || theirs.has(flags::PRONE) {
                let close = self.is_close(attacker, target, tags);
                edge = edge.or(close.then_some(flags::PRONE), (!close).then_some(flags::PRONE));
            }
        }
        edge = edge.or(
            reason("pack_tactics", self.stats(attacker).has_feat("pack_tactics") && self.is_flanked(target, attacker)),
            None,
        );
        if self.rules.map && tags.has(Tags::RANGED) {
            let far = action.long_range.and(action.range).is_some_and(|range| !self.is_within(attacker, range, target));
            let thrown_or_shot = !tags.has(Tags::MELEE) || !self.is_close(attacker, target, tags);
            // Creatures on the very same spot have not been placed, so they crowd nobody.
            let crowds = |other: Entity| !self.are_friends(other, attacker) && self.spot(other) != self.spot(attacker);
            let crowded = thrown_or_shot && self.has_neighbour(attacker, attacker, crowds);
            edge = edge.or(None, reason("long_range", far).or(reason("foe_nearby", crowded)));
        }
        edge
    }

    /// Rolls to hit, or takes a real die's face.
    #[inline]
    pub fn roll_attack(
        &mut self,
        attacker: Entity,
        target: Entity,
        action: &ActionDef,
        tags: Tags,
        edge: Edge,
        face: Option<u32>,
    ) -> Verdict {
        let edge = self.attack_edge(attacker, target, action, tags, edge);
        let bonus = action.attack.map_or(0, |roll| self.attack_bonus(attacker, roll));
        let roll = self.roll_d20(attacker, bonus, edge, face);
        self.judge_attack(attacker, target, action, tags, roll)
    }

    #[inline(always)]
    pub fn judge_attack(
        &mut self,
        attacker: Entity,
        target: Entity,
        action: &ActionDef,
        tags: Tags,
        roll: D20,
    ) -> Verdict {
        let status = self.status(target);
        let affected = !status.is_plain();
        let ac = self.stats(target).armor_class(status);
        let hit = meets_armor(roll.natural, roll.total, ac);
        let defenceless = || status.has_any(flags::DEFENCELESS) || self.life(target).is_down();
        let critical = roll.natural == CRITICAL_FACE || (hit && defenceless() && self.is_close(attacker, target, tags));
        let edge = Edge { advantage: roll.advantage, disadvantage: roll.disadvantage };
        self.record(|board| {
            let (attacker, target, action) = (board.who(attacker), board.who(target), action.title());
            Event::Attack(Box::new(AttackRecord { attacker, target, action, roll, ac, hit, critical }))
        });
        if tags.has(Tags::MELEE) && tags.has(Tags::WEAPON) {
            self.economy_mut(attacker).opening = hit.then_some((self.id(target), critical));
        }
        self.pass_moment(attacker, Moment::Attacking);
        if affected {
            self.pass_moment(target, Moment::Attacked);
        }
        Verdict { hit, critical, edge }
    }

    /// The dice that effects and Sneak Attack add to a hit. An unset type is that of the hit.
    #[inline]
    pub fn bonus_damage(
        &mut self,
        attacker: Entity,
        target: Entity,
        action: &ActionDef,
        tags: Tags,
        verdict: Verdict,
    ) -> Vec<DamageDice> {
        let (own, theirs, sneak_attack) =
            (self.status(attacker), self.status(target), &self.arms(attacker).sneak_attack);
        if own.is_plain() && theirs.is_plain() && sneak_attack.is_none() {
            return Vec::new();
        }
        let untyped = |dice: Dice| DamageDice { amount: dice.into(), damage_type: None };
        let marks = theirs.effects.iter().filter(|effect| effect.source == Some(self.id(attacker)));
        let mut extra: Vec<_> = marks.filter_map(|effect| effect.def.marked_damage.clone()).collect();
        if tags.has(Tags::WEAPON) {
            extra.extend(own.effects.iter().filter_map(|effect| effect.def.bonus_damage.clone()));
            let flat = if tags.has(Tags::MELEE) { own.whole(Stat::MeleeDamage, 0) } else { 0 };
            extra.extend((flat != 0).then(|| untyped(Dice::flat(flat.into()))));
        }
        let Edge { advantage, disadvantage } = verdict.edge;
        if let Some(dice) = sneak_attack
            && (matches!(action.attack, Some(AttackRoll::Finesse | AttackRoll::Dexterity))
                || (tags.has(Tags::WEAPON) && matches!(action.attack, Some(AttackRoll::Bonus(_)))))
            && !self.economy(attacker).sneak_attacked
            && match (advantage, disadvantage) {
                (Some(_), None) => true,
                (None, Some(_)) => false,
                _ => self.is_flanked(target, attacker),
            }
        {
            // Outside combat no turn would ever give it back.
            self.economy_mut(attacker).sneak_attacked = self.order.is_running() || self.clock.is_realtime();
            extra.push(untyped(dice.clone()));
        }
        extra
    }

    pub fn can_act(&self, who: Entity) -> bool {
        *self.life(who) == Life::Alive && !self.status(who).has_any(flags::INCAPACITATING)
    }
}
