//! Which of an action's choices is taken, or which creature it summons or makes of its target.

use bevy_egui::egui::Ui;

use super::form;
use crate::{
    data::{
        load::stat_blocks,
        lookup::Lookup,
        schema::{ActionDef, CreatureDef},
    },
    gui::{
        picker,
        widgets::{button_row, small_button},
    },
    units::Id,
};

/// Gives what is chosen now. With nothing, the rules take the usual one.
pub fn show(ui: &mut Ui, action: &ActionDef, mut chosen: Option<Id>, defs: Lookup) -> Option<Id> {
    if let Some(usual) = action.choices.first() {
        button_row(ui, |ui| {
            for choice in &action.choices {
                if ui.add(small_button(&choice.title()).selected(chosen.unwrap_or(*usual) == *choice)).clicked() {
                    chosen = Some(*choice);
                }
            }
        });
    } else if let Some(shapes) = &action.shapes {
        let fits = |def: &CreatureDef| {
            shapes.types.is_empty() || def.creature_type.is_some_and(|own| shapes.types.contains(&own))
        };
        let offers = || {
            let rated =
                stat_blocks(defs).filter(|def| fits(def)).filter_map(|def| Some((def.id, format!("CR {}", def.cr?))));
            rated.collect()
        };
        let label = chosen.map_or("The usual one".into(), Id::title);
        chosen = form::labelled(ui, "Creature", |ui| picker::pick(ui, &label, "Creature", offers)).or(chosen);
    }
    chosen
}
