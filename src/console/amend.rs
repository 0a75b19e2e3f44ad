//! `amend`: a line in the place of an earlier step.

use super::{order::Order, spelling::spell};
use crate::{
    session::{Refusal, Reply, Request, Session},
    view::{Line, Tone},
};

/// Reads a line. It is handed in from above, since reading a line leads here.
pub type Parse = fn(&Session, &str) -> Result<Option<Order>, Refusal>;

/// The line that a step stands for, with the names of its time.
pub fn line_of_step(session: &mut Session, step: u64) -> Option<String> {
    let requests = session.requests_of_step(step)?;
    session.before_step(step, |then| requests.iter().map(|one| spell(then, one)).collect::<Vec<_>>().join("\n"))
}

/// Puts `lines` in a step's place. With none, the step is dropped.
pub fn amend(session: &mut Session, step: u64, lines: &str, preview: bool, parse: Parse) -> Result<Reply, Refusal> {
    let read = |session: &Session| -> Result<Vec<Request>, Refusal> {
        let request = |line| match parse(session, line) {
            Ok(None) => None,
            Ok(Some(Order::Request(request))) => Some(Ok(*request)),
            Ok(Some(_)) => Some(Err(Refusal::new("That command cannot take the place of a step."))),
            Err(refusal) => Some(Err(refusal)),
        };
        lines.lines().filter_map(request).collect()
    };
    let then =
        session.before_step(step, read).ok_or_else(|| Refusal::new("That is further back than undo reaches."))?;
    // An earlier amendment may have brought in someone who was not there at the time.
    let with = then.or_else(|refusal| read(session).or(Err(refusal)))?;
    let forecast = session.foresee_mend(step, &with)?;

    let is_gm = session.viewer().is_gm();
    let heading = match (is_gm, forecast.differences.is_empty(), preview) {
        (false, _, true) => "The preview is for the game master's eyes.",
        (false, _, false) => "Amended.",
        (_, true, true) => "HP, conditions, slots and places would stay as they are.",
        (_, true, false) => "Amended. HP, conditions, slots and places are as they were.",
        (_, false, true) => "This would differ:",
        (_, false, false) => "Amended. This differs now:",
    };
    let mut told = vec![Line::toned(Tone::Turn, heading)];
    told.extend(forecast.differences);
    for out in forecast.left_out {
        let line = line_of_step(session, out.step).filter(|line| !line.contains('\n')).unwrap_or(out.label);
        let verb = if preview { "Would be left out" } else { "Left out" };
        told.push(Line::from(format!("{verb}: {line}")).then(Tone::Dim, format!(" ({})", out.cause)));
    }
    let mut reply = if preview { Reply::default() } else { session.execute(Request::Mend { step, with })? };
    reply.lines.extend(told);
    Ok(reply)
}
