//! Turns the short fields of effects and stat blocks into modifiers and triggers, which are all that the rules read.

use std::sync::Arc;

use bevy::prelude::default;

use crate::{
    data::schema::{
        Branch, Cue, DamageDice, EffectDef, Expr, FeatureDef, Formula, Modifier, Moment, Node, Operator, Outcome,
        Regeneration, Role, Stat, Trigger, Ward, Whom,
    },
    dice::Dice,
    units::{Chance, Id, Ratio},
};

fn test(text: &str) -> Option<Expr> {
    Some(Expr::known(text))
}

fn any_of(prefix: &str, names: &[Id]) -> Option<Expr> {
    // An id may hold any sign, so the test is built and not parsed.
    let node = |name: &Id| if prefix.is_empty() { Node::Deals(*name) } else { Node::EffectIs(*name) };
    let text = names.iter().map(|name| format!("{prefix}{name}")).collect::<Vec<_>>().join(" or ");
    let any = names.iter().map(node).reduce(|one, other| Node::Binary(Operator::Or, Box::new([one, other])))?;
    Some(Expr::built(text, any))
}

fn adding(of: Stat, add: DamageDice, when: Option<Expr>) -> Modifier {
    Modifier { add: Some(add), when, ..Modifier::of(of) }
}

impl EffectDef {
    /// All of its rules.
    pub fn feature(&self) -> &Arc<FeatureDef> {
        self.lowered.0.get_or_init(|| {
            Arc::new(FeatureDef {
                id: self.id,
                name: self.title(),
                flags: self.flags.clone(),
                immune: self.immune.clone(),
                knows: self.knows.clone(),
                modifiers: self.short_modifiers().chain(self.modifiers.iter().cloned()).collect(),
                triggers: self.short_triggers().chain(self.triggers.iter().cloned()).collect(),
                ..default()
            })
        })
    }

    fn short_modifiers(&self) -> impl Iterator<Item = Modifier> {
        let widen = |stat: Stat| match stat {
            Stat::MeleeDamage => (Stat::Damage, test("attack and melee and weapon")),
            other => (other, None),
        };
        let added = self.add.iter().map(move |(stat, amount)| {
            let amount = Formula { dice: default(), plus: test(&format!("{amount} * stacks")) };
            let (stat, when) = widen(*stat);
            adding(stat, DamageDice { amount, damage_type: None }, when)
        });
        let multiplied = self
            .multiply
            .iter()
            .map(|(stat, times)| Modifier { times: test(&times.to_string()), ..Modifier::of(*stat) });
        let thrown = self.roll_dice.iter().flat_map(|dice| {
            [Stat::Attack, Stat::Saves]
                .map(|stat| adding(stat, DamageDice { amount: dice.clone().into(), damage_type: None }, None))
        });
        let bonus = self.bonus_damage.iter().map(|add| adding(Stat::Damage, add.clone(), test("attack and weapon")));
        let mark = self
            .marked_damage
            .iter()
            .map(|add| adding(Stat::DamageAgainst, add.clone(), test("attack and source is giver")));
        let ward = self.ward.iter().filter(|ward| !ward.damage.is_empty()).map(|ward| Modifier {
            when: any_of("", &ward.damage),
            times: test(&ward.times.to_string()),
            chance: ward.certainty(),
            reflects: ward.reflects,
            spends_charge: true,
            ..Modifier::of(Stat::DamageTaken)
        });
        let resist = (!self.resist.is_empty())
            .then(|| Modifier { resist: self.resist.clone(), ..Modifier::of(Stat::DamageTaken) });
        bonus.chain(added).chain(multiplied).chain(thrown).chain(mark).chain(ward).chain(resist)
    }

    fn short_triggers(&self) -> impl Iterator<Item = Trigger> {
        let ending =
            |on: Cue, when: Option<Expr>| Trigger { quiet: true, ..Trigger::new(on, when, vec![Outcome::End]) };
        let endings = self.ends_on.iter().flat_map(move |moment| match moment {
            Moment::Attacking => vec![ending(Cue::HasAttacked, None)],
            Moment::Attacked => vec![ending(Cue::WasAttacked, None)],
            // A spell attack gives its caster away only after the roll.
            Moment::Casting => vec![ending(Cue::Casts, test("not attack")), ending(Cue::HasAttacked, test("spell"))],
            Moment::ShortRest | Moment::LongRest => Vec::new(),
        });
        let ward = self.ward.iter().filter(|ward| !ward.effects.is_empty()).map(|ward| {
            let back = Outcome::If(Branch {
                when: test("source is other and not reflected"),
                then: vec![Outcome::To(Whom::One(Role::Source), vec![Outcome::Redirect])],
                otherwise: vec![Outcome::Cancel],
                ..default()
            });
            let does = vec![if ward.reflects { back } else { Outcome::Cancel }];
            Trigger {
                chance: ward.certainty(),
                quiet: true,
                ..Trigger::new(Cue::WouldGainEffect, any_of("effect is ", &ward.effects), does)
            }
        });
        let answer = self.trigger.iter().map(|trigger| {
            let retort = (!trigger.to_source.is_empty())
                .then(|| Outcome::To(Whom::One(Role::Source), trigger.to_source.clone()));
            let survived = Expr::known("not fatal");
            let when = any_of("", &trigger.on).map_or(survived.clone(), |types| {
                let both = Node::Binary(Operator::And, Box::new([survived.node().clone(), types.node().clone()]));
                Expr::built(format!("{survived} and ({types})"), both)
            });
            Trigger {
                chance: trigger.chance.and_then(|chance| test(&chance.to_string())),
                ..Trigger::new(Cue::TakesDamage, Some(when), trigger.does.iter().cloned().chain(retort).collect())
            }
        });
        endings.chain(ward).chain(answer)
    }
}

impl Ward {
    fn certainty(&self) -> Option<Expr> {
        match (self.chance, self.per_level) {
            (None, Ratio::ZERO) => None,
            (chance, step) => {
                let chance = chance.unwrap_or(Chance::ALWAYS);
                test(&format!("{chance} + {step} * (me.level - source.level) * (source is present)"))
            }
        }
    }
}

/// The library features that a stat block's `sneak_attack` and `regeneration` fields are short for.
pub fn implied_features(
    sneak_attack: Option<&Dice>,
    regeneration: Option<&Regeneration>,
) -> impl Iterator<Item = FeatureDef> {
    let like = |id: &'static str, value: Dice, types: Vec<Id>| FeatureDef {
        like: Some(Id::new(id)),
        value: Some(value),
        types,
        ..default()
    };
    let regenerates = regeneration.map(|Regeneration { hp, stopped_by, from_zero }| {
        like(if *from_zero { "regeneration_from_zero" } else { "regeneration" }, Dice::flat(*hp), stopped_by.clone())
    });
    sneak_attack.map(|dice| like("sneak_attack", dice.clone(), Vec::new())).into_iter().chain(regenerates)
}
