use bevy::{ecs::change_detection::Tick, prelude::*};

use super::{
    naming::assign_name,
    notes::{note, silently},
    shapes::{revert, transform},
    stat_block::apply_stat_block,
};
use crate::{
    data::{
        load::stat_block,
        lookup::Lookup,
        schema::{CreatureDef, Measure, Size},
    },
    rules::{
        access::{ask, with_resolver},
        agenda::{Agenda, ArrivalTask, Arrivals, Delivery, EffectTask, Inboxes, Resolution, Subject, Task, TurnTask},
        arena::{Explored, Questions},
        creature::{
            ActiveEffect, Activity, Combatant, CreatureName, Equipped, Identity, Initiative, Intent, Membership, Pilot,
            Position, Roster, Secrecy, SideIndex, Sighted, Stats, Status, change, equip, flags, read,
        },
        drive::WholeWorldWork,
        journal::Fact,
        map, movement,
        registry::Registry,
        values::Ids,
    },
    units::{Amount, CreatureId, Feet, Id, MAX_CREATURES, ParseError, Point, Ratio, SquareSet},
};

/// The one way in which the rules and a session make a creature: named, and blank or from a stat block.
pub fn spawn(
    world: &mut World,
    arena: Entity,
    name: &str,
    def: Option<&CreatureDef>,
    one_of_many: bool,
) -> Result<Entity, ParseError> {
    make_room_for(world, arena, 1)?;
    let who = world.spawn((Combatant::in_arena(arena), Equipped)).id();
    assign_name(world, arena, who, name, one_of_many)?;
    if let Some(def) = def {
        silently(world, arena, |world| apply_stat_block(world, arena, who, def))?;
    }
    Ok(who)
}

pub fn make_room_for(world: &World, arena: Entity, more: usize) -> Result<(), ParseError> {
    if read::<Roster>(world, arena).members().len().saturating_add(more) > MAX_CREATURES {
        return Err(ParseError("That is past the limit of 100,000 creatures on a board.".into()));
    }
    Ok(())
}

/// Spawning changes the world's tables, so this has the world to itself.
pub fn change_creatures(world: &mut World) {
    let (mut batch, is_too_deep) = (Vec::new(), world.resource::<WholeWorldWork>().is_too_deep());
    world.resource_mut::<Inboxes>().swap(Subject::Arrival, &mut batch);
    for arena in batch {
        let follows = match world.get_mut::<Agenda>(arena).and_then(|mut agenda| agenda.take()) {
            Some(ArrivalTask::Summon(_) | ArrivalTask::Transform(..)) if is_too_deep => Vec::new(),
            Some(ArrivalTask::Summon(arrivals)) => summon(world, arena, *arrivals),
            Some(ArrivalTask::Transform(id, transformation)) => {
                transform(world, arena, id, &transformation).unwrap_or_default()
            }
            Some(ArrivalTask::Revert(id)) => revert(world, arena, id).unwrap_or_default(),
            Some(ArrivalTask::Defect(id, side)) => defect(world, arena, id, side).unwrap_or_default(),
            Some(ArrivalTask::Reshape(id, what, to)) => reshape(world, arena, id, what, to).unwrap_or_default(),
            Some(ArrivalTask::Reveal(id)) => {
                read::<Roster>(world, arena)
                    .entity(id)
                    .into_iter()
                    .for_each(|who| change(world, who, |secrecy: &mut Secrecy| *secrecy = Secrecy::Visible));
                vec![TurnTask::Concealed(id).into()]
            }
            Some(ArrivalTask::Equip(id)) => {
                read::<Roster>(world, arena).entity(id).into_iter().for_each(|who| equip(world, who));
                Vec::new()
            }
            Some(ArrivalTask::Sighted(creatures, squares)) => take_in(world, arena, &creatures, &squares),
            Some(ArrivalTask::Despawn(ids)) => despawn(world, arena, &ids),
            None => Vec::new(),
        };
        let mut inboxes = std::mem::take(&mut *world.resource_mut::<Inboxes>());
        if let Some(agenda) = world.get_mut::<Agenda>(arena).map(Mut::into_inner) {
            follows.into_iter().for_each(|task| agenda.then(task));
            inboxes.route(arena, agenda);
        }
        *world.resource_mut::<Inboxes>() = inboxes;
    }
}

