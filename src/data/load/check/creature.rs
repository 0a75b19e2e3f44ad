use std::collections::BTreeSet;

use super::{
    AMOUNT, COUNT, Checked, STATISTIC, Scope, Step, Within, amount, distance, each, each_entry, name, number, one_of,
    require,
};
use crate::{
    data::{
        load::{bestiary, class_profile},
        schema::{ClassDef, CreatureDef, Deed, TacticsDef},
    },
    units::{Id, MAX_REPEATS},
};

impl Scope<'_> {
    pub(super) fn creature(&self, creature: &CreatureDef) -> Checked {
        creature.class.iter().try_for_each(|id| self.defined("class", |catalog| &catalog.classes, *id)).at("class")?;
        check_numbers(creature)?;
        let Some(class) =
            creature.class.filter(|_| !creature.full_sheet).and_then(|id| self.get(|catalog| &catalog.classes, id))
        else {
            return self.stat_block(creature, creature);
        };
        let mut whole = class_profile(class, creature.level.unwrap_or(1));
        whole.overlay(creature);
        self.stat_block(creature, &whole)
    }

    pub(super) fn class(&self, class: &ClassDef) -> Checked {
        name(&class.name)?;
        // One that is like a class of another file has taken that one's levels by now.
        let is_alone = || "'like' must name a class of the library or of an included file".into();
        require(class.like.is_none(), is_alone).at("like")?;
        require(class.drops.is_empty(), || "'drops' needs 'like'".into()).at("drops")?;
        number("hit_die", Some(class.hit_die), 1..=1000)?;
        let mut whole = CreatureDef::default();
        class.levels.iter().try_for_each(|(level, gained)| {
            whole.overlay(gained);
            number("a level", Some(*level), 1..=*COUNT.end())
                .and(check_numbers(gained))
                .and_then(|()| self.stat_block(gained, &whole))
                .at(Step::Level(*level))
                .at("levels")
        })
    }

    /// `whole` is the creature with all that its class adds.
    fn stat_block(&self, creature: &CreatureDef, whole: &CreatureDef) -> Checked {
        name(&creature.name)?;
        each(&creature.resist, |entry| each(&entry.to, |id| self.type_or_group(id)).at("to")).at("resist")?;
        each(&creature.feats, |id| self.defined("feat", |catalog| &catalog.features, *id)).at("feats")?;
        if let Some(regeneration) = &creature.regeneration {
            amount("hp", regeneration.hp)
                .and(each(&regeneration.stopped_by, |id| self.type_or_group(id)).at("stopped_by"))
                .at("regeneration")?;
        }
        creature
            .weapon
            .iter()
            .try_for_each(|id| self.defined("weapon", |catalog| &catalog.weapons, *id))
            .at("weapon")?;
        each(&creature.knows, |id| self.action_id(id)).at("knows")?;
        creature.innate.keys().try_for_each(|id| self.action_id(id)).at("innate")?;
        number("the number of effects", Some(creature.effects.len() as i64), 0..=crate::units::MAX_EFFECTS as i64)
            .at("effects")?;
        each(&creature.effects, |id| self.effect_id(id)).at("effects")?;
        each(&creature.traits, |entry| self.feature(entry, Some(whole))).at("traits")?;
        let mut seen = BTreeSet::new();
        creature.actions.iter().enumerate().try_for_each(|(index, action)| {
            let repeated = || format!("two actions are called '{}'; give one an id of its own", action.id);
            self.action(action, Some(whole)).and(require(seen.insert(action.id), repeated)).at(index).at("actions")
        })
    }

    pub(super) fn tactics(&self, tactics: &TacticsDef) -> Checked {
        distance("keep_away", Some(tactics.keep_away))?;
        each(&tactics.prefer, |id| self.anyones_action(*id)).at("prefer")?;
        each(&tactics.priorities.0, |line| {
            line.on.iter().try_for_each(|whom| self.whom(whom))?;
            self.optional(&line.when)?;
            if let Deed::Use(action) = line.deed { self.anyones_action(action) } else { Ok(()) }
        })
        .at("priorities")?;
        each(&tactics.avoid, |id| self.anyones_action(*id)).at("avoid")
    }

    pub(super) fn anyones_action(&self, id: Id) -> Checked {
        let shared = self.ids(|catalog| &catalog.actions).chain(self.ids(|catalog| &catalog.weapons));
        if id.as_str() == "offhand_attack" || shared.clone().any(|known| known == id) {
            return Ok(());
        }
        let monsters = self.catalogs.iter().flat_map(|catalog| catalog.bestiary.values()).chain(bestiary().values());
        let classes = self.catalogs.iter().flat_map(|catalog| catalog.classes.values());
        let owners = monsters.map(|monster| &**monster).chain(classes.flat_map(|class| class.levels.values()));
        one_of("action", id, shared.chain(owners.flat_map(|owner| &owner.actions).map(|action| action.id)))
    }
}

fn check_numbers(creature: &CreatureDef) -> Checked {
    number("level", creature.level, COUNT)?;
    number("ac", creature.ac, STATISTIC)?;
    number("max_hp", creature.max_hp, 1..=*AMOUNT.end())?;
    distance("speed", creature.speed)?;
    let scores = creature.abilities.unwrap_or_default();
    each(&scores, |score| number("an ability score", Some(*score), STATISTIC)).at("abilities")?;
    creature
        .saves
        .iter()
        .try_for_each(|(ability, bonus)| number(ability.word(), Some(*bonus), STATISTIC))
        .at("saves")?;
    number("initiative_bonus", creature.initiative_bonus, STATISTIC)?;
    number("attacks", creature.attacks, 1..=MAX_REPEATS)?;
    number("legendary_actions", Some(creature.legendary_actions), 0..=MAX_REPEATS)?;
    number("legendary_resistances", Some(creature.legendary_resistances), COUNT)?;
    require(creature.slots.len() <= 9, || "spell slots have nine levels at most".into()).at("slots")?;
    each(&creature.slots, |slots| number("a number of slots", Some(*slots), COUNT)).at("slots")?;
    each_entry(&creature.innate, |_, uses| number("a number of uses", Some(*uses), COUNT)).at("innate")?;
    let Some(casting) = &creature.casting else { return Ok(()) };
    number("dc", casting.dc, STATISTIC)
        .and(number("attack", casting.attack, STATISTIC))
        .and(number("level", casting.level, COUNT))
        .at("casting")
}
