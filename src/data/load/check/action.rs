use super::{
    COUNT, Checked, STATISTIC, Scope, Setting, Within, amount, distance, each, each_entry, name, number, one_of,
    ranges, require,
};
use crate::{
    data::schema::{ActionDef, Activation, Area, AttackRoll, CreatureDef, Stages, is_default},
    units::{Feet, Id, MAX_AMOUNT, MAX_REPEATS},
};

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
        self.optional(&action.needs.when).at("when").at("needs")?;
        self.optional(&action.needs.target).at("target").at("needs")?;
        self.optional(&action.deserves).at("deserves")?;
        action.uses.iter().try_for_each(|uses| self.uses(uses)).at("uses")?;
        each(&action.features, |id| self.feature_id(id)).at("features")?;
        let setting = Setting { owner, ..Setting::default() };
        self.rules(&action.modifiers, &action.triggers, Setting { is_passing: true, ..setting })?;
        each(&action.answers, |answer| self.answer(answer)).at("answers")?;
        let stages = action.answers.iter().map(|answer| Stages::from(answer.on.stage())).collect();
        self.timing(action, setting)?;
        self.outcomes(&action.does, Setting { stages, ..setting }).at("does")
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
