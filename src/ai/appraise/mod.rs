//! Works a creature's moves out from its actions.

mod action;

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    moves::{Move, Moves, Role},
    presence::harm_around,
    rating::{Rating, USUAL_HIT},
};
use crate::{
    data::{
        lookup::Lookup,
        schema::{ActionDef, Activation, Application, Cue, FeatureDef, Kind, Measure, Modifier, Node, Outcome},
    },
    rules::{
        access::Fight,
        creature::{Arms, Identity, Knowledge, Stats},
        repertoire,
        values::Tags,
    },
    units::{Feet, Id, known},
};

/// How many foes an area is taken to catch.
const USUAL_CATCH: f64 = 1.8;

impl Moves {
    pub fn of(fight: &Fight, who: Entity) -> Self {
        let (identity, arms, stats, knowledge) =
            (fight.identity(who), fight.arms(who), fight.stats(who), fight.knowledge(who));
        Appraiser { identity, arms, stats, knowledge, defs: fight.defs, actions: repertoire::all_of(fight, who) }
            .moves()
    }
}

struct Appraiser<'a> {
    identity: &'a Identity,
    arms: &'a Arms,
    stats: &'a Stats,
    defs: Lookup<'a>,
    actions: Vec<Arc<ActionDef>>,
    knowledge: &'a Knowledge,
}

