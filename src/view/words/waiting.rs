//! What a resolution waits for, and who may answer with what.

use bevy::prelude::*;

use super::hit::typed;
use crate::{
    data::schema::{DamageDice, Stage},
    rules::{
        access::{Fight, ask},
        agenda::{Agenda, Offer, Waiting},
        creature::PARTY,
        journal::Who,
        reactions, repertoire, triggers,
        values::{Occasion, Tags, Test},
    },
    units::{CreatureId, Id},
    view::{Line, Tone, Viewer},
};

/// An offer, as far as its audience may know it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenOffer {
    /// What it answers: `Orc would hit Wiz: 15 against AC 12.`
    pub cause: String,
    pub who: CreatureId,
    pub name: String,
    pub action: Id,
    pub title: String,
    /// Unset where its definition cannot tell.
    pub helps: Option<bool>,
    /// It answers a roll, which it turns or does not.
    is_of_a_roll: bool,
}

impl OpenOffer {
    /// The open offers, in the order of initiative. Players get those of their own side that concern no secret.
    pub fn all(viewer: Viewer) -> Vec<Self> {
        let agenda = viewer.of_arena::<Agenda>();
        if agenda.offers().is_empty() {
            return Vec::new();
        }
        let mut all: Vec<_> = ask(viewer.world, viewer.arena, |fight| {
            agenda.offers().iter().filter_map(|offer| Self::of(viewer, fight, agenda, offer)).collect()
        });
        all.dedup();
        all
    }

    fn of(viewer: Viewer, fight: &Fight, agenda: &Agenda, offer: &Offer) -> Option<Self> {
        let (who, occasion) = (fight.entity(offer.who)?, agenda.occasion(offer.occasion)?);
        let (action, order) = reactions::order_for(fight, agenda, offer)?;
        let subject = triggers::subject_of(fight, action.answers.get(offer.answer)?.on, occasion);
        let mut concerned = order.targets.iter().map(|id| fight.anyone(*id)).chain([subject]);
        let is_told = is_ours(viewer, fight, who) && concerned.all(|other| viewer.sees(&fight.who(other)));
        is_told.then(|| Self {
            cause: cause(viewer, fight, occasion),
            who: offer.who,
            name: fight.name(who).to_string(),
            action: offer.action,
            title: action.title(),
            helps: offer.helps.filter(|_| !has_no_dc(occasion)),
            is_of_a_roll: matches!(occasion.stage, Stage::Rolled | Stage::Judged),
        })
    }

    pub fn advice(&self) -> Option<&'static str> {
        self.helps.map(|helps| match helps {
            true => "would help",
            false if self.is_of_a_roll => "would not help",
            false => "would gain little",
        })
    }
}

/// Such a check opens a contest, or is for the game master to judge.
fn has_no_dc(occasion: &Occasion) -> bool {
    matches!(occasion.test, Some(Test::Check(_))) && occasion.dc == 0
}

fn is_ours(viewer: Viewer, fight: &Fight, who: Entity) -> bool {
    viewer.is_gm() || (fight.identity(who).side() == PARTY && viewer.sees(&fight.who(who)))
}

