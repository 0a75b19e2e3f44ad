//! The odds of a fight under way, for the game master.

use std::fmt;

use super::{
    Design, Estimate, Findings, Report, Scenario, Study, USUAL_FIGHTS, Watch,
    lineup::{sealed_off, unknown_players},
    report::Variant,
    sweep::Axis,
    words,
};
use crate::{session::Path, units::printable_line};

/// One seed for all, so that undo brings the same figures back.
const SEED: u64 = 0;
const PRECISION: f64 = 0.015;
/// So few that the first figures come at once.
const FIRST_FIGHTS: u64 = 8;
/// A way to lose that is worth a line of its own.
const OFTEN: f64 = 0.1;
const FLIGHT: &str = "They often lose with nobody fallen: they flee, from foes that they cannot hurt or for morale.";
/// The fights for each end of the range of skill.
const RANGE_FIGHTS: u64 = 300;

#[derive(Clone, Debug, PartialEq)]
pub enum Forecast {
    /// Why there is no number to give.
    Withheld(String),
    Odds(Box<Prospect>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Prospect {
    pub side: String,
    pub fights: u64,
    /// With everyone's skill as it is set.
    pub outlook: Outlook,
    /// With the side played by novices, and by experts.
    pub range: Option<[Outlook; 2]>,
    pub caveats: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outlook {
    pub wins: Estimate,
    pub someone_falls: Estimate,
    pub someone_dies: Estimate,
    pub hp_cost: f64,
    pub slot_cost: f64,
}

impl Outlook {
    fn of(variant: &Variant, side: &str) -> Self {
        let Variant { someone_falls, someone_dies, hp_cost, slot_cost, .. } = *variant;
        Self { wins: variant.side(side).estimate, someone_falls, someone_dies, hp_cost, slot_cost }
    }
}

impl fmt::Display for Prospect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let rows: [(&str, fn(&Outlook) -> String); 5] = [
            ("Wins", |own| words::percent(own.wins.rate, 0)),
            ("Someone falls", |own| words::percent(own.someone_falls.rate, 0)),
            ("Someone dies", |own| words::percent(own.someone_dies.rate, 0)),
            ("HP lost", |own| format!("{:.0}", own.hp_cost)),
            ("Slots spent", |own| format!("{:.1}", own.slot_cost)),
        ];
        write!(out, "For {}, from {}:", printable_line(&self.side), words::fights(self.fights))?;
        for (label, figure) in rows {
            write!(out, "\n{label:<14}{:>5}", figure(&self.outlook))?;
            if let Some([novice, expert]) = &self.range {
                write!(out, "   (novices {}, experts {})", figure(novice), figure(expert))?;
            }
        }
        self.caveats.iter().try_for_each(|caveat| write!(out, "\n{}", printable_line(caveat)))
    }
}

fn range_of_skill(study: &Study, threads: usize, watch: Watch) -> Option<[Outlook; 2]> {
    let (cast, side) = (study.cast(), &study.plan().side);
    let own =
        cast.fighters.iter().filter(|fighter| cast.sides[fighter.side].as_str() == side).map(|fighter| fighter.id);
    let (label, values) = (String::from("tactics.skill"), ["novice", "expert"].map(String::from).into());
    let axis = Axis { path: Path::Creatures(own.collect(), label.clone()), label, values };
    let design =
        Design { axes: vec![axis], side: Some(side.clone()), minds_losses: true, ..Design::new(SEED, RANGE_FIGHTS) };
    let report = Report::of(&Study::new(study.base().clone(), design).ok()?.run(threads, watch, |_| {}).ok()?);
    let ends: &[Variant; 2] = report.variants.first_chunk().filter(|_| !report.interrupted)?;
    Some(ends.each_ref().map(|variant| Outlook::of(variant, side)))
}

/// Tells ever closer forecasts, and ends with one that is close enough. When stopped, it tells no more.
pub fn forecast(scenario: Scenario, threads: usize, watch: Watch, tell: impl Fn(Forecast)) {
    let design = Design {
        precision: Some(PRECISION),
        minds_losses: true,
        first_stage: FIRST_FIGHTS,
        ..Design::new(SEED, USUAL_FIGHTS)
    };
    let study = match Study::new(scenario, design) {
        Ok(study) => study,
        Err(refusal) => return tell(Forecast::Withheld(refusal.to_string())),
    };
    let cast = study.cast();
    let living = || cast.fighters.iter().filter(|fighter| !fighter.is_dead);
    if let Some(reason) = unknown_players(cast).or_else(|| sealed_off(study.base())) {
        return tell(Forecast::Withheld(reason));
    }
    if living().zip(living().skip(1)).all(|(one, next)| one.side == next.side) {
        return tell(Forecast::Withheld("Nobody has an opponent.".into()));
    }
    let mut range = None;
    let mut tell_odds = |findings: &Findings| {
        let report = Report::of(findings);
        if let Some(all) = report.variants.first().filter(|_| !report.interrupted) {
            let unmodelled = report.unmodelled().into_iter().map(|line| format!("Not modelled for {line}"));
            let (side, outlook) = (report.side.clone(), Outlook::of(all, &report.side));
            let defeats = 1.0 - outlook.wins.rate - all.draws as f64 / all.fights as f64;
            let flight = (defeats - outlook.someone_falls.rate >= OFTEN).then(|| FLIGHT.into());
            let caveats = all.warnings.iter().cloned().chain(flight).chain(unmodelled).collect();
            let prospect = Prospect { side, fights: all.fights, outlook, range, caveats };
            tell(Forecast::Odds(Box::new(prospect.clone())));
            // The range is worth its time only once the main figures are about as good as its own.
            if range.is_none() && all.fights >= RANGE_FIGHTS / 3 && !cast.realtime {
                range = range_of_skill(&study, threads, watch);
                range.inspect(|_| tell(Forecast::Odds(Box::new(Prospect { range, ..prospect }))));
            }
        }
    };
    match study.run(threads, watch, &mut tell_odds) {
        Ok(findings) => tell_odds(&findings),
        Err(refusal) => tell(Forecast::Withheld(refusal.to_string())),
    }
}
