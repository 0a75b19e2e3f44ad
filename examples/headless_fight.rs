//! A knight and an orc fight it out in turns, with no window.
//!
//! `cargo run --example headless_fight --no-default-features`

use bevy::prelude::*;
use skirmish::{CreatureName, Died, Direct, Health, HitLanded, Identity, Kind, SkirmishPlugin, SkirmishSystems};

fn main() -> AppExit {
    App::new()
        .add_plugins((MinimalPlugins, SkirmishPlugin))
        .add_systems(Startup, take_the_field)
        .add_systems(PostUpdate, report.after(SkirmishSystems))
        .run()
}

fn take_the_field(mut commands: Commands, mut directions: MessageWriter<Direct>) {
    for (name, side, weapon) in [("Knight", "crown", "longsword"), ("Orc", "horde", "greataxe")] {
        let fighter = commands.spawn((CreatureName::new(name), Identity::new(Kind::Npc, side), Health::new(30))).id();
        directions.write_batch([Direct::set("weapon", weapon).on(fighter), Direct::set("str", 16).on(fighter)]);
    }
    directions.write_batch([Direct::seed(7), Direct::roll_initiative(), Direct::autopilot(true)]);
}

fn report(
    mut hits: MessageReader<HitLanded>,
    mut deaths: MessageReader<Died>,
    names: Query<&CreatureName>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    for hit in hits.read() {
        println!("{} takes {} and has {} HP left", names.get(hit.target)?, hit.amount, hit.health.current());
    }
    for death in deaths.read() {
        println!("{} is dead", names.get(death.creature)?);
        exit.write(AppExit::Success);
    }
    Ok(())
}
