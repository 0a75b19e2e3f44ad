//! Which actions a creature has.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    data::{
        lookup::Lookup,
        schema::{
            ActionDef, Activation, AttackRoll, DamageDice, Detail, Expr, Formula, Needs, Node, Outcome, WeaponDef,
        },
    },
    dice::Dice,
    rules::{
        access::Fight,
        creature::{Arms, POOLS, slot_index},
        values::Tags,
    },
    units::{Feet, Id, known},
};

fn attack(id: Id, name: &str, ranged: bool, roll: AttackRoll, damage: DamageDice) -> ActionDef {
    ActionDef {
        id,
        name: name.to_owned(),
        tags: vec![known!("weapon"), if ranged { known!("ranged") } else { known!("melee") }],
        range: Some(Feet::SQUARE),
        takes: Some(Activation::Action),
        attack: Some(roll),
        does: vec![Outcome::Damage(vec![damage])],
        ..default()
    }
}

/// An attack with a weapon whose holder is proficient.
pub fn weapon_attack(weapon: &WeaponDef) -> ActionDef {
    let roll = match weapon {
        WeaponDef { finesse: true, .. } => AttackRoll::Finesse,
        WeaponDef { ranged: true, .. } => AttackRoll::Dexterity,
        _ => AttackRoll::Strength,
    };
    let amount =
        Formula { dice: weapon.damage.clone(), plus: Some(Expr::built("mod".into(), Node::Detail(Detail::Mod))) };
    let action =
        attack(weapon.id, &weapon.name, weapon.ranged, roll, DamageDice { amount, damage_type: weapon.damage_type });
    let tags = action.tags.iter().copied().chain(weapon.thrown.then_some(known!("ranged"))).collect();
    ActionDef {
        range: weapon.range.or(action.range),
        long_range: weapon.long_range,
        tags,
        features: weapon.properties.clone(),
        ..action
    }
}

const QUICK_ATTACK: Id = known!("attack");
pub const OFFHAND_ATTACK: Id = known!("offhand_attack");

/// A bonus action, whose damage has no modifier unless that is negative.
fn offhand_attack(weapon: &WeaponDef) -> ActionDef {
    let does = vec![Outcome::Damage(vec![DamageDice {
        amount: Formula { dice: weapon.damage.clone(), plus: Some(Expr::known("min(mod, 0)")) },
        damage_type: weapon.damage_type,
    }])];
    let (id, name) = (OFFHAND_ATTACK, format!("Off-hand {}", weapon.name));
    ActionDef { id, name, takes: Some(Activation::Bonus), does, ..weapon_attack(weapon) }
}

impl ActionDef {
    pub fn needs_knowledge(&self) -> bool {
        !self.needs.nothing && (self.needs.knowledge || !self.answers.is_empty() || self.hit_tags().has(Tags::SPELL))
    }

    /// How far it reaches as a melee attack, if it is one. A weapon that can be thrown is swung at 5 ft.
    pub fn melee_reach(&self) -> Option<Feet> {
        let is_melee =
            self.attack.is_some() && self.activation() == Activation::Action && self.hit_tags().has(Tags::MELEE);
        self.range.filter(|_| is_melee).map(|range| if self.long_range.is_some() { Feet::SQUARE } else { range })
    }
}

impl Arms {
    /// Its weapon, its quick attack, and then the actions of its stat block.
    pub fn own_actions(&self) -> impl Iterator<Item = Arc<ActionDef>> {
        let quick = (self.attack_bonus.is_some() || self.attack_damage.is_some()).then(|| {
            let amount = self.attack_damage.clone().unwrap_or(Dice::flat(1)).into();
            let damage = DamageDice { amount, damage_type: self.attack_type };
            attack(QUICK_ATTACK, "Attack", false, AttackRoll::Bonus(self.attack_bonus.unwrap_or(0)), damage)
        });
        let held = self.weapon.as_deref().map(weapon_attack);
        held.into_iter()
            .chain(quick)
            .chain(self.offhand.as_deref().map(offhand_attack))
            .map(Arc::new)
            .chain(self.actions.iter().cloned())
    }

