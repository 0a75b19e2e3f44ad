//! Works out the tests and numbers of the rules language.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    perception,
    scope::{MAX_NESTING, Scope},
    susceptibility::susceptibility,
};
use crate::{
    data::schema::{
        ActionDef, Counter, Expr, Formula, Node, Operator, Outcome, Role, Stage, State, THAT_EFFECT, THAT_TYPE,
    },
    dice::Dice,
    rules::{
        map, repertoire,
        values::{Tags, Test},
    },
    units::{Amount, Id, Ratio, Ticks},
};

pub(super) fn truth(holds: bool) -> Ratio {
    if holds { Ratio::ONE } else { Ratio::ZERO }
}

pub(super) fn whole(number: impl Into<Amount>) -> Ratio {
    Ratio::whole(number.into())
}

pub(super) fn seconds(time: Ticks) -> Ratio {
    Ratio::from_f64(time.as_secs_f64())
}

impl<'a> Scope<'a> {
    pub fn role(&self, role: Role) -> Entity {
        match role {
            Role::Me => self.me,
            Role::It => self.it,
            Role::Source => self.occasion.map_or(self.user, |occasion| self.fight.anyone(occasion.source)),
            Role::Target => {
                self.occasion.map_or(self.target.unwrap_or(self.it), |occasion| self.fight.anyone(occasion.target))
            }
            Role::Giver => self.fight.anyone(self.holding.and_then(|holding| holding.giver)),
        }
    }

    /// A test that is not there holds.
    #[inline]
    pub fn allows(&self, test: &Option<Expr>) -> bool {
        test.as_ref().is_none_or(|test| self.holds(test))
    }

    pub fn holds(&self, test: &Expr) -> bool {
        self.value(test.node()) != Ratio::ZERO
    }

    pub fn number(&self, expr: &Expr) -> Ratio {
        self.value(expr.node())
    }

    /// The dice that a formula comes to.
    #[inline(always)]
    pub fn dice(&self, formula: &Formula) -> Dice {
        let dice = formula.dice.clone();
        if let Some(plus) = &formula.plus { dice.plus_dice(&self.dice_of(plus.node()), 1) } else { dice }
    }

    /// The damage type that `that_type` stands for: the feature's own, else that of the event.
    #[inline]
    pub fn damage_type(&self, named: Option<Id>) -> Option<Id> {
        if named != Some(THAT_TYPE) {
            return named;
        }
        let of_event = || match self.occasion? {
            rolled if !rolled.parts.is_empty() => rolled.main_type(),
            _ => self.action()?.does.iter().flat_map(|outcome| outcome.damage()).next()?.damage_type,
        };
        self.holding.and_then(|holding| holding.types.first().copied()).or_else(of_event)
    }

    /// The effect that `that_effect` stands for: the one that its dose remembers, else that of the event.
    pub fn effect(&self, named: Id) -> Id {
        let meant = || self.holding.and_then(|holding| holding.effect).or(self.effect_under_way());
        if named == THAT_EFFECT { meant().unwrap_or(named) } else { named }
    }

    pub fn effect_under_way(&self) -> Option<Id> {
        Some(self.occasion?.effect.as_ref()?.id)
    }

    /// Whether `name`, which may be `that_type`, takes in damage of this type.
    pub fn covers(&self, name: Id, damage_type: Option<Id>) -> bool {
        if name == THAT_TYPE {
            return self.holding.is_some_and(|holding| self.fight.defs.any_covers(&holding.types, damage_type));
        }
        self.fight.defs.covers(name, damage_type)
    }

    fn nested(self) -> Self {
        Self { nesting: self.nesting + 1, ..self }
    }

