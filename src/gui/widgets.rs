//! Small widgets that several panels share.

use std::{collections::HashMap, hash::Hash, sync::Arc};

use bevy_egui::egui::{
    self, Align, Button, Color32, FontId, Galley, Id, Key, Margin, Painter, Rect, Response, RichText, Sense, TextEdit,
    TextFormat, Ui, UiBuilder, WidgetInfo, WidgetType,
    containers::menu::MenuButton,
    pos2,
    text::{CCursor, CCursorRange, LayoutJob, TextWrapping},
    vec2,
};

use super::theme::{self, GROUND, MUTED, TEXT};

/// The small capitals that head a section.
pub fn caption(text: &str) -> RichText {
    RichText::new(text.to_uppercase()).font(theme::bold(11.0)).color(MUTED).extra_letter_spacing(0.8)
}

/// Starts a section of a panel.
pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(8.0);
    ui.label(caption(title));
}

/// A section that starts closed.
pub fn folded(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let id = ui.id().with(title);
    let was_open = ui.data(|data| data.get_temp(id).unwrap_or(false));
    ui.add_space(4.0);
    let heading = caption(&format!("{} {title}", if was_open { "▾" } else { "▸" }));
    let is_open = was_open != ui.add(Button::new(heading).frame(false)).clicked();
    ui.data_mut(|data| data.insert_temp(id, is_open));
    if is_open {
        ui.push_id(title, contents);
    }
}

/// The one button of a group that a person most likely wants.
pub fn primary(text: &str, fill: Color32) -> Button<'static> {
    Button::new(theme::strong(text).color(GROUND)).fill(fill)
}

/// Names a widget that shows no label, for screen readers and tests.
pub fn name(response: &Response, kind: WidgetType, label: &str) {
    response.widget_info(|| WidgetInfo::labeled(kind, response.enabled(), label));
}

/// One line of text, cut short with an ellipsis.
pub fn cut_to(ui: &Ui, text: &str, format: TextFormat, width: f32) -> Arc<Galley> {
    let mut job = LayoutJob::single_section(text.into(), format);
    job.wrap = TextWrapping::truncate_at_width(width.max(0.0));
    ui.painter().layout_job(job)
}

/// Like [`cut_to`], but the number of `Adult Red Dragon #2` stays.
pub fn name_cut_to(ui: &Ui, name: &str, format: TextFormat, width: f32) -> Arc<Galley> {
    let mut galley = cut_to(ui, name, format.clone(), width);
    if let Some((stem, number)) = name.rsplit_once(" #").filter(|_| galley.elided) {
        let mut kept = galley.rows.first().map_or(0, |row| row.glyphs.len());
        while galley.elided && kept > 0 {
            kept -= 1;
            let stem: String = stem.chars().take(kept).collect();
            galley = cut_to(ui, &format!("{}…#{number}", stem.trim_end()), format.clone(), width);
        }
    }
    galley
}

/// A rounded label: a condition, a resistance.
pub fn chip(ui: &mut Ui, text: &str, colour: Color32) -> Response {
    let galley = cut_to(ui, text, TextFormat::simple(theme::plain(12.0), colour), ui.max_rect().width() - 16.0);
    let (rect, response) = ui.allocate_exact_size(vec2(galley.size().x + 16.0, 20.0), Sense::hover());
    ui.painter().rect_filled(rect, 10, theme::mix(theme::BUTTON, colour, 0.06));
    ui.painter().galley(rect.center() - galley.size() / 2.0, galley, colour);
    name(&response, WidgetType::Label, text);
    response
}

/// Lays chips out in as many lines as they need. Under the pointer, each says what it means.
pub fn chips<'a>(
    ui: &mut Ui,
    all: impl IntoIterator<Item = &'a crate::view::Chip>,
    colour: impl Fn(crate::view::ChipKind) -> Color32,
) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing = vec2(5.0, 4.0);
        ui.spacing_mut().interact_size.y = 20.0;
        ui.horizontal_wrapped(|ui| {
            for own in all {
                chip(ui, &own.text, colour(own.kind)).on_hover_ui(|ui| drop(ui.label(own.meaning.to_string())));
            }
        });
    });
}

/// A bar whose parts, each a share of its length, follow one another.
pub fn bar(painter: &Painter, rect: Rect, parts: &[(f32, Color32)]) {
    let radius = rect.height() / 2.0;
    painter.rect_filled(rect, radius, GROUND);
    let mut end: f32 = parts.iter().map(|(share, _)| share).sum();
    for (share, colour) in parts.iter().rev().filter(|(share, _)| *share > 0.0) {
        let width = (rect.width() * end.min(1.0)).max(rect.height());
        painter.rect_filled(rect.with_max_x(rect.left() + width), radius, *colour);
        end -= share;
    }
}

