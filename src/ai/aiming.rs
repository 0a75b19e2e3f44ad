//! Where an area or a zone does most good.

use std::cell::OnceCell;

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    choice::{Approach, Choice},
    choose::caught_without_a_map,
    fighter::Fighter,
    footing::{Footing, NEAR},
    moves::Move,
    plan::Plan,
    planner::Planner,
    survey::Survey,
    weighing::Weighing,
    worth::Worth,
};
use crate::{
    data::schema::{Area, Outline, ZoneDef},
    rules::{
        creature::{Targets, flags},
        map::{self, Blast, Body},
        movement::MARGIN,
        outcomes,
    },
    units::{Feet, Point, Ratio, Segment},
};

/// An area is tried on this many of the nearest foes.
const AIMS: usize = 6;

/// An area of this radius is hard to keep off friends.
const WIDE: Feet = Feet::new(30);

/// How much more it counts to hinder a friend than a foe.
const RESENTMENT: f64 = 2.5;

/// Which of [`Aiming::exposed`] an aim catches, a bit each.
type Catch = u32;

/// Someone whom it could catch.
struct Exposed<'a, 'w> {
    one: &'a Fighter<'w>,
    /// What it does to them, and what that is worth. Only those whom some aim catches are weighed.
    weighed: OnceCell<(Worth, f64)>,
}

/// One area or zone that is being aimed.
pub struct Aiming<'a, 'w> {
    planner: &'a Planner<'w>,
    survey: &'a Survey<'w>,
    own: &'w Move,
    weighing: &'a Weighing<'a, 'w>,
    zone: Option<&'w ZoneDef>,
    /// The foes first.
    exposed: SmallVec<[Exposed<'a, 'w>; 12]>,
    /// It is not worth using on fewer foes.
    wanted: u32,
}

impl<'a, 'w> Aiming<'a, 'w> {
    pub fn new(planner: &'a Planner<'w>, own: &'w Move, weighing: &'a Weighing<'a, 'w>) -> Self {
        let (survey, zone) = (weighing.survey, own.zone().filter(|zone| !zone.follows));
        // What recharges is lost by waiting, so only a policy that it was given keeps it back.
        let is_cheap = own.action.recharge.is_some() && planner.identity(survey.me.who).tactics.is_none();
        let foes = if is_cheap { 1 } else { survey.me.moves.tactics.area_foes.min(survey.foes.len() as u32).max(1) };
        Self {
            planner,
            survey,
            own,
            weighing,
            zone,
            exposed: SmallVec::new(),
            wanted: if zone.is_some() || own.is_kind { 0 } else { foes },
        }
    }

