//! From the start of a preparation to the launch, where all is paid.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    needs::{allowed_uses, check, check_means, inhibition, legendary_cost, slot_for},
    windows::cuts_in,
};
use crate::{
    data::schema::{ActionDef, Activation, AttackRoll, Expr, Modifier, Node, Stage, Stat, StatSet},
    rules::{
        access::{Fight, Resolver},
        agenda::{
            Agenda, Bill, EffectTask, Flight, GoodsTask, Launched, MovementTask, Resolution, StanceTask, TimeTask,
        },
        creature::{Preparing, Stroke, flags},
        journal::{ActionStage, Fact, Obstacle, Progress, Sighting},
        map,
        modifiers::{self, Scope},
        movement::{self, Leg},
        repertoire, triggers,
        values::{Cause, Ids, Impact, Occasion, Order, Tags, outlive},
    },
    units::{Chance, CreatureId, Id, Point, Ticks, known},
};

/// Begins an action, unless its needs are no longer met, or it is a part whose target has fallen meanwhile.
pub fn attempt(resolver: &mut Resolver, action: &Arc<ActionDef>, order: Order) {
    let fight = resolver.fight;
    let is_gone = |id: &CreatureId| fight.is_dead(fight.anyone(*id)) || resolver.agenda.is_leaving(*id);
    let is_spent = (order.part && action.area.is_none() && order.targets.iter().any(is_gone))
        || (resolver.agenda.is_leaving(order.user) && !order.is_last_act);
    let Some(user) = fight.entity(order.user).filter(|_| !is_spent) else { return };
    match check(fight, user, action, &order) {
        Ok(()) => begin(resolver, user, action, order),
        // This is a slip in whatever named the action, and not a turn of the fight.
        Err(unknown @ Obstacle::NotKnown(_)) => {
            note_stage(resolver, user, action, &order, ActionStage::Dropped(unknown))
        }
        Err(_) => {}
    }
}

/// The share of a turn that this use of an action takes.
#[inline(always)]
pub fn share_of_turn(action: &ActionDef, order: &Order) -> Option<Activation> {
    match action.activation() {
        _ if order.part || order.legendary => None,
        Activation::Free if order.reaction && !action.answers.is_empty() => None,
        _ if order.reaction => Some(Activation::Reaction),
        activation => Some(activation),
    }
}

/// Starts an action whose needs are met.
pub fn begin(resolver: &mut Resolver, user: Entity, action: &Arc<ActionDef>, mut order: Order) {
    let fight = resolver.fight;
    if order.targets.is_empty() && order.at.is_none() && action.farthest().is_some() {
        order.targets.extend(fight.pilot(user).and_then(|pilot| pilot.lock_on).filter(|_| action.swing.is_some()));
    }
    if let Some(activation) = share_of_turn(action, &order) {
        resolver.agenda.then(GoodsTask::Spend(order.user, activation));
    }
    if fight.rules.map
        && let Some(spot) = aim_of(fight, &order)
    {
        resolver.agenda.then(MovementTask::Face(order.user, spot));
    }
    let activity = fight.activity(user);
    if (activity.stroke.is_some() || cuts_in(activity, action)) && !order.part && !order.reaction {
        resolver.agenda.then(GoodsTask::Stance(order.user, StanceTask::CutShort));
    }
    if action.telegraph {
        order.at = aim_of(fight, &order);
    }
    let held =
        order.handling.as_ref().zip(action.charge).map_or(Ticks::ZERO, |(own, charge)| own.charge.min(charge.up_to));
    // Real dice have been thrown already, and a reaction comes at once.
    let prepare = || Scope::of(fight, user).time_of(Stat::Prepare, action, action.prepare);
    let wait = if order.real.is_some() || order.reaction { Ticks::ZERO } else { as_waited(fight, prepare() + held) };
    if wait.is_zero() {
        return launch(resolver, user, action, order);
    }
    sight(resolver, user, action, &order, Progress::Preparing { time: wait });
    note_stage(resolver, user, action, &order, ActionStage::Preparing(wait));
    outlive(&mut order.prompt);
    let who = order.user;
    let preparing = Preparing { action: action.clone(), order, remaining: wait, total: wait, serial: 0 };
    resolver.agenda.then(GoodsTask::Prepare(who, Some(Box::new(preparing))));
}

