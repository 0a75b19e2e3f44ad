//! The one system that writes where a creature stands.

use bevy::prelude::*;

use crate::rules::{
    access::Tasks,
    agenda::{Arrival, MovementTask, Resolution, Stride},
    arena::Zones,
    creature::Position,
    journal::Fact,
};

pub fn change_positions(mut tasks: Tasks, mut positions: Query<&mut Position>, zones: Query<&Zones>) {
    tasks.each(|out, task: MovementTask| match task {
        MovementTask::Face(id, spot) => {
            if let Some(mut position) =
                out.creature(id).and_then(|who| positions.get_mut(who).ok()).filter(|own| own.spot != spot)
            {
                position.facing = position.spot.bearing(spot);
            }
        }
        MovementTask::Place { who: id, to, how } => {
            let Some(mut position) = out.creature(id).and_then(|who| positions.get_mut(who).ok()) else { return };
            let from = std::mem::replace(&mut position.spot, to);
            // In real time every hit may push.
            let is_forced = matches!(how, Arrival::Pushed | Arrival::Dragged);
            if how != Arrival::Passing && !(is_forced && out.clock.is_realtime()) {
                out.note(id, || {
                    if is_forced { Fact::Forced { to, is_dragged: how == Arrival::Dragged } } else { Fact::Moved(to) }
                });
            }
            if how != Arrival::Corrected {
                out.agenda.then(Resolution::Moved { who: id, from, how });
            }
            if matches!(how, Arrival::Teleported | Arrival::Corrected | Arrival::Pushed) {
                out.agenda.then(Resolution::Review(id));
            }
            if out.rules.fog {
                out.agenda.then(Resolution::Look);
            }
        }
        MovementTask::Rise(id, z) => {
            out.creature(id).and_then(|who| positions.get_mut(who).ok()).into_iter().for_each(|mut own| own.z = z)
        }
        MovementTask::Strides(strides) => {
            let has_zones = zones.get(out.arena).is_ok_and(|zones| !zones.0.is_empty());
            for Stride { who: id, to, facing } in strides {
                if let Some(mut position) = out.creature(id).and_then(|who| positions.get_mut(who).ok()) {
                    let from = std::mem::replace(&mut position.spot, to);
                    position.facing = facing.unwrap_or(position.facing);
                    if (has_zones || out.listeners.has_holds) && from != to {
                        out.agenda.then(Resolution::Moved { who: id, from, how: Arrival::Passing });
                    }
                }
            }
        }
    });
}
