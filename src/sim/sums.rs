//! What is kept of many fights: whole numbers that add up alike in any order, and do not grow with their count.
//!
//! Shard files hold these types: add defaulted fields, and rename nothing.

use std::{cmp::Reverse, collections::BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Fight, lineup::Lineup};
use crate::{rules::creature::Prevented, units::Ticks};

/// In ticks.
pub const HALF_SECOND: u64 = Ticks::SECOND.0 / 2;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sums {
    pub lineup: Lineup,
    pub fights: u64,
    pub ticks: u128,
    /// In the order of [`Ending::key`].
    pub endings: Vec<Ending>,
    /// By [`Lineup::members`].
    pub members: Vec<MemberSums>,
    /// By [`Lineup::sides`].
    pub changes: Vec<Change>,
    /// The fights in which one of the study's side died, or all of it fell.
    pub deadly: u64,
    pub worst: Option<Worst>,
    #[serde(default)]
    pub best: Option<Worst>,
    #[serde(default)]
    pub cost: Cost,
    /// How much longer each fight took than in the first variant, in rounds or ticks: the sum, and that of squares.
    #[serde(default)]
    pub delay: (i128, u128),
    /// The designed actions that nobody used.
    #[serde(default)]
    pub unused: BTreeSet<String>,
}

/// What the fights took from the study's side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost {
    /// The fights in which one of it fell.
    pub falls: u64,
    pub hp: u128,
    pub slots: u128,
}

/// The fights of one length and one winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    /// In rounds. On the real-time clock it is in started [`HALF_SECOND`]s, which give the nearest second too.
    pub length: u64,
    pub winner: Option<usize>,
    pub fights: u64,
    /// The lowest number among them.
    pub first: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemberSums {
    pub fell: u64,
    pub died: u64,
    pub dealt: u128,
    pub taken: u128,
    pub healed: u128,
    /// By [`Prevented`].
    pub prevented: [u128; Prevented::ALL.len()],
}

/// The fights that a side wins here and not in the first variant, and the other way round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub gained: u64,
    pub lost: u64,
}

/// How badly a fight went for the study's side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Worst {
    pub fight: u64,
    /// None of it was left standing, even if nobody else was.
    pub defeated: bool,
    pub died: u64,
    pub fell: u64,
    pub taken: u64,
    pub dealt: u64,
}

impl Ending {
    fn key(&self) -> (u64, Option<usize>) {
        (self.length, self.winner)
    }
}

impl Worst {
    /// Of two defeats, the worse is the one that left less of a mark on the winners.
    fn badness(&self) -> impl Ord + use<> {
        let taken = if self.defeated { 0 } else { self.taken };
        (self.defeated, self.died, self.fell, taken, Reverse(self.dealt), Reverse(self.fight))
    }
}

impl Sums {
    pub fn new(lineup: Lineup) -> Self {
        let members = vec![MemberSums::default(); lineup.members.len()];
        let changes = vec![Change::default(); lineup.sides.len()];
        Self { lineup, members, changes, ..Self::default() }
    }

    /// Counts a fight. `side` is the one that the study is about.
    pub fn add(&mut self, fight: &Fight, side: Option<usize>) {
        self.fights += 1;
        self.ticks += u128::from(fight.time.0);
        let length = if self.lineup.realtime { fight.time.0.div_ceil(HALF_SECOND) } else { fight.rounds.into() };
        self.add_ending(Ending { length, winner: fight.winner, fights: 1, first: fight.number });

        let mut toll = Worst { fight: fight.number, defeated: side.is_some(), ..Worst::default() };
        for ((sums, fate), member) in self.members.iter_mut().zip(fight.fates).zip(&self.lineup.members) {
            let tally = &fate.tally;
            sums.fell += u64::from(tally.fell);
            sums.died += u64::from(fate.dead);
            sums.dealt += u128::from(tally.dealt.unsigned_abs());
            sums.taken += u128::from(tally.taken.unsigned_abs());
            sums.healed += u128::from(tally.healed.unsigned_abs());
            for (sum, amount) in sums.prevented.iter_mut().zip(tally.prevented) {
                *sum += u128::from(amount.unsigned_abs());
            }
            if Some(member.side) == side && !member.starts_dead {
                toll.defeated &= !fate.standing;
                if member.is_expendable {
                    continue;
                }
                self.cost.hp += u128::from(fate.hp_lost);
                self.cost.slots += u128::from(fate.slots_spent);
                toll.died += u64::from(fate.dead);
                toll.fell += u64::from(tally.fell);
                toll.taken = toll.taken.saturating_add(tally.taken.unsigned_abs());
                toll.dealt = toll.dealt.saturating_add(tally.dealt.unsigned_abs());
            }
        }
        self.deadly += u64::from(toll.defeated || toll.died > 0);
        self.cost.falls += u64::from(toll.fell > 0);
        self.add_toll(toll);
    }

