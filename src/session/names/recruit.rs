//! Whom a name after `add` means.

use std::sync::Arc;

use super::{LISTED, Names};
use crate::{
    data::{load, lookup::Lookup, schema::CreatureDef},
    rules::{
        arrival::clean,
        creature::{Identity, Initiative, Life, Roster},
        journal::Audience,
    },
    session::{
        reply::{Refusal, refuse},
        request::Recruits,
    },
    units::{CreatureId, fold},
};

impl Names<'_> {
    /// Whom `add` means: a living creature that is on the board and not in combat, else one from the library.
    pub fn find_recruit(&self, typed: &str, count: Option<u32>) -> Result<Recruits, Refusal> {
        let (wanted, defs) = (count.unwrap_or(1), Lookup::of(self.0.world, self.0.arena));
        let is_free = |id: &CreatureId| {
            self.entity(*id)
                .is_some_and(|who| *self.of::<Life>(who) != Life::Dead && !self.of::<Initiative>(who).in_combat())
        };
        let from_library = |def: &Arc<CreatureDef>| Ok(Recruits::Library { id: def.id, count: wanted });
        let (folded, roster) = (fold(&clean(typed)), self.of_arena::<Roster>());
        let mut exact: Vec<_> = roster.namesakes(&folded).map(|key| key.2).collect();
        if exact.is_empty() {
            exact = self.exact_matches(typed, 1);
        }
        let free: Vec<_> = exact.iter().copied().filter(is_free).take(wanted as usize).collect();
        if free.len() == wanted as usize && wanted > 0 {
            return Ok(Recruits::Creatures(free));
        }
        let is_player = |id: &&CreatureId| self.entity(**id).is_some_and(|who| self.of::<Identity>(who).is_player());
        let block = typed
            .parse()
            .ok()
            .and_then(|id| load::stat_block(defs, id))
            .or_else(|| load::stat_blocks(defs).find(|def| fold(&def.name) == folded));
        match (exact.iter().find(is_player), block, exact.first()) {
            (None, Some(def), _) => return from_library(def),
            (Some(_), ..) | (None, None, Some(_)) if !free.is_empty() => {
                return refuse(format!("Only {} of that name can join, and the library has no more.", free.len()));
            }
            // Adding them says what is wrong.
            (Some(id), ..) | (None, None, Some(id)) => return Ok(Recruits::Creatures(vec![*id])),
            (None, None, None) => {}
        }
        let near = self.prefix_matches(typed, usize::MAX);
        let free: Vec<_> = near.iter().copied().filter(is_free).collect();
        let mut blocks: Vec<_> = load::stat_blocks(defs)
            .filter(|def| def.id.as_str().starts_with(&folded) || fold(&def.name).starts_with(&folded))
            .collect();
        blocks.sort_by_key(|def| def.id);
        blocks.dedup_by_key(|def| def.id);
        match (&free[..], &near[..], &blocks[..]) {
            ([only], ..) if wanted == 1 => Ok(Recruits::Creatures(vec![*only])),
            ([_, _, ..], ..) => Err(self.ambiguous(typed, &free)),
            (_, [only], _) if blocks.len() != 1 || is_player(&only) => Ok(Recruits::Creatures(vec![*only])),
            (.., [only]) => from_library(only),
            (.., []) => Err(self.unknown_name(
                typed,
                load::stat_blocks(defs).filter(|_| self.0.audience == Audience::Gm).map(|def| def.id.to_string()),
            )),
            _ if self.0.audience == Audience::Players => Err(self.ambiguous(typed, &[])),
            _ => refuse(format!(
                "'{typed}' is ambiguous: it could be {}.",
                blocks.iter().take(LISTED).map(|def| def.id.as_str()).collect::<Vec<_>>().join(", ")
            )),
        }
    }
}
