//! One thing that a creature could do, and which of several comes first.

use bevy::prelude::*;

use super::{moves::Moves, plan::Plan, presence::woken_by, worth::Worth};
use crate::{
    data::schema::{Activation, EffectDef, Measure, Modifier, Node, Role, Stat},
    rules::{access::Fight, attack, creature::Targets, modifiers::Scope, values::Test},
    units::{Feet, Ticks},
};

/// A walk that has to come first.
#[derive(Clone, Copy)]
pub struct Approach {
    pub target: Entity,
    /// How near it has to get.
    pub range: Feet,
    /// What the walk has taken off the worth.
    pub toll: f64,
}

pub struct Choice<'w> {
    pub plan: Plan<'w>,
    pub walk: Option<Approach>,
    /// Summed over all whom it reaches.
    pub gain: Worth,
    /// That an attack hits.
    pub chance: Option<f64>,
    pub caught: Targets,
}

impl<'w> Choice<'w> {
    /// One that is taken for what it leads to.
    pub fn of(plan: Plan<'w>) -> Self {
        Self { plan, walk: None, gain: default(), chance: None, caught: default() }
    }

    pub fn takes(&self, share: Activation) -> bool {
        self.plan.chosen.action.activation() == share
    }

    /// Whether it is no use in a turn without a blow. To someone with no foe to strike, that is all that has few uses.
    pub fn only_readies(&self, fight: &Fight, user: Entity, is_idle: bool) -> bool {
        let betters_blows =
            |def: &EffectDef| def.feature().modifiers.iter().any(|modifier| modifier.of == Stat::Attack);
        let is_for_a_blow = self.takes(Activation::Free)
            || (is_idle && self.plan.chosen.action.uses.is_some())
            || self.brief_effect(fight, user).is_some_and(betters_blows);
        // An area has its user for a target, whomever it catches.
        let is_on_itself = self.plan.target == user
            && self.caught.iter().all(|one| fight.are_friends(user, *one))
            && self.gain.damage + self.gain.healing + self.gain.once <= 0.0;
        (is_for_a_blow && is_on_itself) || self.is_a_mark(fight)
    }

