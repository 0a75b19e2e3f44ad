use std::{fmt, str::FromStr};

use crate::units::{ParseError, Ratio, fold, keywords, number_or_text};

keywords! {
    /// One of the six ability scores.
    Ability "ability" {
        /// Strength.
        Str = "str",
        /// Dexterity.
        Dex = "dex",
        /// Constitution.
        Con = "con",
        /// Intelligence.
        Int = "int",
        /// Wisdom.
        Wis = "wis",
        /// Charisma.
        Cha = "cha",
    }
}

impl Ability {
    pub(crate) const IN_FULL: [&str; 6] =
        ["strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma"];

    /// `DEX`.
    pub(crate) fn label(self) -> String {
        self.word().to_uppercase()
    }

    /// The modifier that a score gives.
    pub(crate) fn modifier(score: i32) -> i32 {
        (score - 10).div_euclid(2)
    }
}

keywords! {
    /// A number or a roll that modifiers can change.
    Stat "statistic" {
        Str = "str", Dex = "dex", Con = "con", Int = "int", Wis = "wis", Cha = "cha",
        Ac = "ac",
        Speed = "speed",
        Dodge = "dodge",
        CritChance = "crit_chance",
        CritMultiplier = "crit_multiplier",
        BlockChance = "block_chance",
        BlockReduction = "block_reduction",
        DefenseChance = "defense_chance",
        DefenseReduction = "defense_reduction",
        ArmorReduction = "armor_reduction",
        ArmorFlat = "armor_flat",
        StaminaRegen = "stamina_regen",
        ManaRegen = "mana_regen",
        /// Added to attack rolls.
        Attack = "attack",
        /// Added to saving throws.
        Saves = "saves",
        /// Added to the damage of melee weapon attacks.
        MeleeDamage = "melee_damage",
        MaxHp = "max_hp",
        MaxStamina = "max_stamina",
        MaxMana = "max_mana",
        /// Attack rolls against it.
        Attacked = "attacked",
        Checks = "checks",
        Initiative = "initiative",
        /// The lowest face of the d20 that is a critical hit.
        CriticalOn = "critical_on",
        /// The feet that it may walk in a turn: its speed, unless changed.
        Movement = "movement",
        Damage = "damage",
        /// Damage that others roll against it.
        DamageAgainst = "damage_against",
        /// Damage that reaches it, part by part, just before its resistances.
        DamageTaken = "damage_taken",
        /// The share of the damage behind a save that it takes.
        SaveDamage = "save_damage",
        /// 1 with the flag of that name. At 0, the flag does not hold against the hit that is landing.
        Undying = "undying",
        /// The healing that it gives.
        Healing = "healing",
        FlySpeed = "fly_speed",
        Darkvision = "darkvision",
        Blindsight = "blindsight",
        Truesight = "truesight",
        /// How far its own light reaches.
        Light = "light",
        /// Multiplies the threat that it draws.
        Threat = "threat",
        /// How far its actions reach.
        Range = "range",
        /// How many creatures one of its actions may be aimed at.
        Targets = "targets",
        /// The seconds that the effects and zones of its actions last.
        Duration = "duration",
        /// The healing that it gets, from any source.
        HealingTaken = "healing_taken",
        SpellDc = "spell_dc",
        ExtraAttacks = "extra_attacks",
        /// What cover adds to the AC of those that it attacks.
        Cover = "cover",
        /// The seconds of its actions' wind-ups.
        Prepare = "prepare",
        /// The seconds until it can take an action again.
        Cooldown = "cooldown",
        /// The stamina, mana and HP that its actions cost.
        Cost = "cost",
        /// The feet that another pushes or pulls it.
        Pushed = "pushed",
    }
}

/// A set of [`Stat`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StatSet(u64);

bitflags::bitflags! {
    impl StatSet: u64 { const _ = !0; }
}

impl StatSet {
    pub const fn of(stats: &[Stat]) -> Self {
        match stats {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u64 | Self::of(rest).0),
        }
    }

    #[inline]
    pub fn has(self, stat: Stat) -> bool {
        self.0 >> stat as u64 & 1 != 0
    }
}

impl From<Ability> for Stat {
    fn from(ability: Ability) -> Self {
        Self::ALL[ability as usize]
    }
}

keywords! {
    /// What a creature is to the rules.
    #[derive(Default)]
    #[non_exhaustive]
    Kind "kind" {
        /// Falls unconscious at 0 HP.
        Player = "player",
        /// Dies at 0 HP.
        #[default]
        Npc = "npc",
        /// Acts on 20 and loses ties.
        Lair = "lair",
        /// A door or a trap: it acts and is acted on, but holds no side in the fight.
        Thing = "thing",
    }
}

impl Kind {
    /// Whether it fights for a side. Lairs and things only act and are acted on.
    #[inline]
    pub(crate) fn holds_a_side(self) -> bool {
        matches!(self, Self::Player | Self::Npc)
    }
}

/// The proficiency bonus of a character's level, or of a monster's challenge rating.
#[inline]
pub fn proficiency_at(level: u32) -> i32 {
    2 + (level.saturating_sub(1) / 4) as i32
}

