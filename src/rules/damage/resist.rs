//! Wards, reflection and resistances, part by part and in that order.

use std::collections::BTreeMap;

use bevy::{ecs::query::QueryData, prelude::*};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Hit, Part, Parts, Prevented, Step, Tags, Tally, Wave};
use crate::{
    data::{
        lookup::{Definitions, Libraries, Lookup},
        schema::{Against, Resistance, sparse},
    },
    rules::{Identity, Note, ResistAndVulnerable, Roster, Rules, Stats, Status, level_of, ward_chance},
    units::{Amount, Chance, CreatureId, Id, Ratio},
};

/// How a creature takes each type of damage.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Resistances {
    pub(crate) entries: BTreeMap<(Id, Against), Resistance>,
}

impl Resistances {
    /// Adds a resistance to a damage type, or to a group such as `physical`.
    pub fn with(mut self, damage_type: impl Into<Id>, resistance: Resistance) -> Self {
        self.entries.insert((damage_type.into(), Against::All), resistance);
        self
    }

    /// What holds for this type against one kind of hit. A type's entry and its group's count together, unless the
    /// type's is `normal` or a multiplier, which replaces the group's.
    pub(crate) fn against(&self, kind: Against, damage_type: Option<Id>, defs: Lookup) -> Resistance {
        let of_kind =
            self.entries.iter().filter(|((_, own), _)| *own == kind).map(|((name, _), value)| (*name, *value));
        match defs.closest(of_kind.clone(), damage_type).unwrap_or_default() {
            replacing @ (Resistance::Normal | Resistance::Times(_)) => replacing,
            own => {
                of_kind.filter(|(name, _)| defs.covers(*name, damage_type)).fold(own, |sum, (_, more)| sum.and(more))
            }
        }
    }

    /// All that holds against a hit with these tags, effects included.
    pub(crate) fn facing(&self, damage_type: Option<Id>, tags: Tags, status: &Status, defs: Lookup) -> Susceptibility {
        let applies = |kind: &&Against| match kind {
            Against::All => true,
            Against::Magical => tags.has(Tags::MAGICAL),
            Against::Nonmagical => !tags.has(Tags::MAGICAL),
            Against::Nonsilvered => !tags.has(Tags::MAGICAL | Tags::SILVERED),
            Against::Nonadamantine => !tags.has(Tags::MAGICAL | Tags::ADAMANTINE),
        };
        let own = Against::ALL.iter().filter(applies).map(|kind| self.against(*kind, damage_type, defs));
        own.chain(status.resistances(damage_type, defs)).collect()
    }
}

/// Several resistances taken together. Two of a kind count once; multipliers all apply.
#[derive(Default)]
pub struct Susceptibility {
    pub immune: bool,
    pub resistant: bool,
    pub vulnerable: bool,
    multipliers: SmallVec<[Ratio; 1]>,
}

impl FromIterator<Resistance> for Susceptibility {
    fn from_iter<I: IntoIterator<Item = Resistance>>(all: I) -> Self {
        let mut sum = Self::default();
        for resistance in all {
            sum.immune |= resistance == Resistance::Immune;
            sum.resistant |= matches!(resistance, Resistance::Resistant | Resistance::Both);
            sum.vulnerable |= matches!(resistance, Resistance::Vulnerable | Resistance::Both);
            if let Resistance::Times(ratio) = resistance {
                sum.multipliers.push(ratio);
            }
        }
        sum
    }
}

impl Susceptibility {
    /// The multiplications that it comes to, in order.
    pub fn steps(&self, rules: &Rules) -> impl Iterator<Item = (Resistance, Ratio)> {
        let doubles = self.vulnerable && (!self.resistant || rules.resist_and_vulnerable == ResistAndVulnerable::Both);
        let named = [
            (self.immune, Resistance::Immune, Ratio::ZERO),
            (self.resistant, Resistance::Resistant, Ratio::HALF),
            (doubles, Resistance::Vulnerable, Ratio::whole(2)),
        ];
        let named = named.into_iter().filter(|step| step.0).map(|(_, resistance, ratio)| (resistance, ratio));
        let multipliers = self.multipliers.iter().map(|ratio| (Resistance::Times(*ratio), *ratio));
        named.chain(multipliers).take(if self.immune { 1 } else { usize::MAX })
    }
}

sparse! {
    #[derive(Component)]
    pub struct Reflection {
        /// By damage type or group.
        pub shares: BTreeMap<Id, Chance>,
        /// Who gets it instead of the hit's source.
        pub to: Option<CreatureId>,
    }
}

