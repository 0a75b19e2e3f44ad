//! The shares of a turn.

use crate::data::schema::Activation;

pub fn share(activation: Activation) -> &'static str {
    match activation {
        Activation::Action | Activation::Lair => "action",
        Activation::Bonus => "bonus action",
        Activation::Reaction => "reaction",
        Activation::Free => "free",
        Activation::AfterHit => "after a hit",
        Activation::Legendary(_) => "legendary action",
    }
}

pub fn share_spent(name: &str, spent: Activation) -> String {
    format!("{name} has no {} left in this turn.", share(spent))
}
