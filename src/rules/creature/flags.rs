//! The flags that the engine itself reads. What the others do is data, in `assets/conditions.ron`.

use crate::units::Id;

const fn flag(name: &'static str) -> Id {
    Id::known(name)
}

pub const INVULNERABLE: Id = flag("invulnerable");
pub const NO_HEALING: Id = flag("no_healing");
pub const NO_TEMP_HP: Id = flag("no_temp_hp");
pub const NO_REACTIONS: Id = flag("no_reactions");
/// At 0 HP it falls instead of dying, and neither death saves nor damage kill it.
pub const UNDYING: Id = flag("undying");
pub const LOCKED: Id = flag("locked");
pub const SILENCED: Id = flag("silenced");
pub const QUIET: Id = flag("quiet");
pub const PEACEFUL: Id = flag("peaceful");
pub const EXHAUSTION: Id = flag("exhaustion");
pub const GRAPPLED: Id = flag("grappled");
pub const BLINDED: Id = flag("blinded");
pub const INVISIBLE: Id = flag("invisible");
pub const PRONE: Id = flag("prone");
pub const RESTRAINED: Id = flag("restrained");
pub const ASLEEP: Id = flag("asleep");
pub const UNCONSCIOUS: Id = flag("unconscious");
const INCAPACITATED: Id = flag("incapacitated");

/// No actions, reactions or concentration.
pub const INCAPACITATING: &[Id] =
    &[flag("stunned"), ASLEEP, flag("paralyzed"), flag("petrified"), UNCONSCIOUS, INCAPACITATED];
/// What holds of anyone at 0 HP.
pub const OF_THE_FALLEN: &[Id] = &[UNCONSCIOUS, INCAPACITATED, PRONE];

pub const FRIGHTENED: Id = flag("frightened");
/// Other sides do not see it.
pub const HIDING: Id = flag("hiding");
pub const SEES_INVISIBLE: Id = flag("sees_invisible");
/// In magical darkness too, at any distance.
pub const SEES_IN_DARKNESS: Id = flag("sees_in_darkness");
/// It stays aloft when it cannot move.
pub const HOVER: Id = flag("hover");
pub const FALLS_SOFTLY: Id = flag("falls_softly");
/// It is off the field for now.
pub const ABSENT: Id = flag("absent");
/// It is inside whoever set the flag, and shut off from everyone else.
pub const ENCLOSED: Id = flag("enclosed");
/// Difficult ground costs it nothing more.
pub const UNHINDERED: Id = flag("unhindered");
/// Its walking provokes nothing.
pub const DISENGAGED: Id = flag("disengaged");
pub const NO_SPELLS: Id = flag("no_spells");
/// Being invisible does nothing for it.
pub const OUTLINED: Id = flag("outlined");
/// Hits take none of its poise, and do not stun it.
pub const HYPER_ARMOUR: Id = flag("hyper_armour");
pub const STAGGERED: Id = flag("staggered");
/// The autopilot attacks whoever set it.
pub const TAUNTED: Id = flag("taunted");
/// It fights for the side of whoever set the flag.
pub const CONTROLLED: Id = flag("controlled");
/// It walks through the spaces of foes.
pub const SLIPS_THROUGH: Id = flag("slips_through");
/// It walks through walls.
pub const INCORPOREAL: Id = flag("incorporeal");
/// Its morale has broken, and the autopilot takes it out of the fight.
pub const FLEEING: Id = flag("fleeing");
/// The autopilot does not harm whoever set it.
pub const CHARMED: Id = flag("charmed");
/// The areas of its damaging spells spare its friends.
pub const SPARES_FRIENDS: Id = flag("spares_friends");
/// Silence does not stop its spells.
pub const CASTS_SILENTLY: Id = flag("casts_silently");
/// It fights for a side of its own, against everyone.
pub const FIGHTS_EVERYONE: Id = flag("fights_everyone");
