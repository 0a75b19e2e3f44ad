//! Requests that read and write files.

use std::{
    path::{Path as FilePath, PathBuf},
    sync::Arc,
};

use bevy::prelude::*;

use super::{
    Enlist, Path, Recruits, Refusal, Request, Session,
    board::gives_position,
    reply::{Done, refuse},
};
use crate::{
    defs::{Catalog, CreatureDef},
    dice::Roller,
    fields::{self, dress},
    history::{Change, LogTail, Snapshot, Step, Subject},
    library::{self, FileError, Loaded, Located, Placement},
    rules::{
        Activity, Agenda, Combatant, CreatureName, Definitions, Encounter, Health, Identity, Initiative, Intent,
        Lookup, Membership, Phase, Reflection, Roster, Rules, Status, Terms, TurnOrder, settle,
    },
    save::{self, Contents, Saved},
    units::{CreatureId, fold, unknown},
};

impl Session {
    /// The fight in an encounter file or a save. A save keeps its dice and its undo steps.
    pub fn open(path: &FilePath) -> Result<Self, Refusal> {
        let mut session = Self::new();
        session.open_file(path)?;
        Ok(session)
    }

    /// Opens a file in a session that is still empty, which keeps its seed, library and `rules.auto_place`.
    pub(crate) fn open_file(&mut self, path: &FilePath) -> Done {
        self.open_text(&library::read_text(path)?, path)
    }

    pub(crate) fn open_text(&mut self, text: &str, path: &FilePath) -> Done {
        if let Some(history) = self.replace_fight(text, path)? {
            self.history = history;
        }
        self.jump = None;
        self.revision += 1;
        Ok(())
    }

    /// Turns `rules.auto_place` on, as no undo step.
    pub(crate) fn place_automatically(&mut self) {
        let rules = Rules { auto_place: true, ..self.of_arena::<Rules>().clone() };
        self.world.entity_mut(self.arena).insert(rules);
        self.ledger.commit(&mut self.world);
    }

    /// Makes the board and the log what a file says, committed. Returns a save's undo steps.
    fn replace_fight(&mut self, text: &str, path: &FilePath) -> Result<Option<crate::history::History>, Refusal> {
        if library::is_save(text) {
            let Saved { snapshot, log, history } = save::read(text, path, self.ledger.slots())?;
            self.ledger.restore(&mut self.world, &snapshot);
            log.restore(self.journal_mut(), 0);
            self.sources.clear();
            return Ok(Some(history));
        }
        let loaded = self.read_definitions(text, path, false)?;
        let (auto_place, seed) = (self.of_arena::<Rules>().auto_place, self.of_arena::<Roller>().clone().draw());
        self.jump = Some(self.ledger.snapshot().clone());
        self.ledger.restore(
            &mut self.world,
            &Snapshot::from([(Subject::Arena, vec![None; self.ledger.slots().len()].into())]),
        );
        self.world.entity_mut(self.arena).insert((Rules { auto_place, ..default() }, Roller::seeded(seed)));
        self.on_file.clear();
        self.sources.clear();
        let log_from = self.journal().end();
        if let Err(error) = self.populate(&loaded) {
            self.take_back(log_from);
            return Err(error);
        }
        self.ledger.commit(&mut self.world);
        LogTail::default().restore(self.journal_mut(), 0);
        Ok(None)
    }

    /// The files to reload when they, or those listed with them, change.
    pub(crate) fn sources(&self) -> &std::collections::BTreeMap<PathBuf, Vec<PathBuf>> {
        &self.sources
    }

    /// Takes a file as the one that a saved fight came from, so that a reload applies only later edits.
    pub(crate) fn follow_file(&mut self, path: &FilePath) {
        let text = library::read_text(path).ok().filter(|text| !library::is_save(text));
        if let Some(loaded) = text.and_then(|text| self.read_definitions(&text, path, true).ok()) {
            self.remember_file(&loaded);
        }
    }

    fn read_definitions(&self, text: &str, path: &FilePath, with_own: bool) -> Result<Loaded, FileError> {
        let known: Vec<&Catalog> = Lookup::of(&self.world, self.arena).layers().skip(usize::from(!with_own)).collect();
        let mut loaded = library::load_text(text, path, &known)?;
        loaded.files.insert(0, path.to_owned());
        Ok(loaded)
    }

