use crate::console::command::Command;

pub const TABLE: &[Command] = &[];
