//! Damage a second: one side against a dummy that never moves, strikes or falls.

use std::fmt::{self, Formatter};

use serde::Serialize;

use super::{
    engine::Engine,
    lineup::choose_side,
    report::Report,
    scenario::Scenario,
    study::{Design, Study},
    table::write_rows,
    words::fights,
};
use crate::{
    rules::arena::TurnOrder,
    session::{Enlist, Recruits, Refusal, Request},
    units::{Feet, MAX_AMOUNT, Point, Ticks},
};

const SIDE: &str = "dummy";

#[derive(Debug, Serialize)]
pub struct Practice {
    pub seed: u64,
    pub fights: u64,
    pub seconds: f64,
    pub ac: i32,
    pub creatures: Vec<Output>,
}

#[derive(Debug, Serialize)]
pub struct Output {
    pub name: String,
    pub per_second: f64,
    pub per_round: f64,
}

impl Practice {
    /// Puts a dummy with this AC where the first of the side's foes stood, and takes all of them away.
    pub fn study(base: &Scenario, design: Design, ac: i32) -> Result<Study, Refusal> {
        let cast = Engine::new(base, 1, 1).cast().clone();
        let (side, mut session) = (choose_side(&cast, design.side.as_deref())?, base.session());
        let (own, foes): (Vec<_>, Vec<_>) =
            cast.fighters.iter().partition(|fighter| cast.sides[fighter.side].as_str() == side);
        let beside = || Point { x: own[0].spot.x + Feet::new(5), ..own[0].spot };
        let spot = foes.first().map_or_else(beside, |foe| foe.spot);
        if !foes.is_empty() {
            session.execute_quietly(Request::Delete(foes.iter().map(|foe| foe.id).collect()))?;
        }
        let numbers = [
            ("max_hp", MAX_AMOUNT.to_string()),
            ("ac", ac.to_string()),
            ("x", spot.x.to_string()),
            ("y", spot.y.to_string()),
        ];
        let fields = numbers.into_iter().chain([("side", SIDE.into()), ("speed", "0".into())]);
        let new = Request::New {
            name: "Training Dummy".into(),
            fields: fields.map(|(path, value)| (path.into(), value)).collect(),
        };
        let dummy = session.execute_quietly(new)?.created;
        if !session.of_arena::<TurnOrder>().seats.is_empty() {
            session.execute_quietly(Request::Add(Enlist::new(Recruits::Creatures(dummy))))?;
        }
        Study::new(Scenario::of(&session), Design { side: Some(side), ..design })
    }

    pub fn of(report: &Report, ac: i32) -> Option<Self> {
        let all = report.variants.first()?;
        let rounds = all.seconds.as_ref().map_or(all.rounds.mean, |seconds| seconds.mean / Ticks::ROUND.as_secs_f64());
        let seconds = rounds * Ticks::ROUND.as_secs_f64();
        let own = all.creatures.iter().filter(|creature| creature.side == report.side);
        let creatures = own.map(|own| Output {
            name: own.name.clone(),
            per_second: own.dealt / seconds,
            per_round: own.dealt / rounds,
        });
        Some(Self { seed: report.seed, fights: all.fights, seconds, ac, creatures: creatures.collect() })
    }
}

impl fmt::Display for Practice {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Self { seed, seconds, ac, .. } = self;
        writeln!(out, "{} of {seconds:.0} s against a dummy with AC {ac}, seed {seed}", fights(self.fights))?;
        let mut rows = vec![["Creature", "Damage a second", "A round"].map(String::from).into()];
        let row =
            |own: &Output| vec![own.name.clone(), format!("{:.2}", own.per_second), format!("{:.2}", own.per_round)];
        rows.extend(self.creatures.iter().map(row));
        write_rows(out, &rows, 1)
    }
}
