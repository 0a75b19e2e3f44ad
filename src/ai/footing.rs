//! Where a creature wants to stand: out of reach, out of harm or behind cover, and what a walk costs it.

use bevy::prelude::*;

use super::{
    fighter::Fighter,
    hazard::Hazard,
    planner::Planner,
    rating::{USUAL_HIT, harm_of},
    survey::{CHASE, Survey},
    worth::OVERKILL,
};
use crate::{
    data::schema::{Cover, Cue, Stage, Trigger},
    rules::{
        access::Resolver,
        agenda::{Resolution, Walk, Zone},
        creature::flags,
        map::{self, Body},
        movement,
    },
    units::{Degrees, Feet, Point, Segment},
};

/// Someone who fights from afar minds coming this near to a foe.
pub const NEAR: Feet = Feet::new(15);

/// How much more damage counts when it would be the last.
const LETHAL: f64 = 10.0;
/// Damage of up to this share of its HP counts as it is.
const GRAVE: f64 = 0.5;
/// With the HP for so many rounds of the blows at hand, it does not pay to run from them.
const STAUNCH: f64 = 1.5;

pub struct Footing<'a, 'w> {
    pub planner: &'a Planner<'w>,
    pub survey: &'a Survey<'w>,
}

impl Footing<'_, '_> {
    pub(super) fn reach_of(&self, foe: &Fighter) -> Option<Feet> {
        let own = self.planner.row(foe.who);
        // There is no getting away from one that it has swallowed.
        own.effective()
            .reach
            .filter(|_| !foe.moves.is_ranged && own.can_act() && !own.effective().has_flag(flags::ENCLOSED))
    }

    pub fn is_engaged(&self) -> bool {
        self.planner.rules.map
            && self.survey.foes.iter().any(|foe| self.reach_of(foe).is_some_and(|reach| foe.gap <= reach))
    }

    /// Whether a foe would spoil its aim at this spot.
    pub fn is_crowded_at(&self, spot: Point) -> bool {
        let (planner, place) = (self.planner, self.survey.me.place.at(spot));
        let crowds =
            |foe: &Fighter| place.is_within(planner.rules, Feet::SQUARE, foe.place) && planner.can_act(foe.who);
        planner.rules.map && self.survey.foes.iter().any(crowds)
    }

    /// What the foes who could step up to it at this spot deal in a round.
    pub fn threat_near(&self, spot: Point) -> f64 {
        let place = self.survey.me.place.at(spot);
        let is_near = |foe: &&Fighter| place.is_within(self.planner.rules, NEAR, foe.place);
        self.survey.foes.iter().filter(is_near).map(|foe| foe.threat).sum()
    }

    /// What the foes who have it in their reach deal in a round.
    pub fn menace(&self) -> f64 {
        self.menace_over(|foe| foe.gap)
    }

    /// The same at another spot.
    pub fn menace_at(&self, spot: Point) -> f64 {
        self.menace_over(|foe| self.survey.me.place.at(spot).gap(self.planner.rules, foe.place))
    }

    fn menace_over(&self, gap: impl Fn(&Fighter) -> Feet) -> f64 {
        let is_upon_it = |foe: &&Fighter| self.reach_of(foe).is_some_and(|reach| gap(foe) <= reach);
        self.survey.foes.iter().filter(is_upon_it).map(|foe| foe.threat).sum()
    }

    /// Whether it wants to end its turn out of reach: it fights from afar, or has struck and could not take the answer.
    pub fn shuns_melee(&self) -> bool {
        let me = &self.survey.me;
        let is_spent = || self.planner.economy(me.who).action && self.menace() >= GRAVE * me.hp;
        me.moves.keeps_back || (me.moves.slips_away && is_spent() && !self.holds_the_line())
    }

    /// Whether it could stand a round, and is all that keeps its foes from its friends.
    fn holds_the_line(&self) -> bool {
        let me = &self.survey.me;
        me.hp > self.menace().max(GRAVE * me.max_hp) && self.survey.friends.len() > 1 && self.front().next().is_none()
    }

