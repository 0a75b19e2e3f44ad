//! Putting a dose on a creature, and taking it off.

use bevy::prelude::*;

use crate::{
    data::schema::{Cue, Moment, Rest, Stacking, Stage},
    rules::{
        access::Outbox,
        agenda::{Agenda, Dose, EffectTask, Resolution},
        creature::{ActiveEffect, Status, flags},
        journal::{EffectChange, Fact},
        values::{Occasion, Tags},
    },
    units::{CreatureId, Id, MAX_EFFECTS, Ticks},
};

pub type Bearers<'w, 's> = Query<'w, 's, &'static mut Status>;

/// Derives a creature's features again, and then draws their consequences.
pub fn changed(out: &mut Outbox, id: CreatureId) {
    if let Some(who) = out.creature(id) {
        out.changes.outdate(who);
        out.agenda.then(Resolution::Review(id));
    }
}

pub fn take(out: &mut Outbox, status: &mut Status, given: &Dose) {
    let Dose { who, def, terms } = given;
    let dose = ActiveEffect {
        def: def.clone(),
        source: terms.source,
        remaining: terms.lasts.or(def.lasts),
        next_tick: def.every.unwrap_or_default(),
        charges: def.charges,
        strength: terms.strength.unwrap_or(1),
        place: out.order.cursor,
        until: terms.until,
        during: terms.during,
        save_ends: terms.save_ends,
        concentration: terms.concentration,
        magical: terms.magical,
        damage_type: terms.damage_type,
        effect: terms.effect,
        slot: terms.slot,
        escape: terms.escape,
        value: terms.value.clone(),
        form: terms.form,
        numbers: terms.numbers.clone(),
    };
    let change = stack(&mut status.effects, dose);
    let is_taken = matches!(change, EffectChange::Began(_) | EffectChange::Renewed { .. });
    if !def.quiet {
        out.note(*who, || Fact::Effect { name: def.title(), change });
    }
    if is_taken {
        changed(out, *who);
        if def.triggers.iter().any(|trigger| trigger.on == Cue::GainsEffect) || out.listeners.heard.has(Stage::Gained) {
            out.agenda.then(Resolution::Raise(vec![given.occasion(Stage::Gained)]));
        }
    }
}

fn stack(effects: &mut Vec<ActiveEffect>, mut dose: ActiveEffect) -> EffectChange {
    // Two castings of one spell, and a condition from two sources, overlap and end apart.
    let is_spell = dose.magical || dose.concentration.is_some();
    let overlaps = match dose.def.stacking {
        Stacking::Refresh => is_spell || dose.def.condition,
        Stacking::Strongest => is_spell,
        Stacking::Separate => true,
        Stacking::Extend | Stacking::Stack(_) => false,
    };
    // Nor does a weaker casting take the place of its caster's stronger one.
    let is_outdone_by = |held: &ActiveEffect| overlaps && held.slot > dose.slot && dose.slot > 0 && !dose.def.condition;
    let is_same = |held: &ActiveEffect| {
        held.def.id == dose.def.id
            && !is_outdone_by(held)
            && (!overlaps || (held.source, held.concentration) == (dose.source, dose.concentration))
    };
    let sets_the_beat = |held: &&ActiveEffect| {
        if dose.def.stacking == Stacking::Separate { is_same(held) } else { held.def.id == dose.def.id }
    };
    let (next_tick, index) =
        (effects.iter().find(sets_the_beat).map(|held| held.next_tick), effects.iter().position(is_same));
    dose.next_tick = next_tick.unwrap_or(dose.next_tick);
    if let Stacking::Stack(cap) = dose.def.stacking {
        dose.strength = dose.strength.min(cap.max(1));
    }
    let Some(index) = index else {
        if effects.len() >= MAX_EFFECTS {
            return EffectChange::TooMany;
        }
        let lasts = dose.remaining;
        effects.push(dose);
        return EffectChange::Began(lasts);
    };
    let held = &mut effects[index];
    *held = match dose.def.stacking {
        Stacking::Strongest if dose.strength < held.strength => return EffectChange::TooWeak,
        Stacking::Refresh | Stacking::Strongest | Stacking::Separate => dose,
        Stacking::Extend => {
            let remaining = held.remaining.zip(dose.remaining).map(|(left, more)| left + more);
            ActiveEffect { remaining, place: held.place, ..dose }
        }
        Stacking::Stack(cap) => {
            ActiveEffect { strength: held.strength.saturating_add(dose.strength).min(cap.max(1)), ..dose }
        }
    };
    EffectChange::Renewed { strength: held.strength }
}

