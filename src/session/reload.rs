//! Taking a file's numbers again while its fight goes on.

use std::path::Path as FilePath;

use bevy::prelude::*;

use super::{
    Refusal, Session,
    reply::{Done, refuse},
};
use crate::{
    defs::Catalog,
    fields::{self, dress},
    library::{self, Loaded, Located},
    rules::{Definitions, Health, Identity, Membership, Roster, Status},
    units::fold,
};

impl Session {
    pub(super) fn remember_file(&mut self, loaded: &Loaded) {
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
            self.on_board(|board| board.fit_maxima(who));
        }
        Ok(redressed)
    }
}
