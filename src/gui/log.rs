//! The log: a line for each thing that happened, and a hit opens into its steps.

use std::collections::HashSet;

use bevy_egui::egui::{
    Align, Button, CursorIcon, FontId, Frame, Id, Key, Label, Layout, Margin, ScrollArea, Sense, TextFormat, Ui,
    WidgetType, text::LayoutJob,
};

use super::{
    theme::{self, MUTED, TEXT},
    widgets::{self, LongList},
};
use crate::{
    rules::journal::{Amendment, Audience, Journal},
    session::{Request, Session},
    view::{LogItem, log_items},
};

const LINE_HEIGHT: f32 = 18.0;

pub fn search_id() -> Id {
    Id::new("log search")
}

/// An entry's number, and its undo step: after an undo the number is used again.
type Mark = (u64, u64);

#[derive(Default)]
pub struct Log {
    search: String,
    /// The entries that match, for a revision and a search.
    found: Option<((u64, String), Vec<Mark>)>,
    opened: HashSet<Mark>,
    list: LongList<Mark>,
    /// The step that is to be edited.
    pub to_mend: Option<u64>,
}

/// Only what is on the screen is put into words.
fn item(session: &Session, number: u64) -> Option<LogItem> {
    let entry = session.of_arena::<Journal>().get(number)?;
    log_items(session.viewer_for(Audience::Gm), number, std::iter::once(&**entry)).pop()
}

fn plain_text(item: &LogItem) -> String {
    let time = item.time.map_or(String::new(), |time| format!("[{time}] "));
    let steps: String = item
        .steps
        .iter()
        .map(|(label, text)| format!("    {label}{}{text}\n", if label.is_empty() { "" } else { ": " }))
        .collect();
    format!("{time}{}\n{steps}", item.headline)
}

impl Log {
    pub fn show(&mut self, ui: &mut Ui, session: &Session, requests: &mut Vec<Request>) {
        let is_copying = self.heading(ui);
        let marks = self.marks(session);
        if is_copying {
            ui.ctx().copy_text(
                marks.iter().filter_map(|(number, _)| item(session, *number)).map(|item| plain_text(&item)).collect(),
            );
        }
        let area = ScrollArea::vertical().id_salt(self.search.is_empty()).auto_shrink(false).min_scrolled_height(0.0);
        area.stick_to_bottom(true).animated(false).show(ui, |ui| {
            if marks.is_empty() {
                ui.label(theme::muted(if self.search.is_empty() {
                    "Nothing has happened yet."
                } else {
                    "Nothing matches."
                }));
            }
            ui.spacing_mut().item_spacing.y = 4.0;
            let Self { list, opened, to_mend, .. } = self;
            list.show(ui, marks.iter().map(|mark| (*mark, *mark)), LINE_HEIGHT, None, |ui, mark| {
                let Some(item) = item(session, mark.0) else { return };
                let mut mend = || *to_mend = Some(mark.1);
                if entry(ui, &item, opened.contains(&mark), requests, &mut mend) && !opened.remove(&mark) {
                    opened.insert(mark);
                }
            });
        });
    }

    /// Gives true when the log is to be copied.
    fn heading(&mut self, ui: &mut Ui) -> bool {
        let line = ui.horizontal(|ui| {
            ui.label(widgets::caption("Log"));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                ui.spacing_mut().button_padding = [8.0, 3.0].into();
                let copy = ui
                    .add(Button::new(theme::muted("Copy").small()))
                    .on_hover_text("Copy what is listed, with its steps");
                let search = widgets::text_box(&mut self.search, "Search").id(search_id()).font(theme::plain(12.5));
                let search = ui.add(search.margin(Margin::symmetric(8, 4)).desired_width(150.0));
                widgets::name(&search, WidgetType::TextEdit, "Search the log");
                if search.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
                    self.search.clear();
                }
                copy.clicked()
            })
        });
        line.inner.inner
    }

    fn marks(&mut self, session: &Session) -> Vec<Mark> {
        let journal = session.of_arena::<Journal>();
        let all = (journal.first..).zip(&journal.entries).map(|(number, entry)| (number, entry.step));
        let key = (session.revision(), self.search.trim().to_lowercase());
        if key.1.is_empty() {
            return all.collect();
        }
        let found = self.found.take().filter(|(known, _)| *known == key).map(|(_, found)| found).unwrap_or_else(|| {
            let matches = |item: LogItem| plain_text(&item).to_lowercase().contains(&key.1);
            all.filter(|(number, _)| item(session, *number).is_some_and(matches)).collect()
        });
        self.found.insert((key, found)).1.clone()
    }
}

