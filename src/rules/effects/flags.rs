//! The flags that the rules themselves read. `docs/rules.md` lists them.

use crate::units::Id;

const fn flag(name: &'static str) -> Id {
    Id::known(name)
}

pub const INVULNERABLE: Id = flag("invulnerable");
pub const NO_HEALING: Id = flag("no_healing");
pub const NO_REACTIONS: Id = flag("no_reactions");
pub const LOCKED: Id = flag("locked");
pub const SILENCED: Id = flag("silenced");
pub const QUIET: Id = flag("quiet");
pub const PEACEFUL: Id = flag("peaceful");
pub const EXHAUSTION: Id = flag("exhaustion");
pub const GRAPPLED: Id = flag("grappled");
pub const INVISIBLE: Id = flag("invisible");
pub const PRONE: Id = flag("prone");
pub const RESTRAINED: Id = flag("restrained");
pub const UNCONSCIOUS: Id = flag("unconscious");

const ASLEEP: Id = flag("asleep");
const BLINDED: Id = flag("blinded");
const FRIGHTENED: Id = flag("frightened");
const INCAPACITATED: Id = flag("incapacitated");
const POISONED: Id = flag("poisoned");
const PARALYZED: Id = flag("paralyzed");
const PETRIFIED: Id = flag("petrified");
const STUNNED: Id = flag("stunned");

/// No actions and no concentration.
pub const INCAPACITATING: &[Id] = &[STUNNED, ASLEEP, PARALYZED, PETRIFIED, UNCONSCIOUS, INCAPACITATED];
/// What holds of anyone at 0 HP.
pub const OF_THE_FALLEN: &[Id] = &[UNCONSCIOUS, INCAPACITATED, PRONE];
/// STR and DEX saves fail.
pub const HELPLESS: &[Id] = &[STUNNED, ASLEEP, PARALYZED, PETRIFIED, UNCONSCIOUS];
/// A hit from within 5 feet is critical.
pub const DEFENCELESS: &[Id] = &[ASLEEP, PARALYZED, UNCONSCIOUS];
/// Speed 0.
pub const HELD_FAST: &[Id] = &[STUNNED, GRAPPLED, RESTRAINED, ASLEEP, PARALYZED, PETRIFIED, UNCONSCIOUS];
/// Under SRD 5.2 the stunned may still move.
pub const HELD_FAST_2024: &[Id] = HELD_FAST.split_at(1).1;

pub const CHECKS_WITH_DISADVANTAGE: &[Id] = &[FRIGHTENED, POISONED];
pub const ATTACKS_WITH_ADVANTAGE: &[Id] = &[INVISIBLE, flag("attack_advantage")];
pub const ATTACKS_WITH_DISADVANTAGE: &[Id] =
    &[BLINDED, FRIGHTENED, POISONED, PRONE, RESTRAINED, flag("attack_disadvantage")];
pub const ATTACKED_WITH_ADVANTAGE: &[Id] =
    &[BLINDED, PARALYZED, PETRIFIED, RESTRAINED, STUNNED, ASLEEP, UNCONSCIOUS, flag("attacked_advantage")];
pub const ATTACKED_WITH_DISADVANTAGE: &[Id] = &[INVISIBLE, flag("attacked_disadvantage")];

/// By ability: advantage, then disadvantage, on its saves.
pub const SAVE_EDGES: [(Id, Id); 6] = [
    (flag("save_advantage_str"), flag("save_disadvantage_str")),
    (flag("save_advantage_dex"), flag("save_disadvantage_dex")),
    (flag("save_advantage_con"), flag("save_disadvantage_con")),
    (flag("save_advantage_int"), flag("save_disadvantage_int")),
    (flag("save_advantage_wis"), flag("save_disadvantage_wis")),
    (flag("save_advantage_cha"), flag("save_disadvantage_cha")),
];
