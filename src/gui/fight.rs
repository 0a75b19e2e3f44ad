//! The open fight: its session, its autosave, and the views that the panels draw.

use std::time::{Duration, Instant};

use bevy_egui::egui::Context;

use super::{fonts::Fallback, reply::Notice};
use crate::{
    data::{difficulty::Rating, lookup::Lookup},
    rules::{
        creature::Pilot,
        journal::{Audience, Journal},
    },
    session::{Refusal, Reply, Request, Session},
    store::{Autosave, Opened, OpenedFrom},
    units::{CreatureId, Id},
    view::{Answers, Beat, Board, Means, Sheet, Table, lost_pictures},
};

/// How often a stretch of play, or a save that failed, is written.
const SAVE_INTERVAL: Duration = Duration::from_secs(5);

pub struct Fight {
    pub session: Session,
    pub autosave: Autosave,
    pub table: Table,
    pub board: Board,
    pub answers: Answers,
    pub damage_types: Vec<Id>,
    /// How hard XP say that it is.
    pub rating: Option<Rating>,
    /// The answer to the last command, where the log does not hold it.
    pub notice: Option<Notice>,
    /// Why the last autosave failed.
    pub unsaved: Option<Refusal>,
    /// Of the creature whose sheet is shown.
    pub means: Means,
    /// Who the session has as steered, and how.
    pub steered: Option<(CreatureId, Pilot)>,
    sheet: Option<Sheet>,
    /// The revision that the views show.
    shown: Option<u64>,
    /// The journal has been turned into beats up to here.
    heard: u64,
    in_gesture: bool,
    last_save: Instant,
}

impl Fight {
    pub fn new(opened: Opened) -> Self {
        let Opened { mut session, autosave, notices, from } = opened;
        if let Some(origin) = autosave.origin().filter(|_| from != OpenedFrom::File) {
            session.follow_file(origin);
        }
        let mut fight = Self {
            session,
            autosave,
            table: Table::default(),
            board: Board::default(),
            answers: Answers::default(),
            damage_types: Vec::new(),
            rating: None,
            notice: (!notices.is_empty()).then(|| Notice::problem(&notices.join("\n"))),
            unsaved: None,
            means: Means::default(),
            steered: None,
            sheet: None,
            shown: None,
            heard: 0,
            in_gesture: false,
            last_save: Instant::now(),
        };
        fight.heard = fight.journal().end();
        let lost = lost_pictures(fight.session.world(), fight.session.arena());
        fight.notice = fight.notice.take().or_else(|| (!lost.is_empty()).then(|| Notice::problem(&lost.join("\n"))));
        fight
    }

    pub fn title(&self) -> &str {
        let title = self.session.title();
        if title.is_empty() { self.autosave.title() } else { title }
    }

    fn journal(&self) -> &Journal {
        self.session.of_arena()
    }

    /// A request from a widget. Its reply is shown if it is a refusal or changes nothing.
    pub fn execute(&mut self, request: Request) -> Option<Reply> {
        let is_worth_telling =
            matches!(request, Request::Undo(_) | Request::Redo(_) | Request::Include(_) | Request::Reload(_));
        let result = self.session.execute(request);
        self.notice = match &result {
            Ok(reply) if reply.changed && !is_worth_telling => None,
            Ok(reply) => Notice::reply(None, reply),
            Err(refusal) => Some(Notice::problem(&refusal.to_string())),
        };
        result.ok()
    }

    /// A request that comes with every frame of play. It leaves the notice alone unless it is refused.
    pub fn execute_quietly(&mut self, request: Request) -> bool {
        let refusal = self.session.execute_quietly(request).err();
        self.accept(refusal)
    }

    /// Gives false if play cannot go on.
    pub fn play(&mut self, length: crate::units::Ticks) -> bool {
        self.execute_quietly(Request::Play(length))
    }

    fn accept(&mut self, refusal: Option<Refusal>) -> bool {
        refusal.inspect(|refusal| self.notice = Some(Notice::problem(&refusal.to_string()))).is_none()
    }