fn take_in(world: &mut World, arena: Entity, creatures: &[(CreatureId, Sighted)], squares: &SquareSet) -> Vec<Task> {
    for &(id, sighted) in creatures {
        if let Some(who) = read::<Roster>(world, arena).entity(id) {
            change(world, who, |identity: &mut Identity| identity.sighted = sighted);
        }
    }
    if !squares.is_empty() {
        change(world, arena, |explored: &mut Explored| explored.0.add(squares));
    }
    Vec::new()
}

fn despawn(world: &mut World, arena: Entity, ids: &[CreatureId]) -> Vec<Task> {
    if !read::<Questions>(world, arena).0.is_empty() {
        change(world, arena, |questions: &mut Questions| questions.0.retain(|question| !ids.contains(&question.who)));
    }
    let freed = ask(world, arena, |fight| {
        let is_a_hold = |dose: &ActiveEffect| {
            [flags::GRAPPLED, flags::ENCLOSED].iter().any(|flag| dose.def.flags.contains(flag))
                && dose.source.is_some_and(|holder| ids.contains(&holder))
        };
        let mut freed: Vec<Task> = Vec::new();
        for &(held, who) in fight.roster.members().iter().filter(|_| fight.listeners.has_holds) {
            for dose in fight.status(who).effects.iter().filter(|dose| is_a_hold(dose)) {
                freed.extend(dose.source.map(|holder| EffectTask::Release { holder, held }.into()));
                freed.push(EffectTask::End(held, dose.def.id, dose.source).into());
            }
        }
        freed
    });
    // Leaving from the back keeps the roster from shifting for each one.
    for who in read::<Roster>(world, arena).find_all(ids).into_iter().rev() {
        world.try_despawn(who).ok();
    }
    freed
}

fn summon(
    world: &mut World,
    arena: Entity,
    Arrivals { stat_block: block, count, beside, then, cause }: Arrivals,
) -> Vec<Task> {
    let roster = read::<Roster>(world, arena);
    let Some(anchor) = roster.entity(beside) else { return Vec::new() };
    let user = cause.user.and_then(|id| roster.entity(id)).unwrap_or(anchor);
    let def = block.and_then(|id| stat_block(Lookup::of(world, arena), id)).cloned();
    let name =
        def.as_ref().map_or_else(|| read::<CreatureName>(world, anchor).base.to_string(), |def| def.name.clone());
    let (side, secrecy) = (read::<Identity>(world, user).side(), *read::<Secrecy>(world, user));
    let mut ids = Ids::new();
    let depth = world.get_mut::<Agenda>(arena).map_or(1, |mut agenda| agenda.count_summons(cause.depth));
    for _ in 0..count {
        // Each arrival is a link, so that summoners who summon summoners stop at the limit.
        let is_allowed = with_resolver(world, arena, |resolver| resolver.may_chain(depth)) == Some(true);
        let Some(who) = is_allowed.then(|| spawn(world, arena, &name, def.as_deref(), count > 1).ok()).flatten() else {
            break;
        };
        if def.is_none() {
            copy(world, anchor, who);
        }
        let [anchor_flies, flies] = [anchor, who].map(|one| read::<Stats>(world, one).fly_speed > Feet::ZERO);
        let mut position =
            Position { spot: free_spot(world, arena, anchor, who, cause.at), ..*read::<Position>(world, anchor) };
        if anchor_flies && !flies {
            position.z = position.z.min(Feet::ZERO);
        }
        world.entity_mut(who).insert((position, secrecy));
        change(world, who, |identity: &mut Identity| identity.side = Some(side));
        note(world, arena, who, |fight| Fact::Arrived { by: fight.who(user) });
        ids.push(read::<Membership>(world, who).id);
    }
    let joins = read::<Initiative>(world, user).in_combat().then(|| TurnTask::Join(ids.to_vec(), true).into());
    joins
        .into_iter()
        .chain([Resolution::Deliver(Box::new(Delivery { outcomes: then, cause, targets: ids })).into()])
        .collect()
}

