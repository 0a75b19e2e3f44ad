//! The damage a round of plain characters: as the engine plays it, and as it is worked out on paper.

use std::fmt::Write;

use super::{Design, Practice, Report, Scenario, Watch};
use crate::session::{Refusal, Session};

const AC: i32 = 15;
const ROUNDS: u32 = 5;

/// A character with no limited resource but its rage.
#[derive(serde::Deserialize)]
struct Build {
    name: String,
    fields: String,
    effect: Option<String>,
    on_paper: f64,
}

fn as_played(build: &Build, fights: u64, threads: usize, watch: Watch) -> Result<f64, Refusal> {
    let mut session = Session::seeded(1);
    let hero = format!("new Hero kind=player max_hp=50 {}", build.fields);
    // Sneak Attack needs a friend beside the dummy.
    let lines = ["set rules.preset srd2014", "set rules.map false", &hero, "new Friend kind=player max_hp=50"];
    lines.into_iter().try_for_each(|line| session.run(line).map(drop))?;
    build.effect.as_ref().map(|effect| session.run(&format!("effect Hero {effect}"))).transpose()?;
    let study = Practice::study(&Scenario::of(&session), Design { max_rounds: ROUNDS, ..Design::new(1, fights) }, AC)?;
    let practice = Practice::of(&Report::of(&study.run(threads, watch, |_| {})?), AC);
    let hero = practice.and_then(|practice| practice.creatures.into_iter().find(|own| own.name == "Hero"));
    hero.map(|hero| hero.per_round).ok_or_else(|| Refusal::new("Interrupted."))
}

pub fn damage_a_round(fights: u64, threads: usize, watch: Watch) -> Result<String, Refusal> {
    let builds: Vec<Build> = crate::data::schema::ron_dialect()
        .from_str(include_str!("../../assets/yardstick.ron"))
        .map_err(|error| Refusal::new(error.to_string()))?;
    let (mut text, mut worst) = (format!("Damage a round against AC {AC}, played and on paper:"), 0.0_f64);
    for build in &builds {
        let played = as_played(build, fights, threads, watch)?;
        worst = worst.max((played / build.on_paper - 1.0).abs());
        _ = write!(text, "\n  {:<13}{played:6.2}{:7.2}", build.name, build.on_paper);
    }
    Ok(format!("{text}\n  The largest difference is {:.1}%", 100.0 * worst))
}
