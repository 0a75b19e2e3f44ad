use bevy::prelude::*;

use super::{Step, Tags, Wave};
use crate::{rules::Layer, units::Ratio};

/// The dice fell when the hit was made, because several targets share one roll.
pub(super) fn roll(mut wave: ResMut<Wave>) {
    for hit in wave.at(Step::Roll) {
        for part in &mut hit.parts {
            part.amount = part.amount.max(0);
        }
        if hit.multiplier != Ratio::ONE {
            hit.apply(Layer::Multiplier(hit.multiplier), hit.multiplier.max(Ratio::ZERO));
        }
        if !hit.tags.has(Tags::CRITICAL) && hit.test(hit.crit_chance) {
            hit.tags |= Tags::CRITICAL;
            hit.apply(Layer::Critical(hit.crit_multiplier), hit.crit_multiplier.max(Ratio::ZERO));
        }
        for _ in 0..hit.halvings {
            hit.apply(Layer::Save, Ratio::HALF);
        }
    }
}