    pub(crate) fn locate(&self, path: &FilePath) -> PathBuf {
        self.folder.as_ref().map_or(path.to_owned(), |folder| folder.join(path))
    }

    pub(super) fn load(&mut self, path: &FilePath) -> Done {
        let text = library::read_text(&self.locate(path))?;
        self.close_open_step();
        let (before, log_before) = (self.ledger.snapshot().clone(), LogTail::of(self.journal(), 0));
        let theirs = self.replace_fight(&text, &self.locate(path)).map_err(|error| self.without_secrets(error))?;
        self.jump = None;
        // Entries are tied to steps by serial, and the file's must not be taken for this session's.
        self.history.next_serial = self.history.next_serial.max(theirs.map_or(0, |history| history.next_serial));
        let label = format!("Loaded {}", path.display());
        let step = Step {
            changes: Change::all_between(&before, self.ledger.snapshot()),
            log_before,
            ..self.step(label.clone(), &[Request::Load(path.to_owned())], 0)
        };
        self.history.push(step);
        (self.timeline, self.tunings) = default();
        self.loaded = Some(self.locate(path));
        self.revision += 1;
        self.say(label)
    }

    /// A mistake in a file may quote any of it.
    fn without_secrets(&self, error: Refusal) -> Refusal {
        if self.eyes().is_gm() { error } else { Refusal::new("That file has a mistake. 'view gm' shows it.") }
    }

    /// The whole fight as a save, with its log and its last undo steps.
    pub(crate) fn save_text(&self) -> String {
        self.text_of(self.ledger.snapshot(), true, true)
    }

    /// A save of the board as it stands, with no log and no undo steps.
    pub(crate) fn board_text(&self) -> String {
        self.text_of(self.ledger.snapshot(), false, false)
    }

    /// A save of just these creatures, for `include`.
    pub(crate) fn party_text(&self, ids: &[CreatureId]) -> String {
        let is_wanted = |subject: &Subject| {
            matches!(subject, Subject::Creature(id) if ids.contains(id)) || *subject == Subject::Arena
        };
        let mut party: Snapshot = self
            .ledger
            .snapshot()
            .iter()
            .filter(|(subject, _)| is_wanted(subject))
            .map(|(subject, record)| (*subject, record.clone()))
            .collect();
        if let Some(arena) = party.get_mut(&Subject::Arena) {
            *arena = arena
                .iter()
                .map(|value| value.clone().filter(|stored| stored.get::<Definitions>().is_some()))
                .collect();
        }
        self.text_of(&party, false, false)
    }

    pub(super) fn text_of(&self, snapshot: &Snapshot, with_log: bool, with_steps: bool) -> String {
        let open = self.open_step().filter(|_| with_steps);
        save::write(&Contents {
            slots: self.ledger.slots(),
            snapshot,
            log: if with_log { LogTail::of(self.journal(), 0) } else { default() },
            done: open.iter().chain(self.history.done().iter().rev()).filter(|_| with_steps).collect(),
            undone: self.history.undone().iter().rev().filter(|_| with_steps && open.is_none()).collect(),
            next_serial: self.serial() + u64::from(open.is_some()),
        })
    }

    pub(super) fn save(&mut self, path: &FilePath) -> Done {
        save::write_atomically(&self.locate(path), &self.save_text())?;
        self.say(format!("Saved {}", path.display()))
    }

    pub(super) fn include(&mut self, path: &FilePath) -> Done {
        let (text, located) = (library::read_text(&self.locate(path))?, self.locate(path));
        let result = if library::is_save(&text) {
            save::read(&text, &located, self.ledger.slots())
                .map_err(Refusal::from)
                .and_then(|saved| self.adopt(&saved.snapshot))
        } else {
            self.read_definitions(&text, &located, true)
                .map_err(Refusal::from)
                .and_then(|loaded| self.populate(&loaded))
        };
        result.map_err(|error| self.without_secrets(error))?;
        self.say(format!("Included {}", path.display()))
    }

    fn add_definitions(&mut self, catalog: &Catalog) {
        let mut definitions = self.of_arena::<Definitions>().clone();
        Arc::make_mut(&mut definitions.own).merge(catalog);
        self.world.entity_mut(self.arena).insert(definitions);
    }

