//! A stat block at another challenge rating.
//!
//! The curves are rough fits to the built-in bestiary. They give only ratios, so a glass cannon stays one.

use std::sync::Arc;

use super::schema::{
    ActionDef, AttackRoll, Casting, Challenge, CreatureDef, DamageDice, Expr, Node, Outcome, Regeneration,
};
use crate::units::Amount;

/// What an ordinary monster of some rating has.
struct Ordinary {
    hp: f64,
    damage: f64,
    ac: f64,
    /// Its attack bonus. Save DCs rise with it.
    bonus: f64,
}

impl Ordinary {
    fn of(cr: Challenge) -> Self {
        let cr = cr.ratio().to_f64();
        let (hp, damage) =
            if cr < 1.0 { (3.0 + 26.0 * cr.sqrt(), 1.5 + 8.5 * cr.sqrt()) } else { (12.0 + 17.0 * cr, 4.5 + 5.5 * cr) };
        Self { hp, damage, ac: 12.0 + 0.4 * cr.min(22.0), bonus: 3.5 + 0.55 * cr }
    }
}

/// How often the HP of an ordinary monster double from one rating to another.
pub fn doublings(from: Challenge, to: Challenge) -> f64 {
    libm::log2(Ordinary::of(to).hp / Ordinary::of(from).hp)
}

/// Its numbers at that rating, with `toughness` times the HP. It loses the slots that are too high for a lower rating.
/// Spells, traits and ability scores stay as they are.
pub fn scaled(creature: &CreatureDef, to: Challenge, toughness: f64) -> Option<CreatureDef> {
    let scaling = Scaling::between(creature.cr?, to);
    let scaling = Scaling { hp: toughness * scaling.hp, ..scaling };
    let mut scaled = creature.clone();
    scaled.name = format!("{} CR {to}", creature.name.split(" CR ").next().unwrap_or_default());
    scaled.id = scaled.name.replace('/', "_").parse().ok()?;
    scaled.cr = Some(to);
    scaled.hit_dice = creature.hit_dice.as_ref().map(|dice| dice.scaled(scaling.hp));
    let mean = scaled.hit_dice.as_ref().map(|dice| (dice.average() as Amount).max(1));
    scaled.max_hp = mean.or(creature.max_hp.map(|own| scaling.hit_points(own)));
    scaled.ac.iter_mut().for_each(|ac| scaling.armor(ac));
    scaled.regeneration.iter_mut().for_each(|regeneration| scaling.regeneration(regeneration));
    scaled.slots.truncate(scaling.highest_slot);
    scaled.saves.values_mut().for_each(|bonus| scaling.save(bonus));
    scaled.casting.iter_mut().for_each(|casting| scaling.casting(casting));
    scaling.actions(&mut scaled.actions);
    Some(scaled)
}

/// What a change of rating does to each of a monster's numbers.
#[derive(Clone, Copy)]
pub struct Scaling {
    hp: f64,
    pub damage: f64,
    armor: i32,
    /// Of attack bonuses and DCs.
    pub shift: i32,
    pub highest_slot: usize,
}

impl Scaling {
    pub fn between(from: Challenge, to: Challenge) -> Self {
        let (old, new) = (Ordinary::of(from), Ordinary::of(to));
        Self {
            hp: new.hp / old.hp,
            damage: new.damage / old.damage,
            armor: (new.ac - old.ac).round() as i32,
            shift: (new.bonus - old.bonus).round() as i32,
            highest_slot: if to < from { (1.0 + 0.7 * to.ratio().to_f64()).round() as usize } else { usize::MAX },
        }
    }

    pub fn hit_points(&self, max_hp: Amount) -> Amount {
        ((max_hp as f64 * self.hp) as Amount).max(1)
    }

    pub fn armor(&self, ac: &mut i32) {
        *ac = (*ac + self.armor).max((*ac).min(1));
    }

    pub fn save(&self, bonus: &mut i32) {
        *bonus += self.shift / 2;
    }

    pub fn regeneration(&self, regeneration: &mut Regeneration) {
        regeneration.hp = ((regeneration.hp as f64 * self.damage).round() as Amount).max(1);
    }

    pub fn casting(&self, casting: &mut Casting) {
        [&mut casting.dc, &mut casting.attack].into_iter().flatten().for_each(|number| *number += self.shift);
    }

    pub fn actions(&self, actions: &mut [Arc<ActionDef>]) {
        actions.iter_mut().map(Arc::make_mut).for_each(|action| self.action(action));
    }

    fn action(&self, action: &mut ActionDef) {
        if let Some(AttackRoll::Bonus(bonus)) = &mut action.attack {
            *bonus += self.shift;
        }
        if action.attack.is_some() || action.deals_damage() {
            // It would state the old numbers.
            action.text.clear();
        }
        action.does.iter_mut().for_each(|outcome| self.outcome(outcome));
    }

    fn outcome(&self, outcome: &mut Outcome) {
        let scale = |parts: &mut [DamageDice]| {
            parts.iter_mut().for_each(|part| part.amount.dice = part.amount.dice.scaled(self.damage))
        };
        match outcome {
            Outcome::Damage(parts) => scale(parts),
            Outcome::Save(save) => {
                scale(&mut save.damage);
                self.dc(&mut save.dc);
            }
            Outcome::Apply(dose) => [&mut dose.dc, &mut dose.escape].into_iter().for_each(|dc| self.dc(dc)),
            _ => {}
        }
        outcome.children_mut().for_each(|child| self.outcome(child));
    }

    fn dc(&self, dc: &mut Option<Expr>) {
        if let Some(Node::Number(number)) = dc.as_ref().map(Expr::node) {
            *dc = Some((number.truncated() + Amount::from(self.shift)).into());
        }
    }
}
