//! Tab completion. It offers only what the session's audience may see.

use super::{
    args::{Lead, clauses},
    commands,
    lookup::{self, Candidate, Row},
    syntax::{Slot, Syntax},
    words::{
        MAX_LINE, find_bare, is_dash, is_quote, items, plain_dashes, rfind_bare, spell_name, split_bare, unquote, words,
    },
};
use crate::{
    data::schema::Ability,
    rules::arrival::ROOTS,
    session::{Session, Shelf, Source, fields::is_root},
    units::{CreatureId, fold},
};

/// More than a list on a screen can show.
const MAX_CANDIDATES: usize = 200;

/// What could replace the line from `start` up to the cursor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completion {
    /// A byte offset into the line.
    pub start: usize,
    pub candidates: Vec<Candidate>,
    /// The usage of the command being typed.
    pub usage: Option<&'static str>,
}

pub fn complete(session: &Session, line: &str) -> Completion {
    if line.len() > MAX_LINE {
        return Completion::default();
    }
    let completer = Completer { session, line, roster: lookup::roster(session, session.viewer().audience) };
    let found = commands::find(line).ok();
    let completion = match found {
        Some((command, start)) if start < line.len() => completer.arguments(command.syntax(), start),
        _ => completer.slot(Slot::Command, commands::name_start(line), &[]),
    };
    let named = found.filter(|_| commands::name_start(line) < line.len());
    Completion { usage: named.map(|(command, _)| command.usage), ..completion }
}

struct Completer<'a> {
    session: &'a Session,
    line: &'a str,
    roster: Vec<Row>,
}

