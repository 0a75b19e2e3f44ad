//! The calls with which another crate extends the rules.

use std::{any::TypeId, fmt::Display, path::Path, str::FromStr, sync::Arc};

use bevy::{
    ecs::{component::Mutable, system::ScheduleSystem},
    prelude::*,
};

use crate::{
    data::{
        load::{self, FileError},
        lookup::Libraries,
        schema::{Catalog, Word},
    },
    rules::{
        custom::{self, ConditionSet, CustomOutcome, Customs},
        damage::{self, Hit, Step, Wave},
        modifiers::{self, Derive},
        registry::{Persistent, Registry},
    },
    session::{
        RulesPlugin,
        fields::{Field, Fields, Form},
        handlers::{Handlers, HitLanded},
    },
    units::{Id, ParseError},
};

/// Extends the rules.
pub trait SkirmishAppExt: sealed::Sealed {
    /// Adds a step to the pipeline, between `after` and the next built-in step. It reads [`ResMut<Wave>`](Wave).
    ///
    /// Steps that are added in one place run in the order of adding, so plugins need not know of each other.
    fn add_step<M>(&mut self, after: Step, step: impl IntoScheduleConfigs<ScheduleSystem, M>) -> &mut Self;

    /// Has undo, saves and simulations carry a component of a creature or an arena.
    ///
    /// Saves hold it under `key`, which must never change. Start it with your crate's name and a dot: no built-in
    /// key will ever hold a dot.
    ///
    /// # Panics
    ///
    /// If another component has that key.
    fn register_persistent<T: Persistent>(&mut self, key: &'static str) -> &mut Self;

    /// Adds a creature's field, for `new`, `set`, `get`, `expect`, files and sweeps.
    ///
    /// `path` is in lower case, such as `lifesteal.share`. Setting it gives the creature the component. It replaces
    /// any field that has the same path.
    ///
    /// # Panics
    ///
    /// If `T` has not been given to [`register_persistent`](Self::register_persistent), since undo would miss the field.
    fn add_field<T, V>(
        &mut self,
        path: &'static str,
        help: &'static str,
        get: fn(&T) -> V,
        set: fn(&mut T, V),
    ) -> &mut Self
    where
        T: Component<Mutability = Mutable> + Default,
        V: Display + FromStr<Err: Display> + 'static;

    /// Adds a global modifier, which sees all damage at [`Step::Veto`] and may cancel it.
    fn add_veto(&mut self, cancels: impl Fn(&World, &Hit) -> bool + Send + Sync + 'static) -> &mut Self;

    /// Adds a global modifier that sees all damage just after [`Step::Scale`], to [`Hit::scale`] or [`Hit::adjust`] it.
    /// A hit that it brings to 0 still causes a reaction.
    fn add_damage_modifier(&mut self, modify: impl Fn(&World, &mut Hit) + Send + Sync + 'static) -> &mut Self;

    /// Adds a handler that plays after each hit on a creature whose [`HitHandlers`](crate::HitHandlers) name it.
    /// Handlers are cosmetic: simulations do not run them, and none plays for a creature that is gone.
    fn add_hit_handler(
        &mut self,
        name: &str,
        handle: impl Fn(&mut World, &HitLanded) + Send + Sync + 'static,
    ) -> &mut Self;

    /// Adds an outcome, which files write as `Custom("name", "2 + me.level")`. Add it before the files that use it.
    ///
    /// It may change the persistent components of its user and its target. It runs in simulations too, so it must read
    /// nothing else that could differ between two runs, and it must despawn nobody.
    fn add_outcome(
        &mut self,
        name: &str,
        carry_out: impl Fn(&mut World, CustomOutcome) + Send + Sync + 'static,
    ) -> &mut Self;

    /// Adds a condition: a flag that a creature has for as long as its `T` passes the test.
    ///
    /// Files ask for it as for any flag, with `me has name`, and can give it rules under `flags`.
    fn add_condition<T: Component>(
        &mut self,
        name: &str,
        holds: impl Fn(&T) -> bool + Send + Sync + 'static,
    ) -> &mut Self;

    /// Adds an event for [`Direct::raise`](crate::Direct::raise), which files answer with
    /// `on: custom, when: "event is name"`. Add it before the files that use it.
    fn add_trigger_event(&mut self, name: &str) -> &mut Self;

    /// Adds the actions, effects and other definitions of a library file's text. `name` is what errors call it.
    fn add_library(&mut self, name: &str, text: &str) -> Result<&mut Self, FileError>;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for bevy::prelude::App {}
}

type Modifier = Arc<dyn Fn(&World, &mut Hit) + Send + Sync>;

/// The modifiers of one stage, in the order in which they were added.
#[derive(Resource, Clone, Default)]
struct Modifiers<const SCALING: bool>(Vec<Modifier>);

fn run_modifiers<const SCALING: bool>(world: &mut World) {
    let mut wave = std::mem::take(&mut *world.resource_mut::<Wave>());
    for modify in &world.resource::<Modifiers<SCALING>>().0 {
        // A final amount enters the pipeline after both stages.
        wave.hits_mut().filter(|hit| hit.enters_at <= Step::Veto).for_each(|hit| modify(world, hit));
    }
    *world.resource_mut::<Wave>() = wave;
}

fn add_modifier<const SCALING: bool>(app: &mut App, modifier: Modifier) -> &mut App {
    if !with_rules(app).world().contains_resource::<Modifiers<SCALING>>() {
        let after = if SCALING { Step::Scale } else { Step::Veto };
        app.init_resource::<Modifiers<SCALING>>().add_step(after, run_modifiers::<SCALING>);
    }
    app.world_mut().resource_mut::<Modifiers<SCALING>>().0.push(modifier);
    app
}

fn with_rules(app: &mut App) -> &mut App {
    if app.is_plugin_added::<RulesPlugin>() { app } else { app.add_plugins(RulesPlugin) }
}

fn add_word<'a>(app: &'a mut App, kind: Word, name: &str) -> &'a mut App {
    let word = Catalog { words: vec![(kind, Id::new(name))], ..default() };
    with_rules(app).world_mut().resource_mut::<Libraries>().0.insert(0, Arc::new(word));
    app
}

impl SkirmishAppExt for App {
    fn add_step<M>(&mut self, after: Step, step: impl IntoScheduleConfigs<ScheduleSystem, M>) -> &mut Self {
        damage::add_step(with_rules(self), after, step);
        self
    }

