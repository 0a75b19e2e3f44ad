//! Saving throws and ability checks. Every one is rolled here, and waits here for a player's die or for an answer.

use bevy::prelude::*;

use super::creature::flags;
use crate::{
    data::schema::{Ability, Application, Outcome, SaveDef, Stage, Stat, StatSet, Verdict},
    rules::{
        access::{Fight, Resolver},
        agenda::{
            Delivery, EffectTask, GoodsTask, LifeTask, Mode, Question, Resolution, RolledDamage, SaveCall, SaveTerms,
            Saves, Stake, Waiting,
        },
        arena::PlayerDice,
        creature::{LEGENDARY_RESISTANCES, Life},
        d20::{self, Die},
        damage,
        journal::{Alteration, Event, Fact, SaveRecord},
        map::{self, Body},
        modifiers::{Applied, Scope},
        repertoire, triggers,
        values::{Adjustment, Cause, D20, Ids, Occasion, Tags, Term, Test, Tested},
    },
    units::{Amount, CreatureId, Id, Ratio},
};

pub const DEATH_SAVE_DC: i32 = 10;

fn asks(resolver: &Resolver, who: Entity, call: &SaveCall) -> bool {
    let fight = resolver.fight;
    fight.rules.player_dice == PlayerDice::Ask
        && fight.identity(who).is_player()
        && !resolver.agenda.is_played_by(Mode::Everyone)
        && !call.is_check
}

/// The effect that a failure would bring or keep, for the rules that help against one.
fn threatened_effect(call: &SaveCall) -> Option<Id> {
    fn first(outcome: &Outcome) -> Option<Id> {
        match outcome {
            Outcome::Effect(effect) | Outcome::Apply(Application { effect, .. }) => Some(*effect),
            other => other.children().find_map(first),
        }
    }
    match &call.stake {
        Stake::Effect(effect, _) => Some(*effect),
        Stake::Outcomes(consequence) => consequence.failed.iter().find_map(first),
        _ => None,
    }
}

fn occasion_of(fight: &Fight, call: &SaveCall, who: CreatureId) -> Occasion {
    let mut occasion = call.cause().map_or_else(default, |cause| cause.occasion(Stage::Rolled, None));
    occasion.tags.set(Tags::MAGICAL, call.magical);
    occasion.tags |= Tags::PERIODIC.when(matches!(call.stake, Stake::Effect(..)) && !call.is_check);
    occasion.origin.attack = None;
    if let Stake::Outcomes(consequence) = &call.stake {
        occasion.parts.extend(consequence.damage.iter().flat_map(|damage| damage.parts.iter().copied()));
    }
    Occasion {
        stage: Stage::Rolled,
        source: occasion.source.or(call.source),
        target: Some(who),
        test: Some(if call.is_check { Test::Check(call.ability) } else { Test::Save(Some(call.ability)) }),
        roll: D20 { advantage: call.edge.advantage, disadvantage: call.edge.disadvantage, ..default() },
        dc: call.dc,
        keeps_concentration: call.stake == Stake::Concentration,
        skill: call.skill,
        effect: threatened_effect(call).and_then(|id| fight.defs.get(|all| &all.effects, id)).cloned(),
        half: matches!(&call.stake, Stake::Outcomes(consequence) if consequence.half),
        ..occasion
    }
}

/// The modifier that settles a save with no roll, if one does.
fn forcing<'a>(fight: &'a Fight<'a>, occasion: &'a Occasion) -> Option<Applied<'a>> {
    let forces = |applied: &Applied| matches!(applied.modifier.result, Some(Verdict::Fails | Verdict::Succeeds));
    d20::modifiers_of(fight, occasion).into_iter().filter(forces).min_by_key(|applied| applied.modifier.result)
}

/// The chance that a save against something with these tags would fail. A die that is added counts as its average.
#[inline]
pub fn chance_to_fail(fight: &Fight, who: Entity, ability: Ability, dc: f64, tags: Tags) -> f64 {
    let scope = Scope::of(fight, who);
    let with = |more: f64| ((dc - f64::from(scope.base_save(ability)) - more - 1.0) / 20.0).clamp(0.0, 1.0);
    if !scope.is_modified(StatSet::of(&[Stat::Saves])) {
        return with(0.0);
    }
    let occasion = Occasion { target: Some(fight.id(who)), test: Some(Test::Save(Some(ability))), tags, ..default() };
    let applying = d20::modifiers_of(fight, &occasion);
    let chance = with(applying.iter().filter_map(Applied::dice).map(|dice| dice.average()).sum());
    match applying.iter().filter_map(|applied| applied.modifier.result).min() {
        Some(Verdict::Fails) => 1.0,
        Some(Verdict::Succeeds) => 0.0,
        _ => 1.0 - d20::edge_of(&applying, default()).on(1.0 - chance),
    }
}

