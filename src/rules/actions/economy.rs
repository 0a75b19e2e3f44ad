//! The shares of a turn, for those whom they bind: a player's phone and a game's requests.

use bevy::prelude::*;

use crate::{
    data::schema::{ActionDef, Activation},
    rules::{
        access::{Fight, Resolver},
        agenda::GoodsTask,
        values::Tags,
    },
};

/// Whether creatures are taking turns.
pub fn takes_turns(fight: &Fight) -> bool {
    fight.order.is_running() && !fight.clock.is_realtime()
}

/// Whether it is one of the attacks that make up the Attack action.
fn is_weapon_attack(action: &ActionDef) -> bool {
    action.activation() == Activation::Action && action.attack.is_some() && action.hit_tags().has(Tags::WEAPON)
}

/// The share of the turn that this action takes, if its user has spent that and is owed no attack.
pub fn spent_share(fight: &Fight, user: Entity, action: &ActionDef) -> Option<Activation> {
    let (economy, share) = (fight.economy(user), action.activation());
    let is_owed = !economy.owed.is_empty() && is_weapon_attack(action);
    let is_limited = matches!(share, Activation::Action | Activation::Bonus | Activation::Reaction);
    (takes_turns(fight) && is_limited && economy.has_spent(share) && !is_owed).then_some(share)
}

/// Counts an action that is about to begin against the attacks of its user's Attack action.
pub fn count_attack(resolver: &mut Resolver, user: Entity, action: &ActionDef) {
    let fight = resolver.fight;
    if takes_turns(fight) && is_weapon_attack(action) {
        let left = fight.economy(user).owed.len().checked_sub(1);
        let left = left.unwrap_or(fight.arms(user).extra_attacks.min(100) as usize);
        resolver.agenda.then(GoodsTask::Owe(fight.id(user), vec![action.id; left]));
    }
}
