//! Paying and gaining: a turn's shares, pools, items, slots, uses and the timers that a launch starts.

use bevy::{ecs::query::QueryData, prelude::*};

use super::{
    agenda::{Resolution, StanceTask},
    creature::POISE,
};
use crate::{
    data::schema::{Activation, Rest, Skill, Stage},
    dice::Roller,
    rules::{
        access::{ByRow, Outbox, Tasks},
        agenda::{Bill, EffectTask, GoodsTask, LifeTask},
        arena::Flights,
        creature::{
            Activity, Economy, HP, Inventory, Knowledge, LEGENDARY_RESISTANCES, MANA, Pools, Preparing, REACTION,
            Reserves, STAMINA, Stock, slot_index,
        },
        journal::{ActionStage, Fact, Progress, Sighting},
        values::Occasion,
    },
    units::{Amount, Chance, CreatureId, Id, MAX_AMOUNT, Ratio, Ticks},
};

#[derive(QueryData)]
#[query_data(mutable)]
pub struct Owner {
    entity: Entity,
    pools: &'static mut Pools,
    inventory: &'static mut Inventory,
    reserves: &'static mut Reserves,
    knowledge: &'static mut Knowledge,
    activity: &'static mut Activity,
}

pub fn change_goods(
    mut tasks: Tasks,
    mut economies: ByRow<&'static mut Economy>,
    mut owners: Query<Owner>,
    mut arenas: Query<(&mut Roller, &mut Flights)>,
) {
    let mut economies = economies.open();
    tasks.each(|out, task: GoodsTask| {
        let id = task.who();
        let Some((who, economy)) = out.creature(id).and_then(|who| Some((who, economies.get_mut(who)?))) else {
            return;
        };
        match task {
            GoodsTask::Spend(_, activation) => {
                economy.spend(activation);
                if activation == Activation::Reaction
                    && out.clock.is_realtime()
                    && let Ok(mut own) = owners.get_mut(who)
                {
                    timers(out, &mut own).cooldowns.insert(REACTION, Ticks::ROUND);
                }
            }
            GoodsTask::RegainAction(_) => (economy.action, economy.abstained) = (false, false),
            GoodsTask::Abstain(_) => economy.abstained = true,
            GoodsTask::RegainReaction(_) => economy.reaction = false,
            GoodsTask::Owe(_, attacks) => economy.owed = attacks,
            GoodsTask::UseMovement(_, feet) => economy.moved = economy.moved + feet,
            GoodsTask::ForgoMovement(_, feet) => {
                (economy.moved, economy.forgone) = (economy.moved + feet, economy.forgone + feet)
            }
            GoodsTask::Diagonal(_, is_odd) => economy.odd_diagonal = is_odd,
            GoodsTask::Opening(_, opening) => economy.opening = opening,
            GoodsTask::ForgetOnce(_) => economy.once.clear(),
            GoodsTask::Steal { to, what, most, .. } => {
                let taken = owners.get_mut(who).map_or(0, |mut own| -give(out, id, &mut own, what, -most));
                out.agenda.then(GoodsTask::Give(to, what, taken));
            }
            task => {
                if let (Ok(mut own), Ok((dice, flights))) = (owners.get_mut(who), arenas.get_mut(out.arena)) {
                    let lent = own.activity.lent_flags().to_vec();
                    change(out, id, &mut own, economy, (dice, flights), task);
                    if own.activity.lent_flags() != lent {
                        out.changes.outdate(who);
                    }
                }
            }
        }
    });
}

impl GoodsTask {
    #[inline]
    fn who(&self) -> CreatureId {
        match *self {
            Self::Pay(ref bill) => bill.who,
            Self::Spend(who, _)
            | Self::RefundSlot(who, _)
            | Self::Restore(who, ..)
            | Self::RegainAction(who)
            | Self::Abstain(who)
            | Self::RegainReaction(who)
            | Self::Threaten(who, ..)
            | Self::Owe(who, _)
            | Self::UseMovement(who, _)
            | Self::ForgoMovement(who, _)
            | Self::Diagonal(who, _)
            | Self::Opening(who, _)
            | Self::ForgetOnce(who)
            | Self::Give(who, ..)
            | Self::Steal { from: who, .. }
            | Self::Learn(who, _)
            | Self::Practise(who, _)
            | Self::Regenerate(who, ..)
            | Self::Mark(who, ..)
            | Self::Guard(who, _)
            | Self::Stance(who, _)
            | Self::Prepare(who, _)
            | Self::CancelPreparing(who)
            | Self::DelayPreparing(who, _)
            | Self::Ready(who, _)
            | Self::Upkeep(who)
            | Self::Lapse(who)
            | Self::Rest { who, .. } => who,
        }
    }
}

