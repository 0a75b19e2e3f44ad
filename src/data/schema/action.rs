use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{
    Charge, Combo, During, EVERY_ACTION, Projectile, Swing, Window,
    dialect::sparse,
    formula::Formula,
    modifier::Modifier,
    outcome::{Outcome, Trigger},
    place::Area,
    statistic::Ability,
    syntax::Expr,
    uses::{Activation, Uses},
};
use crate::{
    dice::Dice,
    units::{Amount, Chance, Degrees, Feet, Id, Ratio, Ticks, keywords, known},
};

sparse! {
    /// Anything that a creature does: a blow, a spell, a potion, a walk.
    pub struct ActionDef {
        /// In a file's `actions` map the key fills this in; in a creature's list, the name does.
        pub id: Id,
        pub name: String,
        pub text: String,
        /// The rules read `melee`, `ranged`, `weapon`, `spell`, `magical`, `silvered`, `adamantine` and `dodge`.
        /// An area that is `selective` spares the user's friends, and the log does not announce what is `quiet`.
        pub tags: Vec<Id>,
        pub needs: Needs,
        /// A test of its target. The autopilot uses it on nobody else, unless it is a novice.
        pub deserves: Option<Expr>,
        /// The autopilot picks further targets only this near the first, unless it is a novice.
        pub targets_within: Option<Feet>,
        /// What it takes to be taught this action.
        pub to_learn: Prerequisites,
        /// `stamina`, `mana`, `gold` or an item, paid at launch.
        pub cost: BTreeMap<Id, Amount>,
        /// Unset, it is aimed at its user alone, or its area spreads from the user.
        pub range: Option<Feet>,
        /// Past `range` and up to this, attack rolls have disadvantage.
        pub long_range: Option<Feet>,
        pub area: Option<Area>,
        /// How many it may be aimed at, when it has no area; 1 when unset.
        pub targets: Option<u32>,
        /// How often the parcel is delivered, shared out among the targets: darts, rays. 1 when unset.
        pub strikes: Option<u32>,

        pub prepare: Ticks,
        pub transit: Ticks,
        /// Feet a second. The flight to its aim adds to `transit`.
        pub speed: Option<Feet>,
        /// The time between the launch and the recovery, in which its swing is live.
pub active: Ticks,
pub swing: Option<Swing>,
pub projectile: Option<Projectile>,
/// Its area is marked where the target stands at the start, and stays there.
pub telegraph: bool,
pub during: During,
/// What each hit takes of its target's poise.
pub poise: Amount,
/// How long a hit keeps its target from acting, and one that is blocked.
pub hitstun: Ticks,
pub blockstun: Ticks,
pub windows: Vec<Window>,
pub combo: Option<Combo>,
/// The ids or tags of the actions that it cuts short at any time.
pub cancels: Vec<Id>,
pub charge: Option<Charge>,
/// How far its user closes in during the wind-up.
pub lunge: Feet,
/// How far its user turns after the target in each second of the wind-up.
pub tracking: Degrees,
/// How far it carries its user along the steered heading, while it is active.
pub dash: Feet,
pub recovery: Ticks,
        pub cooldown: Ticks,
        /// Actions that name the same thing here share their cooldown, recharge and uses.
        pub shared: Option<Id>,
        /// What a damaging hit on the user does to the preparation.
        pub when_hit: Interruption,
        pub fumble: Chance,
        pub miss: Chance,
        pub skill: Option<Skill>,
        pub power: Option<Power>,
        /// The item that each launch wears.
        pub wear: Option<Wear>,

        /// The part of a 5e turn that it takes. Unset, its own times pace it and it counts as an action.
        pub takes: Option<Activation>,
        /// The 5e attack roll that it needs to hit.
        pub attack: Option<AttackRoll>,
        /// Once used, it comes back on this face of a d6 or higher.
        pub recharge: Option<u32>,
        pub uses: Option<Uses>,
        pub spell: Option<Spell>,
        /// The actions that it is made of. Each inner list is one way to take it: `[["bite", "claw", "claw"]]`.
        pub sequence: Vec<Vec<Id>>,

        /// What `--as` can pick: the first unless it says otherwise. A damage type becomes `that_type` of its effects.
pub choices: Vec<Id>,
/// The stat blocks that `--as` can pick for its `Summon` or `Transform`.
pub shapes: Option<Shapes>,
/// When it may be taken as a reaction.
        pub answers: Vec<Trigger>,
        /// Library features that its user has while it resolves.
        pub features: Vec<Id>,
        pub modifiers: Vec<Modifier>,
        pub triggers: Vec<Trigger>,
        /// Its outcomes, resolved in order against each target. With no `sequence` either, it is not automated.
        pub does: Vec<Outcome>,
    }
}

