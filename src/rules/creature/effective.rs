use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    data::schema::{ActionDef, Stage, Stages, Stat, StatSet},
    rules::values::{Adjustment, Holding},
    units::{Feet, Id},
};

/// All that follows from a creature's features, effects and flags. It is derived when they change, and never saved.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq)]
pub struct Effective {
    /// The statistics that its own modifiers change.
    pub modifies: StatSet,
    /// The stages at which it has a trigger for its own events, and a reaction.
    pub hears: Stages,
    pub answers: Stages,
    /// Those at which it has either for the events of others.
    pub watches: Stages,
    /// The first of its flags that keeps it from acting.
    pub incapacity: Option<Id>,
    /// It has something that follows a hit, so its hits are worth remembering.
    pub follows_hits: bool,
    /// It goes for whoever has most threat, so that is worth counting.
    pub keeps_threat: bool,
    pub has_priorities: bool,
    /// It was at 0 HP when this was derived.
    pub is_down: bool,
    /// Its initiative bonus and DEX score, which settle ties.
    pub ties: (i32, i32),
    /// Of its longest melee attack.
    pub reach: Option<Feet>,
    pub flags: Vec<Id>,
    pub holdings: Vec<Holding>,
    /// What the modifiers come to, for each statistic whose modifiers ask nothing that could change meanwhile.
    pub steady: Vec<(Stat, Adjustment)>,
    pub reactions: Arc<[Arc<ActionDef>]>,
}

impl Effective {
    #[inline]
    pub fn has_flag(&self, flag: Id) -> bool {
        self.flags.contains(&flag)
    }

    /// Whether it has a flag, an effect or a feature of this name.
    pub fn has(&self, name: Id) -> bool {
        self.has_flag(name) || self.holdings.iter().any(|holding| holding.def.id == name)
    }

    pub fn steady(&self, stat: Stat) -> Option<Adjustment> {
        self.steady.iter().find(|(own, _)| *own == stat).map(|(_, adjustment)| *adjustment)
    }

    /// Whether a hit on its creature goes just as it would without this.
    pub fn is_inert(&self) -> bool {
        let hears_hits = !(self.answers - Stage::LeavingReach.into()).is_empty();
        self.holdings.is_empty() && self.flags.is_empty() && self.reach.is_none() && !hears_hits && !self.keeps_threat
    }

    pub fn lends(&self, action: Id) -> bool {
        self.holdings.iter().any(|holding| holding.def.knows.contains(&action))
    }
}
