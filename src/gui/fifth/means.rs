//! What a creature has left of its turn and its day, each part a switch.

use bevy_egui::egui::{Align, Button, Context, Id, Layout, RichText, Sense, TextEdit, Ui, WidgetType, vec2};

use super::choice::Choice;
use crate::{
    gui::{
        fight::Fight,
        theme::{self, EFFECT, MUTED},
        widgets::{self, Draft, button_row, small_button},
    },
    rules::creature::{Life, Stock},
    session::{Path, Request},
    units::CreatureId,
    view::Means,
};

const MOST_PIPS: u32 = 6;

fn set_field(who: CreatureId, field: &str, value: impl ToString) -> Request {
    Request::Set(Path::Creatures(vec![who], field.into()), value.to_string())
}

pub fn economy(ui: &mut Ui, who: CreatureId, means: &Means, requests: &mut Vec<Request>) {
    let used = &means.economy;
    button_row(ui, |ui| {
        ui.spacing_mut().button_padding.x = 6.0;
        for (label, is_used) in [("Action", used.action), ("Bonus", used.bonus), ("Reaction", used.reaction)] {
            let text = RichText::new(label).size(12.5);
            let button = match is_used {
                true => Button::new(text.strikethrough().color(MUTED)).fill(theme::GROUND),
                false => Button::new(text.color(theme::HEALTH)),
            };
            if ui
                .add(button)
                .on_hover_text(if is_used { "Used. Click to give it back." } else { "Click to mark it used." })
                .clicked()
            {
                requests.push(set_field(who, &format!("used.{}", label.to_lowercase()), !is_used));
            }
        }
        let moved = format!("{:.0}", used.moved.to_f64());
        let colour = if used.moved > means.movement { theme::DAMAGE } else { theme::TEXT };
        if let Some(feet) =
            (Draft { font: theme::plain(12.5), colour, ..Draft::new("Feet moved", &moved, 28.0) }).show(ui)
        {
            requests.push(set_field(who, "used.movement", feet));
        }
        widgets::explain(ui.label(theme::muted(format!("of {} ft used", means.movement)).size(12.5)), &means.speed);
    });
}

/// A click on a full pip spends one, and on an empty pip gives one back.
fn pips(ui: &mut Ui, label: &str, stock: Stock) -> Option<u32> {
    let mut left = None;
    ui.horizontal(|ui| {
        ui.label(theme::muted(label).size(13.0));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            if stock.max > MOST_PIPS {
                left = Draft::new(label, &stock.left.to_string(), 44.0).show(ui).and_then(|text| text.parse().ok());
                return;
            }
            for place in (0..stock.max).rev() {
                let (rect, pip) = ui.allocate_exact_size(vec2(19.0, 20.0), Sense::CLICK);
                let is_full = place < stock.left;
                let fill = if is_full { EFFECT } else { theme::GROUND };
                ui.painter().circle(
                    rect.center(),
                    5.5,
                    fill,
                    (1.5, if pip.hovered() { theme::TEXT } else { theme::mix(theme::GROUND, EFFECT, 0.6) }),
                );
                widgets::name(&pip, WidgetType::Button, &format!("{label}: {}", place + 1));
                if pip.clicked() {
                    left = Some(if is_full { stock.left - 1 } else { stock.left + 1 });
                }
            }
        });
    });
    left
}

/// The 5e part of the selected creature's sheet. Gives the form that is to open.
pub fn sheet_section(
    ui: &mut Ui,
    fight: &Fight,
    selected: &[CreatureId],
    requests: &mut Vec<Request>,
) -> Option<Choice> {
    let mut wanted = None;
    let sheet = fight.sheet()?;
    ui.add_space(2.0);
    button_row(ui, |ui| {
        for (choice, label) in Choice::FOR_THE_SELECTED {
            wanted = wanted.or(ui.add(small_button(&format!("{label}…"))).clicked().then_some(choice));
        }
    });
    let row = fight.table.row(sheet.id).filter(|row| selected.len() == 1 && row.life != Life::Dead);
    let (Some(row), means) = (row, &fight.means) else { return wanted };
    widgets::section(ui, "Its turn and its day");
    economy(ui, row.id, means, requests);
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().interact_size.y = 20.0;
        for (label, field, stock) in &means.stocks {
            requests.extend(pips(ui, label, *stock).map(|left| set_field(row.id, field, left)));
        }
    });
    let offers = [
        (row.life == Life::Unconscious).then(|| ("Roll a death save".into(), Request::DeathSave(row.id, None))),
        (row.life == Life::Unconscious).then(|| ("Stabilize".into(), Request::Stabilize(row.id))),
        means.concentration.as_ref().map(|_| ("End concentration".to_owned(), Request::Concentrate(row.id, None))),
    ];
    if offers.iter().any(Option::is_some) {
        button_row(ui, |ui| {
            requests.extend(
                offers
                    .into_iter()
                    .flatten()
                    .filter(|(label, _)| ui.add(small_button(label)).clicked())
                    .map(|(_, request)| request),
            );
        });
    }
    wanted
}

/// Notes that are being typed.
#[derive(Clone)]
struct NotesDraft {
    field: Id,
    who: CreatureId,
    text: String,
    /// When its box was last drawn with the focus.
    pass: u64,
}

fn draft_id() -> Id {
    Id::new("notes draft")
}

/// The game master's notes on a creature. [`finished_notes`] keeps what is typed.
pub fn notes(ui: &mut Ui, who: CreatureId, notes: &str, (label, hint): (&str, &str)) {
    let field = ui.id().with(("notes", who));
    let draft = ui.data(|data| data.get_temp::<NotesDraft>(draft_id())).filter(|draft| draft.field == field);
    let mut text = draft.as_ref().map_or(notes, |draft| &draft.text).to_owned();
    let edit = TextEdit::multiline(&mut text).id(field).hint_text(hint.to_owned()).font(theme::plain(13.0));
    let edit = ui.add(edit.desired_rows(2).desired_width(f32::INFINITY).margin(vec2(8.0, 6.0)));
    widgets::name(&edit, WidgetType::TextEdit, label);
    if edit.changed() || (edit.has_focus() && draft.is_some()) {
        let draft = NotesDraft { field, who, text, pass: ui.ctx().cumulative_pass_nr() };
        ui.data_mut(|data| data.insert_temp(draft_id(), draft));
    }
}

/// Notes whose box has lost the focus, or has gone with the selection or the turn.
pub fn finished_notes(ctx: &Context) -> Option<Request> {
    let draft = ctx.data(|data| data.get_temp::<NotesDraft>(draft_id()))?;
    (draft.pass != ctx.cumulative_pass_nr()).then(|| {
        ctx.data_mut(|data| data.remove::<NotesDraft>(draft_id()));
        set_field(draft.who, "notes", draft.text)
    })
}
