//! Whether a dose gets through, what it does while it is there, and what follows from a creature's features.

use std::sync::Arc;

use bevy::prelude::*;

use crate::{
    data::schema::{EffectDef, Outcome, Stacking, Stage, Stat},
    rules::{
        access::{Fight, Resolver},
        agenda::{
            ArrivalTask, Delivery, Dose, EffectTask, GoodsTask, LifeTask, Resolution, SaveCall, SaveTerms, Stake, Terms,
        },
        arena::Preset,
        creature::{ActiveEffect, Boosts, Health, Life, Status, flags},
        journal::{EffectChange, Fact},
        modifiers::{Scope, susceptibility},
        triggers,
        values::{Cause, Ids, Occasion, Origin, Prompt, Tags},
    },
    units::{Amount, CreatureId, Id, known},
};

/// An effect is known by its id, its element and its first flag. Its other flags are only implied.
pub fn is_immune(fight: &Fight, who: Entity, def: &EffectDef) -> bool {
    let mut names = [Some(def.id), def.element, def.flags.first().copied()].into_iter().flatten();
    names.any(|name| fight.is_immune_to_flag(who, name))
        || (def.element.is_some() && susceptibility(&Scope::of(fight, who), def.element, Tags::MAGICAL).immune)
}

impl Dose {
    pub fn task(who: CreatureId, def: &Arc<EffectDef>, terms: Terms) -> Resolution {
        let terms = Terms { during: terms.during.or(def.during), ..terms };
        Resolution::Apply(Box::new(Self { who, def: def.clone(), terms }))
    }

    pub fn occasion(&self, stage: Stage) -> Occasion {
        let Terms { source, action, spell, slot, magical, reflected, depth, .. } = self.terms;
        let tags = Tags::SPELL.when(spell) | Tags::MAGICAL.when(magical) | Tags::REFLECTED.when(reflected);
        let origin = Origin { action, spell_level: slot, ..default() };
        Occasion {
            stage,
            source,
            origin,
            target: Some(self.who),
            tags,
            depth,
            effect: Some(self.def.clone()),
            ..default()
        }
    }
}

fn lacks_its_cause(status: &Status, during: Option<Id>, source: Option<CreatureId>) -> bool {
    during.is_some_and(|cause| status.dose(cause, source).is_none())
}

pub fn apply(resolver: &mut Resolver, dose: Box<Dose>) {
    let (fight, who) = (resolver.fight, resolver.fight.anyone(dose.who));
    if fight.is_dead(who) || lacks_its_cause(fight.status(who), dose.terms.during, dose.terms.source) {
        return;
    }
    let occasion = dose.occasion(Stage::Gaining);
    if is_immune(fight, who, &dose.def) {
        resolver.note(who, || Fact::Effect { name: dose.def.title(), change: EffectChange::Immune });
    } else if triggers::is_heard(fight, resolver.agenda, &occasion) {
        resolver.agenda.raise(vec![occasion], Resolution::ResumeApply(dose));
    } else {
        resolver.agenda.then(EffectTask::Take(dose));
    }
}

pub fn resume_apply(resolver: &mut Resolver, mut dose: Box<Dose>) {
    match resolver
        .agenda
        .returned()
        .pop()
        .filter(|occasion| !occasion.is_cancelled)
        .and_then(|occasion| occasion.target)
    {
        Some(who) if who == dose.who => resolver.agenda.then(EffectTask::Take(dose)),
        Some(other) if resolver.may_chain(dose.terms.depth) => {
            dose.terms = Terms {
                source: Some(dose.who),
                reflected: true,
                depth: dose.terms.depth.saturating_add(1),
                ..dose.terms.clone()
            };
            dose.who = other;
            resolver.agenda.then(Resolution::Apply(dose));
        }
        Some(_) | None => {}
    }
}

/// What modifiers add to a creature's maxima as it now stands.
fn boosts_of(fight: &Fight, who: Entity) -> Boosts {
    let (scope, held, pools) = (Scope::of(fight, who), fight.status(who).boosts, fight.pools(who));
    let boost = |stat: Stat, max: Option<Amount>, held: Amount| {
        max.map_or(0, |max| scope.boost(stat, max.saturating_sub(held)))
    };
    Boosts {
        hp: boost(Stat::MaxHp, fight.health(who).map(Health::max), held.hp),
        stamina: boost(Stat::MaxStamina, pools.stamina.max, held.stamina),
        mana: boost(Stat::MaxMana, pools.mana.max, held.mana),
    }
}