keywords! {
    #[derive(Default)]
    Size "size" {
        Tiny = "tiny",
        Small = "small",
        #[default]
        Medium = "medium",
        Large = "large",
        Huge = "huge",
        Gargantuan = "gargantuan",
    }
}

impl Size {
    /// The side of the space that it takes up, in 5 ft squares.
    pub fn squares(self) -> i64 {
        (self as i64 - 1).max(1)
    }
}

/// A challenge rating: `0`, `1/8`, `1/4`, `1/2` or a whole number up to 30.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde_with::SerializeDisplay)]
pub struct Challenge {
    eighths: u8,
}

impl Challenge {
    /// Every rating, from the lowest up.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> {
        [0, 1, 2, 4].into_iter().chain((1..=30).map(|whole| 8 * whole)).map(|eighths| Self { eighths })
    }
    pub fn ratio(self) -> Ratio {
        Ratio::whole(self.eighths.into()).over(Ratio::whole(8))
    }

    pub fn xp(self) -> u32 {
        const WHOLE: [u32; 31] = [
            10, 200, 450, 700, 1100, 1800, 2300, 2900, 3900, 5000, 5900, 7200, 8400, 10_000, 11_500, 13_000, 15_000,
            18_000, 20_000, 22_000, 25_000, 33_000, 41_000, 50_000, 62_000, 75_000, 90_000, 105_000, 120_000, 135_000,
            155_000,
        ];
        match self.eighths {
            1..8 => 25 * u32::from(self.eighths),
            eighths => WHOLE[usize::from(eighths / 8)],
        }
    }

    /// The rating rounded down, which stands in for a monster's level.
    pub fn whole(self) -> u32 {
        u32::from(self.eighths / 8)
    }
}

impl FromStr for Challenge {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let eighths = match text.trim() {
            "1/8" | "⅛" | "0.125" => Some(1),
            "1/4" | "¼" | "0.25" => Some(2),
            "1/2" | "½" | "0.5" => Some(4),
            whole => whole.trim_end_matches(".0").parse::<u8>().ok().filter(|cr| *cr <= 30).map(|cr| cr * 8),
        };
        eighths
            .map(|eighths| Self { eighths })
            .ok_or_else(|| ParseError(format!("'{text}' is not a challenge rating: 0, 1/8, 1/4, 1/2 or 1 to 30")))
    }
}

impl fmt::Display for Challenge {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.eighths {
            1..8 => formatter.pad(&format!("1/{}", 8 / self.eighths)),
            _ => self.whole().fmt(formatter),
        }
    }
}

/// How a creature takes one type of damage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde_with::SerializeDisplay)]
#[non_exhaustive]
pub enum Resistance {
    /// In full.
    #[default]
    Normal,
    /// Halved, rounding down.
    Resistant,
    /// Doubled.
    Vulnerable,
    /// Resistant and vulnerable at once; `rules.resist_and_vulnerable` settles it.
    Both,
    /// Not at all.
    Immune,
    /// Multiplied. A negative multiplier heals.
    Times(Ratio),
}

impl Resistance {
    /// Two taken together. Immunity wins; of two multipliers, the first does.
    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Immune, _) | (_, Self::Immune) => Self::Immune,
            (Self::Normal, only) | (only, Self::Normal) => only,
            (Self::Times(_), _) | (_, Self::Times(_)) => self,
            _ if self == other => self,
            _ => Self::Both,
        }
    }
}

impl FromStr for Resistance {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        if text.contains(|c: char| c.is_ascii_digit()) {
            return text.parse().map(Self::Times);
        }
        text.split(',').try_fold(Self::Normal, |sum, word| match fold(word).as_str() {
            "normal" | "none" => Ok(sum),
            "resistant" => Ok(sum.and(Self::Resistant)),
            "vulnerable" => Ok(sum.and(Self::Vulnerable)),
            "immune" => Ok(Self::Immune),
            _ => Err(ParseError(format!(
                "'{text}' is not normal, resistant, vulnerable, immune or a multiplier such as 1.5"
            ))),
        })
    }
}

impl fmt::Display for Resistance {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Normal => formatter.pad("normal"),
            Self::Resistant => formatter.pad("resistant"),
            Self::Vulnerable => formatter.pad("vulnerable"),
            Self::Both => formatter.pad("resistant,vulnerable"),
            Self::Immune => formatter.pad("immune"),
            Self::Times(ratio) => ratio.fmt(formatter),
        }
    }
}

number_or_text!(Challenge, Resistance);

keywords! {
    /// The hits that a resistance holds against.
    #[derive(Default)]
    Against "kind of hit" {
        #[default]
        All = "all",
        Nonmagical = "nonmagical",
        /// Nonmagical and not silvered.
        Nonsilvered = "nonsilvered",
        /// Nonmagical and not adamantine.
        Nonadamantine = "nonadamantine",
        Magical = "magical",
    }
}

keywords! {
    /// What a weapon is made of, where a resistance cares.
    Material "material" { Silvered = "silvered", Adamantine = "adamantine" }
}
