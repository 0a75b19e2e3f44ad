//! What happens, and the triggers that set it off. Each can hold the other.

use serde::{Deserialize, Serialize};

use super::{
    SkillName,
    cue::{Cue, Stage},
    dialect::{is_default, sparse},
    expression::Measure,
    formula::{DamageDice, Formula},
    ground::Ground,
    modifier::Modifier,
    statistic::{Ability, Size},
    syntax::Expr,
    terms::{Application, Destination, Transformation, ZoneMove},
    uses::{Activation, Uses},
    whom::Whom,
};
use crate::{
    dice::Dice,
    units::{Amount, Chance, Feet, Id, Ratio, Ticks},
};

/// One thing that happens to a target.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// One hit: `Damage(["8 piercing", "1d6+mod fire"])`.
    Damage(Vec<DamageDice>),
    Heal(Formula),
    TempHp(Formula),
    Save(SaveDef),
    Check(CheckDef),
    Contest(Contest),
    /// Tries to get free of a grapple, or of an effect that has an escape DC.
    Escape,
    /// The target lets go of the user.
    Release,
    Pool(HpPool),
    /// Throws dice and keeps the total under a name, for tests to read.
    Throw(Id, Formula),
    /// Ends the spells on the target up to this one's slot, and each higher one on a check.
    Dispel,
    /// The dead return with this much HP.
    Revive(Formula),
    /// It leaves the board.
    Vanish,
    /// Uses up this many feet of the turn's movement.
    SpendMovement(Expr),
    /// The user walks up to this far at once, and for nothing: to the spot aimed at, or up to its target. With neither,
    /// it has that much more movement.
    Move(Expr),
    /// The target walks up to this far away from the user, and provokes. In its own turn that is its movement.
    Flee(Expr),
    /// The same towards the spot aimed at or, with none, up to the user.
    Approach(Expr),
    /// Lifts it this far. A negative distance lowers it gently, as far as the ground.
    Rise(Expr),
    /// It drops to the ground.
    Fall,
    /// Gives back so many uses of an action or a feature, which is then ready at once. A negative number spends them.
    Restore(Id, Expr),
    /// Uses up that share of its turn.
    Spend(Activation),
    /// Gives back its reaction.
    ExtraReaction,
    /// Cancels its wind-up.
    Interrupt,
    /// Ends its concentration.
    Distract,
    /// The user makes one weapon attack, in melee or at range.
    Attack,
    /// An effect or a condition, for its own duration.
    Effect(Id),
    /// An effect or a condition, on other terms.
    Apply(Application),
    /// Ends the effects that have this id, element or flag, and clears that flag.
    Cure(Id),
    /// Takes so much off an effect's strength. With none left, it ends.
    Weaken(Id, Expr),
    /// Ends the effect whose trigger this is.
    End,
    /// Sets a flag with no time limit.
    Flag(Id),
    /// Keeps a number under a name, for tests to read.
    Mark(Id, Expr),
    /// The same, but the user keeps it.
    Keep(Id, Expr),
    /// Changes an ability score for good.
    Raise(Ability, i32),
    /// Writes a number for good.
    Set(Measure, Expr),
    /// Gives `stamina`, `mana`, `gold` or an item.
    Give(Id, Expr),
    /// Takes up to that much away.
    Take(Id, Expr),
    /// Moves up to that much from the target to the user.
    Steal(Id, Expr),
    Teach(Id),
    Teleport(Destination),
    /// Moves the target this far away from the user; a user aiming at itself moves the way it faces.
    /// A negative distance pulls, up to the next square.
    Push(Feet),
    /// The same away from a place. A pull ends there.
    PushFrom(Destination, Feet),
    /// The user and the target change places.
    Swap,
    /// The user walks to the target, or through it if it is a door. The way sets the transit time.
    Walk,
    Kill,
    Stabilize,
    /// Gives back the action of this turn.
    ExtraAction,
    /// Delivers another action's outcomes, needing and paying nothing for it: a scroll.
    Cast(Id),
    /// The user takes that action, with its rolls and costs, and with no share of its turn.
    Use(Id),
    /// The user makes one melee attack.
    Strike,
    Zone(ZoneDef),
    MoveZone(ZoneMove),
    /// Ends the user's zones of this name.
    EndZone(Id),
    Summon(Summons),
    Transform(Transformation),
    /// These happen to the user instead.
    OnUser(Vec<Outcome>),
    /// These happen to others instead.
    To(Whom, Vec<Outcome>),
    /// Each of these others does them, as their user.
    By(Whom, Vec<Outcome>),
    Sometimes(Chance, Vec<Outcome>),
    If(Branch),
    /// A line for the game master about what is not automated.
    Remind(String),
    /// A line in the log, after the target's name: `Say("does not regenerate this turn.")`.
    Say(String),
    /// An outcome that a game has added, with a number for it.
    Custom(Id, Expr),

    // These change the event that a trigger or a reaction answers.
    Cancel,
    /// The spell's slot comes back.
    Refund,
    /// The target becomes the event's target.
    Redirect,
    /// The target takes this share of the damage instead.
    Divert(Chance),
    Advantage,
    Disadvantage,
    Reroll,
    /// Of two dice, only the lower is thrown again.
    RerollOne,
    /// The d20 shows this face instead.
    SetRoll(Formula),
    AddToRoll(Formula),
    AddToAc(Formula),
    Succeed,
    Fail,
    AddDamage(DamageDice),
    /// With a type, it takes only from that.
    ReduceDamage(DamageDice),
    /// Multiplies the damage of a type or group, or of `all`.
    ScaleDamage(Id, Ratio),
    /// Gives the damage of these types or groups another type. With none named, that is damage of no type.
    ConvertDamage(Vec<Id>, Id),
    /// The hit leaves this much HP instead of 0. The outcomes after this wait for that.
    Survive(Formula),
}

