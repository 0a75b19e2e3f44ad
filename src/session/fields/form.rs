//! What a field's value looks like as text.

use std::str::FromStr;

use crate::{
    data::schema::{Ability, Challenge, Expertise, Kind, Light, Resistance, Size, Targeting},
    dice::Dice,
    rules::{
        arena::{
            ClockKind, Distance, InitiativeRule, MassiveDamage, NpcHealth, PlayerDice, Preset, ReactionRule,
            ResistAndVulnerable, StaminaCost, Ties,
        },
        creature::{Life, ReactionChoice},
    },
    units::{
        Amount, Chance, Degrees, Feet, Id, MAX_AMOUNT, MAX_STATISTIC, ParseError, Ratio, Ticks, fold, parse_amount,
        quotes::{items, unquote},
    },
};

pub(super) use crate::units::quotes::join_list;

/// The kind of a field, with its range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Flag,
    Whole(Amount, Amount),
    /// A decimal within these bounds: a multiplier, a rate, feet or degrees.
    Decimal(Amount, Amount),
    /// From 0 to 1.
    Chance,
    Duration,
    Dice,
    Resistance,
    Choice(&'static [&'static str]),
    /// An id or a word.
    Word,
    /// Ids in any order.
    List,
    /// Creatures' names, in order.
    Names,
    Text,
    /// Whatever another crate's field takes.
    Custom,
}

impl Form {
    pub const AMOUNT: Self = Self::Whole(0, MAX_AMOUNT);
    pub const RATE: Self = Self::Decimal(0, MAX_AMOUNT);
    pub const SIGNED: Self = Self::Decimal(-MAX_AMOUNT, MAX_AMOUNT);
    pub const BONUS: Self = Self::Whole(-MAX_STATISTIC, MAX_STATISTIC);
    pub const COUNT: Self = Self::Whole(0, MAX_STATISTIC);

    /// Refuses a number outside the range. The setter's own type refuses the rest.
    pub(super) fn check(self, text: &str) -> Result<(), ParseError> {
        let (low, high, value) = match self {
            _ if is_none(text) => return Ok(()),
            Self::Whole(low, high) => (low, high, Ratio::whole(parse_amount(text)?)),
            Self::Decimal(low, high) => (low, high, text.trim_end_matches("ft").trim_end_matches('°').parse()?),
            _ => return Ok(()),
        };
        if value < Ratio::whole(low) {
            Err(ParseError(format!("{text} is below the limit of {low}")))
        } else if value > Ratio::whole(high) {
            Err(ParseError(format!("{text} is past the limit of {high}")))
        } else {
            Ok(())
        }
    }

    /// Whether two spellings are the same value: `30%` and `0.3`, `2m` and `120s`.
    pub fn same(self, one: &str, other: &str) -> bool {
        fn equal<T: FromStr + PartialEq>(one: &str, other: &str) -> bool {
            one.parse::<T>().ok().zip(other.parse::<T>().ok()).is_some_and(|(one, other)| one == other)
        }
        let set =
            |text: &str| split_list(text).iter().map(|item| fold(item)).collect::<std::collections::BTreeSet<_>>();
        fold(one) == fold(other)
            || match self {
                Self::Whole(..) | Self::Decimal(..) | Self::Chance | Self::Custom => {
                    equal::<Ratio>(one, other) || equal::<Feet>(one, other)
                }
                Self::Duration => equal::<Ticks>(one, other),
                Self::Dice => equal::<Dice>(one, other),
                Self::Resistance => equal::<Resistance>(one, other),
                Self::Flag => bool::read(one).is_ok() && bool::read(one) == bool::read(other),
                Self::Word => equal::<Challenge>(one, other),
                Self::List => set(one) == set(other),
                Self::Text => is_none(one) && is_none(other),
                Self::Choice(_) | Self::Names => false,
            }
    }

