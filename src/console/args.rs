//! A command's arguments: the words before its options, the options, and `FIELD=VALUE` pairs.

use std::{ops::Range, path::PathBuf, str::FromStr};

use super::{
    names,
    path::field_name,
    syntax::{Opt, Slot, Syntax},
    words::{self, find_bare, option_name, plain_dashes, split_bare, unquote, words},
};
use crate::{
    data::schema::Ability,
    session::{Refusal, Session, Setting, Source},
    units::{Amount, CreatureId, ParseError, Point, fold, parse_amount, unknown},
};

#[derive(Clone)]
pub struct Args<'a> {
    pub session: &'a Session,
    pub command: Syntax,
    /// Everything before the first option or pair.
    pub head: &'a str,
    options: Vec<(&'static Opt, &'a str)>,
    pub fields: Vec<Setting>,
}

/// The head, an option or a pair, with the words that follow it.
pub struct Clause<'a> {
    pub lead: Lead<'a>,
    pub value: Range<usize>,
}

pub enum Lead<'a> {
    Head,
    Option(&'a str),
    Field(&'a str),
}

/// Cuts `text` before each option and pair. The first clause is always the head.
pub fn clauses<'a>(command: Syntax, text: &'a str) -> Vec<Clause<'a>> {
    let mut clauses = vec![Clause { lead: Lead::Head, value: 0..text.len() }];
    if command.slots.contains(&Slot::Value) {
        return clauses;
    }
    for word in words(text) {
        let equals = find_bare(word.text, '=');
        let key = &word.text[..equals.unwrap_or(word.text.len())];
        let lead = match option_name(key) {
            Some(name) => Lead::Option(name),
            None if equals.is_some() && command.slots.contains(&Slot::Fields) => Lead::Field(key),
            None => continue,
        };
        if let Some(last) = clauses.last_mut() {
            last.value.end = word.start;
        }
        clauses.push(Clause { lead, value: equals.map_or(word.end(), |at| word.start + at + 1)..text.len() });
    }
    clauses
}

impl<'a> Args<'a> {
    pub fn new(session: &'a Session, command: Syntax, text: &'a str) -> Result<Self, Refusal> {
        let mut args = Self { session, command, head: "", options: Vec::new(), fields: Vec::new() };
        for Clause { lead, value } in clauses(command, text) {
            let value = text[value].trim();
            match lead {
                Lead::Head => args.head = value,
                Lead::Option(name) => args.take_option(name, value)?,
                Lead::Field("") => {
                    return Err(args.misuse("Write FIELD=VALUE with no spaces, and put a name that holds = in quotes"));
                }
                Lead::Field(field) => args.fields.push((field_name(field), words::value(value))),
            }
        }
        if command.slots.is_empty() && !args.head.is_empty() {
            return Err(args.misuse(&format!("{} takes no '{}'", command.name, args.head)));
        }
        Ok(args)
    }

    fn take_option(&mut self, name: &str, value: &'a str) -> Result<(), Refusal> {
        let Some(option) = self.command.option(name) else {
            let known = self.command.options.iter().map(|option| format!("--{}", option.name));
            let hint = unknown("option", &format!("--{name}"), known);
            return Err(Refusal::new(format!("{hint} Usage: {}", self.command.usage)));
        };
        let name = option.name;
        if option.value.is_empty() && !value.is_empty() {
            return Err(self.misuse(&format!("--{name} takes no value, and names and amounts come before options")));
        }
        if value.is_empty() && !option.value.is_empty() && !option.value.starts_with('[') {
            return Err(Refusal::new(format!("--{name} needs a value: --{name} {}", option.value)));
        }
        if !option.value.is_empty() && !option.value.ends_with("...") && self.has(name) {
            return Err(Refusal::new(format!("--{name} is given twice.")));
        }
        self.options.push((option, value));
        Ok(())
    }

    /// A refusal that ends with the command's usage.
    pub fn misuse(&self, problem: &str) -> Refusal {
        Refusal::new(format!("{problem}. Usage: {}", self.command.usage))
    }

    pub fn missing(&self, what: &str) -> Refusal {
        self.misuse(&format!("{} needs {what}", self.command.name))
    }

    pub fn has(&self, name: &str) -> bool {
        self.all(name).next().is_some()
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &'a str> {
        self.options.iter().filter(move |(option, _)| option.name == name).map(|(_, value)| *value)
    }

