//! Walls, cover, and the shapes and kinds of ground.

use super::formula::DamageDice;
use super::sparse;
use crate::units::{Feet, Id, Point, Ratio, Segment, keywords};

keywords! {
    #[derive(Default)]
    Cover "cover" { #[default] None = "none", Half = "half", ThreeQuarters = "three_quarters", Total = "total" }
}

impl Cover {
    /// What it adds to AC and DEX saves, and its name in the log.
    pub fn bonus(self) -> Option<(&'static str, i32)> {
        match self {
            Self::Half => Some(("half cover", 2)),
            Self::ThreeQuarters => Some(("three-quarters cover", 5)),
            Self::None | Self::Total => None,
        }
    }
}

keywords! {
    #[derive(Default)]
    WallKind "kind of wall" {
        #[default]
        Wall = "wall",
        /// A wall while it is closed.
        Door = "door",
        /// It stops all but sight.
        Window = "window",
        /// These two stop nothing, and cost 5 ft to cross.
        Half = "half",
        ThreeQuarters = "three_quarters",
        /// An arrow slit stops only movement, and gives three-quarters cover.
        Slit = "slit",
    }
}

impl WallKind {
    pub fn stops_movement(self) -> bool {
        !matches!(self, Self::Half | Self::ThreeQuarters)
    }

    pub fn stops_effects(self) -> bool {
        self.cover() == Cover::Total
    }

    pub fn stops_sight(self) -> bool {
        matches!(self, Self::Wall | Self::Door)
    }

    pub fn cover(self) -> Cover {
        match self {
            Self::Wall | Self::Door | Self::Window => Cover::Total,
            Self::Half => Cover::Half,
            Self::ThreeQuarters | Self::Slit => Cover::ThreeQuarters,
        }
    }
}

sparse! {
    /// A straight piece of wall, of any height.
    #[derive(Copy)]
    pub struct Wall {
        pub name: Id,
        pub from: Point,
        pub to: Point,
        pub kind: WallKind,
    }
}

impl Wall {
    pub fn segment(&self) -> Segment {
        Segment::new(self.from, self.to)
    }
}

keywords! {
    #[derive(Default)]
    DoorState "state of a door" { #[default] Closed = "closed", Open = "open", Locked = "locked" }
}

keywords! {
    /// The light wherever no zone says otherwise.
    #[derive(Default)]
    Light "light" { #[default] Bright = "bright", Dark = "dark" }
}

sparse! {
    /// What a zone does to movement and sight.
    #[derive(Copy)]
    pub struct Ground {
        pub difficult: bool,
        /// Fog: no sight into, out of or through it.
        pub obscured: bool,
        pub dark: bool,
        /// Neither light nor darkvision helps in it.
        pub magical_dark: bool,
        pub light: bool,
        /// How deep its floor lies.
        pub pit: Feet,
        /// Its middle line is a wall of this kind.
        pub solid: Option<WallKind>,
    }
}

sparse! {
    /// How far each of a creature's senses reaches.
    #[derive(Copy)]
    pub struct Senses {
        pub darkvision: Feet,
        pub blindsight: Feet,
        pub truesight: Feet,
    }
}

/// Where a zone lies. Its edge counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Outline {
    /// Its centre and radius.
    Sphere(Point, Feet),
    /// Opposite corners.
    Rect(Point, Point),
    /// The ends of its middle line, and how far it spreads to each side.
    Strip(Point, Point, Feet),
}

impl Outline {
    /// Whether it holds a spot that lies so far above its own height. Only a sphere has a top.
    #[inline]
    pub fn holds(self, spot: Point, above: Feet) -> bool {
        match self {
            Self::Sphere(centre, radius) => centre.distance_squared(spot) + above.squared() <= radius.squared(),
            Self::Rect(..) => {
                let [low, high] = self.corners();
                (low.x..=high.x).contains(&spot.x) && (low.y..=high.y).contains(&spot.y)
            }
            Self::Strip(from, to, spread) => {
                self.is_near([spot; 2]) && Segment::new(from, to).nearest_to(spot).within(spread, spot)
            }
        }
    }

    /// Whether the box that holds it touches another. Most things are too far off to need a closer look.
    #[inline]
    fn is_near(self, [from, to]: [Point; 2]) -> bool {
        let [low, high] = self.corners();
        low.x <= to.x && from.x <= high.x && low.y <= to.y && from.y <= high.y
    }

    pub fn meets(self, line: Segment) -> bool {
        match self {
            _ if !self.is_near(line.corners()) => false,
            Self::Sphere(centre, _) => self.holds(line.nearest_to(centre), Feet::ZERO),
            Self::Rect(..) => line.enters(self.corners()),
            Self::Strip(from, to, _) => {
                let nearest = || [line.from, line.to, line.nearest_to(from), line.nearest_to(to)];
                line.touches(Segment::new(from, to)) || nearest().into_iter().any(|spot| self.holds(spot, Feet::ZERO))
            }
        }
    }

    /// The lowest and the highest corner of the box that holds it.
    #[inline]
    pub fn corners(self) -> [Point; 2] {
        let ([low, high], spread) = match self {
            Self::Sphere(centre, radius) => ([centre; 2], radius),
            Self::Rect(from, to) => (Segment::new(from, to).corners(), Feet::ZERO),
            Self::Strip(from, to, spread) => (Segment::new(from, to).corners(), spread),
        };
        [Point { x: low.x - spread, y: low.y - spread }, Point { x: high.x + spread, y: high.y + spread }]
    }

    pub fn middle(self) -> Point {
        let [low, high] = self.corners();
        Segment::new(low, high).at(0.5)
    }

    /// The same shape with its middle at another spot.
    pub fn about(self, middle: Point) -> Self {
        let old = self.middle();
        let moved = |spot: Point| Point { x: spot.x + middle.x - old.x, y: spot.y + middle.y - old.y };
        match self {
            Self::Sphere(_, radius) => Self::Sphere(middle, radius),
            Self::Rect(from, to) => Self::Rect(moved(from), moved(to)),
            Self::Strip(from, to, spread) => Self::Strip(moved(from), moved(to), spread),
        }
    }

    /// A cube about a spot. Its far edges are left out, so that one of 20 ft holds four squares each way wherever it lies.
    pub fn cube(middle: Point, side: Feet) -> Self {
        let half = side.to_f64() / 2.0;
        Self::Rect(middle.shifted(-half, -half), middle.shifted(half - 0.001, half - 0.001))
    }
}

/// The most wall segments on one board.
pub const MAX_WALLS: usize = 100_000;

sparse! {
    /// The `map` of an encounter file.
    pub struct MapDef {
        /// An image or a Universal VTT file, relative to the encounter; or `builtin:` and a sample's id.
        pub image: String,
        /// Pixels a square. Unset, the file says, or it is guessed.
        pub square: Option<Ratio>,
        /// Pixels from the image's top left corner to that of its first whole square.
        pub offset: Option<(Ratio, Ratio)>,
    }
}

sparse! {
    /// One of the `walls` of an encounter file.
    pub struct WallDef {
        /// Its corners, in order.
        pub through: Vec<(Feet, Feet)>,
        pub kind: WallKind,
        /// Of a door.
        pub state: DoorState,
    }
}

sparse! {
    /// One of the `zones` of an encounter file. Its fields are the options of the `zone` command.
    pub struct PatchDef {
        pub sphere: Option<(Feet, Feet, Feet)>,
        pub rect: Option<((Feet, Feet), (Feet, Feet))>,
        pub difficult: bool,
        pub obscured: bool,
        pub dark: bool,
        pub light: bool,
        pub pit: Feet,
        pub damage: Option<DamageDice>,
    }
}

impl PatchDef {
    /// Unset unless the file gives exactly one shape.
    pub fn outline(&self) -> Option<Outline> {
        match (self.sphere, self.rect) {
            (Some((x, y, radius)), None) => Some(Outline::Sphere((x, y).into(), radius)),
            (None, Some((from, to))) => Some(Outline::Rect(from.into(), to.into())),
            _ => None,
        }
    }

    pub fn ground(&self) -> Ground {
        let Self { difficult, obscured, dark, light, pit, .. } = *self;
        Ground { difficult, obscured, dark, light, pit, ..Ground::default() }
    }
}
