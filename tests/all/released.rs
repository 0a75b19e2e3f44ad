//! Every Rust item of release 0.1.0, with its signature. One that is renamed or changed stops this from compiling.

use std::{
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    ops::{Add, BitOr, BitOrAssign, Mul, Sub},
    path::PathBuf,
    str::FromStr,
};

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use skirmish::*;

use crate::game::{app, heard, send};

macro_rules! implement {
    ($($kind:ty),+ => $($bound:tt)+) => {{
        fn check<T: $($bound)+>() {}
        $(check::<$kind>();)+
    }};
}

macro_rules! functions {
    ($($function:expr => $signature:ty;)+) => {$(let _: $signature = $function;)+};
}

macro_rules! fields {
    ($($kind:ident { $($field:tt: $of:ty),+ })+) => {$($(let _: fn($kind) -> $of = |own| own.$field;)+)+};
}

#[test]
fn units_keep_their_items() {
    implement!(Ticks, Ratio, Chance, Id, Feet, Degrees, Kind, Life
        => Copy + Debug + Default + Ord + Hash + FromStr<Err = ParseError> + Display + Serialize + DeserializeOwned);
    implement!(CreatureId, Point => Copy + Debug + Default + Ord + Hash + Serialize + DeserializeOwned);
    implement!(Resistance => Copy + Debug + Default + Eq + FromStr + Display + Serialize + DeserializeOwned);
    implement!(Ticks, Ratio, Feet => Add + Sub);
    implement!(Ratio => Mul);
    implement!(Id => From<&'static str> + From<String> + AsRef<str>);
    implement!(Point => From<(Feet, Feet)> + Display);
    implement!(ParseError, FileError, Refusal => Error + Clone + Eq + Send + Sync);
    functions! {
        Ticks => fn(u64) -> Ticks;
        Ticks::seconds => fn(u64) -> Ticks;
        Ticks::as_secs_f64 => fn(Ticks) -> f64;
        Ratio::percent => fn(i32) -> Ratio;
        Ratio::whole => fn(Amount) -> Ratio;
        Ratio::from_f64 => fn(f64) -> Ratio;
        Ratio::to_f64 => fn(Ratio) -> f64;
        Ratio::of => fn(Ratio, i64) -> i64;
        Chance::new => fn(Ratio) -> Chance;
        Chance::percent => fn(u8) -> Chance;
        Chance::ratio => fn(Chance) -> Ratio;
        Id::new => fn(&str) -> Id;
        Id::as_str => fn(Id) -> &'static str;
        Feet::new => fn(i64) -> Feet;
        Feet::from_f64 => fn(f64) -> Feet;
        Feet::to_f64 => fn(Feet) -> f64;
        Degrees::new => fn(i64) -> Degrees;
        Degrees::from_f64 => fn(f64) -> Degrees;
        Degrees::to_f64 => fn(Degrees) -> f64;
        Point::new => fn(i64, i64) -> Point;
        Point::distance => fn(Point, Point) -> Feet;
    }
    fields! {
        Point { x: Feet, y: Feet }
        FileError { path: PathBuf, line: usize, column: usize, cause: String }
    }
    assert_eq!([Ticks::ZERO, Ticks::SECOND, Ticks::ROUND], [0, 1, 6].map(Ticks::seconds));
    assert_eq!([Ratio::ZERO, Ratio::HALF, Ratio::ONE], [0, 50, 100].map(Ratio::percent));
    assert_eq!([Chance::NEVER, Chance::ALWAYS], [0, 100].map(Chance::percent));
    assert_eq!(([Feet::ZERO, Feet::SQUARE], Degrees::CIRCLE), ([0, 5].map(Feet::new), Degrees::new(360)));
    assert_eq!(
        [Kind::Player, Kind::Npc, Kind::Lair, Kind::Thing].map(|kind| kind.to_string()),
        ["player", "npc", "lair", "thing"]
    );
    let lives = [Life::Alive, Life::Unconscious, Life::Stable, Life::Dead];
    assert_eq!(lives.map(|life| life.to_string()), ["alive", "unconscious", "stable", "dead"]);
    use Resistance::*;
    for resistance in [Normal, Resistant, Vulnerable, Both, Immune, Times(Ratio::percent(30))] {
        assert_eq!(resistance.to_string().parse(), Ok(resistance));
    }
}

#[test]
fn components_keep_their_items() {
    implement!(Activity, Armor, Block, CreatureName, Defense, HitHandlers, Identity, Initiative, LastStand, Life, Pilot,
        Pools, Position, Resistances, Status, TempHp => Persistent + Debug + Default + Eq);
    implement!(Block, Combatant, Defense, Guard, Initiative, LastStand, Membership, Pilot, Pool, Pools, Position, TempHp
        => Copy + Debug + Default);
    implement!(Arena, Combatant, Membership => Component + Debug + Default);
    implement!(Health => Persistent + Copy + Debug + Eq + From<(Amount, Amount)> + Into<(Amount, Amount)>);
    implement!(CreatureName => Display);
    functions! {
        Activity::preparing => fn(&Activity) -> Option<(Id, f32)>;
        Activity::is_busy => fn(&Activity) -> bool;
        Armor::new => fn(Chance, Amount) -> Armor;
        Block::new => fn(Guard, Degrees) -> Block;
        Combatant::in_arena => fn(Entity) -> Combatant;
        CreatureName::new => fn(&str) -> CreatureName;
        Defense => fn(Guard) -> Defense;
        Guard::new => fn(Chance, Chance) -> Guard;
        Health::new => fn(Amount) -> Health;
        Health::with_current => fn(Health, Amount) -> Health;
        Health::with_max => fn(Health, Amount) -> Health;
        Health::current => fn(&Health) -> Amount;
        Health::max => fn(&Health) -> Amount;
        HitHandlers::new => fn([&'static str; 1]) -> HitHandlers;
        Identity::new => fn(Kind, &'static str) -> Identity;
        Identity::kind => fn(&Identity) -> Kind;
        Identity::side => fn(&Identity) -> Id;
        Identity::set_side => fn(&mut Identity, &'static str);
        Initiative::fixed => fn(i32) -> Initiative;
        Initiative::score => fn(&Initiative) -> Option<i32>;
        Initiative::in_combat => fn(&Initiative) -> bool;
        LastStand::new => fn(u32, Chance) -> LastStand;
        Membership::arena => fn(&Membership) -> Entity;
        Membership::id => fn(&Membership) -> CreatureId;
        Pool::new => fn(Amount, Ratio) -> Pool;
        Pool::current => fn(&Pool) -> Amount;
        Pool::max => fn(&Pool) -> Amount;
        Pool::set => fn(&mut Pool, Amount);
        Pools::with_stamina => fn(Pools, Pool) -> Pools;
        Pools::with_mana => fn(Pools, Pool) -> Pools;
        Position::at => fn(Point) -> Position;
        Resistances::with => fn(Resistances, &'static str, Resistance) -> Resistances;
        TempHp::new => fn(Amount) -> TempHp;
        TempHp::current => fn(&TempHp) -> Amount;
    }
    fields! {
        Armor { reduction: Chance, flat: Amount, types: Vec<Id> }
        Block { guard: Guard, angle: Degrees }
        Guard { chance: Chance, reduction: Chance, cap: Amount, cost: Ratio }
        LastStand { charges: u32, restore: Chance }
        Pilot { heading: Option<Degrees>, facing: Option<Degrees>, blocking: bool }
        Pools { stamina: Pool, mana: Pool }
        Position { spot: Point, facing: Degrees }
    }
    let mut status = Status::default();
    status.set_flag("prone", true);
    assert_eq!((status.has("prone"), status.effects().collect::<Vec<(Id, Option<Ticks>)>>()), (true, vec![]));
}

#[test]
fn the_pipeline_keeps_its_items() {
    implement!(Tags => Copy + Debug + Default + Eq + BitOr<Output = Tags> + BitOrAssign + Serialize + DeserializeOwned);
    implement!(Part => Copy + Debug + Eq + Serialize + DeserializeOwned);
    implement!(Step => SystemSet + Copy + Ord + Hash);
    implement!(DamagePipeline => ScheduleLabel + Clone + Eq + Hash);
    implement!(Wave => Resource + Default);
    functions! {
        Hit::new => fn(Entity, Amount) -> Hit;
        Hit::healing => fn(Entity, Amount) -> Hit;
        Hit::of_type => fn(Hit, &'static str) -> Hit;
        Hit::plus => fn(Hit, Amount, &'static str) -> Hit;
        Hit::by => fn(Hit, Entity) -> Hit;
        Hit::tagged => fn(Hit, Tags) -> Hit;
        Hit::with_critical => fn(Hit, Chance, Ratio) -> Hit;
        Hit::source => fn(&Hit) -> Option<Entity>;
        Hit::target => fn(&Hit) -> Entity;
        Hit::tags => fn(&Hit) -> Tags;
        Hit::parts => fn(&Hit) -> &[Part];
        Hit::parts_mut => fn(&mut Hit) -> &mut [Part];
        Hit::total => fn(&Hit) -> Amount;
        Hit::hp_lost => fn(&Hit) -> Amount;
        Hit::scale => fn(&mut Hit, Ratio, &str);
        Hit::adjust => fn(&mut Hit, Amount, &str);
        Hit::cancel => fn(&mut Hit);
        Hit::test => fn(&mut Hit, Chance) -> bool;
        Hit::follow_up => fn(&mut Hit, Hit);
        Tags::has => fn(Tags, Tags) -> bool;
        |wave| wave.hits_mut().next() => fn(&mut Wave) -> Option<&mut Hit>;
        |wave| wave.healing_mut().next() => fn(&mut Wave) -> Option<&mut Hit>;
    }
    fields! { Part { amount: Amount, damage_type: Option<Id> } }
    use Step::*;
    assert!(
        [First, Roll, Veto, Invulnerability, Block, Defense, Armor, Resist, Scale, TempHp, LastStand, Health, Last]
            .is_sorted()
    );
    let tags = [
        Tags::MELEE,
        Tags::RANGED,
        Tags::WEAPON,
        Tags::SPELL,
        Tags::MAGICAL,
        Tags::SILVERED,
        Tags::ADAMANTINE,
        Tags::CRITICAL,
        Tags::BLOCKED,
        Tags::DEFENDED,
        Tags::LAST_STAND,
        Tags::FATAL,
        Tags::REFLECTED,
        Tags::PERIODIC,
        Tags::INVULNERABLE,
        Tags::HEALING,
        Tags::CANCELLED,
        Tags::GUARD_BROKEN,
    ];
    for (bit, tag) in tags.iter().enumerate() {
        assert_eq!(serde_json::to_value(tag).unwrap(), 1 << bit);
    }
}

#[derive(Component, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Luck(u32);

#[test]
fn the_plugin_keeps_its_items() {
    implement!(Acted, Blocked, Died, HitLanded, LastStood, Missed, Refused, TurnStarted => Message + Clone + Debug + Eq);
    implement!(Direct, Hit, UseAction => Message + Clone + Debug);
    implement!(ActionState => Clone + Debug + Eq);
    implement!(ArenaView<'static> => Copy + Debug);
    implement!(Progress => Copy + Debug + Eq + Hash);
    implement!(SkirmishPlugin => Plugin + Copy + Debug + Default);
    implement!(SkirmishSystems => SystemSet + Copy + Eq + Hash);
    functions! {
        Direct::set => fn(&str, i32) -> Direct;
        Direct::stat_block => fn(&'static str) -> Direct;
        Direct::apply_effect => fn(&'static str) -> Direct;
        Direct::remove_effect => fn(&'static str) -> Direct;
        Direct::roll_initiative => fn() -> Direct;
        Direct::next_turn => fn() -> Direct;
        Direct::end_combat => fn() -> Direct;
        Direct::seed => fn(u64) -> Direct;
        Direct::autopilot => fn(bool) -> Direct;
        Direct::on => fn(Direct, Entity) -> Direct;
        UseAction::new => fn(Entity, &'static str) -> UseAction;
        UseAction::on => fn(UseAction, Entity) -> UseAction;
        UseAction::at => fn(UseAction, Point) -> UseAction;
        actions_of => fn(&mut World, Entity) -> Vec<ActionState>;
        get_field => fn(&World, Entity, &str) -> Result<String, ParseError>;
        |arenas, who| arenas.get(who).or(arenas.default_arena()).map(ArenaView::entity) => fn(Arenas, Entity) -> Option<Entity>;
        |view| (view.turn(), view.round(), view.time()) => fn(ArenaView) -> (Option<Entity>, u32, Ticks);
        |view, id| view.combatant(id).or(view.order().next()) => fn(ArenaView, CreatureId) -> Option<Entity>;
        |progress| match progress {
            Progress::Preparing { time, .. } | Progress::Launched { transit: time, .. } => Some(time),
            Progress::Abandoned => None,
            _ => Some(Ticks::ZERO),
        } => fn(Progress) -> Option<Ticks>;
    }
    fields! {
        Acted { user: Entity, action: Id, targets: Vec<Entity>, spot: Option<Point>, progress: Progress }
        ActionState { action: Id, name: String, cooldown: Ticks, is_ready: bool }
        Blocked { hit: HitLanded }
        Died { creature: Entity, killer: Option<Entity> }
        HitLanded { source: Option<Entity>, target: Entity, amount: Amount, hp_before: Amount, health: Health }
        HitLanded { tags: Tags, damage_type: Option<Id>, cause: Option<Id> }
        LastStood { hit: HitLanded }
        Missed { source: Option<Entity>, target: Entity, action: Id }
        Refused { subject: Entity, reason: String }
        TurnStarted { creature: Entity, round: u32 }
    }
    let mut app = app();
    app.add_step(Step::Armor, |mut wave: ResMut<Wave>| wave.hits_mut().for_each(|hit| hit.adjust(1, "step")))
        .register_persistent::<Luck>("test.luck")
        .add_field("luck", "Its luck", |own: &Luck| own.0, |own, luck| own.0 = luck)
        .add_veto(|_: &World, hit: &Hit| hit.total() == 13)
        .add_damage_modifier(|_: &World, hit: &mut Hit| hit.scale(Ratio::whole(2), "modifier"))
        .add_hit_handler("lucky", |world: &mut World, hit: &HitLanded| _ = world.entity_mut(hit.target).insert(Luck(7)))
        .add_library("empty.ron", "()")
        .unwrap();
    let orc = app.world_mut().spawn((Health::new(99), HitHandlers::new(["lucky"]))).id();
    send(&mut app, [Hit::new(orc, 13), Hit::new(orc, 4)]);
    assert_eq!(heard::<HitLanded>(&mut app).iter().map(|hit| hit.amount).collect::<Vec<_>>(), [10]);
    assert_eq!(get_field(app.world(), orc, "luck").unwrap(), "7");
}

#[test]
fn sessions_keep_their_items() {
    implement!(Session => Debug + Default + Send + Sync);
    implement!(Reply => Clone + Debug + Default + Eq + Display);
    implement!(Refusal => From<ParseError> + From<FileError>);
    implement!(Odds => Clone + Debug + PartialEq + Display);
    implement!(SceneFailures => Error);
    functions! {
        Session::new => fn() -> Session;
        Session::seeded => fn(u64) -> Session;
        Session::with_plugins => fn(u64, fn(&mut App)) -> Session;
        Session::open => fn(PathBuf) -> Result<Session, Refusal>;
        Session::run => fn(&mut Session, &str) -> Result<Reply, Refusal>;
        Session::world => fn(&Session) -> &World;
        Session::arena => fn(&Session) -> Entity;
        Session::entity => fn(&Session, CreatureId) -> Option<Entity>;
        Session::entity_named => fn(&Session, &str) -> Result<Entity, Refusal>;
        Session::simulate => fn(&Session, u64, u64) -> Result<Odds, Refusal>;
        Odds::win_rate => fn(&Odds, &str) -> Option<f64>;
        Odds::win_interval => fn(&Odds, &str) -> Option<[f64; 2]>;
        Odds::draw_rate => fn(&Odds) -> f64;
        Odds::mean_rounds => fn(&Odds) -> f64;
        run_scenes => fn(PathBuf, fn(&mut App)) -> Result<usize, SceneFailures>;
    }
    let mut session = Session::seeded(1);
    assert_eq!(session.run("new Orc max_hp=15").unwrap().to_string(), "Created Orc.");
    let member = session.world().get::<Membership>(session.entity_named("orc").unwrap()).unwrap();
    assert_eq!(member.arena(), session.arena());
}
