//! Everything that the console, the window and a scene can ask of a session.
//!
//! Saves store requests with their undo steps: add variants and defaulted fields, and rename nothing.

pub mod ground;
pub mod maps;
pub mod player;
pub mod table;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{
    data::schema::{Ability, Challenge, CreatureDef, DamageDice, Material, Rest, sparse},
    dice::Dice,
    rules::{
        creature::{Pilot, Secrecy},
        journal::{Amendment, Audience, HitRef},
        values::{RealDamage, TurnEdge},
    },
    units::{Amount, Chance, CreatureId, Feet, Id, Point, Ratio, Ticks},
};

/// A field's path and its value, both as typed: `("block.chance", "50%")`.
pub type Setting = (String, String);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    New {
        name: String,
        fields: Vec<Setting>,
    },
    Delete(Vec<CreatureId>),
    ClearDead,
    /// Gives creatures the numbers of another challenge rating.
    Scale(Vec<CreatureId>, Challenge),
    Move {
        who: CreatureId,
        to: Point,
    },
    Marker(Point),
    Arrange,

    Start,
    End,
    Status,
    Scoreboard,
    /// The last so many entries, or all that are held.
    Log(Option<usize>),
    /// XP, loot, and damage dealt and taken.
    Summary,
    Add(Enlist),
    Remove(Vec<CreatureId>),
    Surprise(Vec<CreatureId>),
    /// Hides or reveals.
    Conceal(Vec<CreatureId>, Secrecy),

    RollInitiative,
    SetInitiative(CreatureId, i32),
    InitiativeBefore(CreatureId, CreatureId),
    NextTurn,
    /// Like `NextTurn`, but refused unless it is this creature's turn.
    EndTurn(CreatureId),
    GiveTurn(CreatureId),

    Damage(Damage),
    Heal {
        targets: Vec<CreatureId>,
        input: Input,
        by: Source,
    },
    TempHp(Vec<CreatureId>, Amount),
    /// A row's − and +.
    AdjustHp(CreatureId, Amount),
    /// Settles a late reaction: replays the fight from that hit with it halved or negated.
    Amend(HitRef, Amendment),
    /// Puts these requests in the place of the step with this serial, and plays what followed again.
    Mend {
        step: u64,
        with: Vec<Request>,
    },

    Set(Path, String),
    Get(Path),
    Expect(Path, String),

    Roll(Dice),
    QueueDice(Vec<u32>),
    ClearDice,
    Seed(u64),

    Undo(usize),
    Redo(usize),
    History,
    Save(PathBuf),
    Load(PathBuf),
    Include(PathBuf),
    /// Takes a file's definitions and numbers again, keeping HP, positions and time.
    Reload(PathBuf),
    /// Puts a stat block in this encounter's own bestiary.
    Define(Box<CreatureDef>),
    View(Audience),

    Use(Use),
    Effect {
        targets: Vec<CreatureId>,
        effect: Id,
        lasts: Option<Ticks>,
    },
    /// Ends an effect, a condition or a tag.
    RemoveEffect(Vec<CreatureId>, Id),
    Loot {
        body: CreatureId,
        to: CreatureId,
    },
    Wait(Ticks),
    Auto(Ticks),
    /// Real-time play in the window: like `Auto`, but it goes on when one side is left.
    Play(Ticks),
    /// The autopilot plays the turn under way and passes it on.
    AutoTurn,
    /// The autopilot plays turns for as long as they belong to this side.
    AutoSide(Id),
    /// Takes over a fighter and steers it, or hands it back to the autopilot.
    Steer(CreatureId, Option<Pilot>),
    /// Goes back to this time on the timeline, keeping the numbers tuned since.
    Rewind(Ticks),
    /// Plays one of a simulation's fights from where this one stands.
    Replay {
        seed: u64,
        number: u64,
        max_rounds: u32,
    },

    Attack(Attack),
    SavingThrow {
        targets: Vec<CreatureId>,
        ability: Ability,
        dc: i32,
        adv: bool,
        dis: bool,
        face: Option<u32>,
    },
    DeathSave(CreatureId, Option<u32>),
    Stabilize(CreatureId),
    Condition(Condition),
    /// Starts concentrating on a label, or stops.
    Concentrate(CreatureId, Option<String>),
    LegendaryResistance(CreatureId),
    Answer(CreatureId, u32),
    /// The program throws the die that a player was asked for.
    RollAnswer(CreatureId),
    Rest(Rest),

    /// Takes an open offer, or releases a readied action.
    React(React),
    /// Declines one creature's offers, or all that are open.
    Pass(Option<CreatureId>),
    /// Spends the action now, to release `action` as a reaction later.
    Ready {
        who: CreatureId,
        action: Id,
        slot: Option<u32>,
        when: String,
    },
    /// A creature's own movement, which is paid for and may provoke. With `force`, it may go farther than it has left.
    Walk {
        who: CreatureId,
        to: Point,
        force: bool,
    },
    /// The totals of the real hit that waits for its damage, one for each part. Unset, the program throws them.
    AnswerDamage(Option<Vec<Amount>>),
    /// The terms of a number that modifiers change.
    Explain(Path),

    /// What a player asks for their own character.
    Player(CreatureId, player::Deed),
    Ground(ground::GroundRequest),
    Maps(maps::MapsRequest),
    Table(table::TableRequest),

    /// All of these as one step, or none of them.
    Batch(Vec<Request>),
}

