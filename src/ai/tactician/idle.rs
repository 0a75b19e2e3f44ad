//! What it does with an action for which none of its own moves has a good use.

use super::{FEEBLE, Tactician};
use crate::{
    ai::{
        choice::Choice,
        concentration,
        fighter::Fighter,
        footing::Footing,
        moves::{Move, Role},
        plan::Plan,
        presence::needs_a_blow,
        subdual::is_an_exile,
    },
    data::schema::{DamageDice, FeatureDef, Outcome},
    rules::{access::Resolver, agenda::Mode, creature::flags, journal::Fact},
    units::{Chance, Feet},
};

/// A friend within this can be counted on to join in.
const NEARBY: Feet = Feet::new(20);

/// After this round, a spell that brings no harm of its own is no longer counted on to turn a fight.
const TRIAL: u32 = 4;

impl<'w> Tactician<'_, 'w> {
    /// Returns whether there may be more to do. `feeble` are the choices that were not worth taking.
    pub(super) fn make_do(
        &self,
        resolver: &mut Resolver,
        footing: &Footing<'_, 'w>,
        feeble: Vec<Choice<'w>>,
        stride: Feet,
    ) -> bool {
        let me = &self.survey.me;
        if let Some(choice) = self.search() {
            return self.take(resolver, &choice, false);
        } else if self.drop_spell_if(resolver, concentration::puts_the_fight_off) {
            return true;
        } else if footing.go_to_the_dying(resolver, stride) {
            return false;
        } else if self.is_hopeless(resolver) {
            if !self.planner.effective(me.who).has_flag(flags::DISENGAGED) {
                resolver.note(me.who, || Fact::Said("can hurt no foe, and gives up.".into()));
            }
            return self.planner.flee(resolver, me.who, me.moves);
        } else if stride > Feet::ZERO && footing.close_in(resolver, self.only, stride) {
            return true;
        } else if !self.survey.foes.is_empty() && self.survey.foes.iter().all(|foe| foe.is_driven_off) {
            resolver.note(me.who, || Fact::Said("lets them run.".into()));
        } else if let Some(choice) = self.last_resort(feeble) {
            return self.take(resolver, &choice, false);
        }
        footing.step_away(resolver, stride);
        false
    }

    /// Its way of looking for its foes, if they all hide.
    pub(super) fn search(&self) -> Option<Choice<'w>> {
        let me = Some(&self.survey.me).filter(|_| self.survey.has_lost_its_foes)?;
        let own = self.ready(&me.moves.common, false, Move::searches).next()?;
        Some(Choice::of(Plan::at(own, me.who, 0.0)))
    }

    /// Whether it can be hurt by foes whom nobody on its side can hurt. At a table, giving up is for people to decide.
    fn is_hopeless(&self, resolver: &Resolver) -> bool {
        let (planner, me) = (self.planner, &self.survey.me);
        let side = planner.sides.friends(planner.identity(me.who).side());
        let minds_them_all =
            || side.iter().all(|friend| planner.is_dead(*friend) || self.survey.find(*friend).is_some());
        resolver.agenda.is_played_by(Mode::Everyone)
            && planner.order.round > 1
            && me.moves.can_harm()
            && planner.can_run(me.who)
            && !me.moves.tactics.hold_ground
            && me.moves.tactics.morale != Some(Chance::NEVER)
            && !self.survey.friends.iter().any(|friend| !friend.is_down && self.may_turn_the_fight(friend))
            && minds_them_all()
            && self.survey.foes.iter().any(|foe| foe.can_hurt(planner, me))
    }

    /// In doubt it may, since a side that gives up too soon makes a forecast wrong.
    fn may_turn_the_fight(&self, friend: &Fighter) -> bool {
        let planner = self.planner;
        let foes = || planner.sides.foes(planner.identity(friend.who).side());
        if planner.status(friend.who).effects.iter().any(is_an_exile) {
            return false;
        }
        let brings_harm = |own: &Move| {
            let enchants = |id| {
                friend.moves.effect(planner.defs, id).is_some_and(|def| friend.moves.rating(planner.defs, def).enchants)
            };
            own.summons() || own.zone().is_some() || matches!(own.role, Role::Boon(id) if enchants(id))
        };
        let is_at_hand = |own: &&Move| planner.can_count_on(friend.who, own);
        let may_help = |own: &Move| match own.role {
            Role::Harm => foes().any(|foe| planner.gets_through(friend.who, &own.action, foe)),
            Role::Other | Role::Hex(_) | Role::Boon(_) => {
                own.takes_a_slot() && (planner.order.round <= TRIAL || brings_harm(own))
            }
            Role::Heal => own.range.is_some() && self.survey.friends.iter().any(|other| other.is_down),
            Role::Cure(_) | Role::Surge => false,
        };
        let adds_damage = |rules: &FeatureDef| {
            let is_typed = |added: &DamageDice| added.damage_type.is_some();
            let deals = |outcome: &Outcome| matches!(outcome, Outcome::AddDamage(_)) || !outcome.damage().is_empty();
            rules.modifiers.iter().any(|modifier| modifier.add.as_ref().is_some_and(is_typed))
                || rules.triggers.iter().flat_map(|trigger| &trigger.does).any(|outcome| outcome.any(deals))
        };
        // What a player with no attacks on record can do is unknown.
        (!friend.moves.can_harm() && planner.identity(friend.who).is_player())
            || friend.moves.all.iter().filter(is_at_hand).any(may_help)
            || planner.effective(friend.who).holdings.iter().any(|holding| adds_damage(&holding.def))
            || planner.zones.0.iter().any(|zone| zone.holding.giver == Some(planner.id(friend.who)))
    }

    /// What it has put off for the sake of a walk, or the better of what anyone can do and its first feeble choice.
    fn last_resort(&self, own: Vec<Choice<'w>>) -> Option<Choice<'w>> {
        let is_a_swing = |choice: &Choice| choice.walk.is_none() && choice.plan.chosen.is_a_blow();
        if own.iter().any(is_a_swing) && needs_a_blow(self.planner, self.survey.me.who) {
            return own.into_iter().find(is_a_swing);
        }
        let feeble = own.into_iter().find(|choice| choice.walk.is_none() || choice.plan.worth > FEEBLE);
        // A fight in which everyone only dodges would never end.
        let is_due = |own: &Choice| own.gain.damage > 0.0 && self.planner.order.round > 3;
        if feeble.as_ref().is_some_and(|own| own.plan.worth > FEEBLE || is_due(own)) {
            return feeble;
        }
        let me = &self.survey.me;
        let long_shots = self.options(Feet::ZERO).of(self.ready(&me.moves.long_shots, false, |_| true), false);
        if let Some(shot) = long_shots.into_iter().find(|shot| shot.gain.damage > 0.0 && shot.plan.worth > FEEBLE) {
            return Some(shot);
        }
        let wrestles = |own: &Move| own.action.any_outcome(|outcome| matches!(outcome, Outcome::Contest(_)));
        let suits = |own: &Move| {
            (self.survey.is_clever || own.range.is_none())
                && if me.moves.keeps_back { !wrestles(own) } else { !own.hides }
        };
        let common = self.options(Feet::ZERO).of(self.ready(&me.moves.common, false, suits), false);
        // Whatever it does to a foe that way is for a friend to make use of.
        let is_for_a_friend = |foe: &Fighter| {
            let mut others = self.survey.friends.iter().skip(1).filter(|friend| self.planner.can_act(friend.who));
            others.any(|friend| {
                let gap_to = |foe: &Fighter| friend.place.gap(self.planner.rules, foe.place);
                let is_its_foe = || self.survey.foes.iter().all(|other| gap_to(foe) <= gap_to(other).max(NEARBY));
                (friend.moves.is_ranged || friend.gap <= NEARBY)
                    && friend.moves.aims > 0.5
                    && friend.moves.best_cantrip().filter(|_| friend.moves.keeps_back).is_none_or(Move::rolls_to_hit)
                    && is_its_foe()
                    && friend.can_hurt_with(self.planner, foe, Move::rolls_to_hit)
            })
        };
        let is_of_use =
            |choice: &Choice| self.survey.foes.iter().all(|foe| foe.who != choice.plan.target || is_for_a_friend(foe));
        common
            .into_iter()
            .find(is_of_use)
            .into_iter()
            .chain(feeble)
            .max_by(|one, other| one.plan.worth.total_cmp(&other.plan.worth))
    }
}
