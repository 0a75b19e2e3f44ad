//! What can be answered just now: offers, a real hit's damage, and readied actions.

use super::{Viewer, describe_action, words::OpenOffer};
use crate::{
    data::schema::DamageDice,
    rules::{
        access::{Fight, ask},
        actions,
        agenda::{Agenda, Waiting},
        reactions, repertoire,
    },
    units::{CreatureId, Id},
};

#[derive(Debug, Default)]
pub struct Answers {
    pub offers: Vec<OfferLine>,
    /// The attacker's name, and the dice to throw.
    pub damage: Option<(String, Vec<DamageDice>)>,
    pub readied: Vec<Held>,
}

#[derive(Debug)]
pub struct OfferLine {
    pub offer: OpenOffer,
    /// What it would do.
    pub detail: String,
    /// The levels of the slots that could pay for it, past the lowest.
    pub higher_slots: Vec<u32>,
}

impl OfferLine {
    fn of(fight: &Fight, offer: OpenOffer) -> Option<Self> {
        let who = fight.entity(offer.who)?;
        let action = fight.effective(who).reactions.iter().find(|action| action.id == offer.action)?;
        let lowest = actions::slot_for(fight, who, action, None).ok().flatten().unwrap_or(u32::MAX);
        let slots = (1..).zip(&fight.reserves(who).slots).filter(|(level, stock)| *level > lowest && stock.left > 0);
        Some(Self {
            offer,
            detail: if action.text.is_empty() { describe_action(action) } else { action.text.clone() },
            higher_slots: slots.map(|(level, _)| level).collect(),
        })
    }
}

/// A readied action that can be released.
#[derive(Debug)]
pub struct Held {
    pub who: CreatureId,
    pub name: String,
    pub action: Id,
    pub title: String,
    pub when: String,
}

impl Answers {
    /// As the game master sees it.
    pub fn of(viewer: Viewer) -> Self {
        ask(viewer.world, viewer.arena, |fight| {
            let damage = match &viewer.of_arena::<Agenda>().waiting {
                Some(Waiting::Damage(id, parts)) => Some((fight.name(fight.anyone(*id)).to_string(), parts.clone())),
                _ => None,
            };
            Self {
                offers: OpenOffer::all(viewer).into_iter().filter_map(|offer| OfferLine::of(fight, offer)).collect(),
                damage,
                readied: held(fight),
            }
        })
    }

    /// All that a user may have written, but for the names of creatures.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        let offers = self.offers.iter().flat_map(|line| [&line.offer.cause, &line.offer.title, &line.detail]);
        offers.chain(self.readied.iter().flat_map(|held| [&held.title, &held.when])).map(String::as_str)
    }

    /// The offer that one key takes: the first that is not known to be useless.
    pub fn first(&self) -> Option<&OpenOffer> {
        let mut offers = self.offers.iter().map(|line| &line.offer);
        offers.clone().find(|offer| offer.helps != Some(false)).or_else(|| offers.next())
    }
}

fn held(fight: &Fight) -> Vec<Held> {
    let held = |who| {
        let readied = reactions::readied(fight, who)?;
        let can_react = fight.can_act(who) && reactions::hindrance(fight, who).is_none();
        let action = repertoire::find(fight, who, readied.action).filter(|_| can_react)?;
        Some(Held {
            who: fight.id(who),
            name: fight.name(who).to_string(),
            action: action.id,
            title: action.title(),
            when: readied.when.clone(),
        })
    };
    fight.roster.entities().filter_map(held).collect()
}
