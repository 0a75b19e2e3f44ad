use bevy::prelude::*;
use smallvec::smallvec;

use super::steps::{Step, Steps};
use crate::{
    data::schema::{Stage, Stat},
    dice::split_mix,
    rules::{
        access::Fight,
        agenda::{HitStage, PendingHit, RolledDamage, Task},
        creature::Life,
        journal::{Layer, Note, Trace},
        values::{Adjustment, Occasion, Origin, Part, Parts, Tags, share_out, total_of},
    },
    units::{Amount, Chance, Id, MAX_AMOUNT, Ratio, saturate},
};

/// The statistics of the block, the defense and the armor.
pub const LAYERS: [Stat; 6] = [
    Stat::BlockChance,
    Stat::BlockReduction,
    Stat::DefenseChance,
    Stat::DefenseReduction,
    Stat::ArmorReduction,
    Stat::ArmorFlat,
];

/// What few hits have.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// What modifiers do to each of [`LAYERS`].
    pub layers: Option<[Adjustment; 6]>,
    /// What the modifiers that worked on it use up.
    pub costs: Vec<Task>,
    pub follow_ups: Vec<Hit>,
}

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
    /// A saving throw halves it.
    pub(crate) is_halved: bool,
    /// How often a late reaction does.
    pub(crate) late_halvings: u8,
    /// Its own random stream, so that its chance tests do not depend on the rest of its wave.
    pub(crate) stream: u64,
    /// How many hits and triggers led to it.
    pub(crate) depth: u8,
    pub(crate) batch: u32,
    /// It is the second part of an attack, which fails one death save in all.
    pub(crate) is_rider: bool,
    pub(crate) origin: Origin,
    /// No step may see it: it has left the pipeline to wait, or has come back past them.
    pub(crate) void: bool,
    /// Someone may answer if it would leave 0 HP.
    pub(crate) is_watched: bool,
    /// A game gave it an amount below 0.
    pub(crate) was_negative: bool,
    /// It cannot kill.
    pub(crate) meets_undying: bool,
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
    pub(crate) extras: Option<Box<Extras>>,
}

impl Hit {
    /// Untyped damage from nobody.
    pub fn new(target: Entity, amount: Amount) -> Self {
        let parts = smallvec![Part { amount: amount.clamp(0, MAX_AMOUNT), damage_type: None }];
        Self { was_negative: amount < 0, ..Self::of_parts(target, parts) }
    }

