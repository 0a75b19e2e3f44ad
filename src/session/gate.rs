//! `execute`: a request is carried out whole and becomes one undo step, or is refused and leaves nothing changed.

use std::path::PathBuf;

use super::{
    Session,
    commands::{
        amend, attempt,
        files::load,
        script::{self, Script},
        undo::{label, take_back, travel},
    },
    history::Step,
    reply::{Preview, Refusal, Reply},
    request::Request,
};
use crate::{
    dice::Roller,
    rules::{
        arena::Clock,
        drive,
        journal::{Audience, Event},
    },
    session::commands::company::Company,
    view::{Viewer, words},
};

impl Session {
    pub(crate) fn execute(&mut self, request: Request) -> Result<Reply, Refusal> {
        self.pass(request, true, None)
    }

    /// For a caller that shows the log and not the reply: the entries are not put into words.
    pub(crate) fn execute_quietly(&mut self, request: Request) -> Result<Reply, Refusal> {
        self.pass(request, false, None)
    }

    /// The party and the table's settings, to take to another encounter.
    pub(crate) fn company(&self) -> Company {
        Company::of(&self.context, &self.undo)
    }

    /// Loads an encounter and brings a company into it, as one step.
    pub(crate) fn load_with(&mut self, path: PathBuf, company: &Company) -> Result<Reply, Refusal> {
        self.pass(Request::Load(path), true, Some(company))
    }

    /// Brings a company into a fight that has just been opened, as no undo step.
    pub(crate) fn receive(&mut self, company: &Company) -> Reply {
        company.arrive(&mut self.context, &mut self.undo);
        self.revision += 1;
        std::mem::take(&mut self.context.reply)
    }

    fn pass(&mut self, request: Request, worded: bool, company: Option<&Company>) -> Result<Reply, Refusal> {
        let Self { context: cx, undo, tuning, files, .. } = self;
        if !undo.can_defer(&request) {
            undo.commit_deferred(&mut cx.world);
        }
        cx.reply = Reply::default();
        // These work on the undo steps themselves, and always change the fight.
        let changed = match request {
            Request::Undo(count) => travel(cx, undo, tuning, files, count, false).map(|()| true),
            Request::Redo(count) => travel(cx, undo, tuning, files, count, true).map(|()| true),
            Request::Amend(hit, amendment) => amend::amend_hit(cx, undo, tuning, files, hit, amendment).map(|()| true),
            Request::LegendaryResistance(who) if amend::failed_save_of(cx, undo, who).is_some() => {
                amend::amend_save(cx, undo, tuning, files, who).map(|()| true)
            }
            Request::Mend { step, with } => {
                super::commands::mend::mend(cx, undo, tuning, files, step, with).map(|()| true)
            }
            Request::Load(path) => load(cx, undo, tuning, files, &path, company).map(|()| true),
            request => self.take_step(request, worded),
        };
        drive::refresh(&mut self.context.world);
        let changed = changed?;
        if changed && worded {
            let offers = words::offers(self.context.viewer());
            self.context.reply.lines.extend(offers);
        }
        self.revision += u64::from(changed);
        self.overflow.take_from(self.context.journal_mut());
        #[cfg(test)]
        assert!(self.undo.is_true_to(&mut self.context.world), "a change escaped undo");
        Ok(Reply { changed, ..std::mem::take(&mut self.context.reply) })
    }

    /// Returns whether the fight changed.
    fn take_step(&mut self, request: Request, worded: bool) -> Result<bool, Refusal> {
        let Self { context: cx, undo, tuning, files, .. } = self;
        let (log_from, base) = (cx.journal().end(), undo.base_of_gesture());
        cx.journal_mut().step = undo.serial();
        if let Err(refusal) = attempt(cx, undo, tuning, files, &request) {
            // That went back to the last commit. The same requests on the same dice lead here again, and the log
            // still has their entries.
            for accepted in undo.take_deferred() {
                cx.silently(|cx| attempt(cx, undo, tuning, files, &accepted))?;
                undo.commit(&mut cx.world);
            }
            return Err(refusal);
        }
        if worded {
            let told = words::reply(cx.viewer(), cx.journal().since(log_from).map(|entry| &**entry));
            cx.reply.lines.splice(..0, told);
        }
        // Recording a large board costs several times as much as playing a tick of it, so it waits until it is needed.
        if undo.can_defer(&request) && !tuning.timeline.is_due(cx.of_arena::<Clock>().time) {
            undo.defer(request);
            return Ok(true);
        }
        let changes = undo.commit(&mut cx.world);
        // A request that changed nothing is no step and leaves no entry, unless it judged a real die.
        let is_verdict = |event: &Event| matches!(event, Event::Attack(_) | Event::Save(_));
        if changes.is_empty() && !cx.journal().since(log_from).any(|entry| is_verdict(&entry.event)) {
            cx.journal_mut().truncate(log_from);
            return Ok(false);
        }
        tuning.note(&request, cx.names(), undo);
        if let Some(base) = base {
            undo.open(base, label(cx, &request, log_from), log_from);
        }
        if undo.has_open_step() {
            undo.add_to_open_step(request);
        } else {
            let step = undo.new_step(&cx.world, label(cx, &request, log_from), &[request], log_from);
            undo.history.push(Step { changes, ..step });
        }
        Ok(true)
    }

    /// What a request would do to each target. It runs on other dice, and the fight's own are not touched.
    pub(crate) fn preview(&mut self, request: Request) -> Result<Vec<Preview>, Refusal> {
        if !matches!(request, Request::Damage(_) | Request::Heal { .. } | Request::Use(_) | Request::Attack(_)) {
            return Ok(Vec::new());
        }
        let Self { context: cx, undo, tuning, files, .. } = self;
        undo.commit_deferred(&mut cx.world);
        let log_from = cx.journal().end();
        cx.world.entity_mut(cx.arena).insert(Roller::seeded(0));
        attempt(cx, undo, tuning, files, &request)?;
        // It shows what would happen if nobody reacted, and nothing of what was waiting before it.
        let own_from = cx.went_on_to;
        drive::go_on(&mut cx.world, cx.arena);
        let previews = cx.journal().since(own_from).filter_map(|entry| {
            let Event::Hit(hit) = &entry.event else { return None };
            let line = words::HitWords::new(Viewer { audience: Audience::Gm, ..cx.viewer() }, hit)?.forecast();
            Some(Preview { who: hit.target.id, hp_after: hit.health.current(), line })
        });
        let previews = previews.collect();
        take_back(cx, undo, log_from);
        Ok(previews)
    }

    /// Until it ends, all requests make one undo step.
    pub(crate) fn begin_gesture(&mut self) {
        self.undo.begin_gesture();
    }

    pub(crate) fn end_gesture(&mut self) {
        self.undo.end_gesture(&mut self.context.world);
    }

    pub(crate) fn script(&mut self, through_rewinds: bool) -> Result<Script, Refusal> {
        script::script(&mut self.context, &mut self.undo, through_rewinds)
    }
}
