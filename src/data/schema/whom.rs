//! The creatures that something happens to, and how that is written.

use std::{fmt, str::FromStr};

use super::{expression::Role, syntax::Expr};
use crate::units::{ParseError, fold, keywords};

#[derive(Clone, Debug, PartialEq, Eq, serde_with::SerializeDisplay, serde_with::DeserializeFromStr)]
pub enum Whom {
    One(Role),
    Some(Pick, Expr),
    Ranked(Ranking),
}

keywords! {
    /// Which of those who pass a test.
    Pick "way to pick" { All = "all", Nearest = "nearest", Weakest = "weakest", Random = "random" }
}

/// `most(it.hp, foe, 2)`: the two foes with the most HP.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ranking {
    pub highest: bool,
    pub by: Expr,
    pub among: Expr,
    pub count: Expr,
}

impl Ranking {
    fn read(highest: bool, terms: &str) -> Result<Self, ParseError> {
        let mut depth = 0;
        let parts_them = |sign: char| {
            depth += i32::from(sign == '(') - i32::from(sign == ')');
            sign == ',' && depth == 0
        };
        let (by, among, count) = match terms.split(parts_them).collect::<Vec<_>>()[..] {
            [by, among] => (by, among, "1"),
            [by, among, count] => (by, among, count),
            _ => {
                return Err(ParseError(format!(
                    "'{terms}' should be a number, a test, and perhaps a count: most(it.hp, foe, 2)"
                )));
            }
        };
        Ok(Self { highest, by: by.parse()?, among: among.parse()?, count: count.parse()? })
    }
}

impl FromStr for Whom {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let hinted = |error: ParseError| {
            ParseError(format!(
                "{error} For several, write a test in all( ), nearest( ), weakest( ) or random( ), or rank them with most( ) or least( )."
            ))
        };
        match text.trim().strip_suffix(')').and_then(|call| call.split_once('(')) {
            Some((end, terms)) if fold(end) == "most" => Ranking::read(true, terms).map(Self::Ranked),
            Some((end, terms)) if fold(end) == "least" => Ranking::read(false, terms).map(Self::Ranked),
            Some((pick, test)) => Ok(Self::Some(pick.parse().map_err(hinted)?, test.parse()?)),
            None => text.parse().map(Self::One).map_err(hinted),
        }
    }
}

impl fmt::Display for Whom {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::One(role) => role.fmt(formatter),
            Self::Some(pick, test) => write!(formatter, "{pick}({test})"),
            Self::Ranked(Ranking { highest, by, among, count }) => {
                write!(formatter, "{}({by}, {among}, {count})", if *highest { "most" } else { "least" })
            }
        }
    }
}
