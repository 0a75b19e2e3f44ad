//! All that the window holds, and what happens between one frame's panels and the next's.

use std::path::{Path, PathBuf};

use bevy::prelude::Resource;
use bevy_egui::egui::{Context, Event};

use super::{
    arena::{Controls, FrameStrip, Playback, Reloader, Timeline, Tuning},
    board_panel::BoardPanel,
    dialog::Dialog,
    fifth::{ActPanel, offer_card::OfferCard, turn_card::TurnCard},
    fight::Fight,
    files::{FilePicker, FilePurpose},
    fonts::Fallback,
    lab::{Lab, Replay},
    log::Log,
    players::{PlayersWindow, Screen},
    prompt::Prompt,
    reply::Notice,
    request::{AppRequest, FightSource, OpenDialog},
    scoreboard::Scoreboard,
    selected::SelectedPanel,
    selection::Selection,
    settings::Settings,
    tab::Tab,
};
use crate::{
    console::log_markdown,
    data::load::{self, Sample},
    rules::arena::Phase,
    session::{Refusal, Reply, Request, Session, request::maps::MapsRequest, save::write_atomically},
    store::{Opened, Store},
};

/// Only the frame loop takes all of this. A panel is handed its parts.
#[derive(Resource)]
pub struct AppState {
    pub store: Store,
    pub settings: Settings,
    pub fight: Fight,
    pub panels: Panels,
    /// Set while the open fight is a replay from the Lab: the one that it is a replay of, as it was left.
    pub behind_replay: Option<(Fight, Panels)>,
    /// What the panels have asked of the fight in this frame.
    pub requests: Vec<Request>,
    /// What they have asked of the application.
    pub app_requests: Vec<AppRequest>,
    pub prompt: Prompt,
    picker: FilePicker,
    pub dialog: Option<Dialog>,
    pub fonts: Fallback,
    pub players: PlayersWindow,
    #[cfg(feature = "web")]
    pub invite: super::invite::Invite,
    stored_settings: Settings,
    /// The user has been told that leaving this fight would lose it.
    warned: bool,
}

/// The state of the panels. It starts afresh with each fight.
#[derive(Default)]
pub struct Panels {
    pub selection: Selection,
    pub scoreboard: Scoreboard,
    pub turn_card: TurnCard,
    pub offer_card: OfferCard,
    pub board: BoardPanel,
    pub log: Log,
    pub lab: Lab,
    pub tab: Tab,
    pub selected: SelectedPanel,
    pub playback: Playback,
    pub controls: Controls,
    pub tuning: Tuning,
    pub timeline: Timeline,
    pub frames: FrameStrip,
    pub reloader: Reloader,
    pub act: ActPanel,
    pub screen: Screen,
}

impl AppState {
    pub fn open(store: Store, file: Option<&Path>) -> Result<Self, Refusal> {
        let first_sample =
            || load::samples().first().map_or_else(|| store.session(None), |sample| sample_session(&store, sample));
        let opened = store.open(file, first_sample)?;
        let settings: Settings = store.settings();
        Ok(Self {
            fight: Fight::new(opened),
            #[cfg(feature = "web")]
            invite: super::invite::Invite::new(&store),
            store,
            stored_settings: settings.clone(),
            settings,
            panels: Panels::default(),
            behind_replay: None,
            requests: Vec::new(),
            app_requests: Vec::new(),
            prompt: Prompt::default(),
            picker: FilePicker::default(),
            dialog: None,
            fonts: Fallback::default(),
            players: PlayersWindow::default(),
            warned: false,
        })
    }

    pub fn window_title(&self) -> String {
        format!("{} · Skirmish", crate::units::printable_line(self.fight.title()))
    }

    /// Carries out what the panels have asked of the application so far.
    pub fn handle_app_requests(&mut self, ctx: &Context) {
        for request in std::mem::take(&mut self.app_requests) {
            self.handle(ctx, request);
            ctx.request_repaint();
        }
    }

