//! Offers of reactions, their answers, and readied actions.

mod judgement;

use std::{collections::BTreeSet, sync::Arc};

use bevy::prelude::*;

use self::judgement::is_deserved;
use crate::{
    data::schema::{ActionDef, Activation, Outcome, Stage},
    rules::{
        access::{Fight, Resolver},
        actions,
        agenda::{Agenda, EffectTask, GoodsTask, Offer, Resolution, Task, Waiting},
        creature::{Readied, flags},
        d20,
        journal::{Fact, Obstacle},
        modifiers::{self, Scope},
        outcomes, repertoire,
        triggers::{self, Decider},
        values::{Ids, OccasionRef, Order, Prompt, Tags, Test},
    },
    units::CreatureId,
};

/// What keeps a creature from taking any reaction now.
pub fn hindrance(fight: &Fight, who: Entity) -> Option<Obstacle> {
    if fight.economy(who).reaction {
        Some(Obstacle::ReactionUsed)
    } else if fight.initiative(who).surprised {
        Some(Obstacle::Surprised)
    } else {
        fight.effective(who).has_flag(flags::NO_REACTIONS).then_some(Obstacle::Inhibited(flags::NO_REACTIONS))
    }
}

/// The action behind an offer, and the order that takes it as it stands.
pub fn order_for(fight: &Fight, agenda: &Agenda, offer: &Offer) -> Option<(Arc<ActionDef>, Order)> {
    let (who, occasion) = (fight.entity(offer.who)?, agenda.occasion(offer.occasion)?);
    let action = fight.effective(who).reactions.iter().find(|action| action.id == offer.action)?;
    let answer = action.answers.get(offer.answer)?;
    let scope = Scope::of(fight, who).during(occasion).about(triggers::subject_of(fight, answer.on, occasion));
    let targets: Ids =
        triggers::pick(scope, answer.to.as_ref(), None).into_iter().map(|target| fight.id(target)).collect();
    let prompt =
        Prompt { owner: offer.who, holding: None, occasion: Some(occasion.clone()), live: Some(offer.occasion) };
    let order = Order {
        user: offer.who,
        targets,
        reaction: true,
        prompt: Some(Arc::new(prompt)),
        depth: occasion.depth.saturating_add(1),
        ..default()
    };
    Some((action.clone(), order)).filter(|(_, order)| !order.targets.is_empty())
}

fn can_take(fight: &Fight, agenda: &Agenda, offer: &Offer, subject: Entity) -> bool {
    let who = fight.anyone(offer.who);
    order_for(fight, agenda, offer).is_some_and(|(action, order)| {
        let has_share = actions::share_of_turn(&action, &order).is_none() || hindrance(fight, who).is_none();
        // It perceives what happens to itself, and must see whoever else the event or the reaction concerns.
        let perceives = fight
            .roster
            .find_all(&order.targets)
            .into_iter()
            .chain([subject])
            .all(|other| modifiers::sees(fight, who, other));
        let is_moot = agenda.occasion(offer.occasion).is_some_and(|occasion| match occasion.stage {
            // A walker who has been felled is going nowhere.
            Stage::LeavingReach => !fight.can_act(subject) || agenda.is_leaving(fight.id(subject)),
            // An earlier strike of the same action has killed its target.
            Stage::Rolled | Stage::Judged => {
                occasion.test == Some(Test::Attack) && fight.is_dead(fight.anyone(occasion.target))
            }
            _ => false,
        });
        let can_strike = |id: &CreatureId| {
            let target = fight.anyone(*id);
            outcomes::best_strike(Scope::of(fight, who).about(target), None, false)
                .is_some_and(|attack| actions::check_target(fight, who, &attack, target).is_ok())
        };
        // Under SRD 5.2 a turn has room for one slot. Under 5.1 a bonus action's spell leaves none for a reaction's.
        let has_had_its_spell = || match fight.rules.is_2024() {
            _ if fight.holder() != Some(who) => false,
            true => {
                fight.economy(who).cast && actions::slot_for(fight, who, &action, None).is_ok_and(|slot| slot.is_some())
            }
            false => fight.economy(who).cast_swiftly && action.hit_tags().has(Tags::SPELL),
        };
        let harms_its_charmer = || {
            order.targets.iter().any(|id| fight.is_charmed_by(who, fight.anyone(*id)))
                && actions::is_violent(fight, &action)
        };
        has_share
            && !harms_its_charmer()
            && !has_had_its_spell()
            && perceives
            && !is_moot
            && (action.does.first() != Some(&Outcome::Strike) || order.targets.iter().any(can_strike))
            && fight.takes_part(who)
            && actions::check(fight, who, &action, &order).is_ok()
    })
}

/// What may still be taken in the innermost frame, in the order of initiative.
fn open_offers(fight: &Fight, agenda: &Agenda) -> Vec<Offer> {
    let Some((frame, serial)) = agenda.frame() else { return Vec::new() };
    let mut offers = Vec::new();
    for (index, occasion) in frame.occasions.iter().enumerate() {
        for (scope, action, answer) in triggers::answering(fight, agenda, occasion) {
            let (who, helps) =
                (fight.id(scope.me), action.answers[answer].helps.as_ref().map(|test| scope.holds(test)));
            let offer = Offer { who, action: action.id, answer, occasion: OccasionRef { frame: serial, index }, helps };
            let is_answered = frame
                .answered
                .iter()
                .any(|(own, taken)| *own == who && taken.is_none_or(|taken| taken == (action.id, index)));
            offers.extend((!is_answered && can_take(fight, agenda, &offer, scope.it)).then_some(offer));
        }
    }
    offers.sort_by_key(|offer| (fight.order.seat(offer.who).unwrap_or(usize::MAX), offer.who));
    offers
}

