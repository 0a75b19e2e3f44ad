//! Edits a stat block for the user's library: its usual numbers in boxes, and all of it as text.

use std::{fmt::Display, str::FromStr, sync::Arc};

use bevy_egui::egui::{Align, Button, Context, Label, Layout, ScrollArea, TextEdit, Ui, WidgetType};

use super::{
    common::{self, Feedback},
    stat_block,
};
use crate::{
    data::{
        load::{builtin, check_creature},
        schema::{Ability, ActionDef, AttackRoll, CreatureDef, Outcome, ron_dialect},
    },
    gui::{
        request::{AppRequest, OpenDialog},
        theme, widgets,
    },
    session::Refusal,
    store::Store,
    units::Id,
};

/// A value of a stat block, as text.
struct Slot {
    label: String,
    text: String,
    write: Box<dyn Fn(&mut CreatureDef, &str) -> Result<(), String> + Send + Sync>,
}

pub struct Editor {
    /// What the boxes are written over.
    base: CreatureDef,
    /// The user's entry that it replaces.
    replacing: Option<Id>,
    slots: Vec<Slot>,
    /// Set while it is edited as text.
    source: Option<String>,
    edited: CreatureDef,
    problem: Option<String>,
    is_deleting: bool,
    feedback: Feedback,
}

fn parse<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.trim().parse().map_err(|error: T::Err| error.to_string())
}

fn slot(
    label: &str,
    text: String,
    write: impl Fn(&mut CreatureDef, &str) -> Result<(), String> + Send + Sync + 'static,
) -> Slot {
    Slot { label: label.into(), text, write: Box::new(write) }
}

/// An empty box unsets it.
fn optional<T: FromStr<Err: Display> + Display + 'static>(
    label: &str,
    def: &mut CreatureDef,
    field: fn(&mut CreatureDef) -> &mut Option<T>,
) -> Slot {
    slot(label, field(def).as_ref().map_or(String::new(), T::to_string), move |def, text| {
        *field(def) = Some(text).filter(|text| !text.trim().is_empty()).map(parse).transpose()?;
        Ok(())
    })
}

fn slots(def: &CreatureDef) -> Vec<Slot> {
    let def = &mut def.clone();
    let mut all = vec![
        slot("Name", def.name.clone(), |def, text| parse(text).map(|name| def.name = name)),
        slot("Size", def.size.to_string(), |def, text| parse(text).map(|size| def.size = size)),
        optional("Type", def, |def| &mut def.creature_type),
        optional("CR", def, |def| &mut def.cr),
        optional("AC", def, |def| &mut def.ac),
        optional("Hit points", def, |def| &mut def.max_hp),
        optional("Hit dice", def, |def| &mut def.hit_dice),
        optional("Speed", def, |def| &mut def.speed),
    ];
    for (index, (ability, score)) in Ability::ALL.iter().zip(def.abilities.into_iter().flatten()).enumerate() {
        all.push(slot(&ability.label(), score.to_string(), move |def, text| {
            parse(text).map(|score| def.abilities.get_or_insert([10; 6])[index] = score)
        }));
    }
    def.actions.iter().enumerate().for_each(|(index, action)| action_slots(index, action, &mut all));
    all
}

fn action_slots(index: usize, action: &ActionDef, all: &mut Vec<Slot>) {
    let label = |what| format!("{} {what}", action.title());
    if let Some(AttackRoll::Bonus(bonus)) = action.attack {
        all.push(slot(&label("to hit"), format!("{bonus:+}"), move |def, text| {
            parse(text).map(|bonus| Arc::make_mut(&mut def.actions[index]).attack = Some(AttackRoll::Bonus(bonus)))
        }));
    }
    for (place, outcome) in action.does.iter().enumerate() {
        if let Outcome::Save(crate::data::schema::SaveDef { dc: Some(dc), .. }) = outcome {
            all.push(slot(&label("DC"), dc.to_string(), move |def, text| {
                if let Outcome::Save(save) = &mut Arc::make_mut(&mut def.actions[index]).does[place] {
                    save.dc = Some(parse(text)?);
                }
                Ok(())
            }));
        }
        if !outcome.damage().is_empty() {
            let parts: Vec<_> = outcome.damage().iter().map(ToString::to_string).collect();
            all.push(slot(&label("damage"), parts.join(", "), move |def, text| {
                if let Outcome::Damage(parts) | Outcome::Save(crate::data::schema::SaveDef { damage: parts, .. }) =
                    &mut Arc::make_mut(&mut def.actions[index]).does[place]
                {
                    *parts = text.split(',').map(parse).collect::<Result<_, _>>()?;
                }
                Ok(())
            }));
        }
    }
}

