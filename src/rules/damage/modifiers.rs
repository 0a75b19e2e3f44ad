//! The steps that take a hit whole: the veto, invulnerability and the global scale.

use bevy::prelude::*;

use super::{Prevented, Step, Tags, Tally, Wave};
use crate::{
    rules::{Amendment, Identity, Layer, Rules, Status, flags},
    units::Ratio,
};

pub(super) fn friendly_fire(mut wave: ResMut<Wave>, rules: Query<&Rules>, identities: Query<&Identity>) {
    let side = |who: Entity| identities.get(who).map(Identity::side).ok();
    for hit in wave.at(Step::Veto) {
        if rules.get(hit.arena).is_ok_and(|rules| !rules.friendly_fire)
            && hit.source.is_some_and(|source| source != hit.target && side(source) == side(hit.target))
        {
            hit.cancel();
        }
    }
}

pub(super) fn invulnerability(mut wave: ResMut<Wave>, mut targets: Query<(&Status, &mut Tally)>) {
    for hit in wave.at(Step::Invulnerability).filter(|hit| hit.affected) {
        if let Ok((status, mut tally)) = targets.get_mut(hit.target)
            && status.has(flags::INVULNERABLE)
        {
            tally.prevent(Prevented::Invulnerability, hit.total());
            hit.apply(Layer::Invulnerable, Ratio::ZERO);
            hit.tags |= Tags::INVULNERABLE;
        }
    }
}

pub(super) fn scale(mut wave: ResMut<Wave>, rules: Query<&Rules>) {
    for hit in wave.at(Step::Scale) {
        hit.summed = Some(hit.total());
        if let Ok(&Rules { damage_scale, .. }) = rules.get(hit.arena)
            && damage_scale != Ratio::ONE
            && hit.enters_at <= Step::Scale
        {
            hit.apply(Layer::Scale(damage_scale), damage_scale);
        }
        for _ in 0..hit.late_halvings {
            hit.apply(Layer::Late(Amendment::Halve), Ratio::HALF);
        }
    }
}
