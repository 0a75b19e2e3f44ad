//! Everything that can be waiting to happen, by the system that does it.

use std::sync::Arc;

use crate::rules::creature::Stroke;
use serde::{Deserialize, Serialize};

use super::frames::{
    Arrivals, Bill, Delivery, Dose, Firing, Flight, Launched, PendingHit, Question, SaveCall, SaveTerms, Saves, Walk,
    Zone,
};
use crate::{
    data::schema::{Ability, ActionDef, Activation, DoorState, EffectDef, Measure, Rest, Transformation},
    rules::{
        creature::{ActiveEffect, Boosts, Buffered, Life, Preparing, Readied, Sighted},
        values::{D20, Impact, Occasion, Order, Sweep, Term, TurnEdge},
    },
    units::{Amount, CreatureId, Degrees, Feet, Id, Point, Ratio, SquareSet, Ticks},
};

/// The systems that take tasks, in the order in which one pass runs them.
#[derive(
    bevy::ecs::schedule::ScheduleLabel, Clone, Copy, Debug, PartialEq, Eq, Hash, strum::VariantArray, strum::EnumCount,
)]
pub enum Subject {
    Autopilot,
    Goods,
    Movement,
    Resolution,
    Damage,
    Life,
    Effects,
    Time,
    Arrival,
    Turns,
    Custom,
}

/// Its tag is a byte of its own, in the order of [`Subject`], so that finding a task's system costs nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[repr(u8)]
pub enum Task {
    /// The autopilot's next decision.
    Autopilot,
    Goods(GoodsTask),
    Movement(MovementTask),
    Resolution(Resolution),
    Damage(Box<PendingHit>),
    Life(LifeTask),
    Effects(EffectTask),
    Time(TimeTask),
    Arrival(ArrivalTask),
    Turns(TurnTask),
    Custom(CustomTask),
    /// These, one after another.
    All(Vec<Task>),
    /// These in a frame of their own: all that they set off is over before anything else goes on.
    Nest(Vec<Task>),
}

macro_rules! tasks {
    ($($subject:ident($kind:ty)),*) => {
        impl Task {
            /// Unset for those that the agenda unpacks itself.
            #[inline]
            pub fn subject(&self) -> Option<Subject> {
                match self {
                    Self::Autopilot => Some(Subject::Autopilot),
                    $(Self::$subject(_) => Some(Subject::$subject),)*
                    Self::All(_) | Self::Nest(_) => None,
                }
            }
        }

        $(impl From<$kind> for Task {
            #[inline]
            fn from(task: $kind) -> Self {
                Self::$subject(task)
            }
        }

        impl TaskKind for $kind {
            const SUBJECT: Subject = Subject::$subject;

            #[inline]
            fn from_task(task: Task) -> Option<Self> {
                if let Task::$subject(task) = task { Some(task) } else { None }
            }
        })*
    };
}

/// The tasks of one system.
pub trait TaskKind: Sized {
    const SUBJECT: Subject;

    fn from_task(task: Task) -> Option<Self>;
}

tasks!(
    Goods(GoodsTask),
    Movement(MovementTask),
    Resolution(Resolution),
    Damage(Box<PendingHit>),
    Life(LifeTask),
    Effects(EffectTask),
    Time(TimeTask),
    Arrival(ArrivalTask),
    Turns(TurnTask),
    Custom(CustomTask)
);

/// An outcome that a game carries out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CustomTask {
    pub name: Id,
    pub user: Option<CreatureId>,
    pub target: CreatureId,
    pub amount: Ratio,
}

