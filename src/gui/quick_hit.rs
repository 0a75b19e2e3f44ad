//! The quick hit: an amount, what it would do, and Enter.

use bevy_egui::egui::{self, Button, ComboBox, Id as WidgetId, Key, Modifiers, RichText, Ui, WidgetType};

use super::{
    theme::{self, DAMAGE},
    widgets,
};
use crate::{
    dice::Dice,
    session::{Damage, Input, Preview, Refusal, Request, Session, Source, Typing},
    units::{CreatureId, Id, fold, parse_amount, unknown},
};

/// More targets than this are previewed only in part.
const PREVIEWED: usize = 8;

pub fn field_id() -> WidgetId {
    WidgetId::new("quick hit")
}

#[derive(Default)]
pub struct QuickHit {
    /// `14`, `2d6+3`, `14 fire`.
    pub text: String,
    typing: Typing,
    critical: bool,
    magical: bool,
    /// The damage as it stood when last drawn.
    pending: Option<Request>,
    previewed: Option<(u64, Request)>,
    preview: Option<Result<Vec<Preview>, Refusal>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Damage,
    Heal,
    TempHp,
}

impl QuickHit {
    pub fn show(&mut self, ui: &mut Ui, targets: &[CreatureId], types: &[Id], requests: &mut Vec<Request>) {
        widgets::section(ui, "Quick hit");
        let mut chosen = None;
        if ui.memory(|memory| memory.has_focus(field_id())) {
            let keys =
                [(Modifiers::ALT, Kind::TempHp), (Modifiers::SHIFT, Kind::Heal), (Modifiers::NONE, Kind::Damage)];
            chosen = keys.into_iter().find(|(held, _)| ui.input_mut(|input| input.consume_key(*held, Key::Enter)));
        }
        let mut chosen = chosen.map(|(_, kind)| kind);
        ui.horizontal(|ui| {
            ui.set_min_height(30.0);
            let width = ui.available_width() - 112.0;
            let field = ui.add(widgets::text_box(&mut self.text, "14 or 2d6+3").id(field_id()).desired_width(width));
            widgets::name(&field, WidgetType::TextEdit, "Amount");
            if field.lost_focus() && ui.input(|input| input.key_pressed(Key::Escape)) {
                self.text.clear();
            }
            self.type_menu(ui, types);
        });

        let damage = self.request(Kind::Damage, targets, types);
        self.pending = damage.as_ref().ok().cloned();
        match &damage {
            _ if self.text.trim().is_empty() => drop(ui.label(theme::muted("Type a number, then Enter.").small())),
            Err(problem) => drop(ui.label(RichText::new(problem).color(DAMAGE).size(13.0))),
            Ok(request) => {
                self.show_preview(ui, matches!(request, Request::Damage(hit) if matches!(hit.input, Input::Roll(_))))
            }
        }
        ui.horizontal_wrapped(|ui| {
            for (kind, button, keys) in [
                (Kind::Damage, widgets::primary("Damage", DAMAGE), "Enter"),
                (Kind::Heal, Button::new("Heal"), "Shift+Enter"),
                (Kind::TempHp, Button::new("Temp HP"), "Alt+Enter"),
            ] {
                if ui.add(button).on_hover_text(keys).clicked() {
                    chosen = Some(kind);
                }
            }
        });
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.critical, theme::muted("Critical").size(13.0));
            ui.checkbox(&mut self.magical, theme::muted("Magical").size(13.0));
        });

        match chosen.map(|kind| self.request(kind, targets, types)) {
            Some(Ok(request)) => {
                requests.push(request);
                // A type or a critical left over from the last hit would spoil the next.
                *self = Self::default();
                ui.memory_mut(|memory| memory.surrender_focus(field_id()));
            }
            Some(Err(_)) => ui.memory_mut(|memory| memory.request_focus(field_id())),
            None => {}
        }
    }

    /// Tries the damage out, if it or the fight has changed. Gives true when there is something new to draw.
    pub fn refresh(&mut self, session: &mut Session) -> bool {
        let wanted = self.pending.take().map(|request| (session.revision(), request));
        if wanted == self.previewed {
            return false;
        }
        self.preview = wanted.as_ref().map(|(_, request)| session.preview(request.clone()));
        self.previewed = wanted.map(|(_, request)| (session.revision(), request));
        true
    }

    fn show_preview(&self, ui: &mut Ui, is_rolled: bool) {
        let font = theme::plain(13.0);
        match &self.preview {
            None => drop(ui.label(RichText::new(" ").font(font))),
            Some(Err(refusal)) => drop(ui.label(RichText::new(refusal.to_string()).font(font).color(DAMAGE))),
            Some(Ok(previews)) => {
                if is_rolled {
                    ui.label(theme::muted("One roll might give:").small());
                }
                for preview in previews.iter().take(PREVIEWED) {
                    ui.label(theme::line_job(&preview.line, &font));
                }
                if previews.len() > PREVIEWED {
                    ui.label(theme::muted(format!("and {} more", previews.len() - PREVIEWED)).small());
                }
            }
        }
    }

    fn type_menu(&mut self, ui: &mut Ui, types: &[Id]) {
        let label = |typing| match typing {
            Typing::Weapon => "weapon's",
            Typing::Untyped => "untyped",
            Typing::Of(name) => Id::as_str(name),
        };
        let menu = ComboBox::from_id_salt("damage type").width(ui.available_width()).truncate();
        let shown = menu.selected_text(egui::RichText::new(label(self.typing)).size(13.0)).show_ui(ui, |ui| {
            for typing in [Typing::Weapon, Typing::Untyped].into_iter().chain(types.iter().copied().map(Typing::Of)) {
                if ui.selectable_value(&mut self.typing, typing, label(typing)).clicked() {
                    ui.memory_mut(|memory| memory.request_focus(field_id()));
                }
            }
        });
        shown.response.on_hover_text("The damage type. \"weapon's\" is that of whoever has the turn.");
    }

    fn request(&self, kind: Kind, targets: &[CreatureId], types: &[Id]) -> Result<Request, String> {
        let (dice, typed) = parse(&self.text, types)?;
        let targets = targets.to_vec();
        let input = if dice.is_flat() { Input::Flat(dice.modifier()) } else { Input::Roll(dice.clone()) };
        Ok(match kind {
            Kind::Heal => Request::Heal { targets, input, by: Source::Turn },
            Kind::TempHp => Request::TempHp(targets, parse_amount(&dice.to_string()).map_err(|error| error.0)?),
            Kind::Damage => {
                let (typing, critical, magical) = (typed.map_or(self.typing, Typing::Of), self.critical, self.magical);
                Request::Damage(Damage { targets, input, typing, critical, magical, ..Damage::default() })
            }
        })
    }
}

