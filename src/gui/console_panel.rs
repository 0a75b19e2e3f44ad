//! The console's line and its last reply, under the log or the Lab's findings.

use bevy_egui::egui::{Frame, Margin, Panel, Ui, UiBuilder};

use super::{fight::Fight, prompt::Prompt, reply, request::AppRequest};
use crate::console;

/// `contents` fills the room above the console.
pub fn show(
    ui: &mut Ui,
    fight: &Fight,
    prompt: &mut Prompt,
    app_requests: &mut Vec<AppRequest>,
    contents: impl FnOnce(&mut Ui, &mut Vec<AppRequest>),
) {
    let foot = Panel::bottom("console panel").resizable(false).show_separator_line(false);
    foot.frame(Frame::new().inner_margin(Margin { top: 6, ..Margin::ZERO })).show(ui, |ui| {
        if let Some(line) = prompt.show(ui, &|line| console::complete(&fight.session, line)) {
            app_requests.push(AppRequest::Run(line));
        }
    });
    let above_console = ui.available_rect_before_wrap();
    // A short reply pushes the log up, so that its last lines stay in view.
    let free = above_console.height() - reply::height(ui.ctx()) - 4.0;
    let is_pushed = fight.notice.is_some() && free > 70.0;
    let log = if is_pushed { above_console.with_max_y(above_console.top() + free) } else { above_console };
    ui.expand_to_include_rect(above_console);
    let ui = &mut ui.new_child(UiBuilder::new().max_rect(log));
    contents(ui, app_requests);
    if let Some(notice) = &fight.notice
        && !reply::show(ui.ctx(), notice, above_console)
    {
        app_requests.push(AppRequest::CloseNotice);
    }
}
