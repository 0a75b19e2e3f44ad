//! Whom `add` means, and bringing them into the combat.

use bevy::prelude::*;

use super::{
    Enlist, Recruits, Refusal, Session,
    names::LISTED,
    placing::gives_position,
    reply::{Done, refuse},
};
use crate::{
    data::{
        load,
        schema::{CreatureDef, Kind, Stat},
    },
    rules::{Audience, Encounter, Health, Identity, Initiative, Life, Position, Roster, TurnOrder},
    session::fields::{self, clean},
    units::{CreatureId, Feet, Id, fold},
    view::words,
};

impl Session {
    /// Every stat block that this fight can draw on, those that win first.
    pub(crate) fn stat_blocks(&self) -> impl Iterator<Item = &std::sync::Arc<CreatureDef>> {
        load::stat_blocks(self.defs())
    }

    pub(crate) fn stat_block(&self, id: Id) -> Option<&std::sync::Arc<CreatureDef>> {
        load::stat_block(self.defs(), id)
    }

    /// Whom `add` means: a living creature that is on the board and not in combat, else one from the library.
    pub(crate) fn find_recruit(&self, typed: &str, count: Option<u32>) -> Result<Recruits, Refusal> {
        let wanted = count.unwrap_or(1);
        let is_free = |id: &CreatureId| {
            self.entity(*id)
                .is_some_and(|who| *self.of::<Life>(who) != Life::Dead && !self.of::<Initiative>(who).in_combat())
        };
        let from_library = |def: &std::sync::Arc<CreatureDef>| Ok(Recruits::Library { id: def.id, count: wanted });
        let (folded, roster) = (fold(&clean(typed)), self.of_arena::<Roster>());
        let mut exact: Vec<_> = roster.namesakes(&folded).map(|key| key.2).collect();
        if exact.is_empty() {
            exact = self.exact_matches(typed, 1);
        }
        let free: Vec<_> = exact.iter().copied().filter(is_free).take(wanted as usize).collect();
        if free.len() == wanted as usize && wanted > 0 {
            return Ok(Recruits::Creatures(free));
        }
        let is_player = |id: &&CreatureId| self.entity(**id).is_some_and(|who| self.of::<Identity>(who).is_player());
        let block = typed
            .parse()
            .ok()
            .and_then(|id| self.stat_block(id))
            .or_else(|| self.stat_blocks().find(|def| fold(&def.name) == folded));
        match (exact.iter().find(is_player), block, exact.first()) {
            (None, Some(def), _) => return from_library(def),
            (Some(_), ..) | (None, None, Some(_)) if !free.is_empty() => {
                return refuse(format!("Only {} of that name can join, and the library has no more.", free.len()));
            }
            // Adding them says what is wrong.
            (Some(id), ..) | (None, None, Some(id)) => return Ok(Recruits::Creatures(vec![*id])),
            (None, None, None) => {}
        }
        let near = self.prefix_matches(typed, usize::MAX);
        let free: Vec<_> = near.iter().copied().filter(is_free).collect();
        let mut blocks: Vec<_> = self
            .stat_blocks()
            .filter(|def| def.id.as_str().starts_with(&folded) || fold(&def.name).starts_with(&folded))
            .collect();
        blocks.sort_by_key(|def| def.id);
        blocks.dedup_by_key(|def| def.id);
        match (&free[..], &near[..], &blocks[..]) {
            ([only], ..) if wanted == 1 => Ok(Recruits::Creatures(vec![*only])),
            ([_, _, ..], ..) => Err(self.ambiguous(typed, &free)),
            (_, [only], _) if blocks.len() != 1 || is_player(&only) => Ok(Recruits::Creatures(vec![*only])),
            (.., [only]) => from_library(only),
            (.., []) => Err(self.unknown_name(
                typed,
                self.stat_blocks().filter(|_| self.audience == Audience::Gm).map(|def| def.id.to_string()),
            )),
            _ if self.audience == Audience::Players => Err(self.ambiguous(typed, &[])),
            _ => refuse(format!(
                "'{typed}' is ambiguous: it could be {}.",
                blocks.iter().take(LISTED).map(|def| def.id.as_str()).collect::<Vec<_>>().join(", ")
            )),
        }
    }