    /// Those of its friends who fight hand to hand, and can.
    pub(super) fn front(&self) -> impl Iterator<Item = &Fighter<'_>> {
        self.company().filter(|friend| !friend.moves.keeps_back)
    }

    /// Whether a friend who fights hand to hand has this foe beside it.
    pub(super) fn is_held_up(&self, foe: &Fighter) -> bool {
        self.front().any(|friend| friend.place.is_within(self.planner.rules, Feet::SQUARE, foe.place))
    }

    /// What it loses by walking to within `range` of a creature: the blows of those whom it leaves or passes, and
    /// harmful ground.
    pub fn toll(&self, to: &Fighter, range: Feet) -> f64 {
        self.survey.tolls.get(to.who, range, || {
            let (rules, me, length) = (self.planner.rules, &self.survey.me, to.gap - range);
            let line = Segment::new(me.place.spot, me.place.spot.towards(to.place.spot, length));
            if self.is_afraid_of(line.to) {
                return f64::INFINITY;
            }
            let blow = |&(foe, reach): &(usize, Feet)| {
                let foe = &self.survey.foes[foe];
                let reaches = |spot: Point| me.place.at(spot).is_within(rules, reach, foe.place);
                // A way that winds goes round those who merely stand on the line.
                let is_passed =
                    || foe.gap < length + reach && reaches(line.nearest_to(foe.body.spot)) && !self.planner.ways_wind();
                let is_left = foe.who != to.who && (foe.gap <= reach || is_passed()) && !reaches(line.to);
                if is_left { foe.moves.strike } else { 0.0 }
            };
            let blows = self.survey.guards(self.planner).iter().map(blow).sum::<f64>();
            let ground = self.cost_of_ground(line) + self.cost_of_settling(line.to);
            let is_frail = me.moves.is_ranged && me.hp < 2.0 * me.danger;
            let exposure =
                is_frail.then(|| self.risks()).map_or(0.0, |risk| (risk(line.to) - risk(line.from)).max(0.0));
            // A friend who is on its feet can wait for a safer moment.
            let is_an_errand = to.is_friend && !to.is_down && me.moves.keeps_back;
            let exposure = if is_an_errand { exposure.max(self.menace_at(line.to) - self.menace()) } else { exposure };
            (self.peril(blows, ground) + (self.jitters() - 1.0) * ground + exposure) * me.price + 0.01 * to.gap.to_f64()
        })
    }

    /// How much it minds these opportunity attacks and this other damage on its way.
    pub fn peril(&self, blows: f64, ground: f64) -> f64 {
        let share = (OVERKILL * blows / USUAL_HIT + ground) / self.survey.me.hp.max(1.0);
        let dread = ((share - GRAVE) / (1.0 - GRAVE)).clamp(0.0, 1.0);
        // A free blow also costs it the hold that it had on that foe.
        (2.0 * blows + ground) * (1.0 + (LETHAL - 1.0) * dread * dread)
    }

    /// How much it minds what a foe's body does to it for so many hits from close by.
    pub fn backlash(&self, foe: &Fighter, hits: f64) -> f64 {
        let (fight, effective) = (self.planner.fight, self.planner.effective(foe.who));
        let holdings = if effective.hears.has(Stage::Struck) { &effective.holdings[..] } else { &[] };
        let triggers = holdings.iter().flat_map(|holding| &holding.def.triggers);
        let hurts = |trigger: &&Trigger| {
            trigger.on == Cue::IsHit && trigger.to.is_some() && trigger.does.iter().any(|own| !own.damage().is_empty())
        };
        let damage: f64 = triggers.filter(hurts).map(|trigger| harm_of(fight.defs, &trigger.does)).sum();
        // Someone with HP to spare takes it in its stride.
        let dent = (3.0 * hits * damage / self.survey.me.hp.max(1.0)).clamp(0.3, 1.0);
        0.4 * dent * hits * self.peril(0.0, damage) * self.survey.me.price
    }

    pub(super) fn is_afraid_of(&self, spot: Point) -> bool {
        movement::is_afraid_of(self.planner, self.survey.me.who, spot)
    }

    /// The damage of the harmful zones that a straight walk would take it through.
    pub(super) fn cost_of_ground(&self, line: Segment) -> f64 {
        let hazards = self.survey.hazards(self.planner).iter();
        hazards.map(|hazard| hazard.along(self.planner, self.survey.me.body, line)).sum()
    }

    pub(super) fn cost_of_staying(&self, spot: Point) -> f64 {
        let (fight, me) = (self.planner.fight, self.survey.me.who);
        let holds =
            |own: &&Hazard| own.staying > 0.0 && map::zone_holds(fight, own.zone, Body::standing(fight, me, spot));
        let harm: f64 = self.survey.hazards(self.planner).iter().filter(holds).map(|hazard| hazard.staying).sum();
        harm + self.lost_to_silence(spot)
    }

    pub fn is_on_bad_ground(&self) -> bool {
        !self.planner.zones.0.is_empty() && self.cost_of_staying(self.survey.me.place.spot) > 0.0
    }

    /// What it could not do in a round at a spot, for a zone that stops its spells.
    pub(super) fn lost_to_silence(&self, spot: Point) -> f64 {
        let (fight, me) = (self.planner.fight, &self.survey.me);
        let is_quiet = |zone: &Zone| {
            zone.holding.def.flags.contains(&flags::QUIET)
                && !fight.effective(me.who).has_flag(flags::CASTS_SILENTLY)
                && map::zone_holds(fight, zone, Body::standing(fight, me.who, spot))
        };
        let is_stopped = me.moves.casts && me.moves.keeps_back && fight.zones.0.iter().any(is_quiet);
        if is_stopped { me.moves.spell_share() * me.threat } else { 0.0 }
    }

    /// How much more it costs to stay at a spot than where it is.
    pub(super) fn cost_of_settling(&self, spot: Point) -> f64 {
        (self.cost_of_staying(spot) - self.cost_of_staying(self.survey.me.place.spot)).max(0.0)
    }

    /// What the death of a foe that is about to fall would do to someone who keeps back, from so far off.
    fn burst_of(&self, foe: &Fighter, gap: Feet) -> f64 {
        let me = &self.survey.me;
        let burst = foe.moves.burst.filter(|(radius, _)| gap <= *radius && foe.hp <= me.threat && me.moves.keeps_back);
        burst.map_or(0.0, |(_, damage)| damage)
    }

    /// Whether the death that it is about to deal would catch it too.
    pub fn is_in_a_burst(&self) -> bool {
        self.survey.foes.iter().any(|foe| self.burst_of(foe, foe.gap) > 0.0)
    }

    /// How far the harmful zone or trait that it carries reaches, and what that deals in a round.
    fn aura(&self) -> Option<(Feet, f64)> {
        let (fight, foe) = (self.planner.fight, self.survey.foes.first()?);
        let mut own = fight.zones.0.iter().filter(|zone| zone.follows == Some(fight.id(self.survey.me.who)));
        let of_a_zone = own.find_map(|zone| Some((zone.radius, Hazard::of(fight, zone, foe.who)?.staying)));
        of_a_zone.or(self.survey.me.moves.aura)
    }

    /// For a spot: the damage that it can expect there, and what it loses by being too far from the fight.
    fn risks(&self) -> impl Fn(Point) -> f64 {
        let (planner, survey, fight, me) = (self.planner, self.survey, self.planner.fight, &self.survey.me);
        let company = survey.friends.iter().filter(|friend| !friend.is_down).count().max(1) as f64;
        let reaches = |foe: &Fighter| self.reach_of(foe).map(|reach| (reach, reach + planner.speed(foe.who)));
        let foes: Vec<_> = survey.foes.iter().map(|foe| (foe, reaches(foe))).collect();
        let (aura, shuns_melee) = (self.aura(), self.shuns_melee());
        let near = survey.fighting_range(planner).unwrap_or_default();
        let after_a_walk = near + planner.speed(me.who);
        let stays_in_range = me.moves.is_ranged && near > NEAR && (near >= CHASE || self.jitters() == 1.0);
        let range = if stays_in_range { near } else { after_a_walk };
        let is_a_hunter = move |foe: &Fighter| {
            self.reach_of(foe).is_some_and(|reach| foe.gap <= reach)
                && planner.speed(foe.who) >= planner.speed(me.who)
                && !self.is_held_up(foe)
        };
        // From a foe that it cannot outrun, the way is to a friend who can stand up to it.
        let refuge = self.front().next().filter(|_| shuns_melee && survey.foes.iter().any(is_a_hunter));
        // Only someone in fear of its life goes where it could do nothing next turn.
        let is_in_touch = survey.foes.iter().any(|foe| foe.gap <= after_a_walk);
        let desertion = if is_in_touch && me.hp > me.danger.min(GRAVE * me.max_hp) {
            survey.foes.iter().map(|foe| foe.threat).sum()
        } else {
            0.0
        };
        let blasts = survey.foes.iter().filter_map(|foe| foe.moves.blast).filter(|_| me.moves.is_ranged);
        let (blast, width) = blasts.max_by(|one, other| one.0.total_cmp(&other.0)).unwrap_or_default();
        move |spot| {
            let (body, place) = (Body::standing(fight, me.who, spot), me.place.at(spot));
            let (mut risk, mut is_in_the_fight, mut in_its_aura) = (self.cost_of_staying(spot), false, 0);
            let mut has_deserted = true;
            for &(foe, reaches) in &foes {
                let gap = place.gap(fight.rules, foe.place);
                has_deserted &= gap > after_a_walk;
                risk +=
                    foe.moves.aura.filter(|(radius, _)| gap <= *radius && shuns_melee).map_or(0.0, |(_, hurt)| hurt);
                risk += self.burst_of(foe, gap);
                in_its_aura += usize::from(
                    aura.is_some_and(|(radius, _)| foe.body.any_centre(|centre| spot.within(radius, centre))),
                );
                is_in_the_fight = is_in_the_fight || (gap <= range && map::has_line_of_effect(fight, body, foe.body));
                // Whoever has cast an aura has chosen to be near them.
                let nerve = if aura.is_some() { 0.3 } else { 1.0 };
                risk += nerve
                    * match reaches {
                        _ if !shuns_melee => 0.0,
                        // One beside it that it can fell is better felled than fled.
                        Some((reach, _)) if gap.max(foe.gap) <= reach => {
                            foe.threat * (foe.hp / (0.5 * me.threat)).clamp(0.2, 1.0)
                        }
                        Some((reach, _)) if gap <= reach => 1.15 * foe.threat,
                        Some(_) if let Some(friend) = refuge.filter(|_| is_a_hunter(foe)) => {
                            let way_to_help = place.gap(fight.rules, friend.place).min(CHASE).to_f64() / CHASE.to_f64();
                            foe.threat * (0.5 + 0.45 * way_to_help)
                        }
                        Some(_) if refuge.is_some() && self.is_held_up(foe) => 0.0,
                        // The nearest is the likeliest to be picked.
                        Some((_, charge)) if gap <= charge => {
                            foe.threat / company.sqrt() * (1.15 - 0.3 * gap.to_f64() / charge.to_f64())
                        }
                        None if map::may_have_cover(fight) => {
                            match map::cover_from(fight, foe.who, foe.body, me.who, body) {
                                Cover::None => foe.threat / company,
                                Cover::Half => 0.8 * foe.threat / company,
                                Cover::ThreeQuarters | Cover::Total => 0.6 * foe.threat / company,
                            }
                        }
                        _ => 0.0,
                    };
            }
            risk += if has_deserted { desertion } else { 0.0 };
            if let Some((radius, damage)) = aura {
                let nearest = survey.foes.iter().map(|foe| place.gap(fight.rules, foe.place)).min().unwrap_or_default();
                risk += 3.0 * damage * foes.len().min(3).saturating_sub(in_its_aura) as f64;
                risk += damage * (nearest - radius).to_f64().max(0.0) / 20.0;
            }
            let nearest_friend = survey.friends.iter().skip(1).map(|friend| place.gap(fight.rules, friend.place)).min();
            // One area catches those who stand together.
            let is_bunched = nearest_friend.is_some_and(|gap| gap <= width);
            risk + if is_in_the_fight { 0.0 } else { 0.3 * me.threat }
                + if is_bunched { survey.style.spreads * blast } else { 0.0 }
                + 0.03 * (nearest_friend.unwrap_or_default() - Feet::new(30)).to_f64().max(0.0)
        }
    }

    /// How much it minds the blows of those whose reach it would leave for a spot.
    fn cost_of_leaving(&self, spot: Point) -> f64 {
        let (fight, me) = (self.planner.fight, &self.survey.me);
        let guards = self.survey.guards(self.planner).iter().map(|&(foe, reach)| (&self.survey.foes[foe], reach));
        let left = guards
            .filter(|(foe, reach)| foe.gap <= *reach && !me.place.at(spot).is_within(fight.rules, *reach, foe.place));
        let can_follow = |(foe, reach): (&Fighter, Feet)| {
            me.place.at(spot).is_within(fight.rules, reach + self.planner.speed(foe.who), foe.place)
        };
        match left.clone().map(|(foe, _)| foe.moves.strike).sum::<f64>() {
            0.0 => 0.0,
            // It does not pay to leave a place that it has just walked to.
            _ if fight.economy(me.who).moved > Feet::ZERO => f64::INFINITY,
            // Nor, while it can stand their blows, to leave those who will be upon it again at once.
            _ if me.hp > STAUNCH * self.menace() && !self.is_on_bad_ground() && left.clone().all(can_follow) => {
                f64::INFINITY
            }
            // They are likely to follow.
            blows => self.peril(blows, 0.0) + blows * self.jitters(),
        }
    }

    /// How much more it minds any damage, for the spell that it may cost.
    pub(super) fn jitters(&self) -> f64 {
        if self.planner.status(self.survey.me.who).concentration.is_some() { 3.0 } else { 1.0 }
    }

    /// The spot within `most` that is better than its own by more than it costs to get there, if there is one.
    pub fn safest(&self, most: Feet, is_a_leap: bool) -> Option<Point> {
        let (fight, me) = (self.planner.fight, self.survey.me.who);
        let risk = (most >= Feet::SQUARE).then(|| self.risks())?;
        let (here, now) = (fight.spot(me), risk(fight.spot(me)));
        if now <= 0.5 {
            return None;
        }
        let away = self.survey.foes.first().map_or(0.0, |foe| fight.spot(foe.who).bearing(here).to_f64());
        let ways = [0.0, 45.0, -45.0, 90.0, -90.0, 135.0, -135.0, 180.0]
            .map(|turn| Degrees::from_f64((away + turn).rem_euclid(360.0)));
        let lengths = [most - Feet::new(1), Feet::from_f64(most.to_f64() / 2.0)];
        let to_catch =
            |((radius, _), foe): ((Feet, f64), &Fighter)| here.distance(foe.place.spot) - radius + Feet::new(1);
        let step = self.aura().zip(self.survey.foes.first()).map(to_catch);
        // A short step may take it out of harm and leave it in reach.
        let sidesteps =
            [Feet::SQUARE, Feet::new(10)].into_iter().filter(|step| *step < most && self.is_on_bad_ground());
        let lengths = lengths.into_iter().chain(sidesteps).chain(step.filter(|step| (Feet::ZERO..most).contains(step)));
        let is_on_the_map = |spot: &Point| {
            fight
                .encounter
                .bounds
                .is_none_or(|(from, to)| crate::data::schema::Outline::Rect(from, to).holds(*spot, Feet::ZERO))
        };
        let spots = lengths.flat_map(|length| ways.map(|way| here.along(way, length))).filter(is_on_the_map);
        let on_the_way = |line: Segment| match is_a_leap {
            true => 0.0,
            false => {
                0.01 * line.length().to_f64()
                    + self.jitters() * self.cost_of_ground(line)
                    + self.cost_of_leaving(line.to)
            }
        };
        let costs = spots.map(|spot| (on_the_way(Segment::new(here, spot)), spot)).filter(|(cost, _)| cost + 0.5 < now);
        let mut better: Vec<_> = costs.map(|(cost, spot)| (cost + risk(spot), spot)).collect();
        better.retain(|(risk, _)| risk + 0.5 < now);
        better.sort_by(|one, other| one.0.total_cmp(&other.0));
        let can_get_there = |spot: &Point| match is_a_leap {
            true => {
                let keeps_hold = |holder: Entity| {
                    map::is_within_from(fight, me, *spot, fight.effective(holder).reach.unwrap_or_default(), holder)
                };
                map::has_line_of_effect(fight, Body::of(fight, me), Body::point(*spot))
                    && !fight.givers_of(me, flags::GRAPPLED).any(keeps_hold)
            }
            false => movement::way_to(fight, me, *spot, None).is_ok_and(|way| {
                let is_paid_for = |foe: &Entity| {
                    let reach = fight.effective(*foe).reach.unwrap_or_default();
                    map::is_within(fight, me, reach, *foe) && !map::is_within_from(fight, me, *spot, reach, *foe)
                };
                // The squares of the real way may clip a zone that the straight line misses.
                let ground = self.survey.harm_on(self.planner, &way);
                way.cost() <= most
                    && way.end().is_some_and(|end| risk(end) + on_the_way(Segment::new(here, end)) < now)
                    && (ground == 0.0 || self.peril(0.0, ground) + risk(*spot) < now)
                    && movement::provokers(fight, me, &way).iter().all(is_paid_for)
            }),
        };
        let spots = better.into_iter().take(4).map(|(_, spot)| movement::landing_square(fight, me, spot));
        spots.filter(|spot| map::is_vacant(fight, me, *spot)).find(can_get_there)
    }

    /// Walks to a safer spot, if one is worth the blows that leaving draws. Returns whether it does.
    pub fn step_away(&self, resolver: &mut Resolver, stride: Feet) -> bool {
        let (fight, me) = (self.planner.fight, &self.survey.me);
        let is_free_to_go = || self.shuns_melee() && self.is_engaged() && !self.survey.is_guarded(self.planner);
        let minds_a_zone = || !fight.zones.0.is_empty() && (self.is_on_bad_ground() || self.aura().is_some());
        let has_a_reason = me.moves.is_ranged || minds_a_zone() || is_free_to_go() || self.is_in_a_burst();
        let spot = has_a_reason.then(|| self.safest(stride, false)).flatten();
        let way = spot
            .and_then(|spot| movement::way_to(fight, me.who, spot, None).ok())
            .filter(|way| way.cost() > Feet::ZERO);
        way.map(|way| resolver.agenda.then(Resolution::Walk(Walk::along(fight.id(me.who), way, false)))).is_some()
    }
}
