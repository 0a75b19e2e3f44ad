use std::collections::VecDeque;

use bevy::prelude::Component;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde::{Deserialize, Serialize};

use super::expression::{Dice, Keep, Term};
use crate::units::{Amount, Chance, saturate};

use super::tape::{Fall, Tape};

/// An arena's random stream, and the faces queued ahead of it.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roller {
    stream: Xoshiro256PlusPlus,
    #[serde(default, skip_serializing_if = "VecDeque::is_empty")]
    pub faces: VecDeque<u32>,
    /// The first queued face that its die lacked, and that die's sides. It refuses the command.
    #[serde(skip)]
    pub misfit: Option<(u32, u32)>,
    /// Set only while a step is played again.
    #[serde(skip)]
    pub tape: Option<Box<Tape>>,
}

/// One die as it fell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Face {
    pub value: u32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dropped: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub subtracted: bool,
}

/// What modifiers do to each die of a roll.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Luck {
    /// A die that shows this or less is thrown again, once.
    pub reroll: u32,
    /// That is done for only so many dice of a roll.
    pub rerolled_dice: Option<u32>,
    pub lowest_face: u32,
    /// A die that shows its highest face brings another.
    pub explodes: bool,
}

impl Luck {
    /// Counts a die that was thrown again.
    fn spend(&mut self) {
        self.rerolled_dice = self.rerolled_dice.map(|left| left.saturating_sub(1));
        self.reroll *= u32::from(self.rerolled_dice != Some(0));
    }
}

/// A roll with every die kept, for the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Throw {
    pub dice: Dice,
    pub faces: Vec<Face>,
    pub total: Amount,
}

impl Throw {
    /// Whether more dice count than it has.
    pub fn has_exploded(&self, critical: bool) -> bool {
        let counting = self.faces.iter().filter(|face| !face.dropped).count();
        counting > self.dice.terms.iter().map(|term| term.kept() as usize).sum::<usize>() * (1 + usize::from(critical))
    }
}

impl Default for Roller {
    fn default() -> Self {
        Self::seeded(0)
    }
}

impl Roller {
    pub fn seeded(seed: u64) -> Self {
        Self { stream: Xoshiro256PlusPlus::seed_from_u64(seed), faces: VecDeque::new(), misfit: None, tape: None }
    }

    /// Starts a new stream and keeps the queued faces.
    pub fn reseed(&mut self, seed: u64) {
        self.stream = Xoshiro256PlusPlus::seed_from_u64(seed);
    }

    #[inline]
    pub fn draw(&mut self) -> u64 {
        self.stream.next_u64()
    }

