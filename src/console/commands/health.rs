use crate::{
    console::{
        args::{Args, parsed, save, whole},
        command::Command,
        lookup, names,
        order::Order,
        syntax::{Opt, Slot, option, switch},
        words::{is_word, items, split_last, words},
    },
    data::schema::{DamageDice, Material},
    dice::Dice,
    rules::journal::{Amendment, HitRef},
    session::{Damage, Input, Refusal, Request, Typing},
    units::{CreatureId, Id},
};

/// Each part may throw 10,000 dice, and the log keeps every face.
const MAX_FURTHER_PARTS: usize = 64;

const ROLL: Opt = option(
    "roll",
    "[DICE or RESULT]",
    Slot::Text,
    "Rolls these dice. Alone, it rolls the source's weapon; a number is what real dice showed, before the modifier.",
);
const SHOWMODS: Opt = switch("showmods", "Changes nothing, and says what would be added to the dice.");
const BY: Opt = option("by", "NAME", Slot::Name, "The source, or none. Otherwise it is whoever has the turn.");

pub const HEALTH: &[Command] = &[
    Command {
        name: "damage",
        usage: "damage NAMES [AMOUNT] [OPTIONS]",
        summary: "Deals damage through the whole pipeline. Several targets share one roll.",
        examples: &[
            "damage wolf 2 5",
            "damage Goblin Chief --roll 2d6+3 --type fire",
            "damage Goblin Chief --roll 6 --by Ann",
            "damage Bob 8 --type piercing --plus 2d6:poison",
            "damage Ann,Bob --roll 8d6 --type fire --save dex:15 --half",
        ],
        slots: &[Slot::Names, Slot::Text],
        options: &[
            ROLL,
            option("total", "N", Slot::Text, "A final, untyped amount: no defence or resistance changes it."),
            SHOWMODS,
            option(
                "type",
                "TYPE",
                Slot::Type,
                "The damage type, or none. Otherwise it is that of the source's weapon.",
            ),
            option("plus", "DICE:TYPE...", Slot::DiceAndType, "A further part of the same hit. It may be repeated."),
            switch("crit", "A critical: each dice term is thrown twice."),
            BY,
            switch("magical", "The hit is magical."),
            switch("silvered", "The weapon is silvered."),
            switch("adamantine", "The weapon is adamantine."),
            option("multiplier", "X", Slot::Text, "Multiplies the amount."),
            option("crit-chance", "X", Slot::Text, "The chance of a critical that multiplies the amount."),
            option("crit-multiplier", "X", Slot::Text, "What that critical multiplies by."),
            option("save", "ABILITY:DC", Slot::Save, "Each target makes this saving throw to avoid the damage."),
            switch("half", "A successful save halves the damage instead."),
            option("passed", "NAMES", Slot::Names, "Who passed the save, or none. No save is rolled."),
        ],
        parse: damage,
    },
    Command {
        name: "heal",
        usage: "heal NAMES [AMOUNT] [OPTIONS]",
        summary: "Restores HP, up to the maximum, and wakes the unconscious.",
        examples: &["heal Ann 10", "heal Ann,Bob --roll 2d8+3"],
        slots: &[Slot::Names, Slot::Text],
        options: &[
            Opt { help: "Rolls these dice. A number is what real dice came to: healing adds no modifier.", ..ROLL },
            option("total", "N", Slot::Text, "A final amount."),
            SHOWMODS,
            BY,
        ],
        parse: |args| {
            let (targets, input) = targets_and_input(args)?;
            Ok(Request::Heal { targets, input, by: args.by()? }.into())
        },
    },
    Command {
        name: "temphp",
        usage: "temphp NAMES AMOUNT",
        summary: "Grants temporary HP. It never stacks: the higher amount stands.",
        examples: &["temphp Ann 10"],
        slots: &[Slot::Names, Slot::Text],
        options: &[],
        parse: |args| {
            let (targets, amount) = args.last_number(args.head, "a name and an amount")?;
            Ok(Request::TempHp(names::living(args.session, targets)?, whole(amount)?).into())
        },
    },
    Command {
        name: "adjust",
        usage: "adjust NAME AMOUNT",
        summary: "Corrects HP up or down, as a row's − and + do. It is no hit, and leaves temporary HP alone.",
        examples: &["adjust Ann -3", "adjust wolf 2 +1"],
        slots: &[Slot::Name, Slot::Text],
        options: &[],
        parse: |args| {
            let (name, amount) = args.last_number(args.head, "a name and an amount")?;
            Ok(Request::AdjustHp(names::one(args.session, name)?, whole(amount)?).into())
        },
    },
    Command {
        name: "halve",
        usage: "halve [HIT]",
        summary: "Halves a hit after the fact, with all that followed from it: the last one, or one by its number in the log.",
        examples: &["halve", "halve 1"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| amend(args, Amendment::Halve),
    },
    Command {
        name: "negate",
        usage: "negate [HIT]",
        summary: "Takes a hit back, with all that followed from it: the last one, or one by its number in the log.",
        examples: &["negate", "negate 1"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| amend(args, Amendment::Negate),
    },
];

fn damage(args: &Args) -> Result<Order, Refusal> {
    args.only_with("save", &["half", "passed"])?;
    if args.all("plus").flat_map(items).count() > MAX_FURTHER_PARTS {
        return Err(Refusal::new(format!("That is past the limit of {MAX_FURTHER_PARTS} further parts to a hit.")));
    }
    let (args, trailing) = without_trailing_type(args)?;
    let args = &args;
    let (targets, input) = targets_and_input(args)?;
    let named = args.all("type").next().or(trailing).map(damage_type).transpose()?;
    let typing = named.map_or(Typing::Weapon, |named| named.map_or(Typing::Untyped, Typing::Of));
    let damage = Damage {
        targets,
        input,
        typing,
        plus: args.all("plus").flat_map(items).map(further_part).collect::<Result<_, _>>()?,
        by: args.by()?,
        critical: args.has("crit"),
        magical: args.has("magical"),
        material: args.one_of(Material::WORDS)?.map(|(material, _)| parsed(material)).transpose()?,
        multiplier: args.option("multiplier", parsed)?,
        crit_chance: args.option("crit-chance", parsed)?,
        crit_multiplier: args.option("crit-multiplier", parsed)?,
        save: args.option("save", save)?,
        half: args.has("half"),
        passed: args.passed()?,
    };
    Ok(Request::Damage(damage).into())
}

/// `Orc 3 fire` as `Orc 3`, and `fire`.
fn without_trailing_type<'a>(args: &Args<'a>) -> Result<(Args<'a>, Option<&'a str>), Refusal> {
    let (mut shorter, (rest, last)) = (args.clone(), split_last(args.head));
    let (targets, amount) = split_last(rest);
    let is_typed = !targets.is_empty()
        && parsed::<Dice>(amount).is_ok()
        && !last.contains(|c: char| c.is_ascii_digit() || c == '%');
    if !is_typed || args.one_of(&["roll", "total", "showmods"])?.is_some() {
        return Ok((shorter, None));
    }
    if args.has("type") {
        return Err(args.misuse("The type is given twice"));
    }
    shorter.head = rest;
    Ok((shorter, Some(last)))
}

fn damage_type(text: &str) -> Result<Option<Id>, Refusal> {
    if is_word(text, "none") { Ok(None) } else { parsed(text).map(Some) }
}

fn further_part(text: &str) -> Result<DamageDice, Refusal> {
    let (dice, name) =
        text.split_once(':').ok_or_else(|| Refusal::new("--plus takes DICE:TYPE, such as 2d6:poison."))?;
    Ok(DamageDice { amount: parsed(dice)?, damage_type: damage_type(name)? })
}

fn targets_and_input(args: &Args) -> Result<(Vec<CreatureId>, Input), Refusal> {
    let input = match args.one_of(&["roll", "total", "showmods"])? {
        Some(("roll", "")) => Input::Weapon,
        Some(("roll", dice)) => match parsed::<Dice>(dice)? {
            dice if dice.is_flat() => Input::Shown(dice.modifier()),
            dice => Input::Roll(dice),
        },
        Some(("total", total)) => Input::Total(whole(total)?),
        Some(_) => Input::ShowMods,
        None => {
            let (targets, input) = amount_from_the_right(args)?;
            return Ok((names::living(args.session, targets)?, input));
        }
    };
    let targets =
        names::living(args.session, args.required("a name")?).map_err(|refusal| match split_last(args.head) {
            (targets, amount) if whole(amount).is_ok() && names::living(args.session, targets).is_ok() => {
                Refusal::new(format!("{refusal}\nAn amount does not go with --roll, --total or --showmods."))
            }
            _ => refusal,
        })?;
    Ok((targets, input))
}

/// A number or, to spare the `--roll`, dice.
fn amount_from_the_right<'a>(args: &Args<'a>) -> Result<(&'a str, Input), Refusal> {
    let (targets, last) = args.last_number(args.head, "a name and an amount")?;
    let is_dice = |text: &str| parsed::<Dice>(text).is_ok_and(|dice| !dice.is_flat());
    let words = words(args.head);
    let mut tail = words[words.len().saturating_sub(8).max(1)..].iter();
    // In `damage Unit D2 -5` the dice are part of a name, and the amount is wrong.
    let dice = tail.find(|word| is_dice(word.text) && is_dice(&args.head[word.start..]));
    match (dice, whole(last)) {
        (Some(first), amount) if amount.is_err() || !names::all_exact(args.session, targets) => {
            Ok((&args.head[..first.start], Input::Roll(parsed(&args.head[first.start..])?)))
        }
        (_, amount) => Ok((targets, Input::Flat(amount?))),
    }
}

fn amend(args: &Args, amendment: Amendment) -> Result<Order, Refusal> {
    let numbered = |text: &str| {
        text.trim_start_matches('#').parse().map(HitRef).map_err(|_| args.missing("a hit's number in the log"))
    };
    let hit = args.optional(numbered)?.map_or_else(|| lookup::last_hit(args.session), Ok)?;
    Ok(Request::Amend(hit, amendment).into())
}