impl Outcome {
    /// The stages at which it can change the event under way. None, if it is not that kind of outcome.
    pub fn alters(&self) -> &'static [Stage] {
        match self {
            Self::Cancel => &[Stage::Declared, Stage::Aimed, Stage::Damage, Stage::Gaining],
            Self::Refund => &[Stage::Declared],
            Self::Redirect => &[Stage::Aimed, Stage::Damage, Stage::Gaining],
            Self::Advantage | Self::Disadvantage => &[Stage::Aimed, Stage::Rolled, Stage::Judged],
            Self::Reroll
            | Self::RerollOne
            | Self::SetRoll(_)
            | Self::AddToRoll(_)
            | Self::AddToAc(_)
            | Self::Succeed
            | Self::Fail => &[Stage::Rolled, Stage::Judged],
            Self::Divert(_)
            | Self::AddDamage(_)
            | Self::ReduceDamage(_)
            | Self::ScaleDamage(..)
            | Self::ConvertDamage(..) => &[Stage::Damage],
            Self::Survive(_) => &[Stage::Dropping],
            _ => &[],
        }
    }

    /// By itself, or by an outcome inside it.
    pub(crate) fn deals_damage(&self) -> bool {
        self.any(|outcome| !outcome.damage().is_empty())
    }

    pub(crate) fn gives_hp(&self) -> bool {
        matches!(self, Self::Heal(_) | Self::TempHp(_))
    }

    /// The outcomes nested directly in this one.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let (first, second): (&[Self], &[Self]) = match self {
            Self::Save(SaveDef { failed, passed, .. }) | Self::Check(CheckDef { failed, passed, .. }) => {
                (failed, passed)
            }
            Self::If(branch) => (&branch.then, &branch.otherwise),
            Self::OnUser(outcomes) | Self::To(_, outcomes) | Self::By(_, outcomes) | Self::Sometimes(_, outcomes) => {
                (outcomes, &[])
            }
            Self::Summon(summons) => (&summons.then, &[]),
            Self::Contest(contest) => (&contest.won, &[]),
            Self::Pool(pool) => (&pool.does, &[]),
            _ => (&[], &[]),
        };
        first.iter().chain(second)
    }

    pub fn children_mut(&mut self) -> impl Iterator<Item = &mut Self> {
        let (first, second): (&mut [Self], &mut [Self]) = match self {
            Self::Save(SaveDef { failed, passed, .. }) | Self::Check(CheckDef { failed, passed, .. }) => {
                (failed, passed)
            }
            Self::If(branch) => (&mut branch.then, &mut branch.otherwise),
            Self::OnUser(outcomes) | Self::To(_, outcomes) | Self::By(_, outcomes) | Self::Sometimes(_, outcomes) => {
                (outcomes, &mut [])
            }
            Self::Summon(Summons { then: outcomes, .. })
            | Self::Contest(Contest { won: outcomes, .. })
            | Self::Pool(HpPool { does: outcomes, .. }) => (outcomes, &mut []),
            _ => (&mut [], &mut []),
        };
        first.iter_mut().chain(second)
    }

    /// Whether this outcome, or one nested in it, passes `test`.
    pub fn any(&self, test: impl Fn(&Self) -> bool + Copy) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }

    /// The first damage or healing among these outcomes.
    pub fn first_amount(outcomes: &mut [Self]) -> Option<&mut Dice> {
        outcomes.iter_mut().find_map(|outcome| match outcome {
            Self::Damage(parts) => parts.first_mut().map(|part| &mut part.amount.dice),
            Self::Save(save) => save.damage.first_mut().map(|part| &mut part.amount.dice),
            Self::Heal(amount) | Self::TempHp(amount) => Some(&mut amount.dice),
            Self::If(branch) => {
                Self::first_amount(&mut branch.then).or_else(|| Self::first_amount(&mut branch.otherwise))
            }
            _ => None,
        })
    }

    /// Adds every amount of damage or healing in it, nested ones too.
    pub fn gather_amounts<'a>(&'a self, amounts: &mut Vec<&'a Formula>) {
        amounts.extend(self.damage().iter().map(|part| &part.amount));
        amounts.extend(if let Self::Heal(amount) | Self::Pool(HpPool { hp: amount, .. }) = self {
            Some(amount)
        } else {
            None
        });
        self.children().for_each(|child| child.gather_amounts(amounts));
    }

    /// The damage that it deals itself.
    pub fn damage(&self) -> &[DamageDice] {
        match self {
            Self::Damage(parts) => parts,
            Self::Save(save) => &save.damage,
            _ => &[],
        }
    }
}

