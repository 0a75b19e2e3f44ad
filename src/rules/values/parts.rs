use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::units::{Amount, Id, saturate};

/// The damage of one type within a hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Part {
    /// How much. After [`Step::Resist`](crate::Step::Resist), a negative amount heals.
    pub amount: Amount,
    /// Its type, if it has one.
    pub damage_type: Option<Id>,
}

pub type Parts = SmallVec<[Part; 2]>;

#[inline]
pub fn total_of(parts: &[Part]) -> Amount {
    saturate(parts.iter().map(|part| saturate(part.amount)).sum::<Amount>())
}

/// Shares `left` among the chosen parts in proportion: by largest remainder, the earlier first on a tie.
pub fn share_out(parts: &mut [Part], left: Amount, chosen: impl Fn(&Part) -> bool) {
    let mut parts: SmallVec<[(&mut Part, i128); 2]> =
        parts.iter_mut().filter(|part| chosen(part)).map(|part| (part, 0)).collect();
    let total: i128 = parts.iter().map(|(part, _)| i128::from(part.amount)).sum();
    if total <= 0 {
        return;
    }
    let mut spare = left;
    for (part, remainder) in &mut parts {
        let exact = i128::from(part.amount) * i128::from(left);
        (part.amount, *remainder) = ((exact / total) as Amount, exact % total);
        spare -= part.amount;
    }
    parts.sort_by_key(|(_, remainder)| -remainder);
    parts.into_iter().take(spare.max(0) as usize).for_each(|(part, _)| part.amount += 1);
}

/// Damage of one type stays one part.
#[inline]
pub fn add_to(parts: &mut Parts, more: Part) {
    match parts.iter_mut().find(|part| part.damage_type == more.damage_type) {
        Some(part) => part.amount = saturate(part.amount + more.amount),
        None => parts.push(more),
    }
}
