use std::fmt;

use bitflags::Flags;
use serde::{Deserialize, Serialize};

use crate::{
    data::schema::ActionDef,
    units::{Id, known},
};

/// What kind of hit it was, and what became of it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tags(u32);

// Saves hold the bits: never renumber one.
bitflags::bitflags! {
    impl Tags: u32 {
/// Dealt from close by.
        const MELEE = 1 << 0;
    /// Dealt from afar.
        const RANGED = 1 << 1;
    /// Dealt with a weapon.
        const WEAPON = 1 << 2;
    /// Dealt by a spell.
        const SPELL = 1 << 3;
    /// It passes resistances to nonmagical hits.
        const MAGICAL = 1 << 4;
    /// Dealt with silver.
        const SILVERED = 1 << 5;
    /// Dealt with adamantine.
        const ADAMANTINE = 1 << 6;
    /// A critical hit.
        const CRITICAL = 1 << 7;
    /// A block took some of it.
        const BLOCKED = 1 << 8;
    /// The defense layer took some of it.
        const DEFENDED = 1 << 9;
    /// It cost a last stand charge.
        const LAST_STAND = 1 << 10;
    /// It killed.
        const FATAL = 1 << 11;
    /// It is the reflection of another hit.
        const REFLECTED = 1 << 12;
    /// It is the tick of an effect over time.
        const PERIODIC = 1 << 13;
    /// It met invulnerability.
        const INVULNERABLE = 1 << 14;
    /// It was sent as healing.
        const HEALING = 1 << 15;
    /// A modifier cancelled it.
        const CANCELLED = 1 << 16;
    /// A block or defense failed for lack of stamina.
        const GUARD_BROKEN = 1 << 17;
    /// It is a share of a hit on someone else.
        const DIVERTED = 1 << 18;
    /// No resistance halves it.
        const IGNORES_RESISTANCE = 1 << 19;
    /// No immunity stops it.
        const IGNORES_IMMUNITY = 1 << 20;
    }
}

impl Tags {
    /// Those that only the rules set.
    pub(crate) const OUTCOMES: Self = Self::BLOCKED
        .union(Self::DEFENDED)
        .union(Self::LAST_STAND)
        .union(Self::FATAL)
        .union(Self::INVULNERABLE)
        .union(Self::HEALING)
        .union(Self::CANCELLED)
        .union(Self::GUARD_BROKEN)
        .union(Self::DIVERTED);

    /// Whether any of `tags` is set.
    #[inline]
    pub fn has(self, tags: Self) -> bool {
        self.intersects(tags)
    }

    /// The tag of this name, or none.
    #[inline]
    pub(crate) fn named(name: Id) -> Self {
        static BY_PLACE: [Tags; Id::KNOWN] = {
            let (mut tags, mut index) = ([Tags::empty(); Id::KNOWN], 0);
            while index < Tags::FLAGS.len() {
                tags[Id::place_of(Tags::FLAGS[index].name())] = *Tags::FLAGS[index].value();
                index += 1;
            }
            tags
        };
        name.place().map_or(Self::empty(), |place| BY_PLACE[place])
    }

    /// The tags that a definition's list names.
    #[inline]
    pub(crate) fn of(names: &[Id]) -> Self {
        names.iter().fold(Self::empty(), |tags, name| tags | Self::named(*name)) - Self::OUTCOMES
    }

    #[inline]
    pub(crate) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }

    pub(crate) fn words(self) -> impl Iterator<Item = String> {
        self.iter_names().map(|(name, _)| name.to_lowercase())
    }
}

impl fmt::Debug for Tags {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_set().entries(self.words()).finish()
    }
}

impl ActionDef {
    /// Its tags, with those that a spell implies.
    #[inline]
    pub fn hit_tags(&self) -> Tags {
        let is_spell = self.spell.is_some() && !self.has_tag(known!("no_spell"));
        let tags = Tags::of(&self.tags) | Tags::SPELL.when(is_spell);
        tags | Tags::MAGICAL.when(self.spell.is_some() || tags.has(Tags::SPELL))
    }
}
