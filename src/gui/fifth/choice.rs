//! The forms that a panel can ask for.

use crate::units::{CreatureId, Id};

/// What a form is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Action(CreatureId, Id),
    /// A readied action.
    Release(CreatureId, Id),
    AreaDamage,
    SavingThrow,
    Check,
    Condition,
    Concentration,
}

impl Choice {
    pub const FOR_THE_SELECTED: [(Self, &str); 5] = [
        (Self::Condition, "Condition or tag"),
        (Self::SavingThrow, "Saving throw"),
        (Self::Check, "Skill check"),
        (Self::AreaDamage, "Area damage"),
        (Self::Concentration, "Concentrate"),
    ];
}