/// Decides something, with dice and tests. It changes no creature: it queues the tasks that do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resolution {
    /// Begins an action, unless its needs are no longer met.
    Attempt(Arc<ActionDef>, Box<Order>),
    /// A preparation is complete.
    Launch(CreatureId),
    /// An action has been declared, and open to answers.
    Release(Box<Launched>),
    Land(Box<Launched>),
    /// One more tick of its swing.
    Sweep(CreatureId),
    /// One tick of its lunge, tracking or dash.
    Glide(CreatureId),
    /// A hit has landed on it. With `true`, it was blocked.
    Impact(CreatureId, Arc<Impact>, bool),
    Stagger(CreatureId),
    /// Its targets have been open to answers.
    Aimed(Box<Launched>),
    /// Goes on with its strikes. With `true`, one has been open to answers.
    Strike(Box<Launched>, bool),
    Deliver(Box<Delivery>),
    Saves(Box<Saves>),
    /// Their rolls have been open to answers.
    ResumeSaves(Box<SaveCall>),
    /// Waits for the asked saves that hold something up.
    AwaitSaves,
    /// After so much damage, from this source.
    ConcentrationSave(CreatureId, Amount, #[serde(default)] Option<CreatureId>),
    DeathSave(CreatureId, Option<u32>),
    Apply(Box<Dose>),
    /// The dose has been open to answers.
    ResumeApply(Box<Dose>),
    /// Draws the consequences of a creature's features, after a change to them or to where it stands.
    Review(CreatureId),
    /// So many periods of an effect are complete.
    Tick(CreatureId, Id, u64, #[serde(default)] Option<CreatureId>),
    /// Time has passed for pools whose rates depend on a test.
    Regenerate(CreatureId, Ticks),
    Expired(CreatureId, Box<ActiveEffect>),
    Ended(CreatureId, Box<ActiveEffect>),
    /// Opens occasions to triggers and reactions, in a frame of their own.
    Raise(Vec<Occasion>),
    Fire(Box<Firing>),
    /// Offers the reactions to the occasions of this frame.
    Offer,
    Walk(Box<Walk>),
    Push {
        who: CreatureId,
        from: CreatureId,
        distance: Feet,
        /// Unset, it is away from whoever pushes.
        #[serde(default)]
        centre: Option<Point>,
    },
    /// It has come from this spot: zones and triggers may care.
    Moved {
        who: CreatureId,
        from: Point,
        how: Arrival,
        /// Set if its height has changed too.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        from_height: Option<Feet>,
    },
    /// It is back on the field, where someone may have taken its place.
    Returned(CreatureId),
    /// The saves that end effects, and the triggers of the end of a turn.
    EndTurn(CreatureId),
    /// The party takes in what it can see.
    Look,
    /// A zone has come over those who stood there.
    Swept(Box<Zone>),
    /// The same, from this spot.
    Drifted(Box<Zone>, Point),
    /// A solid wall has risen, where someone may stand.
    Walled(Box<Zone>),
    ZoneEnded(Box<Zone>),
    /// A zone acts on those in it, this many times.
    ZoneTick(Box<Zone>, u64),
    RollInitiative {
        ids: Vec<CreatureId>,
        opens_combat: bool,
    },
    Rest(Rest),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GoodsTask {
    /// A share of the turn.
    Spend(CreatureId, Activation),
    Pay(Box<Bill>),
    RefundSlot(CreatureId, u32),
    /// Gives back so many uses of a timer.
    Restore(CreatureId, Id, Amount),
    RegainAction(CreatureId),
    /// Its action has gone on something other than attacks.
    Abstain(CreatureId),
    RegainReaction(CreatureId),
    /// The second has drawn so much more of the first one's threat.
    Threaten(CreatureId, CreatureId, Amount),
    /// The attacks of its action that are still to come.
    Owe(CreatureId, Vec<Id>),
    UseMovement(CreatureId, Feet),
    /// The same with no step taken. Less than 0, it gains movement.
    ForgoMovement(CreatureId, Feet),
    /// Whether it has taken an odd number of diagonals this turn.
    Diagonal(CreatureId, bool),
    /// Whom its last melee weapon attack hit, and whether critically.
    Opening(CreatureId, Option<(CreatureId, bool)>),
    /// What works once a turn works again.
    ForgetOnce(CreatureId),
    /// Adds or takes what it can.
    Give(CreatureId, Id, Amount),
    Steal {
        from: CreatureId,
        to: CreatureId,
        what: Id,
        most: Amount,
    },
    Learn(CreatureId, Id),
    Practise(CreatureId, Arc<ActionDef>),
    /// Stamina and mana come back at these rates for this long.
    Regenerate(CreatureId, [Ratio; 2], Ticks),
    Mark(CreatureId, Id, Ratio),
    Guard(CreatureId, bool),
    Stance(CreatureId, StanceTask),
    Prepare(CreatureId, Option<Box<Preparing>>),
    CancelPreparing(CreatureId),
    DelayPreparing(CreatureId, Ticks),
    Ready(CreatureId, Option<Box<Readied>>),
    /// Legendary actions, recharges and what it had readied, at the start of its turn.
    Upkeep(CreatureId),
    /// What it had readied is lost.
    Lapse(CreatureId),
    /// With the timers of the uses that come back, and whether its slots do.
    Rest {
        who: CreatureId,
        rest: Rest,
        timers: Vec<Id>,
        slots: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stride {
    pub who: CreatureId,
    pub to: Point,
    pub facing: Option<Degrees>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MovementTask {
    Face(CreatureId, Point),
    Place {
        who: CreatureId,
        to: Point,
        how: Arrival,
    },
    /// One tick's steps in real time.
    Strides(Vec<Stride>),
    /// A step that ends at another height.
    Climb {
        who: CreatureId,
        to: Point,
        z: Feet,
        how: Arrival,
    },
    /// Puts it at a height.
    Rise(CreatureId, Feet),
}

/// How a creature comes to a spot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arrival {
    /// A part of a walk, with more to come.
    Passing,
    Walked,
    Pushed,
    Teleported,
    /// The game master's correction, which sets nothing off.
    Corrected,
    /// Whoever holds it has moved.
    Dragged,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum LifeTask {
    /// Changes life outside the pipeline. A correction sets off no trigger.
    Set {
        who: CreatureId,
        life: Life,
        is_correction: bool,
        depth: u8,
    },
    /// Kills outside the pipeline, as someone's doing.
    Slay {
        who: CreatureId,
        by: Option<CreatureId>,
        depth: u8,
    },
    /// Makes life agree with HP and death saves, after a correction.
    Follow(CreatureId),
    /// Its life has changed, by this creature's hit, which took so much HP.
    Changed {
        who: CreatureId,
        life: Life,
        by: Option<CreatureId>,
        lost: Amount,
        depth: u8,
    },
    /// The triggers of its fall are over.
    Fallen(CreatureId),
    TempHp(CreatureId, Amount),
    DeathSave(CreatureId, Box<D20>),
    /// What modifiers now add to its maxima.
    Boost(CreatureId, Boosts),
    Write(CreatureId, Measure, Amount),
    /// Adds to its HP, or takes from them. It is neither healing nor damage.
    Shift(CreatureId, Amount),
    Raise(CreatureId, Ability, i32),
    /// It wakes from a long rest.
    Rested(CreatureId),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EffectTask {
    Take(Box<Dose>),
    Flag(CreatureId, Id),
    /// Ends the effects that have this id, element or flag, and clears that flag.
    Cure(CreatureId, Id),
    Weaken(CreatureId, Id, u32),
    /// Ends every dose of an effect.
    Remove(CreatureId, Id),
    /// Ends the dose of an effect from one source.
    End(CreatureId, Id, Option<CreatureId>),
    SpendCharge(CreatureId, Id, Option<CreatureId>),
    DiscardSpent(CreatureId),
    /// Ends what has no time left.
    Expire(CreatureId),
    /// The dead keep no effects.
    Clear(CreatureId),
    /// Ends what lasted until this edge of a creature's turn or, with none, of anyone's.
    MeetDeadlines(Option<CreatureId>, TurnEdge),
    /// Ends what waited for a turn that will not come.
    LapseDeadlines(Box<Sweep>),
    Concentrate(CreatureId, String),
    DropConcentration(CreatureId),
    /// The same, if it is still on this.
    StopHolding(CreatureId, String),
    /// Ends all that hangs on a creature's concentration.
    EndSustained(CreatureId),
    /// A spell is over once nothing is left of it.
    ReviewConcentration(CreatureId),
    /// Ends a creature's grapples.
    LetGo(CreatureId),
    Redefine(Arc<EffectDef>),
    Zone(Box<Zone>),
    /// Ends the zones that have at most this long left or, with no time, those that have no limit.
    EndZones(Option<Ticks>),
    RemoveZone(Id),
    /// Ends the zones of this name that one creature has made.
    EndZone(CreatureId, Id),
    /// Puts this in the place of its maker's newest zone of that name.
    MoveZone(Box<Zone>),
    Door {
        door: Id,
        state: DoorState,
        by: Option<CreatureId>,
    },
    /// Ends one creature's grapple of another.
    Release {
        holder: CreatureId,
        held: CreatureId,
    },
    Ask(Box<Question>),
    /// Takes a creature's oldest open save, and settles it on these terms.
    Answer(CreatureId, SaveTerms),
    Unlock(CreatureId),
    Rest(CreatureId, Rest),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimeTask {
    /// Moves the real-time clock on to the next tick in which anything can happen.
    Tick,
    /// A round passes for what lies in this stretch of the order.
    Age(Box<Sweep>),
    Fly(Box<Flight>),
    SetRealtime(bool),
    /// The turn order is gone, and with it the places at which things age.
    Unplace,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArrivalTask {
    Summon(Box<Arrivals>),
    Transform(CreatureId, Transformation),
    /// It takes its true form again.
    Revert(CreatureId),
    /// It fights for this side for now or, with none, for its own again.
    Defect(CreatureId, Option<Id>),
    /// Writes a score, the AC, the speed or the size for good.
    Reshape(CreatureId, Measure, Amount),
    Reveal(CreatureId),
    /// It takes part in more than hits from now on.
    Equip(CreatureId),
    Despawn(Vec<CreatureId>),
    /// What has changed in the party's knowledge: of creatures, and of the map.
    Sighted(Vec<(CreatureId, Sighted)>, SquareSet),
}

/// A creature's initiative. Where a journal is kept and a die was thrown: the d20s, the bonus, its DEX part,
/// and what modifiers gave.
pub type Score = (CreatureId, i32, Option<Box<((Vec<u32>, i32, i32), Vec<Term>)>>);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TurnTask {
    Start,
    /// Throws the dice, in the order of joining, and begins round 1.
    Roll,
    End,
    /// With `true`, they share one roll.
    Join(Vec<CreatureId>, bool),
    Withdraw(Vec<CreatureId>),
    /// Gives scores and sorts the order. With `opens_combat`, round 1 begins.
    Seat {
        scores: Vec<Score>,
        opens_combat: bool,
    },
    Reseat,
    SetInitiative(CreatureId, i32),
    /// Puts one just ahead of another, with whom it ties.
    PutBefore(CreatureId, CreatureId),
    /// Makes the order agree with these creatures' components, after a game has replaced, copied or despawned them.
    Reconcile(Vec<CreatureId>),
    Surprise(CreatureId),
    /// What the players know of it has changed.
    Concealed(CreatureId),
    /// Moves the marker and nothing else.
    Give(CreatureId),
    /// Ends the turn under way.
    Pass,
    MoveMarker,
    Begin,
    /// Whoever has the turn is announced, and has its upkeep. With `true`, it loses the turn.
    Open(bool),
    /// Whoever has the turn is through its upkeep. With `true`, it loses the turn.
    Begun(bool),
    /// In real time, the upkeep of a turn comes every six seconds.
    RealtimeRound,
}

impl SaveCall {
    /// The task of having these creatures make it. With `passed`, no dice are thrown.
    pub fn of_all(self, savers: &[CreatureId], passed: Option<&[CreatureId]>) -> Resolution {
        let terms =
            |id: &CreatureId| (*id, passed.map_or(SaveTerms::Roll, |passed| SaveTerms::Given(passed.contains(id))));
        Resolution::Saves(Box::new(Saves { call: self, savers: savers.iter().map(terms).collect() }))
    }

    /// The task of having one creature make it.
    pub fn of(self, who: CreatureId, terms: SaveTerms) -> Resolution {
        Resolution::Saves(Box::new(Saves { call: self, savers: vec![(who, terms)] }))
    }
}

impl Task {
    #[inline]
    pub fn drives_a_run(&self) -> bool {
        matches!(self, Self::Autopilot | Self::Time(TimeTask::Tick))
    }
}

/// What timing changes about a creature.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum StanceTask {
    Begin(Box<Stroke>),
    /// Its swing has met these.
    Struck(Vec<CreatureId>),
    /// Another action takes the place of the one under way.
    CutShort,
    Buffer(Box<Buffered>),
    /// It loses what it was doing, and cannot act for this long.
    Stun(Ticks),
}
