use bevy::prelude::*;

use super::{
    alter::alter,
    checks::{contest, dispel, escape, force_check, stake},
    context::{asks_of_the_event, delegated, doer, live, occasion_for, sent_on, sharing},
    doses::{apply_on_terms, cure, dc_of},
    places::{make_zone, move_zone, spot_of, teleport_to},
    strikes::{best_strike, take_action},
    walks::{compel, move_freely, rise},
};
use crate::{
    data::{
        load,
        schema::{
            ActionDef, Application, Branch, Challenge, DamageDice, Expr, HpPool, Measure, Outcome, SaveDef, Stage,
            Transformation,
        },
    },
    rules::{
        access::{Fight, Resolver},
        agenda::{
            Arrival, ArrivalTask, Arrivals, CustomTask, Delivery, EffectTask, GoodsTask, LifeTask, MovementTask,
            Resolution, SaveCall, Task,
        },
        creature::{HP, Health, Life},
        damage::{self, Throwing, Thrown},
        journal::{EffectChange, Fact},
        modifiers::Scope,
        movement, repertoire, triggers,
        values::{Cause, Ids, Occasion, Tags, outlive, total_of},
    },
    units::{Amount, CreatureId, Feet, MAX_REPEATS, MAX_STATISTIC, Ratio},
};

/// Damage at the head of the list is sent at once. The rest waits its turn in the queue, to see the result.
pub fn deliver(resolver: &mut Resolver, mut outcomes: &[Outcome], cause: &Cause, targets: &[CreatureId]) {
    let mut rider = None;
    while let [Outcome::Damage(parts), rest @ ..] = outcomes {
        deal(resolver, parts, rider.as_deref().unwrap_or(cause), targets);
        outcomes = rest;
        if !rest.is_empty() {
            rider.get_or_insert_with(|| Box::new(Cause { is_rider: true, ..cause.clone() }));
            // The next must find what this one has used up.
            if resolver.agenda.has_added_consequences() {
                break;
            }
        }
    }
    if !outcomes.is_empty() {
        let cause = rider.map_or_else(|| cause.clone(), |rider| *rider);
        let delivery = Delivery { outcomes: outcomes.to_vec(), cause, targets: targets.into() };
        resolver.agenda.then(Resolution::Deliver(Box::new(delivery)));
    }
}

/// Does the first of a delivery's outcomes, and queues the rest behind all that it sets off.
pub fn deliver_next(resolver: &mut Resolver, mut delivery: Box<Delivery>) {
    let Some(next) = delivery.outcomes.first() else { return };
    // A hit that is being survived would undo whatever these do to its target's HP.
    if live(resolver.agenda, &delivery.cause).is_some_and(|occasion| occasion.survives_with.is_some())
        && !next.any(|outcome| !outcome.alters().is_empty())
        && let Some(place) = delivery.cause.prompt.as_ref().and_then(|prompt| prompt.live)
    {
        outlive(&mut delivery.cause.prompt);
        return resolver.agenda.after_resuming(place, Resolution::Deliver(delivery));
    }
    let outcome = delivery.outcomes.remove(0);
    delivery.targets.retain(|id| resolver.fight.entity(*id).is_some());
    perform(resolver, &outcome, &delivery.cause, &delivery.targets);
    if !delivery.outcomes.is_empty() {
        // A branch may have dealt the first damage.
        let hurts_them = |task: &Task| match task {
            Task::Damage(hit) => delivery.targets.contains(&hit.target) && !hit.damage.tags.has(Tags::HEALING),
            _ => false,
        };
        delivery.cause.is_rider |= !outcome.damage().is_empty() || resolver.agenda.added().any(hurts_them);
        resolver.agenda.then(Resolution::Deliver(delivery));
    }
}

#[inline(always)]
fn lone(fight: &Fight, targets: &[CreatureId]) -> Entity {
    if let [only] = targets { fight.anyone(*only) } else { Entity::PLACEHOLDER }
}