    fn fighters(self, test: &'a Node) -> impl Iterator<Item = Entity> + 'a {
        self.passing(test).filter(move |who| self.fight.is_fighter(*who))
    }

    /// Those who take part and pass a test, in the order of their ids. The dead are tried only if it speaks of them.
    pub fn passing(self, test: &'a Node) -> impl Iterator<Item = Entity> + 'a {
        let (fight, scope) = (self.fight, self.keeping_target());
        let wants_the_dead = test.any(|node| *node == Node::Is(Role::It, State::Dead));
        let is_there = move |who: Entity| {
            (wants_the_dead || !fight.is_dead(who)) && fight.health(who).is_some() && fight.takes_part(who)
        };
        fight.roster.entities().filter(move |who| is_there(*who) && scope.about(*who).value(test) != Ratio::ZERO)
    }

    pub(super) fn throws(&self, node: &Node) -> bool {
        let has_value = self.holding.and_then(|holding| holding.value.as_ref()).is_some_and(|value| !value.is_flat());
        node.any(|node| matches!(node, Node::Dice(_) | Node::WeaponDie) || (has_value && *node == Node::Value))
    }

    fn dice_of(&self, node: &Node) -> Dice {
        let repeated = |dice: &Node, times: &Node| {
            let times = self.value(times).truncated().clamp(-10_000, 10_000);
            let dice = Dice::default().plus_dice(&self.dice_of(dice), times.unsigned_abs() as u32);
            if times < 0 { dice.negated() } else { dice }
        };
        match node {
            Node::Dice(dice) => dice.clone(),
            Node::WeaponDie => {
                let first = |action: Arc<ActionDef>| {
                    Some(action.does.iter().flat_map(Outcome::damage).next()?.amount.dice.one_die())
                };
                self.action().and_then(first).unwrap_or_default()
            }
            Node::Value => self.holding.and_then(|holding| holding.value.clone()).unwrap_or_default(),
            Node::Binary(operator @ (Operator::Plus | Operator::Minus | Operator::Times), sides)
                if self.throws(node) =>
            {
                let [left, right] = &**sides;
                match operator {
                    Operator::Plus => self.dice_of(left).plus_dice(&self.dice_of(right), 1),
                    Operator::Minus => self.dice_of(left).plus_dice(&self.dice_of(right).negated(), 1),
                    _ if self.throws(left) => repeated(left, right),
                    _ => repeated(right, left),
                }
            }
            other => Dice::flat(self.value(other).truncated()),
        }
    }

    pub fn value(&self, node: &Node) -> Ratio {
        let fight = self.fight;
        match node {
            Node::Number(number) => *number,
            Node::Dice(_) | Node::WeaponDie | Node::Value => Ratio::from_f64(self.dice_of(node).average()),
            Node::Detail(detail) => self.detail(*detail),
            Node::Tag(name) => truth(self.occasion.is_some_and(|occasion| occasion.tags.has(Tags::named(*name)))),
            Node::Deals(name) => truth(self.deals(*name)),
            Node::AmountOf(name) => {
                let parts = self.occasion.iter().flat_map(|occasion| &occasion.parts);
                whole(
                    parts
                        .filter(|part| self.covers(*name, part.damage_type))
                        .map(|part| part.amount.max(0))
                        .sum::<Amount>(),
                )
            }
            Node::Measure(role, measure) => self.measure(self.role(*role), *measure),
            Node::Counter(role, counter, name) => match (self.role(*role), counter) {
                (who, Counter::Stacks) => whole(fight.status(who).effect(*name).map_or(0, |dose| dose.strength)),
                (who, Counter::Left) => {
                    seconds(fight.status(who).effect(*name).and_then(|dose| dose.remaining).unwrap_or_default())
                }
                (who, Counter::Mine) => truth(fight.status(who).dose(*name, Some(fight.id(self.me))).is_some()),
                (who, Counter::Immune) => truth(fight.is_immune_to_flag(who, *name)),
                (who, Counter::Takes) => self.share_taken(who, self.damage_type(Some(*name))),
                (who, Counter::Items) => whole(fight.holding(who, *name)),
                (who, Counter::Spent) => whole(fight.reserves(who).spent.get(name).copied().unwrap_or(0)),
                (who, Counter::Marks) => fight.activity(who).marks.get(name).copied().unwrap_or_default(),
            },
            Node::Is(role, state) => truth(self.is(self.role(*role), *state)),
            Node::IsSame(one, other) => {
                truth(self.role(*one) == self.role(*other) && self.role(*one) != Entity::PLACEHOLDER)
            }
            Node::IsType(role, name) => truth(fight.identity(self.role(*role)).is_of_type(*name)),
            Node::IsSize(role, size) => {
                truth(self.role(*role) != Entity::PLACEHOLDER && fight.identity(self.role(*role)).size == *size)
            }
            Node::Has(role, name) => truth(fight.effective(self.role(*role)).has(*name)),
            Node::In(role, place) => truth(map::is_in(fight, self.role(*role), *place)),
            Node::Crosses(zone) => truth(map::crosses(fight, self.role(Role::Source), self.role(Role::Target), *zone)),
            Node::Sees(viewer, other) => {
                let (viewer, other) = (self.role(*viewer), self.role(*other));
                let is_awake = viewer == Entity::PLACEHOLDER || self.is(viewer, State::Conscious);
                truth(is_awake && perception::sees(fight, viewer, other))
            }
            Node::Distance(one, other) => self.distance(self.role(*one), self.role(*other)),
            Node::SaveIs(ability) => truth(matches!(
                self.occasion.and_then(|occasion| occasion.test),
                Some(Test::Save(Some(own)) | Test::Check(own)) if own == *ability
            )),
            Node::DeathSave => truth(self.occasion.is_some_and(|own| own.test == Some(Test::Save(None)))),
            Node::SkillIs(skill) => truth(self.occasion.is_some_and(|occasion| occasion.skill == Some(*skill))),
            Node::ActionIs(id) => {
                truth(self.occasion.is_some_and(|own| own.origin.action == Some(*id)) || self.within() == Some(*id))
            }
            Node::EventIs(id) => {
                truth(self.occasion.is_some_and(|own| own.stage == Stage::Custom && own.origin.action == Some(*id)))
            }
            Node::ActionHas(tag) => {
                let parent = || repertoire::find(fight, self.role(Role::Source), self.within()?);
                let has_it = |action: Arc<ActionDef>| action.is_described_by(*tag);
                truth(self.action().is_some_and(has_it) || parent().is_some_and(has_it))
            }
            Node::EffectIs(name) => {
                let def = self.occasion.and_then(|own| own.effect.as_ref());
                truth(def.is_some_and(|def| def.answers_to(self.effect(*name)) || def.is_of_class(*name)))
            }
            // A count in a count in a count would take as long as the board is large, cubed.
            Node::Count(_) | Node::Sum(_) if self.nesting > MAX_NESTING => Ratio::ZERO,
            Node::Count(test) => whole(self.nested().fighters(test).count() as Amount),
            Node::Sum(terms) => {
                let ([number, test], scope) = (&**terms, self.nested().keeping_target());
                scope.fighters(test).fold(Ratio::ZERO, |sum, who| sum + scope.about(who).value(number))
            }
            Node::Not(inner) => truth(self.value(inner) == Ratio::ZERO),
            Node::Floor(inner) => self.value(inner).floor(),
            Node::Binary(operator, sides) => self.operate(*operator, sides),
        }
    }

    /// What its resistances let through of one type, from the hit that is under way.
    pub(super) fn share_taken(&self, who: Entity, damage_type: Option<Id>) -> Ratio {
        let own = Scope { nesting: self.nesting + 1, ..Scope::of(self.fight, who) };
        let tags = self.occasion.map_or(Tags::empty(), |own| own.tags);
        susceptibility(&own, damage_type, tags).steps(self.fight.rules).fold(Ratio::ONE, |share, step| share * step.1)
    }

    fn operate(&self, operator: Operator, [left, right]: &[Node; 2]) -> Ratio {
        let (left, right) = (self.value(left), || self.value(right));
        match operator {
            Operator::Or => truth(left != Ratio::ZERO || right() != Ratio::ZERO),
            Operator::And => truth(left != Ratio::ZERO && right() != Ratio::ZERO),
            Operator::Less => truth(left < right()),
            Operator::AtMost => truth(left <= right()),
            Operator::Equal => truth(left == right()),
            Operator::Unequal => truth(left != right()),
            Operator::AtLeast => truth(left >= right()),
            Operator::More => truth(left > right()),
            Operator::Plus => left + right(),
            Operator::Minus => left - right(),
            Operator::Times => left * right(),
            Operator::Over => left.over(right()),
            Operator::Min => left.min(right()),
            Operator::Max => left.max(right()),
        }
    }
}