/// Draws the consequences of a creature's features, after any change to them or to where it stands.
pub fn review(resolver: &mut Resolver, id: CreatureId, is_preparation_inhibited: bool) {
    let (fight, who, agenda) = (resolver.fight, resolver.fight.anyone(id), &mut *resolver.agenda);
    let (status, effective, boosts) = (fight.status(who), fight.effective(who), boosts_of(fight, who));
    if boosts != status.boosts {
        agenda.then(LifeTask::Boost(id, boosts));
    }
    for dose in status.effects.iter().filter(|dose| lacks_its_cause(status, dose.during, dose.source)) {
        agenda.then(EffectTask::End(id, dose.def.id, dose.source));
    }
    if is_preparation_inhibited {
        agenda.then(GoodsTask::CancelPreparing(id));
    }
    let is_out = fight.life(who).is_down() || effective.has_flag(flags::UNCONSCIOUS);
    if is_out && fight.rules.preset != Preset::Default && !fight.is_dead(who) && status.effect(flags::PRONE).is_none() {
        let prone = fight.defs.get(|all| &all.effects, flags::PRONE).filter(|prone| !is_immune(fight, who, prone));
        prone.into_iter().for_each(|prone| agenda.then(Dose::task(id, prone, default())));
    }
    if status.concentration.is_some() && effective.incapacity.is_some() {
        agenda.then(EffectTask::DropConcentration(id));
    }
    if fight.arms(who).true_form.as_ref().is_some_and(|form| status.effect(form.during).is_none()) {
        agenda.then(ArrivalTask::Revert(id));
    }
    let (identity, master) = (fight.identity(who), fight.givers_of(who, flags::CONTROLLED).next());
    let own = effective.has_flag(flags::FIGHTS_EVERYONE).then_some(known!("hostile"));
    match master.map(|master| fight.identity(master).side()).or(own) {
        Some(side) if side != identity.side() => agenda.then(ArrivalTask::Defect(id, Some(side))),
        None if identity.true_side.is_some() => agenda.then(ArrivalTask::Defect(id, None)),
        _ => {}
    }
    if fight.listeners.has_holds && (!fight.can_act(who) || fight.is_absent(who)) {
        agenda.then(EffectTask::LetGo(id));
    }
    for holder in fight.givers_of(who, flags::GRAPPLED).filter(|_| fight.is_absent(who)) {
        agenda.then(EffectTask::Release { holder: fight.id(holder), held: id });
    }
    if status.effect(flags::EXHAUSTION).is_some_and(|dose| dose.strength >= 6) {
        agenda.then(LifeTask::Set { who: id, life: Life::Dead, is_correction: false, depth: 0 });
    }
}

/// Queues what an effect does to its bearer.
fn act_out(resolver: &mut Resolver, id: CreatureId, dose: &ActiveEffect, outcomes: &[Outcome], tags: Tags) {
    let prompt = Prompt { owner: id, holding: Some(dose.holding()), ..default() };
    let cause = triggers::cause_of_feature(resolver, prompt, &[resolver.fight.anyone(id)]);
    let delivery = Delivery {
        outcomes: outcomes.to_vec(),
        cause: Cause { tags: cause.tags | tags, ..cause },
        targets: Ids::from_slice(&[id]),
    };
    resolver.agenda.then(Resolution::Deliver(Box::new(delivery)));
}

pub fn tick(resolver: &mut Resolver, id: CreatureId, effect: Id, periods: u64, giver: Option<CreatureId>) {
    let status = resolver.fight.status(resolver.fight.anyone(id));
    let own = |best: &&ActiveEffect| best.def.stacking != Stacking::Separate;
    let Some(dose) = status.effect(effect).filter(own).or_else(|| status.dose(effect, giver)) else { return };
    act_out(resolver, id, dose, &dose.def.tick, Tags::PERIODIC);
    // A tick may weaken or end its own effect.
    if periods > 1 {
        resolver.agenda.then(Resolution::Tick(id, effect, periods - 1, giver));
    }
}

pub fn expired(resolver: &mut Resolver, id: CreatureId, dose: &ActiveEffect) {
    act_out(resolver, id, dose, &dose.def.expiry, Tags::empty());
}

pub fn ended(resolver: &mut Resolver, id: CreatureId, dose: &ActiveEffect) {
    if resolver.may_end() {
        act_out(resolver, id, dose, &dose.def.ending, Tags::empty());
    }
}

/// The saves that end effects, and the triggers of the end of a turn.
pub fn end_turn(resolver: &mut Resolver, id: CreatureId) {
    let fight = resolver.fight;
    for dose in &fight.status(fight.anyone(id)).effects {
        if let Some((ability, dc)) = dose.save_ends {
            let call = SaveCall::new(ability, dc, dose.name(), Stake::Effect(dose.def.id, dose.source));
            resolver
                .agenda
                .then(SaveCall { magical: dose.magical, source: dose.source, ..call }.of(id, SaveTerms::Roll));
        }
    }
    let occasion = Occasion::about(id, Stage::TurnEnd);
    if !fight.is_dead(fight.anyone(id)) && triggers::is_heard(fight, resolver.agenda, &occasion) {
        resolver.agenda.then(Resolution::Raise(vec![occasion]));
    }
}