fn deal(resolver: &mut Resolver, parts: &[DamageDice], cause: &Cause, targets: &[CreatureId]) {
    let (fight, numbers) = (resolver.fight, || parts.iter().filter_map(|part| part.amount.plus.as_ref()));
    // Most amounts need no event, which is dear to make.
    let needs_one =
        cause.tested.is_some() || live(resolver.agenda, cause).is_some() || numbers().any(asks_of_the_event);
    for targets in sharing(numbers(), cause, targets) {
        let live = needs_one.then(|| Box::new(occasion_for(resolver.agenda, cause, targets.first().copied())));
        let scope = Scope::of_cause(fight, cause, live.as_deref()).about(lone(fight, targets));
        Throwing::of(&scope, parts, cause).at(resolver, targets);
    }
}

/// The outcomes that happen once, to all of their targets together.
fn perform(resolver: &mut Resolver, outcome: &Outcome, cause: &Cause, targets: &[CreatureId]) {
    let (fight, first) = (resolver.fight, targets.first().copied());
    let occasion = occasion_for(resolver.agenda, cause, first);
    let scope = Scope::of_cause(fight, cause, Some(&occasion)).about(fight.anyone(first));
    match outcome {
        Outcome::Zone(zone) => make_zone(resolver, scope, zone, cause, targets),
        Outcome::MoveZone(terms) => move_zone(resolver, terms, cause, targets),
        Outcome::EndZone(name) => {
            cause.user.into_iter().for_each(|user| resolver.agenda.then(EffectTask::EndZone(user, *name)))
        }
        // What it does to its user does not hang on its catching anyone.
        Outcome::OnUser(outcomes) if !targets.is_empty() || cause.is_area => {
            deliver(resolver, outcomes, &sent_on(cause, first), doer(cause).as_slice())
        }
        Outcome::If(branch) if targets.is_empty() && cause.is_area && branch.choice.is_some() => {
            deliver(resolver, if is_chosen(branch, cause) { &branch.then } else { &branch.otherwise }, cause, targets)
        }
        Outcome::Summon(summons) if targets.is_empty() && summons.creature.is_some() && cause.at.is_some() => {
            cause.user.into_iter().for_each(|user| affect(resolver, outcome, scope.about(scope.user), cause, user))
        }
        // Nor does what it does to those whom it picks for itself.
        Outcome::To(whom, outcomes) if !targets.is_empty() || cause.is_area => {
            // Its pick starts from those that it has come to, and not from those that an outer one came from.
            let own = cause.kept_target.map(|_| occasion_for(resolver.agenda, &sent_on(cause, first), first));
            let others =
                triggers::pick(own.as_ref().map_or(scope, |own| scope.during(own)), Some(whom), Some(resolver.dice));
            let of_feature = cause.prompt.as_ref().filter(|prompt| prompt.holding.is_some() && !cause.is_delegated);
            let user = of_feature.map_or(cause.user, |prompt| triggers::author(prompt, fight, &others));
            let others: Ids = others.iter().map(|who| fight.id(*who)).collect();
            let is_area = cause.is_area && !others.is_empty();
            deliver(resolver, outcomes, &Cause { user, is_area, ..sent_on(cause, first) }, &others);
        }
        _ if targets.is_empty() && !(cause.at.is_some() && matches!(outcome, Outcome::Use(_))) => {}
        Outcome::Damage(parts) => deal(resolver, parts, cause, targets),
        Outcome::Heal(amount) | Outcome::TempHp(amount) => {
            let is_healing = matches!(outcome, Outcome::Heal(_));
            for targets in sharing(&amount.plus, cause, targets) {
                let occasion = occasion_for(resolver.agenda, cause, targets.first().copied());
                let scope = scope.during(&occasion).about(lone(fight, targets));
                let (parts, cause) = damage::as_healing(amount, cause);
                let throwing = Throwing::of(&scope, &parts, &cause);
                if is_healing {
                    throwing.at(resolver, targets);
                } else {
                    let rolled = Throwing { thrown: Thrown::Everything, ..throwing }.roll(resolver);
                    let offered = total_of(&rolled.parts).max(0);
                    targets.iter().for_each(|id| resolver.agenda.then(LifeTask::TempHp(*id, offered)));
                }
            }
        }
        Outcome::Save(save) => force_save(resolver, scope, save, cause, targets),
        Outcome::If(branch) if branch.together => {
            let passes = |id: &CreatureId| is_chosen(branch, cause) && fits(scope.about(fight.anyone(*id)), branch);
            let (passing, others): (Ids, Ids) = targets.iter().copied().partition(passes);
            for (outcomes, side) in [(&branch.then, passing), (&branch.otherwise, others)] {
                if !side.is_empty() {
                    deliver(resolver, outcomes, cause, &side);
                }
            }
        }
        // Each reads what the one before has left.
        Outcome::Keep(..) if targets.len() > 1 => {
            targets.chunks(1).for_each(|one| deliver(resolver, std::slice::from_ref(outcome), cause, one))
        }
        Outcome::Pool(pool) => spend_pool(resolver, scope, pool, cause, targets),
        Outcome::By(whom, outcomes) => {
            for user in triggers::pick(scope, Some(whom), Some(resolver.dice)) {
                deliver(resolver, outcomes, &delegated(fight, cause, fight.id(user)), targets);
            }
        }
        Outcome::Cast(id) => {
            if let Some(action) = fight.defs.get(|all| &all.actions, *id).filter(|_| resolver.may_chain(cause.depth)) {
                let cause = Cause {
                    tags: cause.tags | action.hit_tags(),
                    depth: cause.depth.saturating_add(1),
                    ..cause.clone()
                };
                deliver(resolver, &action.does, &cause, targets);
            }
        }
        Outcome::Use(id) => repertoire::find(fight, fight.anyone(doer(cause)), *id)
            .into_iter()
            .for_each(|action| take_action(resolver, action, cause, targets, false)),
        Outcome::End => {
            if let Some((holding, prompt)) = scope.holding.filter(|holding| holding.is_dose).zip(cause.prompt.as_ref())
            {
                resolver.agenda.then(EffectTask::End(prompt.owner, holding.def.id, holding.giver));
            }
        }
        Outcome::Move(most) => move_freely(resolver, scope, Feet(scope.number(most)), cause),
        Outcome::Say(text) => {
            targets.iter().for_each(|id| resolver.note(fight.anyone(*id), || Fact::Said(text.clone())))
        }
        Outcome::Remind(text) => resolver.note(fight.anyone(cause.user.or(first)), || Fact::Reminder(text.clone())),
        _ if !outcome.alters().is_empty() => alter(resolver, outcome, scope, cause),
        _ => {
            for &id in targets {
                let occasion = occasion_for(resolver.agenda, cause, Some(id));
                affect(resolver, outcome, scope.during(&occasion).about(fight.anyone(id)), cause, id);
            }
        }
    }
}

