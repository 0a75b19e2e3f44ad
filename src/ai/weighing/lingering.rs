//! The worth of what an action leaves behind: effects, zones, summoned creatures and shapes.

use std::sync::LazyLock;

use bevy::prelude::*;

use super::Weighing;
use crate::{
    ai::{
        fighter::Fighter,
        hazard::Hazard,
        presence::woken_by,
        rating::{RELIEF, Rating, USUAL_FAILURE, how_often, prowess, resisted},
        worth::Worth,
    },
    data::{
        load::stat_block,
        schema::{
            Activation, Application, Cover, Cue, EffectDef, Expr, Modifier, Moment, Outcome, Stacking, Stat, State,
            Summons, THAT_TYPE, Transformation, Trigger, Until, ZoneDef, ZoneMove,
        },
    },
    rules::{
        actions::HitTags,
        attack::{self, Prospects},
        creature::flags,
        damage, effects, map,
        modifiers::{self, Scope},
        triggers,
        values::{Holding, Tags},
    },
    units::{Feet, Id, Ticks},
};

impl Weighing<'_, '_> {
    pub(super) fn rating(&self, def: &EffectDef) -> Rating {
        self.survey.me.moves.rating(self.fight.defs, def)
    }

    /// How good it is for its bearer.
    pub(super) fn good_of(&self, rating: Rating, bearer: &Fighter, rounds: f64) -> f64 {
        // A caster gains little from a further blow with its dagger.
        let is_a_caster = bearer.moves.keeps_back && bearer.moves.strike < 0.3 * bearer.moves.threat;
        let blow = bearer.moves.strike * if is_a_caster { 0.2 } else { 1.0 };
        let offence = rating.offence - (1.0 - bearer.moves.aims) * rating.aim;
        let offence =
            if rating.stops_spells { (offence - bearer.moves.spell_share()).max(offence.min(-1.0)) } else { offence };
        let struck = match bearer.is_engaged {
            _ if !bearer.is_friend => 1.0,
            true => 1.3,
            false if bearer.moves.keeps_back => 0.4,
            false => 0.9,
        };
        let dealt = offence * bearer.threat + rating.blows * blow + rating.deals + (struck - 1.0) * rating.retorts;
        // A ward can only stretch the blows that its bearer would have stood.
        let blows = if bearer.is_friend && rating.exposure > -0.9 {
            2.0 * bearer.hp + 0.5 * bearer.danger
        } else {
            f64::INFINITY
        };
        let exposed = (rating.exposure * (rounds * bearer.danger).min(blows)).min(bearer.hp / 2.0);
        let lost = (exposed + rounds * rating.loses).clamp(-bearer.max_hp, bearer.hp);
        let is_felled = bearer.is_friend && !bearer.is_down && rating.loses >= bearer.hp && rounds > 0.0;
        let idle = if is_felled { rounds * bearer.threat + rounds * dealt.max(0.0) } else { 0.0 };
        (rounds * dealt - idle) * bearer.clout + (0.5 * rating.gains - 0.7 * lost) * bearer.price
    }

    /// For how long an effect on it can matter. A foe who is nearly down has few turns left to lose.
    pub(super) fn rounds_left_to(&self, bearer: &Fighter) -> f64 {
        let (me, horizon) = (&self.survey.me, self.survey.horizon);
        let left = bearer.hp - me.moves.strike.max(0.5 * me.threat);
        if bearer.is_friend { horizon } else { horizon.min(3.0 * left.max(0.1) / bearer.danger) }
    }