impl ActionDef {
    /// Whether the rules can play it. Otherwise it is shown by name and left to the game master.
    pub fn is_playable(&self) -> bool {
        self.attack.is_some()
            || !self.active.is_zero()
            || !self.sequence.is_empty()
            || self.does.iter().any(|outcome| !matches!(outcome, Outcome::Remind(_)))
    }

    /// It changes nothing in a fight, so nothing is missing where it is not played.
    pub fn is_flavour(&self) -> bool {
        self.has_tag(known!("flavour"))
    }

    /// It takes a minute or more, so no fight has room for it.
    pub fn is_lengthy(&self) -> bool {
        self.has_tag(known!("lengthy"))
    }

    pub fn title(&self) -> String {
        if self.name.is_empty() { self.id.title() } else { self.name.clone() }
    }

    pub fn activation(&self) -> Activation {
        self.takes.unwrap_or(if self.answers.is_empty() { Activation::Action } else { Activation::Reaction })
    }

    pub fn deals_damage(&self) -> bool {
        self.does.iter().any(Outcome::deals_damage)
    }

    /// Its one roll of damage or healing, if it has no other and no attack roll: a total from real dice can stand for it,
    /// in each of its strikes.
    pub fn sole_amount(&self) -> Option<&Formula> {
        let mut amounts = Vec::new();
        self.does.iter().for_each(|outcome| outcome.gather_amounts(&mut amounts));
        amounts.pop().filter(|_| amounts.is_empty() && self.attack.is_none())
    }

    pub fn has_one_amount(&self) -> bool {
        self.sole_amount().is_some()
    }

    /// It keeps something going, and is worth whatever a turn has left over.
    pub fn is_upkeep(&self) -> bool {
        self.has_tag(known!("upkeep"))
    }

    /// Anyone can take it on a turn, as Dodge or Grapple.
    pub fn is_common(&self) -> bool {
        self.needs.nothing && self.answers.is_empty()
    }

    pub fn is_walk(&self) -> bool {
        self.does.iter().any(|outcome| matches!(outcome, Outcome::Walk))
    }

    /// How far off a target may be. Unset, it is for its user alone.
    pub fn farthest(&self) -> Option<Feet> {
        match (self.long_range.or(self.range), self.area) {
            (range, Some(area)) => Some(range.unwrap_or_default() + area.extent()),
            (range, None) => range.or(self.swing.map(|swing| swing.reach + self.lunge)),
        }
    }

    /// What it transforms into where it has a choice of shapes and none is given.
    pub(crate) fn usual_shape(&self) -> Option<Id> {
        let shape = |outcome: &Outcome| if let Outcome::Transform(terms) = outcome { Some(terms.into) } else { None };
        self.shapes.as_ref().and_then(|_| self.does.iter().find_map(shape))
    }

    pub(crate) fn takes_concentration(&self) -> bool {
        self.spell.as_ref().is_some_and(|spell| spell.concentration)
    }

    /// How many slot levels above its own it is cast at.
    pub fn upcast(&self, slot: Option<u32>) -> u32 {
        let above =
            |(spell, slot): (&Spell, u32)| slot.min(spell.upcast_limit.unwrap_or(slot)).saturating_sub(spell.level);
        self.spell.as_ref().and_then(|spell| Some((spell, slot.or(spell.cast_at)?))).map_or(0, above)
    }

    pub fn has_tag(&self, tag: Id) -> bool {
        self.tags.contains(&tag)
    }

    /// Whether a word is one of its tags or features, or its school.
    pub(crate) fn is_described_by(&self, word: Id) -> bool {
        let school = self.spell.as_ref().and_then(|spell| spell.school);
        self.has_tag(word) || self.features.contains(&word) || school.is_some_and(|own| own.word() == word.as_str())
    }

    pub fn uses_taken(&self) -> u32 {
        self.uses.as_ref().and_then(|uses| uses.takes).unwrap_or(1).max(1)
    }