/// The outcomes that each target takes by itself.
fn affect(resolver: &mut Resolver, outcome: &Outcome, scope: Scope, cause: &Cause, id: CreatureId) {
    let (fight, who, user) = (resolver.fight, scope.it, cause.user.filter(|_| scope.user != Entity::PLACEHOLDER));
    // A trigger of its own death still has things to do.
    let works_on_the_dead = matches!(
        outcome,
        Outcome::Steal(..)
            | Outcome::Take(..)
            | Outcome::Summon(_)
            | Outcome::Revive(_)
            | Outcome::Vanish
            | Outcome::Mark(..)
            | Outcome::Keep(..)
    ) || matches!(outcome, Outcome::If(Branch { when: Some(test), .. }) if test.node().asks_for_the_dead())
        || (cause.prompt.is_some()
            && matches!(
                outcome,
                Outcome::If(_) | Outcome::Sometimes(..) | Outcome::Transform(_) | Outcome::Set(..) | Outcome::Cure(_)
            ));
    if fight.is_dead(who) && !works_on_the_dead {
        return;
    }
    resolver.equip(who);
    // A choice that was no creature stands for none.
    let shape = || cause.form.filter(|form| load::stat_block(fight.defs, *form).is_some());
    let whole = |amount: &Expr| scope.number(amount).truncated().max(0);
    let push = |distance, centre| Resolution::Push { who: id, from: user.unwrap_or(id), distance, centre }.into();
    let task: Task = match outcome {
        Outcome::Effect(effect) => {
            return apply_on_terms(resolver, &Application { effect: *effect, ..default() }, scope, cause);
        }
        Outcome::Apply(application) => return apply_on_terms(resolver, application, scope, cause),
        Outcome::Check(check) => return force_check(resolver, scope, check, cause),
        Outcome::Contest(terms) => return contest(resolver, terms, cause, id),
        Outcome::Flee(most) => return compel(resolver, scope, Feet(scope.number(most)), cause, true),
        Outcome::Approach(most) => return compel(resolver, scope, Feet(scope.number(most)), cause, false),
        Outcome::Rise(by) => return rise(resolver, who, Feet(scope.number(by))),
        Outcome::Fall => return movement::fall(resolver, id),
        Outcome::Restore(name, count) => {
            let timer = repertoire::find(fight, who, *name).map_or(*name, |action| action.timer());
            GoodsTask::Restore(id, timer, scope.number(count).truncated()).into()
        }
        Outcome::Escape => return escape(resolver, cause, id),
        Outcome::Dispel => return dispel(resolver, cause, id),
        Outcome::Vanish => {
            if !fight.is_dead(who) && !resolver.agenda.is_leaving(id) {
                resolver.note(who, || Fact::Said("is gone.".into()));
            }
            return resolver.agenda.remove_creatures(vec![id]);
        }
        Outcome::Release if let Some(held) = user => EffectTask::Release { holder: id, held }.into(),
        Outcome::SpendMovement(feet) => GoodsTask::ForgoMovement(id, Feet(scope.number(feet))).into(),
        Outcome::Throw(name, dice) => {
            let total = resolver.dice.total(&scope.dice(dice), false);
            resolver.note(who, || Fact::Said(format!("rolls {total} for {}.", cause.title())));
            GoodsTask::Mark(id, *name, Ratio::whole(total)).into()
        }
        Outcome::Revive(hp) if fight.is_dead(who) => {
            LifeTask::Write(id, Measure::Hp, resolver.dice.total(&scope.dice(hp), false).max(1)).into()
        }
        Outcome::Sometimes(chance, outcomes) if resolver.dice.test(*chance) => {
            return deliver(resolver, outcomes, cause, &[id]);
        }
        Outcome::If(branch) => {
            return deliver(
                resolver,
                if is_chosen(branch, cause) && fits(scope, branch) { &branch.then } else { &branch.otherwise },
                cause,
                &[id],
            );
        }
        Outcome::Strike | Outcome::Attack if who != scope.user || !cause.is_delegated => {
            return best_strike(scope, cause.with, *outcome == Outcome::Attack)
                .into_iter()
                .for_each(|attack| take_action(resolver, attack, cause, &[id], true));
        }
        Outcome::Flag(flag) => {
            let is_immune = fight.is_immune_to_flag(who, *flag);
            resolver.note(who, || Fact::Effect {
                name: flag.title(),
                change: if is_immune { EffectChange::Immune } else { EffectChange::Began(None) },
            });
            if is_immune { return } else { EffectTask::Flag(id, *flag).into() }
        }
        Outcome::Teach(action) => {
            let needs = fight.defs.get(|all| &all.actions, *action).map(|def| &def.to_learn);
            let learned = needs.is_some_and(|needs| {
                fight.level(who) >= needs.level && needs.knows.iter().all(|id| fight.knowledge(who).has(*id))
            });
            resolver.note(who, || Fact::Learned { action: *action, learned });
            if learned { GoodsTask::Learn(id, *action).into() } else { return }
        }
        Outcome::Custom(name, amount) => {
            CustomTask { name: *name, user, target: id, amount: scope.number(amount) }.into()
        }
        Outcome::Cure(name) => return cure(resolver, who, scope.effect(*name)),
        Outcome::Interrupt => GoodsTask::CancelPreparing(id).into(),
        Outcome::Weaken(effect, by) => EffectTask::Weaken(id, *effect, whole(by).min(MAX_STATISTIC) as u32).into(),
        Outcome::Mark(name, number) => GoodsTask::Mark(id, *name, scope.number(number)).into(),
        Outcome::Keep(name, number) if scope.holding.is_some_and(|holding| holding.is_dose) => {
            GoodsTask::Mark(fight.id(scope.me), *name, scope.number(number)).into()
        }
        Outcome::Keep(name, number) if let Some(user) = user => {
            GoodsTask::Mark(user, *name, scope.number(number)).into()
        }
        Outcome::Raise(ability, by) => LifeTask::Raise(id, *ability, *by).into(),
        Outcome::Set(what @ (Measure::Hp | Measure::MaxHp | Measure::TempHp), to) => {
            LifeTask::Write(id, *what, whole(to)).into()
        }
        Outcome::Set(what, to) => ArrivalTask::Reshape(id, *what, whole(to).min(MAX_STATISTIC)).into(),
        Outcome::Give(what, amount) => GoodsTask::Give(id, *what, whole(amount)).into(),
        Outcome::Take(what, amount) => GoodsTask::Give(id, *what, -whole(amount)).into(),
        Outcome::Steal(what, most) if let Some(to) = user => {
            let held = if *what == HP { fight.health(who).map_or(0, Health::current) } else { Amount::MAX };
            GoodsTask::Steal { from: id, to, what: *what, most: whole(most).min(held) }.into()
        }
        Outcome::Teleport(place) if let Some(to) = teleport_to(scope, *place, cause) => {
            MovementTask::Place { who: id, to, how: Arrival::Teleported }.into()
        }
        Outcome::Push(distance) => push(*distance, None),
        Outcome::PushFrom(place, distance) if let centre @ Some(_) = spot_of(scope, *place, cause) => {
            push(*distance, centre)
        }
        Outcome::Swap if let Some(user) = user => {
            let place =
                |who, at: Entity| MovementTask::Place { who, to: fight.spot(at), how: Arrival::Teleported }.into();
            Task::All(vec![place(user, who), place(id, scope.user)])
        }
        Outcome::Kill => {
            resolver.agenda.then(LifeTask::Slay { who: id, by: user, depth: cause.depth });
            if !triggers::may_be_heard(fight, Stage::Landed, &cause.origin()) {
                return;
            }
            Resolution::Raise(vec![Occasion {
                tags: cause.tags | Tags::FATAL,
                ..cause.occasion(Stage::Landed, Some(id))
            }])
            .into()
        }
        Outcome::Stabilize if *fight.life(who) == Life::Unconscious => {
            LifeTask::Set { who: id, life: Life::Stable, is_correction: true, depth: 0 }.into()
        }
        Outcome::Spend(share) => GoodsTask::Spend(id, *share).into(),
        Outcome::ExtraAction => GoodsTask::RegainAction(id).into(),
        Outcome::ExtraReaction => GoodsTask::RegainReaction(id).into(),
        Outcome::Distract => EffectTask::DropConcentration(id).into(),
        Outcome::Summon(summons) => {
            let stat_block = summons.creature.map(|usual| shape().unwrap_or(usual));
            let cr =
                stat_block.and_then(|id| load::stat_block(fight.defs, id)?.cr).map_or(Ratio::ZERO, Challenge::ratio);
            let count = match (&summons.budget, &summons.count) {
                (Some(budget), _) => scope.number(budget).over(cr.max(Ratio::HALF * Ratio::HALF)).truncated(),
                (None, count) => count.as_ref().map_or(1, |count| resolver.dice.total(&scope.dice(count), false)),
            };
            let count = count.clamp(0, MAX_REPEATS) as u32;
            ArrivalTask::Summon(Box::new(Arrivals {
                stat_block,
                count,
                beside: id,
                then: summons.then.clone(),
                cause: cause.clone(),
            }))
            .into()
        }
        Outcome::Transform(terms) => {
            // The new shape takes the place of the last, and so does the dose that keeps it.
            let doses = || fight.status(scope.it).effects.iter().filter(|dose| Some(dose.def.id) == terms.during);
            if doses().any(|dose| dose.source == cause.user) {
                let earlier = doses().filter(|dose| dose.source != cause.user);
                earlier.for_each(|dose| resolver.agenda.then(EffectTask::End(id, dose.def.id, dose.source)));
            }
            ArrivalTask::Transform(id, Transformation { into: shape().unwrap_or(terms.into), ..terms.clone() }).into()
        }
        _ => return,
    };
    resolver.agenda.then(task);
}

