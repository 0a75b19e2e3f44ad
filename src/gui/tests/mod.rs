//! The real widgets on a real session, driven by `egui_kittest`.

mod arena;
mod forms;
mod hit_points;
mod lab;
mod reactions;
mod table;
mod window;

use egui_kittest::Harness;

/// A harness with the window's fonts and style. They only hold from the second frame, so the first draws nothing.
fn harness<State>(
    size: [f32; 2],
    state: State,
    draw: fn(&mut bevy_egui::egui::Ui, &mut State),
) -> Harness<'static, State>
where
    State: 'static,
{
    let mut has_theme = false;
    let app = move |ui: &mut bevy_egui::egui::Ui, state: &mut State| {
        if has_theme && ui.ctx().cumulative_frame_nr() > 0 {
            draw(ui, state);
        } else {
            super::theme::install(ui.ctx());
            ui.ctx().request_repaint();
            has_theme = true;
        }
    };
    Harness::builder().with_size(size).with_max_steps(200).build_ui_state(app, state)
}
