//! The fields that say how a creature stands: health, pools and state.

use bevy::prelude::*;

use super::{
    Edit, Field, Form, Look,
    access::plain,
    form::{Spelt, join_list},
};
use crate::{
    data::schema::Stat,
    rules::{
        access::{ask, with_resolver},
        agenda::{EffectTask, GoodsTask, LifeTask},
        arena::Encounter,
        creature::{
            ActiveEffect, Activity, Changes, DeathSaves, Economy, Effective, GOLD, Health, HitResponse, Inventory,
            Knowledge, LastHit, Life, Pool, Pools, Position, Reserves, Stats, Status, TempHp, change, flags, read,
        },
        drive,
        journal::Fact,
        modifiers::Scope,
        reactions,
    },
    units::{Amount, Id, MAX_AMOUNT, ParseError},
};

fn health_of(look: &Look) -> Option<Health> {
    look.world.get::<Health>(look.subject).copied()
}

/// A stored maximum holds its effects already, so the base value is that without them.
pub(super) fn maximum(look: &Look, stat: Stat, stored: Amount) -> Amount {
    if look.base { stored.saturating_sub(*{ look.of::<Status>().boosts }.of(stat)) } else { stored }
}

/// What to store for a new base value of a maximum. It notes how much of that the effects add.
pub fn boosted(world: &mut World, arena: Entity, who: Entity, stat: Stat, base: Amount) -> Amount {
    drive::refresh(world);
    let boost = ask(world, arena, |fight| Scope::of(fight, who).boost(stat, base));
    note_boost(world, who, stat, boost);
    base + boost
}

fn note_boost(world: &mut World, who: Entity, stat: Stat, boost: Amount) {
    if *{ read::<Status>(world, who).boosts }.of(stat) != boost {
        change(world, who, |status: &mut Status| *status.boosts.of(stat) = boost);
    }
}

fn read_maximum(edit: &mut Edit, stat: Stat, text: &str) -> Result<Option<Amount>, ParseError> {
    let base = Option::read(text)?;
    note_boost(edit.world, edit.subject, stat, 0);
    Ok(base.map(|base| boosted(edit.world, edit.arena, edit.subject, stat, base)))
}

fn tracked(edit: &Edit) -> Result<Health, ParseError> {
    health_of(&edit.look())
        .ok_or_else(|| ParseError("it has no max HP, so its HP is not tracked; set max_hp first".into()))
}

/// A correction, not a hit: it skips the pipeline, and life follows it both ways.
fn correct(edit: &mut Edit, to: Option<Health>) -> Result<(), ParseError> {
    let from = health_of(&edit.look());
    let mut subject = edit.world.entity_mut(edit.subject);
    match to {
        Some(health) => _ = subject.insert(health),
        None => _ = subject.remove::<Health>().insert(TempHp(0)),
    }
    let who = edit.subject;
    edit.world.resource_mut::<Changes>().touch(who);
    if let Some((from, to)) = from.zip(to).filter(|(from, to)| from.current() != to.current()) {
        with_resolver(edit.world, edit.arena, |resolver| {
            resolver.note(who, || Fact::HpEdited { from: from.current(), to })
        });
    }
    let stays_up = *edit.look().of::<Life>() == Life::Alive && to.is_none_or(|to| to.current() > 0);
    if stays_up { Ok(()) } else { edit.perform(LifeTask::Follow(edit.id())) }
}

fn death_saves(field: Field, place: fn(&mut DeathSaves) -> &mut u8) -> Field {
    let set = move |edit: &mut Edit, text: &str| {
        let count = Spelt::read(text)?;
        edit.change(|saves: &mut DeathSaves| *place(saves) = count)?;
        if edit.look().of::<Life>().is_down() { edit.perform(LifeTask::Follow(edit.id())) } else { Ok(()) }
    };
    field.setter(set).state().public()
}

