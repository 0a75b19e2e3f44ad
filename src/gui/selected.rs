//! The right panel: the selected creature, a function for each section.

use crate::view::explain_feature;
use bevy_egui::egui::{
    Align, Align2, Button, Label, Layout, RichText, ScrollArea, Sense, Ui, WidgetType, containers::menu::MenuButton,
    pos2, vec2,
};

use super::{
    fields::AllFields,
    fifth::{self, Choice},
    fight::Fight,
    menu,
    quick_hit::QuickHit,
    request::{AppRequest, OpenDialog},
    shortcuts,
    theme::{self, EFFECT, MUTED, TEXT},
    widgets::{self, named},
};
use crate::{
    data::{lookup::Lookup, schema::Ability},
    rules::creature::Life,
    session::{Request, Use},
    units::CreatureId,
    view::{ActionLine, Board, Sheet},
};

/// An action's menu offers this many of the nearest.
const TARGETS_OFFERED: usize = 30;

#[derive(Default)]
pub struct SelectedPanel {
    pub quick_hit: QuickHit,
    all_fields: AllFields,
}

/// Gives the form that is to open.
pub fn show(
    ui: &mut Ui,
    fight: &Fight,
    selected: &[CreatureId],
    panel: &mut SelectedPanel,
    requests: &mut Vec<Request>,
    app_requests: &mut Vec<AppRequest>,
) -> Option<Choice> {
    let Some(sheet) = fight.sheet() else {
        ui.label(theme::muted("Click a row or a token, or press Alt+↓. Then type a number to hit it."));
        return None;
    };

    if fight.table.realtime
        && selected.len() == 1
        && fight.table.row(sheet.id).is_some_and(|row| row.life == Life::Alive)
    {
        let button = Button::new("Take over").shortcut_text(ui.ctx().format_shortcut(&shortcuts::TAKE_OVER));
        if ui.add(button.min_size(vec2(ui.available_width(), 30.0))).clicked() {
            app_requests.push(AppRequest::TakeOver(sheet.id));
        }
    }
    panel.quick_hit.show(ui, selected, &fight.damage_types, requests);
    let mut wanted = None;
    if !fight.table.realtime {
        wanted = fifth::sheet_section(ui, fight, selected, requests);
    }
    if selected.len() == 1 {
        effects(ui, sheet, requests);
        pools(ui, sheet);
        if !fight.table.realtime {
            statistics(ui, sheet);
        }
        defences(ui, sheet);
        wanted = wanted.or(actions(ui, sheet, &fight.board, requests));
        notes(ui, sheet, fight.session.defs());
    }
    widgets::section(ui, "In the fight");
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding = vec2(8.0, 4.0);
        for (label, request) in menu::choices(&fight.table, selected) {
            if ui.button(RichText::new(label).size(13.0)).clicked() {
                requests.push(request);
            }
        }
    });
    widgets::folded(ui, "All fields", |ui| panel.all_fields.show(ui, &fight.session, selected, requests));
    wanted
}

/// It stays put while the rest scrolls.
pub fn heading(ui: &mut Ui, fight: &Fight, selected: &[CreatureId], app_requests: &mut Vec<AppRequest>) {
    let Some(sheet) = fight.sheet() else { return };
    let (title, detail) = if selected.len() == 1 {
        (sheet.name.clone(), sheet.summary.clone())
    } else {
        let mut names: Vec<_> =
            selected.iter().filter_map(|id| Some(fight.table.row(*id)?.name.as_str())).take(9).collect();
        names.iter_mut().skip(8).for_each(|name| *name = "…");
        (format!("{} creatures", selected.len()), names.join(", "))
    };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.allocate_ui_with_layout(vec2(ui.available_width(), 26.0), Layout::right_to_left(Align::Center), |ui| {
            ui.spacing_mut().button_padding = vec2(8.0, 3.0);
            if selected.len() == 1 && ui.add(widgets::small_button("Edit…")).clicked() {
                app_requests.push(OpenDialog::Character(sheet.id).into());
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(RichText::new(title).heading()).truncate())
            });
        });
        let detail = ui.label(theme::muted(detail));
        if selected.len() == 1 && sheet.speed.is_modified() {
            widgets::explain(detail, &sheet.speed);
        }
    });
}

fn pools(ui: &mut Ui, sheet: &Sheet) {
    for (label, gauge, colour) in [("Stamina", sheet.stamina, theme::STAMINA), ("Mana", sheet.mana, theme::MANA)] {
        let Some(gauge) = gauge else { continue };
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 25.0));
        let (font, amount) = (theme::plain(12.5), format!("{} / {}", gauge.now, gauge.max));
        ui.painter().text(rect.left_top(), Align2::LEFT_TOP, label, font.clone(), MUTED);
        ui.painter().text(rect.right_top(), Align2::RIGHT_TOP, amount, font, TEXT);
        widgets::bar(ui.painter(), rect.with_min_y(rect.bottom() - 6.0), &[(gauge.share(), colour)]);
    }
}

