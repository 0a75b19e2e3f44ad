use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    data::schema::{Expertise, Targeting},
    units::{Ratio, Ticks, keywords},
};

keywords! {
    /// Who decides whether a reaction is taken.
    ReactionRule "reaction rule" { Manual = "manual", Ask = "ask", Auto = "auto" }
}

keywords! {
    Preset "preset" { Default = "default", Srd2014 = "srd2014", Srd2024 = "srd2024" }
}
keywords! { InitiativeRule "initiative rule" { Once = "once", EachRound = "each_round" } }
keywords! {
    Ties "tie rule" { Bonus = "bonus", Dex = "dex", Rolloff = "rolloff", Manual = "manual" }
}
keywords! {
    MassiveDamage "massive damage rule" {
        Off = "off", Overflow = "overflow", SingleHit = "single_hit", ConSave = "con_save",
    }
}
keywords! {
    ResistAndVulnerable "rule" { Resist = "resist", Both = "both" }
}
keywords! {
    StaminaCost "stamina rule" { Remaining = "remaining", Prevented = "prevented" }
}
keywords! {
    PlayerDice "dice rule" { Auto = "auto", Ask = "ask" }
}
keywords! {
    /// What players learn of a visible NPC's health.
    NpcHealth "health display" { Words = "words", Numbers = "numbers", Nothing = "nothing" }
}

/// An arena's optional rules: the `rules.` fields.
#[derive(Component, Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rules {
    pub preset: Preset,
    pub ties: Ties,
    pub initiative: InitiativeRule,
    pub massive_damage: MassiveDamage,
    pub resist_and_vulnerable: ResistAndVulnerable,
    pub friendly_fire: bool,
    pub damage_scale: Ratio,
    pub stamina_cost: StaminaCost,
    pub general_cooldown: Ticks,
    #[serde(default, skip_serializing_if = "crate::data::schema::is_default")]
    pub input_buffer: Ticks,
    pub player_dice: PlayerDice,
    pub map: bool,
    pub auto_place: bool,
    pub targeting: Targeting,
    pub npc_health: NpcHealth,
    pub reveal_on_turn: bool,
    pub reactions: ReactionRule,
    pub distance: Distance,
    pub creature_cover: bool,
    pub flanking: bool,
    /// The players' view holds only what the party sees.
    pub fog: bool,
    /// In real time, bodies push each other apart.
    pub collision: bool,
    #[serde(skip_serializing_if = "crate::data::schema::is_default")]
    pub skill: Expertise,
    /// In real time, how many on autopilot may be attacking one target at once; 0 is any number.
    #[serde(skip_serializing_if = "crate::data::schema::is_default")]
    pub max_attackers: u32,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            preset: Preset::Default,
            ties: Ties::Bonus,
            initiative: InitiativeRule::Once,
            input_buffer: Ticks::ZERO,
            massive_damage: MassiveDamage::Off,
            resist_and_vulnerable: ResistAndVulnerable::Resist,
            friendly_fire: true,
            damage_scale: Ratio::ONE,
            stamina_cost: StaminaCost::Remaining,
            general_cooldown: Ticks(30),
            player_dice: PlayerDice::Auto,
            map: true,
            auto_place: false,
            targeting: Targeting::Nearest,
            npc_health: NpcHealth::Words,
            reveal_on_turn: false,
            reactions: ReactionRule::Manual,
            distance: Distance::Straight,
            creature_cover: false,
            flanking: false,
            fog: false,
            collision: true,
            skill: Expertise::Typical,
            max_attackers: 0,
        }
    }
}

keywords! {
    /// How far apart two creatures are.
    Distance "distance rule" { Straight = "straight", Grid = "grid", Alternating = "alternating" }
}

impl Rules {
    /// Whether creatures stand on squares, and distance is counted in them.
    pub fn has_grid(&self) -> bool {
        self.map && self.distance != Distance::Straight
    }

    /// Sets the rules that a preset stands for, and leaves the rest.
    pub fn adopt(&mut self, preset: Preset) {
        self.preset = preset;
        (self.massive_damage, self.resist_and_vulnerable) = match preset {
            Preset::Default => (MassiveDamage::Off, ResistAndVulnerable::Resist),
            Preset::Srd2014 | Preset::Srd2024 => (MassiveDamage::Overflow, ResistAndVulnerable::Both),
        };
    }

    /// Takes the rules that belong to a table, and keeps those that belong to an encounter and its map.
    pub fn adopt_table(&mut self, table: &Self) {
        let Self { preset, ties, initiative, massive_damage, resist_and_vulnerable, player_dice, .. } = *table;
        let Self { npc_health, reveal_on_turn, reactions, creature_cover, flanking, map, .. } = *table;
        *self = Self {
            preset,
            ties,
            initiative,
            massive_damage,
            resist_and_vulnerable,
            player_dice,
            npc_health,
            reveal_on_turn,
            reactions,
            creature_cover,
            flanking,
            // A table that plays with no map still uses the grid of an encounter that has one.
            map: self.has_grid() || (map && self.map),
            ..self.clone()
        };
    }

    pub fn is_2024(&self) -> bool {
        self.preset == Preset::Srd2024
    }
}
