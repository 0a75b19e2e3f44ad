use std::sync::Arc;

use bevy::prelude::*;

use super::matching::{pick, subject_of, triggered};
use crate::{
    data::schema::{Detail, Node, Trigger},
    rules::{
        access::{Fight, Resolver},
        agenda::{Bill, Delivery, EffectTask, Firing, GoodsTask, Resolution, Task},
        journal::{EffectChange, Fact},
        modifiers::{Scope, charges_left},
        values::{Cause, Holding, Occasion, OccasionRef, Prompt, Tags},
    },
    units::{Chance, CreatureId, Feet},
};

/// Raises it behind the outcomes that are queued, which may move the two apart.
pub fn raise_afterwards(resolver: &mut Resolver, mut occasion: Occasion) {
    let scope = Scope::of(resolver.fight, resolver.fight.anyone(occasion.source)).during(&occasion);
    occasion.distance = Some(Feet(scope.value(&Node::Detail(Detail::Distance))));
    resolver.agenda.then(Resolution::Raise(vec![occasion]));
}

/// Begins a frame in which these occasions are answered: by triggers, and then by reactions.
pub fn raise(resolver: &mut Resolver, occasions: Vec<Occasion>) {
    let fight = resolver.fight;
    let mut firings = Vec::new();
    for (index, occasion) in occasions.iter().enumerate() {
        firings.extend(triggered(fight, occasion).into_iter().map(|own| {
            let owner = fight.id(own.owner);
            (owner, own.holding.clone(), Some(own.index).filter(|_| !own.is_outdone), index)
        }));
    }
    let frame = resolver.agenda.open(occasions);
    for (owner, holding, trigger, index) in firings {
        let Some(trigger) = trigger else {
            resolver.agenda.then(EffectTask::End(owner, holding.def.id, holding.giver));
            continue;
        };
        let firing = Firing { owner, holding, trigger, occasion: OccasionRef { frame, index } };
        resolver.agenda.then(Task::Nest(vec![Resolution::Fire(Box::new(firing)).into()]));
    }
    resolver.agenda.then(Resolution::Offer);
}

fn can_pay(scope: Scope, holding: &Holding, trigger: &Trigger) -> bool {
    let (fight, owner, id) = (scope.fight, scope.me, holding.def.id);
    let spent = fight.reserves(owner).spent.get(&id).copied().unwrap_or(0);
    // An earlier trigger of the same event may have ended it.
    let is_gone = holding.is_dose && fight.status(owner).dose(id, holding.giver).is_none();
    !(is_gone
        || charges_left(fight, owner, holding) == Some(0)
        || (trigger.once_a_turn && fight.has_used_this_turn(owner, id))
        || trigger.uses.as_ref().is_some_and(|uses| spent >= scope.allowed(uses))
        || (!trigger.cooldown.is_zero() && fight.activity(owner).cooldowns.contains_key(&id)))
}

pub fn fire(resolver: &mut Resolver, Firing { owner: who, holding, trigger, occasion: place }: Firing) {
    let fight = resolver.fight;
    let (Some(owner), Some(trigger), Some(occasion)) =
        (fight.entity(who), holding.def.triggers.get(trigger), resolver.agenda.occasion(place).cloned())
    else {
        return;
    };
    let scope =
        Scope::of(fight, owner).with(&holding).during(&occasion).about(subject_of(fight, trigger.on, &occasion));
    // What an earlier answer has cancelled or prevented is not paid for twice.
    let is_moot = occasion.is_cancelled || occasion.survives_with.is_some();
    if is_moot || !can_pay(scope, &holding, trigger) {
        return;
    }
    let targets = pick(scope, trigger.to.as_ref(), Some(resolver.dice));
    let chance = trigger.chance.as_ref().map_or(Chance::ALWAYS, |chance| Chance::new(scope.number(chance)));
    if targets.is_empty() || !resolver.dice.test(chance) || !resolver.may_chain(occasion.depth) {
        return;
    }
    let id = holding.def.id;
    if !trigger.quiet {
        let is_a_zone = || !holding.is_dose && fight.zones.0.iter().any(|zone| zone.holding.def.id == id);
        resolver.note(owner, || {
            let change = if is_a_zone() { EffectChange::Caught } else { EffectChange::Triggered };
            Fact::Effect { name: holding.name().to_owned(), change }
        });
    }
    if trigger.once_a_turn || trigger.uses.is_some() || !trigger.cooldown.is_zero() {
        let (once_a_turn, cooldown) = (trigger.once_a_turn, trigger.cooldown);
        resolver.agenda.then(GoodsTask::Pay(Box::new(Bill {
            who,
            timer: id,
            once_a_turn,
            spends_use: trigger.uses.is_some(),
            cooldown,
            ..default()
        })));
    }
    if holding.is_dose {
        resolver.agenda.pay_for([EffectTask::SpendCharge(who, id, holding.giver).into()]);
    }
    let (outcomes, depth) = (trigger.does.clone(), occasion.depth.saturating_add(1));
    let prompt = Prompt { owner: who, holding: Some(holding.clone()), occasion: Some(occasion), live: Some(place) };
    let cause = Cause { depth, ..cause_of_feature(resolver, prompt, &targets) };
    let targets = targets.iter().map(|target| fight.id(*target)).collect();
    resolver.agenda.then(Resolution::Deliver(Box::new(Delivery { outcomes, cause, targets })));
}

/// What an effect or a zone does to whoever has it comes from its giver. All else comes from that creature itself.
pub fn author(prompt: &Prompt, fight: &Fight, targets: &[Entity]) -> Option<CreatureId> {
    let is_given =
        prompt.holding.as_ref().filter(|holding| holding.is_dose || holding.is_place || holding.giver.is_some());
    match is_given.filter(|_| targets == [fight.anyone(prompt.owner)]) {
        Some(holding) => holding.giver,
        None => Some(prompt.owner),
    }
}

pub fn cause_of_feature(resolver: &Resolver, prompt: Prompt, targets: &[Entity]) -> Cause {
    let holding = prompt.holding.as_ref();
    let user = author(&prompt, resolver.fight, targets);
    Cause {
        user,
        slot: holding.map_or(0, |holding| holding.slot),
        concentration: holding.is_some_and(|holding| holding.is_sustained && holding.giver == user),
        id: holding.map(|holding| holding.def.id),
        name: holding.filter(|_| resolver.is_recording()).map(|holding| holding.name().into()),
        tags: Tags::MAGICAL.when(holding.is_some_and(|holding| holding.magical)),
        strength: holding.map_or(1, |holding| holding.stacks),
        is_rider: true,
        form: holding.and_then(|holding| holding.form),
        numbers: holding.filter(|holding| holding.giver == user).and_then(|holding| holding.numbers.clone()),
        prompt: Some(Arc::new(prompt)),
        ..default()
    }
}