pub fn health() -> Vec<Field> {
    vec![
        Field::new("max_hp", Form::Whole(1, MAX_AMOUNT), "Its maximum HP; none ends HP tracking", |look| {
            health_of(look).map(|health| maximum(look, Stat::MaxHp, health.max())).spell()
        })
        .setter(|edit, text| {
            let (from, max) = (health_of(&edit.look()), read_maximum(edit, Stat::MaxHp, text)?);
            correct(edit, max.map(|max| from.map_or(Health::new(max), |health| health.with_max(max))))
        }),
        Field::new("hp", Form::Whole(-MAX_AMOUNT, MAX_AMOUNT), "Its HP, kept within 0 and the maximum", |look| {
            health_of(look).map(|health| health.current()).spell()
        })
        .setter(|edit, text| correct(edit, Some(tracked(edit)?.with_current(Spelt::read(text)?))))
        .state(),
        plain!("temp_hp", Form::AMOUNT, "Temporary HP, which absorbs damage first", TempHp, 0).state(),
        Field::new("life", Form::Choice(Life::WORDS), "Whether it is up, down or dead; HP follows", |look| {
            look.of::<Life>().spell()
        })
        .setter(|edit, text| {
            let life = Life::read(text)?;
            if life.is_down() {
                tracked(edit)?;
            }
            edit.perform(LifeTask::Set { who: edit.id(), life, is_correction: true, depth: 0 })
        })
        .state()
        .public(),
        death_saves(
            plain!("death_saves.successes", Form::Whole(0, 3), "Three make it stable", DeathSaves, successes),
            |saves| &mut saves.successes,
        ),
        death_saves(
            plain!("death_saves.failures", Form::Whole(0, 3), "Three kill it", DeathSaves, failures),
            |saves| &mut saves.failures,
        ),
    ]
}

fn pool(patterns: [&'static str; 3], [size, regen]: [Stat; 2], place: fn(&mut Pools) -> &mut Pool) -> [Field; 3] {
    let held = move |look: &Look| *place(&mut look.of::<Pools>().clone());
    [
        Field::new(patterns[0], Form::AMOUNT, "The pool's size; setting it for the first time fills it", move |look| {
            held(look).max.map(|max| maximum(look, size, max)).spell()
        })
        .setter(move |edit, text| {
            let max = read_maximum(edit, size, text)?;
            edit.change(|pools: &mut Pools| {
                let pool = place(pools);
                let wanted = std::mem::replace(&mut pool.max, max).map_or(MAX_AMOUNT, |_| pool.current);
                pool.set(wanted);
            })
        }),
        Field::new(patterns[1], Form::Whole(-MAX_AMOUNT, MAX_AMOUNT), "What is left in the pool", move |look| {
            held(look).max.map(|_| held(look).current).spell()
        })
        .setter(move |edit, text| {
            let amount = Amount::read(text)?;
            edit.change(|pools: &mut Pools| {
                place(pools).max.get_or_insert(amount.max(0));
                place(pools).set(amount);
            })
        })
        .state(),
        Field::new(patterns[2], Form::SIGNED, "Regained each second", move |look| {
            look.ratio(regen, held(look).regen).spell()
        })
        .setter(move |edit, text| {
            let rate = Option::read(text)?.unwrap_or_default();
            edit.change(|pools: &mut Pools| place(pools).regen = rate)
        }),
    ]
}

fn goods(pattern: &'static str, help: &'static str, item: fn(Id) -> Id) -> Field {
    Field::new(pattern, Form::AMOUNT, help, move |look| look.of::<Inventory>().count(item(look.key())).spell())
        .setter(move |edit, text| {
            let (item, count) = (item(edit.key()), Option::read(text)?.unwrap_or(0));
            edit.change(|inventory: &mut Inventory| inventory.set(item, count))
        })
        .keyed(|look| look.of::<Inventory>().items.keys().copied().filter(|item| *item != GOLD).collect())
        .state()
}

pub fn pools() -> Vec<Field> {
    let stamina = pool(["max_stamina", "stamina", "stamina_regen"], [Stat::MaxStamina, Stat::StaminaRegen], |pools| {
        &mut pools.stamina
    });
    let mana = pool(["max_mana", "mana", "mana_regen"], [Stat::MaxMana, Stat::ManaRegen], |pools| &mut pools.mana);
    let goods = [
        goods("gold", "Its gold", |_| GOLD),
        goods("items.NAME", "How many it holds", |name| name),
        Field::new("wear.NAME", Form::AMOUNT, "The uses that the one in hand has had", |look| {
            look.of::<Inventory>().wear.get(&look.key()).copied().unwrap_or(0).spell()
        })
        .keyed(|look| look.of::<Inventory>().wear.keys().copied().collect())
        .state(),
    ];
    stamina.into_iter().chain(mana).chain(goods).collect()
}

fn set_flag(edit: &mut Edit, text: &str) -> Result<(), ParseError> {
    let (flag, on) = (edit.key(), bool::read(text)?);
    if on && edit.look().of::<Stats>().immune.contains(&flag) {
        return Err(ParseError("it is immune".into()));
    }
    edit.change(|status: &mut Status| status.set_flag(flag, on))?;
    let is_condition = edit.look().of::<Status>().effect(flag).is_some_and(|dose| dose.def.condition);
    if is_condition && !on { edit.perform(EffectTask::Remove(edit.id(), flag)) } else { Ok(()) }
}

/// It reads the status itself, which a game may have written since anything was derived.
pub(super) fn has_flag(look: &Look, flag: Id) -> bool {
    let mut lasting = look.of::<Effective>().holdings.iter().filter(|holding| !holding.is_dose);
    look.of::<Status>().has(flag)
        || (flags::OF_THE_FALLEN.contains(&flag) && look.of::<Life>().is_down())
        || lasting.any(|holding| holding.def.flags.contains(&flag))
}

/// A number of one of its effects. With no such effect it is `none`.
fn of_effect<T: Spelt + Copy + 'static>(
    pattern: &'static str,
    form: Form,
    help: &'static str,
    get: fn(&ActiveEffect) -> T,
    set: fn(&mut ActiveEffect, T),
) -> Field {
    Field::new(pattern, form, help, move |look| look.of::<Status>().effect(look.key()).map(get).spell())
        .setter(move |edit, text| {
            let (id, value) = (edit.key(), T::read(text)?);
            edit.look().of::<Status>().effect(id).ok_or_else(|| ParseError("it has no such effect".into()))?;
            edit.change(|status: &mut Status| {
                status.effects.iter_mut().filter(|dose| dose.def.id == id).for_each(|dose| set(dose, value));
            })?;
            edit.perform(EffectTask::DiscardSpent(edit.id()))?;
            edit.perform(EffectTask::Expire(edit.id()))
        })
        .keyed(|look| {
            look.of::<Status>()
                .effects
                .iter()
                .map(|effect| effect.def.id)
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect()
        })
        .state()
        .public()
}

