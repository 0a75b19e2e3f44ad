//! The rules as another crate meets them.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use serde::{Deserialize, Serialize};
use skirmish::*;

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, SkirmishPlugin));
    app
}

fn hp(app: &App, who: Entity) -> Amount {
    app.world().get::<Health>(who).unwrap().current()
}

fn send<M: Message>(app: &mut App, messages: impl IntoIterator<Item = M>) {
    app.world_mut().write_message_batch(messages);
    app.update();
}

fn heard<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

#[test]
fn a_hit_reports_its_block_its_last_stand_and_its_death() {
    let mut app = app();
    let shield = Block::new(Guard::new(Chance::ALWAYS, Chance::percent(50)), Degrees::CIRCLE);
    let knight = app.world_mut().spawn((Health::new(20), shield, LastStand::new(1, Chance::percent(25)))).id();
    let orc = app.world_mut().spawn(Health::new(5)).id();

    send(&mut app, [Hit::new(knight, 100).by(orc)]);
    assert_eq!(hp(&app, knight), 5);
    assert_eq!(heard::<HitLanded>(&mut app)[0].amount, 50);
    assert_eq!((heard::<Blocked>(&mut app).len(), heard::<LastStood>(&mut app).len()), (1, 1));
    assert!(heard::<Died>(&mut app).is_empty());

    send(&mut app, [Hit::new(knight, 10).by(orc), Hit::new(knight, 10).by(orc)]);
    let deaths = heard::<Died>(&mut app);
    assert_eq!((deaths.len(), deaths[0].creature, deaths[0].killer), (1, knight, Some(orc)));
    assert_eq!(heard::<HitLanded>(&mut app).len(), 1, "a hit on the dead does nothing");
}

#[test]
fn the_turn_passes_on_when_its_holder_is_despawned() {
    let mut app = app();
    let [ann, bob, cur] =
        [19, 15, 12].map(|score| app.world_mut().spawn((Health::new(10), Initiative::fixed(score))).id());
    send(&mut app, [Direct::roll_initiative()]);
    app.world_mut().despawn(ann);
    send(&mut app, [Hit::new(ann, 3), Hit::new(bob, 3).by(ann)]);
    send(&mut app, [Direct::next_turn(), Direct::next_turn()]);

    let turns: Vec<_> = heard::<TurnStarted>(&mut app).iter().map(|turn| (turn.creature, turn.round)).collect();
    assert!(turns.ends_with(&[(bob, 1), (cur, 1), (bob, 2)]), "{turns:?}");
    assert_eq!(hp(&app, bob), 7);
}

#[test]
fn a_body_that_leaves_at_once_still_reports_its_death() {
    let mut app = app();
    let orc = app.world_mut().spawn(Health::new(5)).id();
    send(&mut app, [Direct::set("death.lifespan", "0s").on(orc)]);
    send(&mut app, [Hit::new(orc, 5)]);
    assert_eq!(heard::<Died>(&mut app).iter().map(|death| death.creature).collect::<Vec<_>>(), [orc]);
    assert!(app.world().get_entity(orc).is_err());
}

#[test]
fn what_cannot_be_done_is_refused_in_words() {
    let mut app = app();
    let [ann, orc] = [(); 2].map(|()| app.world_mut().spawn(Health::new(20)).id());
    let bystander = app.world_mut().spawn_empty().id();
    app.world_mut().write_message_batch([Direct::set("block.chance", 2).on(ann), Direct::set("hp", 1).on(bystander)]);
    send(&mut app, [UseAction::new(ann, "slash").on(orc), UseAction::new(bystander, "slash")]);
    let reasons: Vec<_> = heard::<Refused>(&mut app).into_iter().map(|refused| refused.reason).collect();
    assert_eq!(reasons.len(), 4);
    assert!(reasons[0].contains("between 0 and 1") && reasons[2].contains("sword"), "{reasons:?}");
    assert_eq!(hp(&app, orc), 20);
}