/// A one-line text box of the standard height.
pub fn text_box<'a>(text: &'a mut String, hint: &str) -> TextEdit<'a> {
    TextEdit::singleline(text).hint_text(hint.to_owned()).margin(Margin::symmetric(9, 6))
}

/// Puts a text box's caret after this many characters, selecting from `from`.
pub fn select_text(ctx: &egui::Context, id: Id, from: usize, to: usize) {
    let mut state = TextEdit::load_state(ctx, id).unwrap_or_default();
    state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(from), CCursor::new(to))));
    state.store(ctx, id);
}

/// A value that is edited as a draft: nothing is committed before Enter or the loss of focus, and Esc drops it.
pub struct Draft<'a> {
    pub label: &'a str,
    pub value: &'a str,
    pub hint: &'a str,
    pub font: FontId,
    pub colour: Color32,
    pub fill: Color32,
    pub align: Align,
    pub width: f32,
    pub takes_focus: bool,
}

impl<'a> Draft<'a> {
    pub fn new(label: &'a str, value: &'a str, width: f32) -> Self {
        let font = theme::plain(theme::BODY_SIZE);
        Self {
            label,
            value,
            hint: "",
            font,
            colour: TEXT,
            fill: GROUND,
            align: Align::Center,
            width,
            takes_focus: false,
        }
    }

    /// Gives the text in the frame that commits it.
    pub fn show(self, ui: &mut Ui) -> Option<String> {
        let id = ui.id().with(self.label);
        let draft_id = id.with("draft");
        if self.takes_focus {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        let had_focus = ui.memory(|memory| memory.had_focus_last_frame(id) || memory.has_focus(id));
        // Only typing makes a draft, so a value that changes under an untouched box is not written back.
        let pass = ui.ctx().cumulative_pass_nr();
        let kept = ui.data_mut(|data| data.remove_temp::<(String, u64)>(draft_id));
        // One that was left behind when its box went off the screen is out of date.
        let mut draft = kept.filter(|(_, drawn)| drawn + 1 >= pass).map(|(text, _)| text);
        let mut text = draft.clone().unwrap_or_else(|| self.value.into());
        let edit = TextEdit::singleline(&mut text)
            .id(id)
            .hint_text(RichText::new(self.hint).size(12.0))
            .font(self.font)
            .text_color(self.colour)
            .background_color(if had_focus { GROUND } else { self.fill })
            .horizontal_align(self.align)
            .vertical_align(Align::Center)
            .margin(Margin::symmetric(if self.align == Align::Min { 6 } else { 2 }, 2));
        let response = ui.add_sized([self.width, 24.0], edit);
        ui.ctx().accesskit_node_builder(id, |node| node.set_label(self.label));
        if response.changed() {
            draft = Some(text);
        } else if draft.is_none() && (response.gained_focus() || response.clicked()) {
            select_text(ui.ctx(), id, 0, self.value.chars().count());
        }
        if ui.memory(|memory| memory.has_focus(id)) {
            if let Some(draft) = draft {
                ui.data_mut(|data| data.insert_temp(draft_id, (draft, pass)));
            }
            return None;
        }
        let cancelled = ui.input(|input| input.key_pressed(Key::Escape));
        draft.map(|text| text.trim().to_owned()).filter(|text| !cancelled && text != self.value)
    }
}

/// Draws only the visible items of a list whose items differ in height. It goes inside a scroll area.
pub struct LongList<K> {
    heights: HashMap<K, f32>,
}

impl<K> Default for LongList<K> {
    fn default() -> Self {
        Self { heights: HashMap::new() }
    }
}

impl<K: Copy + Eq + Hash + std::fmt::Debug> LongList<K> {
    /// `guess` is the height of an item that has not been drawn yet. `reveal` is scrolled into view.
    pub fn show<T>(
        &mut self,
        ui: &mut Ui,
        items: impl IntoIterator<Item = (K, T)>,
        guess: f32,
        reveal: Option<K>,
        mut draw: impl FnMut(&mut Ui, T),
    ) {
        let (visible, column, gap) = (ui.clip_rect().y_range(), ui.max_rect().x_range(), ui.spacing().item_spacing.y);
        let top = ui.cursor().top();
        let (mut y, mut count) = (top, 0);
        for (key, item) in items {
            let mut height = self.heights.get(&key).copied().unwrap_or(guess);
            if y + height >= visible.min && y <= visible.max {
                let place = Rect::from_x_y_ranges(column, y..=y + height);
                let mut child = ui.new_child(UiBuilder::new().id(ui.id().with(key)).max_rect(place));
                draw(&mut child, item);
                let drawn = child.min_rect().height();
                if (drawn - height).abs() > 0.5 {
                    self.heights.insert(key, drawn);
                    ui.ctx().request_repaint();
                }
                height = drawn;
            }
            if reveal == Some(key) {
                ui.scroll_to_rect(Rect::from_x_y_ranges(column, y..=y + height), None);
            }
            y += height + gap;
            count += 1;
        }
        if self.heights.len() > 2 * count + 1000 {
            self.heights.clear();
        }
        let bottom = (y - gap).max(top);
        ui.advance_cursor_after_rect(Rect::from_min_max(pos2(column.min, top), pos2(column.max, bottom)));
    }
}

/// A dialog over the whole window. Gives false once the person has closed it.
pub fn dialog(ctx: &egui::Context, title: &str, width: f32, contents: impl FnOnce(&mut Ui)) -> bool {
    let frame = egui::Frame::window(&ctx.global_style()).fill(theme::PANEL);
    let modal = egui::Modal::new(Id::new(title)).frame(frame).show(ctx, |ui| {
        ui.set_width(width.min(ctx.content_rect().width() - 64.0));
        ui.horizontal(|ui| {
            ui.heading(title);
            ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
                let close = ui.add(Button::new("✕").frame_when_inactive(false));
                name(&close, WidgetType::Button, "Close");
                if close.clicked() {
                    ui.close();
                }
            });
        });
        ui.add_space(4.0);
        contents(ui);
    });
    !modal.should_close()
}

