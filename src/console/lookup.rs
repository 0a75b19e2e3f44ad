//! What the console needs to know of a session to read and complete a line.

use std::collections::BTreeSet;

use bevy::prelude::Entity;

use super::words::unquote;
use crate::{
    rules::{
        access::ask,
        agenda::Agenda,
        arena::TurnOrder,
        creature::{CreatureName, Health, Identity, Initiative, Life, Roster, Secrecy, Status, read},
        journal::{Audience, HitRef},
        reactions::readied,
        repertoire::all_of,
    },
    session::{
        Refusal, Session, Source,
        fields::{self, Fields, Form},
    },
    units::{CreatureId, Id, fold, unknown},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub text: String,
    /// Shown beside it: `11/11`, `dead`, or what an option does.
    pub detail: String,
}

impl Candidate {
    pub(super) fn new(text: impl ToString, detail: impl ToString) -> Self {
        Self { text: text.to_string(), detail: detail.to_string() }
    }
}

/// A creature that the audience can see.
pub struct Row {
    pub id: CreatureId,
    pub name: String,
    /// Its health.
    pub detail: String,
    pub group: Option<Id>,
    pub side: Id,
    pub is_player: bool,
    pub can_join: bool,
}

pub fn roster(session: &Session, audience: Audience) -> Vec<Row> {
    let (world, viewer) = (session.world(), session.viewer_for(audience));
    let row = |&(id, creature): &(CreatureId, Entity)| {
        let who = Some(viewer.who(creature)).filter(|who| viewer.sees(who))?;
        let (identity, is_dead) = (read::<Identity>(world, creature), *read::<Life>(world, creature) == Life::Dead);
        let detail = match world.get::<Health>(creature) {
            _ if is_dead => "dead".into(),
            Some(health) if viewer.knows_hp(&who) => format!("{}/{}", health.current(), health.max()),
            health => health.and_then(|health| viewer.word_for(&who, *health)).unwrap_or_default().into(),
        };
        let can_join = !is_dead && !read::<Initiative>(world, creature).in_combat();
        let (group, side) = (identity.group, identity.side());
        // Commands take true numbers, so one that the players know by another is offered with none.
        let name = if viewer.open_name(&who) == who.name { who.name.to_string() } else { who.name.base.to_string() };
        Some(Row { id, name, detail, group, side, is_player: who.player, can_join })
    };
    session.of_arena::<Roster>().members().iter().filter_map(row).collect()
}

/// The ids that a slot takes, and those of them that may be suggested.
#[derive(Default)]
pub struct Ids {
    known: Vec<Id>,
    offered: Vec<Id>,
}

impl Ids {
    fn and(mut self, ids: impl IntoIterator<Item = Id>, offered: bool) -> Self {
        for id in ids {
            self.known.push(id);
            self.offered.extend(offered.then_some(id));
        }
        self
    }

    /// The one that `text` names.
    pub fn find(&self, what: &str, text: &str) -> Result<Id, Refusal> {
        let text = unquote(text);
        let typed = fold(&text);
        // An id made from a name has lost its punctuation: "Hunter's Mark" is `hunters_mark`.
        fn letters(id: &str) -> impl Iterator<Item = char> {
            id.chars().filter(|c| c.is_alphanumeric() || *c == ',')
        }
        let exact = self.known.iter().find(|id| id.as_str() == typed);
        let loose = || self.known.iter().find(|id| letters(id.as_str()).eq(letters(&typed)));
        exact.or_else(loose).copied().ok_or_else(|| unknown(what, &text, &self.offered).into())
    }

    pub fn candidates(&self) -> Vec<Candidate> {
        let mut seen = BTreeSet::new();
        self.offered.iter().filter(|id| seen.insert(**id)).map(|id| Candidate::new(id, "")).collect()
    }
}

pub fn source(session: &Session, source: Source) -> Option<CreatureId> {
    match source {
        Source::Turn => session.of_arena::<TurnOrder>().turn,
        Source::Nobody => None,
        Source::Creature(id) => Some(id),
    }
}

