use bevy::prelude::*;

use super::{Part, Prevented, Step, Tally, Wave, guard::layer_of};
use crate::{
    data::{
        lookup::{Definitions, Libraries, Lookup},
        schema::{Stat, sparse},
    },
    rules::{Layer, Note, Status},
    units::{Amount, Chance, Id, Ratio, saturate},
};

sparse! {
    /// Takes a share off each hit, then a flat amount.
    #[derive(Component)]
    #[non_exhaustive]
    pub struct Armor {
        /// The share.
        pub reduction: Chance,
        /// The flat amount, once a hit.
        pub flat: Amount,
        /// The damage types or groups that it covers; all when empty.
        pub types: Vec<Id>,
    }
}

impl Armor {
    /// Armor against every type.
    pub fn new(reduction: Chance, flat: Amount) -> Self {
        Self { reduction, flat, types: Vec::new() }
    }
}

pub(super) fn armor(
    mut wave: ResMut<Wave>,
    armors: Query<&Armor>,
    mut wearers: Query<(&Status, &mut Tally)>,
    definitions: Query<&Definitions>,
    libraries: Res<Libraries>,
) {
    for hit in wave.blows_at(Step::Armor) {
        let Some(armor) = layer_of(&armors, hit) else { continue };
        let (Ok((status, mut tally)), Ok(own)) = (wearers.get_mut(hit.target), definitions.get(hit.arena)) else {
            continue;
        };
        let defs = Lookup { own, libraries: &libraries };
        let covered = |part: &Part| armor.types.is_empty() || defs.any_covers(&armor.types, part.damage_type);
        let from = saturate(hit.parts.iter().filter(|part| covered(part)).map(|part| part.amount).sum::<Amount>());
        let flat = status.ratio(Stat::ArmorFlat, Ratio::whole(armor.flat)).truncated().max(0);
        let to = (status.chance(Stat::ArmorReduction, armor.reduction).rest().ratio().of(from) - flat).max(0);
        if to < from {
            let total = hit.total();
            tally.prevent(Prevented::Armor, from - to);
            hit.share_out(to, covered);
            hit.note(|| Note::Changed { by: Layer::Armor, from: total, to: total - (from - to) });
        }
    }
}