pub fn state() -> Vec<Field> {
    vec![
        plain!("x", Form::SIGNED, "Feet along the board", Position, spot.x).state().public(),
        plain!("y", Form::SIGNED, "Feet across the board", Position, spot.y).state().public(),
        plain!("facing", Form::SIGNED, "Degrees: 0 is +x, 90 is +y", Position, facing).state().public(),
        Field::new("room", Form::Word, "The room that it is in", |look| {
            look.of_arena::<Encounter>().room_at(look.of::<Position>().spot).map(|room| room.id).spell()
        })
        .state()
        .public(),
        Field::new("flags.NAME", Form::Flag, "A status flag or a condition", |look| has_flag(look, look.key()).spell())
            .setter(set_flag)
            .keyed(|look| look.of::<Status>().flags.iter().copied().collect())
            .state()
            .public(),
        Field::new("knows.ACTION", Form::Flag, "Whether it knows an action or a spell", |look| {
            look.of::<Knowledge>().has(look.key()).spell()
        })
        .setter(|edit, text| {
            let (action, knows) = (edit.key(), bool::read(text)?);
            edit.change(|knowledge: &mut Knowledge| {
                if knows {
                    knowledge.knows.insert(action);
                } else {
                    knowledge.knows.remove(&action);
                    knowledge.innate.remove(&action);
                }
            })
        })
        .keyed(|look| look.of::<Knowledge>().knows.iter().copied().collect()),
        Field::new("skill.ACTION", Form::Chance, "Its chance of success with an action that tests skill", |look| {
            let start =
                look.defs().get(|all| &all.actions, look.key()).and_then(|action| Some(action.skill.as_ref()?.start));
            look.of::<Knowledge>().skill.get(&look.key()).copied().or(start).spell()
        })
        .setter(|edit, text| {
            let (action, skill) = (edit.key(), Spelt::read(text)?);
            edit.change(|knowledge: &mut Knowledge| _ = knowledge.skill.insert(action, skill))
        })
        .keyed(|look| look.of::<Knowledge>().skill.keys().copied().collect()),
        Field::new("spent.NAME", Form::COUNT, "How often it has used an action that has uses a day", |look| {
            look.of::<Reserves>().spent.get(&look.key()).copied().unwrap_or(0).spell()
        })
        .setter(|edit, text| {
            let (timer, count) = (edit.key(), Spelt::read(text)?);
            edit.change(|reserves: &mut Reserves| _ = reserves.spent.insert(timer, count))
        })
        .keyed(|look| look.of::<Reserves>().spent.keys().copied().collect())
        .state(),
        Field::new(
            "recharging.NAME",
            Form::Flag,
            "Whether an action waits for its recharge; false brings it back",
            |look| look.of::<Reserves>().recharging.contains_key(&look.key()).spell(),
        )
        .setter(|edit, text| match (edit.key(), bool::read(text)?) {
            (timer, false) => edit.change(|reserves: &mut Reserves| _ = reserves.recharging.remove(&timer)),
            (_, true) => Err(ParseError("an action starts recharging only by being used".into())),
        })
        .keyed(|look| look.of::<Reserves>().recharging.keys().copied().collect())
        .state(),
        Field::new("preparing", Form::Word, "The action that it is preparing", |look| {
            look.of::<Activity>().preparing.as_ref().map(|preparing| preparing.action.id).spell()
        })
        .state()
        .public(),
        Field::new("readied", Form::Word, "The action that it has readied", |look| {
            look.ask(|scope| reactions::readied(scope.fight, scope.me).map(|readied| readied.action)).spell()
        })
        .state(),
        Field::new("marks.NAME", Form::SIGNED, "A number that the outcome Mark keeps", |look| {
            look.of::<Activity>().marks.get(&look.key()).copied().unwrap_or_default().spell()
        })
        .setter(|edit, text| {
            let (name, number) = (edit.key(), Option::read(text)?.unwrap_or_default());
            edit.perform(GoodsTask::Mark(edit.id(), name, number))
        })
        .keyed(|look| look.of::<Activity>().marks.keys().copied().collect())
        .state(),
        of_effect(
            "effects.EFFECT.remaining",
            Form::Duration,
            "How long an effect still lasts",
            |effect| effect.remaining,
            |effect, left| effect.remaining = left,
        ),
        of_effect(
            "effects.EFFECT.charges",
            Form::COUNT,
            "The charges that it has left",
            |effect| effect.charges,
            |effect, left| effect.charges = left,
        ),
        of_effect(
            "effects.EFFECT.strength",
            Form::Whole(1, 1_000_000),
            "How many doses it holds",
            |effect| effect.strength,
            |effect, doses| effect.strength = doses,
        ),
        Field::new("concentration", Form::Text, "What it is concentrating on", |look| {
            look.of::<Status>().concentration.spell()
        })
        .setter(|edit, text| match Option::<String>::read(text)? {
            Some(label) => edit.perform(EffectTask::Concentrate(edit.id(), label)),
            None => edit.perform(EffectTask::DropConcentration(edit.id())),
        })
        .state(),
        plain!("used.action", Form::Flag, "It has used its action this turn", Economy, action).state(),
        plain!("used.bonus", Form::Flag, "It has used its bonus action", Economy, bonus).state(),
        plain!("used.reaction", Form::Flag, "It has used its reaction", Economy, reaction).state(),
        plain!("used.movement", Form::RATE, "The feet that it has moved this turn", Economy, moved).state(),
        Field::new(
            "last_hit.reaction",
            Form::Choice(HitResponse::WORDS),
            "The reaction to the last hit on it",
            |look| look.of::<LastHit>().reaction.to_string(),
        )
        .state(),
        Field::new(
            "last_hit.tags",
            Form::List,
            "That hit's tags: melee, ranged, critical, blocked, fatal and more",
            |look| join_list(look.of::<LastHit>().tags.words()),
        )
        .state(),
    ]
}
