use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use serde::{Deserialize, Serialize};

use super::{
    dialect::sparse,
    feature::FeatureDef,
    formula::DamageDice,
    modifier::Modifier,
    outcome::{Outcome, Trigger},
    statistic::{Resistance, Stat},
};
use crate::{
    dice::Dice,
    units::{Chance, Id, Ratio, Ticks, known},
};

sparse! {
    /// Something that stays on a creature: a poison, a blessing, a ward, a condition.
    pub struct EffectDef {
        /// In a file's `effects` map, the key fills this in.
        pub id: Id,
        pub name: String,
        pub text: String,
        /// It is offered as a condition. Doses from different sources then run side by side.
        pub condition: bool,
        /// It is only book-keeping, so the log does not say when it begins or ends.
        pub quiet: bool,
        /// A damage type. Immunity to it, or a ward against it, stops the effect.
        pub element: Option<Id>,
        /// Unset, it stays until it is removed.
        pub lasts: Option<Ticks>,
        /// It holds only while its bearer has that effect from the same giver.
        pub during: Option<Id>,
        pub stacking: Stacking,
        /// It ends early at any of these.
        pub ends_on: Vec<Moment>,

        /// Set while it lasts. `docs/rules.md` lists the flags that the rules read.
        pub flags: Vec<Id>,
        /// Added to statistics while it lasts.
        pub add: BTreeMap<Stat, Ratio>,
        /// Multiplies statistics, after the additions.
        pub multiply: BTreeMap<Stat, Ratio>,
        /// By damage type or group.
        pub resist: BTreeMap<Id, Resistance>,
        /// Flags and effects that cannot be put on the bearer.
        pub immune: Vec<Id>,
        /// Thrown with each attack roll and saving throw: `1d4`, `-1d4`.
        pub roll_dice: Option<Dice>,
        /// Added to the bearer's weapon hits.
        pub bonus_damage: Option<DamageDice>,
        /// Added to attack hits on the bearer by whoever applied the effect.
        pub marked_damage: Option<DamageDice>,

        /// The period of `tick`. It must not be 0.
        pub every: Option<Ticks>,
        pub tick: Vec<Outcome>,
        /// Happens when its time runs out, and not when it is removed.
        pub expiry: Vec<Outcome>,
        /// Happens however its last dose ends, except by its bearer's death.
        pub ending: Vec<Outcome>,

        /// Each time its ward or trigger works spends one. Unset, there is no limit.
        pub charges: Option<u32>,
        pub ward: Option<Ward>,
        pub trigger: Option<DamageTrigger>,
        /// Library actions and reactions that it lends.
        pub knows: Vec<Id>,
        pub modifiers: Vec<Modifier>,
        pub triggers: Vec<Trigger>,
        #[serde(skip)]
        pub lowered: Lowered,
    }
}

/// An effect as a feature, made when it is first needed. A copy starts empty, since it is about to be changed.
#[derive(Debug, Default)]
pub struct Lowered(pub OnceLock<Arc<FeatureDef>>);

impl Clone for Lowered {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl PartialEq for Lowered {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Lowered {}

/// Something that the bearer does or meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Moment {
    /// Once it has made an attack roll.
    Attacking,
    /// Once an attack roll has been made against it.
    Attacked,
    /// Once it has launched a spell.
    Casting,
    /// Any rest.
    ShortRest,
    LongRest,
}

impl Moment {
    pub fn is_rest(self) -> bool {
        matches!(self, Self::ShortRest | Self::LongRest)
    }
}

/// What a second dose does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stacking {
    /// Starts the duration and the charges again, and keeps the next tick.
    #[default]
    Refresh,
    /// Adds its duration to what is left.
    Extend,
    /// Adds its strength, up to this cap, and refreshes.
    Stack(u32),
    /// Replaces a dose that is no stronger; a weaker one does nothing.
    Strongest,
    /// The dose of each source runs by itself.
    Separate,
}

sparse! {
    /// Changes what comes in.
    pub struct Ward {
        /// Damage types or groups whose damage is multiplied.
        pub damage: Vec<Id>,
        /// The multiplier for that damage; 0 when unset.
        pub times: Ratio,
        /// Incoming effects with one of these elements, ids or flags are cancelled.
        pub effects: Vec<Id>,
        /// Always, when unset.
        pub chance: Option<Chance>,
        /// Added to the chance for each level that the bearer has over the source.
        pub per_level: Ratio,
        /// What it stops goes back to the source.
        pub reflects: bool,
    }
}

sparse! {
    /// Sets something off when the bearer takes damage.
    #[serde(rename = "Trigger")]
    pub struct DamageTrigger {
        /// Damage types or groups; any damage when empty.
        pub on: Vec<Id>,
        /// Always, when unset.
        pub chance: Option<Chance>,
        /// Happens to the bearer.
        pub does: Vec<Outcome>,
        /// Happens to whoever dealt the damage.
        pub to_source: Vec<Outcome>,
    }
}

impl EffectDef {
    /// The first damage or healing of its tick, its trigger or its expiry.
    pub fn first_amount(&mut self) -> Option<&mut Dice> {
        let triggered = self.trigger.iter_mut().flat_map(|trigger| [&mut trigger.does, &mut trigger.to_source]);
        let triggered = triggered.chain(self.triggers.iter_mut().map(|trigger| &mut trigger.does));
        let mut lists = [&mut self.tick].into_iter().chain(triggered).chain([&mut self.expiry]);
        lists.find_map(|outcomes| Outcome::first_amount(outcomes))
    }

    pub fn title(&self) -> String {
        if self.name.is_empty() { self.id.title() } else { self.name.clone() }
    }

    /// The words for every effect, and for every condition.
    pub(crate) const CLASSES: [Id; 2] = [known!("all"), known!("conditions")];

    /// Whether it is in the one of the [`Self::CLASSES`] that has this name.
    pub(crate) fn is_of_class(&self, name: Id) -> bool {
        let [all, conditions] = Self::CLASSES;
        name == all || (name == conditions && self.condition)
    }

    /// Whether a cure, ward or immunity that names `name` means this effect.
    pub fn answers_to(&self, name: Id) -> bool {
        self.id == name || self.element == Some(name) || self.flags.contains(&name)
    }
}
