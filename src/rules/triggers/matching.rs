use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    data::schema::{ActionDef, Cue, EffectDef, Outcome, Pick, Ranking, Stage, Trigger, Verdict, Whom},
    dice::Roller,
    rules::{
        access::Fight,
        agenda::{Agenda, Mode, Zone},
        arena::ReactionRule,
        creature::{Health, ReactionChoice, Targets},
        map,
        modifiers::{Scope, passing_holdings},
        values::{Holding, Occasion, Origin, Tags, Test, total_of},
    },
    units::{CreatureId, Ratio},
};

/// Whether an occasion at the cue's stage is of the cue's kind.
fn fits(cue: Cue, occasion: &Occasion) -> bool {
    let (is_attack, passed) = (occasion.test == Some(Test::Attack), occasion.passed);
    let is_save = matches!(occasion.test, Some(Test::Save(_)));
    let is_damage = || !occasion.tags.has(Tags::HEALING) && total_of(&occasion.parts) > 0;
    match cue {
        Cue::Casts => occasion.tags.has(Tags::SPELL),
        Cue::Attacks | Cue::IsAttacked | Cue::RollsAttack | Cue::HasAttacked | Cue::WasAttacked => is_attack,
        // A result that was given, or that a condition forces, has no die to change.
        Cue::RollsSave => is_save && occasion.verdict.is_none(),
        Cue::RollsCheck => matches!(occasion.test, Some(Test::Check(_))),
        Cue::WouldHit | Cue::WouldBeHit | Cue::Hits | Cue::IsHit => is_attack && passed,
        Cue::WouldMiss | Cue::Misses | Cue::IsMissed => is_attack && !passed,
        Cue::WouldFailSave | Cue::FailsSave => is_save && !passed,
        Cue::PassesSave => is_save && passed,
        // The source of a diverted share has had its say on the whole hit.
        Cue::WouldDealDamage => is_damage() && !occasion.tags.has(Tags::DIVERTED),
        Cue::WouldTakeDamage | Cue::DealsDamage | Cue::TakesDamage => is_damage(),
        Cue::WouldBeHealed => occasion.tags.has(Tags::HEALING) && total_of(&occasion.parts) > 0,
        Cue::WouldDrop => occasion.survives_with.is_none(),
        Cue::Kills => occasion.tags.has(Tags::FATAL) && occasion.source != occasion.target,
        Cue::IsHealed => occasion.lost < 0,
        Cue::Drops => occasion.lost > 0,
        Cue::Dies => occasion.tags.has(Tags::FATAL),
        Cue::Acts
        | Cue::IsTargeted
        | Cue::WouldGainEffect
        | Cue::GainsEffect
        | Cue::StartsTurn
        | Cue::EndsTurn
        | Cue::LosesEffect
        | Cue::Prepares
        | Cue::IsInterrupted
        | Cue::LeavesReach
        | Cue::EntersReach
        | Cue::Moves
        | Cue::IsMoved
        | Cue::Enters
        | Cue::Leaves
        | Cue::RaisesBlock
        | Cue::RollsInitiative
        | Cue::TakesShortRest
        | Cue::TakesLongRest
        | Cue::Custom => true,
    }
}

/// The creature that a cue happens to.
pub fn subject_of(fight: &Fight, cue: Cue, occasion: &Occasion) -> Entity {
    fight.anyone(if cue.is_of_source() { occasion.source } else { occasion.target })
}

/// The scope in which a trigger of `me`'s answers this occasion, if it does.
pub fn matches<'a>(scope: Scope<'a>, trigger: &Trigger) -> Option<Scope<'a>> {
    let (fight, occasion) = (scope.fight, scope.occasion?);
    if trigger.on.stage() != occasion.stage || occasion.is_cancelled || !fits(trigger.on, occasion) {
        return None;
    }
    let is_of_reach = matches!(trigger.on, Cue::LeavesReach | Cue::EntersReach);
    if is_of_reach && trigger.of.is_some() && !occasion.reach_of.contains(&fight.id(scope.me)) {
        return None;
    }
    let scope = scope.about(subject_of(fight, trigger.on, occasion));
    // What has been put on someone goes on working while they are off the field.
    let is_gone = || fight.is_absent(scope.me) && !scope.holding.is_some_and(|holding| holding.is_dose);
    let is_its = match &trigger.of {
        None => scope.it == scope.me && !(trigger.to.is_some() && is_gone()),
        Some(test) => {
            scope.it != Entity::PLACEHOLDER
                && (scope.it == scope.me || !(fight.is_dead(scope.me) || is_gone()))
                && scope.holds(test)
        }
    };
    (is_its && scope.allows(&trigger.when)).then_some(scope)
}

