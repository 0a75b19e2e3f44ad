//! The one table of field paths, which serves `new`, `add`, `set`, `get`, `expect`, files, sweeps and panels.

mod access;
mod actions;
mod arena;
mod creature;
mod defence;
mod effects;
mod form;
mod ground;
mod outfit;
#[cfg(test)]
mod reference;
mod state;
mod tactics;
mod timing;

use std::sync::{Arc, LazyLock};

use bevy::prelude::*;

use crate::{
    data::{
        lookup::Lookup,
        schema::{Ability, SkillName, Stat},
    },
    rules::{
        agenda::{Resolution, TurnTask},
        arrival::{FieldSetter, ROOTS},
        creature::{Membership, Roster, Status, read},
        drive,
    },
    units::{Id, ParseError, fold, unknown},
};

pub use access::{Edit, Look};
pub use form::{Form, split_list};
pub use state::boosted;

pub type Getter = Arc<dyn Fn(&Look) -> String + Send + Sync>;
pub type Setter = Arc<dyn Fn(&mut Edit, &str) -> Result<(), ParseError> + Send + Sync>;

/// Installs the table, and lets stat blocks set what it holds.
pub fn plugin(app: &mut App) {
    app.init_resource::<Fields>().insert_resource(FieldSetter(outfit::set_stated_fields));
}

/// Whether a path that starts with this word belongs to no creature.
pub fn is_root(word: &str) -> bool {
    ROOTS.contains(&fold(word).as_str())
}

#[derive(Clone)]
pub struct Field {
    /// Its path. A word in capitals stands for a key: `resist.TYPE`.
    pub pattern: &'static str,
    /// The heading that it is listed under.
    pub area: &'static str,
    pub form: Form,
    pub help: &'static str,
    /// It is how the fight stands, not a number of its design, so rewinding and reloading leave it alone.
    pub is_state: bool,
    /// Players can see it on a visible NPC.
    pub is_public: bool,
    get: Getter,
    set: Option<Setter>,
    /// The keys in use, for a pattern that has one.
    keys: Arc<dyn Fn(&Look) -> Vec<Id> + Send + Sync>,
}

impl Field {
    pub fn new(
        pattern: &'static str,
        form: Form,
        help: &'static str,
        get: impl Fn(&Look) -> String + Send + Sync + 'static,
    ) -> Self {
        Self {
            pattern,
            area: "Other",
            form,
            help,
            is_state: false,
            is_public: false,
            get: Arc::new(get),
            set: None,
            keys: Arc::new(|_| Vec::new()),
        }
    }

    pub fn setter(self, set: impl Fn(&mut Edit, &str) -> Result<(), ParseError> + Send + Sync + 'static) -> Self {
        Self { set: Some(Arc::new(set)), ..self }
    }

    fn getter(self, get: impl Fn(&Look) -> String + Send + Sync + 'static) -> Self {
        Self { get: Arc::new(get), ..self }
    }

    fn keyed(self, keys: impl Fn(&Look) -> Vec<Id> + Send + Sync + 'static) -> Self {
        Self { keys: Arc::new(keys), ..self }
    }

    fn state(self) -> Self {
        Self { is_state: true, ..self }
    }

    fn public(self) -> Self {
        Self { is_public: true, ..self }
    }

    pub fn is_writable(&self) -> bool {
        self.set.is_some()
    }

    /// Whether its path starts with `rules.`, `encounter.` or `actions.` instead of a creature's name.
    pub fn is_of_arena(&self) -> bool {
        self.pattern.split_once('.').is_some_and(|(root, _)| ROOTS.contains(&root))
    }

    /// The keys that `path` gives it, if the path is of its pattern.
    fn matches<'a>(&self, path: &'a str) -> Option<Vec<(&'static str, &'a str)>> {
        let (mut parts, mut keys) = (path.split('.'), Vec::new());
        for expected in self.pattern.split('.') {
            match parts.next()? {
                part if is_placeholder(expected) => keys.push((expected, part)),
                part if part == expected => {}
                _ => return None,
            }
        }
        parts.next().is_none().then_some(keys)
    }
}

fn is_placeholder(part: &str) -> bool {
    part.starts_with(|c: char| c.is_ascii_uppercase())
}

/// Every field, in the order in which a set of pairs is applied. Other crates add theirs at the end.
#[derive(Resource, Clone)]
pub struct Fields(pub Arc<Vec<Field>>);

