//! The ways in which an effect ends.

use bevy::prelude::*;

use super::{ActiveEffect, Deadline, flags};
use crate::{
    data::schema::Moment,
    rules::{Board, EffectChange, Fact, Place, Tags, TurnEdge},
    units::{CreatureId, Id, Ticks},
};

impl Board<'_, '_, '_> {
    /// Removes the effects that pass `test`, with a line for each, and returns them.
    pub fn end_effects(&mut self, who: Entity, test: impl Fn(&ActiveEffect) -> bool) -> Vec<ActiveEffect> {
        if !self.status(who).effects.iter().any(&test) {
            return Vec::new();
        }
        self.agenda.touch(who);
        let ended: Vec<_> = self.status_mut(who).effects.extract_if(.., |effect| test(effect)).collect();
        for effect in &ended {
            self.note(who, || Fact::Effect { name: effect.name(), change: EffectChange::Ended });
        }
        self.review_spells(&ended);
        self.fit_maxima(who);
        ended
    }

    /// Ends the effects that answer to `name`, and clears the flag. Returns whether there was any.
    pub fn cure(&mut self, who: Entity, name: Id) -> bool {
        let flagged = self.status(who).flags.contains(&name);
        if flagged {
            self.status_mut(who).flags.remove(&name);
            self.note(who, || Fact::Effect { name: name.title(), change: EffectChange::Ended });
        }
        !self.end_effects(who, |effect| effect.def.answers_to(name)).is_empty() || flagged
    }

    #[inline(always)]
    pub fn pass_moment(&mut self, who: Entity, moment: Moment) {
        if !self.status(who).effects.is_empty() {
            self.end_effects(who, |effect| effect.def.ends_on.contains(&moment));
        }
    }

    /// Ends the grapples of a creature that can no longer hold them, and the restraint that came with them.
    pub fn let_go(&mut self, holder: CreatureId) {
        let source = Some(holder);
        let is_own = move |effect: &ActiveEffect, id: Id| effect.def.id == id && effect.source == source;
        for who in self.roster.entities() {
            if !self.end_effects(who, |effect| is_own(effect, flags::GRAPPLED)).is_empty() {
                self.end_effects(who, |effect| is_own(effect, flags::RESTRAINED));
            }
        }
    }

    pub fn discard_spent_effects(&mut self, who: Entity) {
        self.end_effects(who, ActiveEffect::is_spent);
    }

    pub fn expire_effects(&mut self, who: Entity) {
        for effect in self.end_effects(who, |effect| effect.remaining == Some(Ticks::ZERO)) {
            self.act_out(&effect, &effect.def.expiry, who, Tags::default(), 0);
        }
    }

    /// Ends what lasted until this edge of `mover`'s turn or, with no mover, of anyone's.
    pub fn meet_deadlines(&mut self, mover: Option<CreatureId>, edge: TurnEdge) {
        let is_due = |until: &Deadline| mover.is_none_or(|mover| mover == until.who);
        for who in self.roster.entities() {
            if !self.status(who).effects.iter().any(|effect| effect.until.as_ref().is_some_and(is_due)) {
                continue;
            }
            if edge == TurnEdge::Start {
                let deadlines = self.status_mut(who).effects.iter_mut().filter_map(|effect| effect.until.as_mut());
                deadlines.filter(|until| is_due(until)).for_each(|until| until.begun = true);
            }
            self.end_effects(who, |effect| {
                effect.until.is_some_and(|until| is_due(&until) && until.begun && until.edge == edge)
            });
        }
    }

    /// Ends what waited for a turn that will not come: at a dead creature's place, or else where it was applied.
    pub fn lapse_deadlines(&mut self, passes: impl Fn(Option<Place>) -> bool) {
        for who in self.roster.entities() {
            let lapses = |effect: &&ActiveEffect| {
                effect.until.is_some_and(|until| match self.order.seat(until.who) {
                    Some(_) if self.entity(until.who).is_some_and(|mover| !self.is_dead(mover)) => false,
                    Some(seat) => passes(Some(self.order.seats[seat].place)),
                    None => passes(effect.place),
                })
            };
            let lapsed: Vec<_> = self.status(who).effects.iter().filter(lapses).map(|effect| effect.until).collect();
            self.end_effects(who, |effect| lapsed.contains(&effect.until));
        }
    }
}
