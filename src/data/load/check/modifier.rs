//! A modifier may set only what its statistic reads, so that none is silently without effect.

use super::{Checked, STATISTIC, Scope, Setting, Within, each, number, one_of, require};
use crate::{
    data::schema::{Modifier, Node, Stat, Verdict},
    units::{Id, Ratio},
};

const ATTACKS: &[Stat] = &[Stat::Attack, Stat::Attacked];
const TESTS: &[Stat] = &[Stat::Attack, Stat::Attacked, Stat::Saves, Stat::Checks];
const DAMAGE: &[Stat] = &[Stat::Damage, Stat::DamageAgainst];
const AMOUNTS: &[Stat] = &[Stat::Damage, Stat::DamageAgainst, Stat::Healing];
const INITIATIVE: &[Stat] = &[Stat::Initiative];
const TAKEN: &[Stat] = &[Stat::DamageTaken];
/// The statistics that are read at one moment, at which a modifier can be used up.
const OCCASIONAL: &[&[Stat]] = &[TESTS, AMOUNTS, TAKEN, &[Stat::SaveDamage, Stat::Undying]];
const GIVEN_TAGS: [&str; 9] = [
    "melee",
    "ranged",
    "weapon",
    "spell",
    "magical",
    "silvered",
    "adamantine",
    "ignores_resistance",
    "ignores_immunity",
];

impl Scope<'_> {
    pub(super) fn modifier(&self, modifier: &Modifier, setting: Setting) -> Checked {
        require(modifier.of != Stat::MeleeDamage, || {
            "melee_damage is for an effect's add; here, write of: damage, when: \"melee and weapon\"".into()
        })
        .at("of")?;
        let Modifier { when, aura, times, at_least, at_most, chance, .. } = modifier;
        let tests = [("when", when), ("aura", aura), ("chance", chance)];
        let numbers = [
            ("times", times),
            ("at_least", at_least),
            ("at_most", at_most),
            ("rerolled_dice", &modifier.rerolled_dice),
        ];
        tests.into_iter().chain(numbers).try_for_each(|(field, expr)| self.optional(expr).at(field))?;
        modifier.add.iter().try_for_each(|add| self.typed_amount(add)).at("add")?;
        modifier.resist.keys().try_for_each(|id| self.type_or_that_type(id)).at("resist")?;
        each(&modifier.tags, |id| one_of("tag of a hit", *id, GIVEN_TAGS.into_iter().map(Id::new))).at("tags")?;
        modifier.instead.iter().try_for_each(|instead| self.formula(instead)).at("instead")?;
        require(modifier.instead.is_none() || modifier.of == Stat::Damage, || "only damage has 'instead'".into())
            .at("instead")?;
        let is_of_sight = [Stat::Light, Stat::Darkvision, Stat::Blindsight, Stat::Truesight].contains(&modifier.of);
        let asks_of_sight =
            || modifier.expressions().any(|expr| expr.node().any(|node| matches!(node, Node::Sees(..))));
        require(!(is_of_sight && asks_of_sight()), || {
            format!("{} decides who sees whom, so it cannot test that", modifier.of)
        })?;
        let has_a_number = modifier.add.is_some() || [times, at_least, at_most] != [&None; 3];
        require(!modifier.reflects || has_a_number, || {
            "it reflects what add, times or at_most stops, and not what is resisted".into()
        })
        .at("reflects")?;
        require(modifier.aura.is_none() || !setting.is_passing, || {
            "an action or a zone has no aura; put that in an effect, and apply it".into()
        })
        .at("aura")?;
        check_numbers(modifier)?;
        check_fields(modifier)?;
        require(setting.is_in_effect || !modifier.spends_charge, || "only an effect has charges to spend".into())
            .at("spends_charge")?;
        require(modifier.instead.is_some() || changes_something(modifier), || {
            "this modifier changes nothing; give it add, times, advantage or the like".into()
        })
    }
}

fn changes_something(modifier: &Modifier) -> bool {
    let Modifier { of, once_a_turn, spends_charge, reflects, .. } = *modifier;
    let (when, aura, chance) = (modifier.when.clone(), modifier.aura.clone(), modifier.chance.clone());
    *modifier != Modifier { when, aura, chance, once_a_turn, spends_charge, reflects, ..Modifier::of(of) }
}

