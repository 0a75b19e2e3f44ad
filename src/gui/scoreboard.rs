//! The left panel: everyone in the order of initiative, then those outside the fight.

use std::collections::HashSet;

use bevy_egui::egui::{Frame, Margin, ScrollArea, Ui};

use super::{
    menu,
    row::{self, Emphasis},
    selection::Selection,
    theme,
    widgets::{self, LongList},
};
use crate::{
    session::Request,
    units::CreatureId,
    view::{Row, Table},
};

#[derive(Default)]
pub struct Scoreboard {
    /// By the creature, and whether it is the line of the mob that it leads.
    list: LongList<(CreatureId, bool)>,
    /// The first members of the mobs that have been opened.
    unfolded: HashSet<CreatureId>,
    /// Whose turn was last scrolled to.
    turn: Option<CreatureId>,
    /// For how many more frames that row is kept in view: the rows and the turn's card take a few to find their size.
    settling: u8,
    /// The player whose initiative is typed next.
    next_to_ask: Option<CreatureId>,
}

/// Fewer than this are no mob.
const MOB: usize = 4;

#[derive(Clone, Copy)]
enum Item<'a> {
    One(&'a Row),
    Mob(&'a [Row]),
}

fn kind_of(row: &Row) -> Option<&str> {
    row.name.rsplit_once(" #").map(|(kind, _)| kind)
}

/// Namesakes who share an initiative fold into one line. Whoever `stands_out` keeps its own.
fn items<'a>(
    rows: &'a [Row],
    unfolded: &HashSet<CreatureId>,
    stands_out: impl Fn(CreatureId) -> bool,
) -> Vec<((CreatureId, bool), Item<'a>)> {
    let are_a_mob = |one: &Row, next: &Row| {
        one.initiative.is_some()
            && one.initiative == next.initiative
            && kind_of(one).is_some()
            && kind_of(one) == kind_of(next)
    };
    let mut items = Vec::new();
    for group in rows.chunk_by(are_a_mob) {
        let (leader, is_mob) = (group[0].id, group.len() >= MOB);
        items.extend(is_mob.then_some(((leader, true), Item::Mob(group))));
        let shown = group.iter().filter(|row| !is_mob || unfolded.contains(&leader) || stands_out(row.id));
        items.extend(shown.map(|row| ((row.id, false), Item::One(row))));
    }
    items
}

impl Scoreboard {
    pub fn show(&mut self, ui: &mut Ui, table: &Table, selection: &mut Selection, requests: &mut Vec<Request>) {
        self.settling = if std::mem::replace(&mut self.turn, table.turn) == table.turn {
            self.settling.saturating_sub(1)
        } else {
            5
        };
        let new_turn = table.turn.filter(|_| self.settling > 0);
        if new_turn.is_some() {
            ui.ctx().request_repaint();
        }
        if selection.reveal.is_some() {
            self.settling = 0;
        }
        let asked = self.next_to_ask.take();
        let reveal = asked.or(selection.reveal.take()).or(new_turn);
        let fighting = table.rows.partition_point(|row| row.in_combat);
        let (fighters, others) = table.rows.split_at(fighting);
        let fighters_title = if table.realtime { "Fighters" } else { "Initiative" };
        let others_title = if fighters.is_empty() { "On the board" } else { "Not in the fight" };

        ScrollArea::vertical().auto_shrink(false).animated(false).show(ui, |ui| {
            Frame::new().inner_margin(Margin::symmetric(12, 4)).show(ui, |ui| {
                if table.rows.is_empty() {
                    widgets::section(ui, fighters_title);
                    ui.label(theme::muted("Nobody is here yet. Add a creature below."));
                }
                for (title, rows) in [(fighters_title, fighters), (others_title, others)] {
                    if rows.is_empty() {
                        continue;
                    }
                    widgets::section(ui, title);
                    let Self { list, unfolded, next_to_ask, .. } = self;
                    let items = items(rows, unfolded, |id| table.turn == Some(id) || selection.has(id));
                    list.show(ui, items.iter().copied(), row::HEIGHT, reveal.map(|id| (id, false)), |ui, item| {
                        let row = match item {
                            Item::One(row) => row,
                            Item::Mob(members) => {
                                let (leader, name) = (members[0].id, kind_of(&members[0]).unwrap_or_default());
                                if row::mob(ui, name, members, unfolded.contains(&leader)) && !unfolded.remove(&leader)
                                {
                                    unfolded.insert(leader);
                                }
                                return;
                            }
                        };
                        let emphasis = Emphasis {
                            has_turn: table.turn == Some(row.id),
                            selected: selection.has(row.id),
                            realtime: table.realtime,
                            asks_initiative: asked == Some(row.id),
                        };
                        let card = row::show(ui, row, emphasis, requests);
                        if matches!(requests.last(), Some(Request::SetInitiative(who, _)) if *who == row.id)
                            && ui.input(|input| input.key_pressed(bevy_egui::egui::Key::Enter))
                        {
                            let waits =
                                |other: &&Row| other.is_player && other.initiative.is_none() && other.id != row.id;
                            *next_to_ask = rows.iter().find(waits).map(|other| other.id);
                            ui.ctx().request_repaint();
                        }
                        if card.clicked() {
                            selection.click(row.id, ui.input(|input| input.modifiers), table);
                        }
                        card.context_menu(|ui| menu::show(ui, table, &selection.around(row.id), requests));
                    });
                }
            });
        });
    }
}