    /// Uniform in `0..count`. The reduction is ours, so that no upgrade of `rand` changes a fight.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.draw()) * count as u128) >> 64) as usize
    }

    /// A chance test. It takes no queued face.
    #[inline]
    pub fn test(&mut self, chance: Chance) -> bool {
        chance.happens(|| self.draw())
    }

    #[inline]
    pub fn die(&mut self, sides: u32) -> u32 {
        if self.tape.is_some() { self.taped_die(sides) } else { self.fresh_die(sides) }
    }

    #[cold]
    fn taped_die(&mut self, sides: u32) -> u32 {
        let was_queued = !self.faces.is_empty();
        let Some(mut tape) = self.tape.take() else { return self.fresh_die(sides) };
        let face = if tape.is_recording || was_queued {
            self.fresh_die(sides)
        } else if let Some(fall) = tape.falls.get_mut(&sides).and_then(VecDeque::pop_front) {
            if !fall.was_queued {
                // The chance tests that follow must meet the stream where they met it before.
                self.draw();
            }
            fall.face
        } else if let Some(face) = tape.spare.pop_front() {
            self.faces.push_back(face);
            self.fresh_die(sides)
        } else {
            Self::seeded(split_mix(&mut tape.branch)).fresh_die(sides)
        };
        if tape.is_recording {
            tape.falls.entry(sides).or_default().push_back(Fall { face, was_queued });
        }
        self.tape = Some(tape);
        face
    }

    #[inline]
    fn fresh_die(&mut self, sides: u32) -> u32 {
        match self.faces.pop_front() {
            Some(face) if (1..=sides).contains(&face) => return face,
            Some(face) => self.misfit = self.misfit.or(Some((face, sides))),
            None => {}
        }
        self.below(sides as usize) as u32 + 1
    }

    /// A die as it counts, and the face that it first showed if that does not.
    #[inline]
    pub fn lucky_die(&mut self, sides: u32, luck: Luck) -> (u32, Option<u32>) {
        let first = self.die(sides);
        let kept = if first <= luck.reroll { self.die(sides) } else { first }.max(luck.lowest_face.min(sides));
        (kept, (first <= luck.reroll || kept != first).then_some(first))
    }

    /// The total alone. A critical throws each dice term twice.
    #[inline]
    pub fn total(&mut self, dice: &Dice, critical: bool) -> Amount {
        self.lucky_total(dice, critical, Luck::default())
    }

    #[inline]
    pub fn lucky_total(&mut self, dice: &Dice, critical: bool, luck: Luck) -> Amount {
        self.roll(dice, critical, luck, |_| {})
    }

    /// The total with its faces. It uses the stream exactly as [`Self::total`] does.
    pub fn throw(&mut self, dice: &Dice, critical: bool) -> Throw {
        self.lucky_throw(dice, critical, Luck::default())
    }

    pub fn lucky_throw(&mut self, dice: &Dice, critical: bool, luck: Luck) -> Throw {
        let mut faces = Vec::new();
        let total = self.roll(dice, critical, luck, |face| faces.push(face));
        Throw { dice: dice.clone(), faces, total }
    }

    #[inline]
    fn roll(&mut self, dice: &Dice, critical: bool, mut luck: Luck, mut show: impl FnMut(Face)) -> Amount {
        let mut total = dice.modifier;
        for term in &dice.terms {
            for _ in 0..1 + u8::from(critical) {
                self.roll_term(term, &mut luck, |value, dropped| {
                    let counted = if dropped { 0 } else { Amount::from(value) };
                    total += if term.subtracted { -counted } else { counted };
                    show(Face { value, dropped, subtracted: term.subtracted });
                });
            }
        }
        saturate(total)
    }

    #[cold]
    fn explode(&mut self, sides: u32, fell: &mut impl FnMut(u32, bool)) {
        let mut face = sides;
        while face == sides {
            face = self.die(sides);
            fell(face, false);
        }
    }

    #[inline]
    fn roll_term(&mut self, term: &Term, luck: &mut Luck, mut fell: impl FnMut(u32, bool)) {
        let (kept, sign) = match term.keep {
            Keep::All => {
                return (0..term.count).for_each(|_| {
                    let (kept, replaced) = self.lucky_die(term.sides, *luck);
                    if let Some(face) = replaced {
                        luck.spend();
                        fell(face, true);
                    }
                    fell(kept, false);
                    if luck.explodes && kept == term.sides && kept > luck.lowest_face.max(1) {
                        self.explode(term.sides, &mut fell);
                    }
                });
            }
            Keep::Highest(kept) => (kept, -1),
            Keep::Lowest(kept) => (kept, 1),
        };
        let mut faces: Vec<(u32, bool)> =
            (0..term.count).map(|_| (self.lucky_die(term.sides, *luck).0, true)).collect();
        let mut best_first: Vec<_> = faces.iter_mut().collect();
        best_first.sort_by_key(|(value, _)| sign * i64::from(*value));
        best_first.into_iter().take(kept as usize).for_each(|(_, dropped)| *dropped = false);
        faces.into_iter().for_each(|(value, dropped)| fell(value, dropped));
    }
}

/// One step of SplitMix64: a whole stream in eight bytes, for a hit to carry or a seed to branch from.
pub fn split_mix(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed = (*state ^ (*state >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ (mixed >> 31)
}
