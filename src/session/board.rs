//! Requests that put creatures on the board, move them and take them off.

use std::collections::BTreeSet;

use bevy::prelude::*;

use super::{
    Refusal, Session, Setting,
    placing::gives_position,
    reply::{Done, refuse},
};
use crate::{
    data::schema::CreatureDef,
    rules::{Agenda, Combatant, CreatureName, Encounter, Fact, Life, Membership, Roster, settle},
    session::fields::{self, apply_stat_block, assign_name, close_up},
    units::{CreatureId, MAX_CREATURES, Point},
};

impl Session {
    pub(super) fn make_room_for(&self, more: usize) -> Done {
        if self.of_arena::<Roster>().members().len().saturating_add(more) > MAX_CREATURES {
            return refuse("That is past the limit of 100,000 creatures on a board.");
        }
        Ok(())
    }

    /// A named creature, blank or from a stat block.
    pub(super) fn spawn(
        &mut self,
        name: &str,
        def: Option<&CreatureDef>,
        one_of_many: bool,
    ) -> Result<Entity, Refusal> {
        self.make_room_for(1)?;
        let who = self.world.spawn(Combatant::in_arena(self.arena)).id();
        assign_name(&mut self.world, self.arena, who, name, one_of_many)?;
        if let Some(def) = def {
            self.silently(|session| apply_stat_block(&mut session.world, session.arena, who, def))?;
        }
        self.answer.created.push(self.of::<Membership>(who).id);
        Ok(who)
    }

    /// Leaves no entries: a creature that is being made has no story yet, and may be about to become a secret.
    pub(super) fn silently<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let end = self.journal().end();
        let result = work(self);
        self.journal_mut().truncate(end);
        result
    }

    pub(super) fn apply_fields(&mut self, who: Entity, fields: &[Setting]) -> Done {
        let pairs = fields.iter().map(|(path, value)| (path.as_str(), value.as_str()));
        self.silently(|session| fields::set_all(&mut session.world, session.arena, who, pairs))
            .map_err(|(_, error)| error.into())
    }

    pub(super) fn new_creature(&mut self, name: &str, fields: &[Setting]) -> Done {
        let who = self.spawn(name, None, false)?;
        self.apply_fields(who, fields)?;
        if !gives_position(fields.iter().map(|(path, _)| path.as_str())) {
            self.find_squares(&[who]);
        }
        self.on_board(|board| board.note(who, || Fact::Created));
        Ok(())
    }

    pub(super) fn delete(&mut self, ids: &[CreatureId]) -> Done {
        let doomed = self.creatures(ids)?;
        self.on_board(|board| doomed.iter().for_each(|who| board.note(*who, || Fact::Deleted)));
        self.discard(&doomed);
        Ok(())
    }

    /// Takes creatures off the board, and closes up the numbers of their namesakes.
    pub(super) fn discard(&mut self, doomed: &[Entity]) {
        let names: BTreeSet<_> = doomed.iter().map(|who| self.of::<CreatureName>(*who).base.clone()).collect();
        self.on_board(|board| board.delete(doomed));
        settle(&mut self.world);
        names.iter().for_each(|name| close_up(&mut self.world, self.arena, name));
    }

    pub(super) fn clear_dead(&mut self) -> Done {
        let everyone = self.of_arena::<Roster>().members().iter();
        let dead: Vec<_> =
            everyone.filter(|(_, who)| *self.of::<Life>(*who) == Life::Dead).map(|(id, _)| *id).collect();
        if dead.is_empty() { self.confide("Nobody is dead.") } else { self.delete(&dead) }
    }

    pub(super) fn move_to(&mut self, id: CreatureId, to: Point) -> Done {
        let who = self.creature(id)?;
        self.world.resource_mut::<Agenda>().touch(who);
        self.on_board(|board| {
            if board.order.turn == Some(id) {
                let distance = board.spot(who).distance(to);
                board.economy_mut(who).moved = board.economy(who).moved + distance;
            }
            board.relocate(who, to);
        });
        Ok(())
    }

    pub(super) fn place_marker(&mut self, spot: Point) -> Done {
        let encounter = Encounter { marker: spot, ..self.of_arena::<Encounter>().clone() };
        self.world.entity_mut(self.arena).insert(encounter);
        self.say(format!("The marker is at {spot}."))
    }
}
