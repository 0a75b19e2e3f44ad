//! The dialog that makes a creature from a name and a few numbers.

use bevy_egui::egui::{Context, Grid, Key, RichText, Ui, WidgetType};

use super::{fight::Fight, menu, theme, widgets};
use crate::{data::schema::Kind, rules::arena::Phase, session::Request, units::CreatureId};

const KINDS: [(Kind, &str); 4] =
    [(Kind::Player, "Player"), (Kind::Npc, "Monster"), (Kind::Lair, "Lair"), (Kind::Thing, "Trap or door")];
const CLASS_BOX: usize = 3;
/// The label, the field and the hint of each box.
const BOXES: [(&str, &str, &str); 6] = [
    ("Hit points", "hp", "none, or the class's"),
    ("Armor class", "ac", "10, or the class's"),
    ("Level", "level", "none"),
    ("Class", "class", "none; a class fills in attacks and spells"),
    ("Initiative bonus", "initiative_bonus", "0"),
    ("Side", "side", "party for a player, else foes"),
];

pub struct NewCreature {
    name: String,
    kind: Kind,
    values: [String; BOXES.len()],
    problem: Option<String>,
    /// Who has been made since the dialog opened.
    made: Vec<String>,
}

/// Monsters mostly come from the library, so it starts on a player.
impl Default for NewCreature {
    fn default() -> Self {
        Self { name: String::new(), kind: Kind::Player, values: Default::default(), problem: None, made: Vec::new() }
    }
}

impl NewCreature {
    /// It stays open for the next of a party. Gives false once it is closed.
    pub fn show(&mut self, ctx: &Context, fight: &mut Fight) -> bool {
        widgets::dialog(ctx, "New creature", 420.0, |ui| {
            let entered = self.form(ui);
            self.classes(ui, fight);
            if let Some(problem) = &self.problem {
                ui.label(RichText::new(problem).color(theme::DAMAGE));
            } else if !self.made.is_empty() {
                ui.label(theme::muted(format!("Added {}.", self.made.join(", "))));
            }
            ui.add_space(6.0);
            ui.horizontal(|ui| {
                if ui.add(widgets::primary("Add", theme::TURN)).clicked() || entered {
                    self.add(fight);
                    ui.memory_mut(|memory| memory.stop_text_input());
                    ctx.request_repaint();
                }
                if ui.button("Done").clicked() {
                    let is_begun =
                        !self.name.trim().is_empty() || self.values.iter().any(|value| !value.trim().is_empty());
                    self.problem = None;
                    if is_begun {
                        self.add(fight);
                    }
                    if self.problem.is_none() {
                        ui.close();
                    }
                }
            });
        })
    }

    fn class(&mut self) -> &mut String {
        &mut self.values[CLASS_BOX]
    }

    /// A click fills in the class's box.
    fn classes(&mut self, ui: &mut Ui, fight: &Fight) {
        let chosen = self.class();
        widgets::section(ui, "Classes");
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().button_padding = [7.0, 3.0].into();
            for class in fight.session.defs().all(|all| &all.classes).into_keys() {
                let is_chosen = crate::units::fold(chosen) == class.as_str();
                let button = bevy_egui::egui::Button::new(RichText::new(class.title()).size(13.0)).selected(is_chosen);
                if ui.add(button.sense(bevy_egui::egui::Sense::CLICK)).clicked() {
                    *chosen = if is_chosen { String::new() } else { class.title() };
                }
            }
        });
    }

    /// Gives true when Enter is pressed in a box.
    fn form(&mut self, ui: &mut Ui) -> bool {
        let mut left_a_box = false;
        let mut text_row = |ui: &mut Ui, label: &str, text: &mut String, hint: &str| {
            ui.label(theme::muted(label));
            let field = ui.add_sized([300.0, 30.0], widgets::text_box(text, hint));
            widgets::name(&field, WidgetType::TextEdit, label);
            left_a_box |= field.lost_focus();
            ui.end_row();
            field
        };
        Grid::new("form").spacing([12.0, 8.0]).show(ui, |ui| {
            let name = text_row(ui, "Name", &mut self.name, "Alice");
            for ((label, _, hint), value) in BOXES.iter().zip(&mut self.values) {
                text_row(ui, label, value, hint);
            }
            ui.label(theme::muted("Kind"));
            ui.horizontal(|ui| {
                ui.spacing_mut().button_padding.x = 8.0;
                KINDS.iter().for_each(|(kind, label)| drop(ui.selectable_value(&mut self.kind, *kind, *label)));
            });
            widgets::focus_first(ui, &name);
        });
        left_a_box && ui.input(|input| input.key_pressed(Key::Enter))
    }

    fn add(&mut self, fight: &mut Fight) {
        if self.name.trim().is_empty() {
            self.problem = Some("It needs a name.".into());
            return;
        }
        let typed = BOXES.iter().zip(&self.values).filter(|(_, value)| !value.trim().is_empty());
        let mut fields = vec![("kind".to_owned(), self.kind.to_string())];
        fields.extend(typed.map(|((_, field, _), value)| ((*field).to_owned(), value.trim().to_owned())));
        fight.hold_gesture(false);
        fight.hold_gesture(true);
        match fight.session.execute(Request::New { name: self.name.trim().into(), fields }) {
            Ok(reply) => {
                self.made.extend(reply.created.iter().map(|id: &CreatureId| fight.session.name(*id)));
                if fight.table.phase != Phase::Idle {
                    fight.execute(menu::enlist(reply.created));
                }
                *self = Self { kind: self.kind, made: std::mem::take(&mut self.made), ..Self::default() };
            }
            Err(refusal) => self.problem = Some(refusal.to_string()),
        }
        fight.hold_gesture(false);
    }
}
