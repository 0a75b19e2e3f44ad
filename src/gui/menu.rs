//! What can be done to creatures: the menu of a row or a token.

use bevy_egui::egui::Ui;

use crate::{
    rules::{
        arena::Phase,
        creature::{Life, Secrecy},
    },
    session::{Enlist, Recruits, Request},
    units::CreatureId,
    view::{Row, Table},
};

pub fn enlist(ids: Vec<CreatureId>) -> Request {
    Request::Add(Enlist::new(Recruits::Creatures(ids)))
}

/// What applies to these creatures now, each with its label.
pub fn choices(table: &Table, ids: &[CreatureId]) -> Vec<(&'static str, Request)> {
    let mut choices = Vec::new();
    let mut offer = |label, applies: &dyn Fn(&Row) -> bool, request: &dyn Fn(Vec<CreatureId>) -> Request| {
        let ids: Vec<_> = ids.iter().copied().filter(|id| table.row(*id).is_some_and(applies)).collect();
        if !ids.is_empty() {
            choices.push((label, request(ids)));
        }
    };
    let takes_turns = table.phase == Phase::Running && !table.realtime && ids.len() == 1;
    let can_take_turn =
        |row: &Row| takes_turns && row.in_combat && row.life != Life::Dead && table.turn != Some(row.id);
    offer("Give the turn", &can_take_turn, &|ids| Request::GiveTurn(ids[0]));
    offer("Add to the fight", &|row| !row.in_combat && row.life != Life::Dead, &enlist);
    for (label, secrecy) in
        [("Reveal", Secrecy::Visible), ("Hide as ???", Secrecy::Hidden), ("Make unseen", Secrecy::Unseen)]
    {
        offer(label, &|row| row.secrecy != secrecy, &|ids| Request::Conceal(ids, secrecy));
    }
    offer(
        "Surprise",
        &|row| row.in_combat && table.phase == Phase::Setup && !table.realtime && !row.surprised,
        &Request::Surprise,
    );
    offer("Leave the fight", &|row| row.in_combat, &Request::Remove);
    offer("Delete", &|_| true, &Request::Delete);
    if let [id] = ids {
        let above = table.place_of(*id).and_then(|place| table.rows.get(place.checked_sub(1)?)).zip(table.row(*id));
        if let Some((above, _)) = above.filter(|(a, b)| a.initiative.is_some() && a.initiative == b.initiative) {
            choices.insert(0, ("Win the tie", Request::InitiativeBefore(*id, above.id)));
        }
    }
    choices
}

pub fn show(ui: &mut Ui, table: &Table, ids: &[CreatureId], requests: &mut Vec<Request>) {
    super::widgets::menu_spacing(ui);
    for (label, request) in choices(table, ids) {
        if ui.button(label).clicked() {
            requests.push(request);
        }
    }
}
