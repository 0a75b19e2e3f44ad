//! Reads the text of an expression.

use std::{fmt, str::FromStr, sync::Arc};

use super::{
    expression::{CREATURE_TYPES, Detail, Measure, Node, Operator, Role, State, TESTED_TAGS},
    statistic::Size,
};
use crate::units::{Amount, Id, ParseError, Ratio, number_or_text, unknown};

const MAX_TOKENS: usize = 256;

/// A test or a number, with the text that it was written as.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Expr(Arc<(String, Node)>);

impl Expr {
    pub fn node(&self) -> &Node {
        &self.0.1
    }

    /// Its value, if it is a plain whole number.
    pub fn whole(&self) -> Option<Amount> {
        self.0.0.parse().ok()
    }

    /// An expression that this program writes itself. A test parses each of them, so the fallback is never seen.
    pub fn known(text: &str) -> Self {
        let parsed = text.parse();
        debug_assert!(parsed.is_ok(), "{text}: {parsed:?}");
        parsed.unwrap_or_else(|_| 0.into())
    }

    pub fn built(text: String, node: Node) -> Self {
        Self(Arc::new((text, node)))
    }

    /// An amount, which may hold dice. A bare word in it is no damage type, so that `1d6 fire` is not one.
    pub fn amount(text: &str) -> Result<Self, ParseError> {
        let expr = Self::read(text, false)?;
        if throws_plainly(expr.node()) {
            Ok(expr)
        } else {
            Err(ParseError(format!("in '{text}', dice can only be added, taken away or multiplied by a number")))
        }
    }

    fn read(text: &str, takes_types: bool) -> Result<Self, ParseError> {
        let text = text.trim();
        let spelt = text.to_lowercase().replace(['−', '–'], "-");
        let read = || {
            let mut parser = Parser { tokens: tokens(&spelt)?, at: 0, takes_types };
            let node = parser.binary(0)?;
            parser.peek().map_or(Ok(node), |extra| Err(format!("'{extra}' needs 'and', 'or' or a sign before it")))
        };
        read().map(|node| Self(Arc::new((text.to_owned(), node)))).map_err(|cause| {
            let quoted: String = text.chars().take(120).collect();
            ParseError(format!("in '{quoted}': {cause}"))
        })
    }
}

fn throws_plainly(node: &Node) -> bool {
    match node {
        Node::Binary(Operator::Plus | Operator::Minus, sides) => sides.iter().all(throws_plainly),
        Node::Binary(Operator::Times, sides) => sides.iter().all(throws_plainly) && !sides.iter().all(Node::has_dice),
        Node::Dice(_) | Node::WeaponDie => true,
        other => !other.has_dice(),
    }
}

impl From<Amount> for Expr {
    fn from(number: Amount) -> Self {
        Self(Arc::new((number.to_string(), Node::Number(Ratio::whole(number)))))
    }
}

impl From<i32> for Expr {
    fn from(number: i32) -> Self {
        Amount::from(number).into()
    }
}

impl FromStr for Expr {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let expr = Self::read(text, true)?;
        if expr.node().has_dice() {
            return Err(ParseError(format!("'{text}' cannot hold dice: it is a test or a plain number")));
        }
        Ok(expr)
    }
}

impl fmt::Display for Expr {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.0.0)
    }
}

/// A plain number is written as one, as files and JSON have always had it.
impl serde::Serialize for Expr {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.whole().filter(|number| number.to_string() == self.0.0) {
            Some(number) => serializer.serialize_i64(number),
            None => serializer.collect_str(self),
        }
    }
}

number_or_text!(Expr);

fn tokens(text: &str) -> Result<Vec<&str>, String> {
    let is_of_word = |c: char| c.is_alphanumeric() || "_.%'".contains(c);
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = match first {
            _ if is_of_word(first) => rest.find(|c| !is_of_word(c)).unwrap_or(rest.len()),
            '<' | '>' | '!' | '=' if rest[1..].starts_with('=') => 2,
            '<' | '>' | '=' | '+' | '-' | '*' | '/' | '(' | ')' | ',' => 1,
            '&' | '|' | '!' => return Err(format!("write 'and', 'or' or 'not' instead of '{first}'")),
            _ => return Err(format!("'{}' means nothing here", first.escape_debug())),
        };
        if tokens.len() == MAX_TOKENS {
            return Err(format!("it is past the limit of {MAX_TOKENS} words and signs"));
        }
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// The signs by how loosely they bind.
const LEVELS: [&[(&str, Operator)]; 5] = {
    use Operator::{And, AtLeast, AtMost, Equal, Less, Minus, More, Or, Over, Plus, Times, Unequal};
    [
        &[("or", Or)],
        &[("and", And)],
        &[("<", Less), ("<=", AtMost), ("=", Equal), ("==", Equal), ("!=", Unequal), (">=", AtLeast), (">", More)],
        &[("+", Plus), ("-", Minus)],
        &[("*", Times), ("/", Over)],
    ]
};
const COMPARISONS: usize = 2;
const SUMS: usize = 3;

struct Parser<'a> {
    tokens: Vec<&'a str>,
    at: usize,
    takes_types: bool,
}