/// Has each creature roll, in order. From the first roll that someone may answer, the rest are settled together.
pub fn call(resolver: &mut Resolver, Saves { call, savers }: Saves) {
    let (fight, mut occasions, mut has_asked) = (resolver.fight, Vec::new(), false);
    for (id, terms) in savers {
        let (who, mut occasion) = (fight.anyone(id), occasion_of(fight, &call, id));
        if fight.is_dead(who) {
            continue;
        }
        occasion.verdict = match terms {
            SaveTerms::Given(passed) => Some(if passed { Verdict::Succeeds } else { Verdict::Fails }),
            _ => forcing(fight, &occasion).and_then(|applied| {
                resolver.agenda.pay_for(applied.costs());
                applied.modifier.result
            }),
        };
        if occasion.verdict.is_none() {
            if terms == SaveTerms::Roll && asks(resolver, who, &call) {
                resolver.note(who, || Fact::Asked {
                    ability: call.ability,
                    dc: call.dc,
                    against: call.against.to_string(),
                });
                resolver.agenda.then(EffectTask::Ask(Box::new(Question { who: id, call: call.clone() })));
                has_asked = true;
                continue;
            }
            let scope = Scope::of(fight, who);
            let bonus = match call.skill {
                Some(skill) => scope.skill_bonus(skill),
                None if call.is_check => scope.modifier(call.ability),
                None => scope.base_save(call.ability),
            };
            d20::roll(
                resolver,
                &mut occasion,
                bonus,
                match terms {
                    SaveTerms::Face(face) => Die::Face(face),
                    SaveTerms::Total(total) => Die::Total(total),
                    _ => Die::Thrown,
                },
            );
            if let Some(term) = cover_against(fight, &call, who) {
                let (roll, bonus) = (&mut occasion.roll, term.amount.truncated() as i32);
                (roll.extra, roll.total) = (roll.extra + bonus, roll.total + bonus);
                roll.terms.push(term);
            }
        }
        d20::judge(fight, &mut occasion);
        if occasions.is_empty() && !is_answerable(resolver, &mut occasion) {
            announce(resolver, &call, &mut occasion);
            settle(resolver, &call, occasion);
        } else {
            occasions.push(occasion);
        }
    }
    let holds_things_up = has_asked && call.holds_things_up();
    go_on(resolver, Box::new(call), occasions, false);
    if holds_things_up {
        resolver.agenda.then(Resolution::AwaitSaves);
    }
}

fn is_answerable(resolver: &Resolver, occasion: &mut Occasion) -> bool {
    let is_heard = [Stage::Rolled, Stage::Judged].into_iter().any(|stage| {
        occasion.stage = stage;
        triggers::is_heard(resolver.fight, resolver.agenda, occasion)
    });
    occasion.stage = Stage::Rolled;
    is_heard
}

pub fn resume(resolver: &mut Resolver, call: Box<SaveCall>) {
    let mut occasions = resolver.agenda.returned();
    occasions.iter_mut().for_each(|occasion| d20::judge_again(resolver, occasion));
    go_on(resolver, call, occasions, true);
}

/// Takes the rolls through their stages, and stops at the first that someone listens for.
fn go_on(resolver: &mut Resolver, call: Box<SaveCall>, mut occasions: Vec<Occasion>, mut is_answered: bool) {
    let fight = resolver.fight;
    while let Some(stage) = occasions.first().map(|first| first.stage) {
        if !is_answered && occasions.iter().any(|occasion| triggers::is_heard(fight, resolver.agenda, occasion)) {
            return resolver.agenda.raise(occasions, Resolution::ResumeSaves(call));
        }
        if stage != Stage::Rolled {
            return occasions.into_iter().for_each(|occasion| settle(resolver, &call, occasion));
        }
        occasions.iter_mut().for_each(|occasion| announce(resolver, &call, occasion));
        is_answered = false;
    }
}

