//! Plots of HP and stamina over the fight so far. Dragging in them rewinds it.

use bevy_egui::egui::{Color32, CursorIcon, Sense, Ui, vec2};
use egui_plot::{Line, PlotPoint, VLine};

use crate::{
    gui::{fight::Fight, theme, widgets},
    session::Request,
    units::{CreatureId, Ticks},
};

/// More lines than this cannot be told apart.
const MOST_LINES: usize = 9;
/// The plots are at least this many seconds wide.
const SHORTEST: f64 = 10.0;

#[derive(Default)]
pub struct Timeline {
    /// The span and the creatures that `series` was made for.
    key: (Option<(Ticks, Ticks)>, Vec<CreatureId>),
    series: Vec<Series>,
    /// The last run, as it was before a rewind cut it off.
    ghosts: Vec<Series>,
    /// The time that the drag under way last asked for.
    asked: Option<Ticks>,
}

struct Series {
    name: String,
    colour: Color32,
    /// HP, then stamina.
    points: [Vec<PlotPoint>; 2],
}

impl Timeline {
    pub fn show(&mut self, ui: &mut Ui, fight: &Fight, selected: &[CreatureId], requests: &mut Vec<Request>) {
        self.gather(fight, selected);
        let Some((first, last)) = self.key.0 else {
            ui.label(widgets::caption("Timeline"));
            ui.label(theme::muted("Press Play. HP and stamina are plotted here, and a drag rewinds the fight."));
            return;
        };
        ui.spacing_mut().item_spacing = vec2(10.0, 2.0);
        ui.spacing_mut().interact_size.y = 16.0;
        let has_stamina = self.series.iter().any(|series| !series.points[1].is_empty());
        let titles = if has_stamina { &["HP · drag to rewind", "Stamina"][..] } else { &["HP · drag to rewind"] };
        let height = ui.available_height() - 38.0;
        let mut pointed = None;
        ui.columns(titles.len(), |columns| {
            for (index, (ui, title)) in columns.iter_mut().zip(titles).enumerate() {
                ui.label(widgets::caption(title));
                pointed = self.plot(ui, index, height, (first, last), fight.table.time).or(pointed);
            }
        });
        ui.horizontal(|ui| {
            for series in &self.series {
                if ui.available_width() > 70.0 {
                    ui.add(
                        bevy_egui::egui::Label::new(
                            theme::muted(format!("━ {}", series.name)).size(11.0).color(series.colour),
                        )
                        .truncate(),
                    );
                }
            }
        });
        let wanted = pointed.map(|seconds| Ticks((seconds * Ticks::SECOND.0 as f64) as u64).clamp(first, last));
        if std::mem::replace(&mut self.asked, wanted) != wanted {
            requests.extend(wanted.map(Request::Rewind));
        }
    }

    /// Gives the time under the pointer while it is down.
    fn plot(&self, ui: &mut Ui, index: usize, height: f32, (first, last): (Ticks, Ticks), now: Ticks) -> Option<f64> {
        let ghosts_end = self.ghosts.iter().filter_map(|ghost| ghost.points[0].last()).map(|point| point.x);
        let (start, end) = (first.as_secs_f64(), ghosts_end.fold(last.max(now).as_secs_f64(), f64::max));
        let highest =
            self.series.iter().flat_map(|series| &series.points[index]).map(|point| point.y).fold(1.0, f64::max);
        ui.style_mut().text_styles.insert(bevy_egui::egui::TextStyle::Body, theme::plain(10.5));
        let plot = widgets::still_plot(("timeline", index), height)
            .show_grid(false)
            .show_axes([true, false])
            .x_axis_formatter(|mark, _| if mark.value > start { format!("{} s", mark.value) } else { String::new() })
            .sense(Sense::CLICK | Sense::DRAG);
        let shown = plot.show(ui, |plot| {
            plot.set_plot_bounds_x(start..=start + (end - start).max(SHORTEST) * 1.03);
            plot.set_plot_bounds_y(-0.05 * highest..=1.08 * highest);
            for ghost in &self.ghosts {
                let line =
                    Line::new("The last run", &ghost.points[index][..]).style(egui_plot::LineStyle::dashed_dense());
                plot.line(line.color(ghost.colour.gamma_multiply(0.4)).width(1.0));
            }
            for series in &self.series {
                plot.line(Line::new(&series.name, &series.points[index][..]).color(series.colour).width(1.5));
            }
            plot.vline(VLine::new("Now", now.as_secs_f64()).color(theme::TURN).width(1.5));
        });
        let corner = shown.transform.frame().left_bottom() + vec2(5.0, -3.0);
        let range = ui.painter().layout_no_wrap(format!("0 to {highest}"), theme::plain(10.5), theme::MUTED);
        let place = bevy_egui::egui::Align2::LEFT_BOTTOM.anchor_size(corner, range.size());
        ui.painter().rect_filled(place.expand(1.0), 2, theme::GROUND);
        ui.painter().galley(place.min, range, theme::MUTED);
        let response = shown.response.on_hover_cursor(CursorIcon::ResizeHorizontal);
        let pointer = response.interact_pointer_pos().filter(|_| response.dragged() || response.clicked());
        pointer.map(|at| shown.transform.value_from_position(at).x)
    }

    /// A small fight is plotted whole, and a large one for the selection.
    fn gather(&mut self, fight: &Fight, selected: &[CreatureId]) {
        let is_small = fight.table.rows.len() <= MOST_LINES;
        let everyone = fight.table.rows.iter().filter(|row| row.health.is_some()).map(|row| row.id);
        let ids = if is_small || selected.is_empty() {
            everyone.take(MOST_LINES).collect()
        } else {
            selected[..selected.len().min(MOST_LINES)].to_vec()
        };
        let timeline = fight.session.timeline();
        let key = (timeline.span(), ids);
        if key == self.key {
            return;
        }
        let former = std::mem::take(&mut self.series);
        if key.0.zip(self.key.0).is_some_and(|((_, end), (_, former_end))| end < former_end) {
            self.ghosts = former;
        }
        let mut spare = theme::SERIES.into_iter().chain([theme::TEMP_HP, theme::MUTED]).cycle();
        for row in key.1.iter().filter_map(|id| fight.table.row(*id)) {
            let mut points = [Vec::new(), Vec::new()];
            for sample in timeline.samples(row.id) {
                for (points, value) in points.iter_mut().zip([sample.hp, sample.stamina]) {
                    points.extend(value.map(|value| PlotPoint::new(sample.time.as_secs_f64(), value as f64)));
                }
            }
            let is_free = |colour: &Color32| self.series.iter().all(|series| series.colour != *colour);
            let colour = [theme::side_colour(row.side)].into_iter().chain(spare.by_ref().take(8)).find(is_free);
            self.series.push(Series { name: row.name.clone(), colour: colour.unwrap_or(theme::TEXT), points });
        }
        self.key = key;
    }
}
