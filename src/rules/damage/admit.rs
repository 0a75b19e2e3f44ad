use bevy::prelude::*;

use super::Wave;
use crate::{
    dice::{Dice, Throw},
    rules::{Agenda, Amendment, Health, Journal, Layer, Life, Membership, Note, RolledPart, Status},
};

/// Looks at each target once for all steps, and voids the hits that have nobody to land on.
pub(super) fn admit(
    mut wave: ResMut<Wave>,
    mut agenda: ResMut<Agenda>,
    targets: Query<(&Life, &Health, &Status)>,
    members: Query<&Membership>,
    journals: Query<&Journal>,
) {
    for hit in &mut wave.hits {
        let Some((life, health, status)) = targets.get(hit.target).ok().filter(|(life, ..)| **life != Life::Dead)
        else {
            hit.void = true;
            continue;
        };
        (hit.life_before, hit.life_after) = (*life, *life);
        (hit.hp_before, hit.hp_after) = (health.current(), health.current());
        hit.affected = !status.is_plain();
        agenda.touch(hit.target);
        agenda.touch(hit.source.unwrap_or(hit.target));

        let Some(journal) = journals.get(hit.arena).ok().filter(|journal| !journal.muted) else { continue };
        if hit.trace.as_ref().is_none_or(|trace| trace.rolls.is_empty()) {
            let as_given = |part: &super::Part| RolledPart {
                throw: Throw { dice: Dice::flat(part.amount), faces: Vec::new(), total: part.amount },
                damage_type: part.damage_type,
                shown: None,
            };
            hit.trace.get_or_insert_default().rolls = hit.parts.iter().map(as_given).collect();
        }
        for amendment in members.get(hit.target).into_iter().flat_map(|member| journal.amendments_to(member.id, false))
        {
            if amendment == Amendment::Halve {
                hit.late_halvings = hit.late_halvings.saturating_add(1);
            } else {
                let from = hit.total();
                hit.note(|| Note::Changed { by: Layer::Late(amendment), from, to: 0 });
                hit.cancel();
            }
        }
    }
}
