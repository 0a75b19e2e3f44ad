//! Those whom an effect keeps out of the fight, or in it, and what would change that.

use bevy::prelude::Entity;

use super::{
    fighter::Fighter,
    planner::Planner,
    rating::{breaks, loosens},
};
use crate::{
    data::schema::{Cue, Outcome, Stat, Trigger},
    rules::{
        creature::{ActiveEffect, Life, flags},
        map,
        modifiers::Scope,
        movement,
    },
    units::{Feet, Id},
};

/// What a foe's HP are worth while it is out of the fight. Where damage would bring it back, or it is a friend
/// under a spell, that is less than nothing.
pub fn price_while_it_waits(planner: &Planner, side: Id, foe: &Fighter) -> Option<f64> {
    if planner.identity(foe.who).true_side == Some(side) {
        return Some(-0.15);
    } else if planner.effective(foe.who).has_flag(flags::INVULNERABLE) {
        return Some(0.0);
    }
    planner.status(foe.who).effects.iter().find_map(|dose| {
        let is_ours = || dose.source.is_some_and(|id| planner.identity(planner.anyone(id)).side() == side);
        let is_helpless = || !planner.can_act(foe.who);
        if (dose.def.feature().triggers.iter().any(breaks) || foe.is_made_harmless(planner))
            && (is_helpless() || is_ours())
        {
            Some(-0.15)
        } else {
            is_out_for_good(dose).then_some(0.0)
        }
    })
}

pub fn will_regrow(planner: &Planner, who: Entity) -> bool {
    *planner.life(who) == Life::Unconscious
        && planner.stats(who).regeneration.as_ref().is_some_and(|own| own.from_zero)
        && Scope::of(planner, who).whole(Stat::Undying, 1) > 0
}

/// Whether it is helpless, and damage might end that.
pub fn may_come_round(planner: &Planner, who: Entity) -> bool {
    let is_loose = |dose: &ActiveEffect| dose.def.feature().triggers.iter().any(loosens);
    !planner.can_act(who) && planner.status(who).effects.iter().any(is_loose)
}

/// Such a one is gone with the spell that brought it.
pub fn is_summoned(planner: &Planner, who: Entity) -> bool {
    planner.status(who).effects.iter().any(|dose| dose.def.ending == [Outcome::Vanish])
}

/// Whether a dose makes a statue of its bearer, and has no end.
pub fn is_out_for_good(dose: &ActiveEffect) -> bool {
    is_endless(dose) && dose.def.flags.contains(&flags::PETRIFIED)
}

/// Whether a dose keeps its bearer off the field, and has no end.
pub fn is_an_exile(dose: &ActiveEffect) -> bool {
    is_endless(dose) && dose.def.flags.contains(&flags::ABSENT)
}

fn is_endless(dose: &ActiveEffect) -> bool {
    (dose.remaining, dose.until, dose.save_ends, dose.escape, dose.concentration) == (None, None, None, None, None)
        && dose.during.is_none()
}

/// Whether a save at the end of its turn may put it under for good, if it is left alone until then.
pub fn is_sinking(planner: &Planner, who: Entity) -> bool {
    let worsens = |outcome: &Outcome| match outcome {
        Outcome::Save(save) => save.failed.iter().any(|failed| matches!(failed, Outcome::Effect(_))),
        _ => false,
    };
    let is_due = |own: &Trigger| {
        own.on == Cue::EndsTurn && own.does.iter().any(worsens) && Scope::of(planner, who).allows(&own.when)
    };
    planner.status(who).effects.iter().any(|dose| dose.def.feature().triggers.iter().any(is_due))
}

/// Whether no wall keeps it from getting further from someone.
pub fn can_run_on(planner: &Planner, who: Entity, from: Entity) -> bool {
    let speed = planner.speed(who);
    let gains = |end| map::gap_from(planner, who, end, from) > map::gap(planner, who, from) + Feet::SQUARE;
    !map::has_barriers(planner)
        || movement::way_off(planner, who, from, speed).and_then(|way| way.end()).is_some_and(gains)
}

pub fn dies_with_its_giver(dose: &ActiveEffect) -> bool {
    let ends = |own: &Trigger| own.on == Cue::Dies && own.of.is_some() && own.does.contains(&Outcome::End);
    dose.def.feature().triggers.iter().any(ends)
}
