//! Distance, walls, cover, sight, areas, zones and rooms. Nothing here changes anything.

mod areas;
mod barriers;
mod cover;
mod distance;
mod rooms;
mod sight;
mod space;
mod zones;

pub use areas::{Blast, area_squares, can_be_caught, caught_by, height_aimed_at, landing_spot};
pub use barriers::{barriers, first_barrier, first_of, has_barriers, is_clear, solid_zones};
pub use cover::{
    IGNORES_COVER, cover, cover_from, flanks, has_line_of_effect, is_exposed, is_shut_off, may_have_cover,
};
pub use distance::{Standpoint, distance, distance_to_spot, gap, gap_from, is_within, is_within_from, reach_between};
pub use rooms::{Route, effort, may_pass, open_way, room_of, route, terrain_at};
pub use sight::{has_line_of_sight, is_fogged, may_hide};
pub use space::{Body, Space, is_vacant, radius, takes_room};
pub use zones::{
    crosses, floor_at, floor_under, harms, has_flag_on, is_in, outline_about, outline_holds, outline_of, zone_has,
    zone_holds,
};
