//! Putting what a file holds on the board.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    board, combat,
    context::Context,
    effects, maps,
    placing::{self, gives_position},
    recruit, values,
};
use crate::{
    data::{
        load::{self, Loaded, Located, Placement},
        lookup::Definitions,
        schema::{Catalog, CreatureDef},
    },
    rules::{
        agenda::{Dose, Resolution, Terms},
        arena::{Encounter, Phase, TurnOrder},
        arrival,
        creature::{
            Activity, Combatant, CreatureName, Economy, Initiative, Intent, Pools, Reflection, Roster, Status, Tally,
        },
        registry::Slot,
    },
    session::{
        fields,
        files::{Files, name_of},
        history::{Record, Snapshot, Subject},
        reply::{Done, Refusal},
        request::{Enlist, Path, Recruits},
    },
    units::{
        fold,
        quotes::{split_bare, unquote},
    },
};

fn is_what_is_left(path: &str) -> bool {
    let mut parts = path.rsplit('.').map(fold);
    parts.next().is_some_and(|last| last == "stamina" || last == "mana")
        && parts.next().is_none_or(|owner| owner != "cost")
}

fn add_definitions(cx: &mut Context, catalog: &Catalog) {
    let mut definitions = cx.of_arena::<Definitions>().clone();
    Arc::make_mut(&mut definitions.own).merge(catalog);
    cx.world.entity_mut(cx.arena).insert(definitions);
}

pub fn define(cx: &mut Context, def: &CreatureDef) -> Done {
    let mut def = def.clone();
    let id = if def.id == default() { def.name.parse()? } else { def.id };
    def.id = id;
    load::normalise_creature(&mut def);
    load::check_creature(&def, &cx.defs().layers().collect::<Vec<_>>()).map_err(Refusal::new)?;
    add_definitions(cx, &Catalog { bestiary: [(id, Arc::new(def))].into(), ..default() });
    cx.confide(format!("This encounter's library now has {id}."))
}

/// Adds the creatures of another fight, as they were but out of combat.
pub fn adopt(cx: &mut Context, slots: &[Slot], snapshot: &Snapshot) -> Done {
    board::make_room_for(cx, snapshot.len().saturating_sub(1))?;
    let mut newcomers = Vec::new();
    for (subject, record) in snapshot {
        if *subject == Subject::Arena {
            record
                .iter()
                .flatten()
                .filter_map(|stored| stored.get::<Definitions>())
                .for_each(|theirs| add_definitions(cx, &theirs.own));
            continue;
        }
        newcomers.push(bring_in(cx, slots, record)?);
    }
    placing::find_squares(cx, &newcomers);
    Ok(())
}

/// Makes one creature from its record in another fight.
pub fn bring_in(cx: &mut Context, slots: &[Slot], record: &Record) -> Result<Entity, Refusal> {
    let mut entity = cx.world.spawn((Combatant::in_arena(cx.arena), crate::rules::creature::Equipped));
    let held = slots.iter().zip(record.iter()).filter(|(_, value)| value.is_some());
    held.for_each(|(slot, value)| (slot.restore)(&mut entity, value));
    let who = entity.id();
    cut_ties(cx, who);
    let name = cx.of::<CreatureName>(who).to_string();
    arrival::assign_name(&mut cx.world, cx.arena, who, &name, false)?;
    cx.reply.created.push(cx.id(who));
    Ok(who)
}

/// Forgets all that refers to the creatures, or the order, of the fight that it came from.
pub fn cut_ties(cx: &mut Context, who: Entity) {
    let mut status = cx.of::<Status>(who).clone();
    status.concentration = None;
    status.effects.retain(|effect| effect.until.is_none() && effect.concentration.is_none());
    status.effects.iter_mut().for_each(|effect| (effect.source, effect.place) = (None, None));
    let mut initiative = *cx.of::<Initiative>(who);
    initiative.clear();
    let mut entity = cx.world.entity_mut(who);
    entity.insert((status, initiative, Activity::default(), Intent::default(), Economy::default(), Tally::default()));
    entity.get_mut::<Reflection>().into_iter().for_each(|mut reflection| reflection.to = None);
    cx.silently(|cx| cx.perform(Resolution::Review(cx.id(who))));
}

pub fn apply_located(cx: &mut Context, subject: Entity, settings: &[&Located]) -> Done {
    let pairs = settings.iter().map(|setting| (setting.path.as_str(), setting.value.as_str()));
    fields::set_all(&mut cx.world, cx.arena, subject, pairs)
        .map_err(|(index, error)| settings[index].place.error(error).into())
}

pub fn furnish(cx: &mut Context, loaded: &Loaded) -> Done {
    cx.touch_anyone();
    add_definitions(cx, &loaded.catalog);
    for setting in &loaded.stat_fields {
        let found = fields::find(&cx.world, cx.arena, &setting.path, false);
        found.and_then(|found| found.check(&setting.value)).map_err(|error| setting.place.error(error))?;
    }
    let mut encounter = cx.of_arena::<Encounter>().clone();
    encounter.rooms.retain(|room| loaded.rooms.iter().all(|new| new.id != room.id));
    encounter.rooms.extend(loaded.rooms.iter().cloned());
    if encounter.title.is_empty() {
        encounter.title = loaded.title.clone().unwrap_or_default();
    }
    cx.world.entity_mut(cx.arena).insert(encounter);
    maps::lay_terrain(cx, &loaded.terrain)
}