impl Default for Fields {
    fn default() -> Self {
        static BUILT_IN: LazyLock<Arc<Vec<Field>>> = LazyLock::new(|| {
            let areas = [
                ("Identity", creature::identity()),
                ("Statistics", creature::statistics()),
                ("Offence", creature::offence()),
                ("Health", state::health()),
                ("Defence", defence::defence()),
                ("Pools", state::pools()),
                ("State", state::state()),
                ("Height and senses", ground::of_creatures()),
                ("Reactions", defence::reactions()),
                ("Class", vec![outfit::class()]),
                ("Action combat", timing::of_creatures()),
                ("Tactics", tactics::of_creatures()),
                ("Own actions", actions::of_stat_blocks()),
                ("Actions", actions::of_libraries()),
                ("Effects", effects::of_libraries()),
                ("Encounter", arena::encounter()),
                ("Rules", arena::rules()),
                ("Battlefield", ground::of_arenas()),
                ("Autopilot", tactics::of_arenas()),
            ];
            Arc::new(
                areas
                    .into_iter()
                    .flat_map(|(area, fields)| fields.into_iter().map(move |field| Field { area, ..field }))
                    .collect(),
            )
        });
        Self(BUILT_IN.clone())
    }
}

/// A path that has been looked up.
#[derive(Clone)]
pub struct Found {
    table: Fields,
    index: usize,
    keys: [Id; 2],
}

/// One field of one subject, as a panel lists it.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    pub path: String,
    pub area: &'static str,
    pub form: Form,
    pub help: &'static str,
    /// The base value, which is what `set` writes.
    pub value: String,
    /// With effects applied.
    pub effective: String,
    pub is_writable: bool,
    pub is_state: bool,
}

/// Looks up a creature's field, such as `block.chance`, or with `of_arena` a whole path such as `rules.ties`.
pub fn find(world: &World, arena: Entity, path: &str, of_arena: bool) -> Result<Found, ParseError> {
    let table = world.resource::<Fields>().clone();
    let folded = path.split('.').map(|part| fold(part.trim_matches('"'))).collect::<Vec<_>>().join(".");
    let fields = || table.0.iter().enumerate().filter(|(_, field)| field.is_of_arena() == of_arena);
    let matching = fields().filter_map(|(index, field)| Some((index, field.matches(&folded)?)));
    let Some((index, named)) = matching.min_by_key(|(_, keys)| keys.len()) else {
        return Err(unknown("field", path, fields().map(|(_, field)| field.pattern)));
    };
    let mut keys = [Id::default(); 2];
    for (key, (placeholder, typed)) in keys.iter_mut().zip(named) {
        *key = typed.parse()?;
        if let Some((what, known)) =
            known_keys(world, arena, placeholder, *key).filter(|(_, known)| !known.contains(key))
        {
            return Err(unknown(what, typed, known));
        }
    }
    Ok(Found { table, index, keys })
}

/// What a placeholder stands for and all that it may be, unless it may be anything. `typed` is a guess to try first.
pub fn known_keys(world: &World, arena: Entity, placeholder: &str, typed: Id) -> Option<(&'static str, Vec<Id>)> {
    let defs = Lookup::of(world, arena);
    Some(match placeholder {
        "TYPE" => ("damage type", defs.types_and_groups().into_iter().collect()),
        "SKILL" => ("skill", SkillName::WORDS.iter().map(|word| Id::new(word)).collect()),
        "ABILITY" => ("ability", Ability::WORDS.iter().map(|word| Id::new(word)).collect()),
        "ACTION" if defs.get(|all| &all.actions, typed).is_some() && typed != Id::default() => ("action", vec![typed]),
        "ACTION" => ("action", defs.all(|all| &all.actions).into_keys().collect()),
        "EFFECT" => {
            // The game master's own tags are effects that no library holds.
            let bearers = read::<Roster>(world, arena).entities().map(|who| read::<Status>(world, who));
            let tags = bearers.flat_map(|status| status.effects.iter().map(|effect| effect.def.id));
            ("effect", defs.all(|all| &all.effects).into_keys().chain(tags).collect())
        }
        "STAT" => ("statistic", Stat::WORDS.iter().map(|word| Id::new(word)).collect()),
        "LEVEL" => ("slot level", ["1", "2", "3", "4", "5", "6", "7", "8", "9"].map(Id::new).into()),
        _ => return None,
    })
}

impl Found {
    pub fn field(&self) -> &Field {
        &self.table.0[self.index]
    }

    /// The value with effects applied. For a field of the arena, `subject` is the arena.
    pub fn get(&self, world: &World, arena: Entity, subject: Entity) -> String {
        (self.field().get)(&Look { world, arena, subject, keys: self.keys, base: false })
    }

