//! Steps, modifiers, handlers, fields and components of another crate's.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use skirmish::*;

use crate::game::{app, heard, hp, play, send};

#[test]
fn a_game_adds_modifiers_handlers_and_definitions() {
    #[derive(Component)]
    struct Sacred;
    #[derive(Resource, Default)]
    struct Sparks(Vec<Amount>);

    let mut app = app();
    app.init_resource::<Sparks>()
        .add_veto(|world, hit| world.get::<Sacred>(hit.target()).is_some())
        .add_damage_modifier(|_, hit| hit.scale(Ratio::whole(3), "Hard mode"))
        .add_hit_handler("sparks", |world, hit| world.resource_mut::<Sparks>().0.push(hit.amount))
        .add_library("zap.ron", r#"(actions: {"zap": (range: 30, does: [Damage(["2 lightning"])])})"#)
        .unwrap();
    let robot = app.world_mut().spawn((Health::new(50), HitHandlers::new(["sparks"]))).id();
    let cow = app.world_mut().spawn((Health::new(50), Sacred, HitHandlers::new(["sparks"]))).id();
    send(&mut app, [UseAction::new(cow, "zap").on(robot), UseAction::new(robot, "zap").on(cow)]);
    assert_eq!((hp(&app, robot), hp(&app, cow)), (44, 50));
    assert_eq!(app.world().resource::<Sparks>().0, [6]);
}

#[derive(Component, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Scars(u32);

fn scars(app: &mut App) {
    let scar = |mut wave: ResMut<Wave>, mut scarred: Query<&mut Scars>| {
        wave.hits_mut().for_each(|hit| scarred.get_mut(hit.target()).into_iter().for_each(|mut scars| scars.0 += 1));
    };
    app.register_persistent::<Scars>("test.scars")
        .add_field("scars", "How often it was hit", |scars: &Scars| scars.0, |scars, count| scars.0 = count)
        .add_systems(DamagePipeline, scar.in_set(Step::Last));
}

#[test]
fn undo_and_saves_carry_a_registered_component_even_through_a_program_that_lacks_it() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("fight.ron").display().to_string();
    let script = "new Ann max_hp=20 scars=1\ndamage Ann 1\ndamage Ann 1\nexpect Ann.scars 3\nundo\nexpect Ann.scars 2";
    play(&mut Session::with_plugins(1, scars), &format!("{script}\nsave \"{file}\""));
    play(&mut Session::seeded(1), &format!("load \"{file}\"\ndamage Ann 1\nsave \"{file}\""));
    play(&mut Session::with_plugins(1, scars), &format!("load \"{file}\"\nexpect Ann.scars 2\nexpect Ann.hp 18"));
}

#[test]
fn steps_that_are_added_in_one_place_run_in_the_order_of_adding() {
    let mut app = app();
    app.add_step(Step::Scale, |mut wave: ResMut<Wave>| wave.hits_mut().for_each(|hit| hit.adjust(3, "Rage")))
        .add_damage_modifier(|_, hit| hit.scale(Ratio::whole(2), "Hard mode"))
        .add_step(Step::Scale, |mut wave: ResMut<Wave>| wave.hits_mut().for_each(|hit| hit.adjust(-1, "Luck")));
    let orc = app.world_mut().spawn(Health::new(50)).id();
    send(&mut app, [Hit::new(orc, 5)]);
    assert_eq!(hp(&app, orc), 35);
}

#[test]
fn a_flat_change_before_resistances_is_resisted_and_healing_can_be_halved() {
    let mut app = app();
    app.add_step(Step::Roll, |mut wave: ResMut<Wave>| {
        wave.hits_mut().for_each(|hit| hit.adjust(if hit.parts().len() > 1 { -10 } else { 10 }, "Whim"));
        wave.healing_mut().for_each(|healing| healing.scale(Ratio::HALF, "Wounded"));
    });
    let orc = app.world_mut().spawn((Health::new(50), Resistances::default().with("fire", Resistance::Resistant))).id();
    let hits =
        [Hit::new(orc, 4).of_type("fire"), Hit::new(orc, 12).of_type("fire").plus(8, "cold"), Hit::healing(orc, 6)];
    send(&mut app, hits);
    assert_eq!(heard::<HitLanded>(&mut app).iter().map(|hit| hit.amount).collect::<Vec<_>>(), [7, 7, -3]);
}

#[test]
fn a_step_changes_the_type_of_a_part() {
    let mut app = app();
    app.add_step(Step::Roll, |mut wave: ResMut<Wave>| {
        wave.hits_mut().flat_map(Hit::parts_mut).for_each(|part| part.damage_type = Some("fire".into()));
    });
    let imp = app.world_mut().spawn((Health::new(9), Resistances::default().with("fire", Resistance::Immune))).id();
    send(&mut app, [Hit::new(imp, 5)]);
    assert_eq!(hp(&app, imp), 9);
}

#[test]
fn a_hit_that_has_landed_cannot_be_cancelled_or_changed() {
    let mut app = app();
    app.add_step(Step::Last, |mut wave: ResMut<Wave>| {
        for hit in wave.hits_mut() {
            hit.scale(Ratio::ZERO, "Too late");
            hit.cancel();
        }
    });
    let orc = app.world_mut().spawn(Health::new(5)).id();
    send(&mut app, [Hit::new(orc, 5)]);
    assert_eq!((heard::<HitLanded>(&mut app)[0].amount, heard::<Died>(&mut app).len()), (5, 1));
}

#[test]
#[should_panic(expected = "Use add_step")]
fn steps_with_no_order_between_them_are_an_error_before_any_hit() {
    let mut app = app();
    for _ in 0..2 {
        app.add_systems(DamagePipeline, (|_: ResMut<Wave>| {}).after(Step::Armor).before(Step::Resist));
    }
    app.update();
}

#[test]
#[should_panic(expected = "register_persistent")]
fn a_field_needs_a_component_that_undo_carries() {
    app().add_field("scars", "", |scars: &Scars| scars.0, |scars, count| scars.0 = count);
}

#[test]
fn a_game_with_states_has_its_own_field_in_place_of_a_built_in_one() {
    #[derive(States, Clone, Debug, Default, PartialEq, Eq, Hash)]
    struct Playing;

    let mut session = Session::with_plugins(1, |app| {
        app.init_state::<Playing>().add_plugins(scars);
        app.add_field("speed", "", |scars: &Scars| scars.0, |scars, count| scars.0 = count);
    });
    play(&mut session, "new Ann speed=4\nexpect Ann.scars 4");
}
