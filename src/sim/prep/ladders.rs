//! The ways to make a fight harder or easier, each in ever larger steps.

use bevy::prelude::Entity;

use crate::{
    data::{
        load::stat_block,
        schema::{Challenge, CreatureDef},
    },
    rules::{
        arena::{Phase, TurnOrder},
        creature::{Health, Identity, Position, Secrecy, read},
    },
    session::{Enlist, Recruits, Refusal, Request, Session},
    sim::kinds::Kin,
    units::{Amount, Feet, Id},
};

const COUNTS: [usize; 5] = [1, 2, 3, 4, 6];
/// In percent.
const MORE_HP: [Amount; 5] = [125, 150, 200, 250, 300];
const LESS_HP: [Amount; 4] = [80, 65, 50, 35];
const RATINGS: usize = 4;

/// What a ladder changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lever {
    Numbers,
    Toughness,
    Rating,
}

type Steps = Vec<(String, Request)>;

pub struct Ladder {
    pub lever: Lever,
    pub steps: Steps,
}

/// Those for so many kinds of foe, the most dangerous first.
pub fn ladders(session: &Session, party: Id, is_harder: bool, kinds: usize) -> Result<Vec<Ladder>, Refusal> {
    let mut foes = Kin::all(session);
    foes.retain(|kin| kin.side != party);
    foes.sort_by_key(|kin| std::cmp::Reverse(read::<Identity>(session.world(), kin.first()).cr));
    let (headcount, mut all) = (foes.iter().map(|kin| kin.members.len()).sum(), Vec::<Ladder>::new());
    for kin in foes.iter().take(kinds) {
        let numbers = if is_harder { more(session, kin) } else { fewer(kin, headcount) };
        let ways = [
            (Lever::Numbers, numbers),
            (Lever::Toughness, toughness(session, kin, is_harder)?),
            (Lever::Rating, rating(session, kin, is_harder)),
        ];
        for (lever, steps) in ways {
            // A chief and its band may have one stat block.
            let first = |steps: &Steps| steps.first().map(|(change, _)| change.clone());
            if all.iter().all(|other| first(&other.steps) != first(&steps)) {
                all.push(Ladder { lever, steps });
            }
        }
    }
    Ok(all)
}

fn stat_block_of<'a>(session: &'a Session, kin: &Kin) -> Option<&'a CreatureDef> {
    Some(stat_block(session.defs(), read::<Identity>(session.world(), kin.first()).origin?)?)
}

/// Brings in a stat block on the side of `like`, this many squares from it.
fn enlist(session: &Session, id: Id, like: Entity, squares: [i64; 2]) -> Request {
    let (world, [right, down]) = (session.world(), squares.map(|squares| Feet::new(5 * squares)));
    let (spot, side) = (read::<Position>(world, like).spot, read::<Identity>(world, like).side());
    let fields = [("side", side.to_string()), ("x", (spot.x + right).to_string()), ("y", (spot.y + down).to_string())];
    let (fields, secrecy) =
        (fields.map(|(path, value)| (path.into(), value)).into(), Some(*read::<Secrecy>(world, like)));
    Request::Add(Enlist { fields, secrecy, ..Enlist::new(Recruits::Library { id, count: 1 }) })
}

/// `add` puts newcomers in the order, and whoever is not in it would then be left out of the fight.
pub fn in_combat(session: &Session, mut arrivals: Vec<Request>) -> Request {
    let order = session.of_arena::<TurnOrder>();
    let start = (order.phase == Phase::Idle).then_some(Request::Start);
    let everyone = order.seats.is_empty().then(|| Request::Add(Enlist::new(Recruits::Everyone)));
    arrivals.splice(..0, start.into_iter().chain(everyone));
    Request::Batch(arrivals)
}

fn more(session: &Session, kin: &Kin) -> Steps {
    let Some(creature) = stat_block_of(session, kin) else { return Vec::new() };
    let size = creature.size.squares();
    // In a row behind the first of them.
    let one = |index: usize| {
        enlist(session, creature.id, kin.first(), [size, size * index.div_ceil(2) as i64 * [-1, 1][index % 2]])
    };
    COUNTS
        .map(|count| (format!("{count} more {}", creature.name), in_combat(session, (0..count).map(one).collect())))
        .into()
}

fn fewer(kin: &Kin, headcount: usize) -> Steps {
    let counts = COUNTS.into_iter().filter(|count| *count <= kin.members.len() && *count < headcount);
    counts
        .map(|count| {
            (format!("{count} {} fewer", kin.name), Request::Delete(kin.ids().split_off(kin.members.len() - count)))
        })
        .collect()
}

fn toughness(session: &Session, kin: &Kin, is_harder: bool) -> Result<Steps, Refusal> {
    let now = session.world().get::<Health>(kin.first()).map_or(1, Health::max);
    let step =
        |hp: Amount| Ok((format!("{} with {hp} HP, not {now}", kin.name), kin.set(session, "max_hp", hp.to_string())?));
    let shares = if is_harder { &MORE_HP[..] } else { &LESS_HP };
    let mut steps: Vec<_> = shares.iter().map(|percent| (now * percent / 100).max(1)).filter(|hp| *hp != now).collect();
    steps.dedup();
    steps.into_iter().map(step).collect()
}

/// One of them gets another rating.
fn rating(session: &Session, kin: &Kin, is_harder: bool) -> Steps {
    let Some(now) = read::<Identity>(session.world(), kin.first()).cr else { return Vec::new() };
    let ratings: Vec<_> = match is_harder {
        true => Challenge::all().filter(|cr| *cr > now && cr.whole() >= 1).collect(),
        false => Challenge::all().rev().filter(|cr| *cr < now).collect(),
    };
    let one = if kin.members.len() > 1 { "one " } else { "" };
    let step = |cr| (format!("{one}{} at CR {cr}, not {now}", kin.name), Request::Scale(vec![kin.members[0].0], cr));
    ratings.into_iter().take(RATINGS).map(step).collect()
}
