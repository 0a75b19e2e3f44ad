//! Time passing. Both clocks count the same timers down; they differ in when, and by how much.

use crate::rules::creature::Stroke;
use bevy::{ecs::query::QueryData, prelude::*};

use crate::{
    data::schema::{Rest, Stacking, Stage, Stat, StatSet, Stretch, Uses},
    rules::{
        access::{ClockOutbox, ClockTasks, Resolver},
        agenda::{
            Agenda, EffectTask, Flight, GoodsTask, Launched, LifeTask, Limit, Mode, Resolution, Run, Task, TimeTask,
            TurnTask,
        },
        arena::{ClockKind, Flights, Timed, Zones},
        creature::{
            Activity, Economy, Effective, Life, Pools, REACTION, Remains, Reserves, SideIndex, Status, count_periods,
        },
        goods,
        journal::{Event, Fact},
        life,
        modifiers::{REGENERATION_RATES, Scope, features_of, has_timers},
        repertoire,
        values::{Occasion, Place},
    },
    units::{CreatureId, Ratio, Ticks},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Ageing {
    life: &'static Life,
    effective: &'static Effective,
    reserves: &'static Reserves,
    status: &'static mut Status,
    activity: &'static mut Activity,
    economy: &'static mut Economy,
    pools: &'static mut Pools,
    remains: Option<&'static mut Remains>,
}

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Timers {
    timed: &'static mut Timed,
    flights: &'static mut Flights,
    zones: &'static mut Zones,
    sides: &'static SideIndex,
}

pub fn pass_time(mut tasks: ClockTasks, mut creatures: Query<Ageing>, mut arenas: Query<Timers>) {
    tasks.each(|out, task: TimeTask| {
        let Ok(mut arena) = arenas.get_mut(out.arena) else { return };
        match task {
            TimeTask::Tick => tick(out, &mut arena, &mut creatures),
            TimeTask::Age(sweep) => elapse(out, &mut arena, &mut creatures, Ticks::ROUND, |place| sweep.passes(place)),
            TimeTask::Fly(flight) => arena.flights.all.push(*flight),
            TimeTask::SetRealtime(is_realtime) => switch_clock(out, &mut arena, &mut creatures, is_realtime),
            TimeTask::Unplace => {
                for (id, _) in out.roster.members() {
                    if let Some(mut own) = out.creature(*id).and_then(|who| creatures.get_mut(who).ok()) {
                        own.activity.place = None;
                        own.status.effects.iter_mut().for_each(|dose| dose.place = None);
                    }
                }
                arena.flights.all.iter_mut().for_each(|flight| flight.place = None);
                arena.zones.0.iter_mut().for_each(|zone| zone.place = None);
            }
        }
    });
}

fn tick(out: &mut ClockOutbox, arena: &mut TimersItem, creatures: &mut Query<Ageing>) {
    let Some(Run { mode, limit: Limit::Time(end), to_the_finish, idle, .. }) = out.agenda.run else { return };
    if out.clock.time >= end || (to_the_finish && arena.sides.is_decided()) {
        out.agenda.run = None;
        return;
    }
    let most = if mode == Mode::Waiting { end - out.clock.time } else { idle.min(end - out.clock.time) };
    let step = if most > Ticks(1) { next_due(out, arena, creatures).min(most) } else { Ticks(1) };
    out.clock.time = out.clock.time + step;
    out.agenda.finally(if mode == Mode::Waiting { TimeTask::Tick.into() } else { Task::Autopilot });
    if out.clock.time.0.is_multiple_of(Ticks::ROUND.0) {
        out.agenda.when_settled(TurnTask::RealtimeRound);
    }
    elapse(out, arena, creatures, step, |_| true);
}

/// A creature's rates of regeneration, unless a test has to be asked for them.
fn steady_rates(out: &ClockOutbox, effective: &Effective, pools: &Pools) -> Option<[Ratio; 2]> {
    let rate = |stat: Stat, base: Ratio| match effective.modifies.has(stat) {
        _ if out.listeners.auras.has(stat) => None,
        true => effective.steady(stat).map(|adjustment| adjustment.ratio(base)),
        false => Some(base),
    };
    Some([rate(Stat::StaminaRegen, pools.stamina.regen)?, rate(Stat::ManaRegen, pools.mana.regen)?])
}

fn has_shared_rates(out: &ClockOutbox) -> bool {
    out.listeners.auras.intersects(StatSet::of(&REGENERATION_RATES))
}

/// The time until something falls due, so that an idle hour takes few steps.
fn next_due(out: &ClockOutbox, arena: &TimersItem, creatures: &Query<Ageing>) -> Ticks {
    let mut soonest =
        if has_shared_rates(out) { Ticks(1) } else { Ticks::ROUND - Ticks(out.clock.time.0 % Ticks::ROUND.0) };
    let mut consider = |due: Option<Ticks>| soonest = due.map_or(soonest, |due| soonest.min(due));
    arena.flights.all.iter().for_each(|flight| consider(Some(flight.remaining)));
    for zone in &arena.zones.0 {
        consider(zone.remaining);
        consider(zone.every.map(|_| zone.next_tick));
    }
    for own in arena.timed.0.iter().filter_map(|id| creatures.get(out.roster.entity(*id)?).ok()) {
        consider(own.activity.preparing.as_ref().map(|preparing| preparing.remaining));
        consider(own.activity.cooldowns.get(&REACTION).copied());
        consider(own.activity.next_step());
        consider(own.remains.filter(|_| *own.life == Life::Dead).and_then(Remains::time_left));
        consider(steady_rates(out, own.effective, own.pools).is_none().then_some(Ticks(1)));
        for dose in &own.status.effects {
            consider(dose.remaining);
            consider(dose.def.every.map(|_| dose.next_tick));
        }
    }
    soonest.max(Ticks(1))
}

/// What falls due together, in the order in which it happens. Each kind waits until all before it is settled.
#[derive(Default)]
struct Due {
    landings: Vec<Task>,
    ticks: Vec<Task>,
    expiries: Vec<Task>,
    /// Those who began first launch first.
    launches: Vec<((Ticks, u64), CreatureId)>,
    /// What waited in an input buffer.
    buffered: Vec<Task>,
    /// Those whose stroke has come to another stretch, with other flags.
    changed: Vec<CreatureId>,
}

impl Due {
    fn land(&mut self, flights: impl Iterator<Item = Flight>) {
        self.landings.extend(flights.map(|Flight { action, order, cause, rooms, .. }| {
            Resolution::Land(Box::new(Launched { action, order, cause: cause.unwrap_or_default(), rooms, ..default() }))
                .into()
        }));
    }

    fn queue(mut self, agenda: &mut Agenda) {
        self.launches.sort_unstable();
        let launches = self.launches.into_iter().map(|(_, id)| Resolution::Launch(id).into()).collect();
        for tasks in [self.buffered, launches, self.expiries, self.ticks, self.landings] {
            if !tasks.is_empty() {
                agenda.when_settled(Task::All(tasks));
            }
        }
    }
}

/// Counts down the timers whose place in the order `passes`, and queues what runs out.
fn elapse(
    out: &mut ClockOutbox,
    arena: &mut TimersItem,
    creatures: &mut Query<Ageing>,
    elapsed: Ticks,
    passes: impl Fn(Option<Place>) -> bool,
) {
    let (mut due, placeless) = (Due::default(), passes(None));
    if !arena.flights.all.is_empty() {
        for flight in arena.flights.all.iter_mut().filter(|flight| passes(flight.place)) {
            flight.remaining = flight.remaining - elapsed;
        }
        due.land(arena.flights.all.extract_if(.., |flight| flight.remaining.is_zero()));
    }
    if arena.zones.0.iter().any(|zone| zone.remaining.or(zone.every).is_some() && passes(zone.place)) {
        for zone in arena.zones.0.iter_mut().filter(|zone| passes(zone.place)) {
            let periods = count_periods(&mut zone.remaining, zone.every, &mut zone.next_tick, elapsed);
            let has_ticked = periods > 0 && !zone.tick.is_empty();
            due.ticks.extend(has_ticked.then(|| Resolution::ZoneTick(Box::new(zone.clone()), periods).into()));
            zone.grow(periods);
        }
        due.expiries.extend(
            arena
                .zones
                .0
                .iter()
                .any(|zone| zone.remaining == Some(Ticks::ZERO))
                .then(|| EffectTask::EndZones(Some(Ticks::ZERO)).into()),
        );
    }
    let shares_rates = has_shared_rates(out);
    if placeless && shares_rates {
        out.roster.members().iter().for_each(|(id, _)| out.agenda.then(Resolution::Regenerate(*id, elapsed)));
    }
    arena.timed.0.retain(|&id| {
        let Some(mut own) = out.creature(id).and_then(|who| creatures.get_mut(who).ok()) else { return false };
        if *own.life != Life::Dead {
            match steady_rates(out, own.effective, &own.pools) {
                Some(rates) if placeless => goods::regenerate(&mut own.pools, rates, elapsed),
                None if placeless && !shares_rates => out.agenda.then(Resolution::Regenerate(id, elapsed)),
                _ => {}
            }
            age(id, &mut own, elapsed, &passes, &mut due);
        } else if let Some(remains) = own.remains.as_mut().filter(|_| placeless) {
            remains.dead_for = remains.dead_for + elapsed;
            if remains.time_left() == Some(Ticks::ZERO) {
                life::remove_body(out, id);
            }
        }
        own.remains.is_some() || has_timers(&own.status, &own.activity, &own.pools, own.reserves, own.effective)
    });
    due.changed.iter().filter_map(|id| out.roster.entity(*id)).for_each(|who| out.changes.outdate(who));
    due.queue(out.agenda);
}

fn age_stroke(id: CreatureId, activity: &mut Activity, elapsed: Ticks, due: &mut Due) {
    if let Some(stroke) = &mut activity.stroke {
        let before = stroke.stretch();
        stroke.elapsed = stroke.elapsed + elapsed;
        due.changed.extend((stroke.stretch() != before && stroke.action.during != default()).then_some(id));
    }
    due.landings.extend(activity.is_gliding().then(|| Resolution::Glide(id).into()));
    let is_live = |stroke: &Stroke| stroke.action.swing.is_some() && stroke.stretch() == Some(Stretch::Active);
    due.landings.extend(activity.stroke.as_deref().is_some_and(is_live).then(|| Resolution::Sweep(id).into()));
    activity.stroke.take_if(|stroke| stroke.elapsed >= stroke.end());
    activity.buffered.iter_mut().for_each(|buffered| buffered.wait = buffered.wait - elapsed);
    if let Some(ready) = activity.buffered.take_if(|buffered| buffered.wait.is_zero()) {
        due.buffered.push(Resolution::Attempt(ready.action, Box::new(ready.order)).into());
    }
}

fn age(id: CreatureId, own: &mut AgeingItem, elapsed: Ticks, passes: impl Fn(Option<Place>) -> bool, due: &mut Due) {
    if own.activity.is_counting() && passes(own.activity.place) {
        if own.activity.cooldowns.get(&REACTION).is_some_and(|left| *left <= elapsed) {
            own.economy.reaction = false;
        }
        age_stroke(id, &mut own.activity, elapsed, due);
        if own.activity.count_down(elapsed) {
            due.launches.extend(own.activity.preparing.as_ref().map(|preparing| ((Ticks::ZERO, preparing.serial), id)));
        }
    }
    if !own.status.effects.iter().any(|dose| dose.is_timed() && passes(dose.place)) {
        return;
    }
    let status = &mut *own.status;
    for index in 0..status.effects.len() {
        // Of several doses of one effect, only the one that counts ticks, unless each runs by itself.
        let own = &status.effects[index];
        let is_the_best = || status.effect(own.def.id).is_some_and(|best| std::ptr::eq(best, own));
        let counts = own.def.every.is_some() && (own.def.stacking == Stacking::Separate || is_the_best());
        let dose = &mut status.effects[index];
        match passes(dose.place).then(|| dose.age(elapsed)) {
            Some(periods) if periods > 0 && counts => {
                due.ticks.push(Resolution::Tick(id, dose.def.id, periods, dose.source).into())
            }
            _ => {}
        }
    }
    due.expiries.extend(
        status.effects.iter().any(|dose| dose.remaining == Some(Ticks::ZERO)).then(|| EffectTask::Expire(id).into()),
    );
}

/// On the turn clock, the preparations and flights that have less than a round to go finish at once.
fn switch_clock(out: &mut ClockOutbox, arena: &mut TimersItem, creatures: &mut Query<Ageing>, is_realtime: bool) {
    let kind = if is_realtime { ClockKind::Realtime } else { ClockKind::Turns };
    if std::mem::replace(&mut out.clock.kind, kind) == kind || is_realtime {
        return;
    }
    let (mut due, mut landing) = (
        Due::default(),
        arena.flights.all.extract_if(.., |flight| flight.remaining < Ticks::ROUND).collect::<Vec<_>>(),
    );
    landing.sort_by_key(|flight| flight.remaining);
    due.land(landing.into_iter());
    for &id in &arena.timed.0 {
        let Some(mut own) = out.creature(id).and_then(|who| creatures.get_mut(who).ok()) else { continue };
        if let Some(preparing) = own.activity.preparing.as_mut().filter(|preparing| preparing.remaining < Ticks::ROUND)
        {
            due.launches.push(((std::mem::take(&mut preparing.remaining), preparing.serial), id));
        }
    }
    due.queue(out.agenda);
}

/// Asks the tests that a creature's rates depend on.
pub fn regenerate(resolver: &mut Resolver, id: CreatureId, elapsed: Ticks) {
    let (fight, who) = (resolver.fight, resolver.fight.anyone(id));
    let (scope, pools) = (Scope::of(fight, who), fight.pools(who));
    let rates = [scope.ratio(Stat::StaminaRegen, pools.stamina.regen), scope.ratio(Stat::ManaRegen, pools.mana.regen)];
    if !fight.is_dead(who) && (pools.stamina.is_moving(rates[0]) || pools.mana.is_moving(rates[1])) {
        resolver.agenda.then(GoodsTask::Regenerate(id, rates, elapsed));
    }
}

/// Everyone rests, except the dead and the dying.
pub fn rest(resolver: &mut Resolver, rest: Rest) {
    let fight = resolver.fight;
    resolver.record(|| Event::Rested(rest));
    resolver.agenda.then(EffectTask::EndZones(Some(rest.length())));
    for &(id, who) in fight.roster.members().iter().filter(|(_, who)| !fight.is_dead(*who)) {
        if *fight.life(who) == Life::Unconscious {
            resolver.note(who, || Fact::TooHurtToRest);
            continue;
        }
        let is_short = |uses: &Option<Uses>| uses.as_ref().is_some_and(|uses| uses.rest == Rest::Short);
        // What it has in its own shape rests too.
        let set_aside = fight.arms(who).true_form.iter().flat_map(|form| {
            let known = form.forgotten.iter().filter_map(|id| fight.defs.get(|all| &all.actions, *id));
            form.arms.actions.iter().chain(known).cloned()
        });
        let actions: Vec<_> = repertoire::all_of(fight, who).into_iter().chain(set_aside).collect();
        let of_actions: Vec<_> = actions.iter().filter_map(|action| features_of(fight.defs, action)).collect();
        let features = of_actions
            .iter()
            .flat_map(|own| own.iter())
            .chain(&fight.effective(who).holdings)
            .map(|holding| &holding.def);
        let features =
            features.filter(|def| def.triggers.iter().any(|trigger| is_short(&trigger.uses))).map(|def| def.id);
        let timers = actions
            .iter()
            .filter(|action| is_short(&action.uses))
            .map(|action| action.timer())
            .chain(features)
            .collect();
        let class = fight.identity(who).class.and_then(|id| fight.defs.get(|all| &all.classes, id));
        resolver.agenda.then(EffectTask::Rest(id, rest));
        if rest == Rest::Long {
            resolver.agenda.then(EffectTask::DropConcentration(id));
        }
        resolver.agenda.then(GoodsTask::Rest {
            who: id,
            rest,
            timers,
            slots: class.is_some_and(|class| class.slots_return == Rest::Short),
        });
        if rest == Rest::Long {
            resolver.agenda.then(LifeTask::Rested(id));
        }
        let stage = if rest == Rest::Long { Stage::LongRest } else { Stage::ShortRest };
        if fight.listeners.heard.has(stage) {
            resolver.agenda.then(Resolution::Raise(vec![Occasion::about(id, stage)]));
        }
    }
}
