use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{Ability, Size, sparse};
use crate::{
    dice::Dice,
    units::{Amount, Chance, Feet, Id, ParseError, Point, Ticks, number_or_text},
};

/// One part of a parcel: something that happens to a target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// One hit: `Damage(["8 piercing", "1d6+mod fire"])`.
    Damage(Vec<DamageDice>),
    Heal(Formula),
    TempHp(Formula),
    Save(SaveDef),
    /// An effect or a condition, for its own duration.
    Effect(Id),
    /// An effect or a condition, on other terms.
    Apply(Application),
    /// Ends the effects that have this id, element or flag, and clears that flag.
    Cure(Id),
    /// Sets a flag with no time limit.
    Flag(Id),
    /// Changes an ability score for good.
    Raise(Ability, i32),
    /// Gives `stamina`, `mana`, `gold` or an item.
    Give(Id, Amount),
    /// Takes up to that much away.
    Take(Id, Amount),
    /// Moves up to that much from the target to the user.
    Steal(Id, Amount),
    Teach(Id),
    Teleport(Destination),
    /// Moves the target this far away from the user; a user aiming at itself moves the way it faces.
    /// A negative distance pulls, up to the next square.
    Push(Feet),
    /// The user walks to the target, or through it if it is a door. The way sets the transit time.
    Walk,
    Kill,
    Stabilize,
    /// Gives back the action of this turn.
    ExtraAction,
    /// Delivers another action's parcel, needing and paying nothing for it: a scroll.
    Cast(Id),
    /// These happen to the user instead.
    OnUser(Vec<Outcome>),
    Sometimes(Chance, Vec<Outcome>),
    If(Branch),
    /// A line for the game master about what is not automated.
    Remind(String),
}

impl Outcome {
    /// The outcomes nested directly in this one.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (first, second): (&[Self], &[Self]) = match self {
            Self::Save(save) => (&save.failed, &save.passed),
            Self::If(branch) => (&branch.then, &branch.otherwise),
            Self::OnUser(outcomes) | Self::Sometimes(_, outcomes) => (outcomes, &[]),
            _ => (&[], &[]),
        };
        first.iter().chain(second)
    }

    /// Whether this outcome, or one nested in it, passes `test`.
    pub fn any(&self, test: impl Fn(&Self) -> bool + Copy) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }

    /// The first damage or healing in a parcel.
    pub fn first_amount(parcel: &mut [Self]) -> Option<&mut Dice> {
        parcel.iter_mut().find_map(|outcome| match outcome {
            Self::Damage(parts) => parts.first_mut().map(|part| &mut part.amount.dice),
            Self::Save(save) => save.damage.first_mut().map(|part| &mut part.amount.dice),
            Self::Heal(amount) | Self::TempHp(amount) => Some(&mut amount.dice),
            Self::If(branch) => {
                Self::first_amount(&mut branch.then).or_else(|| Self::first_amount(&mut branch.otherwise))
            }
            _ => None,
        })
    }

    /// Adds every amount of damage or healing in it, nested ones too.
    pub fn gather_amounts<'a>(&'a self, amounts: &mut Vec<&'a Formula>) {
        amounts.extend(self.damage().iter().map(|part| &part.amount));
        amounts.extend(if let Self::Heal(amount) = self { Some(amount) } else { None });
        self.children().for_each(|child| child.gather_amounts(amounts));
    }

    /// The damage that it deals itself.
    pub fn damage(&self) -> &[DamageDice] {
        match self {
            Self::Damage(parts) => parts,
            Self::Save(save) => &save.damage,
            _ => &[],
        }
    }
}

/// A saving throw and what hangs on it. The damage is rolled once, before anyone saves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SaveDef {
    pub ability: Ability,
    /// Unset, it is the user's spell save DC.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dc: Option<i32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub damage: Vec<DamageDice>,
    /// A success halves the damage instead of avoiding it.
    #[serde(default, skip_serializing_if = "super::is_default")]
    pub half: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<Outcome>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passed: Vec<Outcome>,
}

sparse! {
    pub struct Application {
        pub effect: Id,
        pub lasts: Option<Ticks>,
        pub until: Option<Until>,
        /// The bearer repeats this save at the end of each of its turns.
        pub save_ends: Option<Ability>,
        /// The DC of that save. Unset, it is the user's spell save DC.
        pub dc: Option<i32>,
        /// How strong this dose is, times the effect's own numbers; 1 when unset.
        pub strength: Option<u32>,
    }
}

/// A moment in someone's next turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Until {
    UserStarts,
    UserEnds,
    TargetStarts,
    TargetEnds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Destination {
    Spot(Point),
    /// The middle of a room.
    Room(Id),
    /// Beside the user.
    User,
}

sparse! {
    /// Tests the target. Every test that is set must hold.
    pub struct Branch {
        /// It has one of these flags.
        pub flags: Vec<Id>,
        /// It is of one of these creature types. A player with none is a humanoid.
        pub types: Vec<Id>,
        pub size_at_most: Option<Size>,
        pub hp_at_most: Option<Amount>,
        pub then: Vec<Outcome>,
        pub otherwise: Vec<Outcome>,
    }
}

/// Dice and, optionally, one number of the user's: `1d8+mod`, `1d10+level`.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde_with::SerializeDisplay)]
pub struct Formula {
    pub dice: Dice,
    pub plus: Option<Addend>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addend {
    /// The modifier behind the action's attack roll, with the weapon bonus; else the spellcasting modifier.
    Modifier,
    Level,
}

impl Addend {
    fn word(self) -> &'static str {
        match self {
            Self::Modifier => "mod",
            Self::Level => "level",
        }
    }
}

impl From<Dice> for Formula {
    fn from(dice: Dice) -> Self {
        Self { dice, plus: None }
    }
}

impl FromStr for Formula {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        for addend in [Addend::Modifier, Addend::Level] {
            let dice = text.trim().strip_suffix(addend.word()).and_then(|rest| rest.trim_end().strip_suffix('+'));
            if let Some(dice) = dice {
                return Ok(Self { dice: dice.parse()?, plus: Some(addend) });
            }
        }
        text.parse::<Dice>().map(Self::from)
    }
}

impl fmt::Display for Formula {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.dice.fmt(formatter)?;
        self.plus.map_or(Ok(()), |addend| write!(formatter, "+{}", addend.word()))
    }
}

/// An amount and its type: `"2d6+3 slashing"`, or `"5"` for untyped damage.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde_with::SerializeDisplay)]
pub struct DamageDice {
    pub amount: Formula,
    pub damage_type: Option<Id>,
}

impl FromStr for DamageDice {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let untyped = text.parse::<Formula>();
        match text.trim().rsplit_once(' ') {
            Some((amount, name)) if untyped.is_err() && name.starts_with(char::is_alphabetic) => {
                Ok(Self { amount: amount.parse()?, damage_type: Some(name.parse()?) })
            }
            _ => untyped.map(|amount| Self { amount, damage_type: None }),
        }
    }
}

impl fmt::Display for DamageDice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.amount.fmt(formatter)?;
        self.damage_type.map_or(Ok(()), |name| write!(formatter, " {name}"))
    }
}

number_or_text!(Formula, DamageDice);
