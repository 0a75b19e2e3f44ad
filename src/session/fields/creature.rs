//! The fields that say what a creature is: identity, statistics and offence.

use super::{
    Edit, Field, Form, Look,
    access::{plain, require_known},
    form::Spelt,
};
use crate::{
    data::schema::{Ability, Kind, Size, SkillName, Stat},
    rules::{
        agenda::TurnTask,
        arena::{Phase, TurnOrder},
        arrival::{assign_name, close_up},
        creature::{
            Arms, Changes, CreatureName, Identity, Initiative, ReactionChoice, Reserves, Secrecy, Stats, Status, Stock,
        },
        values::Adjustment,
    },
    units::{Id, ParseError, unknown},
};

fn secrecy(pattern: &'static str, help: &'static str, level: Secrecy) -> Field {
    Field::new(pattern, Form::Flag, help, move |look| (*look.of::<Secrecy>() >= level).spell())
        .setter(move |edit, text| {
            let on = bool::read(text)?;
            let below = if level == Secrecy::Unseen { Secrecy::Hidden } else { Secrecy::Visible };
            edit.change(|secrecy: &mut Secrecy| *secrecy = if on { level.max(*secrecy) } else { below.min(*secrecy) })
        })
        .state()
}

pub fn identity() -> Vec<Field> {
    vec![
        Field::new("name", Form::Text, "Its name; namesakes are numbered", |look| {
            look.of::<CreatureName>().to_string()
        })
        .setter(|edit, text| {
            let former = edit.look().of::<CreatureName>().clone();
            if former.to_string() != text {
                assign_name(edit.world, edit.arena, edit.subject, text, false)?;
                close_up(edit.world, edit.arena, &former.base);
                edit.world.resource_mut::<Changes>().touch(edit.subject);
            }
            Ok(())
        })
        .state()
        .public(),
        plain!("kind", Form::Choice(Kind::WORDS), "Players fall at 0 HP; the rest die", Identity, kind).public(),
        plain!("type", Form::Word, "Its creature type, such as undead", Identity, creature_type),
        plain!(
            "side",
            Form::Word,
            "Whom it fights for: party for a player and foes for the rest, unless set",
            Identity,
            side
        )
        .getter(|look| look.of::<Identity>().side().spell())
        .public(),
        plain!("group", Form::Word, "The group that @GROUP and add --group name", Identity, group),
        secrecy("hidden", "Players see a row called ???", Secrecy::Hidden),
        secrecy("unseen", "Players see no row and no lines", Secrecy::Unseen),
        plain!("surprised", Form::Flag, "It loses its first turn", Initiative, surprised).state().public(),
        Field::new("in_combat", Form::Flag, "It is in the turn order", |look| {
            look.of::<Initiative>().in_combat().spell()
        })
        .setter(set_in_combat)
        .state()
        .public(),
        Field::new("tactics", Form::Word, "The autopilot's policy for it", |look| {
            look.of::<Identity>().tactics.spell()
        })
        .setter(|edit, text| {
            let tactics: Option<Id> = Spelt::read(text)?;
            require_known("tactics", tactics.as_slice(), edit.look().defs().all(|all| &all.tactics).into_keys())?;
            edit.change(|identity: &mut Identity| identity.tactics = tactics)
        }),
        plain!(
            "reactions",
            Form::Choice(ReactionChoice::WORDS),
            "Who decides about its reactions; default follows rules.reactions",
            Identity,
            reactions
        ),
    ]
}

fn set_in_combat(edit: &mut Edit, text: &str) -> Result<(), ParseError> {
    let (joins, look) = (bool::read(text)?, edit.look());
    if joins == look.of::<Initiative>().in_combat() {
        return Ok(());
    }
    if joins && look.of_arena::<TurnOrder>().phase == Phase::Idle {
        return Err(ParseError("there is no combat; begin one with 'start'".into()));
    }
    let ids = vec![edit.id()];
    if joins { edit.perform(TurnTask::Join(ids, false)) } else { edit.submit(TurnTask::Withdraw(ids)) }
}

