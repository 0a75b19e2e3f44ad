//! Works out each creature's [`Effective`], and the arena's indices, once for each change.

use bevy::{ecs::schedule::ScheduleLabel, prelude::*};

use super::{
    lasting::{Followers, Lasting},
    scope::Scope,
};
use crate::{
    data::{
        lookup::{Definitions, Libraries},
        schema::{Ability, Stages, Stat, StatSet, Trigger},
    },
    rules::{
        access::{Fight, ReadFights},
        arena::{Listeners, Rules, Timed, Watcher, Zones},
        creature::{
            ActiveEffect, Activity, Arms, Changes, Effective, Identity, Inventory, Knowledge, Life, Membership, Pools,
            Remains, Reserves, Roster, Stats, Status, flags,
        },
        repertoire,
        values::{Adjustment, Holding},
    },
    units::{Feet, Id},
};

#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Derive;

/// Takes the changes that no rule has made: those of a game, and of a simulation's reset.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct NoticeChanges;

type Inputs =
    Or<(Changed<Identity>, Changed<Stats>, Changed<Arms>, Changed<Knowledge>, Changed<Inventory>, Changed<Status>)>;

pub fn notice_changes(
    mut changes: ResMut<Changes>,
    changed: Query<Entity, Inputs>,
    lives: Query<(Entity, &Life, &Effective, Has<Remains>), Changed<Life>>,
    counting: Query<Entity, Or<(Changed<Activity>, Changed<Reserves>, Changed<Pools>)>>,
) {
    changes.stale.extend(&changed);
    changes.timed.extend(&counting);
    for (who, life, effective, has_remains) in &lives {
        changes.stale.extend((life.is_down() != effective.is_down).then_some(who));
        changes.timed.extend(has_remains.then_some(who));
    }
}

pub const REGENERATION_RATES: [Stat; 2] = [Stat::StaminaRegen, Stat::ManaRegen];

/// Whether time passing, or a turn beginning, has anything to do with a creature.
pub fn has_timers(
    status: &Status,
    activity: &Activity,
    pools: &Pools,
    reserves: &Reserves,
    effective: &Effective,
) -> bool {
    activity.is_counting()
        || activity.readied.is_some()
        || (pools.stamina.regen, pools.mana.regen, pools.poise.regen) != default()
        || effective.modifies.intersects(StatSet::of(&REGENERATION_RATES))
        || reserves.needs_upkeep()
        || status.effects.iter().any(|dose| dose.is_timed() || dose.until.is_some() || dose.save_ends.is_some())
}

fn is_timed(fight: &Fight, who: Entity) -> bool {
    fight.remains(who).is_some()
        || has_timers(
            fight.status(who),
            fight.activity(who),
            fight.pools(who),
            fight.reserves(who),
            fight.effective(who),
        )
}

/// Its effects, then its lasting features, then the rules of all the flags that any of them sets.
fn features(fight: &Fight, who: Entity, lasting: &Lasting) -> (Vec<Holding>, Vec<Id>) {
    let (defs, status) = (fight.defs, fight.status(who));
    let doses = status.effects.iter().map(ActiveEffect::holding);
    let mut holdings: Vec<_> = doses.chain(lasting.holdings.iter().cloned()).collect();
    let fallen = if fight.life(who).is_down() { flags::OF_THE_FALLEN } else { &[] };
    let lent = holdings.iter().flat_map(|holding| holding.def.flags.iter().map(move |flag| (*flag, Some(holding))));
    // A ghost that laughs is still not prone.
    let lent = lent.filter(|(flag, _)| !fight.stats(who).immune.contains(flag));
    let (mut flags, mut of_flags) = (Vec::new(), Vec::new());
    for (flag, setter) in
        lent.chain(status.flags.iter().chain(fallen).chain(fight.activity(who).lent_flags()).map(|flag| (*flag, None)))
    {
        if !flags.contains(&flag) {
            flags.push(flag);
        }
        of_flags.extend(defs.get(|all| &all.flags, flag).map(Holding::of).map(|rules| match setter {
            // A condition that implies another, as lying prone comes with being unconscious, leaves it its own name.
            Some(setter)
                if setter.def.flags.first() == Some(&setter.def.id) && defs.get(|all| &all.effects, flag).is_some() =>
            {
                Holding { giver: setter.giver, stacks: setter.stacks, ..rules }
            }
            Some(setter) => Holding { cause: setter.cause, giver: setter.giver, stacks: setter.stacks, ..rules },
            None => rules,
        }));
    }
    holdings.extend(of_flags);
    (holdings, flags)
}

