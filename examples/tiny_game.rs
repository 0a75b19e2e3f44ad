//! A tiny real-time game: hold off the raiders. Arrows or WASD move, Space slashes, Shift blocks.
//!
//! `cargo run --example tiny_game`

use bevy::{color::palettes::css, prelude::*};
use skirmish::{
    Block, Chance, Degrees, Died, Direct, Guard, Health, Identity, Kind, LastStand, Pilot, Point, Pool, Pools,
    Position, Ratio, SkirmishPlugin, UseAction,
};

const PIXELS_A_FOOT: f32 = 8.0;

#[derive(Component)]
struct Raider;

#[derive(Component)]
struct Banner;

#[derive(Resource, Default)]
struct Score(u32);

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, SkirmishPlugin))
        .init_resource::<Score>()
        .add_systems(Startup, set_up)
        .add_systems(Update, (send_raiders, steer, bury, draw).chain())
        .run()
}

fn arm(mut fighter: EntityCommands, speed: u32, directions: &mut MessageWriter<Direct>) {
    let fighter = fighter.insert(Pools::default().with_stamina(Pool::new(40, Ratio::whole(12)))).id();
    directions.write_batch([Direct::set("items.sword", 1).on(fighter), Direct::set("speed", speed).on(fighter)]);
}

fn set_up(mut commands: Commands, mut directions: MessageWriter<Direct>) {
    commands.spawn(Camera2d);
    commands.spawn((
        Banner,
        Text2d::new("Arrows move, Space slashes, Shift blocks"),
        Transform::from_xyz(0.0, 320.0, 0.0),
    ));
    let shield = Block::new(Guard::new(Chance::ALWAYS, Chance::percent(80)), Degrees::new(150));
    let hero = (
        Identity::new(Kind::Npc, "hero"),
        Health::new(120),
        shield,
        LastStand::new(1, Chance::percent(30)),
        Pilot::default(),
    );
    arm(commands.spawn(hero), 120, &mut directions);
    directions.write_batch([Direct::set("encounter.clock", "realtime"), Direct::autopilot(true)]);
}

/// There is one raider more for every three that have fallen.
fn send_raiders(
    mut commands: Commands,
    mut directions: MessageWriter<Direct>,
    raiders: Query<(), With<Raider>>,
    score: Res<Score>,
    time: Res<Time>,
) {
    if raiders.count() <= score.0 as usize / 3 {
        let from = Vec2::from_angle(time.elapsed_secs() * 100.0) * 45.0;
        let raider = (Raider, Health::new(24), Position::at(Point::new(from.x as i64, from.y as i64)));
        arm(commands.spawn(raider), 60, &mut directions);
    }
}

fn steer(
    keys: Res<ButtonInput<KeyCode>>,
    hero: Single<(Entity, &Position, &mut Pilot)>,
    raiders: Query<(Entity, &Position), With<Raider>>,
    mut actions: MessageWriter<UseAction>,
) {
    use KeyCode::*;
    let (hero, position, mut pilot) = hero.into_inner();
    let axis =
        |less: [KeyCode; 2], more: [KeyCode; 2]| f32::from(keys.any_pressed(more)) - f32::from(keys.any_pressed(less));
    let way = Vec2::new(axis([ArrowLeft, KeyA], [ArrowRight, KeyD]), axis([ArrowDown, KeyS], [ArrowUp, KeyW]));
    pilot.heading = (way != Vec2::ZERO).then(|| Degrees::from_f64(way.to_angle().to_degrees().into()));
    pilot.blocking = keys.any_pressed([ShiftLeft, ShiftRight]);
    if let Some((nearest, _)) = raiders.iter().min_by_key(|(_, raider)| position.spot.distance(raider.spot))
        && keys.pressed(Space)
        && !pilot.blocking
    {
        // The rules refuse it while the hero is busy, tired or too far away.
        actions.write(UseAction::new(hero, "slash").on(nearest));
    }
}

fn bury(
    mut commands: Commands,
    mut deaths: MessageReader<Died>,
    raiders: Query<(), With<Raider>>,
    mut score: ResMut<Score>,
    mut banner: Single<&mut Text2d, With<Banner>>,
) {
    for death in deaths.read() {
        score.0 += u32::from(raiders.contains(death.creature));
        banner.0 = format!(
            "Raiders down: {}{}",
            score.0,
            if raiders.contains(death.creature) { "" } else { ", and then you" }
        );
        commands.entity(death.creature).despawn();
    }
}

fn draw(mut gizmos: Gizmos, fighters: Query<(&Position, &Health, &Pools, Option<&Pilot>)>) {
    for (position, health, pools, pilot) in &fighters {
        let centre = Vec2::new(position.spot.x.to_f64() as f32, position.spot.y.to_f64() as f32) * PIXELS_A_FOOT;
        gizmos.circle_2d(centre, 16.0, if pilot.is_some() { css::DEEP_SKY_BLUE } else { css::TOMATO });
        let stamina = pools.stamina;
        for (height, left, max, colour) in
            [(28.0, health.current(), health.max(), css::LIME), (24.0, stamina.current(), stamina.max(), css::ORANGE)]
        {
            let bar = centre + Vec2::new(-16.0, height);
            gizmos.line_2d(bar, bar + Vec2::X * 32.0 * left as f32 / max as f32, colour);
        }
        if pilot.is_some_and(|pilot| pilot.blocking) {
            let facing = Rot2::degrees(position.facing.to_f64() as f32 - 165.0);
            gizmos.arc_2d(Isometry2d::new(centre, facing), 150f32.to_radians(), 22.0, css::WHITE);
        }
    }
}