    fn handle(&mut self, ctx: &Context, request: AppRequest) {
        match request {
            AppRequest::OpenDialog(dialog) => self.open_dialog(dialog),
            AppRequest::PickFile(purpose) => self.picker.ask(ctx, purpose, self.fight.title()),
            AppRequest::SwitchFight(source) => {
                self.switch_to(&source);
                if let (FightSource::Prepared { title, .. }, Some(Dialog::Encounters(dialog))) =
                    (&source, &mut self.dialog)
                    && !dialog.after_run(title, &self.fight, &self.store)
                {
                    self.dialog = None;
                }
            }
            AppRequest::Pause => self.pause(),
            AppRequest::EndFight => {
                if self.fight.table.phase == Phase::Running {
                    self.open_dialog(OpenDialog::Summary);
                }
                self.pause();
                self.fight.execute_quietly(Request::End);
            }
            AppRequest::TakeOver(id) => self.panels.controls.take_over(id, &mut self.panels.playback),
            AppRequest::Run(line) => self.run(&line),
            AppRequest::CloseNotice => self.fight.notice = None,
            AppRequest::OpenPalette => self.panels.act.open_palette(ctx, &mut self.panels.tab),
            AppRequest::OpenTuning => self.panels.tab = Tab::Tuning,
            AppRequest::OpenRules => {
                self.panels.tab = Tab::Tuning;
                self.panels.tuning.turn_to_rules();
            }
            #[cfg(feature = "web")]
            AppRequest::InvitePlayers => self.invite.open_dialog(),
            AppRequest::ToggleLab => {
                self.pause();
                self.panels.lab.is_open ^= true;
            }
            AppRequest::StartReplay(number) => match self.panels.lab.replay(number, self.fight.title()) {
                Ok(replay) => replay.into_iter().for_each(|replay| self.start_replay(replay)),
                Err(refusal) => self.panels.lab.problem = Some(refusal),
            },
            AppRequest::EndReplay => self.end_replay(),
        }
    }

    fn open_dialog(&mut self, wanted: OpenDialog) {
        self.dialog = Some(Dialog::new(wanted, &mut self.fight, &self.store));
    }

    /// After the panels: the file picker and the open dialog.
    pub fn show_dialogs(&mut self, ctx: &Context) {
        if let Some(step) = self.panels.log.to_mend.take() {
            self.pause();
            self.open_dialog(OpenDialog::Mend(step));
        }
        #[cfg(feature = "web")]
        self.invite.show(ctx, self.behind_replay.as_ref().map_or(&self.fight, |(real, _)| real));
        if let Some((purpose, path)) = self.picker.poll(ctx) {
            self.use_file(purpose, path);
        }
        let Some(dialog) = &mut self.dialog else { return };
        // The summary stands aside while a file is chosen for it.
        if matches!(dialog, Dialog::Summary(_)) && self.picker.is_open() {
            return;
        }
        let is_open = dialog.show(ctx, &mut self.fight, &self.store, &mut self.settings, &mut self.app_requests);
        dialog.names().into_iter().for_each(|name| self.fonts.cover(ctx, name));
        if !is_open {
            self.dialog = None;
        }
    }

    /// On a token it becomes that token's picture, and anywhere else the map.
    pub fn drop_picture(&mut self, ctx: &Context, path: PathBuf) {
        let token = ctx.pointer_hover_pos().and_then(|at| self.panels.board.display.token_at(&self.fight.board, at));
        token.into_iter().for_each(|token| self.panels.selection.set([token.id]));
        self.use_file(if token.is_some() { FilePurpose::Portrait } else { FilePurpose::Map }, path);
    }

