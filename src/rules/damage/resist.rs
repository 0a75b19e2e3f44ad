//! Wards, reflection and resistances, part by part and in that order.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{hit::Hit, steps::Step, wave::Wave};
use crate::{
    data::schema::{Stage, Stat, StatSet},
    rules::{
        access::ReadFights,
        creature::{Prevented, Tally},
        journal::Note,
        modifiers::{Applied, Scope, Susceptibility, charges_left, susceptibility},
        values::{Adjustment, Occasion, Part, Parts, Tags},
    },
    units::{Amount, Id, Ratio},
};

/// The share of one type that gets past the wards and resistances of `me`, for an estimate.
#[inline]
pub fn share_taken(scope: &Scope, damage_type: Option<Id>, tags: Tags) -> f64 {
    if scope.fight.resistances(scope.me).entries.is_empty() && !scope.is_modified(StatSet::of(&[Stat::DamageTaken])) {
        return 1.0;
    }
    let steps = susceptibility(scope, damage_type, tags)
        .steps(scope.fight.rules)
        .map(|(_, ratio)| ratio.to_f64())
        .product::<f64>();
    steps * lasting_wards(scope, damage_type, tags).times.to_f64()
}

/// For an estimate. A ward that may fail, or that wears out, is left out: striking at it is not in vain.
#[inline]
pub fn lasting_wards(scope: &Scope, damage_type: Option<Id>, tags: Tags) -> Adjustment {
    if !scope.is_modified(StatSet::of(&[Stat::DamageTaken])) {
        return default();
    }
    let (target, parts) = (Some(scope.fight.id(scope.me)), Parts::from_slice(&[Part { amount: 1, damage_type }]));
    let occasion = Occasion { stage: Stage::Damage, target, tags, parts, ..default() };
    let applying = scope.during(&occasion).applying(Stat::DamageTaken);
    let lasts = |applied: &&Applied| {
        let wears_out =
            applied.modifier.spends_charge && charges_left(scope.fight, applied.scope.me, applied.holding).is_some();
        applied.modifier.chance.is_none() && !applied.modifier.once_a_turn && !wears_out
    };
    applying.iter().filter(lasts).fold(default(), |sum, applied| applied.adjust(sum))
}

pub fn resist(mut wave: ResMut<Wave>, fights: ReadFights, mut tallies: Query<&mut Tally>) {
    if !wave.steps.has(Step::Resist) {
        return;
    }
    let fights = fights.open();
    for hit in wave.at(Step::Resist) {
        let fight = &fights.get(hit.arena);
        let mut occasion = Occasion { parts: default(), ..hit.occasion(fight, Stage::Damage) };
        let mut meeting = Meeting::default();
        for index in 0..hit.parts.len() {
            if hit.parts[index].amount > 0 {
                occasion.parts = Parts::from_slice(&hit.parts[index..=index]);
                hit.parts[index].amount =
                    meeting.meet(hit, hit.parts[index], Scope::of(fight, hit.target).during(&occasion));
            }
        }
        if meeting.prevented != [0; 3]
            && let Ok(mut tally) = tallies.get_mut(hit.target)
        {
            let layers = [Prevented::Wards, Prevented::Reflection, Prevented::Resistance];
            layers.into_iter().zip(meeting.prevented).for_each(|(layer, amount)| tally.prevent(layer, amount));
        }
        let third_party = fight.reflection(hit.target).and_then(|reflection| fight.entity(reflection.to?));
        if let Some(victim) = third_party.or(hit.source).filter(|_| !meeting.reflected.is_empty()) {
            let tags = Tags::REFLECTED | (hit.tags & (Tags::MAGICAL | Tags::SPELL));
            hit.follow_up(Hit {
                enters_at: Step::Veto,
                ..Hit::of_parts(victim, meeting.reflected).by(hit.target).tagged(tags)
            });
        }
    }
}

/// What the parts of one hit have met so far.
#[derive(Default)]
struct Meeting {
    reflected: Parts,
    /// By wards, reflection and resistances.
    prevented: [Amount; 3],
    /// One for each time that a modifier has worked.
    worked: SmallVec<[Work; 1]>,
    /// The features whose resistances may fail or wear out, and whether they hold for this hit.
    lenders: SmallVec<[(Id, bool); 1]>,
}

struct Work {
    feature: Id,
    /// The modifier's place in that feature.
    index: usize,
    /// How much of its flat amount it has used up.
    added: Ratio,
}

