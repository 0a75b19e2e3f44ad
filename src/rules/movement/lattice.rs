//! What each step from square to square costs one creature, and the search over those steps.

use std::{cell::RefCell, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};
use pathfinding::prelude::{astar, dijkstra_reach};
use smallvec::SmallVec;

use crate::{
    data::schema::{ActionDef, Cue, DoorState, Outline, Wall, WallKind},
    rules::{
        access::Fight,
        agenda::Zone,
        arena::{Crossings, Distance, Tile},
        creature::flags,
        map::{self, Body, Space},
        modifiers::{self, Scope},
    },
    units::{Feet, Id, Point, Segment, Square, squares},
};

/// A search gives up after this many squares.
const MAX_SQUARES: usize = 250_000;

/// A square, and whether the next diagonal is a dear one.
pub type Node = (Square, bool);

/// Ordered by what matters most: half feet, then provocations, then harmful squares, then straightness.
type Price = u64;
const HALF_FOOT: Price = 1 << 40;
const PROVOCATION: Price = 1 << 30;
const HAZARD: Price = 1 << 20;
/// The autopilot walks 15 ft further to keep off a harmful square, and 5 ft to keep from provoking.
const WARINESS: [Price; 2] = [30 * HALF_FOOT, 10 * HALF_FOOT];

/// What other creatures make of a square, for a walker whose first square it is.
#[derive(Clone, Copy, Default)]
struct Crowd {
    is_taken: bool,
    is_barred: bool,
    /// A bit for each foe whose reach it lies in.
    threats: u64,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub to: Node,
    pub cost: Feet,
    pub opens: Option<Id>,
    pub provokes: u32,
    pub is_harmful: bool,
    is_diagonal: bool,
}

pub struct Lattice<'a> {
    fight: &'a Fight<'a>,
    who: Entity,
    pub space: Space,
    /// It is the autopilot, which opens doors and is wary.
    is_autopilot: bool,
    is_aloft: bool,
    flies: bool,
    is_unhindered: bool,
    meets_walls: bool,
    /// What crawling and dragging add, as multiples of a step.
    burden: i64,
    floor: Feet,
    crowd: HashMap<Square, Crowd>,
    zones: Vec<(Outline, &'a Zone, bool)>,
    conjured: Vec<Wall>,
    feared: SmallVec<[Space; 1]>,
    tile: RefCell<Option<(Square, Arc<Tile>)>>,
    limits: [Square; 2],
}

/// Those whom a creature holds, and takes along.
pub fn dragged<'a>(fight: &'a Fight<'a>, who: Entity) -> impl Iterator<Item = Entity> + 'a {
    let is_held = move |other: &Entity| {
        let effective = fight.effective(*other);
        [flags::GRAPPLED, flags::ENCLOSED]
            .into_iter()
            .any(|flag| effective.has_flag(flag) && fight.givers_of(*other, flag).any(|holder| holder == who))
    };
    fight
        .roster
        .entities()
        .take(if fight.listeners.has_holds { usize::MAX } else { 0 })
        .filter(move |other| *other != who)
        .filter(is_held)
}

/// Such a one comes along, so the walker never leaves its reach.
pub fn is_dragged(fight: &Fight, walker: Entity, other: Entity) -> bool {
    dragged(fight, walker).any(|held| held == other)
}

/// How many more times each foot costs it, for crawling and for what it drags.
pub fn burden(fight: &Fight, who: Entity) -> i64 {
    let size = |who: Entity| fight.identity(who).size as i32;
    let is_heavy = |other: Entity| size(other) + 2 > size(who) && !fight.effective(other).has_flag(flags::ENCLOSED);
    i64::from(fight.effective(who).has_flag(flags::PRONE)) + i64::from(dragged(fight, who).any(is_heavy))
}

/// What it is frightened of and can see, and so will not come nearer to.
pub fn feared<'a>(fight: &'a Fight<'a>, who: Entity) -> impl Iterator<Item = Entity> + 'a {
    fight
        .givers_of(who, flags::FRIGHTENED)
        .filter(move |other| *other != who && !fight.is_dead(*other) && modifiers::perceives(fight, who, *other))
}

