//! Plays what the reader of prose left to the game master, where a pattern knows those words.

use super::patterns::{self, Rider};
use crate::{
    data::schema::{ActionDef, Application, Branch, Catalog, Outcome, is_default},
    units::Id,
};

/// Returns what is still left to the game master.
pub fn read(action: &mut ActionDef, text: &str, catalog: &Catalog) -> String {
    let (mut riders, mut unread, name) = (Vec::new(), Vec::new(), action.name.clone());
    each_list(&mut action.does, &mut |list| {
        let Some(at) = list.iter().position(|outcome| matches!(outcome, Outcome::Remind(_))) else { return };
        let Outcome::Remind(mut left) = list.remove(at) else { return };
        let mut found = patterns::take_riders(&name, text, &mut left, catalog);
        let own = found
            .iter_mut()
            .filter(|rider| rider.only_if.is_none())
            .flat_map(|rider| std::mem::take(&mut rider.gives.does));
        let reminder = left.contains(char::is_alphabetic).then(|| Outcome::Remind(left.clone()));
        list.splice(at..at, own.collect::<Vec<_>>().into_iter().chain(reminder.clone()));
        unread.extend(reminder.map(|_| left));
        riders.append(&mut found);
    });
    let has_riders = !riders.is_empty();
    riders.sort_by_key(|rider| rider.only_if.is_some());
    riders.into_iter().for_each(|rider| add(action, rider));
    if has_riders {
        each_list(&mut action.does, &mut |list| list.retain(|outcome| !is_empty(outcome)));
    }
    unread.join(" ")
}

fn add(action: &mut ActionDef, Rider { mut gives, only_if, amends, without }: Rider) {
    each_list(&mut action.does, &mut |list| {
        list.retain(|outcome| effect_of(outcome).is_none_or(|effect| !without.contains(&effect)));
        for (outcome, (_, terms)) in list.iter_mut().filter_map(|outcome| {
            let amended = amends.as_ref().filter(|(effect, _)| effect_of(outcome) == Some(*effect))?;
            Some((outcome, amended))
        }) {
            *outcome = Outcome::Apply(amended(outcome, terms));
        }
    });
    if only_if.is_some() {
        let then = action.does.drain(..).chain(gives.does.drain(..)).collect();
        action.does = vec![Outcome::If(Branch { when: only_if, together: true, then, ..Branch::default() })];
    }
    overlay(action, gives);
}

/// Takes over what a pattern states. Lists of rules add up.
pub fn overlay(action: &mut ActionDef, stated: ActionDef) {
    macro_rules! replace_if_set {
        ($($($field:ident).+),*) => {$(
            if !is_default(&stated.$($field).+) {
                action.$($field).+ = stated.$($field).+;
            }
        )*};
    }
    replace_if_set!(range, area, targets, cooldown, spell, sequence, choices, shapes, answers, does);
    replace_if_set!(needs.when, needs.target, needs.target_flags, deserves, targets_within);
    action.tags.extend(stated.tags);
    action.modifiers.extend(stated.modifiers);
    action.triggers.extend(stated.triggers);
}

fn effect_of(outcome: &Outcome) -> Option<Id> {
    match outcome {
        Outcome::Effect(effect) | Outcome::Apply(Application { effect, .. }) => Some(*effect),
        _ => None,
    }
}

fn amended(outcome: &Outcome, terms: &Application) -> Application {
    let own = match outcome {
        Outcome::Apply(own) => own.clone(),
        other => Application { effect: effect_of(other).unwrap_or_default(), ..Application::default() },
    };
    let is_another = !is_default(&terms.effect);
    Application {
        effect: if is_another { terms.effect } else { own.effect },
        // Another effect brings its own ending.
        until: own.until.filter(|_| !is_another),
        save_ends: terms.save_ends.or(own.save_ends),
        dc: terms.dc.clone().or(own.dc.clone()),
        escape: terms.escape.clone().or(own.escape.clone()),
        ..own
    }
}

/// A save or a test that nothing hangs on any more.
fn is_empty(outcome: &Outcome) -> bool {
    let is_bare = outcome.children().next().is_none() && outcome.damage().is_empty();
    is_bare && matches!(outcome, Outcome::Save(_) | Outcome::If(_))
}

/// Visits the innermost lists first.
fn each_list(outcomes: &mut Vec<Outcome>, visit: &mut impl FnMut(&mut Vec<Outcome>)) {
    for outcome in outcomes.iter_mut() {
        match outcome {
            Outcome::Save(save) => each_list(&mut save.failed, visit),
            Outcome::If(branch) => {
                [&mut branch.then, &mut branch.otherwise].into_iter().for_each(|list| each_list(list, visit))
            }
            _ => {}
        }
    }
    visit(outcomes);
}