#[test]
fn a_hit_on_something_with_no_health_is_refused_and_one_on_the_despawned_is_not() {
    let mut app = app();
    let [rock, gone] = [(); 2].map(|()| app.world_mut().spawn_empty().id());
    app.world_mut().despawn(gone);
    send(&mut app, [Hit::new(rock, 1), Hit::new(gone, 1)]);
    assert_eq!(heard::<Refused>(&mut app).iter().map(|refused| refused.subject).collect::<Vec<_>>(), [rock]);
}

#[test]
fn despawning_the_default_arena_makes_a_new_one() {
    let mut app = app();
    let old = app.world_mut().spawn(Health::new(20)).id();
    send(&mut app, [Direct::set("rules.damage_scale", 2)]);
    let arena = app.world().get::<Membership>(old).unwrap().arena();
    app.world_mut().despawn(arena);
    let new = app.world_mut().spawn(Health::new(20)).id();
    send(&mut app, [Hit::new(old, 4), Hit::new(new, 4)]);
    assert_eq!((hp(&app, old), hp(&app, new)), (20, 16));
    assert_eq!(heard::<Refused>(&mut app)[0].subject, old);
}

fn in_real_time() -> App {
    let mut app = app();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(250)));
    send(&mut app, [Direct::set("encounter.clock", "realtime")]);
    app
}

#[test]
fn a_game_follows_a_spell_from_its_cast_bar_to_its_hit() {
    let mut app = in_real_time();
    let mage = app.world_mut().spawn((Health::new(20), Pools::default().with_mana(Pool::new(25, Ratio::ZERO)))).id();
    let orc = app.world_mut().spawn(Health::new(50)).id();
    app.world_mut().write_message(Direct::set("knows.firebolt", true).on(mage));
    send(&mut app, [UseAction::new(mage, "firebolt").on(orc)]);
    let (mut course, mut hits, mut bars) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..20 {
        course.extend(heard::<Acted>(&mut app).into_iter().map(|acted| (acted.user, acted.targets, acted.progress)));
        hits.extend(heard::<HitLanded>(&mut app).into_iter().map(|hit| (hit.cause, hit.damage_type, hit.amount)));
        bars.extend(app.world().get::<Activity>(mage).unwrap().preparing());
        app.update();
    }
    assert_eq!(course, [(mage, vec![orc], Progress::Preparing), (mage, vec![orc], Progress::Launched)]);
    assert_eq!(hits, [(Some("firebolt".into()), Some("fire".into()), 20)]);
    assert_eq!(bars[5], ("firebolt".into(), 0.5));
    assert_eq!(app.world().get::<Pools>(mage).unwrap().mana.current(), 15);
    assert_eq!(app.world().get::<Activity>(mage).unwrap().cooldown("fire").to_string(), "5.75s");
}

#[test]
fn a_game_hears_of_an_interruption_and_of_a_miss() {
    let mut app = in_real_time();
    let [ann, orc] = [(); 2].map(|()| app.world_mut().spawn(Health::new(50)).id());
    send(&mut app, [("items.sword", 1), ("max_stamina", 50)].map(|(path, value)| Direct::set(path, value).on(ann)));
    send(&mut app, [UseAction::new(ann, "slash").on(orc)]);
    send(&mut app, [Direct::apply_effect("stun").on(ann)]);
    assert_eq!(heard::<Acted>(&mut app).last().map(|acted| acted.progress), Some(Progress::Abandoned));
    let effects: Vec<_> = app.world().get::<Status>(ann).unwrap().effects().collect();
    assert_eq!(effects, [("stun".into(), Some(Ticks(105)))]);

    send(&mut app, [Direct::remove_effect("stun").on(ann), Direct::set("dodge", 1).on(orc)]);
    send(&mut app, [UseAction::new(ann, "slash").on(orc)]);
    app.update();
    let misses: Vec<_> = heard::<Missed>(&mut app).iter().map(|miss| (miss.source, miss.target, miss.action)).collect();
    assert_eq!(misses, [(Some(ann), orc, "slash".into())]);
}

