//! What a creature is made of. The subjects below play these components; nothing here plays anything.

mod activity;
mod changes;
mod defences;
mod effective;
pub mod flags;
mod goods;
mod health;
mod identity;
mod life;
mod roster;
mod sides;
mod statistics;
mod status;
mod stroke;

pub use activity::{Activity, Economy, Preparing, REACTION, Readied};
pub(crate) use changes::blank;
pub use changes::{Blank, Changes, change, read};
pub use defences::{Armor, Block, Defense, Guard, HitHandlers, KNOCK_BACK, LastStand, Reflection, Resistances};
pub use effective::Effective;
pub use goods::{
    GOLD, HP, Inventory, Knowledge, LEGENDARY_RESISTANCES, MANA, POISE, POOLS, Pool, Pools, Reserves, STAMINA, Stock,
    slot_index,
};
pub use health::Health;
pub use identity::{Door, FOES, Identity, Intent, PARTY, Pilot, Position, ReactionChoice, Secrecy, Sighted};
pub use life::{DeathSaves, HitResponse, LastHit, Life, Prevented, Remains, Tally, TempHp};
pub use roster::{
    Combatant, CreatureName, DefaultArena, Departure, Departures, Equipped, Membership, NameKey, NextId, ReturningIds,
    Roster, Targets, equip,
};
pub use sides::{Side, SideIndex};
pub use statistics::{Arms, Initiative, Stats, TrueForm};
pub use status::{ActiveEffect, Boosts, Status, count_periods};
pub use stroke::{Buffered, Stroke};