/// Lets the autopilot take what helps, and then waits for everyone else. It comes again after each answer, so an
/// offer that has lost its point is withdrawn.
pub fn offer(resolver: &mut Resolver) {
    let fight = resolver.fight;
    let mut occasions =
        resolver.agenda.frame_mut().map(|frame| std::mem::take(&mut frame.occasions)).unwrap_or_default();
    occasions.iter_mut().for_each(|occasion| d20::judge_again(resolver, occasion));
    resolver.agenda.frame_mut().into_iter().for_each(|frame| frame.occasions = std::mem::take(&mut occasions));

    let is_its_own =
        |offer: &Offer| triggers::decider(fight, resolver.agenda, fight.anyone(offer.who)) == Decider::Autopilot;
    let (own, asked): (Vec<_>, Vec<_>) = open_offers(fight, resolver.agenda).into_iter().partition(is_its_own);
    let helpful = own.iter().filter(|offer| offer.helps != Some(false));
    let mut orders = helpful.filter_map(|offer| Some((offer, order_for(fight, resolver.agenda, offer)?)));
    let chosen = orders.find(|(offer, (action, order))| is_deserved(fight, resolver.agenda, offer, action, order));
    if let Some((offer, (action, order))) = chosen
        && resolver.may_chain(order.depth - 1)
    {
        take(resolver.agenda, offer, action, order);
    } else if asked.is_empty() {
        return;
    } else {
        resolver.agenda.waiting = Some(Waiting::Offers(asked));
        if resolver.agenda.is_going_on {
            pass(resolver, None);
        }
    }
    resolver.agenda.then(Resolution::Offer);
}

/// Takes an offer. The reaction is over before anything else is offered.
pub fn take(agenda: &mut Agenda, offer: &Offer, action: Arc<ActionDef>, order: Order) {
    interrupt(agenda, action, order, offer.occasion.index);
}

/// `occasion` is the place in the frame of the one that it answers.
fn interrupt(agenda: &mut Agenda, action: Arc<ActionDef>, order: Order, occasion: usize) {
    agenda.frame_mut().into_iter().for_each(|frame| frame.answered.push((order.user, Some((action.id, occasion)))));
    agenda.waiting = None;
    agenda.then(Task::Nest(vec![Resolution::Attempt(action, Box::new(order)).into()]));
}

/// Declines the offers of one creature, or all that are open.
pub fn pass(resolver: &mut Resolver, only: Option<CreatureId>) {
    let (fight, offers) = (resolver.fight, resolver.agenda.offers().to_vec());
    for own in offers.chunk_by(|one, next| one.who == next.who).filter(|own| only.is_none_or(|id| id == own[0].who)) {
        let (id, who) = (own[0].who, fight.anyone(own[0].who));
        let title = |offer: &Offer| {
            repertoire::find(fight, who, offer.action).map_or_else(|| offer.action.title(), |action| action.title())
        };
        resolver.note(who, || Fact::Passed(own.iter().map(title).collect::<BTreeSet<_>>().into_iter().collect()));
        resolver.agenda.frame_mut().into_iter().for_each(|frame| frame.answered.push((id, None)));
    }
    resolver.agenda.waiting = None;
}

/// Spends the action now, for a reaction later. A spell is cast at once, and held by concentration.
pub fn ready(resolver: &mut Resolver, user: Entity, action: &ActionDef, mut order: Order, when: String) {
    let who = order.user;
    resolver.agenda.then(GoodsTask::Lapse(who));
    resolver.agenda.then(GoodsTask::Spend(who, Activation::Action));
    let held_by = action.spell.is_some().then(|| format!("{} (readied)", action.title()));
    resolver.note(user, || Fact::Readied { action: action.title(), when: when.clone() });
    if let Some(label) = &held_by {
        actions::bill_for(resolver.fight, user, action, &mut order).send(resolver.agenda);
        resolver.agenda.then(EffectTask::Concentrate(who, label.clone()));
    }
    resolver
        .agenda
        .then(GoodsTask::Ready(who, Some(Box::new(Readied { action: action.id, slot: order.slot, when, held_by }))));
}

/// What a creature has readied, unless it was a spell that it has lost hold of.
pub fn readied<'a>(fight: &Fight<'a>, who: Entity) -> Option<&'a Readied> {
    let readied = fight.activity(who).readied.as_deref()?;
    (readied.held_by.is_none() || readied.held_by == fight.status(who).concentration).then_some(readied)
}

/// Releases a readied action, in the middle of whatever is waiting.
pub fn release(agenda: &mut Agenda, readied: &Readied, action: Arc<ActionDef>, order: Order) {
    agenda.then(GoodsTask::Ready(order.user, None));
    readied.held_by.iter().for_each(|label| agenda.then(EffectTask::StopHolding(order.user, label.clone())));
    interrupt(agenda, action, order, 0);
}
