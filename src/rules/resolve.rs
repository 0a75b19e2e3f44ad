//! The one system that decides: it hands each task of a resolution to its subject.

use crate::{
    rules::{
        access::{Resolver, Resolvers},
        actions,
        agenda::{Resolution, Subject},
        effects, fog, movement, outcomes, reactions, saves, time, triggers, turns,
    },
    units::Feet,
};

pub fn resolve(mut resolvers: Resolvers) {
    resolvers.each(Subject::Resolution, |resolver| {
        while let Some(task) = resolver.agenda.take() {
            match task {
                Resolution::Land(launched) => actions::land(resolver, launched),
                other => resolve_other(resolver, other),
            }
        }
        false
    });
}

/// Landing is most of a simulation's work, so the rest is kept out of its way.
#[inline(never)]
fn resolve_other(resolver: &mut Resolver, task: Resolution) {
    match task {
        Resolution::Attempt(action, order) => actions::attempt(resolver, &action, *order),
        Resolution::Launch(id) => actions::finish_preparing(resolver, id),
        Resolution::Release(launched) => actions::resume_launch(resolver, launched),
        Resolution::Land(_) => {}
        Resolution::Aimed(launched) => actions::resume_landing(resolver, launched),
        Resolution::Strike(launched, false) => actions::strike(resolver, launched),
        Resolution::Strike(launched, true) => actions::resume_strike(resolver, launched),
        Resolution::Deliver(delivery) => outcomes::deliver_next(resolver, delivery),
        Resolution::Saves(all) => saves::call(resolver, *all),
        Resolution::ResumeSaves(call) => saves::resume(resolver, call),
        Resolution::AwaitSaves => saves::await_answers(resolver),
        Resolution::ConcentrationSave(id, damage, source) => saves::test_concentration(resolver, id, damage, source),
        Resolution::DeathSave(id, face) => saves::death_save(resolver, id, face),
        Resolution::Apply(dose) => effects::apply(resolver, dose),
        Resolution::ResumeApply(dose) => effects::resume_apply(resolver, dose),
        Resolution::Review(id) => {
            let (fight, who) = (resolver.fight, resolver.fight.anyone(id));
            let preparing = fight.activity(who).preparing.as_ref();
            // What the review brings on is reviewed in turn, and must find it on the ground.
            if movement::is_falling(fight, who) {
                movement::fall(resolver, id);
            }
            effects::review(
                resolver,
                id,
                preparing.is_some_and(|own| actions::inhibition(fight, who, &own.action).is_some()),
            );
        }
        Resolution::Look => fog::look(resolver),
        Resolution::Swept(zone) => movement::swept(resolver, &zone, None, Feet::ZERO),
        Resolution::Drifted(zone, from) => movement::swept(resolver, &zone, Some(from), Feet::ZERO),
        Resolution::Walled(zone) => movement::make_way(resolver, &zone),
        Resolution::ZoneEnded(zone) => outcomes::end_zone(resolver, &zone),
        Resolution::ZoneTick(zone, periods) => outcomes::tick_zone(resolver, &zone, periods),
        Resolution::Tick(id, effect, periods, giver) => effects::tick(resolver, id, effect, periods, giver),
        Resolution::Regenerate(id, elapsed) => time::regenerate(resolver, id, elapsed),
        Resolution::Expired(id, dose) => effects::expired(resolver, id, &dose),
        Resolution::Sweep(id) => actions::sweep_on(resolver, id),
        Resolution::Glide(id) => actions::glide(resolver, id),
        Resolution::Impact(id, impact, is_blocked) => actions::take_impact(resolver, id, &impact, is_blocked),
        Resolution::Stagger(id) => actions::stagger(resolver, id),
        Resolution::Ended(id, dose) => effects::ended(resolver, id, &dose),
        Resolution::Raise(occasions) => triggers::raise(resolver, occasions),
        Resolution::Fire(firing) => triggers::fire(resolver, *firing),
        Resolution::Offer => reactions::offer(resolver),
        Resolution::Walk(walk) => movement::walk(resolver, walk),
        Resolution::Push { who, from, distance, centre } => movement::push(resolver, who, from, distance, centre),
        Resolution::Moved { who, from, how, from_height } => movement::moved(resolver, who, (from, from_height), how),
        Resolution::Returned(id) => movement::return_to_the_field(resolver, id),
        Resolution::EndTurn(id) => effects::end_turn(resolver, id),
        Resolution::RollInitiative { ids, opens_combat } => turns::roll_initiative(resolver, &ids, opens_combat),
        Resolution::Rest(rest) => time::rest(resolver, rest),
    }
}
