//! Every legal use of a creature's moves, each with its worth.

mod spread;

use std::cmp::Reverse;

use bevy::prelude::*;

use super::{
    aiming::Aiming,
    choice::{Approach, Choice},
    choose::PREFERRED,
    fighter::Fighter,
    footing::{Footing, NEAR},
    moves::{Concern, Move, Role},
    plan::Plan,
    planner::Planner,
    rating::USUAL_HIT,
    subdual::is_out_for_good,
    survey::Survey,
    weighing::Weighing,
    worth::{OVERKILL, Worth},
};
use crate::{
    data::schema::{Activation, Outcome, Stat, State},
    rules::{
        actions,
        attack::Prospects,
        creature::{HP, Targets, flags},
        map,
        modifiers::Scope,
        movement::MARGIN,
        triggers,
    },
    units::{Chance, Feet},
};

/// What a shot or a throw is worth to someone who would rather be in the thick of it.
const SECOND_BEST: f64 = 0.8;

/// How much more a blow is worth from where it has advantage.
const UP_CLOSE: f64 = 1.4;

/// For how many more rounds a foe who gets up again is likely to fight.
const REGROWN: f64 = 2.0;

const GREAT_SLOT: u32 = 3;

/// A part of a multiattack, and how often it comes.
struct Blow<'a, 'w> {
    part: &'w Move,
    weighing: Weighing<'a, 'w>,
    count: usize,
}

/// What one creature can do from where it stands.
pub struct Options<'a, 'w> {
    pub planner: &'a Planner<'w>,
    pub survey: &'a Survey<'w>,
    pub stride: Feet,
    /// The one foe that its targeting rule allows.
    pub only: Option<Entity>,
}