/// Gives a dialog's first box the focus while nothing else in the dialog has it.
pub fn focus_first(ui: &Ui, field: &Response) {
    let focused = ui.memory(|memory| memory.focused()).and_then(|id| ui.ctx().read_response(id));
    if focused.is_none_or(|focused| focused.layer_id != ui.layer_id()) && !egui::Popup::is_any_open(ui.ctx()) {
        field.request_focus();
    }
}

/// Gives a menu's items room.
pub fn menu_spacing(ui: &mut Ui) {
    ui.spacing_mut().button_padding = vec2(8.0, 5.0);
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.set_min_width(170.0);
}

/// Headings of which one is chosen.
pub fn tabs<T: Copy + PartialEq>(ui: &mut Ui, chosen: &mut T, tabs: &[(T, &str)]) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 16.0;
        for (tab, title) in tabs {
            let colour = if tab == chosen { TEXT } else { MUTED };
            let button = ui.add(Button::new(caption(title).color(colour)).frame(false));
            if tab == chosen || button.hovered() {
                let underline = if tab == chosen { theme::TURN } else { theme::RAISED };
                ui.painter().hline(button.rect.x_range(), button.rect.bottom() - 1.0, (2.0, underline));
            }
            if button.clicked() {
                *chosen = *tab;
            }
        }
    });
}

/// A plot that stays as it is laid out, with no crosshair.
pub fn still_plot<'a>(id: impl egui::AsId, height: f32) -> egui_plot::Plot<'a> {
    egui_plot::Plot::new(id)
        .height(height)
        .min_size(vec2(40.0, 30.0))
        .allow_drag(false)
        .allow_zoom(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .allow_axis_zoom_drag(false)
        .allow_double_click_reset(false)
        .show_x(false)
        .show_y(false)
}

/// A name in bold, and what there is to say of it.
pub fn named(name: &str, detail: &str) -> LayoutJob {
    let mut job = LayoutJob::default();
    job.append(name, 0.0, TextFormat::simple(theme::bold(13.5), TEXT));
    job.append(&format!(" {detail}"), 0.0, TextFormat::simple(theme::plain(13.5), MUTED));
    job
}

/// A button that opens a menu.
pub fn menu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    MenuButton::new(format!("{title} ▾")).ui(ui, |ui| {
        menu_spacing(ui);
        contents(ui);
    });
}

/// The same, the size of a [`small_button`].
pub fn small_menu(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    MenuButton::from_button(small_button(&format!("{title} ▾"))).ui(ui, |ui| {
        menu_spacing(ui);
        contents(ui);
    });
}

/// A tooltip that shows how a number came about.
pub fn explain(response: Response, number: &crate::view::Explained) {
    response.on_hover_ui(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        for line in number.lines() {
            ui.add(egui::Label::new(theme::line_job(&line, &theme::plain(13.0))).extend());
        }
    });
}

/// A button that fits several to a line of a narrow panel.
pub fn small_button(text: &str) -> Button<'static> {
    Button::new(RichText::new(text).size(13.0))
}

/// A line of small buttons that wraps.
pub fn button_row(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding = [8.0, 4.0].into();
        ui.spacing_mut().item_spacing = [4.0, 4.0].into();
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        contents(ui);
    });
}
