//! A creature's resistances to one type of damage, its own and those that modifiers lend it.

use smallvec::SmallVec;

use super::scope::Scope;
use crate::{
    data::schema::Resistance,
    rules::{
        arena::{ResistAndVulnerable, Rules},
        values::Tags,
    },
    units::{Id, Ratio},
};

/// Several resistances taken together. Two of a kind count once; multipliers all apply.
#[derive(Default)]
pub struct Susceptibility {
    pub immune: bool,
    pub resistant: bool,
    pub vulnerable: bool,
    multipliers: SmallVec<[Ratio; 1]>,
}

impl FromIterator<Resistance> for Susceptibility {
    fn from_iter<I: IntoIterator<Item = Resistance>>(all: I) -> Self {
        let mut sum = Self::default();
        for resistance in all {
            sum.immune |= resistance == Resistance::Immune;
            sum.resistant |= matches!(resistance, Resistance::Resistant | Resistance::Both);
            sum.vulnerable |= matches!(resistance, Resistance::Vulnerable | Resistance::Both);
            if let Resistance::Times(ratio) = resistance {
                sum.multipliers.push(ratio);
            }
        }
        sum
    }
}

impl Susceptibility {
    /// Without what a hit with these tags ignores.
    pub fn against(self, tags: Tags) -> Self {
        let immune = self.immune && !tags.has(Tags::IGNORES_IMMUNITY);
        Self { immune, resistant: self.resistant && !tags.has(Tags::IGNORES_RESISTANCE), ..self }
    }

    /// The multiplications that it comes to, in order.
    pub fn steps(&self, rules: &Rules) -> impl Iterator<Item = (Resistance, Ratio)> {
        let doubles = self.vulnerable && (!self.resistant || rules.resist_and_vulnerable == ResistAndVulnerable::Both);
        let named = [
            (self.immune, Resistance::Immune, Ratio::ZERO),
            (self.resistant, Resistance::Resistant, Ratio::HALF),
            (doubles, Resistance::Vulnerable, Ratio::whole(2)),
        ];
        let named = named.into_iter().filter(|step| step.0).map(|(_, resistance, ratio)| (resistance, ratio));
        let multipliers = self.multipliers.iter().map(|ratio| (Resistance::Times(*ratio), *ratio));
        named.chain(multipliers).take(if self.immune { 1 } else { usize::MAX })
    }
}

/// All that holds for `me` against damage of one type, with what modifiers lend.
pub fn susceptibility(scope: &Scope, damage_type: Option<Id>, tags: Tags) -> Susceptibility {
    let own = scope.fight.resistances(scope.me).facing(damage_type, tags, scope.fight.defs);
    own.chain(scope.lent_resistances(damage_type)).collect::<Susceptibility>().against(tags)
}