/// The spot that it is aimed at, or that of its first target.
#[inline]
fn aim_of(fight: &Fight, order: &Order) -> Option<Point> {
    order.at.or_else(|| Some(fight.spot(fight.entity(*order.targets.first()?)?)))
}

/// On the turn clock, what is shorter than a round takes no time.
#[inline]
fn as_waited(fight: &Fight, time: Ticks) -> Ticks {
    if time < Ticks::ROUND && !fight.clock.is_realtime() { Ticks::ZERO } else { time }
}

#[inline(always)]
fn sight(resolver: &mut Resolver, user: Entity, action: &ActionDef, order: &Order, progress: Progress) {
    let roster = resolver.fight.roster;
    resolver.journal.sight(|| Sighting::Acted {
        user,
        action: action.id,
        targets: roster.find_all(&order.targets),
        spot: order.at,
        progress,
    });
}

#[inline(always)]
fn note_stage(resolver: &mut Resolver, user: Entity, action: &ActionDef, order: &Order, stage: ActionStage) {
    let fight = resolver.fight;
    resolver.note(user, || {
        let mut targets = fight.roster.find_all(&order.targets);
        targets.dedup();
        let targets = targets.into_iter().map(|target| fight.who(target)).collect();
        Fact::Action { name: action.title(), targets, stage }
    });
}

/// Launches what is ready, unless something has delayed or cancelled it meanwhile.
pub fn finish_preparing(resolver: &mut Resolver, id: CreatureId) {
    let (fight, user) = (resolver.fight, resolver.fight.anyone(id));
    let Some(Preparing { action, order, .. }) =
        fight.activity(user).preparing.as_deref().filter(|own| own.remaining.is_zero())
    else {
        return;
    };
    resolver.agenda.then(GoodsTask::Prepare(id, None));
    // Tuning applies to later launches, and this is one.
    let action = repertoire::find(fight, user, action.id).unwrap_or_else(|| action.clone());
    match inhibition(fight, user, &action).map_or_else(|| check_means(fight, user, &action, order), Err) {
        Err(obstacle) if !order.force => abandon(resolver, user, &action, order, ActionStage::Dropped(obstacle)),
        _ => launch(resolver, user, &action, order.clone()),
    }
}

fn abandon(resolver: &mut Resolver, user: Entity, action: &ActionDef, order: &Order, stage: ActionStage) {
    sight(resolver, user, action, order, Progress::Abandoned);
    note_stage(resolver, user, action, order, stage);
}

/// Tests the user's skill, which grows with each attempt.
pub fn test_skill(resolver: &mut Resolver, user: Entity, action: &Arc<ActionDef>) -> bool {
    let Some(skill) = &action.skill else { return true };
    if skill.growth != Chance::NEVER {
        resolver.agenda.then(GoodsTask::Practise(resolver.fight.id(user), action.clone()));
    }
    resolver.dice.test(resolver.fight.knowledge(user).skill.get(&action.id).copied().unwrap_or(skill.start))
}

/// What a launch uses up. It fills in the order's slot.
pub fn bill_for(fight: &Fight, user: Entity, action: &ActionDef, order: &mut Order) -> Bill {
    let free = Bill { who: order.user, timer: action.timer(), ..default() };
    if order.force || order.prepaid {
        return free;
    }
    order.slot = slot_for(fight, user, action, order.slot).ok().flatten();
    let scope = Scope::of(fight, user);
    Bill {
        goods: scope.costs_of(action).collect(),
        wear: action.wear,
        slot: order.slot,
        is_cast: (order.slot.is_some() || bars_other_spells(fight, action, order))
            && action.takes != Some(Activation::AfterHit)
            && !order.reaction,
        is_swift: action.activation() == Activation::Bonus && action.hit_tags().has(Tags::SPELL),
        spends_use: allowed_uses(fight, user, action).is_some(),
        more_uses: action.uses_taken() - 1,
        recharge: action.recharge,
        legendary_actions: legendary_cost(action, order),
        cooldown: scope.time_of(Stat::Cooldown, action, action.cooldown),
        recovery: as_waited(fight, action.busy_after_launch()),
        ..free
    }
}

