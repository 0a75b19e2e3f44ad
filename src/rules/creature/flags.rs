//! The flags that the engine itself reads. What the others do is data, in `assets/conditions.ron`.

use crate::units::{Id, known};

pub const INVULNERABLE: Id = known!("invulnerable");
pub const NO_HEALING: Id = known!("no_healing");
pub const NO_TEMP_HP: Id = known!("no_temp_hp");
pub const ONE_ATTACK: Id = known!("one_attack");
pub const ONE_DEED: Id = known!("one_deed");
pub const ONE_THING: Id = known!("one_thing");
pub const NO_REACTIONS: Id = known!("no_reactions");
/// At 0 HP it falls instead of dying, and neither death saves nor damage kill it.
pub const UNDYING: Id = known!("undying");
pub const LOCKED: Id = known!("locked");
pub const SILENCED: Id = known!("silenced");
pub const QUIET: Id = known!("quiet");
pub const PEACEFUL: Id = known!("peaceful");
pub const EXHAUSTION: Id = known!("exhaustion");
pub const GRAPPLED: Id = known!("grappled");
pub const BLINDED: Id = known!("blinded");
pub const INVISIBLE: Id = known!("invisible");
pub const PRONE: Id = known!("prone");
pub const RESTRAINED: Id = known!("restrained");
pub const ASLEEP: Id = known!("asleep");
pub const UNCONSCIOUS: Id = known!("unconscious");
pub const PETRIFIED: Id = known!("petrified");
const INCAPACITATED: Id = known!("incapacitated");

/// No actions, reactions or concentration.
pub const INCAPACITATING: &[Id] =
    &[known!("stunned"), ASLEEP, known!("paralyzed"), PETRIFIED, UNCONSCIOUS, INCAPACITATED];

pub fn any_incapacitates(flags: &[Id]) -> bool {
    flags.iter().any(|flag| INCAPACITATING.contains(flag))
}

/// What holds of anyone at 0 HP.
pub const OF_THE_FALLEN: &[Id] = &[UNCONSCIOUS, INCAPACITATED, PRONE];

pub const FRIGHTENED: Id = known!("frightened");
/// Other sides do not see it.
pub const HIDING: Id = known!("hiding");
pub const SEES_INVISIBLE: Id = known!("sees_invisible");
/// In magical darkness too, at any distance.
pub const SEES_IN_DARKNESS: Id = known!("sees_in_darkness");
/// It stays aloft when it cannot move.
pub const HOVER: Id = known!("hover");
pub const FALLS_SOFTLY: Id = known!("falls_softly");
/// It is off the field for now.
pub const ABSENT: Id = known!("absent");
/// It is inside whoever set the flag, and shut off from everyone else.
pub const ENCLOSED: Id = known!("enclosed");
/// Difficult ground costs it nothing more.
pub const UNHINDERED: Id = known!("unhindered");
/// Its walking provokes nothing.
pub const DISENGAGED: Id = known!("disengaged");
pub const NO_SPELLS: Id = known!("no_spells");
/// Being invisible does nothing for it.
pub const OUTLINED: Id = known!("outlined");
/// Hits take none of its poise, and do not stun it.
pub const HYPER_ARMOUR: Id = known!("hyper_armour");
pub const STAGGERED: Id = known!("staggered");
/// The autopilot attacks whoever set it.
pub const TAUNTED: Id = known!("taunted");
/// It fights for the side of whoever set the flag.
pub const CONTROLLED: Id = known!("controlled");
/// It walks through the spaces of foes.
pub const SLIPS_THROUGH: Id = known!("slips_through");
/// It walks through walls.
pub const INCORPOREAL: Id = known!("incorporeal");
/// Its morale has broken, and the autopilot takes it out of the fight.
pub const FLEEING: Id = known!("fleeing");
/// The autopilot does not harm whoever set it.
pub const CHARMED: Id = known!("charmed");
/// The areas of its damaging spells spare its friends.
pub const SPARES_FRIENDS: Id = known!("spares_friends");
/// Silence does not stop its spells.
pub const CASTS_SILENTLY: Id = known!("casts_silently");
/// It fights for a side of its own, against everyone.
pub const FIGHTS_EVERYONE: Id = known!("fights_everyone");
