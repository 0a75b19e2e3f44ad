use crate::console::command::Command;

pub const ARENA: &[Command] = &[];
