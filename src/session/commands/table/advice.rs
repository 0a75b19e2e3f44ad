//! Asks the autopilot what it would do.

use crate::{
    ai,
    rules::{
        agenda::{Limit, Mode, Run},
        arena::{Clock, TurnOrder},
        drive,
        journal::Audience,
    },
    session::{
        commands::{combat, context::Context},
        reply::{Done, refuse},
    },
    units::CreatureId,
    view::words,
};

fn options(cx: &mut Context) -> Result<Vec<ai::Suggestion>, crate::session::Refusal> {
    combat::require_running(cx)?;
    if cx.of_arena::<Clock>().is_realtime() {
        return refuse("The real-time clock has no turns to suggest for. Use 'why NAME'.");
    }
    Ok(ai::suggest(&mut cx.world, cx.arena))
}

fn require_gm(cx: &Context) -> Done {
    if cx.audience == Audience::Gm { Ok(()) } else { refuse("That is for the game master's eyes.") }
}

pub fn suggest(cx: &mut Context) -> Done {
    require_gm(cx)?;
    let options = options(cx)?;
    if cx.ask(|fight| fight.holder().is_some_and(|who| !fight.can_act(who))) {
        return cx.say("Whoever has the turn cannot act. 'nextturn' goes on.");
    } else if options.is_empty() {
        return cx.say("Nothing is worth doing from here. 'auto turn' walks it to the fight.");
    }
    let lines: Vec<_> = (1..)
        .zip(&options)
        .map(|(number, option)| {
            let (deed, reason) = words::suggestion(cx.viewer(), option);
            format!("{number}. {deed}: {reason}.").into()
        })
        .collect();
    cx.say_all(lines)
}

pub fn take(cx: &mut Context, index: usize) -> Done {
    if index >= options(cx)?.len() {
        return refuse(format!("There is no option {}. 'suggest' lists them.", index + 1));
    }
    let TurnOrder { round, cursor, .. } = *cx.of_arena::<TurnOrder>();
    let run = Run { option: Some(index), ..Run::new(Mode::Assisting, Limit::Past(round, cursor), false) };
    drive::play(&mut cx.world, cx.arena, run);
    Ok(())
}

pub fn why(cx: &mut Context, id: CreatureId) -> Done {
    require_gm(cx)?;
    let who = cx.names().creature(id)?;
    let lines = words::trace(cx.viewer(), who);
    if lines.is_empty() {
        return cx.names().refuse_about(who, |name| format!("{name} has no priority list. Set tactics.priorities."));
    }
    cx.say_all((1..).zip(lines).map(|(number, line)| format!("{number}. {}: {}", line.text, line.verdict).into()))
}
