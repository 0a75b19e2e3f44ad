//! Whether the autopilot takes an offer.

use bevy::prelude::*;

use crate::{
    data::schema::{ActionDef, Expertise, Outcome, Stage},
    rules::{
        access::Fight,
        actions::HitTags,
        agenda::{Agenda, Mode, Offer},
        attack,
        creature::LEGENDARY_RESISTANCES,
        damage,
        modifiers::Scope,
        triggers,
        values::{Occasion, Order, Tags, Test},
    },
    units::Ratio,
};

/// Damage of less than this share of a creature's HP is not worth a use or a cost.
const SCRATCH: f64 = 0.1;

/// Whether a reaction is worth its price. An autopilot that only answers for a person takes all that helps, but keeps
/// a legendary resistance from an action that does not deserve it.
pub(super) fn is_deserved(fight: &Fight, agenda: &Agenda, offer: &Offer, action: &ActionDef, order: &Order) -> bool {
    let Some(occasion) = agenda.occasion(offer.occasion) else { return false };
    let (who, answer) = (fight.anyone(offer.who), &action.answers[offer.answer]);
    let is_futile = || {
        let (parts, tags) = (attack::first_damage(action), HitTags::of(fight, who, action));
        let mut targets = order.targets.iter().map(|id| fight.anyone(*id));
        targets.all(|target| {
            (!parts.is_empty() && !tags.any_hurts(target, parts))
                || (target != who && triggers::would_be_stopped(fight, who, action, Some(target)))
        })
    };
    let plays_everyone = agenda.is_played_by(Mode::Everyone);
    let is_playing = plays_everyone || agenda.is_played_by(Mode::Assisting);
    if is_playing && answer.helps.is_none() && helps_the_foe(fight, who, action, occasion) {
        return false;
    }
    let scope = Scope::of(fight, who).during(occasion).about(triggers::subject_of(fight, answer.on, occasion));
    let is_untested = answer.helps.is_none() && answer.deserves.is_none();
    let is_thrifty = plays_everyone
        || (action.cost.contains_key(&LEGENDARY_RESISTANCES)
            && (occasion.origin.action.is_some() || occasion.keeps_concentration));
    !is_thrifty
        || fight.expertise(who) == Expertise::Novice
        || (scope.allows(&answer.deserves) && !is_futile() && !(is_untested && is_wasted(fight, action, occasion)))
}

/// Whether it would change a roll that already goes its side's way, or spare a foe damage.
fn helps_the_foe(fight: &Fight, who: Entity, action: &ActionDef, occasion: &Occasion) -> bool {
    let is_ours = |id| fight.are_friends(who, fight.anyone(id));
    match occasion.stage {
        Stage::Rolled | Stage::Judged => {
            let roller = if occasion.test == Some(Test::Attack) { occasion.source } else { occasion.target };
            occasion.passed == is_ours(roller) && action.any_outcome(|own| own.alters().contains(&Stage::Rolled))
        }
        Stage::Damage => {
            is_ours(occasion.target) == occasion.tags.has(Tags::HEALING) && action.any_outcome(lessens_damage)
        }
        _ => false,
    }
}

/// Whether it would stop damage that does nothing anyway, or pay to stop a scratch.
fn is_wasted(fight: &Fight, action: &ActionDef, occasion: &Occasion) -> bool {
    if occasion.stage != Stage::Damage || occasion.tags.has(Tags::HEALING) || !action.any_outcome(lessens_damage) {
        return false;
    }
    let target = Scope::of(fight, fight.anyone(occasion.target));
    let parts = occasion.parts.iter();
    let taken: f64 =
        parts.map(|part| part.amount as f64 * damage::share_taken(&target, part.damage_type, occasion.tags)).sum();
    let has_a_price = action.uses.is_some() || action.spell.is_some() || !action.cost.is_empty();
    let hp = fight.health(target.me).map_or(0.0, |health| health.current() as f64);
    taken <= if has_a_price { SCRATCH * hp } else { 0.0 }
}

fn lessens_damage(outcome: &Outcome) -> bool {
    match outcome {
        Outcome::Cancel | Outcome::Redirect | Outcome::Divert(_) | Outcome::ReduceDamage(_) => true,
        Outcome::ScaleDamage(_, times) => *times < Ratio::ONE,
        _ => false,
    }
}
