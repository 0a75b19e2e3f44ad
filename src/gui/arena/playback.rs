//! Play, pause, step and speed: the wall clock turned into whole ticks.

use bevy_egui::egui::{Button, Context, FontId, RichText, Ui, vec2};

use crate::{
    gui::{theme, widgets},
    session::Request,
    units::Ticks,
    view::Table,
};

const SPEEDS: [f64; 7] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];
/// After a longer stall the fight slows down instead of leaping.
const LONGEST_FRAME: f64 = 0.25;
/// Hit-stop, in seconds of the wall clock. The rules never see it.
const HIT_STOP: f64 = 0.07;
/// Play goes on this long after the last blow.
const AFTERMATH: Ticks = Ticks::seconds(2);

pub struct Playback {
    pub playing: bool,
    speed: f64,
    run: Option<Run>,
}

/// One stretch of play.
struct Run {
    /// The wall clock at the last frame, in seconds.
    clock: f64,
    /// The part of a tick that has not been played.
    carry: f64,
    /// The seconds for which time still stands after a hit.
    stopped: f64,
    /// When more than one side was last standing.
    contested: Option<Ticks>,
}

impl Default for Playback {
    fn default() -> Self {
        Self { playing: false, speed: 1.0, run: None }
    }
}

impl Playback {
    /// Whether it played in the last frame.
    pub fn is_running(&self) -> bool {
        self.run.is_some()
    }

    /// The ticks to play in this frame, while it is playing.
    pub fn due(&mut self, ctx: &Context, table: &Table) -> Option<Ticks> {
        let ticks = self.advance(ctx.input(|input| input.time), table);
        ticks.inspect(|_| ctx.request_repaint())
    }

    fn advance(&mut self, now: f64, table: &Table) -> Option<Ticks> {
        let mut run = self.run.take().unwrap_or(Run { clock: now, carry: 0.0, stopped: 0.0, contested: None });
        if table.is_contested {
            run.contested = Some(table.time);
        }
        self.playing &= table.realtime && run.contested.is_none_or(|then| table.time < then + AFTERMATH);
        if !self.playing {
            return None;
        }
        let passed = (now - run.clock).min(LONGEST_FRAME);
        let ticks = run.carry + (passed - run.stopped).max(0.0) * self.speed * Ticks::SECOND.0 as f64;
        self.run = Some(Run { clock: now, carry: ticks.fract(), stopped: (run.stopped - passed).max(0.0), ..run });
        Some(Ticks(ticks as u64))
    }

    pub fn stop_for_hit(&mut self) {
        self.run.iter_mut().for_each(|run| run.stopped = HIT_STOP);
    }

    pub fn step(&mut self, requests: &mut Vec<Request>) {
        self.playing = false;
        requests.push(Request::Play(Ticks(1)));
    }

    /// From right to left.
    pub fn show(&mut self, ui: &mut Ui, table: &Table, requests: &mut Vec<Request>) {
        widgets::menu(ui, &format!("{}×", self.speed), |ui| {
            SPEEDS.iter().for_each(|speed| drop(ui.selectable_value(&mut self.speed, *speed, format!("{speed}×"))));
        });
        if ui.add(Button::new("Step")).on_hover_text("One tick, a sixtieth of a second (full stop)").clicked() {
            self.step(requests);
        }
        let button = widgets::primary(if self.playing { "Pause" } else { "Play" }, theme::TURN);
        if ui.add_sized(vec2(68.0, 31.0), button).on_hover_text("Space").clicked() {
            self.playing ^= true;
            ui.ctx().request_repaint();
        }
        ui.add_space(6.0);
        let seconds = table.time.as_secs_f64();
        let time = format!("{}:{:05.2}", table.time.0 / Ticks::seconds(60).0, seconds % 60.0);
        ui.label(RichText::new(time).font(FontId::monospace(16.0)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_seconds_are_the_same_ticks_at_any_frame_rate() {
        let mut table = Table::default();
        table.realtime = true;
        for (rate, speed, expected) in
            [(30, 1.0, 600), (60, 1.0, 600), (144, 1.0, 600), (144, 0.1, 60), (30, 8.0, 4800)]
        {
            let mut playback = Playback { playing: true, speed, run: None };
            let times = (0..=10 * rate).map(|frame| f64::from(frame) / f64::from(rate)).chain([10.001]);
            let played: u64 = times.filter_map(|now| playback.advance(now, &table)).map(|ticks| ticks.0).sum();
            assert_eq!(played, expected, "{rate} frames a second at {speed}×");
        }
    }
}