impl<'a> Lattice<'a> {
    /// `z` is the height at which it moves, and the search keeps near the box about it and `goal`.
    pub fn new(fight: &'a Fight<'a>, who: Entity, z: Feet, goal: Square, is_autopilot: bool) -> Self {
        let (has_grid, effective) = (fight.rules.has_grid(), fight.effective(who));
        let whole = Space { level: squares(z), ..Space::of(fight, who) };
        let space = Space { width: if has_grid { whole.width } else { 1 }, ..whole };

        let zones = fight.zones.0.iter().map(|zone| (map::outline_of(fight, zone), zone, map::harms(fight, zone, who)));
        let zones: Vec<_> =
            zones.filter(|(_, zone, harms)| *harms || zone.ground.difficult || zone.ground.pit > Feet::ZERO).collect();
        let conjured: Vec<_> = map::solid_zones(fight).collect();
        let mut limits = [space.first; 2];
        let mut widen = |square: Square| {
            limits = [
                Square(limits[0].0.min(square.0), limits[0].1.min(square.1)),
                Square(limits[1].0.max(square.0), limits[1].1.max(square.1)),
            ];
        };
        let outlines =
            zones.iter().map(|(outline, ..)| outline.corners()).chain(conjured.iter().map(|wall| [wall.from, wall.to]));
        outlines
            .flatten()
            .map(Square::at)
            .chain(fight.walls().extent().into_iter().flatten())
            .chain([goal])
            .for_each(&mut widen);
        let crowd = if has_grid { crowd_about(fight, who, space) } else { default() };
        crowd.keys().copied().for_each(widen);
        let margin = space.width + 1;
        let floor = map::floor_under(fight, Body::of(fight, who));
        Self {
            fight,
            who,
            space,
            is_autopilot,
            is_aloft: z > floor,
            flies: Scope::of(fight, who).can_fly(),
            is_unhindered: effective.has_flag(flags::UNHINDERED),
            meets_walls: !effective.has_flag(flags::INCORPOREAL) && (!fight.walls().is_empty() || !conjured.is_empty()),
            burden: burden(fight, who),
            floor,
            crowd,
            zones,
            conjured,
            feared: feared(fight, who).map(|other| Space::of(fight, other)).collect(),
            tile: default(),
            limits: [limits[0].plus(Square(-margin, -margin)), limits[1].plus(Square(margin, margin))],
        }
    }

    /// Lets the search go this many squares further each way.
    pub fn widened(mut self, by: i32) -> Self {
        self.limits = [self.limits[0].plus(Square(-by, -by)), self.limits[1].plus(Square(by, by))];
        self
    }

    pub fn start(&self) -> Node {
        (
            self.space.first,
            self.fight.rules.distance == Distance::Alternating && self.fight.economy(self.who).odd_diagonal,
        )
    }

    fn crowd_at(&self, square: Square) -> Crowd {
        self.crowd.get(&square).copied().unwrap_or_default()
    }

    pub fn is_free(&self, square: Square) -> bool {
        !self.crowd_at(square).is_taken
    }

    fn crossings(&self, square: Square) -> Crossings {
        let (wanted, mut tile) = (Tile::of(square), self.tile.borrow_mut());
        if tile.as_ref().is_none_or(|(own, _)| *own != wanted) {
            *tile = self.fight.walls().tile(wanted).map(|found| (wanted, found));
        }
        let mut crossings = tile.as_ref().map(|(_, tile)| tile.at(square)).unwrap_or_default();
        for wall in self.conjured.iter().filter(|wall| !wall.segment().holds(square.centre())) {
            for (index, step) in Square::STEPS.into_iter().enumerate() {
                let bit = u8::from(wall.segment().touches(Segment::new(square.centre(), square.plus(step).centre())))
                    << index;
                *(if wall.kind.stops_movement() { &mut crossings.stopped } else { &mut crossings.low }) |= bit;
            }
        }
        crossings
    }

    /// The door that a step opens, unless a door stops it.
    fn through_doors(&self, from: Square, step: Square) -> Result<Option<Id>, ()> {
        let line = Segment::new(from.centre(), from.plus(step).centre());
        let mut shut = map::barriers(self.fight, line).filter(|wall| wall.kind == WallKind::Door);
        let (first, second) = (shut.next(), shut.next());
        match first.map(|door| door.name) {
            Some(door)
                if !self.is_autopilot || second.is_some() || self.fight.encounter.door(door) == DoorState::Locked =>
            {
                Err(())
            }
            door => Ok(door),
        }
    }

