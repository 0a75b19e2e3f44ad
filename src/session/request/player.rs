//! All that a player can ask for their own character. Nothing here names another actor or overrides a rule.

use serde::{Deserialize, Serialize};

use super::{
    Attack, AttackInput, React, Request, Source, Use,
    table::{RealAnswer, TableRequest},
};
use crate::{
    data::schema::sparse,
    rules::values::RealDamage,
    units::{Amount, CreatureId, Id, Point},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Deed {
    Initiative(i32),
    /// The save or death save that is due, with a real die's face or the program's.
    Save(Option<u32>),
    /// A save's total, with every bonus in it.
    SaveTotal(i32),
    /// The totals of their real hit. Unset, the program throws them.
    Damage(Option<Vec<Amount>>),
    /// Takes an offer, or releases what they have readied.
    React(Aimed),
    Pass,
    Walk(Point),
    Act(Aimed),
    EndTurn,
}

sparse! {
    /// An action, and what it is aimed at.
    pub struct Aimed {
        pub action: Id,
        pub targets: Vec<CreatureId>,
        pub at: Option<Point>,
        pub slot: Option<u32>,
        /// What a real d20 showed for its attack roll.
        pub face: Option<u32>,
        /// What real dice came to, for its one amount of damage or healing.
        pub total: Option<Amount>,
    }
}

impl Deed {
    /// What the game master would ask in the player's place.
    pub fn plain(&self, who: CreatureId) -> Request {
        match self.clone() {
            Self::Initiative(score) => Request::SetInitiative(who, score),
            Self::Save(face) => face.map_or(Request::RollAnswer(who), |face| Request::Answer(who, face)),
            Self::SaveTotal(total) => Request::Table(TableRequest::Answer(who, RealAnswer::Total(total))),
            Self::Damage(totals) => Request::AnswerDamage(totals),
            Self::React(Aimed { action, targets, at, slot, .. }) => {
                Request::React(React { who, action: Some(action), targets, at, slot, ..React::default() })
            }
            Self::Pass => Request::Pass(Some(who)),
            Self::Walk(to) => Request::Walk { who, to, force: false },
            Self::Act(Aimed { action, targets, at, slot, face, total }) => match (face, targets.first()) {
                (Some(face), Some(&target)) => {
                    let (by, input, damage) = (Source::Creature(who), AttackInput::Face(face), RealDamage::Asked);
                    Request::Attack(Attack {
                        target,
                        weapon: Some(action),
                        by,
                        input,
                        damage,
                        slot,
                        ..Attack::default()
                    })
                }
                _ => Request::Use(Use { user: who, action, targets, at, slot, total, ..Use::default() }),
            },
            Self::EndTurn => Request::EndTurn(who),
        }
    }
}
