//! The events that triggers and reactions listen for.

use serde::{Deserialize, Serialize};

use crate::units::keywords;

/// A point at which what is under way can be answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    /// An action is paid for.
    #[default]
    Declared,
    /// It has come to one of its targets, and no die is thrown yet.
    Aimed,
    /// A d20 lies on the table.
    Rolled,
    /// It is compared with its AC or DC.
    Judged,
    /// The verdict stands, and no damage is rolled yet.
    Settled,
    /// The hit, miss or save has had its consequences.
    Struck,
    /// Damage is rolled, and no defence has met it.
    Damage,
    /// It has passed the defences, and would leave 0 HP.
    Dropping,
    Landed,
    Fell,
    Gaining,
    Gained,
    TurnStart,
    TurnEnd,
    LeavingReach,
    Moved,
    Entered,
    Guarding,
    /// A creature has left a zone.
    Left,
    /// A game has announced an event of its own.
    Custom,
    /// A creature has rolled the initiative with which it enters a combat.
    Initiative,
    ShortRest,
    LongRest,
    EnteredReach,
    /// The last dose of an effect has ended.
    Lost,
    /// A wind-up has begun.
    Preparing,
    Interrupted,
    /// A creature has been pushed, dragged or teleported.
    Displaced,
}

keywords! {
    /// An event, as it is for the creature that it happens to.
    Cue "event" {
        Acts = "acts", Casts = "casts", Attacks = "attacks", IsTargeted = "is_targeted", IsAttacked = "is_attacked",
        RollsAttack = "rolls_attack", RollsSave = "rolls_save", RollsCheck = "rolls_check",
        WouldHit = "would_hit", WouldMiss = "would_miss", WouldBeHit = "would_be_hit", WouldFailSave = "would_fail_save",
        HasAttacked = "has_attacked", WasAttacked = "was_attacked",
        Hits = "hits", Misses = "misses", IsHit = "is_hit", IsMissed = "is_missed",
        FailsSave = "fails_save", PassesSave = "passes_save",
        WouldDealDamage = "would_deal_damage", WouldTakeDamage = "would_take_damage", WouldDrop = "would_drop",
        DealsDamage = "deals_damage", Kills = "kills", TakesDamage = "takes_damage", IsHealed = "is_healed",
        Drops = "drops", Dies = "dies", WouldGainEffect = "would_gain_effect", GainsEffect = "gains_effect",
        StartsTurn = "starts_turn", EndsTurn = "ends_turn", LeavesReach = "leaves_reach", Moves = "moves",
        Enters = "enters",
        Leaves = "leaves", RaisesBlock = "raises_block", Custom = "custom", RollsInitiative = "rolls_initiative",
        TakesShortRest = "takes_short_rest", TakesLongRest = "takes_long_rest",
        EntersReach = "enters_reach", LosesEffect = "loses_effect", WouldBeHealed = "would_be_healed",
        Prepares = "prepares", IsInterrupted = "is_interrupted", IsMoved = "is_moved",
    }
}

impl Cue {
    pub fn stage(self) -> Stage {
        match self {
            Self::Acts | Self::Casts => Stage::Declared,
            Self::Attacks | Self::IsTargeted | Self::IsAttacked => Stage::Aimed,
            Self::RollsAttack | Self::RollsSave | Self::RollsCheck => Stage::Rolled,
            Self::WouldHit | Self::WouldMiss | Self::WouldBeHit | Self::WouldFailSave => Stage::Judged,
            Self::HasAttacked | Self::WasAttacked => Stage::Settled,
            Self::Hits | Self::Misses | Self::IsHit | Self::IsMissed | Self::FailsSave | Self::PassesSave => {
                Stage::Struck
            }
            Self::WouldDealDamage | Self::WouldTakeDamage | Self::WouldBeHealed => Stage::Damage,
            Self::Prepares => Stage::Preparing,
            Self::IsInterrupted => Stage::Interrupted,
            Self::WouldDrop => Stage::Dropping,
            Self::DealsDamage | Self::Kills | Self::TakesDamage | Self::IsHealed => Stage::Landed,
            Self::Drops | Self::Dies => Stage::Fell,
            Self::WouldGainEffect => Stage::Gaining,
            Self::GainsEffect => Stage::Gained,
            Self::StartsTurn => Stage::TurnStart,
            Self::EndsTurn => Stage::TurnEnd,
            Self::LeavesReach => Stage::LeavingReach,
            Self::EntersReach => Stage::EnteredReach,
            Self::LosesEffect => Stage::Lost,
            Self::Moves => Stage::Moved,
            Self::IsMoved => Stage::Displaced,
            Self::Enters => Stage::Entered,
            Self::Leaves => Stage::Left,
            Self::RaisesBlock => Stage::Guarding,
            Self::Custom => Stage::Custom,
            Self::RollsInitiative => Stage::Initiative,
            Self::TakesShortRest => Stage::ShortRest,
            Self::TakesLongRest => Stage::LongRest,
        }
    }

    /// Whether it happens to the event's source, and not to its target.
    pub fn is_of_source(self) -> bool {
        matches!(
            self,
            Self::Acts
                | Self::Prepares
                | Self::Casts
                | Self::Attacks
                | Self::RollsAttack
                | Self::WouldHit
                | Self::WouldMiss
                | Self::HasAttacked
                | Self::Hits
                | Self::Misses
                | Self::WouldDealDamage
                | Self::DealsDamage
                | Self::Kills
        )
    }
}

/// A set of stages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stages(u32);

bitflags::bitflags! {
    impl Stages: u32 { const _ = !0; }
}

impl From<Stage> for Stages {
    #[inline]
    fn from(stage: Stage) -> Self {
        Self(1 << stage as u32)
    }
}

impl Stages {
    #[inline]
    pub fn has(self, stage: Stage) -> bool {
        self.contains(stage.into())
    }
}
