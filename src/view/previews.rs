//! What a walk would cost and what an attack would need, in words.

use crate::{
    data::schema::{ActionDef, Cover},
    rules::{
        access::Fight,
        attack, map,
        modifiers::{self, Scope},
        movement, repertoire,
    },
    units::{CreatureId, Feet, Point},
};

const MOST_ATTACKS: usize = 4;

#[derive(Debug, Default)]
pub struct WalkPreview {
    /// Each spot on the way, and whether the turn's movement pays for it.
    pub steps: Vec<(Point, bool)>,
    pub provokers: Vec<CreatureId>,
    pub cost: String,
    pub warning: Option<String>,
}

impl WalkPreview {
    pub fn of(fight: &Fight, who: CreatureId, to: Point) -> Self {
        let walker = fight.anyone(who);
        let Ok(way) = movement::way_to(fight, walker, to, None) else {
            return Self {
                cost: "No way there".into(),
                warning: Some("Hold Ctrl to put it there anyway".into()),
                ..Self::default()
            };
        };
        let (left, mut spent) = (Scope::of(fight, walker).movement_left() + movement::MARGIN, Feet::ZERO);
        let steps = way.0.iter().map(|step| {
            spent = spent + step.cost;
            (step.to, spent <= left)
        });
        let (steps, provokers) = (steps.collect(), movement::provokers(fight, walker, &way));
        let names: Vec<_> = provokers.iter().map(|foe| fight.who(*foe).name.to_string()).collect();
        let (cost, spare) = (spent.to_f64(), (left - spent).to_f64());
        Self {
            steps,
            provokers: provokers.iter().map(|foe| fight.id(*foe)).collect(),
            cost: format!("{cost:.0} ft · {:.0} ft {}", spare.abs(), if spare < 0.0 { "too far" } else { "left" }),
            warning: (!names.is_empty()).then(|| format!("Provokes {}", names.join(", "))),
        }
    }
}

#[derive(Debug)]
pub struct AimPreview {
    pub headline: String,
    /// A line for each attack, and whether it can be made from here.
    pub attacks: Vec<(String, bool)>,
}

impl AimPreview {
    pub fn of(fight: &Fight, actor: CreatureId, target: CreatureId) -> Self {
        let (actor, target) = (fight.anyone(actor), fight.anyone(target));
        let cover = map::cover(fight, actor, target);
        let mut headline =
            format!("{:.0} ft from {}", map::distance(fight, actor, target).to_f64(), fight.who(actor).name);
        headline += &match cover.bonus() {
            Some((name, bonus)) => format!(" · {name}, +{bonus} AC"),
            None => if cover == Cover::Total { " · total cover" } else { " · no cover" }.into(),
        };
        headline += if modifiers::perceives(fight, actor, target) { "" } else { " · unseen" };
        let line = |action: &ActionDef| {
            if action.long_range.or(action.range).is_some_and(|range| !map::is_within(fight, actor, range, target)) {
                return (format!("{}: out of range", action.title()), false);
            }
            let odds = attack::Prospects::of(fight, actor, action).against(fight, action, target);
            let edge = match (odds.edge.advantage, odds.edge.disadvantage) {
                (Some(cause), None) => format!(", advantage ({})", cause.title()),
                (None, Some(cause)) => format!(", disadvantage ({})", cause.title()),
                _ => String::new(),
            };
            (format!("{}: {:.0}% to hit{edge}", action.title(), odds.hit * 100.0), true)
        };
        let is_target = cover != Cover::Total && !fight.are_friends(actor, target) && !fight.is_dead(target);
        let all = repertoire::all_of(fight, actor);
        let attacks = all.iter().filter(|action| is_target && action.attack.is_some() && action.answers.is_empty());
        let mut attacks: Vec<_> = attacks.map(|action| line(action)).collect();
        attacks.sort_by_key(|(_, is_possible)| !is_possible);
        attacks.truncate(MOST_ATTACKS);
        Self { headline, attacks }
    }
}
