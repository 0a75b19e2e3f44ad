//! A game's app with the plugin in it, driven by hand.

use std::time::Duration;

use bevy::{ecs::system::RunSystemOnce, prelude::*, time::TimeUpdateStrategy};
use skirmish::{Amount, Arenas, Direct, Health, Session, SkirmishPlugin};

pub fn app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, SkirmishPlugin));
    app
}

pub fn hp(app: &App, who: Entity) -> Amount {
    app.world().get::<Health>(who).unwrap().current()
}

pub fn send<M: Message>(app: &mut App, messages: impl IntoIterator<Item = M>) {
    app.world_mut().write_message_batch(messages);
    app.update();
}

pub fn heard<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

/// Each update is a quarter of a second.
pub fn in_real_time() -> App {
    let mut app = app();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(250)));
    send(&mut app, [Direct::set("encounter.clock", "realtime")]);
    app
}

/// Who has the turn in the default arena, the round and the order.
pub fn standing(app: &mut App) -> (Option<Entity>, u32, Vec<Entity>) {
    let look =
        |arenas: Arenas| arenas.default_arena().map(|arena| (arena.turn(), arena.round(), arena.order().collect()));
    app.world_mut().run_system_once(look).unwrap().unwrap()
}

pub fn play(session: &mut Session, script: &str) {
    script
        .lines()
        .for_each(|line| drop(session.run(line.trim()).unwrap_or_else(|refusal| panic!("{line}: {refusal}"))));
}
