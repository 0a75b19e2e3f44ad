//! What each modifier did to a number.

use crate::{
    rules::values::{Adjustment, Term},
    units::Ratio,
    view::{Line, Tone},
};

fn signed(amount: Ratio) -> String {
    if amount < Ratio::ZERO { amount.to_string() } else { format!("+{amount}") }
}

/// `Bless +3, Cutting Words -4`. One that changed the dice and added nothing has its name alone.
pub(super) fn listed(terms: &[Term]) -> String {
    let term = |Term { by, amount }: &Term| {
        if *amount == Ratio::ZERO { by.clone() } else { format!("{by} {}", signed(*amount)) }
    };
    terms.iter().map(term).collect::<Vec<_>>().join(", ")
}

/// ` (Shield +5)`, or nothing.
pub(super) fn bracketed(terms: &[Term]) -> String {
    if terms.is_empty() { String::new() } else { format!(" ({})", listed(terms)) }
}

/// `+2, ×0.5, at most 10`.
pub(super) fn adjustment(Adjustment { add, times, at_least, at_most }: Adjustment) -> String {
    let parts = [
        (add != Ratio::ZERO).then(|| signed(add)),
        (times != Ratio::ONE).then(|| format!("×{times}")),
        at_least.map(|least| format!("at least {least}")),
        at_most.map(|most| format!("at most {most}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// `Wiz.ac = 17`, and under it the base value and each term with its source.
pub fn explain_terms(label: &str, base: Ratio, terms: &[Term]) -> Vec<Line> {
    let total = terms.iter().fold(base, |sum, term| sum + term.amount);
    let heading = Line::from(format!("{label} = ")).then(Tone::Strong, total);
    if terms.is_empty() {
        return vec![heading.then(Tone::Dim, ", with no modifier")];
    }
    let rows = terms.iter().map(|term| (signed(term.amount), &*term.by));
    let row = |(amount, by): (String, &str)| Line::from(format!("{amount:>5}  ")).then(Tone::Dim, by);
    [heading, row((base.to_string(), "base"))].into_iter().chain(rows.map(row)).collect()
}
