//! A fight with undo and saves, and the one gate that every request passes.
//!
//! Each part imports only from those before it: `request`, `reply`, `campaign`, `handlers`, `replay`, `fields`,
//! `names`, `paths`, `history`, `save`, `log`, `tuning`, `files`, `setup`, `commands`, and then [`Session`] with
//! `gate` and `window`.

mod campaign;
mod commands;
pub mod fields;
mod files;
mod gate;
pub mod handlers;
pub mod history;
mod log;
mod names;
mod past;
pub mod paths;
mod progress;
pub mod replay;
mod reply;
pub mod request;
pub mod save;
mod setup;
#[cfg(test)]
mod tests;
mod tuning;
#[cfg(feature = "gui")]
mod window;

use std::sync::Arc;

use bevy::prelude::*;
pub use campaign::{Campaign, Kept, Shelf, Switch};
pub use log::log_since;
pub use reply::{Preview, Refusal, Reply};
pub use request::{
    Attack, AttackInput, Condition, Damage, Enlist, Input, Path, React, Recruits, Request, Setting, Source, Typing, Use,
};
pub use setup::{RulesPlugin, Setup, build_world};

use self::{
    commands::Context,
    files::Files,
    history::{Snapshot, Undo},
    log::Overflow,
    names::Names,
    reply::Done,
    tuning::Tuning,
};
use crate::{
    data::{
        load,
        lookup::{Libraries, Lookup},
        schema::Catalog,
    },
    dice::Roller,
    rules::{
        arena::{Encounter, Rules},
        creature::{Blank, Changes, DefaultArena, Roster},
        drive,
        journal::Audience,
    },
    units::CreatureId,
    view::Viewer,
};

/// One fight in a world of its own, driven by console commands. It needs no window, no `App` and no files.
///
/// ```
/// let mut session = skirmish::Session::seeded(1);
/// session.run("new Orc max_hp=15 resist.fire=resistant")?;
/// session.run("damage Orc 9 --type fire")?;
/// assert_eq!(session.run("get Orc.hp")?.to_string(), "11");
/// # Ok::<(), skirmish::Refusal>(())
/// ```
pub struct Session {
    context: Context,
    undo: Undo,
    tuning: Tuning,
    pub(crate) files: Files,
    overflow: Overflow,
    setup: Setup,
    revision: u64,
    /// Where parties and encounters are kept. A scene has none.
    pub(crate) campaign: Option<Arc<dyn Campaign>>,
}

impl std::fmt::Debug for Session {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let creatures = self.of_arena::<Roster>().members().len();
        formatter
            .debug_struct("Session")
            .field("title", &self.title())
            .field("creatures", &creatures)
            .finish_non_exhaustive()
    }
}

impl Default for Session {
    fn default() -> Self {
        Self::new()
    }
}

impl Session {
    /// An empty board, with a seed from the system.
    pub fn new() -> Self {
        Self::seeded(rand::random())
    }

    /// An empty board. The same seed and commands give the same fight on every machine.
    pub fn seeded(seed: u64) -> Self {
        Self::with_plugins(seed, |_| {})
    }

    /// An empty board in a world to which `setup` adds a game's own steps, fields and components.
    ///
    /// The app is built and never updated. Steps, modifiers, handlers, fields and libraries work, and so do resources
    /// that a plugin inserts as it is built. `Startup` and `Update` do not run, and no message is written.
    pub fn with_plugins(seed: u64, setup: impl Fn(&mut App) + Send + Sync + 'static) -> Self {
        Self::with_setup(seed, Arc::new(setup))
    }

    /// The fight in an encounter file or a save. A save keeps its dice and its undo steps.
    ///
    /// For a fight with your own plugins, run `load FILE` in a session made [`with_plugins`](Self::with_plugins).
    ///
    /// # Errors
    ///
    /// If the file cannot be read or has a mistake, which comes with its line and column.
    pub fn open(path: impl AsRef<std::path::Path>) -> Result<Self, Refusal> {
        let mut session = Self::new();
        session.open_file(path.as_ref())?;
        Ok(session)
    }

    pub(crate) fn with_setup(seed: u64, setup: Setup) -> Self {
        let mut world = build_world(&setup);
        let arena = world.resource::<DefaultArena>().0;
        world.entity_mut(arena).insert(Roller::seeded(seed));
        Self::around(world, arena, setup)
    }

    /// Lends a game's world to a session that lasts for one piece of work.
    pub(crate) fn borrow<T>(world: &mut World, arena: Entity, work: impl FnOnce(&mut Self) -> T) -> T {
        crate::rules::creature::equip(world, arena);
        drive::notice_changes(world);
        let mut session = Self::around(std::mem::take(world), arena, Arc::new(|_| {}));
        let result = work(&mut session);
        *world = session.context.world;
        world.resource_mut::<Changes>().touched = None;
        result
    }

    fn around(mut world: World, arena: Entity, setup: Setup) -> Self {
        Self {
            undo: Undo::new(&mut world, arena),
            context: Context { world, arena, audience: Audience::Gm, reply: default(), went_on_to: 0 },
            tuning: default(),
            files: default(),
            overflow: default(),
            setup,
            revision: 0,
            campaign: None,
        }
    }

