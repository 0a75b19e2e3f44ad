//! The state of each kind of resolution, between two of its stages.

use std::{borrow::Cow, sync::Arc};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    data::schema::{Ability, ActionDef, EffectDef, Ground, Outcome, Outline, SkillName, Wear, is_default, sparse},
    dice::Dice,
    rules::{
        journal::Trace,
        values::{
            Cause, Deadline, Edge, Holding, Ids, Occasion, OccasionRef, Order, Origin, Parts, Place, Tags, UserNumbers,
        },
    },
    units::{Amount, Chance, CreatureId, Feet, Id, Point, Ratio, Ticks},
};

sparse! {
    /// An action on its way from its launch to its targets.
    pub struct Launched {
        pub action: Arc<ActionDef>,
        pub order: Order,
        /// Its user's numbers at the launch.
        pub cause: Cause,
        /// The room that each target was in, where there are rooms.
        pub rooms: Vec<Option<Id>>,
        /// Whom it has still to be delivered to, once for each strike, the next one last.
        pub strikes: Ids,
        /// A real hit that waits for its damage.
        pub held: Option<Box<Occasion>>,
    }
}

sparse! {
    /// Damage or healing that has been rolled, and can be sent to any number of targets.
    pub struct RolledDamage {
        pub source: Option<CreatureId>,
        pub parts: Parts,
        pub tags: Tags,
        pub multiplier: Option<Ratio>,
        pub crit_chance: Chance,
        pub crit_multiplier: Ratio,
        /// It enters the pipeline at temporary HP.
        pub is_final: bool,
        /// It comes with an attack whose first damage has been dealt.
        pub is_rider: bool,
        pub trace: Option<Box<Trace>>,
        pub depth: u8,
        pub batch: u32,
        pub origin: Origin,
    }
}

/// How far a hit has come when it is not in the pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum HitStage {
    #[default]
    New,
    /// It was sent back by a defence, and is past step 1.
    Reflected,
    /// It is past step 1, and has been open to answers.
    Answered,
    /// It is past step 10, and has been open to answers.
    Dropping { total: Amount, absorbed: Amount },
}

sparse! {
    /// A hit in a queue.
    pub struct PendingHit {
        pub damage: RolledDamage,
        pub target: CreatureId,
        /// A save halves it.
        pub is_halved: bool,
        /// Its own random stream, so that its chance tests do not depend on the rest of its wave.
        pub stream: u64,
        pub stage: HitStage,
        /// A game's source that is no combatant of this arena.
        #[serde(skip)]
        pub outsider: Option<Entity>,
    }
}

sparse! {
    /// Outcomes, and those that they happen to.
    pub struct Delivery {
        pub outcomes: Vec<Outcome>,
        pub cause: Cause,
        pub targets: Ids,
    }
}

/// A saving throw that the rules need, and what hangs on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SaveCall {
    pub ability: Ability,
    pub dc: i32,
    pub against: Cow<'static, str>,
    pub magical: bool,
    pub edge: Edge,
    pub stake: Stake,
    /// It is an ability check.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_check: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub skill: Option<SkillName>,
    /// Who has forced it, where its stake has no cause.
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Option<CreatureId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stake {
    Nothing,
    /// A failure kills.
    Life,
    Concentration,
    /// A success ends this effect from this source.
    Effect(Id, Option<CreatureId>),
    /// A success ends this effect from this source on another creature.
    EffectOn(CreatureId, Id, Option<CreatureId>),
    /// Its total is the DC of this check of another's.
    Contest(CreatureId, Box<SaveCall>),
    #[serde(alias = "Parcel")]
    Outcomes(Box<Consequence>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Consequence {
    /// Already rolled.
    #[serde(alias = "blow")]
    pub damage: Option<RolledDamage>,
    pub half: bool,
    pub cause: Cause,
    pub failed: Vec<Outcome>,
    pub passed: Vec<Outcome>,
}

impl SaveCall {
    pub fn new(ability: Ability, dc: i32, against: impl Into<Cow<'static, str>>, stake: Stake) -> Self {
        Self {
            ability,
            dc,
            against: against.into(),
            magical: false,
            edge: Edge::default(),
            stake,
            is_check: false,
            skill: None,
            source: None,
        }
    }
}

impl SaveCall {
    pub fn cause(&self) -> Option<&Cause> {
        if let Stake::Outcomes(consequence) = &self.stake { Some(&consequence.cause) } else { None }
    }

    /// Whether something under way hangs on it, and so has to wait for it.
    pub fn holds_things_up(&self) -> bool {
        self.cause().and_then(|cause| cause.prompt.as_ref()).is_some_and(|prompt| prompt.live.is_some())
    }
}

/// Where a save's result comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum SaveTerms {
    /// The dice, or the player if the rules say to ask.
    #[default]
    Roll,
    /// The dice, without asking.
    Throw,
    /// A real die's face.
    Face(u32),
    /// A real roll, with every bonus in it.
    Total(i32),
    Given(bool),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub who: CreatureId,
    pub call: SaveCall,
}

/// The same save for several, in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Saves {
    pub call: SaveCall,
    pub savers: Vec<(CreatureId, SaveTerms)>,
}