fn listen(triggers: &[Trigger], own: &mut Stages, watcher: &mut Watcher) {
    for trigger in triggers {
        *(if trigger.of.is_some() { &mut watcher.stages } else { &mut *own }) |= trigger.on.stage().into();
    }
}

/// All of it that needs no test to be worked out.
fn collect(fight: &Fight, who: Entity, lasting: &mut Lasting, followers: &mut Followers) -> (Effective, Watcher) {
    let (holdings, flags) = features(fight, who, lasting);
    let mut watcher = Watcher { id: fight.id(who), stages: default(), auras: default() };
    let lent = holdings.iter().flat_map(|holding| &holding.def.knows).copied().collect();
    let following = lasting.following(fight, who, lent, followers);
    let mut effective = Effective {
        follows_hits: following.follows_hits,
        reactions: following.reactions.clone(),
        incapacity: flags::INCAPACITATING.iter().copied().find(|flag| flags.contains(flag)),
        is_down: fight.life(who).is_down(),
        has_priorities: lasting.has_priorities,
        keeps_threat: lasting.keeps_threat,
        reach: lasting.reach,
        flags,
        ..default()
    };
    for feature in holdings.iter().map(|holding| &holding.def) {
        listen(&feature.triggers, &mut effective.hears, &mut watcher);
        for modifier in &feature.modifiers {
            *(if modifier.aura.is_some() { &mut watcher.auras } else { &mut effective.modifies }) |=
                StatSet::of(&[modifier.of]);
        }
    }
    effective.reactions.iter().for_each(|action| listen(&action.answers, &mut effective.answers, &mut watcher));
    (effective.holdings, effective.watches) = (holdings, watcher.stages);
    (effective, watcher)
}

struct Sums {
    steady: Vec<(Stat, Adjustment)>,
    ties: (i32, i32),
    /// Set where modifiers have a say in it.
    reach: Option<Feet>,
}

/// The rest, which reads what [`collect`] found.
fn sum_up(fight: &Fight, who: Entity) -> Sums {
    let (scope, effective) = (Scope::of(fight, who), fight.effective(who));
    let modifiers = || effective.holdings.iter().flat_map(|holding| &holding.def.modifiers);
    let is_steady = |stat: Stat| {
        let mut own = modifiers().filter(|modifier| modifier.of == stat && modifier.aura.is_none());
        own.all(|own| !own.once_a_turn && !own.spends_charge && own.expressions().all(|expr| expr.node().is_steady()))
    };
    let candidates = if effective.modifies.is_empty() { &[] } else { Stat::ALL };
    let steady = candidates.iter().filter(|stat| effective.modifies.has(**stat) && is_steady(**stat)).map(|stat| {
        let applying = scope.applying(*stat);
        let own = applying.iter().filter(|applied| {
            applied.scope.me == who && effective.holdings.as_ptr_range().contains(&std::ptr::from_ref(applied.holding))
        });
        (
            *stat,
            own.filter(|applied| applied.modifier.aura.is_none())
                .fold(Adjustment::default(), |so_far, applied| applied.adjust(so_far)),
        )
    });
    // A range that comes and goes with the moment changes what it can strike, and not what it guards.
    let mut of_range = modifiers().filter(|own| own.of == Stat::Range).flat_map(|own| own.expressions());
    let is_lengthened =
        effective.modifies.has(Stat::Range) && of_range.all(|expr| expr.node().is_steady_for_an_action());
    let attacks = if is_lengthened { repertoire::melee_attacks(fight, who) } else { Vec::new() };
    let reach = attacks.iter().filter_map(|attack| scope.reach_of(attack)).max();
    Sums { steady: steady.collect(), ties: (scope.computed_initiative(), scope.score(Ability::Dex)), reach }
}

