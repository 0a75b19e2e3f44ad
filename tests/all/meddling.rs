//! What a game does to its entities behind the rules' back.

use bevy::prelude::*;
use skirmish::*;

use crate::game::{app, heard, hp, send, standing};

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

#[test]
fn a_hit_on_something_with_no_health_is_refused_and_one_on_the_despawned_is_not() {
    let mut app = app();
    let [rock, gone] = [(); 2].map(|()| app.world_mut().spawn_empty().id());
    app.world_mut().despawn(gone);
    send(&mut app, [Hit::new(rock, 1), Hit::new(gone, 1)]);
    assert_eq!(heard::<Refused>(&mut app).iter().map(|refused| refused.subject).collect::<Vec<_>>(), [rock]);
}

#[test]
fn a_handler_that_despawns_loses_no_message() {
    let mut app = app();
    app.add_hit_handler("pop", |world, hit| {
        world.entity_mut(hit.target).despawn();
        world.entity_mut(hit.source.unwrap()).despawn();
    });
    let orc = app.world_mut().spawn((Health::new(5), HitHandlers::new(["pop"]))).id();
    let bomb = app.world_mut().spawn(Health::new(1)).id();
    send(&mut app, [Hit::new(orc, 1).by(bomb), Hit::new(orc, 9).by(bomb)]);
    assert_eq!(heard::<HitLanded>(&mut app).len(), 2);
    let death = heard::<Died>(&mut app).remove(0);
    assert_eq!((death.creature, death.killer), (orc, Some(bomb)));
}

#[test]
fn a_component_that_every_creature_has_comes_back_blank() {
    let mut app = app();
    let orc = app.world_mut().spawn((Health::new(20), TempHp::new(5), Initiative::fixed(3))).id();
    send(&mut app, [Direct::roll_initiative()]);
    app.world_mut().entity_mut(orc).remove::<(TempHp, Resistances, Life, Status, Initiative, CreatureName)>();
    send(&mut app, [Hit::new(orc, 3)]);
    assert_eq!((hp(&app, orc), standing(&mut app).2), (17, vec![orc]));
}

#[test]
fn one_that_loses_its_name_and_is_despawned_leaves_the_order() {
    let mut app = app();
    let [ann, bob] = [19, 15].map(|score| app.world_mut().spawn((Health::new(10), Initiative::fixed(score))).id());
    send(&mut app, [Direct::roll_initiative()]);
    app.world_mut().entity_mut(ann).remove::<CreatureName>();
    app.world_mut().despawn(ann);
    app.update();
    assert_eq!(standing(&mut app), (Some(bob), 1, vec![bob]));
}

#[test]
fn life_follows_health_that_a_game_writes() {
    let mut app = app();
    let orc = app.world_mut().spawn(Health::new(9).with_current(0)).id();
    app.update();
    assert_eq!(heard::<Died>(&mut app).len(), 1);
    app.world_mut().entity_mut(orc).insert(Health::new(50));
    send(&mut app, [Hit::new(orc, 3)]);
    assert_eq!((hp(&app, orc), app.world().get::<Life>(orc)), (47, Some(&Life::Alive)));
}

#[test]
fn a_new_initiative_moves_a_seat_and_a_newcomer_from_another_arena_gets_one() {
    let mut app = app();
    let arena = app.world_mut().spawn(Arena::default()).id();
    let [ann, bob] = [19, 15].map(|score| app.world_mut().spawn((Health::new(10), Initiative::fixed(score))).id());
    let cur = app.world_mut().spawn((Combatant::in_arena(arena), Health::new(10))).id();
    send(&mut app, [Direct::roll_initiative(), Direct::roll_initiative().on(arena)]);
    app.world_mut().entity_mut(bob).insert(Initiative::fixed(99));
    app.world_mut().entity_mut(cur).insert(Combatant::default());
    send(&mut app, [Direct::set("initiative", 1).on(cur), Direct::roll_initiative()]);
    assert_eq!(standing(&mut app), (Some(ann), 1, vec![bob, ann, cur]));
}

#[test]
fn a_turncoat_keeps_its_stat_block() {
    let mut app = app();
    let zombie = app.world_mut().spawn(Combatant::default()).id();
    send(&mut app, [Direct::stat_block("zombie").on(zombie)]);
    app.world_mut().get_mut::<Identity>(zombie).unwrap().set_side("party");
    assert_eq!(["side", "type"].map(|path| get_field(app.world(), zombie, path).unwrap()), ["party", "undead"]);
}

#[test]
fn one_that_is_no_longer_a_combatant_takes_no_hits() {
    let mut app = app();
    let orc = app.world_mut().spawn(Health::new(9)).id();
    app.world_mut().entity_mut(orc).remove::<Combatant>();
    send(&mut app, [Hit::new(orc, 3)]);
    assert_eq!((hp(&app, orc), heard::<Refused>(&mut app).len()), (9, 1));
}

#[test]
fn a_spell_ends_when_its_caster_or_its_last_target_is_despawned() {
    for despawns_caster in [true, false] {
        let mut app = app();
        let [cleric, ann] = [(); 2].map(|()| app.world_mut().spawn(Health::new(20)).id());
        send(&mut app, [Direct::set("knows.bless", true).on(cleric), Direct::set("slots.1", 1).on(cleric)]);
        send(&mut app, [UseAction::new(cleric, "bless").on(ann)]);
        let holds = |app: &App| match despawns_caster {
            true => app.world().get::<Status>(ann).unwrap().effects().count() == 1,
            false => get_field(app.world(), cleric, "concentration").unwrap() == "Bless",
        };
        assert!(holds(&app));
        app.world_mut().despawn(if despawns_caster { cleric } else { ann });
        app.update();
        assert!(!holds(&app));
    }
}
