//! A step of one's own: a share of the HP that a hit takes heals whoever dealt it.
//!
//! `cargo run --example lifesteal --no-default-features`

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use skirmish::{Chance, Hit, Refusal, Session, SkirmishAppExt, Step, Wave};

#[derive(Component, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Lifesteal(Chance);

fn lifesteal_plugin(app: &mut App) {
    app.register_persistent::<Lifesteal>("example.lifesteal")
        .add_field(
            "lifesteal",
            "The share of the HP it takes that heals it",
            |own: &Lifesteal| own.0,
            |own, share| own.0 = share,
        )
        .add_step(Step::Health, steal_life);
}

fn steal_life(mut wave: ResMut<Wave>, thieves: Query<&Lifesteal>) {
    for hit in wave.hits_mut() {
        if let Some((thief, Lifesteal(share))) =
            hit.source().and_then(|source| Some((source, thieves.get(source).ok()?)))
        {
            hit.follow_up(Hit::healing(thief, share.ratio().of(hit.hp_lost())));
        }
    }
}

fn main() -> Result<(), Refusal> {
    let mut session = Session::with_plugins(1, lifesteal_plugin);
    for command in [
        "new Vampire max_hp=40 hp=20 lifesteal=50%",
        "new Guard max_hp=30",
        "damage Guard 12 --by Vampire",
        "expect Vampire.hp 26",
        "undo",
        "expect Vampire.hp 20",
    ] {
        println!("> {command}\n{}", session.run(command)?);
    }
    Ok(())
}
