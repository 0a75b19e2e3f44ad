//! The creatures of a fight in groups of their own kind, which are changed and counted together.

use super::Axis;
use bevy::prelude::Entity;

use super::sweep::variation;
use crate::{
    rules::{
        access::ask,
        creature::{CreatureName, Identity, read},
    },
    session::{Path, Refusal, Request, Session},
    units::{CreatureId, Id},
};

/// Those of one side who differ only in their number: `Orc #1` and `Orc #2`.
pub struct Kin {
    pub name: String,
    pub side: Id,
    pub members: Vec<(CreatureId, Entity)>,
}

impl Kin {
    /// Every kind of fighter that is not dead, in the order of the roster.
    pub fn all(session: &Session) -> Vec<Self> {
        let (world, mut all) = (session.world(), Vec::<Self>::new());
        let fighters: Vec<_> = ask(world, session.arena(), |fight| {
            let is_idle = fight.order.seats.is_empty();
            let fights =
                |who: Entity| fight.health(who).is_some() && !fight.is_dead(who) && (is_idle || fight.is_fighter(who));
            fight.roster.members().iter().copied().filter(|(_, who)| fights(*who)).collect()
        });
        for (id, who) in fighters {
            let (name, side) = (read::<CreatureName>(world, who).base.to_string(), read::<Identity>(world, who).side());
            match all.iter_mut().find(|kin| kin.name == name && kin.side == side) {
                Some(kin) => kin.members.push((id, who)),
                None => all.push(Self { name, side, members: vec![(id, who)] }),
            }
        }
        all
    }

    pub fn ids(&self) -> Vec<CreatureId> {
        self.members.iter().map(|(id, _)| *id).collect()
    }

    pub fn first(&self) -> Entity {
        self.members[0].1
    }

    /// The request that sets one field of them all. Whoever is full stays full when its maximum changes.
    pub fn set(&self, session: &Session, field: &str, value: String) -> Result<Request, Refusal> {
        let axis = Axis { label: field.into(), path: Path::Creatures(self.ids(), field.into()), values: Vec::new() };
        variation(session, &[axis], &[value])
    }
}