type Outputs<'w, 's> =
    (Query<'w, 's, &'static mut Effective>, Query<'w, 's, (&'static mut Listeners, &'static mut Timed)>);

pub fn derive(
    mut changes: ResMut<Changes>,
    mut access: ParamSet<(ReadFights, Outputs)>,
    redefined: Query<(Entity, Ref<Rules>, Ref<Definitions>, Ref<Zones>)>,
    mut stat_blocks: Query<(&mut Lasting, Ref<Identity>, Ref<Stats>, Ref<Arms>, Ref<Knowledge>)>,
    rosters: Query<&Roster>,
    members: Query<&Membership>,
    libraries: Res<Libraries>,
    mut followers: Local<Followers>,
) {
    if libraries.is_changed() {
        *followers = default();
    }
    let changes = &mut *changes;
    for (arena, rules, definitions, zones) in &redefined {
        changes
            .stale
            .extend((rules.is_changed() || definitions.is_changed() || libraries.is_changed()).then_some(arena));
        if zones.is_changed()
            && let Ok((mut listeners, _)) = access.p1().1.get_mut(arena)
        {
            for feature in zones.0.iter().map(|zone| &zone.holding.def) {
                feature.triggers.iter().for_each(|trigger| listeners.heard |= trigger.on.stage().into());
                feature.modifiers.iter().for_each(|modifier| listeners.auras |= StatSet::of(&[modifier.of]));
            }
        }
    }
    changes.zoned.clear();
    changes.derived.clear();
    if changes.is_fresh() {
        return;
    }
    let everyone = |subject: Entity| rosters.get(subject).into_iter().flat_map(Roster::entities).chain([subject]);
    let placed = |who: Entity| Some((members.get(who).ok()?.arena, who));
    let mut stale: Vec<_> = changes.stale.drain(..).flat_map(everyone).filter_map(placed).collect();
    stale.sort_unstable();
    stale.dedup();
    changes.derived.extend(stale.iter().map(|(_, who)| *who));

    let collected: Vec<_> = {
        let fights = access.p0();
        let fights = fights.open();
        let collect = |&(arena, who): &(Entity, Entity)| {
            let fight = &fights.get(arena);
            let (Ok((lasting, identity, stats, arms, knowledge)), Ok((_, rules, definitions, _))) =
                (stat_blocks.get_mut(who), redefined.get(arena))
            else {
                return collect(fight, who, &mut Lasting::of(fight, who), &mut followers);
            };
            let inputs: [&dyn DetectChanges; 7] =
                [&identity, &stats, &arms, &knowledge, &rules, &definitions, &libraries];
            let lasting = lasting.into_inner().renew(fight, who, inputs.map(DetectChanges::last_changed));
            collect(fight, who, lasting, &mut followers)
        };
        stale.iter().map(collect).collect()
    };
    let (mut effectives, mut indices) = access.p1();
    for ((arena, who), (derived, watcher)) in stale.iter().zip(collected) {
        if let (Ok(mut effective), Ok((mut listeners, _))) = (effectives.get_mut(*who), indices.get_mut(*arena)) {
            listeners.enrol(watcher, derived.hears | derived.answers);
            listeners.has_holds |= derived.has_flag(flags::GRAPPLED) || derived.has_flag(flags::ENCLOSED);
            listeners.modified |= derived.modifies;
            listeners.has_threat |= derived.keeps_threat;
            listeners.has_priorities |= derived.has_priorities;
            *effective = derived;
        } else if !derived.is_inert() {
            changes.unequipped.push(*who);
        }
    }

    let (sums, timed): (Vec<_>, Vec<_>) = {
        let fights = access.p0();
        let fights = fights.open();
        let candidates = stale.iter().copied().chain(changes.timed.drain(..).filter_map(placed));
        let timed = candidates.filter(|(arena, who)| is_timed(&fights.get(*arena), *who));
        let sums = stale.iter().map(|(arena, who)| sum_up(&fights.get(*arena), *who));
        (sums.collect(), timed.map(|(arena, who)| (arena, fights.creatures.membership(who).id, who)).collect())
    };
    let (mut effectives, mut indices) = access.p1();
    for ((_, who), sums) in stale.iter().zip(sums) {
        if let Ok(mut effective) = effectives.get_mut(*who) {
            (effective.steady, effective.ties) = (sums.steady, sums.ties);
            effective.reach = sums.reach.or(effective.reach);
        }
    }
    for (arena, id, who) in timed {
        changes.unequipped.extend((!effectives.contains(who)).then_some(who));
        indices.get_mut(arena).into_iter().for_each(|(_, mut timed)| timed.insert(id));
    }
}

/// Whether all that is derived in an arena is as it would be if it were derived now. Tests hold every command to it.
#[cfg(test)]
pub fn is_derived(world: &World, arena: Entity) -> bool {
    use crate::rules::{access::ask, creature::read};

    ask(world, arena, |fight| {
        fight.roster.members().iter().all(|&(id, who)| {
            let known = fight.effective(who);
            let (fresh, watcher) = collect(fight, who, &mut Lasting::of(fight, who), &mut default());
            let Sums { steady, reach, .. } = sum_up(fight, who);
            Effective { steady, ties: known.ties, reach: reach.or(fresh.reach), ..fresh } == *known
                && fight.listeners.watched.contains(watcher.stages)
                && fight.listeners.modified.contains(known.modifies)
                && (!is_timed(fight, who) || read::<Timed>(world, arena).holds(id))
        })
    })
}
