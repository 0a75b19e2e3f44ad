//! Plays one scene.

use std::path::{Component, Path, PathBuf};

use super::{
    result::Failure,
    script::{Check, Scene, Step, find_whole},
};
use crate::{
    console::{
        line::{SceneExport, obey, parse},
        order::Order,
    },
    session::{Refusal, Request, Session, request::maps::MapsRequest},
};

/// Every scene starts from this seed.
pub const SEED: u64 = 1;

/// Stops at the first failure, since what follows would only repeat it.
pub fn play(scene: &Scene, file: &Path, mut session: Session, export: SceneExport) -> Result<(), Failure> {
    let scratch = tempfile::tempdir().map_err(|error| Failure {
        line: 0,
        command: String::new(),
        expected: "a temporary folder".into(),
        actual: error.to_string(),
    })?;
    session.files.folder = Some(scratch.path().into());
    let folders = Folders { scratch: scratch.path(), own: file.parent().unwrap_or(Path::new("")) };
    scene.steps.iter().try_for_each(|step| take(step, &mut session, &folders, export))
}

fn take(step: &Step, session: &mut Session, folders: &Folders, export: SceneExport) -> Result<(), Failure> {
    let fail = |line, expected: &str, actual: &str| {
        let actual = if actual.is_empty() { "no output" } else { actual };
        let command = step.command.unwrap_or_default().chars().take(200).collect();
        Err(Failure { line, command, expected: expected.into(), actual: actual.into() })
    };
    let Some(command) = step.command else {
        return fail(step.line, "a command above this line", "none");
    };
    let refusal_line = step.checks.iter().find(|(_, check)| matches!(check, Check::Refused(_))).map(|(line, _)| *line);
    let before = refusal_line.map(|_| session.save_text());
    let result = run(command, session, folders, export);
    let output = result.clone().unwrap_or_else(|refusal| refusal.to_string());
    match (refusal_line, result) {
        (None, Err(_)) => return fail(step.line, "the command is accepted", &output),
        (Some(line), Ok(_)) => return fail(line, "the command is refused", &format!("it was accepted\n{output}")),
        (Some(line), Err(_)) if before != Some(session.save_text()) => {
            return fail(line, "the refusal changes nothing", &format!("it changed the fight\n{output}"));
        }
        _ => {}
    }
    let mut position = 0;
    for &(line, check) in &step.checks {
        match check {
            Check::Holds(text) => match find_whole(&output, text, position) {
                Some(end) => position = end,
                None if find_whole(&output, text, 0).is_some() => {
                    return fail(line, &format!("the output holds, after the match above: {text}"), &output);
                }
                None => return fail(line, &format!("the output holds: {text}"), &output),
            },
            Check::Lacks(text) if find_whole(&output, text, 0).is_some() => {
                return fail(line, &format!("the output does not hold: {text}"), &output);
            }
            Check::Refused(text) if !output.to_lowercase().contains(&text.to_lowercase()) => {
                return fail(line, &format!("the refusal holds: {text}"), &output);
            }
            Check::Lacks(_) | Check::Refused(_) => {}
        }
    }
    Ok(())
}

fn run(command: &str, session: &mut Session, folders: &Folders, export: SceneExport) -> Result<String, Refusal> {
    let Some(mut order) = parse(session, command)? else { return Ok(String::new()) };
    match &mut order {
        Order::ExportScene(file) | Order::ExportLog(file, _) | Order::Share(file, _) => stays_inside(file)?,
        Order::Request(request) => match &mut **request {
            Request::Save(file) => stays_inside(file)?,
            Request::Load(file) if !folders.scratch.join(&file).exists() && folders.own.join(&file).exists() => {
                *file = folders.beside_the_scene(file);
            }
            Request::Include(file)
            | Request::Reload(file)
            | Request::Maps(MapsRequest::Lay { file, .. } | MapsRequest::Portray(_, Some(file)))
                if folders.own.join(&file).exists() || !folders.scratch.join(&file).exists() =>
            {
                *file = folders.beside_the_scene(file);
            }
            _ => {}
        },
        Order::Help(_) | Order::Phones(_) | Order::Campaign(_) | Order::Amend { .. } => {}
    }
    obey(session, order, export).map(|reply| reply.to_string())
}

struct Folders<'a> {
    scratch: &'a Path,
    /// The scene file's own.
    own: &'a Path,
}

impl Folders<'_> {
    fn beside_the_scene(&self, file: &Path) -> PathBuf {
        let path = self.own.join(file);
        std::path::absolute(&path).unwrap_or(path)
    }
}

/// Running someone's scene must not write over the user's files.
fn stays_inside(file: &Path) -> Result<(), Refusal> {
    if file.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        Ok(())
    } else {
        Err(Refusal::new(format!("A scene writes only in its temporary folder, and {} is outside it.", file.display())))
    }
}
