//! A fighter's priority list, to edit and to see followed, and its ways as a training dummy.

use bevy_egui::egui::{Align, Label, RichText, Ui};

use super::{
    Controls,
    dummy::{self, Tape},
};
use crate::{
    gui::{
        fight::Fight,
        request::AppRequest,
        theme,
        widgets::{self, Draft},
    },
    session::{Path, Request},
    units::CreatureId,
};

pub fn priorities(ui: &mut Ui, fight: &Fight, who: CreatureId, requests: &mut Vec<Request>) {
    let Some(entity) = fight.session.entity(who) else { return };
    let traced = crate::view::words::trace(fight.session.viewer(), entity);
    let mut lines: Vec<_> = traced.iter().map(|line| line.text.clone()).chain([String::new()]).collect();
    let before = lines.clone();
    ui.spacing_mut().item_spacing.y = 2.0;
    for (place, text) in before.iter().enumerate() {
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding = [5.0, 2.0].into();
            if ui
                .add_enabled(place > 0 && !text.is_empty(), widgets::small_button("↑"))
                .on_hover_text("Try it sooner")
                .clicked()
            {
                lines.swap(place - 1, place);
            }
            let (label, hint) = (format!("Priority {}", place + 1), "use ACTION if TEST");
            let draft = Draft {
                font: theme::plain(12.5),
                align: Align::Min,
                hint,
                ..Draft::new(&label, text, ui.available_width())
            };
            draft.show(ui).into_iter().for_each(|typed| lines[place] = typed);
        });
        if let Some(line) = traced.get(place) {
            let colour = if line.is_chosen { theme::HEALTH } else { theme::MUTED };
            ui.add(Label::new(RichText::new(&line.verdict).size(11.5).color(colour)).truncate());
        }
    }
    ui.label(theme::muted("The first line that holds is followed. Empty one to remove it.").size(11.5));
    if lines != before {
        requests.push(Request::Set(Path::Creatures(vec![who], "tactics.priorities".into()), lines.join("; ")));
    }
}

pub fn as_dummy(
    ui: &mut Ui,
    fight: &Fight,
    who: CreatureId,
    controls: &mut Controls,
    requests: &mut Vec<Request>,
    app_requests: &mut Vec<AppRequest>,
) {
    widgets::button_row(ui, |ui| {
        let asked = requests.len();
        dummy::modes(ui, fight, who, requests);
        controls.tape.take_if(|tape| tape.who == who && requests.len() > asked);
        let is_playing = controls.tape.as_ref().is_some_and(|tape| tape.who == who && !tape.is_recording());
        let record =
            ui.add(widgets::small_button(if is_playing { "Plays back" } else { "Record" }).selected(is_playing));
        if record.on_hover_text("Take it over. After Esc it repeats what you did.").clicked() {
            controls.tape = Some(Tape::record(who, fight.table.time));
            app_requests.push(AppRequest::TakeOver(who));
        }
    });
}