fn announce(resolver: &mut Resolver, call: &SaveCall, occasion: &mut Occasion) {
    let (fight, who) = (resolver.fight, resolver.fight.anyone(occasion.target));
    occasion.stage = Stage::Judged;
    // `legendary NAME resist` after the fact plays the step again, with this in force.
    let is_resisted_late = resolver.journal.amendments_to(fight.id(who), true).next().is_some();
    resolver.record(|| {
        let roll = Some(occasion.roll.clone()).filter(|roll| !roll.faces.is_empty() || occasion.verdict.is_none());
        let forced_by =
            forcing(fight, occasion).filter(|_| roll.is_none()).map(|applied| applied.holding.name().to_owned());
        let (ability, against) = (call.ability, call.against.to_string());
        let skill = call.skill;
        let (dc, passed, is_check) = (occasion.to_meet(), occasion.passed, call.is_check);
        Event::Save(Box::new(SaveRecord {
            who: fight.who(who),
            ability,
            dc,
            roll,
            passed,
            against,
            is_check,
            skill,
            forced_by,
        }))
    });
    if is_resisted_late && !occasion.passed && fight.holding(who, LEGENDARY_RESISTANCES) > 0 {
        (occasion.verdict, occasion.passed) = (Some(Verdict::Succeeds), true);
        resolver.agenda.then(GoodsTask::Give(fight.id(who), LEGENDARY_RESISTANCES, -1));
    }
}

fn settle(resolver: &mut Resolver, call: &SaveCall, occasion: Occasion) {
    let (Some(who), passed) = (occasion.target, occasion.passed) else { return };
    match &call.stake {
        Stake::Life if !passed => {
            resolver.agenda.then(LifeTask::Set { who, life: Life::Dead, is_correction: false, depth: 0 })
        }
        Stake::Concentration if !passed => resolver.agenda.then(EffectTask::DropConcentration(who)),
        Stake::Effect(id, Some(holder)) if passed && *id == flags::GRAPPLED => {
            resolver.agenda.then(EffectTask::Release { holder: *holder, held: who })
        }
        Stake::EffectOn(bearer, id, source) if passed => resolver.agenda.then(EffectTask::End(*bearer, *id, *source)),
        Stake::Contest(other, answer) => resolver
            .agenda
            .then(SaveCall { dc: occasion.roll.total, ..SaveCall::clone(answer) }.of(*other, SaveTerms::Roll)),
        Stake::Effect(id, source) if passed => resolver.agenda.then(EffectTask::End(who, *id, *source)),
        Stake::Outcomes(consequence) => {
            if let Some(damage) = &consequence.damage {
                take_share(resolver, damage.clone(), &occasion);
            }
            let outcomes = if passed { &consequence.passed } else { &consequence.failed };
            if !outcomes.is_empty() {
                let delivery = Delivery {
                    outcomes: outcomes.clone(),
                    cause: Cause { tested: Some(Box::new(Tested::of(&occasion))), ..consequence.cause.clone() },
                    targets: Ids::from_slice(&[who]),
                };
                resolver.agenda.then(Resolution::Deliver(Box::new(delivery)));
            }
        }
        Stake::Nothing | Stake::Life | Stake::Concentration | Stake::Effect(..) | Stake::EffectOn(..) => {}
    }
    let occasion = Occasion { stage: Stage::Struck, ..occasion };
    if triggers::may_be_heard_later(resolver.fight, &occasion) {
        triggers::raise_afterwards(resolver, occasion);
    }
}

/// All of the damage on a failure, and half or none on a success.
fn usual_share(passed: bool, half: bool) -> Ratio {
    match (passed, half) {
        (false, _) => Ratio::ONE,
        (true, true) => Ratio::HALF,
        (true, false) => Ratio::ZERO,
    }
}

fn modified_share(occasion: &Occasion, applying: &[Applied]) -> Ratio {
    let adjustment = applying.iter().fold(Adjustment::default(), |so_far, applied| applied.adjust(so_far));
    adjustment.ratio(usual_share(occasion.passed, occasion.half)).max(Ratio::ZERO)
}

/// The shares of some damage that a creature would take after a failed save, and after a success.
#[inline]
pub fn shares_taken(fight: &Fight, who: Entity, save: &SaveDef, tags: Tags) -> [f64; 2] {
    let scope = Scope::of(fight, who);
    if !scope.is_modified(StatSet::of(&[Stat::SaveDamage])) {
        return [false, true].map(|passed| usual_share(passed, save.half).to_f64());
    }
    let (target, test) = (Some(fight.id(who)), Some(Test::Save(Some(save.ability))));
    [false, true].map(|passed| {
        let occasion = Occasion { stage: Stage::Judged, target, test, tags, passed, half: save.half, ..default() };
        modified_share(&occasion, &scope.during(&occasion).applying(Stat::SaveDamage)).to_f64()
    })
}

