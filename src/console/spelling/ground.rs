//! The lines of requests about walls, doors, zones and measuring.

use super::{Speller, Text, spot, text};
use crate::{
    console::words::quote,
    data::schema::{DoorState, Outline, WallKind},
    session::request::ground::GroundRequest,
    units::{Feet, Id},
};

impl Speller<'_> {
    pub(super) fn ground(&self, request: &GroundRequest) -> Text {
        let of = |command: &str, name: &Id| text(command).word(Some(quote(name.as_str())));
        match request {
            GroundRequest::Wall(wall) => {
                let line = of("wall", &wall.name).word(Some(spot(wall.from))).word(Some(spot(wall.to)));
                match wall.kind {
                    WallKind::Wall => line,
                    WallKind::Half | WallKind::ThreeQuarters => line.option("cover", Some(wall.kind)),
                    kind => line.switch(kind.word(), true),
                }
            }
            GroundRequest::RemoveWall(name) => of("wall", name).switch("remove", true),
            GroundRequest::Door(name, state) => of("door", name).word(Some(match state {
                DoorState::Open => "open",
                DoorState::Closed => "unlock",
                DoorState::Locked => "lock",
            })),
            GroundRequest::Zone { name, outline, ground, damage } => match *outline {
                Outline::Sphere(centre, radius) => {
                    of("zone", name).option("sphere", Some(format!("{} {radius}", spot(centre))))
                }
                Outline::Rect(from, to) | Outline::Strip(from, to, _) => {
                    of("zone", name).option("rect", Some(format!("{} {}", spot(from), spot(to))))
                }
            }
            .switch("difficult", ground.difficult)
            .switch("obscured", ground.obscured)
            .switch("dark", ground.dark)
            .switch("light", ground.light)
            .option("pit", Some(ground.pit).filter(|depth| *depth > Feet::ZERO))
            .option(
                "damage",
                damage.as_ref().map(|part| format!("{}:{}", part.amount, part.damage_type.map_or("none", Id::as_str))),
            ),
            GroundRequest::RemoveZone(name) => of("zone", name).switch("remove", true),
            GroundRequest::Measure(from, to) => text(format!("measure {} {}", self.name(*from), self.name(*to))),
            GroundRequest::Fog { from, to, uncovers } => {
                text(if *uncovers { "fog reveal" } else { "fog cover" }).word(Some(spot(*from))).word(Some(spot(*to)))
            }
            GroundRequest::Fly { who, to, z, force } => {
                text(format!("walk {} {}", self.name(*who), spot(*to))).option("z", Some(z)).switch("force", *force)
            }
        }
    }
}