/// Gives true when it is to open or close.
fn entry(ui: &mut Ui, item: &LogItem, is_open: bool, requests: &mut Vec<Request>, mend: &mut impl FnMut()) -> bool {
    let mut job = LayoutJob::default();
    if let Some(time) = item.time {
        let format = TextFormat { valign: Align::Center, ..TextFormat::simple(FontId::monospace(11.5), MUTED) };
        job.append(&format!("{:6.2} ", time.as_secs_f64()), 0.0, format);
    }
    let can_open = !item.steps.is_empty();
    if can_open {
        job.append(if is_open { "▾ " } else { "▸ " }, 0.0, TextFormat::simple(theme::plain(theme::BODY_SIZE), TEXT));
    }
    theme::append_line(&mut job, &item.headline, &theme::plain(theme::BODY_SIZE));
    let mut headline = ui.add(Label::new(job).wrap().sense(Sense::CLICK));
    if can_open {
        headline = headline.on_hover_cursor(CursorIcon::PointingHand);
    }
    headline.context_menu(|ui| menu(ui, item, requests, mend));
    if let Some(hit) = item.hit.filter(|_| item.time.is_none()) {
        late_reactions(ui, hit, headline.rect, requests);
    }
    if is_open {
        Frame::new().inner_margin(Margin { left: 16, ..Margin::ZERO }).show(ui, |ui| steps(ui, item));
    }
    can_open && headline.clicked()
}

/// Halve and Negate, at the right end of a hit's line while the pointer is on it.
fn late_reactions(
    ui: &mut Ui,
    hit: crate::rules::journal::HitRef,
    headline: bevy_egui::egui::Rect,
    requests: &mut Vec<Request>,
) {
    let line = headline
        .with_max_x(ui.max_rect().right() - 10.0)
        .with_max_y(headline.top() + LINE_HEIGHT)
        .expand2([0.0, 2.0].into());
    if !ui.rect_contains_pointer(line) {
        return;
    }
    let mut ui =
        ui.new_child(bevy_egui::egui::UiBuilder::new().max_rect(line).layout(Layout::right_to_left(Align::Center)));
    ui.spacing_mut().button_padding.x = 7.0;
    for (label, amendment) in [("Negate", Amendment::Negate), ("Halve", Amendment::Halve)] {
        if ui
            .add(Button::new(label).small())
            .on_hover_text("A late reaction: all that followed is played again")
            .clicked()
        {
            requests.push(Request::Amend(hit, amendment));
        }
    }
}

fn steps(ui: &mut Ui, item: &LogItem) {
    let mono = |text: &str| Label::new(theme::muted(text).font(FontId::monospace(12.5))).selectable(true);
    let widest = item.steps.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    ui.spacing_mut().interact_size.y = 16.0;
    for (label, text) in &item.steps {
        ui.horizontal_top(|ui| {
            if widest > 0 {
                ui.add(mono(&format!("{label:<widest$} ")));
            }
            ui.add(mono(text).wrap());
        });
    }
}

fn menu(ui: &mut Ui, item: &LogItem, requests: &mut Vec<Request>, mend: &mut impl FnMut()) {
    widgets::menu_spacing(ui);
    if ui.button("Edit this step…").clicked() {
        mend();
    }
    if let Some(hit) = item.hit {
        for (label, amendment) in [("Halve this hit", Amendment::Halve), ("Negate this hit", Amendment::Negate)] {
            if ui.button(label).clicked() {
                requests.push(Request::Amend(hit, amendment));
            }
        }
    }
    if ui.button("Copy").clicked() {
        ui.ctx().copy_text(plain_text(item));
    }
}
