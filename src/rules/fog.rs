//! What the party sees, under `rules.fog`.

use bevy::prelude::*;

use crate::{
    data::schema::State,
    rules::{
        access::{Fight, Resolver},
        agenda::ArrivalTask,
        creature::{PARTY, Sighted},
        map::Body,
        modifiers::{self, Scope},
    },
    units::{Square, SquareSet},
};

fn is_of_party(fight: &Fight, who: Entity) -> bool {
    fight.identity(who).side() == PARTY || fight.identity(who).is_player()
}

fn lookouts<'a>(fight: &'a Fight<'a>) -> impl Iterator<Item = Entity> + 'a {
    let is_awake = move |who: Entity| Scope::of(fight, who).is(who, State::Conscious);
    fight
        .roster
        .entities()
        .filter(move |who| is_of_party(fight, *who) && fight.identity(*who).kind.holds_a_side() && is_awake(*who))
}

/// On a picture with no walls nothing would stop the party's sight, so the game master uncovers it by hand.
pub fn is_painted(fight: &Fight) -> bool {
    fight.encounter.bounds.is_some() && fight.walls().is_empty()
}

/// The squares that the party sees now.
pub fn party_view(fight: &Fight) -> SquareSet {
    if is_painted(fight) {
        return fight.explored().0.clone();
    }
    let mut seen = SquareSet::default();
    lookouts(fight).for_each(|who| seen.add(&modifiers::field_of_view(fight, who)));
    seen
}

/// Notes who is in the party's sight, and what it has explored. Only a fight with a journal has anyone to show that to.
pub fn look(resolver: &mut Resolver) {
    let fight = resolver.fight;
    if !resolver.is_recording() {
        return;
    }
    let lookouts: Vec<_> = lookouts(fight).collect();
    let is_uncovered =
        |who: Entity| Body::of(fight, who).centres().any(|spot| fight.explored().0.holds(Square::at(spot)));
    let is_seen = |who: Entity| {
        is_of_party(fight, who)
            || ((!is_painted(fight) || is_uncovered(who))
                && lookouts.iter().any(|viewer| modifiers::perceives(fight, *viewer, who)))
    };
    let change = |&(id, who): &(_, Entity)| {
        let before = fight.identity(who).sighted;
        let now = match before {
            _ if !fight.rules.fog => Sighted::Unasked,
            _ if is_seen(who) => Sighted::Now,
            Sighted::Unasked | Sighted::Never => Sighted::Never,
            Sighted::Before | Sighted::Now => Sighted::Before,
        };
        (now != before).then_some((id, now))
    };
    let creatures: Vec<_> = fight.roster.members().iter().filter_map(change).collect();
    let squares = fight.rules.fog.then(|| party_view(fight)).filter(|seen| !fight.explored().0.includes(seen));
    if !creatures.is_empty() || squares.is_some() {
        resolver.agenda.then(ArrivalTask::Sighted(creatures, squares.unwrap_or_default()));
    }
}
