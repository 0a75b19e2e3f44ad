use bevy::prelude::*;

use super::{guard::layer_of, steps::Step, wave::Wave};
use crate::{
    data::{
        lookup::{Definitions, Libraries, Lookup},
        schema::Stat,
    },
    rules::{
        creature::{Armor, Prevented, Tally},
        journal::{Layer, Note},
        values::Part,
    },
    units::{Amount, Ratio, saturate},
};

pub(super) fn armor(
    mut wave: ResMut<Wave>,
    armors: Query<&Armor>,
    mut wearers: Query<&mut Tally>,
    definitions: Query<&Definitions>,
    libraries: Res<Libraries>,
) {
    for hit in wave.blows_at(Step::Armor) {
        let Some(armor) = layer_of(&armors, hit) else { continue };
        let (Ok(mut tally), Ok(own)) = (wearers.get_mut(hit.target), definitions.get(hit.arena)) else {
            continue;
        };
        let defs = Lookup { own, libraries: &libraries, revised: None };
        let covered = |part: &Part| armor.types.is_empty() || defs.any_covers(&armor.types, part.damage_type);
        let from = saturate(hit.parts.iter().filter(|part| covered(part)).map(|part| part.amount).sum::<Amount>());
        let flat = hit.layer(Stat::ArmorFlat).ratio(Ratio::whole(armor.flat)).truncated().max(0);
        let to = (hit.layer(Stat::ArmorReduction).chance(armor.reduction).rest().ratio().of(from) - flat).max(0);
        if to < from {
            let total = hit.total();
            tally.prevent(Prevented::Armor, from - to);
            hit.share_out(to, covered);
            hit.note(|| Note::Changed { by: Layer::Armor, from: total, to: total - (from - to) });
        }
    }
}
