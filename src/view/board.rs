//! What stands on the board, as plain values.

use std::sync::Arc;

use bevy::{ecs::world::EntityRef, prelude::*};

use super::{
    Scenery, Viewer,
    table::{Gauge, part, side_of},
};
use crate::{
    data::{
        picture::{Picture, Portrait},
        schema::{ActionDef, Kind, RoomDef, Size},
    },
    rules::{
        agenda::Flight,
        arena::{Clock, Encounter, Flights, TurnOrder},
        creature::{
            Activity, Block, CreatureName, Health, Identity, Life, Pilot, Pools, Position, Roster, Secrecy, Status,
            TempHp, flags, read,
        },
        journal::Audience,
    },
    units::{Chance, CreatureId, Degrees, Feet, Id, Point},
};

#[derive(Debug, Default)]
pub struct Board {
    /// Sorted by id.
    pub tokens: Vec<Token>,
    pub rooms: Vec<RoomDef>,
    pub scenery: Scenery,
    pub projectiles: Vec<Projectile>,
    /// Unset until it has been moved.
    pub marker: Option<Point>,
    pub turn: Option<CreatureId>,
    pub realtime: bool,
}

#[derive(Debug, Default)]
pub struct Token {
    pub id: CreatureId,
    pub name: CreatureName,
    pub side: Option<Id>,
    pub kind: Kind,
    pub size: Size,
    pub position: Point,
    /// Its height above the ground.
    pub z: Feet,
    pub picture: Option<Arc<Picture>>,
    pub facing: Degrees,
    pub life: Life,
    /// The players do not see it.
    pub concealed: bool,
    /// Shares of the health ring.
    pub health: f32,
    pub temp_hp: f32,
    /// Shares of their maximums.
    pub stamina: Option<f32>,
    pub mana: Option<f32>,
    pub shield: Option<Shield>,
    /// A person has taken it over.
    pub steered: bool,
    pub invulnerable: bool,
    pub locked: bool,
    /// How many effects it is under.
    pub effects: usize,
    /// What it is preparing, and how much of that is done.
    pub casting: Option<(Arc<ActionDef>, f32)>,
    #[cfg(feature = "gui")]
    pub stance: super::stance::Stance,
}

#[derive(Clone, Copy, Debug)]
pub struct Shield {
    pub angle: Degrees,
    /// A person is holding it up.
    pub raised: bool,
}

#[derive(Debug)]
pub struct Projectile {
    pub from: Point,
    pub to: Point,
    pub progress: f32,
    pub element: Option<Id>,
}

impl Board {
    pub fn of(world: &World, arena: Entity) -> Self {
        let (encounter, realtime) = (read::<Encounter>(world, arena), read::<Clock>(world, arena).is_realtime());
        let members = read::<Roster>(world, arena).members();
        let mut tokens = Vec::with_capacity(members.len());
        tokens.extend(members.iter().filter_map(|(id, who)| Token::of(world, *id, world.get_entity(*who).ok()?)));
        let mut board = Self {
            tokens,
            rooms: encounter.rooms.clone(),
            scenery: Scenery::of(Viewer { world, arena, audience: Audience::Gm }),
            projectiles: Vec::new(),
            marker: Some(encounter.marker).filter(|marker| *marker != Point::default()),
            turn: read::<TurnOrder>(world, arena).turn.filter(|_| !realtime),
            realtime,
        };
        #[cfg(feature = "gui")]
        if realtime && members.len() <= super::stance::MOST_STANCES {
            crate::rules::access::ask(world, arena, |fight| {
                board
                    .tokens
                    .iter_mut()
                    .for_each(|token| token.stance = super::stance::Stance::of(fight, fight.anyone(token.id)));
            });
        }
        read::<Flights>(world, arena).all.iter().for_each(|flight| board.add_flight(flight));
        board
    }

    pub fn place_of(&self, id: CreatureId) -> Option<usize> {
        self.tokens.binary_search_by_key(&id, |token| token.id).ok()
    }

    pub fn token(&self, id: CreatureId) -> Option<&Token> {
        self.place_of(id).map(|place| &self.tokens[place])
    }

    /// The middle of a token's body. On a grid, a large one's position is only its first square.
    pub fn middle_of(&self, token: &Token) -> Point {
        let shift = if self.scenery.has_grid { 2.5 * (token.size.squares() as f64 - 1.0) } else { 0.0 };
        token.position.shifted(shift, shift)
    }

    fn add_flight(&mut self, flight: &Flight) {
        let progress = 1.0 - flight.remaining.0 as f32 / flight.total.0.max(1) as f32;
        let goals: Vec<_> = match flight.order.at {
            Some(spot) => vec![spot],
            None => flight.order.targets.iter().filter_map(|id| Some(self.token(*id)?.position)).collect(),
        };
        if !flight.action.is_walk() {
            let mut parts = flight.action.does.iter().flat_map(|outcome| outcome.damage());
            let element = parts.find_map(|part| part.damage_type);
            self.projectiles.extend(goals.into_iter().map(|to| Projectile {
                from: flight.from,
                to,
                progress,
                element,
            }));
        } else if let Some((walker, goal)) = self.place_of(flight.order.user).zip(goals.first()) {
            // To the rules a walker stays put until it arrives.
            let gone = Feet::from_f64(flight.from.distance(*goal).to_f64() * f64::from(progress));
            self.tokens[walker].position = flight.from.towards(*goal, gone);
        }
    }
}

impl Token {
    /// A lair has no token.
    fn of(world: &World, id: CreatureId, creature: EntityRef) -> Option<Self> {
        let identity = Some(part::<Identity>(creature)).filter(|identity| identity.kind != Kind::Lair)?;
        let (position, status, pools) = (part::<Position>(creature), part::<Status>(creature), part::<Pools>(creature));
        let (hp, max) = creature.get::<Health>().map_or((0, 1), |health| (*health).into());
        let temp_hp = part::<TempHp>(creature).0;
        let whole = max.max(hp + temp_hp) as f32;
        let block = creature.get::<Block>().filter(|block| block.guard.chance != Chance::NEVER);
        let preparing = part::<Activity>(creature).preparing.as_ref();
        Some(Self {
            id,
            name: part::<CreatureName>(creature).clone(),
            side: side_of(identity),
            kind: identity.kind,
            size: identity.size,
            position: position.spot,
            z: position.z,
            picture: creature.get::<Portrait>().and_then(|portrait| super::scenery::picture(world, portrait.0)),
            facing: position.facing,
            life: *part(creature),
            concealed: *part::<Secrecy>(creature) != Secrecy::Visible,
            health: hp as f32 / whole,
            temp_hp: temp_hp as f32 / whole,
            stamina: Gauge::of_pool(pools.stamina).map(Gauge::share),
            mana: Gauge::of_pool(pools.mana).map(Gauge::share),
            shield: block.map(|block| Shield {
                angle: block.angle,
                raised: creature.get::<Pilot>().is_some_and(|pilot| pilot.blocking),
            }),
            steered: creature.contains::<Pilot>(),
            invulnerable: status.has(flags::INVULNERABLE),
            locked: status.has(flags::LOCKED),
            effects: status.effects.len(),
            #[cfg(feature = "gui")]
            stance: default(),
            casting: preparing
                .map(|work| (work.action.clone(), 1.0 - work.remaining.0 as f32 / work.total.0.max(1) as f32)),
        })
    }
}
