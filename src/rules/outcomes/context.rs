//! What the words of an outcome refer to: the event behind it, its user, and who shares its roll.

use crate::{
    data::schema::{Detail, Expr, Node, Role, Stage},
    rules::{
        access::Fight,
        agenda::Agenda,
        values::{Cause, Occasion, Prompt},
    },
    units::CreatureId,
};

/// The occasion that a cause answers, as it now stands.
#[inline]
pub fn live<'a>(agenda: &'a Agenda, cause: &Cause) -> Option<&'a Occasion> {
    agenda.occasion(cause.prompt.as_ref()?.live?)
}

/// The same or, for an action that answers nothing, what it is doing to this target.
pub fn occasion_for(agenda: &Agenda, cause: &Cause, target: Option<CreatureId>) -> Occasion {
    let answered = live(agenda, cause).or_else(|| cause.prompt.as_ref()?.occasion.as_ref());
    let mut occasion = answered.cloned().unwrap_or_else(|| cause.occasion(Stage::Struck, cause.kept_target.or(target)));
    cause.tested.iter().for_each(|tested| tested.show_in(&mut occasion));
    occasion
}

/// Its user, or else the bearer of the effect that nobody gave.
pub fn doer(cause: &Cause) -> Option<CreatureId> {
    cause.user.or_else(|| {
        cause
            .prompt
            .as_ref()
            .filter(|prompt| prompt.holding.as_ref().is_some_and(|own| own.is_dose))
            .map(|prompt| prompt.owner)
    })
}

#[inline(always)]
pub fn asks_of_the_event(number: &Expr) -> bool {
    use Detail::{Advantage, Attack, BaseLevel, Disadvantage, Melee, Mod, Ranged, SpellLevel};
    let asks = |node: &Node| {
        matches!(
            node,
            Node::Tag(_) | Node::Detail(Attack | Melee | Ranged | Advantage | Disadvantage | SpellLevel | BaseLevel)
        )
    };
    !matches!(number.node(), Node::Detail(Mod)) && number.node().any(asks)
}

/// Several share one roll, unless one of these numbers depends on who takes it.
#[inline(always)]
pub fn sharing<'a>(
    numbers: impl IntoIterator<Item = &'a Expr>,
    cause: &Cause,
    targets: &'a [CreatureId],
) -> std::slice::Chunks<'a, CreatureId> {
    // The `target` of an event is the same for all.
    let varies = |role: &Role| {
        *role == Role::It || (*role == Role::Target && cause.prompt.is_none() && cause.kept_target.is_none())
    };
    let is_personal = |node: &Node| node.roles().iter().flatten().any(varies);
    let is_shared = targets.len() < 2 || !numbers.into_iter().any(|number| number.node().any(is_personal));
    targets.chunks(if is_shared { targets.len().max(1) } else { 1 })
}

/// For outcomes that happen to others than `target`.
pub fn sent_on(cause: &Cause, target: Option<CreatureId>) -> Cause {
    Cause { batch: 0, kept_target: target, ..cause.clone() }
}

/// For outcomes that another user delivers. What a giver passes on hangs on the same concentration.
pub fn delegated(fight: &Fight, cause: &Cause, user: CreatureId) -> Cause {
    let is_the_same = cause.user == Some(user);
    let passes_on = |prompt: &Prompt| {
        let holding = prompt.holding.as_ref().filter(|own| own.giver == Some(user))?;
        let dose = fight.status(fight.anyone(prompt.owner)).dose(holding.def.id, holding.giver);
        Some(holding.is_sustained || dose.is_some_and(|dose| dose.concentration == Some(user)))
    };
    let concentration = cause.prompt.as_deref().and_then(passes_on).unwrap_or(cause.concentration && is_the_same);
    let numbers = cause.numbers.clone().filter(|_| is_the_same);
    Cause { user: Some(user), is_delegated: true, concentration, numbers, ..cause.clone() }
}