    fn use_file(&mut self, purpose: FilePurpose, path: PathBuf) {
        let (text, done) = match purpose {
            FilePurpose::Open => return self.switch_to(&FightSource::File(path)),
            FilePurpose::Include => return self.requests.push(Request::Include(path)),
            FilePurpose::Map => {
                self.panels.board.display.fit();
                return self.app_requests.push(AppRequest::Run(format!("map {}", path.display())));
            }
            FilePurpose::Portrait => {
                return self
                    .requests
                    .push(Request::Maps(MapsRequest::Portray(self.panels.selection.ids().to_vec(), Some(path))));
            }
            FilePurpose::ExportTest => {
                self.pause();
                return self.app_requests.push(AppRequest::Run(format!("export {}", path.display())));
            }
            FilePurpose::Save => return self.requests.push(Request::Save(path)),
            FilePurpose::Import => return self.open_dialog(OpenDialog::ImportFiles(vec![path])),
            FilePurpose::ExportLog(audience) => (log_markdown(&self.fight.session, audience), "Wrote the log"),
            FilePurpose::SaveOverlay => (self.fight.session.overlay_text(), "Saved the tuning"),
        };
        self.fight.notice = Some(match write_atomically(&path, &text) {
            Ok(()) => Notice::news(&format!("{done} to {}.", path.display())),
            Err(error) => Notice::problem(&error.to_string()),
        });
    }

    fn start_replay(&mut self, Replay { title, session, is_live }: Replay) {
        self.pause();
        self.fight.save();
        let replay = Fight::new(self.store.begin(&title, session));
        self.behind_replay = Some((std::mem::replace(&mut self.fight, replay), std::mem::take(&mut self.panels)));
        self.panels.playback.playing = is_live;
        self.requests.clear();
    }

    fn end_replay(&mut self) {
        self.pause();
        let Some(real) = self.behind_replay.take() else { return };
        let was_saved = self.fight.autosave.path().is_some();
        (self.fight, self.panels) = real;
        self.requests.clear();
        // The next start opens the latest autosave, and that must not be the replay's.
        if was_saved {
            self.fight.unsaved = self.fight.autosave.write(&mut self.fight.session).err();
        }
    }

    /// Puts the open fight away, saved, and takes up another. A failure is shown instead.
    fn switch_to(&mut self, source: &FightSource) {
        self.pause();
        self.fight.save();
        if let Some(cause) = self.fight.unsaved.as_ref().filter(|_| !self.warned) {
            let warning = format!("{cause}\nThis fight is not saved. Save it elsewhere, or ask again to leave it.");
            (self.fight.notice, self.warned) = (Some(Notice::problem(&warning)), true);
            return;
        }
        let company = match source {
            FightSource::Prepared { title, .. } => Some(self.fight.session.company().titled(title)),
            FightSource::Empty => Some(self.fight.session.company().without_party()),
            FightSource::Sample(_) | FightSource::File(_) | FightSource::Paused(_) => None,
        };
        match open_fight(&self.store, source) {
            Ok(mut opened) => {
                let arrival = company.map(|company| opened.session.receive(&company)).unwrap_or_default();
                (self.fight, self.panels, self.warned) = (Fight::new(opened), Panels::default(), false);
                self.fight.notice = self.fight.notice.take().or_else(|| Notice::reply(None, &arrival));
                self.behind_replay = None;
                self.requests.clear();
            }
            Err(refusal) => self.fight.notice = Some(Notice::problem(&refusal.to_string())),
        }
    }

    fn pause(&mut self) {
        self.panels.playback.playing = false;
        self.fight.end_play();
    }

    /// A line from the console.
    pub fn run(&mut self, line: &str) {
        self.fight.hold_gesture(false);
        #[cfg(feature = "web")]
        if self.behind_replay.is_none() && self.invite.run(&mut self.fight, line) {
            return;
        }
        let reply = self.fight.run(line);
        self.select_created(reply);
    }

    fn select_created(&mut self, reply: Option<Reply>) {
        if let Some(reply) = reply.filter(|reply| !reply.created.is_empty()) {
            self.panels.selection.set(reply.created);
        }
    }

