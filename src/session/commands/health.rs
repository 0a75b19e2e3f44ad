//! Typed damage, healing and temporary HP.

use std::sync::Arc;

use bevy::prelude::*;

use super::{context::Context, values};
use crate::{
    data::schema::{ActionDef, DamageDice, Detail, Expr, Material, Node, Stat},
    dice::Dice,
    rules::{
        access::Resolver,
        actions::cause_of,
        agenda::{Consequence, LifeTask, RolledDamage, SaveCall, Stake},
        attack::first_damage,
        creature::{Arms, Health},
        damage::{Throwing, Thrown, as_healing, dice_for, strike_all},
        modifiers::Scope,
        values::{Cause, Order, Tags},
    },
    session::{
        reply::{Done, Refusal, refuse},
        request::{Damage, Input, Path, Source, Typing},
    },
    units::{Amount, CreatureId, Id, MAX_AMOUNT, Ratio, fold, unknown},
    view::{Line, Tone},
};

pub fn positive(amount: Amount) -> Result<Amount, Refusal> {
    match amount {
        ..=0 => refuse(format!("The amount must be 1 or more, not {amount}.")),
        1..=MAX_AMOUNT => Ok(amount),
        _ => refuse(format!("{amount} is past the limit of 1,000,000,000.")),
    }
}

/// Those whose HP can change: tracked, and not dead.
fn patients(cx: &Context, ids: &[CreatureId]) -> Result<Vec<Entity>, Refusal> {
    let tracked = |who: Entity| match cx.world.get::<Health>(who) {
        Some(_) => cx.names().living(who),
        None => cx
            .names()
            .refuse_about(who, |name| format!("{name} has no max HP, so its HP is not tracked. Set max_hp first.")),
    };
    cx.names().creatures(ids)?.into_iter().map(tracked).collect()
}

fn require_type(cx: &Context, damage_type: Id) -> Done {
    let types = cx.defs().types();
    if types.contains(&damage_type) { Ok(()) } else { Err(unknown("damage type", damage_type.as_str(), types).into()) }
}

pub fn damage(cx: &mut Context, damage: &Damage) -> Done {
    let (targets, source) = (patients(cx, &damage.targets)?, cx.names().source(damage.by)?);
    check_options(cx, damage)?;
    let weapon = source
        .and_then(|source| cx.of::<Arms>(source).usual_attack())
        .filter(|weapon| !first_damage(weapon).is_empty());
    if matches!(damage.input, Input::Weapon | Input::ShowMods) && weapon.is_none() {
        return match source {
            Some(source) => cx
                .names()
                .refuse_about(source, |name| format!("{name} has no weapon. Give an amount, or dice with --roll.")),
            None => refuse(
                "Nobody has the turn, so there is no weapon. Name a source with --by, or give an amount or dice.",
            ),
        };
    }
    if let (Input::ShowMods, Some((source, weapon))) = (&damage.input, source.zip(weapon.as_ref())) {
        return show_modifiers(cx, source, weapon, damage.targets[0]);
    }
    // Nobody hits themselves with their own weapon, unless the command rolls it.
    let is_own_target =
        |target: &Entity| Some(*target) == source && !matches!(damage.input, Input::Weapon | Input::Shown(_));
    let weapon = weapon.as_ref().filter(|_| !targets.iter().all(is_own_target));
    cx.resolve(|resolver| {
        let rolls = roll_typed_damage(resolver, damage, source, weapon, &targets);
        let groups = targets.chunk_by(|one, next| rolls.len() == 1 && is_own_target(one) == is_own_target(next));
        for (alike, rolled) in groups.zip(rolls.iter().cycle()) {
            let (mut rolled, ids): (_, Vec<_>) =
                (rolled.clone(), alike.iter().map(|who| resolver.fight.id(*who)).collect());
            if is_own_target(&alike[0]) && damage.typing == Typing::Weapon {
                rolled.parts.iter_mut().take(1).for_each(|part| part.damage_type = None);
            }
            let Some((ability, dc)) = damage.save else {
                strike_all(resolver, rolled, &ids);
                continue;
            };
            // What is saved against is no attack, whatever weapon it is named after.
            rolled.origin.attack = None;
            let consequence = Consequence { damage: Some(rolled), half: damage.half, ..default() };
            let call = SaveCall {
                magical: damage.magical,
                source: source.map(|source| resolver.fight.id(source)),
                ..SaveCall::new(ability, dc, "", Stake::Outcomes(Box::new(consequence)))
            };
            resolver.agenda.then(call.of_all(&ids, damage.passed.as_deref()));
        }
    });
    Ok(())
}

