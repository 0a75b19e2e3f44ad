//! Looking at the fight as it was before a step.

use super::{
    Session,
    commands::mend,
    history::{LogTail, Step},
    reply::{Forecast, Refusal},
    request::Request,
};
use crate::rules::drive;

impl Session {
    /// The serial of the step that `undo N` would take back last.
    pub(crate) fn step_back(&mut self, count: usize) -> Option<u64> {
        self.undo.close_step(&mut self.context.world);
        self.undo.history.done().iter().rev().nth(count.checked_sub(1)?).map(|step| step.serial)
    }

    /// What a step asks, with the latest correction of it in force.
    pub(crate) fn requests_of_step(&self, serial: u64) -> Option<Vec<Request>> {
        let mut void = Vec::new();
        for step in self.undo.history.done().iter().rev() {
            let requests = step.requests.read().ok()?;
            match &requests[..] {
                _ if step.serial == serial => return Some(requests),
                [Request::Mend { .. }] if void.contains(&step.serial) => {}
                [Request::Mend { step, with }] if *step == serial => return Some(with.clone()),
                [Request::Mend { step, .. }] => void.push(*step),
                _ => {}
            }
        }
        None
    }

    /// Asks something of the fight as it stood before a step, such as whom a name meant then.
    pub(crate) fn before_step<T>(&mut self, serial: u64, ask: impl FnOnce(&Self) -> T) -> Option<T> {
        self.undo.close_step(&mut self.context.world);
        let first = self.undo.history.done().iter().rposition(|step| step.serial == serial)?;
        let log = LogTail::of(self.context.journal(), 0);
        self.cross_from(first, false);
        let answer = ask(self);
        self.cross_from(first, true);
        log.restore(self.context.journal_mut(), 0);
        Some(answer)
    }

    fn cross_from(&mut self, first: usize, forwards: bool) {
        let (world, ledger) = (&mut self.context.world, &mut self.undo.ledger);
        let steps = self.undo.history.done().range(first..);
        let cross = |step: &Step| step.cross(world, ledger, forwards);
        if forwards {
            steps.for_each(cross)
        } else {
            steps.rev().for_each(cross)
        }
        drive::refresh(&mut self.context.world);
    }

    /// What would differ if these requests had stood in a step's place.
    pub(crate) fn foresee_mend(&mut self, step: u64, with: &[Request]) -> Result<Forecast, Refusal> {
        let Self { context, undo, files, .. } = self;
        let forecast = mend::foresee(context, undo, files, step, with);
        drive::refresh(&mut context.world);
        forecast
    }
}