fn score(ability: Ability, help: &'static str) -> Field {
    Field::new(ability.word(), Form::COUNT, help, move |look| {
        look.modified(look.of::<Stats>().abilities[ability as usize], |scope| scope.score(ability)).spell()
    })
    .setter(move |edit, text| {
        let score = Spelt::read(text)?;
        edit.change(|stats: &mut Stats| stats.abilities[ability as usize] = score)
    })
}

fn keyed_skill(key: Id) -> SkillName {
    key.as_str().parse().unwrap_or(SkillName::Athletics)
}

fn keyed_ability(key: Id) -> Ability {
    key.as_str().parse().unwrap_or(Ability::Str)
}

fn base_modifier(stats: &Stats, ability: Ability) -> i32 {
    Ability::modifier(stats.abilities[ability as usize])
}

fn base_casting_bonus(stats: &Stats) -> i32 {
    let of = |ability| base_modifier(stats, ability);
    stats.proficiency() + stats.casting.ability.map_or(of(Ability::Int).max(of(Ability::Wis)).max(of(Ability::Cha)), of)
}

/// A bonus that is set replaces what feats give, so the base value has those in it.
fn base_initiative(look: &Look) -> i32 {
    look.of::<Initiative>().bonus.unwrap_or_else(|| {
        let lasting = look.ask(|scope| {
            let (applying, status) = (scope.applying(Stat::Initiative), look.of::<Status>());
            let lasting =
                applying.iter().filter(|applied| !applied.holding.is_dose && !status.has(applied.holding.def.id));
            lasting.fold(Adjustment::default(), |so_far, applied| applied.adjust(so_far))
        });
        lasting.whole(base_modifier(look.of(), Ability::Dex))
    })
}

pub fn statistics() -> Vec<Field> {
    vec![
        score(Ability::Str, "Strength"),
        score(Ability::Dex, "Dexterity"),
        score(Ability::Con, "Constitution"),
        score(Ability::Int, "Intelligence"),
        score(Ability::Wis, "Wisdom"),
        score(Ability::Cha, "Charisma"),
        Field::new("skills.SKILL", Form::BONUS, "The whole bonus to checks with that skill", |look| {
            let (skill, stats) = (keyed_skill(look.key()), look.of::<Stats>());
            stats.skills.get(&skill).copied().unwrap_or(base_modifier(stats, skill.ability())).spell()
        })
        .setter(|edit, text| {
            let (skill, bonus) = (keyed_skill(edit.key()), <Option<i32>>::read(text)?);
            edit.change(|stats: &mut Stats| {
                stats.skills.remove(&skill);
                stats.skills.extend(bonus.map(|bonus| (skill, bonus)));
            })
        }),
        Field::new("saves.ABILITY", Form::BONUS, "The whole bonus to that saving throw", |look| {
            let (ability, stats) = (keyed_ability(look.key()), look.of::<Stats>());
            let base = stats.saves[ability as usize].unwrap_or(base_modifier(stats, ability));
            look.modified(base, |scope| scope.save_bonus(ability)).spell()
        })
        .setter(|edit, text| {
            let (ability, bonus) = (keyed_ability(edit.key()), Spelt::read(text)?);
            edit.change(|stats: &mut Stats| stats.saves[ability as usize] = bonus)
        })
        .keyed(|_| Ability::WORDS.iter().map(|word| Id::new(word)).collect()),
        super::outfit::level(),
        plain!("proficiency", Form::BONUS, "From the level unless set; 2 with none", Stats, proficiency)
            .getter(|look| look.of::<Stats>().proficiency().spell()),
        plain!("ac", Form::BONUS, "Armor class", Stats, ac)
            .getter(|look| look.modified(look.of::<Stats>().ac, |scope| scope.armor_class()).spell()),
        plain!("speed", Form::RATE, "Feet in six seconds", Stats, speed)
            .getter(|look| look.modified(look.of::<Stats>().speed, |scope| scope.speed()).spell()),
        plain!("size", Form::Choice(Size::WORDS), "Each size above Medium adds 5 ft to reach", Identity, size).public(),
        plain!("cr", Form::Word, "Challenge rating, which gives its XP", Identity, cr),
        plain!("notes", Form::Text, "The game master's notes, shown when its turn begins", Identity, notes),
        plain!("feats", Form::List, "The library features that it has", Stats, feats).setter(|edit, text| {
            let feats: Vec<Id> = Spelt::read(text)?;
            require_known("feat", &feats, edit.look().defs().all(|all| &all.features).into_keys())?;
            edit.change(|stats: &mut Stats| stats.feats = feats)
        }),
        plain!("immune", Form::List, "Conditions, flags and effects that cannot be put on it", Stats, immune),
        Field::new("initiative", Form::BONUS, "Its place in the order; one set beforehand is kept", |look| {
            look.of::<Initiative>().score.spell()
        })
        .setter(set_initiative)
        .state()
        .public(),
        plain!("initiative_bonus", Form::BONUS, "From DEX and feats unless set", Initiative, bonus)
            .getter(|look| look.modified(base_initiative(look), |scope| scope.initiative_bonus()).spell()),
    ]
}