/// A field of something.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Path {
    /// One field, such as `block.chance`, of these creatures.
    Creatures(Vec<CreatureId>, String),
    /// A whole path that starts with `rules.`, `encounter.` or `actions.`.
    Arena(String),
}

/// Who deals a hit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Source {
    /// Whoever has the turn.
    #[default]
    Turn,
    Nobody,
    Creature(CreatureId),
}

/// How an amount is given.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    Flat(Amount),
    Roll(Dice),
    /// Rolls the source's weapon with its modifier.
    Weapon,
    /// What real dice showed; the weapon's modifier is added.
    Shown(Amount),
    /// Final and untyped.
    Total(Amount),
    /// Deals nothing, and says what would be added.
    #[default]
    ShowMods,
}

/// The type of typed damage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Typing {
    /// That of the source's weapon.
    #[default]
    Weapon,
    Untyped,
    Of(Id),
}

sparse! {
    pub struct Damage {
        pub targets: Vec<CreatureId>,
        pub input: Input,
        pub typing: Typing,
        pub plus: Vec<DamageDice>,
        pub by: Source,
        pub critical: bool,
        pub magical: bool,
        pub material: Option<Material>,
        pub multiplier: Option<Ratio>,
        pub crit_chance: Option<Chance>,
        pub crit_multiplier: Option<Ratio>,
        pub save: Option<(Ability, i32)>,
        pub half: bool,
        /// Who passed the save. When set, no save is rolled.
        pub passed: Option<Vec<CreatureId>>,
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Recruits {
    /// Creatures on the board.
    Creatures(Vec<CreatureId>),
    /// New creatures from the library.
    Library {
        id: Id,
        count: u32,
    },
    Radius {
        feet: Feet,
        around: Option<CreatureId>,
    },
    Group(Id),
    /// Every living creature on the board.
    Everyone,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Enlist {
    pub recruits: Recruits,
    /// Unset, each keeps what it has.
    pub secrecy: Option<Secrecy>,
    /// They share one initiative roll.
    pub together: bool,
    /// New creatures roll their hit dice instead of taking the average.
    pub rolled_hp: bool,
    pub fields: Vec<Setting>,
}

impl Enlist {
    pub fn new(recruits: Recruits) -> Self {
        Self { recruits, secrecy: None, together: false, rolled_hp: false, fields: Vec::new() }
    }
}

sparse! {
    pub struct Use {
        pub user: CreatureId,
        pub action: Id,
        /// None aims it at its user. Those named for a 5e area are those caught; one target aims any other area.
        pub targets: Vec<CreatureId>,
        /// Aims an area at a spot, catching whoever is in it.
        pub at: Option<Point>,
        /// The level of the spell slot; unset, the lowest that is left.
        pub slot: Option<u32>,
        /// What real dice came to, in place of the first amount of its damage or healing.
        pub total: Option<Amount>,
        /// It is paid for with legendary actions.
        pub legendary: bool,
        pub adv: bool,
        pub dis: bool,
        /// Who passed its save. When set, no save is rolled.
        pub passed: Option<Vec<CreatureId>>,
        /// The creature of a summons or a shape, or one of the action's choices.
        pub form: Option<Id>,
        /// How long a charged action is held.
        pub hold: Option<Ticks>,
        /// The game master's override: needs, range and costs are waived.
        pub force: bool,
        /// Range, cover and sight are waived, and it is paid for as usual.
        pub any_range: bool,
    }
}

sparse! {
    pub struct React {
        pub who: CreatureId,
        /// Needed only when it has several to choose from.
        pub action: Option<Id>,
        /// In place of those that the offer names.
        pub targets: Vec<CreatureId>,
        /// Aims a readied area at a spot.
        pub at: Option<Point>,
        /// The level of the spell slot; unset, the lowest that is left.
        pub slot: Option<u32>,
        /// The attack that it strikes with; unset, its best.
        pub with: Option<Id>,
        /// The game master's override: needs, range and costs are waived.
        pub force: bool,
    }
}

/// Where an attack's d20 comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum AttackInput {
    /// The program rolls to hit, and then the damage.
    #[default]
    Rolled,
    /// A real die's face. With no damage, it only says hit or miss.
    Face(u32),
    /// A real roll with its bonus. With no damage, it only says hit or miss.
    Total(i32),
    ShowMods,
}

sparse! {
    pub struct Attack {
        pub target: CreatureId,
        /// One of the attacker's attacks, or a library weapon. Unset, its usual one.
        pub weapon: Option<Id>,
        pub by: Source,
        pub adv: bool,
        pub dis: bool,
        pub input: AttackInput,
        /// What follows a real roll that hits.
        pub damage: RealDamage,
        /// A real total was a critical hit.
        pub critical: bool,
        /// The level of the slot, for a spell.
        pub slot: Option<u32>,
        /// The game master's override: needs, range and costs are waived.
        pub force: bool,
        /// Range, cover and sight are waived, and it is paid for as usual.
        pub any_range: bool,
    }
}

sparse! {
    pub struct Condition {
        pub targets: Vec<CreatureId>,
        /// A condition's id or, for a tag, any label.
        pub name: String,
        /// It is the game master's own tag, with no rules.
        pub tag: bool,
        pub rounds: Option<u32>,
        pub until: Option<(TurnEdge, CreatureId)>,
        pub save_ends: Option<(Ability, i32)>,
        /// It ends with this creature's concentration.
        pub concentration: Option<CreatureId>,
    }
}
