//! A monster at another challenge rating, with its HP tuned until it holds its own against monsters of that rating.

use std::{fmt, sync::Arc};

use super::{Band, hardness::MAX_ROUNDS};
use crate::{
    data::{
        scale::scaled,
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
/// Each step of the search multiplies or divides the HP by one of these. With wider ones, the quirks of one rating's peers
/// would give a monster more HP than it gets at the next.
const STEPS: [f64; 2] = [1.15, 1.08];
const CLOSE_ENOUGH: f64 = 0.07;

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
    let former_score = duels(&empty, creature, creature.cr.ok_or_else(unrated)?, threads, watch)?;
    let (mut toughness, mut tried) = (1.0, Vec::new());
    for step in STEPS.into_iter().chain([1.0]) {
        let made = scaled(creature, to, toughness).ok_or_else(unrated)?;
        let score = duels(&empty, &made, to, threads, watch)?;
        tried.push(Scaled { creature: made, score, former_score });
        if (score - former_score).abs() <= CLOSE_ENOUGH || Some(to) == creature.cr {
            break;
        }
        toughness *= if score < former_score { step } else { 1.0 / step };
    }
    tried
        .into_iter()
        .min_by(|one, other| (one.score - former_score).abs().total_cmp(&(other.score - former_score).abs()))
        .ok_or_else(unrated)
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
        )
    }
}
