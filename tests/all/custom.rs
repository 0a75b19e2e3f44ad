//! A game's own outcomes, conditions and events in data files, and libraries as assets.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};
use skirmish::{Session, prelude::*};

use crate::game::{app, heard, hp, play, send};

#[derive(Component, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Heat(i64);

const FORGE: &str = r#"(
    actions: {"stoke": (range: 30, does: [Custom("heat", "3 * 2"), If(when: "it has overheated", then: [Damage(["7 fire"])])])},
    effects: {"troll_blood": (triggers: [(on: custom, when: "event is dawn", does: [Damage(["5 radiant"])])])},
    flags: {"overheated": (modifiers: [(of: ac, add: -2)])},
)"#;

fn forge(app: &mut App) {
    app.register_persistent::<Heat>("test.heat")
        .add_field("heat", "How hot it is", |heat: &Heat| heat.0, |heat, to| heat.0 = to)
        .add_outcome("heat", |world, outcome| {
            world.entity_mut(outcome.target).entry::<Heat>().or_default().get_mut().0 += outcome.amount.to_f64() as i64;
        })
        .add_condition("overheated", |heat: &Heat| heat.0 > 10)
        .add_trigger_event("dawn")
        .add_trigger_event("dusk")
        .add_library("forge.ron", FORGE)
        .unwrap();
}

#[test]
fn an_outcome_and_a_condition_work_in_one_action_and_are_undone() {
    play(
        &mut Session::with_plugins(1, forge),
        "new Smith max_hp=9\nnew Golem max_hp=50 ac=15\nuse Smith stoke Golem\nexpect Golem.heat 6\nexpect Golem.hp 50
        use Smith stoke Golem\nexpect Golem.hp 43\nexpect Golem.ac 13\nundo\nexpect Golem.heat 6\nexpect Golem.ac 15
        set Golem.heat 11\nexpect Golem.ac 13\nset Golem.heat 0\nexpect Golem.ac 15",
    );
}

#[test]
fn an_event_reaches_those_who_listen_for_it_and_a_slip_is_refused() {
    let mut app = app();
    forge(&mut app);
    let [troll, twin] = [(); 2].map(|()| app.world_mut().spawn(Health::new(50)).id());
    send(&mut app, [troll, twin].map(|who| Direct::apply_effect("troll_blood").on(who)));
    send(
        &mut app,
        [Direct::raise("dawn"), Direct::raise("dusk"), Direct::raise("dawn").on(twin), Direct::raise("dwan")],
    );
    assert_eq!((hp(&app, troll), hp(&app, twin)), (45, 40));
    assert!(heard::<Refused>(&mut app)[0].reason.contains("'dawn'"));
}

#[test]
fn a_file_may_use_only_the_words_that_were_added() {
    for text in [FORGE.replace("\"heat\"", "\"haet\""), FORGE.replace("is dawn", "is dawm")] {
        let mut app = app();
        forge(&mut app);
        let error = app.add_library("slip.ron", &text).unwrap_err();
        assert!(error.line > 1 && error.cause.contains("Only a game that has added it"), "{error}");
    }
}

#[test]
fn an_arena_knows_its_combatants_and_one_can_move_to_another() {
    let mut app = app();
    let pit = app.world_mut().spawn(Arena::default()).id();
    let rat = app.world_mut().spawn((Health::new(3), InArena(pit))).id();
    let cat = app.world_mut().spawn(Health::new(9)).id();
    app.update();
    let members =
        |app: &App, arena| app.world().get::<Combatants>(arena).map_or(Vec::new(), |all| all.iter().collect());
    let home = skirmish::default_arena(app.world()).unwrap();
    assert_eq!((members(&app, pit), members(&app, home)), (vec![rat], vec![cat]));
    app.world_mut().entity_mut(cat).insert(InArena(pit));
    send(&mut app, [Direct::roll_initiative().on(pit)]);
    assert_eq!(skirmish::get_field(app.world(), cat, "in_combat").unwrap(), "true");
    app.world_mut().entity_mut(pit).despawn_related::<Combatants>();
    app.update();
    assert!(app.world().get_entity(cat).is_err());
}

#[cfg(feature = "asset")]
#[test]
fn a_library_asset_takes_effect_again_when_its_file_changes_and_a_broken_one_changes_nothing() {
    use skirmish::{Library, LibraryRead};

    let folder = tempfile::tempdir().unwrap();
    let write = |damage: &str| {
        let text = format!(r#"(actions: {{"zap": (range: 30, does: [Damage(["{damage}"])])}})"#);
        std::fs::write(folder.path().join("zap.skirmish.ron"), text).unwrap();
    };
    let read = |app: &mut App| {
        let mut updates = (0..20_000).filter_map(|_| {
            app.update();
            std::thread::sleep(std::time::Duration::from_millis(1));
            heard::<LibraryRead>(app).pop()
        });
        updates.next().unwrap().error
    };
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        AssetPlugin { file_path: folder.path().display().to_string(), ..default() },
        SkirmishPlugin,
    ));
    let robot = app.world_mut().spawn(Health::new(50)).id();
    let mut library: Option<Handle<Library>> = None;
    for (damage, is_sound, left) in [("2 lightning", true, 48), ("10 lightning", true, 38), ("1 lihgtning", false, 28)]
    {
        write(damage);
        let server = app.world().resource::<AssetServer>();
        match library {
            Some(_) => server.reload("zap.skirmish.ron"),
            None => library = Some(server.load("zap.skirmish.ron")),
        }
        assert_eq!(read(&mut app).is_none(), is_sound);
        send(&mut app, [UseAction::new(robot, "zap")]);
        assert_eq!(hp(&app, robot), left);
    }
}
