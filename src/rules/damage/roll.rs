use bevy::prelude::*;

use super::{hit::Hit, steps::Step, wave::Wave};
use crate::{
    rules::{journal::Layer, values::Tags},
    units::Ratio,
};

pub fn roll(mut wave: ResMut<Wave>) {
    wave.at(Step::Roll).for_each(finish_roll);
}

/// The dice fell when the hit was made, because several targets share one roll.
pub fn finish_roll(hit: &mut Hit) {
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
    if std::mem::take(&mut hit.is_halved) {
        hit.apply(Layer::Save, Ratio::HALF);
    }
}
