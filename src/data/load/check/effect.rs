use super::{COUNT, Checked, STATISTIC, Scope, Setting, Within, each, name, number, outcome::check_duration, require};
use crate::{
    data::schema::{EffectDef, Stacking},
    units::{Ratio, Ticks},
};

impl Scope<'_> {
    pub(super) fn effect(&self, effect: &EffectDef) -> Checked {
        name(&effect.name)?;
        effect.during.iter().try_for_each(|cause| self.effect_id(cause)).at("during")?;
        effect.element.iter().try_for_each(|id| self.damage_type(id)).at("element")?;
        effect.resist.keys().try_for_each(|id| self.type_or_that_type(id)).at("resist")?;
        effect.bonus_damage.iter().try_for_each(|part| self.damage(part)).at("bonus_damage")?;
        effect.marked_damage.iter().try_for_each(|part| self.damage(part)).at("marked_damage")?;
        check_numbers(effect)?;
        check_times(effect)?;
        let setting = Setting { is_in_effect: true, ..Setting::default() };
        self.outcomes(&effect.tick, setting).at("tick")?;
        self.outcomes(&effect.expiry, setting).at("expiry")?;
        self.outcomes(&effect.ending, setting).at("ending")?;
        each(&effect.knows, |id| self.action_id(id)).at("knows")?;
        self.rules(&effect.modifiers, &effect.triggers, setting)?;
        if let Some(ward) = &effect.ward {
            each(&ward.damage, |id| self.type_or_group(id)).at("damage").at("ward")?;
            let works = !ward.damage.is_empty() || !ward.effects.is_empty();
            require(works, || "a ward needs damage or effects to work against".into()).at("ward")?;
        }
        let Some(trigger) = &effect.trigger else { return Ok(()) };
        each(&trigger.on, |id| self.type_or_group(id))
            .at("on")
            .and(self.outcomes(&trigger.does, setting).at("does"))
            .and(self.outcomes(&trigger.to_source, setting).at("to_source"))
            .at("trigger")
    }
}

fn check_numbers(effect: &EffectDef) -> Checked {
    for (stat, added) in &effect.add {
        number(stat.word(), Some(added.truncated()), STATISTIC).at("add")?;
    }
    for (stat, times) in &effect.multiply {
        let sound = (Ratio::ZERO..=Ratio::whole(1000)).contains(times);
        require(sound, || format!("a multiplier is from 0 to the limit of 1,000, not {times}"))
            .at(stat.word())
            .at("multiply")?;
    }
    if let Stacking::Stack(cap) = effect.stacking {
        number("a cap", Some(cap), 1..=*COUNT.end()).at("stacking")?;
    }
    number("charges", effect.charges, 1..=*COUNT.end())
}

fn check_times(effect: &EffectDef) -> Checked {
    check_duration(effect.lasts)?;
    require(effect.every != Some(Ticks::ZERO), || "a period of 0 would tick for ever; every must be above 0".into())
        .at("every")?;
    require(effect.tick.is_empty() || effect.every.is_some(), || "tick needs its period, as in every: \"5s\"".into())
        .at("tick")
}
