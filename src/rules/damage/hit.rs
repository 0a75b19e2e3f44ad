use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::{Step, Steps, Tags};
use crate::{
    dice::split_mix,
    rules::{Layer, Life, Note, Trace},
    units::{Amount, Chance, Id, MAX_AMOUNT, Ratio, saturate},
};

/// The damage of one type within a hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Part {
    /// How much. After [`Step::Resist`], a negative amount heals.
    pub amount: Amount,
    /// Its type, if it has one.
    pub damage_type: Option<Id>,
}

pub type Parts = SmallVec<[Part; 2]>;

/// Damage or healing on its way to one target. Write it as a message to send it.
#[derive(Message, Clone, Debug)]
pub struct Hit {
    pub(crate) arena: Entity,
    pub(crate) source: Option<Entity>,
    pub(crate) target: Entity,
    pub(crate) parts: Parts,
    pub(crate) tags: Tags,
    /// The steps before this one leave it alone.
    pub(crate) enters_at: Step,
    /// The steps that have something to do with it.
    pub(crate) steps: Steps,
    pub(crate) multiplier: Ratio,
    pub(crate) crit_chance: Chance,
    pub(crate) crit_multiplier: Ratio,
    /// How often a saving throw, and how often a late reaction, halves it.
    pub(crate) halvings: u8,
    pub(crate) late_halvings: u8,
    /// Its own random stream, so that its chance tests do not depend on the rest of its wave.
    pub(crate) stream: u64,
    /// How many hits and triggers led to it.
    pub(crate) depth: u8,
    pub(crate) parcel: u32,
    /// It found nobody to land on.
    pub(crate) void: bool,
    /// There is more to its target than numbers: flags, effects, a preparation or a handler.
    pub(crate) affected: bool,
    /// The sum of the parts, once [`Step::Scale`] has taken it.
    pub(crate) summed: Option<Amount>,
    pub(crate) absorbed: Amount,
    /// The HP that a last stand leaves.
    pub(crate) rescued: Option<Amount>,
    /// [`Step::Health`] has run.
    pub(crate) has_landed: bool,
    pub(crate) hp_before: Amount,
    pub(crate) hp_after: Amount,
    pub(crate) life_before: Life,
    pub(crate) life_after: Life,
    /// Kept only for a journal.
    pub(crate) trace: Option<Box<Trace>>,
    pub(crate) follow_ups: Vec<Hit>,
}

impl Hit {
    /// Untyped damage from nobody.
    pub fn new(target: Entity, amount: Amount) -> Self {
        Self::of_parts(target, smallvec![Part { amount: amount.clamp(0, MAX_AMOUNT), damage_type: None }])
    }

    /// Healing. It skips every step before [`Step::Health`].
    pub fn healing(target: Entity, amount: Amount) -> Self {
        Self::new(target, amount).as_healing()
    }

    /// Gives the part added last a type. Any word will do; a [`Resistances`](crate::Resistances) entry must use the same.
    pub fn of_type(mut self, damage_type: impl Into<Id>) -> Self {
        if let Some(part) = self.parts.last_mut() {
            part.damage_type = Some(damage_type.into());
        }
        self
    }

    /// Adds damage of another type to the same hit.
    pub fn plus(mut self, amount: Amount, damage_type: impl Into<Id>) -> Self {
        self.parts.push(Part { amount: amount.clamp(0, MAX_AMOUNT), damage_type: Some(damage_type.into()) });
        self
    }

    /// Names who deals it.
    #[inline]
    pub fn by(mut self, source: Entity) -> Self {
        self.source = Some(source);
        self
    }

    /// Adds tags, such as [`Tags::MAGICAL`]. Those that say what became of a hit, such as [`Tags::FATAL`], are
    /// the rules' to set, and are left out.
    #[inline]
    pub fn tagged(mut self, tags: Tags) -> Self {
        self.tags |= tags.without(Tags::OUTCOMES);
        self
    }

    /// Gives it a chance to be critical, and the multiplier if it is.
    #[inline]
    pub fn with_critical(mut self, chance: Chance, multiplier: Ratio) -> Self {
        (self.crit_chance, self.crit_multiplier) = (chance, multiplier);
        self
    }

    /// Who deals it.
    pub fn source(&self) -> Option<Entity> {
        self.source
    }

    /// Who takes it.
    pub fn target(&self) -> Entity {
        self.target
    }

    /// Its tags so far.
    pub fn tags(&self) -> Tags {
        self.tags
    }

    /// Its damage by type, as it stood when [`Step::Scale`] summed it, if that has happened.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The same, to change. Changes count only before [`Step::Scale`]; [`scale`](Self::scale) and
    /// [`adjust`](Self::adjust) work after it too.
    pub fn parts_mut(&mut self) -> &mut [Part] {
        &mut self.parts
    }

    /// Its damage as it stands. Healing is negative.
    #[inline]
    pub fn total(&self) -> Amount {
        self.summed.unwrap_or_else(|| saturate(self.parts.iter().map(|part| saturate(part.amount)).sum::<Amount>()))
    }

    /// The HP that the target lost, once [`Step::Health`] has run.
    pub fn hp_lost(&self) -> Amount {
        (self.hp_before - self.hp_after).max(0)
    }

