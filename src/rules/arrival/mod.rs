//! How a creature comes onto the board, takes a stat block or a name, and leaves.

mod naming;
mod notes;
mod shapes;
mod spawn;
mod stat_block;

pub use naming::{ROOTS, assign_name, clean, close_up, reserved_words, split_number};
pub use spawn::{change_creatures, make_room_for, spawn};
pub use stat_block::{FieldSetter, apply_stat_block, equip};
