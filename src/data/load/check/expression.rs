//! The names in an expression, which only a library can vouch for.

use super::{Checked, Scope, Within, number, one_of, require};
use crate::{
    data::schema::{
        Counter, DamageDice, Detail, EffectDef, Expr, Formula, Node, State, TESTED_TAGS, THAT_EFFECT, THAT_TYPE, Whom,
        Word,
    },
    units::{Id, unknown},
};

impl Scope<'_> {
    pub(super) fn expression(&self, expr: &Expr) -> Checked {
        expr.node().find(&|node| self.node(node).err()).map_or(Ok(()), Err)
    }

    pub(super) fn optional(&self, expr: &Option<Expr>) -> Checked {
        expr.iter().try_for_each(|expr| self.expression(expr))
    }

    /// A plain number is held to `range` here. The rules clamp one that is worked out.
    pub(super) fn bounded(&self, name: &'static str, expr: &Expr, range: std::ops::RangeInclusive<i64>) -> Checked {
        number(name, expr.whole(), range).and_then(|()| self.expression(expr).at(name))
    }

    pub(super) fn formula(&self, formula: &Formula) -> Checked {
        self.optional(&formula.plus)
    }

    pub(super) fn typed_amount(&self, part: &DamageDice) -> Checked {
        self.formula(&part.amount)?;
        part.damage_type.iter().filter(|id| **id != THAT_TYPE).try_for_each(|id| self.damage_type(id))
    }

    pub(super) fn damage(&self, part: &DamageDice) -> Checked {
        let Formula { dice, plus } = &part.amount;
        let is_negative = dice.is_flat() && dice.modifier() < 0 && plus.is_none();
        require(!is_negative, || "damage cannot be negative; use Heal".into()).and_then(|()| self.typed_amount(part))
    }

    pub(super) fn whom(&self, whom: &Whom) -> Checked {
        match whom {
            Whom::One(_) => Ok(()),
            Whom::Some(_, test) => self.expression(test),
            Whom::Ranked(ranking) => {
                [&ranking.by, &ranking.among, &ranking.count].into_iter().try_for_each(|own| self.expression(own))
            }
        }
    }

    fn node(&self, node: &Node) -> Checked {
        match node {
            Node::Deals(word) => self.bare_word(*word),
            Node::EventIs(id) => self.added(Word::Event, *id),
            Node::AmountOf(id) | Node::Counter(_, Counter::Takes, id) => self.type_or_that_type(id),
            Node::Counter(_, Counter::Stacks | Counter::Mine | Counter::Left, id) => self.effect_id(id),
            // The quick attack of the `attack.` fields, and a fall, are in no library.
            Node::ActionIs(id) if !["attack", "fall"].contains(&id.as_str()) => self.anyones_action(*id),
            Node::EffectIs(id) if *id != THAT_EFFECT && !EffectDef::CLASSES.contains(id) => {
                one_of("effect, element or flag", *id, self.effect_names().chain(self.types()))
            }
            _ => Ok(()),
        }
    }

    /// The parser takes any word that it does not know for a damage type.
    fn bare_word(&self, word: Id) -> Checked {
        require(self.type_or_that_type(&word).is_ok(), || {
            if self.effect_names().any(|name| name == word) {
                return format!("say who has {word}, as in 'target has {word}'");
            }
            let words = [Detail::WORDS, TESTED_TAGS, State::WORDS].concat().into_iter().map(Id::new);
            unknown("word or damage type", word.as_str(), words.chain(self.types_and_groups())).0
        })
    }

    /// The ids of effects, and the flags that they set.
    fn effect_names(&self) -> impl Iterator<Item = Id> + Clone {
        let effects = self.catalogs.iter().flat_map(|catalog| &catalog.effects);
        effects.flat_map(|(id, effect)| effect.flags.iter().copied().chain([*id]))
    }
}