fn check_numbers(modifier: &Modifier) -> Checked {
    let added = modifier.add.as_ref().map(|add| add.amount.dice.modifier());
    let is_amount = [AMOUNTS, TAKEN, &[Stat::HealingTaken, Stat::MaxHp, Stat::MaxStamina, Stat::MaxMana]]
        .concat()
        .contains(&modifier.of);
    number("add", added.filter(|_| !is_amount), STATISTIC)?;
    number("reroll", Some(modifier.reroll), 0..=1000)?;
    number("lowest_face", Some(modifier.lowest_face), 0..=1000)?;
    let Some(times) = modifier.times.as_ref().and_then(|times| times.to_string().parse::<Ratio>().ok()) else {
        return Ok(());
    };
    // Damage that is taken a negative number of times heals.
    let least = if modifier.of == Stat::DamageTaken { -1000 } else { 0 };
    let is_sound = (Ratio::whole(least)..=Ratio::whole(1000)).contains(&times);
    require(is_sound, || format!("a multiplier is from {least} to the limit of 1,000, not {times}")).at("times")
}

fn check_fields(modifier: &Modifier) -> Checked {
    let only = |field: &'static str, what: &str, is_set: bool, stats: &[&[Stat]]| {
        let stats = stats.concat();
        require(!is_set || stats.contains(&modifier.of), || {
            let names: Vec<_> = stats.iter().map(|stat| stat.word()).collect();
            format!("{what} cannot change {}, only {}", modifier.of, names.join(", "))
        })
        .at(field)
    };
    let field = |name: &'static str, is_set: bool, stats: &[&[Stat]]| only(name, name, is_set, stats);
    let throws = modifier.add.as_ref().is_some_and(|add| {
        !add.amount.dice.is_flat() || add.amount.plus.as_ref().is_some_and(|plus| Node::has_dice(plus.node()))
    });
    require(!throws || modifier.of != Stat::DamageTaken, || {
        "damage_taken throws no dice; use a trigger on would_take_damage that does ReduceDamage".into()
    })
    .at("add")?;
    only("add", "dice", throws, &[TESTS, INITIATIVE, AMOUNTS])?;
    only("add", "a typed amount", modifier.add.as_ref().is_some_and(|add| add.damage_type.is_some()), &[DAMAGE])?;
    field("advantage", modifier.advantage, &[TESTS, INITIATIVE, AMOUNTS])?;
    field("disadvantage", modifier.disadvantage, &[TESTS, INITIATIVE, AMOUNTS])?;
    field("no_advantage", modifier.no_advantage, &[TESTS, INITIATIVE, AMOUNTS])?;
    field("no_disadvantage", modifier.no_disadvantage, &[TESTS, INITIATIVE, AMOUNTS])?;
    field("no_critical", modifier.no_critical, &[ATTACKS])?;
    field("result", modifier.result.is_some(), &[TESTS])?;
    only("result", "a critical", modifier.result == Some(Verdict::Critical), &[ATTACKS])?;
    field("reroll", modifier.reroll > 0, &[TESTS, AMOUNTS])?;
    field("rerolled_dice", modifier.rerolled_dice.is_some(), &[AMOUNTS])?;
    require(modifier.rerolled_dice.is_none() || modifier.reroll > 0, || "rerolled_dice needs 'reroll'".into())
        .at("rerolled_dice")?;
    field("lowest_face", modifier.lowest_face > 0, &[TESTS, AMOUNTS])?;
    field("explodes", modifier.explodes, &[AMOUNTS])?;
    field("resist", !modifier.resist.is_empty(), &[TAKEN])?;
    field("reflects", modifier.reflects, &[TAKEN])?;
    field("tags", !modifier.tags.is_empty(), &[DAMAGE])?;
    field("chance", modifier.chance.is_some(), &[AMOUNTS, TAKEN])?;
    field("once_a_turn", modifier.once_a_turn, OCCASIONAL)?;
    field("spends_charge", modifier.spends_charge, OCCASIONAL)
}
