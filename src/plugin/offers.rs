//! A game's answers to offers.

use bevy::prelude::*;

use crate::{
    rules::{
        access::{Resolver, with_resolver},
        actions,
        agenda::{Agenda, Waiting},
        creature::read,
        drive, reactions,
    },
    units::{CreatureId, Id},
    view::words,
};

pub(super) fn react(world: &mut World, arena: Entity, who: Entity, action: Id) -> Result<(), String> {
    let take = |Resolver { fight, agenda, .. }: &mut Resolver| {
        let name = fight.name(who).to_string();
        let offer = agenda.offers().iter().find(|offer| (offer.who, offer.action) == (fight.id(who), action)).copied();
        let (offer, (action, order)) = offer
            .and_then(|offer| Some((offer, reactions::order_for(fight, agenda, &offer)?)))
            .ok_or_else(|| format!("{name} has no offer of {}.", action.title()))?;
        // The game may have changed anything since the offer was made.
        actions::check(fight, who, &action, &order)
            .map_err(|obstacle| words::obstacle(&name, &action.title(), obstacle))?;
        reactions::take(agenda, &offer, action, order);
        Ok(())
    };
    with_resolver(world, arena, take).unwrap_or(Ok(()))
}

pub(super) fn pass(world: &mut World, arena: Entity, only: Option<CreatureId>) -> Result<(), String> {
    let agenda = read::<Agenda>(world, arena);
    if !agenda.asked().into_iter().any(|asked| only.is_none_or(|id| id == asked)) {
        return Err("There is no offer to pass.".into());
    }
    if matches!(agenda.waiting, Some(Waiting::Offers(_))) {
        with_resolver(world, arena, |resolver| reactions::pass(resolver, only));
    } else {
        drive::go_on(world, arena);
    }
    Ok(())
}
