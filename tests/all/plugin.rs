//! The rules as another crate meets them.

use std::time::Duration;

use bevy::{prelude::*, time::TimeUpdateStrategy};
use skirmish::*;

use crate::game::{app, heard, hp, in_real_time, play, send, standing};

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
fn a_game_follows_a_spell_from_its_cast_bar_to_its_hit() {
    let mut app = in_real_time();
    let mage = app.world_mut().spawn((Health::new(20), Pools::default().with_mana(Pool::new(25, Ratio::ZERO)))).id();
    let orc = app.world_mut().spawn(Health::new(50)).id();
    app.world_mut().write_message(Direct::set("knows.firebolt", true).on(mage));
    send(&mut app, [UseAction::new(mage, "firebolt").on(orc)]);
    let time_of = |progress| match progress {
        Progress::Preparing { time, .. } => ("preparing", time.0),
        Progress::Launched { transit, .. } => ("launched", transit.0),
        other => panic!("{other:?}"),
    };
    let (mut course, mut hits, mut bars) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..20 {
        course.extend(
            heard::<Acted>(&mut app).into_iter().map(|acted| (acted.user, acted.targets, time_of(acted.progress))),
        );
        hits.extend(heard::<HitLanded>(&mut app).into_iter().map(|hit| (hit.cause, hit.damage_type, hit.amount)));
        bars.extend(app.world().get::<Activity>(mage).unwrap().preparing());
        app.update();
    }
    assert_eq!(course, [(mage, vec![orc], ("preparing", 180)), (mage, vec![orc], ("launched", 120))]);
    assert_eq!(hits, [(Some("firebolt".into()), Some("fire".into()), 20)]);
    assert_eq!(bars[5], ("firebolt".into(), 0.5));
    assert_eq!(app.world().get::<Pools>(mage).unwrap().mana.current(), 15);
    let slot = actions_of(app.world_mut(), mage).into_iter().find(|slot| slot.action == "firebolt".into()).unwrap();
    assert_eq!((slot.cooldown.to_string().as_str(), slot.is_ready), ("5.75s", false));
}