    #[inline]
    pub fn takes_time_to_arrive(&self) -> bool {
        !self.transit.is_zero() || self.speed.is_some() || self.projectile.is_some()
    }

    pub fn busy_after_launch(&self) -> Ticks {
        self.active + self.recovery
    }

    /// Whether anything needs to know how far it has come after its launch.
    #[inline]
    pub fn has_stroke(&self) -> bool {
        !self.active.is_zero() || self.combo.is_some() || !self.windows.is_empty() || !self.during.recovery.is_empty()
    }

    /// Whether one of these ids or tags means it.
    pub fn is_among(&self, names: &[Id]) -> bool {
        names.iter().any(|name| [self.id, EVERY_ACTION].contains(name) || self.has_tag(*name))
    }

    /// The key of its cooldown, recharge and uses.
    pub fn timer(&self) -> Id {
        self.shared.unwrap_or(self.id)
    }

    /// Whether any outcome, nested ones too, passes `test`.
    pub fn any_outcome(&self, test: impl Fn(&Outcome) -> bool + Copy) -> bool {
        self.does.iter().any(|outcome| outcome.any(test))
    }
}

sparse! {
    pub struct Needs {
        /// The user must know this very action. Spells always need that.
        pub knowledge: bool,
        /// Every creature has it. It is listed in nobody's stat block.
        pub nothing: bool,
        /// A test of `me`.
        pub when: Option<Expr>,
        /// Other actions that the user must know.
        pub knows: Vec<Id>,
        /// Held, and not used up.
        pub items: Vec<Id>,
        /// Held by, or the name or type of, something within 5 ft.
        pub nearby: Vec<Id>,
        pub flags: Vec<Id>,
        pub room_flags: Vec<Id>,
        /// Flags on the user that inhibit it, and cancel its preparation.
        pub not_flags: Vec<Id>,
        pub not_room_flags: Vec<Id>,
        /// Flags that the target must have.
        pub target_flags: Vec<Id>,
        /// A test of its target, as `it`.
        pub target: Option<Expr>,
    }
}

sparse! {
    pub struct Prerequisites {
        pub level: u32,
        pub knows: Vec<Id>,
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Interruption {
    #[default]
    Ignore,
    Delay(Ticks),
    Cancel,
}

sparse! {
    /// The user's `skill.ACTION` is the chance of success.
    pub struct Skill {
        /// The skill of someone who has never used it.
        pub start: Chance,
        /// Added with each attempt.
        pub growth: Chance,
        /// A failure fumbles the preparation instead of missing.
        pub fumbles: bool,
    }
}

/// Adds `ability score × times` to the first amount of each damage or healing in the parcel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Power {
    pub from: Ability,
    pub times: Ratio,
}

/// One `item` breaks for every `lasts` uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wear {
    pub item: Id,
    pub lasts: Amount,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum AttackRoll {
    Bonus(i32),
    /// Proficiency plus the spellcasting modifier, or the creature's stated bonus.
    Spell,
    /// Proficiency plus STR and the weapon bonus.
    Strength,
    /// Proficiency plus DEX and the weapon bonus.
    Dexterity,
    /// The better of those two.
    Finesse,
}

sparse! {
    pub struct Spell {
        /// 0 is a cantrip, whose damage dice multiply at caster levels 5, 11 and 17.
        pub level: u32,
        pub school: Option<School>,
        pub concentration: bool,
        /// Added to its first damage or healing for each slot level above its own.
        pub upcast_dice: Option<Dice>,
        /// Further targets for each slot level above its own.
        pub upcast_targets: u32,
        /// Further strikes for each slot level above its own. A cantrip gains these instead of dice.
        pub upcast_strikes: u32,
        /// Slots above this level add nothing more.
        pub upcast_limit: Option<u32>,
        /// It takes no slot, and is cast at this level.
        pub cast_at: Option<u32>,
    }
}

keywords! {
    School "school of magic" {
        Abjuration = "abjuration", Conjuration = "conjuration", Divination = "divination", Enchantment = "enchantment",
        Evocation = "evocation", Illusion = "illusion", Necromancy = "necromancy", Transmutation = "transmutation",
    }
}

sparse! {
    pub struct Shapes {
        /// Creature types; any when empty.
        pub types: Vec<Id>,
        /// The highest challenge rating, with the target as `it`.
        pub max_cr: Option<Expr>,
    }
}