    /// Before the panels: time passes, and files that changed are read again.
    pub fn begin_frame(&mut self, ctx: &Context) {
        self.panels.reloader.poll(ctx, &self.store, &mut self.fight);
        self.panels.controls.keys.clone_from(&self.settings.keys);
        let was_running = self.panels.playback.is_running();
        if let Some(ticks) = self.panels.playback.due(ctx, &self.fight.table) {
            // An answer gives way to the log when play starts.
            self.fight.notice.take_if(|notice| !notice.is_problem && !was_running);
            self.fight.hold_gesture(true);
            self.panels.controls.steer(&mut self.fight);
            self.panels.playback.playing &= ticks.is_zero() || self.fight.play(ticks);
            if !ticks.is_zero() {
                self.panels.controls.act(&mut self.fight);
            }
        }
        for event in ctx.input(|input| input.events.clone()) {
            if let Event::Text(text) | Event::Paste(text) = event {
                self.fonts.cover(ctx, &text);
            }
        }
        self.refresh(ctx);
        self.panels.controls.refresh(&self.fight);
    }

    /// After the panels: their requests are carried out, and the fight is saved.
    pub fn end_frame(&mut self, ctx: &Context) {
        let requests = std::mem::take(&mut self.requests);
        let is_dragging = ctx.dragged_id().is_some() && !ctx.input(|input| input.pointer.any_released());
        let is_busy = !requests.is_empty();
        for request in requests {
            if matches!(request, Request::Undo(_) | Request::Redo(_) | Request::Rewind(_)) {
                let was_rewinding = matches!(request, Request::Rewind(_)) && !self.panels.playback.playing;
                if !was_rewinding {
                    self.pause();
                }
            }
            // One drag is one undo step. Anything else that interrupts play is a step of its own.
            self.fight.hold_gesture(is_dragging);
            let reply = self.fight.execute(request);
            self.select_created(reply);
        }
        if !self.panels.playback.playing {
            self.fight.release();
            if !is_dragging {
                self.fight.hold_gesture(false);
            }
        }
        self.fight.keep_saved();
        #[cfg(feature = "web")]
        {
            // The Lab's replays are not the players' business.
            let fight = self.behind_replay.as_mut().map_or(&mut self.fight, |(real, _)| real);
            self.invite.attend(ctx, fight, &mut self.fonts, self.panels.playback.playing);
        }
        if self.refresh(ctx) | self.panels.selected.quick_hit.refresh(&mut self.fight.session) | is_busy {
            ctx.request_repaint();
        }

        self.settings.zoom = ctx.zoom_factor();
        if self.settings != self.stored_settings {
            self.stored_settings = self.settings.clone();
            // Without them the next start only looks a little different.
            self.store.save_settings(&self.settings).ok();
        }
    }

    fn refresh(&mut self, ctx: &Context) -> bool {
        let Some(beats) = self.fight.refresh(ctx, &mut self.fonts) else { return false };
        self.panels.frames.follow(&self.fight, &beats);
        let steered = self.panels.controls.fighter();
        if beats
            .iter()
            .any(|beat| beat.is_felt() && steered.is_some_and(|id| beat.target == id || beat.source == Some(id)))
        {
            self.panels.playback.stop_for_hit();
        }
        self.panels.board.display.cosmetics.start(beats, self.fight.table.realtime);
        self.panels.selection.forget_missing(&self.fight.table);
        true
    }
}

fn open_fight(store: &Store, source: &FightSource) -> Result<Opened, Refusal> {
    match source {
        FightSource::Empty => {
            let mut session = store.session(None)?;
            session.open_text("(rules: (distance: grid))", Path::new(""))?;
            Ok(store.begin("New fight", session))
        }
        FightSource::Sample(sample) => Ok(store.begin(sample.title, sample_session(store, sample)?)),
        FightSource::File(path) => store.open_file(path),
        FightSource::Prepared { title, path } => {
            let mut session = store.session(Some(path))?;
            session.reseed(rand::random());
            Ok(store.begin(title, session))
        }
        FightSource::Paused(fight) => store.resume(fight),
    }
}

fn sample_session(store: &Store, sample: &Sample) -> Result<Session, Refusal> {
    let mut session = store.session(None)?;
    session.open_text(sample.text, Path::new(""))?;
    Ok(session)
}
