//! Which actions a creature has.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    data::{
        lookup::Lookup,
        schema::{ActionDef, Activation, Addend, Application, AttackRoll, DamageDice, Formula, Outcome, WeaponDef},
    },
    dice::Dice,
    rules::{Arms, Board, Inventory, Knowledge, MANA, STAMINA, Tags, flags},
    units::{Feet, Id},
};

fn attack(id: Id, name: &str, ranged: bool, roll: AttackRoll, damage: DamageDice) -> ActionDef {
    ActionDef {
        id,
        name: name.to_owned(),
        tags: vec![Id::known("weapon"), Id::known(if ranged { "ranged" } else { "melee" })],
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
    let amount = Formula { dice: weapon.damage.clone(), plus: Some(Addend::Modifier) };
    let action =
        attack(weapon.id, &weapon.name, weapon.ranged, roll, DamageDice { amount, damage_type: weapon.damage_type });
    let tags = action.tags.iter().copied().chain(weapon.thrown.then_some(Id::known("ranged"))).collect();
    ActionDef { range: weapon.range.or(action.range), long_range: weapon.long_range, tags, ..action }
}

impl ActionDef {
    /// Its tags, with those that a spell implies.
    pub fn hit_tags(&self) -> Tags {
        let tags = Tags::of(&self.tags) | Tags::SPELL.when(self.spell.is_some());
        tags | Tags::MAGICAL.when(tags.has(Tags::SPELL))
    }

    pub fn needs_knowledge(&self) -> bool {
        self.needs.knowledge || self.hit_tags().has(Tags::SPELL)
    }
}

impl Arms {
    /// Its weapon, its quick attack, and then the actions of its stat block.
    pub fn own_actions(&self) -> impl Iterator<Item = Arc<ActionDef>> {
        let quick = (self.attack_bonus.is_some() || self.attack_damage.is_some()).then(|| {
            let amount = self.attack_damage.clone().unwrap_or(Dice::flat(1)).into();
            let damage = DamageDice { amount, damage_type: self.attack_type };
            attack(Id::known("attack"), "Attack", false, AttackRoll::Bonus(self.attack_bonus.unwrap_or(0)), damage)
        });
        let held = self.weapon.as_deref().map(weapon_attack);
        held.into_iter().chain(quick).map(Arc::new).chain(self.actions.iter().cloned())
    }

    pub fn can_grapple(&self) -> bool {
        let grapples = |outcome: &Outcome| match outcome {
            Outcome::Effect(effect) | Outcome::Apply(Application { effect, .. }) => *effect == flags::GRAPPLED,
            _ => false,
        };
        self.actions.iter().any(|action| action.any_outcome(grapples))
    }

    /// The attack that it makes when none is named.
    pub fn usual_attack(&self) -> Option<Arc<ActionDef>> {
        self.own_actions().find(|action| action.attack.is_some() && action.activation() == Activation::Action)
    }

    /// Its own actions, then those of the library that it has the knowledge and the things for.
    pub fn repertoire(&self, knowledge: &Knowledge, inventory: &Inventory, defs: Lookup) -> Vec<Arc<ActionDef>> {
        let mut actions: Vec<_> = self.own_actions().collect();
        let own = actions.len();
        let is_held = |item: &Id| [STAMINA, MANA].contains(item) || inventory.count(*item) > 0;
        for (depth, layer) in defs.layers().enumerate() {
            let usable = layer.actions.values().filter(|action| {
                action.needs.items.iter().chain(action.cost.keys()).all(is_held)
                    && action.needs.knows.iter().all(|id| knowledge.has(*id))
                    && (!action.needs_knowledge() || knowledge.has(action.id))
                    && !defs.layers().take(depth).any(|above| above.actions.contains_key(&action.id))
            });
            let usable: Vec<_> =
                usable.filter(|action| actions[..own].iter().all(|held| held.id != action.id)).cloned().collect();
            actions.extend(usable);
        }
        actions
    }
}

impl Board<'_, '_, '_> {
    pub fn repertoire(&self, who: Entity) -> Vec<Arc<ActionDef>> {
        self.arms(who).repertoire(self.knowledge(who), self.inventory(who), self.defs)
    }

    /// The action that `id` means to this creature, whether or not it can use it.
    pub fn find_action(&self, who: Entity, id: Id) -> Option<Arc<ActionDef>> {
        let own = self.arms(who).own_actions().find(|action| action.id == id);
        own.or_else(|| self.defs.get(|all| &all.actions, id).cloned())
    }
}
