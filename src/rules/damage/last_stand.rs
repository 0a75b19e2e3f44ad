use bevy::prelude::*;

use super::{Prevented, Step, Tags, Tally, Wave};
use crate::{
    data::schema::sparse,
    rules::{Health, Note},
    units::Chance,
};

sparse! {
    /// Turns a hit that would bring HP to 0 aside, at the cost of a charge.
    #[derive(Component, Copy)]
    #[non_exhaustive]
    pub struct LastStand {
        /// How many are left.
        pub charges: u32,
        /// The share of max HP that it leaves, rounded down and at least 1.
        pub restore: Chance,
    }
}

impl LastStand {
    /// A last stand with this many charges.
    pub fn new(charges: u32, restore: Chance) -> Self {
        Self { charges, restore }
    }
}

pub(super) fn last_stand(mut wave: ResMut<Wave>, mut targets: Query<(&mut LastStand, &Health, &mut Tally)>) {
    for hit in wave.at(Step::LastStand) {
        let damage = hit.total() - hit.absorbed;
        if (1..=damage).contains(&hit.hp_before)
            && let Ok((mut stand, health, mut tally)) = targets.get_mut(hit.target)
            && stand.charges > 0
        {
            stand.charges -= 1;
            let left = stand.restore.ratio().of(health.max()).max(1);
            tally.prevent(Prevented::LastStand, left);
            hit.rescued = Some(left);
            hit.tags |= Tags::LAST_STAND;
            hit.note(|| Note::LastStand { charges: stand.charges });
        }
    }
}
