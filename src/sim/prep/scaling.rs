//! A monster at another challenge rating, with its HP tuned until it holds its own against monsters of that rating.

use std::{fmt, sync::Arc};

use super::{Band, hardness::MAX_ROUNDS};
use crate::{
    data::{
        scale::{doublings, scaled},
        schema::{Challenge, CreatureDef},
    },
    rules::{
        arena::{Phase, TurnOrder},
        creature::{FOES, Roster},
    },
    session::{Refusal, Request, Session},
    sim::{Design, Report, Scenario, Study, Watch, words::percent},
    units::{Id, printable_line},
};

const SEED: u64 = 0;
/// Peers differ far more than the fights against any one of them do.
const PEERS: usize = 30;
const FIGHTS: u64 = 8;
/// Each step of the search multiplies or divides the HP by one of these. Together they stay well short of a doubling.
const STEPS: [f64; 2] = [1.15, 1.08];
const CLOSE_ENOUGH: f64 = 0.07;
/// A score that is further off than this is worth a warning.
const FAR_OFF: f64 = 0.2;

#[derive(Clone, Debug)]
pub struct Scaled {
    pub creature: CreatureDef,
    /// The share of its duels that it wins against others of its new rating, a draw counting half.
    pub score: f64,
    /// The same for the monster as it was, against its own peers. The search keeps to it.
    pub former_score: f64,
}

pub fn scale(
    base: &Scenario,
    creature: &CreatureDef,
    to: Challenge,
    threads: usize,
    watch: Watch,
) -> Result<Scaled, Refusal> {
    let unrated = || Refusal::new(format!("{} has no challenge rating to scale from.", creature.name));
    let mut empty = base.session();
    let everyone: Vec<_> = empty.of_arena::<Roster>().members().iter().map(|(id, _)| *id).collect();
    if !everyone.is_empty() {
        empty.execute_quietly(Request::Delete(everyone))?;
    }
    let from = creature.cr.ok_or_else(unrated)?;
    let former_score = duels(&empty, creature, from, threads, watch)?;
    let attempt = |cr: Challenge, toughness: f64| {
        let made = scaled(creature, cr, toughness).ok_or_else(unrated)?;
        Ok(Scaled { score: duels(&empty, &made, cr, threads, watch)?, creature: made, former_score })
    };
    // It is tuned where an ordinary monster's HP have doubled or halved, and between those by proportion. Tuned at each
    // rating, the quirks of that one's peers could give it more HP than it gets at the next.
    let tuned = |anchor: f64| {
        let gap = |cr: &Challenge| (doublings(from, *cr) - anchor).abs();
        let nearest = Challenge::all().min_by(|one, other| gap(one).total_cmp(&gap(other)));
        nearest.filter(|cr| *cr != from).map_or(Ok(1.0), |cr| best_toughness(|toughness| attempt(cr, toughness)))
    };
    let place = doublings(from, to);
    let (lower, share) = (tuned(place.floor())?, place - place.floor());
    attempt(to, if share > 0.0 { lower + share * (tuned(place.ceil())? - lower) } else { lower })
}

/// The multiplier of its HP with which it comes nearest to its former score.
fn best_toughness(attempt: impl Fn(f64) -> Result<Scaled, Refusal>) -> Result<f64, Refusal> {
    let (mut toughness, mut best) = (1.0, (f64::INFINITY, 1.0));
    for step in STEPS.into_iter().chain([1.0]) {
        let lead = attempt(toughness)?.lead();
        best = if lead.abs() < best.0 { (lead.abs(), toughness) } else { best };
        if lead.abs() <= CLOSE_ENOUGH {
            break;
        }
        toughness *= if lead < 0.0 { step } else { 1.0 / step };
    }
    Ok(best.1)
}

impl Scaled {
    /// How much better it does among its new peers than among its old.
    fn lead(&self) -> f64 {
        self.score - self.former_score
    }
}

/// Its score against the monsters of the three ratings nearest to `cr`, one at a time, on a board that is empty. Those of one
/// rating alone may all share a defence, as the elementals do.
pub fn duels(
    empty: &Session,
    creature: &CreatureDef,
    cr: Challenge,
    threads: usize,
    watch: Watch,
) -> Result<f64, Refusal> {
    let mut peers = Band::recruits(empty, None);
    peers.retain(|peer| peer.id != creature.id);
    let rank = |cr: Challenge| Challenge::all().take_while(|lower| *lower < cr).count();
    let gap = |peer: &Arc<CreatureDef>| peer.cr.map_or(usize::MAX, |own| rank(own).abs_diff(rank(cr)));
    let widest = peers.iter().map(gap).min().unwrap_or_default().max(1);
    peers.retain(|peer| gap(peer) <= widest);
    peers.sort_by_key(|peer| peer.cr);
    let (own, mut session) = (Id::new("own"), Scenario::of(empty).session());
    session.execute_quietly(Request::Define(Box::new(creature.clone())))?;
    let start = (session.of_arena::<TurnOrder>().phase == Phase::Idle).then_some(Request::Start);
    session.execute_quietly(Request::Batch(
        start.into_iter().chain(Band(vec![(Arc::new(creature.clone()), 1)]).arrival(own)).collect(),
    ))?;
    let duel = |peer: &Arc<CreatureDef>| {
        (
            peer.name.clone(),
            Request::Batch(Band(vec![(peer.clone(), 1)]).arrival(FOES).chain([Request::Arrange]).collect()),
        )
    };
    let changes = peers.iter().step_by(peers.len().div_ceil(PEERS).max(1)).map(duel).collect();
    let design = Design { max_rounds: MAX_ROUNDS, ..Design::new(SEED, FIGHTS) };
    let report =
        Report::of(&Study::of_changes(Scenario::of(&session), design, changes)?.run(threads, watch, |_| {})?);
    let duels = report
        .variants
        .get(1..)
        .filter(|duels| !duels.is_empty() && !report.interrupted)
        .ok_or_else(|| Refusal::new("No duel was fought."))?;
    let points: u64 = duels.iter().map(|duel| 2 * duel.side(own.as_str()).wins + duel.draws).sum();
    Ok(points as f64 / (2 * FIGHTS * duels.len() as u64) as f64)
}

impl fmt::Display for Scaled {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let CreatureDef { name, ac, max_hp, .. } = &self.creature;
        let [score, former] = [self.score, self.former_score].map(|score| percent(score, 0));
        let (name, ac, hp) = (printable_line(name), ac.unwrap_or(10), max_hp.unwrap_or_default());
        write!(
            out,
            "{name} has AC {ac} and {hp} HP. It wins {score} of its duels with monsters near its rating; the original wins {former} of its own."
        )?;
        let off = if self.lead().abs() > FAR_OFF { self.lead() } else { self.score - 0.5 };
        if self.lead().abs() > FAR_OFF || off.abs() > 2.0 * FAR_OFF {
            let side = if off > 0.0 { "stronger" } else { "weaker" };
            write!(
                out,
                " So it is much {side} than its rating. Only its numbers are scaled; the rest wants changing by hand."
            )?;
        }
        Ok(())
    }
}
