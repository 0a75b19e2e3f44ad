//! How the autopilot plays a creature.

use std::sync::Arc;

use super::{Edit, Field, Form, Look, access::plain, form::Spelt};
use crate::{
    data::schema::{Deed, Expertise, Priorities, TacticsDef, Targeting},
    rules::{access::ask, arena::Rules, creature::Identity, repertoire},
    units::{Chance, ParseError, Ratio, Ticks, unknown},
};

/// What its own fields say, or else its policy.
fn stated<T>(look: &Look, entry: impl Fn(&TacticsDef) -> Option<T>) -> Option<T> {
    ask(look.world, look.arena, |fight| fight.tactic(look.subject, entry))
}

fn state(edit: &mut Edit, change: impl FnOnce(&mut TacticsDef)) -> Result<(), ParseError> {
    edit.change(|identity: &mut Identity| {
        change(Arc::make_mut(identity.conduct.get_or_insert_default()));
        identity.conduct.take_if(|own| **own == TacticsDef::default());
    })
}

/// `$usual` makes what it reads as where nothing is stated.
macro_rules! tactic {
    ($entry:ident, $form:expr, $help:literal, $usual:expr) => {
        Field::new(concat!("tactics.", stringify!($entry)), $form, $help, |look| {
            stated(look, |own| own.$entry).or_else(|| $usual(look)).spell()
        })
        .setter(|edit, text| {
            let value = Spelt::read(text)?;
            state(edit, |own| own.$entry = value)
        })
    };
}

pub fn of_creatures() -> Vec<Field> {
    vec![
        tactic!(skill, Form::Choice(Expertise::WORDS), "How well the autopilot plays its turns", |look: &Look| Some(
            look.of_arena::<Rules>().skill
        )),
        tactic!(targeting, Form::Choice(Targeting::WORDS), "Which foe it goes for", |look: &Look| Some(
            look.of_arena::<Rules>().targeting
        )),
        tactic!(morale, Form::Chance, "It flees once its side is down to this share of its HP", |_| None),
        tactic!(reaction_time, Form::Duration, "How long a wind-up lasts before it notices", |_| Some(Ticks::ZERO)),
        tactic!(error_rate, Form::Chance, "How often it hesitates instead of acting, in real time", |_| Some(
            Chance::NEVER
        )),
        tactic!(threat, Form::RATE, "Multiplies the threat that it draws", |_| Some(Ratio::ONE)),
        Field::new(
            "tactics.priorities",
            Form::Text,
            "Lines such as 'use parry if it.windup < 0.15', parted by ';'",
            |look| {
                stated(look, |own| Some(own.priorities.clone()).filter(|own| !own.0.is_empty()))
                    .unwrap_or_default()
                    .to_string()
            },
        )
        .setter(|edit, text| {
            let priorities: Priorities = text.parse()?;
            check(&edit.look(), &priorities)?;
            state(edit, |own| own.priorities = priorities)
        }),
    ]
}

fn check(look: &Look, priorities: &Priorities) -> Result<(), ParseError> {
    ask(look.world, look.arena, |fight| {
        for line in &priorities.0 {
            if let Deed::Use(id) = line.deed
                && repertoire::find(fight, look.subject, id).is_none()
            {
                let own = fight.arms(look.subject).own_actions().map(|action| action.id);
                return Err(unknown("action", id.as_str(), own.chain(fight.defs.all(|all| &all.actions).into_keys())));
            }
            let layers: Vec<_> = fight.defs.layers().collect();
            line.when.iter().try_for_each(|test| crate::data::load::check_test(test, &layers)).map_err(ParseError)?;
        }
        Ok(())
    })
}

pub fn of_arenas() -> Vec<Field> {
    vec![
        plain!(
            "rules.skill",
            Form::Choice(Expertise::WORDS),
            "How well the autopilot plays those with no skill of their own",
            Rules,
            skill
        ),
        plain!(
            "rules.max_attackers",
            Form::COUNT,
            "How many may attack one target at once in real time; 0 is any number",
            Rules,
            max_attackers
        ),
    ]
}