/// Under the older rules a spell needs no slot to leave room for nothing but a cantrip.
fn bars_other_spells(fight: &Fight, action: &ActionDef, order: &Order) -> bool {
    action.spell.as_ref().is_some_and(|spell| spell.level > 0 || action.activation() == Activation::Bonus)
        && !order.part
        && !fight.rules.is_2024()
        && action.hit_tags().has(Tags::SPELL)
}

/// Whether [`bill_for`] may find anything to pay.
#[inline(always)]
fn has_price(action: &ActionDef, order: &Order) -> bool {
    let is_limited = action.spell.is_some() || action.uses.is_some() || action.recharge.is_some();
    let has_timers = action.cooldown.max(action.active).max(action.recovery) > Ticks::ZERO;
    is_limited || has_timers || !action.cost.is_empty() || action.wear.is_some() || legendary_cost(action, order) > 0
}

impl Bill {
    pub fn send(self, agenda: &mut Agenda) {
        let is_free = self.goods.is_empty()
            && (self.wear, self.slot, self.recharge) == (None, None, None)
            && (self.spends_use, self.is_cast, self.legendary_actions) == (false, false, 0)
            && self.cooldown.max(self.recovery).max(self.general_cooldown).is_zero();
        if !is_free {
            agenda.then(GoodsTask::Pay(Box::new(self)));
        }
    }
}

#[inline(always)]
fn launch(resolver: &mut Resolver, user: Entity, action: &Arc<ActionDef>, mut order: Order) {
    let fight = resolver.fight;
    let pauses = fight.clock.is_realtime() && !order.part && !order.reaction;
    let general_cooldown = if pauses { fight.rules.general_cooldown } else { Ticks::ZERO };
    let may_fumble = order.real.is_none();
    if may_fumble
        && (resolver.dice.test(action.fumble)
            || (action.skill.as_ref().is_some_and(|skill| skill.fumbles) && !test_skill(resolver, user, action)))
    {
        Bill { who: order.user, general_cooldown, ..default() }.send(resolver.agenda);
        return abandon(resolver, user, action, &order, ActionStage::Fumbled);
    }
    let transit = transit(fight, user, action, &order);
    if has_price(action, &order) || pauses || !transit.is_zero() {
        let bill = bill_for(fight, user, action, &mut order);
        let recovery = if action.is_walk() { bill.recovery + transit } else { bill.recovery };
        Bill { general_cooldown, recovery, ..bill }.send(resolver.agenda);
    } else if !order.force && !order.prepaid {
        order.slot = None;
    }
    sight(resolver, user, action, &order, Progress::Launched { transit });
    // An attack that lands at once has its roll for a line.
    if resolver.is_recording()
        && (action.attack.is_none() || action.spell.is_some() || !transit.is_zero())
        && !action.has_tag(flags::QUIET)
    {
        let stage = if action.is_playable() {
            ActionStage::Launched { slot: order.slot.filter(|_| !order.force) }
        } else {
            ActionStage::NotAutomated
        };
        note_stage(resolver, user, action, &order, stage);
    }
    // It is large, so it is built where it will stay.
    let (room, action) = (Box::new_uninit(), action.clone());
    let mut launched = Box::write(
        room,
        Launched { action, order, cause: default(), rooms: Vec::new(), strikes: Ids::new(), held: None },
    );
    fill_in(&mut launched.cause, fight, user, &launched.action, &launched.order, resolver.is_recording());
    if fight.listeners.heard.has(Stage::Declared) || launched.cause.features.is_some() {
        let declared = Occasion {
            slot: launched.order.slot.filter(|_| !launched.order.force),
            ..launched.cause.occasion(Stage::Declared, launched.order.targets.first().copied())
        };
        if triggers::is_heard(fight, resolver.agenda, &declared) {
            return resolver.agenda.raise(vec![declared], Resolution::Release(launched));
        }
    }
    release(resolver, user, launched, transit);
}

