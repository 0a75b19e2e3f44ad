//! A small tactics game on a grid. Click a square to walk there, click a foe to attack, and press Space to end the turn.
//!
//! `cargo run --example tactics`

use bevy::{color::palettes::css, prelude::*};
use skirmish::{default_arena, prelude::*, run_command, usable_actions};

const PIXELS_A_FOOT: f32 = 12.0;
const SQUARE: f32 = 5.0 * PIXELS_A_FOOT;

const ENCOUNTER: &str = "set rules.preset srd2014
set rules.distance grid
new Brienne kind=player class=fighter level=3 x=-20 y=5
new Vex kind=player class=rogue level=3 x=-20 y=-5
start
add --all
add wolf x=20 y=10
add wolf x=25 y=-10
add orc x=15 y=0";

#[derive(Component)]
struct Banner;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, SkirmishPlugin))
        .add_systems(Startup, (set_the_scene, load_the_encounter))
        .add_systems(Update, (give_tokens, click.pipe(obey), end_turn, draw).chain())
        .add_observer(announce_turn)
        .add_observer(announce_refusal)
        .add_observer(announce_winner)
        .run()
}

fn set_the_scene(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn((Banner, Text2d::default(), Transform::from_xyz(0.0, 320.0, 0.0)));
}

fn load_the_encounter(world: &mut World) -> Result {
    let arena = default_arena(world).ok_or("SkirmishPlugin makes an arena")?;
    for line in ENCOUNTER.lines() {
        run_command(world, arena, line)?;
    }
    world.write_message_batch([Direct::roll_initiative(), Direct::autopilot(true)]);
    Ok(())
}

/// A `Pilot` takes a combatant off the autopilot, which then waits on its turns.
fn give_tokens(mut commands: Commands, arrivals: Query<(Entity, &Identity, &Position), Added<Health>>) {
    for (who, identity, position) in &arrivals {
        let at = Vec2::new(position.spot.x.to_f64() as f32, position.spot.y.to_f64() as f32) * PIXELS_A_FOOT;
        let label = (Text2d::default(), TextFont::from_font_size(12.0), Transform::from_translation(at.extend(0.0)));
        commands
            .entity(who)
            .insert((label, FollowTransform::in_2d(PIXELS_A_FOOT)))
            .insert_if(Pilot::default(), || identity.kind() == Kind::Player);
    }
}

enum Wish {
    Walk(Vec2),
    Attack(Entity),
}

fn click(
    mouse: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    camera: Single<(&Camera, &GlobalTransform)>,
    tokens: Query<(Entity, &Transform, &Life)>,
    heroes: Query<(), With<Pilot>>,
    arenas: Arenas,
) -> Option<(Entity, Wish)> {
    let hero = arenas.default_arena()?.turn().filter(|who| heroes.contains(*who))?;
    let pointer = window.cursor_position().filter(|_| mouse.just_pressed(MouseButton::Left))?;
    let at = camera.0.viewport_to_world_2d(camera.1, pointer).ok()?;
    let is_there = |(_, token, life): &(Entity, &Transform, &Life)| {
        **life == Life::Alive && token.translation.truncate().distance(at) < SQUARE / 2.0
    };
    Some((
        hero,
        tokens.iter().find(is_there).map_or(Wish::Walk((at / SQUARE).round() * 5.0), |(foe, ..)| Wish::Attack(foe)),
    ))
}

fn obey(In(wish): In<Option<(Entity, Wish)>>, world: &mut World) {
    match wish {
        None => {}
        Some((hero, Wish::Walk(to))) => {
            let name = world.get::<CreatureName>(hero).cloned().unwrap_or_default();
            if let Err(refusal) = run_command(world, hero, &format!("walk {name} {} {}", to.x as i32, to.y as i32)) {
                let mut banners = world.query_filtered::<&mut Text2d, With<Banner>>();
                banners.iter_mut(world).for_each(|mut banner| banner.0 = refusal.to_string());
            }
        }
        Some((hero, Wish::Attack(foe))) => {
            let weapon = usable_actions(world, hero).first().map(|weapon| weapon.action);
            world.write_message_batch(weapon.map(|weapon| UseAction::new(hero, weapon).on(foe).in_turn()));
        }
    }
}

fn end_turn(keys: Res<ButtonInput<KeyCode>>, mut directions: MessageWriter<Direct>) {
    directions.write_batch(keys.just_pressed(KeyCode::Space).then(Direct::next_turn));
}

fn announce_turn(
    turn: On<TurnStarted>,
    names: Query<&CreatureName>,
    mut banner: Single<&mut Text2d, With<Banner>>,
) -> Result {
    banner.0 =
        format!("Round {}: {}. Click to walk or attack, Space to end the turn.", turn.round, names.get(turn.creature)?);
    Ok(())
}

fn announce_refusal(refused: On<Refused>, mut banner: Single<&mut Text2d, With<Banner>>) {
    banner.0.clone_from(&refused.reason);
}

fn announce_winner(won: On<Won>, mut banner: Single<&mut Text2d, With<Banner>>) {
    banner.0 = format!("The {} won.", won.side);
}

fn draw(
    mut gizmos: Gizmos,
    mut tokens: Query<(Entity, &Transform, &CreatureName, &Health, Has<Pilot>, &mut Text2d)>,
    arenas: Arenas,
) {
    gizmos.grid_2d(Vec2::ZERO, UVec2::new(15, 9), Vec2::splat(SQUARE), css::DIM_GRAY).outer_edges();
    let turn = arenas.default_arena().and_then(|arena| arena.turn());
    for (who, transform, name, health, is_hero, mut label) in &mut tokens {
        let colour = match (health.current(), is_hero) {
            (0, _) => css::GRAY,
            _ if turn == Some(who) => css::GOLD,
            (_, true) => css::DEEP_SKY_BLUE,
            (_, false) => css::TOMATO,
        };
        gizmos.circle_2d(transform.translation.truncate(), SQUARE * 0.46, colour);
        label.0 = format!("{name}\n{}/{}", health.current(), health.max());
    }
}
