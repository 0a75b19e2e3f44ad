//! The numbers of a library's effects, under `rules.effects.`. The doses that creatures hold follow them.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    Edit, Field, Form, Look,
    actions::{sample, usable},
    form::Spelt,
};
use crate::{
    data::{
        lookup::Definitions,
        schema::{EffectDef, Outcome, Stat},
    },
    rules::{
        agenda::EffectTask,
        creature::{Status, read},
    },
    units::{Id, ParseError, Ratio, Ticks},
};

fn shelved<'w>(look: &Look<'w>, id: Id) -> Option<&'w Arc<EffectDef>> {
    look.defs().get(|all| &all.effects, id)
}

/// Changes this arena's own copy of a library effect.
fn tune(edit: &mut Edit, change: impl FnOnce(&mut EffectDef) -> Result<(), ParseError>) -> Result<(), ParseError> {
    let mut tuned = edit.look().defs().effect(edit.key())?.clone();
    change(Arc::make_mut(&mut tuned))?;
    edit.perform(EffectTask::Redefine(tuned.clone()))?;
    edit.change(|definitions: &mut Definitions| _ = Arc::make_mut(&mut definitions.own).effects.insert(tuned.id, tuned))
}

fn gather(outcome: &Outcome, ids: &mut BTreeSet<Id>) {
    match outcome {
        Outcome::Effect(id) => _ = ids.insert(*id),
        Outcome::Apply(application) => _ = ids.insert(application.effect),
        _ => outcome.children().for_each(|child| gather(child, ids)),
    }
}

/// The effects that someone on the board has or can give.
fn in_use<'w>(look: &Look<'w>) -> Vec<&'w Arc<EffectDef>> {
    let held = sample(look).into_iter().flat_map(|who| read::<Status>(look.world, who).effects());
    let mut ids = held.map(|(id, _)| id).collect();
    usable(look).iter().flat_map(|action| &action.does).for_each(|outcome| gather(outcome, &mut ids));
    ids.into_iter().filter_map(|id| shelved(look, id)).collect()
}

fn number(
    pattern: &'static str,
    form: Form,
    help: &'static str,
    get: fn(&EffectDef) -> String,
    set: fn(&mut EffectDef, &str) -> Result<(), ParseError>,
) -> Field {
    Field::new(pattern, form, help, move |look| shelved(look, look.key()).map(|effect| get(effect)).spell())
        .setter(move |edit, text| tune(edit, |effect| set(effect, text)))
        .keyed(move |look| {
            in_use(look).into_iter().filter(|effect| get(effect) != "none").map(|effect| effect.id).collect()
        })
}

type Modifiers = fn(&mut EffectDef) -> &mut BTreeMap<Stat, Ratio>;

fn modifier(pattern: &'static str, form: Form, help: &'static str, of: Modifiers) -> Field {
    let modifiers = move |effect: &EffectDef| std::mem::take(of(&mut effect.clone()));
    Field::new(pattern, form, help, move |look| {
        let stat = look.keys[1].as_str().parse().ok();
        shelved(look, look.key()).zip(stat).and_then(|(effect, stat)| modifiers(effect).get(&stat).copied()).spell()
    })
    .setter(move |edit, text| {
        let (stat, value) = (edit.keys[1].as_str().parse()?, Option::read(text)?);
        tune(edit, |effect| {
            match value {
                Some(value) => of(effect).insert(stat, value),
                None => of(effect).remove(&stat),
            };
            Ok(())
        })
    })
    .keyed(move |look| {
        let pairs = |effect: &Arc<EffectDef>| {
            modifiers(effect).into_keys().flat_map(|stat| [effect.id, Id::new(stat.word())]).collect::<Vec<_>>()
        };
        in_use(look).into_iter().flat_map(pairs).collect()
    })
}

fn above_zero(time: Ticks) -> Result<Ticks, ParseError> {
    if time.is_zero() { Err(ParseError("it must be above 0s".into())) } else { Ok(time) }
}

fn ward(effect: &mut EffectDef) -> Result<&mut crate::data::schema::Ward, ParseError> {
    effect.ward.as_mut().ok_or_else(|| ParseError("it is no ward".into()))
}

pub fn of_libraries() -> Vec<Field> {
    vec![
        number(
            "rules.effects.EFFECT.lasts",
            Form::Duration,
            "How long a dose lasts; none is until it is removed",
            |effect| effect.lasts.spell(),
            |effect, text| Option::read(text)?.map(above_zero).transpose().map(|lasts| effect.lasts = lasts),
        ),
        number(
            "rules.effects.EFFECT.every",
            Form::Duration,
            "The time between its ticks",
            |effect| effect.every.spell(),
            |effect, text| above_zero(Spelt::read(text)?).map(|every| effect.every = Some(every)),
        ),
        number(
            "rules.effects.EFFECT.amount",
            Form::Dice,
            "The first damage or healing of its tick, its trigger or its expiry",
            |effect| effect.clone().first_amount().cloned().spell(),
            |effect, text| {
                let amount = effect.first_amount().ok_or_else(|| ParseError("it has no damage or healing".into()))?;
                Spelt::read(text).map(|dice| *amount = dice)
            },
        ),
        number(
            "rules.effects.EFFECT.charges",
            Form::Whole(1, 1_000_000),
            "How often its ward or trigger works; none is without limit",
            |effect| effect.charges.spell(),
            |effect, text| Spelt::read(text).map(|charges| effect.charges = charges),
        ),
        number(
            "rules.effects.EFFECT.ward.times",
            Form::SIGNED,
            "What its ward multiplies damage by",
            |effect| effect.ward.as_ref().filter(|ward| !ward.damage.is_empty()).map(|ward| ward.times).spell(),
            |effect, text| ward(effect).and_then(|ward| Spelt::read(text).map(|times| ward.times = times)),
        ),
        number(
            "rules.effects.EFFECT.ward.chance",
            Form::Chance,
            "The chance that its ward works; none is always",
            |effect| effect.ward.as_ref().and_then(|ward| ward.chance).spell(),
            |effect, text| ward(effect).and_then(|ward| Spelt::read(text).map(|chance| ward.chance = chance)),
        ),
        modifier(
            "rules.effects.EFFECT.add.STAT",
            Form::Decimal(-1_000_000, 1_000_000),
            "What it adds to a statistic",
            |effect| &mut effect.add,
        ),
        modifier(
            "rules.effects.EFFECT.multiply.STAT",
            Form::Decimal(0, 1000),
            "What it multiplies a statistic by",
            |effect| &mut effect.multiply,
        ),
    ]
}
