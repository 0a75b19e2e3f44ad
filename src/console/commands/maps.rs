use crate::console::command::Command;

pub const MAPS: &[Command] = &[];
