//! The names that the engine itself reads. Each has one place in memory, so ids compare by address.

/// What an [`Id`](super::Id) points to.
pub struct Name {
    /// The first eight bytes of the text, which settle nearly every comparison of order.
    pub prefix: u64,
    pub text: &'static str,
}

impl Name {
    pub const fn of(text: &'static str) -> Self {
        let (mut prefix, mut index) = ([0; 8], 0);
        while index < prefix.len() && index < text.len() {
            prefix[index] = text.as_bytes()[index];
            index += 1;
        }
        Self { prefix: u64::from_be_bytes(prefix), text }
    }

    /// Where a name is in the list. It searches and may panic, so it is for constants alone.
    pub const fn place_of(text: &str) -> usize {
        let mut index = 0;
        while !LISTED[index].text.eq_ignore_ascii_case(text) {
            index += 1;
            assert!(index < LISTED.len(), "list this name in units/known.rs");
        }
        index
    }
}

/// The constant id of a name in the list below.
macro_rules! known {
    ($text:literal) => {
        const { $crate::units::Id::listed($text) }
    };
}
pub(crate) use known;

macro_rules! list {
    ($($text:literal,)*) => {
        pub static LISTED: [Name; [$($text),*].len()] = [$(Name::of($text)),*];
    };
}

list! {
    "absent", "adamantine", "all", "aquatic", "asleep", "attack", "blinded", "blocked", "bludgeoning", "called",
    "camera_shake", "cancelled", "casts_silently", "charmed", "conditions", "controlled", "critical", "default", "defended",
    "disengaged", "dissolve", "diverted", "dodge", "enclosed", "exhaustion", "fall", "falls_softly", "fatal", "fights_everyone",
    "flanking", "flash", "flavour", "fleeing", "foe_nearby", "foes", "frightened", "gold", "grappled",
    "guard_broken", "healing", "hiding", "hostile", "hover", "hp", "humanoid", "hyper_armour", "ignores_cover",
    "ignores_immunity", "ignores_resistance",
    "incapacitated", "incorporeal", "invisible", "invulnerable", "knock_back", "last_stand",
    "legendary_resistances", "lengthy", "locked", "long_range", "magical", "mana", "melee", "mythic", "no_healing",
    "no_reactions", "no_spell", "no_spells", "no_temp_hp", "offhand_attack", "one_attack", "one_deed", "one_thing",
    "outlined", "paralyzed", "party",
    "peaceful", "periodic", "petrified", "piercing", "poise", "prone", "quiet", "ranged", "reaction", "reflected",
    "replaces_attack", "restrained", "sees_in_darkness", "sees_invisible", "selective", "sight", "silenced", "silvered", "situational",
    "slashing", "slips_through", "spares_friends", "spell", "spreads", "staggered", "stamina", "stunned", "subtle",
    "surprised", "taunted", "that_effect", "that_type", "unarmed_strike", "unconscious", "undying", "unhindered", "unnamed",
    "unseen_attacker", "unseen_target", "upkeep", "walk", "weapon",
}