type Parsed = Result<Node, String>;

fn binary(operator: Operator, left: Node, right: Node) -> Node {
    Node::Binary(operator, Box::new([left, right]))
}

fn keyword<T: FromStr<Err = ParseError>>(word: &str) -> Result<T, String> {
    word.parse().map_err(|error: ParseError| error.0)
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<&'a str> {
        self.tokens.get(self.at).copied()
    }

    fn next(&mut self) -> Result<&'a str, String> {
        self.peek().inspect(|_| self.at += 1).ok_or_else(|| "it ends too early".into())
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.peek() == Some(token);
        self.at += usize::from(found);
        found
    }

    fn expect(&mut self, token: &str) -> Result<(), String> {
        if self.take(token) { Ok(()) } else { Err(format!("a '{token}' is missing")) }
    }

    fn name(&mut self) -> Result<Id, String> {
        match self.next()? {
            word if word.starts_with(char::is_alphanumeric) => keyword(word),
            sign => Err(format!("a name should stand where '{sign}' does")),
        }
    }

    fn binary(&mut self, level: usize) -> Parsed {
        let Some(signs) = LEVELS.get(level) else { return self.atom() };
        if level == COMPARISONS && self.take("not") {
            return Ok(Node::Not(Box::new(self.binary(level)?)));
        }
        let mut left = self.binary(level + 1)?;
        while let Some((_, operator)) = signs.iter().find(|(sign, _)| self.take(sign)) {
            left = binary(*operator, left, self.binary(level + 1)?);
        }
        Ok(left)
    }

    /// Up to the closing bracket.
    fn enclosed(&mut self) -> Parsed {
        let inner = self.binary(0)?;
        self.expect(")").map(|()| inner)
    }

    fn atom(&mut self) -> Parsed {
        match self.next()? {
            "(" => self.enclosed(),
            "-" => Ok(binary(Operator::Minus, Node::Number(Ratio::ZERO), self.atom()?)),
            "+" => self.atom(),
            "within" => {
                let is_near = binary(Operator::AtMost, Node::Measure(Role::It, Measure::Distance), self.binary(SUMS)?);
                Ok(binary(Operator::And, is_near, Node::Is(Role::It, State::Reachable)))
            }
            "crosses" => self.name().map(Node::Crosses),
            "value" => Ok(Node::Value),
            "weapon_die" => Ok(Node::WeaponDie),
            // A library may have a damage type of this name.
            "event" if self.peek() == Some("is") => self.about_the_event("event"),
            name if name.starts_with(char::is_alphabetic) && self.take("(") => self.call(name),
            subject @ ("save" | "skill" | "action" | "effect") => self.about_the_event(subject),
            word if word.trim_start_matches('d').starts_with(|c: char| c.is_ascii_digit() || c == '%' || c == '.') => {
                self.take("ft");
                if word.contains('d') {
                    keyword(word).map(Node::Dice)
                } else {
                    keyword(word.trim_end_matches("ft")).map(Node::Number)
                }
            }
            word if word.starts_with(char::is_alphabetic) => self.word(word),
            sign => Err(format!("a word or a number should stand where '{sign}' does")),
        }
    }

    fn call(&mut self, name: &str) -> Parsed {
        match name {
            "count" => Ok(Node::Count(Box::new(self.enclosed()?))),
            "any" => Ok(binary(Operator::More, Node::Count(Box::new(self.enclosed()?)), Node::Number(Ratio::ZERO))),
            "floor" => Ok(Node::Floor(Box::new(self.enclosed()?))),
            "min" | "max" | "sum" => {
                let first = self.binary(0)?;
                self.expect(",")?;
                let second = self.enclosed()?;
                Ok(match name {
                    "min" => binary(Operator::Min, first, second),
                    "max" => binary(Operator::Max, first, second),
                    _ => Node::Sum(Box::new([first, second])),
                })
            }
            "distance" => {
                let one = keyword(self.next()?)?;
                self.expect(",")?;
                let other = keyword(self.next()?)?;
                self.expect(")").map(|()| Node::Distance(one, other))
            }
            _ => Err(unknown("function", name, ["any", "count", "distance", "floor", "max", "min", "sum"]).0),
        }
    }

    /// What follows `is` or `is not`.
    fn being(&mut self, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.take("not") { Ok(Node::Not(Box::new(read(self)?))) } else { read(self) }
    }

    fn about_the_event(&mut self, subject: &str) -> Parsed {
        if subject == "action" && self.take("has") {
            return self.name().map(Node::ActionHas);
        }
        self.expect("is")?;
        self.being(|parser| match subject {
            "save" if parser.take("death") => Ok(Node::DeathSave),
            "save" => keyword(parser.next()?).map(Node::SaveIs),
            "skill" => keyword(parser.next()?).map(Node::SkillIs),
            "action" => parser.name().map(Node::ActionIs),
            "event" => parser.name().map(Node::EventIs),
            _ => parser.name().map(Node::EffectIs),
        })
    }

    fn word(&mut self, word: &str) -> Parsed {
        match word.split('.').collect::<Vec<_>>()[..] {
            ["amount", damage_type] => keyword(damage_type).map(Node::AmountOf),
            [role, measure] => Ok(Node::Measure(keyword(role)?, keyword(measure)?)),
            [role, counter, name] => Ok(Node::Counter(keyword(role)?, keyword(counter)?, keyword(name)?)),
            [_] if Role::WORDS.contains(&word) => self.about(keyword(word)?),
            [_] if Detail::WORDS.contains(&word) => keyword(word).map(Node::Detail),
            [_] if TESTED_TAGS.contains(&word) => keyword(word).map(Node::Tag),
            [_] if State::WORDS.contains(&word) => Ok(Node::Is(Role::It, keyword(word)?)),
            [_] if Measure::WORDS.contains(&word) => Err(format!("say whose {word} it is, as in me.{word}")),
            // Only the library knows its damage types, so the file's check refuses a word that is none.
            [_] if self.takes_types => keyword(word).map(Node::Deals),
            _ => Err(unknown("word", word, Detail::WORDS.iter().chain(&["value"])).0),
        }
    }

    fn about(&mut self, role: Role) -> Parsed {
        if self.take("has") {
            return Ok(Node::Has(role, self.name()?));
        }
        if self.take("in") {
            return Ok(Node::In(role, self.name()?));
        }
        if self.take("sees") {
            return Ok(Node::Sees(role, keyword(self.next()?)?));
        }
        if !self.take("is") {
            return Err(format!("'{role}' needs 'is', 'has', 'in', 'sees', or a number such as {role}.hp"));
        }
        self.being(|parser| match parser.next()? {
            word if State::WORDS.contains(&word) => Ok(Node::Is(role, keyword(word)?)),
            word if Role::WORDS.contains(&word) => Ok(Node::IsSame(role, keyword(word)?)),
            word if Size::WORDS.contains(&word) => Ok(Node::IsSize(role, keyword(word)?)),
            word if CREATURE_TYPES.contains(&word) => Ok(Node::IsType(role, keyword(word)?)),
            word => {
                let hint = unknown("state", word, [State::WORDS, Role::WORDS, Size::WORDS, CREATURE_TYPES].concat());
                Err(format!("{hint} For a condition, an effect or a flag, write '{role} has {word}'; for wounds, '{role}.hp < {role}.max_hp'."))
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signs_bind_as_in_arithmetic() {
        let node = |text: &str| text.parse::<Expr>().unwrap().node().clone();
        assert_eq!(
            node("melee or not spell and 1 + 2 * 3 < 8"),
            node("melee or ((not spell) and ((1 + (2 * 3)) < 8))")
        );
        assert_eq!(node("Ally AND within 10 ft"), node("it is ally and (it.distance <= 10 and reachable)"));
        assert_eq!(node("me is not down"), node("not (me is down)"));
    }

    #[test]
    fn a_mistake_names_its_cause() {
        for (text, cause) in [
            ("me.hpp < 3", "Did you mean 'hp'"),
            ("target is prone", "target has prone"),
            ("hp < 3", "me.hp"),
            ("melee && weapon", "'and'"),
            ("(melee", "')' is missing"),
            ("melee weapon", "'weapon' needs"),
            ("1d6 > 3", "cannot hold dice"),
            ("", "ends too early"),
            (&"(".repeat(5000), "limit of 256"),
        ] {
            assert!(text.parse::<Expr>().is_err_and(|error| error.0.contains(cause)), "{text}");
        }
        assert!(Expr::amount("1d6 / 2").is_err() && Expr::amount("me.level * 1d6 - 1").is_ok());
    }
}
