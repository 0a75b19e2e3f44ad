//! Editors for the field table: every field of a creature, of the rules or of an action.

use bevy_egui::egui::{
    Align, Checkbox, ComboBox, Label, Layout, RichText, Slider, SliderClamping, Ui, WidgetType, vec2,
};

use super::{
    theme,
    widgets::{self, Draft},
};
use crate::{
    session::{
        Path, Request, Session,
        fields::{self, Form, Listing},
    },
    units::{CreatureId, Ratio, Ticks, fold},
};

const VALUE_WIDTH: f32 = 104.0;

/// The list under "All fields".
#[derive(Default)]
pub struct AllFields {
    filter: String,
    /// A field that the list lacks because it is unset, such as `resist.fire`, and its value.
    added: String,
}

impl AllFields {
    /// It shows the last creature's values, and writes to them all.
    pub fn show(&mut self, ui: &mut Ui, session: &Session, ids: &[CreatureId], requests: &mut Vec<Request>) {
        let Some(who) = ids.last().and_then(|id| session.entity(*id)) else { return };
        let mut set =
            |field: &str, value| requests.push(Request::Set(Path::Creatures(ids.to_vec(), field.into()), value));
        ui.add(widgets::text_box(&mut self.filter, "Find a field").desired_width(f32::INFINITY));
        let filter = fold(&self.filter);
        ui.spacing_mut().item_spacing.y = 3.0;
        ui.push_id(ids.last(), |ui| {
            let mut all = fields::list(session.world(), session.arena(), who);
            all.retain(|field| field.path.contains(&filter));
            for area in all.chunk_by(|one, other| one.area == other.area) {
                widgets::section(ui, area[0].area);
                for field in area {
                    edit(ui, field, &field.path).into_iter().for_each(|value| set(&field.path, value));
                }
            }
        });
        let hint = "Another: resist.fire=immune";
        let field = ui.add(widgets::text_box(&mut self.added, hint).desired_width(f32::INFINITY));
        if let Some((path, value)) = self.added.split_once('=').filter(|_| field.lost_focus()) {
            set(path.trim(), value.trim().into());
            self.added.clear();
        }
    }
}

/// A field's name and its value on one line. Gives a new value as it would be typed.
pub fn edit(ui: &mut Ui, field: &Listing, label: &str) -> Option<String> {
    let line = ui.push_id(&field.path, |ui| {
        let size = vec2(ui.available_width(), 24.0);
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            let value = value(ui, field);
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let is_changed = field.effective != field.value;
                let text = if is_changed { format!("{label} (now {})", field.effective) } else { label.into() };
                let text = RichText::new(text).size(13.0).color(if is_changed { theme::EFFECT } else { theme::MUTED });
                ui.add(Label::new(text).truncate()).on_hover_ui(|ui| {
                    ui.label(field.help);
                    ui.label(theme::muted(format!("{}: {}", field.path, field.form.describe())).small());
                });
            });
            value
        })
    });
    line.inner.inner
}

fn value(ui: &mut Ui, field: &Listing) -> Option<String> {
    match field.form {
        _ if !field.is_writable => {
            ui.add_sized([VALUE_WIDTH, 24.0], Label::new(RichText::new(&field.value).size(13.0)).truncate());
            None
        }
        Form::Flag => {
            let mut is_set = field.value == "true";
            let tick = ui.add(Checkbox::without_text(&mut is_set));
            widgets::name(&tick, WidgetType::Checkbox, &field.path);
            tick.changed().then(|| is_set.to_string())
        }
        Form::Choice(words) => {
            ui.spacing_mut().button_padding = vec2(6.0, 3.0);
            let menu = ComboBox::from_id_salt("value")
                .width(VALUE_WIDTH)
                .selected_text(RichText::new(&field.value).size(13.0));
            let mut chosen = field.value.as_str();
            menu.show_ui(ui, |ui| words.iter().for_each(|word| drop(ui.selectable_value(&mut chosen, word, *word))));
            (chosen != field.value).then(|| chosen.into())
        }
        _ => {
            let shown = if field.value == "none" { "" } else { &field.value };
            let (font, align) = (theme::plain(13.0), Align::Min);
            let draft = Draft { font, align, hint: "none", ..Draft::new(&field.path, shown, VALUE_WIDTH) };
            draft.show(ui).map(|text| match field.form {
                _ if text.is_empty() => "none".into(),
                Form::Duration if text.parse::<Ratio>().is_ok() => text + "s",
                _ => text,
            })
        }
    }
}

/// A field's value on a scale.
pub struct Number {
    value: f64,
    step: f64,
    least: f64,
    /// Unset where the field has no natural top.
    most: Option<f64>,
    unit: &'static str,
}

impl Number {
    pub fn of(field: &Listing) -> Option<Self> {
        let plain =
            || if field.value == "none" { Some(0.0) } else { field.value.parse::<Ratio>().ok().map(Ratio::to_f64) };
        let near = |most: i64| (most <= 1000).then_some(most as f64);
        let (value, step, least, most, unit) = match field.form {
            _ if !field.is_writable => return None,
            Form::Whole(least, most) => (plain()?, 1.0, least, near(most), ""),
            Form::Decimal(least, most) => {
                (plain()?, if plain()?.abs() < 10.0 && most > 1000 { 0.05 } else { 1.0 }, least, near(most), "")
            }
            Form::Chance => (plain()?, 0.01, 0, Some(1.0), ""),
            Form::Duration => (field.value.parse::<Ticks>().map_or(0.0, Ticks::as_secs_f64), 0.05, 0, None, "s"),
            Form::Dice => (field.value.parse::<i32>().ok()?.into(), 1.0, 0, None, ""),
            _ => return None,
        };
        Some(Self { value, step, least: (least as f64).max(value.min(0.0)), most, unit })
    }
}

/// A slider under a number. Where the field has no natural top, it reaches a few times the value.
pub fn slide(ui: &mut Ui, field: &Listing, number: Number) -> Option<String> {
    let id = ui.id().with((&field.path, "reach"));
    let mut value = number.value.max(number.least);
    let known = ui.data(|data| data.get_temp::<f64>(id)).filter(|top| value < *top || ui.ctx().dragged_id().is_some());
    let top = number.most.or(known).unwrap_or_else(|| (value.abs() * 3.0).max(number.step * 60.0));
    ui.data_mut(|data| data.insert_temp(id, top));
    let slider = ui.push_id(id, |ui| {
        ui.style_mut().text_styles.insert(bevy_egui::egui::TextStyle::Body, theme::plain(10.0));
        let width = ui.available_width();
        let spacing = ui.spacing_mut();
        (spacing.slider_rail_height, spacing.interact_size.y, spacing.slider_width) = (4.0, 14.0, width);
        let slider = Slider::new(&mut value, number.least..=top).step_by(number.step).smart_aim(false);
        ui.add(slider.clamping(SliderClamping::Edits).show_value(false))
    });
    widgets::name(&slider.inner, WidgetType::Slider, &format!("{} slider", field.path));
    let has_moved = slider.inner.changed() && (value - number.value).abs() > number.step / 2.0;
    has_moved.then(|| format!("{}{}", Ratio::from_f64(value), number.unit))
}