/// Dice or a number, and perhaps the start of a damage type.
pub fn parse(text: &str, types: &[Id]) -> Result<(Dice, Option<Id>), String> {
    let whole = text.parse::<Dice>();
    match (whole, text.trim().rsplit_once(' ')) {
        (Ok(dice), _) => Ok((dice, None)),
        (Err(_), Some((amount, word))) if word.starts_with(char::is_alphabetic) => {
            let dice = amount.parse::<Dice>().map_err(|error| error.0)?;
            let start = fold(word);
            let matches: Vec<_> =
                types.iter().map(|name| name.as_str()).filter(|name| name.starts_with(&start)).collect();
            match matches[..] {
                [] => Err(unknown("damage type", word, types).0),
                [only] => Ok((dice, Some(Id::new(only)))),
                _ if matches.contains(&start.as_str()) => Ok((dice, Some(Id::new(&start)))),
                _ => Err(format!("{}?", matches.join(" or "))),
            }
        }
        (Err(error), _) => Err(error.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_start_of_a_type_is_enough() {
        let types = [Id::new("fire"), Id::new("force")];
        assert_eq!(parse("14 fi", &types), Ok((Dice::flat(14), Some(types[0]))));
        assert_eq!(parse("2d6 + 3", &types), Ok(("2d6+3".parse().unwrap(), None)));
        assert_eq!(parse("14 f", &types), Err("fire or force?".into()));
        assert!(parse("14 fier", &types).unwrap_err().contains("'fire'"));
    }
}
