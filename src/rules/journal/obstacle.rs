use serde::{Deserialize, Serialize};

use crate::{
    rules::creature::Life,
    units::{Amount, Feet, Id, Ratio, Ticks},
};

/// Why an action cannot be taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Obstacle {
    Down(Life),
    Inhibited(Id),
    RoomInhibits(Id),
    NotKnown(Id),
    NeedsItem(Id),
    NeedsNearby(Id),
    NeedsFlag(Id),
    NeedsRoomFlag(Id),
    CannotPay {
        what: Id,
        needs: Amount,
        has: Amount,
    },
    NoSlot(u32),
    NoUses,
    Recharging(u32),
    NoLegendaryActions {
        needs: u32,
        has: u32,
    },
    NoHitToFollow,
    NoSuchChoice(Id),
    /// With the highest challenge rating that would do.
    ShapeTooStrong(Ratio),
    Preparing(Id),
    Cooldown(Ticks),
    Recovering(Ticks),
    GeneralCooldown(Ticks),
    SelfOnly,
    NeedsTarget,
    TooManyTargets(u32),
    TargetGone,
    TargetDead,
    TargetHasNoHp,
    TargetNeedsFlag(Id),
    OutOfRange {
        distance: Feet,
        range: Feet,
    },
    Locked(Option<Id>),
    NoWay,
    CannotMove,
    /// The test in its needs does not hold.
    NotNow,
    TooFar {
        cost: Feet,
        left: Feet,
    },
    ReactionUsed,
    Surprised,
    CannotFly,
    /// It would come nearer to what it fears.
    Afraid,
    /// Someone stands there.
    Taken,
    TotalCover,
    /// The action needs a target that its user sees.
    Unseen,
}
