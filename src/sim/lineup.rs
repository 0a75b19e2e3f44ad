//! Who takes part, and what a reader should know before trusting the numbers.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Cast, Scenario};
use crate::{
    rules::{access::ask, movement},
    session::Refusal,
    units::{Feet, fold, unknown},
};

/// A list of names is cut short after this many.
const MOST_NAMES: usize = 8;

/// Shard files hold this: add defaulted fields, and rename nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineup {
    pub sides: Vec<String>,
    pub members: Vec<Member>,
    pub realtime: bool,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub name: String,
    /// An index into [`Lineup::sides`].
    pub side: usize,
    pub starts_dead: bool,
    /// What befalls it is no part of what the fight costs its side.
    #[serde(default)]
    pub is_expendable: bool,
    pub unmodelled: Vec<String>,
}

impl Lineup {
    /// With `is_for_a_table`, a side with players counts only their losses.
    pub fn of(cast: &Cast, is_for_a_table: bool) -> Self {
        let members = cast.fighters.iter().map(|fighter| Member {
            name: fighter.name.clone(),
            side: fighter.side,
            starts_dead: fighter.is_dead,
            is_expendable: is_for_a_table && cast.only_helps(fighter),
            unmodelled: fighter.unmodelled.clone(),
        });
        let sides = cast.sides.iter().map(ToString::to_string).collect();
        Self { sides, members: members.collect(), realtime: cast.realtime, warnings: warnings(cast) }
    }

    pub fn side(&self, name: &str) -> Option<usize> {
        self.sides.iter().position(|side| side == name)
    }
}

/// The side that a study is about: the one that was asked for, else the players', else the first.
pub fn choose_side(cast: &Cast, typed: Option<&str>) -> Result<String, Refusal> {
    let usual = cast.fighters.iter().find(|fighter| fighter.is_player).or(cast.fighters.first());
    let usual = usual.ok_or_else(|| Refusal::new("Nobody is there to fight: a fighter needs a max_hp."))?;
    match typed {
        None => Ok(cast.sides[usual.side].to_string()),
        Some(typed) if cast.sides.iter().any(|side| side.as_str() == fold(typed)) => Ok(fold(typed)),
        Some(typed) => {
            let hint = unknown("side", typed, &cast.sides);
            Err(Refusal::new(format!("{hint} The sides are {}.", listed(&cast.sides))))
        }
    }
}

/// Why odds would mislead, if there are players of whom too little is known.
pub fn unknown_players(cast: &Cast) -> Option<String> {
    let unarmed = cast.fighters.iter().filter(|fighter| !fighter.is_dead && fighter.is_player && !fighter.can_attack);
    let unknown: Vec<_> = unarmed.map(|fighter| &fighter.name).chain(&cast.players_without_hp).collect();
    let verb = if unknown.len() == 1 { "has" } else { "have" };
    let need = "A player needs HP, and a class, a weapon or an attack.";
    (!unknown.is_empty()).then(|| format!("{} {verb} no combat profile. {need}", listed(&unknown)))
}

/// Why odds would mislead, if no side can get at another.
pub fn sealed_off(scenario: &Scenario) -> Option<String> {
    /// As far as any weapon carries.
    const IN_RANGE: Feet = Feet::new(600);
    /// Each search that fails goes through a whole room.
    const PAIRS: usize = 200;
    let staged = scenario.staged();
    let is_sealed = ask(staged.world(), staged.arena(), |fight| {
        let fighters = || fight.roster.entities().filter(|who| fight.is_fighter(*who) && !fight.is_dead(*who));
        let all = fighters().flat_map(|one| fighters().map(move |other| (one, other)));
        let pairs: Vec<_> = all.filter(|(one, other)| !fight.are_friends(*one, *other)).take(PAIRS).collect();
        let gets_at = |&(one, other): &_| movement::way_to_strike(fight, one, other, IN_RANGE).is_some();
        fight.rules.map && !fight.walls().is_empty() && (1..PAIRS).contains(&pairs.len()) && !pairs.iter().any(gets_at)
    });
    is_sealed.then(|| "Walls or locked doors keep the sides apart.".into())
}