/// Removes the doses that pass `test`, with a line for each, and returns them.
pub fn end_doses(
    out: &mut Outbox,
    bearers: &mut Bearers,
    id: CreatureId,
    test: impl Fn(&ActiveEffect) -> bool,
) -> Vec<ActiveEffect> {
    let Some(mut status) = out
        .roster
        .entity(id)
        .and_then(|who| bearers.get_mut(who).ok())
        .filter(|status| status.effects.iter().any(&test))
    else {
        return Vec::new();
    };
    let ended: Vec<_> = status.effects.extract_if(.., |dose| test(dose)).collect();
    let is_the_first = |index: usize| ended[..index].iter().all(|earlier| earlier.def.id != ended[index].def.id);
    for (_, dose) in ended.iter().enumerate().filter(|(index, dose)| !dose.def.quiet && is_the_first(*index)) {
        let change = if status.effect(dose.def.id).is_some() { EffectChange::Outlasted } else { EffectChange::Ended };
        out.note(id, || Fact::Effect { name: dose.name(), change });
    }
    changed(out, id);
    if ended.iter().any(|dose| dose.def.flags.contains(&flags::ABSENT)) {
        out.agenda.then(Resolution::Returned(id));
    }
    let is_lost = |(index, dose): &(usize, &ActiveEffect)| is_the_first(*index) && status.effect(dose.def.id).is_none();
    for (_, dose) in ended.iter().enumerate().filter(is_lost).filter(|(_, dose)| !dose.def.ending.is_empty()) {
        out.agenda.then(Resolution::Ended(id, Box::new(dose.clone())));
    }
    for (_, dose) in ended.iter().enumerate().filter(is_lost) {
        let (source, tags) = (dose.source, Tags::MAGICAL.when(dose.magical));
        let lost = || Occasion { source, tags, effect: Some(dose.def.clone()), ..Occasion::about(id, Stage::Lost) };
        out.announce(Stage::Lost, lost);
    }
    review_spells(out.agenda, &ended);
    ended
}

pub fn weaken(out: &mut Outbox, bearers: &mut Bearers, id: CreatureId, effect: Id, by: u32) {
    end_doses(out, bearers, id, |dose| dose.def.id == effect && dose.strength <= by);
    let Some(mut status) = out.creature(id).and_then(|who| bearers.get_mut(who).ok()) else { return };
    status.effects.iter_mut().filter(|dose| dose.def.id == effect).for_each(|dose| dose.strength -= by);
    if let Some(left) = status.effect(effect).filter(|_| by > 0) {
        if !left.def.quiet {
            out.note(id, || Fact::Effect {
                name: left.name(),
                change: EffectChange::Weakened { strength: left.strength },
            });
        }
        changed(out, id);
    }
}

/// Reviews the spells that these doses came from. What the game master hung on a label is left to them.
pub fn review_spells(agenda: &mut Agenda, ended: &[ActiveEffect]) {
    for caster in ended.iter().filter(|dose| dose.magical).filter_map(|dose| dose.concentration) {
        agenda.soon(EffectTask::ReviewConcentration(caster));
    }
}

impl ActiveEffect {
    /// Curing what comes with being swallowed does not get anyone out.
    pub fn is_cured_by(&self, name: Id) -> bool {
        let def = &self.def;
        let is_meant = def.answers_to(name) || def.is_of_class(name);
        is_meant && (!def.flags.contains(&flags::ENCLOSED) || [def.id, flags::ENCLOSED].contains(&name))
    }
}

pub fn cure(out: &mut Outbox, bearers: &mut Bearers, id: CreatureId, name: Id) {
    if let Some(mut status) =
        out.roster.entity(id).and_then(|who| bearers.get_mut(who).ok()).filter(|status| status.flags.contains(&name))
    {
        status.flags.remove(&name);
        out.note(id, || Fact::Effect { name: name.title(), change: EffectChange::Ended });
        changed(out, id);
    }
    end_doses(out, bearers, id, |dose| dose.is_cured_by(name));
}

/// What would have run out meanwhile ends, without its ticks.
pub fn rest(out: &mut Outbox, bearers: &mut Bearers, id: CreatureId, rest: Rest) {
    let (length, is_long) = (rest.length(), rest == Rest::Long);
    let ends_on = |dose: &ActiveEffect, moment| dose.def.ends_on.contains(&moment);
    end_doses(out, bearers, id, |dose| {
        dose.until.is_some()
            || dose.remaining.is_some_and(|left| left <= length)
            || ends_on(dose, Moment::ShortRest)
            || (is_long
                && (ends_on(dose, Moment::LongRest) || (dose.def.id == flags::EXHAUSTION && dose.strength <= 1)))
    });
    let Some(mut status) =
        out.creature(id).and_then(|who| bearers.get_mut(who).ok()).filter(|status| !status.effects.is_empty())
    else {
        return;
    };
    for dose in &mut status.effects {
        dose.remaining = dose.remaining.map(|left| left - length);
        dose.strength -= u32::from(is_long && dose.def.id == flags::EXHAUSTION);
    }
    changed(out, id);
}

impl Rest {
    pub fn length(self) -> Ticks {
        Ticks(Ticks::HOUR.0 * if self == Self::Long { 8 } else { 1 })
    }
}
