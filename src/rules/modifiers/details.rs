//! What a test can ask of the roll, the hit or the action under way.

use super::{
    evaluate::{seconds, truth, whole},
    scope::Scope,
};
use crate::{
    data::schema::{ActionDef, Activation, AttackRoll, Detail, Role, Stage},
    rules::{
        repertoire,
        values::{Occasion, Tags, Test, total_of},
    },
    units::{Amount, Feet, Id, Ratio},
};
use std::sync::Arc;

/// With no map, an attack that is not in melee comes from this far.
const AFAR: Feet = Feet::new(30);

impl Scope<'_> {
    pub(super) fn action(&self) -> Option<Arc<ActionDef>> {
        let (source, id) = (self.role(Role::Source), self.occasion?.origin.action?);
        let of_rack =
            || self.fight.defs.get(|all| &all.weapons, id).map(|weapon| Arc::new(repertoire::weapon_attack(weapon)));
        repertoire::find(self.fight, source, id).or_else(of_rack)
    }

    /// The action whose attack is under way. That has had a declaration of its own.
    pub(super) fn within(&self) -> Option<Id> {
        self.occasion.filter(|own| own.stage != Stage::Declared)?.origin.within
    }

    /// Before any damage is rolled, the action's definition says what it deals.
    pub(super) fn deals(&self, name: Id) -> bool {
        match self.occasion.map(|occasion| &occasion.parts[..]) {
            None => false,
            Some([]) => self.action().is_some_and(|action| {
                action.any_outcome(|outcome| outcome.damage().iter().any(|part| self.covers(name, part.damage_type)))
            }),
            Some(parts) => parts.iter().any(|part| part.amount > 0 && self.covers(name, part.damage_type)),
        }
    }

    pub(super) fn detail(&self, detail: Detail) -> Ratio {
        let fight = self.fight;
        let of = |read: fn(&Occasion) -> Ratio| self.occasion.map_or(Ratio::ZERO, read);
        let tags = self.occasion.map_or(Tags::empty(), |occasion| occasion.tags);
        let gap = || self.distance(self.role(Role::Source), self.role(Role::Target));
        // A weapon that can be swung or thrown has both tags.
        let is_melee = || tags.has(Tags::MELEE) && (!tags.has(Tags::RANGED) || gap() <= Feet::SQUARE.0);
        match detail {
            Detail::Attack => of(|own| truth(own.origin.attack.is_some())),
            Detail::Melee => truth(is_melee()),
            Detail::Ranged => truth(tags.has(Tags::RANGED) && !is_melee()),
            // A stat block states its bonus and not its ability, so any of its weapons may be one.
            Detail::Finesse => of(|own| match own.origin.attack {
                Some(AttackRoll::Bonus(_)) => truth(own.tags.has(Tags::WEAPON)),
                roll => truth(matches!(roll, Some(AttackRoll::Finesse | AttackRoll::Dexterity))),
            }),
            Detail::Advantage => of(|own| truth(own.roll.advantage.is_some() && own.roll.disadvantage.is_none())),
            Detail::Disadvantage => of(|own| truth(own.roll.disadvantage.is_some() && own.roll.advantage.is_none())),
            Detail::Passed => of(|own| truth(own.passed)),
            Detail::Half => of(|own| truth(own.half)),
            Detail::Roll => of(|own| whole(own.roll.natural)),
            Detail::Total => of(|own| whole(own.roll.total)),
            Detail::Dc => of(|own| whole(own.to_meet())),
            Detail::Typed => {
                of(|own| truth(own.parts.iter().any(|part| part.amount > 0 && part.damage_type.is_some())))
            }
            Detail::Amount => of(|own| whole(total_of(&own.parts).abs())),
            Detail::Unresisted => {
                let (parts, target) = (self.occasion.iter().flat_map(|own| &own.parts), self.role(Role::Target));
                whole(
                    parts.map(|part| self.share_taken(target, part.damage_type).of(part.amount).max(0)).sum::<Amount>(),
                )
            }
            Detail::Lost => of(|own| whole(own.lost)),
            Detail::BaseLevel => {
                whole(self.action().and_then(|action| Some(action.spell.as_ref()?.level)).unwrap_or(0))
            }
            Detail::SpellLevel => of(|own| whole(own.origin.spell_level)),
            Detail::Slot => {
                whole(self.holding.map(|holding| holding.slot).filter(|slot| *slot > 0).unwrap_or(self.slot))
            }
            Detail::Distance if !fight.rules.map && tags.has(Tags::RANGED) && !is_melee() => AFAR.0,
            Detail::Distance => self.occasion.and_then(|own| own.distance).map_or_else(gap, |feet| feet.0),
            Detail::Stacks => whole(self.holding.map_or(1, |holding| holding.stacks)),
            Detail::Mod | Detail::AttackMod if let Some(numbers) = self.departed() => whole(numbers.modifier),
            Detail::Level if let Some(numbers) = self.departed() => whole(numbers.level),
            Detail::Chained => of(|own| truth(own.depth > 0)),
            Detail::Followed => of(|own| truth(own.is_followed)),
            Detail::Concentration => of(|own| truth(own.keeps_concentration)),
            Detail::Proficient => truth(self.occasion.is_some_and(|own| {
                let stats = fight.stats(self.role(Role::Target));
                match own.test {
                    Some(Test::Save(Some(ability))) => stats.saves[ability as usize].is_some(),
                    _ => own.skill.is_some_and(|skill| stats.skills.contains_key(&skill)),
                }
            })),
            Detail::Mod => whole(Self { me: self.user, ..*self }.modifier_for(self.attack)),
            Detail::AttackMod => {
                let roll = self.occasion.map_or(self.attack, |occasion| occasion.origin.attack);
                whole(Self { me: self.role(Role::Source), ..*self }.modifier_for(roll))
            }
            Detail::Mastered => {
                let (arms, used) = (fight.arms(self.me), self.occasion.and_then(|own| own.origin.action));
                let offhand = arms.offhand.as_ref().filter(|_| used == Some(repertoire::OFFHAND_ATTACK));
                let used = offhand.map(|weapon| weapon.id).or(used);
                let is_used = |id: &&Id| used == Some(**id) || self.action().is_some_and(|action| action.has_tag(**id));
                let mastery =
                    arms.masteries.iter().find(is_used).and_then(|id| fight.defs.get(|all| &all.weapons, *id)?.mastery);
                truth(mastery.is_some() && mastery == self.holding.map(|holding| holding.def.id))
            }
            Detail::BonusAction => truth(self.action().is_some_and(|action| action.activation() == Activation::Bonus)),
            Detail::Area => truth(self.action().is_some_and(|action| action.area.is_some())),
            Detail::Level => whole(fight.level(self.user)),
            Detail::Round => whole(fight.order.round),
            Detail::Time => seconds(fight.clock.time),
            Detail::Edition => whole(if fight.rules.is_2024() { 2024 } else { 2014 }),
        }
    }
}