sparse! {
    /// The terms on which one dose is given.
    pub struct Terms {
        pub source: Option<CreatureId>,
        /// Unset, the effect's own duration.
        pub lasts: Option<Ticks>,
        pub until: Option<Deadline>,
        pub during: Option<Id>,
        pub save_ends: Option<(Ability, i32)>,
        pub concentration: Option<CreatureId>,
        pub strength: Option<u32>,
        /// The action or feature that gives it, and whether that is a spell.
        pub action: Option<Id>,
        pub spell: bool,
        pub magical: bool,
        pub damage_type: Option<Id>,
        pub effect: Option<Id>,
        pub slot: u32,
        pub escape: Option<i32>,
        pub value: Option<Dice>,
        pub form: Option<Id>,
        pub numbers: Option<Arc<UserNumbers>>,
        /// A ward has sent it back, so no other does.
        pub reflected: bool,
        pub depth: u8,
    }
}

sparse! {
    /// An effect on its way to a creature.
    pub struct Dose {
        pub who: CreatureId,
        pub def: Arc<EffectDef>,
        pub terms: Terms,
    }
}

sparse! {
    /// A creature's own movement.
    pub struct Walk {
        pub who: CreatureId,
        /// The steps still to take, the next one last.
        pub ahead: Vec<Waypoint>,
        /// Those whose reach it has left already.
        pub provoked: Vec<CreatureId>,
        /// It goes on when its movement is used up.
        pub is_forced: bool,
        pub has_begun: bool,
        /// The walker's burden, as the costs ahead count it.
        pub burden: i64,
        /// Where it has got to. A walker who is put anywhere else stops.
        pub reached: Option<Point>,
        /// How far it has come, whatever that has cost.
        pub gone: Feet,
    }
}

sparse! {
    /// One straight stretch of a walk.
    #[derive(Copy)]
    pub struct Waypoint {
        pub to: Point,
        pub cost: Feet,
        /// A door to open first.
        pub opens: Option<Id>,
        /// An odd number of diagonals has been taken by its end.
        pub is_odd: bool,
        pub z: Option<Feet>,
    }
}

/// A trigger whose event has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Firing {
    pub owner: CreatureId,
    pub holding: Holding,
    /// Its place among the feature's triggers.
    pub trigger: usize,
    pub occasion: OccasionRef,
}

/// A reaction that someone may take now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offer {
    pub who: CreatureId,
    pub action: Id,
    /// Its place among the action's answers.
    pub answer: usize,
    pub occasion: OccasionRef,
    /// Whether taking it would change anything, where its definition can tell.
    pub helps: Option<bool>,
}

sparse! {
    /// What one launch, trigger or modifier uses up.
    pub struct Bill {
        pub who: CreatureId,
        pub goods: Vec<(Id, Amount)>,
        pub wear: Option<Wear>,
        pub slot: Option<u32>,
        /// It counts as the turn's spell.
        pub is_cast: bool,
        /// That takes a bonus action.
        pub is_swift: bool,
        /// What the rest is kept under.
        pub timer: Id,
        pub spends_use: bool,
        pub more_uses: u32,
        pub once_a_turn: bool,
        pub recharge: Option<u32>,
        pub legendary_actions: u32,
        pub cooldown: Ticks,
        pub recovery: Ticks,
        pub general_cooldown: Ticks,
    }
}

sparse! {
    /// Creatures that are about to arrive.
    pub struct Arrivals {
        pub stat_block: Option<Id>,
        pub count: u32,
        /// Whom they stand beside, and are copies of if they have no stat block.
        pub beside: CreatureId,
        pub then: Vec<Outcome>,
        pub cause: Cause,
    }
}

sparse! {
    /// A launched action with time to fly. It keeps the definition that it was launched with.
pub struct Flight {
        pub action: Arc<ActionDef>,
        pub order: Order,
        pub remaining: Ticks,
        pub total: Ticks,
        pub from: Point,
        pub place: Option<Place>,
        /// The room that each target was in, where there are rooms.
        pub rooms: Vec<Option<Id>>,
        /// Its user's numbers at the launch.
        pub cause: Option<Cause>,
    }
}

sparse! {
    pub struct Zone {
        /// The rules for whoever is in it.
        pub holding: Holding,
        pub spot: Point,
        pub radius: Feet,
        pub follows: Option<CreatureId>,
        /// With none it is a sphere of `radius`.
        pub shape: Option<Outline>,
        pub z: Feet,
        pub ground: Ground,
        /// It is a part of the map, and outlasts the combat.
        pub is_fixed: bool,
        pub stops_at_walls: bool,
        pub each_step: bool,
        pub sweeps: bool,
        pub every: Option<Ticks>,
        pub next_tick: Ticks,
        pub tick: Vec<Outcome>,
        pub grows: Feet,
        pub ending: Vec<Outcome>,
        /// With no map: those whom it was aimed at. With none of them, it holds everyone.
        pub named: Vec<CreatureId>,
        pub remaining: Option<Ticks>,
        pub place: Option<Place>,
        pub concentration: Option<CreatureId>,
    }
}

impl Zone {
    pub fn is(&self, maker: CreatureId, name: Id) -> bool {
        self.holding.giver == Some(maker) && self.holding.def.id == name
    }

    pub fn grow(&mut self, periods: u64) {
        /// Far enough for any map, and near enough that what looks at each of its squares stays quick.
        const WIDEST: Feet = Feet::new(1_000);
        if self.grows != Feet::ZERO {
            let radius = Feet::from_f64(self.radius.to_f64() + self.grows.to_f64() * periods as f64);
            self.radius = radius.clamp(Feet::ZERO, WIDEST.max(self.radius));
        }
    }

    /// Whether it only shows where something is, and does nothing to those in it.
    pub fn is_a_marker(&self) -> bool {
        let rules = &self.holding.def;
        self.ground == Ground::default()
            && self.tick.is_empty()
            && self.ending.is_empty()
            && self.place.is_none()
            && rules.modifiers.is_empty()
            && rules.triggers.is_empty()
            && rules.flags.is_empty()
    }
}