/// Those who may care, in the order in which they answer: its source, its target, then others by id.
#[inline]
fn audience(fight: &Fight, occasion: &Occasion, mut visit: impl FnMut(Entity)) {
    let parties = [occasion.source, occasion.target.filter(|_| occasion.target != occasion.source)];
    let watchers = if fight.listeners.watched.has(occasion.stage) { &fight.listeners.watchers[..] } else { &[] };
    let others = watchers.iter().filter(|own| own.stages.has(occasion.stage) && !parties.contains(&Some(own.id)));
    let all = parties.into_iter().flatten().chain(others.map(|watcher| watcher.id));
    all.for_each(|id| fight.entity(id).into_iter().for_each(&mut visit));
}

fn foreseen(fight: &Fight, who: Entity, action: &ActionDef, stage: Stage, target: Option<Entity>) -> Occasion {
    let mut occasion = Scope::of(fight, who).using(action);
    occasion.origin.spell_level = action.spell.as_ref().map_or(0, |spell| spell.cast_at.unwrap_or(spell.level));
    let test = action.attack.filter(|_| stage == Stage::Aimed).map(|_| Test::Attack);
    Occasion { stage, test, target: target.map(|target| fight.id(target)), ..occasion }
}

/// Whether something that the target has, or with none the user, is sure to cancel this action.
#[inline]
pub fn would_be_stopped(fight: &Fight, who: Entity, action: &ActionDef, target: Option<Entity>) -> bool {
    let owner = target.unwrap_or(who);
    let stops_at = |stage| is_sure_to_cancel(fight, owner, &foreseen(fight, who, action, stage, target));
    (fight.effective(owner).hears.has(Stage::Declared) && stops_at(Stage::Declared))
        || (target.is_some() && minds_being_aimed_at(fight, owner) && stops_at(Stage::Aimed))
}

/// Whether it might, after a save or another throw.
#[inline]
pub fn may_be_stopped(fight: &Fight, who: Entity, action: &ActionDef, target: Entity) -> bool {
    let may_cancel = |trigger: &Trigger| trigger.does.iter().any(|own| own.any(|inner| *inner == Outcome::Cancel));
    minds_being_aimed_at(fight, target)
        && has_a_trigger(fight, target, &foreseen(fight, who, action, Stage::Aimed, Some(target)), may_cancel)
}

#[inline]
fn minds_being_aimed_at(fight: &Fight, who: Entity) -> bool {
    let answers = |zone: &Zone| zone.holding.def.triggers.iter().any(|own| own.on.stage() == Stage::Aimed);
    fight.listeners.heard.has(Stage::Aimed)
        && (fight.effective(who).hears.has(Stage::Aimed) || fight.zones.0.iter().any(answers))
}

/// Whether something that the target has is sure to keep this effect off it.
#[inline]
pub fn would_be_warded(
    fight: &Fight,
    who: Entity,
    action: &ActionDef,
    effect: &Arc<EffectDef>,
    target: Entity,
) -> bool {
    let gaining = || Occasion {
        stage: Stage::Gaining,
        target: Some(fight.id(target)),
        effect: Some(effect.clone()),
        ..Scope::of(fight, who).using(action)
    };
    fight.effective(target).hears.has(Stage::Gaining) && is_sure_to_cancel(fight, target, &gaining())
}

fn is_sure_to_cancel(fight: &Fight, owner: Entity, occasion: &Occasion) -> bool {
    has_a_trigger(fight, owner, occasion, |own| (&own.chance, own.does.last()) == (&None, Some(&Outcome::Cancel)))
}

