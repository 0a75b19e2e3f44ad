//! All that the window holds, and what happens between one frame's panels and the next's.

use std::path::Path;

use bevy::prelude::Resource;
use bevy_egui::egui::{Context, Event};

use super::{
    arena::{Controls, Reloader, Timeline, Transport, Tuning},
    board::{Hands, Stage},
    campaign::Page,
    fields::AllFields,
    fifth::Fifth,
    fight::Fight,
    files::Picker,
    fonts::Fallback,
    lab::Lab,
    log::Log,
    new_creature::NewCreature,
    players::{PlayersWindow, Screen},
    prompt::Prompt,
    quick_hit::QuickHit,
    reply::Notice,
    scoreboard::Scoreboard,
    selection::Selection,
    settings::Settings,
};
use crate::{
    data::load::{self, Sample},
    session::{Refusal, Reply, Request, Session},
    store::{Opened, Store},
};

#[derive(Resource)]
pub struct AppState {
    pub store: Store,
    pub settings: Settings,
    pub fight: Fight,
    pub panels: Panels,
    /// What the panels have asked for in this frame.
    pub requests: Vec<Request>,
    pub prompt: Prompt,
    pub picker: Picker,
    pub dialog: Option<Dialog>,
    pub fonts: Fallback,
    pub players: PlayersWindow,
    stored_settings: Settings,
    /// The user has been told that leaving this fight would lose it.
    warned: bool,
}

/// The state of the panels. It starts afresh with each fight.
#[derive(Default)]
pub struct Panels {
    pub selection: Selection,
    pub scoreboard: Scoreboard,
    pub stage: Stage,
    pub hands: Hands,
    pub log: Log,
    pub lab: Lab,
    pub tab: Tab,
    pub quick_hit: QuickHit,
    pub all_fields: AllFields,
    pub transport: Transport,
    pub controls: Controls,
    pub tuning: Tuning,
    pub timeline: Timeline,
    pub reloader: Reloader,
    pub fifth: Fifth,
    pub screen: Screen,
}

/// What the right panel shows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Selected,
    Act,
    Tuning,
}

/// What stands over the whole window.
pub enum Dialog {
    Shortcuts,
    NewCreature(Box<NewCreature>),
    Page(Box<dyn Page>),
}

impl AppState {
    pub fn open(store: Store, file: Option<&Path>) -> Result<Self, Refusal> {
        let first_sample =
            || load::samples().first().map_or_else(|| store.session(None), |sample| sample_session(&store, sample));
        let opened = store.open(file, first_sample)?;
        let settings: Settings = store.settings();
        Ok(Self {
            fight: Fight::new(opened),
            store,
            stored_settings: settings.clone(),
            settings,
            panels: Panels::default(),
            requests: Vec::new(),
            prompt: Prompt::default(),
            picker: Picker::default(),
            dialog: None,
            fonts: Fallback::default(),
            players: PlayersWindow::default(),
            warned: false,
        })
    }

    pub fn window_title(&self) -> String {
        format!("{} · Skirmish", crate::units::printable_line(self.fight.title()))
    }

    /// Puts the open fight away, saved, and takes up another. A failure is shown instead.
    pub fn switch_to(&mut self, open: impl FnOnce(&Store) -> Result<Opened, Refusal>) {
        self.pause();
        self.fight.save();
        if let Some(cause) = self.fight.unsaved.as_ref().filter(|_| !self.warned) {
            let warning = format!("{cause}\nThis fight is not saved. Save it elsewhere, or ask again to leave it.");
            (self.fight.notice, self.warned) = (Some(Notice::problem(&warning)), true);
            return;
        }
        match open(&self.store) {
            Ok(opened) => {
                (self.fight, self.panels, self.warned) = (Fight::new(opened), Panels::default(), false);
                self.requests.clear();
            }
            Err(refusal) => self.fight.notice = Some(Notice::problem(&refusal.to_string())),
        }
    }

    pub fn open_empty(&mut self) {
        self.switch_to(|store| Ok(store.begin("New fight", store.session(None)?)));
    }

    pub fn open_sample(&mut self, sample: &Sample) {
        self.switch_to(|store| Ok(store.begin(sample.title, sample_session(store, sample)?)));
    }

    pub fn pause(&mut self) {
        self.panels.transport.playing = false;
        self.panels.controls.release(&mut self.fight);
        self.fight.hold_gesture(false);
    }

    /// A line from the console.
    pub fn run(&mut self, line: &str) {
        self.fight.hold_gesture(false);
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
        let was_running = self.panels.transport.is_running();
        if let Some(ticks) = self.panels.transport.due(ctx, &self.fight.table) {
            // An answer gives way to the log when play starts.
            self.fight.notice.take_if(|notice| !notice.is_problem && !was_running);
            self.fight.hold_gesture(true);
            self.panels.controls.steer(&mut self.fight);
            self.panels.transport.playing &= ticks.is_zero() || self.fight.play(ticks);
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
                let was_rewinding = matches!(request, Request::Rewind(_)) && !self.panels.transport.playing;
                if !was_rewinding {
                    self.pause();
                }
            }
            // One drag is one undo step. Anything else that interrupts play is a step of its own.
            self.fight.hold_gesture(is_dragging);
            let reply = self.fight.execute(request);
            self.select_created(reply);
        }
        if !self.panels.transport.playing {
            self.panels.controls.release(&mut self.fight);
            if !is_dragging {
                self.fight.hold_gesture(false);
            }
        }
        self.fight.keep_saved();
        if self.refresh(ctx) | self.panels.quick_hit.refresh(&mut self.fight.session) | is_busy {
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
        self.panels.stage.cosmetics.start(beats);
        self.panels.selection.forget_missing(&self.fight.table);
        true
    }
}

fn sample_session(store: &Store, sample: &Sample) -> Result<Session, Refusal> {
    let mut session = store.session(None)?;
    session.open_text(sample.text, Path::new(""))?;
    Ok(session)
}
