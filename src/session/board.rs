//! Requests that put creatures on the board, move them and take them off.

use std::collections::{BTreeMap, BTreeSet};

use bevy::prelude::*;

use super::{
    Refusal, Session, Setting,
    reply::{Done, refuse},
};
use crate::{
    defs::CreatureDef,
    fields::{self, christen, close_up, dress},
    rules::{
        Agenda, Combatant, CreatureName, Door, Encounter, Fact, Health, Identity, Initiative, Life, MAX_CREATURES,
        Membership, Position, Roster, Rules, TurnOrder, settle,
    },
    units::{CreatureId, Degrees, Feet, Id, Point, fold},
};

pub(super) fn gives_position<'a>(mut paths: impl Iterator<Item = &'a str>) -> bool {
    paths.any(|path| matches!(fold(path).as_str(), "x" | "y"))
}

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
        christen(&mut self.world, self.arena, who, name, one_of_many)?;
        if let Some(def) = def {
            self.silently(|session| dress(&mut session.world, session.arena, who, def))?;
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

    /// Under `rules.auto_place`, gives each newcomer the free square nearest to its side.
    pub(super) fn find_squares(&mut self, newcomers: &[Entity]) {
        if !self.of_arena::<Rules>().auto_place {
            return;
        }
        let square = |spot: Point| [spot.x, spot.y].map(|feet| (feet.to_f64() / 5.0).round() as i64);
        let footprint = |[x, y]: [i64; 2], size: i64| {
            (-(size / 2)..=size / 2).flat_map(move |dx| (-(size / 2)..=size / 2).map(move |dy| [x + dx, y + dy]))
        };
        let fresh: BTreeSet<_> = newcomers.iter().collect();
        let mut taken = BTreeSet::new();
        // By side: where it gathers, and how far out the search for squares has come.
        let mut camps: BTreeMap<Id, ([i64; 2], i64)> = BTreeMap::new();
        for who in self.of_arena::<Roster>().entities().filter(|who| !fresh.contains(who)) {
            let (at, identity) = (square(self.of::<Position>(who).spot), self.of::<Identity>(who));
            taken.extend(footprint(at, identity.size.squares()));
            camps.entry(identity.side()).or_insert((at, 0));
        }
        let mut crowds = BTreeMap::new();
        for &who in newcomers {
            let (side, size) = (self.of::<Identity>(who).side(), self.of::<Identity>(who).size.squares());
            let column = match side {
                _ if side == crate::rules::PARTY => -3,
                _ if side == crate::rules::FOES => 3,
                _ => [-3, 3].get(camps.len()).copied().unwrap_or(6 * camps.len() as i64 - 3),
            };
            // Several who were given one spot gather about that spot.
            let given = Some(square(self.of::<Position>(who).spot)).filter(|at| *at != [0, 0] && taken.contains(at));
            let ([x, y], ring) = match given {
                Some(at) => crowds.entry(at).or_insert((at, 0)),
                None => camps.entry(side).or_insert(([column, 0], 0)),
            };
            // Every other square, so that the names under the tokens stay readable.
            let at = loop {
                let reach = *ring;
                let columns = (0..=reach).flat_map(|step| [step, -step]).map(|step| step * if *x < 0 { -1 } else { 1 });
                let edge = columns.flat_map(|dx| {
                    (0..=reach)
                        .flat_map(|step| [step, -step])
                        .skip(if dx.abs() == reach { 0 } else { 2 * reach as usize })
                        .map(move |dy| (dx, dy))
                });
                match edge
                    .map(|(dx, dy)| [*x + 2 * dx, *y + 2 * dy])
                    .find(|at| footprint(*at, size).all(|square| !taken.contains(&square)))
                {
                    Some(at) => break at,
                    None => *ring += 1,
                }
            };
            taken.extend(footprint(at, size));
            let facing = Degrees::new(if at[0] > 0 { 180 } else { 0 });
            let facing = Some(self.of::<Position>(who).facing).filter(|own| *own != default()).unwrap_or(facing);
            self.world.entity_mut(who).insert(Position { spot: Point::new(5 * at[0], 5 * at[1]), facing });
        }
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

    /// Lines the sides up 30 feet apart, facing one another.
    pub(super) fn arrange(&mut self) -> Done {
        let anyone = self.of_arena::<TurnOrder>().seats.is_empty();
        let mut sides: Vec<(Id, Vec<Entity>)> = Vec::new();
        // The unseen go last and count for no centre, so that they leave no gap on the players' board.
        let is_unseen =
            |session: &Self, who| *session.of::<crate::rules::Secrecy>(who) == crate::rules::Secrecy::Unseen;
        let mut everyone: Vec<_> = self.of_arena::<Roster>().entities().collect();
        everyone.sort_by_key(|who| is_unseen(self, *who));
        for who in everyone {
            let is_fixture = self.world.get::<Door>(who).is_some()
                || (self.world.get::<Health>(who).is_none()
                    && self.of::<Identity>(who).kind == crate::defs::Kind::Lair);
            if !is_fixture && (anyone || self.of::<Initiative>(who).in_combat()) {
                let side = self.of::<Identity>(who).side();
                match sides.iter_mut().find(|(own, _)| *own == side) {
                    Some((_, members)) => members.push(who),
                    None => sides.push((side, vec![who])),
                }
            }
        }
        for (column, (_, members)) in (0..).zip(&sides) {
            let sizes: Vec<_> = members.iter().map(|who| self.of::<Identity>(*who).size.squares()).collect();
            let seen = members.partition_point(|who| !is_unseen(self, *who));
            let mut edge = -(sizes[..seen].iter().sum::<i64>() / 2);
            for (who, size) in members.iter().zip(sizes) {
                let spot = Point { x: Feet::new(30 * column), y: Feet::new(5 * (edge + size / 2)) };
                self.world
                    .entity_mut(*who)
                    .insert(Position { spot, facing: Degrees::new(if column == 0 { 0 } else { 180 }) });
                edge += size;
            }
        }
        self.say("The sides are lined up 30 feet apart.")
    }
}