    pub(super) fn define(&mut self, def: &CreatureDef) -> Done {
        let mut def = def.clone();
        let id = if def.id == default() { def.name.parse()? } else { def.id };
        def.id = id;
        library::normalise_creature(&mut def);
        library::check_creature(&def, &Lookup::of(&self.world, self.arena).layers().collect::<Vec<_>>())
            .map_err(Refusal::new)?;
        self.add_definitions(&Catalog { bestiary: [(id, Arc::new(def))].into(), ..default() });
        self.confide(format!("This encounter's library now has {id}."))
    }

    /// Adds the creatures of another fight, as they were but out of combat.
    fn adopt(&mut self, snapshot: &Snapshot) -> Done {
        self.make_room_for(snapshot.len().saturating_sub(1))?;
        let slots = self.ledger.slots().to_vec();
        let mut newcomers = Vec::new();
        for (subject, record) in snapshot {
            if *subject == Subject::Arena {
                record
                    .iter()
                    .flatten()
                    .filter_map(|stored| stored.get::<Definitions>())
                    .for_each(|theirs| self.add_definitions(&theirs.own));
                continue;
            }
            let mut entity = self.world.spawn(Combatant::in_arena(self.arena));
            slots
                .iter()
                .zip(record.iter())
                .filter(|(_, value)| value.is_some())
                .for_each(|(slot, value)| (slot.restore)(&mut entity, value));
            let who = entity.id();
            self.cut_ties(who);
            let name = self.of::<CreatureName>(who).to_string();
            fields::christen(&mut self.world, self.arena, who, &name, false)?;
            self.answer.created.push(self.of::<Membership>(who).id);
            newcomers.push(who);
        }
        self.find_squares(&newcomers);
        Ok(())
    }

    /// Forgets all that refers to the creatures, or the order, of the fight that it came from.
    fn cut_ties(&mut self, who: Entity) {
        let mut status = self.of::<Status>(who).clone();
        status.concentration = None;
        status.effects.retain(|effect| effect.until.is_none() && effect.concentration.is_none());
        status.effects.iter_mut().for_each(|effect| (effect.source, effect.place) = (None, None));
        let mut initiative = *self.of::<Initiative>(who);
        initiative.clear();
        let mut entity = self.world.entity_mut(who);
        entity.insert((
            status,
            initiative,
            Activity::default(),
            Intent::default(),
            crate::rules::Economy::default(),
            crate::rules::Tally::default(),
        ));
        entity.get_mut::<Reflection>().into_iter().for_each(|mut reflection| reflection.to = None);
    }

    fn apply_located(&mut self, subject: Entity, settings: &[&Located]) -> Done {
        let pairs = settings.iter().map(|setting| (setting.path.as_str(), setting.value.as_str()));
        fields::set_all(&mut self.world, self.arena, subject, pairs)
            .map_err(|(index, error)| settings[index].place.error(error).into())
    }

    fn furnish(&mut self, loaded: &Loaded) -> Done {
        self.world.resource_mut::<Agenda>().touch_anyone();
        self.add_definitions(&loaded.catalog);
        for setting in &loaded.stat_fields {
            let found = fields::find(&self.world, self.arena, &setting.path, false);
            found.and_then(|found| found.check(&setting.value)).map_err(|error| setting.place.error(error))?;
        }
        let mut encounter = self.of_arena::<Encounter>().clone();
        encounter.rooms.retain(|room| loaded.rooms.iter().all(|new| new.id != room.id));
        encounter.rooms.extend(loaded.rooms.iter().cloned());
        if encounter.title.is_empty() {
            encounter.title = loaded.title.clone().unwrap_or_default();
        }
        self.world.entity_mut(self.arena).insert(encounter);
        Ok(())
    }

    /// Adds all that an encounter, library or overlay file holds.
    fn populate(&mut self, loaded: &Loaded) -> Done {
        self.furnish(loaded)?;
        self.silently(|session| {
            session.apply_located(session.arena, &loaded.arena.iter().collect::<Vec<_>>())?;
            let mut cast = Vec::new();
            for placement in &loaded.creatures {
                session.make_room_for(placement.count as usize).map_err(|error| placement.place.error(error))?;
                for _ in 0..placement.count {
                    cast.push((session.spawn_placed(placement)?, placement));
                }
            }
            // Fields come once everyone is there, because one may name another creature.
            cast.iter().try_for_each(|(who, placement)| session.outfit(*who, placement))?;
            let unplaced = cast.iter().filter(|(_, placement)| {
                placement.count > 1 || !gives_position(placement.fields.iter().map(|field| field.path.as_str()))
            });
            session.spread_out(&unplaced.map(|(who, placement)| (*who, *placement)).collect::<Vec<_>>());
            loaded.set.iter().try_for_each(|setting| session.apply_overlay(setting))?;
            if loaded.start {
                if session.of_arena::<TurnOrder>().phase == Phase::Idle {
                    session.start()?;
                }
                session.add(&Enlist::new(Recruits::Everyone))?;
            }
            settle(&mut session.world);
            session.answer.lines.clear();
            session.remember_file(loaded);
            Ok(())
        })
    }

