//! One entry of the table of commands.

use super::{
    args::Args,
    order::Order,
    syntax::{Opt, Slot, Syntax},
};
use crate::session::Refusal;

pub struct Command {
    pub name: &'static str,
    pub usage: &'static str,
    pub summary: &'static str,
    pub examples: &'static [&'static str],
    /// What stands before the options, for completion. With no slots, nothing may.
    pub slots: &'static [Slot],
    pub options: &'static [Opt],
    pub parse: fn(&Args) -> Result<Order, Refusal>,
}

impl Command {
    pub fn syntax(&self) -> Syntax {
        Syntax { name: self.name, usage: self.usage, slots: self.slots, options: self.options }
    }
}