impl Completer<'_> {
    fn arguments(&self, command: Syntax, start: usize) -> Completion {
        let text = &self.line[start..];
        let word = words(text)
            .last()
            .filter(|word| word.end() == text.len())
            .map_or(self.line.len(), |word| start + word.start);
        let typed = &self.line[word..];
        let is_option = typed.starts_with(is_dash) && !typed.contains(|c: char| c.is_ascii_digit() || c == '=');
        if is_option && !command.slots.contains(&Slot::Value) {
            return self.options(command, word);
        }
        let Some(clause) = clauses(command, text).pop() else { return Completion::default() };
        let value = start + clause.value.start;
        let completion = match clause.lead {
            Lead::Head => self.slots(command.slots, value, &[]),
            Lead::Option(name) => match command.option(name) {
                Some(option) => self.slot(option.slot, value, &[]),
                None => Completion::default(),
            },
            Lead::Field(field) => self.offer(value, lookup::values(self.session, field)),
        };
        let has_begun = word > value && !self.line[start..word].trim().is_empty();
        let awaits_value = matches!(clause.lead, Lead::Option(name)
            if command.option(name).is_some_and(|option| !option.value.is_empty()) && self.line[value..word.max(value)].trim().is_empty());
        if !completion.candidates.is_empty() || awaits_value {
            completion
        } else if has_begun && command.slots.contains(&Slot::Fields) {
            self.slot(Slot::Fields, word, &[])
        } else if typed.is_empty() && (has_begun || command.slots.is_empty()) {
            self.options(command, word)
        } else {
            completion
        }
    }

    fn options(&self, command: Syntax, start: usize) -> Completion {
        let typed = plain_dashes(&self.line[start..]).to_lowercase();
        let fitting = command.options.iter().filter(|option| option.name.starts_with(typed.trim_start_matches('-')));
        let candidates = fitting.map(|option| Candidate::new(format!("--{}", option.name), option.help)).collect();
        Completion { start, candidates, usage: None }
    }

    /// Fills the slots from the left, and completes the one that the cursor is in.
    fn slots(&self, slots: &[Slot], start: usize, subjects: &[CreatureId]) -> Completion {
        let [slot, later @ ..] = slots else { return Completion::default() };
        let text = &self.line[start..];
        let finished = words(text).into_iter().filter(|word| word.end() < text.len()).take(16);
        let mut filled =
            finished.filter_map(|word| Some((start + word.end(), self.fills(*slot, &text[..word.end()], subjects)?)));
        let own = self.slot(*slot, start, subjects);
        let exact =
            |end: &usize| self.roster.iter().any(|row| fold(&row.name) == fold(&unquote(&self.line[start..*end])));
        let Some((end, named)) = filled.by_ref().last().filter(|(end, _)| own.candidates.is_empty() || exact(end))
        else {
            return own;
        };
        let next = match (slot, later) {
            (Slot::Path, [Slot::Value]) => {
                let path = self.line[start..end].trim();
                let field = split_bare(path, '.').filter(|(owner, _)| !is_root(owner));
                self.offer(end, lookup::values(self.session, field.map_or(path, |(_, field)| field)))
            }
            _ => self.slots(later, end, if subjects.is_empty() { &named } else { subjects }),
        };
        if next.candidates.is_empty() { own } else { next }
    }

    /// The creatures that `text` names, if it is a whole value for the slot.
    fn fills(&self, slot: Slot, text: &str, subjects: &[CreatureId]) -> Option<Vec<CreatureId>> {
        let text = text.trim();
        match slot {
            Slot::Name | Slot::Names => items(text).into_iter().map(|item| self.visible(item)).collect(),
            Slot::Path => {
                let field = &text[find_bare(text, '.')?..];
                (!field.contains(char::is_whitespace)).then(Vec::new)
            }
            _ => self.choices(slot, subjects).iter().any(|choice| fold(&choice.text) == fold(text)).then(Vec::new),
        }
    }

    /// The session's own search would find a secret creature too.
    fn visible(&self, name: &str) -> Option<CreatureId> {
        let typed = fold(&unquote(name));
        let exact = self.session.names().find_exact(&typed);
        let mut rows = self.roster.iter();
        let row = rows.clone().find(|row| Some(row.id) == exact).or_else(|| match typed.strip_prefix('@') {
            Some(group) => rows.find(|row| row.group.is_some_and(|own| own.as_str() == group)),
            None => rows.find(|row| !typed.is_empty() && fold(&row.name).starts_with(&typed)),
        });
        row.map(|row| row.id)
    }

    fn slot(&self, slot: Slot, start: usize, subjects: &[CreatureId]) -> Completion {
        let after = |mark| rfind_bare(&self.line[start..], mark).map(|at| start + at + 1);
        match (slot, after(':')) {
            (Slot::Names | Slot::Recruit, _) => self.offer(after(',').unwrap_or(start), self.choices(slot, subjects)),
            (Slot::DiceAndType, Some(start)) => self.slot(Slot::Type, start, subjects),
            (Slot::TurnEdge, Some(start)) => self.slot(Slot::Name, start, subjects),
            (Slot::Path, _) if let Some(dot) = find_bare(&self.line[start..], '.') => {
                let owner = fold(&self.line[start..start + dot]);
                let (root, field) = (ROOTS.into_iter().find(|root| *root == owner), start + dot + 1);
                self.offer(field, lookup::fields(self.session, root, &self.line[field..].to_lowercase()))
            }
            (Slot::Fields, _) => {
                let end = |field: &str| if field.ends_with('.') { "" } else { "=" };
                let pair =
                    |field: Candidate| Candidate { text: format!("{}{}", field.text, end(&field.text)), ..field };
                let fields = lookup::fields(self.session, None, &self.line[start..].trim_start().to_lowercase());
                self.offer(start, fields.into_iter().map(pair).collect())
            }
            _ => self.offer(start, self.choices(slot, subjects)),
        }
    }

    fn choices(&self, slot: Slot, subjects: &[CreatureId]) -> Vec<Candidate> {
        let session = self.session;
        let bare =
            |words: &[&str], end: &str| words.iter().map(|word| Candidate::new(format!("{word}{end}"), "")).collect();
        let name = |row: &Row| Candidate::new(spell_name(&row.name), &row.detail);
        let names = self.roster.iter().map(name);
        let groups = || distinct(self.roster.iter().filter_map(|row| row.group), "group");
        let at_groups = || groups().into_iter().map(|group| Candidate { text: format!("@{}", group.text), ..group });
        let kept = |shelves: &[Shelf]| {
            let campaign = session.campaign.iter().filter(|_| session.viewer().is_gm());
            let all = campaign.flat_map(|campaign| shelves.iter().flat_map(|shelf| campaign.list(*shelf)));
            all.map(|kept| Candidate::new(kept.name, kept.detail)).collect()
        };
        match slot {
            Slot::Text | Slot::Value | Slot::DiceAndType | Slot::Fields => Vec::new(),
            Slot::Words(words) => bare(words, ""),
            Slot::Save => bare(Ability::WORDS, ":"),
            Slot::TurnEdge => bare(&["start", "end"], ":"),
            Slot::Command => commands::all().map(|command| Candidate::new(command.name, command.summary)).collect(),
            Slot::Name => names.collect(),
            Slot::Names => names.chain(at_groups()).collect(),
            Slot::Recruit => {
                self.roster.iter().filter(|row| row.can_join).map(name).chain(lookup::library(session)).collect()
            }
            Slot::Group => groups(),
            Slot::Side => distinct(self.roster.iter().map(|row| row.side), "side"),
            Slot::Type => lookup::types(session).candidates(),
            Slot::Action => lookup::actions(session, subjects.first().copied()).candidates(),
            Slot::Reaction => lookup::reactions(session, subjects.first().copied()).candidates(),
            Slot::Weapon => lookup::weapons(session, lookup::source(session, Source::Turn)).candidates(),
            Slot::Effect => lookup::effects(session).candidates(),
            Slot::Condition => lookup::conditions(session).candidates(),
            Slot::Path => {
                let owners = names.chain(at_groups()).chain(ROOTS.map(|root| Candidate::new(root, "")));
                owners.map(|owner| Candidate { text: owner.text + ".", ..owner }).collect()
            }
            Slot::Party => kept(&[Shelf::Parties]),
            Slot::Encounter => kept(&[Shelf::Prepared, Shelf::Paused]),
        }
    }

    /// Those of `choices` that begin with what is typed from `start`; failing that, those with a word that does.
    fn offer(&self, start: usize, choices: Vec<Candidate>) -> Completion {
        let text = self.line[start..].trim_start();
        // `wolf 2` begins `Wolf #2`.
        let comparable = |text: &str| fold(&text.replace(is_quote, "").replace('#', ""));
        let mut typed = comparable(text);
        if !typed.is_empty() && text.ends_with([' ', '_']) {
            typed.push('_');
        }
        let inner = format!("_{typed}");
        let (first, others): (Vec<_>, Vec<_>) =
            choices.into_iter().partition(|choice| comparable(&choice.text).starts_with(&typed));
        let mut candidates = first;
        if candidates.is_empty() && typed.len() > 2 {
            candidates.extend(others.into_iter().filter(|choice| comparable(&choice.text).contains(&inner)));
        }
        candidates.truncate(MAX_CANDIDATES);
        Completion { start: self.line.len() - text.len(), candidates, usage: None }
    }
}

fn distinct<T: Ord + ToString>(values: impl Iterator<Item = T>, detail: &str) -> Vec<Candidate> {
    values.collect::<std::collections::BTreeSet<_>>().into_iter().map(|value| Candidate::new(value, detail)).collect()
}