    /// Finds squares for those with no position, and for all but the first of several that share one.
    fn spread_out(&mut self, cast: &[(Entity, &Placement)]) {
        let groups = cast.chunk_by(|a, b| std::ptr::eq(a.1, b.1));
        let needy = groups.flat_map(|group| {
            group.iter().skip(usize::from(gives_position(group[0].1.fields.iter().map(|field| field.path.as_str()))))
        });
        self.find_squares(&needy.map(|(who, _)| *who).collect::<Vec<_>>());
    }

    fn name_of(&self, placement: &Placement) -> Result<(String, Option<Arc<CreatureDef>>), Refusal> {
        let def = placement.from.map(|id| {
            self.stat_block(id).cloned().ok_or_else(|| {
                placement.place.error(unknown("creature", id.as_str(), self.stat_blocks().map(|def| def.id)))
            })
        });
        let (def, named) = (def.transpose()?, placement.fields.iter().find(|field| field.path == "name"));
        let name = named.map(|field| field.value.clone()).or(def.as_ref().map(|def| def.name.clone()));
        Ok((name.ok_or_else(|| placement.place.error("a creature needs a name, or a 'from'"))?, def))
    }

    fn spawn_placed(&mut self, placement: &Placement) -> Result<Entity, Refusal> {
        let (name, def) = self.name_of(placement)?;
        self.spawn(&name, def.as_deref(), placement.count > 1).map_err(|error| placement.place.error(error).into())
    }

    fn outfit(&mut self, who: Entity, placement: &Placement) -> Done {
        self.apply_located(who, &placement.fields.iter().filter(|field| field.path != "name").collect::<Vec<_>>())?;
        for effect in &placement.effects {
            let def = self.effect_def("effect", *effect).map_err(|error| placement.place.error(error))?;
            self.on_board(|board| board.apply_effect(who, &def, Terms::default()));
        }
        Ok(())
    }

    /// A whole path such as `"St. Cuthbert".hp`, `@pack.ac` or `rules.ties`.
    fn overlay_path(&self, path: &str) -> Result<Path, Refusal> {
        let (owner, field) = path
            .strip_prefix('"')
            .and_then(|rest| rest.split_once("\"."))
            .or(path.split_once('.'))
            .unwrap_or((path, ""));
        Ok(match fold(owner).as_str() {
            "rules" | "encounter" | "actions" => Path::Arena(path.to_owned()),
            _ if owner.starts_with('@') => Path::Creatures(self.find_group(owner)?, field.to_owned()),
            _ => Path::Creatures(vec![self.find(owner)?], field.to_owned()),
        })
    }

    fn apply_overlay(&mut self, setting: &Located) -> Done {
        self.overlay_path(&setting.path)
            .and_then(|path| self.set(&path, &setting.value))
            .map_err(|error| setting.place.error(error).into())
    }

    fn remember_file(&mut self, loaded: &Loaded) {
        let placed = loaded.creatures.iter().flat_map(|placement| {
            let name = self.name_of(placement).map(|(name, _)| name).unwrap_or_default();
            placement.fields.iter().map(move |field| (name.clone(), field))
        });
        let all = placed.chain(loaded.arena.iter().chain(&loaded.set).map(|field| (String::new(), field)));
        let all: Vec<_> = all.map(|(name, field)| ((name, field.path.clone()), field.value.clone())).collect();
        self.on_file.extend(all);
        self.sources.extend(loaded.files.first().map(|file| (file.clone(), loaded.files.clone())));
    }

