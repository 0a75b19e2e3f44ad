//! Saying what each modifier has made of a number.

use bevy::prelude::*;

use super::{context::Context, values::seen_value};
use crate::{
    data::schema::{Ability, Stat},
    rules::{
        modifiers::{Applied, Scope},
        values::{Occasion, Term, Test},
    },
    session::{fields::Found, paths, reply::Done, request::Path},
    units::Ratio,
    view::words,
};

pub fn explain(cx: &mut Context, path: &Path) -> Done {
    let (found, subjects) = paths::resolve(cx.names(), path)?;
    for subject in subjects {
        let Some(value) = seen_value(cx, &found, subject) else { continue };
        let viewer = cx.viewer();
        if subject != cx.arena && (cx.names().is_secret(subject) || !viewer.knows_statistics(&viewer.who(subject))) {
            cx.say("The modifiers are for the game master's eyes.")?;
            continue;
        }
        let label = paths::spell_path(cx.names(), &found, subject);
        match terms_of(cx, &found, subject) {
            // A term could be a secret creature's aura.
            Some((_, terms)) if cx.viewer().told(&terms).len() < terms.len() => {
                cx.say(format!("{label} = {value}. The modifiers are for the game master's eyes."))?;
            }
            Some((base, terms)) => cx.say_all(words::explain_terms(&label, base, &terms))?,
            None => cx.say(format!("{label} = {value}, with no modifier"))?,
        }
    }
    Ok(())
}

/// The base value of a field, and what each modifier adds to it, if it is one that modifiers can change.
fn terms_of(cx: &Context, found: &Found, who: Entity) -> Option<(Ratio, Vec<Term>)> {
    let path = Some(found.path()).filter(|_| who != cx.arena)?;
    cx.ask(|fight| {
        let scope = Scope::of(fight, who);
        if let Some(ability) = path.strip_prefix("saves.") {
            let ability = ability.parse().ok()?;
            let save = Occasion { target: Some(fight.id(who)), test: Some(Test::Save(Some(ability))), ..default() };
            let base = Ratio::whole(scope.base_save(ability).into());
            return Some((base, all_terms(Scope::of(fight, who).during(&save), Stat::Saves, base)));
        }
        let (stat, base) = match path.as_str() {
            "initiative_bonus" if fight.initiative(who).bonus.is_none() => {
                (Stat::Initiative, Ratio::whole(scope.modifier(Ability::Dex).into()))
            }
            // The score is a result, and no modifier's business.
            "initiative" => return None,
            path => (path.replace('.', "_").parse().ok()?, found.get_base(&cx.world, cx.arena, who).parse().ok()?),
        };
        Some((base, all_terms(scope, stat, base)))
    })
}

/// The terms of the number, and then the modifiers that leave it alone and change its roll.
fn all_terms(scope: Scope, stat: Stat, base: Ratio) -> Vec<Term> {
    let on_the_roll = |applied: &Applied| {
        let what = match applied.dice().filter(|dice| !dice.is_flat()) {
            Some(dice) => format!("{} on each roll", dice.clone().plus(-dice.modifier())),
            None if applied.modifier.advantage => "advantage".into(),
            None if applied.modifier.disadvantage => "disadvantage".into(),
            None => format!("it {} with no roll", applied.modifier.result?),
        };
        Some(Term { by: format!("{}: {what}", applied.holding.name()), amount: Ratio::ZERO })
    };
    scope.terms(stat, base).into_iter().chain(scope.applying(stat).iter().filter_map(on_the_roll)).collect()
}
