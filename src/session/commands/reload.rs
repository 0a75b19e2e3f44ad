//! Taking a file's numbers again while its fight goes on.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path as FilePath,
};

use bevy::prelude::*;

use super::{context::Context, populate};
use crate::{
    data::{
        load::{self, Loaded, Located, Placement},
        lookup::Definitions,
        schema::Catalog,
    },
    rules::{
        agenda::{EffectTask, TurnTask},
        arena::{Phase, TurnOrder},
        arrival::apply_stat_block,
        creature::{Arms, CreatureName, Health, Identity, Membership, Position, Roster},
    },
    session::{
        fields,
        files::{Files, counts_in, name_of, read_definitions},
        history::Undo,
        paths,
        reply::{Done, Refusal, refuse},
        tuning::Tuning,
    },
    units::fold,
};

pub fn reload(cx: &mut Context, undo: &Undo, tuning: &Tuning, files: &mut Files, path: &FilePath) -> Done {
    let located = files.locate(path);
    let text = load::read_text(&located)?;
    if load::is_save(&text) {
        return refuse(format!("{} is a save. Open it with 'load'.", path.display()));
    }
    let loaded = read_definitions(cx.defs(), &text, &located, true)?;
    let tuned = cx.of_arena::<Definitions>().own.clone();
    let rebased = Loaded { catalog: load::rebase(files.definitions(), &loaded.catalog, &tuned), ..loaded.clone() };
    let before = design(cx);
    populate::furnish(cx, &rebased)?;
    cx.silently(|cx| populate::keeping_pools_full(cx, |cx| retune(cx, files, &rebased, &tuned)))?;
    files.note_reload(undo.serial(), |step| tuning.was_tuned_in(step));
    files.remember(cx.defs(), &loaded);
    cx.reply.lines.clear();
    cx.say(format!("Reloaded {}", path.display()))?;
    let changed = |(path, new): (String, String)| {
        Some(format!("  {path}: {} → {new}", before.get(&path).filter(|old| **old != new)?))
    };
    let changes: Vec<_> = design(cx).into_iter().filter_map(changed).collect();
    changes.iter().take(MOST_TOLD).try_for_each(|line| cx.confide(line.clone()))?;
    if changes.len() > MOST_TOLD { cx.confide(format!("  and {} more", changes.len() - MOST_TOLD)) } else { Ok(()) }
}

const MOST_TOLD: usize = 12;

/// The numbers of the design by their whole paths, for the arena and the first of each name.
fn design(cx: &Context) -> BTreeMap<String, String> {
    let mut seen = BTreeSet::new();
    let named = cx.of_arena::<Roster>().entities().map(|who| (who, cx.of::<CreatureName>(who).base.clone()));
    let owners =
        named.filter(|(_, name)| seen.insert(name.clone())).take(100).map(|(who, name)| (who, format!("{name}.")));
    let fields_of = |(subject, owner): (Entity, String)| {
        let all =
            fields::list(&cx.world, cx.arena, subject).into_iter().filter(|field| !field.is_state && field.is_writable);
        all.map(move |field| (format!("{owner}{}", field.path), field.value))
    };
    owners.chain([(cx.arena, String::new())]).flat_map(fields_of).collect()
}

fn retune(cx: &mut Context, files: &Files, loaded: &Loaded, former: &Catalog) -> Done {
    let field = |cx: &Context, setting: &Located, of_arena: bool| {
        fields::find(&cx.world, cx.arena, &setting.path, of_arena).map_err(Refusal::from)
    };
    let news: Vec<_> =
        loaded.arena.iter().filter(|setting| files.is_news("", setting, field(cx, setting, true))).collect();
    populate::apply_located(cx, cx.arena, &news)?;
    let redressed = refresh_from_library(cx, loaded, former)?;
    let (mut claimed, mut newcomers, mut missing) = (BTreeSet::new(), Vec::new(), counts_in(cx.defs(), loaded));
    // Those that the file had before and the board lacks were deleted, and stay so.
    for (name, count) in &mut missing {
        // A save does not say what its file had. Then only a new name is news.
        let is_on_board = || cx.of_arena::<Roster>().namesakes(&fold(name)).next().is_some();
        let had = files.count_of(name).unwrap_or_else(|| if is_on_board() { *count } else { 0 });
        *count = count.saturating_sub(had);
    }
    for placement in &loaded.creatures {
        let (name, _) = name_of(cx.defs(), placement)?;
        let roster = cx.of_arena::<Roster>();
        let namesakes = roster.namesakes(&fold(&name)).map(|key| key.2).chain(cx.names().find_exact(&name));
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
                .filter(|setting| setting.path != super::maps::PICTURE)
                .filter(|setting| files.is_news(owner, setting, field(cx, setting, false)))
                .collect();
            populate::apply_located(cx, who, &news)?;
        }
        let wanted = missing.entry(name).or_default();
        for _ in cast.len()..(placement.count as usize).min(cast.len() + *wanted) {
            let who = populate::spawn_placed(cx, placement)?;
            populate::outfit(cx, who, placement)?;
            claimed.insert(cx.of::<Membership>(who).id);
            newcomers.push((who, placement));
            *wanted -= 1;
        }
    }
    welcome(cx, &newcomers, loaded.start);
    for setting in &loaded.set {
        if files.is_news(
            "",
            setting,
            populate::overlay_path(cx, &setting.path).and_then(|path| Ok(paths::resolve(cx.names(), &path)?.0)),
        ) {
            populate::apply_overlay(cx, setting)?;
        }
    }
    Ok(())
}

/// Places those whom an edit has added, and has them join the combat if the file's creatures do.
fn welcome(cx: &mut Context, newcomers: &[(Entity, &Placement)], join: bool) {
    populate::spread_out(cx, newcomers);
    let newcomers: BTreeSet<_> = newcomers.iter().map(|(who, _)| *who).collect();
    let mut joining = cx.ask(|fight| fight.bystanders());
    joining.retain(|who| newcomers.contains(who));
    if join && cx.of_arena::<TurnOrder>().phase != Phase::Idle && !joining.is_empty() {
        cx.perform(TurnTask::Join(cx.ids(&joining), false));
    }
}

/// Gives creatures the new versions of their stat blocks, weapons and effects. Returns those dressed anew.
fn refresh_from_library(cx: &mut Context, loaded: &Loaded, former: &Catalog) -> Result<Vec<Entity>, Refusal> {
    let mut redressed = Vec::new();
    for who in cx.of_arena::<Roster>().entities().collect::<Vec<_>>() {
        let origin =
            cx.of::<Identity>(who).origin.filter(|id| former.bestiary.get(id) != loaded.catalog.bestiary.get(id));
        if let Some(def) = origin.and_then(|id| loaded.catalog.bestiary.get(&id)) {
            let standing = (*cx.of::<Position>(who), cx.world.get::<Health>(who).map(Health::current));
            apply_stat_block(&mut cx.world, cx.arena, who, def)?;
            let health =
                cx.world.get::<Health>(who).zip(standing.1).map(|(health, current)| health.with_current(current));
            let mut entity = cx.world.entity_mut(who);
            entity.insert(standing.0);
            health.map(|health| entity.insert(health));
            redressed.push(who);
        }
        let mut arms = cx.of::<Arms>(who).clone();
        arms.weapon = arms.weapon.map(|held| loaded.catalog.weapons.get(&held.id).cloned().unwrap_or(held));
        cx.world.entity_mut(who).insert(arms);
    }
    loaded.catalog.effects.values().for_each(|def| cx.perform(EffectTask::Redefine(def.clone())));
    Ok(redressed)
}
