//! Small changes that bring a fight to the difficulty that was asked for.

use std::fmt;

use serde::Serialize;

use super::{
    Hardness, Trial,
    ladders::{Ladder, Lever, ladders},
};
use crate::{
    rules::creature::{Identity, read},
    session::{Refusal, Request},
    sim::{Cast, Scenario, Watch, kinds::Kin, lineup::caveats},
    units::{Id, printable_line},
};

/// One seed for all, so that the same fight gets the same advice.
const SEED: u64 = 0;
const PROPOSED: usize = 3;
/// Only so many kinds of foe are changed, the most dangerous first.
const KINDS: usize = 3;
/// So many changes that miss are tried with a second.
const SECOND_TRIES: usize = 4;

#[derive(Clone, Debug, Serialize)]
pub struct Proposals {
    pub wanted: Hardness,
    pub now: Trial,
    /// None, if it is as hard as was wanted already.
    pub proposals: Vec<Proposal>,
    /// What a reader should know before trusting the figures.
    pub caveats: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Proposal {
    pub change: String,
    #[serde(skip)]
    pub request: Request,
    pub then: Trial,
}

/// A proposal, and how many steps it is from the fight as it stands.
struct Candidate {
    proposal: Proposal,
    lever: Lever,
    size: usize,
}

struct Search<'a> {
    base: &'a Scenario,
    party: Id,
    wanted: Hardness,
    threads: usize,
    watch: Watch<'a>,
}

pub fn balance(base: &Scenario, wanted: Hardness, threads: usize, watch: Watch) -> Result<Proposals, Refusal> {
    let session = &base.session();
    let is_player = |kin: &Kin| read::<Identity>(session.world(), kin.first()).is_player();
    let kinds = Kin::all(session);
    let party = kinds.iter().find(|kin| is_player(kin)).map(|kin| kin.side);
    let party = party.ok_or_else(|| Refusal::new("There is no player to balance it for."))?;
    if kinds.iter().all(|kin| kin.side == party) {
        return Err(Refusal::new("The party has no foe. Add one, or have an encounter made."));
    }
    let (.., now) = Trial::of_changes(base.clone(), Vec::new(), SEED, threads, watch)?[0];
    let caveats = caveats(&Cast::of(base));
    if now.is(wanted) {
        return Ok(Proposals { wanted, now, proposals: Vec::new(), caveats });
    }
    let search = Search { base, party, wanted, threads, watch };
    let mut found = search.climb(ladders(session, party, now.is_below(wanted), KINDS)?, 0)?;
    // Where one change is too coarse or falls short, a second may get there.
    let misses: Vec<_> = found.extract_if(.., |own| !own.proposal.then.is(wanted)).collect();
    for first in misses.iter().take(SECOND_TRIES) {
        if found.len() < PROPOSED {
            found.extend(search.go_on_from(first)?.filter(|both| both.proposal.then.is(wanted)));
        }
    }
    found.sort_by_key(|own| own.size);
    let steps_forward = misses.into_iter().filter(|own| own.proposal.then.is_nearer(wanted, &now));
    let proposals = found.into_iter().chain(steps_forward).take(PROPOSED).map(|own| own.proposal).collect();
    Ok(Proposals { wanted, now, proposals, caveats })
}

impl Search<'_> {
    /// Of each ladder, the first step that gets there, or else the one that comes nearest. The best comes first.
    fn climb(&self, ladders: Vec<Ladder>, size_so_far: usize) -> Result<Vec<Candidate>, Refusal> {
        let (wanted, changes) = (self.wanted, ladders.iter().flat_map(|ladder| ladder.steps.clone()).collect());
        let tried = Trial::of_changes(self.base.clone(), changes, SEED, self.threads, self.watch)?;
        let best_step = |ladder: &Ladder| {
            let steps = || tried.iter().filter(|(name, ..)| ladder.steps.iter().any(|(own, _)| own == name)).zip(1..);
            let nearest =
                || steps().min_by(|(one, _), (other, _)| wanted.miss(&one.2).total_cmp(&wanted.miss(&other.2)));
            let ((change, request, then), size) =
                steps().find(|(step, _)| step.2.is_surely(wanted)).or_else(nearest)?;
            let proposal = Proposal { change: change.clone(), request: request.clone(), then: *then };
            Some(Candidate { proposal, lever: ladder.lever, size: size_so_far + size })
        };
        let rank = |Candidate { proposal, size, .. }: &Candidate| {
            wanted.miss(&proposal.then) + if proposal.then.is(wanted) { *size as f64 } else { 100.0 }
        };
        let mut found: Vec<_> = ladders.iter().filter_map(best_step).collect();
        found.sort_by(|one, other| rank(one).total_cmp(&rank(other)));
        Ok(found)
    }

    /// The best pair of changes that begins with this one.
    fn go_on_from(&self, Candidate { proposal: first, lever, size }: &Candidate) -> Result<Option<Candidate>, Refusal> {
        let mut session = self.base.session();
        session.execute_quietly(first.request.clone())?;
        let both = |(change, request): (String, Request)| {
            (format!("{} + {change}", first.change), Request::Batch(vec![first.request.clone(), request]))
        };
        let further = ladders(&session, self.party, first.then.is_below(self.wanted), 2)?.into_iter();
        let pairs = further
            .filter(|ladder| ladder.lever != *lever)
            .map(|own| Ladder { steps: own.steps.into_iter().map(both).collect(), ..own });
        Ok(self.climb(pairs.collect(), *size)?.into_iter().next())
    }
}

impl fmt::Display for Proposals {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "As it stands, {}.", self.now)?;
        for (number, Proposal { change, then, .. }) in (1..).zip(&self.proposals) {
            writeln!(out, "{number}. {} makes it {then}.", printable_line(change))?;
        }
        let mut closing = self.conclusion().into_iter().chain(self.caveats.iter().cloned());
        closing.try_for_each(|line| writeln!(out, "{}", printable_line(&line)))
    }
}

impl Proposals {
    /// What there is to say, unless every proposal gets there.
    pub fn conclusion(&self) -> Option<String> {
        let (wanted, all) = (self.wanted, self.proposals.len());
        Some(match self.proposals.iter().filter(|proposal| proposal.then.is(wanted)).count() {
            _ if self.now.is(wanted) => "It needs no change.".into(),
            _ if all == 0 => format!("No small change brings it nearer to {wanted}. It needs other foes."),
            0 => format!("No small change makes it {wanted}. Take one of these, and ask again."),
            reach if reach < all => format!("Change {} and any after it miss {wanted}.", reach + 1),
            _ => return None,
        })
    }
}
