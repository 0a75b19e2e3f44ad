//! Playing steps again: for a late reaction, and for an exported scene.

use super::undo::requests_of;
use super::{
    Refusal, Request, Session,
    reply::{Done, refuse},
};
use crate::{
    dice::Roller,
    rules::{Amended, Amendment, Audience, Event, HitRef, Reserves},
    session::history::{Change, LogTail, Step},
    units::CreatureId,
    view::{Line, Tone, words},
};
use bevy::prelude::*;

impl Session {
    pub(super) fn amend_hit(&mut self, HitRef(number): HitRef, amendment: Amendment) -> Done {
        self.close_open_step();
        let found = self.journal().get(number).and_then(|entry| match &entry.event {
            Event::Hit(hit) => words::HitWords::new(self.viewer_for(Audience::Gm), hit)
                .filter(|words| words.is_amendable())
                .map(|_| (entry.step, hit.target.id)),
            _ => None,
        });
        let Some((step, who)) = found.filter(|_| amendment != Amendment::Resist) else {
            return refuse(format!("The log holds no hit #{number} that could be halved or negated."));
        };
        let nth = self.journal().count_before(number, step, who, false);
        let verb = if amendment == Amendment::Halve { "Halved" } else { "Negated" };
        self.amend(Amended { step, who, nth, amendment }, verb, Request::Amend(HitRef(number), amendment))
    }

    /// The entry of a save that this creature failed in the last step, if it can still resist that.
    pub(super) fn failed_save_of(&self, who: CreatureId) -> Option<u64> {
        let last = self.history.done().back().filter(|step| step.amended.is_none() && !self.gesture.is_open())?;
        self.entity(who).filter(|who| self.of::<Reserves>(*who).legendary_resistances.left > 0)?;
        let (entries, first) = (self.journal().since(last.log_from), last.log_from.max(self.journal().first));
        let is_failure = |event: &Event| matches!(event, Event::Save(save) if save.who.id == who && !save.passed);
        let (number, _) =
            (first..).zip(entries).filter(|(_, entry)| entry.step == last.serial && is_failure(&entry.event)).last()?;
        let has_resisted = matches!(
            self.journal().get(number + 1).map(|next| &next.event),
            Some(Event::About(_, crate::rules::Fact::LegendaryResistance { .. }))
        );
        (!has_resisted).then_some(number)
    }

    /// Those whose legendary resistance would undo a save that the last step failed.
    #[cfg(feature = "gui")]
    pub(crate) fn could_resist(&self) -> Vec<CreatureId> {
        let members = self.of_arena::<crate::rules::Roster>().members().iter().map(|(id, _)| *id);
        members.filter(|id| self.failed_save_of(*id).is_some()).collect()
    }

    pub(super) fn amend_save(&mut self, who: CreatureId) -> Done {
        let Some((number, step)) = self.failed_save_of(who).zip(self.history.done().back().map(|step| step.serial))
        else {
            return Ok(());
        };
        let nth = self.journal().count_before(number, step, who, true);
        self.amend(
            Amended { step, who, nth, amendment: Amendment::Resist },
            "Resisted",
            Request::LegendaryResistance(who),
        )
    }

