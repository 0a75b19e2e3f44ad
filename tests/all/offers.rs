//! Reactions in a game.

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use skirmish::*;

use crate::game::{app, heard, hp, in_real_time, send};

/// An orc hits a warlock, who knows Hellish Rebuke and decides about it in this way.
fn provoke(app: &mut App, reactions: &str) -> [Entity; 2] {
    let [warlock, orc] =
        ["party", "foes"].map(|side| app.world_mut().spawn((Health::new(90), Identity::new(Kind::Npc, side))).id());
    let fields = [("knows.hellish_rebuke", "true"), ("slots.1", "1"), ("reactions", reactions)];
    send(app, fields.map(|(path, value)| Direct::set(path, value).on(warlock)));
    send(app, [Hit::new(warlock, 5).by(orc)]);
    assert_eq!((hp(app, warlock), heard::<Refused>(app)), (85, vec![]));
    [warlock, orc]
}

fn offers(app: &mut App) -> Vec<(Entity, Id)> {
    let look = |arenas: Arenas| {
        let arena = arenas.default_arena().unwrap();
        assert_eq!(arena.is_waiting(), arena.offers().next().is_some());
        arena.offers().map(|offer| (offer.combatant, offer.action)).collect::<Vec<_>>()
    };
    app.world_mut().run_system_once(look).unwrap()
}

#[test]
fn a_reaction_is_taken_in_the_same_update_unless_the_game_says_otherwise() {
    for (reactions, is_taken) in [("default", true), ("never", false)] {
        let mut app = app();
        let [_, orc] = provoke(&mut app, reactions);
        assert_eq!((hp(&app, orc) < 90, offers(&mut app)), (is_taken, vec![]));
    }
}

#[test]
fn the_clock_stands_until_an_offer_is_taken() {
    let mut app = in_real_time();
    let [warlock, orc] = provoke(&mut app, "ask");
    let time = |app: &App| get_field(app.world(), orc, "encounter.time").unwrap();
    let before = time(&app);
    send(&mut app, [Direct::react("shield").on(warlock), Direct::pass().on(orc), Direct::set("nonsense", 1).on(orc)]);
    send(&mut app, [UseAction::new(orc, "nonsense")]);
    assert_eq!(heard::<Refused>(&mut app).len(), 4);
    assert_eq!((offers(&mut app), time(&app)), (vec![(warlock, Id::new("hellish_rebuke"))], before.clone()));

    send(&mut app, [Direct::react("hellish_rebuke").on(warlock)]);
    assert!(hp(&app, orc) < 90 && offers(&mut app).is_empty() && time(&app) != before);
    assert_eq!(heard::<Acted>(&mut app)[0].user, warlock);
}

#[test]
fn an_offer_ends_when_it_is_passed_or_the_fight_goes_on_without_it() {
    let ways: [fn(&mut App, [Entity; 2]); 5] = [
        |app, [warlock, _]| send(app, [Direct::pass().on(warlock)]),
        |app, _| send(app, [Direct::pass()]),
        |app, [_, orc]| send(app, [Hit::healing(orc, 1)]),
        |app, [_, orc]| send(app, [Direct::set("ac", 12).on(orc)]),
        |app, [warlock, _]| {
            app.world_mut().despawn(warlock);
            app.update();
        },
    ];
    for way in ways {
        let mut app = app();
        let both = provoke(&mut app, "ask");
        assert_eq!(offers(&mut app).len(), 1);
        way(&mut app, both);
        assert_eq!((hp(&app, both[1]), offers(&mut app), heard::<Refused>(&mut app)), (90, vec![], vec![]));
    }
}
