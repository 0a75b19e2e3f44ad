//! How systems reach a fight. Deciding reads widely and writes no creature; changing writes only what it names.

mod columns;
mod fight;
mod outbox;
mod resolver;
mod writing;

pub use columns::Creature;
pub use fight::{Fight, Fights, ReadFights, ask};
pub use outbox::{ClockOutbox, ClockTasks, Outbox, Tasks};
pub use resolver::{Resolver, Resolvers, with_resolver, with_resolvers};
pub use writing::{ByRow, Rows};