fn take_share(resolver: &mut Resolver, mut damage: RolledDamage, occasion: &Occasion) {
    let (fight, who) = (resolver.fight, resolver.fight.anyone(occasion.target));
    let applying = Scope::of(fight, who).during(occasion).applying(Stat::SaveDamage);
    resolver.agenda.pay_for(applying.iter().flat_map(Applied::costs));
    let (usual, share) = (usual_share(occasion.passed, occasion.half), modified_share(occasion, &applying));
    let by = || applying.iter().map(|applied| applied.holding.name()).collect::<Vec<_>>().join(" and ");
    if share == Ratio::ZERO {
        if share != usual {
            resolver.note(who, || Fact::Altered { by: by(), how: Alteration::NoDamage });
        }
        return;
    }
    if share != usual {
        damage.adjust(Adjustment { times: share, ..default() }, &by());
    }
    damage::strike(resolver, damage, fight.id(who), share == usual && occasion.passed);
}

/// Holds the resolution until the saves that it hangs on are answered. If nobody can be asked, the dice are thrown.
pub fn await_answers(resolver: &mut Resolver) {
    let open = resolver.fight.questions().0.iter().filter(|question| question.call.holds_things_up());
    let savers: Vec<_> = open.map(|question| question.who).collect();
    let Some(&first) = savers.first() else { return };
    if resolver.agenda.is_going_on || resolver.agenda.is_played_by(Mode::Everyone) {
        resolver.agenda.then(EffectTask::Answer(first, SaveTerms::Throw));
    } else {
        resolver.agenda.waiting = Some(Waiting::Saves(savers));
    }
    resolver.agenda.then(Resolution::AwaitSaves);
}

/// `damage` is what came in before temporary HP.
pub fn test_concentration(resolver: &mut Resolver, who: CreatureId, damage: Amount, source: Option<CreatureId>) {
    let fight = resolver.fight;
    if fight.status(fight.anyone(who)).concentration.is_some() {
        let dc = (damage / 2).clamp(10, if fight.rules.is_2024() { 30 } else { Amount::MAX }) as i32;
        let call = SaveCall::new(Ability::Con, dc, "losing concentration", Stake::Concentration);
        resolver.agenda.then(SaveCall { source, ..call }.of(who, SaveTerms::Roll));
    }
}

pub fn death_save(resolver: &mut Resolver, who: CreatureId, face: Option<u32>) {
    let mut occasion = Occasion { target: Some(who), test: Some(Test::Save(None)), ..default() };
    d20::roll(resolver, &mut occasion, 0, face.map_or(Die::Thrown, Die::Face));
    // A result that a modifier fixes moves the total just far enough, and no face overrules it.
    let forced =
        forcing(resolver.fight, &occasion).map(|applied| (applied.modifier.result, applied.holding.name().to_owned()));
    if let Some((result, by)) = forced {
        let (roll, succeeds) = (&mut occasion.roll, result == Some(Verdict::Succeeds));
        let total = if succeeds { roll.total.max(DEATH_SAVE_DC) } else { roll.total.min(DEATH_SAVE_DC - 1) };
        roll.terms.push(Term { by, amount: Ratio::whole((total - roll.total).into()) });
        (roll.extra, roll.total) = (roll.extra + total - roll.total, total);
        roll.natural *= u32::from(roll.natural != if succeeds { 1 } else { 20 });
    }
    resolver.agenda.then(LifeTask::DeathSave(who, Box::new(occasion.roll)));
}

/// Cover helps a DEX save, measured from where the danger starts.
fn cover_against(fight: &Fight, call: &SaveCall, who: Entity) -> Option<Term> {
    let cause =
        call.cause().filter(|_| call.ability == Ability::Dex && !call.is_check && map::may_have_cover(fight))?;
    let user = fight.entity(cause.user?).filter(|_| !cause.is_rider || cause.prompt.is_none())?;
    let action = repertoire::find(fight, user, cause.id?).filter(|action| !action.has_tag(map::IGNORES_COVER))?;
    let (own, is_thrown) = (Body::of(fight, user), action.area.is_some_and(|area| area.is_thrown(action.range)));
    let origin = if is_thrown { Body::point(map::landing_spot(fight, own, cause.at?)) } else { own };
    Term::of_cover(map::cover_from(fight, user, origin, who, Body::of(fight, who)))
}
