//! A fight with undo and saves, and the one gate that every request passes.

mod acting;
mod amend;
mod board;
mod campaign;
mod combat;
mod dice;
mod effects;
pub mod fields;
mod files;
mod gate;
mod health;
pub mod history;
mod log;
mod names;
mod placing;
mod play;
mod populate;
mod query;
mod recruit;
mod reload;
pub mod replay;
mod reply;
mod request;
pub mod save;
mod table;
#[cfg(test)]
mod tests;
mod tuning;
mod undo;

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use bevy::prelude::*;
pub use campaign::{Campaign, Kept, Shelf, Switch};
pub use reply::{Preview, Refusal, Reply};
pub use request::*;

use crate::{
    data::{
        load,
        lookup::{Libraries, Lookup},
        schema::Catalog,
    },
    dice::Roller,
    plugin::RulesPlugin,
    rules::{Audience, Blank, Board, DefaultArena, Encounter, Entry, Roster, read, with_board},
    session::history::{History, Ledger, Timeline},
    units::CreatureId,
    view::Viewer,
};

/// Adds a game's own plugins to each world that a session or a simulation builds.
pub(crate) type Setup = Arc<dyn Fn(&mut App) + Send + Sync>;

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
    world: World,
    arena: Entity,
    setup: Setup,
    ledger: Ledger,
    history: History,
    audience: Audience,
    revision: u64,
    /// What `save`, `load` and `include` are relative to; unset, the working folder.
    folder: Option<PathBuf>,
    /// Where parties and encounters are kept. A scene has none.
    pub(crate) campaign: Option<Arc<dyn Campaign>>,
    /// Set when another fight takes this one's place, until an autosave takes note of it.
    pub(crate) switch: Option<Switch>,
    gesture: undo::Gesture,
    /// Play that the ledger has not yet recorded.
    unrecorded: crate::units::Ticks,
    timeline: Timeline,
    /// The numbers changed since real-time play began, each with its undo step.
    tunings: Vec<(u64, Request)>,
    on_file: reload::OnFile,
    /// By undo step: what the files said before it reloaded one, so that a rewind applies the same edits again.
    before_reloads: BTreeMap<u64, reload::OnFile>,
    /// Each file that was opened or included, with those that it includes in turn.
    sources: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// Entries that no longer fit the log, until someone takes them to a file.
    old_log: Vec<Arc<Entry>>,
    /// What the request under way answers with, besides the words for its entries.
    answer: Reply,
    /// The fight before the request under way, if that has committed on its way. A refusal goes back to it.
    jump: Option<crate::session::history::Snapshot>,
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

    pub(crate) fn with_setup(seed: u64, setup: Setup) -> Self {
        let mut world = build_world(&setup);
        let arena = world.resource::<DefaultArena>().0;
        world.entity_mut(arena).insert(Roller::seeded(seed));
        Self {
            ledger: Ledger::new(&mut world, arena),
            world,
            arena,
            setup,
            history: default(),
            audience: Audience::Gm,
            revision: 0,
            folder: None,
            campaign: None,
            switch: None,
            gesture: default(),
            unrecorded: default(),
            timeline: default(),
            tunings: Vec::new(),
            on_file: default(),
            before_reloads: BTreeMap::new(),
            sources: BTreeMap::new(),
            old_log: Vec::new(),
            answer: default(),
            jump: None,
        }
    }

    /// A fight that goes on from a snapshot.
    pub(crate) fn resume(setup: Setup, libraries: Libraries, snapshot: &crate::session::history::Snapshot) -> Self {
        let mut session = Self::with_setup(0, setup);
        session.world.insert_resource(libraries);
        session.ledger.restore(&mut session.world, snapshot);
        session
    }

    /// Changes the world directly, as no undo step. It is for a session that has none yet.
    pub(crate) fn rig(&mut self, change: impl FnOnce(&mut World, Entity)) {
        change(&mut self.world, self.arena);
        self.world.resource_mut::<crate::rules::Agenda>().touch_anyone();
        self.ledger.commit(&mut self.world);
        // Its entries belong to no step that could be amended.
        self.history.next_serial += 1;
        self.revision += 1;
    }

    /// The world that holds the fight.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The entity of its [`Arena`](crate::Arena).
    pub fn arena(&self) -> Entity {
        self.arena
    }

    /// The entity of a creature. Undo can bring a creature back as another entity, so do not keep it.
    pub fn entity(&self, id: CreatureId) -> Option<Entity> {
        self.of_arena::<Roster>().entity(id)
    }

    pub(crate) fn title(&self) -> &str {
        &self.of_arena::<Encounter>().title
    }

    pub(crate) fn audience(&self) -> Audience {
        self.audience
    }

    /// Changes whenever the fight does.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }

    pub(crate) fn snapshot(&self) -> &crate::session::history::Snapshot {
        self.ledger.snapshot()
    }

    pub(crate) fn viewer_for(&self, audience: Audience) -> Viewer<'_> {
        Viewer { world: &self.world, arena: self.arena, audience }
    }

    pub(crate) fn viewer(&self) -> Viewer<'_> {
        self.viewer_for(self.audience)
    }

    pub(crate) fn set_folder(&mut self, folder: PathBuf) {
        self.folder = Some(folder);
    }

    /// Puts the user's own definitions between the encounter's and the built-in ones.
    pub(crate) fn set_user_library(&mut self, catalog: Arc<Catalog>) {
        self.world.insert_resource(Libraries(vec![catalog, load::builtin().clone()]));
        self.revision += 1;
    }

    /// Starts the dice anew, as no undo step.
    pub(crate) fn reseed(&mut self, seed: u64) {
        self.on_board(|board| board.dice.reseed(seed));
        self.ledger.commit(&mut self.world);
    }

    pub(crate) fn of_arena<T: Blank>(&self) -> &T {
        read(&self.world, self.arena)
    }

    pub(crate) fn defs(&self) -> Lookup<'_> {
        Lookup::of(&self.world, self.arena)
    }

    fn of<T: Blank>(&self, creature: Entity) -> &T {
        read(&self.world, creature)
    }

    /// Asks the rules something, such as whether an action can be used. It must change nothing.
    pub(crate) fn ask<T: Default>(&mut self, question: impl FnOnce(&Board) -> T) -> T {
        self.on_board(|board| question(board))
    }

    fn on_board<T: Default>(&mut self, work: impl FnOnce(&mut Board) -> T) -> T {
        with_board(&mut self.world, self.arena, work).unwrap_or_default()
    }
}

/// A world with the rules, a game's plugins and an empty default arena.
pub(crate) fn build_world(setup: &Setup) -> World {
    let mut app = App::new();
    app.add_plugins(RulesPlugin);
    // A game's plugin may well have states. `StatesPlugin` would clash with one that `setup` adds.
    bevy::state::state::setup_state_transitions_in_world(app.world_mut());
    setup(&mut app);
    app.finish();
    app.cleanup();
    std::mem::take(app.world_mut())
}
