//! What the autopilot makes of each of a creature's actions, worked out once.

use std::sync::Arc;

use super::rating::Rating;
use crate::{
    data::{
        lookup::Lookup,
        schema::{ActionDef, Activation, EffectDef, Expr, Node, Outcome, Role as Whom, State, TacticsDef, ZoneDef},
    },
    rules::{creature::flags, values::Tags},
    units::{Feet, Id},
};

/// What an action is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Harm,
    Heal,
    /// Puts this effect on a foe.
    Hex(Id),
    /// Puts this effect on a friend.
    Boon(Id),
    /// Takes this off a friend.
    Cure(Id),
    /// Gives its user another action.
    Surge,
    /// Only weighing its outcomes tells.
    Other,
}

#[derive(Clone, Debug)]
pub struct Move {
    pub action: Arc<ActionDef>,
    pub role: Role,
    /// Its worth against one target, in points of damage.
    pub value: f64,
    /// How near it wants to be. Unset, it is for the user alone.
    pub range: Option<Feet>,
    /// The further attacks that come with it, the next one last.
    pub then: Vec<Id>,
    /// It has no needs, costs or timers of its own to check.
    pub is_simple: bool,
    /// A part that lays a condition on an area and has no limit of its own, such as a dragon's Frightful Presence.
    /// Those who have met it are inured, so the autopilot uses it once between long rests.
    pub opener: Option<Id>,
    /// The quick choice can tell when it is worth taking.
    pub is_obvious: bool,
    /// Whatever its range, it is cast on its user: a summons.
    pub is_for_itself: bool,
    /// It is meant for friends.
    pub is_kind: bool,
    /// It can help one creature and harm another.
    pub is_two_edged: bool,
    pub travel: Option<Travel>,
    pub concern: Concern,
    /// It is a part of a multiattack that costs nothing more.
    pub is_covered: bool,
    /// It is a weapon that is shot or thrown.
    pub is_missile: bool,
    pub hides: bool,
}

/// Whom a move is worth weighing against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concern {
    Anyone,
    /// It only ends effects or tends the fallen.
    TheAfflicted,
    /// It only gets its user about, or gives it another action.
    Nobody,
}

/// How a move gets its user about.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Travel {
    pub dashes: bool,
    pub disengages: bool,
    /// It teleports, as far as its range.
    pub blinks: bool,
    /// It takes its user off the field.
    pub leaves: bool,
    /// The choice with which it disengages.
    pub form: Option<Id>,
}

impl Move {
    pub fn zone(&self) -> Option<&ZoneDef> {
        self.zones().next()
    }

    pub fn takes_a_slot(&self) -> bool {
        self.action.spell.as_ref().is_some_and(|spell| spell.level > 0)
    }

    pub fn is_a_cantrip(&self) -> bool {
        self.action.spell.is_some() && !self.takes_a_slot()
    }

    /// Whether it is made of attacks with weapons.
    pub fn is_a_blow(&self) -> bool {
        !self.action.sequence.is_empty() || self.action.hit_tags().has(Tags::WEAPON)
    }

    /// Whether it disengages for a bonus action, as often as its user likes.
    pub fn slips_away(&self) -> bool {
        self.travel.is_some_and(|travel| travel.disengages)
            && self.action.activation() == Activation::Bonus
            && self.action.uses.is_none()
    }

    pub fn only_walks(&self) -> bool {
        matches!(self.action.does[..], [Outcome::Move(_)])
    }

    pub fn summons(&self) -> bool {
        self.action.any_outcome(|outcome| matches!(outcome, Outcome::Summon(_)))
    }

    /// Whether it is the end of its user.
    pub fn is_its_last(&self) -> bool {
        let ends = |own: &Outcome| matches!(own, Outcome::Kill | Outcome::Vanish);
        self.action.does.iter().any(|outcome| matches!(outcome, Outcome::OnUser(inner) if inner.iter().any(ends)))
    }

    /// Whether it is for finding those who hide.
    pub fn searches(&self) -> bool {
        self.range.is_none() && self.action.any_outcome(|outcome| *outcome == Outcome::Cure(flags::HIDING))
    }

    pub fn rolls_to_hit(&self) -> bool {
        self.action.attack.is_some()
    }

    /// Whether the attacks that come with it are decided one at a time, so that each can find a new target.
    pub fn is_taken_in_parts(&self) -> bool {
        !self.then.is_empty() && matches!(self.action.activation(), Activation::Action | Activation::Lair)
    }

    /// Whether it is for a creature that its user has grappled.
    pub fn needs_a_grip(&self) -> bool {
        let asks = |test: &Expr| {
            test.node().any(|node| *node == Node::Is(Whom::It, State::Held))
                && !test.node().any(|node| matches!(node, Node::Count(_) | Node::Sum(_)))
        };
        self.action.needs.target_flags.contains(&flags::GRAPPLED)
            || self.action.needs.target.iter().chain(&self.action.deserves).any(asks)
    }

