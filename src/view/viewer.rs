//! The one place that decides what an audience may know.

use bevy::prelude::*;

use crate::{
    rules::{
        arena::{NpcHealth, Rules, TurnOrder},
        creature::{CreatureName, Health, Identity, Roster, Secrecy, Sighted, read},
        journal::{Audience, Who},
    },
    units::{CreatureId, fold},
};

/// Health as the players hear of it, from the worst up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vigour {
    Down,
    BadlyBloodied,
    Bloodied,
    Hurt,
    Healthy,
}

impl Vigour {
    fn of(health: Health) -> Self {
        match (health.current(), health.max()) {
            (0, _) => Self::Down,
            (current, max) if current == max => Self::Healthy,
            (current, max) if current * 2 > max => Self::Hurt,
            (current, max) if current * 4 > max => Self::Bloodied,
            _ => Self::BadlyBloodied,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Down => "Down",
            Self::BadlyBloodied => "Badly Bloodied",
            Self::Bloodied => "Bloodied",
            Self::Hurt => "Hurt",
            Self::Healthy => "Healthy",
        }
    }

    /// How full a ring stands for it.
    pub fn share(self) -> f32 {
        f32::from(self as u8) / f32::from(Self::Healthy as u8)
    }
}

#[derive(Clone, Copy)]
pub struct Viewer<'w> {
    pub world: &'w World,
    pub arena: Entity,
    pub audience: Audience,
}

impl<'w> Viewer<'w> {
    pub fn is_gm(&self) -> bool {
        self.audience == Audience::Gm
    }

    pub fn of_arena<T: crate::rules::creature::Blank>(&self) -> &'w T {
        read(self.world, self.arena)
    }

    pub fn entity(&self, id: CreatureId) -> Option<Entity> {
        self.of_arena::<Roster>().entity(id)
    }

    /// A creature as it is now.
    pub fn who(&self, creature: Entity) -> Who {
        let world = self.world;
        Who::of((read(world, creature), read(world, creature), read(world, creature), read(world, creature)))
    }

    /// What was secret at the time stays so, and so does the past of what is secret now.
    pub fn secrecy(&self, who: &Who) -> Secrecy {
        if self.is_gm() {
            return Secrecy::Visible;
        }
        let now = self.entity(who.id);
        let is_unknown = now.is_some_and(|now| read::<Identity>(self.world, now).sighted == Sighted::Never);
        if is_unknown || matches!(who.sighted, Sighted::Never | Sighted::Before) {
            return Secrecy::Unseen;
        }
        now.map_or(who.secrecy, |now| who.secrecy.max(*read(self.world, now)))
    }

    /// Its name in the turn order, where one that has gone out of sight stays.
    pub fn row_name(&self, who: &Who) -> Option<String> {
        if who.sighted == Sighted::Before {
            self.name(&Who { sighted: Sighted::Now, ..who.clone() })
        } else {
            self.name(who)
        }
    }

    pub fn sees(&self, who: &Who) -> bool {
        self.secrecy(who) == Secrecy::Visible
    }

    /// `???` for the hidden, and nothing for the unseen.
    pub fn name(&self, who: &Who) -> Option<String> {
        match self.secrecy(who) {
            Secrecy::Visible => Some(self.open_name(who).to_string()),
            Secrecy::Hidden => Some("???".into()),
            Secrecy::Unseen => None,
        }
    }

    /// The name of one that is seen. The players number only those that they know of, or a gap would betray a twin.
    pub fn open_name(&self, who: &Who) -> CreatureName {
        /// In a larger crowd nobody notices a gap, and looking for one would be felt.
        const COUNTED: u32 = 100;
        let Some(own) = who.name.number.filter(|own| !self.is_gm() && *own <= COUNTED) else { return who.name.clone() };
        let (mut before, mut is_alone, mut has_secret_twin) = (0, true, false);
        for (_, number, id) in self.of_arena::<Roster>().numbered(&fold(&who.name.base), 0, COUNTED) {
            let Some(twin) = self.entity(*id).filter(|_| *id != who.id) else { continue };
            let is_secret = *read::<Secrecy>(self.world, twin) != Secrecy::Visible
                || read::<Identity>(self.world, twin).sighted == Sighted::Never;
            (is_alone, has_secret_twin) = (is_alone && is_secret, has_secret_twin || is_secret);
            before += u32::from(is_secret && *number < own);
        }
        let number = Some(own.saturating_sub(before)).filter(|number| !(is_alone && has_secret_twin && *number == 1));
        CreatureName { base: who.name.base.clone(), number }
    }

    /// Whether its bonuses, dice and resources may be shown.
    pub fn knows_statistics(&self, who: &Who) -> bool {
        self.is_gm() || (who.player && self.sees(who))
    }

    /// Those sources of modifiers that may be named. Any of them could be a secret creature's aura, so players get none.
    pub fn told<'a, T>(&self, sources: &'a [T]) -> &'a [T] {
        if self.is_gm() { sources } else { &[] }
    }

    pub fn knows_hp(&self, who: &Who) -> bool {
        self.knows_statistics(who) || (self.sees(who) && self.of_arena::<Rules>().npc_health == NpcHealth::Numbers)
    }

    pub fn word_for(&self, who: &Who, health: Health) -> Option<&'static str> {
        self.vigour_of(who, health).map(Vigour::word)
    }

    /// Its health, where the players get a word instead of numbers.
    pub fn vigour_of(&self, who: &Who, health: Health) -> Option<Vigour> {
        (self.sees(who) && self.of_arena::<Rules>().npc_health == NpcHealth::Words).then(|| Vigour::of(health))
    }

    /// The round, and who has the marker. During an unseen creature's turn the players' marker stays where it was.
    pub fn marker(&self) -> (u32, Option<CreatureId>) {
        let order = self.of_arena::<TurnOrder>();
        let has_row =
            |id: &CreatureId| self.entity(*id).is_some_and(|creature| self.row_name(&self.who(creature)).is_some());
        match order.turn {
            Some(holder) if !has_row(&holder) => (order.last_seen.0.max(1), order.last_seen.1.filter(has_row)),
            holder => (order.round, holder),
        }
    }
}
