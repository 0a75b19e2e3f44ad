//! An encounter from a creature type and a difficulty: XP suggest some bands, and simulation picks one.

use std::sync::Arc;

use super::{Hardness, Trial, ladders::in_combat};
use crate::{
    data::{
        difficulty::{Difficulty, difficulty},
        load::{bestiary, revised_bestiary, stat_blocks},
        schema::{AQUATIC, Challenge, CreatureDef, Kind},
    },
    dice::Roller,
    rules::{
        arena::{Preset, Rules},
        creature::{FOES, Identity, Stats, read},
    },
    session::{Enlist, Recruits, Refusal, Request, Session},
    sim::{Scenario, Watch, kinds::Kin},
    units::{Id, unknown},
};

/// The bands that are played in one round of the search.
const BANDS: usize = 6;
const ROUNDS: usize = 3;
const MOST_MONSTERS: usize = 10;
const DRAWS: usize = 400;

/// Some monsters, each with how many.
#[derive(Clone, Debug, PartialEq)]
pub struct Band(pub Vec<(Arc<CreatureDef>, usize)>);

impl Band {
    /// The monsters that can make up a band: those that attack, on land.
    pub fn recruits(session: &Session, of_type: Option<Id>) -> Vec<Arc<CreatureDef>> {
        let is_revised = session.of_arena::<Rules>().preset == Preset::Srd2024;
        let other = if is_revised { bestiary() } else { revised_bestiary() };
        let fits = |creature: &&Arc<CreatureDef>| {
            creature.cr.is_some_and(|cr| cr > Challenge::default())
                && creature.kind != Kind::Player
                && !creature.feats.contains(&AQUATIC)
                && of_type.is_none_or(|wanted| creature.creature_type == Some(wanted))
                && creature.actions.iter().any(|action| action.attack.is_some())
                && !other.get(&creature.id).is_some_and(|own| Arc::ptr_eq(own, creature))
        };
        stat_blocks(session.defs()).filter(fits).cloned().collect()
    }

    /// One or two kinds, whose adjusted XP come as near to `xp` as a few draws allow.
    pub fn draw(recruits: &[Arc<CreatureDef>], levels: &[u32], xp: f64, dice: &mut Roller) -> Option<Self> {
        let mut one = || {
            let mut pick = |most: usize| (recruits[dice.below(recruits.len())].clone(), 1 + dice.below(most));
            let (leader, followers) = (pick(2), pick(MOST_MONSTERS - 2));
            Self(match leader.0.cr.cmp(&followers.0.cr) {
                std::cmp::Ordering::Greater if followers.1 > 1 => vec![leader, followers],
                std::cmp::Ordering::Less => vec![leader],
                _ => vec![followers],
            })
        };
        let miss = |band: &Self| (band.xp(levels) / xp).max(xp / band.xp(levels));
        let draws: Vec<_> = (0..if recruits.is_empty() { 0 } else { DRAWS }).map(|_| one()).collect();
        let near = draws.iter().find(|band| miss(band) <= 1.12);
        near.or_else(|| draws.iter().min_by(|one, other| miss(one).total_cmp(&miss(other)))).cloned()
    }

    pub fn difficulty(&self, levels: &[u32]) -> Option<Difficulty> {
        let ratings = self.0.iter().flat_map(|(creature, count)| std::iter::repeat_n(creature.cr, *count)).flatten();
        difficulty(levels, &ratings.collect::<Vec<_>>())
    }

    fn xp(&self, levels: &[u32]) -> f64 {
        self.difficulty(levels).map_or(1, |rated| rated.by_2014.xp) as f64
    }

    /// `Ogre and 4 × Goblin`.
    pub fn words(&self) -> String {
        let kind = |(creature, count): &(Arc<CreatureDef>, usize)| {
            if *count == 1 { creature.name.clone() } else { format!("{count} × {}", creature.name) }
        };
        self.0.iter().map(kind).collect::<Vec<_>>().join(" and ")
    }

    /// Brings it into the fight, on this side.
    pub fn arrival(&self, side: Id) -> impl Iterator<Item = Request> {
        self.0.iter().map(move |(creature, count)| {
            let recruits = Recruits::Library { id: creature.id, count: *count as u32 };
            Request::Add(Enlist { fields: vec![("side".into(), side.to_string())], ..Enlist::new(recruits) })
        })
    }
}

/// A band for the party that is on the board, with the request that brings it in. Other foes stay, and count.
pub fn make(
    base: &Scenario,
    of_type: Option<Id>,
    wanted: Hardness,
    seed: u64,
    threads: usize,
    watch: Watch,
) -> Result<super::Proposal, Refusal> {
    let session = &base.session();
    let members = Kin::all(session).into_iter().flat_map(|kin| kin.members).map(|(_, who)| who);
    let players = members.filter(|who| read::<Identity>(session.world(), *who).is_player());
    let levels: Vec<_> = players.filter_map(|who| read::<Stats>(session.world(), who).level).collect();
    let thresholds = difficulty(&levels, &[Challenge::default()])
        .ok_or_else(|| Refusal::new("There is no player with a level to make it for."))?;
    let recruits = Band::recruits(session, of_type);
    if let Some(typed) = of_type.filter(|_| recruits.is_empty()) {
        let types: std::collections::BTreeSet<_> =
            Band::recruits(session, None).iter().filter_map(|own| own.creature_type).collect();
        return Err(unknown("creature type", typed.as_str(), types).into());
    }
    let (mut xp, mut dice) = (1.15 * thresholds.by_2014.bands[wanted as usize].1 as f64, Roller::seeded(seed));
    let mut tried = Vec::new();
    for _ in 0..ROUNDS {
        let bands = (0..BANDS).filter_map(|_| Band::draw(&recruits, &levels, xp, &mut dice));
        let placing = (!session.of_arena::<Rules>().auto_place).then_some(Request::Arrange);
        let changes =
            bands.map(|band| (band.words(), in_combat(session, band.arrival(FOES).chain(placing.clone()).collect())));
        let round = Trial::of_changes(base.clone(), changes.collect(), seed, threads, watch)?.split_off(1);
        let too_easy = round.iter().filter(|(.., trial)| trial.is_below(wanted)).count();
        xp *= if 2 * too_easy > round.len() { 1.5 } else { 0.7 };
        tried.extend(round);
        if tried.iter().any(|(.., trial)| trial.is(wanted)) {
            break;
        }
    }
    let rank = |trial: &Trial| f64::from(!trial.is(wanted)) + wanted.miss(trial);
    let best = tried.into_iter().min_by(|one, other| rank(&one.2).total_cmp(&rank(&other.2)));
    let (change, request, then) = best.ok_or_else(|| Refusal::new("No band of monsters could join this fight."))?;
    let others: usize = Kin::all(session).iter().filter(|kin| kin.side == FOES).map(|kin| kin.members.len()).sum();
    let change = if others == 0 { change } else { format!("{change}, with the {others} already there") };
    Ok(super::Proposal { change, request, then })
}