    /// A fight that goes on from a snapshot.
    pub(crate) fn resume(setup: Setup, libraries: Libraries, snapshot: &Snapshot) -> Self {
        let mut session = Self::with_setup(0, setup);
        session.context.world.insert_resource(libraries);
        session.undo.ledger.restore(&mut session.context.world, snapshot);
        drive::refresh(&mut session.context.world);
        session
    }

    /// Opens a file in a session that is still empty, which keeps its seed, library and `rules.auto_place`.
    pub(crate) fn open_file(&mut self, path: &std::path::Path) -> Done {
        self.open_text(&load::read_text(path)?, path)
    }

    pub(crate) fn open_text(&mut self, text: &str, path: &std::path::Path) -> Done {
        let Self { context, undo, files, .. } = self;
        undo.commit_deferred(&mut context.world);
        if let Some(history) = commands::files::replace_fight(context, undo, files, text, path)? {
            undo.history = history;
        }
        drive::refresh(&mut context.world);
        self.revision += 1;
        Ok(())
    }

    /// Changes the world directly, as no undo step. It is for a session that has none yet.
    pub(crate) fn rig(&mut self, change: impl FnOnce(&mut World, Entity)) {
        let Context { world, arena, .. } = &mut self.context;
        change(world, *arena);
        world.resource_mut::<Changes>().touch_anyone();
        drive::notice_changes(world);
        self.undo.commit(world);
        // Its entries belong to no step that could be amended.
        self.undo.history.next_serial += 1;
        self.revision += 1;
    }

    /// Starts the dice anew, as no undo step.
    pub(crate) fn reseed(&mut self, seed: u64) {
        self.context.dice().reseed(seed);
        self.undo.commit(&mut self.context.world);
    }

    /// Turns `rules.auto_place` on, as no undo step.
    pub(crate) fn place_automatically(&mut self) {
        let rules = Rules { auto_place: true, ..self.of_arena::<Rules>().clone() };
        self.context.world.entity_mut(self.context.arena).insert(rules);
        self.undo.commit(&mut self.context.world);
    }

    /// Makes `ask` the reaction rule of this fight and of each encounter that it opens, as no undo step.
    pub(crate) fn offer_reactions(&mut self) {
        let reactions = crate::rules::arena::ReactionRule::Ask;
        self.files.usual_reactions = Some(reactions);
        let rules = Rules { reactions, ..self.of_arena::<Rules>().clone() };
        self.context.world.entity_mut(self.context.arena).insert(rules);
        drive::refresh(&mut self.context.world);
        self.undo.commit(&mut self.context.world);
    }

    /// Puts the user's own definitions between the encounter's and the built-in ones.
    pub(crate) fn set_user_library(&mut self, catalog: Arc<Catalog>) {
        self.context.world.insert_resource(Libraries(vec![catalog, load::builtin().clone()]));
        drive::refresh(&mut self.context.world);
        self.revision += 1;
    }

    /// The world that holds the fight.
    pub fn world(&self) -> &World {
        &self.context.world
    }

    /// The entity of its [`Arena`](crate::Arena).
    pub fn arena(&self) -> Entity {
        self.context.arena
    }

    /// The entity of a creature. Undo can bring a creature back as another entity, so do not keep it.
    pub fn entity(&self, id: CreatureId) -> Option<Entity> {
        self.of_arena::<Roster>().entity(id)
    }

    /// The entity of the creature with this name, as the console finds it. Do not keep it past an undo.
    ///
    /// # Errors
    ///
    /// If the name is unknown or ambiguous.
    pub fn entity_named(&self, name: &str) -> Result<Entity, Refusal> {
        self.names().creature(self.names().find(name)?)
    }

    pub(crate) fn title(&self) -> &str {
        &self.of_arena::<Encounter>().title
    }

    /// Changes whenever the fight does.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }

    /// The fight at the last commit. In the middle of a gesture, ask [`Undo::snapshot`] instead.
    pub(crate) fn snapshot(&self) -> &Snapshot {
        self.undo.ledger.snapshot()
    }

    pub(crate) fn undo(&self) -> &Undo {
        &self.undo
    }

    pub(crate) fn of_arena<T: Blank>(&self) -> &T {
        self.context.of_arena()
    }

    pub(crate) fn defs(&self) -> Lookup<'_> {
        self.context.defs()
    }

    pub(crate) fn names(&self) -> Names<'_> {
        self.context.names()
    }

    pub(crate) fn viewer(&self) -> Viewer<'_> {
        self.context.viewer()
    }

    pub(crate) fn viewer_for(&self, audience: Audience) -> Viewer<'_> {
        Viewer { audience, ..self.viewer() }
    }

    /// The whole fight as a save, with its log and its last undo steps.
    pub(crate) fn save_text(&self) -> String {
        save::fight_text(self.world(), &self.undo)
    }

    /// The entries that no longer fit the log, as the game master's text.
    pub(crate) fn take_old_log(&mut self) -> Option<String> {
        self.overflow.take_text(Viewer { audience: Audience::Gm, ..self.context.viewer() })
    }
}
