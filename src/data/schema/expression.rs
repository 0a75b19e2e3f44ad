//! The one language of tests and numbers: `melee and me.hp < me.max_hp / 2`, `1d10 + me.dex_mod`.

use super::{
    SkillName,
    statistic::{Ability, Size},
};
use crate::{
    dice::Dice,
    units::{Id, Ratio, keywords, known},
};

keywords! {
    /// A creature that an expression can speak of.
    Role "creature" {
        /// The owner of the feature, or the user of the action.
        Me = "me",
        /// Who does what is under way.
        Source = "source",
        /// To whom it is done.
        Target = "target",
        /// Who applied the effect, or made the zone.
        Giver = "giver",
        /// The one that is being picked, counted or affected.
        It = "it",
    }
}

keywords! {
    /// A number of a creature's.
    Measure "number of a creature" {
        Str = "str", Dex = "dex", Con = "con", Int = "int", Wis = "wis", Cha = "cha",
        StrMod = "str_mod", DexMod = "dex_mod", ConMod = "con_mod", IntMod = "int_mod", WisMod = "wis_mod", ChaMod = "cha_mod",
        Hp = "hp", MaxHp = "max_hp", TempHp = "temp_hp", Ac = "ac", Speed = "speed", Moved = "moved", Reach = "reach",
        Size = "size", Level = "level", Proficiency = "proficiency", SpellDc = "spell_dc", SpellMod = "spell_mod",
        Stamina = "stamina", MaxStamina = "max_stamina", Mana = "mana", MaxMana = "max_mana", BaseAc = "base_ac", Angle = "angle", Aspect = "aspect", Poise = "poise",
        WindUp = "windup",
        Recovery = "recovery",
        Threat = "threat", Cr = "cr", Alertness = "passive_perception", Distance = "distance",
        Height = "height", FlySpeed = "fly_speed", Actions = "actions", Reactions = "reactions", Darkvision = "darkvision", Blindsight = "blindsight", Truesight = "truesight",
        Movement = "movement",
    }
}

keywords! {
    /// Numbers that a creature has by name: `it.stacks.frost`.
    Counter "counter" { Stacks = "stacks", Items = "items", Marks = "marks", Mine = "mine", Spent = "spent", Immune = "immune", Takes = "takes", Left = "left" }
}

keywords! {
    /// What `is` can say of a creature, besides its size, its type and who it is.
    State "state" {
        Ally = "ally", Foe = "foe", Other = "other", Present = "present", Player = "player", Conscious = "conscious",
        Able = "able", Down = "down", Dead = "dead", Bloodied = "bloodied", Acting = "acting", Surprised = "surprised", Unready = "unready",
        Held = "held",
        Marked = "marked",
        Concentrating = "concentrating", Blocking = "blocking", Preparing = "preparing",
        Legendary = "legendary", Reachable = "reachable",
    }
}

keywords! {
    /// A word about what is under way.
    Detail "word" {
        Attack = "attack", Melee = "melee", Ranged = "ranged", Finesse = "finesse", Advantage = "advantage",
        Disadvantage = "disadvantage", Passed = "passed", Half = "half", Roll = "roll", Total = "total", Dc = "dc",
        Typed = "typed", Amount = "amount", Unresisted = "unresisted", Lost = "lost", SpellLevel = "spell_level", Slot = "slot", Distance = "distance", Stacks = "stacks",
        Mod = "mod", Level = "level", Round = "round", Time = "time", Edition = "edition", AttackMod = "attack_mod", Mastered = "mastered",
        BonusAction = "bonus_action", BaseLevel = "base_level", Proficient = "proficient", Concentration = "concentration",
        Chained = "chained", Area = "area", Followed = "followed",
    }
}

/// The tags of a hit that a test can name. `melee` and `ranged` are details, since a thrown weapon has both tags.
pub const TESTED_TAGS: &[&str] = &[
    "weapon",
    "spell",
    "magical",
    "silvered",
    "adamantine",
    "critical",
    "blocked",
    "defended",
    "last_stand",
    "fatal",
    "reflected",
    "diverted",
    "periodic",
    "guard_broken",
];

pub const CREATURE_TYPES: &[&str] = &[
    "aberration",
    "beast",
    "celestial",
    "construct",
    "dragon",
    "elemental",
    "fey",
    "fiend",
    "giant",
    "humanoid",
    "monstrosity",
    "ooze",
    "plant",
    "swarm",
    "undead",
];

