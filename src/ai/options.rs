//! Every legal use of a creature's moves, each with its worth.

use std::cell::OnceCell;

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    choose::{PREFERRED, Plan, Planner, caught_without_a_map},
    footing::Footing,
    moves::{Move, Role},
    survey::{Fighter, Survey},
    worth::{Weighing, Worth},
};
use crate::{
    data::schema::{Activation, Area, Outcome, Outline, ZoneDef},
    rules::{
        actions,
        creature::{Targets, flags},
        map::{self, Blast, Body},
        modifiers::Scope,
        movement, outcomes,
    },
    units::{Chance, Feet, Point, Ratio},
};

/// An area is tried on this many of the nearest foes.
const AIMS: usize = 6;

/// One thing that a creature could do.
pub struct Choice<'w> {
    pub plan: Plan<'w>,
    /// Whom it has to walk up to first, and how near.
    pub walk: Option<(Entity, Feet)>,
    /// Summed over all whom it reaches.
    pub gain: Worth,
    /// That an attack hits.
    pub chance: Option<f64>,
    pub caught: Targets,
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
        let mut all = Vec::new();
        for own in moves {
            let first = all.len();
            self.add(own, &mut all);
            let prefers = self.survey.me.moves.tactics.prefer.iter().position(|id| *id == own.action.id);
            all[first..].sort_by(|one, other| other.plan.worth.total_cmp(&one.plan.worth));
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
        let lowest = actions::slot_for(fight, me, action, None).ok().flatten();
        let grows = action.spell.as_ref().is_some_and(|spell| {
            spell.upcast_dice.is_some() || spell.upcast_targets + spell.upcast_strikes > 0 || own.zone().is_some()
        });
        let left = (1..).zip(&fight.reserves(me).slots).filter(|(_, stock)| stock.left > 0).map(|(level, _)| level);
        let highest = left.last().filter(|_| grows && self.survey.style.upcasts && lowest.is_some());
        let forms = action.choices.iter().copied().map(Some).chain(action.choices.is_empty().then_some(None));
        for form in forms {
            for slot in [Some(lowest), highest.filter(|level| Some(*level) != lowest).map(Some)].into_iter().flatten() {
                let mut weighing = Weighing::new(fight, self.survey, action, slot);
                weighing.form = form;
                let (first, cost) = (all.len(), self.cost(own, slot));
                match (action.area, own.zone().filter(|zone| !zone.follows)) {
                    (None, None) => self.add_targets(own, &weighing, all),
                    (area, zone) => all.extend(self.best_area(own, &weighing, area, zone)),
                }
                for choice in &mut all[first..] {
                    (choice.plan.slot, choice.plan.form) = (slot.filter(|_| slot != lowest), form);
                    let worth = choice.plan.worth * if action.recharge.is_some() { 0.85 } else { 1.0 };
                    // Damage is never too dear for someone who has nothing else.
                    choice.plan.worth = (worth - cost).max(
                        if choice.gain.damage > 0.0 && own.action.activation() == Activation::Action {
                            0.02 * worth
                        } else {
                            0.0
                        },
                    );
                }
                all.retain(|choice| choice.plan.worth > 0.0);
            }
        }
    }

    /// What it must bring to be worth what it uses up.
    fn cost(&self, own: &Move, slot: Option<u32>) -> f64 {
        let is_nearly_won = self.survey.horizon < 1.0;
        let levels = slot.map_or(f64::from(own.action.uses.is_some() || !own.action.cost.is_empty()), f64::from);
        levels * self.survey.style.thrift * if is_nearly_won { 2.0 } else { 1.0 }
    }

    /// What it loses by walking up to a creature: the blows of those whom it leaves, and harmful ground.
    fn toll(&self, to: Entity) -> f64 {
        let (fight, me) = (self.planner.fight, &self.survey.me);
        let line = crate::units::Segment::new(fight.spot(me.who), fight.spot(to));
        let crosses = |zone: &&crate::rules::agenda::Zone| {
            map::harms(fight, zone, me.who)
                && map::outline_of(fight, zone).meets(line)
                && !map::zone_holds(fight, zone, Body::of(fight, me.who))
        };
        let hazards = fight.zones.0.iter().filter(crosses).count() as f64;
        // The one whom it is closing with is not left. A free blow also costs it the hold that it had on the others.
        let holds = |foe: &&Fighter| movement::threat_of(fight, foe.who, me.who).is_some_and(|reach| foe.gap <= reach);
        let kept = self.survey.find(to).filter(holds).map_or(0.0, |foe| foe.moves.strike);
        (2.0 * (self.survey.parting_blows(self.planner) - kept).max(0.0) + hazards * (0.3 * me.hp).min(12.0)) * me.price
            + 0.01 * line.length().to_f64()
    }

    /// Whether it may be aimed at this creature, and if so whether it has to walk first.
    fn needs_walk(&self, own: &Move, target: &Fighter) -> Option<bool> {
        let (fight, me, action) = (self.planner.fight, self.survey.me.who, &own.action);
        let is_meant = if target.is_friend {
            let limit = self.survey.me.moves.tactics.heal_below;
            own.role != Role::Heal || (limit != Chance::NEVER && target.hp <= limit.ratio().to_f64() * target.max_hp)
        } else {
            self.only.is_none_or(|only| only == target.who)
                && !fight.givers_of(me, flags::CHARMED).any(|charmer| charmer == target.who)
        };
        let is_fit = is_meant
            && action.needs.target_flags.iter().all(|flag| fight.effective(target.who).has_flag(*flag))
            && Scope::of(fight, me).about(target.who).allows(&action.needs.target);
        let is_feared = || fight.givers_of(me, flags::FRIGHTENED).any(|feared| feared == target.who);
        if !is_fit {
            None
        } else if self.planner.can_reach(me, own, target.who, Feet::ZERO) {
            actions::check_target(fight, me, action, target.who)
                .is_ok()
                .then_some(false)
                .or((!action.sequence.is_empty()).then_some(false))
        } else {
            (self.stride > Feet::ZERO && self.planner.can_reach(me, own, target.who, self.stride) && !is_feared())
                .then_some(true)
        }
    }

    fn add_targets(&self, own: &'w Move, weighing: &Weighing<'_, 'w>, all: &mut Vec<Choice<'w>>) {
        let (fight, survey, first) = (self.planner.fight, self.survey, all.len());
        let (foes, friends) = match own.role {
            _ if own.range.is_none() || own.is_for_itself => (&[][..], &survey.friends[..1.min(survey.friends.len())]),
            Role::Harm | Role::Hex(_) => (&survey.foes[..], &[][..]),
            Role::Heal => (&[][..], &survey.friends[..]),
            _ => (&survey.foes[..], &survey.friends[..]),
        };
        // The parts of a routine that catch an area do so whoever its blows are for.
        let parts = || own.then.iter().filter_map(|id| survey.me.moves.find(*id));
        let sweeping = parts().filter(|part| !own.action.sequence.is_empty() && part.action.area.is_some());
        let swept: f64 =
            sweeping.filter_map(|part| self.of([part].into_iter(), false).pop()).map(|choice| choice.plan.worth).sum();
        if own.opener.is_some_and(|id| fight.reserves(survey.me.who).spent.contains_key(&id)) {
            return;
        }
        for target in foes.iter().chain(friends) {
            let Some(walks) = self.needs_walk(own, target) else { continue };
            let (mut gain, lands) = self.routine(own, weighing, target);
            // Blows that are left over when it falls go to another.
            let spare =
                if own.then.is_empty() || survey.foes.len() < 2 { 0.0 } else { (gain.damage - target.hp).max(0.0) };
            let footing = Footing { planner: self.planner, survey };
            // Whoever gets to a foe ahead of sturdier friends draws its blows.
            let is_rash =
                walks && !target.is_friend && own.range <= Some(Feet::new(10)) && footing.would_be_alone(target.who);
            let toll = if walks { self.toll(target.who) } else { 0.0 }
                + if is_rash { (0.3 * target.threat).min(0.8 * gain.damage * target.price) } else { 0.0 };
            let worth = weighing.total(&gain, target) + gain.once + 0.5 * spare + swept - toll;
            // Even a blow that does next to nothing beats standing idle.
            let worth = if own.role == Role::Harm && own.is_simple && !walks && gain.damage >= 0.0 {
                worth.max(0.001)
            } else {
                worth
            };
            gain.damage = gain.damage.min(target.hp);
            all.push(Choice {
                plan: Plan::at(own, target.who, worth),
                walk: walks.then(|| (target.who, own.range.unwrap_or_default())),
                gain,
                chance: own.action.attack.map(|_| lands),
                caught: Targets::from_slice(&[target.who]),
            });
        }
        self.widen(own, weighing, &mut all[first..]);
        if own.action.does.iter().any(|outcome| matches!(outcome, Outcome::Revive(_))) {
            let is_ours = |dead: &Entity| fight.is_dead(*dead) && fight.are_friends(survey.me.who, *dead);
            let dead = fight.roster.entities().filter(is_ours);
            for dead in dead.filter(|dead| self.planner.can_reach(survey.me.who, own, *dead, self.stride)) {
                let walks = !self.planner.can_reach(survey.me.who, own, dead, Feet::ZERO);
                let (plan, walk) =
                    (Plan::at(own, dead, weighing.revival(dead)), walks.then(|| (dead, own.range.unwrap_or_default())));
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

    /// An action with all the attacks that come with it, on one creature.
    fn routine(&self, own: &Move, weighing: &Weighing<'_, 'w>, target: &Fighter) -> (Worth, f64) {
        if own.action.sequence.is_empty() {
            let (gain, lands) = weighing.against(target);
            return (Worth { damage: gain.damage * (own.then.len() + 1) as f64, ..gain }, lands);
        }
        let mut sum = Worth::default();
        for run in own.then.chunk_by(PartialEq::eq) {
            let Some(part) = self.survey.me.moves.find(run[0]).filter(|part| part.action.area.is_none()) else {
                continue;
            };
            let (gain, _) = Weighing::new(self.planner.fight, self.survey, &part.action, None).against(target);
            let is_open = self.planner.is_ready(self.survey.me.who, part) && self.needs_walk(part, target).is_some();
            sum += Worth { damage: gain.damage * run.len() as f64, ..gain }.times(f64::from(is_open));
        }
        (sum, 1.0)
    }

    /// Gives the best of these the next best as further targets, as far as the action allows.
    fn widen(&self, own: &Move, weighing: &Weighing, choices: &mut [Choice<'w>]) {
        let (fight, me) = (self.planner.fight, self.survey.me.who);
        let limit = actions::target_limit(fight, me, &own.action, weighing.slot) as usize;
        // Darts and rays do most when they all go for one.
        if limit < 2 || !own.action.sequence.is_empty() || actions::strikes(fight, me, &own.action, weighing.slot) > 1 {
            return;
        }
        choices.sort_by(|one, other| other.plan.worth.total_cmp(&one.plan.worth));
        // Those who are in reach now may not be after a walk.
        let Some((best, rest)) = choices.split_first_mut().filter(|(best, _)| best.walk.is_none()) else { return };
        for more in rest.iter().filter(|more| more.walk.is_none() && more.plan.worth > more.gain.once).take(limit - 1) {
            best.plan.worth += more.plan.worth - more.gain.once;
            best.gain += more.gain;
            best.caught.push(more.plan.target);
        }
        best.plan.others = Some(best.caught.clone());
    }

    /// The best place for an area or a zone, from where it stands or after a walk towards a foe.
    fn best_area(
        &self,
        own: &'w Move,
        weighing: &Weighing<'_, 'w>,
        area: Option<Area>,
        zone: Option<&ZoneDef>,
    ) -> Option<Choice<'w>> {
        let (fight, survey, action) = (self.planner.fight, self.survey, &*own.action);
        let (me, tactics) = (survey.me.who, &survey.me.moves.tactics);
        let weigh = |one: &Fighter<'w>| {
            let gain = weighing.against(one).0;
            let worth = weighing.total(&gain, one);
            (one.who, one.is_friend, gain, if one.is_friend && tactics.reckless { worth.max(0.0) } else { worth })
        };
        // Only those whom some aim catches are weighed.
        let weighed: SmallVec<[_; 16]> = survey.everyone().map(|one| (one, OnceCell::new())).collect();
        let each = |wanted: &dyn Fn(&Fighter) -> bool| -> SmallVec<[_; 8]> {
            weighed.iter().filter(|(one, _)| wanted(one)).map(|(one, known)| known.get_or_init(|| weigh(one))).collect()
        };
        // Friends who fight hand to hand would have to follow their foes into a zone.
        let follows = |one: &Fighter| zone.is_some() && one.is_friend && !one.is_down && !one.moves.is_ranged;
        let followed: f64 = each(&follows).iter().map(|own| 0.3 * own.3.min(0.0)).sum();
        let wanted = if zone.is_some() { 0 } else { (tactics.area_foes as usize).min(survey.foes.len()).max(1) };
        let appraise = |catches: &dyn Fn(Entity) -> bool| {
            let hostile: SmallVec<[Entity; 8]> =
                survey.foes.iter().map(|foe| foe.who).filter(|foe| catches(*foe)).collect();
            if hostile.len() < wanted {
                return None;
            }
            let (mut gain, mut worth, mut caught, mut foes) = (Worth::default(), followed, Targets::new(), 0);
            let is_caught = |one: &Fighter| if one.is_friend { catches(one.who) } else { hostile.contains(&one.who) };
            for (who, is_friend, own_gain, own_worth) in each(&is_caught) {
                gain += Worth { once: 0.0, ..own_gain.times(f64::from(!is_friend || *own_worth > 0.0)) };
                gain.once = own_gain.once;
                (worth, foes) = (worth + own_worth, foes + usize::from(!is_friend && *own_worth > 0.0));
                caught.push(*who);
            }
            let plan = Plan { others: Some(Targets::new()), ..Plan::at(own, me, worth + gain.once) };
            (foes >= wanted).then_some(Choice { plan, walk: None, gain, chance: None, caught })
        };
        if !fight.rules.map {
            let most = caught_without_a_map(area.map(Area::extent).or(zone.map(ZoneDef::extent))?);
            let choice = appraise(&|who| survey.foes.iter().take(most).any(|foe| foe.who == who))?;
            return Some(Choice { plan: Plan { others: Some(choice.caught.clone()), ..choice.plan }, ..choice });
        }
        let mut best: Option<Choice> = None;
        for (from, walk) in self.stands(own, area) {
            let (body, toll) = (Body::standing(fight, me, from), walk.map_or(0.0, |(foe, _)| self.toll(foe) + 0.5));
            for aim in self.aims(
                own,
                from,
                area.map_or_else(
                    || zone.map_or(Feet::ZERO, |zone| zone.cube.map_or(zone.radius, |side| Feet(side.0 * Ratio::HALF))),
                    Area::extent,
                ),
            ) {
                let found = match (area, zone) {
                    (Some(area), _) => {
                        let blast = Blast::new(fight, body, action, area, aim, map::height_aimed_at(fight, aim));
                        appraise(&|who| blast.catches(fight, me, action, who))
                    }
                    (None, zone) => {
                        let (zone, spot) = (zone?, map::landing_spot(fight, body, aim));
                        let outline =
                            outcomes::shape_of(zone, from, spot).unwrap_or(Outline::Sphere(spot, zone.radius));
                        appraise(&|who| Body::of(fight, who).centres().any(|centre| outline.holds(centre, Feet::ZERO)))
                    }
                };
                if let Some(found) =
                    found.filter(|found| best.as_ref().is_none_or(|best| found.plan.worth - toll > best.plan.worth))
                {
                    best = Some(Choice {
                        plan: Plan { at: Some(aim), worth: found.plan.worth - toll, ..found.plan },
                        walk,
                        ..found
                    });
                }
            }
        }
        best
    }

    /// Where it could let an area go from. Only one that starts from its user, or falls short, is worth a walk.
    fn stands(&self, own: &Move, area: Option<Area>) -> SmallVec<[(Point, Option<(Entity, Feet)>); 3]> {
        let (fight, me) = (self.planner.fight, self.survey.me.who);
        let (here, range) = (fight.spot(me), own.range.unwrap_or_default());
        let is_thrown = area.is_none_or(|area| area.is_thrown(own.action.range));
        let near = if is_thrown { range } else { Feet::from_f64(range.to_f64() / 3.0).max(Feet::SQUARE) };
        let foes = self.survey.foes.iter().take(if is_thrown { 1 } else { 2 });
        let walks = foes.filter(|foe| foe.gap > near && self.stride >= Feet::SQUARE).map(|foe| {
            let length = (foe.gap - near).min(self.stride);
            let (straight, range) = (here.towards(fight.spot(foe.who), length), foe.gap - length);
            // Squares and walls decide where that walk really ends.
            let end =
                self.planner.ways_wind().then(|| movement::way_to_strike(fight, me, foe.who, range)?.end()).flatten();
            (end.unwrap_or(straight), Some((foe.who, range)))
        });
        std::iter::once((here, None)).chain(walks).collect()
    }

    /// The spots that are worth aiming at.
    fn aims(&self, own: &Move, from: Point, extent: Feet) -> SmallVec<[Point; 24]> {
        let (fight, action) = (self.planner.fight, &own.action);
        let Some(range) = action.range.filter(|_| action.area.is_none_or(|area| area.is_thrown(action.range))) else {
            let is_round = matches!(action.area, Some(Area::Sphere(_))) || action.area.is_none();
            let towards = |spot: Point| from.towards(spot, from.distance(spot).min(action.range.unwrap_or(extent)));
            return if is_round {
                SmallVec::from_slice(&[from])
            } else {
                self.marks().into_iter().map(towards).collect()
            };
        };
        // A burst can also go behind a foe, to spare the friends in front of it.
        let behind = self.survey.foes.iter().take(AIMS).map(|foe| fight.spot(foe.who));
        let behind = behind.map(|spot| spot.along(from.bearing(spot), extent - Feet::new(1)));
        let all = self.marks().into_iter().chain(behind.filter(|_| extent > Feet::SQUARE));
        all.filter(|spot| from.within(range, *spot)).collect()
    }

    /// Where the foes stand and, for an expert, what lies between them.
    fn marks(&self) -> SmallVec<[Point; 24]> {
        let spots: SmallVec<[Point; AIMS]> =
            self.survey.foes.iter().take(AIMS).map(|foe| self.planner.spot(foe.who)).collect();
        let pairs = spots.iter().enumerate().flat_map(|(index, one)| spots[..index].iter().map(|other| (*one, *other)));
        let between = pairs
            .filter(|_| self.survey.style.aims_finely)
            .map(|(one, other)| crate::units::Segment::new(one, other).at(0.5));
        spots.iter().copied().chain(between).collect()
    }
}

impl Choice<'_> {
    pub fn takes(&self, share: Activation) -> bool {
        self.plan.chosen.action.activation() == share
    }

    pub fn takes_a_slot(&self) -> bool {
        self.plan.chosen.action.spell.as_ref().is_some_and(|spell| spell.level > 0)
    }
}
