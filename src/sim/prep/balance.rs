//! Small changes that bring a fight to the difficulty that was asked for.

use std::fmt;

use bevy::prelude::Entity;
use serde::Serialize;

use super::{Hardness, Trial};
use crate::{
    data::{
        load::stat_block,
        scale::scaled,
        schema::{Challenge, CreatureDef},
    },
    rules::{
        arena::{Phase, TurnOrder},
        creature::{Health, Identity, Position, Secrecy, read},
    },
    session::{Enlist, Recruits, Refusal, Request, Session},
    sim::{Scenario, Watch, kinds::Kin},
    units::{Amount, Feet, Id, printable_line},
};

/// One seed for all, so that the same fight gets the same advice.
const SEED: u64 = 0;
const PROPOSED: usize = 3;
/// Only so many kinds of foe are changed, the most dangerous first.
const KINDS: usize = 3;
const COUNTS: [usize; 5] = [1, 2, 3, 4, 6];
/// In percent.
const MORE_HP: [Amount; 5] = [125, 150, 200, 250, 300];
const LESS_HP: [Amount; 4] = [80, 65, 50, 35];
const RATINGS: usize = 4;

#[derive(Clone, Debug, Serialize)]
pub struct Proposals {
    pub wanted: Hardness,
    pub now: Trial,
    /// None, if it is as hard as was wanted already.
    pub proposals: Vec<Proposal>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Proposal {
    pub change: String,
    #[serde(skip)]
    pub request: Request,
    pub then: Trial,
}

/// One way to change a fight, in ever larger steps.
type Ladder = Vec<(String, Request)>;

pub fn balance(base: &Scenario, wanted: Hardness, threads: usize, watch: Watch) -> Result<Proposals, Refusal> {
    let session = &base.session();
    let is_player = |kin: &Kin| read::<Identity>(session.world(), kin.first()).is_player();
    let mut foes = Kin::all(session);
    let party = foes
        .iter()
        .find(|kin| is_player(kin))
        .ok_or_else(|| Refusal::new("There is no player to balance it for."))?
        .side;
    foes.retain(|kin| kin.side != party);
    if foes.is_empty() {
        return Err(Refusal::new("The party has no foe. Add one, or have an encounter made."));
    }
    let (.., now) = Trial::of_changes(base.clone(), Vec::new(), SEED, threads, watch)?[0];
    if now.is(wanted) {
        return Ok(Proposals { wanted, now, proposals: Vec::new() });
    }
    let (is_harder, headcount) =
        (now.loss < wanted.losses().start, foes.iter().map(|kin| kin.members.len()).sum::<usize>());
    foes.sort_by_key(|kin| std::cmp::Reverse(read::<Identity>(session.world(), kin.first()).cr));
    let mut ladders = Vec::new();
    for kin in foes.iter().take(KINDS) {
        let numbers = if is_harder { more(session, kin) } else { fewer(kin, headcount) };
        ladders.extend([numbers, toughness(session, kin, is_harder)?, rating(session, kin, is_harder)]);
    }
    let tried = Trial::of_changes(base.clone(), ladders.concat(), SEED, threads, watch)?;
    // Of each ladder, the first step that gets there, or else the one that comes nearest.
    let best_step = |ladder: &Ladder| {
        let steps = || tried.iter().filter(|(name, ..)| ladder.iter().any(|(own, _)| own == name)).enumerate();
        let nearest = || steps().min_by(|(_, one), (_, other)| wanted.miss(&one.2).total_cmp(&wanted.miss(&other.2)));
        let (step, (change, request, then)) = steps().find(|(_, step)| step.2.is(wanted)).or_else(nearest)?;
        let rank = if then.is(wanted) { step as f64 + wanted.miss(then) } else { 100.0 + wanted.miss(then) };
        Some((rank, Proposal { change: change.clone(), request: request.clone(), then: *then }))
    };
    let mut ranked: Vec<_> = ladders.iter().filter_map(best_step).collect();
    ranked.sort_by(|one, other| one.0.total_cmp(&other.0));
    Ok(Proposals { wanted, now, proposals: ranked.into_iter().take(PROPOSED).map(|(_, proposal)| proposal).collect() })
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

fn more(session: &Session, kin: &Kin) -> Ladder {
    let Some(creature) = stat_block_of(session, kin) else { return Vec::new() };
    let size = creature.size.squares();
    // In a row behind the first of them.
    let one = |index: usize| {
        enlist(session, creature.id, kin.first(), [size, size * index.div_ceil(2) as i64 * [-1, 1][index % 2]])
    };
    COUNTS.map(|count| (format!("{count} more {}", kin.name), in_combat(session, (0..count).map(one).collect()))).into()
}

fn fewer(kin: &Kin, headcount: usize) -> Ladder {
    let counts = COUNTS.into_iter().filter(|count| *count <= kin.members.len() && *count < headcount);
    counts
        .map(|count| {
            (format!("{count} {} fewer", kin.name), Request::Delete(kin.ids().split_off(kin.members.len() - count)))
        })
        .collect()
}

fn toughness(session: &Session, kin: &Kin, is_harder: bool) -> Result<Ladder, Refusal> {
    let now = session.world().get::<Health>(kin.first()).map_or(1, Health::max);
    let step =
        |hp: Amount| Ok((format!("{} with {hp} HP, not {now}", kin.name), kin.set(session, "max_hp", hp.to_string())?));
    let shares = if is_harder { &MORE_HP[..] } else { &LESS_HP };
    let mut steps: Vec<_> = shares.iter().map(|percent| (now * percent / 100).max(1)).filter(|hp| *hp != now).collect();
    steps.dedup();
    steps.into_iter().map(step).collect()
}

/// One of them gives its place to the same monster at another rating.
fn rating(session: &Session, kin: &Kin, is_harder: bool) -> Ladder {
    let Some((creature, now)) = stat_block_of(session, kin).and_then(|own| Some((own, own.cr?))) else {
        return Vec::new();
    };
    let ratings: Vec<_> = match is_harder {
        true => Challenge::all().filter(|cr| *cr > now && cr.whole() >= 1).collect(),
        false => Challenge::all().rev().filter(|cr| *cr < now).collect(),
    };
    let step = |cr: Challenge| {
        let scaled = scaled(creature, cr, 1.0)?;
        let arrival = in_combat(session, vec![enlist(session, scaled.id, kin.first(), [0, 0])]);
        let requests = vec![Request::Define(Box::new(scaled)), arrival, Request::Delete(vec![kin.members[0].0])];
        Some((
            format!("{}{} at CR {cr}, not {now}", if kin.members.len() > 1 { "one " } else { "" }, kin.name),
            Request::Batch(requests),
        ))
    };
    ratings.into_iter().take(RATINGS).filter_map(step).collect()
}

impl fmt::Display for Proposals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "As it stands, {}.", self.now)?;
        for (number, Proposal { change, then, .. }) in (1..).zip(&self.proposals) {
            writeln!(out, "{number}. {} makes it {then}.", printable_line(change))?;
        }
        if self.now.is(self.wanted) {
            writeln!(out, "It needs no change.")?;
        } else if !self.proposals.iter().any(|proposal| proposal.then.is(self.wanted)) {
            writeln!(out, "No small change makes it {}. Take one of these, and ask again.", self.wanted)?;
        }
        Ok(())
    }
}
