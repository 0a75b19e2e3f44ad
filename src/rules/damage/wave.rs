use bevy::prelude::*;

use super::{
    hit::Hit,
    steps::{Step, Steps},
};
use crate::rules::values::Tags;

/// The hits that the [`DamagePipeline`](super::DamagePipeline) is resolving.
///
/// No two of them share a source or a target. So as long as a step touches only those two creatures, a
/// wave gives what its hits would give one after another.
#[derive(Resource, Default)]
pub struct Wave {
    pub(super) hits: Vec<Hit>,
    /// The steps that any of them needs.
    pub(super) steps: Steps,

    /// The arenas that they came from, each with the end of its hits.
    pub(super) arenas: Vec<(Entity, usize)>,
    /// By entity index: the last wave that a creature was in.
    claims: Vec<u64>,
    pub(super) number: u64,
    /// The steps that are never skipped, since one of another crate's comes before them.
    pub(crate) exposed: Steps,
    /// The most hits in a wave. Only the test that compares waves with single hits sets it.
    pub(crate) limit: Option<usize>,
}

impl Wave {
    /// The damage that is still on its way. Healing and cancelled hits are left out.
    pub fn hits_mut(&mut self) -> impl Iterator<Item = &mut Hit> {
        self.hits.iter_mut().filter(|hit| hit.is_live() && !hit.tags.has(Tags::HEALING))
    }

    /// The healing that is on its way. Its [`total`](Hit::total) is negative.
    pub fn healing_mut(&mut self) -> impl Iterator<Item = &mut Hit> {
        self.hits.iter_mut().filter(|hit| hit.is_live() && hit.tags.has(Tags::HEALING))
    }

    /// The hits that a built-in step applies to.
    pub(super) fn at(&mut self, step: Step) -> impl Iterator<Item = &mut Hit> {
        let hits = if self.steps.has(step) { &mut self.hits[..] } else { &mut [] };
        hits.iter_mut().filter(move |hit| hit.steps.has(step))
    }

    /// The same for a layer that stops blows: ticks of an effect pass it by.
    pub(super) fn blows_at(&mut self, step: Step) -> impl Iterator<Item = &mut Hit> {
        self.at(step).filter(|hit| !hit.tags.has(Tags::PERIODIC))
    }

    /// Claims a hit's creatures for this wave, unless an earlier hit has one of them.
    #[inline]
    pub(super) fn reserve(&mut self, creatures: [Entity; 2]) -> bool {
        let [one, other] =
            creatures.map(|who| if who == Entity::PLACEHOLDER { creatures[0] } else { who }.index_u32() as usize);
        if self.claims.len() <= one.max(other) {
            self.claims.resize(one.max(other) + 1, 0);
        }
        let is_free = self.claims[one] != self.number && self.claims[other] != self.number;
        if is_free {
            (self.claims[one], self.claims[other]) = (self.number, self.number);
        }
        is_free
    }
}