    pub(super) fn effect(&self, terms: &Application, target: &Fighter) -> Worth {
        let (fight, me) = (self.fight, self.survey.me.who);
        let Some(def) = self.survey.me.moves.effect(fight.defs, terms.effect) else { return default() };
        if (target.is_down && !(target.is_friend && self.rating(def).heals > 0.0))
            || fight
                .status(target.who)
                .effect(def.id)
                .is_some_and(|held| !matches!(def.stacking, Stacking::Stack(cap) if held.strength < cap))
            || effects::is_immune(fight, target.who, def)
            || triggers::would_be_warded(fight, me, self.action, def, target.who)
        {
            return default();
        }
        let has_clear_view = |foe: &Fighter| {
            map::cover(fight, foe.who, me) == Cover::None && !modifiers::is_obscured(fight, foe.who, me)
        };
        let is_pointless = || self.survey.foes.is_empty() || self.survey.foes.iter().any(has_clear_view);
        if def.flags.contains(&flags::HIDING) && is_pointless() {
            return default();
        }
        let (mut rating, lasts) = (self.rating(def), terms.lasts.or(def.lasts));
        let mut rounds = lasts.map_or(f64::INFINITY, Ticks::in_rounds).min(self.rounds_left_to(target));
        let bounds = [
            (terms.until.is_some() || rating.is_brief, 1.0),
            (terms.save_ends.is_some(), 1.0 / (1.0 - USUAL_FAILURE)),
            (terms.escape.is_some() || terms.during.is_some(), 1.5),
            // Among many foes, those who sleep are left until last.
            (rating.is_fragile, if self.survey.foes.len() > 2 && rating.offence <= -1.0 { 3.0 } else { 1.5 }),
            (
                target.is_friend
                    && rating.exposure >= 0.0
                    && rating.offence + rating.deals > 0.0
                    && !fight.can_act(target.who),
                0.0,
            ),
            (def.id == flags::PRONE, 0.3),
            (
                target.is_friend
                    && rating.offence + rating.deals + rating.blows > 0.0
                    && self.survey.has_routed_its_foes(fight),
                0.0,
            ),
            (target.can_wait || (target.is_subdued && rating.offence < 0.0), 0.0),
            // It gives up one round's attacks to better the first of the next.
            (
                def.ends_on.contains(&Moment::Attacking)
                    && target.who == me
                    && self.action.activation() == Activation::Action,
                0.4,
            ),
            // Or all of this round's, for the sake of those to come.
            (
                target.who == me
                    && rating.offence + f64::from(rating.enchants) > 0.0
                    && self.action.activation() == Activation::Action,
                self.survey.horizon - 0.6,
            ),
            // A friend who fights on ends it in its next turn.
            (
                def.ends_on.contains(&Moment::Attacking)
                    && target.is_friend
                    && target.who != me
                    && rating.offence + rating.deals <= 0.0
                    && fight.can_act(target.who),
                0.25,
            ),
            // One who is helpless already loses only the turns that it would have had after that.
            (
                !target.is_friend && (rating.offence < 0.0 || rating.exposure > 0.0) && !fight.can_act(target.who),
                0.2 * f64::from(terms.until.is_none()),
            ),
            (rating.is_fragile && (self.survey.foes.len() == 1 || self.stands_in_harm(target)), 0.3),
        ];
        rounds = bounds.iter().filter(|(holds, _)| *holds).fold(rounds, |rounds, (_, most)| rounds.min(*most));
        if self.action.takes_concentration() {
            rounds *= 0.85 * self.survey.staying_power();
        }
        if let Some(value) = &terms.value {
            rating.loses *= self.amount(&self.scope(target.who), &value.amount, false) / 3.0;
        }
        rating = self.as_things_stand(rating, def, target);
        // Healing is worth only as much as it is needed.
        let healing = if target.is_friend { rounds * std::mem::take(&mut rating.heals) } else { 0.0 };
        if healing > 0.0 {
            rating.loses += RELIEF * healing / rounds;
        }
        if target.is_friend && (rating.enchants || rating.offence > 0.0 || rating.blows > 0.0) {
            rating = self.on_blows_that_tell(rating, target);
            rating.offence += self.gained_by_conversion(def, target).unwrap_or(0.0);
        }
        let is_for_now = terms.until.is_some_and(|until| matches!(until, Until::UserStarts | Until::TurnEnds));
        if target.who == me
            && is_for_now
            && (self.action.activation() == Activation::Action || fight.economy(me).action)
        {
            // It has no attack left for that to help.
            rating.offence = rating.offence.min(0.0);
        }
        // Keeping the last foe away only puts the fight off.
        let is_away_in_vain = rating.is_away && (target.is_friend || self.survey.foes.len() == 1);
        let is_a_brief_guard =
            rating.is_brief && !def.ends_on.is_empty() && rating.offence <= 0.0 && rating.deals <= 0.0;
        let is_ended_by_its_action = target.who == me
            && is_a_brief_guard
            && self.action.activation() == Activation::Bonus
            && !fight.economy(me).action;
        let is_moot = is_away_in_vain || is_ended_by_its_action || (rating.is_a_mark && !self.can_strike(target));
        let good = if is_moot { 0.0 } else { self.good_of(rating, target, rounds) };
        let is_first_held = def.id == flags::GRAPPLED
            && !self.survey.foes.iter().any(|foe| Scope::of(fight, me).is(foe.who, State::Held));
        let grip = if is_first_held { self.survey.me.moves.grip * target.price.max(0.0) } else { 0.0 };
        Worth { other: if target.is_friend { good } else { grip - good }, healing, effect: Some(def.id), ..default() }
    }

