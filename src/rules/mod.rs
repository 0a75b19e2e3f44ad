//! The rules: components, and the systems that play them. No sentences, no files and no wall clock.
//!
//! A subject imports only from those that `tests/all/layers.rs` lists before it. All work is a task on its arena's
//! [`Agenda`]. The one system in [`resolve`] decides, with dice and tests, and writes no creature. Each of the others
//! writes the few components of its subject, and decides nothing.

pub mod access;
pub mod actions;
pub mod agenda;
pub mod arena;
pub mod arrival;
pub mod attack;
pub mod creature;
pub mod custom;
pub mod d20;
pub mod damage;
pub mod drive;
pub mod effects;
pub mod fog;
pub mod goods;
pub mod journal;
pub mod life;
pub mod map;
pub mod modifiers;
pub mod movement;
pub mod outcomes;
pub mod reactions;
pub mod registry;
pub mod repertoire;
mod resolve;
pub mod saves;
pub mod time;
pub mod triggers;
pub mod turns;
pub mod values;

use bevy::prelude::*;
use strum::VariantArray;

use crate::{
    data::lookup::Definitions,
    dice::Roller,
    rules::{
        agenda::{Agenda, Inboxes, Subject},
        arena::{Clock, Encounter, Explored, Flights, Questions, Rules, TurnOrder, Walls, Zones},
        creature::{
            Activity, Armor, Arms, Block, Changes, CreatureName, DeathSaves, DefaultArena, Defense, Door, Economy,
            Equipped, Health, HitHandlers, Identity, Initiative, Intent, Inventory, Knowledge, LastHit, LastStand,
            Life, NextId, Pilot, Pools, Position, Reflection, Remains, Reserves, Resistances, Secrecy, Stats, Status,
            Tally, TempHp,
        },
        damage::DamagePipeline,
        modifiers::{Derive, NoticeChanges},
        registry::Registry,
    },
};

pub fn plugin(app: &mut App) {
    app.init_resource::<Changes>()
        .init_resource::<Inboxes>()
        .init_resource::<custom::Customs>()
        .init_resource::<Registry>()
        .init_resource::<DefaultArena>();
    let whole = drive::WholeWorldWork::new([
        (Subject::Custom, custom::carry_out_outcomes),
        (Subject::Arrival, arrival::change_creatures),
    ]);
    for &subject in Subject::VARIANTS.iter().filter(|own| **own != Subject::Damage && whole.takes(**own).is_none()) {
        app.add_schedule(drive::private_schedule(subject));
    }
    app.insert_resource(whole)
        .add_schedule(drive::private_schedule(DamagePipeline))
        .add_schedule(drive::private_schedule(Derive))
        .add_schedule(drive::private_schedule(NoticeChanges))
        .add_plugins(damage::plugin)
        .add_systems(NoticeChanges, modifiers::notice_changes)
        .add_systems(Derive, modifiers::derive)
        .add_systems(Subject::Resolution, resolve::resolve)
        .add_systems(Subject::Goods, goods::change_goods)
        .add_systems(Subject::Movement, movement::change_positions)
        .add_systems(Subject::Life, life::change_lives)
        .add_systems(Subject::Effects, effects::change_effects)
        .add_systems(Subject::Time, time::pass_time)
        .add_systems(Subject::Turns, turns::change_turns);

    app.register_required_components::<Equipped, modifiers::Lasting>();
    // The steps and the steering that read these need the rest of a creature.
    app.register_required_components::<Block, Equipped>()
        .register_required_components::<Defense, Equipped>()
        .register_required_components::<Armor, Equipped>()
        .register_required_components::<LastStand, Equipped>()
        .register_required_components::<Pilot, Equipped>();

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
        .enrol_required::<Questions>("questions")
        .enrol_required::<Zones>("zones")
        .enrol_required::<Walls>("walls")
        .enrol_required::<Explored>("explored")
        .enrol_required::<Agenda>("agenda");
}
