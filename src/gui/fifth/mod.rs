//! The 5e table: what is due in a turn, and a form for each thing that a creature or the game master does.

mod action;
mod area_damage;
mod check;
mod choice;
mod condition;
mod form;
mod means;
pub mod offer_card;
mod open_form;
mod palette;
mod real_damage;
mod release;
mod saves;
mod suggestions;
mod targets;
mod template;
pub mod turn_card;
mod variant;

use bevy_egui::egui::{Context, Key, Modifiers, Popup, Rect, Response, Ui};

use self::{
    action::ActionForm,
    area_damage::AreaDamage,
    check::Check,
    condition::{Concentration, ConditionForm},
    open_form::Form,
    palette::Palette,
    release::Release,
    saves::SavingThrow,
    targets::{FormContext, Targets},
    template::Template,
};
use super::{board::camera::Camera, fight::Fight, prompt, selection::Selection, tab::Tab};
use crate::{session::Request, units::CreatureId};

pub use self::{
    choice::Choice,
    form::Outcome,
    means::{finished_notes, notes, sheet_section},
};

/// The right panel's Act tab: the list of actions or the open form, and its shape on the board.
#[derive(Default)]
pub struct ActPanel {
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
}

impl ActPanel {
    fn close(&mut self) {
        (self.form, self.targets, self.template) = Default::default();
    }

    /// Since the last [`update`](Self::update).
    pub fn has_turn_passed(&self, fight: &Fight) -> bool {
        self.turn.is_some() && self.turn != fight.table.turn
    }

    /// Whether a click on a token adds it to the targets, instead of replacing them.
    pub fn takes_several(&self) -> bool {
        self.form.as_ref().is_some_and(|form| form.takes_several())
    }

    pub fn asks_for_damage(&self) -> bool {
        self.form.as_ref().is_some_and(|form| form.asks_for_damage())
    }

    pub fn open_palette(&mut self, ctx: &Context, tab: &mut Tab) {
        self.close();
        self.palette.reset(ctx);
        *tab = Tab::Act;
    }

    /// Runs before the panels. Gives true while the focus rests in a form, and not in the console.
    pub fn take_keys(&mut self, ctx: &Context, tab: &mut Tab) -> bool {
        let escaped = || ctx.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape));
        let Some(form) = self.form.as_ref().filter(|_| *tab == Tab::Act && !Popup::is_any_open(ctx)) else {
            if self.template.is_armed() && escaped() {
                self.close();
            }
            return false;
        };
        open_form::route_typing(ctx, &**form, !self.targets.typed.is_empty());
        let was_in_console = ctx.memory(|memory| memory.had_focus_last_frame(prompt::field_id()));
        if !was_in_console && escaped() {
            self.close();
            *tab = self.tab;
        } else if ctx.memory(|memory| memory.focused().is_none()) {
            form::rest_focus(ctx, form.main_box());
        }
        self.form.is_some()
    }

    /// Runs after the panels. Opens the form that one asked for, and closes one that its turn has left behind.
    pub fn update(&mut self, ctx: &Context, fight: &mut Fight, selection: &mut Selection, tab: &mut Tab) {
        if std::mem::replace(&mut self.turn, fight.table.turn) != fight.table.turn {
            self.close();
            self.palette = Palette::default();
        }
        let Some(choice) = self.wanted.take() else { return };
        // A shape that was just dragged stays on the board.
        let template = std::mem::take(&mut self.template);
        self.close();
        if choice == Choice::AreaDamage {
            self.template = template;
        }
        let mut context = FormContext { fight, selection, targets: &mut self.targets, template: &mut self.template };
        self.form = match choice {
            Choice::Action(user, action) => ActionForm::new(&mut context, user, action).map(|form| Box::new(form) as _),
            Choice::Release(user, action) => Release::new(&mut context, user, action).map(|form| Box::new(form) as _),
            Choice::AreaDamage => Some(Box::<AreaDamage>::default()),
            Choice::SavingThrow => Some(Box::<SavingThrow>::default()),
            Choice::Check => Some(Box::<Check>::default()),
            Choice::Condition => Some(Box::<ConditionForm>::default()),
            Choice::Concentration => Some(Box::<Concentration>::default()),
        };
        if let Some(form) = &self.form {
            let needs_targets = selection.ids().is_empty() && form.is_aimed();
            form::focus(ctx, if needs_targets { targets::LABEL } else { form.main_box() });
            self.tab = std::mem::replace(tab, Tab::Act);
        }
    }

    /// Gives how a form ended, in the frame that closes it.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        fight: &mut Fight,
        selection: &mut Selection,
        tab: &mut Tab,
        requests: &mut Vec<Request>,
    ) -> Option<Outcome> {
        let Some(form) = &mut self.form else {
            self.wanted = self.palette.show(ui, fight, selection.primary(), requests);
            if self.wanted.is_some() {
                ui.ctx().request_repaint();
            }
            return None;
        };
        let mut context = FormContext { fight, selection, targets: &mut self.targets, template: &mut self.template };
        let outcome = form.show(ui, &mut context);
        if outcome == Outcome::Open {
            return None;
        }
        if self.template.is_laid() {
            selection.set([]);
        }
        self.close();
        *tab = self.tab;
        ui.memory_mut(|memory| memory.request_focus(prompt::field_id()));
        ui.ctx().request_repaint();
        Some(outcome)
    }

    /// Gives true while a shape has the board's pointer.
    pub fn on_board(
        &mut self,
        ui: &Ui,
        response: &Response,
        camera: &Camera,
        fight: &mut Fight,
        selection: &mut Selection,
    ) -> bool {
        let on_drawn = || {
            if self.form.is_none() {
                self.wanted = Some(Choice::AreaDamage);
            }
        };
        template::on_board(ui, response, camera, &mut self.template, on_drawn, fight, selection)
    }

    pub fn paint_template(&mut self, ui: &mut Ui, rect: Rect, camera: &Camera) {
        template::paint_template(ui, rect, camera, &mut self.template);
    }
}
