//! The one system that writes where a creature stands.

use bevy::prelude::*;

use crate::{
    rules::{
        access::{Outbox, Tasks},
        agenda::{Arrival, MovementTask, Resolution, Stride},
        arena::Zones,
        creature::Position,
        journal::Fact,
    },
    units::{CreatureId, Feet, Point},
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
        MovementTask::Place { who, to, how } => place(out, &mut positions, who, (to, None), how),
        MovementTask::Climb { who, to, z, how } => place(out, &mut positions, who, (to, Some(z)), how),
        MovementTask::Rise(id, z) => {
            if let Some(mut position) = out.creature(id).and_then(|who| positions.get_mut(who).ok()) {
                let from_height = Some(std::mem::replace(&mut position.z, z));
                out.agenda.then(Resolution::Moved { who: id, from: position.spot, how: Arrival::Pushed, from_height });
            }
        }
        MovementTask::Strides(strides) => {
            let has_zones = zones.get(out.arena).is_ok_and(|zones| !zones.0.is_empty());
            for Stride { who: id, to, facing } in strides {
                if let Some(mut position) = out.creature(id).and_then(|who| positions.get_mut(who).ok()) {
                    let from = std::mem::replace(&mut position.spot, to);
                    position.facing = facing.unwrap_or(position.facing);
                    if (has_zones || out.listeners.has_holds) && from != to {
                        out.agenda.then(Resolution::Moved { who: id, from, how: Arrival::Passing, from_height: None });
                    }
                }
            }
        }
    });
}

fn place(
    out: &mut Outbox,
    positions: &mut Query<&mut Position>,
    id: CreatureId,
    (to, z): (Point, Option<Feet>),
    how: Arrival,
) {
    let Some(mut position) = out.creature(id).and_then(|who| positions.get_mut(who).ok()) else { return };
    let from = std::mem::replace(&mut position.spot, to);
    let from_height = z.map(|z| std::mem::replace(&mut position.z, z));
    // In real time every hit may push.
    let is_forced = matches!(how, Arrival::Pushed | Arrival::Dragged);
    if how != Arrival::Passing && !(is_forced && out.clock.is_realtime()) {
        out.note(id, || {
            if is_forced { Fact::Forced { to, is_dragged: how == Arrival::Dragged } } else { Fact::Moved(to) }
        });
    }
    if how != Arrival::Corrected {
        out.agenda.then(Resolution::Moved { who: id, from, how, from_height });
    }
    if matches!(how, Arrival::Teleported | Arrival::Corrected | Arrival::Pushed) {
        out.agenda.then(Resolution::Review(id));
    }
    if out.rules.fog {
        out.agenda.then(Resolution::Look);
    }
}
