//! The lines of requests about running the table.

use super::{Speller, Text, text};
use crate::{
    data::schema::SkillName,
    session::{
        Request,
        request::table::{RealAnswer, TableRequest},
    },
};

impl Speller<'_> {
    pub(super) fn table(&self, request: &TableRequest) -> Text {
        match request {
            TableRequest::Check { targets, ability, skill, dc, adv, dis } => {
                let names: Vec<_> = targets.iter().map(|id| self.name(*id)).collect();
                let line =
                    text("check").word(Some(names.join(","))).word(Some(skill.map_or(ability.word(), SkillName::word)));
                line.word(Some(dc).filter(|dc| **dc != 0)).switch("adv", *adv).switch("dis", *dis)
            }
            TableRequest::Suggest => text("suggest"),
            TableRequest::TakeSuggestion(index) => text("suggest").word(Some(index + 1)),
            TableRequest::Why(id) => text("why").word(Some(self.name(*id))),
            TableRequest::Answer(id, given) => {
                let line = text("answer").word(Some(self.name(*id)));
                match given {
                    RealAnswer::Total(total) => line.option("total", Some(total)),
                    RealAnswer::Passed(passed) => line.switch("pass", *passed).switch("fail", !passed),
                }
            }
        }
    }

    pub(super) fn mend(&self, step: u64, with: &[Request]) -> Text {
        let back = self.0.undo().history.done().iter().rev().position(|own| own.serial == step);
        let line = text("amend").word(Some(back.map_or(1, |back| back + 1))).switch("drop", with.is_empty());
        with.iter().fold(line, |line, request| line.word(Some(self.request(request))))
    }
}