impl Reflection {
    pub fn share(&self, damage_type: Option<Id>, defs: Lookup) -> Chance {
        defs.closest(self.shares.iter().map(|(name, share)| (*name, *share)), damage_type).unwrap_or_default()
    }
}

#[derive(QueryData)]
#[query_data(mutable)]
pub(super) struct Bearer {
    status: &'static mut Status,
    tally: &'static mut Tally,
}

pub(super) fn resist(
    mut wave: ResMut<Wave>,
    defences: Query<(&Resistances, Option<&Reflection>)>,
    mut bearers: Query<Bearer>,
    levels: Query<(&Stats, &Identity)>,
    arenas: Query<(&Rules, &Definitions, &Roster)>,
    libraries: Res<Libraries>,
) {
    let level = |who: Entity| levels.get(who).map_or(0, |(stats, identity)| level_of(stats, identity));
    for hit in wave.at(Step::Resist) {
        let Ok((resistances, reflection)) = defences.get(hit.target) else { continue };
        if resistances.entries.is_empty() && reflection.is_none() && !hit.affected {
            continue;
        }
        let (Ok(mut bearer), Ok((rules, own, roster))) = (bearers.get_mut(hit.target), arenas.get(hit.arena)) else {
            continue;
        };
        let defs = Lookup { own, libraries: &libraries };
        let levels = (level(hit.target), hit.source.map(level));
        let mut reflected = Parts::new();
        for index in 0..hit.parts.len() {
            let Part { mut amount, damage_type } = hit.parts[index];
            if amount <= 0 {
                continue;
            }
            if hit.affected {
                let (left, turned) = pass_wards(hit, &mut bearer.status, Part { amount, damage_type }, levels, defs);
                reflected.extend((turned > 0).then_some(Part { amount: turned, damage_type }));
                bearer.tally.prevent(Prevented::Wards, amount - left);
                amount = left;
            }
            if let Some(reflection) = reflection.filter(|_| !hit.tags.has(Tags::REFLECTED)) {
                let turned = amount - reflection.share(damage_type, defs).rest().ratio().of(amount);
                if turned > 0 {
                    reflected.push(Part { amount: turned, damage_type });
                    hit.note(|| Note::Reflected { damage_type, amount: turned });
                    bearer.tally.prevent(Prevented::Reflection, turned);
                    amount -= turned;
                }
            }
            let unresisted = amount;
            for (resistance, ratio) in resistances.facing(damage_type, hit.tags, &bearer.status, defs).steps(rules) {
                let from = std::mem::replace(&mut amount, 0);
                amount = ratio.of(from);
                hit.note(|| Note::Resisted { resistance, damage_type, from, to: amount });
            }
            bearer.tally.prevent(Prevented::Resistance, unresisted - amount.max(0));
            hit.parts[index].amount = amount;
        }
        let third_party = reflection.and_then(|reflection| roster.entity(reflection.to?));
        if let Some(victim) = third_party.or(hit.source).filter(|_| !reflected.is_empty()) {
            let tags = Tags::REFLECTED | hit.tags.only(Tags::MAGICAL | Tags::SPELL);
            hit.follow_up(Hit {
                enters_at: Step::Veto,
                ..Hit::of_parts(victim, reflected).by(hit.target).tagged(tags)
            });
        }
    }
}

/// What the wards leave of one part, and what they send back. Each that works spends a charge.
fn pass_wards(
    hit: &mut Hit,
    status: &mut Mut<Status>,
    part: Part,
    levels: (u32, Option<u32>),
    defs: Lookup,
) -> (Amount, Amount) {
    let (Part { mut amount, damage_type }, mut turned) = (part, 0);
    for index in 0..status.effects.len() {
        let effect = &status.effects[index];
        let Some(ward) = effect.def.ward.as_ref().filter(|_| amount > 0 && !effect.is_spent()) else { continue };
        if defs.any_covers(&ward.damage, damage_type) && hit.test(ward_chance(ward, levels)) {
            let from = amount;
            amount = ward.times.of(from);
            hit.note(|| Note::Warded { name: effect.name(), damage_type, from, to: amount });
            if ward.reflects && amount < from && !hit.tags.has(Tags::REFLECTED) {
                let stopped = from - amount.max(0);
                turned += stopped;
                hit.note(|| Note::Reflected { damage_type, amount: stopped });
            }
            status.effects[index].spend_charge();
        }
    }
    (amount, turned)
}
