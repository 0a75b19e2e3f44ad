//! The steps that take a hit whole: the veto, invulnerability and the global scale.

use bevy::prelude::*;

use super::{hit::Hit, steps::Step, wave::Wave};
use crate::{
    rules::{
        arena::Rules,
        creature::{Effective, Identity, Prevented, Tally, flags},
        journal::{Amendment, Layer},
        values::Tags,
    },
    units::{Id, Ratio},
};

pub(super) fn friendly_fire(mut wave: ResMut<Wave>, rules: Query<&Rules>, identities: Query<&Identity>) {
    let side = |who: Entity| identities.get(who).map(Identity::side).ok();
    for hit in wave.at(Step::Veto) {
        if rules.get(hit.arena).is_ok_and(|rules| is_vetoed(hit, rules, side)) {
            hit.cancel();
        }
    }
}

pub(super) fn is_vetoed(hit: &Hit, rules: &Rules, side: impl Fn(Entity) -> Option<Id>) -> bool {
    !rules.friendly_fire && hit.source.is_some_and(|source| source != hit.target && side(source) == side(hit.target))
}

pub(super) fn invulnerability(mut wave: ResMut<Wave>, mut targets: Query<(&Effective, &mut Tally)>) {
    for hit in wave.at(Step::Invulnerability) {
        if let Ok((effective, mut tally)) = targets.get_mut(hit.target)
            && effective.has_flag(flags::INVULNERABLE)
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
