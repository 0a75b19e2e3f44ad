//! A statistic with its working, for a tooltip.

use bevy::prelude::*;

use super::{Line, words::explain_terms};
use crate::{
    data::schema::Stat,
    rules::{access::Fight, modifiers::Scope, values::Term},
    units::Ratio,
};

#[derive(Clone, Debug, Default)]
pub struct Explained {
    pub value: Ratio,
    label: &'static str,
    base: Ratio,
    terms: Vec<Term>,
}

impl Explained {
    pub(super) fn armor_class(fight: &Fight, who: Entity) -> Self {
        let (scope, base) = (Scope::of(fight, who), Ratio::whole(fight.stats(who).ac.into()));
        Self { value: Ratio::whole(scope.armor_class().into()), label: "AC", base, terms: scope.terms(Stat::Ac, base) }
    }

    pub(super) fn speed(fight: &Fight, who: Entity) -> Self {
        let (scope, base) = (Scope::of(fight, who), fight.stats(who).speed.0);
        Self { value: scope.speed().0, label: "Speed", base, terms: scope.terms(Stat::Speed, base) }
    }

    pub fn is_modified(&self) -> bool {
        !self.terms.is_empty()
    }

    pub fn lines(&self) -> Vec<Line> {
        explain_terms(self.label, self.base, &self.terms)
    }
}