impl Appraiser<'_> {
    fn moves(&self) -> Moves {
        let policy = |id: Id| self.defs.get(|all| &all.tactics, id);
        let policy = self.identity.tactics.and_then(policy).or(policy(known!("default"))).cloned().unwrap_or_default();
        let mut moves =
            Moves { tactics: policy.under(self.identity.conduct.as_deref().unwrap_or(&default())), ..default() };
        // What answers an event is offered when that happens, and is no move.
        let avoided = moves.tactics.avoid.clone();
        let is_a_move = |action: &ActionDef| {
            !avoided.contains(&action.id) && action.answers.is_empty() && !action.is_flavour() && !action.is_lengthy()
        };
        let common =
            repertoire::shelved(self.defs, |action| action.needs.nothing && action.activation() == Activation::Action);
        moves.common = common.filter(|action| is_a_move(action)).filter_map(|action| self.single(action)).collect();
        for action in self.actions.iter().filter(|action| is_a_move(action)) {
            let playable = match action.activation() {
                Activation::Reaction => false,
                Activation::Lair => self.identity.kind == Kind::Lair,
                _ => true,
            };
            let ways: Vec<_> = if action.sequence.is_empty() {
                self.single(action).into_iter().collect()
            } else {
                action.sequence.iter().filter_map(|way| self.sequence(action, way)).collect()
            };
            let is_own = self.knowledge.has(action.id) || self.arms.actions.iter().any(|own| own.id == action.id);
            if is_own && (ways.is_empty() || !playable) && !moves.tactics.priorities.names(action.id) {
                moves.unmodelled.push(action.title());
            } else if is_own && action.any_outcome(|outcome| matches!(outcome, Outcome::Remind(_))) {
                moves.unmodelled.push(format!("{} (in part)", action.title()));
            }
            moves.all.extend(ways.into_iter().filter(|_| playable));
        }
        moves.unmodelled.extend(self.arms.traits.iter().filter(|own| !own.is_automated()).map(|own| own.name.clone()));
        (moves.has_extras, moves.has_a_run_up) = (self.has_extras(&moves.all), self.has_a_run_up(&moves.all));
        let is_free = |own: &&Move| {
            let action = &own.action;
            (action.recharge, &action.uses) == (None, &None)
                && action.cost.is_empty()
                && action.cooldown.is_zero()
                && action.needs == default()
                && !moves.tactics.priorities.names(action.id)
        };
        let wholes: Vec<_> =
            moves.all.iter().filter(|own| !own.action.sequence.is_empty()).filter(is_free).cloned().collect();
        for own in moves.all.iter_mut().filter(|own| !moves.tactics.prefer.contains(&own.action.id)) {
            let (id, is_a_blow) = (own.action.id, own.action.attack.is_some());
            own.is_covered = wholes.iter().any(|whole| {
                let has_it = whole.opener.map_or(is_a_blow && whole.then.contains(&id), |opener| opener == id);
                has_it && whole.action.activation() == own.action.activation()
            });
        }
        let throw = |own: &Move| Move { range: own.action.range, is_missile: true, is_covered: false, ..own.clone() };
        let can_be_thrown = |own: &&Move| own.role == Role::Harm && is_swung_or_thrown(&own.action);
        moves.thrown = moves.all.iter().filter(can_be_thrown).map(throw).collect();
        let has_only_throws = |own: &&Move| {
            let is_thrown = |id: &Id| moves.thrown.iter().any(|part| part.action.id == *id);
            !own.action.sequence.is_empty() && own.then.iter().all(is_thrown)
        };
        // Where a stat block gives fewer attacks from afar, that is the shorter way.
        let volley = moves.all.iter().filter(has_only_throws).min_by_key(|own| own.then.len()).map(|own| {
            let parts = moves.thrown.iter().filter(|part| own.then.contains(&part.action.id));
            Move { range: parts.filter_map(|part| part.range).min(), ..throw(own) }
        });
        moves.thrown.extend(volley);
        let loose = |own: &Move| Some(Move { range: Some(own.action.long_range?), ..throw(own) });
        moves.long_shots = moves
            .all
            .iter()
            .chain(&moves.thrown)
            .filter(|own| own.is_missile && own.role == Role::Harm)
            .filter_map(loose)
            .collect();
        self.size_up(&mut moves);
        moves
    }

    /// What others need to know of it, and the ratings of its effects.
    fn size_up(&self, moves: &mut Moves) {
        let harmful = || moves.all.iter().filter(|own| own.role == Role::Harm);
        let usual = |own: &Move| {
            let is_scarce = own.action.recharge.is_some() || own.action.uses.is_some() || own.takes_a_slot();
            let share = if own.is_its_last() {
                0.1
            } else if is_scarce {
                0.55
            } else {
                1.0
            };
            own.value * if own.action.area.is_some() { USUAL_CATCH } else { 1.0 } * share
        };
        let best = |wanted: &dyn Fn(&Move) -> bool| harmful().filter(|own| wanted(own)).map(usual).fold(0.0, f64::max);
        let takes = |own: &Move, share: Activation| own.action.activation() == share;
        let is_far = |own: &Move| own.range > Some(Feet::new(20)) && own.action.recharge.is_none();
        let [near, far] =
            [false, true].map(|wanted| best(&|own| takes(own, Activation::Action) && is_far(own) == wanted));
        let legendary = best(&|own| matches!(own.action.takes, Some(Activation::Legendary(1))));
        let sneak = self.arms.sneak_attack.as_ref().map_or(0.0, |dice| USUAL_HIT * dice.average());
        let threat = near.max(far) + best(&|own| takes(own, Activation::Bonus)) + 2.0 * legendary + sneak;
        let is_a_strike =
            |own: &Move| own.role == Role::Harm && own.action.attack.is_some() && own.action.spell.is_none();
        let blows = moves.all.iter().enumerate().filter(|(_, own)| is_a_strike(own));
        let blows = blows.map(|(index, own)| (index, own.value / (own.then.len() + 1) as f64));
        let (weapon, strike) = blows.max_by(|one, other| one.1.total_cmp(&other.1)).unzip();
        // What only works on some is no way to fight.
        let far = best(&|own| takes(own, Activation::Action) && is_far(own) && own.action.needs.target.is_none());
        let cantrip = best(&Move::is_a_cantrip);
        let melee = best(&|own| own.is_a_blow() && !is_far(own));
        let bow = best(&|own| own.is_missile && own.range >= Some(Feet::new(60)));
        let grip = best(&Move::needs_a_grip);
        let favourite = harmful().max_by(|one, other| usual(one).total_cmp(&usual(other)));
        let damage_types = favourite.map(|own| self.damage_types(own, moves)).unwrap_or_default();
        let aimed = best(&|own| takes(own, Activation::Action) && (own.rolls_to_hit() || own.is_a_blow()));
        let blasts =
            harmful().filter_map(|own| Some((usual(own) / USUAL_CATCH, own.action.area?.extent().min(Feet::new(30)))));
        (moves.threat, moves.strike, moves.blast) =
            (threat, strike.unwrap_or(0.0), blasts.max_by(|one, other| one.0.total_cmp(&other.0)));
        moves.damage_types = damage_types;
        moves.is_ranged = far > 0.0 && (far >= near || moves.tactics.keep_away > Feet::ZERO);
        (moves.keeps_back, moves.weapon) = (
            moves.is_ranged || cantrip > if self.identity.is_player() { 0.0 } else { 0.4 * melee } || bow > 0.8 * melee,
            weapon,
        );
        (moves.grip, moves.aims) = (grip, if threat > 0.0 { (aimed / near.max(far).max(0.1)).max(0.25) } else { 1.0 });
        moves.has_a_stand_in = moves.all.iter().any(|own| own.action.has_tag(known!("replaces_attack")));
        moves.slips_away = moves.all.iter().any(Move::slips_away);
        moves.aura = harm_around(self.defs, self.features(), &[Cue::StartsTurn, Cue::EndsTurn]);
        moves.burst = harm_around(self.defs, self.features(), &[Cue::Dies]);
        // A further attack that something lends it goes only as far as its weapon, or an archer's bow.
        let shots = moves.all.iter().filter(|own| moves.keeps_back && own.is_missile && own.role == Role::Harm);
        let reach = shots.filter_map(|own| own.range).max().max(weapon.and_then(|index| moves.all[index].range));
        for own in moves.all.iter_mut().filter(|own| own.action.does == [Outcome::Attack]) {
            own.range = own.range.min(reach);
        }
        moves.heals = moves.all.iter().any(|own| own.role == Role::Heal && own.range.is_some());
        moves.swings = moves.all.iter().any(|own| own.action.swing.is_some());
        moves.casts = moves.all.iter().any(|own| own.action.spell.is_some());
        let mut left = Vec::new();
        moves
            .all
            .iter()
            .chain(&moves.common)
            .flat_map(|own| &own.action.does)
            .for_each(|outcome| effects_of(outcome, &mut left));
        left.sort_unstable();
        left.dedup();
        let defs = left.into_iter().filter_map(|id| self.defs.get(|all| &all.effects, id));
        moves.ratings = defs.map(|def| (def.id, def.clone(), Rating::of(self.defs, def))).collect();
    }

    fn has_extras(&self, moves: &[Move]) -> bool {
        let is_one =
            |own: &Move| matches!(own.action.activation(), Activation::Bonus | Activation::Free | Activation::AfterHit);
        let triggers =
            moves.iter().flat_map(|own| &own.action.triggers).chain(self.features().flat_map(|own| &own.triggers));
        let mut set_off = triggers.flat_map(|trigger| &trigger.does);
        moves.iter().any(is_one) || set_off.any(|own| own.any(|inner| *inner == Outcome::ExtraAction))
    }

    fn has_a_run_up(&self, moves: &[Move]) -> bool {
        let modifiers =
            moves.iter().flat_map(|own| &own.action.modifiers).chain(self.features().flat_map(|own| &own.modifiers));
        let needs = moves.iter().filter(|own| own.role == Role::Harm).flat_map(|own| &own.action.needs.when);
        let mut tests = modifiers.flat_map(Modifier::expressions).chain(needs);
        tests.any(|test| test.node().any(|node| matches!(node, Node::Measure(_, Measure::Moved))))
    }

    fn features(&self) -> impl Iterator<Item = &FeatureDef> {
        let feats = self.stats.feats.iter().filter_map(|id| self.defs.get(|all| &all.features, *id));
        self.arms.traits.iter().chain(feats).map(|own| &**own)
    }

    fn damage_types(&self, own: &Move, moves: &Moves) -> Vec<(Option<Id>, f64)> {
        let parts = own.then.iter().filter_map(|id| moves.find(*id)).chain([own]);
        let dice =
            parts.flat_map(|part| part.action.does.iter().flat_map(Outcome::damage).map(move |dice| (part, dice)));
        let mut shares: Vec<_> =
            dice.map(|(part, dice)| (dice.damage_type, self.average(&part.action, &dice.amount).max(0.1))).collect();
        let whole: f64 = shares.iter().map(|(_, amount)| amount).sum();
        shares.iter_mut().for_each(|(_, amount)| *amount /= whole);
        shares
    }

    fn rating(&self, effect: Id) -> Option<Rating> {
        self.defs.get(|all| &all.effects, effect).map(|def| Rating::of(self.defs, def))
    }
}

fn is_swung_or_thrown(action: &ActionDef) -> bool {
    action.long_range.is_some() && action.hit_tags().has(Tags::MELEE)
}

/// Adds the effects that an outcome can leave, those of its zone too.
fn effects_of(outcome: &Outcome, found: &mut Vec<Id>) {
    match outcome {
        Outcome::Effect(effect) | Outcome::Apply(Application { effect, .. }) => found.push(*effect),
        Outcome::Zone(zone) => {
            zone.triggers.iter().flat_map(|trigger| &trigger.does).for_each(|inner| effects_of(inner, found))
        }
        other => other.children().for_each(|inner| effects_of(inner, found)),
    }
}
