//! Finding places on the board for those who were given none.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;

use super::context::Context;
use crate::{
    data::schema::Kind,
    rules::{
        arena::{Rules, TurnOrder},
        creature::{Door, FOES, Health, Identity, Initiative, PARTY, Position, Roster, Secrecy},
    },
    session::reply::Done,
    units::{Degrees, Feet, Id, Point, fold},
};

pub fn gives_position<'a>(mut paths: impl Iterator<Item = &'a str>) -> bool {
    paths.any(|path| matches!(fold(path).as_str(), "x" | "y"))
}

/// Under `rules.auto_place`, gives each newcomer the free square nearest to its side.
pub fn find_squares(cx: &mut Context, newcomers: &[Entity]) {
    if !cx.of_arena::<Rules>().auto_place {
        return;
    }
    // A square that was passed over would show the players where someone unseen stands, so the unseen give way.
    let (mut secret, seen): (Vec<_>, Vec<_>) = newcomers.iter().partition(|who| is_secret(cx, **who));
    let claimed = place(cx, &seen, false);
    let fresh: BTreeSet<_> = newcomers.iter().copied().collect();
    let stands_there = |who: &Entity| footprint_of(cx, *who).any(|square| claimed.contains(&square));
    let others = cx.of_arena::<Roster>().entities().filter(|who| is_secret(cx, *who) && !fresh.contains(who));
    secret.extend(others.filter(stands_there));
    place(cx, &secret, true);
}

fn is_secret(cx: &Context, who: Entity) -> bool {
    *cx.of::<Secrecy>(who) != Secrecy::Visible
}

fn square(spot: Point) -> [i64; 2] {
    [spot.x, spot.y].map(|feet| (feet.to_f64() / 5.0).round() as i64)
}

/// On a grid a position is a corner of the body, and otherwise its middle.
fn footprint([x, y]: [i64; 2], size: i64, has_grid: bool) -> impl Iterator<Item = [i64; 2]> {
    let (first, last) = if has_grid { (0, size - 1) } else { (-(size / 2), size / 2) };
    (first..=last).flat_map(move |dx| (first..=last).map(move |dy| [x + dx, y + dy]))
}

fn footprint_of(cx: &Context, who: Entity) -> impl Iterator<Item = [i64; 2]> {
    let size = cx.of::<Identity>(who).size.squares();
    footprint(square(cx.of::<Position>(who).spot), size, cx.of_arena::<Rules>().has_grid())
}

/// Returns the squares that it gave out.
fn place(cx: &mut Context, newcomers: &[Entity], minds_secrets: bool) -> BTreeSet<[i64; 2]> {
    let mut claimed = BTreeSet::new();
    if newcomers.is_empty() {
        return claimed;
    }
    let has_grid = cx.of_arena::<Rules>().has_grid();
    let footprint = |at, size| footprint(at, size, has_grid);
    let fresh: BTreeSet<_> = newcomers.iter().collect();
    let mut taken = BTreeSet::new();
    // By side: where it gathers, and how far out the search for squares has come.
    let mut camps: BTreeMap<Id, ([i64; 2], i64)> = BTreeMap::new();
    for who in
        cx.of_arena::<Roster>().entities().filter(|who| !fresh.contains(who) && (minds_secrets || !is_secret(cx, *who)))
    {
        let (at, identity) = (square(cx.of::<Position>(who).spot), cx.of::<Identity>(who));
        taken.extend(footprint(at, identity.size.squares()));
        camps.entry(identity.side()).or_insert((at, 0));
    }
    let mut crowds = BTreeMap::new();
    for &who in newcomers {
        let (side, size) = (cx.of::<Identity>(who).side(), cx.of::<Identity>(who).size.squares());
        let column = match side {
            _ if side == PARTY => -3,
            _ if side == FOES => 3,
            _ => [-3, 3].get(camps.len()).copied().unwrap_or(6 * camps.len() as i64 - 3),
        };
        // Several who were given one spot gather about that spot.
        let given = Some(square(cx.of::<Position>(who).spot)).filter(|at| *at != [0, 0] && taken.contains(at));
        let ([x, y], ring) = match given {
            Some(at) => crowds.entry(at).or_insert((at, 0)),
            None => camps.entry(side).or_insert(([column, 0], 0)),
        };
        // Every other square, so that the names under the tokens stay readable.
        let at = loop {
            let reach = *ring;
            let columns = (0..=reach).flat_map(|step| [step, -step]).map(|step| step * if *x < 0 { -1 } else { 1 });
            let edge = columns.flat_map(|dx| {
                (0..=reach)
                    .flat_map(|step| [step, -step])
                    .skip(if dx.abs() == reach { 0 } else { 2 * reach as usize })
                    .map(move |dy| (dx, dy))
            });
            match edge
                .map(|(dx, dy)| [*x + 2 * dx, *y + 2 * dy])
                .find(|at| footprint(*at, size).all(|square| !taken.contains(&square)))
            {
                Some(at) => break at,
                None => *ring += 1,
            }
        };
        taken.extend(footprint(at, size));
        claimed.extend(footprint(at, size));
        let (facing, z) = (Degrees::new(if at[0] > 0 { 180 } else { 0 }), cx.of::<Position>(who).z);
        let facing = Some(cx.of::<Position>(who).facing).filter(|own| *own != default()).unwrap_or(facing);
        cx.world.entity_mut(who).insert(Position { spot: Point::new(5 * at[0], 5 * at[1]), facing, z });
        cx.world.resource_mut::<crate::rules::creature::Changes>().touch(who);
    }
    claimed
}

/// Lines the sides up 30 feet apart, facing one another.
pub fn arrange(cx: &mut Context) -> Done {
    let anyone = cx.of_arena::<TurnOrder>().seats.is_empty();
    let has_grid = cx.of_arena::<Rules>().has_grid();
    let mut sides: Vec<(Id, Vec<Entity>)> = Vec::new();
    // The unseen go last and count for no centre, so that they leave no gap on the players' board.
    let is_unseen = |cx: &Context, who| *cx.of::<Secrecy>(who) == Secrecy::Unseen;
    let mut everyone: Vec<_> = cx.of_arena::<Roster>().entities().collect();
    everyone.sort_by_key(|who| is_unseen(cx, *who));
    for who in everyone {
        let is_fixture = cx.world.get::<Door>(who).is_some()
            || (cx.world.get::<Health>(who).is_none() && cx.of::<Identity>(who).kind == Kind::Lair);
        if !is_fixture && (anyone || cx.of::<Initiative>(who).in_combat()) {
            let side = cx.of::<Identity>(who).side();
            match sides.iter_mut().find(|(own, _)| *own == side) {
                Some((_, members)) => members.push(who),
                None => sides.push((side, vec![who])),
            }
        }
    }
    for (column, (_, members)) in (0..).zip(&sides) {
        let sizes: Vec<_> = members.iter().map(|who| cx.of::<Identity>(*who).size.squares()).collect();
        let seen = members.partition_point(|who| !is_unseen(cx, *who));
        let mut edge = -(sizes[..seen].iter().sum::<i64>() / 2);
        for (who, size) in members.iter().zip(sizes) {
            let spot =
                Point { x: Feet::new(30 * column), y: Feet::new(5 * (edge + if has_grid { 0 } else { size / 2 })) };
            cx.world.entity_mut(*who).insert(Position {
                spot,
                facing: Degrees::new(if column == 0 { 0 } else { 180 }),
                z: Feet::ZERO,
            });
            edge += size;
        }
    }
    cx.say("The sides are lined up 30 feet apart.")
}
