use std::fmt::Write;

use super::terms::{bracketed, listed};
use crate::{
    dice::Throw,
    rules::values::{D20, Term},
    units::Id,
    view::Viewer,
};

/// Past this many dice, nobody reads the faces.
const SHOWN: usize = 200;

fn signed(number: i64, gap: &str) -> String {
    match number {
        0 => String::new(),
        _ => format!("{gap}{}{gap}{}", if number < 0 { '-' } else { '+' }, number.unsigned_abs()),
    }
}

/// `[4][6] + 3`, with `gap` around the signs. A dropped die is in round brackets.
pub fn faces(throw: &Throw, gap: &str) -> String {
    if throw.faces.is_empty() {
        return throw.total.to_string();
    }
    let mut text = String::new();
    for face in throw.faces.iter().take(SHOWN) {
        let (sign, (open, close)) =
            (if face.subtracted { "-" } else { "" }, if face.dropped { ('(', ')') } else { ('[', ']') });
        write!(text, "{sign}{open}{}{close}", face.value).ok();
    }
    if throw.faces.len() > SHOWN {
        write!(text, "… ({} dice)", throw.faces.len()).ok();
    }
    text + &signed(throw.dice.modifier(), gap)
}

/// `(3)[12] + 5 + 2 = 19 (advantage: prone; Bless +2)`.
pub fn d20(roll: &D20) -> String {
    d20_with(roll, &roll.terms)
}

/// The same, with the terms that an audience is told.
pub(super) fn d20_for(viewer: Viewer, roll: &D20) -> String {
    d20_with(roll, viewer.told(&roll.terms))
}

fn d20_with(roll: &D20, terms: &[Term]) -> String {
    if roll.faces.is_empty() {
        return format!("{}{}", roll.total, bracketed(terms));
    }
    let kept = roll.faces.iter().position(|face| *face == roll.natural);
    let face =
        |(index, face): (usize, &u32)| if Some(index) == kept { format!("[{face}]") } else { format!("({face})") };
    let mut text: String = roll.faces.iter().enumerate().map(face).collect();
    write!(text, "{}{} = {}", signed(roll.bonus.into(), " "), signed(roll.extra.into(), " "), roll.total).ok();
    let reason = |edge: &str, why: Id| match why.as_str() {
        "called" => edge.to_owned(),
        why => format!("{edge}: {}", why.replace('_', " ")),
    };
    let reasons =
        [roll.advantage.map(|why| reason("advantage", why)), roll.disadvantage.map(|why| reason("disadvantage", why))];
    let reasons: Vec<_> = reasons.into_iter().flatten().chain((!terms.is_empty()).then(|| listed(terms))).collect();
    if !reasons.is_empty() {
        write!(text, " ({})", reasons.join("; ")).ok();
    }
    text
}
