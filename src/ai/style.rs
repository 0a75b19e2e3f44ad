//! How a typical player and an expert differ in what they mind.

use crate::data::schema::Expertise;

/// In a larger fight it minds only the nearest of each side.
pub const MINDED: usize = 12;

#[derive(Clone, Copy)]
pub struct Style {
    /// It goes for those who deal most for their HP, and not only for the weak.
    pub reads_threat: bool,
    /// What a level of a spell slot must bring.
    pub thrift: f64,
    pub upcasts: bool,
    /// It tries areas between foes too.
    pub aims_finely: bool,
    /// How much more it makes of a foe who can heal others, and of getting a friend back up.
    pub healers: f64,
    /// It lets foes with no reach come to it, so as to strike first.
    pub waits: bool,
    /// How much of a foe's round it counts for breaking its concentration.
    pub disrupts: f64,
    /// How much of a foe's area it counts for standing near a friend.
    pub spreads: f64,
    /// How many of the nearest foes it thinks of striking, besides the bloodied and those who hold a spell.
    pub attention: usize,
    /// For how many rounds it expects a foe to stay in a zone.
    pub zone_rounds: f64,
    /// How much of a summoned creature's damage it expects to see.
    pub summons: f64,
}

impl Style {
    pub fn of(skill: Expertise) -> Self {
        let is_expert = skill == Expertise::Expert;
        Self {
            reads_threat: is_expert,
            thrift: if is_expert { 0.4 } else { 2.0 },
            upcasts: is_expert,
            aims_finely: is_expert,
            healers: if is_expert { 2.0 } else { 1.0 },
            waits: is_expert,
            disrupts: if is_expert { 1.2 } else { 0.6 },
            spreads: if is_expert { 0.5 } else { 0.0 },
            attention: if is_expert { MINDED } else { 3 },
            zone_rounds: if is_expert { 0.7 } else { 1.4 },
            summons: if is_expert { 1.4 } else { 0.7 },
        }
    }

    /// The worth of a foe's HP, from how few it has and how much it deals, each against the average foe.
    pub fn price(self, frailty: f64, menace: f64) -> f64 {
        // Square roots, unlike other powers, are the same on every machine.
        let fourth_root = |share: f64| share.sqrt().sqrt();
        match self.reads_threat {
            true => (frailty * menace / fourth_root(frailty * menace)).clamp(0.105, 10.0),
            false => fourth_root(frailty).clamp(0.35, 1.75),
        }
    }

    /// The same for a blow that is likely to fell it. A typical player heeds a foe's weakness most then.
    pub fn finishing(self, price: f64) -> f64 {
        if self.reads_threat { price } else { price * price.max(1.0) }
    }
}
