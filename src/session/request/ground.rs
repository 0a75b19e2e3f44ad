//! Requests about walls, doors, zones and measuring.

use serde::{Deserialize, Serialize};

use crate::{
    data::schema::{DamageDice, DoorState, Ground, Outline, Wall},
    units::{CreatureId, Feet, Id, Point},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GroundRequest {
    /// Draws a wall, in place of any of that name.
    Wall(Wall),
    RemoveWall(Id),
    Door(Id, DoorState),
    /// Lays a zone that stays, in place of any of that name.
    Zone {
        name: Id,
        outline: Outline,
        ground: Ground,
        damage: Option<DamageDice>,
    },
    RemoveZone(Id),
    Measure(CreatureId, CreatureId),
    /// Uncovers the squares between two corners for the players or, with `false`, covers them again.
    Fog {
        from: Point,
        to: Point,
        uncovers: bool,
    },
    /// A walk that ends at another height.
    Fly {
        who: CreatureId,
        to: Point,
        z: Feet,
        force: bool,
    },
}
