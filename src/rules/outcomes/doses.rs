//! The outcomes that give an effect, on their terms, or cure one.

use bevy::prelude::*;

use crate::{
    data::schema::{Application, Expr, Until},
    rules::{
        access::Resolver,
        agenda::{Dose, EffectTask, Terms},
        modifiers::Scope,
        values::{Cause, Deadline, Occasion, Tags, TurnEdge},
    },
    units::{Id, MAX_STATISTIC},
};

pub fn dc_of(scope: Scope, stated: Option<&Expr>) -> i32 {
    match (stated, scope.departed()) {
        (Some(dc), _) => scope.number(dc).truncated() as i32,
        (None, Some(numbers)) => numbers.spell_dc,
        (None, None) => Scope { me: scope.user, ..scope }.spell_dc(),
    }
}

/// A cure for all conditions also takes those that were set as plain flags.
pub fn cure(resolver: &mut Resolver, who: Entity, name: Id) {
    let fight = resolver.fight;
    let is_meant =
        |flag: &Id| fight.defs.get(|all| &all.effects, *flag).is_some_and(|def| def.is_of_class(name) && def.condition);
    for name in fight.status(who).flags.iter().copied().filter(is_meant).chain([name]) {
        resolver.agenda.then(EffectTask::Cure(fight.id(who), name));
    }
}

pub fn apply_on_terms(resolver: &mut Resolver, application: &Application, scope: Scope, cause: &Cause) {
    let (fight, id) = (resolver.fight, resolver.fight.id(scope.it));
    let strength =
        application.strength.as_ref().map(|strength| scope.number(strength).truncated().clamp(0, MAX_STATISTIC) as u32);
    let is_sustained = application.sustained.unwrap_or(cause.concentration);
    let is_dropped = is_sustained && fight.status(scope.user).concentration.is_none();
    let Some(def) = fight
        .defs
        .get(|all| &all.effects, scope.effect(application.effect))
        .filter(|_| !is_dropped && strength != Some(0))
    else {
        return;
    };
    let user = cause.user.filter(|_| scope.user != Entity::PLACEHOLDER).unwrap_or(id);
    let next = |edge, who| Deadline { edge, who, begun: false };
    let deadline = |until| match until {
        Until::UserStarts => next(TurnEdge::Start, user),
        Until::UserEnds => next(TurnEdge::End, user),
        Until::TargetStarts => next(TurnEdge::Start, id),
        Until::TargetEnds => next(TurnEdge::End, id),
        Until::TurnEnds => Deadline { begun: true, ..next(TurnEdge::End, fight.order.turn.unwrap_or(id)) },
    };
    let chosen_type = cause.form.filter(|form| fight.defs.layers().any(|layer| layer.types.contains(form)));
    let chosen_type = application.value.as_ref().and_then(|value| value.damage_type).or(chosen_type);
    let acts =
        [&def.tick, &def.expiry, &def.ending].iter().any(|own| !own.is_empty()) || !def.feature().triggers.is_empty();
    let terms = Terms {
        value: application.value.as_ref().map(|value| scope.dice(&value.amount)),
        source: cause.user,
        lasts: application.lasts.or(def.lasts).map(|lasts| Scope { me: scope.user, ..scope }.duration(lasts)),
        form: cause.form,
        numbers: (acts && cause.user != Some(id)).then(|| scope.numbers_to_keep(cause)).flatten(),
        until: application.until.map(deadline),
        during: application.during,
        save_ends: application.save_ends.map(|ability| (ability, dc_of(scope, application.dc.as_ref()))),
        concentration: cause.user.filter(|_| is_sustained),
        strength,
        action: cause.id,
        spell: cause.tags.has(Tags::SPELL),
        magical: cause.tags.has(Tags::MAGICAL),
        damage_type: chosen_type.or(scope.occasion.and_then(Occasion::main_type)),
        effect: scope.effect_under_way(),
        slot: cause.slot,
        escape: application.escape.as_ref().map(|dc| dc_of(scope, Some(dc))),
        reflected: false,
        depth: cause.depth,
    };
    resolver.agenda.then(Dose::task(id, def, terms));
}