/// Adds all that an encounter, library or overlay file holds.
pub fn populate(cx: &mut Context, files: &mut Files, loaded: &Loaded) -> Done {
    furnish(cx, loaded)?;
    cx.silently(|cx| {
        apply_located(cx, cx.arena, &loaded.arena.iter().collect::<Vec<_>>())?;
        let mut cast = Vec::new();
        for placement in &loaded.creatures {
            board::make_room_for(cx, placement.count as usize).map_err(|error| placement.place.error(error))?;
            for _ in 0..placement.count {
                cast.push((spawn_placed(cx, placement)?, placement));
            }
        }
        // Fields come once everyone is there, because one may name another creature.
        cast.iter().try_for_each(|(who, placement)| outfit(cx, *who, placement))?;
        spread_out(cx, &cast);
        // What a file says is left in a pool comes last, and stands.
        let (left, design): (Vec<_>, Vec<_>) = loaded.set.iter().partition(|setting| is_what_is_left(&setting.path));
        keeping_pools_full(cx, |cx| design.iter().try_for_each(|setting| apply_overlay(cx, setting)))?;
        left.iter().try_for_each(|setting| apply_overlay(cx, setting))?;
        if loaded.start {
            if cx.of_arena::<TurnOrder>().phase == Phase::Idle {
                combat::start(cx)?;
            }
            recruit::add(cx, &Enlist::new(Recruits::Everyone))?;
        }
        cx.settle();
        cx.reply.lines.clear();
        files.remember(cx.defs(), loaded);
        Ok(())
    })
}

/// Finds squares for those with no position, and for all but the first of several that share one.
pub fn spread_out(cx: &mut Context, cast: &[(Entity, &Placement)]) {
    let groups = cast.chunk_by(|a, b| std::ptr::eq(a.1, b.1));
    let needy = groups.flat_map(|group| {
        group.iter().skip(usize::from(gives_position(group[0].1.fields.iter().map(|field| field.path.as_str()))))
    });
    placing::find_squares(cx, &needy.map(|(who, _)| *who).collect::<Vec<_>>());
}

pub fn spawn_placed(cx: &mut Context, placement: &Placement) -> Result<Entity, Refusal> {
    let (name, def) = name_of(cx.defs(), placement)?;
    board::spawn(cx, &name, def.as_deref(), placement.count > 1).map_err(|error| placement.place.error(error).into())
}

pub fn outfit(cx: &mut Context, who: Entity, placement: &Placement) -> Done {
    let (pictures, fields): (Vec<_>, Vec<_>) =
        placement.fields.iter().filter(|field| field.path != "name").partition(|field| field.path == maps::PICTURE);
    apply_located(cx, who, &fields)?;
    pictures.into_iter().for_each(|setting| maps::portray_from_file(cx, who, setting));
    for effect in &placement.effects {
        let def = effects::effect_def(cx, "effect", *effect).map_err(|error| placement.place.error(error))?;
        cx.perform(Dose::task(cx.id(who), &def, Terms::default()));
    }
    Ok(())
}

/// A whole path such as `"St. Cuthbert".hp`, `@pack.ac` or `rules.ties`.
pub fn overlay_path(cx: &Context, path: &str) -> Result<Path, Refusal> {
    let (owner, field) = split_bare(path, '.').map_or((unquote(path), ""), |(owner, field)| (unquote(owner), field));
    if fields::is_root(&owner) {
        return Ok(Path::Arena(path.to_owned()));
    }
    let owners =
        if owner.starts_with('@') { cx.names().find_group_or_side(&owner)? } else { vec![cx.names().find(&owner)?] };
    Ok(Path::Creatures(owners, field.to_owned()))
}

/// For changes of design: a full pool whose maximum `work` raises is full afterwards, as full health would be.
pub fn keeping_pools_full<T>(cx: &mut Context, work: impl FnOnce(&mut Context) -> T) -> T {
    let before: Vec<_> = cx.of_arena::<Roster>().entities().map(|who| (who, *cx.of::<Pools>(who))).collect();
    let result = work(cx);
    for (who, was) in before {
        let Some(mut pools) = cx.world.get_mut::<Pools>(who).filter(|pools| **pools != was) else { continue };
        let Pools { stamina, mana, poise } = &mut *pools;
        for (pool, was) in [(stamina, was.stamina), (mana, was.mana), (poise, was.poise)] {
            if was.max == Some(was.current) && pool.current == was.current {
                pool.set(pool.max());
            }
        }
    }
    result
}

pub fn apply_overlay(cx: &mut Context, setting: &Located) -> Done {
    let is_lone = cx.of_arena::<Roster>().members().is_empty();
    let hint = |refusal| {
        if is_lone {
            Refusal::new(format!(
                "{refusal} An overlay needs its fight: `include` it there, or use `sim FILE --with OVERLAY`."
            ))
        } else {
            refusal
        }
    };
    overlay_path(cx, &setting.path)
        .map_err(hint)
        .and_then(|path| values::set(cx, &path, &setting.value))
        .map_err(|error| setting.place.error(error).into())
}
