//! How the autopilot plays a creature.

use std::{fmt, str::FromStr};

use super::{Expr, Whom, sparse};
use crate::units::{Chance, Feet, Id, ParseError, Ratio, Ticks, keywords};

keywords! {
    #[derive(Default)]
    Targeting "targeting rule" {
        #[default]
        Nearest = "nearest",
        LowestHp = "lowest_hp",
        HighestHp = "highest_hp",
        Random = "random",
        /// Whoever has done most to it, and for its foes.
        Threat = "threat",
    }
}

keywords! {
    /// How well the autopilot plays on the turn clock.
    #[derive(Default)]
    Expertise "skill" {
        Novice = "novice",
        #[default]
        Typical = "typical",
        Expert = "expert",
    }
}

sparse! {
    /// The autopilot's policy. A creature names one in its `tactics` field; `default` serves the rest.
    pub struct TacticsDef {
        /// Unset, `rules.targeting` holds.
        pub targeting: Option<Targeting>,
        /// It heals a friend at or below this share of max HP. It always heals the fallen, unless this is 0.
        pub heal_below: Chance,
        /// An area must catch this many foes, or all that are left.
        pub area_foes: u32,
        /// An area may catch friends.
        pub reckless: bool,
        /// Tried in this order before the rest.
        pub prefer: Vec<Id>,
        pub avoid: Vec<Id>,
        /// It backs away from a foe nearer than this while it has nothing to do.
        pub keep_away: Feet,
        /// It never walks.
        pub hold_ground: bool,
        /// Unset, `rules.skill` holds.
        pub skill: Option<Expertise>,
        /// It flees once it, and its side, are down to this share of their HP.
        pub morale: Option<Chance>,
        /// How long a wind-up must have lasted before it notices.
        pub reaction_time: Option<Ticks>,
        /// How often it hesitates instead of acting, in real time.
        pub error_rate: Option<Chance>,
        /// Multiplies the threat that it draws.
        pub threat: Option<Ratio>,
        pub priorities: Priorities,
    }
}

impl TacticsDef {
    /// This policy with what one creature's `tactics.` fields say.
    pub fn under(&self, own: &Self) -> Self {
        let priorities = if own.priorities.0.is_empty() { &self.priorities } else { &own.priorities };
        Self {
            targeting: own.targeting.or(self.targeting),
            skill: own.skill.or(self.skill),
            morale: own.morale.or(self.morale),
            reaction_time: own.reaction_time.or(self.reaction_time),
            error_rate: own.error_rate.or(self.error_rate),
            threat: own.threat.or(self.threat),
            priorities: priorities.clone(),
            ..self.clone()
        }
    }
}

/// What one line of a priority list does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Use(Id),
    /// It walks out of a marked area or a harmful zone, or else away from its foe.
    Retreat,
    Wait,
}

/// `use ACTION [on WHOM] [if TEST]`, `retreat if TEST` or `wait if TEST`. In the test, `it` is the target.
#[derive(Clone, Debug, PartialEq, Eq, serde_with::SerializeDisplay, serde_with::DeserializeFromStr)]
pub struct Priority {
    pub deed: Deed,
    /// Unset, its foe or, for an action with no range, itself.
    pub on: Option<Whom>,
    pub when: Option<Expr>,
}

impl FromStr for Priority {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
        let (head, when) = line.split_once(" if ").map_or((&*line, None), |(head, test)| (head, Some(test)));
        let (head, on) = head.split_once(" on ").map_or((head, None), |(head, whom)| (head, Some(whom)));
        let deed = match head.split_once(' ') {
            Some(("use", action)) => Deed::Use(action.parse()?),
            None if head == "retreat" => Deed::Retreat,
            None if head == "wait" => Deed::Wait,
            _ => {
                let forms = "'use ACTION [on WHOM] [if TEST]', 'retreat if TEST' or 'wait if TEST'";
                return Err(ParseError(format!("'{}' is not {forms}", text.trim())));
            }
        };
        Ok(Self { deed, on: on.map(str::parse).transpose()?, when: when.map(str::parse).transpose()? })
    }
}

impl fmt::Display for Priority {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.deed {
            Deed::Use(action) => write!(formatter, "use {action}")?,
            Deed::Retreat => formatter.write_str("retreat")?,
            Deed::Wait => formatter.write_str("wait")?,
        }
        self.on.iter().try_for_each(|whom| write!(formatter, " on {whom}"))?;
        self.when.iter().try_for_each(|test| write!(formatter, " if {test}"))
    }
}

/// The first line that holds, and can be followed, is followed. As text, `;` parts the lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct Priorities(pub Vec<Priority>);

impl Priorities {
    pub fn names(&self, action: Id) -> bool {
        self.0.iter().any(|line| line.deed == Deed::Use(action))
    }
}

impl FromStr for Priorities {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let is_line = |line: &&str| !line.trim().is_empty() && !line.trim().eq_ignore_ascii_case("none");
        text.split([';', '\n']).filter(is_line).map(str::parse).collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for Priorities {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let lines: Vec<_> = self.0.iter().map(Priority::to_string).collect();
        formatter.pad(&if lines.is_empty() { "none".into() } else { lines.join("; ") })
    }
}