    /// Multiplies its damage or healing, and says why in the log. It is too late when [`cancel`](Self::cancel) is.
    pub fn scale(&mut self, ratio: Ratio, reason: &str) {
        self.alter(reason, |hit| hit.multiply(ratio));
    }

    /// Adds to its damage or healing, or takes from it down to 0. Otherwise it is like [`scale`](Self::scale).
    pub fn adjust(&mut self, by: Amount, reason: &str) {
        let (total, sign) = (self.total(), if self.tags.has(Tags::HEALING) || self.total() < 0 { -1 } else { 1 });
        let wanted = sign * saturate(total.abs().saturating_add(by)).max(0);
        self.alter(reason, |hit| match hit.parts.first_mut() {
            Some(first) if hit.summed.is_none() && wanted >= total => {
                first.amount = saturate(first.amount) + wanted - total
            }
            Some(_) if hit.summed.is_none() => hit.share_out(wanted, |_| true),
            _ => hit.summed = Some(wanted),
        });
    }

    fn alter(&mut self, reason: &str, change: impl FnOnce(&mut Self)) {
        if !self.has_taken_effect() {
            let from = self.total().abs();
            change(self);
            let to = self.total().abs();
            self.note(|| Note::Altered { reason: reason.into(), from, to });
        }
    }

    /// Cancels it: no later step sees it, and it causes no reaction. It is too late once it has cost temporary HP or
    /// a last stand, or [`Step::Health`] has run.
    pub fn cancel(&mut self) {
        if !self.has_taken_effect() {
            self.tags |= Tags::CANCELLED;
            self.steps = Steps::NONE;
        }
    }

    fn has_taken_effect(&self) -> bool {
        self.absorbed > 0 || self.rescued.is_some() || self.has_landed
    }

    /// A chance test from the hit's own stream, which the fight's seed decides.
    pub fn test(&mut self, chance: Chance) -> bool {
        chance.happens(|| split_mix(&mut self.stream))
    }

    /// Sends another hit, from the back of the queue.
    pub fn follow_up(&mut self, hit: Hit) {
        let stream = split_mix(&mut self.stream);
        self.follow_ups.push(Hit { arena: self.arena, depth: self.depth.saturating_add(1), stream, ..hit });
    }

    #[inline(always)]
    pub(crate) fn of_parts(target: Entity, parts: Parts) -> Self {
        Self {
            arena: Entity::PLACEHOLDER,
            source: None,
            target,
            parts,
            tags: Tags::default(),
            enters_at: Step::First,
            steps: Steps::NONE,
            multiplier: Ratio::ONE,
            crit_chance: Chance::NEVER,
            crit_multiplier: Ratio::ONE,
            halvings: 0,
            late_halvings: 0,
            stream: 0,
            depth: 0,
            parcel: 0,
            void: false,
            affected: false,
            summed: None,
            absorbed: 0,
            rescued: None,
            has_landed: false,
            hp_before: 0,
            hp_after: 0,
            life_before: Life::Alive,
            life_after: Life::Alive,
            trace: None,
            follow_ups: Vec::new(),
        }
    }

    #[expect(clippy::wrong_self_convention, reason = "it is a builder step")]
    pub(crate) fn as_healing(mut self) -> Self {
        self.summed = Some(-self.total().max(0));
        self.enters_at = Step::Health;
        self.tags |= Tags::HEALING;
        self
    }

    pub(crate) fn is_live(&self) -> bool {
        !self.void && !self.tags.has(Tags::CANCELLED)
    }

    #[inline]
    pub(crate) fn note(&mut self, note: impl FnOnce() -> Note) {
        if let Some(trace) = &mut self.trace {
            trace.notes.push(note());
        }
    }

    /// Multiplies the damage as one named step.
    pub(crate) fn apply(&mut self, by: Layer, ratio: Ratio) {
        let from = self.total();
        self.multiply(ratio);
        let to = self.total();
        self.note(|| Note::Changed { by, from, to });
    }

    fn multiply(&mut self, ratio: Ratio) {
        match &mut self.summed {
            Some(total) => *total = ratio.of(*total),
            None => self.parts.iter_mut().for_each(|part| part.amount = ratio.of(part.amount)),
        }
    }

    /// Shares `left` among the chosen parts in proportion: by largest remainder, the earlier first on a tie.
    pub(crate) fn share_out(&mut self, left: Amount, chosen: impl Fn(&Part) -> bool) {
        let mut parts: SmallVec<[(&mut Part, i128); 2]> =
            self.parts.iter_mut().filter(|part| chosen(part)).map(|part| (part, 0)).collect();
        let total: i128 = parts.iter().map(|(part, _)| i128::from(part.amount)).sum();
        if total <= 0 {
            return;
        }
        let mut spare = left;
        for (part, remainder) in &mut parts {
            let exact = i128::from(part.amount) * i128::from(left);
            (part.amount, *remainder) = ((exact / total) as Amount, exact % total);
            spare -= part.amount;
        }
        parts.sort_by_key(|(_, remainder)| -remainder);
        parts.into_iter().take(spare.max(0) as usize).for_each(|(part, _)| part.amount += 1);
    }
}