#[inline(never)]
fn change(
    out: &mut Outbox,
    id: CreatureId,
    own: &mut OwnerItem,
    economy: &mut Economy,
    (mut dice, mut flights): (Mut<Roller>, Mut<Flights>),
    task: GoodsTask,
) {
    match task {
        GoodsTask::Pay(bill) => pay(out, own, economy, &bill),
        GoodsTask::RefundSlot(_, level) => {
            own.reserves.slots.iter_mut().skip(level as usize - 1).take(1).for_each(|stock| stock.set(stock.left + 1))
        }
        GoodsTask::Give(_, what, amount) => _ = give(out, id, own, what, amount),
        GoodsTask::Restore(_, timer, count) => {
            let before = Amount::from(own.reserves.spent.remove(&timer).unwrap_or(0));
            let spent = before.saturating_sub(count).clamp(0, MAX_AMOUNT);
            own.reserves.spent.extend((spent > 0).then_some((timer, spent as u32)));
            if count > 0 {
                own.reserves.recharging.remove(&timer);
                own.activity.cooldowns.remove(&timer);
                economy.once.retain(|feature| *feature != timer);
            }
            if spent != before {
                out.note(id, || Fact::Goods { what: timer, change: before - spent });
            }
        }
        GoodsTask::Learn(_, action) => {
            own.knowledge.knows.insert(action);
            out.changes.outdate(own.entity);
        }
        GoodsTask::Practise(_, action) => {
            let Skill { start, growth, .. } = action.skill.clone().unwrap_or_default();
            let skill = own.knowledge.skill.entry(action.id).or_insert(start);
            *skill = Chance::new(skill.ratio() + growth.ratio());
        }
        GoodsTask::Regenerate(_, rates, elapsed) => regenerate(&mut own.pools, rates, elapsed),
        GoodsTask::Threaten(_, by, more) => {
            let threat = own.activity.threat.entry(by).or_default();
            *threat = threat.saturating_add(more).clamp(0, MAX_AMOUNT);
        }
        GoodsTask::Mark(_, name, Ratio::ZERO) => _ = own.activity.marks.remove(&name),
        GoodsTask::Mark(_, name, number) => _ = own.activity.marks.insert(name, number),
        GoodsTask::Guard(_, is_up) if own.activity.is_guarding != is_up => {
            own.activity.is_guarding = is_up;
            if is_up {
                out.announce(Stage::Guarding, || Occasion::about(id, Stage::Guarding));
            }
        }
        GoodsTask::Stance(_, task) => take_stance(out, id, own, task),
        GoodsTask::Prepare(_, None) => own.activity.preparing = None,
        GoodsTask::Prepare(_, Some(preparing)) => {
            let target = preparing.order.targets.first().copied();
            out.announce(Stage::Preparing, || Occasion { target, ..Occasion::of_action(id, &preparing.action) });
            flights.begun = flights.begun.wrapping_add(1);
            timers(out, own).preparing = Some(Box::new(Preparing { serial: flights.begun, ..*preparing }));
        }
        GoodsTask::CancelPreparing(_) if own.activity.preparing.is_some() => {
            let Some(Preparing { action, order, .. }) = own.activity.preparing.take().map(|preparing| *preparing)
            else {
                return;
            };
            let (user, targets) = (own.entity, out.roster.find_all(&order.targets));
            out.journal.sight(|| Sighting::Acted {
                user,
                action: action.id,
                targets,
                spot: order.at,
                progress: Progress::Abandoned,
            });
            out.note(id, || Fact::Action { name: action.title(), targets: Vec::new(), stage: ActionStage::Cancelled });
            out.announce(Stage::Interrupted, || Occasion { target: Some(id), ..Occasion::of_action(id, &action) });
        }
        GoodsTask::DelayPreparing(_, delay) => {
            let Some(preparing) = &mut own.activity.preparing else { return };
            (preparing.remaining, preparing.total) = (preparing.remaining + delay, preparing.total + delay);
            out.note(id, || Fact::Action {
                name: preparing.action.title(),
                targets: Vec::new(),
                stage: ActionStage::Delayed(delay),
            });
        }
        GoodsTask::Ready(_, readied) => {
            own.activity.readied = readied;
            out.changes.timed.push(own.entity);
        }
        GoodsTask::Upkeep(_) => upkeep(out, id, own, &mut dice),
        GoodsTask::Lapse(_) => lapse(out, id, own),
        GoodsTask::Rest { rest: length, timers, slots, .. } => {
            lapse(out, id, own);
            (*own.activity, *economy) = default();
            rest(own, length, &timers, slots);
        }
        _ => {}
    }
}

