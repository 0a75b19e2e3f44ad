use crate::console::command::Command;

pub const GROUND: &[Command] = &[];
