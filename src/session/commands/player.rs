//! What holds a player's request to their own turn and its economy. It never answers or passes for anyone else.

use bevy::prelude::*;

use super::{actions::action_of, context::Context, fifth};
use crate::{
    data::schema::Activation,
    rules::{
        actions,
        agenda::{Agenda, Waiting},
        arena::{Clock, TurnOrder},
        journal::Audience,
        reactions::{hindrance, readied},
    },
    session::{
        reply::{Done, refuse},
        request::{
            Request,
            player::{Aimed, Deed},
        },
    },
    units::CreatureId,
    view::words::{self, OpenOffer},
};

/// Has `carry_out` do the plain request. Refusals are worded for the players, whatever the console's view is.
pub fn perform(
    cx: &mut Context,
    id: CreatureId,
    deed: &Deed,
    carry_out: impl FnOnce(&mut Context, &Request) -> Done,
) -> Done {
    let audience = std::mem::replace(&mut cx.audience, Audience::Players);
    let done = admit(cx, id, deed).and_then(|()| carry_out(cx, &deed.plain(id)));
    cx.audience = audience;
    done
}

fn admit(cx: &mut Context, id: CreatureId, deed: &Deed) -> Done {
    let who = cx.names().creature(id)?;
    let offers: Vec<_> = OpenOffer::all(cx.viewer()).into_iter().filter(|offer| offer.who == id).collect();
    let (waiting, is_running) = (&cx.of_arena::<Agenda>().waiting, cx.of_arena::<TurnOrder>().is_running());
    let is_own_hit = matches!(waiting, Some(Waiting::Damage(attacker, _)) if *attacker == id);
    let may_take = |action| {
        offers.iter().any(|offer| offer.action == action)
            || cx.ask(|fight| readied(fight, who).is_some_and(|held| held.action == action))
    };
    match deed {
        Deed::Damage(_) if !is_own_hit => refuse("No hit of yours is waiting for its damage."),
        Deed::Pass if offers.is_empty() => refuse("You have no offer to pass."),
        Deed::React(aimed) if !may_take(aimed.action) => refuse("That reaction is no longer on offer."),
        Deed::Damage(_) | Deed::Pass | Deed::React(_) => Ok(()),
        Deed::Save(_) | Deed::SaveTotal(_) if !is_own_hit && fifth::is_awaited(cx, id) => Ok(()),
        _ if waiting.is_some() => refuse("Something is still being settled. Try again when it is."),
        Deed::Initiative(_) if is_running => refuse("Initiative is rolled already. Ask the game master to change it."),
        Deed::Initiative(score) if !(-20..=60).contains(score) => refuse("An initiative runs from -20 to 60."),
        Deed::Initiative(_) | Deed::Save(_) | Deed::SaveTotal(_) => Ok(()),
        Deed::EndTurn if !is_running => refuse("Nobody is taking turns yet."),
        Deed::Walk(_) | Deed::EndTurn => require_turn(cx, id),
        Deed::Act(aimed) => admit_action(cx, who, aimed),
    }
}

/// Before initiative is rolled, anyone may act.
fn require_turn(cx: &Context, id: CreatureId) -> Done {
    let order = cx.of_arena::<TurnOrder>();
    if cx.of_arena::<Clock>().is_realtime() {
        refuse("This fight runs in real time, and a phone plays turns.")
    } else if order.is_running() && order.turn != Some(id) {
        refuse("It is not your turn.")
    } else {
        Ok(())
    }
}

fn admit_action(cx: &mut Context, who: Entity, aimed: &Aimed) -> Done {
    let (id, action) = (cx.id(who), action_of(cx, who, aimed.action)?);
    let name = cx.names().name(id);
    if action.activation() != Activation::Reaction {
        require_turn(cx, id)?;
    } else if let Some(obstacle) = cx.ask(|fight| hindrance(fight, who)) {
        return refuse(words::obstacle(&name, &action.title(), obstacle));
    }
    if let Some(share) = cx.ask(|fight| actions::spent_share(fight, who, &action)) {
        return refuse(words::share_spent(&name, share));
    } else if aimed.face.is_some() && aimed.targets.len() != 1 {
        return refuse("A real attack roll takes one target.");
    }
    cx.resolve(|resolver| actions::count_attack(resolver, who, &action));
    cx.settle();
    Ok(())
}