    /// Whether a body this wide can take a step and lie in one piece afterwards: the door that it opens for that,
    /// and whether it crosses a low wall.
    fn fits(&self, from: Square, width: i32, index: usize) -> Option<(Option<Id>, bool)> {
        let (step, mut opens, mut is_low) = (Square::STEPS[index], None, false);
        let mut pass = |square: Square, index: usize, counts: bool| {
            let (crossings, bit) = (self.crossings(square), 1 << index);
            is_low |= counts && crossings.low & bit != 0;
            if crossings.doors & bit != 0 {
                let door = self.through_doors(square, Square::STEPS[index]).ok()?;
                opens = door
                    .filter(|door| opens.is_none_or(|other| other == *door))
                    .map(Some)
                    .or(door.is_none().then_some(opens))?;
            }
            (crossings.stopped & bit == 0).then_some(())
        };
        let (to, last) = (from.plus(step), from.plus(step).plus(Square(width - 1, width - 1)));
        from.block(width).try_for_each(|square| pass(square, index, true))?;
        for square in to.block(width).filter(|_| width > 1) {
            [(square.0 < last.0, 0), (square.1 < last.1, 1)]
                .into_iter()
                .filter(|(is_inner, _)| *is_inner)
                .try_for_each(|(_, index)| pass(square, index, false))?;
        }
        Some((opens, is_low))
    }

    /// Whether a square is difficult, and whether it is harmful. Nothing, if it cannot be walked onto.
    pub fn ground(&self, square: Square) -> Option<(bool, bool)> {
        let (mut is_difficult, mut is_harmful) = (false, false);
        if !self.fight.encounter.rooms.is_empty() {
            is_difficult = map::terrain_at(self.fight, square.centre()) > 1.0;
        }
        if !self.zones.is_empty() {
            let body =
                Body { spot: square.centre(), z: Feet::new(5 * i64::from(self.space.level)), width: self.space.width };
            let mut is_over_a_pit = self.floor != Feet::ZERO;
            for (outline, zone, harms) in &self.zones {
                if map::outline_holds(self.fight, zone, *outline, body) {
                    (is_difficult, is_harmful) = (is_difficult || zone.ground.difficult, is_harmful || *harms);
                    is_over_a_pit |= zone.ground.pit > Feet::ZERO;
                } else if *harms && !self.fight.rules.has_grid() {
                    // Off the grid, a step between two spots outside it could cut its corner.
                    let corner = |x, y| Point { x: body.spot.x + Feet::new(x), y: body.spot.y + Feet::new(y) };
                    is_harmful |=
                        [2, -2].into_iter().any(|y| outline.meets(Segment::new(corner(-2, y), corner(2, -y))));
                }
            }
            if is_over_a_pit && !self.flies && map::floor_under(self.fight, body) != self.floor {
                return None;
            }
        }
        Some((is_difficult && !self.is_aloft && !self.is_unhindered, is_harmful))
    }

    pub fn steps(&self, (from, is_odd): Node) -> SmallVec<[Step; 8]> {
        let (own, rule, [low, high]) = (self.crowd_at(from), self.fight.rules.distance, self.limits);
        let has_walls = self.meets_walls;
        let crossings = if has_walls { self.crossings(from) } else { default() };
        let is_plain = |index: usize| {
            !has_walls
                || (self.space.width == 1 && (crossings.stopped | crossings.doors | crossings.low) >> index & 1 == 0)
        };
        let step = |(index, by): (usize, Square)| {
            let to = from.plus(by);
            if to.0 < low.0
                || to.0 > high.0
                || to.1 < low.1
                || to.1 > high.1
                || (self.space.width == 1 && crossings.stopped >> index & 1 != 0)
            {
                return None;
            }
            let (crowd, is_diagonal) = (self.crowd_at(to), index >= 4);
            let gap = |at: Square, other: &Space| self.space.moved_to(at).gap(*other, rule);
            if crowd.is_barred || self.feared.iter().any(|other| gap(to, other) < gap(from, other)) {
                return None;
            }
            // It can squeeze through a gap that is one size too small.
            let fitting = if is_plain(index) { Some((None, false)) } else { self.fits(from, self.space.width, index) };
            let (opens, is_low) =
                fitting.or_else(|| self.fits(from, Some(self.space.width - 1).filter(|width| *width > 0)?, index))?;
            let (is_difficult, is_harmful) = self.ground(to)?;
            let length = match rule {
                Distance::Alternating if is_diagonal && is_odd => 10,
                Distance::Straight if is_diagonal => 7,
                _ => 5,
            };
            let times = 1 + i64::from(is_difficult || crowd.is_taken) + i64::from(fitting.is_none()) + self.burden;
            Some(Step {
                to: (to, is_odd != (is_diagonal && rule == Distance::Alternating)),
                cost: Feet::new(length * times + 5 * i64::from(is_low && !self.is_aloft)),
                opens,
                provokes: (own.threats & !crowd.threats).count_ones(),
                is_harmful,
                is_diagonal,
            })
        };
        Square::STEPS.into_iter().enumerate().filter_map(step).collect()
    }