    /// For the manual and for tooltips.
    pub fn describe(self) -> String {
        match self {
            Self::Flag => "true or false".into(),
            Self::Whole(low, high) if high == MAX_AMOUNT && low >= 0 => format!("whole number from {low}"),
            Self::Whole(low, high) if low < 0 && high >= 1_000_000 => "whole number".into(),
            Self::Whole(low, high) => format!("whole number, {low} to {high}"),
            Self::Decimal(low, MAX_AMOUNT) if low >= 0 => format!("number from {low}"),
            Self::Decimal(_, MAX_AMOUNT) => "number".into(),
            Self::Decimal(low, high) => format!("number, {low} to {high}"),
            Self::Chance => "0 to 1, or a percentage".into(),
            Self::Duration => "duration".into(),
            Self::Dice => "dice".into(),
            Self::Resistance => "normal, resistant, vulnerable, immune or a multiplier".into(),
            Self::Choice(words) => words.join(", "),
            Self::Word => "word".into(),
            Self::List => "list".into(),
            Self::Names => "names".into(),
            Self::Text | Self::Custom => "text".into(),
        }
    }
}

pub(super) fn is_none(text: &str) -> bool {
    text.is_empty() || text.eq_ignore_ascii_case("none")
}

/// The items of `a,b,"c, d"`. `none` is the empty list.
pub fn split_list(text: &str) -> Vec<String> {
    items(text).into_iter().map(unquote).filter(|item| !is_none(item)).collect()
}

/// A value that a field can hold.
pub(super) trait Spelt: Sized {
    fn read(text: &str) -> Result<Self, ParseError>;
    fn spell(&self) -> String;
}

macro_rules! spelt {
    ($($kind:ty),*) => {$(
        impl Spelt for $kind {
            fn read(text: &str) -> Result<Self, ParseError> {
                text.parse()
            }
            fn spell(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

spelt!(
    Ratio, Chance, Ticks, Feet, Degrees, Id, Dice, Resistance, Challenge, Kind, Size, Ability, Life, Targeting,
    ClockKind
);
spelt!(Preset, InitiativeRule, Ties, MassiveDamage, ResistAndVulnerable, StaminaCost, PlayerDice, NpcHealth);
spelt!(ReactionRule, ReactionChoice, Distance, Light, Expertise);

macro_rules! spelt_whole {
    ($($kind:ty),*) => {$(
        impl Spelt for $kind {
            fn read(text: &str) -> Result<Self, ParseError> {
                parse_amount(text)?.try_into().map_err(|_| ParseError(format!("{text} is past the limit of this field")))
            }
            fn spell(&self) -> String {
                self.to_string()
            }
        }
    )*};
}

spelt_whole!(i64, i32, u32, u8);

impl Spelt for bool {
    fn read(text: &str) -> Result<Self, ParseError> {
        match fold(text).as_str() {
            "true" | "yes" | "on" => Ok(true),
            "false" | "no" | "off" => Ok(false),
            _ => Err(ParseError(format!("'{text}' is not true or false"))),
        }
    }

    fn spell(&self) -> String {
        self.to_string()
    }
}

impl Spelt for String {
    fn read(text: &str) -> Result<Self, ParseError> {
        Ok(if is_none(text) { Self::new() } else { text.to_owned() })
    }

    fn spell(&self) -> String {
        if self.is_empty() { "none".into() } else { self.clone() }
    }
}

impl<T: Spelt> Spelt for Option<T> {
    fn read(text: &str) -> Result<Self, ParseError> {
        if is_none(text) { Ok(None) } else { T::read(text).map(Some) }
    }

    fn spell(&self) -> String {
        self.as_ref().map_or("none".into(), T::spell)
    }
}

impl Spelt for Vec<Id> {
    fn read(text: &str) -> Result<Self, ParseError> {
        let mut ids = Self::new();
        for item in split_list(text) {
            let id = item.parse()?;
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        Ok(ids)
    }

    fn spell(&self) -> String {
        join_list(self)
    }
}
