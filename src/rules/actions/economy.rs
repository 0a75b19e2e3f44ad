//! The shares of a turn, for those whom they bind: a player's phone and a game's requests.

use bevy::prelude::*;

use crate::{
    data::schema::{ActionDef, Activation},
    rules::{
        access::{Fight, Resolver},
        agenda::GoodsTask,
        modifiers::Scope,
        values::Tags,
    },
    units::known,
};

/// Whether creatures are taking turns.
pub fn takes_turns(fight: &Fight) -> bool {
    fight.order.is_running() && !fight.clock.is_realtime()
}

/// Whether it is one of the attacks that make up the Attack action, or takes the place of one.
pub fn is_one_of_its_attacks(action: &ActionDef) -> bool {
    let is_a_blow = action.attack.is_some() && action.hit_tags().has(Tags::WEAPON);
    action.activation() == Activation::Action && (is_a_blow || action.has_tag(known!("replaces_attack")))
}

/// The share of the turn that this action takes, if its user has spent that and is owed no attack.
pub fn spent_share(fight: &Fight, user: Entity, action: &ActionDef) -> Option<Activation> {
    let (economy, share) = (fight.economy(user), action.activation());
    let is_owed = !economy.owed.is_empty() && is_one_of_its_attacks(action);
    let is_limited = matches!(share, Activation::Action | Activation::Bonus | Activation::Reaction);
    (takes_turns(fight) && is_limited && economy.has_spent(share) && !is_owed).then_some(share)
}

/// Counts an action that is about to begin against the attacks of its user's Attack action.
pub fn count_attack(resolver: &mut Resolver, user: Entity, action: &ActionDef) {
    let fight = resolver.fight;
    if takes_turns(fight) && is_one_of_its_attacks(action) {
        let left = fight.economy(user).owed.len().checked_sub(1);
        let left = left.unwrap_or_else(|| Scope::of(fight, user).extra_attacks(action));
        resolver.agenda.then(GoodsTask::Owe(fight.id(user), vec![action.id; left]));
    }
}