fn statistics(ui: &mut Ui, sheet: &Sheet) {
    widgets::section(ui, "Statistics");
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), 72.0), Sense::hover());
    for (index, (ability, score)) in Ability::ALL.iter().zip(sheet.abilities).enumerate() {
        let x = rect.left() + rect.width() * (index as f32 + 0.5) / 6.0;
        let [modifier, save] =
            [Ability::modifier(score), sheet.saves[index]].map(|bonus| format!("{bonus:+}").replace('-', "−"));
        for (y, text, size, colour) in [
            (8.0, ability.label(), 11.0, MUTED),
            (27.0, score.to_string(), 16.0, TEXT),
            (46.0, modifier, 13.0, MUTED),
            (64.0, format!("{} {save}", if rect.width() < 280.0 { "sv" } else { "save" }), 10.5, EFFECT),
        ] {
            ui.painter().text(pos2(x, rect.top() + y), Align2::CENTER_CENTER, text, theme::plain(size), colour);
        }
    }
}

fn defences(ui: &mut Ui, sheet: &Sheet) {
    for (title, chips, colour) in [("Defences", &sheet.defences, EFFECT), ("Carries", &sheet.items, MUTED)] {
        if !chips.is_empty() {
            widgets::section(ui, title);
            widgets::chips(ui, chips, |_| colour);
        }
    }
}

/// On the turn clock an action opens its form, which this gives.
fn actions(ui: &mut Ui, sheet: &Sheet, board: &Board, requests: &mut Vec<Request>) -> Option<Choice> {
    if !sheet.actions.is_empty() {
        widgets::section(ui, "Actions");
    }
    let mut wanted = None;
    for action in &sheet.actions {
        let button = Button::new(named(&action.def.title(), &action.detail)).right_text("").wrap().fill(theme::CARD);
        let button = button.min_size(vec2(ui.available_width(), 30.0));
        let button = match board.realtime {
            true => MenuButton::from_button(button).ui(ui, |ui| targets(ui, sheet, action, board, requests)).0,
            false => ui.add(button),
        };
        if button.clicked() && !board.realtime {
            wanted = Some(Choice::Action(sheet.id, action.def.id));
        }
        if !action.def.text.is_empty() {
            button.on_hover_text(&action.def.text);
        }
    }
    wanted
}

fn targets(ui: &mut Ui, sheet: &Sheet, action: &ActionLine, board: &Board, requests: &mut Vec<Request>) {
    let Some(user) = board.token(sheet.id) else { return };
    widgets::menu_spacing(ui);
    ui.label(widgets::caption("  Use on"));
    let mut living: Vec<_> = board.tokens.iter().filter(|token| token.life != Life::Dead).collect();
    living.retain(|token| action.is_aimed() || token.id == user.id);
    living.sort_by_key(|token| {
        ((token.side == user.side) == action.is_harmful, user.position.distance_squared(token.position))
    });
    ScrollArea::vertical().max_height(320.0).show(ui, |ui| {
        for target in living.into_iter().take(TARGETS_OFFERED) {
            let distance = format!("{:.0} ft", user.position.distance(target.position).to_f64());
            if ui.add(Button::new(target.name.to_string()).shortcut_text(distance)).clicked() {
                let targets = if action.is_aimed() { vec![target.id] } else { Vec::new() };
                requests.push(Request::Use(Use { user: sheet.id, action: action.def.id, targets, ..Use::default() }));
            }
        }
    });
}

fn effects(ui: &mut Ui, sheet: &Sheet, requests: &mut Vec<Request>) {
    if !sheet.effects.is_empty() {
        widgets::section(ui, "Conditions and effects");
    }
    for effect in &sheet.effects {
        ui.with_layout(Layout::right_to_left(Align::Min), |ui| {
            let end = ui.add(Button::new(theme::muted("✕")).frame(false).small()).on_hover_text("End it");
            widgets::name(&end, WidgetType::Button, &format!("End {}", effect.name));
            if end.clicked() {
                requests.push(Request::RemoveEffect(vec![sheet.id], effect.id));
            }
            ui.vertical(|ui| {
                let label = ui.add(Label::new(named(&effect.name, &effect.detail)).wrap());
                if !effect.text.is_empty() {
                    label.on_hover_text(&effect.text);
                }
            });
        });
    }
}

fn notes(ui: &mut Ui, sheet: &Sheet, defs: Lookup) {
    widgets::section(ui, "Traits and notes");
    for feature in &sheet.traits {
        let mark = if feature.is_automated() { "" } else { "(not automated) " };
        ui.label(named(&feature.name, &format!("{mark}{}", explain_feature(feature, defs))));
    }
    fifth::notes(ui, sheet.id, &sheet.notes, ("Notes", "Your notes. Its turn shows them."));
}