/// Goes on with an action whose declaration has been open to answers.
pub fn resume_launch(resolver: &mut Resolver, launched: Box<Launched>) {
    let (fight, user) = (resolver.fight, resolver.fight.anyone(launched.order.user));
    // An answer that fells its user stops it too.
    if resolver.agenda.returned().iter().any(|declared| declared.is_cancelled)
        || ((fight.is_dead(user) || resolver.agenda.is_leaving(launched.order.user)) && !launched.order.is_last_act)
        || (fight.life(user).is_down() && !launched.order.force && !launched.order.reaction)
    {
        // Under SRD 5.2, to start on such a spell is enough to lose the last.
        if launched.cause.concentration && fight.rules.is_2024() && fight.status(user).concentration.is_some() {
            resolver.agenda.then(EffectTask::DropConcentration(launched.order.user));
        }
        return sight(resolver, user, &launched.action, &launched.order, Progress::Abandoned);
    }
    let transit = transit(fight, user, &launched.action, &launched.order);
    release(resolver, user, launched, transit);
}

#[inline(always)]
fn release(resolver: &mut Resolver, user: Entity, launched: Box<Launched>, transit: Ticks) {
    let fight = resolver.fight;
    if launched.cause.concentration && !launched.order.only_judges() {
        resolver.agenda.then(EffectTask::Concentrate(launched.order.user, launched.action.title()));
    }
    if launched.action.has_stroke() && fight.clock.is_realtime() {
        let stroke = Stroke {
            action: launched.action.clone(),
            order: Order { prompt: None, ..launched.order.clone() },
            ..default()
        };
        resolver.agenda.then(GoodsTask::Stance(launched.order.user, StanceTask::Begin(Box::new(stroke))));
    }
    if transit.is_zero() {
        // All that is launched in one tick is launched before any of it lands.
        return resolver.agenda.soon(Resolution::Land(launched));
    }
    let Launched { action, mut order, mut cause, .. } = *launched;
    let targets = if fight.encounter.rooms.is_empty() { default() } else { fight.roster.find_all(&order.targets) };
    let rooms = targets.into_iter().map(|target| map::room_of(fight, target)).collect();
    [&mut order.prompt, &mut cause.prompt].into_iter().for_each(outlive);
    let (from, place) = (fight.spot(user), fight.order.cursor);
    resolver.agenda.then(TimeTask::Fly(Box::new(Flight {
        cause: Some(cause),
        action,
        order,
        remaining: transit,
        total: transit,
        from,
        place,
        rooms,
    })));
}

#[inline(always)]
fn transit(fight: &Fight, user: Entity, action: &ActionDef, order: &Order) -> Ticks {
    let walk = action
        .is_walk()
        .then(|| movement::walking_time(fight, user, walk_destination(fight, user, order).ok()?.to).ok());
    let flight = action
        .speed
        .filter(|_| fight.rules.map && action.projectile.is_none())
        .and_then(|speed| Some(fight.spot(user).distance(aim_of(fight, order)?).time_at(speed)));
    let time = as_waited(fight, action.transit + walk.flatten().unwrap_or_default() + flight.unwrap_or_default());
    if order.real.is_some() { Ticks::ZERO } else { time }
}

pub fn walk_destination(fight: &Fight, user: Entity, order: &Order) -> Result<Leg, Obstacle> {
    movement::destination(fight, user, order.at, order.targets.first().and_then(|id| fight.entity(*id)))
}

/// The user's numbers for one use of an action. Only a journal needs its name.
pub fn cause_of(fight: &Fight, user: Entity, action: &ActionDef, order: &Order, is_named: bool) -> Cause {
    let mut cause = Cause::default();
    fill_in(&mut cause, fight, user, action, order, is_named);
    cause
}

