use bevy::prelude::*;

use super::{steps::Step, wave::Wave};
use crate::rules::{
    creature::{Health, LastStand, Prevented, Tally},
    journal::Note,
    values::Tags,
};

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
