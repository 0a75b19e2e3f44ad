//! Goes back to before a step and plays everything since again, with one thing changed.
//!
//! A correction is an undo step that is never played itself. It stays in force whenever the step that it corrects is
//! played again, until it is undone or corrected in turn.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use bevy::prelude::*;

use super::{context::Context, dispatch};
use crate::{
    dice::{Roller, Tape},
    rules::{
        creature::{NextId, ReturningIds},
        drive,
        journal::{Amended, Audience},
    },
    session::{
        files::Files,
        history::{Change, LogTail, Snapshot, Step, Undo},
        reply::{LeftOut, Refusal, refuse},
        request::Request,
        tuning::Tuning,
    },
    view::words,
};

pub enum Correction {
    Hit(Amended),
    /// These requests stand in for those of a step.
    Step(u64, Vec<Request>),
}

impl Correction {
    fn of(step: &Step, requests: &[Request]) -> Option<Self> {
        match requests {
            [Request::Mend { step, with }] => Some(Self::Step(*step, with.clone())),
            _ => step.amended.map(Self::Hit),
        }
    }

    fn target(&self) -> u64 {
        match self {
            Self::Hit(amended) => amended.step,
            Self::Step(step, _) => *step,
        }
    }
}

/// The fight as it was before it was played again. The world holds the new one.
pub struct Retake {
    pub before: Snapshot,
    log_before: LogTail,
    log_from: u64,
    /// The first step that was played again.
    earliest: u64,
    pub left_out: Vec<LeftOut>,
}

impl Retake {
    /// Has the reply tell how one step went this time.
    pub fn retell(&self, cx: &mut Context, step: u64) {
        let retold = cx.journal().since(self.log_from).filter(|entry| entry.step == step).map(|entry| &**entry);
        cx.reply.lines = words::reply(cx.viewer(), retold);
    }

    /// Makes all of it one undo step.
    pub fn keep(
        self,
        cx: &mut Context,
        undo: &mut Undo,
        tuning: &mut Tuning,
        label: String,
        request: Request,
        amended: Option<Amended>,
    ) {
        let step = Step {
            amended,
            changes: Change::all_between(&self.before, undo.ledger.snapshot()),
            log_before: self.log_before,
            ..undo.new_step(&cx.world, label, &[request], self.log_from)
        };
        undo.history.push(step);
        tuning.timeline.forget_from(self.earliest);
    }

    pub fn abandon(&self, cx: &mut Context, undo: &mut Undo) {
        undo.ledger.restore(&mut cx.world, &self.before);
        self.log_before.restore(cx.journal_mut(), self.log_from);
    }
}

/// One step as it is to be played.
struct Take {
    /// Its place among the undo steps.
    index: usize,
    serial: u64,
    /// What it asked at the time; nothing, if it is a correction.
    original: Vec<Request>,
    replacement: Option<Vec<Request>>,
    /// The step that it corrects.
    corrects: Option<u64>,
    dice: Roller,
    tape: Tape,
    /// Later steps name creatures by id, so those that it made get the same ones again.
    ids: VecDeque<u32>,
}

impl Take {
    fn requests(&self) -> &[Request] {
        self.replacement.as_deref().unwrap_or(&self.original)
    }

    fn changes_the_queue(&self) -> bool {
        let is_about_it = |request: &Request| matches!(request, Request::QueueDice(_) | Request::ClearDice);
        self.replacement.as_ref().is_some_and(|new| new.iter().chain(&self.original).any(is_about_it))
    }
}