fn take_stance(out: &mut Outbox, id: CreatureId, own: &mut OwnerItem, task: StanceTask) {
    let activity = timers(out, own);
    match task {
        StanceTask::Begin(stroke) => activity.stroke = Some(stroke),
        StanceTask::Struck(ids) => activity.stroke.iter_mut().for_each(|stroke| stroke.struck.extend(&ids)),
        StanceTask::CutShort => {
            (activity.preparing, activity.stroke, activity.buffered) = (None, None, None);
            (activity.recovery, activity.general_cooldown) = (Ticks::ZERO, Ticks::ZERO);
        }
        StanceTask::Buffer(buffered) => activity.buffered = Some(buffered),
        StanceTask::Stun(time) => {
            (activity.stroke, activity.buffered, activity.recovery) = (None, None, activity.recovery.max(time));
            out.agenda.then(GoodsTask::CancelPreparing(id));
        }
    }
}

pub fn regenerate(pools: &mut Mut<Pools>, [stamina, mana]: [Ratio; 2], elapsed: Ticks) {
    if pools.poise.is_moving(pools.poise.regen) {
        let rate = pools.poise.regen;
        pools.poise.regenerate(rate, elapsed);
    }
    if pools.stamina.is_moving(stamina) || pools.mana.is_moving(mana) {
        pools.stamina.regenerate(stamina, elapsed);
        pools.mana.regenerate(mana, elapsed);
    }
}

/// A creature's timers, about to be given one more. On the turn clock they age at the place that the order has reached.
fn timers<'a>(out: &mut Outbox, own: &'a mut OwnerItem) -> &'a mut Activity {
    if !own.activity.is_counting() {
        out.changes.timed.push(own.entity);
    }
    own.activity.place = out.order.cursor;
    &mut own.activity
}

/// Adds or takes what it can, and returns the change.
fn shift(out: &mut Outbox, id: CreatureId, own: &mut OwnerItem, what: Id, change: Amount) -> Amount {
    if what == LEGENDARY_RESISTANCES {
        let stock = &mut own.reserves.legendary_resistances;
        let (before, left) = (stock.left, (Amount::from(stock.left) + change).clamp(0, stock.max.into()) as u32);
        stock.left = left;
        if left < before {
            out.note(id, || Fact::LegendaryResistance { left });
        }
        return 0;
    }
    if let Some(index) = slot_index(what) {
        let Some(stock) = own.reserves.slots.get_mut(index) else { return 0 };
        let before = Amount::from(stock.left);
        stock.left = before.saturating_add(change).clamp(0, MAX_AMOUNT) as u32;
        return Amount::from(stock.left) - before;
    }
    if what == HP {
        out.agenda.then(LifeTask::Shift(id, change));
        return change;
    }
    if what == POISE {
        let (before, poise) = (own.pools.poise.current, &mut own.pools.poise);
        poise.set(before.saturating_add(change));
        let change = poise.current - before;
        if poise.current == 0 && poise.max() > 0 {
            poise.set(MAX_AMOUNT);
            out.agenda.then(Resolution::Stagger(id));
        }
        return change;
    }
    if what == STAMINA || what == MANA {
        let pool = if what == STAMINA { &mut own.pools.stamina } else { &mut own.pools.mana };
        let before = pool.current;
        pool.set(before.saturating_add(change));
        return pool.current - before;
    }
    let before = own.inventory.count(what);
    own.inventory.set(what, before.saturating_add(change));
    if before == 0 || own.inventory.count(what) == 0 {
        // What it holds decides which actions it has.
        out.changes.outdate(own.entity);
    }
    own.inventory.count(what) - before
}

