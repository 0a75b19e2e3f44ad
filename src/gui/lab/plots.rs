//! A sweep as a line with its band or as a heat map, and the histogram of lengths.

use bevy_egui::egui::{Align2, Color32, CursorIcon, Rect, Sense, StrokeKind, TextStyle, Ui, WidgetType, vec2};
use egui_plot::{Bar, BarChart, FilledArea, GridInput, GridMark, Line, Plot, PlotPoint, PlotResponse, Points, VLine};

use crate::{
    gui::{
        theme::{self, CARD, GROUND, TEXT, TURN},
        widgets,
    },
    sim::{Report, Variant, words},
    units::{Ratio, Ticks},
};

const MOST_BARS: u64 = 40;
/// More points than this would hide their line.
const MOST_POINTS: usize = 60;

/// The values of one varied field, and where each stands along its axis.
struct Scale {
    labels: Vec<String>,
    places: Vec<f64>,
}

impl Scale {
    fn evenly(labels: &[String]) -> Self {
        Self { labels: labels.to_vec(), places: (0..labels.len()).map(|index| index as f64).collect() }
    }

    /// Rising numbers stand at their values, and anything else at even steps.
    fn by_value(labels: &[String]) -> Self {
        let number = |text: &String| text.parse().map(Ratio::to_f64).or(text.parse().map(Ticks::as_secs_f64)).ok();
        let places = labels.iter().map(number).collect::<Option<Vec<_>>>();
        let rising = places.filter(|places| places.is_sorted_by(|one, next| one < next));
        rising.map_or_else(|| Self::evenly(labels), |places| Self { labels: labels.to_vec(), places })
    }

    fn nearest(&self, place: f64) -> usize {
        let distance = |index: &usize| (self.places[*index] - place).abs();
        (0..self.places.len()).min_by(|one, other| distance(one).total_cmp(&distance(other))).unwrap_or(0)
    }

    fn marks(&self, input: &GridInput, most: usize) -> Vec<GridMark> {
        // The plot fades a mark by its step, and these are thinned out already.
        let step_size = input.bounds.1 - input.bounds.0;
        let kept = self.places.iter().step_by(self.places.len().div_ceil(most).max(1));
        kept.map(|place| GridMark { value: *place, step_size }).collect()
    }

    fn label(&self, mark: GridMark) -> String {
        self.labels.get(self.nearest(mark.value)).map(|label| label.chars().take(14).collect()).unwrap_or_default()
    }
}

/// A plot that stays as it is laid out.
fn still<'a>(ui: &mut Ui, name: &str, height: f32) -> Plot<'a> {
    ui.style_mut().text_styles.insert(TextStyle::Body, theme::plain(12.0));
    widgets::still_plot(name, height).grid_color(theme::EDGE).y_axis_min_width(40.0).sense(Sense::CLICK)
}

/// Explains the variant under the pointer, and gives it while the button is down.
fn pick(shown: PlotResponse<()>, name: &str, report: &Report, index_at: impl Fn(PlotPoint) -> usize) -> Option<usize> {
    widgets::name(&shown.response, WidgetType::Image, name);
    let index = index_at(shown.transform.value_from_position(shown.response.hover_pos()?));
    let variant = report.variants.iter().find(|variant| variant.index == index)?;
    let odds = variant.side(&report.side);
    let mut hint =
        format!("{}\n{} ({})", variant.title(), words::percent(odds.estimate.rate, 2), words::interval(odds.estimate));
    if let Some([change, interval]) = odds.difference.map(words::difference) {
        hint += &format!("\n{change} points against the first ({interval})");
    }
    let response = shown.response.on_hover_cursor(CursorIcon::PointingHand).on_hover_text_at_pointer(hint);
    (response.is_pointer_button_down_on() || response.clicked()).then_some(index)
}

pub fn sweep(
    ui: &mut Ui,
    report: &Report,
    values: &[String],
    chosen: usize,
    colour: Color32,
    height: f32,
) -> Option<usize> {
    let scale = Scale::by_value(values);
    let along = |figure: &dyn Fn(&Variant) -> f64| report.variants.iter().map(figure).collect::<Vec<_>>();
    let xs = along(&|variant| scale.places[variant.index]);
    let [low, high] = [0, 1].map(|end| along(&|variant| 100.0 * variant.side(&report.side).estimate.ci95[end]));
    let rates = along(&|variant| 100.0 * variant.side(&report.side).estimate.rate);
    let points: Vec<_> = xs.iter().zip(rates).map(|(x, rate)| PlotPoint::new(*x, rate)).collect();
    let plot = still(ui, "sweep", height)
        .x_grid_spacer(|input| scale.marks(&input, 11))
        .x_axis_formatter(|mark, _| scale.label(mark))
        .x_axis_label(&report.paths[0])
        .y_grid_spacer(percent_marks)
        .y_axis_formatter(|mark, _| format!("{}%", Ratio::from_f64(mark.value)));
    let shown = plot.show(ui, |plot| {
        plot.add(FilledArea::new("95% interval", &xs, &low, &high).fill_color(colour.gamma_multiply(0.3)));
        plot.vline(VLine::new("Chosen", scale.places[chosen]).color(TURN).width(1.5));
        plot.line(Line::new("Win rate", &points[..]).color(colour).width(2.0));
        if points.len() <= MOST_POINTS {
            plot.points(Points::new("Win rate", &points[..]).color(colour).radius(3.5));
        }
    });
    pick(shown, "Win rate plot", report, |at| scale.nearest(at.x))
}