/// A saving throw and what hangs on it. The damage is rolled once, before anyone saves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SaveDef {
    pub ability: Ability,
    /// Unset, it is the user's spell save DC.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dc: Option<Expr>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub damage: Vec<DamageDice>,
    /// A success halves the damage instead of avoiding it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub half: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<Outcome>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub passed: Vec<Outcome>,
}

sparse! {
    /// Tests the target. Every test that is set must hold.
    pub struct Branch {
        pub when: Option<Expr>,
        /// It has one of these flags.
        pub flags: Vec<Id>,
        /// It is of one of these creature types. A player with none is a humanoid.
        pub types: Vec<Id>,
        pub size_at_most: Option<Size>,
        pub hp_at_most: Option<Amount>,
        /// This is the one of the action's `choices` that was taken.
        pub choice: Option<Id>,
        /// The targets on each side of the test share one roll, instead of going one by one.
        pub together: bool,
        pub then: Vec<Outcome>,
        pub otherwise: Vec<Outcome>,
    }
}

/// On an event, if its tests hold, something happens. In an action's `answers` it says when that may be taken.
#[serde_with::apply(_ => #[serde(default, skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Trigger {
    #[serde_with(skip_apply)]
    pub on: Cue,
    /// Whose events it listens for, as a test of `it`. Unset, its owner's.
    pub of: Option<Expr>,
    pub when: Option<Expr>,
    /// Unset, its owner.
    pub to: Option<Whom>,
    pub does: Vec<Outcome>,
    pub chance: Option<Expr>,
    pub once_a_turn: bool,
    pub uses: Option<Uses>,
    pub cooldown: Ticks,
    /// The log does not say that it was set off.
    pub quiet: bool,
    /// Of a reaction: whether taking it would change anything.
    pub helps: Option<Expr>,
    /// Of a reaction: whether it deserves its price. The autopilot keeps it back otherwise, unless it is a novice.
    pub deserves: Option<Expr>,
}