fn set_initiative(edit: &mut Edit, text: &str) -> Result<(), ParseError> {
    let look = edit.look();
    let seated = look.of::<Initiative>().in_combat() && look.of_arena::<TurnOrder>().is_running();
    match Spelt::read(text)? {
        Some(score) if seated => edit.perform(TurnTask::SetInitiative(edit.id(), score)),
        None if seated => Err(ParseError("a creature in a running combat must have an initiative".into())),
        score => edit.change(|initiative: &mut Initiative| initiative.score = score),
    }
}

/// A count that is spent: the field is what is left, and `max` is what comes back.
fn stock(
    patterns: [&'static str; 2],
    helps: [&'static str; 2],
    place: fn(&mut Reserves, Id) -> &mut Stock,
) -> [Field; 2] {
    let held = move |look: &Look| *place(&mut look.of::<Reserves>().clone(), look.key());
    let write = move |edit: &mut Edit, text: &str, change: fn(&mut Stock, u32)| {
        let (key, count) = (edit.key(), Spelt::read(text)?);
        edit.change(|reserves: &mut Reserves| change(place(reserves, key), count))
    };
    let levels =
        |look: &Look| (1..=look.of::<Reserves>().slots.len()).map(|level| Id::new(&level.to_string())).collect();
    [
        Field::new(patterns[0], Form::COUNT, helps[0], move |look| held(look).max.spell())
            .setter(move |edit, text| write(edit, text, |stock, max| *stock = Stock::full(max)))
            .keyed(levels),
        Field::new(patterns[1], Form::COUNT, helps[1], move |look| held(look).left.spell())
            .setter(move |edit, text| write(edit, text, Stock::set))
            .keyed(levels)
            .state(),
    ]
}

fn slot(reserves: &mut Reserves, level: Id) -> &mut Stock {
    let level = level.as_str().parse().unwrap_or(1usize);
    reserves.slots.resize(reserves.slots.len().max(level), Stock::default());
    &mut reserves.slots[level - 1]
}

pub fn offence() -> Vec<Field> {
    let mut fields = vec![
        Field::new("offhand", Form::Word, "A second library weapon, for `offhand_attack`", |look| {
            look.of::<Arms>().offhand.as_ref().map(|weapon| weapon.id).spell()
        })
        .setter(|edit, text| {
            let (id, weapons) = (<Option<Id>>::read(text)?, edit.look().defs().all(|all| &all.weapons));
            require_known("weapon", id.as_slice(), weapons.keys().copied())?;
            let weapon = id.and_then(|id| weapons.get(&id).copied().cloned());
            edit.change(|arms: &mut Arms| arms.offhand = weapon)
        }),
        plain!("masteries", Form::List, "The weapons whose mastery it has, under SRD 5.2", Arms, masteries).setter(
            |edit, text| {
                let masteries: Vec<Id> = Spelt::read(text)?;
                require_known("weapon", &masteries, edit.look().defs().all(|all| &all.weapons).into_keys())?;
                edit.change(|arms: &mut Arms| arms.masteries = masteries)
            },
        ),
        Field::new("weapon", Form::Word, "A library weapon; its holder is proficient", |look| {
            look.of::<Arms>().weapon.as_ref().map(|weapon| weapon.id).spell()
        })
        .setter(|edit, text| {
            let weapons = edit.look().defs().all(|all| &all.weapons);
            let find = |id: Id| {
                weapons
                    .iter()
                    .find(|(own, weapon)| **own == id || Id::new(&weapon.name) == id)
                    .map(|(_, weapon)| (*weapon).clone())
            };
            let weapon = Option::<Id>::read(text)?
                .map(|id| find(id).ok_or_else(|| unknown("weapon", text, weapons.keys())))
                .transpose()?;
            edit.change(|arms: &mut Arms| arms.weapon = weapon)
        }),
        plain!("weapon_bonus", Form::BONUS, "A magic weapon's bonus to hit and to damage", Arms, weapon_bonus),
        plain!("attack.bonus", Form::BONUS, "The bonus to hit of a quick attack with no weapon", Arms, attack_bonus),
        plain!("attack.damage", Form::Dice, "That attack's damage", Arms, attack_damage),
        plain!("attack.type", Form::Word, "That attack's damage type", Arms, attack_type).setter(|edit, text| {
            let damage_type: Option<Id> = Spelt::read(text)?;
            require_known("damage type", damage_type.as_slice(), edit.look().defs().types())?;
            edit.change(|arms: &mut Arms| arms.attack_type = damage_type)
        }),
        plain!(
            "extra_attacks",
            Form::Whole(0, 100),
            "Attacks beyond the first in an Attack action",
            Arms,
            extra_attacks
        )
        .getter(|look| {
            let usual = look.of::<Arms>().extra_attacks as i32;
            look.modified(usual, |scope| scope.whole(Stat::ExtraAttacks, usual).clamp(0, 100)).spell()
        }),
        plain!(
            "sneak_attack",
            Form::Dice,
            "Added once a turn, with advantage or a friend beside the target",
            Arms,
            sneak_attack
        ),
        plain!("crit.chance", Form::Chance, "The chance that an attack or action is critical", Stats, crit_chance)
            .getter(|look| look.chance(Stat::CritChance, look.of::<Stats>().crit_chance).spell()),
        plain!("crit.multiplier", Form::RATE, "What such a critical multiplies by", Stats, crit_multiplier)
            .getter(|look| look.ratio(Stat::CritMultiplier, look.of::<Stats>().crit_multiplier).spell()),
        plain!(
            "spell.ability",
            Form::Choice(Ability::WORDS),
            "Its spellcasting ability; the best of INT, WIS and CHA unless set",
            Stats,
            casting.ability
        ),
        plain!("spell.dc", Form::BONUS, "Its spell save DC", Stats, casting.dc).getter(|look| {
            let stats = look.of::<Stats>();
            look.modified(stats.casting.dc.unwrap_or(8 + base_casting_bonus(stats)), |scope| scope.spell_dc()).spell()
        }),
        plain!("spell.attack", Form::BONUS, "Its spell attack bonus", Stats, casting.attack).getter(|look| {
            let stats = look.of::<Stats>();
            look.modified(stats.casting.attack.unwrap_or(base_casting_bonus(stats)), |scope| scope.spell_attack())
                .spell()
        }),
    ];
    fields.extend(stock(
        ["max_slots.LEVEL", "slots.LEVEL"],
        ["Spell slots after a long rest", "Spell slots left"],
        slot,
    ));
    fields.extend(stock(
        ["legendary.max_actions", "legendary.actions"],
        ["Legendary actions at the start of its turn", "Legendary actions left"],
        |reserves, _| &mut reserves.legendary_actions,
    ));
    fields.extend(stock(
        ["legendary.max_resistances", "legendary.resistances"],
        ["Legendary resistances a day", "Legendary resistances left"],
        |reserves, _| &mut reserves.legendary_resistances,
    ));
    fields
}