/// The first field runs across, and the second upwards.
pub fn heat_map(ui: &mut Ui, report: &Report, values: [&[String]; 2], chosen: usize, height: f32) -> Option<usize> {
    let [across, up] = values.map(Scale::evenly);
    let (columns, rows) = (across.places.len(), up.places.len());
    let plot = still(ui, "heat map", height)
        .show_grid(false)
        .show_background(false)
        .x_grid_spacer(|input| across.marks(&input, 11))
        .y_grid_spacer(|input| up.marks(&input, 9))
        .x_axis_formatter(|mark, _| across.label(mark))
        .y_axis_formatter(|mark, _| up.label(mark))
        .x_axis_label(&report.paths[0])
        .y_axis_label(&report.paths[1]);
    let shown = plot.show(ui, |plot| {
        plot.set_plot_bounds_x(-0.5..=columns as f64 - 0.5);
        plot.set_plot_bounds_y(-0.5..=rows as f64 - 0.5);
    });
    let cell = |index: usize| -> Rect {
        let (x, y) = ((index / rows) as f64, (index % rows) as f64);
        shown.transform.rect_from_values(&PlotPoint::new(x - 0.5, y - 0.5), &PlotPoint::new(x + 0.5, y + 0.5))
    };
    for variant in &report.variants {
        let (cell, rate) = (cell(variant.index), variant.side(&report.side).estimate.rate);
        let has_room = cell.width() >= 40.0 && cell.height() >= 15.0;
        ui.painter().rect_filled(
            cell.shrink(if has_room { 1.0 } else { 0.0 }),
            0,
            // An even fight has no colour.
            theme::mix(CARD, if rate < 0.5 { theme::DAMAGE } else { theme::PARTY }, (2.0 * rate - 1.0).abs() as f32),
        );
        if has_room {
            let ink = if (rate - 0.5).abs() > 0.3 { GROUND } else { TEXT };
            ui.painter().text(cell.center(), Align2::CENTER_CENTER, words::percent(rate, 0), theme::plain(12.0), ink);
        }
    }
    ui.painter().rect_stroke(cell(chosen), 2, (2.0, TURN), StrokeKind::Middle);
    pick(shown, "Heat map", report, |at| across.nearest(at.x) * rows + up.nearest(at.y))
}

pub fn lengths(ui: &mut Ui, variant: &Variant, height: f32) {
    let (length, unit) = variant.length();
    let (bars, width) = length.bars(MOST_BARS);
    let middle = |first: u64| first as f64 + (width - 1) as f64 / 2.0;
    let scale = Scale {
        labels: bars.iter().map(|(first, _)| first.to_string()).collect(),
        places: bars.iter().map(|(first, _)| middle(*first)).collect(),
    };
    let share = |fights: u64| fights as f64 / variant.fights as f64;
    let drawn = bars.iter().map(|(first, fights)| {
        Bar::new(middle(*first), 100.0 * share(*fights)).width(0.85 * width as f64).fill(theme::SERIES[0])
    });
    let plot = still(ui, "lengths", height)
        .show_grid([false, true])
        .set_margin_fraction(vec2(0.02, 0.05))
        .x_grid_spacer(|input| scale.marks(&input, 10))
        .x_axis_formatter(|mark, _| scale.label(mark))
        .x_axis_label(format!("{unit}s"))
        .y_grid_spacer(percent_marks)
        .y_axis_formatter(|mark, _| format!("{}%", Ratio::from_f64(mark.value)));
    let shown =
        plot.show(ui, |plot| plot.bar_chart(BarChart::new("Lengths", drawn.collect()).color(Color32::TRANSPARENT)));
    widgets::name(&shown.response, WidgetType::Image, "Histogram of lengths");
    if let Some(at) = shown.response.hover_pos() {
        let (first, fights) = bars[scale.nearest(shown.transform.value_from_position(at).x)];
        let span = if width == 1 { first.to_string() } else { format!("{first} to {}", first + width - 1) };
        shown.response.on_hover_text_at_pointer(format!("{span} {unit}s: {}", words::percent(share(fights), 1)));
    }
}

/// A few round percentages. The plot's own marks are too sparse at this height.
fn percent_marks(input: GridInput) -> Vec<GridMark> {
    let (low, high) = (input.bounds.0.max(0.0), input.bounds.1.min(100.0));
    let steps = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0];
    let step = steps.into_iter().find(|step| (high - low) / step <= 6.0).unwrap_or(20.0);
    let counts = (low / step).ceil() as u32..=(high / step) as u32;
    counts.map(|count| GridMark { value: f64::from(count) * step, step_size: high - low }).collect()
}