    /// The same rating with the damage types that are really in play, and with the bearer's traits and place.
    fn as_things_stand(&self, mut rating: Rating, def: &EffectDef, bearer: &Fighter) -> Rating {
        let (fight, modifiers) = (self.fight, &def.feature().modifiers);
        let opponents = if bearer.is_friend { &self.survey.foes } else { &self.survey.friends };
        let taken = |who, damage_type| damage::share_taken(&Scope::of(fight, who), damage_type, Tags::MAGICAL);
        if rating.resists != 0.0 {
            let whole = opponents.iter().map(|one| one.threat).sum::<f64>().max(1.0);
            let breadth = |what: Id| {
                let what = self.form.filter(|_| what == THAT_TYPE).unwrap_or(what);
                let dealt = |one: &Fighter| {
                    let covered = one.moves.damage_types.iter().filter(|(own, _)| fight.defs.covers(what, *own));
                    one.threat * covered.map(|(own, share)| share * taken(bearer.who, *own)).sum::<f64>()
                };
                opponents.iter().map(dealt).sum::<f64>() / whole
            };
            let change = |own: &Modifier| how_often(own.when.as_ref().map(Expr::node)) * resisted(own, breadth);
            rating.exposure += modifiers.iter().map(change).sum::<f64>() - rating.resists;
        }
        let ticks = def.tick.iter().flat_map(Outcome::damage).map(|part| taken(bearer.who, part.damage_type));
        if let Some(share) = ticks.reduce(f64::max).filter(|_| rating.loses > 0.0) {
            rating.loses *= share;
        }
        if rating.deals > 0.0 {
            let added = modifiers.iter().filter(|own| own.of == Stat::Damage).filter_map(|own| own.add.as_ref());
            let shares = added
                .filter(|add| add.damage_type.is_some_and(|own| own != THAT_TYPE))
                .flat_map(|add| opponents.iter().map(move |one| taken(one.who, add.damage_type)));
            rating.deals *= shares.reduce(f64::max).unwrap_or(1.0);
        }
        let opens_up = || {
            let of_flags = def.flags.iter().filter_map(|flag| fight.defs.get(|all| &all.flags, *flag));
            let mut all = of_flags.flat_map(|rules| &rules.modifiers).chain(modifiers);
            all.any(|own| own.of == Stat::Attacked && own.advantage)
        };
        if rating.exposure > 0.0 && bearer.who == self.survey.me.who && opens_up() && self.is_wide_open() {
            rating.exposure = 0.0;
        }
        if bearer.who == self.survey.me.who {
            let woken = Rating::of_modifiers(woken_by(fight, bearer.who, def));
            (rating.offence, rating.deals) = (rating.offence + woken.offence, rating.deals + woken.deals);
            // Someone who has to walk before it can strike loses its turn with its speed.
            let has_to_walk = fight.rules.map && !bearer.is_engaged && !bearer.moves.keeps_back;
            if rating.roots && has_to_walk && bearer.moves.can_harm() {
                rating.offence = rating.offence.min(-1.0);
            }
        }
        if def.flags.contains(&flags::NO_HEALING) {
            rating.loses += fight.stats(bearer.who).regeneration.as_ref().map_or(0.0, |own| own.hp as f64);
        }
        rating
    }

    /// Whether a zone is about to hurt it, which undoes what damage ends.
    fn stands_in_harm(&self, who: &Fighter) -> bool {
        let hurts = |zone| Hazard::of(self.fight, zone, who.who).is_some_and(|hazard| hazard.staying > 0.0);
        self.fight.zones.0.iter().any(|zone| map::zone_has(self.fight, zone, who.who) && hurts(zone))
    }

