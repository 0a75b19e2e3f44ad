//! The threads of a study. Each has an engine and sums of its own, and takes batches off a counter.

use std::{
    ops::Range,
    panic::resume_unwind,
    sync::atomic::{AtomicU32, AtomicU64, AtomicUsize, Ordering::Relaxed},
    thread,
};

use super::{Engine, Study, Watch, lineup::Lineup, sums::Sums};
use crate::session::Refusal;

/// Stands for a draw among the sides' indices.
const DRAW: u32 = u32::MAX;

/// After a stop, ordinary fights still end within this many of the engine's looks. Endless ones are given up.
const LOOKS_OF_GRACE: u32 = 8;

pub struct Crew<'a> {
    study: &'a Study,
    watch: Watch<'a>,
    workers: Vec<Worker>,
    /// Who won each fight of this stage in the first variant, and its length. It is empty when there is no other.
    first_winners: Vec<[AtomicU32; 2]>,
}

#[derive(Default)]
struct Worker {
    /// The engine that it last used, and for which variant.
    engine: Option<(usize, Engine)>,
}

/// Some fights of some variants, to be shared out.
struct Shift<'a> {
    study: &'a Study,
    watch: Watch<'a>,
    threads: u64,
    fights: Range<u64>,
    variants: Range<usize>,
    first_sides: &'a [String],
    first_winners: &'a [[AtomicU32; 2]],
    next_variant: AtomicUsize,
    /// By variant: the first fight that nobody has taken.
    next_fights: Vec<AtomicU64>,
}

impl<'a> Crew<'a> {
    pub fn new(study: &'a Study, threads: usize, watch: Watch<'a>) -> Self {
        let workers = std::iter::repeat_with(Worker::default).take(threads.max(1)).collect();
        Self { study, watch, workers, first_winners: Vec::new() }
    }

    /// Plays these fights in every variant. When stopped, each variant has had the first so many of them,
    /// unless a batch had to be given up.
    pub fn play(&mut self, fights: Range<u64>, sums: &mut [Sums]) -> Result<(), Refusal> {
        if sums.len() > 1 {
            self.first_winners.resize_with((fights.end - fights.start) as usize, Default::default);
        }
        self.share_out(fights.clone(), 0..1, sums)?;
        self.share_out(fights, 1..sums.len(), sums)
    }

    fn share_out(&mut self, fights: Range<u64>, variants: Range<usize>, sums: &mut [Sums]) -> Result<(), Refusal> {
        if variants.is_empty() || self.watch.is_stopped() {
            return Ok(());
        }
        let shift = &Shift {
            study: self.study,
            watch: self.watch,
            threads: self.workers.len() as u64,
            first_sides: &sums[0].lineup.sides,
            first_winners: &self.first_winners,
            next_variant: AtomicUsize::new(variants.start),
            next_fights: (0..variants.end).map(|_| AtomicU64::new(fights.start)).collect(),
            fights,
            variants,
        };
        let (own, others) = self.workers.split_at_mut(1);
        let parts = thread::scope(|scope| {
            // A thread that the system refuses leaves its share to the rest.
            let spawned =
                others.iter_mut().map(|worker| thread::Builder::new().spawn_scoped(scope, || worker.work(shift)));
            let threads: Vec<_> = spawned.flatten().collect();
            let mut parts = vec![own[0].work(shift)];
            parts.extend(threads.into_iter().map(|thread| thread.join().unwrap_or_else(|panic| resume_unwind(panic))));
            parts
        });
        for part in parts {
            part?.into_iter().for_each(|(variant, part)| sums[variant].merge(part));
        }
        Ok(())
    }
}

impl Worker {
    /// Takes whole variants while there are any, since each needs a new engine, and then helps the others.
    fn work(&mut self, shift: &Shift) -> Result<Vec<(usize, Sums)>, Refusal> {
        let own = std::iter::repeat_with(|| shift.next_variant.fetch_add(1, Relaxed));
        let variants = own.take_while(|variant| shift.variants.contains(variant)).chain(shift.variants.clone());
        variants
            .filter(|variant| !shift.watch.is_stopped() && shift.next_fights[*variant].load(Relaxed) < shift.fights.end)
            .map(|variant| Ok((variant, self.play(shift, variant)?)))
            .collect()
    }

    fn play(&mut self, shift: &Shift, variant: usize) -> Result<Sums, Refusal> {
        let (study, plan) = (shift.study, shift.study.plan());
        let (_, engine) = match self.engine.take().filter(|(own, _)| *own == variant) {
            Some(kept) => self.engine.insert(kept),
            None => {
                let engine =
                    Engine::new(&study.scenario(variant)?, plan.max_rounds, plan.fights.div_ceil(shift.threads));
                self.engine.insert((variant, engine))
            }
        };
        let mut sums = Sums::new(Lineup::of(engine.cast(), study.minds_losses));
        let side = sums.lineup.side(&plan.side);
        let same_sides: Vec<_> = shift.first_sides.iter().map(|name| sums.lineup.side(name)).collect();
        while !shift.watch.is_stopped() {
            let first = shift.next_fights[variant].fetch_add(engine.width(), Relaxed);
            let batch = first..(first + engine.width()).min(shift.fights.end);
            if batch.is_empty() {
                break;
            }
            let mut looks = 0;
            let goes_on = || {
                looks += u32::from(shift.watch.is_stopped());
                looks <= LOOKS_OF_GRACE
            };
            let is_whole = engine.play_while(plan.seed, batch.clone(), goes_on, |fight| {
                sums.add(fight, side);
                let length =
                    if sums.lineup.realtime { fight.time.0.try_into().unwrap_or(u32::MAX) } else { fight.rounds };
                match shift.first_winners.get((fight.number - shift.fights.start) as usize) {
                    Some([winner, first_length]) if variant == 0 => {
                        winner.store(fight.winner.map_or(DRAW, |side| side as u32), Relaxed);
                        first_length.store(length, Relaxed);
                    }
                    Some([winner, first_length]) => {
                        sums.compare(same_sides.get(winner.load(Relaxed) as usize).copied().flatten(), fight.winner);
                        sums.compare_length(first_length.load(Relaxed), length);
                    }
                    None => {}
                }
            });
            sums.unused = engine.unused();
            if !is_whole {
                self.engine = None;
                break;
            }
            (shift.watch.played)(batch.end - batch.start);
        }
        Ok(sums)
    }
}
