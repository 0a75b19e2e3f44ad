//! One creature as the game master sees it, as plain values.

use std::sync::Arc;

use bevy::prelude::*;

use super::{
    chip::{Chip, ChipKind, Meaning},
    describe::{explain_action, percent},
    explained::Explained,
    table::Gauge,
    words::{dose_name, time_left},
};
use crate::{
    ai::is_harmful,
    data::schema::{
        Ability, ActionDef, Against, AttackRoll, Detail, FeatureDef, Formula, Kind, Node, Outcome, Resistance, Stat,
    },
    rules::{
        access::{Fight, ask},
        creature::{
            ActiveEffect, Activity, Armor, Block, Defense, Identity, POOLS, Reflection, Resistances, Stats, read,
        },
        modifiers::Scope,
        repertoire,
        values::TurnEdge,
    },
    units::{Chance, CreatureId, Id, Ticks},
};

#[derive(Debug)]
pub struct Sheet {
    pub id: CreatureId,
    pub name: String,
    /// `Small humanoid · foes · 30 ft`.
    pub summary: String,
    pub speed: Explained,
    pub abilities: [i32; 6],
    pub saves: [i32; 6],
    pub stamina: Option<Gauge>,
    pub mana: Option<Gauge>,
    pub defences: Vec<Chip>,
    pub items: Vec<Chip>,
    pub actions: Vec<ActionLine>,
    pub effects: Vec<EffectLine>,
    pub traits: Vec<Arc<FeatureDef>>,
    pub notes: String,
    /// It is up, and in the middle of nothing.
    pub is_free: bool,
}

#[derive(Debug)]
pub struct ActionLine {
    pub def: Arc<ActionDef>,
    /// `+4 · 1d6+2 slashing`.
    pub detail: String,
    /// What is left of its own cooldown.
    pub cooldown: Ticks,
    pub is_affordable: bool,
    /// Something on its user, such as silence, forbids it.
    pub is_inhibited: bool,
    /// It is meant for a foe.
    pub is_harmful: bool,
}

#[derive(Debug)]
pub struct EffectLine {
    pub id: Id,
    pub name: String,
    /// `until the end of Alice's next turn`.
    pub detail: String,
    pub text: String,
}

impl ActionLine {
    /// It takes a target other than its user.
    pub fn is_aimed(&self) -> bool {
        self.def.farthest().is_some() || !self.def.sequence.is_empty() || !self.def.is_playable()
    }
}

/// Reads one creature.
struct Reader<'w> {
    world: &'w World,
    fight: &'w Fight<'w>,
    who: Entity,
    stats: &'w Stats,
    scope: Scope<'w>,
}

impl Sheet {
    pub fn of(world: &World, arena: Entity, who: Entity) -> Self {
        ask(world, arena, |fight| Self::gather(world, fight, who))
    }

    /// The same, with what anyone can do after its own actions.
    pub fn with_common_actions(world: &World, arena: Entity, who: Entity) -> Self {
        ask(world, arena, |fight| {
            let mut sheet = Self::gather(world, fight, who);
            let reader = Reader { world, fight, who, stats: fight.stats(who), scope: Scope::of(fight, who) };
            let is_common =
                |action: &ActionDef| action.is_common() && sheet.actions.iter().all(|own| own.def.id != action.id);
            let common: Vec<_> =
                repertoire::shelved(fight.defs, is_common).map(|action| reader.action(action.clone())).collect();
            sheet.actions.extend(common);
            sheet
        })
    }

    fn gather(world: &World, fight: &Fight, who: Entity) -> Self {
        let reader = Reader { world, fight, who, stats: fight.stats(who), scope: Scope::of(fight, who) };
        let (arms, pools, inventory) = (fight.arms(who), fight.pools(who), fight.inventory(who));
        // A library action that needs nothing is open to everyone, and says nothing of this creature.
        let is_its_own = |action: &Arc<ActionDef>| {
            let needs_a_thing = !action.needs.items.is_empty() || action.cost.keys().any(|what| !POOLS.contains(what));
            needs_a_thing
                || action.needs_knowledge()
                || !action.needs.knows.is_empty()
                || repertoire::knows(fight, who, action.id)
                || arms.own_actions().any(|own| own.id == action.id)
        };
        Self {
            id: fight.id(who),
            name: fight.name(who).to_string(),
            speed: Explained::speed(fight, who),
            summary: reader.summary(),
            abilities: std::array::from_fn(|index| reader.scope.score(Ability::ALL[index])),
            saves: std::array::from_fn(|index| reader.scope.save_bonus(Ability::ALL[index])),
            stamina: Gauge::of_pool(pools.stamina),
            mana: Gauge::of_pool(pools.mana),
            defences: reader.defences(),
            items: inventory
                .items
                .iter()
                .map(|(item, count)| {
                    Chip::new(
                        ChipKind::Note,
                        format!("{} ×{count}", item.title()),
                        "Actions may need it, or use it up.",
                    )
                })
                .collect(),
            actions: repertoire::all_of(fight, who)
                .into_iter()
                .filter(is_its_own)
                .map(|action| reader.action(action))
                .collect(),
            effects: fight.status(who).effects.iter().map(|effect| reader.effect(effect)).collect(),
            traits: reader.feats().chain(arms.traits.iter().cloned()).collect(),
            notes: read::<Identity>(world, who).notes.clone(),
            is_free: fight.can_act(who) && !read::<Activity>(world, who).is_busy(),
        }
    }

