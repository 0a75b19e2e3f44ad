//! Whether the spell that a caster holds still does anything.

use bevy::prelude::Entity;

use super::{
    fighter::Fighter,
    planner::Planner,
    rating::{Rating, is_harmful},
    subdual::is_summoned,
    survey::Survey,
};
use crate::{
    data::schema::{EffectDef, Outcome},
    rules::{
        agenda::Zone,
        creature::{ActiveEffect, flags},
        map,
        modifiers::Scope,
        outcomes,
    },
    units::Segment,
};

/// False too where the rules know of nothing that hangs on it, since the game master may.
pub fn is_in_vain(planner: &Planner, survey: &Survey) -> bool {
    let me = Some(planner.id(survey.me.who));
    let bearers = planner.sides.actors.iter().copied();
    let bearers = bearers.filter(|who| planner.status(*who).effects.iter().any(|dose| dose.concentration == me));
    let serves = |who| match survey.find(who).filter(|bearer| bearer.is_friend) {
        Some(helper) if is_summoned(planner, who) => survey.foes.iter().any(|foe| helper.can_hurt(planner, foe)),
        Some(friend) => !friend.is_down,
        None => planner.can_act_on(who),
    };
    let zones = planner.zones.0.iter().filter(|zone| zone.concentration == me);
    let mut uses = bearers.map(serves).chain(zones.map(|zone| is_in_play(planner, survey, zone))).peekable();
    uses.peek().is_some() && !uses.any(|is_of_use| is_of_use)
}

/// Whether all that it still does is to help friends who have changed sides, or to hold friends.
pub fn serves_the_foe(planner: &Planner, survey: &Survey) -> bool {
    let me = Some(planner.id(survey.me.who));
    let held = |who: Entity| planner.status(who).effects.iter().filter(move |dose| dose.concentration == me);
    let mut doses = survey.everyone().flat_map(|one| held(one.who).map(move |dose| (one, dose))).peekable();
    let is_an_idle_zone = || {
        let mut zones = planner.zones.0.iter().filter(|zone| zone.concentration == me).peekable();
        zones.peek().is_some() && !zones.any(|zone| is_in_play(planner, survey, zone))
    };
    let is_no_help = |def: &EffectDef| is_harmful(planner.defs, def) || !Rating::of(planner.defs, def).is_known();
    let backfires = |(one, dose): (&Fighter, &ActiveEffect)| match one.is_friend {
        true if flags::any_incapacitates(&dose.def.flags) => !planner.is_absent(one.who),
        true => is_an_idle_zone() && is_no_help(&dose.def),
        false => {
            planner.identity(one.who).true_side.is_some()
                && !is_harmful(planner.defs, &dose.def)
                && !one.is_made_harmless(planner)
        }
    };
    let holds_another =
        || planner.sides.actors.iter().any(|who| survey.find(*who).is_none() && held(*who).next().is_some());
    doses.peek().is_some() && doses.all(backfires) && !holds_another()
}

/// Whether it keeps away the only foes that are left, who would be back when it ran out.
pub fn puts_the_fight_off(planner: &Planner, survey: &Survey) -> bool {
    let me = survey.me.who;
    let comes_back = |foe: Entity| {
        let befalls = |outcome: &Outcome| match outcome {
            Outcome::If(branch) => outcomes::fits(Scope::of(planner, foe), branch),
            _ => true,
        };
        planner.status(foe).effects.iter().any(|dose| {
            dose.concentration == Some(planner.id(me))
                && dose.def.flags.contains(&flags::ABSENT)
                && !dose.def.expiry.iter().any(befalls)
        })
    };
    survey.foes.is_empty() && planner.sides.foes(planner.identity(me).side()).any(comes_back)
}

/// Whether it holds a foe, can be brought to one, or lies in the way of one.
fn is_in_play(planner: &Planner, survey: &Survey, zone: &Zone) -> bool {
    let moves_it = |outcome: &Outcome| matches!(outcome, Outcome::MoveZone(_));
    let outline = map::outline_of(planner, zone);
    let is_barred = |foe: &Fighter| {
        let nearest = survey.friends.iter().min_by_key(|friend| foe.place.gap(planner.rules, friend.place));
        nearest.is_some_and(|friend| outline.meets(Segment::new(foe.place.spot, friend.place.spot)))
    };
    !planner.rules.map
        || zone.follows.is_some()
        || survey.me.moves.all.iter().any(|own| own.action.any_outcome(moves_it))
        || survey.foes.iter().any(|foe| map::zone_has(planner, zone, foe.who) || is_barred(foe))
}
