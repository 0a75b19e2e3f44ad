//! The odds of a fight under way, for the game master.

use super::{Design, Estimate, Findings, Report, Scenario, Study, USUAL_FIGHTS, Watch, lineup::listed};

/// One seed for all, so that undo brings the same figures back.
const SEED: u64 = 0;
const PRECISION: f64 = 0.015;

#[derive(Clone, Debug, PartialEq)]
pub enum Forecast {
    /// Why there is no number to give.
    Withheld(String),
    Odds {
        side: String,
        wins: Estimate,
        someone_dies: Estimate,
        fights: u64,
        caveats: Vec<String>,
    },
}

/// Tells ever closer forecasts, and ends with one that is close enough. When stopped, it tells no more.
pub fn forecast(scenario: Scenario, threads: usize, watch: Watch, tell: impl Fn(Forecast)) {
    let design = Design { precision: Some(PRECISION), ..Design::new(SEED, USUAL_FIGHTS) };
    let study = match Study::new(scenario, design) {
        Ok(study) => study,
        Err(refusal) => return tell(Forecast::Withheld(refusal.to_string())),
    };
    let cast = study.cast();
    let living = || cast.fighters.iter().filter(|fighter| !fighter.is_dead);
    let unarmed = living().filter(|fighter| fighter.is_player && !fighter.can_attack).map(|fighter| &fighter.name);
    let unknown: Vec<_> = unarmed.chain(&cast.players_without_hp).collect();
    if !unknown.is_empty() {
        let verb = if unknown.len() == 1 { "has" } else { "have" };
        let need = "A player needs HP, and a class, a weapon or an attack.";
        return tell(Forecast::Withheld(format!("{} {verb} no combat profile. {need}", listed(&unknown))));
    }
    if living().zip(living().skip(1)).all(|(one, next)| one.side == next.side) {
        return tell(Forecast::Withheld("Nobody has an opponent.".into()));
    }
    let tell_odds = |findings: &Findings| {
        let report = Report::of(findings);
        if let Some(all) = report.variants.first().filter(|_| !report.interrupted) {
            let unmodelled = report.unmodelled().into_iter().map(|line| format!("Not modelled for {line}"));
            tell(Forecast::Odds {
                wins: all.side(&report.side).estimate,
                someone_dies: all.someone_dies,
                fights: all.fights,
                caveats: all.warnings.iter().cloned().chain(unmodelled).collect(),
                side: report.side.clone(),
            });
        }
    };
    match study.run(threads, watch, tell_odds) {
        Ok(findings) => tell_odds(&findings),
        Err(refusal) => tell(Forecast::Withheld(refusal.to_string())),
    }
}