    /// A line from the console.
    pub fn run(&mut self, line: &str) -> Option<Reply> {
        let logged = self.journal().end();
        let result = self.session.run(line);
        self.notice = match &result {
            Ok(reply) if reply.changed && self.journal().end() > logged => None,
            Ok(reply) => Notice::reply(Some(line), reply),
            Err(refusal) => Some(Notice { command: Some(line.into()), ..Notice::problem(&refusal.to_string()) }),
        };
        result.ok()
    }

    /// While this is on, all requests are one undo step.
    pub fn hold_gesture(&mut self, is_held: bool) {
        match (std::mem::replace(&mut self.in_gesture, is_held), is_held) {
            (false, true) => self.session.begin_gesture(),
            (true, false) => self.session.end_gesture(),
            _ => {}
        }
    }

    /// Gives the steered fighter back to the autopilot.
    pub fn release(&mut self) {
        if let Some((id, _)) = self.steered.take() {
            self.session.execute(Request::Steer(id, None)).ok();
        }
    }

    /// Closes a stretch of play, so that the next request is an undo step of its own.
    pub fn end_play(&mut self) {
        self.release();
        self.hold_gesture(false);
    }

    /// Saves a change at once, but a gesture or a failing disk only now and then.
    pub fn keep_saved(&mut self) {
        let can_wait = self.in_gesture || (self.unsaved.is_some() && self.shown == Some(self.session.revision()));
        if !can_wait || self.last_save.elapsed() >= SAVE_INTERVAL {
            self.save();
        }
    }

    pub fn save(&mut self) {
        self.unsaved = self.autosave.save(&mut self.session).err();
        self.last_save = Instant::now();
    }

    /// Brings the views up to date. Gives what has happened since, if anything has changed.
    pub fn refresh(&mut self, ctx: &Context, fonts: &mut Fallback) -> Option<Vec<Beat>> {
        let revision = Some(self.session.revision());
        if std::mem::replace(&mut self.shown, revision) == revision {
            return None;
        }
        let (world, arena) = (self.session.world(), self.session.arena());
        (self.table, self.board, self.sheet) = (Table::of(world, arena), Board::of(world, arena), None);
        self.answers = Answers::of(self.session.viewer_for(Audience::Gm));
        self.answers
            .texts()
            .chain(self.board.scenery.zones.iter().map(|zone| &*zone.name))
            .for_each(|text| fonts.cover(ctx, text));
        self.rating = if self.table.realtime { None } else { crate::view::difficulty::rating(world, arena) };
        self.damage_types = Lookup::of(world, arena).types().into_iter().collect();
        fonts.cover(ctx, self.title());
        self.table.rows.iter().for_each(|row| row.texts().for_each(|text| fonts.cover(ctx, text)));
        let beats = self.journal().since(self.heard).filter_map(|entry| Beat::of(entry)).collect();
        self.heard = self.journal().end();
        Some(beats)
    }

    /// Makes the sheet of this creature the one that [`Self::sheet`] gives.
    pub fn turn_to(&mut self, id: Option<CreatureId>, ctx: &Context, fonts: &mut Fallback) {
        if self.sheet.as_ref().map(|sheet| sheet.id) != id {
            let (world, arena) = (self.session.world(), self.session.arena());
            self.sheet = id.and_then(|id| self.session.entity(id)).map(|who| Sheet::of(world, arena, who));
            self.means = self.session.ask(|fight| Some(Means::of(fight, fight.entity(id?)?))).unwrap_or_default();
            self.sheet.iter().flat_map(Sheet::texts).for_each(|text| fonts.cover(ctx, text));
        }
    }

    pub fn sheet(&self) -> Option<&Sheet> {
        self.sheet.as_ref()
    }
}

impl Drop for Fight {
    /// Closing the window in the middle of play loses nothing. After a panic the last autosave is the safer one.
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.hold_gesture(false);
            self.save();
        }
    }
}
