use super::count;
use crate::rules::journal::Obstacle;

/// Why `name` cannot take `action`.
pub fn obstacle(name: &str, action: &str, obstacle: Obstacle) -> String {
    match obstacle {
        Obstacle::Down(crate::rules::creature::Life::Stable) => format!("{name} is unconscious, though stable."),
        Obstacle::Down(life) => format!("{name} is {life}."),
        Obstacle::Inhibited(flag) if flag.as_str().starts_with("no_") => {
            format!("{name} cannot use {action} while it has {}.", flag.words())
        }
        Obstacle::Inhibited(flag) => format!("{name} cannot use {action} while {flag}."),
        Obstacle::RoomInhibits(flag) => format!("{name} cannot use {action} in a {flag} room."),
        Obstacle::NotKnown(id) => format!("{name} does not know {id}, and {action} needs that knowledge."),
        Obstacle::NeedsItem(item) => format!("{action} needs the item {item}, which {name} lacks."),
        Obstacle::NeedsNearby(thing) => format!("{action} needs a {thing} nearby."),
        Obstacle::NeedsFlag(flag) => format!("{action} needs {name} to have the flag {flag}."),
        Obstacle::NeedsRoomFlag(flag) => format!("{action} needs a room with the flag {flag}."),
        Obstacle::CannotPay { what, needs, has } => format!("{action} costs {needs} {what}, and {name} has {has}."),
        Obstacle::NoSlot(level) => format!("{name} has no level {level} spell slot left for {action}."),
        Obstacle::NoUses => format!("{name} has no uses of {action} left before a rest."),
        Obstacle::Recharging(face) => {
            format!("{action} must recharge first: on a {face} or more at the start of {name}'s turn.")
        }
        Obstacle::NoLegendaryActions { needs, has } => {
            format!("{action} costs {}, and {name} has {has} left.", count(needs, "legendary action"))
        }
        Obstacle::NoSuchChoice(id) => format!("{action} cannot be used as '{id}'."),
        Obstacle::ShapeTooStrong(most) => format!("{action} takes a creature of challenge rating {most} at most."),
        Obstacle::NoHitToFollow => format!("{action} must follow a hit with a melee weapon."),
        Obstacle::Preparing(id) => format!("{name} is busy preparing {id}."),
        Obstacle::Cooldown(left) => format!("{action} is on cooldown for another {left}."),
        Obstacle::Recovering(left) => format!("{name} is still recovering: the recovery cooldown has {left} to run."),
        Obstacle::GeneralCooldown(left) => format!("{name} is on the general cooldown for another {left}."),
        Obstacle::SelfOnly => format!("{action} has no range: it is for its user alone."),
        Obstacle::NeedsTarget => format!("{action} needs a target."),
        Obstacle::TooManyTargets(limit) => format!("{action} takes at most {}.", count(limit, "target")),
        Obstacle::TargetGone => format!("The target of {action} is gone."),
        Obstacle::TargetDead => format!("The target of {action} is dead."),
        Obstacle::TargetHasNoHp => format!("The target of {action} has no max HP, so its HP is not tracked."),
        Obstacle::TargetNeedsFlag(flag) => format!("{action} needs a target that is {flag}."),
        Obstacle::OutOfRange { distance, range } => {
            let distance = (distance.to_f64() * 10.0).ceil() / 10.0;
            format!(
                "Out of range: the target is {distance} ft away, and {action} has a reach of {range} ft. Move closer, or add --force."
            )
        }
        Obstacle::Locked(Some(key)) => format!("The door is locked, and {name} has no {key}."),
        Obstacle::Locked(None) => "The door is locked.".into(),
        Obstacle::NoWay => format!("There is no way there for {name}."),
        Obstacle::CannotMove => format!("{name} cannot move: its speed is 0."),
        Obstacle::NotNow => format!("{name} cannot use {action} just now: what it needs does not hold."),
        Obstacle::TooFar { cost, left } => {
            let (cost, left) = ((cost.to_f64() * 10.0).ceil() / 10.0, (left.to_f64() * 10.0).floor() / 10.0);
            format!(
                "Too far: that walk takes {cost} ft of movement, and {name} has {left} ft left. Dash, or add --force."
            )
        }
        Obstacle::CannotFly => format!("{name} cannot fly just now, so it cannot change its height."),
        Obstacle::Afraid => format!("{name} is frightened, and will not go nearer to what it fears."),
        Obstacle::Taken => format!("{name} cannot end a walk there: the square is taken."),
        Obstacle::TotalCover => format!("The target has total cover from {name}. Find a clear line, or add --force."),
        Obstacle::Unseen => format!("{action} needs a target that {name} can see."),
        Obstacle::ReactionUsed => format!("{name} has used its reaction, which comes back at the start of its turn."),
        Obstacle::Surprised => format!("{name} is surprised, and cannot react yet."),
    }
}