/// Whether the occasion sets off a trigger of this kind that the creature has, or a zone that it is in.
fn has_a_trigger(fight: &Fight, owner: Entity, occasion: &Occasion, is_meant: impl Fn(&Trigger) -> bool) -> bool {
    let scope = Scope::of(fight, owner).during(occasion);
    let is_due = |trigger: &&Trigger| trigger.on.stage() == occasion.stage && is_meant(trigger);
    let answers = |holding: &Holding| {
        holding.def.triggers.iter().filter(is_due).any(|trigger| matches(scope.with(holding), trigger).is_some())
    };
    fight.effective(owner).holdings.iter().any(answers)
        || fight.zones.0.iter().any(|zone| answers(&zone.holding) && map::zone_has(fight, zone, owner))
}

fn only_ends(trigger: &Trigger) -> bool {
    trigger.does.contains(&Outcome::End) && trigger.does.iter().all(|own| matches!(own, Outcome::End | Outcome::Say(_)))
}

/// A trigger that an occasion sets off.
pub struct Triggered<'a> {
    pub owner: Entity,
    pub holding: &'a Holding,
    /// Its place in its feature.
    pub index: usize,
    /// A stronger dose does the same, so this one only ends.
    pub is_outdone: bool,
}

/// Of two doses or zones of one kind the stronger works, but each must end.
fn add_triggered<'a>(found: &mut Vec<Triggered<'a>>, mut new: Triggered<'a>) {
    let trigger = &new.holding.def.triggers[new.index];
    let is_twin = |other: &&mut Triggered| {
        (other.owner, other.holding.def.id, other.index, other.is_outdone)
            == (new.owner, new.holding.def.id, new.index, false)
    };
    let Some(twin) = found.iter_mut().find(is_twin).filter(|_| !only_ends(trigger)) else { return found.push(new) };
    if new.holding.potency() > twin.holding.potency() {
        std::mem::swap(twin, &mut new);
    }
    // Its time has come as well. What answers anything else is kept for the next occasion.
    if matches!(trigger.on, Cue::StartsTurn | Cue::EndsTurn) && trigger.does.contains(&Outcome::End) {
        found.push(Triggered { is_outdone: true, ..new });
    }
}

pub fn triggered<'a>(fight: &'a Fight<'a>, occasion: &'a Occasion) -> Vec<Triggered<'a>> {
    let mut found = Vec::new();
    let is_due = |trigger: &Trigger| trigger.on.stage() == occasion.stage;
    audience(fight, occasion, |owner| {
        let mut consider = |holding: &'a Holding| {
            for (index, trigger) in holding.def.triggers.iter().enumerate().filter(|(_, trigger)| is_due(trigger)) {
                if matches(Scope::of(fight, owner).with(holding).during(occasion), trigger).is_some() {
                    add_triggered(&mut found, Triggered { owner, holding, index, is_outdone: false });
                }
            }
        };
        let effective = fight.effective(owner);
        if (effective.hears | effective.watches).has(occasion.stage) {
            effective.holdings.iter().for_each(&mut consider);
        }
        passing_holdings(fight, owner, Some(occasion), |feature| feature.triggers.iter().any(is_due), consider);
    });
    found
}

/// Who decides about a creature's reactions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decider {
    Nobody,
    Person,
    Autopilot,
}

pub fn decider(fight: &Fight, agenda: &Agenda, who: Entity) -> Decider {
    let is_on_autopilot = agenda.is_played_by(Mode::Everyone);
    match (fight.identity(who).reactions, fight.rules.reactions) {
        (ReactionChoice::Never, _) => Decider::Nobody,
        _ if is_on_autopilot && fight.pilot(who).is_none() => Decider::Autopilot,
        _ if agenda.is_played_by(Mode::Assisting) && fight.holder() == Some(who) => Decider::Autopilot,
        (ReactionChoice::Auto, _) | (ReactionChoice::Default, ReactionRule::Auto) => Decider::Autopilot,
        // Play in real time cannot stop for someone who is steering.
        _ if is_on_autopilot && fight.clock.is_realtime() => Decider::Nobody,
        (ReactionChoice::Ask, _) | (ReactionChoice::Default, ReactionRule::Ask) => Decider::Person,
        (ReactionChoice::Default, ReactionRule::Manual) => Decider::Nobody,
    }
}