impl Trigger {
    pub fn new(on: Cue, when: Option<Expr>, does: Vec<Outcome>) -> Self {
        Self {
            on,
            of: None,
            when,
            to: None,
            does,
            chance: None,
            once_a_turn: false,
            uses: None,
            cooldown: Ticks::ZERO,
            quiet: false,
            helps: None,
            deserves: None,
        }
    }
}

sparse! {
    /// A place that lasts. Whoever is in it has its modifiers and triggers.
    pub struct ZoneDef {
        pub name: String,
        pub radius: Feet,
        /// Unset, it stays until its maker's concentration or the combat ends.
        pub lasts: Option<Ticks>,
        /// It moves with the creature that it was put on.
        pub follows: bool,
        /// It is a cube with this side.
        pub cube: Option<Feet>,
        /// It is a wall of this length, across the line from its maker, and `radius` is its reach to either side.
        pub length: Option<Feet>,
        pub ground: Ground,
        /// Room flags that hold inside it.
        pub flags: Vec<Id>,
        /// `enters` fires again for every 5 ft that are walked in it.
        pub each_step: bool,
        /// Coming over a creature counts as that creature's entering.
        pub sweeps: bool,
        /// It goes round corners.
        pub spreads: bool,
        /// How often `tick` happens to everyone in it.
        pub every: Option<Ticks>,
        pub tick: Vec<Outcome>,
        /// Its radius changes by this in each of those periods.
        pub grows: Feet,
        /// Happens to all who are in it, together, however it ends.
        pub ending: Vec<Outcome>,
        pub modifiers: Vec<Modifier>,
        pub triggers: Vec<Trigger>,
    }
}

impl ZoneDef {
    /// Its side, length or radius.
    pub fn extent(&self) -> Feet {
        self.cube.or(self.length).unwrap_or(self.radius)
    }

    /// A wall of its own is laid as it is drawn, and what spreads goes round corners.
    pub(crate) fn stops_at_walls(&self) -> bool {
        !self.spreads && self.length.is_none()
    }
}

/// An ability check of the target's.
#[serde_with::apply(_ => #[serde(default, skip_serializing_if = "is_default")])]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CheckDef {
    /// Unset, its spellcasting ability.
    pub ability: Option<Ability>,
    /// In place of an ability: its best of these.
    pub skills: Vec<SkillName>,
    #[serde_with(skip_apply)]
    pub dc: Expr,
    pub failed: Vec<Outcome>,
    pub passed: Vec<Outcome>,
}

sparse! {
    /// Creatures that arrive beside the target, on the user's side.
    pub struct Summons {
        /// A stat block. Unset, they are copies of the target.
        pub creature: Option<Id>,
        /// 1 when unset.
        pub count: Option<Formula>,
        /// In place of a count: as many as fit in this sum of challenge ratings, each at least 1/4.
        pub budget: Option<Expr>,
        /// Happens to each as it arrives.
        pub then: Vec<Outcome>,
    }
}

sparse! {
    /// The user rolls its best of `skills`, and then the target its best of `against`. A tie changes nothing.
    pub struct Contest {
        pub skills: Vec<SkillName>,
        pub against: Vec<SkillName>,
        /// Happens to the target if the user's total is higher.
        pub won: Vec<Outcome>,
    }
}

sparse! {
    /// HP that are spent on the targets, the weakest first, for as long as they cover one whole.
    pub struct HpPool {
        pub hp: Formula,
        /// Those who fail this test are passed over.
        pub when: Option<Expr>,
        pub does: Vec<Outcome>,
    }
}
