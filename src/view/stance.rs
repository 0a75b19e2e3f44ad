//! What a fighter is in the middle of, in real time.

use std::sync::Arc;

use bevy::prelude::*;

use super::table::Gauge;
use crate::{
    data::schema::{ActionDef, EVERY_ACTION, Stretch},
    rules::{access::Fight, values::Order},
    units::{Id, Point, Ticks},
};

/// With more fighters than this, nobody's stance is worked out.
pub const MOST_STANCES: usize = 400;

#[derive(Clone, Debug, Default)]
pub struct Stance {
    pub deed: Option<Underway>,
    /// When it can next begin something.
    pub free_at: Ticks,
    /// An effect forbids it every action: it is staggered, or exposed.
    pub is_helpless: bool,
    /// A share of its maximum.
    pub poise: Option<f32>,
}

/// An action from its start to the end of its recovery.
#[derive(Clone, Debug)]
pub struct Underway {
    pub action: Arc<ActionDef>,
    pub stretch: Stretch,
    pub began: Ticks,
    pub launch: Ticks,
    /// Where its area will land.
    pub aim: Option<Point>,
}

impl Stance {
    pub fn of(fight: &Fight, who: Entity) -> Self {
        let (now, activity) = (fight.clock.time, fight.activity(who));
        let aim = |order: &Order| order.at.or_else(|| Some(fight.spot(fight.entity(*order.targets.first()?)?)));
        let deed = match (activity.preparing.as_deref(), activity.stroke.as_deref()) {
            (Some(own), _) => {
                let launch = now + own.remaining;
                Some(Underway {
                    action: own.action.clone(),
                    stretch: Stretch::WindUp,
                    began: launch - own.total,
                    launch,
                    aim: aim(&own.order),
                })
            }
            (None, Some(own)) => own.stretch().map(|stretch| {
                let launch = now - own.elapsed;
                Underway { action: own.action.clone(), stretch, began: launch - own.action.prepare, launch, aim: None }
            }),
            (None, None) => None,
        };
        let forbids_all = |flag: &Id| {
            fight.defs.get(|all| &all.flags, *flag).is_some_and(|rules| rules.forbids.contains(&EVERY_ACTION))
        };
        let held = fight.status(who).effects.iter().filter(|dose| dose.def.flags.iter().any(forbids_all));
        let held_until = held.map(|dose| now + dose.remaining.unwrap_or_default()).max();
        let own_end = deed.as_ref().map(|deed| deed.launch + deed.action.busy_after_launch());
        let ends = [held_until, own_end, Some(now + activity.recovery.max(activity.general_cooldown))];
        let poise = Gauge::of_pool(fight.pools(who).poise).map(Gauge::share);
        Self {
            deed,
            free_at: ends.into_iter().flatten().max().unwrap_or(now),
            is_helpless: held_until.is_some(),
            poise,
        }
    }
}
