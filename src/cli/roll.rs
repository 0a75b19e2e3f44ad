//! `skirmish roll`: dice with no fight.

use super::output::{self, Stop};
use crate::{
    dice::{Dice, Roller},
    session::{Request, Session},
};

#[derive(clap::Args)]
pub struct Roll {
    /// Such as d20, 2d6+3 or 4d6kh3
    #[arg(required = true, value_name = "EXPR", allow_negative_numbers = true)]
    expression: Vec<String>,
    /// Rolls this many times, and prints one total a line
    #[arg(long, value_name = "N")]
    times: Option<u64>,
    /// Seeds the dice
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Roll {
    pub fn run(self) -> Result<(), Stop> {
        let dice: Dice = self.expression.join(" ").parse()?;
        let seed = self.seed.unwrap_or_else(rand::random);
        let Some(times) = self.times else {
            return output::show(&Session::seeded(seed).execute(Request::Roll(dice))?);
        };
        let mut roller = Roller::seeded(seed);
        let mut totals = String::new();
        for _ in 0..times {
            totals += &format!("{}\n", roller.total(&dice, false));
            if totals.len() >= 8192 {
                output::write(std::mem::take(&mut totals).as_bytes())?;
            }
        }
        output::write(totals.as_bytes())
    }
}