impl<'w> Options<'_, 'w> {
    /// The best first. With `each_target`, a move is there once for each creature that it could be aimed at.
    pub fn of(&self, moves: impl Iterator<Item = &'w Move>, each_target: bool) -> Vec<Choice<'w>> {
        let mut all = Vec::with_capacity(5);
        for own in moves {
            let first = all.len();
            self.add(own, &mut all);
            let prefers = self.survey.me.moves.tactics.prefer.iter().position(|id| *id == own.action.id);
            if let Some(best) =
                (first..all.len()).rev().max_by(|one, other| all[*one].plan.worth.total_cmp(&all[*other].plan.worth))
            {
                all[first..=best].rotate_right(1);
            }
            if let Some((rank, best)) = prefers.zip(all.get_mut(first)) {
                best.plan.worth = PREFERRED - rank as f64;
            }
            all.truncate(if each_target { all.len() } else { first + 1 });
        }
        all.sort_by(|one, other| other.plan.worth.total_cmp(&one.plan.worth));
        all
    }

    fn add(&self, own: &'w Move, all: &mut Vec<Choice<'w>>) {
        let (fight, me, action) = (self.planner.fight, self.survey.me.who, &*own.action);
        let blood = if action.cost.is_empty() { 0.0 } else { self.hp_cost(own) };
        if blood >= self.survey.me.hp && blood > 0.0 {
            return;
        }
        let bleeding = if blood > 0.0 { self.footing().peril(0.0, blood) * self.survey.me.price } else { 0.0 };
        let lowest = actions::slot_for(fight, me, action, None).ok().flatten();
        let grows = action.spell.as_ref().is_some_and(|spell| {
            spell.upcast_dice.is_some() || spell.upcast_targets + spell.upcast_strikes > 0 || own.zone().is_some()
        });
        let left = (1..).zip(&fight.reserves(me).slots).filter(|(_, stock)| stock.left > 0).map(|(level, _)| level);
        // In a dire fight anyone puts a great slot behind a hit.
        let is_desperate = self.survey.is_dire && action.takes == Some(Activation::AfterHit);
        let may_take = |level: &u32| self.survey.style.upcasts || (is_desperate && *level >= GREAT_SLOT);
        let best = || left.filter(may_take).max_by_key(|level| (action.upcast(Some(*level)), Reverse(*level)));
        let highest = (grows && lowest.is_some()).then(best).flatten().filter(|level| Some(*level) > lowest);
        let forms = action.choices.iter().copied().map(Some).chain(action.choices.is_empty().then_some(None));
        for form in forms {
            for slot in [Some(lowest), highest.map(Some)].into_iter().flatten() {
                let mut weighing = Weighing::new(fight, self.survey, action, slot);
                weighing.form = form;
                let (first, cost) = (all.len(), self.cost(own, slot) + bleeding);
                if action.area.is_none() && own.zone().is_none_or(|zone| zone.follows) {
                    self.add_targets(own, &weighing, all);
                } else {
                    all.extend(Aiming::new(self.planner, own, &weighing).best(self.stride));
                }
                for choice in &mut all[first..] {
                    (choice.plan.slot, choice.plan.form) = (slot.filter(|_| slot != lowest), form);
                    // What recharges is wasted by being kept.
                    let worth = choice.plan.worth * if action.recharge.is_some() { 1.1 } else { 1.0 };
                    // Damage is never too dear for someone who has nothing else, if a foe is about to strike.
                    let is_a_last_resort = choice.gain.damage > f64::from(own.takes_a_slot())
                        && (own.action.activation() == Activation::Action || self.is_all_that_tells(own, choice))
                        && (worth >= cost || !self.survey.has_a_respite(self.planner));
                    choice.plan.worth =
                        (worth - cost).max(if is_a_last_resort { 0.02 * worth / (1.0 + cost) } else { 0.0 });
                }
                all.extract_if(first.., |choice| choice.plan.worth <= 0.0 || choice.plan.worth.is_nan()).for_each(drop);
            }
        }
    }

    /// Whether it follows a hit that could do nothing by itself.
    fn is_all_that_tells(&self, own: &Move, choice: &Choice) -> bool {
        let is_proof = |foe: &Fighter| !self.survey.me.can_hurt_with(self.planner, foe, Move::is_a_blow);
        own.action.takes == Some(Activation::AfterHit) && self.survey.find(choice.plan.target).is_some_and(is_proof)
    }

    /// What it must bring to be worth what it uses up.
    fn cost(&self, own: &Move, slot: Option<u32>) -> f64 {
        let uses =
            if own.action.uses.is_some() { own.action.uses_taken() } else { (!own.action.cost.is_empty()).into() };
        // A spell that comes with uses of its own is cheaper than with a slot, and is still kept for what deserves it.
        let level = own.action.spell.as_ref().filter(|_| uses > 0).map(|spell| (0.5 * f64::from(spell.level)).max(0.9));
        let cost = slot.map(f64::from).or(level).unwrap_or(uses.into()) * self.survey.thrift;
        // The uses of a pool of healing are worth no more than the HP in them.
        if own.role == Role::Heal && own.action.spell.is_none() { cost.min(0.2 * own.value) } else { cost }
    }

    fn hp_cost(&self, own: &Move) -> f64 {
        let scope = Scope::of(self.planner.fight, self.survey.me.who);
        scope.costs_of(&own.action).find(|(what, _)| *what == HP).map_or(0.0, |(_, hp)| hp as f64)
    }

    fn footing(&self) -> Footing<'_, 'w> {
        Footing { planner: self.planner, survey: self.survey }
    }

    /// Whether it may be aimed at this creature, and if so whether it has to walk first.
    fn needs_walk(&self, own: &Move, target: &Fighter) -> Option<bool> {
        let (fight, me, action) = (self.planner.fight, self.survey.me.who, &own.action);
        let range = own.range.unwrap_or_default();
        if target.gap > range + self.stride + MARGIN {
            return None;
        }
        let is_meant = if target.is_friend {
            let limit = self.survey.me.moves.tactics.heal_below;
            let is_a_statue = |one: &Fighter| fight.status(one.who).effects.iter().any(is_out_for_good);
            let is_in_need = |one: &Fighter| {
                limit != Chance::NEVER && one.hp <= limit.ratio().to_f64() * one.max_hp && !is_a_statue(one)
            };
            // Once someone needs what heals several, the rest may as well have it.
            let is_wanted = own.role != Role::Heal
                || is_in_need(target)
                || (action.targets > Some(1) && self.survey.friends.iter().any(is_in_need));
            is_wanted && (own.concern == Concern::TheAfflicted || !is_a_statue(target))
        } else {
            self.only.is_none_or(|only| only == target.who) && !fight.is_charmed_by(me, target.who)
        };
        let is_fit = is_meant
            && !(fight.listeners.has_holds
                && target.who != me
                && fight.effective(target.who).has_flag(flags::ENCLOSED))
            && action.needs.target_flags.iter().all(|flag| fight.effective(target.who).has_flag(*flag))
            // What needs a grappled foe needs one in its own grip.
            && (!action.needs.target_flags.contains(&flags::GRAPPLED) || Scope::of(fight, me).is(target.who, State::Held))
            && Scope::of(fight, me).about(target.who).allows(&action.needs.target)
            && Scope::of(fight, me).about(target.who).allows(&action.deserves)
            && !triggers::would_be_stopped(fight, me, action, Some(target.who));
        let reaches = |stride: Feet| match own.range {
            // Only at the very edge can a rounded gap mislead.
            Some(_) if action.swing.is_none() && target.gap < range + stride - MARGIN => {
                stride > Feet::ZERO || map::is_exposed(fight, me, target.who)
            }
            _ => target.gap <= range + stride + MARGIN && self.planner.can_reach(me, own, target.who, stride),
        };
        if !is_fit {
            None
        } else if reaches(Feet::ZERO) {
            (!action.sequence.is_empty() || actions::check_target(fight, me, action, target.who).is_ok())
                .then_some(false)
        } else {
            // Whoever it holds comes along, and gets no nearer.
            let is_held = || fight.listeners.has_holds && Scope::of(fight, me).is(target.who, State::Held);
            (self.stride > Feet::ZERO && reaches(self.stride) && !is_held()).then_some(true)
        }
    }

    fn add_targets(&self, own: &'w Move, weighing: &Weighing<'_, 'w>, all: &mut Vec<Choice<'w>>) {
        let (fight, survey, first) = (self.planner.fight, self.survey, all.len());
        let (foes, friends) = match own.role {
            _ if own.range.is_none() || own.is_for_itself => (&[][..], &survey.friends[..1.min(survey.friends.len())]),
            Role::Harm | Role::Hex(_) => (&survey.foes[..], &[][..]),
            _ if own.action.takes == Some(Activation::AfterHit) => (&survey.foes[..], &[][..]),
            _ if own.is_kind && !own.is_two_edged => (&[][..], &survey.friends[..]),
            _ => (&survey.foes[..], &survey.friends[..]),
        };
        if own.opener.is_some_and(|id| fight.reserves(survey.me.who).spent.contains_key(&id)) {
            return;
        }
        let (mut blows, mut swept) = (Vec::new(), 0.0);
        for run in own.then.chunk_by(PartialEq::eq).filter(|_| !own.action.sequence.is_empty()) {
            let (Some(part), count) = (survey.me.moves.part_of(own, run[0]), run.len()) else { continue };
            if !self.planner.is_ready(survey.me.who, part) {
                continue;
            } else if part.action.area.is_some() {
                // It catches its area whoever the blows are for.
                swept +=
                    count as f64 * self.of([part].into_iter(), false).pop().map_or(0.0, |choice| choice.plan.worth);
            } else {
                blows.push(Blow { part, weighing: Weighing::new(fight, survey, &part.action, None), count });
            }
        }
        let longest =
            blows.iter().map(|blow| blow.part).max_by_key(|part| part.range).filter(|part| part.range > own.range);
        let (mut minded, mut farthest) = (0, Feet::ZERO);
        for target in foes.iter().chain(friends) {
            let status = || fight.status(target.who);
            // A shot has no reason to prefer one of two who are as far off.
            let is_as_near = || own.range > Some(NEAR) && target.gap == farthest && fight.rules.map;
            let stands_out = || 2.0 * target.hp <= target.max_hp || status().concentration.is_some() || is_as_near();
            if (own.role == Role::Harm && minded >= survey.style.attention && !stands_out())
                || (own.concern == Concern::TheAfflicted && !target.is_down && status().effects.is_empty())
            {
                continue;
            }
            let whole = self.needs_walk(own, target);
            // The longer of its blows may reach where the others do not, or with no walk.
            let partly =
                longest.filter(|_| whole != Some(false)).and_then(|part| Some((part, self.needs_walk(part, target)?)));
            let ways = [whole.map(|walks| (own, walks)), partly.filter(|(_, walks)| whole.is_none() || !walks)];
            let mut is_minded = false;
            for (nearest, walks) in ways.into_iter().flatten() {
                let walk = walks.then(|| nearest.range.unwrap_or_default());
                let choice = self.on_one(own, weighing, (&blows, swept), target, walk);
                is_minded |= choice.plan.worth > 0.001 && own.action.targets.is_none();
                all.push(choice);
            }
            if is_minded && self.is_better_beside(own, target) {
                let mut choice = self.on_one(own, weighing, (&blows, swept), target, Some(Feet::SQUARE));
                choice.plan.worth *= UP_CLOSE;
                all.push(choice);
            }
            if is_minded && minded < survey.style.attention {
                (minded, farthest) = (minded + 1, target.gap);
            }
        }
        self.widen(own, weighing, &mut all[first..]);
        self.share_out(own, weighing, &blows, &mut all[first..]);
        all.extend(survey.regrowing.iter().filter_map(|foe| self.on_the_fallen(own, weighing, foe)));
        if own.action.does.iter().any(|outcome| matches!(outcome, Outcome::Revive(_))) {
            let is_ours = |dead: &Entity| fight.is_dead(*dead) && fight.are_friends(survey.me.who, *dead);
            let dead = fight.roster.entities().filter(is_ours);
            for dead in dead.filter(|dead| self.planner.can_reach(survey.me.who, own, *dead, self.stride)) {
                let walks = !self.planner.can_reach(survey.me.who, own, dead, Feet::ZERO);
                let plan = Plan::at(own, dead, weighing.revival(dead));
                let walk = walks.then(|| Approach { target: dead, range: own.range.unwrap_or_default(), toll: 0.0 });
                all.push(Choice {
                    plan,
                    walk,
                    gain: Worth { healing: 1.0, ..default() },
                    chance: None,
                    caught: Targets::from_slice(&[dead]),
                });
            }
        }
    }

    /// Whether a blow with a long reach would gain by a step nearer, as against someone who lies on the ground.
    fn is_better_beside(&self, own: &Move, target: &Fighter) -> bool {
        let (fight, me) = (self.planner.fight, &self.survey.me);
        let gains = |weapon| Prospects::of(fight, me.who, weapon).gains_beside(fight, weapon, target.who);
        fight.effective(target.who).modifies.has(Stat::Attacked)
            && (own.range > Some(Feet::SQUARE) && !own.is_missile && own.is_a_blow())
            && (target.gap > Feet::SQUARE && target.gap <= self.stride + Feet::SQUARE)
            && me.moves.best_weapon().is_some_and(gains)
    }

    /// A move on one creature, after a walk to within `walk` of it. `swept` is the worth of the areas among its parts.
    fn on_one(
        &self,
        own: &'w Move,
        weighing: &Weighing,
        (blows, swept): (&[Blow], f64),
        target: &Fighter,
        walk: Option<Feet>,
    ) -> Choice<'w> {
        let (survey, footing) = (self.survey, self.footing());
        let (mut gain, lands) = self.routine(own, weighing, blows, target, walk);
        if gain.damage == 0.0 && own.is_a_blow() && !own.is_missile && !target.is_friend {
            gain += self.after_a_hit(target).times(lands);
        }
        // Blows that are left over when it falls go to another.
        let has_others = own.is_taken_in_parts() && survey.foes.len() > 1;
        let spare = if has_others { (gain.damage - target.hp).max(0.0) } else { 0.0 };
        let is_frail = survey.me.moves.casts && survey.me.hp < 2.0 * target.threat;
        // Whoever gets to a foe ahead of sturdier friends draws its blows.
        let daring = match !target.is_friend && walk.is_some_and(|range| range <= Feet::new(10)) {
            true if survey.me.moves.is_ranged && footing.may_join_in(target) => {
                (0.3 * target.threat).min(0.8 * gain.damage * target.price)
            }
            true if survey.me.moves.is_ranged || (survey.me.moves.keeps_back && (own.is_a_cantrip() || is_frail)) => {
                target.threat
            }
            // The way back would take its next turn.
            true if footing.would_desert(target) => 0.8 * gain.damage * target.price,
            true if footing.would_be_alone(target.who)
                || (survey.me.moves.keeps_back && footing.would_be_first(target.who)) =>
            {
                (0.3 * target.threat).min(0.8 * gain.damage * target.price)
            }
            true if survey.me.moves.keeps_back && survey.me.moves.casts => {
                (0.1 * footing.jitters() * target.threat).min(0.8 * gain.damage * target.price)
            }
            _ => 0.0,
        };
        let walk = walk.map(|range| Approach { target: target.who, range, toll: footing.toll(target, range) + daring });
        let liking = if own.is_missile { self.liking_for_a_shot(target, walk) } else { 1.0 };
        let worth = liking * (weighing.total(&gain, target) + gain.once + 0.5 * spare) + swept;
        let is_close = own.is_a_blow() && own.range <= Some(Feet::SQUARE);
        let hits = (own.then.len() + usize::from(own.action.sequence.is_empty())) as f64 * USUAL_HIT;
        // A fighter with nothing else for its action strikes all the same.
        let most = if own.action.activation() == Activation::Action { 0.95 * worth.max(0.0) } else { f64::INFINITY };
        let backlash = if is_close { footing.backlash(target, hits).min(most) } else { 0.0 };
        let is_a_rush = gain.damage == 0.0 && !target.is_friend && own.only_walks();
        let toll = if is_a_rush { footing.toll(target, Feet::SQUARE) } else { walk.map_or(0.0, |walk| walk.toll) };
        let worth = worth - backlash - toll;
        // Even a blow that does next to nothing beats standing idle.
        let can_strike = || gain.damage > 0.0 || blows.iter().any(|blow| self.needs_walk(blow.part, target).is_some());
        let is_at_hand =
            own.role == Role::Harm && if blows.is_empty() { own.is_simple } else { can_strike() } && walk.is_none();
        let worth = if is_at_hand && gain.damage >= 0.0 && !target.can_wait { worth.max(0.001) } else { worth };
        let gain = gain.up_to(OVERKILL * target.hp);
        let (chance, caught) = (own.action.attack.map(|_| lands), Targets::from_slice(&[target.who]));
        Choice { plan: Plan::at(own, target.who, worth), walk, gain, chance, caught }
    }

    /// How much of its worth a shot keeps, from where it would be let go.
    fn liking_for_a_shot(&self, target: &Fighter, walk: Option<Approach>) -> f64 {
        let (me, footing) = (&self.survey.me, self.footing());
        let from = walk.map_or(me.place.spot, |walk| me.place.spot.towards(target.place.spot, target.gap - walk.range));
        if footing.is_crowded_at(from) || (!me.moves.keeps_back && footing.is_engaged()) {
            SECOND_BEST * 0.5
        } else if me.moves.keeps_back {
            1.0
        } else {
            SECOND_BEST
        }
    }

    /// A move that would keep a fallen foe from getting up.
    fn on_the_fallen(&self, own: &'w Move, weighing: &Weighing, foe: &Fighter) -> Option<Choice<'w>> {
        let walks = weighing.stops_regeneration(foe).then(|| self.needs_walk(own, foe))??;
        let (gain, range) = (weighing.against(&Fighter { hp: 1.0, ..*foe }).0, own.range.unwrap_or_default());
        let walk = walks.then(|| Approach { target: foe.who, range, toll: self.footing().toll(foe, range) });
        let worth =
            gain.lands * (self.survey.me.threat + REGROWN * foe.moves.threat) - walk.map_or(0.0, |walk| walk.toll);
        // Any harm will do, so a slot is for when it has nothing else.
        let worth = if own.takes_a_slot() { 0.5 * worth } else { worth };
        let gain = Worth { damage: gain.lands, lands: gain.lands, ..default() };
        Some(Choice {
            plan: Plan::at(own, foe.who, worth),
            walk,
            gain,
            chance: None,
            caught: Targets::from_slice(&[foe.who]),
        })
    }

    /// The most damage that it could follow a hit with, such as a smite.
    fn after_a_hit(&self, foe: &Fighter) -> Worth {
        let (planner, me) = (self.planner, &self.survey.me);
        let smites = me.moves.all.iter().filter(|own| {
            (own.role, own.action.takes) == (Role::Harm, Some(Activation::AfterHit))
                && planner.can_afford(me.who, &own.action)
        });
        let each = smites.map(|own| Weighing::new(planner.fight, self.survey, &own.action, None).against(foe).0);
        each.max_by(|one, other| one.damage.total_cmp(&other.damage)).unwrap_or_default()
    }

    /// An action with all the attacks that come with it, on one creature.
    fn routine(
        &self,
        own: &Move,
        weighing: &Weighing,
        blows: &[Blow],
        target: &Fighter,
        walk: Option<Feet>,
    ) -> (Worth, f64) {
        if own.action.sequence.is_empty() {
            let (gain, lands) = weighing.against(target);
            return (gain.blows(own.then.len() + 1), lands);
        }
        let reaches = |Blow { part, .. }: &&Blow| {
            self.needs_walk(part, target).is_some_and(|walks| !walks || (walk.is_some() && part.range >= walk))
        };
        let mut sum = Worth::default();
        for Blow { weighing, count, .. } in blows.iter().filter(reaches) {
            sum += weighing.against(target).0.blows(*count);
        }
        (sum, 1.0)
    }
}