    /// Whether the nearest foe has advantage against it as things are, or hardly needs any.
    fn is_wide_open(&self) -> bool {
        let odds = |foe: &Fighter| {
            let weapon = foe.moves.best_weapon()?;
            Some(Prospects::of(self.fight, foe.who, weapon).against(self.fight, weapon, self.survey.me.who))
        };
        self.survey.foes.first().and_then(odds).is_some_and(|odds| odds.edge.advantage.is_some() || odds.hit >= 0.85)
    }

    /// Whether any of its attack rolls could hurt a foe.
    fn can_strike(&self, foe: &Fighter) -> bool {
        self.survey.me.moves.all.iter().filter(|own| own.rolls_to_hit()).any(|own| {
            HitTags::of(self.fight, self.survey.me.who, &own.action)
                .any_hurts(foe.who, attack::first_damage(&own.action))
        })
    }

    /// What a boon does for a friend's weapon, given how much of its damage the foes shrug off.
    fn on_blows_that_tell(&self, rating: Rating, friend: &Fighter) -> Rating {
        let Some(((tags, damage_type), nearest)) = friend.blow(self.fight).zip(self.survey.foes.first()) else {
            return rating;
        };
        let taken = |foe: &Fighter| tags.share_taken(foe.who, damage_type);
        if rating.enchants {
            // Without it the fight would last far longer than it looks.
            let gained = tags.share_if_magical(nearest.who, damage_type) - taken(nearest);
            return Rating { offence: rating.offence + 2.0 * gained, ..rating };
        }
        let tells = f64::from(self.survey.foes.iter().any(|foe| taken(foe) > 0.0));
        let deals = if friend.moves.keeps_back && friend.moves.casts { 1.0 } else { tells };
        Rating { offence: deals * rating.offence, aim: deals * rating.aim, blows: tells * rating.blows, ..rating }
    }

    /// How much more of a friend's blows the nearest foe would feel, if the effect gives them another type.
    fn gained_by_conversion(&self, def: &EffectDef, friend: &Fighter) -> Option<f64> {
        fn new_type(outcome: &Outcome, form: Option<Id>) -> Option<Id> {
            match outcome {
                Outcome::ConvertDamage(_, into) => Some(*into),
                Outcome::If(branch) if branch.choice.is_some() && branch.choice != form => None,
                other => other.children().find_map(|inner| new_type(inner, form)),
            }
        }
        let of_its_blows = def.feature().triggers.iter().filter(|trigger| trigger.on == Cue::WouldDealDamage);
        let into = of_its_blows.flat_map(|trigger| &trigger.does).find_map(|outcome| new_type(outcome, self.form))?;
        let ((tags, own), nearest) = friend.blow(self.fight).zip(self.survey.foes.first())?;
        Some(tags.share_taken(nearest.who, Some(into)) - tags.share_taken(nearest.who, own))
    }

    /// Whether a foe is in a zone of that name already, with which a second would work as one.
    pub(super) fn is_doubled(&self, zone: &ZoneDef, target: &Fighter) -> bool {
        let mut all = self.fight.zones.0.iter().filter(|other| other.holding.def.id == self.action.id);
        !target.is_friend && zone.tick.is_empty() && all.any(|other| map::zone_has(self.fight, other, target.who))
    }