    fn register_persistent<T: Persistent>(&mut self, key: &'static str) -> &mut Self {
        with_rules(self).world_mut().resource_mut::<Registry>().enrol::<T>(key);
        self
    }

    fn add_field<T, V>(
        &mut self,
        path: &'static str,
        help: &'static str,
        get: fn(&T) -> V,
        set: fn(&mut T, V),
    ) -> &mut Self
    where
        T: Component<Mutability = Mutable> + Default,
        V: Display + FromStr<Err: Display> + 'static,
    {
        let slots = &with_rules(self).world().resource::<Registry>().slots;
        let is_persistent = slots.iter().any(|slot| slot.component == TypeId::of::<T>());
        assert!(is_persistent, "call register_persistent for the component of the field '{path}' before add_field");
        let field = Field::new(path, Form::Custom, help, move |look| {
            look.world.get::<T>(look.subject).map_or_else(|| get(&T::default()), get).to_string()
        });
        let field = field.setter(move |edit, text| {
            let value = text.parse::<V>().map_err(|error| ParseError(error.to_string()))?;
            edit.change(|own: &mut T| set(own, value))
        });
        let fields = Arc::make_mut(&mut self.world_mut().resource_mut::<Fields>().into_inner().0);
        fields.retain(|other| other.pattern != path);
        fields.push(field);
        self
    }

    fn add_veto(&mut self, cancels: impl Fn(&World, &Hit) -> bool + Send + Sync + 'static) -> &mut Self {
        let veto = move |world: &World, hit: &mut Hit| {
            if cancels(world, hit) {
                hit.cancel();
            }
        };
        add_modifier::<false>(self, Arc::new(veto))
    }

    fn add_damage_modifier(&mut self, modify: impl Fn(&World, &mut Hit) + Send + Sync + 'static) -> &mut Self {
        add_modifier::<true>(self, Arc::new(modify))
    }

    fn add_hit_handler(
        &mut self,
        name: &str,
        handle: impl Fn(&mut World, &HitLanded) + Send + Sync + 'static,
    ) -> &mut Self {
        self.world_mut().get_resource_or_init::<Handlers>().0.push((Id::new(name), Arc::new(handle)));
        self
    }

    fn add_outcome(
        &mut self,
        name: &str,
        carry_out: impl Fn(&mut World, CustomOutcome) + Send + Sync + 'static,
    ) -> &mut Self {
        add_word(self, Word::Outcome, name)
            .world_mut()
            .resource_mut::<Customs>()
            .outcomes
            .insert(Id::new(name), Arc::new(carry_out));
        self
    }

    fn add_condition<T: Component>(
        &mut self,
        name: &str,
        holds: impl Fn(&T) -> bool + Send + Sync + 'static,
    ) -> &mut Self {
        let mut customs = with_rules(self).world_mut().resource_mut::<Customs>();
        customs.conditions += 1;
        let (own, last) = (ConditionSet(customs.conditions), ConditionSet(customs.conditions - 1));
        let follow = custom::follow_condition(Id::new(name), holds);
        self.add_systems(Derive, follow.in_set(own).after(last).before(modifiers::derive))
    }

    fn add_trigger_event(&mut self, name: &str) -> &mut Self {
        add_word(self, Word::Event, name)
    }

    fn add_library(&mut self, name: &str, text: &str) -> Result<&mut Self, FileError> {
        let mut libraries = with_rules(self).world_mut().resource_mut::<Libraries>();
        let loaded =
            load::load_text(text, Path::new(name), &libraries.0.iter().map(|shelf| &**shelf).collect::<Vec<_>>())?;
        libraries.0.insert(0, Arc::new(loaded.catalog));
        Ok(self)
    }
}
