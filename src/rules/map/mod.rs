//! Distance, sight, areas, rooms and doors.

mod distance;
mod rooms;

pub use distance::{caught_by, centre_of, gap, is_in, is_within, reach_between, sees, zones_at};
pub use rooms::{Route, effort, may_pass, open_way, room_of, route, terrain_at};