#[test]
fn a_game_spawns_from_the_bestiary_and_reads_any_field() {
    let mut app = app();
    let [wolf, typo] = [(); 2].map(|()| app.world_mut().spawn(Combatant::default()).id());
    send(
        &mut app,
        [Direct::stat_block("wolf").on(wolf), Direct::stat_block("wolff").on(typo), Direct::roll_initiative()],
    );
    let get = |path| get_field(app.world(), wolf, path);
    assert_eq!(["name", "hp", "ac", "encounter.round"].map(|path| get(path).unwrap()), ["Wolf", "11", "13", "1"]);
    assert!(get("acc").unwrap_err().to_string().contains("'ac'"));
    assert!(heard::<Refused>(&mut app)[0].reason.contains("'wolf'"));
}

#[test]
fn arenas_keep_their_own_rules() {
    let mut app = app();
    let arena = app.world_mut().spawn(Arena::default()).id();
    let home = app.world_mut().spawn(Health::new(20)).id();
    let away = app.world_mut().spawn((Combatant::in_arena(arena), Health::new(20))).id();
    send(&mut app, [Direct::set("rules.damage_scale", 2).on(arena)]);
    send(&mut app, [Hit::new(home, 4), Hit::new(away, 4)]);
    assert_eq!((hp(&app, home), hp(&app, away)), (16, 12));
}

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

fn play(session: &mut Session, script: &str) {
    script
        .lines()
        .for_each(|line| drop(session.run(line.trim()).unwrap_or_else(|refusal| panic!("{line}: {refusal}"))));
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
fn a_fight_is_the_same_at_any_frame_rate_and_headless() {
    const GEAR: &str = "items.sword=1 max_stamina=40 stamina_regen=7 block.chance=0.4 block.reduction=0.5 block.cost=1 crit.chance=0.2 dodge=0.1";
    const CAST: [(&str, i64, i64); 4] = [("blue", 0, 0), ("blue", 3, 9), ("red", 40, 2), ("red", 31, -17)];
    let standing =
        |world: &World, who: Entity| (*world.get::<Health>(who).unwrap(), *world.get::<Position>(who).unwrap());

    let mut session = Session::seeded(5);
    play(&mut session, "set encounter.clock realtime");
    CAST.iter()
        .for_each(|(side, x, y)| play(&mut session, &format!("new {side} side={side} max_hp=400 x={x} y={y} {GEAR}")));
    play(&mut session, "auto 20s");
    let headless = ["blue 1", "blue 2", "red 1", "red 2"]
        .map(|name| standing(session.world(), session.entity_named(name).unwrap()));
    assert!(headless.iter().any(|(health, _)| health.current() < 350), "{headless:?}");

    for frames_a_second in [30, 60, 144] {
        let mut app = app();
        let timestep = app.world().resource::<Time<Fixed>>().timestep();
        // Rounding a frame up leaves the last tick due, and the next one not yet.
        app.insert_resource(TimeUpdateStrategy::ManualDuration(
            Duration::from_secs(1) / frames_a_second + Duration::from_nanos(1),
        ));
        let cast = CAST.map(|(side, x, y)| {
            app.world_mut()
                .spawn((Identity::new(Kind::Npc, side), Health::new(400), Position::at(Point::new(x, y))))
                .id()
        });
        let gear = cast.iter().flat_map(|who| {
            GEAR.split(' ')
                .filter_map(|pair| pair.split_once('='))
                .map(|(path, value)| Direct::set(path, value).on(*who))
        });
        send(
            &mut app,
            gear.chain([Direct::seed(5), Direct::set("encounter.clock", "realtime"), Direct::autopilot(true)]),
        );
        (0..20 * frames_a_second).for_each(|_| app.update());
        assert_eq!(cast.map(|who| standing(app.world(), who)), headless, "at {frames_a_second} frames a second");
        assert_eq!(app.world().resource::<Time<Fixed>>().timestep(), timestep);
    }
}
