use std::{fmt, ops};

use serde::{Deserialize, Serialize};

use crate::units::Id;

/// What kind of hit it was, and what became of it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tags(u32);

macro_rules! tags {
    ($($(#[$meta:meta])* $name:ident = $bit:literal $word:literal,)*) => {
        impl Tags {
            $($(#[$meta])* pub const $name: Self = Self(1 << $bit);)*

            const NAMED: &[(Self, &str)] = &[$((Self::$name, $word)),*];

            fn named(word: &str) -> Self {
                match word {
                    $($word => Self::$name,)*
                    _ => Self(0),
                }
            }
        }
    };
}

// Saves hold the bits: never renumber one.
tags! {
    /// Dealt from close by.
    MELEE = 0 "melee",
    /// Dealt from afar.
    RANGED = 1 "ranged",
    /// Dealt with a weapon.
    WEAPON = 2 "weapon",
    /// Dealt by a spell.
    SPELL = 3 "spell",
    /// It passes resistances to nonmagical hits.
    MAGICAL = 4 "magical",
    /// Dealt with silver.
    SILVERED = 5 "silvered",
    /// Dealt with adamantine.
    ADAMANTINE = 6 "adamantine",
    /// A critical hit.
    CRITICAL = 7 "critical",
    /// A block took some of it.
    BLOCKED = 8 "blocked",
    /// The defense layer took some of it.
    DEFENDED = 9 "defended",
    /// It cost a last stand charge.
    LAST_STAND = 10 "last_stand",
    /// It killed.
    FATAL = 11 "fatal",
    /// It is the reflection of another hit.
    REFLECTED = 12 "reflected",
    /// It is the tick of an effect over time.
    PERIODIC = 13 "periodic",
    /// It met invulnerability.
    INVULNERABLE = 14 "invulnerable",
    /// It was sent as healing.
    HEALING = 15 "healing",
    /// A modifier cancelled it.
    CANCELLED = 16 "cancelled",
    /// A block or defense failed for lack of stamina.
    GUARD_BROKEN = 17 "guard_broken",
}

impl Tags {
    /// Those that only the rules set.
    pub(crate) const OUTCOMES: Self = Self(
        Self::BLOCKED.0
            | Self::DEFENDED.0
            | Self::LAST_STAND.0
            | Self::FATAL.0
            | Self::INVULNERABLE.0
            | Self::HEALING.0
            | Self::CANCELLED.0
            | Self::GUARD_BROKEN.0,
    );

    /// Whether any of `tags` is set.
    pub fn has(self, tags: Self) -> bool {
        self.0 & tags.0 != 0
    }

    /// The tags that a definition's list names.
    pub(crate) fn of(names: &[Id]) -> Self {
        Self(names.iter().fold(0, |bits, name| bits | Self::named(name.as_str()).0) & !Self::OUTCOMES.0)
    }

    pub(crate) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self(0) }
    }

    pub(crate) fn without(self, tags: Self) -> Self {
        Self(self.0 & !tags.0)
    }

    pub(crate) fn only(self, tags: Self) -> Self {
        Self(self.0 & tags.0)
    }

    pub(crate) fn words(self) -> impl Iterator<Item = &'static str> {
        Self::NAMED.iter().filter(move |(tag, _)| self.has(*tag)).map(|(_, word)| *word)
    }
}

impl ops::BitOr for Tags {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl ops::BitOrAssign for Tags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl fmt::Debug for Tags {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_set().entries(self.words()).finish()
    }
}
