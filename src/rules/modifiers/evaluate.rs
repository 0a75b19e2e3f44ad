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
        Ability, ActionDef, Activation, AttackRoll, Challenge, Counter, Detail, Expr, Formula, Measure, Node, Operator,
        Outcome, Role, SkillName, Stage, State, THAT_EFFECT, THAT_TYPE,
    },
    dice::Dice,
    rules::{
        creature::{Health, Life, flags},
        map, repertoire,
        values::{Occasion, Tags, Test, total_of},
    },
    units::{Amount, CreatureId, Feet, Id, MAX_AMOUNT, Ratio, Ticks},
};

/// With no map, an attack that is not in melee comes from this far.
const AFAR: Feet = Feet::new(30);

fn truth(holds: bool) -> Ratio {
    if holds { Ratio::ONE } else { Ratio::ZERO }
}

fn whole(number: impl Into<Amount>) -> Ratio {
    Ratio::whole(number.into())
}

fn seconds(time: Ticks) -> Ratio {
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
    fn share_taken(&self, who: Entity, damage_type: Option<Id>) -> Ratio {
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

    fn action(&self) -> Option<Arc<ActionDef>> {
        let (source, id) = (self.role(Role::Source), self.occasion?.origin.action?);
        let of_rack =
            || self.fight.defs.get(|all| &all.weapons, id).map(|weapon| Arc::new(repertoire::weapon_attack(weapon)));
        repertoire::find(self.fight, source, id).or_else(of_rack)
    }

    /// The action whose attack is under way. That has had a declaration of its own.
    fn within(&self) -> Option<Id> {
        self.occasion.filter(|own| own.stage != Stage::Declared)?.origin.within
    }

    /// Before any damage is rolled, the action's definition says what it deals.
    fn deals(&self, name: Id) -> bool {
        match self.occasion.map(|occasion| &occasion.parts[..]) {
            None => false,
            Some([]) => self.action().is_some_and(|action| {
                action.any_outcome(|outcome| outcome.damage().iter().any(|part| self.covers(name, part.damage_type)))
            }),
            Some(parts) => parts.iter().any(|part| part.amount > 0 && self.covers(name, part.damage_type)),
        }
    }

    /// Someone who is not there is further off than any range.
    fn distance(&self, one: Entity, other: Entity) -> Ratio {
        if one == Entity::PLACEHOLDER || other == Entity::PLACEHOLDER {
            whole(MAX_AMOUNT)
        } else {
            map::gap(self.fight, one, other).0
        }
    }

    /// The stated bonus, or else the ability's modifier.
    pub fn skill_bonus(&self, skill: SkillName) -> i32 {
        self.fight.stats(self.me).skills.get(&skill).copied().unwrap_or_else(|| self.modifier(skill.ability()))
    }

    pub fn is(&self, who: Entity, state: State) -> bool {
        let fight = self.fight;
        who != Entity::PLACEHOLDER
            && match state {
                State::Ally => who != self.me && fight.are_friends(who, self.me),
                State::Foe => !fight.are_friends(who, self.me),
                State::Other => who != self.me,
                State::Present => true,
                State::Player => fight.identity(who).is_player(),
                State::Conscious => {
                    let is_out =
                        [flags::UNCONSCIOUS, flags::ASLEEP].iter().any(|flag| fight.effective(who).has_flag(*flag));
                    *fight.life(who) == Life::Alive && !is_out
                }
                State::Able => fight.can_act(who),
                State::Down => fight.life(who).is_down(),
                State::Dead => fight.is_dead(who),
                State::Bloodied => fight.health(who).is_some_and(|health| 2 * health.current() <= health.max()),
                State::Surprised => fight.initiative(who).surprised,
                State::Unready => {
                    let seat = |who: Option<CreatureId>| fight.order.seat(who?);
                    fight.order.round == 1 && seat(Some(fight.id(who))) > seat(fight.order.turn)
                }
                State::Held => [flags::GRAPPLED, flags::ENCLOSED]
                    .into_iter()
                    .any(|flag| fight.givers_of(who, flag).any(|holder| holder == self.me)),
                State::Marked => super::noticing::marked_by(fight, self.me, who).is_some(),
                State::Concentrating => fight.status(who).concentration.is_some(),
                State::Blocking => fight.activity(who).is_guarding,
                State::Preparing => fight.activity(who).preparing.is_some(),
                State::Legendary => fight.reserves(who).legendary_actions.max > 0,
                State::Acting => fight.holder() == Some(who),
            }
    }

    fn measure(&self, who: Entity, measure: Measure) -> Ratio {
        let (fight, own) = (self.fight, Self { me: who, ..*self });
        let ability = || Ability::ALL[measure as usize % 6];
        match measure {
            Measure::Distance => self.distance(self.me, who),
            Measure::SpellDc if let Some(numbers) = self.departed().filter(|_| who == self.user) => {
                whole(numbers.spell_dc)
            }
            Measure::Level if let Some(numbers) = self.departed().filter(|_| who == self.user) => whole(numbers.level),
            // Someone who is not there has no numbers, not even those of a commoner.
            _ if who == Entity::PLACEHOLDER && measure != Measure::WindUp => Ratio::ZERO,
            Measure::Str | Measure::Dex | Measure::Con | Measure::Int | Measure::Wis | Measure::Cha => {
                whole(own.score(ability()))
            }
            Measure::StrMod
            | Measure::DexMod
            | Measure::ConMod
            | Measure::IntMod
            | Measure::WisMod
            | Measure::ChaMod => whole(own.modifier(ability())),
            Measure::Hp => whole(fight.health(who).map_or(0, Health::current)),
            Measure::MaxHp => whole(fight.health(who).map_or(0, Health::max)),
            Measure::TempHp => whole(fight.temp_hp(who).0),
            Measure::Ac => whole(own.armor_class()),
            Measure::Angle | Measure::Aspect => {
                let (viewer, other) = if measure == Measure::Angle { (self.me, who) } else { (who, self.me) };
                let own = fight.position(viewer);
                let is_apart = own.spot != fight.spot(other);
                let turn =
                    if is_apart { own.facing.turn_to(own.spot.bearing(fight.spot(other))).to_f64() } else { 0.0 };
                Ratio::from_f64(turn.abs())
            }
            Measure::Poise => whole(fight.pools(who).poise.current()),
            Measure::WindUp => super::noticing::noticed(fight, self.me, who)
                .map_or(whole(MAX_AMOUNT), |preparing| seconds(preparing.remaining)),
            Measure::Recovery => seconds(fight.activity(who).recovery),
            Measure::Threat => whole(fight.activity(self.me).threat.get(&fight.id(who)).copied().unwrap_or(0)),
            Measure::BaseAc => whole(fight.stats(who).ac),
            Measure::Cr => {
                let cr = fight.identity(who).cr.filter(|_| fight.stats(who).level.is_none());
                cr.map_or_else(|| whole(fight.level(who)), Challenge::ratio)
            }
            Measure::Alertness => whole(10 + own.skill_bonus(SkillName::Perception)),
            Measure::Speed => own.speed().0,
            // What it walked in its last turn stays on record until its next.
            Measure::Moved if fight.holder().is_some_and(|holder| holder != who) && !fight.clock.is_realtime() => {
                Ratio::ZERO
            }
            Measure::Moved => (fight.economy(who).moved - fight.economy(who).forgone).0.max(Ratio::ZERO),
            Measure::Movement => own.movement_left().0,
            Measure::Reach => fight.effective(who).reach.unwrap_or_default().0,
            Measure::Size => whole(fight.identity(who).size as Amount),
            Measure::Level => whole(fight.level(who)),
            Measure::Proficiency => whole(fight.stats(who).proficiency()),
            Measure::SpellDc => whole(own.spell_dc()),
            Measure::SpellMod => whole(own.modifier(own.casting_ability())),
            Measure::Stamina => whole(fight.pools(who).stamina.current()),
            Measure::MaxStamina => whole(fight.pools(who).stamina.max()),
            Measure::Mana => whole(fight.pools(who).mana.current()),
            Measure::MaxMana => whole(fight.pools(who).mana.max()),
            Measure::FlySpeed => own.fly_speed().0,
            Measure::Actions => truth(!fight.economy(who).action),
            Measure::Reactions => truth(
                fight.can_act(who)
                    && !fight.economy(who).reaction
                    && !fight.effective(who).has_flag(flags::NO_REACTIONS),
            ),
            Measure::Height => fight.position(who).z.0,
            Measure::Darkvision => own.senses().darkvision.0,
            Measure::Blindsight => own.senses().blindsight.0,
            Measure::Truesight => own.senses().truesight.0,
        }
    }

    fn detail(&self, detail: Detail) -> Ratio {
        let fight = self.fight;
        let of = |read: fn(&Occasion) -> Ratio| self.occasion.map_or(Ratio::ZERO, read);
        let tags = self.occasion.map_or(Tags::empty(), |occasion| occasion.tags);
        let gap = || self.distance(self.role(Role::Source), self.role(Role::Target));
        // A weapon that can be swung or thrown has both tags.
        let is_melee = || tags.has(Tags::MELEE) && (!tags.has(Tags::RANGED) || gap() <= Feet::SQUARE.0);
        match detail {
            Detail::Attack => of(|own| truth(own.origin.attack.is_some())),
            Detail::Melee => truth(is_melee()),
            Detail::Ranged => truth(tags.has(Tags::RANGED) && !is_melee()),
            // A stat block states its bonus and not its ability, so any of its weapons may be one.
            Detail::Finesse => of(|own| match own.origin.attack {
                Some(AttackRoll::Bonus(_)) => truth(own.tags.has(Tags::WEAPON)),
                roll => truth(matches!(roll, Some(AttackRoll::Finesse | AttackRoll::Dexterity))),
            }),
            Detail::Advantage => of(|own| truth(own.roll.advantage.is_some() && own.roll.disadvantage.is_none())),
            Detail::Disadvantage => of(|own| truth(own.roll.disadvantage.is_some() && own.roll.advantage.is_none())),
            Detail::Passed => of(|own| truth(own.passed)),
            Detail::Half => of(|own| truth(own.half)),
            Detail::Roll => of(|own| whole(own.roll.natural)),
            Detail::Total => of(|own| whole(own.roll.total)),
            Detail::Dc => of(|own| whole(own.to_meet())),
            Detail::Typed => {
                of(|own| truth(own.parts.iter().any(|part| part.amount > 0 && part.damage_type.is_some())))
            }
            Detail::Amount => of(|own| whole(total_of(&own.parts).abs())),
            Detail::Unresisted => {
                let (parts, target) = (self.occasion.iter().flat_map(|own| &own.parts), self.role(Role::Target));
                whole(
                    parts.map(|part| self.share_taken(target, part.damage_type).of(part.amount).max(0)).sum::<Amount>(),
                )
            }
            Detail::Lost => of(|own| whole(own.lost)),
            Detail::BaseLevel => {
                whole(self.action().and_then(|action| Some(action.spell.as_ref()?.level)).unwrap_or(0))
            }
            Detail::SpellLevel => of(|own| whole(own.origin.spell_level)),
            Detail::Slot => {
                whole(self.holding.map(|holding| holding.slot).filter(|slot| *slot > 0).unwrap_or(self.slot))
            }
            Detail::Distance if !fight.rules.map && tags.has(Tags::RANGED) && !is_melee() => AFAR.0,
            Detail::Distance => self.occasion.and_then(|own| own.distance).map_or_else(gap, |feet| feet.0),
            Detail::Stacks => whole(self.holding.map_or(1, |holding| holding.stacks)),
            Detail::Mod | Detail::AttackMod if let Some(numbers) = self.departed() => whole(numbers.modifier),
            Detail::Level if let Some(numbers) = self.departed() => whole(numbers.level),
            Detail::Chained => of(|own| truth(own.depth > 0)),
            Detail::Concentration => of(|own| truth(own.keeps_concentration)),
            Detail::Proficient => truth(self.occasion.is_some_and(|own| {
                let stats = fight.stats(self.role(Role::Target));
                match own.test {
                    Some(Test::Save(Some(ability))) => stats.saves[ability as usize].is_some(),
                    _ => own.skill.is_some_and(|skill| stats.skills.contains_key(&skill)),
                }
            })),
            Detail::Mod => whole(Self { me: self.user, ..*self }.modifier_for(self.attack)),
            Detail::AttackMod => {
                let roll = self.occasion.map_or(self.attack, |occasion| occasion.origin.attack);
                whole(Self { me: self.role(Role::Source), ..*self }.modifier_for(roll))
            }
            Detail::Mastered => {
                let (arms, used) = (fight.arms(self.me), self.occasion.and_then(|own| own.origin.action));
                let offhand = arms.offhand.as_ref().filter(|_| used == Some(repertoire::OFFHAND_ATTACK));
                let used = offhand.map(|weapon| weapon.id).or(used);
                let is_used = |id: &&Id| used == Some(**id) || self.action().is_some_and(|action| action.has_tag(**id));
                let mastery =
                    arms.masteries.iter().find(is_used).and_then(|id| fight.defs.get(|all| &all.weapons, *id)?.mastery);
                truth(mastery.is_some() && mastery == self.holding.map(|holding| holding.def.id))
            }
            Detail::BonusAction => truth(self.action().is_some_and(|action| action.activation() == Activation::Bonus)),
            Detail::Area => truth(self.action().is_some_and(|action| action.area.is_some())),
            Detail::Level => whole(fight.level(self.user)),
            Detail::Round => whole(fight.order.round),
            Detail::Time => seconds(fight.clock.time),
            Detail::Edition => whole(if fight.rules.is_2024() { 2024 } else { 2014 }),
        }
    }
}
