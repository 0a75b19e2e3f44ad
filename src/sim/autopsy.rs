//! What only a log can tell: a sample of a study's fights, played again step by step and watched.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    kinds::Kin,
    study::{Study, Watch},
};
use crate::{
    rules::{
        access::ask,
        arena::{Clock, TurnOrder},
        creature::Life,
        journal::{Event, Journal},
    },
    session::{Refusal, Request, Session},
    units::{Amount, Ticks},
};

/// How often a real-time fight is looked at. One on the turn clock is looked at after each turn.
const STEP: Ticks = Ticks(Ticks::SECOND.0 / 4);
pub const POOLS: [&str; 3] = ["HP", "Stamina", "Mana"];

/// Sums over the sample. Creatures of one kind count under one name.
#[derive(Default)]
pub struct Autopsy {
    pub fights: u64,
    /// By dealer and action: the hits, and their damage.
    pub damage: BTreeMap<(String, String), (u64, Amount)>,
    /// By victim, dealer and action: the blows that left 0 HP.
    pub falls: BTreeMap<(String, String, String), u64>,
    /// By bearer and effect: the looks at which it was there.
    pub effects: BTreeMap<(String, String), u64>,
    /// By bearer: the looks at which it stood.
    pub looks: BTreeMap<String, u64>,
    /// By one of [`POOLS`] and owner: how full it was in each fight, second by second or round by round.
    pub pools: BTreeMap<(usize, String), Vec<Vec<f64>>>,
}

impl Autopsy {
    /// Plays fights 1 to `fights` of a variant.
    pub fn of(study: &Study, variant: usize, fights: u64, watch: Watch) -> Result<Self, Refusal> {
        let mut autopsy = Self::default();
        for number in (1..=fights).take_while(|_| !watch.is_stopped()) {
            autopsy.follow(study.replay(variant, number, 0)?, study.plan().max_rounds)?;
        }
        Ok(autopsy)
    }

    fn follow(&mut self, mut session: Session, max_rounds: u32) -> Result<(), Refusal> {
        let (kinds, clock) = (Kin::all(&session), *session.of_arena::<Clock>());
        let first_round = session.of_arena::<TurnOrder>().round.max(1);
        let mut curves = BTreeMap::new();
        let (mut read_to, mut moment) = (session.of_arena::<Journal>().end(), 0);
        let units_in_round = if clock.is_realtime() { Ticks::ROUND.0 / Ticks::SECOND.0 } else { 1 };
        while self.look(&session, &kinds, moment, &mut curves) && moment <= units_in_round * u64::from(max_rounds) {
            if !session
                .execute_quietly(if clock.is_realtime() { Request::Auto(STEP) } else { Request::AutoTurn })?
                .changed
            {
                break;
            }
            let journal = session.of_arena::<Journal>();
            journal.since(read_to).for_each(|entry| self.count(&entry.event));
            read_to = journal.end();
            moment = match clock.is_realtime() {
                true => (session.of_arena::<Clock>().time - clock.time).0.div_ceil(Ticks::SECOND.0),
                false => (session.of_arena::<TurnOrder>().round + 1).saturating_sub(first_round).into(),
            };
        }
        curves.into_iter().for_each(|(key, curve)| self.pools.entry(key).or_default().push(curve));
        self.fights += 1;
        Ok(())
    }

    /// Notes the pools and effects as they stand. Gives whether two sides still do.
    fn look(
        &mut self,
        session: &Session,
        kinds: &[Kin],
        moment: u64,
        curves: &mut BTreeMap<(usize, String), Vec<f64>>,
    ) -> bool {
        ask(session.world(), session.arena(), |fight| {
            for kin in kinds {
                let mut sums = [(0, 0); POOLS.len()];
                for who in kin.members.iter().filter_map(|(id, _)| fight.entity(*id)) {
                    let (health, pools) = (fight.health(who).map(|own| (own.current(), own.max())), fight.pools(who));
                    let own = [
                        health.unwrap_or_default(),
                        (pools.stamina.current(), pools.stamina.max()),
                        (pools.mana.current(), pools.mana.max()),
                    ];
                    sums.iter_mut().zip(own).for_each(|(sum, (now, most))| *sum = (sum.0 + now, sum.1 + most));
                    if *fight.life(who) == Life::Alive {
                        *self.looks.entry(kin.name.clone()).or_default() += 1;
                        let effects: BTreeSet<_> =
                            fight.status(who).effects.iter().map(|dose| dose.def.id.title()).collect();
                        effects
                            .into_iter()
                            .for_each(|effect| *self.effects.entry((kin.name.clone(), effect)).or_default() += 1);
                    }
                }
                for (pool, (now, most)) in sums.into_iter().enumerate().filter(|(_, (_, most))| *most > 0) {
                    let (curve, share) =
                        (curves.entry((pool, kin.name.clone())).or_default(), now as f64 / most as f64);
                    curve.truncate(moment as usize);
                    curve.resize(moment as usize + 1, share);
                }
            }
            let standing =
                fight.roster.entities().filter(|who| *fight.life(*who) == Life::Alive && fight.is_fighter(*who));
            standing.map(|who| fight.identity(who).side()).collect::<BTreeSet<_>>().len() > 1
        })
    }

    fn count(&mut self, event: &Event) {
        let Event::Hit(hit) = event else { return };
        if hit.total > 0 {
            let dealer = hit.source.as_ref().map_or("Nobody".into(), |who| who.name.base.to_string());
            let action = hit.trace.cause.as_deref().unwrap_or("Attack").to_owned();
            if hit.hp_before > 0 && hit.health.current() == 0 {
                *self.falls.entry((hit.target.name.base.to_string(), dealer.clone(), action.clone())).or_default() += 1;
            }
            let (hits, damage) = self.damage.entry((dealer, action)).or_default();
            (*hits, *damage) = (*hits + 1, damage.saturating_add(hit.total));
        }
    }
}

/// The mean of some curves. One that has ended stays where it was.
pub fn mean_curve(curves: &[Vec<f64>]) -> Vec<f64> {
    let at = |moment: usize| curves.iter().filter_map(|curve| curve.get(moment).or(curve.last())).sum::<f64>();
    (0..curves.iter().map(Vec::len).max().unwrap_or(0)).map(|moment| at(moment) / curves.len() as f64).collect()
}
