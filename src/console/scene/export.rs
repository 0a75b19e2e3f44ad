//! A played fight as a scene that replays it and asserts its result.

use std::path::{Path, PathBuf};

use super::{
    runner::{self, SEED},
    script,
};
use crate::{
    console::spelling::spell,
    rules::{arena::Clock, creature::Roster},
    session::{self, Enlist, Recruits, Refusal, Reply, Request, Session, fields, save::write_atomically},
    view::words::count,
};

const OF_EACH_CREATURE: [&str; 8] = ["hp", "temp_hp", "life", "stamina", "mana", "x", "y", "initiative"];
const OF_THE_ARENA: [&str; 3] = ["encounter.round", "encounter.turn", "encounter.time"];

pub fn export(session: &mut Session, file: &Path) -> Result<Reply, Refusal> {
    // A rewind also fills the pools whose size was tuned, which no command does. Such a fight is kept from there on.
    write_scene(session, file, true).or_else(|_| write_scene(session, file, false))
}

fn write_scene(session: &mut Session, file: &Path, through_rewinds: bool) -> Result<Reply, Refusal> {
    let start_file = file.with_extension("start.ron");
    let start_name = Path::new(start_file.file_name().unwrap_or_default());
    let script = session.script(through_rewinds)?;
    let start = script.start;
    let fresh = || Session::with_setup(SEED, session.setup().clone());

    // Names change as a fight goes on, so each request is spelt at its own moment.
    let mut replay = fresh();
    replay.open_text(&start, &start_file)?;
    let (load, mut lines) = (spell(&replay, &Request::Load(start_name.into())), Vec::new());
    for request in &script.requests {
        for request in definition_for(request, session, &replay).iter().chain([request]) {
            lines.push(spell(&replay, request));
            replay.execute_quietly(request.clone()).map_err(cannot_replay)?;
        }
    }
    lines.extend(["".into(), "# The result".into()]);
    lines.extend(result(session).iter().map(|expectation| spell(session, expectation)));
    let title = crate::units::printable_line(&file.file_stem().unwrap_or_default().to_string_lossy());
    let scene_with = |designs: &[PathBuf]| {
        let reloads: String =
            designs.iter().map(|design| spell(session, &Request::Reload(design.clone())) + "\n").collect();
        format!("== {title}\n{load}\n{reloads}{}\n", lines.join("\n"))
    };
    let trial = tempfile::tempdir().map_err(cannot_replay)?;
    write_atomically(&trial.path().join(start_name), &start)?;
    let try_out = |scene: &str| {
        script::scenes(scene)
            .iter()
            .try_for_each(|scene| runner::play(scene, &trial.path().join("trial.scene"), fresh(), export).map(drop))
    };
    try_out(&scene_with(&[])).map_err(|failure| {
        cannot_replay(if session.viewer().is_gm() { &failure.actual } else { "see it under view gm" })
    })?;
    // The scene reads the designer's files again, so that an edit to them can fail it.
    let designs: Vec<_> = session.files.sources().keys().filter_map(|design| design.canonicalize().ok()).collect();
    let follows =
        !designs.is_empty() && session.of_arena::<Clock>().is_realtime() && try_out(&scene_with(&designs)).is_ok();
    let folder = std::path::absolute(session.files.locate(file))
        .ok()
        .and_then(|file| file.parent()?.canonicalize().ok())
        .unwrap_or_default();
    let near = |design: &PathBuf| pathdiff::diff_paths(design, &folder).unwrap_or_else(|| design.clone());
    let scene = scene_with(&designs.iter().filter(|_| follows).map(near).collect::<Vec<_>>());
    write_atomically(&session.files.locate(&start_file), &start)?;
    write_atomically(&session.files.locate(file), &scene)?;
    let steps = count(script.steps as u64, "step");
    let numbers = if follows { ", with the numbers that the fight's own file has when it runs" } else { "" };
    Ok(Reply::of([format!(
        "Wrote {}, which replays the last {steps} from {}{numbers}",
        file.display(),
        start_file.display()
    )]))
}

fn cannot_replay(cause: impl std::fmt::Display) -> Refusal {
    Refusal::new(format!("This fight cannot be replayed as a scene: {cause}"))
}

/// A scene has no user's library, so it defines the creatures that came from there.
fn definition_for(request: &Request, session: &Session, replay: &Session) -> Option<Request> {
    let Request::Add(Enlist { recruits: Recruits::Library { id, .. }, .. }) = request else { return None };
    let shelves = &session.world().resource::<crate::data::lookup::Libraries>().0;
    let theirs = shelves.iter().find_map(|shelf| shelf.bestiary.get(id))?;
    let is_own = replay.of_arena::<crate::data::lookup::Definitions>().own.bestiary.contains_key(id);
    (!is_own).then(|| Request::Define(Box::new((**theirs).clone())))
}

fn result(session: &Session) -> Vec<Request> {
    let (world, arena) = (session.world(), session.arena());
    let value =
        |field, subject| Some(fields::find(world, arena, field, subject == arena).ok()?.get(world, arena, subject));
    let of_arena = OF_THE_ARENA
        .into_iter()
        .filter_map(|path| Some(Request::Expect(session::Path::Arena(path.into()), value(path, arena)?)));
    let of_creatures = session.of_arena::<Roster>().members().iter().flat_map(|&(id, creature)| {
        OF_EACH_CREATURE.into_iter().filter_map(move |field| {
            let value =
                value(field, creature).filter(|value| field == "hp" || !matches!(value.as_str(), "none" | "0"))?;
            Some(Request::Expect(session::Path::Creatures(vec![id], field.into()), value))
        })
    });
    of_arena.chain(of_creatures).collect()
}