impl Meeting {
    /// What is left of one part.
    fn meet<'a>(&mut self, hit: &mut Hit, Part { mut amount, damage_type }: Part, scope: Scope<'a>) -> Amount {
        let (fight, may_reflect) = (scope.fight, !hit.tags.has(Tags::REFLECTED));
        let (unwarded, applying) = (amount, scope.applying_in_order(Stat::DamageTaken));
        for applied in &applying {
            let from = amount;
            amount = self.ward(hit, applied, Part { amount, damage_type });
            if applied.modifier.reflects && may_reflect {
                self.reflect(hit, from - amount.max(0), damage_type);
            }
        }
        self.prevented[0] += (unwarded - amount).max(0);
        if let Some(reflection) = fight.reflection(hit.target).filter(|_| may_reflect) {
            let turned = (amount - reflection.share(damage_type, fight.defs).rest().ratio().of(amount)).max(0);
            self.reflect(hit, turned, damage_type);
            (self.prevented[1], amount) = (self.prevented[1] + turned, amount - turned);
        }
        let (unresisted, own) = (amount, fight.resistances(hit.target).facing(damage_type, hit.tags, fight.defs));
        let lends = |applied: &'_ Applied<'a>| {
            let how = applied.resistance(damage_type).filter(|_| amount > 0 && self.holds(hit, applied))?;
            Some((how, applied.holding))
        };
        let lent: SmallVec<[_; 1]> = applying.iter().filter_map(lends).collect();
        let whole: Susceptibility = own.chain(lent.iter().map(|(how, _)| *how)).collect();
        let (was_immune, was_resistant, left) = (whole.immune, whole.resistant, whole.against(hit.tags));
        if !left.immune && (was_immune || was_resistant != left.resistant) {
            hit.note(|| Note::Ignored { was_immune, damage_type });
        }
        for (resistance, ratio) in left.steps(fight.rules) {
            let from = amount;
            amount = ratio.of(from);
            let by = || lent.iter().find(|(how, _)| *how == resistance).map(|(_, holding)| holding.name().to_owned());
            hit.note(|| Note::Resisted { resistance, damage_type, from, to: amount, by: by() });
        }
        self.prevented[2] += (unresisted - amount.max(0)).max(0);
        amount
    }

    /// Whether a modifier's resistances hold. That is tested, and paid for, once for all the parts of a hit.
    fn holds(&mut self, hit: &mut Hit, applied: &Applied) -> bool {
        let (modifier, id) = (applied.modifier, applied.holding.def.id);
        if !modifier.is_limited() {
            return true;
        } else if let Some((_, holds)) = self.lenders.iter().find(|(own, _)| *own == id) {
            return *holds;
        }
        let has_warded = self.worked.iter().any(|work| work.feature == id);
        let holds = has_warded || applied.happens(|chance| hit.test(chance));
        if holds && !has_warded {
            hit.extras().costs.extend(applied.costs());
        }
        self.lenders.push((id, holds));
        holds
    }

    fn ward(&mut self, hit: &mut Hit, applied: &Applied, Part { amount: from, damage_type }: Part) -> Amount {
        let (modifier, holding, feature) = (applied.modifier, applied.holding, applied.holding.def.id);
        let index = holding.def.modifiers.iter().position(|own| std::ptr::eq(own, modifier)).unwrap_or_default();
        let earlier = || self.worked.iter().filter(|work| work.feature == feature);
        // A flat amount comes off a hit once, however many parts that has. A multiplier takes a charge for each.
        let used = earlier().filter(|work| work.index == index).map(|work| work.added).reduce(|sum, more| sum + more);
        let whole = applied.adjust(default());
        let adjustment = Adjustment { add: (whole.add - used.unwrap_or_default()).max(Ratio::whole(-from)), ..whole };
        let is_paid_for = used.is_some() && modifier.add.is_some();
        let is_spent = modifier.spends_charge
            && charges_left(applied.scope.fight, applied.scope.me, holding)
                .is_some_and(|left| left as usize <= earlier().count());
        let changes_nothing = adjustment == default() && modifier.times.is_none();
        if from <= 0 || changes_nothing || !(is_paid_for || (!is_spent && applied.happens(|chance| hit.test(chance)))) {
            return from;
        }
        let to = adjustment.ratio(Ratio::whole(from)).truncated();
        hit.note(|| Note::Warded { name: holding.name().to_owned(), damage_type, from, to });
        if !is_paid_for {
            hit.extras().costs.extend(applied.costs());
        }
        self.worked.push(Work { feature, index, added: adjustment.add });
        to
    }

    fn reflect(&mut self, hit: &mut Hit, amount: Amount, damage_type: Option<Id>) {
        if amount > 0 {
            hit.note(|| Note::Reflected { damage_type, amount });
            match self.reflected.iter_mut().find(|part| part.damage_type == damage_type) {
                Some(part) => part.amount += amount,
                None => self.reflected.push(Part { amount, damage_type }),
            }
        }
    }
}
