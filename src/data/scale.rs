//! A stat block at another challenge rating.
//!
//! The curves are rough fits to the built-in bestiary. They give only ratios, so a glass cannon stays one.

use std::sync::Arc;

use super::schema::{ActionDef, AttackRoll, Challenge, CreatureDef, DamageDice, Expr, Node, Outcome};
use crate::{dice::Dice, units::Amount};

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
    let (old, new) = (Ordinary::of(creature.cr?), Ordinary::of(to));
    let (hp, shift) = (toughness * new.hp / old.hp, (new.bonus - old.bonus).round() as i32);
    let change = Change { damage: new.damage / old.damage, shift };
    let mut scaled = creature.clone();
    scaled.name = format!("{} CR {to}", creature.name.split(" CR ").next().unwrap_or_default());
    scaled.id = scaled.name.replace('/', "_").parse().ok()?;
    scaled.cr = Some(to);
    scaled.hit_dice = creature.hit_dice.as_ref().map(|dice| dice.scaled(hp));
    let mean = scaled.hit_dice.as_ref().map(Dice::average).or(creature.max_hp.map(|own| own as f64 * hp));
    scaled.max_hp = mean.map(|mean| (mean as Amount).max(1));
    scaled.ac = creature.ac.map(|ac| ac + (new.ac - old.ac).round() as i32);
    if let Some(regeneration) = &mut scaled.regeneration {
        regeneration.hp = ((regeneration.hp as f64 * change.damage).round() as Amount).max(1);
    }
    if Some(to) < creature.cr {
        scaled.slots.truncate((1.0 + 0.7 * to.ratio().to_f64()).round() as usize);
    }
    scaled.saves.values_mut().for_each(|bonus| *bonus += shift / 2);
    if let Some(casting) = &mut scaled.casting {
        [&mut casting.dc, &mut casting.attack].into_iter().flatten().for_each(|number| *number += shift);
    }
    scaled.actions.iter_mut().map(Arc::make_mut).for_each(|action| change.action(action));
    Some(scaled)
}

struct Change {
    damage: f64,
    shift: i32,
}

impl Change {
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