/// The reactions that fit an occasion, each with its place among the action's answers. Their owners may be unable to take them.
pub fn answering<'a>(
    fight: &'a Fight<'a>,
    agenda: &Agenda,
    occasion: &'a Occasion,
) -> Vec<(Scope<'a>, &'a Arc<ActionDef>, usize)> {
    let mut found = Vec::new();
    audience(fight, occasion, |who| {
        let (effective, scope) = (fight.effective(who), Scope::of(fight, who).during(occasion));
        if !(effective.answers | effective.watches).has(occasion.stage) {
            return;
        }
        // No die decides what fails by itself.
        let is_moot = |action: &ActionDef| {
            occasion.verdict == Some(Verdict::Fails)
                && matches!(
                    action.does.first(),
                    Some(Outcome::Reroll | Outcome::RerollOne | Outcome::SetRoll(_) | Outcome::AddToRoll(_))
                )
        };
        for action in effective.reactions.iter().filter(|action| !is_moot(action)) {
            let due = action.answers.iter().enumerate().filter(|(_, answer)| answer.on.stage() == occasion.stage);
            let fitting = due.filter_map(|(index, answer)| Some((matches(scope, answer)?, action, index))).next();
            if let Some(fitting) = fitting.filter(|_| decider(fight, agenda, who) != Decider::Nobody) {
                found.push(fitting);
            }
        }
    });
    found
}

/// Whether anyone may be listening. It tests a bit, and is all that a plain attack pays for triggers.
#[inline(always)]
pub fn may_be_heard(fight: &Fight, stage: Stage, origin: &Origin) -> bool {
    fight.listeners.heard.has(stage) || origin.features.is_some()
}

/// Whether a trigger or a reaction fits, so that the resolution has to stop for it.
#[inline(always)]
pub fn is_heard(fight: &Fight, agenda: &Agenda, occasion: &Occasion) -> bool {
    may_be_heard(fight, occasion.stage, &occasion.origin) && has_listener(fight, agenda, occasion)
}

/// For what is raised only after outcomes that are still to come, and may change what a `when` sees.
#[inline(always)]
pub fn may_be_heard_later(fight: &Fight, occasion: &Occasion) -> bool {
    may_be_heard(fight, occasion.stage, &occasion.origin) && concerns_anyone(fight, occasion)
}

fn concerns_anyone(fight: &Fight, occasion: &Occasion) -> bool {
    let cares = |id: Option<CreatureId>| {
        let effective = fight.effective(fight.anyone(id));
        (effective.hears | effective.answers).has(occasion.stage)
    };
    let is_shared =
        fight.listeners.watched.has(occasion.stage) || occasion.origin.features.is_some() || !fight.zones.0.is_empty();
    is_shared || cares(occasion.source) || cares(occasion.target)
}

#[inline(never)]
fn has_listener(fight: &Fight, agenda: &Agenda, occasion: &Occasion) -> bool {
    concerns_anyone(fight, occasion)
        && (!triggered(fight, occasion).is_empty() || !answering(fight, agenda, occasion).is_empty())
}

/// Of equals, the older creature comes first.
fn ranked(scope: Scope, Ranking { highest, by, among, count }: &Ranking) -> Targets {
    let mut all: Targets = scope.passing(among.node()).collect();
    all.sort_by_cached_key(|who| {
        let number = scope.keeping_target().about(*who).number(by);
        if *highest { Ratio::ZERO - number } else { number }
    });
    all.truncate(scope.number(count).truncated().max(0) as usize);
    all
}

/// The creatures that a `to` names.
pub fn pick(scope: Scope, whom: Option<&Whom>, dice: Option<&mut Roller>) -> Targets {
    let (fight, (way, test)) = match whom {
        None => return Targets::from_slice(&[scope.me]),
        Some(Whom::One(role)) => {
            return Some(scope.role(*role)).into_iter().filter(|who| *who != Entity::PLACEHOLDER).collect();
        }
        Some(Whom::Ranked(ranking)) => return ranked(scope, ranking),
        Some(Whom::Some(way, test)) => (scope.fight, (way, test)),
    };
    let all = scope.passing(test.node());
    match way {
        Pick::All => all.collect(),
        Pick::Nearest => all.min_by_key(|who| map::gap(fight, scope.me, *who)).into_iter().collect(),
        Pick::Weakest => all.min_by_key(|who| fight.health(*who).map(Health::current)).into_iter().collect(),
        Pick::Random => {
            let all: Targets = all.collect();
            let index = dice.filter(|_| !all.is_empty()).map_or(0, |dice| dice.below(all.len()));
            all.get(index).copied().into_iter().collect()
        }
    }
}
