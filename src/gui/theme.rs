//! The window's colours, type sizes and widget style.

use bevy_egui::egui::{
    self, Color32, Context, FontFamily, FontId, Margin, RichText, Stroke, TextFormat, TextStyle, style::ScrollStyle,
    text::LayoutJob, vec2,
};

use super::fonts::{self, BOLD};
use crate::{
    units::Id,
    view::{Line, Tone},
};

pub const GROUND: Color32 = Color32::from_rgb(0x12, 0x15, 0x1b);
pub const PANEL: Color32 = Color32::from_rgb(0x1a, 0x1e, 0x26);
pub const LOG_PANEL: Color32 = Color32::from_rgb(0x17, 0x1b, 0x22);
pub const CARD: Color32 = Color32::from_rgb(0x21, 0x26, 0x31);
pub const BUTTON: Color32 = Color32::from_rgb(0x2b, 0x31, 0x3f);
pub const RAISED: Color32 = Color32::from_rgb(0x39, 0x41, 0x56);
pub const EDGE: Color32 = Color32::from_rgb(0x2c, 0x32, 0x3f);
pub const TEXT: Color32 = Color32::from_rgb(0xe6, 0xe9, 0xef);
pub const MUTED: Color32 = Color32::from_rgb(0x9a, 0xa3, 0xb2);
pub const TURN: Color32 = Color32::from_rgb(0xf2, 0xc1, 0x4e);
pub const PARTY: Color32 = Color32::from_rgb(0x5a, 0xa9, 0xf0);
pub const DAMAGE: Color32 = Color32::from_rgb(0xee, 0x75, 0x65);
pub const HEALTH: Color32 = Color32::from_rgb(0x5c, 0xc3, 0x89);
pub const TEMP_HP: Color32 = Color32::from_rgb(0x7f, 0xd6, 0xe6);
pub const EFFECT: Color32 = Color32::from_rgb(0xc9, 0xb8, 0xf5);
pub const STAMINA: Color32 = Color32::from_rgb(0xe8, 0xa8, 0x5c);
pub const MANA: Color32 = Color32::from_rgb(0x86, 0x92, 0xf2);

/// Colours that tell series or further sides apart.
pub const SERIES: [Color32; 6] = [
    Color32::from_rgb(0xb7, 0x8c, 0xf0),
    Color32::from_rgb(0x4f, 0xc9, 0xbd),
    Color32::from_rgb(0xf0, 0x9d, 0x51),
    Color32::from_rgb(0xe8, 0x84, 0xbe),
    Color32::from_rgb(0xb4, 0xcc, 0x5e),
    Color32::from_rgb(0xc2, 0xa8, 0x8a),
];

pub const BODY_SIZE: f32 = 14.0;
pub const RADIUS: u8 = 6;

pub fn plain(size: f32) -> FontId {
    FontId::proportional(size)
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(BOLD.into()))
}

pub fn strong(text: impl Into<String>) -> RichText {
    RichText::new(text).font(bold(BODY_SIZE)).color(TEXT)
}

pub fn muted(text: impl Into<String>) -> RichText {
    RichText::new(text).color(MUTED)
}

/// A side's colour; grey for what holds no side.
pub fn side_colour(side: Option<Id>) -> Color32 {
    match side.map(Id::as_str) {
        None => MUTED,
        Some("party" | "blue") => PARTY,
        Some("foes" | "red") => DAMAGE,
        Some(other) => SERIES[other.bytes().map(usize::from).sum::<usize>() % SERIES.len()],
    }
}

/// `share` of `colour` over `under`, as an opaque colour.
pub fn mix(under: Color32, colour: Color32, share: f32) -> Color32 {
    under.lerp_to_gamma(colour, share.clamp(0.0, 1.0))
}

/// A line of the log or of a reply, in its tones.
pub fn line_job(line: &Line, font: &FontId) -> LayoutJob {
    let mut job = LayoutJob::default();
    append_line(&mut job, line, font);
    job
}

pub fn append_line(job: &mut LayoutJob, line: &Line, font: &FontId) {
    for span in &line.0 {
        let (colour, is_bold) = match span.tone {
            Tone::Plain => (TEXT, false),
            Tone::Dim => (MUTED, false),
            Tone::Strong => (TEXT, true),
            Tone::Damage => (DAMAGE, true),
            Tone::Healing => (HEALTH, true),
            Tone::Temp => (TEMP_HP, true),
            Tone::Turn => (TURN, false),
            Tone::Effect => (EFFECT, false),
        };
        let font = if is_bold && font.family == FontFamily::Proportional { bold(font.size) } else { font.clone() };
        job.append(&span.text, 0.0, TextFormat::simple(font, colour));
    }
}

/// Gives a context the fonts and the style. They hold from its next frame.
pub fn install(ctx: &Context) {
    ctx.set_fonts(fonts::embedded());
    ctx.set_theme(egui::Theme::Dark);
    // A press and its release have a frame each, and a busy machine must not lose the click.
    ctx.options_mut(|options| options.input_options.max_click_duration = 10.0);
    ctx.all_styles_mut(|style| {
        style.text_styles = [
            (TextStyle::Small, plain(12.0)),
            (TextStyle::Body, plain(BODY_SIZE)),
            (TextStyle::Button, plain(BODY_SIZE)),
            (TextStyle::Heading, bold(20.0)),
            (TextStyle::Monospace, FontId::monospace(13.0)),
        ]
        .into();
        style.interaction.selectable_labels = false;

        let spacing = &mut style.spacing;
        spacing.item_spacing = vec2(6.0, 6.0);
        spacing.button_padding = vec2(11.0, 5.0);
        spacing.interact_size = vec2(28.0, 24.0);
        spacing.window_margin = Margin::same(16);
        spacing.menu_margin = Margin::same(8);
        (spacing.icon_width, spacing.icon_width_inner, spacing.icon_spacing) = (17.0, 10.0, 6.0);
        spacing.combo_height = 420.0;
        spacing.scroll = ScrollStyle::floating();

        let visuals = &mut style.visuals;
        visuals.panel_fill = PANEL;
        visuals.window_fill = CARD;
        visuals.window_stroke = Stroke::new(1.0, RAISED);
        visuals.window_corner_radius = 10.into();
        visuals.menu_corner_radius = 8.into();
        visuals.extreme_bg_color = GROUND;
        visuals.faint_bg_color = CARD;
        visuals.weak_text_color = Some(mix(PANEL, MUTED, 0.75));
        visuals.error_fg_color = DAMAGE;
        visuals.warn_fg_color = TURN;
        visuals.selection.bg_fill = mix(PANEL, PARTY, 0.33);
        visuals.selection.stroke = Stroke::new(1.0, mix(PARTY, TEXT, 0.7));
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Circle;
        // A blinking caret would keep an idle window drawing.
        visuals.text_cursor.blink = false;
        visuals.text_cursor.stroke = Stroke::new(1.5, TEXT);

        let widgets = &mut visuals.widgets;
        for (state, fill) in [
            (&mut widgets.noninteractive, PANEL),
            (&mut widgets.inactive, BUTTON),
            (&mut widgets.hovered, RAISED),
            (&mut widgets.active, mix(RAISED, TEXT, 0.15)),
            (&mut widgets.open, RAISED),
        ] {
            (state.bg_fill, state.weak_bg_fill) = (fill, fill);
            state.bg_stroke = Stroke::NONE;
            state.fg_stroke = Stroke::new(1.5, TEXT);
            state.corner_radius = (RADIUS - 1).into();
            state.expansion = 0.0;
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, EDGE);
    });
}