/// Stands for the damage type that a feature was given, or that set a trigger off.
pub const THAT_TYPE: Id = known!("that_type");

/// Stands for the effect whose event gave this dose, or else for that of the event under way.
pub const THAT_EFFECT: Id = known!("that_effect");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    More,
    Plus,
    Minus,
    Times,
    Over,
    Min,
    Max,
}

/// A true test is 1, and a false one 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node {
    Number(Ratio),
    Dice(Dice),
    /// One die of the first damage of the action under way.
    WeaponDie,
    /// The amount that its feature was given.
    Value,
    Detail(Detail),
    Tag(Id),
    /// Some of the damage is of this type or group.
    Deals(Id),
    AmountOf(Id),
    Measure(Role, Measure),
    Counter(Role, Counter, Id),
    Is(Role, State),
    IsSame(Role, Role),
    IsType(Role, Id),
    IsSize(Role, Size),
    Has(Role, Id),
    /// It stands in a room or a zone of this name, or where this room flag holds.
    In(Role, Id),
    /// The line from the source to the target meets a zone of this name.
    Crosses(Id),
    Sees(Role, Role),
    Distance(Role, Role),
    SaveIs(Ability),
    DeathSave,
    SkillIs(SkillName),
    ActionIs(Id),
    ActionHas(Id),
    EffectIs(Id),
    /// It is this event of a game's.
    EventIs(Id),
    /// How many fighters pass a test, each as `it`.
    Count(Box<Node>),
    /// A number, added up over the fighters who pass a test.
    Sum(Box<[Node; 2]>),
    Not(Box<Node>),
    Floor(Box<Node>),
    Binary(Operator, Box<[Node; 2]>),
}

impl Node {
    pub fn children(&self) -> &[Self] {
        match self {
            Self::Count(inner) | Self::Not(inner) | Self::Floor(inner) => std::slice::from_ref(inner),
            Self::Binary(_, sides) | Self::Sum(sides) => &sides[..],
            _ => &[],
        }
    }

    /// The first node, this one or one in it, that `pick` makes something of.
    pub fn find<T>(&self, pick: &impl Fn(&Self) -> Option<T>) -> Option<T> {
        pick(self).or_else(|| self.children().iter().find_map(|child| child.find(pick)))
    }

    pub fn any(&self, test: impl Fn(&Self) -> bool) -> bool {
        self.find(&|node| test(node).then_some(())).is_some()
    }

    /// The creatures that this node itself asks about.
    pub fn roles(&self) -> [Option<Role>; 2] {
        match *self {
            Self::Measure(role, _)
            | Self::Counter(role, ..)
            | Self::Is(role, _)
            | Self::Has(role, _)
            | Self::IsType(role, _)
            | Self::IsSize(role, _)
            | Self::In(role, _) => [Some(role), None],
            Self::IsSame(one, other) | Self::Sees(one, other) | Self::Distance(one, other) => [Some(one), Some(other)],
            _ => [None, None],
        }
    }

    /// Most rules pass over the dead, unless their test speaks of them.
    pub fn asks_for_the_dead(&self) -> bool {
        self.any(|node| *node == Self::Is(Role::It, State::Dead))
    }

    pub fn has_dice(&self) -> bool {
        self.any(|node| matches!(node, Self::Dice(_) | Self::WeaponDie))
    }

    /// Whether it stays the same for one action, for as long as its owner's features do.
    pub fn is_steady_for_an_action(&self) -> bool {
        match self {
            Self::Tag(_) | Self::ActionIs(_) | Self::ActionHas(_) | Self::Deals(_) => true,
            Self::Detail(Detail::Attack | Detail::Melee | Detail::Ranged | Detail::Finesse) => true,
            Self::Not(_) | Self::Binary(..) => self.children().iter().all(Self::is_steady_for_an_action),
            _ => self.is_steady(),
        }
    }

    /// Whether it stays the same for as long as its owner's features do.
    pub fn is_steady(&self) -> bool {
        !self.any(|node| {
            !matches!(
                node,
                Self::Number(_)
                    | Self::Value
                    | Self::Not(_)
                    | Self::Floor(_)
                    | Self::Binary(..)
                    | Self::Has(Role::Me, _)
                    | Self::Detail(Detail::Stacks | Detail::Edition)
            )
        })
    }
}