    /// What it leaves on its user, if that is free or lasts no more than a round.
    fn brief_effect<'f>(&self, fight: &'f Fight, user: Entity) -> Option<&'f EffectDef> {
        let effect = self.gain.effect.filter(|_| self.plan.target == user && !self.takes(Activation::Action))?;
        let def = fight.defs.get(|all| &all.effects, effect)?;
        (self.takes(Activation::Free) || def.lasts <= Some(Ticks::ROUND)).then_some(def)
    }

    fn takes_a_slot(&self) -> bool {
        self.plan.chosen.takes_a_slot()
    }

    /// Whether it only makes a foe take more from its user's blows.
    pub fn is_a_mark(&self, fight: &Fight) -> bool {
        let effect = self.gain.effect.filter(|_| self.gain.damage == 0.0 && !self.takes(Activation::Action));
        let def = effect.and_then(|id| fight.defs.get(|all| &all.effects, id));
        def.is_some_and(|def| def.feature().modifiers.iter().any(|modifier| modifier.of == Stat::DamageAgainst))
    }

    /// False if it is free or brief, and only betters other attacks or spells than `action`.
    pub fn goes_with(&self, action: &Self, fight: &Fight, user: Entity, moves: &Moves) -> bool {
        let Some(def) = self.brief_effect(fight, user) else { return true };
        let is_for_friends = def.feature().modifiers.iter().any(|modifier| modifier.aura.is_some());
        let needs_to_stand = self
            .plan
            .chosen
            .action
            .needs
            .when
            .as_ref()
            .is_some_and(|test| test.node().any(|node| *node == Node::Measure(Role::Me, Measure::Moved)));
        if (is_for_friends && !action.caught.iter().any(|one| fight.are_friends(user, *one)))
            || (needs_to_stand && action.walk.is_some())
        {
            return false;
        }
        let (scope, own) = (Scope::of(fight, user), action.plan.chosen);
        let blow = &own.then.first().and_then(|id| moves.find(*id)).unwrap_or(own).action;
        let mut occasion = scope.using(blow);
        occasion.target = action.caught.first().map(|target| fight.id(*target));
        occasion.origin.spell_level = action.plan.slot.or(blow.spell.as_ref().map(|spell| spell.level)).unwrap_or(0);
        occasion.test = blow.attack.map(|_| Test::Attack);
        let gives_up_advantage = def.feature().modifiers.iter().any(|modifier| modifier.no_advantage);
        let is_enough = |target: &Entity| {
            fight.health(*target).is_some_and(|health| action.gain.dealt() >= 1.25 * health.current() as f64)
        };
        let only_adds = || matches!(&def.feature().modifiers[..], [only] if only.of == Stat::Damage);
        if (gives_up_advantage || only_adds()) && matches!(&action.caught[..], [target] if is_enough(target)) {
            return false;
        } else if only_adds() && self.plan.chosen.action.uses.is_some() && action.gain.damage < 0.7 * moves.threat {
            // What has few uses is kept for a great blow.
            return false;
        } else if gives_up_advantage && blow.attack.is_some() {
            occasion.roll.disadvantage = attack::edge_of(fight, blow, &occasion).disadvantage;
        }
        let betters = |modifier: &Modifier| match modifier.of {
            Stat::Attack if blow.attack.is_none() || modifier.no_advantage => false,
            Stat::Attack if modifier.advantage => attack::edge_of(fight, blow, &occasion).advantage.is_none(),
            _ => true,
        };
        let all = def.feature().modifiers.iter();
        let mut of_blows = all.filter(|modifier| matches!(modifier.of, Stat::Attack | Stat::Damage)).peekable();
        of_blows.peek().is_none()
            || (blow.attack.is_some() && woken_by(fight, user, def).any(|modifier| modifier.of == Stat::Damage))
            || of_blows.any(|modifier| betters(modifier) && scope.during(&occasion).allows(&modifier.when))
    }
}

/// What comes first of the best action and the best that `fits` it. Only one of them may take a slot.
pub fn next_of<'c, 'w>(
    choices: &[&'c Choice<'w>],
    fits: impl Fn(&Choice<'w>, &Choice<'w>) -> bool,
) -> Option<&'c Choice<'w>> {
    let is_action = |choice: &Choice| choice.takes(Activation::Action) || choice.takes(Activation::Lair);
    let pair = |action_may_cast: bool, may_walk: bool| {
        let all = || choices.iter().copied();
        let action = all()
            .find(|own| is_action(own) && (action_may_cast || !own.takes_a_slot()) && (may_walk || own.walk.is_none()));
        let mut extras = all().filter(|own| !(is_action(own) || (action_may_cast && own.takes_a_slot())));
        [action, extras.find(|extra| action.is_none_or(|action| fits(extra, action)))]
    };
    let worth = |pair: &[Option<&Choice>; 2]| pair.iter().flatten().map(|choice| choice.plan.worth).sum::<f64>();
    // Some extras work only for someone who stays where it is.
    let standing = Some(pair(true, false)).filter(|[action, _]| action.is_some());
    let pairs = [pair(true, true), pair(false, true)].into_iter().chain(standing);
    let [action, extra] = pairs.reduce(|best, next| if worth(&next) > worth(&best) { next } else { best })?;
    // An extra that deals no damage makes the action better, and so may one that takes another share of the turn.
    let readies = |extra: &&Choice| extra.gain.damage == 0.0 && extra.walk.is_none();
    let comes_too = |other: &&Choice| {
        extra.is_some_and(|extra| !other.takes(extra.plan.chosen.action.activation()))
            && !is_action(other)
            && !other.takes_a_slot()
    };
    let mut others = choices.iter().copied().filter(comes_too);
    let other = || others.find(|other| action.is_some_and(|action| fits(other, action))).filter(readies);
    extra.filter(readies).or_else(other).or(action).or(extra)
}