    /// One round in it, for one creature.
    pub(super) fn zone(&self, zone: &ZoneDef, target: &Fighter, depth: u8) -> Worth {
        let (fight, user) = (self.fight, self.scope(target.who));
        static NO_RULES: LazyLock<Holding> = LazyLock::new(default);
        let holding = Holding { giver: Some(fight.id(user.me)), slot: user.slot, stacks: 1, ..NO_RULES.clone() };
        let scope = Scope { me: target.who, ..user }.with(&holding);
        let periods = zone.every.map_or(0.0, |every| Ticks::ROUND.0 as f64 / every.0.max(1) as f64);
        let acting = zone.triggers.iter().filter(|trigger| scope.allows(&trigger.when));
        let is_engaged = |other: &Fighter| {
            other.is_friend != target.is_friend && map::is_within(fight, other.who, Feet::new(10), target.who)
        };
        let stays = || target.moves.keeps_back || !fight.can_act(target.who) || self.survey.everyone().any(is_engaged);
        let is_rough = zone.ground.difficult || zone.ground.solid.is_some();
        let times = |trigger: &Trigger| match trigger.on {
            // It can step out before its turn ends.
            Cue::EndsTurn => 0.4,
            _ if !zone.each_step => 1.0,
            _ if stays() => 0.05,
            _ => 2.0,
        };
        let each = acting.map(|trigger| self.of(scope, &trigger.does, target, depth).times(times(trigger)));
        let strength = |worth: &Worth| self.total(worth, target).abs();
        let mut worth = each.max_by(|one, other| strength(one).total_cmp(&strength(other))).unwrap_or_default();
        worth += self.of(scope, &zone.tick, target, depth).times(periods);
        let mut rating = Rating::of_modifiers(zone.modifiers.iter().filter(|modifier| scope.allows(&modifier.when)));
        let is_murky = zone.ground.obscured || zone.ground.magical_dark;
        let is_blinding = is_murky && Scope::of(fight, target.who).senses().blindsight == Feet::ZERO;
        if is_murky && !target.is_friend {
            // It is harder to aim at, and one that needs no eyes has the better of those who do.
            rating.exposure -= if is_blinding { 0.1 } else { 0.3 };
            rating.offence += if is_blinding { 0.0 } else { 0.3 };
        }
        let shares = [
            (is_rough, if is_rough && stays() { 0.02 } else { 0.1 }),
            (is_blinding && target.moves.is_ranged, 0.15),
            (zone.flags.contains(&flags::QUIET) && target.moves.casts, 0.4),
        ];
        rating.offence -= shares.iter().filter(|(holds, _)| *holds).map(|(_, share)| share).sum::<f64>();
        let stops = |outcome: &Outcome| *outcome == Outcome::Cancel;
        if zone.triggers.iter().any(|trigger| trigger.does.iter().any(stops))
            && self.survey.foes.iter().any(|foe| foe.moves.casts)
        {
            rating.exposure -= 0.4;
        }
        let good = self.good_of(rating, target, 1.0);
        worth.other += if target.is_friend { good } else { -good };
        worth
    }

    /// What it does as it ends, to a creature that may have walked out by then.
    pub(super) fn burst(&self, zone: &ZoneDef, target: &Fighter, depth: u8) -> Worth {
        let is_soon = !zone.ending.is_empty()
            && zone.lasts.is_some_and(|lasts| lasts.in_rounds() <= self.survey.horizon.max(1.0));
        let is_stuck = || !self.fight.can_act(target.who) || Scope::of(self.fight, target.who).pace() == Feet::ZERO;
        if !is_soon {
            return default();
        }
        self.of(self.scope(target.who), &zone.ending, target, depth).times(if is_stuck() { 0.9 } else { 0.2 })
    }

    /// Bringing a zone of its own over a creature, once it holds no foe.
    pub(super) fn moving(&self, terms: &ZoneMove, target: &Fighter, depth: u8) -> Worth {
        let (fight, me) = (self.fight, self.fight.id(self.survey.me.who));
        let Some(zone) = fight.zones.newest(me, terms.zone).filter(|_| !terms.away) else {
            return default();
        };
        let is_in_reach = !fight.rules.map || zone.spot.within(terms.by + zone.radius, fight.spot(target.who));
        // What costs nothing is worth doing for the next turn's sake.
        if !(is_in_reach || self.action.activation() == Activation::Free)
            || self.survey.foes.iter().any(|foe| map::zone_has(fight, zone, foe.who))
        {
            return default();
        }
        let (rules, tick) = (&zone.holding.def, zone.tick.clone());
        let def = ZoneDef {
            modifiers: rules.modifiers.clone(),
            triggers: rules.triggers.clone(),
            every: zone.every,
            tick,
            ..default()
        };
        let worth = Weighing::new(fight, self.survey, self.action, Some(zone.holding.slot)).zone(&def, target, depth);
        worth.times(if is_in_reach { 1.0 } else { 0.2 })
    }

    /// A zone that goes with its maker meets those who are near, and those who will come.
    pub(super) fn aura(&self, zone: &ZoneDef, depth: u8) -> f64 {
        let stride = Scope::of(self.fight, self.survey.me.who).movement_left();
        let each = self.survey.everyone().map(|other| {
            let share = match other.gap {
                gap if gap <= zone.radius => 0.8,
                _ if other.is_friend || other.moves.is_ranged => 0.05,
                gap if gap <= zone.radius + stride => 0.55,
                _ if self.survey.me.moves.is_ranged => 0.05,
                _ => 0.3,
            };
            let worth = self.zone(zone, other, depth).times(share * self.survey.horizon);
            self.total(&worth, other)
        });
        each.sum::<f64>() * if self.action.takes_concentration() { self.survey.staying_power() } else { 1.0 }
    }

