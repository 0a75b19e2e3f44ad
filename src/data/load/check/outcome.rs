//! Outcomes, wherever they stand.

use super::{AMOUNT, COUNT, Checked, STATISTIC, Scope, Setting, Within, amount, each, name, number, one_of, require};
use crate::{
    data::schema::Word,
    data::schema::{
        ActionDef, Activation, Application, Cue, DamageDice, Destination, Expr, Formula, Measure, Outcome, Summons,
        THAT_EFFECT, THAT_TYPE, ZoneDef, is_default,
    },
    units::{Feet, Id, MAX_REPEATS, Ratio, Ticks},
};

/// What `Set` can write.
const WRITABLE: &[Measure] = {
    use Measure::{Ac, Cha, Con, Dex, Hp, Int, MaxHp, Size, Speed, Str, TempHp, Wis};
    &[Hp, MaxHp, TempHp, Str, Dex, Con, Int, Wis, Cha, Ac, Speed, Size]
};

impl Scope<'_> {
    pub(super) fn outcomes(&self, outcomes: &[Outcome], setting: Setting) -> Checked {
        each(outcomes, |outcome| check_stage(outcome, setting).and_then(|()| self.outcome(outcome, setting)))
    }

    fn outcome(&self, outcome: &Outcome, setting: Setting) -> Checked {
        let nested = |outcomes: &[Outcome]| self.outcomes(outcomes, setting);
        match outcome {
            Outcome::Damage(parts) => {
                require(!parts.is_empty(), || "Damage needs an amount, as in Damage([\"2d6 fire\"])".into())?;
                each(parts, |part| self.damage(part)).at(0)
            }
            Outcome::AddDamage(part) => self.typed_amount(part),
            Outcome::Heal(formula) | Outcome::TempHp(formula) | Outcome::Survive(formula) => self.hit_points(formula),
            Outcome::ReduceDamage(DamageDice { amount, damage_type }) => self
                .hit_points(amount)
                .and_then(|()| damage_type.iter().try_for_each(|name| self.type_or_that_type(name))),
            Outcome::SetRoll(formula) | Outcome::AddToRoll(formula) | Outcome::AddToAc(formula) => {
                number("a bonus", Some(formula.dice.modifier()), STATISTIC).and_then(|()| self.formula(formula))
            }
            Outcome::ScaleDamage(id, times) => {
                self.type_or_that_type(id)?;
                let is_sound = (Ratio::ZERO..=Ratio::whole(1000)).contains(times);
                require(is_sound, || format!("a multiplier is from 0 to the limit of 1,000, not {times}")).at(1)
            }
            Outcome::ConvertDamage(from, into) => {
                from.iter().try_for_each(|id| self.type_or_that_type(id))?;
                if *into == THAT_TYPE { Ok(()) } else { self.damage_type(into).at(1) }
            }
            Outcome::Save(save) => {
                save.dc.iter().try_for_each(|dc| self.bounded("dc", dc, STATISTIC))?;
                each(&save.damage, |part| self.damage(part)).at("damage")?;
                nested(&save.failed).at("failed")?;
                nested(&save.passed).at("passed")
            }
            Outcome::Check(check) => {
                self.bounded("dc", &check.dc, STATISTIC)?;
                nested(&check.failed).at("failed")?;
                nested(&check.passed).at("passed")
            }
            Outcome::Contest(contest) => {
                let has_sides = !contest.skills.is_empty() && !contest.against.is_empty();
                require(has_sides, || "a Contest needs 'skills' and 'against'".into())?;
                nested(&contest.won).at("won")
            }
            Outcome::Pool(pool) => {
                self.formula(&pool.hp).at("hp")?;
                self.optional(&pool.when).at("when")?;
                nested(&pool.does).at("does")
            }
            Outcome::Throw(_, formula) | Outcome::Revive(formula) => self.formula(formula),
            Outcome::SpendMovement(feet)
            | Outcome::Move(feet)
            | Outcome::Flee(feet)
            | Outcome::Approach(feet)
            | Outcome::Rise(feet) => self.expression(feet),
            Outcome::MoveZone(terms) => {
                require(terms.by > Feet::ZERO, || "a zone moves by more than 0 ft".into()).at("by")
            }
            Outcome::Spend(share) => {
                require(matches!(share, Activation::Action | Activation::Bonus | Activation::Reaction), || {
                    "Spend takes Action, Bonus or Reaction".into()
                })
            }
            Outcome::Effect(id) => self.effect_or_that_effect(id),
            Outcome::Apply(application) => self.application(application),
            Outcome::Weaken(id, by) => {
                self.effect_id(id).at(0).and_then(|()| self.bounded("an amount", by, 1..=*COUNT.end()).at(1))
            }
            Outcome::End => require(setting.is_in_effect, || {
                "End ends the effect that it stands in, and this is none; use Cure(\"name\")".into()
            }),
            Outcome::Mark(_, value) | Outcome::Keep(_, value) | Outcome::Restore(_, value) => {
                self.expression(value).at(1)
            }
            Outcome::Raise(_, change) => number("a change", Some(*change), STATISTIC),
            Outcome::Set(what, to) => {
                require(WRITABLE.contains(what), || {
                    let names: Vec<_> = WRITABLE.iter().map(|measure| measure.word()).collect();
                    format!("Set cannot write {what}, only {}", names.join(", "))
                })
                .at(0)?;
                self.bounded("a number", to, AMOUNT).at(1)
            }
            Outcome::Give(_, count) | Outcome::Take(_, count) | Outcome::Steal(_, count) => {
                self.bounded("an amount", count, AMOUNT).at(1)
            }
            Outcome::Custom(id, amount) => {
                self.added(Word::Outcome, *id).at(0).and_then(|()| self.expression(amount).at(1))
            }
            Outcome::Teach(id) => self.action_id(id),
            Outcome::Cast(id) => self.cast(*id),
            Outcome::Use(id) => self.usable(*id, setting),
            // A library with no rooms of its own may be meant for those of an encounter.
            Outcome::Teleport(Destination::Room(id)) | Outcome::PushFrom(Destination::Room(id), _)
                if !self.rooms.is_empty() =>
            {
                one_of("room", *id, self.rooms.iter().map(|room| room.id))
            }
            Outcome::Zone(zone) => self.zone(zone),
            Outcome::Summon(summons) => self.summons(summons, setting),
            Outcome::Transform(terms) => {
                terms.during.iter().try_for_each(|id| self.effect_id(id)).at("during")?;
                self.creature_id(&terms.into).at("into")
            }
            Outcome::OnUser(outcomes) => nested(outcomes).at(0),
            Outcome::To(whom, outcomes) | Outcome::By(whom, outcomes) => {
                self.whom(whom).at(0).and_then(|()| nested(outcomes).at(1))
            }
            Outcome::Sometimes(_, outcomes) => nested(outcomes).at(1),
            Outcome::If(branch) => {
                self.optional(&branch.when).at("when")?;
                number("hp_at_most", branch.hp_at_most, AMOUNT)?;
                nested(&branch.then).at("then")?;
                nested(&branch.otherwise).at("otherwise")
            }
            Outcome::Cure(_)
            | Outcome::Flag(_)
            | Outcome::Teleport(_)
            | Outcome::Push(_)
            | Outcome::PushFrom(..)
            | Outcome::Swap
            | Outcome::Fall
            | Outcome::EndZone(_)
            | Outcome::Escape
            | Outcome::Release
            | Outcome::Dispel
            | Outcome::Vanish
            | Outcome::Attack
            | Outcome::Walk
            | Outcome::Kill
            | Outcome::Stabilize
            | Outcome::ExtraAction
            | Outcome::ExtraReaction
            | Outcome::Distract
            | Outcome::Interrupt
            | Outcome::Strike
            | Outcome::Remind(_)
            | Outcome::Say(_)
            | Outcome::Cancel
            | Outcome::Refund
            | Outcome::Redirect
            | Outcome::Divert(_)
            | Outcome::Advantage
            | Outcome::Disadvantage
            | Outcome::Reroll
            | Outcome::RerollOne
            | Outcome::Succeed
            | Outcome::Fail => Ok(()),
        }
    }

    fn hit_points(&self, formula: &Formula) -> Checked {
        let is_plain = formula.dice.is_flat() && formula.plus.is_none();
        if is_plain { amount("an amount", formula.dice.modifier()) } else { self.formula(formula) }
    }

    fn effect_or_that_effect(&self, id: &Id) -> Checked {
        if *id == THAT_EFFECT { Ok(()) } else { self.effect_id(id) }
    }

    fn application(&self, application: &Application) -> Checked {
        require(!is_default(&application.effect), || "the field 'effect' is missing".into())?;
        self.effect_or_that_effect(&application.effect).at("effect")?;
        application.during.iter().try_for_each(|cause| self.effect_id(cause)).at("during")?;
        check_duration(application.lasts)?;
        application.value.iter().try_for_each(|value| self.damage(value)).at("value")?;
        application.escape.iter().try_for_each(|dc| self.bounded("escape", dc, STATISTIC))?;
        application.dc.iter().try_for_each(|dc| self.bounded("dc", dc, STATISTIC))?;
        let is_a_loss = application.strength.as_ref().and_then(Expr::whole).is_some_and(|strength| strength < 0);
        require(!is_a_loss, || format!("to take strength off, write Weaken(\"{}\", 1)", application.effect))
            .at("strength")?;
        application.strength.iter().try_for_each(|strength| self.bounded("strength", strength, 1..=*COUNT.end()))
    }

    fn cast(&self, id: Id) -> Checked {
        self.action_id(&id)?;
        let casts = |action: &ActionDef| action.any_outcome(|outcome| matches!(outcome, Outcome::Cast(_)));
        require(!self.get(|catalog| &catalog.actions, id).is_some_and(|action| casts(action)), || {
            format!("'{id}' casts an action itself, which could go on for ever")
        })
    }

    /// Outside a stat block its user may be anyone, so anyone's action will do.
    pub(super) fn usable(&self, id: Id, setting: Setting) -> Checked {
        match setting.owner {
            // The attacks of the `attack.` and `offhand` fields are in no library.
            _ if ["attack", "offhand_attack"].contains(&id.as_str()) => Ok(()),
            None => self.anyones_action(id),
            Some(owner) => {
                let own = owner.actions.iter().map(|action| action.id).chain(owner.weapon);
                one_of("action", id, own.chain(self.ids(|catalog| &catalog.actions)))
            }
        }
    }

    fn zone(&self, zone: &ZoneDef) -> Checked {
        name(&zone.name)?;
        require(zone.extent() > Feet::ZERO, || "a zone needs a radius above 0, or a cube or a length".into())
            .at("radius")?;
        let grows = zone.grows != Feet::ZERO;
        require(!grows || zone.cube.or(zone.length).is_none(), || "only a round zone can grow".into()).at("grows")?;
        require(zone.every.is_some() == (grows || !zone.tick.is_empty()), || {
            "'every' and 'tick' go together, as do 'every' and 'grows'".into()
        })
        .at("every")?;
        require(zone.every != Some(Ticks::ZERO), || "every cannot be 0".into()).at("every")?;
        self.outcomes(&zone.tick, Setting::default()).at("tick")?;
        self.outcomes(&zone.ending, Setting::default()).at("ending")?;
        check_duration(zone.lasts)?;
        self.rules(&zone.modifiers, &zone.triggers, Setting { is_passing: true, ..Setting::default() })
    }

    fn summons(&self, summons: &Summons, setting: Setting) -> Checked {
        summons.creature.iter().try_for_each(|id| self.creature_id(id)).at("creature")?;
        self.optional(&summons.budget).at("budget")?;
        if let Some(count) = &summons.count {
            let is_plain = count.dice.is_flat() && count.plus.is_none();
            let least = if is_plain { 1 } else { -MAX_REPEATS };
            number("count", Some(count.dice.average() as i64), least..=MAX_REPEATS)?;
            self.formula(count).at("count")?;
        }
        self.outcomes(&summons.then, setting).at("then")
    }
}

pub fn check_duration(lasts: Option<Ticks>) -> Checked {
    require(lasts != Some(Ticks::ZERO), || "lasts cannot be 0; leave it out for no time limit".into()).at("lasts")
}

/// An outcome that changes an event must answer one that is still open to that change.
fn check_stage(outcome: &Outcome, setting: Setting) -> Checked {
    let stages = outcome.alters();
    require(stages.is_empty() || stages.iter().any(|stage| setting.stages.has(*stage)), || {
        let variant: String = format!("{outcome:?}").chars().take_while(char::is_ascii_alphabetic).collect();
        let cues: Vec<_> = Cue::ALL.iter().filter(|cue| stages.contains(&cue.stage())).map(|cue| cue.word()).collect();
        let fault = if setting.stages.is_empty() {
            "changes an event, so it needs a trigger or an action's answers"
        } else {
            "cannot change this event"
        };
        format!("{variant} {fault}. It works on: {}.", cues.join(", "))
    })
}
