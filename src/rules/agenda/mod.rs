//! What is still to happen in an arena: a stack of frames, each a queue of tasks. All of it can be saved.

mod frames;
mod stack;
mod task;

pub use frames::{
    Arrivals, Bill, Consequence, Delivery, Dose, Firing, Flight, HitStage, Launched, Offer, PendingHit, Question,
    RolledDamage, SaveCall, SaveTerms, Saves, Stake, Terms, Walk, Waypoint, Zone,
};
pub use stack::{Agenda, Inboxes, Limit, MAX_CHAIN, Mode, Run, Waiting};
pub use task::{
    Arrival, ArrivalTask, CustomTask, EffectTask, GoodsTask, LifeTask, MovementTask, Resolution, Score, StanceTask,
    Stride, Subject, Task, TaskKind, TimeTask, TurnTask,
};
