//! Taking a file's numbers again while its fight goes on.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path as FilePath,
};

use bevy::prelude::*;

use super::{
    Refusal, Session,
    reply::{Done, refuse},
};
use crate::{
    data::{
        load::{self, Loaded, Located, Placement},
        lookup::Definitions,
        schema::Catalog,
    },
    rules::{Health, Identity, Membership, Phase, Roster},
    session::fields::{self, apply_stat_block},
    units::fold,
};

/// What the files last said, so that a reload applies only what has changed.
#[derive(Clone, Default)]
pub(super) struct OnFile {
    /// By the creature's name, or no name for the arena, and the path.
    fields: BTreeMap<(String, String), String>,
    /// How many there are of each name.
    counts: BTreeMap<String, usize>,
    definitions: Catalog,
}

impl Session {
    fn counts_in(&self, loaded: &Loaded) -> BTreeMap<String, usize> {
        let mut counts = BTreeMap::new();
        for placement in &loaded.creatures {
            *counts.entry(self.name_of(placement).map(|(name, _)| name).unwrap_or_default()).or_default() +=
                placement.count as usize;
        }
        counts
    }

    pub(super) fn remember_file(&mut self, loaded: &Loaded) {
        let placed = loaded.creatures.iter().flat_map(|placement| {
            let name = self.name_of(placement).map(|(name, _)| name).unwrap_or_default();
            placement.fields.iter().map(move |field| (name.clone(), field))
        });
        let all = placed.chain(loaded.arena.iter().chain(&loaded.set).map(|field| (String::new(), field)));
        let all: Vec<_> = all.map(|(name, field)| ((name, field.path.clone()), field.value.clone())).collect();
        self.on_file.fields.extend(all);
        let counts = self.counts_in(loaded);
        self.on_file.counts.extend(counts);
        self.on_file.definitions.merge(&loaded.catalog);
        self.sources.extend(loaded.files.first().map(|file| (file.clone(), loaded.files.clone())));
    }

    /// Whether a reload applies this setting: it is a number of the design, and the file has changed it.
    fn is_news(&self, owner: &str, setting: &Located, field: Result<fields::Found, Refusal>) -> bool {
        field.is_err()
            || (field.is_ok_and(|found| !found.field().is_state)
                && self.on_file.fields.get(&(owner.to_owned(), setting.path.clone())) != Some(&setting.value))
    }

    pub(super) fn reload(&mut self, path: &FilePath) -> Done {
        let located = self.locate(path);
        let text = load::read_text(&located)?;
        if load::is_save(&text) {
            return refuse(format!("{} is a save. Open it with 'load'.", path.display()));
        }
        let loaded = self.read_definitions(&text, &located, true)?;
        let tuned = self.of_arena::<Definitions>().own.clone();
        let rebased =
            Loaded { catalog: load::rebase(&self.on_file.definitions, &loaded.catalog, &tuned), ..loaded.clone() };
        self.furnish(&rebased)?;
        self.silently(|session| session.keeping_pools_full(|session| session.retune(&rebased, &tuned)))?;
        let serial = self.serial();
        self.before_reloads
            .retain(|step, _| *step == serial || self.tunings.iter().any(|(tuned_in, _)| tuned_in == step));
        self.before_reloads.entry(serial).or_insert_with(|| self.on_file.clone());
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
        let (mut claimed, mut newcomers, mut missing) = (BTreeSet::new(), Vec::new(), self.counts_in(loaded));
        // Those that the file had before and the board lacks were deleted, and stay so.
        for (name, count) in &mut missing {
            // A save does not say what its file had. Then only a new name is news.
            let is_on_board = || self.of_arena::<Roster>().namesakes(&fold(name)).next().is_some();
            let had = self.on_file.counts.get(name).copied().unwrap_or_else(|| if is_on_board() { *count } else { 0 });
            *count = count.saturating_sub(had);
        }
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
            let wanted = missing.entry(name).or_default();
            for _ in cast.len()..(placement.count as usize).min(cast.len() + *wanted) {
                let who = self.spawn_placed(placement)?;
                self.outfit(who, placement)?;
                claimed.insert(self.of::<Membership>(who).id);
                newcomers.push((who, placement));
                *wanted -= 1;
            }
        }
        self.welcome(&newcomers, loaded.start);
        for setting in &loaded.set {
            if self.is_news("", setting, self.overlay_path(&setting.path).and_then(|path| Ok(self.resolve(&path)?.0))) {
                self.apply_overlay(setting)?;
            }
        }
        Ok(())
    }

    /// Places those whom an edit has added, and has them join the combat if the file's creatures do.
    fn welcome(&mut self, newcomers: &[(Entity, &Placement)], join: bool) {
        self.spread_out(newcomers);
        let newcomers: BTreeSet<_> = newcomers.iter().map(|(who, _)| *who).collect();
        self.on_board(|board| {
            let mut joining = board.bystanders();
            joining.retain(|who| newcomers.contains(who));
            if join && board.order.phase != Phase::Idle && !joining.is_empty() {
                board.join(&joining, false);
            }
        });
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
                apply_stat_block(&mut self.world, self.arena, who, def)?;
                let health =
                    self.world.get::<Health>(who).zip(standing.1).map(|(health, current)| health.with_current(current));
                let mut entity = self.world.entity_mut(who);
                entity.insert(standing.0);
                health.map(|health| entity.insert(health));
                redressed.push(who);
            }
            let mut arms = self.of::<crate::rules::Arms>(who).clone();
            arms.weapon = arms.weapon.map(|held| loaded.catalog.weapons.get(&held.id).cloned().unwrap_or(held));
            self.world.entity_mut(who).insert(arms);
        }
        self.on_board(|board| loaded.catalog.effects.values().for_each(|def| board.redefine_doses(def)));
        Ok(redressed)
    }
}
