//! What the types alone cannot refuse: unknown ids, and numbers that make no sense.

mod action;
mod creature;
mod effect;
mod expression;
mod feature;
mod modifier;
mod outcome;
#[cfg(test)]
mod tests;
mod timing;

use std::{collections::BTreeMap, fmt, ops::RangeInclusive, sync::Arc};

use super::{
    bestiary, builtin,
    document::Document,
    fault::{Fault, Step},
};
use crate::{
    data::{
        load::{built_in_creature, revised_namesake},
        lookup::EVERY_TYPE,
        schema::{Catalog, CreatureDef, Expr, RoomDef, Stages, THAT_TYPE, Word},
    },
    units::{Amount, Feet, Id, MAX_AMOUNT, MAX_CREATURES, MAX_NAME, MAX_STATISTIC, Ratio, thousands, unknown},
};

const STATISTIC: RangeInclusive<i64> = -MAX_STATISTIC..=MAX_STATISTIC;
const COUNT: RangeInclusive<i64> = 0..=MAX_STATISTIC;
const AMOUNT: RangeInclusive<i64> = 0..=MAX_AMOUNT;

type Checked = Result<(), Fault>;

fn require(holds: bool, cause: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(Fault { path: Vec::new(), culprit: None, cause: cause() }) }
}

trait Within {
    /// Says which part of the enclosing value the fault is in.
    fn at(self, step: impl Into<Step>) -> Self;
    fn blaming(self, word: impl fmt::Display) -> Self;
}

impl Within for Checked {
    fn at(mut self, step: impl Into<Step>) -> Self {
        if let Err(fault) = &mut self {
            fault.path.insert(0, step.into());
        }
        self
    }

    fn blaming(self, word: impl fmt::Display) -> Self {
        self.map_err(|fault| Fault { culprit: Some(word.to_string()), ..fault })
    }
}

fn each<T>(items: &[T], check: impl Fn(&T) -> Checked) -> Checked {
    items.iter().enumerate().try_for_each(|(index, item)| check(item).at(index))
}

fn each_entry<T>(map: &BTreeMap<Id, T>, check: impl Fn(Id, &T) -> Checked) -> Checked {
    map.iter().try_for_each(|(id, value)| check(*id, value).at(id.as_str()))
}

/// Checks the number of the field `name`, if it is set.
fn number<N: Into<i64>>(name: &'static str, value: Option<N>, range: RangeInclusive<i64>) -> Checked {
    let Some(value) = value.map(Into::into) else { return Ok(()) };
    require(range.contains(&value), || match (*range.start(), *range.end()) {
        (0, _) if value < 0 => format!("{name} cannot be negative, as {value} is"),
        (least, _) if value < least => format!("{name} must be at least {}, not {value}", thousands(least)),
        (_, most) => format!("{name} {value} is past the limit of {}", thousands(most)),
    })
    .at(name)
}

fn amount(name: &'static str, value: Amount) -> Checked {
    number(name, Some(value), AMOUNT)
}

fn distance(name: &'static str, value: Option<Feet>) -> Checked {
    require(value.is_none_or(|feet| feet >= Feet::ZERO), || format!("{name} cannot be negative")).at(name)
}

fn ranges(range: Option<Feet>, long_range: Option<Feet>) -> Checked {
    distance("range", range)?;
    let beyond = long_range.is_none_or(|long| range.is_some_and(|range| long >= range));
    require(beyond, || "long_range needs a range, and cannot be shorter than it".into()).at("long_range")
}

fn name(text: &str) -> Checked {
    require(text.chars().count() <= MAX_NAME, || "a name is past the limit of 256 characters".into())
        .and(require(!text.contains(char::is_control), || "a name cannot hold control characters".into()))
        .at("name")
}

fn one_of(what: &str, id: Id, known: impl Iterator<Item = Id> + Clone) -> Checked {
    require(known.clone().any(|candidate| candidate == id), || unknown(what, id.as_str(), known).0).blaming(id)
}