pub fn play_again(
    cx: &mut Context,
    undo: &mut Undo,
    files: &mut Files,
    correction: Correction,
) -> Result<Retake, Refusal> {
    let replaced = if let Correction::Step(step, _) = correction { Some(step) } else { None };
    let (mut takes, amendments) = script(cx, undo, correction)?;
    let done = undo.history.done();
    let log_from = takes.iter().map(|take| done[take.index].log_from).min().unwrap_or_default();
    let already_out = left_out_before(cx, undo, &takes);
    let mut retake = Retake {
        before: undo.ledger.snapshot().clone(),
        log_before: LogTail::of(cx.journal(), log_from),
        log_from,
        earliest: takes.last().map_or(0, |take| take.serial),
        left_out: Vec::new(),
    };
    let (mut dice, next_id) = (cx.of_arena::<Roller>().clone(), cx.of_arena::<NextId>().0);
    let mut spare = go_back(cx, undo, files, &mut takes, dice.faces.clone());

    cx.world.entity_mut(cx.arena).insert(NextId(next_id));
    cx.journal_mut().amendments = amendments;
    // Once a `dice` step is corrected, the steps after it take their real dice from the new queue.
    let (mut queue, mut mistake) = (None::<VecDeque<u32>>, None);
    for take in takes.iter_mut().rev().filter(|take| take.corrects.is_none() || take.replacement.is_some()) {
        if take.changes_the_queue() {
            queue.get_or_insert_with(|| take.dice.faces.clone());
        }
        let mut tape = std::mem::take(&mut take.tape);
        if queue.is_some() {
            tape.forget_queued();
            spare.clear();
        }
        (tape.is_recording, tape.spare, tape.branch) = (false, spare, take.dice.clone().draw());
        take.dice.faces = queue.clone().unwrap_or_default();
        cx.world.entity_mut(cx.arena).insert(take.dice.clone());
        cx.world.insert_resource(ReturningIds(take.ids.clone()));
        undo.ledger.commit(&mut cx.world);
        let refusal = play(cx, undo, files, take.serial, take.requests(), &mut tape).1;
        spare = tape.spare;
        queue = queue.map(|_| cx.of_arena::<Roller>().faces.clone());
        match refusal {
            Some(refusal) if replaced == Some(take.serial) => {
                mistake = Some(refusal);
                break;
            }
            Some(cause) if !already_out.contains(&take.serial) => {
                let label = undo.history.done()[take.index].label.clone();
                retake.left_out.push(LeftOut { step: take.serial, label, cause });
            }
            _ => {}
        }
    }
    cx.world.remove_resource::<ReturningIds>();
    cx.journal_mut().amendments.clear();
    spare.drain(..spare.len().saturating_sub(dice.faces.len()));
    dice.faces = queue.unwrap_or(spare);
    cx.world.entity_mut(cx.arena).insert(dice);
    undo.ledger.commit(&mut cx.world);
    cx.reply = default();
    match mistake {
        Some(refusal) => {
            retake.abandon(cx, undo);
            Err(refusal)
        }
        None => Ok(retake),
    }
}

/// The steps that must be played again, the latest first, and the amendments to hits that are in force among them.
fn script(cx: &Context, undo: &Undo, correction: Correction) -> Result<(Vec<Take>, Vec<Amended>), Refusal> {
    let (mut earliest, mut pending) = (correction.target(), Some(correction));
    let (mut takes, mut amendments, mut replacements) = (Vec::new(), Vec::new(), BTreeMap::new());
    for (index, step) in undo.history.done().iter().enumerate().rev() {
        // The latest correction of a step has the last word.
        match pending.take() {
            Some(Correction::Hit(amended)) if !replacements.contains_key(&amended.step) => amendments.push(amended),
            Some(Correction::Step(step, with)) => _ = replacements.entry(step).or_insert(with),
            _ => {}
        }
        let requests = requests_of(cx, index, step)?;
        if requests.iter().any(leaves_the_fight) {
            return refuse(
                "A file was loaded or the fight was rewound since then, so it cannot be played again. Correct the HP instead.",
            );
        }
        let (own, replacement) = (Correction::of(step, &requests), replacements.remove(&step.serial));
        let corrects = own.as_ref().map(Correction::target);
        earliest = earliest.min(corrects.unwrap_or(u64::MAX));
        pending = own.filter(|_| replacement.is_none());
        let original = if corrects.is_some() { Vec::new() } else { requests };
        let (dice, tape, ids) = default();
        takes.push(Take { index, serial: step.serial, original, replacement, corrects, dice, tape, ids });
        if step.serial == earliest {
            return Ok((takes, amendments));
        }
    }
    refuse("That is further back than undo reaches. Correct the HP instead.")
}

