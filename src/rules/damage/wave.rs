use bevy::prelude::*;

use super::{Hit, Step, Steps, Tags};
use crate::rules::{Agenda, Work};

/// The hits that the [`DamagePipeline`](super::DamagePipeline) is resolving.
///
/// No two of them share a source or a target. So as long as a step touches only those two creatures, a
/// wave gives what its hits would give one after another.
#[derive(Resource, Default)]
pub struct Wave {
    pub(super) hits: Vec<Hit>,
    /// The steps that any of them needs.
    pub(super) steps: Steps,
    /// By entity index: the last wave that a creature was in, or that an arena had a hit in or was closed for.
    claims: Vec<Claim>,
    number: u64,
    held_back: Vec<Work>,
    /// The most hits in a wave. Only the test that compares waves with single hits sets it.
    pub(crate) limit: Option<usize>,
}

#[derive(Clone, Copy, Default)]
struct Claim {
    busy: u64,
    closed: u64,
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

    #[inline(always)]
    fn claim(&mut self, entity: Entity) -> &mut Claim {
        let index = entity.index_u32() as usize;
        if index >= self.claims.len() {
            self.claims.resize(index + 1, Claim::default());
        }
        &mut self.claims[index]
    }

    /// Takes from the front of each arena's work for as long as nothing has to wait, which keeps its order.
    fn fill(&mut self, agenda: &mut Agenda) {
        self.number += 1;
        let number = self.number;
        // Looking further than this costs more than another wave would.
        let patience = 16 * agenda.running.len();
        while self.held_back.len() <= patience
            && self.limit.is_none_or(|limit| self.hits.len() < limit)
            && let Some(next) = agenda.queue.front()
        {
            let (Work::Hit(Hit { arena, .. }) | Work::Chore(arena, _)) = *next;
            let claim = *self.claim(arena);
            let is_open = claim.closed != number;
            // A hit is large, so it is judged where it lies and moved only once.
            if matches!(next, Work::Hit(hit) if is_open && self.reserve(hit)) {
                if let Some(Work::Hit(hit)) = agenda.queue.pop_front() {
                    self.hits.push(hit);
                }
                continue;
            }
            match agenda.queue.pop_front() {
                Some(Work::Chore(_, chore)) if is_open && claim.busy != number => agenda.chores.push((arena, chore)),
                work => self.held_back.extend(work),
            }
            self.claim(arena).closed = number;
        }
        while let Some(work) = self.held_back.pop() {
            agenda.queue.push_front(work);
        }
    }

    /// Claims a hit's creatures for this wave, unless an earlier hit has one of them.
    #[inline(always)]
    fn reserve(&mut self, hit: &Hit) -> bool {
        let (number, source) = (self.number, hit.source.unwrap_or(hit.target));
        let is_free = self.claim(hit.target).busy != number && self.claim(source).busy != number;
        if is_free {
            [hit.arena, hit.target, source].into_iter().for_each(|entity| self.claim(entity).busy = number);
        }
        is_free
    }
}

/// Moves the next hits from the queue into the wave, and says whether there were any.
pub fn take_wave(world: &mut World) -> bool {
    // Swapping the wave out is far cheaper than `resource_scope`, which moves an entity between tables.
    let mut wave = std::mem::take(&mut *world.resource_mut::<Wave>());
    wave.fill(&mut world.resource_mut::<Agenda>());
    let any = !wave.hits.is_empty();
    *world.resource_mut::<Wave>() = wave;
    any
}
