//! The steps that can be undone, and those that can be redone.

use std::collections::VecDeque;

use super::step::Step;

/// How far back undo reaches.
const MAX_STEPS: usize = 2000;
/// Older steps are dropped once all together hold this many component values and entries: about 200 MiB.
const MAX_WEIGHT: usize = 1_000_000;

#[derive(Default)]
pub struct History {
    done: VecDeque<Step>,
    /// The next to redo is last.
    undone: Vec<Step>,
    weight: usize,
    pub next_serial: u64,
}

impl History {
    pub fn resumed(done: Vec<Step>, undone: Vec<Step>, next_serial: u64) -> Self {
        let weight = done.iter().chain(&undone).map(Step::weight).sum();
        Self { done: done.into(), undone, weight, next_serial }
    }

    pub fn done(&self) -> &VecDeque<Step> {
        &self.done
    }

    pub fn undone(&self) -> &[Step] {
        &self.undone
    }

    pub fn push(&mut self, step: Step) {
        self.weight -= self.undone.drain(..).map(|step| step.weight()).sum::<usize>();
        self.weight += step.weight();
        self.next_serial = self.next_serial.max(step.serial.saturating_add(1));
        self.done.push_back(step);
        while self.done.len() > MAX_STEPS || (self.weight > MAX_WEIGHT && self.done.len() > 1) {
            self.weight -= self.done.pop_front().map_or(0, |step| step.weight());
        }
    }

    /// Moves the last step to the other pile, and returns it for the caller to take back.
    pub fn undo(&mut self) -> Option<&Step> {
        self.undone.push(self.done.pop_back()?);
        self.undone.last()
    }

    pub fn redo(&mut self) -> Option<&Step> {
        self.done.push_back(self.undone.pop()?);
        self.done.back()
    }
}