fn is_chosen(branch: &Branch, cause: &Cause) -> bool {
    branch.choice.is_none() || branch.choice == cause.form
}

pub fn fits(scope: Scope, branch: &Branch) -> bool {
    let (fight, who) = (scope.fight, scope.it);
    let identity = fight.identity(who);
    (branch.flags.is_empty() || branch.flags.iter().any(|flag| fight.effective(who).has_flag(*flag)))
        && (branch.types.is_empty() || branch.types.iter().any(|name| identity.is_of_type(*name)))
        && branch.size_at_most.is_none_or(|size| identity.size <= size)
        && branch.hp_at_most.is_none_or(|hp| fight.health(who).is_some_and(|health| health.current() <= hp))
        && scope.allows(&branch.when)
}

/// False when the whole action is one test of its target, and this target's side of it is empty.
#[inline(always)]
pub fn works_on(fight: &Fight, action: &ActionDef, target: Entity) -> bool {
    let [Outcome::If(branch)] = &action.does[..] else { return true };
    action.attack.is_some()
        || branch.when.is_some()
        || branch.choice.is_some()
        || !if fits(Scope::of(fight, target), branch) { &branch.then } else { &branch.otherwise }.is_empty()
}

fn force_save(resolver: &mut Resolver, scope: Scope, save: &SaveDef, cause: &Cause, targets: &[CreatureId]) {
    let fight = resolver.fight;
    // Dice behind a save are not the attack's, so a critical leaves them alone.
    let cause = Cause {
        tags: cause.tags - Tags::CRITICAL,
        is_rider: cause.is_rider || cause.attack.is_some(),
        ..cause.clone()
    };
    let standing: Ids = targets.iter().copied().filter(|id| !fight.is_dead(fight.anyone(*id))).collect();
    let numbers = save.damage.iter().filter_map(|part| part.amount.plus.as_ref()).chain(&save.dc);
    for targets in sharing(numbers, &cause, &standing) {
        let occasion = occasion_for(resolver.agenda, &cause, targets.first().copied());
        let scope = scope.during(&occasion).about(lone(fight, targets));
        let (magical, dc) =
            (cause.tags.has(Tags::MAGICAL) && !cause.tags.has(Tags::WEAPON), dc_of(scope, save.dc.as_ref()));
        let call = |rolled, savers: &[CreatureId]| {
            let stake = stake(rolled, save.half, cause.clone(), &save.failed, &save.passed);
            SaveCall { magical, ..SaveCall::new(save.ability, dc, cause.title(), stake) }
                .of_all(savers, cause.passed.as_deref())
        };
        let throwing = Throwing::of(&scope, &save.damage, &cause);
        if save.damage.is_empty() {
            resolver.agenda.then(call(None, targets));
        } else if let Some(each) = throwing.apart(resolver, targets) {
            each.into_iter().zip(targets).for_each(|(rolled, id)| resolver.agenda.then(call(Some(rolled), &[*id])));
        } else {
            let rolled = throwing.roll(resolver);
            resolver.agenda.then(call(Some(rolled), targets));
        }
    }
}

fn spend_pool(resolver: &mut Resolver, scope: Scope, pool: &HpPool, cause: &Cause, targets: &[CreatureId]) {
    let fight = resolver.fight;
    let mut left = resolver.dice.total(&damage::dice_for(&scope, &pool.hp, cause, true), false);
    resolver.note(scope.user, || Fact::Said(format!("has {left} HP of {} to share out.", cause.title())));
    let hp_of = |id: &CreatureId| Some((fight.health(fight.anyone(*id))?.current(), *id));
    let mut open: Vec<_> =
        targets.iter().filter(|id| scope.about(fight.anyone(**id)).allows(&pool.when)).filter_map(hp_of).collect();
    open.sort_by_key(|(hp, _)| *hp);
    let is_covered = |(hp, _): &(Amount, CreatureId)| {
        left -= hp;
        left >= 0
    };
    let taken: Ids = open.into_iter().take_while(is_covered).map(|(_, id)| id).collect();
    deliver(resolver, &pool.does, cause, &taken);
}