    /// Healing. It skips every step before [`Step::Health`].
    pub fn healing(target: Entity, amount: Amount) -> Self {
        let mut hit = Self::new(target, amount);
        hit.make_healing();
        hit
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
        self.was_negative |= amount < 0;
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
        self.tags |= tags - Tags::OUTCOMES;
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
        self.summed.unwrap_or_else(|| total_of(&self.parts))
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
            self.steps = Steps::empty();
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
        let hit = Hit { arena: self.arena, depth: self.depth.saturating_add(1), stream, ..hit };
        self.extras().follow_ups.push(hit);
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
            steps: Steps::empty(),
            multiplier: Ratio::ONE,
            crit_chance: Chance::NEVER,
            crit_multiplier: Ratio::ONE,
            is_halved: false,
            late_halvings: 0,
            stream: 0,
            depth: 0,
            batch: 0,
            is_rider: false,
            origin: Origin::default(),
            void: false,
            is_watched: false,
            meets_undying: false,
            was_negative: false,
            summed: None,
            absorbed: 0,
            rescued: None,
            has_landed: false,
            hp_before: 0,
            hp_after: 0,
            life_before: Life::Alive,
            life_after: Life::Alive,
            trace: None,
            extras: None,
        }
    }

    #[inline(always)]
    fn make_healing(&mut self) {
        self.summed = Some(-self.total().max(0));
        self.enters_at = Step::Health;
        self.tags |= Tags::HEALING;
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

    pub(crate) fn share_out(&mut self, left: Amount, chosen: impl Fn(&Part) -> bool) {
        share_out(&mut self.parts, left, chosen);
    }

    pub(crate) fn extras(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    /// What modifiers do to one of [`LAYERS`].
    pub(crate) fn layer(&self, stat: Stat) -> Adjustment {
        let layers = self.extras.as_ref().and_then(|extras| extras.layers);
        layers.zip(LAYERS.iter().position(|own| *own == stat)).map(|(layers, index)| layers[index]).unwrap_or_default()
    }

    pub(crate) fn has_modified_layers(&self) -> bool {
        self.extras.as_ref().is_some_and(|extras| extras.layers.is_some())
    }

    /// A queued hit, about to enter the pipeline.
    #[inline(always)]
    pub(crate) fn from_queue(fight: &Fight, pending: PendingHit) -> Self {
        let PendingHit { damage, target, is_halved, stream, stage, outsider } = pending;
        let mut hit = Self {
            arena: fight.arena,
            source: outsider.or(damage.source.and_then(|id| fight.entity(id))),
            tags: damage.tags,
            enters_at: match stage {
                HitStage::Dropping { .. } => Step::Health,
                _ if damage.is_final => Step::TempHp,
                HitStage::New => Step::First,
                HitStage::Reflected | HitStage::Answered => Step::Veto,
            },
            multiplier: damage.multiplier.unwrap_or(Ratio::ONE),
            crit_chance: damage.crit_chance,
            crit_multiplier: damage.crit_multiplier,
            // A final amount skips the step that halves for a save, so it is halved with the late ones.
            is_halved: is_halved && !damage.is_final,
            late_halvings: (is_halved && damage.is_final).into(),
            stream,
            depth: damage.depth,
            batch: damage.batch,
            is_rider: damage.is_rider,
            origin: damage.origin,
            trace: damage.trace,
            ..Self::of_parts(fight.anyone(target), damage.parts)
        };
        if damage.tags.has(Tags::HEALING) {
            hit.make_healing();
        }
        hit
    }

    /// The same hit as a plain value, to wait in a queue.
    pub(crate) fn into_queue(mut self, fight: &Fight, stage: HitStage) -> Box<PendingHit> {
        if self.tags.has(Tags::HEALING) && self.total() != -total_of(&self.parts) {
            self.parts = smallvec![Part { amount: -self.total(), damage_type: None }];
        }
        let source = self.source.filter(|source| fight.entity(fight.id(*source)) == Some(*source));
        let damage = RolledDamage {
            source: source.map(|source| fight.id(source)),
            parts: self.parts,
            tags: self.tags,
            multiplier: Some(self.multiplier),
            crit_chance: self.crit_chance,
            crit_multiplier: self.crit_multiplier,
            is_final: self.enters_at == Step::TempHp,
            trace: self.trace,
            depth: self.depth,
            batch: self.batch,
            is_rider: self.is_rider,
            origin: self.origin,
        };
        let outsider = self.source.filter(|_| source.is_none());
        Box::new(PendingHit {
            damage,
            target: fight.id(self.target),
            is_halved: self.is_halved,
            stream: self.stream,
            stage,
            outsider,
        })
    }

    /// The hit as tests see it.
    pub(crate) fn occasion(&self, fight: &Fight, stage: Stage) -> Occasion {
        let mut parts = self.parts.clone();
        if self.summed.is_some_and(|total| total >= 0 && total != total_of(&parts)) {
            share_out(&mut parts, self.total(), |part| part.amount > 0);
        }
        Occasion {
            stage,
            source: self.source.map(|source| fight.id(source)).filter(|id| fight.entity(*id) == self.source),
            target: Some(fight.id(self.target)),
            origin: self.origin.clone(),
            tags: self.tags,
            depth: self.depth,
            parts,
            lost: self.hp_before - self.hp_after,
            ..default()
        }
    }
}