type Table<T> = BTreeMap<Id, Arc<T>>;

/// Where outcomes and rules stand, which decides what they can do.
#[derive(Clone, Copy, Default)]
struct Setting<'a> {
    /// The stages of the events that they answer.
    stages: Stages,
    is_in_effect: bool,
    /// They are an action's or a zone's, which no creature has for its own.
    is_passing: bool,
    /// The creature in whose stat block they are.
    owner: Option<&'a CreatureDef>,
}

/// Everything that an id may name. Earlier catalogs win.
struct Scope<'a> {
    catalogs: Vec<&'a Catalog>,
    rooms: &'a [RoomDef],
}

impl<'a> Scope<'a> {
    fn new(known: &[&'a Catalog], rooms: &'a [RoomDef]) -> Self {
        Self { catalogs: known.iter().copied().chain([&**builtin()]).collect(), rooms }
    }

    fn get<T>(&self, table: fn(&Catalog) -> &Table<T>, id: Id) -> Option<&'a Arc<T>> {
        self.catalogs.iter().find_map(|catalog| table(catalog).get(&id))
    }

    fn ids<T: 'a>(&self, table: fn(&Catalog) -> &Table<T>) -> impl Iterator<Item = Id> + Clone {
        self.catalogs.iter().flat_map(move |catalog| table(catalog).keys().copied())
    }

    fn defined<T: 'a>(&self, what: &str, table: fn(&Catalog) -> &Table<T>, id: Id) -> Checked {
        if self.get(table, id).is_some() { Ok(()) } else { one_of(what, id, self.ids(table)) }
    }

    fn added(&self, kind: Word, id: Id) -> Checked {
        let words = self.catalogs.iter().flat_map(|catalog| catalog.added(kind));
        let what = if kind == Word::Outcome { "custom outcome" } else { "custom event" };
        one_of(what, id, words).map_err(|fault| Fault {
            cause: format!("{} Only a game that has added it can use it.", fault.cause),
            ..fault
        })
    }

    fn action_id(&self, id: &Id) -> Checked {
        self.defined("action", |catalog| &catalog.actions, *id)
    }

    fn effect_id(&self, id: &Id) -> Checked {
        self.defined("effect", |catalog| &catalog.effects, *id)
    }

    fn feature_id(&self, id: &Id) -> Checked {
        self.defined("feature", |catalog| &catalog.features, *id)
    }

    fn types(&self) -> impl Iterator<Item = Id> + Clone {
        self.catalogs.iter().flat_map(|catalog| catalog.types.iter().copied())
    }

    fn damage_type(&self, id: &Id) -> Checked {
        one_of("damage type", *id, self.types())
    }

    fn types_and_groups(&self) -> impl Iterator<Item = Id> + Clone {
        let groups = self.catalogs.iter().flat_map(|catalog| catalog.groups.keys().copied());
        self.types().chain(groups).chain([EVERY_TYPE])
    }

    fn type_or_group(&self, id: &Id) -> Checked {
        one_of("damage type or group", *id, self.types_and_groups())
    }

    /// Where the rules read `that_type` too.
    fn type_or_that_type(&self, id: &Id) -> Checked {
        if *id == THAT_TYPE { Ok(()) } else { self.type_or_group(id) }
    }

    fn creature_id(&self, id: &Id) -> Checked {
        if self.get(|catalog| &catalog.bestiary, *id).is_some() || built_in_creature(*id).is_some() {
            return Ok(());
        }
        if let Some(revised) = revised_namesake(*id) {
            return require(false, || {
                format!("Unknown creature '{id}'. In a file, that of SRD 5.2 is '{}'.", revised.id)
            })
            .blaming(*id);
        }
        one_of("creature", *id, self.ids(|catalog| &catalog.bestiary).chain(bestiary().keys().copied()))
    }

    fn catalog(&self, catalog: &Catalog) -> Checked {
        let unreserved = |id: Id| {
            require(id != EVERY_TYPE && id != THAT_TYPE && id.as_str() != "none", || {
                format!("'{id}' has a meaning of its own; use another name")
            })
        };
        each(&catalog.types, |id| unreserved(*id)).at("types")?;
        each_entry(&catalog.groups, |id, members| {
            unreserved(id)?;
            require(self.types().all(|name| name != id), || {
                format!("'{id}' is a damage type, and cannot be a group too")
            })?;
            each(members, |member| self.damage_type(member))
        })
        .at("groups")?;
        each_entry(&catalog.weapons, |_, weapon| {
            name(&weapon.name)?;
            weapon.damage_type.iter().try_for_each(|id| self.damage_type(id)).at("type")?;
            each(&weapon.properties, |id| self.feature_id(id)).at("properties")?;
            ranges(weapon.range.or(Some(Feet::SQUARE)), weapon.long_range)
        })
        .at("weapons")?;
        each_entry(&catalog.actions, |_, action| self.action(action, None)).at("actions")?;
        each_entry(&catalog.effects, |_, effect| self.effect(effect)).at("effects")?;
        each_entry(&catalog.features, |_, feature| self.feature(feature, None)).at("features")?;
        each_entry(&catalog.flags, |_, rules| self.rules_of_flag(rules)).at("flags")?;
        each_entry(&catalog.classes, |_, class| self.class(class)).at("classes")?;
        each_entry(&catalog.bestiary, |_, creature| self.creature(creature)).at("bestiary")?;
        each_entry(&catalog.tactics, |_, tactics| self.tactics(tactics)).at("tactics")
    }
}

