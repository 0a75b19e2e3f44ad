use super::{
    COUNT, Checked, STATISTIC, Scope, Within, amount, distance, each, each_entry, name, number, one_of, ranges, require,
};
use crate::{
    data::schema::{
        ActionDef, Activation, Area, AttackRoll, CreatureDef, DamageDice, Destination, Outcome, is_default,
    },
    units::{Feet, Id, MAX_AMOUNT, Ticks},
};

/// The most targets, strikes or parts of a sequence that one action may have.
pub const MAX_REPEATS: i64 = 1000;

impl Scope<'_> {
    /// `owner` is the creature whose own action it is.
    pub(super) fn action(&self, action: &ActionDef, owner: Option<&CreatureDef>) -> Checked {
        name(&action.name)?;
        require(!is_default(&action.id), || "an action needs a name".into())?;
        each(&action.needs.knows, |id| self.action_id(id)).at("knows").at("needs")?;
        each(&action.to_learn.knows, |id| self.action_id(id)).at("knows").at("to_learn")?;
        each_entry(&action.cost, |_, cost| amount("a cost", *cost)).at("cost")?;
        check_aim(action)?;
        check_limits(action)?;
        each(&action.sequence, |parts| {
            require(!parts.is_empty(), || "a sequence needs at least one action".into())?;
            number("the length of a sequence", Some(parts.len() as i64), 1..=MAX_REPEATS)?;
            each(parts, |part| self.sequence_part(*part, owner))
        })
        .at("sequence")?;
        self.outcomes(&action.does).at("does")
    }

    fn sequence_part(&self, id: Id, owner: Option<&CreatureDef>) -> Checked {
        let own = owner.map_or(&[][..], |owner| &owner.actions);
        match owner {
            Some(owner) => {
                let borrowed = owner.knows.iter().chain(owner.innate.keys()).chain(&owner.weapon).copied();
                one_of("action of this creature", id, own.iter().map(|action| action.id).chain(borrowed))?;
            }
            None => self.action_id(&id)?,
        }
        let part = own.iter().find(|action| action.id == id).or_else(|| self.get(|catalog| &catalog.actions, id));
        require(part.is_none_or(|part| part.sequence.is_empty()), || {
            format!("'{id}' is a sequence itself; list its actions instead")
        })
    }

    pub(super) fn outcomes(&self, outcomes: &[Outcome]) -> Checked {
        each(outcomes, |outcome| self.outcome(outcome))
    }

    pub(super) fn damage(&self, part: &DamageDice) -> Checked {
        let dice = &part.amount.dice;
        require(!dice.is_flat() || dice.modifier() >= 0, || "damage cannot be negative; use Heal".into())?;
        part.damage_type.iter().try_for_each(|id| self.damage_type(id))
    }

    fn outcome(&self, outcome: &Outcome) -> Checked {
        match outcome {
            Outcome::Damage(parts) => {
                require(!parts.is_empty(), || "Damage needs an amount, as in Damage([\"2d6 fire\"])".into())?;
                each(parts, |part| self.damage(part)).at(0)
            }
            Outcome::Heal(formula) | Outcome::TempHp(formula) if formula.dice.is_flat() => {
                amount("an amount", formula.dice.modifier())
            }
            Outcome::Save(save) => {
                number("dc", save.dc, STATISTIC)?;
                each(&save.damage, |part| self.damage(part)).at("damage")?;
                self.outcomes(&save.failed).at("failed")?;
                self.outcomes(&save.passed).at("passed")
            }
            Outcome::Effect(id) => self.effect_id(id),
            Outcome::Apply(application) => {
                require(!is_default(&application.effect), || "the field 'effect' is missing".into())?;
                self.effect_id(&application.effect).at("effect")?;
                check_duration(application.lasts)?;
                number("dc", application.dc, STATISTIC)?;
                number("strength", application.strength, 1..=*COUNT.end())
            }
            Outcome::Raise(_, change) => number("a change", Some(*change), STATISTIC),
            Outcome::Give(_, count) | Outcome::Take(_, count) | Outcome::Steal(_, count) => {
                amount("an amount", *count).at(1)
            }
            Outcome::Teach(id) => self.action_id(id),
            Outcome::Cast(id) => {
                self.action_id(id)?;
                let casts = |action: &ActionDef| action.any_outcome(|outcome| matches!(outcome, Outcome::Cast(_)));
                require(!self.get(|catalog| &catalog.actions, *id).is_some_and(|action| casts(action)), || {
                    format!("'{id}' casts an action itself, which could go on for ever")
                })
            }
            // A library with no rooms of its own may be meant for those of an encounter.
            Outcome::Teleport(Destination::Room(id)) if !self.rooms.is_empty() => {
                one_of("room", *id, self.rooms.iter().map(|room| room.id))
            }
            Outcome::OnUser(outcomes) => self.outcomes(outcomes).at(0),
            Outcome::Sometimes(_, outcomes) => self.outcomes(outcomes).at(1),
            Outcome::If(branch) => {
                number("hp_at_most", branch.hp_at_most, 0..=MAX_AMOUNT)?;
                self.outcomes(&branch.then).at("then")?;
                self.outcomes(&branch.otherwise).at("otherwise")
            }
            Outcome::Heal(_)
            | Outcome::TempHp(_)
            | Outcome::Cure(_)
            | Outcome::Flag(_)
            | Outcome::Teleport(_)
            | Outcome::Push(_)
            | Outcome::Walk
            | Outcome::Kill
            | Outcome::Stabilize
            | Outcome::ExtraAction
            | Outcome::Remind(_) => Ok(()),
        }
    }
}

pub fn check_duration(lasts: Option<Ticks>) -> Checked {
    require(lasts != Some(Ticks::ZERO), || "lasts cannot be 0; leave it out for no time limit".into()).at("lasts")
}

fn check_aim(action: &ActionDef) -> Checked {
    ranges(action.range, action.long_range)?;
    distance("area", action.area.map(Area::extent))?;
    if let Some(Area::Line(_, width)) = action.area {
        require(width >= Feet::ZERO, || "a width cannot be negative".into()).at("area")?;
    }
    require(action.speed.is_none_or(|speed| speed >= Feet::new(1)), || "a speed must be at least 1".into())
        .at("speed")?;
    number("targets", action.targets, 1..=MAX_REPEATS)?;
    number("strikes", action.strikes, 1..=MAX_REPEATS)
}

fn check_limits(action: &ActionDef) -> Checked {
    number("recharge", action.recharge, 1..=6)?;
    number("count", action.uses.as_ref().map(|uses| uses.count), 1..=*COUNT.end()).at("uses")?;
    number("lasts", action.wear.map(|wear| wear.lasts), 1..=MAX_AMOUNT).at("wear")?;
    number("level", Some(action.to_learn.level), COUNT).at("to_learn")?;
    if let Some(AttackRoll::Bonus(bonus)) = action.attack {
        number("attack", Some(bonus), STATISTIC)?;
    }
    if let Some(Activation::Legendary(cost)) = action.takes {
        number("a legendary cost", Some(cost), 1..=MAX_REPEATS).at("takes")?;
    }
    let Some(spell) = &action.spell else { return Ok(()) };
    number("level", Some(spell.level), 0..=9)
        .and(number("upcast_limit", spell.upcast_limit, 0..=9))
        .and(number("upcast_targets", Some(spell.upcast_targets), 0..=MAX_REPEATS))
        .and(number("upcast_strikes", Some(spell.upcast_strikes), 0..=MAX_REPEATS))
        .at("spell")
}