/// A copy has all that can be saved of the original but its name and its foes' spells, and is in the middle of nothing.
fn copy(world: &mut World, original: Entity, who: Entity) {
    let name = read::<CreatureName>(world, who).clone();
    for slot in world.resource::<Registry>().slots.clone() {
        if let Some(value) = (slot.difference)(world.entity(original), &None, Tick::new(0), world.read_change_tick()) {
            (slot.restore)(&mut world.entity_mut(who), &value);
        }
    }
    let initiative = Initiative { joined: None, squad: None, pinned: None, ..*read::<Initiative>(world, original) };
    world.entity_mut(who).insert((name, initiative, Activity::default(), Intent::default())).remove::<Pilot>();
    let mut effects = read::<Status>(world, who).effects.clone();
    ask(world, read::<Membership>(world, original).arena, |fight| {
        let shape = fight.arms(original).true_form.as_ref().map(|form| form.during);
        let is_a_friend = |id| fight.are_friends(original, fight.anyone(id));
        effects.retain(|dose| Some(dose.def.id) == shape || dose.concentration.is_none_or(is_a_friend))
    });
    change(world, who, |status: &mut Status| (status.concentration, status.effects) = (None, effects));
}

/// The nearest square about a spot, or beside a creature, that nobody stands on.
fn free_spot(world: &World, arena: Entity, anchor: Entity, who: Entity, at: Option<Point>) -> Point {
    /// In a larger crowd, looking for room would cost more than the fight.
    const RINGS: i64 = 6;
    ask(world, arena, |fight| {
        let centre = at.map_or(fight.spot(anchor), |at| map::landing_spot(fight, map::Body::of(fight, anchor), at));
        if fight.rules.has_grid() {
            return movement::landing_square(fight, who, centre);
        }
        let near = |other: &Entity| {
            *other != who && !fight.is_dead(*other) && fight.spot(*other).within(Feet::new(10 * RINGS), centre)
        };
        let crowd: Vec<_> = fight.roster.entities().filter(near).collect();
        let is_free = |spot: &Point| {
            crowd.iter().all(|other| {
                !fight.spot(*other).within(
                    Feet::new(4) + Feet(map::reach_between(fight, who, *other, Feet::ZERO).0 * Ratio::HALF),
                    *spot,
                )
            })
        };
        let mut squares: Vec<_> = (-RINGS..=RINGS).flat_map(|x| (-RINGS..=RINGS).map(move |y| (x, y))).collect();
        squares.sort_by_key(|(x, y)| (x * x + y * y, -y));
        squares
            .into_iter()
            .map(|(x, y)| Point { x: centre.x + Feet::new(5 * x), y: centre.y + Feet::new(5 * y) })
            .find(is_free)
            .unwrap_or(centre)
    })
}

fn defect(world: &mut World, arena: Entity, id: CreatureId, side: Option<Id>) -> Option<Vec<Task>> {
    let who = read::<Roster>(world, arena).entity(id)?;
    // Two effects that end together both ask for it.
    if side.is_none() && read::<Identity>(world, who).true_side.is_none() {
        return None;
    }
    change(world, who, |identity: &mut Identity| {
        let own = identity.true_side.take().unwrap_or(identity.side());
        (identity.side, identity.true_side) = (Some(side.unwrap_or(own)), side.map(|_| own));
    });
    world.get_mut::<SideIndex>(arena)?.stale = true;
    note(world, arena, who, |fight| Fact::Said(format!("now fights for {}.", fight.identity(who).side())));
    Some(Vec::new())
}

fn reshape(world: &mut World, arena: Entity, id: CreatureId, what: Measure, to: Amount) -> Option<Vec<Task>> {
    let who = read::<Roster>(world, arena).entity(id)?;
    match what {
        Measure::Size => change(world, who, |identity: &mut Identity| {
            identity.size = Size::ALL[(to as usize).min(Size::ALL.len() - 1)]
        }),
        Measure::Ac => change(world, who, |stats: &mut Stats| stats.ac = to as i32),
        Measure::Speed => change(world, who, |stats: &mut Stats| stats.speed = Feet::new(to)),
        score => change(world, who, |stats: &mut Stats| stats.abilities[score as usize % 6] = to as i32),
    }
    note(world, arena, who, |_| Fact::Set { what, to });
    Some(Vec::new())
}
