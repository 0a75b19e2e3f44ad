//! The figures that say how far the autopilot can be believed. `docs/autopilot.md` gives the method.

use std::{collections::BTreeMap, fmt::Write};

use super::{
    Design, Report, Scenario, Study, Watch,
    prep::{Band, Hardness, Trial},
    words::percent,
};
use crate::{
    data::{difficulty::difficulty, schema::Challenge},
    dice::Roller,
    rules::creature::{FOES, PARTY},
    session::{Refusal, Request, Session},
    units::Id,
};

const SEED: u64 = 1;
const MIRRORS: usize = 36;
const MIRROR_FIGHTS: u64 = 200;
/// For each of the four difficulties.
const ENCOUNTERS: usize = 80;
const LEVELS: [u32; 8] = [1, 3, 5, 7, 9, 11, 14, 17];
const PARTY_SIZE: usize = 4;
const MISLEADING: usize = 10;

pub struct Evidence<'a> {
    pub threads: usize,
    pub watch: Watch<'a>,
}

fn table() -> Result<Session, Refusal> {
    let mut session = Session::seeded(SEED);
    session.run("set rules.preset srd2014")?;
    session.run("start")?;
    Ok(session)
}

fn muster(session: &mut Session, classes: &[Id], level: u32, side: &str) -> Result<(), Refusal> {
    for class in classes {
        session.run(&format!("new {side}_{class} kind=player class={class} level={level} side={side}"))?;
        session.run(&format!("add {side}_{class}"))?;
    }
    Ok(())
}

fn draw_classes(session: &Session, dice: &mut Roller) -> Vec<Id> {
    let mut all: Vec<_> = session.defs().all(|all| &all.classes).into_keys().collect();
    (0..PARTY_SIZE).map(|_| all.swap_remove(dice.below(all.len()))).collect()
}