    pub(super) fn summons(&self, scope: &Scope, summons: &Summons) -> f64 {
        let (me, def) = (&self.survey.me, summons.creature.and_then(|id| stat_block(self.fight.defs, id)));
        let (threat, hp) = def.map_or((me.threat, me.hp), |def| prowess(self.fight.defs, def));
        let cr = def.and_then(|def| def.cr).map_or(0.0, |cr| cr.ratio().to_f64());
        let count = match (&summons.budget, &summons.count) {
            (Some(budget), _) => (self.number(scope, budget.node()) / cr.max(0.25)).floor(),
            (None, count) => count.as_ref().map_or(1.0, |count| self.amount(scope, count, false)),
        };
        let bite = def.and_then(|def| def.actions.iter().find(|action| action.attack.is_some()));
        let hurts = bite.and_then(|bite| Some((attack::first_damage(bite).first()?.damage_type, bite.hit_tags())));
        let share = hurts.map_or(1.0, |(damage_type, tags)| {
            let taken = |foe: &Fighter| damage::share_taken(&Scope::of(self.fight, foe.who), damage_type, tags);
            self.survey.foes.iter().map(taken).fold(0.0, f64::max).min(1.0)
        });
        let stays = if self.action.takes_concentration() { self.survey.staying_power() } else { 1.0 };
        let sweeps = |foe: &Fighter| foe.threat > 0.0 && foe.moves.blast.is_some_and(|(damage, _)| damage >= hp);
        let stays = if count > 1.0 && self.survey.foes.iter().any(sweeps) { 0.2 * stays } else { stays };
        let each = stays * share * self.survey.style.summons * (threat * self.survey.horizon + 0.3 * hp * me.price);
        // They can do no more than end the fight.
        (count * each).min(self.survey.foes.iter().map(|foe| foe.hp).sum())
    }

    /// How good another shape is for whoever takes it.
    pub(super) fn shape(&self, terms: &Transformation, target: &Fighter) -> f64 {
        let Some(def) =
            stat_block(self.fight.defs, terms.into).filter(|_| self.fight.arms(target.who).true_form.is_none())
        else {
            return 0.0;
        };
        let (threat, hp) = prowess(self.fight.defs, def);
        // A foe in a harmless shape is as good as away, and a shape of the same rating is no better than its own.
        let identity = self.fight.identity(target.who);
        // A monster's spell of this kind is a disguise, and no part of its rating.
        let is_a_disguise = target.who == self.survey.me.who && !identity.is_player() && self.action.spell.is_some();
        let lasting = terms.during.and_then(|id| self.fight.defs.get(|all| &all.effects, id));
        let is_the_only_one_left = self.survey.foes.iter().all(|foe| foe.who == target.who || foe.can_wait);
        let is_moot = (def.cr.is_some() && def.cr == identity.cr)
            || is_a_disguise
            || lasting.is_some_and(|def| effects::is_immune(self.fight, target.who, def))
            || (!target.is_friend
                && (is_the_only_one_left
                    || target.is_subdued
                    || self.stands_in_harm(target)
                    || !self.fight.can_act(target.who)));
        let need = if target.is_friend { (target.danger / target.hp.max(1.0)).min(1.0) } else { 1.0 };
        let more_hp = if terms.keeps_hp { 0.0 } else { 0.4 * need * hp * target.price };
        if is_moot {
            0.0
        } else {
            0.8 * self.rounds_left_to(target) * (threat - target.threat) * target.clout + more_hp
        }
    }

    /// The dead who could be brought back, with what that is worth.
    pub fn revival(&self, dead: Entity) -> f64 {
        let is_near = map::gap(self.fight, self.survey.me.who, dead) <= Feet::new(60);
        let of_its_hp = self.fight.health(dead).map_or(0.0, |health| 0.25 * health.max() as f64);
        // With no foe at hand, it will not just fall again.
        let is_safe = self.survey.foes.iter().all(|foe| map::gap(self.fight, foe.who, dead) > Feet::new(45));
        f64::from(is_near)
            * if is_safe { 3.0 } else { 1.0 }
            * (3.0 * f64::from(self.fight.level(dead)).max(2.0)).max(of_its_hp)
    }
}
