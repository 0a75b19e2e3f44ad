//! The fields of the pipeline's layers, and of what plays after a hit.

use bevy::prelude::default;

use super::{
    Edit, Field, Form, Look,
    access::{plain, require_known},
    form::{Spelt, is_none},
    state::has_flag,
};
use crate::{
    data::schema::{Against, Resistance, Stat, Wear},
    rules::{
        arena::Encounter,
        arrival::split_number,
        creature::{
            Armor, Block, CreatureName, Defense, Door, HitHandlers, LastStand, Reflection, Remains, Resistances,
            Roster, Stats, Status, flags, read,
        },
    },
    units::{Chance, Id, MAX_AMOUNT, ParseError, Ratio, fold},
};

fn resistance(pattern: &'static str, help: &'static str, against: Against, keys: fn(&Look) -> Vec<Id>) -> Field {
    // What silver or adamantine overcomes is a resistance to nonmagical hits as well.
    let narrower: &[Against] =
        if against == Against::Nonmagical { &[Against::Nonsilvered, Against::Nonadamantine] } else { &[] };
    let get = move |look: &Look| {
        let (defs, key, own) = (look.defs(), Some(look.key()), look.of::<Resistances>());
        let listed = [against].into_iter().chain(narrower.iter().copied()).map(|kind| own.against(kind, key, defs));
        let lent = look.modified(default(), |scope| scope.lent_resistances(key));
        let lent = lent.into_iter().filter(|_| against == Against::All);
        listed.chain(lent).fold(Resistance::Normal, Resistance::and).spell()
    };
    let set = move |edit: &mut Edit, text: &str| {
        let (key, value) = (edit.key(), Resistance::read(text)?);
        let look = edit.look();
        let mut own = look.of::<Resistances>().clone();
        for &kind in narrower {
            own.entries.remove(&(key, kind));
            if own.against(kind, Some(key), look.defs()) != Resistance::Normal {
                own.entries.insert((key, kind), Resistance::Normal);
            }
        }
        own.entries.remove(&(key, against));
        // `normal` is kept only where it overrides a group.
        if value != Resistance::Normal || own.against(against, Some(key), look.defs()) != Resistance::Normal {
            own.entries.insert((key, against), value);
        }
        edit.change(|resistances: &mut Resistances| *resistances = own)
    };
    Field::new(pattern, Form::Resistance, help, get).setter(set).keyed(keys)
}

fn resisted(look: &Look, against: Against) -> Vec<Id> {
    look.of::<Resistances>().entries.keys().filter(|(_, own)| *own == against).map(|(name, _)| *name).collect()
}

fn wear(edit: &mut Edit, change: impl FnOnce(&mut Wear)) -> Result<(), ParseError> {
    edit.change(|block: &mut Block| {
        change(block.wear.get_or_insert(Wear { item: Id::new("shield"), lasts: MAX_AMOUNT }))
    })
}

