//! What one action is for, how far it reaches, and what it usually deals.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Appraiser, effects_of, is_swung_or_thrown};
use crate::{
    ai::{
        moves::{Concern, Move, Role, Travel},
        rating::{Rating, USUAL_HIT, estimate, is_harmful},
    },
    data::schema::{
        Ability, ActionDef, Activation, Application, AttackRoll, Destination, Detail, Formula, Measure, Node, Outcome,
    },
    rules::{
        actions,
        creature::{MANA, STAMINA, flags},
        values::Tags,
    },
    units::{Feet, Id, known},
};

impl Appraiser<'_> {
    /// Whether weighing can make something of an outcome.
    fn is_weighable(&self, outcome: &Outcome) -> bool {
        use Outcome::*;
        match outcome {
            Effect(effect) | Apply(Application { effect, .. }) => {
                self.rating(*effect).is_some_and(|rating| rating.is_known())
            }
            Damage(_) | Heal(_) | TempHp(_) | Kill | Stabilize | Revive(_) | Cure(_) | Dispel | Escape | Distract => {
                true
            }
            Push(_)
            | Zone(_)
            | MoveZone(_)
            | Summon(_)
            | Transform(_)
            | Strike
            | Attack
            | Cast(_)
            | Use(_)
            | Move(_)
            | Fall
            | Vanish
            | Set(Measure::Hp | Measure::MaxHp, _) => true,
            Give(what, _) | Take(what, _) | Steal(what, _) => [MANA, STAMINA].contains(what),
            Save(save) => !save.damage.is_empty(),
            _ => false,
        }
    }

    fn is_kind(&self, action: &ActionDef, role: Role) -> bool {
        let helps = |role: Role| matches!(role, Role::Heal | Role::Boon(_) | Role::Cure(_));
        let is_aimed =
            action.area.is_some() || action.does.iter().any(|own| matches!(own, Outcome::Zone(zone) if !zone.follows));
        // What a zone's maker gains by it says nothing of whom to lay it on.
        let helps_others = |own: &Outcome| {
            !matches!(own, Outcome::OnUser(_))
                && self.purpose(action, std::slice::from_ref(own), 0).is_some_and(|(role, _)| helps(role))
        };
        action.attack.is_none()
            && ((helps(role) && (!is_aimed || action.does.iter().any(helps_others)))
                || (role == Role::Other && only_mends(action)))
    }

    fn cuts_both_ways(&self, outcome: &Outcome) -> bool {
        match outcome {
            Outcome::Save(_) | Outcome::If(_) | Outcome::Dispel => true,
            Outcome::Cure(id) => self.defs.get(|all| &all.effects, *id).is_some_and(|def| !is_harmful(self.defs, def)),
            _ => false,
        }
    }

    fn concern(&self, action: &ActionDef) -> Concern {
        use Outcome::*;
        let only_carries = |rating: Rating| !Rating { dashes: 0.0, disengages: false, ..rating }.is_known();
        let counts = |outcome: &Outcome| match outcome {
            Effect(effect) | Apply(Application { effect, .. }) => !self.rating(*effect).is_none_or(only_carries),
            other => self.is_weighable(other),
        };
        let tends = |outcome: &Outcome| matches!(outcome, Cure(_) | Dispel | Escape | Stabilize | Revive(_));
        if action.is_upkeep() || action.attack.is_some() || action.any_outcome(|own| counts(own) && !tends(own)) {
            Concern::Anyone
        } else if action.any_outcome(tends) {
            Concern::TheAfflicted
        } else {
            Concern::Nobody
        }
    }

    fn travel(&self, action: &ActionDef) -> Option<Travel> {
        let mut left = Vec::new();
        action.does.iter().for_each(|outcome| effects_of(outcome, &mut left));
        let is_own = action.range.is_none() && action.area.is_none();
        let is_a_move = action.does.iter().all(|outcome| matches!(outcome, Outcome::Move(_) | Outcome::OnUser(_)));
        let ratings = || left.iter().filter(|_| is_own).filter_map(|id| self.rating(*id));
        let travel = Travel {
            dashes: ratings().any(|rating| rating.dashes > 0.0)
                || (is_a_move && action.any_outcome(|own| matches!(own, Outcome::Move(_)))),
            disengages: ratings().any(|rating| rating.disengages),
            leaves: ratings().any(|rating| rating.is_away),
            blinks: action.any_outcome(|outcome| *outcome == Outcome::Teleport(Destination::Aim)),
            form: None,
        };
        (travel != Travel::default()).then_some(Travel { form: action.choices.last().copied(), ..travel })
    }

    /// How near it must be for an action that is made of a move and a blow.
    fn reach_of(&self, action: &ActionDef) -> Option<Feet> {
        let melee = || self.actions.iter().filter_map(|own| own.melee_reach()).max().or(Some(Feet::SQUARE));
        let blow = action.does.iter().find_map(|outcome| match outcome {
            Outcome::Use(id) => self.actions.iter().find(|own| own.id == *id)?.range,
            Outcome::Strike => melee(),
            _ => None,
        })?;
        let walked = action
            .does
            .iter()
            .map(|outcome| if let Outcome::Move(most) = outcome { self.estimate(action, most.node()) } else { 0.0 });
        Some((blow + Feet::from_f64(walked.sum())).min(action.range?))
    }

    pub(super) fn single(&self, action: &Arc<ActionDef>) -> Option<Move> {
        let travel = self.travel(action);
        let is_weighable =
            || travel.is_some() || action.is_upkeep() || action.any_outcome(|outcome| self.is_weighable(outcome));
        let (role, value) = self.appraise(action).or_else(|| is_weighable().then_some((Role::Other, 0.0)))?;
        if matches!(role, Role::Hex(_) | Role::Boon(_)) && !is_weighable() {
            return None;
        }
        let repeats = actions::is_one_of_its_attacks(action);
        let then = vec![action.id; if repeats { self.arms.extra_attacks.min(100) as usize } else { 0 }];
        let range = if is_swung_or_thrown(action) {
            Some(Feet::SQUARE)
        } else {
            let spread = action.area.filter(|area| !area.is_thrown(action.range)).map(|area| area.extent());
            self.reach_of(action).or(spread).or(action.range).or(action.swing.map(|swing| swing.reach + action.lunge))
        };
        let role = if range.is_none() && matches!(role, Role::Harm | Role::Hex(_)) { Role::Other } else { role };
        let changes_sides = action.any_outcome(|outcome| matches!(outcome, Outcome::Transform(_) | Outcome::Summon(_)));
        let role = if changes_sides && role != Role::Harm { Role::Other } else { role };
        let is_simple = action.needs == default()
            && action.cost.is_empty()
            && (action.recharge, &action.uses, &action.spell, action.shared) == (None, &None, &None, None)
            && action.cooldown.is_zero()
            && action.activation() == Activation::Action;
        Some(Move {
            action: action.clone(),
            role,
            value: value * (then.len() + 1) as f64,
            range,
            then,
            is_simple,
            opener: None,
            is_obvious: !action.has_tag(known!("situational")),
            is_for_itself: action.does.iter().all(|outcome| matches!(outcome, Outcome::Summon(_) | Outcome::OnUser(_)))
                && action.attack.is_none(),
            is_kind: self.is_kind(action, role),
            is_two_edged: role != Role::Heal && action.any_outcome(|outcome| self.cuts_both_ways(outcome)),
            travel,
            concern: self.concern(action),
            hides: action.any_outcome(|outcome| *outcome == Outcome::Effect(flags::HIDING)),
            is_covered: false,
            is_missile: action.hit_tags().contains(Tags::WEAPON | Tags::RANGED) && !is_swung_or_thrown(action),
        })
    }

    pub(super) fn sequence(&self, action: &Arc<ActionDef>, way: &[Id]) -> Option<Move> {
        let part = |id: &Id| {
            self.actions
                .iter()
                .find(|part| part.id == *id && part.sequence.is_empty())
                .and_then(|part| self.single(part))
        };
        let mut parts: Vec<_> = way.iter().filter_map(part).collect();
        // An area is weighed from where it stands, so it comes before any walk to a foe.
        parts.sort_by_key(|part| part.action.area.is_none());
        let harmful = || parts.iter().filter(|part| part.role == Role::Harm);
        Some(Move {
            action: action.clone(),
            role: Role::Harm,
            value: harmful().map(|part| part.value / (part.then.len() + 1) as f64).sum(),
            range: Some(harmful().filter_map(|part| part.range).min()?),
            then: parts.iter().rev().map(|part| part.action.id).collect(),
            is_simple: false,
            is_obvious: true,
            is_for_itself: false,
            is_kind: false,
            is_two_edged: false,
            travel: None,
            concern: Concern::Anyone,
            hides: false,
            is_covered: false,
            is_missile: harmful().all(|part| part.is_missile),
            opener: parts
                .iter()
                .find(|part| matches!(part.role, Role::Hex(_)) && part.action.area.is_some() && part.is_simple)
                .filter(|part| !matches!(part.action.does[..], [Outcome::If(_)]))
                .map(|part| part.action.id),
        })
    }

    fn appraise(&self, action: &ActionDef) -> Option<(Role, f64)> {
        let level = f64::from(action.spell.as_ref().map_or(1, |spell| spell.level));
        let damage = self.damage(action, &action.does, 0);
        if damage > 0.0 {
            let tier = if level == 0.0 { self.stats.cantrip_tier(self.identity) } else { 1 };
            let lands = if action.attack.is_some() { USUAL_HIT } else { 1.0 } * action.miss.rest().ratio().to_f64();
            return Some((Role::Harm, damage * lands * f64::from(tier) * f64::from(action.strikes.unwrap_or(1))));
        }
        self.purpose(action, &action.does, 0).map(|(role, value)| (role, value.unwrap_or(4.0 + 4.0 * level)))
    }

    /// What a parcel with no damage is for, and its worth where that is a number of HP.
    fn purpose(&self, action: &ActionDef, parcel: &[Outcome], depth: u8) -> Option<(Role, Option<f64>)> {
        let effect = |id: Id| {
            self.defs
                .get(|all| &all.effects, id)
                .map(|def| (if is_harmful(self.defs, def) { Role::Hex(id) } else { Role::Boon(id) }, None))
        };
        parcel
            .iter()
            .filter(|_| depth < 4)
            .find_map(|outcome| match outcome {
                Outcome::Heal(amount) => Some((Role::Heal, Some(self.average(action, amount)))),
                Outcome::Effect(id) => effect(*id),
                Outcome::Apply(application) => effect(application.effect),
                Outcome::ExtraAction => Some((Role::Surge, None)),
                Outcome::Cure(name) => Some((Role::Cure(*name), None)),
                // Nobody saves against a kindness.
                Outcome::Save(save) => self.purpose(action, &save.failed, depth + 1).map(|found| match found {
                    (Role::Boon(id), worth) => (Role::Hex(id), worth),
                    other => other,
                }),
                Outcome::Pool(pool) => self.purpose(action, &pool.does, depth + 1),
                Outcome::If(branch) => self
                    .purpose(action, &branch.then, depth + 1)
                    .or_else(|| self.purpose(action, &branch.otherwise, depth + 1)),
                Outcome::OnUser(inner) | Outcome::Sometimes(_, inner) => self.purpose(action, inner, depth + 1),
                Outcome::Cast(id) => self.purpose(action, &self.defs.get(|all| &all.actions, *id)?.does, depth + 1),
                _ => None,
            })
            .filter(|_| !action.has_tag(known!("dodge")))
    }

    fn damage(&self, action: &ActionDef, parcel: &[Outcome], depth: u8) -> f64 {
        let worth = |outcome: &Outcome| {
            let own: f64 = outcome.damage().iter().map(|part| self.average(action, &part.amount)).sum();
            match outcome {
                Outcome::Damage(_) => own.max(0.1),
                Outcome::Save(save) => {
                    own * if save.half { 0.75 } else { 0.55 } + 0.55 * self.damage(action, &save.failed, depth + 1)
                }
                Outcome::Sometimes(chance, inner) => chance.ratio().to_f64() * self.damage(action, inner, depth + 1),
                // A test with one empty side only says whom it works on, and those are the only ones aimed at.
                Outcome::If(branch) if parcel.len() == 1 && (branch.then.is_empty() || branch.otherwise.is_empty()) => {
                    self.damage(action, &branch.then, depth + 1) + self.damage(action, &branch.otherwise, depth + 1)
                }
                Outcome::If(branch) => {
                    (self.damage(action, &branch.then, depth + 1) + self.damage(action, &branch.otherwise, depth + 1))
                        / 2.0
                }
                Outcome::Cast(id) => self
                    .defs
                    .get(|all| &all.actions, *id)
                    .map_or(0.0, |cast| self.damage(action, &cast.does, depth + 1)),
                Outcome::Use(id) if action.range.is_some() && action.spell.is_none() => {
                    let used = self.actions.iter().find(|own| own.id == *id);
                    used.map_or(0.0, |used| USUAL_HIT * self.damage(used, &used.does, depth + 1))
                }
                Outcome::Kill => 50.0,
                _ => 0.0,
            }
        };
        parcel.iter().filter(|_| depth < 4).map(worth).sum()
    }

    /// Effects are left out, so that a move's worth stays the same through a fight.
    pub(super) fn average(&self, action: &ActionDef, formula: &Formula) -> f64 {
        let score = |ability: Ability| self.stats.abilities[ability as usize];
        let power = action.power.map_or(0, |power| power.times.of(score(power.from).into()));
        formula.dice.average()
            + formula.plus.as_ref().map_or(0.0, |plus| self.estimate(action, plus.node()))
            + power as f64
    }

    /// What depends on the moment counts as 1.
    fn estimate(&self, action: &ActionDef, node: &Node) -> f64 {
        estimate(node, &|other| match other {
            Node::Detail(Detail::Mod) => self.modifier(action.attack).into(),
            Node::Detail(Detail::Slot) => action.spell.as_ref().map_or(1, |spell| spell.level).into(),
            Node::Detail(Detail::Level) | Node::Measure(_, Measure::Level) => {
                self.stats.level_with(self.identity).into()
            }
            Node::Measure(_, Measure::Speed) => self.stats.speed.to_f64(),
            _ => 1.0,
        })
    }

    fn modifier(&self, roll: Option<AttackRoll>) -> i32 {
        let best = |of: &[Ability]| {
            of.iter().map(|ability| Ability::modifier(self.stats.abilities[*ability as usize])).max().unwrap_or(0)
        };
        match (roll, self.stats.casting.ability) {
            (Some(AttackRoll::Strength), _) => best(&[Ability::Str]) + self.arms.weapon_bonus,
            (Some(AttackRoll::Dexterity), _) => best(&[Ability::Dex]) + self.arms.weapon_bonus,
            (Some(AttackRoll::Finesse), _) => best(&[Ability::Str, Ability::Dex]) + self.arms.weapon_bonus,
            (_, Some(casting)) => best(&[casting]),
            (_, None) => best(&[Ability::Int, Ability::Wis, Ability::Cha]),
        }
    }
}

/// Whether it, or its zone, gives HP and does nothing else.
fn only_mends(action: &ActionDef) -> bool {
    action.does.iter().all(|outcome| match outcome {
        Outcome::Zone(zone) => {
            let mut acts = zone.triggers.iter().flat_map(|trigger| &trigger.does).chain(&zone.tick).peekable();
            acts.peek().is_some() && acts.all(Outcome::gives_hp)
        }
        other => other.gives_hp(),
    })
}
