//! All that the players' window draws. It is made through the players' eyes, and has no place for a secret:
//! no creature's id, no notes or statistics, and no number that they were not told.

use std::sync::Arc;

use bevy::prelude::*;

use super::{Line, Scenery, Viewer, log_items, words::OpenOffer};
use crate::{
    data::{
        picture::{Picture, Portrait},
        schema::{Kind, Size},
    },
    rules::{
        arena::{Clock, Encounter, Phase, Rules, TurnOrder},
        creature::{
            DeathSaves, Health, Identity, Initiative, Life, Position, Roster, Secrecy, Sighted, Status, TempHp, read,
        },
        journal::{Audience, Journal, Who},
    },
    units::{Amount, Feet, Id, Point},
};

/// How many lines of the log are kept.
const LOG_LINES: usize = 30;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlayersView {
    /// Unset until initiative is rolled.
    pub round: Option<u32>,
    pub rows: Vec<PlayersRow>,
    /// Places in `rows`.
    pub turn: Option<usize>,
    pub next: Option<usize>,
    pub tokens: Vec<PlayersToken>,
    /// Opposite corners. A room's name and flags are the game master's.
    pub rooms: Vec<(Point, Point)>,
    /// Those that no secret creature has made or carries.
    pub scenery: Scenery,
    /// The reactions that their own side may take.
    pub offers: Vec<String>,
    /// The newest last.
    pub log: Vec<Line>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlayersRow {
    pub initiative: Option<i32>,
    pub surprised: bool,
    /// Unset for a hidden creature.
    pub seen: Option<Seen>,
}

/// A creature in plain sight.
#[derive(Clone, Debug, PartialEq)]
pub struct Seen {
    pub name: String,
    pub side: Option<Id>,
    pub life: Life,
    pub health: Vitality,
    pub conditions: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vitality {
    Unknown,
    Word(super::viewer::Vigour),
    Numbers { now: Amount, max: Amount },
}

#[derive(Clone, Debug, PartialEq)]
pub struct PlayersToken {
    pub seen: Seen,
    pub is_thing: bool,
    pub size: Size,
    pub spot: Point,
    /// Its height above the ground.
    pub z: Feet,
    pub picture: Option<Arc<Picture>>,
    pub has_turn: bool,
}

impl PlayersRow {
    pub fn name(&self) -> &str {
        self.seen.as_ref().map_or("???", |seen| &seen.name)
    }
}

impl PlayersView {
    pub fn of(world: &World, arena: Entity) -> Self {
        let viewer = Viewer { world, arena, audience: Audience::Players };
        let (order, (round, holder)) = (viewer.of_arena::<TurnOrder>(), viewer.marker());
        let takes_turns = order.is_running() && !viewer.of_arena::<Clock>().is_realtime();
        let holder = holder.filter(|_| takes_turns);
        let mut view = Self { round: takes_turns.then_some(round), log: log(viewer), ..default() };
        view.rooms = viewer.of_arena::<Encounter>().rooms.iter().map(|room| (room.from, room.to)).collect();
        view.scenery = Scenery::of(viewer);
        let offer = |own: OpenOffer| format!("{} {} may use {}.", own.cause, own.name, own.title);
        view.offers = OpenOffer::all(viewer).into_iter().map(offer).collect();

        for creature in viewer.of_arena::<Roster>().entities() {
            let (who, identity) = (viewer.who(creature), read::<Identity>(world, creature));
            let Some(seen) = seen(viewer, creature, &who).filter(|_| identity.kind != Kind::Lair) else { continue };
            if order.phase == Phase::Idle && who.player {
                view.rows.push(PlayersRow { initiative: None, surprised: false, seen: Some(seen.clone()) });
            }
            let (is_thing, spot) = (identity.kind == Kind::Thing, read::<Position>(world, creature).spot);
            view.tokens.push(PlayersToken {
                seen,
                is_thing,
                size: identity.size,
                spot,
                z: read::<Position>(world, creature).z,
                picture: world
                    .get::<Portrait>(creature)
                    .and_then(|portrait| super::scenery::picture(world, portrait.0)),
                has_turn: holder == Some(who.id),
            });
        }
        for creature in order.seats.iter().filter_map(|seat| viewer.entity(seat.id)) {
            let (who, initiative) = (viewer.who(creature), read::<Initiative>(world, creature));
            if let Some(name) = viewer.row_name(&who) {
                view.turn = view.turn.or((holder == Some(who.id)).then_some(view.rows.len()));
                let is_remembered = who.sighted == Sighted::Before && who.secrecy == Secrecy::Visible;
                let side = super::table::side_of(read(world, creature));
                let remembered =
                    Seen { name, side, life: Life::Alive, health: Vitality::Unknown, conditions: Vec::new() };
                let seen = seen(viewer, creature, &who).or(is_remembered.then_some(remembered));
                view.rows.push(PlayersRow { initiative: initiative.score(), surprised: initiative.surprised, seen });
            }
        }
        view.next = view.next_up(!viewer.of_arena::<Rules>().is_2024());
        view
    }

    /// Nobody knows that a hidden creature is dead, so it counts.
    fn next_up(&self, surprise_costs_a_turn: bool) -> Option<usize> {
        let turn = self.turn?;
        (turn + 1..self.rows.len()).chain(0..turn).find(|place| {
            let row = &self.rows[*place];
            let is_skipped = surprise_costs_a_turn && row.surprised && *place > turn;
            !is_skipped && row.seen.as_ref().is_none_or(|seen| seen.life != Life::Dead)
        })
    }
}

fn seen(viewer: Viewer, creature: Entity, who: &Who) -> Option<Seen> {
    if !viewer.sees(who) {
        return None;
    }
    let (world, life) = (viewer.world, *read::<Life>(viewer.world, creature));
    let (status, saves, temp) =
        (read::<Status>(world, creature), read::<DeathSaves>(world, creature), read::<TempHp>(world, creature).0);
    let health = match world.get::<Health>(creature) {
        Some(health) if viewer.knows_hp(who) => Vitality::Numbers { now: health.current(), max: health.max() },
        health => health.and_then(|health| viewer.vigour_of(who, *health)).map_or(Vitality::Unknown, Vitality::Word),
    };
    let own = [
        (life == Life::Unconscious && who.player).then(|| super::words::dying(*saves)),
        status
            .concentration
            .as_ref()
            .filter(|_| viewer.knows_statistics(who))
            .map(|label| format!("Concentrating: {label}")),
        (temp > 0 && viewer.knows_hp(who)).then(|| format!("+{temp} temp")),
    ];
    let conditions = own.into_iter().flatten().chain(super::words::conditions(status, life));
    let conditions = conditions.filter(|_| life != Life::Dead).collect();
    Some(Seen {
        name: viewer.open_name(who).to_string(),
        side: super::table::side_of(read(world, creature)),
        life,
        health,
        conditions,
    })
}

fn log(viewer: Viewer) -> Vec<Line> {
    let newest_first = viewer.of_arena::<Journal>().entries.iter().rev();
    let told = newest_first.filter_map(|entry| log_items(viewer, 0, std::iter::once(&**entry)).pop());
    let mut lines: Vec<_> = told.map(|item| item.headline).take(LOG_LINES).collect();
    lines.reverse();
    lines
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::session::Session;

    #[derive(Clone, Debug)]
    struct Secrets {
        name: String,
        max_hp: i64,
        ac: i32,
        spot: (i32, i32),
        /// The initiative of each unseen creature.
        unseen: Vec<i32>,
        /// What happens out of sight after each public step.
        events: Vec<usize>,
    }

    fn secrets() -> impl Strategy<Value = Secrets> {
        let (unseen, events) = (prop::collection::vec(1..20, 0..3), prop::collection::vec(0..7_usize, 12));
        ("Z[a-z]{4,8}", 200..900_i64, 5..25, (-50..50, -50..50), unseen, events)
            .prop_map(|(name, max_hp, ac, spot, unseen, events)| Secrets { name, max_hp, ac, spot, unseen, events })
    }

    const PUBLIC: [&str; 6] = [
        "nextturn",
        "nextturn",
        "damage Ann 2 --by Ogre --type fire",
        "heal Ann 1 --by Ann",
        "condition Ogre prone",
        "move Ann 5 10",
    ];

    /// The view after each public step.
    fn play(secrets: &Secrets, steps: &[usize]) -> Vec<PlayersView> {
        let Secrets { name, max_hp, ac, spot: (x, y), .. } = secrets;
        let mut session = Session::seeded(*max_hp as u64);
        let mut script = vec!["start".to_owned()];
        for (number, score) in secrets.unseen.iter().enumerate() {
            script.push(format!("new Lurker{number}x hp=9 unseen=true x={y}"));
            script.push(format!("add Lurker{number}x initiative={score}"));
        }
        script.extend([
            "new Ann kind=player hp=90".into(),
            format!("new Ogre hp={max_hp} ac={ac} notes={name}"),
            format!("new {name} hp={max_hp} ac={ac} x={x} y={y} hidden=true"),
            "add Ann initiative=25".into(),
            "add Ogre initiative=0".into(),
            format!("add {name} initiative=22"),
            "rollforinitiative".into(),
        ]);
        let run =
            |session: &mut Session, line: &str| session.run(line).unwrap_or_else(|refusal| panic!("{line}: {refusal}"));
        script.iter().for_each(|line| drop(run(&mut session, line)));
        let mut views = Vec::new();
        for (step, event) in steps.iter().zip(&secrets.events) {
            run(&mut session, PUBLIC[*step]);
            while run(&mut session, "get encounter.turn").to_string().starts_with("Lurker") {
                run(&mut session, "nextturn");
            }
            let lurker = if secrets.unseen.is_empty() { name } else { "Lurker0x" };
            let line = match event {
                0 => format!("set {name}.hp {ac}"),
                1 => format!("condition {name} poisoned"),
                2 => format!("move {name} {y} {x}"),
                3 => format!("concentrate Ogre {name}"),
                4 => format!("temphp {lurker} {ac}"),
                5 => format!("condition {lurker} invisible"),
                _ => format!("set Ogre.str {ac}"),
            };
            run(&mut session, &line);
            views.push(PlayersView::of(session.world(), session.arena()));
        }
        views
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, failure_persistence: None, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn changing_only_secrets_never_changes_the_view(
            one in secrets(),
            other in secrets(),
            steps in prop::collection::vec(0..PUBLIC.len(), 1..12),
        ) {
            let views = play(&one, &steps);
            prop_assert_eq!(views[0].rows.iter().map(PlayersRow::name).collect::<Vec<_>>(), ["Ann", "???", "Ogre"]);
            prop_assert_eq!(views[0].tokens.len(), 2);
            prop_assert_eq!(views, play(&other, &steps));
        }
    }
}