    /// The attack that it makes when none is named.
    pub fn usual_attack(&self) -> Option<Arc<ActionDef>> {
        self.own_actions().find(|action| action.attack.is_some() && action.activation() == Activation::Action)
    }
}

pub fn knows(fight: &Fight, who: Entity, action: Id) -> bool {
    fight.knowledge(who).has(action) || fight.effective(who).lends(action)
}

/// The library's actions that no layer above replaces.
pub fn shelved<'a>(
    defs: Lookup<'a>,
    wanted: impl Fn(&ActionDef) -> bool + Copy,
) -> impl Iterator<Item = &'a Arc<ActionDef>> {
    defs.layers().enumerate().flat_map(move |(depth, layer)| {
        let is_replaced = move |id: Id| defs.layers().take(depth).any(|above| above.actions.contains_key(&id));
        layer.actions.values().filter(move |action| wanted(action) && !is_replaced(action.id))
    })
}

/// Its own actions, then those of the library that it has the knowledge and the things for.
pub fn all_of(fight: &Fight, who: Entity) -> Vec<Arc<ActionDef>> {
    let mut actions: Vec<_> = fight.arms(who).own_actions().collect();
    let is_held = |item: &Id| POOLS.contains(item) || slot_index(*item).is_some() || fight.holding(who, *item) > 0;
    let is_usable = |action: &ActionDef| {
        !action.needs.nothing
            && (knows(fight, who, action.id) || !action.needs_knowledge())
            && action.needs.items.iter().chain(action.cost.keys()).all(is_held)
            && action.needs.knows.iter().all(|id| knows(fight, who, *id))
            && actions.iter().all(|own| own.id != action.id)
    };
    let usable: Vec<_> = shelved(fight.defs, &is_usable).cloned().collect();
    actions.extend(usable);
    actions
}

/// The action that `id` means to this creature, whether or not it can use it.
pub fn find(fight: &Fight, who: Entity, id: Id) -> Option<Arc<ActionDef>> {
    let arms = fight.arms(who);
    // The attacks of what it holds are built when they are asked for.
    let is_held = [QUICK_ATTACK, OFFHAND_ATTACK].contains(&id) || arms.weapon.as_ref().is_some_and(|own| own.id == id);
    let own = match is_held {
        true => arms.own_actions().find(|action| action.id == id),
        false => arms.actions.iter().find(|action| action.id == id).cloned(),
    };
    own.or_else(|| fight.defs.get(|all| &all.actions, id).cloned())
}

/// The attacks that it can make in melee. A player with none strikes unarmed.
pub fn melee_attacks(fight: &Fight, who: Entity) -> Vec<Arc<ActionDef>> {
    let mut attacks: Vec<_> = fight.arms(who).own_actions().filter(|action| action.melee_reach().is_some()).collect();
    attacks.extend(unarmed_strike(fight).filter(|_| attacks.is_empty() && fight.identity(who).is_player()));
    attacks.extend(sidearms(fight, who).filter(|action| action.melee_reach().is_some()).cloned());
    attacks
}

/// The actions that it knows which are a plain attack with a weapon, and need and cost nothing more.
pub fn sidearms<'a>(fight: &Fight<'a>, who: Entity) -> impl Iterator<Item = &'a Arc<ActionDef>> + use<'a> {
    let defs = fight.defs;
    let known = fight.knowledge(who).knows.iter().filter_map(move |id| defs.get(|all| &all.actions, *id));
    known.filter(|action| is_a_sidearm(action))
}

fn is_a_sidearm(action: &ActionDef) -> bool {
    action.takes == Some(Activation::Action)
        && action.attack.is_some()
        && action.hit_tags().has(Tags::WEAPON)
        && (&action.spell, &action.uses, action.recharge) == (&None, &None, None)
        && action.cost.is_empty()
        && action.needs == Needs { knowledge: action.needs.knowledge, ..default() }
}

pub fn unarmed_strike(fight: &Fight) -> Option<Arc<ActionDef>> {
    fight.defs.get(|all| &all.weapons, known!("unarmed_strike")).map(|weapon| Arc::new(weapon_attack(weapon)))
}
