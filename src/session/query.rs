//! Requests that set, get and expect a field.

use bevy::prelude::*;

use super::{
    Path, Refusal, Session,
    reply::{Done, refuse},
};
use crate::{
    rules::{Agenda, Audience, Health, Initiative, Life, Roster, Secrecy, TurnOrder},
    session::fields::{self, Form, Found, split_list},
    units::quotes::join_list,
    view::Line,
};

impl Session {
    /// The field that a path names, and whose it is.
    pub(crate) fn resolve(&self, path: &Path) -> Result<(Found, Vec<Entity>), Refusal> {
        Ok(match path {
            Path::Creatures(ids, field) => (fields::find(&self.world, self.arena, field, false)?, self.creatures(ids)?),
            Path::Arena(path) => (fields::find(&self.world, self.arena, path, true)?, vec![self.arena]),
        })
    }

    /// The whole path, as `set` takes it.
    pub(super) fn spell_path(&self, found: &Found, subject: Entity) -> String {
        if subject == self.arena {
            return found.path();
        }
        let name = self.of::<crate::rules::CreatureName>(subject).to_string();
        if name.contains([',', '.', '=']) {
            format!("\"{name}\".{}", found.path())
        } else {
            format!("{name}.{}", found.path())
        }
    }

    pub(super) fn set(&mut self, path: &Path, value: &str) -> Done {
        let (found, subjects) = self.resolve(path)?;
        for &subject in &subjects {
            self.world.resource_mut::<Agenda>().touch(subject);
            let (before, log_from) = (found.get(&self.world, self.arena, subject), self.journal().end());
            let spelt = self.spell_path(&found, subject);
            if let Err(error) = found.set(&mut self.world, self.arena, subject, value) {
                return if subject == self.arena {
                    Err(error.into())
                } else {
                    self.refuse_about(subject, |name| format!("{name}.{error}"))
                };
            }
            if self.journal().end() == log_from {
                self.confide(format!("{spelt}: {before} → {}", found.get(&self.world, self.arena, subject)))?;
            }
        }
        let field = found.field();
        let moves_ties = matches!(field.area, "Statistics" | "Rules" | "Class") || field.pattern == "kind";
        let mut affected = subjects;
        if field.is_of_arena() {
            self.world.resource_mut::<Agenda>().touch_anyone();
            affected = self.of_arena::<Roster>().entities().collect();
        }
        let reseat = moves_ties && affected.iter().any(|who| self.of::<Initiative>(*who).in_combat());
        if reseat {
            self.world.resource_mut::<Agenda>().touch_anyone();
        }
        fields::review(&mut self.world, self.arena, &affected, reseat);
        Ok(())
    }

    pub(super) fn get(&mut self, path: &Path) -> Done {
        let (found, subjects) = self.resolve(path)?;
        let values: Vec<_> =
            subjects.into_iter().filter_map(|subject| self.seen_value(&found, subject)).map(Line::from).collect();
        self.say_all(values)
    }

    /// A value as far as the audience may know it.
    fn seen_value(&self, found: &Found, subject: Entity) -> Option<String> {
        let (viewer, field) = (self.viewer(), found.field());
        let value = || found.get(&self.world, self.arena, subject);
        if viewer.is_gm() {
            return Some(value());
        }
        if subject == self.arena {
            let name = |id| self.entity(id).and_then(|who| viewer.name(&viewer.who(who)));
            let takes_turns =
                |id| self.entity(id).is_some_and(|who| self.is_secret(who) || *self.of::<Life>(who) != Life::Dead);
            let order = self.of_arena::<TurnOrder>().seats.iter().filter(|seat| takes_turns(seat.id));
            return Some(match field.pattern {
                "encounter.turn" => viewer.marker().1.and_then(name).unwrap_or("none".into()),
                "encounter.round" => viewer.marker().0.to_string(),
                "encounter.order" => join_list(order.filter_map(|seat| name(seat.id))),
                _ => value(),
            });
        }
        let who = viewer.who(subject);
        let is_known = match (viewer.secrecy(&who), field.pattern) {
            (Secrecy::Unseen, _) => return None,
            (Secrecy::Hidden, pattern) => matches!(pattern, "initiative" | "surprised" | "in_combat"),
            (_, "notes" | "reflect.to") => false,
            (_, "hp" | "max_hp" | "temp_hp") => viewer.knows_hp(&who),
            _ => field.is_public || who.player,
        };
        let word = || {
            self.world
                .get::<Health>(subject)
                .filter(|_| field.pattern == "hp")
                .and_then(|health| viewer.word_for(&who, *health))
        };
        Some(if is_known { value() } else { word().unwrap_or("???").to_owned() })
    }

    pub(super) fn expect(&mut self, path: &Path, expected: &str) -> Done {
        let (found, mut subjects) = self.resolve(path)?;
        // In a group, the unseen count in no total.
        if subjects.len() > 1 {
            subjects.retain(|who| self.viewer().name(&self.viewer().who(*who)).is_some());
        }
        let form = found.field().form;
        for subject in subjects {
            let actual = found.get(&self.world, self.arena, subject);
            let same_creatures = || {
                let creatures =
                    |list: &str| split_list(list).iter().map(|name| self.find(name).ok()).collect::<Option<Vec<_>>>();
                form == Form::Names && creatures(expected).is_some_and(|expected| Some(expected) == creatures(&actual))
            };
            // An effect that is gone has no time and no charges left.
            let is_gone =
                found.field().pattern.starts_with("effects.") && actual == "none" && form.same("0", expected.trim());
            if !is_gone && !form.same(&actual, expected.trim()) && !same_creatures() {
                return match self.audience {
                    Audience::Gm => {
                        refuse(format!("{}: expected {expected}, actual {actual}", self.spell_path(&found, subject)))
                    }
                    Audience::Players => refuse(format!(
                        "{}: not as expected, actual {}",
                        found.path(),
                        self.seen_value(&found, subject).unwrap_or("unknown".into())
                    )),
                };
            }
        }
        Ok(())
    }
}