/// What a creature can do, which is suggested only to those who may know its statistics.
fn repertoire(session: &Session, user: Option<CreatureId>) -> Ids {
    let (world, viewer) = (session.world(), session.viewer());
    let Some(user) = user.and_then(|id| session.entity(id)) else { return Ids::default() };
    let actions = ask(world, session.arena(), |fight| all_of(fight, user));
    Ids::default().and(actions.iter().map(|action| action.id), viewer.knows_statistics(&viewer.who(user)))
}

pub fn actions(session: &Session, user: Option<CreatureId>) -> Ids {
    repertoire(session, user).and(session.defs().all(|all| &all.actions).into_keys(), true)
}

pub fn weapons(session: &Session, attacker: Option<CreatureId>) -> Ids {
    let (weapons, actions) = (session.defs().all(|all| &all.weapons), session.defs().all(|all| &all.actions));
    repertoire(session, attacker).and(weapons.into_keys(), true).and(actions.into_keys(), false)
}

/// What can be readied. `attack` is one attack with the usual weapon.
pub fn readiable(session: &Session, user: Option<CreatureId>) -> Ids {
    let weapons = session.defs().all(|all| &all.weapons);
    actions(session, user).and([Id::new("attack")], true).and(weapons.into_keys(), false)
}

/// Only what a creature is offered or has readied is suggested. The session says why anything else is refused.
pub fn reactions(session: &Session, user: Option<CreatureId>) -> Ids {
    let (viewer, others) = (session.viewer(), readiable(session, user).known);
    let Some((id, who)) = user.and_then(|id| Some((id, session.entity(id)?))) else { return Ids::default() };
    let offers = session.of_arena::<Agenda>().offers().iter().filter(|offer| offer.who == id);
    let held = ask(session.world(), session.arena(), |fight| readied(fight, who).map(|readied| readied.action));
    let open = offers.map(|offer| offer.action).chain(held);
    Ids::default().and(open, viewer.knows_statistics(&viewer.who(who))).and(others, false)
}

pub fn effects(session: &Session) -> Ids {
    Ids::default().and(session.defs().all(|all| &all.effects).into_keys(), true)
}

pub fn conditions(session: &Session) -> Ids {
    let effects = session.defs().all(|all| &all.effects).into_iter();
    Ids::default().and(effects.filter(|(_, effect)| effect.condition).map(|(id, _)| id), true)
}

/// The effects, tags and flags that are on these creatures.
pub fn borne(session: &Session, bearers: &[CreatureId]) -> Ids {
    let statuses = bearers.iter().filter_map(|id| session.entity(*id)).map(|who| read::<Status>(session.world(), who));
    statuses.fold(Ids::default(), |ids, status| {
        let effects = status.effects.iter().flat_map(|effect| effect.def.flags.iter().chain([&effect.def.id]));
        ids.and(effects.chain(&status.flags).copied(), false)
    })
}

pub fn types(session: &Session) -> Ids {
    Ids::default().and(session.defs().types(), true).and([Id::new("none")], true)
}

/// The stat blocks that `add` can make. An encounter's own would tell the players what is in store.
pub fn library(session: &Session) -> Vec<Candidate> {
    let mut seen = BTreeSet::new();
    let blocks =
        crate::data::load::stat_blocks(session.defs()).filter(|def| session.viewer().is_gm() && seen.insert(def.id));
    blocks.map(|def| Candidate::new(def.id, def.cr.map(|cr| format!("CR {cr}")).unwrap_or_default())).collect()
}

