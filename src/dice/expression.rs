use std::{fmt, str::FromStr};

use smallvec::SmallVec;

use crate::units::{Amount, ParseError, number_or_text, parse_amount, saturate};

pub const MAX_DICE: u32 = 10_000;
pub const MAX_SIDES: u32 = 1_000_000;

/// A dice expression: `d20`, `2d6+3`, `4d6kh3`, `1d8+2d6-1` or a plain number.
#[derive(Debug, Default, PartialEq, Eq, serde_with::SerializeDisplay)]
pub struct Dice {
    pub(super) terms: SmallVec<[Term; 1]>,
    pub(super) modifier: Amount,
}

impl Clone for Dice {
    /// The derived one goes through an iterator, which costs more than throwing the dice.
    #[inline]
    fn clone(&self) -> Self {
        let terms = if let [only] = self.terms[..] { [only].into() } else { SmallVec::from_slice(&self.terms) };
        Self { terms, modifier: self.modifier }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Term {
    pub count: u32,
    pub sides: u32,
    pub keep: Keep,
    pub subtracted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keep {
    All,
    Highest(u32),
    Lowest(u32),
}

impl Term {
    /// How many of its dice count.
    pub fn kept(&self) -> u32 {
        match self.keep {
            Keep::All => self.count,
            Keep::Highest(kept) | Keep::Lowest(kept) => kept,
        }
    }
}

impl Dice {
    /// A number with no dice.
    pub fn flat(amount: Amount) -> Self {
        Self { terms: SmallVec::new(), modifier: saturate(amount) }
    }

    pub fn is_flat(&self) -> bool {
        self.terms.is_empty()
    }

    pub fn modifier(&self) -> Amount {
        self.modifier
    }

    pub fn plus(mut self, amount: Amount) -> Self {
        self.modifier = saturate(self.modifier.saturating_add(amount));
        self
    }

    /// Adds `extra` to the expression `times` times, merging like dice: `8d6` and two `1d6` are `10d6`.
    pub fn plus_dice(mut self, extra: &Self, times: u32) -> Self {
        for term in extra.terms.iter().filter(|_| times > 0) {
            let count = term.count.saturating_mul(times).min(MAX_DICE);
            let like = |own: &&mut Term| own.keep == Keep::All && Term { count: term.count, ..**own } == *term;
            match self.terms.iter_mut().find(like) {
                Some(own) => own.count = (own.count + count).min(MAX_DICE),
                None => self.terms.push(Term { count, ..*term }),
            }
        }
        self.plus(extra.modifier * Amount::from(times))
    }

    pub(crate) fn one_die(&self) -> Self {
        let first = self.terms.first().map(|term| Term { count: 1, keep: Keep::All, ..*term });
        Self { terms: first.into_iter().collect(), modifier: 0 }
    }

    /// Dice of the same size whose mean is near this many times its own, and at least 1.
    pub(crate) fn scaled(&self, factor: f64) -> Self {
        let wanted = (self.average() * factor).max(1.0);
        let Some(&first) = self.terms.first().filter(|term| !term.subtracted) else {
            return Self::flat(wanted.round() as Amount);
        };
        let sides = first.sides.min((2.0 * wanted) as u32 / 2 * 2).max(2);
        let each = f64::from(sides + 1) / 2.0;
        // The modifier stands for an ability score, which grows more slowly than the dice.
        let from_dice = wanted - self.modifier.max(0) as f64 * factor.min(factor.sqrt());
        let count = ((from_dice / each).round() as u32).clamp(1, MAX_DICE);
        let terms = [Term { count, sides, keep: Keep::All, subtracted: false }].into();
        Self { terms, modifier: 0 }.plus((wanted - f64::from(count) * each).round_ties_even() as Amount)
    }

    /// The same dice, taken away instead of added.
    pub fn negated(mut self) -> Self {
        self.terms.iter_mut().for_each(|term| term.subtracted = !term.subtracted);
        Self { modifier: -self.modifier, ..self }
    }

    /// The mean total. It takes a kept die for an ordinary one.
    #[inline]
    pub fn average(&self) -> f64 {
        let mean = |term: &Term| {
            let mean = f64::from(term.kept()) * f64::from(term.sides + 1) / 2.0;
            if term.subtracted { -mean } else { mean }
        };
        self.terms.iter().map(mean).sum::<f64>() + self.modifier as f64
    }
}

impl FromStr for Dice {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim();
        let spelt = text.to_lowercase().replace(['−', '–', '—'], "-");
        let mut dice = Self::default();
        let mut thrown = 0;
        let mut rest = spelt.as_str();
        loop {
            let operand = rest.trim_start_matches(|c: char| c == '+' || c == '-' || c.is_whitespace());
            let signs = &rest[..rest.len() - operand.len()];
            if signs.matches(['+', '-']).count() > 2 {
                return Err(not_dice(text));
            }
            let subtracted = signs.matches('-').count() == 1;
            let (operand, after) = operand.split_at(operand.find(['+', '-']).unwrap_or(operand.len()));
            match operand.trim_end().split_once('d') {
                Some((count, die)) => {
                    let term = parse_term(text, count, die, subtracted)?;
                    thrown += term.count;
                    if thrown > MAX_DICE {
                        return Err(too_many_dice(text));
                    }
                    dice.terms.push(term);
                }
                None => {
                    whole(text, operand.trim_end())?;
                    let number = parse_amount(operand)?;
                    dice = dice.plus(if subtracted { -number } else { number });
                }
            }
            if after.is_empty() {
                return Ok(dice);
            }
            rest = after;
        }
    }
}

fn parse_term(text: &str, count: &str, die: &str, subtracted: bool) -> Result<Term, ParseError> {
    let count = if count.is_empty() { 1 } else { whole(text, count)? };
    let (sides, selection) = die.split_at(die.find(['k', 'd']).unwrap_or(die.len()));
    let sides = if sides == "%" { 100 } else { whole(text, sides)? };
    if count > MAX_DICE {
        return Err(too_many_dice(text));
    }
    if sides > MAX_SIDES {
        return Err(ParseError(format!("'{text}' is past the limit of 1,000,000 sides to a die")));
    }
    if count == 0 || sides == 0 {
        return Err(ParseError(format!("'{text}' needs at least one die, with at least one side")));
    }
    let (rule, number) = selection.split_at(selection.find(|c: char| c.is_ascii_digit()).unwrap_or(selection.len()));
    let number = if number.is_empty() { 1 } else { whole(text, number)? };
    let keep = match rule {
        "" => Keep::All,
        "k" | "kh" => Keep::Highest(number),
        "kl" => Keep::Lowest(number),
        "dl" => Keep::Highest(count.saturating_sub(number)),
        "dh" => Keep::Lowest(count.saturating_sub(number)),
        _ => return Err(not_dice(text)),
    };
    if matches!(keep, Keep::Highest(kept) | Keep::Lowest(kept) if kept == 0 || kept > count) {
        return Err(ParseError(format!("'{text}' must keep from 1 to {count} of its dice")));
    }
    Ok(Term { count, sides, keep, subtracted })
}

/// Digits as a number; too many of them saturate, for the caller's limit to refuse.
fn whole(text: &str, digits: &str) -> Result<u32, ParseError> {
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(not_dice(text));
    }
    Ok(digits.parse().unwrap_or(u32::MAX))
}

fn not_dice(text: &str) -> ParseError {
    ParseError(format!("'{text}' is not a dice expression such as 2d6+3, d20 or 4d6kh3"))
}

fn too_many_dice(text: &str) -> ParseError {
    ParseError(format!("'{text}' is past the limit of 10,000 dice"))
}

impl fmt::Display for Dice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (index, term) in self.terms.iter().enumerate() {
            let sign = if term.subtracted {
                "-"
            } else if index > 0 {
                "+"
            } else {
                ""
            };
            write!(formatter, "{sign}{}d{}", term.count, term.sides)?;
            match term.keep {
                Keep::All => {}
                Keep::Highest(kept) => write!(formatter, "kh{kept}")?,
                Keep::Lowest(kept) => write!(formatter, "kl{kept}")?,
            }
        }
        match self.modifier {
            modifier if self.is_flat() => write!(formatter, "{modifier}"),
            0 => Ok(()),
            modifier => write!(formatter, "{modifier:+}"),
        }
    }
}

number_or_text!(Dice);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dice_as_people_write_them() {
        let cases = [
            ("d20", "1d20"),
            ("2D6 + 3", "2d6+3"),
            ("1d8+-2", "1d8-2"),
            ("1d8+2d6-1", "1d8+2d6-1"),
            ("d%", "1d100"),
            ("4d6dl1", "4d6kh3"),
            ("2d20kl1", "2d20kl1"),
            ("1d6 − 1d4", "1d6-1d4"),
            ("-7", "-7"),
        ];
        for (typed, written) in cases {
            assert_eq!(typed.parse::<Dice>().map(|dice| dice.to_string()), Ok(written.into()));
        }
    }

    #[test]
    fn mistakes_are_refused() {
        for text in ["", "2d", "d", "0d6", "1d0", "2d6+", "2d6 3", "4d6kh5", "4d6dl4", "1d6x", "1+++2"] {
            assert!(text.parse::<Dice>().is_err(), "{text}");
        }
        for text in ["10001d6", "6000d6+6000d6", "1d1000001", "99999999999999999999"] {
            assert!(text.parse::<Dice>().is_err_and(|error| error.0.contains("limit")), "{text}");
        }
    }
}
