//! The typed record of what happened. `view` makes the words.

mod entries;
mod event;
mod obstacle;

pub use entries::{Amended, Audience, Entry, HitRef, Journal, Progress, Sighting};
pub use event::{
    ActionStage, Alteration, Amendment, AttackRecord, EffectChange, Evasion, Event, Fact, HitRecord, Layer, Note,
    RolledPart, SaveRecord, Standing, Trace, Who,
};
pub use obstacle::Obstacle;