/// The steps whose entries an earlier correction took out of the log. They were named then.
fn left_out_before(cx: &Context, undo: &Undo, takes: &[Take]) -> BTreeSet<u64> {
    let (journal, done) = (cx.journal(), undo.history.done());
    let told: BTreeSet<_> = journal.entries.iter().map(|entry| entry.step).collect();
    let would_be_held = |serial: u64| journal.first == 0 || told.first().is_some_and(|oldest| *oldest < serial);
    let spoke = takes.iter().filter(|take| !done[take.index].log_after.entries.is_empty()).map(|take| take.serial);
    spoke.filter(|serial| would_be_held(*serial) && !told.contains(serial)).collect()
}

/// Takes the steps back, and notes the dice and ids of each. Returns the real dice that are there for new throws.
fn go_back(
    cx: &mut Context,
    undo: &mut Undo,
    files: &mut Files,
    takes: &mut [Take],
    mut spare: VecDeque<u32>,
) -> VecDeque<u32> {
    let mut added_ids: BTreeMap<u64, Vec<u32>> = BTreeMap::new();
    for take in takes {
        let (dice_after, ids_end) = (cx.of_arena::<Roller>().clone(), cx.of_arena::<NextId>().0);
        undo.history.done()[take.index].cross(&mut cx.world, &mut undo.ledger, false);
        take.dice = cx.of_arena::<Roller>().clone();
        let mut ids: Vec<_> = (cx.of_arena::<NextId>().0..ids_end).collect();
        ids.extend(added_ids.remove(&take.serial).unwrap_or_default());
        if let Some(corrected) = take.corrects {
            added_ids.entry(corrected).or_default().splice(..0, ids);
            let used = take.dice.faces.len().saturating_sub(dice_after.faces.len());
            take.dice.faces.iter().take(used).rev().for_each(|face| spare.push_front(*face));
            continue;
        }
        take.ids = ids.into();
        if take.dice != dice_after {
            // A step keeps no list of its dice, but on the same board and stream it throws them again.
            let log_end = cx.journal().end();
            take.tape = Tape::blank();
            let changes = play(cx, undo, files, take.serial, &take.original, &mut take.tape).0;
            changes.iter().rev().for_each(|changes| undo.ledger.apply(&mut cx.world, changes, false));
            cx.journal_mut().truncate(log_end);
        }
    }
    spare
}

/// Returns what each request changed, and the first refusal.
fn play(
    cx: &mut Context,
    undo: &mut Undo,
    files: &mut Files,
    serial: u64,
    requests: &[Request],
    tape: &mut Tape,
) -> (Vec<Vec<Change>>, Option<Refusal>) {
    let (mut changes, mut refusal) = (Vec::new(), None);
    cx.journal_mut().step = serial;
    for request in requests {
        cx.dice().tape = Some(Box::new(tape.clone()));
        let result = dispatch::attempt(cx, undo, &mut Tuning::default(), files, request);
        if let Some(used) = cx.dice().tape.take() {
            *tape = *used;
        }
        refusal = refusal.or(result.err());
        drive::refresh(&mut cx.world);
        changes.push(undo.ledger.commit(&mut cx.world));
    }
    (changes, refusal)
}

/// A refusal names the step as `history` lists it, which is for the game master's eyes.
pub fn requests_of(cx: &Context, index: usize, step: &Step) -> Result<Vec<Request>, Refusal> {
    step.requests.read().or_else(|cause| match cx.audience {
        Audience::Gm => refuse(format!("Step {} ({}) cannot be played again: {cause}.", index + 1, step.label)),
        Audience::Players => refuse("A step cannot be played again. 'view gm' shows which."),
    })
}

/// Whether it puts another fight, or another time, in this one's place.
pub fn leaves_the_fight(request: &Request) -> bool {
    match request {
        Request::Maps(_) | Request::Load(_) | Request::Reload(_) | Request::Rewind(_) => true,
        Request::Batch(requests) => requests.iter().any(leaves_the_fight),
        _ => false,
    }
}