    fn price(&self, step: &Step) -> Price {
        let [for_harm, for_provoking] = if self.is_autopilot { WARINESS } else { [0; 2] };
        2 * step.cost.0.truncated() as Price * HALF_FOOT
            + Price::from(step.provokes) * (PROVOCATION + for_provoking)
            + Price::from(step.is_harmful) * (HAZARD + for_harm)
            + 2
            + Price::from(step.is_diagonal)
    }

    /// The least that it can cost to come within so many squares of a space.
    fn estimate(&self, from: Square, goal: Space, within: i32) -> Price {
        let [x, y, _] = self.space.moved_to(from).steps_to(goal).map(|steps| (steps.abs() - within).max(0) as Price);
        let (most, least) = (x.max(y), x.min(y));
        let more = match self.fight.rules.distance {
            Distance::Grid => 0,
            Distance::Alternating => 5 * (least / 2),
            Distance::Straight => 2 * least,
        };
        2 * (5 * most + more) * (1 + self.burden as Price) * HALF_FOOT + 2 * most + least
    }

    /// The cheapest steps from `start` to a square that `arrives` takes. All of those lie within so many squares of `goal`.
    pub fn search(
        &self,
        start: Node,
        goal: Space,
        within: i32,
        mut arrives: impl FnMut(Square) -> bool,
    ) -> Option<Vec<Step>> {
        let mut left = MAX_SQUARES;
        let onward = |node: &Node| {
            left = left.saturating_sub(1);
            let steps = if left > 0 { self.steps(*node) } else { default() };
            steps.into_iter().map(|step| (step.to, self.price(&step)))
        };
        let (nodes, _) = astar(&start, onward, |node| self.estimate(node.0, goal, within), |node| arrives(node.0))?;
        self.steps_between(&nodes)
    }

    /// The squares that it could end on for no more than `budget`, the cheapest first.
    pub fn within(&self, start: Node, budget: Feet) -> impl Iterator<Item = Square> {
        let onward = |node: &Node| self.steps(*node).into_iter().map(|step| (step.to, step.cost.0.truncated()));
        let reached = dijkstra_reach(&start, onward).take(MAX_SQUARES);
        reached
            .take_while(move |own| Feet::new(own.total_cost) <= budget)
            .map(|own| own.node.0)
            .filter(|square| self.is_free(*square))
    }

    fn steps_between(&self, nodes: &[Node]) -> Option<Vec<Step>> {
        nodes.windows(2).map(|pair| self.steps(pair[0]).into_iter().find(|step| step.to == pair[1])).collect()
    }
}

/// How far a creature would strike at a walker who leaves, if it would.
pub fn threat_of(fight: &Fight, other: Entity, walker: Entity) -> Option<Feet> {
    let own = fight.row(other);
    let reach = own.effective().reach?;
    let is_banned = |flag: &Id| {
        let answers = |action: &&Arc<ActionDef>| action.answers.iter().any(|answer| answer.on == Cue::LeavesReach);
        own.effective().reactions.iter().find(answers).is_some_and(|action| fight.forbids(*flag, action))
    };
    let could = !fight.are_friends(other, walker)
        && own.can_act()
        && fight.takes_part(other)
        && !own.economy().reaction
        && !own.initiative().surprised
        && !own.effective().flags.iter().any(|flag| *flag == flags::NO_REACTIONS || is_banned(flag))
        && !fight.is_charmed_by(other, walker)
        && !is_dragged(fight, walker, other);
    could.then_some(reach)
}

fn crowd_about(fight: &Fight, who: Entity, own: Space) -> HashMap<Square, Crowd> {
    let (mut crowd, mut foes) = (HashMap::<Square, Crowd>::default(), 0);
    let held: SmallVec<[Entity; 2]> = dragged(fight, who).collect();
    for other in
        fight.roster.entities().filter(|other| *other != who && map::takes_room(fight, *other) && !held.contains(other))
    {
        let (space, reach) = (Space::of(fight, other), threat_of(fight, other, who));
        let apart = (fight.identity(other).size as i32 - fight.identity(who).size as i32).abs();
        let bars = !fight.are_friends(who, other) && apart < 2 && !fight.effective(who).has_flag(flags::SLIPS_THROUGH);
        let about = reach.map_or(0, |reach| squares(reach).min(12));
        let first = space.first.plus(Square(1 - own.width - about, 1 - own.width - about));
        for square in first.up_to(space.last().plus(Square(about, about))) {
            let (there, cell) = (own.moved_to(square), crowd.entry(square).or_default());
            cell.is_taken |= there.overlaps(space);
            cell.is_barred |= bars && there.overlaps(space);
            cell.threats |=
                u64::from(reach.is_some_and(|reach| there.gap(space, fight.rules.distance) <= reach)) << (foes % 64);
        }
        foes += u32::from(reach.is_some());
    }
    crowd
}