    /// Whether a reload applies this setting: it is a number of the design, and the file has changed it.
    fn is_news(&self, owner: &str, setting: &Located, field: Result<fields::Found, Refusal>) -> bool {
        field.is_err()
            || (field.is_ok_and(|found| !found.field().is_state)
                && self.on_file.get(&(owner.to_owned(), setting.path.clone())) != Some(&setting.value))
    }

    pub(super) fn reload(&mut self, path: &FilePath) -> Done {
        let located = self.locate(path);
        let text = library::read_text(&located)?;
        if library::is_save(&text) {
            return refuse(format!("{} is a save. Open it with 'load'.", path.display()));
        }
        let loaded = self.read_definitions(&text, &located, true)?;
        let former = self.of_arena::<Definitions>().own.clone();
        self.furnish(&loaded)?;
        self.silently(|session| session.retune(&loaded, &former))?;
        self.remember_file(&loaded);
        self.answer.lines.clear();
        self.say(format!("Reloaded {}", path.display()))
    }

    fn retune(&mut self, loaded: &Loaded, former: &Catalog) -> Done {
        let field = |session: &Self, setting: &Located, of_arena: bool| {
            fields::find(&session.world, session.arena, &setting.path, of_arena).map_err(Refusal::from)
        };
        let news: Vec<_> =
            loaded.arena.iter().filter(|setting| self.is_news("", setting, field(self, setting, true))).collect();
        self.apply_located(self.arena, &news)?;
        let redressed = self.refresh_from_library(loaded, former)?;
        let mut claimed = std::collections::BTreeSet::new();
        for placement in &loaded.creatures {
            let (name, _) = self.name_of(placement)?;
            let roster = self.of_arena::<Roster>();
            let namesakes = roster.namesakes(&fold(&name)).map(|key| key.2).chain(self.find_exact(&name));
            let cast: Vec<_> = namesakes
                .filter(|id| claimed.insert(*id))
                .take(placement.count as usize)
                .filter_map(|id| roster.entity(id))
                .collect();
            for &who in &cast {
                let owner = if redressed.contains(&who) { "" } else { &name };
                let news: Vec<_> = placement
                    .fields
                    .iter()
                    .filter(|setting| self.is_news(owner, setting, field(self, setting, false)))
                    .collect();
                self.apply_located(who, &news)?;
            }
            // One that the file had before and the board lacks was deleted, and stays so.
            if cast.is_empty() && !self.on_file.keys().any(|(known, _)| *known == name) {
                for _ in 0..placement.count {
                    let who = self.spawn_placed(placement)?;
                    self.outfit(who, placement)?;
                    claimed.insert(self.of::<Membership>(who).id);
                }
            }
        }
        for setting in &loaded.set {
            if self.is_news("", setting, self.overlay_path(&setting.path).and_then(|path| Ok(self.resolve(&path)?.0))) {
                self.apply_overlay(setting)?;
            }
        }
        Ok(())
    }

    /// Gives creatures the new versions of their stat blocks, weapons and effects. Returns those dressed anew.
    fn refresh_from_library(&mut self, loaded: &Loaded, former: &Catalog) -> Result<Vec<Entity>, Refusal> {
        let mut redressed = Vec::new();
        for who in self.of_arena::<Roster>().entities().collect::<Vec<_>>() {
            let origin =
                self.of::<Identity>(who).origin.filter(|id| former.bestiary.get(id) != loaded.catalog.bestiary.get(id));
            if let Some(def) = origin.and_then(|id| loaded.catalog.bestiary.get(&id)) {
                let standing =
                    (*self.of::<crate::rules::Position>(who), self.world.get::<Health>(who).map(Health::current));
                dress(&mut self.world, self.arena, who, def)?;
                let health =
                    self.world.get::<Health>(who).zip(standing.1).map(|(health, current)| health.with_current(current));
                let mut entity = self.world.entity_mut(who);
                entity.insert(standing.0);
                health.map(|health| entity.insert(health));
                redressed.push(who);
            }
            let mut arms = self.of::<crate::rules::Arms>(who).clone();
            arms.weapon = arms.weapon.map(|held| loaded.catalog.weapons.get(&held.id).cloned().unwrap_or(held));
            let mut status = self.of::<Status>(who).clone();
            status
                .effects
                .iter_mut()
                .for_each(|held| held.def = loaded.catalog.effects.get(&held.def.id).unwrap_or(&held.def).clone());
            self.world.entity_mut(who).insert((arms, status));
        }
        Ok(redressed)
    }
}
