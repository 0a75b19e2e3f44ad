//! What follows from a hit that has landed.

use bevy::prelude::*;

use super::{Hit, Tags, Wave};
use crate::{
    data::schema::{Ability, Interruption, sparse},
    rules::{Board, Chore, Creatures, Event, Fights, HitRecord, Life, MassiveDamage, SaveCall, Stake, Work},
    units::{Amount, Feet, Id, keywords},
};

keywords! {
    #[derive(Default)]
    HitResponse "reaction" {
        #[default]
        None = "none",
        Hit = "hit",
        Death = "death",
    }
}

sparse! {
    #[derive(Component, Copy)]
    pub struct LastHit {
        pub reaction: HitResponse,
        pub tags: Tags,
    }
}

keywords! {
    /// The layers that can prevent damage.
    Prevented "layer" {
        Invulnerability = "invulnerability",
        Block = "block",
        Defense = "defense",
        Armor = "armor",
        Wards = "wards",
        Reflection = "reflection",
        Resistance = "resistance",
        TempHp = "temp_hp",
        LastStand = "last_stand",
    }
}

sparse! {
    /// What a creature has done and suffered since combat began.
    #[derive(Component, Copy)]
    pub struct Tally {
        /// Damage as it reached temporary HP and HP.
        pub dealt: Amount,
        pub taken: Amount,
        pub healed: Amount,
        /// Whether it has been at 0 HP.
        pub fell: bool,
        /// By [`Prevented`].
        pub prevented: [Amount; 9],
    }
}

impl Tally {
    pub(super) fn prevent(&mut self, layer: Prevented, amount: Amount) {
        let sum = &mut self.prevented[layer as usize];
        *sum = sum.saturating_add(amount.max(0));
    }
}

/// The one handler that is a rule. The others are cosmetic, and a window or a game plays them.
pub const KNOCK_BACK: Id = Id::known("knock_back");

sparse! {
    /// What plays when a creature is hit: `camera_shake`, `flash`, `dissolve`, `knock_back`, or a game's own.
    #[derive(Component)]
    pub struct HitHandlers {
        pub(crate) names: Vec<Id>,
        /// How far `knock_back` throws it; 5 ft when unset.
        pub(crate) knock_back: Option<Feet>,
    }
}

impl HitHandlers {
    /// These handlers, in this order.
    pub fn new<T: Into<Id>>(names: impl IntoIterator<Item = T>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), knock_back: None }
    }
}

/// Runs after the last step, hit by hit, so that entries, follow-ups and chores keep the order of their hits.
pub(super) fn conclude(mut wave: ResMut<Wave>, fights: Fights) {
    let mut boards = fights.open();
    for hit in wave.hits.iter_mut().filter(|hit| !hit.void) {
        if hit.is_live() {
            count(&mut boards.creatures, hit);
        }
        let is_eventful = hit.affected || !hit.is_live() || hit.hp_after == 0 || hit.hp_before == 0;
        if (is_eventful || hit.trace.is_some() || !hit.follow_ups.is_empty())
            && let Some(mut board) = boards.enter(hit.arena)
        {
            board.queue_follow_ups(hit);
            board.aftermath(hit);
        }
    }
    wave.hits.clear();
}

#[inline(always)]
fn count(creatures: &mut Creatures, hit: &Hit) {
    let total = hit.total();
    let tally = creatures.tally_mut(hit.target);
    tally.taken = tally.taken.saturating_add(total.max(0));
    // Only a fight with a journal has anyone to look at this.
    if hit.trace.is_some() && !hit.tags.has(Tags::HEALING) {
        let reaction = if hit.tags.has(Tags::FATAL) { HitResponse::Death } else { HitResponse::Hit };
        *creatures.last_hit_mut(hit.target) = LastHit { reaction, tags: hit.tags };
    }
    if let Some(tally) = hit.source.map(|source| creatures.tally_mut(source)) {
        if total >= 0 {
            tally.dealt = tally.dealt.saturating_add(total);
        } else {
            tally.healed = tally.healed.saturating_add(hit.hp_after - hit.hp_before);
        }
    }
}