    /// From where it stands, or after a walk of at most `stride` towards a foe.
    pub fn best(&mut self, stride: Feet) -> Option<Choice<'w>> {
        let (fight, survey, action) = (self.planner.fight, self.survey, &*self.own.action);
        let (me, area, zone) = (survey.me.who, action.area, self.zone);
        let half = |side: Feet| Feet(side.0 * Ratio::HALF);
        let extent = match area {
            Some(cube @ Area::Cube(side)) if cube.is_thrown(action.range) => half(side),
            Some(area) => area.extent(),
            None => zone.map(|zone| zone.cube.map_or(zone.radius, half)).unwrap_or_default(),
        };
        let stands = self.stands(stride);
        if (fight.rules.map && stands.is_empty()) || (zone.is_some() && fight.effective(me).has_flag(flags::ENCLOSED)) {
            return None;
        }
        // What stays behind may lie wider than the area, and spares no friend.
        let lasting =
            self.own.zones().filter(|own| !own.follows && !own.triggers.is_empty()).max_by_key(|own| own.radius);
        // What spreads from its user can only catch those near enough.
        let is_thrown = area.is_none_or(|area| area.is_thrown(action.range));
        let farthest =
            if stands.iter().all(|(_, walk)| walk.is_none()) { Feet::ZERO } else { stride } + extent + extent;
        let is_exposed = |one: &Fighter| {
            area.filter(|_| fight.rules.map).is_none_or(|area| {
                (one.is_friend && lasting.is_some())
                    || ((is_thrown || one.gap <= farthest) && map::can_be_caught(fight, me, action, area, one.who))
            })
        };
        for one in survey.everyone().filter(|one| is_exposed(one)) {
            self.exposed.push(Exposed { one, weighed: OnceCell::new() });
        }
        if !fight.rules.map {
            let most = caught_without_a_map(area.map(Area::extent).or(zone.map(ZoneDef::extent))?);
            let mut meant: SmallVec<[usize; 12]> = (0..self.meant().len()).collect();
            if self.own.is_kind {
                meant.iter_mut().for_each(|index| *index += survey.foes.len());
                let need = |index: &usize| self.weigh(&self.exposed[*index]).1;
                meant.sort_by(|one, other| need(other).total_cmp(&need(one)));
            }
            let catch = meant.iter().take(most).map(|index| 1 << index).sum();
            let aim = self.aim(catch, self.worth(catch)?);
            return Some(Choice { plan: Plan { others: Some(aim.caught.clone()), ..aim.plan }, ..aim });
        }
        let (mut best, footing) = (None::<(f64, Catch, Point, _)>, Footing { planner: self.planner, survey });
        for (from, walk) in stands {
            let body = Body::standing(fight, me, from);
            let daring = |range| match survey.me.moves.keeps_back && range <= NEAR {
                true => (footing.threat_near(from) - footing.threat_near(survey.me.place.spot))
                    .max(footing.menace_at(from) - footing.menace())
                    .max(0.5),
                false if survey.me.moves.keeps_back => 0.5 + 0.15 * from.distance(survey.me.place.spot).to_f64(),
                false => 0.5,
            };
            let walk = walk.map(|(foe, range)| Approach {
                target: foe.who,
                range,
                toll: footing.toll(foe, range) + daring(range),
            });
            let outline = |zone: &ZoneDef, aim: Point| {
                let spot = map::landing_spot(fight, body, aim);
                outcomes::shape_of(zone, from, spot).unwrap_or(Outline::Sphere(spot, zone.radius))
            };
            let holds = |zone: &ZoneDef, outline: Outline, one: &Fighter| {
                one.body.any_centre(|centre| outline.holds(centre, Feet::ZERO))
                    && (!zone.stops_at_walls()
                        || map::has_line_of_effect(fight, Body::point(outline.middle()), one.body))
            };
            let mut tried = 0;
            for aim in self.aims(from, extent) {
                let left = lasting.map(|zone| (zone, outline(zone, aim)));
                let is_left_in =
                    |one: &Fighter| one.is_friend && left.is_some_and(|(zone, left)| holds(zone, left, one));
                let catch = if let Some(area) = area {
                    let z = if survey.is_level { Feet::ZERO } else { map::height_aimed_at(fight, aim) };
                    let blast = Blast::new(fight, body, action, area, aim, z);
                    self.catch(|one| blast.reaches(fight, one.body) || is_left_in(one))
                } else {
                    let (zone, own) = (zone?, outline(zone?, aim));
                    self.catch(|one| holds(zone, own, one) || is_left_in(one))
                };
                let catch = catch.filter(|catch| std::mem::replace(&mut tried, *catch) != *catch || *catch == 0);
                let toll = walk.map_or(0.0, |walk| walk.toll);
                if let Some((catch, worth)) = catch.and_then(|catch| Some((catch, self.worth(catch)? - toll)))
                    && best.is_none_or(|(most, ..)| worth > most)
                {
                    best = Some((worth, catch, aim, walk));
                }
            }
        }
        let (worth, catch, at, walk) = best?;
        let aim = self.aim(catch, worth);
        Some(Choice { plan: Plan { at: Some(at), ..aim.plan }, walk, ..aim })
    }

    /// Those whom it is for, the nearest first.
    fn meant(&self) -> &'a [Fighter<'w>] {
        if self.own.is_kind { &self.survey.friends } else { &self.survey.foes }
    }

    /// Unless it has too few foes in it.
    #[inline]
    fn catch(&self, reaches: impl Fn(&Fighter) -> bool) -> Option<Catch> {
        let mut catch: Catch = 0;
        for (index, Exposed { one, .. }) in self.exposed.iter().enumerate() {
            if one.is_friend && catch.count_ones() < self.wanted {
                return None;
            }
            catch |= Catch::from(reaches(one)) << index;
        }
        Some(catch)
    }

    fn weigh(&self, exposed: &Exposed<'a, 'w>) -> (Worth, f64) {
        *exposed.weighed.get_or_init(|| {
            let gain = self.weighing.against(exposed.one).0;
            let (worth, is_reckless) = (self.weighing.total(&gain, exposed.one), self.survey.me.moves.tactics.reckless);
            let worth = match exposed.one.is_friend {
                true if is_reckless => worth.max(0.0),
                true if exposed.one.who == self.survey.me.who && worth < 0.0 => 2.0 * RESENTMENT * worth,
                true => worth + (RESENTMENT - 1.0) * gain.other.min(0.0),
                false if self.planner.is_charmed_by(self.survey.me.who, exposed.one.who) => f64::NEG_INFINITY,
                false => worth,
            };
            (gain, worth)
        })
    }

    fn among(&self, catch: Catch) -> impl Iterator<Item = &Exposed<'a, 'w>> {
        let rests = std::iter::successors(Some(catch), |rest| Some(rest & rest.wrapping_sub(1)));
        rests.map_while(|rest| self.exposed.get(rest.trailing_zeros() as usize))
    }

    fn worth(&self, catch: Catch) -> Option<f64> {
        let (mut sum, mut once, mut foes) = (0.0, 0.0, 0);
        for exposed in self.among(catch) {
            let (gain, worth) = self.weigh(exposed);
            (sum, once, foes) = (sum + worth, gain.once, foes + u32::from(!exposed.one.is_friend && worth > 0.0));
        }
        (foes >= self.wanted && !self.is_shameful(catch)).then_some(sum + once)
    }

    /// Whether it would hurt players more than the foes in it, or hinder more friends than foes.
    fn is_shameful(&self, catch: Catch) -> bool {
        let (mut felt, mut spilt, mut lead) = (0.0, 0.0, 0);
        for exposed in self.among(catch) {
            let (gain, worth) = self.weigh(exposed);
            let damage = gain.up_to(exposed.one.hp).damage;
            if !exposed.one.is_friend {
                (felt, lead) = (felt + damage, lead + 1);
            } else if worth < 0.0 {
                lead -= 1;
                spilt += if self.planner.identity(exposed.one.who).is_player() { damage } else { 0.0 };
            }
        }
        spilt > felt || lead < 0
    }

    fn aim(&self, catch: Catch, worth: f64) -> Choice<'w> {
        let (mut gain, mut caught) = (Worth::default(), Targets::new());
        for exposed in self.among(catch) {
            let (own, worth) = self.weigh(exposed);
            let own = own.up_to(exposed.one.hp);
            gain += own.times(f64::from(!exposed.one.is_friend || worth > 0.0));
            gain.once = own.once;
            caught.push(exposed.one.who);
        }
        // Friends who fight hand to hand would have to follow their foes into a zone.
        let follows = |Exposed { one, .. }: &&Exposed| one.is_friend && !one.is_down && !one.moves.is_ranged;
        let followers = self.exposed.iter().filter(|_| self.zone.is_some() && worth > 0.0).filter(follows);
        let worth = worth + followers.map(|exposed| 0.3 / RESENTMENT * self.weigh(exposed).1.min(0.0)).sum::<f64>();
        let plan = Plan { others: Some(Targets::new()), ..Plan::at(self.own, self.survey.me.who, worth) };
        Choice { plan, walk: None, gain, chance: None, caught }
    }

    /// Where it could let an area go from. Only one that starts from its user, or falls short, is worth a walk.
    fn stands(&self, stride: Feet) -> SmallVec<[(Point, Option<(&'a Fighter<'w>, Feet)>); 3]> {
        let (fight, me, action) = (self.planner.fight, self.survey.me.who, &self.own.action);
        let (here, range) = (fight.spot(me), self.own.range.unwrap_or_default());
        let is_thrown = action.area.is_none_or(|area| area.is_thrown(action.range));
        let near = if is_thrown { range } else { Feet::from_f64(range.to_f64() / 3.0).max(Feet::SQUARE) };
        // The corners of a cube lie further off than its side is long.
        let is_short = |gap: Feet| !is_thrown && gap > range + range;
        let mut stands = SmallVec::new();
        if self.own.is_kind {
            stands.push((here, None));
            return stands;
        } else if !self.survey.foes.first().is_none_or(|nearest| is_short(nearest.gap)) {
            stands.push((here, None));
        }
        // Someone who keeps back also tries it from as far off as it is still wide.
        let afar = self.survey.foes.first().filter(|_| !is_thrown && self.survey.me.moves.keeps_back);
        let nearest = self.survey.foes.iter().take(if is_thrown { 1 } else { 2 }).map(|foe| (foe, near));
        for (foe, near) in afar.map(|foe| (foe, near + near)).into_iter().chain(nearest) {
            // A spot's range is measured from middle to middle, and a gap from edge to edge.
            let bulk = if is_thrown { (here.distance(foe.place.spot) - foe.gap).max(Feet::ZERO) } else { Feet::ZERO };
            let near = (near - bulk).max(near.min(Feet::SQUARE));
            let length = (foe.gap - near).min(stride - MARGIN - MARGIN);
            if foe.gap > near && stride >= Feet::SQUARE && !is_short(foe.gap - length) {
                let (straight, range) = (here.towards(fight.spot(foe.who), length + MARGIN), foe.gap - length);
                // Squares and walls decide where that walk really ends.
                let end =
                    self.planner.ways_wind().then(|| self.survey.way_to_strike(self.planner, foe.who, range)?.end);
                stands.push((end.flatten().unwrap_or(straight), Some((foe, range))));
            }
        }
        stands
    }

    /// The spots that are worth aiming at.
    fn aims(&self, from: Point, extent: Feet) -> Vec<Point> {
        let action = &self.own.action;
        let Some(range) = action.range.filter(|_| action.area.is_none_or(|area| area.is_thrown(action.range))) else {
            let is_round = matches!(action.area, Some(Area::Sphere(_))) || action.area.is_none();
            let towards = |spot: Point| from.towards(spot, action.range.unwrap_or(extent));
            return if is_round { vec![from] } else { self.marks().into_iter().map(towards).collect() };
        };
        let mut all = self.marks();
        // A burst can also go behind a foe, to spare the friend who is nearest to it. A kind one does the reverse.
        let others = if self.own.is_kind { &self.survey.foes } else { &self.survey.friends };
        for foe in self.meant().iter().take(AIMS).filter(|_| extent > Feet::SQUARE) {
            let spots = others.iter().map(|friend| friend.place.spot);
            let nearest = spots.min_by_key(|spot| spot.distance_squared(foe.place.spot));
            let spared = nearest.filter(|spot| spot.within(extent + Feet::SQUARE, foe.place.spot));
            for near in [Some(from), spared.filter(|spot| *spot != from)].into_iter().flatten() {
                all.push(foe.place.spot.towards(near, Feet::new(1) - extent));
            }
        }
        all.extend(self.behind_them_all(from, extent));
        all.retain(|spot| from.within(range, *spot));
        all
    }

    /// For a wide area: the spot behind the middle of the nearest foes from which it still takes in a row of them.
    fn behind_them_all(&self, from: Point, extent: Feet) -> Option<Point> {
        let spots = || self.meant().iter().take(AIMS).map(|one| one.place.spot);
        let first = spots().next().filter(|_| extent >= WIDE)?;
        let middle = (2..)
            .zip(spots().skip(1))
            .fold(first, |mean, (count, spot)| Segment::new(mean, spot).at(1.0 / f64::from(count)));
        let spread = spots().map(|spot| spot.distance(middle)).max()?.to_f64();
        let slack = (extent.to_f64() * extent.to_f64() - spread * spread).max(0.0).sqrt();
        Some(middle.towards(from, Feet::from_f64(-0.85 * slack)))
    }

    /// Where those whom it is for stand and, for an expert, what lies between them.
    fn marks(&self) -> Vec<Point> {
        let mut spots = Vec::with_capacity(2 * AIMS);
        spots.extend(self.meant().iter().take(AIMS).map(|one| one.place.spot));
        for one in (0..spots.len()).filter(|_| self.survey.style.aims_finely) {
            (0..one).for_each(|other| spots.push(Segment::new(spots[one], spots[other]).at(0.5)));
        }
        spots
    }
}
