use super::sparse;
use crate::units::{Chance, Feet, Id, keywords};

keywords! {
    #[derive(Default)]
    Targeting "targeting rule" {
        #[default]
        Nearest = "nearest",
        LowestHp = "lowest_hp",
        HighestHp = "highest_hp",
        Random = "random",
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
        /// Tried in this order before the rest, which go by their average damage.
        pub prefer: Vec<Id>,
        pub avoid: Vec<Id>,
        /// It backs away from a foe nearer than this while it has nothing to do.
        pub keep_away: Feet,
        /// It never walks.
        pub hold_ground: bool,
    }
}
