//! Names, lists and groups as creatures.

use std::collections::BTreeSet;

use super::words::{is_word, items, unquote};
use crate::{
    session::{Refusal, Session, Source},
    units::CreatureId,
};

/// One creature.
pub fn one(session: &Session, text: &str) -> Result<CreatureId, Refusal> {
    let name = unquote(text);
    if name.trim().is_empty() {
        return Err(Refusal::new("A name is missing."));
    }
    session.names().find(&name).or_else(|refusal| {
        // Single quotes are not quotes, since names hold apostrophes; they are only forgiven.
        let inner = name.strip_prefix(['\'', '‘']).and_then(|name| name.strip_suffix(['\'', '’']));
        match inner.and_then(|inner| session.names().find(inner).ok()) {
            Some(found) => Ok(found),
            None if text.starts_with('@') || items(text).len() > 1 => {
                Err(Refusal::new("This takes one name, not a list or a group."))
            }
            None => Err(refusal),
        }
    })
}

/// One name, a list with commas or `@GROUP`. Each creature counts once, where it first stands.
pub fn many(session: &Session, text: &str) -> Result<Vec<CreatureId>, Refusal> {
    list(session, text, |members| members)
}

/// Like [`many`], for what cannot be done to the dead: a group means those of it who live, if any do.
pub fn living(session: &Session, text: &str) -> Result<Vec<CreatureId>, Refusal> {
    list(session, text, |members| {
        let living: Vec<_> = members.iter().copied().filter(|id| !session.names().is_dead(*id)).collect();
        if living.is_empty() { members } else { living }
    })
}

fn list(
    session: &Session,
    text: &str,
    narrow_group: impl Fn(Vec<CreatureId>) -> Vec<CreatureId>,
) -> Result<Vec<CreatureId>, Refusal> {
    let mut typed = BTreeSet::new();
    let mut seen = BTreeSet::new();
    let mut creatures = Vec::new();
    for item in items(text).into_iter().filter(|item| typed.insert(*item)) {
        let found = match item.strip_prefix('@') {
            Some(group) => narrow_group(session.names().find_group_or_side(&unquote(group))?),
            None => vec![one(session, item)?],
        };
        creatures.extend(found.into_iter().filter(|creature| seen.insert(*creature)));
    }
    Ok(creatures)
}

/// Like [`living`], but in a short list of names one may stand twice, as for two darts.
pub fn targets(session: &Session, text: &str) -> Result<Vec<CreatureId>, Refusal> {
    const MOST_STRIKES: usize = 100;
    let all = items(text);
    if all.len() > MOST_STRIKES || all.iter().any(|item| item.starts_with('@')) {
        return living(session, text);
    }
    all.into_iter().map(|item| one(session, item)).collect()
}

/// Like [`living`], but `none` is the empty list.
pub fn living_or_none(session: &Session, text: &str) -> Result<Vec<CreatureId>, Refusal> {
    if is_word(text, "none") { Ok(Vec::new()) } else { living(session, text) }
}

/// The value of `--by`.
pub fn source(session: &Session, text: &str) -> Result<Source, Refusal> {
    if is_word(text, "none") { Ok(Source::Nobody) } else { one(session, text).map(Source::Creature) }
}

/// Whether every name in the list is whole, and no mere prefix.
pub fn all_exact(session: &Session, text: &str) -> bool {
    items(text).iter().all(|item| item.starts_with('@') || session.names().find_exact(&unquote(item)).is_some())
}