impl Board<'_, '_, '_> {
    fn queue_follow_ups(&mut self, hit: &mut Hit) {
        for follow_up in hit.follow_ups.drain(..) {
            if self.membership(follow_up.target).arena == self.arena && self.may_chain(hit.depth) {
                self.agenda.queue.push_back(Work::Hit(follow_up));
            }
        }
    }

    fn aftermath(&mut self, hit: &mut Hit) {
        self.record_hit(hit);
        if !hit.is_live() {
            return self.withdraw_parcel(hit);
        }
        let (who, damage) = (hit.target, hit.total());
        if hit.life_after != hit.life_before {
            self.life_changed(who, hit.life_after);
        }
        if damage > 0 && hit.affected {
            if hit.life_after != Life::Dead && self.stops_regeneration(hit) {
                self.activity_mut(who).regeneration_stopped = true;
            }
            self.fire_triggers(hit);
            self.disturb(who);
            if self.status(who).concentration.is_some() && hit.life_after == Life::Alive {
                self.later(Chore::ConcentrationSave(who, damage));
            }
            let thrown = self.handlers.get(who).is_ok_and(|handlers| handlers.names.contains(&KNOCK_BACK));
            if let Some(source) = hit.source.filter(|_| thrown && !hit.tags.has(Tags::PERIODIC)) {
                self.later(Chore::KnockBack(who, source));
            }
        }
        if hit.affected {
            self.discard_spent_effects(who);
        }
        let massive = || self.health(who).is_some_and(|health| damage >= health.max());
        if self.rules.massive_damage == MassiveDamage::ConSave && hit.life_after.is_down() && massive() {
            self.later(Chore::Save(who, SaveCall::new(Ability::Con, 15, "massive damage", Stake::Life)));
        }
    }

    fn record_hit(&mut self, hit: &mut Hit) {
        let Some(trace) = hit.trace.take() else { return };
        let Some(health) = self.health(hit.target) else { return };
        self.record(|board| {
            Event::Hit(Box::new(HitRecord {
                source: hit
                    .source
                    .filter(|source| board.entity(board.id(*source)) == Some(*source))
                    .map(|source| board.who(source)),
                target: board.who(hit.target),
                trace: *trace,
                tags: hit.tags,
                parts: hit.parts.to_vec(),
                total: if hit.is_live() { hit.total() } else { 0 },
                temp_before: board.temp_hp(hit.target).0 + hit.absorbed,
                absorbed: hit.absorbed,
                hp_before: hit.hp_before,
                health,
                life: (hit.life_after != hit.life_before).then_some(hit.life_after),
                unliving: board.identity(hit.target).is_unliving(),
                handlers: board.handlers.get(hit.target).map(|handlers| handlers.names.clone()).unwrap_or_default(),
            }))
        });
    }

    /// A cancelled hit takes the riders of its parcel along.
    fn withdraw_parcel(&mut self, hit: &Hit) {
        for work in self.agenda.queue.iter_mut().filter(|_| hit.parcel != 0) {
            if let Work::Chore(_, chore) = work
                && let Chore::Deliver(_, cause, targets) = &mut **chore
                && cause.parcel == hit.parcel
            {
                targets.retain(|target| *target != hit.target);
            }
        }
    }

    pub(super) fn stops_regeneration(&self, hit: &Hit) -> bool {
        let stopped_by = self.stats(hit.target).regeneration.as_ref().map_or(&[][..], |own| &own.stopped_by);
        hit.parts.iter().any(|part| part.amount > 0 && self.defs.any_covers(stopped_by, part.damage_type))
    }

    fn disturb(&mut self, who: Entity) {
        match self.activity(who).preparing.as_ref().map(|preparing| preparing.action.when_hit) {
            Some(Interruption::Cancel) => self.cancel_preparing(who),
            Some(Interruption::Delay(delay)) => self.delay_preparing(who, delay),
            Some(Interruption::Ignore) | None => {}
        }
    }
}