/// The same, with a line in the journal.
fn give(out: &mut Outbox, id: CreatureId, own: &mut OwnerItem, what: Id, change: Amount) -> Amount {
    let change = shift(out, id, own, what, change);
    if what != LEGENDARY_RESISTANCES && what != HP {
        out.note(id, || Fact::Goods { what, change });
    }
    change
}

fn pay(out: &mut Outbox, own: &mut OwnerItem, economy: &mut Economy, bill: &Bill) {
    let (id, timer) = (bill.who, bill.timer);
    for &(what, amount) in &bill.goods {
        shift(out, id, own, what, -amount);
    }
    if let Some(wear) = bill.wear.filter(|wear| own.inventory.wear_down(*wear)) {
        out.changes.outdate(own.entity);
        out.note(id, || Fact::Broke(wear.item));
    }
    if let Some(slot) = bill.slot {
        own.reserves.slots.iter_mut().skip(slot as usize - 1).take(1).for_each(|stock| stock.spend(1));
    }
    if bill.is_cast {
        (economy.cast, economy.cast_swiftly) = (true, economy.cast_swiftly || bill.is_swift);
    }
    if bill.spends_use {
        let spent = own.reserves.spent.entry(timer).or_default();
        *spent = spent.saturating_add(1).saturating_add(bill.more_uses);
    }
    if bill.once_a_turn {
        let now = out.order.moment(out.clock);
        if std::mem::replace(&mut economy.once_in, now).is_some_and(|then| Some(then) != now) {
            economy.once.clear();
        }
        economy.once.push(timer);
        if now.is_none() {
            // Outside combat no turn would ever give it back.
            out.agenda.when_settled(GoodsTask::ForgetOnce(id));
        }
    }
    if bill.recharge.is_some() || bill.legendary_actions > 0 {
        own.reserves.recharging.extend(bill.recharge.map(|face| (timer, face)));
        own.reserves.legendary_actions.spend(bill.legendary_actions);
        out.changes.timed.push(own.entity);
    }
    if !bill.general_cooldown.is_zero() {
        timers(out, own).general_cooldown = bill.general_cooldown;
    }
    if !bill.cooldown.is_zero() {
        timers(out, own).cooldowns.insert(timer, bill.cooldown);
    }
    if !bill.recovery.is_zero() {
        timers(out, own).recovery = bill.recovery;
    }
}

fn upkeep(out: &mut Outbox, id: CreatureId, own: &mut OwnerItem, dice: &mut Roller) {
    if own.reserves.legendary_actions.left < own.reserves.legendary_actions.max {
        own.reserves.legendary_actions.refill();
    }
    for (action, needs) in own.reserves.recharging.clone() {
        let face = dice.die(6);
        if face >= needs {
            own.reserves.recharging.remove(&action);
        }
        out.note(id, || Fact::Recharge { action, face, needs });
    }
    lapse(out, id, own);
}

fn lapse(out: &mut Outbox, id: CreatureId, own: &mut OwnerItem) {
    if own.activity.readied.is_some()
        && let Some(readied) = own.activity.readied.take()
    {
        out.note(id, || Fact::ReadyLapsed(readied.action.title()));
        readied.held_by.into_iter().for_each(|label| out.agenda.then(EffectTask::StopHolding(id, label)));
    }
}

fn rest(own: &mut OwnerItem, length: Rest, timers: &[Id], slots: bool) {
    let (reserves, is_long) = (&mut *own.reserves, length == Rest::Long);
    own.pools.stamina.set(MAX_AMOUNT);
    own.pools.poise.set(MAX_AMOUNT);
    reserves.spent.retain(|timer, _| !is_long && !timers.contains(timer));
    reserves.recharging.clear();
    reserves.legendary_actions.refill();
    reserves.slots.iter_mut().filter(|_| slots || is_long).for_each(Stock::refill);
    if is_long {
        own.pools.mana.set(MAX_AMOUNT);
        reserves.legendary_resistances.refill();
    }
}
