//! The 5e table: what is due in a turn, and a form for each thing that a creature or the game master does.

mod action;
mod area_damage;
mod condition;
mod form;
mod means;
mod palette;
mod saves;
mod targets;
mod template;
mod turn_card;

use bevy_egui::egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Popup, Ui};

use self::{
    action::ActionForm,
    area_damage::AreaDamage,
    condition::{Concentration, ConditionForm},
    form::{Form, Hand, Outcome},
    palette::Palette,
    saves::SavingThrow,
    targets::Targets,
    template::Template,
    turn_card::TurnCard,
};
use super::{
    prompt,
    state::{AppState, Tab},
};
use crate::{
    session::{Path, Request},
    units::{CreatureId, Id},
};

pub const ACT: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::K);
pub const ANSWER: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::D);
pub const AUTO_TURN: KeyboardShortcut = KeyboardShortcut::new(Modifiers::COMMAND, Key::G);

pub use means::{notes, sheet_section};
pub use template::{on_board, paint_template};
pub use turn_card::show as turn_card;

#[derive(Default)]
pub struct Fifth {
    /// A form that is to open.
    pub wanted: Option<Choice>,
    form: Option<Box<dyn Form>>,
    /// The turn in which the form was opened.
    turn: Option<CreatureId>,
    /// The tab that the form interrupted.
    tab: Tab,
    palette: Palette,
    targets: Targets,
    template: Template,
    card: TurnCard,
}

/// What a form is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Action(CreatureId, Id),
    AreaDamage,
    SavingThrow,
    Condition,
    Concentration,
}

impl Choice {
    const FOR_THE_SELECTED: [(Self, &str); 4] = [
        (Self::Condition, "Condition or tag"),
        (Self::SavingThrow, "Saving throw"),
        (Self::AreaDamage, "Area damage"),
        (Self::Concentration, "Concentrate"),
    ];
}

impl Fifth {
    fn close(&mut self) {
        (self.form, self.targets, self.template) = Default::default();
    }
}

fn set_field(who: CreatureId, field: &str, value: impl ToString) -> Request {
    Request::Set(Path::Creatures(vec![who], field.into()), value.to_string())
}

/// Runs before the panels. Gives true while the focus rests in a form, and not in the console.
pub fn keys(ctx: &Context, desk: &mut AppState) -> bool {
    let pressed = |shortcut| ctx.input_mut(|input| input.consume_shortcut(&shortcut));
    let panels = &mut desk.panels;
    if pressed(ACT) {
        open_palette(ctx, &mut panels.fifth, &mut panels.tab);
    }
    panels.fifth.card.wants_focus |= pressed(ANSWER);
    if pressed(AUTO_TURN) {
        desk.requests.push(Request::AutoTurn);
    }
    let Some(form) = panels.fifth.form.as_ref().filter(|_| panels.tab == Tab::Act && !Popup::is_any_open(ctx)) else {
        if panels.fifth.template.is_armed() && pressed(KeyboardShortcut::new(Modifiers::NONE, Key::Escape)) {
            panels.fifth.close();
        }
        return false;
    };
    form::route_typing(ctx, &**form, !panels.fifth.targets.typed.is_empty());
    let was_in_console = ctx.memory(|memory| memory.had_focus_last_frame(prompt::field_id()));
    if !was_in_console && pressed(KeyboardShortcut::new(Modifiers::NONE, Key::Escape)) {
        panels.fifth.close();
        panels.tab = panels.fifth.tab;
    } else if ctx.memory(|memory| memory.focused().is_none()) {
        form::rest_focus(ctx, form.main_box());
    }
    panels.fifth.form.is_some()
}

fn open_palette(ctx: &Context, fifth: &mut Fifth, tab: &mut Tab) {
    fifth.close();
    fifth.palette.reset(ctx);
    *tab = Tab::Act;
}

/// Opens the form that a panel asked for, and closes one that its turn has left behind.
pub fn follow(ctx: &Context, desk: &mut AppState) {
    desk.requests.extend(means::finished_notes(ctx));
    let (fight, panels) = (&mut desk.fight, &mut desk.panels);
    let fifth = &mut panels.fifth;
    if std::mem::replace(&mut fifth.turn, fight.table.turn) != fight.table.turn {
        fifth.close();
        fifth.palette = Palette::default();
    }
    let Some(choice) = fifth.wanted.take() else { return };
    // A shape that was just dragged stays on the board.
    let template = std::mem::take(&mut fifth.template);
    fifth.close();
    if choice == Choice::AreaDamage {
        fifth.template = template;
    }
    let mut hand =
        Hand { fight, selection: &mut panels.selection, targets: &mut fifth.targets, template: &mut fifth.template };
    fifth.form = match choice {
        Choice::Action(user, action) => ActionForm::new(&mut hand, user, action).map(|form| Box::new(form) as _),
        Choice::AreaDamage => Some(Box::<AreaDamage>::default()),
        Choice::SavingThrow => Some(Box::<SavingThrow>::default()),
        Choice::Condition => Some(Box::<ConditionForm>::default()),
        Choice::Concentration => Some(Box::<Concentration>::default()),
    };
    if let Some(form) = &fifth.form {
        form::focus(
            ctx,
            if panels.selection.ids().is_empty() && form.is_aimed() { targets::LABEL } else { form.main_box() },
        );
        fifth.tab = std::mem::replace(&mut panels.tab, Tab::Act);
    }
}

/// The right panel's Act tab.
pub fn act(ui: &mut Ui, desk: &mut AppState) {
    let (fight, panels) = (&mut desk.fight, &mut desk.panels);
    let fifth = &mut panels.fifth;
    let Some(form) = &mut fifth.form else {
        fifth.wanted = fifth.palette.show(ui, fight, panels.selection.primary(), &mut desk.requests);
        if fifth.wanted.is_some() {
            ui.ctx().request_repaint();
        }
        return;
    };
    let mut hand =
        Hand { fight, selection: &mut panels.selection, targets: &mut fifth.targets, template: &mut fifth.template };
    let outcome = form.show(ui, &mut hand);
    if outcome != Outcome::Open {
        if fifth.template.is_laid() {
            panels.selection.set([]);
        }
        fifth.card.wants_focus = outcome == Outcome::Done;
        fifth.close();
        panels.tab = fifth.tab;
        ui.memory_mut(|memory| memory.request_focus(prompt::field_id()));
        ui.ctx().request_repaint();
    }
}

/// A button that fits several to a line of a narrow panel.
fn small_button(text: &str) -> Button<'static> {
    Button::new(bevy_egui::egui::RichText::new(text).size(13.0))
}

/// A line of small buttons that wraps.
fn button_row(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding = [8.0, 4.0].into();
        ui.spacing_mut().item_spacing = [4.0, 4.0].into();
        ui.style_mut().wrap_mode = Some(bevy_egui::egui::TextWrapMode::Extend);
        contents(ui);
    });
}