    /// All that a user may have written.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let actions = self.actions.iter().flat_map(|action| [&action.def.name, &action.def.text, &action.detail]);
        let traits = self.traits.iter().flat_map(|feature| [&feature.name, &feature.text]);
        actions
            .chain(traits)
            .chain(self.defences.iter().chain(&self.items).map(|chip| &chip.text))
            .chain([&self.summary, &self.notes])
            .map(String::as_str)
    }
}

impl Reader<'_> {
    fn read<T: crate::rules::creature::Blank>(&self) -> &T {
        read(self.world, self.who)
    }

    /// Its features from the library, but for those that a trait of its own stands for.
    fn feats(&self) -> impl Iterator<Item = Arc<FeatureDef>> {
        let own = &self.read::<crate::rules::creature::Arms>().traits;
        let unlisted = self.stats.feats.iter().filter(|id| own.iter().all(|listed| Id::new(&listed.name) != **id));
        let known = unlisted.filter_map(|id| self.fight.defs.get(|all| &all.features, *id));
        known.map(|feat| {
            let name = if feat.name.is_empty() { feat.id.title() } else { feat.name.clone() };
            Arc::new(FeatureDef { name, text: feat.text.clone(), like: Some(feat.id), ..default() })
        })
    }

    fn summary(&self) -> String {
        let identity = self.read::<Identity>();
        if matches!(identity.kind, Kind::Lair | Kind::Thing) {
            return Id::new(identity.kind.word()).title();
        }
        let usual = if identity.is_player() { "player" } else { "creature" };
        let what = identity.class.or(identity.creature_type).map_or(usual, Id::as_str).replace('_', " ");
        let rank = identity.cr.map(|cr| format!("CR {cr}")).or(self.stats.level.map(|level| format!("level {level}")));
        let speed = self.scope.speed();
        let first = format!("{} {what}", Id::new(identity.size.word()).title());
        [Some(first), rank, Some(identity.side().to_string()), Some(format!("{speed} ft"))]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" · ")
    }

    fn defences(&self) -> Vec<Chip> {
        let chip = |text: String, meaning| Chip::new(ChipKind::Effect, text, meaning);
        let mut all = Vec::new();
        let entries = self.read::<Resistances>().entries.iter().map(|((name, against), how)| (*name, *against, *how));
        let lent = self.scope.applying(Stat::DamageTaken);
        let granted =
            lent.iter().flat_map(|applied| applied.resistances()).map(|(name, how)| (name, Against::All, how));
        for (name, against, how) in entries.chain(granted) {
            let name = if against == Against::All { name.words() } else { format!("{against} {}", name.words()) };
            all.push(match how {
                Resistance::Normal => continue,
                Resistance::Resistant => chip(format!("Resists {name}"), "Takes half of that damage, rounded down."),
                Resistance::Vulnerable => chip(format!("Vulnerable to {name}"), "Takes twice that damage."),
                Resistance::Both => {
                    chip(format!("Resists and is vulnerable to {name}"), "That damage is halved, and then doubled.")
                }
                Resistance::Immune => chip(format!("Immune to {name}"), "Takes none of that damage."),
                Resistance::Times(times) => {
                    chip(format!("Takes {name} ×{times}"), "That damage is multiplied. Below 0, it heals.")
                }
            });
        }
        all.extend(
            self.stats
                .immune
                .iter()
                .map(|name| chip(format!("Never {}", name.words()), "Immune to this condition or effect.")),
        );
        let (block, armor) = (self.read::<Block>(), self.read::<Armor>());
        for (chance, layer, rest, meaning) in [
            (self.stats.dodge, "Dodge", String::new(), "The chance that an action misses it."),
            (
                block.guard.chance,
                "Block",
                format!(" over {}°", block.angle),
                "The chance to block a hit from in front.",
            ),
            (self.read::<Defense>().0.chance, "Defense", String::new(), "The chance to soften a hit from any side."),
            (armor.reduction, "Armor", String::new(), "The share of each hit that its armor takes."),
        ] {
            all.extend((chance != Chance::NEVER).then(|| chip(format!("{layer} {}{rest}", percent(chance)), meaning)));
        }
        all.extend(
            (armor.flat != 0).then(|| chip(format!("Armor {} a hit", armor.flat), "This much comes off each hit.")),
        );
        all.extend(self.read::<Reflection>().shares.iter().map(|(name, share)| {
            chip(format!("Reflects {} of {name}", percent(*share)), "That share goes back to whoever dealt it.")
        }));
        all
    }

    /// The action with this creature's own bonus, modifier and DC written in.
    fn resolved(&self, def: &ActionDef) -> ActionDef {
        // Anything else may depend on the target or on the event.
        let resolve = |formula: &mut Formula| {
            if formula
                .plus
                .as_ref()
                .is_some_and(|plus| matches!(plus.node(), Node::Detail(Detail::Mod | Detail::Level)))
            {
                *formula = Scope { attack: def.attack, ..self.scope }.dice(formula).into();
            }
        };
        let attack = self.scope.bonus_to_hit(def).map(AttackRoll::Bonus);
        let mut own = ActionDef { attack, ..def.clone() };
        if let Some(cantrip) = def.spell.as_ref().filter(|spell| spell.level == 0) {
            let more = self.stats.cantrip_tier(self.read()) - 1;
            if cantrip.upcast_strikes > 0 {
                own.strikes =
                    Some(def.strikes.unwrap_or(1).saturating_add(cantrip.upcast_strikes.saturating_mul(more)));
            } else if let Some(dice) = Outcome::first_amount(&mut own.does) {
                *dice = dice.clone().plus_dice(&dice.clone().plus(-dice.modifier()), more);
            }
        }
        for outcome in &mut own.does {
            match outcome {
                Outcome::Damage(parts) => parts.iter_mut().for_each(|part| resolve(&mut part.amount)),
                Outcome::Heal(formula) | Outcome::TempHp(formula) => resolve(formula),
                Outcome::Save(save) => save.dc = save.dc.take().or_else(|| Some(self.scope.spell_dc().into())),
                _ => {}
            }
        }
        own
    }

    fn action(&self, def: Arc<ActionDef>) -> ActionLine {
        let defs = self.fight.defs;
        let mut words = vec![explain_action(&self.resolved(&def), self.fight.defs)];
        let times =
            [("wind-up", def.prepare), ("live", def.active), ("recovery", def.recovery), ("cooldown", def.cooldown)];
        let times = times.into_iter().filter(|(_, time)| self.fight.clock.is_realtime() && !time.is_zero());
        words.extend(times.map(|(what, time)| format!("{what} {time}")));
        words.retain(|part| !part.is_empty());
        words.extend(def.cost.iter().map(|(what, cost)| format!("{cost} {what}")));

        let is_boon = |effect: Id| defs.get(|all| &all.effects, effect).is_some_and(|effect| !is_harmful(defs, effect));
        let helps = def.does.iter().all(|outcome| match outcome {
            Outcome::Effect(effect) => is_boon(*effect),
            Outcome::Apply(application) => is_boon(application.effect),
            other => matches!(
                other,
                Outcome::Heal(_)
                    | Outcome::TempHp(_)
                    | Outcome::Cure(_)
                    | Outcome::Give(..)
                    | Outcome::Teach(_)
                    | Outcome::Stabilize
            ),
        });
        ActionLine {
            detail: words.join(" · "),
            cooldown: self.read::<Activity>().cooldowns.get(&def.timer()).copied().unwrap_or_default(),
            is_affordable: def.cost.iter().all(|(what, cost)| self.fight.holding(self.who, *what) >= *cost),
            is_inhibited: crate::rules::actions::inhibition(self.fight, self.who, &def).is_some(),
            is_harmful: def.does.is_empty() || !helps,
            def,
        }
    }

    fn effect(&self, effect: &ActiveEffect) -> EffectLine {
        let name = |id| self.fight.entity(id).map_or("someone".into(), |who| self.fight.name(who).to_string());
        let realtime = self.fight.clock.is_realtime();
        let terms = [
            effect.remaining.map(|left| format!("{} left", time_left(left, realtime))),
            effect.until.map(|until| {
                let which = if until.begun && until.edge == TurnEdge::End { "" } else { "next " };
                format!("until the {} of {}'s {which}turn", until.edge, name(until.who))
            }),
            effect.during.map(|cause| format!("while {}", cause.title())),
            effect.save_ends.map(|(ability, dc)| format!("a DC {dc} {} save ends it", ability.label())),
            effect.concentration.map(|id| format!("while {} concentrates", name(id))),
            effect.charges.map(|charges| super::words::count(charges, "charge")),
        ];
        let detail = terms.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let text = Meaning::Effect(effect.def.clone()).to_string();
        EffectLine { id: effect.def.id, name: dose_name(effect), detail, text }
    }
}