pub fn defence() -> Vec<Field> {
    vec![
        resistance("resist.TYPE", "How it takes that type or group of damage", Against::All, |look| {
            resisted(look, Against::All)
        }),
        resistance("resist.TYPE.nonmagical", "The same, against nonmagical hits", Against::Nonmagical, |look| {
            resisted(look, Against::Nonmagical)
        }),
        resistance(
            "resist.TYPE.nonsilvered",
            "The same, against nonmagical hits that are not silvered",
            Against::Nonsilvered,
            |look| resisted(look, Against::Nonsilvered),
        ),
        resistance(
            "resist.TYPE.nonadamantine",
            "The same, against nonmagical hits that are not adamantine",
            Against::Nonadamantine,
            |look| resisted(look, Against::Nonadamantine),
        ),
        resistance("resist.TYPE.magical", "The same, against magical hits", Against::Magical, |look| {
            resisted(look, Against::Magical)
        }),
        Field::new("reflect.TYPE", Form::Chance, "The share of that damage that it sends back", |look| {
            look.of::<Reflection>().share(Some(look.key()), look.defs()).spell()
        })
        .setter(|edit, text| {
            let (key, share) = (edit.key(), Option::<Chance>::read(text)?);
            edit.change(|reflection: &mut Reflection| _ = reflection.shares.insert(key, share.unwrap_or_default()))
        })
        .keyed(|look| look.of::<Reflection>().shares.keys().copied().collect()),
        Field::new("reflect.to", Form::Names, "Who takes what it reflects, instead of the source", |look| {
            let other = look.of::<Reflection>().to.and_then(|id| look.of_arena::<Roster>().entity(id));
            other.map(|other| read::<CreatureName>(look.world, other).to_string()).spell()
        })
        .setter(reflect_to),
        Field::new("invulnerable", Form::Flag, "All damage becomes 0", |look| {
            let is_set = look.of::<Status>().flags.contains(&flags::INVULNERABLE);
            look.modified(is_set, |_| has_flag(look, flags::INVULNERABLE)).spell()
        })
        .setter(|edit, text| {
            let on = Spelt::read(text)?;
            edit.change(|status: &mut Status| status.set_flag(flags::INVULNERABLE, on))
        }),
        plain!("dodge", Form::Chance, "The chance to dodge an attack or an action", Stats, dodge)
            .getter(|look| look.chance(Stat::Dodge, look.of::<Stats>().dodge).spell()),
        plain!("block.chance", Form::Chance, "The chance to block", Block, guard.chance)
            .getter(|look| look.chance(Stat::BlockChance, look.of::<Block>().guard.chance).spell()),
        plain!("block.reduction", Form::Chance, "The share that a block prevents", Block, guard.reduction)
            .getter(|look| look.chance(Stat::BlockReduction, look.of::<Block>().guard.reduction).spell()),
        plain!("block.cap", Form::AMOUNT, "The most that a block prevents; 0 is no cap", Block, guard.cap),
        plain!("block.angle", Form::Decimal(0, 360), "The whole arc that it blocks, about its facing", Block, angle),
        plain!("block.cost", Form::RATE, "Stamina for each point left after a block", Block, guard.cost),
        Field::new("block.wear.item", Form::Word, "The item that blocking needs and wears", |look| {
            look.of::<Block>().wear.map(|wear| wear.item).spell()
        })
        .setter(|edit, text| match Spelt::read(text)? {
            Some(item) => wear(edit, |wear| wear.item = item),
            None => edit.change(|block: &mut Block| block.wear = None),
        }),
        Field::new("block.wear.lasts", Form::Whole(1, MAX_AMOUNT), "How many blocks that item lasts", |look| {
            look.of::<Block>().wear.map(|wear| wear.lasts).spell()
        })
        .setter(|edit, text| {
            let lasts = Spelt::read(text)?;
            wear(edit, |wear| wear.lasts = lasts)
        }),
        plain!("defense.chance", Form::Chance, "The chance of the second layer", Defense, 0.chance)
            .getter(|look| look.chance(Stat::DefenseChance, look.of::<Defense>().0.chance).spell()),
        plain!("defense.reduction", Form::Chance, "The share that it prevents", Defense, 0.reduction)
            .getter(|look| look.chance(Stat::DefenseReduction, look.of::<Defense>().0.reduction).spell()),
        plain!("defense.cap", Form::AMOUNT, "The most that it prevents; 0 is no cap", Defense, 0.cap),
        plain!("defense.cost", Form::RATE, "Stamina for each point left after it", Defense, 0.cost),
        plain!("armor.reduction", Form::Chance, "The share that armor takes off", Armor, reduction)
            .getter(|look| look.chance(Stat::ArmorReduction, look.of::<Armor>().reduction).spell()),
        plain!("armor.flat", Form::AMOUNT, "What armor then takes off, once a hit", Armor, flat)
            .getter(|look| look.ratio(Stat::ArmorFlat, Ratio::whole(look.of::<Armor>().flat)).truncated().spell()),
        plain!("armor.types", Form::List, "The types or groups that armor covers; all when empty", Armor, types)
            .setter(|edit, text| {
                let types: Vec<Id> = Spelt::read(text)?;
                require_known("damage type", &types, edit.look().defs().types_and_groups())?;
                edit.change(|armor: &mut Armor| armor.types = types)
            }),
        plain!("last_stand.charges", Form::AMOUNT, "How many fatal hits it can still turn aside", LastStand, charges),
        plain!("last_stand.restore", Form::Chance, "The share of max HP that a last stand leaves", LastStand, restore),
        Field::new("regeneration", Form::AMOUNT, "HP regained at the start of each of its turns", |look| {
            look.of::<Stats>().regeneration.as_ref().map_or(0, |regeneration| regeneration.hp).spell()
        })
        .setter(|edit, text| {
            let hp = Option::read(text)?.filter(|hp| *hp > 0);
            edit.change(|stats: &mut Stats| {
                stats.regeneration = hp.map(|hp| crate::data::schema::Regeneration {
                    hp,
                    ..stats.regeneration.take().unwrap_or_default()
                });
            })
        }),
    ]
}

fn reflect_to(edit: &mut Edit, text: &str) -> Result<(), ParseError> {
    let roster = edit.look().of_arena::<Roster>();
    let numbered = || split_number(text).and_then(|(base, number)| roster.numbered(&fold(base), number, number).next());
    let to = roster.namesakes(&fold(text)).next().or_else(numbered).map(|key| key.2);
    if to.is_none() && !is_none(text) {
        return Err(ParseError(format!("nobody on the board is called '{text}'")));
    }
    edit.change(|reflection: &mut Reflection| reflection.to = to)
}

pub fn reactions() -> Vec<Field> {
    vec![
        plain!(
            "on_hit",
            Form::List,
            "Its hit handlers: camera_shake, flash, dissolve, knock_back, or a game's own",
            HitHandlers,
            names
        ),
        plain!("knock_back", Form::RATE, "How far knock_back throws it; 5 ft unless set", HitHandlers, knock_back),
        plain!(
            "death.lifespan",
            Form::Duration,
            "How long its body stays after the death animation; for good unless set",
            Remains,
            lifespan
        ),
        Field::new("death.animation", Form::Duration, "How long its death animation takes, or 'endless'", |look| {
            match look.of::<Remains>() {
                Remains { endless: true, .. } => "endless".into(),
                remains => remains.animation.spell(),
            }
        })
        .setter(|edit, text| {
            let endless = fold(text) == "endless";
            let animation = if endless { default() } else { Option::read(text)?.unwrap_or_default() };
            edit.change(|remains: &mut Remains| (remains.animation, remains.endless) = (animation, endless))
        }),
        plain!("death.time_limit", Form::Duration, "Cuts the death animation short", Remains, time_limit),
        plain!("door.rooms", Form::List, "The two rooms that it joins", Door, rooms).setter(|edit, text| {
            let rooms: Vec<Id> = Spelt::read(text)?;
            require_known("room", &rooms, edit.look().of_arena::<Encounter>().rooms.iter().map(|room| room.id))?;
            if !matches!(rooms.len(), 0 | 2) {
                return Err(ParseError("a door joins two rooms".into()));
            }
            edit.change(|door: &mut Door| door.rooms = rooms)
        }),
        plain!("door.key", Form::Word, "The item that opens it while flags.locked is set", Door, key),
    ]
}