    pub fn zones(&self) -> impl Iterator<Item = &ZoneDef> {
        self.action.does.iter().filter_map(|outcome| if let Outcome::Zone(zone) = outcome { Some(zone) } else { None })
    }
}

/// A creature's options.
#[derive(Debug, Default)]
pub struct Moves {
    pub all: Vec<Move>,
    /// What anyone can do.
    pub common: Vec<Move>,
    /// Those of its weapons that can be swung or thrown, thrown; and a multiattack of those.
    pub thrown: Vec<Move>,
    /// Those that are shot, at their long range.
    pub long_shots: Vec<Move>,
    pub tactics: TacticsDef,
    /// Of the effects that its moves can leave.
    pub(super) ratings: Vec<(Id, Arc<EffectDef>, Rating)>,
    /// The damage that it deals in a usual round, and with one blow.
    pub threat: f64,
    pub strike: f64,
    /// The worth of the best move that it can make only on a foe that it has grappled.
    pub grip: f64,
    /// It does as well from afar as from close by.
    pub is_ranged: bool,
    /// It has no call to go to the front: it does nearly as well from afar, or with cantrips.
    pub keeps_back: bool,
    /// It can disengage in every turn, and still act.
    pub slips_away: bool,
    /// The share of its usual round that hangs on attack rolls.
    pub aims: f64,
    /// The place in [`Self::all`] of its best weapon.
    pub(super) weapon: Option<usize>,
    /// What its best area deals to each whom it catches, and how far apart two can stand and both be caught.
    pub blast: Option<(f64, Feet)>,
    /// How far a trait of its own hurts in every round, and what that deals.
    pub aura: Option<(Feet, f64)>,
    /// The same for its death.
    pub burst: Option<(Feet, f64)>,
    /// The types of the damage of its usual round, each with its share.
    pub damage_types: Vec<(Option<Id>, f64)>,
    pub casts: bool,
    pub heals: bool,
    pub swings: bool,
    /// What it has and the autopilot does not play.
    pub unmodelled: Vec<String>,
    /// It has something besides its action to use in a turn.
    pub has_extras: bool,
    /// How far it has walked decides what a blow does.
    pub has_a_run_up: bool,
    /// Something that is no attack can take the place of one.
    pub has_a_stand_in: bool,
}

impl Moves {
    /// One of its actions by itself.
    pub fn find(&self, id: Id) -> Option<&Move> {
        self.all.iter().chain(&self.common).find(|own| own.action.id == id)
    }

    pub fn best_weapon(&self) -> Option<&ActionDef> {
        Some(&self.all[self.weapon?].action)
    }

    pub fn best_cantrip(&self) -> Option<&Move> {
        let harmful = self.all.iter().filter(|own| own.role == Role::Harm && own.is_a_cantrip());
        harmful.max_by(|one, other| one.value.total_cmp(&other.value))
    }

    /// One of the attacks of a multiattack, thrown if that is.
    pub fn part_of(&self, whole: &Move, id: Id) -> Option<&Move> {
        self.thrown.iter().find(|own| whole.is_missile && own.action.id == id).or_else(|| self.find(id))
    }

    /// Whether a multiattack can be made of either of these alone, or of both.
    pub fn are_interchangeable(&self, one: Id, other: Id) -> bool {
        self.all.iter().map(|own| &own.action.sequence).any(|ways| {
            let is_made_of = |id: Id| ways.iter().any(|way| way.iter().all(|part| *part == id));
            is_made_of(one) && is_made_of(other) && ways.iter().any(|way| way.contains(&one) && way.contains(&other))
        })
    }

    /// Whether a multiattack that ends in one of these may end in the other instead, however it began.
    pub fn may_end_with(&self, owed: Id, other: Id) -> bool {
        let ways = || self.all.iter().flat_map(|own| &own.action.sequence).filter_map(|way| way.split_last());
        let mut starts = ways().filter(|(last, _)| **last == owed).map(|(_, start)| start).peekable();
        starts.peek().is_some() && starts.all(|start| ways().any(|way| way == (&other, start)))
    }

    pub fn effect<'a>(&'a self, defs: Lookup<'a>, id: Id) -> Option<&'a Arc<EffectDef>> {
        let known = self.ratings.iter().find(|(own, ..)| *own == id);
        known.map(|(_, def, _)| def).or_else(|| defs.get(|all| &all.effects, id))
    }

    pub fn rating(&self, defs: Lookup, def: &EffectDef) -> Rating {
        self.ratings.iter().find(|(id, ..)| *id == def.id).map_or_else(|| Rating::of(defs, def), |(.., rating)| *rating)
    }

    /// The share of its usual round that it would lose with its spells.
    pub fn spell_share(&self) -> f64 {
        let is_silent = |own: &&Move| own.role == Role::Harm && own.action.spell.is_none();
        let without = self.all.iter().filter(is_silent).map(|own| own.value).fold(0.0, f64::max);
        if self.casts { (1.0 - without / self.threat.max(1.0)).max(0.1) } else { 0.0 }
    }

    pub fn can_harm(&self) -> bool {
        self.all.iter().any(|own| own.role == Role::Harm)
    }
}