#[test]
fn a_game_hears_of_an_interruption_and_of_a_miss() {
    let mut app = in_real_time();
    let [ann, orc] = [(); 2].map(|()| app.world_mut().spawn(Health::new(50)).id());
    send(&mut app, [("items.sword", 1), ("max_stamina", 50)].map(|(path, value)| Direct::set(path, value).on(ann)));
    send(&mut app, [UseAction::new(ann, "slash").on(orc)]);
    send(&mut app, [Direct::apply_effect("stun").on(ann)]);
    assert_eq!(
        heard::<Acted>(&mut app).pop().map(|acted| (acted.progress, acted.targets)),
        Some((Progress::Abandoned, vec![orc]))
    );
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
fn a_game_reads_the_order_of_namesakes_and_adds_reinforcements() {
    let mut app = app();
    let spawn_wolf = |app: &mut App, score| {
        let wolf = app.world_mut().spawn((Combatant::default(), Initiative::fixed(score))).id();
        send(app, [Direct::stat_block("wolf").on(wolf), Direct::roll_initiative()]);
        wolf
    };
    let [first, second] = [5, 15].map(|score| spawn_wolf(&mut app, score));
    assert_eq!(standing(&mut app), (Some(first), 1, vec![second, first]));
    assert_eq!(get_field(app.world(), first, "encounter.order").unwrap(), "Wolf #2,Wolf");
}

#[test]
fn a_pilot_walks_with_the_autopilot_off() {
    let mut app = in_real_time();
    let mut pilot = Pilot::default();
    pilot.heading = Some(Degrees::new(90));
    let hero = app.world_mut().spawn((Health::new(9), pilot)).id();
    (0..4).for_each(|_| app.update());
    assert_eq!(app.world().get::<Position>(hero).unwrap().spot, Point::new(0, 5));
}

#[test]
fn the_autopilot_waits_for_a_living_pilot_and_for_a_paused_game() {
    let mut app = app();
    let [hero, _, _] = [(20, "blue"), (10, "blue"), (5, "red")].map(|(score, side)| {
        app.world_mut().spawn((Health::new(9), Identity::new(Kind::Npc, side), Initiative::fixed(score))).id()
    });
    app.world_mut().entity_mut(hero).insert(Pilot::default());
    send(&mut app, [Direct::roll_initiative(), Direct::autopilot(true)]);
    assert_eq!(standing(&mut app).0, Some(hero));
    app.world_mut().resource_mut::<Time<Virtual>>().pause();
    send(&mut app, [Hit::new(hero, 9)]);
    assert_eq!(standing(&mut app).0, Some(hero));
    app.world_mut().resource_mut::<Time<Virtual>>().unpause();
    app.update();
    assert_ne!(standing(&mut app).0, Some(hero));
}

#[test]
fn a_hit_cannot_be_sent_with_an_outcome() {
    let mut app = app();
    let orc = app.world_mut().spawn(Health::new(30)).id();
    send(&mut app, [Hit::new(orc, 5).tagged(Tags::FATAL | Tags::BLOCKED | Tags::HEALING | Tags::MAGICAL)]);
    let hit = heard::<HitLanded>(&mut app).remove(0);
    assert_eq!((hit.tags, hit.hp_before, hit.health.current()), (Tags::MAGICAL, 30, 25));
    assert!(heard::<Died>(&mut app).is_empty());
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
fn a_fight_is_the_same_at_any_frame_rate_and_headless() {
    const GEAR: &str = "items.sword=1 max_stamina=40 stamina_regen=7 block.chance=0.4 block.reduction=0.5 block.cost=1 crit.chance=0.2 dodge=0.1";
    const CAST: [(&str, i64, i64); 4] = [("blue", 0, 0), ("blue", 3, 9), ("red", 40, 2), ("red", 31, -17)];
    let state = |world: &World, who: Entity| (*world.get::<Health>(who).unwrap(), *world.get::<Position>(who).unwrap());

    let mut session = Session::seeded(5);
    play(&mut session, "set encounter.clock realtime");
    CAST.iter()
        .for_each(|(side, x, y)| play(&mut session, &format!("new {side} side={side} max_hp=400 x={x} y={y} {GEAR}")));
    play(&mut session, "auto 20s");
    let headless =
        ["blue 1", "blue 2", "red 1", "red 2"].map(|name| state(session.world(), session.entity_named(name).unwrap()));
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
        assert_eq!(cast.map(|who| state(app.world(), who)), headless, "at {frames_a_second} frames a second");
        assert_eq!(app.world().resource::<Time<Fixed>>().timestep(), timestep);
    }
}

#[test]
fn a_blow_that_was_sent_before_next_turn_lands_before_the_turn_passes() {
    let mut app = app();
    let [ann, orc, bo] = [20, 1, 20].map(|hp| app.world_mut().spawn(Health::new(hp)).id());
    let numbers = [(ann, "initiative", "30"), (orc, "initiative", "20"), (bo, "initiative", "10"), (orc, "ac", "-99")];
    send(
        &mut app,
        [
            Direct::seed(1),
            Direct::set("rules.map", false),
            Direct::set("weapon", "maul").on(ann),
            Direct::roll_initiative(),
        ],
    );
    send(&mut app, numbers.map(|(who, path, value)| Direct::set(path, value).on(who)));
    while standing(&mut app).0 != Some(ann) {
        send(&mut app, [Direct::next_turn()]);
    }
    app.world_mut().write_message(UseAction::new(ann, "maul").on(orc).with_advantage().in_turn());
    send(&mut app, [Direct::next_turn()]);
    assert_eq!((hp(&app, orc), standing(&mut app).0), (0, Some(bo)));
    send(&mut app, [UseAction::new(ann, "maul").on(bo).in_turn()]);
    assert!(heard::<Refused>(&mut app)[0].reason.contains("turn"));
}

#[test]
fn falls_wins_effects_and_saves_are_told_and_can_be_observed() {
    #[derive(Resource, Default)]
    struct Seen(Vec<Amount>);
    let mut app = app();
    app.init_resource::<Seen>();
    let ann = app
        .world_mut()
        .spawn((Health::new(20), TempHp::new(3), Identity::new(Kind::Player, "party"), Name::new("Ann")))
        .id();
    let orc = app.world_mut().spawn(Health::new(20)).id();
    app.world_mut()
        .entity_mut(ann)
        .observe(|hit: On<HitLanded>, mut seen: ResMut<Seen>| seen.0.extend([hit.absorbed, hit.hp_change]));
    send(&mut app, [Direct::apply_effect_with("bless", Some(orc), Some(Ticks::seconds(3))).on(ann)]);
    assert_eq!(get_field(app.world(), ann, "effects.bless.remaining").unwrap(), "3s");
    send(&mut app, [Direct::remove_effect("bless").on(ann)]);
    assert_eq!(heard::<EffectChanged>(&mut app).iter().map(|news| news.began).collect::<Vec<_>>(), [true, false]);

    assert!(run_command(app.world_mut(), ann, "savingthrow Ann dex 99").unwrap().to_string().contains("Ann fails"));
    send(&mut app, [Hit::new(ann, 25).by(orc)]);
    assert_eq!(
        heard::<SaveMade>(&mut app).iter().map(|save| (save.creature, save.dc, save.passed)).collect::<Vec<_>>(),
        [(ann, 99, false)]
    );
    assert_eq!(heard::<Fell>(&mut app).iter().map(|fall| fall.creature).collect::<Vec<_>>(), [ann]);
    assert_eq!(heard::<Won>(&mut app).iter().map(|win| win.side.to_string()).collect::<Vec<_>>(), ["foes"]);
    assert_eq!(app.world().resource::<Seen>().0, [3, -20]);
}

#[test]
fn slips_are_refused_and_change_nothing() {
    let mut app = app();
    let [orc, dead] = [20, 1].map(|hp| app.world_mut().spawn(Health::new(hp)).id());
    send(&mut app, [Hit::new(dead, 5)]);
    app.world_mut().entity_mut(orc).insert(HitHandlers::new(["flsah"]));
    app.world_mut().write_message(Direct::remove_effect("blses").on(orc));
    send(
        &mut app,
        [Hit::new(orc, -3), Hit::new(orc, 3).of_type("fier"), Hit::healing(dead, 5), Hit::new(orc, 1).of_type("void")],
    );
    let reasons: Vec<_> = heard::<Refused>(&mut app).into_iter().map(|refused| refused.reason).collect();
    assert_eq!((reasons.len(), hp(&app, orc), hp(&app, dead)), (5, 19, 0), "{reasons:?}");
    for (reason, word) in reasons.iter().zip(["'flash'", "'bless'", "negative", "'fire'", "dead"]) {
        assert!(reason.contains(word), "{reason}");
    }
}

#[test]
fn a_fight_that_is_rolled_back_plays_to_the_same_hash() {
    let mut app = in_real_time();
    let arena = default_arena(app.world()).unwrap();
    app.world_mut().entity_mut(arena).insert(Paused);
    for line in ["start", "add wolf --count 3 side=wild", "add guard --count 3 side=town x=20"] {
        run_command(app.world_mut(), arena, line).unwrap();
    }
    send(&mut app, [Direct::autopilot(true), Direct::advance(Ticks::seconds(1))]);
    let mut rollback = Rollback::new(app.world_mut(), arena);
    let (state, first) = (rollback.capture(app.world_mut()), rollback.hash(app.world_mut()));
    let mut ends = Vec::new();
    for _ in 0..2 {
        let deaths = (0..40).map(|_| {
            send(&mut app, [Direct::advance(Ticks::seconds(1))]);
            heard::<Died>(&mut app).len()
        });
        assert!(deaths.sum::<usize>() > 0);
        ends.push(rollback.hash(app.world_mut()));
        rollback.restore(app.world_mut(), &state);
        assert_eq!(rollback.hash(app.world_mut()), first);
    }
    assert_eq!(ends[0], ends[1]);
    assert_ne!(ends[0], first);
    assert_eq!(
        get_field(app.world(), arena, "encounter.time").unwrap(),
        "1s",
        "no time passes by itself while it is paused"
    );
}

#[test]
fn a_transform_and_a_position_follow_each_other() {
    let mut app = app();
    let orc = app
        .world_mut()
        .spawn((Health::new(9), FollowTransform::in_3d(2.0), Transform::from_xyz(20.0, 0.0, -10.0)))
        .id();
    app.update();
    assert_eq!(["x", "y"].map(|axis| get_field(app.world(), orc, axis).unwrap()), ["10", "5"]);
    send(&mut app, [Direct::set("y", 15).on(orc), Direct::set("ac", 17).on(orc)]);
    assert_eq!(app.world().get::<Transform>(orc).unwrap().translation, Vec3::new(20.0, 0.0, -30.0));
    assert_eq!(statistics_of(app.world(), orc).map(|own| (own.ac, own.scores[0])), Some((17, 10)));
}

#[test]
fn components_are_reflected_and_two_games_have_other_dice() {
    let mut app = app();
    let orc = app.world_mut().spawn(Health::new(9)).id();
    let registry = app.world().resource::<AppTypeRegistry>().read();
    let component = registry.get_with_type_path("skirmish::Health").unwrap().data::<ReflectComponent>().unwrap();
    assert_eq!(component.reflect(app.world().entity(orc)).unwrap().downcast_ref(), Some(&Health::new(9)));

    let throw = || {
        let mut app = self::app();
        app.update();
        let arena = default_arena(app.world()).unwrap();
        run_command(app.world_mut(), arena, "roll 8d1000000").unwrap().to_string()
    };
    assert_ne!(throw(), throw());
}

#[test]
fn a_creature_that_only_takes_hits_gets_no_more_components() {
    let mut app = app();
    let [barrel, ogre] = [10, 50].map(|hp| app.world_mut().spawn(Health::new(hp)).id());
    let count = |app: &App, who: Entity| app.world().entity(who).archetype().component_count();
    app.update();
    let bare = count(&app, barrel);
    assert!(bare <= 15, "{bare}");

    send(&mut app, [Direct::set("weapon", "club").on(ogre)]);
    send(&mut app, [Hit::new(barrel, 4).by(ogre), Hit::healing(barrel, 1)]);
    assert_eq!((hp(&app, barrel), get_field(app.world(), barrel, "ac").unwrap().as_str()), (7, "10"));
    send(&mut app, [Hit::new(barrel, 7)]);
    assert_eq!(heard::<Died>(&mut app).len(), 1);
    assert_eq!(count(&app, barrel), bare);
    assert!(count(&app, ogre) > bare);
}

#[test]
fn a_bare_creature_gets_the_rest_when_it_needs_it() {
    let mut app = app();
    let library = r#"(actions: {"tip": (area: Sphere(10), does: [Give("gold", 3), Raise(str, 2)])})"#;
    app.add_library("tip.ron", library).unwrap();
    let [patron, beggar] = [(); 2].map(|()| app.world_mut().spawn(Health::new(10)).id());
    let saint = app.world_mut().spawn((Health::new(10), Position::at(Point::new(90, 0)))).id();
    app.world_mut().get_mut::<Status>(saint).unwrap().set_flag("invulnerable", true);
    send(&mut app, [UseAction::new(patron, "tip")]);
    assert_eq!(["gold", "str"].map(|path| get_field(app.world(), beggar, path).unwrap()), ["3", "12"]);
    send(&mut app, [Hit::new(saint, 5)]);
    assert_eq!(hp(&app, saint), 10);
}

#[test]
fn a_shot_keeps_the_numbers_of_an_archer_who_is_gone() {
    let mut app = in_real_time();
    let shot = r#"(actions: {"lob": (range: 60, transit: "1s", does: [Damage(["mod + level"])])})"#;
    app.add_library("lob.ron", shot).unwrap();
    let [archer, orc] = [(); 2].map(|()| app.world_mut().spawn(Health::new(50)).id());
    send(&mut app, [Direct::set("wis", "20").on(archer), Direct::set("level", "7").on(archer)]);
    send(&mut app, [UseAction::new(archer, "lob").on(orc)]);
    app.world_mut().despawn(archer);
    (0..8).for_each(|_| app.update());
    assert_eq!(hp(&app, orc), 38);
}

#[test]
fn a_fight_that_is_over_in_its_first_update_is_won() {
    let mut app = app();
    let [_, orc] =
        ["crown", "horde"].map(|side| app.world_mut().spawn((Health::new(5), Identity::new(Kind::Npc, side))).id());
    send(&mut app, [Hit::new(orc, 5)]);
    assert_eq!(heard::<Won>(&mut app).iter().map(|win| win.side.to_string()).collect::<Vec<_>>(), ["crown"]);
}