/// A creature's fields, or with a `root` such as `rules`, those under it. One with an open key ends in a dot.
pub fn fields(session: &Session, root: Option<&str>, typed: &str) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for field in session.world().resource::<Fields>().0.iter().filter(|field| field.is_of_arena() == root.is_some()) {
        let Some(pattern) =
            root.map_or(Some(field.pattern), |root| field.pattern.strip_prefix(root)?.strip_prefix('.'))
        else {
            continue;
        };
        let Some(at) = pattern.find(|c: char| c.is_ascii_uppercase()) else {
            candidates.push(Candidate::new(pattern, field.help));
            continue;
        };
        let (stem, rest) = pattern.split_at(at);
        let (placeholder, tail) = rest.split_at(rest.find('.').unwrap_or(rest.len()));
        let tail = &tail[..tail.find(|c: char| c.is_ascii_uppercase()).unwrap_or(tail.len())];
        // Keys are listed once their stem is typed, and longer paths once the key is.
        let keys = fields::known_keys(session.world(), session.arena(), placeholder, Id::default());
        match keys.filter(|_| typed.starts_with(stem)) {
            Some((_, keys)) => {
                let paths = keys.iter().map(|key| format!("{stem}{key}"));
                let path = |path: String| {
                    if tail.is_empty() {
                        path
                    } else if typed.starts_with(&path) {
                        path + tail
                    } else {
                        path + "."
                    }
                };
                candidates.extend(paths.map(path).map(|path| Candidate::new(path, field.help)));
            }
            None => candidates.push(Candidate::new(stem, field.help)),
        }
    }
    let mut seen = BTreeSet::new();
    let whole: BTreeSet<_> = candidates.iter().map(|field| format!("{}.", field.text)).collect();
    candidates
        .retain(|field| !field.text.is_empty() && !whole.contains(&field.text) && seen.insert(field.text.clone()));
    candidates
}

/// The usual values of a creature's field, or of a whole path of the arena.
pub fn values(session: &Session, path: &str) -> Vec<Candidate> {
    let find = |of_arena| fields::find(session.world(), session.arena(), path, of_arena).ok();
    let Some(found) = find(false).or_else(|| find(true)) else { return Vec::new() };
    let words = match (found.field().form, found.field().pattern) {
        (Form::Choice(words), _) => words,
        (Form::Flag, _) => &["true", "false"],
        (Form::Resistance, _) => &["normal", "resistant", "vulnerable", "immune"],
        (_, "feats") => {
            return Ids::default().and(session.defs().all(|all| &all.features).into_keys(), true).candidates();
        }
        (_, "attack.type" | "armor.types") => return types(session).candidates(),
        (_, "weapon") => return weapons(session, None).candidates(),
        (_, "class") => {
            return Ids::default().and(session.defs().all(|all| &all.classes).into_keys(), true).candidates();
        }
        _ => &[],
    };
    words.iter().map(|word| Candidate::new(word, "")).collect()
}

/// The last hit that a late reaction could change.
pub fn last_hit(session: &Session) -> Result<HitRef, Refusal> {
    let last =
        crate::session::log_since(session.viewer_for(Audience::Gm), 0).into_iter().rev().find_map(|item| item.hit);
    last.ok_or_else(|| Refusal::new("The log holds no hit."))
}

/// A refusal may quote the line, and the players must not read a secret name in it.
pub fn without_secrets(session: &Session, line: &str, refusal: Refusal) -> Refusal {
    if session.viewer().is_gm() {
        return refusal;
    }
    let (world, typed) = (session.world(), fold(line));
    let names = |visible: bool| -> BTreeSet<String> {
        let everyone = session.of_arena::<Roster>().entities();
        let those = everyone.filter(|who| (*read::<Secrecy>(world, *who) == Secrecy::Visible) == visible);
        those.map(|who| fold(&read::<CreatureName>(world, who).base)).filter(|name| typed.contains(name)).collect()
    };
    let mut text = refusal.to_string();
    for secret in names(false).difference(&names(true)) {
        if let Ok(name) = regex::Regex::new(&format!("(?i){}", regex::escape(secret).replace('_', "[\\s_]+"))) {
            text = name.replace_all(&text, "???").into_owned();
        }
    }
    Refusal::new(text)
}