    /// Counts the same fight's length in the first variant against its length here.
    pub fn compare_length(&mut self, before: u32, after: u32) {
        let delay = i128::from(after) - i128::from(before);
        self.delay = (self.delay.0 + delay, self.delay.1 + delay.unsigned_abs().pow(2));
    }

    /// Counts the same fight's winner in the first variant against its winner here.
    pub fn compare(&mut self, before: Option<usize>, after: Option<usize>) {
        if before != after {
            before.inspect(|side| self.changes[*side].lost += 1);
            after.inspect(|side| self.changes[*side].gained += 1);
        }
    }

    /// Takes in other fights of the same lineup.
    pub fn merge(&mut self, other: Self) {
        if self.fights == 0 {
            *self = other;
            return;
        }
        self.fights += other.fights;
        self.ticks = self.ticks.saturating_add(other.ticks);
        self.deadly += other.deadly;
        other.endings.into_iter().for_each(|ending| self.add_ending(ending));
        other.worst.into_iter().chain(other.best).for_each(|toll| self.add_toll(toll));
        self.cost = Cost {
            falls: self.cost.falls.saturating_add(other.cost.falls),
            hp: self.cost.hp.saturating_add(other.cost.hp),
            slots: self.cost.slots.saturating_add(other.cost.slots),
        };
        self.delay = (self.delay.0.saturating_add(other.delay.0), self.delay.1.saturating_add(other.delay.1));
        self.unused.retain(|action| other.fights == 0 || other.unused.contains(action));
        for (own, other) in self.changes.iter_mut().zip(other.changes) {
            *own = Change { gained: own.gained + other.gained, lost: own.lost + other.lost };
        }
        for (own, other) in self.members.iter_mut().zip(other.members) {
            own.fell += other.fell;
            own.died += other.died;
            let amounts = [&mut own.dealt, &mut own.taken, &mut own.healed].into_iter().chain(&mut own.prevented);
            for (sum, more) in amounts.zip([other.dealt, other.taken, other.healed].into_iter().chain(other.prevented))
            {
                *sum = sum.saturating_add(more);
            }
        }
    }

    /// A side's wins, or with none the draws.
    pub fn wins(&self, side: Option<usize>) -> u64 {
        self.endings.iter().filter(|ending| ending.winner == side).map(|ending| ending.fights).sum()
    }

    /// Whether sums from a file could have come from playing this many fights.
    pub fn is_sound(&self, fights: u64) -> bool {
        let sides = self.lineup.sides.len();
        let counted = self.endings.iter().try_fold(0_u64, |sum, ending| sum.checked_add(ending.fights));
        (self.fights, counted) == (fights, Some(fights))
            && (self.members.len(), self.changes.len()) == (self.lineup.members.len(), sides)
            && self.deadly.max(self.cost.falls) <= fights
            && self.worst.is_some()
            && self.endings.is_sorted_by(|one, next| one.key() < next.key())
            && self.endings.iter().all(|ending| ending.winner.is_none_or(|side| side < sides))
            && self.lineup.members.iter().all(|member| member.side < sides)
            && self.members.iter().all(|member| member.fell.max(member.died) <= fights)
            && self.changes.iter().all(|change| change.gained.saturating_add(change.lost) <= fights)
    }

    fn add_ending(&mut self, ending: Ending) {
        match self.endings.binary_search_by_key(&ending.key(), Ending::key) {
            Ok(index) => {
                let own = &mut self.endings[index];
                (own.fights, own.first) = (own.fights + ending.fights, own.first.min(ending.first));
            }
            Err(index) => self.endings.insert(index, ending),
        }
    }

    fn add_toll(&mut self, toll: Worst) {
        if self.best.is_none_or(|best| toll.badness() < best.badness()) {
            self.best = Some(toll);
        }
        if self.worst.is_none_or(|worst| toll.badness() > worst.badness()) {
            self.worst = Some(toll);
        }
    }
}