impl Editor {
    pub fn new(creature: &CreatureDef, in_place: bool) -> Self {
        let name = if in_place { creature.name.clone() } else { format!("My {}", creature.name) };
        let base = CreatureDef { name, ..creature.clone() };
        Self {
            replacing: in_place.then_some(creature.id),
            slots: slots(&base),
            source: None,
            edited: base.clone(),
            base,
            problem: None,
            is_deleting: false,
            feedback: None,
        }
    }

    fn read(&self) -> Result<CreatureDef, String> {
        let mut def = self.base.clone();
        match &self.source {
            Some(text) => def = ron_dialect().from_str(text).map_err(|error| error.to_string())?,
            None => {
                let write = |slot: &Slot| {
                    (slot.write)(&mut def, &slot.text).map_err(|cause| format!("{}: {cause}", slot.label))
                };
                self.slots.iter().try_for_each(write)?;
            }
        }
        crate::data::load::normalise_creature(&mut def);
        check_creature(&def, &[builtin()]).map(|()| def)
    }

    fn boxes(&mut self, ui: &mut Ui) {
        let mut has_changed = false;
        let width = ui.available_width();
        ScrollArea::vertical().id_salt(self.source.is_some()).auto_shrink(false).show(ui, |ui| {
            match &mut self.source {
                Some(text) => {
                    has_changed = ui.add(TextEdit::multiline(text).code_editor().desired_width(width)).changed()
                }
                None => {
                    for (place, slot) in self.slots.iter_mut().enumerate() {
                        ui.horizontal(|ui| {
                            let field = ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                                ui.add_space(12.0);
                                let field = ui.add_sized([width * 0.52, 26.0], widgets::text_box(&mut slot.text, ""));
                                ui.add(Label::new(theme::muted(&slot.label).size(13.0)).truncate());
                                field
                            });
                            let field = field.inner;
                            widgets::name(&field, WidgetType::TextEdit, &slot.label);
                            if place == 0 {
                                widgets::focus_first(ui, &field);
                            }
                            if field.gained_focus() {
                                field.scroll_to_me(None);
                            }
                            has_changed |= field.changed();
                        });
                    }
                }
            }
        });
        if has_changed {
            self.problem = self.read().map(|def| self.edited = def).err();
        }
    }

    fn switch_view(&mut self) {
        (self.base, self.slots) = (self.edited.clone(), slots(&self.edited));
        let style = ron::ser::PrettyConfig::new().depth_limit(3).indentor("  ").new_line("\n");
        self.source =
            if self.source.is_some() { None } else { ron_dialect().to_string_pretty(&self.edited, style).ok() };
    }

    /// Gives true when it is time to go back to the library.
    fn buttons(&mut self, ui: &mut Ui, store: &Store) -> bool {
        let is_sound = self.problem.is_none();
        let mut result = None;
        if ui.add_enabled(is_sound, widgets::primary("Keep in my library", theme::TURN)).clicked() {
            result = Some(store.put_creature(self.edited.clone(), self.replacing).map(drop));
        }
        let is_cancelled = ui.button("Cancel").clicked();
        if ui
            .add_enabled(
                is_sound,
                Button::new(if self.source.is_some() { "Edit in boxes" } else { "Edit all as text" }),
            )
            .clicked()
        {
            self.switch_view();
        }
        if let Some(id) = self
            .replacing
            .filter(|_| ui.button(if self.is_deleting { "Delete it for good" } else { "Delete…" }).clicked())
        {
            result = std::mem::replace(&mut self.is_deleting, true).then(|| store.remove_creature(id).map(drop));
        }
        match result {
            Some(Err(refusal)) => self.feedback = Some(Err(refusal)),
            Some(Ok(())) => return true,
            None => {}
        }
        is_cancelled
    }

    /// It closes by asking for the library in its place.
    pub fn show(&mut self, ctx: &Context, store: &Store, app_requests: &mut Vec<AppRequest>) {
        let mut is_done = false;
        let is_open = widgets::dialog(ctx, "Edit a creature", 980.0, |ui| {
            let card = |ui: &mut Ui, editor: &mut Self| stat_block::show(ui, &editor.edited, &[]);
            stat_block::side_by_side(ui, common::list_height(ctx, 200.0), self, |ui, editor| editor.boxes(ui), card);
            common::feedback(
                ui,
                &self.problem.as_ref().map(|problem| Err(Refusal::new(problem))).or(self.feedback.clone()),
            );
            is_done = ui.horizontal(|ui| self.buttons(ui, store)).inner;
        });
        // A stray click or Esc does not lose an edit.
        let is_untouched = self.edited == self.base && self.source.is_none();
        if is_done || (!is_open && is_untouched) {
            let search = self.edited.name.trim_start_matches("My ").into();
            app_requests.push(OpenDialog::Library { search, imported: None }.into());
        } else if !is_open {
            self.feedback = Some(Err(Refusal::new("Keep it, or press Cancel to drop the changes.")));
        }
    }
}
