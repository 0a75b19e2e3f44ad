//! What changes a roll or a statistic.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Formula,
    dialect::is_default,
    expression::{Detail, Node, Role},
    formula::DamageDice,
    statistic::{Resistance, Stat},
    syntax::Expr,
};
use crate::units::{Id, keywords};

/// Changes a roll or a statistic.
#[serde_with::apply(_ => #[serde(default, skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Modifier {
    #[serde_with(skip_apply)]
    pub of: Stat,
    pub when: Option<Expr>,
    /// It works for all who pass this test, instead of for its owner.
    pub aura: Option<Expr>,
    pub add: Option<DamageDice>,
    /// A critical does not double its dice.
    pub undoubled: bool,
    /// It is thrown in place of the first damage.
    pub instead: Option<Formula>,
    pub times: Option<Expr>,
    pub at_least: Option<Expr>,
    pub at_most: Option<Expr>,
    pub advantage: bool,
    pub disadvantage: bool,
    /// Nothing gives the roll advantage.
    pub no_advantage: bool,
    pub no_disadvantage: bool,
    /// A critical hit is a plain one.
    pub no_critical: bool,
    pub result: Option<Verdict>,
    /// A die that shows this or less is thrown again, once.
    pub reroll: u32,
    /// That is done for at most this many dice of an amount.
    pub rerolled_dice: Option<Expr>,
    /// A die counts as at least this.
    pub lowest_face: u32,
    /// A die that shows its highest face brings another.
    pub explodes: bool,
    /// By damage type or group.
    pub resist: BTreeMap<Id, Resistance>,
    /// Given to its owner's hits.
    pub tags: Vec<Id>,
    pub chance: Option<Expr>,
    /// The damage that it stops goes back to the source.
    pub reflects: bool,
    pub once_a_turn: bool,
    /// Each time that it works spends a charge of its effect.
    pub spends_charge: bool,
}

impl Modifier {
    /// One that changes nothing yet.
    pub fn of(stat: Stat) -> Self {
        Self {
            of: stat,
            when: None,
            aura: None,
            add: None,
            undoubled: false,
            instead: None,
            times: None,
            at_least: None,
            at_most: None,
            advantage: false,
            disadvantage: false,
            no_advantage: false,
            no_disadvantage: false,
            no_critical: false,
            result: None,
            reroll: 0,
            rerolled_dice: None,
            lowest_face: 0,
            explodes: false,
            resist: BTreeMap::new(),
            tags: Vec::new(),
            chance: None,
            reflects: false,
            once_a_turn: false,
            spends_charge: false,
        }
    }

    /// Additions come first, and bounds last.
    pub(crate) fn precedence(&self) -> impl Ord + use<> {
        (self.at_least.is_some() || self.at_most.is_some(), self.add.is_none())
    }

    /// Whether it can hold for one target of an action and not for another.
    pub(crate) fn minds_its_target(&self) -> bool {
        let is_of_the_target = |node: &Node| {
            matches!(node, Node::Detail(Detail::Distance) | Node::Crosses(_))
                || node.roles().contains(&Some(Role::Target))
        };
        self.of == Stat::DamageAgainst || self.expressions().any(|expr| expr.node().any(is_of_the_target))
    }

    /// Whether it has a say in how the dice of an amount are thrown.
    pub(crate) fn changes_the_dice(&self) -> bool {
        let has_an_edge = self.advantage || self.disadvantage || self.no_advantage || self.no_disadvantage;
        has_an_edge || self.instead.is_some() || self.explodes || self.reroll.max(self.lowest_face) > 0
    }

    /// Whether it may fail, or wear out.
    pub(crate) fn is_limited(&self) -> bool {
        self.chance.is_some() || self.once_a_turn || self.spends_charge
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let added = self.add.as_ref().and_then(|add| add.amount.plus.as_ref());
        [&self.when, &self.aura, &self.times, &self.at_least, &self.at_most, &self.chance, &self.rerolled_dice]
            .into_iter()
            .flatten()
            .chain(added)
    }
}

keywords! {
    /// How a d20 test ends, whatever the die shows. `critical` makes a critical of any hit.
    Verdict "result" { Fails = "fails", Succeeds = "succeeds", Critical = "critical" }
}