/// What is under way. A secret party to it is left out.
fn cause(viewer: Viewer, fight: &Fight, occasion: &Occasion) -> String {
    let seen = |id: Option<CreatureId>| Some(fight.who(fight.entity(id?)?)).filter(|who| viewer.sees(who));
    let (source, target) = (seen(occasion.source), seen(occasion.target));
    let [doer, name] = [&source, &target].map(|who| who.as_ref().map(|who| viewer.open_name(who).to_string()));
    let action = occasion.origin.action.filter(|_| source.is_some()).map(|id| {
        repertoire::find(fight, fight.anyone(occasion.source), id).map_or_else(|| id.title(), |action| action.title())
    });
    let from = doer.as_ref().filter(|_| source != target).map(|doer| format!(" from {doer}")).unwrap_or_default();
    let (doer, name) = (doer.unwrap_or("Something".into()), name.unwrap_or("someone".into()));
    let is_attack = occasion.test == Some(Test::Attack);
    let roller = if is_attack { &source } else { &target };
    let numbers = match roller {
        _ if viewer.is_gm() && !has_no_dc(occasion) => {
            format!(": {} against {} {}", occasion.roll.total, if is_attack { "AC" } else { "DC" }, occasion.to_meet())
        }
        Some(roller) if viewer.knows_statistics(roller) => format!(": {}", occasion.roll.total),
        _ => String::new(),
    };
    // A test that was settled with no roll has no total.
    let numbers = if occasion.roll.faces.is_empty() && occasion.roll.total == 0 { "" } else { &numbers };
    let test = match occasion.test {
        Some(Test::Save(Some(ability))) => format!("the {} save", ability.label()),
        Some(Test::Check(ability)) => format!("the {} check", ability.label()),
        _ => "a death save".into(),
    };
    let parts: Vec<_> = occasion.parts.iter().map(|part| typed(part.amount.abs(), part.damage_type)).collect();
    let damage = if target.is_some() { format!("{} damage", parts.join(" + ")) } else { "damage".into() };
    let effect = occasion.effect.as_ref().filter(|_| target.is_some()).map_or("an effect".into(), |def| def.title());
    let action = action.unwrap_or("an action".into());
    let critically = if occasion.tags.has(Tags::CRITICAL) { "critically " } else { "" };
    let text = match (occasion.stage, occasion.passed) {
        (Stage::Declared, _) if occasion.tags.has(Tags::SPELL) => format!("{doer} is casting {action}"),
        (Stage::Declared, _) => format!("{doer} is using {action}"),
        (Stage::Aimed, _) => format!("{doer} aims {action} at {name}"),
        (Stage::Rolled, _) if is_attack => format!("{doer} rolls to hit {name}{numbers}"),
        (Stage::Rolled, _) => format!("{name} rolls {test}{numbers}"),
        (Stage::Judged, true) if is_attack => format!("{doer} would {critically}hit {name}{numbers}"),
        (Stage::Judged, false) if is_attack => format!("{doer} would miss {name}{numbers}"),
        (Stage::Judged, true) => format!("{name} would succeed on {test}{numbers}"),
        (Stage::Judged, false) => format!("{name} would fail {test}{numbers}"),
        (Stage::Settled | Stage::Struck, true) if is_attack => format!("{doer} has {critically}hit {name}"),
        (Stage::Settled | Stage::Struck, false) if is_attack => format!("{doer} has missed {name}"),
        (Stage::Settled | Stage::Struck, true) => format!("{name} has succeeded on {test}"),
        (Stage::Settled | Stage::Struck, false) => format!("{name} has failed {test}"),
        (Stage::Damage, _) if occasion.tags.has(Tags::HEALING) => format!("{name} would be healed"),
        (Stage::Preparing, _) => format!("{doer} begins to prepare {action}"),
        (Stage::Interrupted, _) => format!("{name} has been interrupted"),
        (Stage::Damage, _) => format!("{name} would take {damage}{from}"),
        (Stage::Dropping, _) => format!("{name} would drop to 0 HP"),
        (Stage::Landed, _) if occasion.tags.has(Tags::HEALING) => format!("{name} has been healed"),
        (Stage::Landed, _) => format!("{name} has taken damage{from}"),
        (Stage::Fell, _) => format!("{name} has fallen"),
        (Stage::Gaining, _) => format!("{name} would gain {effect}"),
        (Stage::Gained, _) => format!("{name} has gained {effect}"),
        (Stage::TurnStart, _) => format!("{name}'s turn begins"),
        (Stage::TurnEnd, _) => format!("{name}'s turn ends"),
        (Stage::LeavingReach, _) => format!("{name} is walking out of reach"),
        (Stage::EnteredReach, _) => format!("{name} has come within reach"),
        (Stage::Lost, _) => format!("{name} has lost {effect}"),
        (Stage::Displaced, _) => format!("{name} has been moved"),
        (Stage::Moved, _) => format!("{name} has moved"),
        (Stage::Entered, _) => format!("{name} has entered a zone"),
        (Stage::Left, _) => format!("{name} has left a zone"),
        (Stage::Custom, _) => format!("{name} meets {}", occasion.origin.action.unwrap_or_default().words()),
        (Stage::Guarding, _) => format!("{name} raises a block"),
        (Stage::ShortRest | Stage::LongRest, _) => format!("{name} has rested"),
        (Stage::Initiative, _) => format!("{name} has rolled initiative"),
    };
    text + "."
}

/// A name as the console reads it.
fn spelled(name: &str) -> String {
    if name.chars().all(char::is_alphanumeric) { name.to_owned() } else { format!("\"{name}\"") }
}

/// `1d8+3 slashing + 2d6 fire`.
pub fn damage_parts(parts: &[DamageDice]) -> String {
    parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(" + ")
}

/// What waits, who may answer it, and the command to type. Nothing, if the audience is not the one that is asked.
pub fn offers(viewer: Viewer) -> Vec<Line> {
    if let Some(Waiting::Damage(id, parts)) = &viewer.of_arena::<Agenda>().waiting {
        let who = viewer.entity(*id).map(|who| viewer.who(who)).filter(|who| viewer.knows_statistics(who));
        let line = |who: Who| {
            Line::toned(Tone::Strong, format!("{}'s hit waits for its damage: {}.", who.name, damage_parts(parts)))
                .then(Tone::Dim, format!(" answer --damage {}", vec!["N"; parts.len()].join(",")))
        };
        return who.map(line).into_iter().collect();
    }
    let (all, mut lines) = (OpenOffer::all(viewer), Vec::new());
    for same in all.chunk_by(|one, next| one.cause == next.cause) {
        lines.push(Line::toned(Tone::Strong, format!("Waiting: {}", same[0].cause)));
        lines.extend(same.iter().map(|offer| {
            let advice = offer.advice().map(|advice| format!(" (it {advice})")).unwrap_or_default();
            Line::from(format!("  {} may use {}{advice}: ", offer.name, offer.title))
                .then(Tone::Effect, format!("react {} {}", spelled(&offer.name), offer.action))
        }));
    }
    lines.extend((!all.is_empty()).then(|| Line::toned(Tone::Dim, "  'pass' declines, and so does going on.")));
    lines
}