/// The tags of an action's hits, with what its user's weapon adds.
#[inline(always)]
pub(super) fn tags_of(fight: &Fight, user: Entity, action: &ActionDef) -> Tags {
    let is_wielded = matches!(action.attack, Some(AttackRoll::Strength | AttackRoll::Dexterity | AttackRoll::Finesse));
    action.hit_tags() | Tags::MAGICAL.when(is_wielded && fight.arms(user).weapon_bonus > 0)
}

/// An attack that another action makes counts as that action too, and has its rules.
#[cold]
fn strike_within(cause: &mut Cause, fight: &Fight, user: Entity, parent: Id) {
    let Some(action) = repertoire::find(fight, user, parent) else { return };
    cause.within = Some(parent);
    cause.tags |= Tags::of(&action.tags) - (Tags::MELEE | Tags::RANGED | Tags::WEAPON | Tags::SPELL);
    if let Some(lent) = modifiers::features_of(fight.defs, &action) {
        cause.features = Some(cause.features.iter().flat_map(|own| own.iter()).chain(&*lent).cloned().collect());
    }
}

/// Fills a blank cause in.
#[inline(always)]
fn fill_in(cause: &mut Cause, fight: &Fight, user: Entity, action: &ActionDef, order: &Order, is_named: bool) {
    let (stats, scope) = (fight.stats(user), Scope::of(fight, user));
    (cause.user, cause.id, cause.attack) = (Some(order.user), Some(action.id), action.attack);
    (cause.total, cause.depth, cause.at, cause.with) = (order.total, order.depth, order.at, order.with);
    (cause.is_area, cause.form) = (action.area.is_some(), order.form.or(action.choices.first().copied()));
    (cause.passed, cause.prompt) = (order.passed.clone(), order.prompt.clone());
    cause.tags = tags_of(fight, user, action);
    (cause.crit_chance, cause.crit_multiplier) = (stats.crit_chance, stats.crit_multiplier);
    cause.impact = Impact::of(action, order.handling.as_deref());
    cause.features = modifiers::features_of(fight.defs, action);
    if let Some(parent) = order.within {
        strike_within(cause, fight, user, parent);
    }
    if is_named {
        cause.name = Some(action.title().into());
    }
    if let Some(power) = action.power {
        cause.power = power.times.of(scope.score(power.from).into());
    }
    if action.takes_time_to_arrive() {
        cause.numbers = Some(scope.numbers(action.attack));
    }
    if let Some(spell) = &action.spell {
        (cause.concentration, cause.slot) = (spell.concentration, order.slot.or(spell.cast_at).unwrap_or(spell.level));
        cause.upcast = spell.upcast_dice.clone().map(|dice| Box::new((dice, action.upcast(order.slot))));
        if spell.level == 0 && spell.upcast_strikes == 0 {
            cause.extra_dice = stats.cantrip_tier(fight.identity(user)) - 1;
        }
    }
    if cause.features.is_some()
        || scope.is_modified(StatSet::of(&[Stat::Damage, Stat::CritChance, Stat::CritMultiplier]))
    {
        apply_modifiers(cause, scope, order);
    }
}

/// What the modifiers of its user, and its own, settle about all of its hits.
#[inline(never)]
fn apply_modifiers(cause: &mut Cause, scope: Scope, order: &Order) {
    let occasion = cause.occasion(Stage::Declared, order.targets.first().copied());
    let scope = scope.during(&occasion);
    cause.crit_chance = scope.chance(Stat::CritChance, cause.crit_chance);
    cause.crit_multiplier = scope.ratio(Stat::CritMultiplier, cause.crit_multiplier);
    // The tags of the rest are given hit by hit.
    let is_settled = |modifier: &Modifier| {
        let asks_of_the_roll = |test: &Expr| test.node().any(|node| *node == Node::Tag(known!("critical")));
        !(modifier.is_limited() || modifier.minds_its_target() || modifier.when.as_ref().is_some_and(asks_of_the_roll))
    };
    let applying = scope.applying(Stat::Damage);
    let tagging = applying.iter().map(|applied| applied.modifier).filter(|own| !own.tags.is_empty() && is_settled(own));
    cause.tags |= tagging.map(|modifier| Tags::of(&modifier.tags)).collect();
}