    pub(super) fn add(&mut self, enlist: &Enlist) -> Done {
        self.require_combat()?;
        let is_named = matches!(enlist.recruits, Recruits::Creatures(_) | Recruits::Library { .. });
        let free = if is_named { Vec::new() } else { self.ask(|board| board.bystanders()) };
        let bystanders = || free.iter().copied();
        let recruits = match &enlist.recruits {
            Recruits::Creatures(ids) => {
                self.creatures(ids)?.into_iter().map(|who| self.free_to_join(who)).collect::<Result<_, _>>()?
            }
            Recruits::Library { id, count } => self.summon(*id, *count, enlist.rolled_hp)?,
            Recruits::Radius { feet, .. } if *feet < Feet::ZERO => return refuse("A radius cannot be negative."),
            Recruits::Radius { feet, around } => {
                let centre = match around {
                    Some(id) => self.of::<Position>(self.creature(*id)?).spot,
                    None => self.of_arena::<Encounter>().marker,
                };
                bystanders().filter(|who| centre.within(*feet, self.of::<Position>(*who).spot)).collect()
            }
            Recruits::Group(group) => {
                self.find_group(group.as_str())?;
                bystanders().filter(|who| self.of::<crate::rules::Identity>(*who).group == Some(*group)).collect()
            }
            Recruits::Everyone => bystanders().collect(),
        };
        for &who in &recruits {
            if let Some(secrecy) = enlist.secrecy {
                self.world.entity_mut(who).insert(secrecy);
            }
            self.apply_fields(who, &enlist.fields)?;
        }
        if matches!(enlist.recruits, Recruits::Library { .. })
            && !gives_position(enlist.fields.iter().map(|(path, _)| path.as_str()))
        {
            self.find_squares(&recruits);
        }
        let joining: Vec<_> = recruits.iter().copied().filter(|who| !self.of::<Initiative>(*who).in_combat()).collect();
        self.on_board(|board| board.join(&joining, enlist.together));
        let viewer = self.viewer();
        let seen = words::count(
            recruits.iter().filter(|who| viewer.name(&viewer.who(**who)).is_some()).count() as u64,
            "combatant",
        );
        match &enlist.recruits {
            Recruits::Radius { feet, .. } => self.say(format!("Added {seen} within {feet} feet")),
            Recruits::Group(group) => self.confide(format!("Added {seen} from {group}")),
            Recruits::Everyone if recruits.is_empty() => self.confide("There is nobody left to add."),
            _ => Ok(()),
        }
    }

    fn free_to_join(&self, who: Entity) -> Result<Entity, Refusal> {
        if self.of::<Initiative>(who).in_combat() {
            self.refuse_about(who, |name| format!("{name} is already in combat."))
        } else {
            self.living(who)
        }
    }

    fn summon(&mut self, id: Id, count: u32, rolled_hp: bool) -> Result<Vec<Entity>, Refusal> {
        let def = self.stat_block(id).cloned().ok_or_else(|| Refusal::new(format!("The library has no '{id}'.")))?;
        if count == 0 {
            return refuse("The count must be 1 or more.");
        }
        self.make_room_for(count as usize)?;
        let provisional = !self.of_arena::<TurnOrder>().is_running();
        let name = if def.name.is_empty() { id.title() } else { def.name.clone() };
        let mut made = Vec::new();
        for _ in 0..count {
            let who = self.spawn(&name, Some(&def), count > 1)?;
            self.on_board(|board| board.initiative_mut(who).provisional = provisional);
            if let Some(dice) = def.hit_dice.as_ref().filter(|_| rolled_hp && def.kind != Kind::Player) {
                let rolled = self.on_board(|board| board.dice.total(dice, false)).max(1);
                let max = fields::boosted(&mut self.world, self.arena, who, Stat::MaxHp, rolled);
                self.world.entity_mut(who).insert(Health::new(max));
            }
            made.push(who);
        }
        Ok(made)
    }
}