/// `known` must hold the document's own catalog, and `rooms` its own rooms.
pub(super) fn check_document(document: &Document, rooms: &[RoomDef], known: &[&Catalog]) -> Checked {
    let scope = Scope::new(known, rooms);
    scope.catalog(&document.catalog)?;
    for room in &document.rooms {
        check_room(room).at(room.id.as_str()).at("rooms")?;
    }
    each(&document.creatures, |placement| {
        placement.from.iter().try_for_each(|id| scope.creature_id(id)).at("from")?;
        number("count", Some(placement.count), 1..=MAX_CREATURES as i64)?;
        each(&placement.effects, |id| scope.effect_id(id)).at("effects")
    })
    .at("creatures")
}

/// Where [`check_document`] stops at the first, this has one for each definition that is at fault.
#[cfg(feature = "cli")]
pub fn all_faults(document: &Document, rooms: &[RoomDef], known: &[&Catalog]) -> Vec<Fault> {
    let (scope, mut faults) = (Scope::new(known, rooms), Vec::new());
    macro_rules! each_alone {
        ($($table:ident),*) => {$(
            for (id, entry) in &document.catalog.$table {
                faults.extend(scope.catalog(&Catalog { $table: [(*id, entry.clone())].into(), ..Catalog::default() }).err());
            }
        )*};
    }
    each_alone!(actions, effects, features, flags, weapons, bestiary, classes, tactics);
    faults.extend(check_document(document, rooms, known).err());
    faults
}

fn check_room(room: &RoomDef) -> Checked {
    name(&room.name)?;
    let has_floor = room.from.x != room.to.x && room.from.y != room.to.y;
    require(has_floor, || "a room needs two opposite corners, as in from: (0, 0), to: (30, 20)".into())?;
    require(room.terrain.is_none_or(|times| times > Ratio::ZERO), || "terrain must be above 0".into()).at("terrain")
}

/// Checks a creature that came from no file. The error names the field: `actions.2.range: ...`.
pub fn check_creature(creature: &CreatureDef, known: &[&Catalog]) -> Result<(), String> {
    Scope::new(known, &[]).creature(creature).map_err(|fault| {
        let path: Vec<_> = fault.path.iter().map(Step::to_string).collect();
        format!("{}: {}", path.join("."), fault.cause)
    })
}

/// A test that is typed by itself.
pub fn check_test(test: &Expr, known: &[&Catalog]) -> Result<(), String> {
    Scope::new(known, &[]).expression(test).map_err(|fault| fault.cause)
}