impl Evidence<'_> {
    fn play(&self, session: &Session, fights: u64, side: &str) -> Result<(Study, Report), Refusal> {
        let design = Design { max_rounds: 30, side: Some(side.into()), ..Design::new(SEED, fights) };
        let study = Study::new(Scenario::of(session), design)?;
        let report = Report::of(&study.run(self.threads, self.watch, |_| {})?);
        if report.interrupted { Err(Refusal::new("Interrupted.")) } else { Ok((study, report)) }
    }

    /// The same team on both sides, each skill against the one below. Two in three are parties, the rest bands.
    pub fn mirror_matches(&self) -> Result<String, Refusal> {
        let mut text =
            format!("Mirror matches, {MIRRORS} encounters of {MIRROR_FIGHTS} fights; the share of the decided ones:");
        for (better, worse) in [("typical", "novice"), ("expert", "typical")] {
            let (mut dice, mut scores) = (Roller::seeded(SEED), [Vec::new(), Vec::new()]);
            for index in 0..MIRRORS {
                let (mut session, level) = (table()?, LEVELS[index % LEVELS.len()]);
                let (classes, is_party) = (draw_classes(&session, &mut dice), index % 3 != 2);
                let band = Band::draw(
                    &Band::recruits(&session, None),
                    &[level; PARTY_SIZE],
                    xp_for(level, Hardness::Deadly),
                    &mut dice,
                );
                // Who is set up first changes too.
                for side in if index % 2 == 0 { [better, worse] } else { [worse, better] } {
                    match band.as_ref().filter(|_| !is_party) {
                        Some(band) => {
                            drop(session.execute_quietly(Request::Batch(band.arrival(Id::new(side)).collect()))?)
                        }
                        None => muster(&mut session, &classes, level, side)?,
                    }
                    session.run(&format!("set @{side}.tactics.skill {side}"))?;
                }
                session.run("arrange")?;
                let all = &self.play(&session, MIRROR_FIGHTS, better)?.1.variants[0];
                scores[usize::from(is_party)].extend(
                    (all.fights > all.draws).then(|| all.side(better).wins as f64 / (all.fights - all.draws) as f64),
                );
            }
            let [all, bands, parties] =
                [&scores.concat(), &scores[0], &scores[1]].map(|scores| percent(mean(scores), 1));
            _ = write!(text, "\n  {better} beats {worse} {all} (parties {parties}, monsters {bands})");
        }
        Ok(text)
    }

    /// Random parties against random bands, by the band's difficulty in XP.
    pub fn losses_by_difficulty(&self) -> Result<String, Refusal> {
        let (mut dice, mut trials) = (Roller::seeded(SEED), BTreeMap::<_, Vec<Trial>>::new());
        for (index, hardness) in
            (0..ENCOUNTERS).flat_map(|index| Hardness::ALL.iter().map(move |hardness| (index, *hardness)))
        {
            let (mut session, level) = (table()?, LEVELS[index % LEVELS.len()]);
            let (classes, levels) = (draw_classes(&session, &mut dice), [level; PARTY_SIZE]);
            muster(&mut session, &classes, level, PARTY.as_str())?;
            let Some(band) = Band::draw(&Band::recruits(&session, None), &levels, xp_for(level, hardness), &mut dice)
            else {
                continue;
            };
            session.execute_quietly(Request::Batch(band.arrival(FOES).chain([Request::Arrange]).collect()))?;
            let (study, report) = self.play(&session, 40, PARTY.as_str())?;
            let rated = band.difficulty(&levels).map(|rated| rated.by_2014);
            let place =
                rated.map(|rated| (rated.bands.iter().filter(|(_, floor)| rated.xp >= *floor).count(), rated.label));
            trials.entry(place.unwrap_or_default()).or_default().push(Trial::of(
                &report.variants[0],
                study.cast(),
                &report.side,
            ));
        }
        let mut text = "What generated encounters cost a party of four, by the 2014 thresholds:".to_owned();
        for ((_, label), trials) in trials {
            let figures: [fn(&Trial) -> f64; 3] =
                [|trial| trial.loss, |trial| trial.someone_falls, |trial| trial.someone_dies];
            let [loss, falls, dies] =
                figures.map(|figure| percent(mean(&trials.iter().map(figure).collect::<Vec<_>>()), 1));
            _ = write!(
                text,
                "\n  {label}, {} encounters: {loss} of its HP, someone falls {falls}, someone dies {dies}",
                trials.len()
            );
        }
        Ok(text)
    }

    /// Each monster from CR 1 to 10 alone against one party, and against the median loss to monsters of its rating.
    pub fn misleading_ratings(&self) -> Result<String, Refusal> {
        let mut by_rating = BTreeMap::<u32, Vec<(String, f64)>>::new();
        for creature in Band::recruits(&table()?, None) {
            let Some(cr @ 1..=10) = creature.cr.map(Challenge::whole) else { continue };
            let mut session = table()?;
            muster(&mut session, &["fighter", "rogue", "cleric", "wizard"].map(Id::new), cr, PARTY.as_str())?;
            session.execute_quietly(Request::Batch(
                Band(vec![(creature.clone(), 1)]).arrival(FOES).chain([Request::Arrange]).collect(),
            ))?;
            let (study, report) = self.play(&session, 100, PARTY.as_str())?;
            by_rating
                .entry(cr)
                .or_default()
                .push((creature.name.clone(), Trial::of(&report.variants[0], study.cast(), &report.side).loss));
        }
        let mut all = Vec::new();
        for (cr, mut monsters) in by_rating {
            monsters.sort_by(|one, other| one.1.total_cmp(&other.1));
            let median = monsters[monsters.len() / 2].1;
            all.extend(monsters.into_iter().map(|(name, loss)| (name, cr, loss, median)));
        }
        all.sort_by(|one, other| (other.2 - other.3).abs().total_cmp(&(one.2 - one.3).abs()));
        let line = |(name, cr, loss, median): &(String, u32, f64, f64)| {
            format!("\n  {name}, CR {cr}: {}, where the median is {}", percent(*loss, 0), percent(*median, 0))
        };
        Ok(format!(
            "The HP that a lone monster costs a party of its level, furthest from its peers first:{}",
            all.iter().take(MISLEADING).map(line).collect::<String>()
        ))
    }
}

/// A little above the threshold of this difficulty.
fn xp_for(level: u32, hardness: Hardness) -> f64 {
    difficulty(&[level; PARTY_SIZE], &[Challenge::default()])
        .map_or(0.0, |rated| 1.15 * rated.by_2014.bands[hardness as usize].1 as f64)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}
