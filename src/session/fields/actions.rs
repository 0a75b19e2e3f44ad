//! The numbers of an action: a library's under `actions.`, and a stat block's under its creature's `own.`.

use std::{collections::BTreeSet, sync::Arc};

use bevy::prelude::*;

use super::{Edit, Field, Form, Look, form::Spelt};
use crate::{
    data::{
        lookup::Definitions,
        schema::{ActionDef, AttackRoll, Expr, Outcome},
    },
    rules::{
        access::ask,
        arena::Clock,
        creature::{Arms, Roster},
        repertoire,
    },
    units::{Id, ParseError, unknown},
};

type Tune = fn(&mut ActionDef, &str) -> Result<(), ParseError>;

/// One number, with its path for a library action and for an own one.
struct Number {
    patterns: (&'static str, &'static str),
    form: Form,
    help: &'static str,
    get: fn(&ActionDef) -> String,
    set: Tune,
}

macro_rules! number {
    ($name:ident, $form:expr, $help:literal) => {
        number!($name, $form, $help, |action| action.$name.spell(), |action, text| {
            action.$name = Spelt::read(text)?;
            Ok(())
        })
    };
    ($name:ident, $form:expr, $help:literal, $get:expr, $set:expr) => {
        Number {
            patterns: (concat!("actions.ACTION.", stringify!($name)), concat!("own.NAME.", stringify!($name))),
            form: $form,
            help: $help,
            get: $get,
            set: $set,
        }
    };
}

fn lacks(what: &str) -> ParseError {
    ParseError(format!("it has no {what}"))
}

fn stated_bonus(action: &ActionDef) -> Option<i32> {
    if let Some(AttackRoll::Bonus(bonus)) = action.attack { Some(bonus) } else { None }
}

fn first_dc(action: &mut ActionDef) -> Option<&mut Option<Expr>> {
    action.does.iter_mut().find_map(|outcome| if let Outcome::Save(save) = outcome { Some(&mut save.dc) } else { None })
}

fn numbers() -> Vec<Number> {
    vec![
        number!(
            amount,
            Form::Dice,
            "Its first damage or healing",
            |action| Outcome::first_amount(&mut action.does.clone()).cloned().spell(),
            |action, text| {
                *Outcome::first_amount(&mut action.does).ok_or_else(|| lacks("damage or healing"))? =
                    Spelt::read(text)?;
                Ok(())
            }
        ),
        number!(
            bonus,
            Form::BONUS,
            "Its bonus to hit, where that is stated and not worked out",
            |action| stated_bonus(action).spell(),
            |action, text| {
                *action.attack.as_mut().ok_or_else(|| lacks("attack roll"))? = AttackRoll::Bonus(Spelt::read(text)?);
                Ok(())
            }
        ),
        number!(
            dc,
            Form::BONUS,
            "The DC of its first save; none is its user's spell save DC",
            |action| first_dc(&mut action.clone()).and_then(|dc| dc.as_ref().map(Expr::to_string)).spell(),
            |action, text| {
                let dc = Option::<i32>::read(text)?.map(|dc| dc.to_string().parse()).transpose()?;
                *first_dc(action).ok_or_else(|| lacks("saving throw"))? = dc;
                Ok(())
            }
        ),
        number!(prepare, Form::Duration, "The time before its launch"),
        number!(transit, Form::Duration, "The time from its launch until it lands"),
        number!(speed, Form::Decimal(1, 1_000_000), "Feet a second; the flight to its aim adds to its transit"),
        number!(active, Form::Duration, "How long its swing is live"),
        number!(lunge, Form::RATE, "How far its user closes in during the wind-up"),
        number!(dash, Form::RATE, "How far it carries its user while it is live"),
        number!(tracking, Form::Decimal(0, 3600), "The degrees that its user turns in each second of the wind-up"),
        number!(
            reach,
            Form::RATE,
            "How far its swing reaches",
            |action| action.swing.map(|swing| swing.reach).spell(),
            |action, text| {
                action.swing.as_mut().ok_or_else(|| lacks("swing"))?.reach = Spelt::read(text)?;
                Ok(())
            }
        ),
        number!(
            arc,
            Form::Decimal(0, 360),
            "How wide its swing is",
            |action| action.swing.map(|swing| swing.arc).spell(),
            |action, text| {
                action.swing.as_mut().ok_or_else(|| lacks("swing"))?.arc = Spelt::read(text)?;
                Ok(())
            }
        ),
        number!(poise, Form::AMOUNT, "What each hit takes of its target's poise"),
        number!(hitstun, Form::Duration, "How long a hit keeps its target from acting"),
        number!(blockstun, Form::Duration, "The same, for a hit that is blocked"),
        number!(recovery, Form::Duration, "How long its user can do nothing after the launch"),
        number!(cooldown, Form::Duration, "The time from its launch until it can be used again"),
        number!(recharge, Form::Whole(1, 6), "The lowest face of a d6 that brings it back"),
        number!(miss, Form::Chance, "The chance that it misses"),
        number!(fumble, Form::Chance, "The chance that its preparation fails"),
        number!(range, Form::RATE, "Its range in feet"),
    ]
}

