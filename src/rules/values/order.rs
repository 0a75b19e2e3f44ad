//! One use of an action, and what its outcomes need to know of it.

use std::sync::Arc;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{
    Handling, Impact,
    d20::{D20, Edge},
    holding::{Holding, UserNumbers},
    occasion::{Occasion, Origin, Prompt},
    tags::Tags,
};
use crate::{
    data::schema::{AttackRoll, Stage, sparse},
    dice::Dice,
    units::{Amount, Chance, CreatureId, Id, Point, Ratio},
};

pub type Ids = SmallVec<[CreatureId; 4]>;

sparse! {
    /// One use of an action: by whom, on whom, and how.
    pub struct Order {
        pub user: CreatureId,
        /// None aims it at its user.
        pub targets: Ids,
        /// The spot that an area or a walk is aimed at.
        pub at: Option<Point>,
        /// The level of the spell slot. Launching fills it in.
        pub slot: Option<u32>,
        pub edge: Edge,
        /// What real dice came to, in place of its one amount.
        pub total: Option<Amount>,
        /// Who passed its save. When set, no save is rolled.
        pub passed: Option<Vec<CreatureId>>,
        /// Needs, range and costs are waived.
        pub force: bool,
        /// Range, cover and sight are waived, and it is paid for as usual.
        pub any_range: bool,
        /// It is paid for with legendary actions, whatever it usually takes.
        pub legendary: bool,
        /// It is part of another action, which has taken the turn's share already.
        pub part: bool,
        /// It takes its user's reaction, and nothing that the user is busy with stands in its way.
        pub reaction: bool,
        /// It was paid for when it was readied.
        pub prepaid: bool,
        /// It answers its user's own fall, so even death does not stop it.
        pub is_last_act: bool,
        /// The attack that a `Strike` among its outcomes is made with.
        pub with: Option<Id>,
        /// The action whose `Strike` or `Attack` it is.
        pub within: Option<Id>,
        /// The creature or the choice that `--as` names.
        pub form: Option<Id>,
        pub handling: Option<Box<Handling>>,
        pub real: Option<Box<RealDice>>,
        pub prompt: Option<Arc<Prompt>>,
        /// How many hits and triggers led to it.
        pub depth: u8,
    }
}

sparse! {
    /// An attack that was rolled at the table.
    pub struct RealDice {
        pub face: Option<u32>,
        /// With every bonus in it.
        pub total: Option<i32>,
        pub critical: bool,
        pub damage: RealDamage,
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum RealDamage {
    /// It only says hit or miss.
    #[default]
    Nothing,
    /// A hit waits for its totals.
    Asked,
    /// The program throws it.
    Thrown,
    /// One for each part, with modifiers and any critical in it.
    Totals(Vec<Amount>),
}

impl Order {
    #[inline(always)]
    pub fn spares(&self) -> &[CreatureId] {
        self.handling.as_ref().map_or(&[], |handling| &handling.spares)
    }
    #[inline]
    pub fn only_judges(&self) -> bool {
        self.real.as_ref().is_some_and(|real| real.damage == RealDamage::Nothing)
    }
}

sparse! {
    /// What outcomes need to know of the action or effect behind them.
    pub struct Cause {
        pub user: Option<CreatureId>,
        /// The action or effect.
        pub id: Option<Id>,
        /// Kept only for a journal.
        pub name: Option<Arc<str>>,
        pub tags: Tags,
        /// Decides what `+mod` means.
        pub attack: Option<AttackRoll>,
        pub crit_chance: Chance,
        pub crit_multiplier: Ratio,
        /// Added to the first amount.
        pub power: Amount,
        /// Dice added to the first amount, and how often.
        pub upcast: Option<Box<(Dice, u32)>>,
        /// How many more times a cantrip throws its dice.
        pub extra_dice: u32,
        /// Multiplies amounts; 0 is 1.
        pub strength: u32,
        /// Its effects hang on the user's concentration.
        pub concentration: bool,
        pub passed: Option<Vec<CreatureId>>,
        /// Replaces the first amount.
        pub total: Option<Amount>,
        pub depth: u8,
        /// Ties a hit to the outcomes that ride on it. 0 ties it to nothing.
        pub batch: u32,
        /// The level that it is cast at.
        pub slot: u32,
        /// The spot that it was aimed at.
        pub at: Option<Point>,
        pub is_area: bool,
/// Of its attack roll.
        pub edge: Edge,
        /// It comes after the first damage, or from a trigger, so it is no attack and nothing is added to it.
        pub is_rider: bool,
        /// What real dice came to, for each part of its first damage.
        pub totals: Option<Vec<Amount>>,
        pub with: Option<Id>,
        pub within: Option<Id>,
        /// Who `target` is, once its outcomes have been sent on to others.
        pub kept_target: Option<CreatureId>,
        /// Its user was named by a `By`.
        pub is_delegated: bool,
        /// The save or check that its outcomes hang on.
        pub tested: Option<Box<Tested>>,
        pub form: Option<Id>,
        pub impact: Option<Arc<Impact>>,
        pub features: Option<Arc<[Holding]>>,
        pub numbers: Option<Arc<UserNumbers>>,
        pub prompt: Option<Arc<Prompt>>,
    }
}

sparse! {
    /// How a save or a check went.
    pub struct Tested {
        pub natural: u32,
        pub total: i32,
        pub dc: i32,
        pub passed: bool,
    }
}

impl Tested {
    /// A result that was given or forced counts as the narrowest.
    pub fn of(occasion: &Occasion) -> Self {
        let (dc, passed) = (occasion.to_meet(), occasion.passed);
        let total = if occasion.verdict.is_some() { dc - i32::from(!passed) } else { occasion.roll.total };
        Self { natural: occasion.roll.natural, total, dc, passed }
    }

    /// Makes it the d20 that tests read.
    pub fn show_in(&self, occasion: &mut Occasion) {
        (occasion.roll.natural, occasion.roll.total) = (self.natural, self.total);
        (occasion.dc, occasion.extra_dc, occasion.passed) = (self.dc, Vec::new(), self.passed);
    }
}

impl Cause {
    /// Whose concentration its effects hang on.
    pub fn concentrating(&self) -> Option<CreatureId> {
        self.user.filter(|_| self.concentration)
    }

    #[inline(always)]
    pub fn origin(&self) -> Origin {
        Origin {
            action: self.id,
            within: self.within,
            attack: self.attack.filter(|_| !self.is_rider),
            spell_level: self.slot,
            features: self.features.clone(),
            impact: self.impact.as_ref().filter(|_| !self.is_rider).cloned(),
        }
    }

    /// Something that it does to `target`.
    #[inline(always)]
    pub fn occasion(&self, stage: Stage, target: Option<CreatureId>) -> Occasion {
        let roll = D20::with(self.edge, 0);
        Occasion {
            stage,
            source: self.user,
            target,
            origin: self.origin(),
            tags: self.tags,
            depth: self.depth,
            roll,
            ..default()
        }
    }

    pub fn title(&self) -> String {
        self.name.as_deref().unwrap_or_default().to_owned()
    }
}
