//! What a command's line is made of: slots and options.

use super::words::plain_dashes;

/// All that reading a line needs to know of its command.
#[derive(Clone, Copy)]
pub struct Syntax {
    pub name: &'static str,
    pub usage: &'static str,
    pub slots: &'static [Slot],
    pub options: &'static [Opt],
}

impl Syntax {
    pub fn option(&self, typed: &str) -> Option<&'static Opt> {
        let name = plain_dashes(typed).to_lowercase().replace('_', "-");
        self.options.iter().find(|option| option.name == name)
    }
}

pub struct Opt {
    pub name: &'static str,
    /// Its value as help shows it: empty for a switch, in brackets when optional, ending in `...` when it may repeat.
    pub value: &'static str,
    pub slot: Slot,
    pub help: &'static str,
}

pub const fn switch(name: &'static str, help: &'static str) -> Opt {
    Opt { name, value: "", slot: Slot::Text, help }
}

pub const fn option(name: &'static str, value: &'static str, slot: Slot, help: &'static str) -> Opt {
    Opt { name, value, slot, help }
}

/// What may be typed in one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A number, dice, a label or a file: nothing to offer.
    Text,
    Words(&'static [&'static str]),
    Command,
    Name,
    Names,
    /// A creature outside combat, or one in the library.
    Recruit,
    Group,
    Party,
    /// A prepared encounter, or a paused fight.
    Encounter,
    Side,
    Type,
    /// `DICE:TYPE`.
    DiceAndType,
    /// `ABILITY:DC`.
    Save,
    /// `start:NAME` or `end:NAME`.
    TurnEdge,
    Action,
    /// What a creature is offered, or has readied.
    Reaction,
    Weapon,
    Effect,
    Condition,
    Path,
    /// The rest of the line, in which nothing is an option.
    Value,
    /// `FIELD=VALUE` pairs.
    Fields,
}
