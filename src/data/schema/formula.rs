//! Amounts of damage and healing.

use std::{fmt, str::FromStr};

use super::{
    expression::{Detail, Node},
    syntax::Expr,
};
use crate::{
    dice::Dice,
    units::{Id, ParseError, number_or_text},
};

/// Dice and, optionally, something that is worked out when they are thrown: `1d8+mod`, `amount / 2`.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde_with::SerializeDisplay)]
pub struct Formula {
    pub dice: Dice,
    pub plus: Option<Expr>,
}

impl Formula {
    /// Whether it ends in `+mod`, and in nothing else.
    pub fn adds_modifier(&self) -> bool {
        self.plus.as_ref().is_some_and(|plus| *plus.node() == Node::Detail(Detail::Mod))
    }
}

impl From<Dice> for Formula {
    fn from(dice: Dice) -> Self {
        Self { dice, plus: None }
    }
}

impl FromStr for Formula {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        if let Ok(dice) = text.parse::<Dice>() {
            return Ok(dice.into());
        }
        let whole = Expr::amount(text)?;
        // The leading dice stay apart, for upcasting and tuning to change.
        let split = text
            .rmatch_indices('+')
            .find_map(|(at, _)| Some((text[..at].parse().ok()?, Expr::amount(&text[at + 1..]).ok()?)));
        let (dice, plus) = split.unwrap_or((Dice::default(), whole));
        Ok(Self { dice, plus: Some(plus) })
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.plus {
            None => self.dice.fmt(formatter),
            Some(plus) if self.dice == Dice::default() => plus.fmt(formatter),
            Some(plus) => write!(formatter, "{}+{plus}", self.dice),
        }
    }
}

/// An amount and its type: `"2d6+3 slashing"`, or `"5"` for untyped damage.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde_with::SerializeDisplay)]
pub struct DamageDice {
    pub amount: Formula,
    pub damage_type: Option<Id>,
}

impl FromStr for DamageDice {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let untyped = text.parse::<Formula>();
        match text.trim().rsplit_once(' ') {
            Some((amount, name)) if untyped.is_err() && is_type(amount, name) => {
                Ok(Self { amount: amount.parse()?, damage_type: Some(name.parse()?) })
            }
            _ => untyped.map(|amount| Self { amount, damage_type: None }),
        }
    }
}

impl fmt::Display for DamageDice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.amount.fmt(formatter)?;
        self.damage_type.map_or(Ok(()), |name| write!(formatter, " {name}"))
    }
}

/// Whether the last word stands by itself, and is no part of the amount before it.
fn is_type(amount: &str, word: &str) -> bool {
    word.starts_with(char::is_alphabetic)
        && !word.contains(['.', ')'])
        && !amount.trim_end().ends_with(['+', '-', '*', '/'])
}

number_or_text!(Formula, DamageDice);
