//! Asking for a file, with the system's own dialog where there is one.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use bevy::tasks::block_on;
use bevy_egui::egui::{Context, Key};

use super::{theme, widgets};
use crate::rules::journal::Audience;

/// Nobody cancels a dialog this fast: the system had none to show.
const TOO_QUICK: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FilePurpose {
    Open,
    Include,
    Save,
    SaveOverlay,
    Import,
    ExportLog(Audience),
    ExportTest,
    Map,
    /// For the selected tokens.
    Portrait,
}

struct Wording {
    title: &'static str,
    extensions: &'static [&'static str],
    /// Set when the file is written: what follows the fight's title in its name.
    suffix: Option<&'static str>,
}

impl FilePurpose {
    fn wording(self) -> Wording {
        let (title, suffix) = match self {
            Self::Open => ("Open an encounter or a save", None),
            Self::Include => ("Add a file to this fight", None),
            Self::Map => ("Lay a map", None),
            Self::Portrait => ("Choose a picture", None),
            Self::Save => ("Save a copy", Some(" save.ron")),
            Self::SaveOverlay => ("Save the tuning as an overlay", Some(" overlay.ron")),
            Self::Import => ("Import creatures or a party", None),
            Self::ExportTest => ("Export the fight as a test", Some(" test.scene")),
            Self::ExportLog(Audience::Gm) => ("Export the log", Some(" log.md")),
            Self::ExportLog(Audience::Players) => ("Export the log as the players saw it", Some(" players log.md")),
        };
        let extensions: &[&str] = match self {
            Self::Import => &["json", "csv", "tsv", "txt", "md", "xml", "yaml", "monster", "ron"],
            Self::ExportTest => &["scene"],
            Self::ExportLog(_) => &["md"],
            Self::Map => MAP_FILES,
            Self::Portrait => &MAP_FILES[..4],
            _ => &["ron"],
        };
        Wording { title, extensions, suffix }
    }

    /// The dialog for opening lists only files with the extension. Nobody was asked about replacing such a file.
    fn complete(self, path: PathBuf) -> PathBuf {
        let Wording { extensions, suffix, .. } = self.wording();
        let completed = Some(path.with_extension(extensions[0]))
            .filter(|completed| suffix.is_some() && path.extension().is_none() && !completed.exists());
        completed.unwrap_or(path)
    }
}

enum Answer {
    Waiting,
    Chosen(Option<PathBuf>),
    /// There is no system dialog, so the path is typed.
    Typing(String),
}

#[derive(Default)]
pub struct FilePicker(Option<(FilePurpose, Arc<Mutex<Answer>>)>);

impl FilePicker {
    pub fn is_open(&self) -> bool {
        self.0.is_some()
    }

    /// The dialog runs on a thread of its own, so the window goes on drawing.
    pub fn ask(&mut self, ctx: &Context, purpose: FilePurpose, fight_title: &str) {
        if self.0.is_some() {
            return;
        }
        let Wording { title, extensions, suffix } = purpose.wording();
        let stem = fight_title.replace(|letter: char| !letter.is_alphanumeric(), " ");
        let name = suffix.map(|suffix| format!("{}{suffix}", stem.trim()).trim().replace(' ', "-").to_lowercase());
        let answer = Arc::new(Mutex::new(Answer::Waiting));
        self.0 = Some((purpose, answer.clone()));
        let ctx = ctx.clone();
        std::thread::spawn(move || {
            let asked = Instant::now();
            let dialog = rfd::AsyncFileDialog::new().set_title(title).add_filter(extensions.join(", "), extensions);
            let file = match &name {
                Some(name) => block_on(dialog.set_file_name(name).save_file()),
                None => block_on(dialog.pick_file()),
            };
            if let Ok(mut answer) = answer.lock() {
                *answer = match file {
                    None if asked.elapsed() < TOO_QUICK => Answer::Typing(name.unwrap_or_default()),
                    file => Answer::Chosen(file.map(PathBuf::from)),
                };
            }
            ctx.request_repaint();
        });
    }

    /// Gives a file once it is chosen.
    pub fn poll(&mut self, ctx: &Context) -> Option<(FilePurpose, PathBuf)> {
        let (purpose, answer) = self.0.clone()?;
        let chosen = match answer.lock().as_deref_mut() {
            Ok(Answer::Waiting) => return None,
            Ok(Answer::Chosen(path)) => path.take(),
            Ok(Answer::Typing(text)) => ask_for_path(ctx, &purpose.wording(), text)?,
            Err(_) => None,
        };
        self.0 = None;
        ctx.request_repaint();
        chosen.map(|path| (purpose, purpose.complete(path)))
    }
}

fn ask_for_path(ctx: &Context, wording: &Wording, text: &mut String) -> Option<Option<PathBuf>> {
    let mut chosen = None;
    let is_open = widgets::dialog(ctx, wording.title, 520.0, |ui| {
        ui.label(theme::muted("This system has no file dialog. Type the file's path."));
        let field = ui.add(widgets::text_box(text, "Path").desired_width(f32::INFINITY));
        let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        widgets::focus_first(ui, &field);
        let path = std::path::absolute(text.trim()).ok();
        let verb = match &path {
            _ if wording.suffix.is_none() => "Open",
            Some(path) if path.exists() => "Replace that file",
            _ => "Save",
        };
        ui.label(theme::muted(path.as_ref().map_or(String::new(), |path| path.display().to_string())).small());
        if ui.add_enabled(path.is_some(), widgets::primary(verb, theme::TURN)).clicked() || entered {
            chosen = path;
        }
    });
    (chosen.is_some() || !is_open).then_some(chosen)
}

/// The images come first.
const MAP_FILES: &[&str] = &["png", "jpg", "jpeg", "webp", "dd2vtt", "uvtt", "df2vtt"];

/// An image or a map's file that was just dropped on the window.
pub fn dropped_picture(ctx: &Context) -> Option<PathBuf> {
    let path = ctx.input(|input| input.raw.dropped_files.first().map(|file| file.path().to_owned()))?;
    MAP_FILES.iter().any(|known| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known))).then_some(path)
}
