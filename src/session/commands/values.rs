//! Requests that set, get and expect a field.

use bevy::prelude::*;

use super::context::Context;
use crate::{
    rules::{
        agenda::Agenda,
        arena::TurnOrder,
        creature::{Changes, Effective, Health, Identity, Initiative, Life, Roster, Secrecy},
        drive,
        journal::Audience,
    },
    session::{
        fields::{self, Form, Found, split_list},
        paths,
        reply::{Done, refuse},
        request::Path,
    },
    units::quotes::join_list,
    view::Line,
};

pub fn set(cx: &mut Context, path: &Path, value: &str) -> Done {
    let (found, subjects) = paths::resolve(cx.names(), path)?;
    let ties = |cx: &Context, who: &Entity| {
        (cx.of::<Effective>(*who).ties, *cx.of::<Initiative>(*who), cx.of::<Identity>(*who).kind)
    };
    let (mut unlogged, former_ties): (_, Vec<_>) = (Vec::new(), subjects.iter().map(|who| ties(cx, who)).collect());
    for &subject in &subjects {
        cx.world.resource_mut::<Changes>().touch(subject);
        let (before, log_from) = (found.get(&cx.world, cx.arena, subject), cx.journal().end());
        let spelt = paths::spell_path(cx.names(), &found, subject);
        if let Err(error) = found.set(&mut cx.world, cx.arena, subject, value) {
            return if subject == cx.arena {
                Err(error.into())
            } else {
                cx.names().refuse_about(subject, |name| format!("{name}.{error}"))
            };
        }
        drive::refresh(&mut cx.world);
        if cx.journal().end() == log_from {
            unlogged.push((subject, spelt, before));
        }
    }
    let field = found.field();
    let moves_ties = matches!(field.area, "Statistics" | "Rules" | "Class") || field.pattern == "kind";
    let moves_ties = moves_ties && (field.is_of_arena() || subjects.iter().map(|who| ties(cx, who)).ne(former_ties));
    let mut affected = subjects;
    if field.is_of_arena() {
        cx.touch_anyone();
        affected = cx.of_arena::<Roster>().entities().collect();
    }
    let reseat = moves_ties && affected.iter().any(|who| cx.of::<Initiative>(*who).in_combat());
    if reseat {
        cx.touch_anyone();
    }
    fields::review(&mut cx.world, cx.arena, &affected, reseat);
    cx.settle();
    // Some fields take their new value only as the fight settles.
    unlogged.into_iter().try_for_each(|(subject, spelt, before)| {
        cx.confide(format!("{spelt}: {before} → {}", found.get(&cx.world, cx.arena, subject)))
    })
}

pub fn get(cx: &mut Context, path: &Path) -> Done {
    let (found, subjects) = paths::resolve(cx.names(), path)?;
    let values: Vec<_> =
        subjects.into_iter().filter_map(|subject| seen_value(cx, &found, subject)).map(Line::from).collect();
    cx.say_all(values)
}

/// A value as far as the audience may know it.
pub fn seen_value(cx: &Context, found: &Found, subject: Entity) -> Option<String> {
    let (viewer, field) = (cx.viewer(), found.field());
    let value = || found.get(&cx.world, cx.arena, subject);
    if viewer.is_gm() {
        return Some(value());
    }
    if subject == cx.arena {
        let name = |id| cx.viewer().entity(id).and_then(|who| viewer.name(&viewer.who(who)));
        let takes_turns = |id| {
            cx.viewer().entity(id).is_some_and(|who| cx.names().is_secret(who) || *cx.of::<Life>(who) != Life::Dead)
        };
        let order = cx.of_arena::<TurnOrder>().seats.iter().filter(|seat| takes_turns(seat.id));
        return Some(match field.pattern {
            "encounter.turn" => viewer.marker().1.and_then(name).unwrap_or("none".into()),
            "encounter.round" => viewer.marker().0.to_string(),
            "encounter.order" => join_list(order.filter_map(|seat| name(seat.id))),
            "encounter.waiting" => {
                let is_ours = |who: Entity| !cx.names().is_secret(who) && viewer.knows_statistics(&viewer.who(who));
                let asked = cx.of_arena::<Agenda>().asked().into_iter();
                let ours: Vec<_> =
                    asked.filter(|id| viewer.entity(*id).is_some_and(is_ours)).filter_map(name).collect();
                if ours.is_empty() { "none".into() } else { join_list(ours) }
            }
            _ => value(),
        });
    }
    let who = viewer.who(subject);
    let is_known = match (viewer.secrecy(&who), field.pattern) {
        (Secrecy::Unseen, _) => return None,
        (Secrecy::Hidden, pattern) => matches!(pattern, "initiative" | "surprised" | "in_combat"),
        (_, "notes" | "reflect.to") => false,
        (_, "hp" | "max_hp" | "temp_hp") => viewer.knows_hp(&who),
        _ => field.is_public || who.player,
    };
    let word = || {
        cx.world
            .get::<Health>(subject)
            .filter(|_| field.pattern == "hp")
            .and_then(|health| viewer.word_for(&who, *health))
    };
    Some(if is_known { value() } else { word().unwrap_or("???").to_owned() })
}

pub fn expect(cx: &mut Context, path: &Path, expected: &str) -> Done {
    let (found, mut subjects) = paths::resolve(cx.names(), path)?;
    // In a group, the unseen count in no total.
    if subjects.len() > 1 {
        subjects.retain(|who| cx.viewer().name(&cx.viewer().who(*who)).is_some());
    }
    let form = found.field().form;
    for subject in subjects {
        let actual = found.get(&cx.world, cx.arena, subject);
        let same_creatures = || {
            let creatures =
                |list: &str| split_list(list).iter().map(|name| cx.names().find(name).ok()).collect::<Option<Vec<_>>>();
            form == Form::Names && creatures(expected).is_some_and(|expected| Some(expected) == creatures(&actual))
        };
        // An effect that is gone has no time and no charges left.
        let is_gone =
            found.field().pattern.starts_with("effects.") && actual == "none" && form.same("0", expected.trim());
        if !is_gone && !form.same(&actual, expected.trim()) && !same_creatures() {
            return match cx.audience {
                Audience::Gm => refuse(format!(
                    "{}: expected {expected}, actual {actual}",
                    paths::spell_path(cx.names(), &found, subject)
                )),
                Audience::Players => refuse(format!(
                    "{}: not as expected, actual {}",
                    found.path(),
                    seen_value(cx, &found, subject).unwrap_or("unknown".into())
                )),
            };
        }
    }
    Ok(())
}