    /// Goes back to before a step and plays everything since again, each step on the dice that it had.
    fn amend(&mut self, amended: Amended, verb: &str, request: Request) -> Done {
        let (first, amendments) = self.reach_of(amended)?;
        let replayed = || self.history.done().range(first..);
        let log_from = replayed().map(|step| step.log_from).min().unwrap_or_default();
        let (before, log_before, dice) =
            (self.ledger.snapshot().clone(), LogTail::of(self.journal(), log_from), self.of_arena::<Roller>().clone());
        let mut script = Vec::new();
        for step in self.history.done().range(first..).rev() {
            Self::cross(&mut self.world, self.arena, &mut self.ledger, step, false);
            let dice = crate::rules::read::<Roller>(&self.world, self.arena).clone();
            script.extend(step.amended.is_none().then(|| (step.serial, step.label.clone(), dice, requests_of(step))));
        }
        self.journal_mut().amendments = amendments;
        let dropped: Vec<_> = script
            .into_iter()
            .rev()
            .filter_map(|(serial, label, dice, requests)| (!self.replay(serial, dice, &requests)).then_some(label))
            .collect();
        self.journal_mut().amendments.clear();
        self.world.entity_mut(self.arena).insert(dice);
        self.ledger.commit(&mut self.world);

        let retold = self.journal().since(log_from).filter(|entry| entry.step == amended.step).map(|entry| &**entry);
        self.answer.lines = words::reply(self.viewer(), retold);
        dropped
            .iter()
            .try_for_each(|label| self.confide(Line::toned(Tone::Dim, format!("No longer happens: {label}"))))?;
        let label = format!("{verb} for {}", self.true_name(amended.who));
        let step = Step {
            amended: Some(amended),
            changes: Change::all_between(&before, self.ledger.snapshot()),
            log_before,
            ..self.step(label, &[request], log_from)
        };
        self.history.push(step);
        self.timeline.forget_from(amended.step);
        self.revision += 1;
        Ok(())
    }

    /// The first step that must be played again, and all amendments in force from there on.
    fn reach_of(&self, amended: Amended) -> Result<(usize, Vec<Amended>), Refusal> {
        let (mut amendments, mut earliest) = (vec![amended], amended.step);
        for (index, step) in self.history.done().iter().enumerate().rev() {
            if requests_of(step).iter().any(Request::reads_outside) {
                return refuse(
                    "A file was loaded or the fight was rewound since then, so it cannot be played again. Correct the HP instead.",
                );
            }
            amendments.extend(step.amended);
            earliest = earliest.min(step.amended.map_or(u64::MAX, |earlier| earlier.step));
            if step.serial == earliest {
                return Ok((index, amendments));
            }
        }
        refuse("That is further back than undo reaches. Correct the HP instead.")
    }

    /// Returns whether all of the step's requests were accepted again.
    fn replay(&mut self, serial: u64, dice: Roller, requests: &[Request]) -> bool {
        self.journal_mut().step = serial;
        self.world.entity_mut(self.arena).insert(dice);
        self.ledger.commit(&mut self.world);
        let mut whole = true;
        for request in requests {
            whole &= self.attempt(request, self.journal().end()).is_ok();
            self.ledger.commit(&mut self.world);
        }
        whole
    }

    /// The save as of the oldest step that can be played again, and the requests of each step since.
    pub(crate) fn replay_script(&mut self) -> (String, Vec<Vec<Request>>) {
        self.close_open_step();
        let done = self.history.done();
        let mut first = done
            .iter()
            .rposition(|step| requests_of(step).iter().any(Request::reads_outside))
            .map_or(0, |index| index + 1);
        // A late reaction needs the step that it amends.
        while let Some(offset) =
            done.range(first..).rposition(|step| step.amended.is_some_and(|amended| amended.step < done[first].serial))
        {
            first += offset + 1;
        }
        let log = LogTail::of(self.journal(), 0);
        done.range(first..)
            .rev()
            .for_each(|step| Self::cross(&mut self.world, self.arena, &mut self.ledger, step, false));
        let start = self.text_of(self.ledger.snapshot(), true, false);
        let done = self.history.done();
        done.range(first..).for_each(|step| Self::cross(&mut self.world, self.arena, &mut self.ledger, step, true));
        let script = done.range(first..).map(requests_of).collect();
        log.restore(self.journal_mut(), 0);
        (start, script)
    }
}

impl Request {
    /// Whether it takes something that the fight itself does not hold, so that it cannot be played again.
    fn reads_outside(&self) -> bool {
        match self {
            Self::Load(_) | Self::Include(_) | Self::Reload(_) | Self::Rewind(_) => true,
            Self::Batch(requests) => requests.iter().any(Self::reads_outside),
            _ => false,
        }
    }
}