fn warnings(cast: &Cast) -> Vec<String> {
    let living = || cast.fighters.iter().filter(|fighter| !fighter.is_dead);
    let mut warnings = Vec::new();
    match living().next() {
        None => warnings.push("Nobody is left alive, so there is no fight.".into()),
        Some(first) if living().all(|fighter| fighter.side == first.side) => warnings.push(format!(
            "There is only one side, {}, so there is no fight. Give the others another side.",
            cast.sides[first.side]
        )),
        Some(_) => {}
    }
    let harmless: Vec<_> = living().filter(|fighter| !fighter.can_attack).map(|fighter| &fighter.name).collect();
    if !harmless.is_empty() {
        let verb = if harmless.len() == 1 { "has" } else { "have" };
        warnings.push(format!("{} {verb} no attack. Set a weapon, attack.damage or an action.", listed(&harmless)));
    }
    let mut poor: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for fighter in living().filter(|fighter| !fighter.unaffordable.is_empty()) {
        poor.entry(&fighter.unaffordable).or_default().push(&fighter.name);
    }
    warnings.extend(
        poor.iter()
            .take(MOST_NAMES)
            .map(|(actions, names)| format!("{} cannot afford {}.", listed(names), listed(actions))),
    );
    let unhurt = [&cast.players_without_hp[..], &cast.others_without_hp].concat();
    if !unhurt.is_empty() {
        warnings.push(format!("With no max_hp, {} cannot be hurt and cannot win.", listed(&unhurt)));
    }
    let mut holders = BTreeMap::new();
    let shared = living().filter(|_| cast.uses_map).find_map(|fighter| {
        let holder = *holders.entry((fighter.spot.x, fighter.spot.y)).or_insert(fighter.side);
        (holder != fighter.side).then(|| (cast.sides[holder], cast.sides[fighter.side]))
    });
    warnings.extend(shared.map(|(one, other)| {
        format!("The sides {one} and {other} start on one spot. Use 'arrange', or set rules.map to false.")
    }));
    warnings.extend(huddle(cast).filter(|_| shared.is_none()));
    warnings
}

/// Players who were never placed all lie in any area that catches one of them.
fn huddle(cast: &Cast) -> Option<String> {
    let players = || cast.fighters.iter().filter(|fighter| fighter.is_player && !fighter.is_dead);
    let first = players().next().filter(|_| cast.uses_map)?;
    let names: Vec<_> = players().filter(|player| player.spot == first.spot).map(|player| &player.name).collect();
    let faces_an_area = cast.fighters.iter().any(|foe| foe.side != first.side && foe.has_an_area && !foe.is_dead);
    (names.len() > 1 && faces_an_area).then(|| {
        format!("{} start on one spot, so one area catches them all. Give each its own x and y.", listed(&names))
    })
}

/// The warnings, and all that the autopilot leaves out.
pub fn caveats(cast: &Cast) -> Vec<String> {
    let gaps = unmodelled(cast.fighters.iter().map(|fighter| (&fighter.name, &fighter.unmodelled)));
    warnings(cast).into_iter().chain(gaps.into_iter().map(|line| format!("Not modelled for {line}"))).collect()
}

/// `Wolf #1 and Wolf #2: Keen Smell`, from each creature's name and what is left out of it.
pub fn unmodelled<'a>(creatures: impl Iterator<Item = (&'a String, &'a Vec<String>)>) -> Vec<String> {
    let mut groups: Vec<(&[String], Vec<&str>)> = Vec::new();
    let mut seen = BTreeSet::new();
    for (name, left_out) in creatures.filter(|own| !own.1.is_empty() && seen.insert(*own)) {
        match groups.iter_mut().find(|(abilities, _)| *abilities == left_out) {
            Some((_, names)) => names.push(name),
            None => groups.push((left_out, vec![name])),
        }
    }
    groups.iter().map(|(abilities, names)| format!("{}: {}", listed(names), abilities.join(", "))).collect()
}

/// `Ann, Bo and Cy`.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    let mut shown: Vec<_> = names.iter().take(MOST_NAMES).map(|name| name.as_ref().to_owned()).collect();
    shown.extend((names.len() > MOST_NAMES).then(|| format!("{} more", names.len() - MOST_NAMES)));
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} and {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}