fn check_options(cx: &Context, damage: &Damage) -> Done {
    if let Input::Flat(amount) | Input::Shown(amount) | Input::Total(amount) = damage.input {
        positive(amount)?;
    }
    let named = if let Typing::Of(name) = damage.typing { Some(name) } else { None };
    named
        .into_iter()
        .chain(damage.plus.iter().filter_map(|part| part.damage_type))
        .try_for_each(|name| require_type(cx, name))?;
    if [damage.multiplier, damage.crit_multiplier].into_iter().flatten().any(|multiplier| multiplier < Ratio::ZERO) {
        return refuse("A multiplier cannot be negative.");
    }
    if matches!(damage.input, Input::Total(_))
        && (!damage.plus.is_empty() || damage.multiplier.is_some() || damage.crit_chance.is_some())
    {
        return refuse("--total is final: it takes no --plus, --multiplier or --crit-chance.");
    }
    if damage.save.is_none() && (damage.half || damage.passed.is_some()) {
        return refuse("--half and --passed need --save ABILITY:DC.");
    }
    match damage.passed.iter().flatten().find(|id| !damage.targets.contains(id)) {
        Some(id) => cx
            .names()
            .refuse_about(cx.names().creature(*id)?, |name| format!("{name} is named in --passed but is no target.")),
        None => Ok(()),
    }
}

fn is_the_modifier(plus: &Expr) -> bool {
    *plus.node() == Node::Detail(Detail::Mod)
}

fn show_modifiers(cx: &mut Context, source: Entity, weapon: &ActionDef, target: CreatureId) -> Done {
    if !cx.viewer().knows_statistics(&cx.viewer().who(source)) {
        return cx.say("The modifiers are for the game master's eyes.");
    }
    let added = cx.ask(|fight| {
        let scope = Scope::of(fight, source);
        let ability = scope.ability_for(weapon.attack?)?;
        Some((ability, scope.modifier(ability)))
    });
    let signed =
        |number: i64, why: &str| format!(" {} {}{why}", if number < 0 { '-' } else { '+' }, number.unsigned_abs());
    let describe = |part: &DamageDice| {
        let (dice, flat) = (&part.amount.dice, part.amount.dice.modifier());
        let mut text = if dice.is_flat() { dice.to_string() } else { dice.clone().plus(-flat).to_string() };
        text.extend((flat != 0 && !dice.is_flat()).then(|| signed(flat, "")));
        if let Some((ability, modifier)) = added.filter(|_| part.amount.plus.as_ref().is_some_and(is_the_modifier)) {
            text += &signed(modifier.into(), &format!(" ({})", ability.label()));
            text.extend(
                Some(cx.of::<Arms>(source).weapon_bonus)
                    .filter(|bonus| *bonus != 0)
                    .map(|bonus| signed(bonus.into(), " (magic)")),
            );
        }
        text
    };
    let parts: Vec<_> = first_damage(weapon).iter().map(describe).collect();
    let target = fold(&cx.names().name(target));
    cx.say(format!("{} damage: {}", weapon.title(), parts.join(", plus ")))?;
    cx.say(Line::toned(Tone::Dim, format!("[Roll and use /combat damage {target} --roll <result> or flat amount]")))
}

pub fn heal(cx: &mut Context, ids: &[CreatureId], input: &Input, by: Source) -> Done {
    let (targets, source) = (patients(cx, ids)?, cx.names().source(by)?);
    let dice = match input {
        Input::Flat(amount) | Input::Shown(amount) | Input::Total(amount) => Dice::flat(positive(*amount)?),
        Input::Roll(dice) => dice.clone(),
        Input::Weapon => return refuse("Healing has no weapon to roll. Give dice, such as --roll 2d8+3."),
        Input::ShowMods => {
            return cx.say("Healing adds no modifier: give an amount, or dice such as --roll 2d8+3.");
        }
    };
    let (cause, ids) = (Cause { user: source.map(|source| cx.id(source)), ..default() }, cx.ids(&targets));
    cx.resolve(|resolver| {
        let scope = Scope::of_cause(resolver.fight, &cause, None).about(lone(&targets));
        let (parts, cause) = as_healing(&dice.into(), &cause);
        Throwing { thrown: thrown(input), ..Throwing::of(&scope, &parts, &cause) }.at(resolver, &ids);
    });
    Ok(())
}

pub fn temp_hp(cx: &mut Context, ids: &[CreatureId], amount: Amount) -> Done {
    let (targets, amount) = (patients(cx, ids)?, positive(amount)?);
    targets.into_iter().for_each(|who| cx.submit(LifeTask::TempHp(cx.id(who), amount)));
    Ok(())
}