    /// The value that `set` would have to be given to change nothing.
    pub fn get_base(&self, world: &World, arena: Entity, subject: Entity) -> String {
        (self.field().get)(&Look { world, arena, subject, keys: self.keys, base: true })
    }

    pub fn listing(&self, world: &World, arena: Entity, subject: Entity) -> Listing {
        let field = self.field();
        Listing {
            path: self.path(),
            area: field.area,
            form: field.form,
            help: field.help,
            value: self.get_base(world, arena, subject),
            effective: self.get(world, arena, subject),
            is_writable: field.is_writable(),
            is_state: field.is_state,
        }
    }

    /// Whether it could be set to `value`, as far as can be told with no creature.
    pub fn check(&self, value: &str) -> Result<(), ParseError> {
        let field = self.field();
        if !field.is_writable() {
            return Err(ParseError(format!("'{}' can be read but not set", field.pattern)));
        }
        field.form.check(value.trim()).map_err(|error| self.blame(&error))
    }

    fn blame(&self, error: &ParseError) -> ParseError {
        ParseError(format!("{}: {error}", self.path()))
    }

    /// Writes the base value. What that sets off waits for [`crate::rules::drive::settle`].
    pub fn set(&self, world: &mut World, arena: Entity, subject: Entity, value: &str) -> Result<(), ParseError> {
        self.check(value)?;
        let Some(set) = &self.field().set else { return Ok(()) };
        set(&mut Edit { world, arena, subject, keys: self.keys }, value.trim()).map_err(|error| self.blame(&error))
    }

    /// The path, spelt as the table spells it.
    pub fn path(&self) -> String {
        spell(self.field().pattern, &self.keys)
    }
}

fn spell(pattern: &'static str, keys: &[Id]) -> String {
    let mut keys = keys.iter();
    let parts = pattern
        .split('.')
        .map(|part| if is_placeholder(part) { keys.next().map_or(part, |key| key.as_str()) } else { part });
    parts.collect::<Vec<_>>().join(".")
}

/// Applies pairs to a creature or the arena, whatever their order; `hp` alone also sets `max_hp`.
/// A mistake comes with the index of its pair.
pub fn set_all<'a>(
    world: &mut World,
    arena: Entity,
    subject: Entity,
    pairs: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> Result<(), (usize, ParseError)> {
    let mut found = Vec::new();
    for (index, (path, value)) in pairs.into_iter().enumerate() {
        found.push((index, find(world, arena, path, subject == arena).map_err(|error| (index, error))?, value));
    }
    let named = |pattern: &str| found.iter().find(|(_, field, _)| field.field().pattern == pattern);
    if let Some(&(index, _, value)) = named("hp").filter(|_| named("max_hp").is_none()) {
        found.push((index, find(world, arena, "max_hp", false).map_err(|error| (index, error))?, value));
    }
    found.sort_by_key(|(_, field, _)| (outfit::overrules_a_class(field.field().pattern), field.index));
    found
        .iter()
        .try_for_each(|(index, field, value)| field.set(world, arena, subject, value).map_err(|error| (*index, error)))
}

/// Queues the consequences of changed fields: cancelled preparations, and the order where ties hang on them.
pub fn review(world: &mut World, arena: Entity, subjects: &[Entity], reseat: bool) {
    for who in subjects {
        if let Some(id) = world.get::<Membership>(*who).map(Membership::id) {
            drive::submit(world, arena, Resolution::Review(id));
        }
    }
    if reseat {
        drive::submit(world, arena, TurnTask::Reseat);
    }
}

/// Every field of a creature, or of the arena. A keyed one is listed for each key in use.
pub fn list(world: &World, arena: Entity, subject: Entity) -> Vec<Listing> {
    let look = |keys: [Id; 2], base: bool| Look { world, arena, subject, keys, base };
    let (mut listings, table) = (Vec::new(), world.resource::<Fields>());
    for (index, field) in table.0.iter().enumerate().filter(|(_, field)| field.is_of_arena() == (subject == arena)) {
        let placeholders = field.pattern.split('.').filter(|part| is_placeholder(part)).count();
        let in_use = if placeholders == 0 { vec![Id::default()] } else { (field.keys)(&look(default(), true)) };
        // A pattern with two keys lists them in pairs.
        for keys in in_use.chunks(placeholders.max(1)).map(|keys| [keys[0], keys[keys.len() - 1]]) {
            listings.push(Found { table: table.clone(), index, keys }.listing(world, arena, subject));
        }
    }
    listings
}
