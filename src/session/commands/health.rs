//! Typed damage, healing and temporary HP.

use std::sync::Arc;

use bevy::prelude::*;

use super::{context::Context, values};
use crate::{
    data::schema::{ActionDef, Addend, DamageDice, Material, Stat},
    dice::Dice,
    rules::{Arms, Board, Cause, Consequence, Health, Order, RolledDamage, SaveCall, Stake, Stats, Tags},
    session::{
        reply::{Done, Refusal, refuse},
        request::{Damage, Input, Path, Source, Typing},
    },
    units::{Amount, CreatureId, Id, MAX_AMOUNT, Ratio, unknown},
    view::{Line, Tone},
};

pub fn positive(amount: Amount) -> Result<Amount, Refusal> {
    match amount {
        ..=0 => refuse(format!("The amount must be 1 or more, not {amount}.")),
        1..=MAX_AMOUNT => Ok(amount),
        _ => refuse(format!("{amount} is past the limit of 1,000,000,000.")),
    }
}

/// The damage that an attack deals on a hit.
fn damage_of(attack: &ActionDef) -> &[DamageDice] {
    attack.does.iter().map(|outcome| outcome.damage()).find(|parts| !parts.is_empty()).unwrap_or_default()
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
    let weapon =
        source.and_then(|source| cx.of::<Arms>(source).usual_attack()).filter(|weapon| !damage_of(weapon).is_empty());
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
    cx.on_board(|board| {
        let blow =
            board.roll_typed_damage(damage, source, weapon.as_ref().filter(|_| !targets.iter().all(is_own_target)));
        for target in &targets {
            let mut blow = blow.clone();
            if is_own_target(target) && damage.typing == Typing::Weapon {
                blow.parts.iter_mut().take(1).for_each(|part| part.damage_type = None);
            }
            match damage.save {
                None => board.strike(blow, *target, 0),
                Some((ability, dc)) => {
                    let consequence = Consequence { blow: Some(blow), half: damage.half, ..default() };
                    let call = SaveCall {
                        magical: damage.magical,
                        ..SaveCall::new(ability, dc, "", Stake::Parcel(Box::new(consequence)))
                    };
                    board.call_all_to_save(&[*target], &call, damage.passed.as_deref());
                }
            }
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

fn show_modifiers(cx: &mut Context, source: Entity, weapon: &ActionDef, target: CreatureId) -> Done {
    if !cx.viewer().knows_statistics(&cx.viewer().who(source)) {
        return cx.say("The modifiers are for the game master's eyes.");
    }
    let (stats, status) = (cx.of::<Stats>(source), cx.of(source));
    let signed =
        |number: i64, why: &str| format!(" {} {}{why}", if number < 0 { '-' } else { '+' }, number.unsigned_abs());
    let describe = |part: &DamageDice| {
        let (dice, flat) = (&part.amount.dice, part.amount.dice.modifier());
        let mut text = if dice.is_flat() { dice.to_string() } else { dice.clone().plus(-flat).to_string() };
        text.extend((flat != 0 && !dice.is_flat()).then(|| signed(flat, "")));
        if let Some(ability) = weapon
            .attack
            .and_then(|roll| roll.ability(stats, status))
            .filter(|_| part.amount.plus == Some(Addend::Modifier))
        {
            text += &signed(stats.modifier(ability, status).into(), &format!(" ({})", ability.label()));
            text.extend(
                Some(cx.of::<Arms>(source).weapon_bonus)
                    .filter(|bonus| *bonus != 0)
                    .map(|bonus| signed(bonus.into(), " (magic)")),
            );
        }
        text
    };
    let parts: Vec<_> = damage_of(weapon).iter().map(describe).collect();
    let target = crate::units::fold(&cx.names().name(target));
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
    cx.on_board(|board| {
        let blow =
            board.roll_healing(&dice.into(), &Cause { user: source.map(|source| board.id(source)), ..default() });
        board.strike_all(blow, &targets);
    });
    Ok(())
}

pub fn temp_hp(cx: &mut Context, ids: &[CreatureId], amount: Amount) -> Done {
    let (targets, amount) = (patients(cx, ids)?, positive(amount)?);
    cx.on_board(|board| targets.into_iter().for_each(|who| board.grant_temp_hp(who, amount)));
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

impl Board<'_, '_, '_> {
    fn roll_typed_damage(
        &mut self,
        damage: &Damage,
        source: Option<Entity>,
        weapon: Option<&Arc<ActionDef>>,
    ) -> RolledDamage {
        let own_type = weapon.and_then(|weapon| damage_of(weapon).first()?.damage_type);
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
        let user = source.map(|source| self.id(source));
        let mut cause = match wielding {
            Some((source, weapon)) => {
                self.cause_of(source, weapon, &Order { user: user.unwrap_or_default(), ..default() })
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
            .unwrap_or(self.status(owner).ratio(Stat::CritMultiplier, self.stats(owner).crit_multiplier));

        let own_parts = wielding.map(|(_, weapon)| damage_of(weapon)).unwrap_or_default();
        let single = |dice: Dice| vec![DamageDice { amount: dice.into(), damage_type }];
        let mut parts = match &damage.input {
            Input::Flat(amount) | Input::Total(amount) => single(Dice::flat(*amount)),
            Input::Roll(dice) => single(dice.clone()),
            Input::Shown(shown) => single(Dice::flat(
                shown + own_parts.first().map_or(0, |part| self.dice_for(&part.amount, &cause, false).modifier()),
            )),
            Input::Weapon | Input::ShowMods => own_parts.to_vec(),
        };
        parts.iter_mut().take(1).for_each(|first| first.damage_type = damage_type);
        parts.extend(damage.plus.iter().cloned());
        let mut blow = self.roll_blow(&parts, &[], &cause);
        if let (Input::Shown(shown), Some(first)) =
            (&damage.input, blow.trace.as_mut().and_then(|trace| trace.rolls.first_mut()))
        {
            first.shown = Some(*shown).filter(|_| wielding.is_some());
        }
        RolledDamage { multiplier: damage.multiplier, is_final: matches!(damage.input, Input::Total(_)), ..blow }
    }
}