pub fn adjust_hp(cx: &mut Context, id: CreatureId, by: Amount) -> Done {
    if by == 0 {
        return refuse("An adjustment of 0 changes nothing.");
    }
    let current = cx.world.get::<Health>(cx.names().creature(id)?).map_or(0, Health::current);
    values::set(
        cx,
        &Path::Creatures(vec![id], "hp".into()),
        &current.saturating_add(by).clamp(0, MAX_AMOUNT).to_string(),
    )
}

/// Modifiers add to the dice that the program throws, and never to an amount that was typed.
fn thrown(input: &Input) -> Thrown {
    match input {
        Input::Roll(_) | Input::Weapon | Input::ShowMods => Thrown::Nothing,
        Input::Shown(_) => Thrown::Dice,
        Input::Flat(_) | Input::Total(_) => Thrown::Everything,
    }
}

/// Several targets share one roll, so only a lone one has a say in its dice.
fn lone(targets: &[Entity]) -> Entity {
    if let [only] = targets { *only } else { Entity::PLACEHOLDER }
}

/// One amount for all the targets, or one for each.
fn roll_typed_damage(
    resolver: &mut Resolver,
    damage: &Damage,
    source: Option<Entity>,
    weapon: Option<&Arc<ActionDef>>,
    targets: &[Entity],
) -> Vec<RolledDamage> {
    let fight = resolver.fight;
    let own_type = weapon.and_then(|weapon| first_damage(weapon).first()?.damage_type);
    let damage_type = match damage.typing {
        _ if matches!(damage.input, Input::Total(_)) => None,
        Typing::Weapon => own_type,
        Typing::Untyped => None,
        Typing::Of(name) => Some(name),
    };
    let is_used = match damage.input {
        Input::Weapon | Input::Shown(_) => true,
        Input::Total(_) => false,
        _ => damage.typing == Typing::Weapon || (damage_type.is_some() && damage_type == own_type),
    };
    let wielding = source.zip(weapon).filter(|_| is_used);
    let user = source.map(|source| fight.id(source));
    let mut cause = match wielding {
        Some((source, weapon)) => {
            let targets = targets.iter().map(|who| fight.id(*who)).collect();
            cause_of(fight, source, weapon, &Order { user: user.unwrap_or_default(), targets, ..default() }, true)
        }
        None => Cause { user, ..default() },
    };
    cause.tags |= Tags::CRITICAL.when(damage.critical)
        | Tags::MAGICAL.when(damage.magical)
        | Tags::SILVERED.when(damage.material == Some(Material::Silvered))
        | Tags::ADAMANTINE.when(damage.material == Some(Material::Adamantine));
    let owner = source.unwrap_or(Entity::PLACEHOLDER);
    cause.crit_chance = damage.crit_chance.unwrap_or_default();
    cause.crit_multiplier = damage
        .crit_multiplier
        .unwrap_or(Scope::of(fight, owner).ratio(Stat::CritMultiplier, fight.stats(owner).crit_multiplier));
    let scope = Scope::of_cause(fight, &cause, None).about(lone(targets));

    let own_parts = wielding.map(|(_, weapon)| first_damage(weapon)).unwrap_or_default();
    let single = |dice: Dice| vec![DamageDice { amount: dice.into(), damage_type }];
    let mut parts = match &damage.input {
        Input::Flat(amount) | Input::Total(amount) => single(Dice::flat(*amount)),
        Input::Roll(dice) => single(dice.clone()),
        Input::Shown(shown) => single(Dice::flat(
            shown + own_parts.first().map_or(0, |part| dice_for(&scope, &part.amount, &cause, false).modifier()),
        )),
        Input::Weapon | Input::ShowMods => own_parts.to_vec(),
    };
    parts.iter_mut().take(1).for_each(|first| first.damage_type = damage_type);
    parts.extend(damage.plus.iter().cloned());
    let ids: Vec<_> = targets.iter().map(|who| fight.id(*who)).collect();
    let throwing = Throwing { thrown: thrown(&damage.input), ..Throwing::of(&scope, &parts, &cause) };
    let mut rolls = throwing.apart(resolver, &ids).unwrap_or_else(|| vec![throwing.roll(resolver)]);
    for rolled in &mut rolls {
        if let (Input::Shown(shown), Some(first)) =
            (&damage.input, rolled.trace.as_mut().and_then(|trace| trace.rolls.first_mut()))
        {
            first.shown = Some(*shown).filter(|_| wielding.is_some());
        }
        (rolled.multiplier, rolled.is_final) = (damage.multiplier, matches!(damage.input, Input::Total(_)));
    }
    rolls
}