    /// An option's value, read by `read`.
    pub fn option<T>(
        &self,
        name: &str,
        read: impl FnOnce(&'a str) -> Result<T, Refusal>,
    ) -> Result<Option<T>, Refusal> {
        self.all(name).next().map(read).transpose()
    }

    /// The one of these options that was given, if any.
    pub fn one_of<'n>(&self, names: &[&'n str]) -> Result<Option<(&'n str, &'a str)>, Refusal> {
        let mut given = names.iter().filter_map(|name| Some((*name, self.all(name).next()?)));
        match (given.next(), given.next()) {
            (Some((first, _)), Some((second, _))) => {
                Err(Refusal::new(format!("--{first} and --{second} do not go together.")))
            }
            (only, _) => Ok(only),
        }
    }

    /// Refuses any of `options` when `needed` is not given.
    pub fn only_with(&self, needed: &str, options: &[&str]) -> Result<(), Refusal> {
        match options.iter().find(|option| self.has(option)) {
            Some(option) if !self.has(needed) => Err(Refusal::new(format!("--{option} goes with --{needed}."))),
            _ => Ok(()),
        }
    }

    /// Refuses any other option beside this one.
    pub fn alone(&self, name: &str) -> Result<(), Refusal> {
        self.options.iter().try_for_each(|(other, _)| {
            if other.name == name { Ok(()) } else { self.one_of(&[name, other.name]).map(drop) }
        })
    }

    pub fn required(&self, what: &str) -> Result<&'a str, Refusal> {
        if self.head.is_empty() { Err(self.missing(what)) } else { Ok(self.head) }
    }

    /// The head as one creature.
    pub fn name(&self) -> Result<CreatureId, Refusal> {
        names::one(self.session, self.required("a name")?)
    }

    /// The head as a list of creatures.
    pub fn names(&self) -> Result<Vec<CreatureId>, Refusal> {
        names::many(self.session, self.required("a name")?)
    }

    /// Who `--by` names.
    pub fn by(&self) -> Result<Source, Refusal> {
        Ok(self.option("by", |name| names::source(self.session, name))?.unwrap_or_default())
    }

    /// Who `--passed` names.
    pub fn passed(&self) -> Result<Option<Vec<CreatureId>>, Refusal> {
        self.option("passed", |list| names::living_or_none(self.session, list))
    }

    /// The head, read by `read`, if there is one.
    pub fn optional<T>(&self, read: impl FnOnce(&'a str) -> Result<T, Refusal>) -> Result<Option<T>, Refusal> {
        Some(self.head).filter(|head| !head.is_empty()).map(read).transpose()
    }

    /// Takes a required number off the right of `text`, which must hold something before it.
    pub fn last_number(&self, text: &'a str, what: &str) -> Result<(&'a str, &'a str), Refusal> {
        match words::split_last(text) {
            ("", _) => Err(self.missing(what)),
            (_, last) if !last.contains(|c: char| c.is_ascii_digit()) => {
                Err(self.misuse(&format!("{} needs {what}, and '{last}' is not a number", self.command.name)))
            }
            split => Ok(split),
        }
    }

    /// The head as a file's path, with its spaces and dashes as typed. `~` is the user's home folder.
    pub fn file(&self) -> Result<PathBuf, Refusal> {
        match unquote(self.head) {
            path if path.is_empty() => Err(self.missing("a file")),
            path => Ok(shellexpand::tilde(&path).into_owned().into()),
        }
    }
}

pub fn parsed<T: FromStr<Err = ParseError>>(text: &str) -> Result<T, Refusal> {
    Ok(plain_dashes(&unquote(text)).parse()?)
}

pub fn whole(text: &str) -> Result<Amount, Refusal> {
    Ok(parse_amount(&plain_dashes(&unquote(text)))?)
}

/// An initiative, a DC or a roll's total.
pub fn score(text: &str) -> Result<i32, Refusal> {
    // The limit on amounts is within an `i32`.
    whole(text).map(|number| number as i32)
}

/// A count or a die's face.
pub fn positive(text: &str) -> Result<u32, Refusal> {
    match u32::try_from(whole(text)?) {
        Ok(number) if number > 0 => Ok(number),
        _ => Err(Refusal::new(format!("The number must be 1 or more, not {text}."))),
    }
}

/// `10 -5`, or `10, -5`.
pub fn point(text: &str) -> Result<Point, Refusal> {
    match text.replace(',', " ").split_whitespace().collect::<Vec<_>>()[..] {
        [x, y] => Ok(Point { x: parsed(x)?, y: parsed(y)? }),
        _ => Err(Refusal::new("A spot is two numbers of feet, X and Y, such as 10 -5.")),
    }
}

/// `NAME X Y`, or `NAME X,Y`.
pub fn name_and_spot(args: &Args) -> Result<(CreatureId, Point), Refusal> {
    const WHAT: &str = "a name, X and Y";
    let (mut name, last) = args.last_number(args.head, WHAT)?;
    if !last.trim_matches(',').contains(',') {
        args.last_number(name, WHAT)?;
        name = words::split_last(name).0;
    }
    Ok((names::one(args.session, name)?, point(&args.head[name.len()..])?))
}

/// `dex`, or `dexterity`.
pub fn ability(text: &str) -> Result<Ability, Refusal> {
    let typed = fold(text);
    parsed(Ability::IN_FULL.iter().find(|name| **name == typed).map_or(text, |name| &name[..3]))
}

/// `dex:15`.
pub fn save(text: &str) -> Result<(Ability, i32), Refusal> {
    let (name, dc) = split_bare(text, ':').ok_or_else(|| Refusal::new("A save is ABILITY:DC, such as dex:15."))?;
    Ok((ability(name)?, score(dc)?))
}

/// The meaning of the one of `choices` that `text` is.
pub fn choice<T: Copy>(what: &str, text: &str, choices: &[(&str, T)]) -> Result<T, Refusal> {
    let typed = fold(text);
    let found = choices.iter().find(|(word, _)| *word == typed).map(|(_, meaning)| *meaning);
    found.ok_or_else(|| unknown(what, text, choices.iter().map(|(word, _)| *word)).into())
}
