//! What has just happened to a token, for the board to show.

use bevy::prelude::*;

use crate::{
    rules::{
        journal::{ActionStage, EffectChange, Entry, Evasion, Event, Fact, HitRecord, Who},
        values::Tags,
    },
    units::{Amount, CreatureId, Id},
};

/// Something that happened to a token, to be shown for a moment.
#[derive(Debug)]
pub struct Beat {
    pub target: CreatureId,
    pub source: Option<CreatureId>,
    /// Damage is negative.
    pub change: Amount,
    /// The damage as a share of the target's max HP.
    pub severity: f32,
    pub remark: Option<Remark>,
    /// The target's hit handlers.
    pub handlers: Vec<Id>,
    pub fatal: bool,
    /// An effect that has begun on it.
    pub effect: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remark {
    LastStand,
    GuardBroken,
    Blocked,
    Defended,
    Critical,
    Unharmed,
    Missed,
    Dodged,
    Interrupted,
    Fumbled,
    Warded,
}

impl Remark {
    pub fn word(self) -> &'static str {
        match self {
            Self::LastStand => "LAST STAND",
            Self::GuardBroken => "guard broken",
            Self::Blocked => "blocked",
            Self::Defended => "defended",
            Self::Critical => "critical",
            Self::Unharmed => "unharmed",
            Self::Missed => "miss",
            Self::Dodged => "dodged",
            Self::Interrupted => "interrupted",
            Self::Fumbled => "fumbled",
            Self::Warded => "warded",
        }
    }
}

impl Beat {
    /// As the game master sees it.
    pub fn of(entry: &Entry) -> Option<Self> {
        let blank = |who: &Who| Self {
            target: who.id,
            source: None,
            change: 0,
            severity: 0.0,
            remark: None,
            handlers: Vec::new(),
            fatal: false,
            effect: None,
        };
        let (who, remark) = match &entry.event {
            Event::About(who, Fact::Effect { name, change: EffectChange::Began(_) }) if entry.time.is_some() => {
                return Some(Self { effect: Some(name.clone()), ..blank(who) });
            }
            Event::Hit(hit) => return (!hit.tags.has(Tags::CANCELLED)).then(|| Self::of_hit(hit)),
            Event::Attack(attack) if !attack.hit => (&attack.target, Remark::Missed),
            Event::About(who, Fact::Evaded { how: Evasion::Dodged, .. }) => (who, Remark::Dodged),
            Event::About(who, Fact::Evaded { .. }) => (who, Remark::Missed),
            Event::About(who, Fact::Action { stage: ActionStage::Cancelled, .. }) => (who, Remark::Interrupted),
            Event::About(who, Fact::Action { stage: ActionStage::Fumbled, .. }) => (who, Remark::Fumbled),
            _ => return None,
        };
        Some(Self { remark: Some(remark), ..blank(who) })
    }

    /// Whether a blow met a body or a guard.
    pub fn is_felt(&self) -> bool {
        self.source.is_some_and(|source| source != self.target)
            && (self.change < 0 || matches!(self.remark, Some(Remark::Blocked | Remark::Defended)))
    }

    fn of_hit(hit: &HitRecord) -> Self {
        let is_warded = hit
            .trace
            .notes
            .iter()
            .any(|note| matches!(note, crate::rules::journal::Note::Warded { from, to, .. } if to < from));
        let remarks = [
            (hit.tags.has(Tags::LAST_STAND), Remark::LastStand),
            (hit.tags.has(Tags::GUARD_BROKEN), Remark::GuardBroken),
            (hit.tags.has(Tags::BLOCKED), Remark::Blocked),
            (hit.tags.has(Tags::DEFENDED), Remark::Defended),
            (is_warded, Remark::Warded),
            (hit.total == 0, Remark::Unharmed),
            (hit.tags.has(Tags::CRITICAL), Remark::Critical),
        ];
        Self {
            target: hit.target.id,
            source: hit.source.as_ref().filter(|_| !hit.tags.has(Tags::PERIODIC)).map(|source| source.id),
            change: -hit.total,
            severity: hit.total.max(0) as f32 / hit.health.max() as f32,
            remark: remarks.into_iter().find(|(holds, _)| *holds).map(|(_, remark)| remark),
            handlers: if hit.total > 0 { hit.handlers.clone() } else { Vec::new() },
            fatal: hit.tags.has(Tags::FATAL),
            effect: None,
        }
    }
}
