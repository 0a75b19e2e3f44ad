//! The left panel: everyone in the order of initiative, then those outside the fight.

use bevy_egui::egui::{Frame, Margin, ScrollArea, Ui};

use super::{
    menu,
    row::{self, Emphasis},
    selection::Selection,
    theme,
    widgets::{self, LongList},
};
use crate::{session::Request, units::CreatureId, view::Table};

#[derive(Default)]
pub struct Scoreboard {
    list: LongList<CreatureId>,
    /// Whose turn was last scrolled to.
    turn: Option<CreatureId>,
    /// For how many more frames that row is kept in view: the rows and the turn's card take a few to find their size.
    settling: u8,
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
        let reveal = selection.reveal.take().or(new_turn);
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
                    self.list.show(ui, rows.iter().map(|row| (row.id, row)), row::HEIGHT, reveal, |ui, row| {
                        let emphasis = Emphasis {
                            has_turn: table.turn == Some(row.id),
                            selected: selection.has(row.id),
                            realtime: table.realtime,
                        };
                        let card = row::show(ui, row, emphasis, requests);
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
