//! Names as people type them, and the creatures behind a request's ids.

mod recruit;

use std::collections::BTreeSet;

use bevy::prelude::*;

use crate::{
    rules::{
        arena::TurnOrder,
        arrival::{clean, split_number},
        creature::{Blank, CreatureName, Identity, Life, Roster, Secrecy, read},
        journal::Audience,
    },
    session::{
        reply::{Refusal, refuse},
        request::Source,
    },
    units::{CreatureId, Id, fold, nearest, unknown},
    view::Viewer,
};

/// A refusal lists this many candidates.
const LISTED: usize = 12;

/// Finds creatures for one audience. Its answers and refusals give no secret away.
#[derive(Clone, Copy)]
pub struct Names<'w>(pub Viewer<'w>);

impl<'w> Names<'w> {
    fn of<T: Blank>(&self, creature: Entity) -> &'w T {
        read(self.0.world, creature)
    }

    fn of_arena<T: Blank>(&self) -> &'w T {
        self.0.of_arena()
    }

    fn entity(&self, id: CreatureId) -> Option<Entity> {
        self.0.entity(id)
    }

    /// A creature's name, as far as the audience may know it.
    pub fn name(&self, id: CreatureId) -> String {
        self.entity(id).and_then(|who| self.0.name(&self.0.who(who))).unwrap_or("someone".into())
    }

    pub fn true_name(&self, id: CreatureId) -> String {
        self.entity(id).map_or("someone".into(), |who| self.of::<CreatureName>(who).to_string())
    }

    pub fn is_secret(&self, who: Entity) -> bool {
        self.0.audience == Audience::Players && *self.of::<Secrecy>(who) != Secrecy::Visible
    }

    /// The creature that `typed` names: exactly, by number, or by a prefix that only it has.
    pub fn find(&self, typed: &str) -> Result<CreatureId, Refusal> {
        let mut found = self.exact_matches(typed, LISTED + 1);
        if found.is_empty() {
            found = self.prefix_matches(typed, LISTED + 1);
        }
        if found.is_empty() {
            found = self.made_from(typed);
        }
        match found[..] {
            [only] => Ok(only),
            [] => Err(self.unknown_name(typed, [])),
            _ => {
                // To call a name ambiguous would betray the secret ones among those that bear it.
                let mut known = found.iter().filter(|id| self.known_name(**id).is_some());
                let only = known.next().filter(|_| known.next().is_none() && found.len() <= LISTED);
                only.copied().ok_or_else(|| self.ambiguous(typed, &found))
            }
        }
    }

    pub fn find_exact(&self, typed: &str) -> Option<CreatureId> {
        match self.exact_matches(typed, 2)[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    fn exact_matches(&self, typed: &str, most: usize) -> Vec<CreatureId> {
        let (typed, roster) = (clean(typed), self.of_arena::<Roster>());
        let namesakes: Vec<_> = roster.namesakes(&fold(&typed)).take(most).map(|key| key.2).collect();
        let is_unnumbered =
            |id: &CreatureId| self.entity(*id).is_some_and(|who| self.of::<CreatureName>(who).number.is_none());
        match namesakes.first() {
            Some(first) if is_unnumbered(first) => vec![*first],
            Some(_) => namesakes,
            None => split_number(&typed)
                .into_iter()
                .flat_map(|(base, number)| roster.numbered(&fold(base), number, number))
                .map(|key| key.2)
                .collect(),
        }
    }

    fn prefix_matches(&self, typed: &str, most: usize) -> Vec<CreatureId> {
        let (typed, roster) = (clean(typed), self.of_arena::<Roster>());
        let prefix = fold(typed.trim_end_matches('#'));
        let found: Vec<_> =
            roster.starting_with(&prefix).filter(|_| !prefix.is_empty()).take(most).map(|key| key.2).collect();
        match split_number(&typed).filter(|_| found.is_empty()) {
            Some((base, number)) => {
                let is_numbered =
                    |id: CreatureId| self.entity(id).is_some_and(|who| self.of::<CreatureName>(who).number.is_some());
                roster
                    .starting_with(&fold(base))
                    .filter(|key| key.1 == number && is_numbered(key.2))
                    .take(most)
                    .map(|key| key.2)
                    .collect()
            }
            None => found,
        }
    }

    /// Those made from the stat block with this id, where the id is not their name: `werebear_bear 2`.
    fn made_from(&self, typed: &str) -> Vec<CreatureId> {
        let (whole, numbered) = (fold(typed), split_number(typed).map(|(base, number)| (fold(base), number)));
        let fits = |who: Entity| {
            let origin = self.of::<Identity>(who).origin.map(|origin| origin.as_str());
            let number = self.of::<CreatureName>(who).number.unwrap_or(1);
            origin == Some(&whole)
                || numbered.as_ref().is_some_and(|(base, own)| origin == Some(base) && *own == number)
        };
        let everyone = self.of_arena::<Roster>().members().iter();
        everyone.filter(|(_, who)| fits(*who)).map(|(id, _)| *id).take(LISTED + 1).collect()
    }

    fn known_name(&self, id: CreatureId) -> Option<String> {
        self.entity(id).filter(|who| !self.is_secret(*who)).map(|who| self.0.open_name(&self.0.who(who)).to_string())
    }

    fn ambiguous(&self, typed: &str, found: &[CreatureId]) -> Refusal {
        let names: Vec<_> = found.iter().take(LISTED).filter_map(|id| self.known_name(*id)).collect();
        if self.0.audience == Audience::Players {
            return Refusal::new(format!(
                "That name is ambiguous. Say more of it.{}",
                names.iter().map(|name| format!(" {name}?")).collect::<String>()
            ));
        }
        Refusal::new(format!(
            "'{typed}' is ambiguous: it could be {}{}.",
            names.join(", "),
            if found.len() > LISTED { " or others" } else { "" }
        ))
    }

    fn unknown_name(&self, typed: &str, also: impl IntoIterator<Item = String>) -> Refusal {
        /// Past this many, the search for a likely slip would be felt.
        const SEARCHED: usize = 2000;
        let on_board =
            self.of_arena::<Roster>().members().iter().filter_map(|(id, _)| self.known_name(*id)).take(SEARCHED);
        let known = on_board.chain(also);
        match self.0.audience {
            Audience::Gm => unknown("name", typed, known).into(),
            // What was typed may be most of a secret.
            Audience::Players => Refusal::new(format!(
                "Unknown name.{}",
                nearest(typed, known).map(|near| format!(" Did you mean '{near}'?")).unwrap_or_default()
            )),
        }
    }

    /// Whom `@NAME` means: that group or, where there is none, that side.
    pub fn find_group_or_side(&self, typed: &str) -> Result<Vec<CreatureId>, Refusal> {
        self.find_group(typed).or_else(|refusal| {
            let (side, everyone) = (fold(typed.trim_start_matches('@')), self.of_arena::<Roster>().members().iter());
            let holds_it = |identity: &Identity| identity.kind.holds_a_side() && identity.side().as_str() == side;
            let members: Vec<_> = everyone.filter(|(_, who)| holds_it(self.of(*who))).map(|(id, _)| *id).collect();
            if members.is_empty() { Err(refusal) } else { Ok(members) }
        })
    }

    /// Everyone in a group.
    pub fn find_group(&self, typed: &str) -> Result<Vec<CreatureId>, Refusal> {
        let group: Id = typed.trim_start_matches('@').parse()?;
        let everyone = self.of_arena::<Roster>().members();
        let members: Vec<_> = everyone
            .iter()
            .filter(|(_, who)| self.of::<Identity>(*who).group == Some(group))
            .map(|(id, _)| *id)
            .collect();
        if members.is_empty() {
            let known: BTreeSet<_> = everyone
                .iter()
                .filter(|(_, who)| !self.is_secret(*who))
                .filter_map(|(_, who)| self.of::<Identity>(*who).group)
                .collect();
            return Err(unknown("group", typed, known).into());
        }
        Ok(members)
    }

    /// The entity behind an id that a request holds.
    pub fn creature(&self, id: CreatureId) -> Result<Entity, Refusal> {
        self.entity(id).ok_or_else(|| Refusal::new("That creature is no longer on the board."))
    }

    /// The same for a list. Someone named twice counts once.
    pub fn creatures(&self, ids: &[CreatureId]) -> Result<Vec<Entity>, Refusal> {
        if ids.is_empty() {
            return refuse("Name at least one creature.");
        }
        let mut seen = BTreeSet::new();
        ids.iter().filter(|id| seen.insert(**id)).map(|id| self.creature(*id)).collect()
    }

    /// A refusal that says something of a creature. The players get none of it if the creature is a secret.
    pub fn refuse_about<T>(&self, who: Entity, text: impl FnOnce(&CreatureName) -> String) -> Result<T, Refusal> {
        if self.is_secret(who) {
            refuse("That cannot be done.")
        } else {
            refuse(text(&self.0.open_name(&self.0.who(who))))
        }
    }

    pub fn is_dead(&self, id: CreatureId) -> bool {
        self.entity(id).is_none_or(|who| *self.of::<Life>(who) == Life::Dead)
    }

    pub fn living(&self, who: Entity) -> Result<Entity, Refusal> {
        if *self.of::<Life>(who) == Life::Dead {
            self.refuse_about(who, |name| format!("{name} is dead."))
        } else {
            Ok(who)
        }
    }

    pub fn source(&self, by: Source) -> Result<Option<Entity>, Refusal> {
        match by {
            Source::Turn => Ok(self.of_arena::<TurnOrder>().turn.and_then(|id| self.entity(id))),
            Source::Nobody => Ok(None),
            Source::Creature(id) => self.creature(id).map(Some),
        }
    }
}
