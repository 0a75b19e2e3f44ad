//! What each kind of outcome does to a target.

use bevy::prelude::*;

use super::{Cause, RolledDamage};
use crate::{
    data::schema::{ActionDef, Application, Branch, DamageDice, Destination, Formula, Outcome, SaveDef, Until},
    rules::{
        Board, Consequence, Deadline, EffectChange, Fact, Life, SaveCall, SaveTerms, Stake, Tags, Terms, TurnEdge,
    },
    units::{Degrees, Feet, Id},
};

impl Board<'_, '_, '_> {
    pub fn deliver_outcome(&mut self, outcome: &Outcome, cause: &Cause, targets: &[Entity]) {
        let user = cause.user.and_then(|id| self.entity(id));
        match outcome {
            _ if targets.is_empty() => {}
            Outcome::Damage(parts) => self.deal(parts, &[], cause, targets),
            Outcome::Heal(amount) => {
                let blow = self.roll_healing(amount, cause);
                self.strike_all(blow, targets);
            }
            Outcome::TempHp(amount) => {
                let amount = self.roll_healing(amount, cause).parts.iter().map(|part| part.amount.max(0)).sum();
                for &target in targets {
                    if !self.is_dead(target) && self.health(target).is_some() {
                        self.grant_temp_hp(target, amount);
                    }
                }
            }
            Outcome::Save(save) => self.force_save(save, cause, user, targets),
            Outcome::OnUser(outcomes) => {
                self.deliver(outcomes, &Cause { parcel: 0, ..cause.clone() }, user.as_slice(), &[])
            }
            Outcome::Cast(id) => {
                if let Some(action) = self.defs.get(|all| &all.actions, *id).filter(|_| self.may_chain(cause.depth)) {
                    let cause = Cause {
                        tags: cause.tags | action.hit_tags(),
                        depth: cause.depth.saturating_add(1),
                        ..cause.clone()
                    };
                    self.deliver(&action.does, &cause, targets, &[]);
                }
            }
            Outcome::Remind(text) => self.note(user.unwrap_or(targets[0]), || Fact::Reminder(text.clone())),
            _ => targets.iter().for_each(|target| self.affect(outcome, cause, user, *target)),
        }
    }

    pub fn roll_healing(&mut self, amount: &Formula, cause: &Cause) -> RolledDamage {
        let cause = Cause { tags: cause.tags | Tags::HEALING, extra_dice: 0, ..cause.clone() };
        self.roll_blow(&[DamageDice { amount: amount.clone(), damage_type: None }], &[], &cause)
    }

    /// The outcomes that each target takes by itself.
    fn affect(&mut self, outcome: &Outcome, cause: &Cause, user: Option<Entity>, target: Entity) {
        if self.is_dead(target) && !matches!(outcome, Outcome::Steal(..) | Outcome::Take(..)) {
            return;
        }
        match outcome {
            Outcome::Effect(effect) => {
                self.apply_on_terms(&Application { effect: *effect, ..default() }, cause, user, target)
            }
            Outcome::Apply(application) => self.apply_on_terms(application, cause, user, target),
            Outcome::Cure(name) => _ = self.cure(target, *name),
            Outcome::Flag(flag) => self.raise_flag(target, *flag),
            Outcome::Raise(ability, by) => {
                self.autopilot.muster.calm = false;
                let score = &mut self.stats_mut(target).abilities[*ability as usize];
                *score = score.saturating_add(*by).clamp(0, 1_000_000);
                self.note(target, || Fact::Raised(*ability, *by));
            }
            Outcome::Give(what, amount) => _ = self.give(target, *what, *amount),
            Outcome::Take(what, amount) => _ = self.give(target, *what, -amount),
            Outcome::Steal(what, amount) => {
                if let Some(thief) = user {
                    let taken = -self.give(target, *what, -amount);
                    self.give(thief, *what, taken);
                }
            }
            Outcome::Teach(action) => self.teach(target, *action),
            Outcome::Teleport(destination) => self.teleport(target, *destination, user),
            Outcome::Push(distance) => self.push(target, user.unwrap_or(target), *distance),
            Outcome::Kill => self.set_life(target, Life::Dead),
            Outcome::Stabilize if *self.life(target) == Life::Unconscious => self.set_life(target, Life::Stable),
            Outcome::Sometimes(chance, outcomes) if self.dice.test(*chance) => {
                self.deliver(outcomes, cause, &[target], &[])
            }
            Outcome::If(branch) => self.deliver(self.branch_for(branch, target), cause, &[target], &[]),
            Outcome::ExtraAction => self.economy_mut(target).action = false,
            _ => {}
        }
    }

    fn force_save(&mut self, save: &SaveDef, cause: &Cause, user: Option<Entity>, targets: &[Entity]) {
        // Dice behind a save are not the attack's, so a critical leaves them alone.
        let cause = Cause { tags: cause.tags.without(Tags::CRITICAL), ..cause.clone() };
        let standing: Vec<_> = targets.iter().copied().filter(|target| !self.is_dead(*target)).collect();
        if standing.is_empty() {
            return;
        }
        let blow = (!save.damage.is_empty()).then(|| self.roll_blow(&save.damage, &[], &cause));
        let against = cause.name.as_deref().unwrap_or_default().to_owned();
        let (magical, passed) = (cause.tags.has(Tags::MAGICAL) && !cause.tags.has(Tags::WEAPON), cause.passed.clone());
        let consequence =
            Consequence { blow, half: save.half, cause, failed: save.failed.clone(), passed: save.passed.clone() };
        let call = SaveCall::new(save.ability, self.dc(save.dc, user), against, Stake::Parcel(Box::new(consequence)));
        self.call_all_to_save(&standing, &SaveCall { magical, ..call }, passed.as_deref());
    }

    /// The same save for each target, in order. With `passed`, no dice are thrown.
    pub fn call_all_to_save(
        &mut self,
        targets: &[Entity],
        call: &SaveCall,
        passed: Option<&[crate::units::CreatureId]>,
    ) {
        for &target in targets {
            let terms = passed.map_or(SaveTerms::Roll, |passed| SaveTerms::Given(passed.contains(&self.id(target))));
            self.call_for_save(target, call.clone(), terms);
        }
    }

    fn dc(&self, stated: Option<i32>, user: Option<Entity>) -> i32 {
        let user = user.unwrap_or(Entity::PLACEHOLDER);
        stated.unwrap_or_else(|| self.stats(user).spell_dc(self.status(user)))
    }

    fn apply_on_terms(&mut self, application: &Application, cause: &Cause, user: Option<Entity>, target: Entity) {
        let Some(def) = self.defs.get(|all| &all.effects, application.effect) else { return };
        let is_held = user.is_some_and(|user| self.status(user).concentration.is_some());
        if cause.concentration && !is_held {
            return;
        }
        let deadline = |until: Until| {
            let edge =
                if matches!(until, Until::UserStarts | Until::TargetStarts) { TurnEdge::Start } else { TurnEdge::End };
            let mover = user.filter(|_| matches!(until, Until::UserStarts | Until::UserEnds)).unwrap_or(target);
            Deadline { edge, who: self.id(mover), begun: false }
        };
        let terms = Terms {
            source: cause.user,
            lasts: application.lasts,
            until: application.until.map(deadline),
            save_ends: application.save_ends.map(|ability| (ability, self.dc(application.dc, user))),
            concentration: cause.concentrating(),
            strength: application.strength,
            magical: cause.tags.has(Tags::MAGICAL),
            reflected: false,
        };
        self.apply_effect(target, def, terms);
    }

    fn raise_flag(&mut self, who: Entity, flag: Id) {
        let immune = self.is_immune_to_flag(who, flag);
        self.note(who, || Fact::Effect {
            name: flag.title(),
            change: if immune { EffectChange::Immune } else { EffectChange::Began(None) },
        });
        if !immune {
            self.autopilot.muster.calm = false;
            self.status_mut(who).flags.insert(flag);
            self.review(who);
        }
    }

    fn teach(&mut self, pupil: Entity, action: Id) {
        let learned = self.defs.get(|all| &all.actions, action).is_some_and(|def| {
            self.level(pupil) >= def.to_learn.level
                && def.to_learn.knows.iter().all(|id| self.knowledge(pupil).has(*id))
        });
        if learned {
            self.knowledge_mut(pupil).knows.insert(action);
        }
        self.note(pupil, || Fact::Learned { action, learned });
    }

    fn teleport(&mut self, who: Entity, destination: Destination, user: Option<Entity>) {
        let beside = |user: Entity| {
            let from = self.spot(user);
            from.along(if user == who { Degrees::default() } else { from.bearing(self.spot(who)) }, Feet::SQUARE)
        };
        let spot = match destination {
            Destination::Spot(spot) => Some(spot),
            Destination::Room(id) => self.encounter.room(id).map(|room| room.middle()),
            Destination::User => user.map(beside),
        };
        if let Some(spot) = spot {
            self.relocate(who, spot);
        }
    }

    /// False when the whole parcel is one test, and this target's side of it is empty.
    #[inline]
    pub fn works_on(&self, action: &ActionDef, target: Entity) -> bool {
        !matches!(&action.does[..], [Outcome::If(branch)] if action.attack.is_none() && self.branch_for(branch, target).is_empty())
    }

    fn branch_for<'b>(&self, branch: &'b Branch, who: Entity) -> &'b [Outcome] {
        if self.fits(branch, who) { &branch.then } else { &branch.otherwise }
    }

    pub fn fits(&self, branch: &Branch, who: Entity) -> bool {
        let identity = self.identity(who);
        let usual_type = (identity.kind == crate::data::schema::Kind::Player).then_some(Id::known("humanoid"));
        (branch.flags.is_empty() || self.status(who).has_any(&branch.flags))
            && (branch.types.is_empty()
                || identity.creature_type.or(usual_type).is_some_and(|own| branch.types.contains(&own)))
            && branch.size_at_most.is_none_or(|size| identity.size <= size)
            && branch.hp_at_most.is_none_or(|hp| self.health(who).is_some_and(|health| health.current() <= hp))
    }
}