fn shelved<'w>(look: &Look<'w>, id: Id) -> Option<&'w Arc<ActionDef>> {
    look.defs().get(|all| &all.actions, id)
}

/// Changes this arena's own copy of a library action.
fn tune(edit: &mut Edit, change: impl FnOnce(&mut ActionDef) -> Result<(), ParseError>) -> Result<(), ParseError> {
    let mut tuned = shelved(&edit.look(), edit.key()).cloned().unwrap_or_default();
    change(Arc::make_mut(&mut tuned))?;
    edit.change(|definitions: &mut Definitions| _ = Arc::make_mut(&mut definitions.own).actions.insert(tuned.id, tuned))
}

/// Enough of the board to know what is in use, since a large one repeats itself.
pub(super) fn sample(look: &Look) -> Vec<Entity> {
    const SAMPLE: usize = 200;
    let roster = look.of_arena::<Roster>();
    roster.entities().step_by(roster.members().len() / SAMPLE + 1).collect()
}

/// All that someone on the board can take.
pub(super) fn usable(look: &Look) -> Vec<Arc<ActionDef>> {
    ask(look.world, look.arena, |fight| {
        sample(look).into_iter().flat_map(|who| repertoire::all_of(fight, who)).collect()
    })
}

fn shelved_in_use<'w>(look: &Look<'w>) -> Vec<&'w Arc<ActionDef>> {
    let ids: BTreeSet<_> = usable(look).iter().map(|action| action.id).collect();
    ids.into_iter().filter_map(|id| shelved(look, id)).collect()
}

pub fn of_libraries() -> Vec<Field> {
    let field = |Number { patterns, form, help, get, set }| {
        Field::new(patterns.0, form, help, move |look| shelved(look, look.key()).map(|action| get(action)).spell())
            .setter(move |edit, text| tune(edit, |action| set(action, text)))
            .keyed(move |look| {
                shelved_in_use(look)
                    .into_iter()
                    .filter(|action| get(action) != "none")
                    .map(|action| action.id)
                    .collect()
            })
    };
    numbers().into_iter().map(field).chain([cost()]).collect()
}

fn cost() -> Field {
    Field::new("actions.ACTION.cost.POOL", Form::AMOUNT, "What it costs in stamina, mana, gold or an item", |look| {
        shelved(look, look.key()).and_then(|action| action.cost.get(&look.keys[1]).copied()).unwrap_or(0).spell()
    })
    .setter(|edit, text| {
        let (pool, cost) = (edit.keys[1], Option::read(text)?.filter(|cost| *cost > 0));
        tune(edit, |action| {
            match cost {
                Some(cost) => action.cost.insert(pool, cost),
                None => action.cost.remove(&pool),
            };
            Ok(())
        })
    })
    .keyed(|look| {
        let pairs =
            |action: &Arc<ActionDef>| action.cost.keys().flat_map(|pool| [action.id, *pool]).collect::<Vec<_>>();
        shelved_in_use(look).into_iter().flat_map(pairs).collect()
    })
}

fn tune_own(edit: &mut Edit, set: Tune, text: &str) -> Result<(), ParseError> {
    let mut own = edit.look().of::<Arms>().actions.clone();
    let Some(action) = own.iter_mut().find(|action| action.id == edit.key()) else {
        return Err(unknown("action of its own", edit.key().as_str(), own.iter().map(|action| action.id)));
    };
    set(Arc::make_mut(action), text)?;
    edit.change(|arms: &mut Arms| arms.actions = own)
}

pub fn of_stat_blocks() -> Vec<Field> {
    let field = |Number { patterns, form, help, get, set }| {
        Field::new(patterns.1, form, help, move |look| {
            look.of::<Arms>().actions.iter().find(|action| action.id == look.key()).map(|action| get(action)).spell()
        })
        .setter(move |edit, text| tune_own(edit, set, text))
        .keyed(move |look| {
            let (own, unset) = (look.of::<Arms>().actions.iter(), get(&default()));
            // In real time, a duration of 0 is as worth tuning as any.
            let is_timing = form == Form::Duration && look.of_arena::<Clock>().is_realtime();
            own.filter(|action| get(action) != unset || (is_timing && action.is_playable()))
                .map(|action| action.id)
                .collect()
        })
    };
    numbers().into_iter().map(field).collect()
}
