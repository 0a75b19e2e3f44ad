//! The rules: components, and the systems that play them. No sentences, no files and no wall clock.

mod actions;
mod agenda;
mod arena;
mod board;
mod clock;
mod creature;
mod damage;
mod drive;
mod effects;
mod fifth;
mod goods;
mod health;
mod journal;
mod life;
pub mod registry;
mod roster;
mod settings;
mod space;
mod tables;
mod tactics;
mod turns;
mod watch;

pub use actions::*;
pub use agenda::*;
pub use arena::*;
use bevy::prelude::App;
pub use board::*;
pub use creature::*;
pub use damage::*;
pub use drive::*;
pub use effects::*;
pub use fifth::*;
pub use goods::*;
pub use health::*;
pub use journal::*;
pub use life::*;
pub use roster::*;
pub use settings::*;
pub use space::*;
pub use tables::*;
pub use tactics::*;
pub use turns::*;
pub use watch::*;

use crate::{data::lookup::Definitions, dice::Roller, rules::registry::Registry};

pub fn plugin(app: &mut App) {
    app.init_resource::<Agenda>().init_resource::<Registry>().init_resource::<DefaultArena>();
    app.add_plugins((damage::plugin, agenda::plugin, turns::plugin, clock::plugin, tactics::plugin));

    // Saves hold these keys: never change one.
    app.world_mut()
        .resource_mut::<Registry>()
        .enrol_immutable::<CreatureName>("name")
        .enrol_required::<Identity>("identity")
        .enrol_required::<Secrecy>("secrecy")
        .enrol_busy::<Health>("health")
        .enrol_required::<TempHp>("temp_hp")
        .enrol_required::<Life>("life")
        .enrol_required::<DeathSaves>("death_saves")
        .enrol_required::<Resistances>("resistances")
        .enrol_required::<Initiative>("initiative")
        .enrol_required::<Stats>("stats")
        .enrol_required::<Arms>("arms")
        .enrol_required::<Position>("position")
        .enrol_required::<Pools>("pools")
        .enrol_required::<Inventory>("inventory")
        .enrol_required::<Knowledge>("knowledge")
        .enrol_required::<Status>("status")
        .enrol_required::<Activity>("activity")
        .enrol_required::<Reserves>("reserves")
        .enrol_required::<Economy>("economy")
        .enrol_required::<Intent>("intent")
        .enrol_required::<LastHit>("last_hit")
        .enrol_required::<Tally>("tally")
        .enrol::<Block>("block")
        .enrol::<Defense>("defense")
        .enrol::<Armor>("armor")
        .enrol::<LastStand>("last_stand")
        .enrol::<Reflection>("reflection")
        .enrol::<HitHandlers>("hit_handlers")
        .enrol::<Remains>("remains")
        .enrol::<Door>("door")
        .enrol::<Pilot>("pilot")
        .enrol_required::<Rules>("rules")
        .enrol_required::<Encounter>("encounter")
        .enrol_required::<Clock>("clock")
        .enrol_required::<TurnOrder>("turn_order")
        .enrol_required::<Roller>("dice")
        .enrol_required::<NextId>("next_id")
        .enrol_required::<Definitions>("definitions")
        .enrol_required::<Flights>("flights")
        .enrol_required::<Questions>("questions");
}
