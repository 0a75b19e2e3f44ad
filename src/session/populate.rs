//! Putting what a file holds on the board.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Enlist, Path, Recruits, Refusal, Session, placing::gives_position, reply::Done};
use crate::{
    data::{
        load::{self, Loaded, Located, Placement},
        lookup::Definitions,
        schema::{Catalog, CreatureDef},
    },
    rules::{
        Activity, Agenda, Combatant, CreatureName, Encounter, Initiative, Intent, Membership, Phase, Pools, Reflection,
        Roster, Status, Terms, TurnOrder, settle,
    },
    session::{
        fields,
        history::{Snapshot, Subject},
    },
    units::{
        fold,
        quotes::{split_bare, unquote},
        unknown,
    },
};

fn is_what_is_left(path: &str) -> bool {
    let mut parts = path.rsplit('.').map(fold);
    parts.next().is_some_and(|last| last == "stamina" || last == "mana")
        && parts.next().is_none_or(|owner| owner != "cost")
}

impl Session {
    fn add_definitions(&mut self, catalog: &Catalog) {
        let mut definitions = self.of_arena::<Definitions>().clone();
        Arc::make_mut(&mut definitions.own).merge(catalog);
        self.world.entity_mut(self.arena).insert(definitions);
    }

    pub(super) fn define(&mut self, def: &CreatureDef) -> Done {
        let mut def = def.clone();
        let id = if def.id == default() { def.name.parse()? } else { def.id };
        def.id = id;
        load::normalise_creature(&mut def);
        load::check_creature(&def, &self.defs().layers().collect::<Vec<_>>()).map_err(Refusal::new)?;
        self.add_definitions(&Catalog { bestiary: [(id, Arc::new(def))].into(), ..default() });
        self.confide(format!("This encounter's library now has {id}."))
    }

    /// Adds the creatures of another fight, as they were but out of combat.
    pub(super) fn adopt(&mut self, snapshot: &Snapshot) -> Done {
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
            fields::assign_name(&mut self.world, self.arena, who, &name, false)?;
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
        self.on_board(|board| board.fit_maxima(who));
    }

    pub(super) fn apply_located(&mut self, subject: Entity, settings: &[&Located]) -> Done {
        let pairs = settings.iter().map(|setting| (setting.path.as_str(), setting.value.as_str()));
        fields::set_all(&mut self.world, self.arena, subject, pairs)
            .map_err(|(index, error)| settings[index].place.error(error).into())
    }

    pub(super) fn furnish(&mut self, loaded: &Loaded) -> Done {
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
    pub(super) fn populate(&mut self, loaded: &Loaded) -> Done {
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
            session.spread_out(&cast);
            // What a file says is left in a pool comes last, and stands.
            let (left, design): (Vec<_>, Vec<_>) =
                loaded.set.iter().partition(|setting| is_what_is_left(&setting.path));
            session
                .keeping_pools_full(|session| design.iter().try_for_each(|setting| session.apply_overlay(setting)))?;
            left.iter().try_for_each(|setting| session.apply_overlay(setting))?;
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
    pub(super) fn spread_out(&mut self, cast: &[(Entity, &Placement)]) {
        let groups = cast.chunk_by(|a, b| std::ptr::eq(a.1, b.1));
        let needy = groups.flat_map(|group| {
            group.iter().skip(usize::from(gives_position(group[0].1.fields.iter().map(|field| field.path.as_str()))))
        });
        self.find_squares(&needy.map(|(who, _)| *who).collect::<Vec<_>>());
    }

    pub(super) fn name_of(&self, placement: &Placement) -> Result<(String, Option<Arc<CreatureDef>>), Refusal> {
        let def = placement.from.map(|id| {
            self.stat_block(id).cloned().ok_or_else(|| {
                placement.place.error(unknown("creature", id.as_str(), self.stat_blocks().map(|def| def.id)))
            })
        });
        let (def, named) = (def.transpose()?, placement.fields.iter().find(|field| field.path == "name"));
        let name = named.map(|field| field.value.clone()).or(def.as_ref().map(|def| def.name.clone()));
        Ok((name.ok_or_else(|| placement.place.error("a creature needs a name, or a 'from'"))?, def))
    }

    pub(super) fn spawn_placed(&mut self, placement: &Placement) -> Result<Entity, Refusal> {
        let (name, def) = self.name_of(placement)?;
        self.spawn(&name, def.as_deref(), placement.count > 1).map_err(|error| placement.place.error(error).into())
    }

    pub(super) fn outfit(&mut self, who: Entity, placement: &Placement) -> Done {
        self.apply_located(who, &placement.fields.iter().filter(|field| field.path != "name").collect::<Vec<_>>())?;
        for effect in &placement.effects {
            let def = self.effect_def("effect", *effect).map_err(|error| placement.place.error(error))?;
            self.on_board(|board| board.apply_effect(who, &def, Terms::default()));
        }
        Ok(())
    }

    /// A whole path such as `"St. Cuthbert".hp`, `@pack.ac` or `rules.ties`.
    pub(super) fn overlay_path(&self, path: &str) -> Result<Path, Refusal> {
        let (owner, field) =
            split_bare(path, '.').map_or((unquote(path), ""), |(owner, field)| (unquote(owner), field));
        if fields::is_root(&owner) {
            return Ok(Path::Arena(path.to_owned()));
        }
        let owners = if owner.starts_with('@') { self.find_group_or_side(&owner)? } else { vec![self.find(&owner)?] };
        Ok(Path::Creatures(owners, field.to_owned()))
    }

    /// For changes of design: a full pool whose maximum `work` raises is full afterwards, as full health would be.
    pub(super) fn keeping_pools_full<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before: Vec<_> = self.of_arena::<Roster>().entities().map(|who| (who, *self.of::<Pools>(who))).collect();
        let result = work(self);
        for (who, was) in before {
            let Some(mut pools) = self.world.get_mut::<Pools>(who).filter(|pools| **pools != was) else { continue };
            let Pools { stamina, mana } = &mut *pools;
            for (pool, was) in [(stamina, was.stamina), (mana, was.mana)] {
                if was.max == Some(was.current) && pool.current == was.current {
                    pool.set(pool.max());
                }
            }
        }
        result
    }

    pub(super) fn apply_overlay(&mut self, setting: &Located) -> Done {
        let is_lone = self.of_arena::<Roster>().members().is_empty();
        let hint = |refusal| {
            if is_lone {
                Refusal::new(format!(
                    "{refusal} An overlay needs its fight: `include` it there, or use `sim FILE --with OVERLAY`."
                ))
            } else {
                refusal
            }
        };
        self.overlay_path(&setting.path)
            .map_err(hint)
            .and_then(|path| self.set(&path, &setting.value))
            .map_err(|error| setting.place.error(error).into())
    }
}
