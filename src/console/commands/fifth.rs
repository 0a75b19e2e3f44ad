use super::actions::{ADV, DIS, USE_OPTIONS, action_use, removal};
use crate::{
    console::{
        args::{Args, ability, choice, parsed, positive, save, score, whole},
        command::Command,
        lookup, names,
        order::Order,
        split::{self, Shape},
        syntax::{Opt, Slot, option, switch},
        words::{is_word, split_bare, split_last},
    },
    data::schema::{Ability, Rest, SkillName},
    rules::{
        agenda::Agenda,
        values::{RealDamage, TurnEdge},
    },
    session::{
        Attack, AttackInput, Condition, Refusal, Request,
        request::table::{RealAnswer, TableRequest},
    },
    units::{Amount, CreatureId, Id},
};

const FACE: Opt = option("roll", "FACE", Slot::Text, "What a real d20 showed.");
const DURATIONS: &[Opt] = &[
    option("rounds", "N", Slot::Text, "It lasts this many rounds."),
    option("until", "start:NAME or end:NAME", Slot::TurnEdge, "It lasts until that edge of that creature's next turn."),
    option("save-ends", "ABILITY:DC", Slot::Save, "The bearer saves against it at the end of each of its turns."),
    option("concentration", "NAME", Slot::Name, "It ends with this creature's concentration."),
    switch("remove", "Ends it."),
];

pub const FIFTH: &[Command] = &[
    Command {
        name: "attack",
        usage: "attack TARGET [WEAPON] [OPTIONS]",
        summary: "Rolls to hit, and then the damage. With real dice it only says hit or miss, unless --damage is given too.",
        examples: &[
            "attack Goblin Chief",
            "attack wolf 2 dagger --by Ann --adv",
            "attack Goblin Chief --roll 14",
            "attack Goblin Chief --total 19 --damage 11",
            "attack Goblin Chief --total 25 --crit --damage ask",
        ],
        slots: &[Slot::Name, Slot::Weapon],
        options: &[
            option("by", "NAME", Slot::Name, "The attacker. Otherwise it is whoever has the turn."),
            option("slot", "LEVEL", Slot::Text, "The slot that pays for a spell attack."),
            ADV,
            DIS,
            FACE,
            option("total", "N", Slot::Text, "A real roll with its bonus."),
            option(
                "damage",
                "N[,N]",
                Slot::Words(&["ask", "roll"]),
                "The real damage, a total for each part with all bonuses in it. With ask, a hit waits for answer; with roll, the program throws it.",
            ),
            switch("crit", "The real roll was a critical hit."),
            switch("showmods", "Changes nothing, and says what would be added to the die."),
            super::actions::ANY_RANGE,
            switch("force", "Waives its range and needs."),
        ],
        parse: attack,
    },
    Command {
        name: "savingthrow",
        usage: "savingthrow NAMES ABILITY DC [OPTIONS]",
        summary: "Rolls a saving throw for each creature.",
        examples: &["savingthrow Ann,Bob dex 15", "savingthrow Ann wis 13 --roll 11"],
        slots: &[Slot::Names, Slot::Words(Ability::WORDS), Slot::Text],
        options: &[ADV, DIS, FACE],
        parse: saving_throw,
    },
    Command {
        name: "check",
        usage: "check NAMES SKILL|ABILITY [DC] [OPTIONS]",
        summary: "Rolls an ability check for each creature.",
        examples: &["check Ann,Bob stealth", "check Ann str 15 --adv"],
        slots: &[Slot::Names, Slot::Words(SkillName::WORDS), Slot::Text],
        options: &[ADV, DIS],
        parse: ability_check,
    },
    Command {
        name: "deathsave",
        usage: "deathsave NAME [--roll FACE]",
        summary: "Makes a death save for a dying creature.",
        examples: &["deathsave Ann", "deathsave Ann --roll 14"],
        slots: &[Slot::Name],
        options: &[FACE],
        parse: |args| Ok(Request::DeathSave(args.name()?, args.option("roll", positive)?).into()),
    },
    Command {
        name: "stabilize",
        usage: "stabilize NAME",
        summary: "Makes a dying creature stable at 0 HP.",
        examples: &["stabilize Ann"],
        slots: &[Slot::Name],
        options: &[],
        parse: |args| Ok(Request::Stabilize(args.name()?).into()),
    },
    Command {
        name: "condition",
        usage: "condition NAMES CONDITION [OPTIONS]",
        summary: "Puts a condition on creatures, until it is removed or for a while.",
        examples: &[
            "condition Goblin Chief prone",
            "condition Bob frightened --until end:Ann",
            "condition @pack paralyzed --save-ends wis:13 --concentration Ann",
            "condition Bob frightened --remove",
        ],
        slots: &[Slot::Names, Slot::Condition],
        options: DURATIONS,
        parse: condition,
    },
    Command {
        name: "tag",
        usage: "tag NAMES LABEL [OPTIONS]",
        summary: "Puts a label of your own on creatures. It has no rules, and lasts as a condition does.",
        examples: &["tag Goblin Chief \"on fire\" --rounds 3", "tag Ann inspired"],
        slots: &[Slot::Names, Slot::Text],
        options: DURATIONS,
        parse: tag,
    },
    Command {
        name: "concentrate",
        usage: "concentrate NAME LABEL | concentrate NAME --end",
        summary: "Starts concentrating, which ends any earlier concentration.",
        examples: &["concentrate Ann Hold Person", "concentrate Ann --end"],
        slots: &[Slot::Name, Slot::Text],
        options: &[switch("end", "Stops, and ends what hangs on it.")],
        parse: |args| {
            if args.has("end") {
                return Ok(Request::Concentrate(args.name()?, None).into());
            }
            let read = split::read_label(args, Shape::NameThing)?;
            Ok(Request::Concentrate(read.subject(), Some(read.thing)).into())
        },
    },
    Command {
        name: "legendary",
        usage: "legendary NAME ACTION [TARGETS] | legendary NAME resist",
        summary: "Takes a legendary action, or spends a legendary resistance: on the save that waits for it, else on one that the last step failed.",
        examples: &["legendary Goblin Chief slash Ann", "legendary Goblin Chief resist"],
        slots: &[Slot::Name, Slot::Action, Slot::Names],
        options: USE_OPTIONS,
        parse: |args| match split_last(args.head) {
            (name, last) if is_word(last, "resist") && !name.is_empty() => {
                Ok(Request::LegendaryResistance(names::one(args.session, name)?).into())
            }
            _ => action_use(args, true),
        },
    },
    Command {
        name: "answer",
        usage: "answer NAME FACE | answer NAME --total N | answer NAME --pass | answer NAME --fail | answer NAME --auto | answer [NAME] --damage N[,N]",
        summary: "Gives the result of a save that a player was asked to roll, or the damage that a real hit waits for.",
        examples: &[
            "answer Ann 14",
            "answer Ann --total 22",
            "answer Ann --pass",
            "answer Ann --auto",
            "answer --damage 9,4",
        ],
        slots: &[Slot::Name, Slot::Text],
        options: &[
            option("total", "N", Slot::Text, "The roll with every bonus in it. Nothing is thrown or added."),
            switch("pass", "It succeeds, with no roll."),
            switch("fail", "It fails, with no roll."),
            switch("auto", "The program throws the dice."),
            option(
                "damage",
                "N[,N]",
                Slot::Words(&["roll"]),
                "A total for each part of the damage. With roll, the program throws them.",
            ),
        ],
        parse: answer,
    },
    Command {
        name: "rest",
        usage: "rest short | rest long",
        summary: "Takes a rest.",
        examples: &["rest short", "rest long"],
        slots: &[Slot::Words(Rest::WORDS)],
        options: &[],
        parse: |args| Ok(Request::Rest(parsed(args.required("short or long")?)?).into()),
    },
];

fn attack(args: &Args) -> Result<Order, Refusal> {
    let by = args.by()?;
    let input = match args.one_of(&["roll", "total", "showmods"])? {
        Some(("roll", face)) => AttackInput::Face(positive(face)?),
        Some(("total", total)) => AttackInput::Total(score(total)?),
        Some(_) => AttackInput::ShowMods,
        None => AttackInput::Rolled,
    };
    let weapons = lookup::weapons(args.session, lookup::source(args.session, by));
    let weapon = |_: &[CreatureId], text: &str| (!text.is_empty()).then(|| weapons.find("weapon", text)).transpose();
    let read = split::read(args, Shape::NameMaybeThing, "a target", weapon)?;
    let (adv, dis) = (args.has("adv"), args.has("dis"));
    Ok(Request::Attack(Attack {
        target: read.subject(),
        weapon: read.thing,
        by,
        adv,
        dis,
        input,
        damage: args.option("damage", real_damage)?.unwrap_or_default(),
        critical: args.has("crit"),
        slot: args.option("slot", positive)?,
        force: args.has("force"),
        any_range: args.has("any-range"),
    })
    .into())
}

/// `11`, `9,4`, `ask` or `roll`.
fn real_damage(text: &str) -> Result<RealDamage, Refusal> {
    match text {
        _ if is_word(text, "ask") => Ok(RealDamage::Asked),
        _ => Ok(totals(text)?.map_or(RealDamage::Thrown, RealDamage::Totals)),
    }
}

fn totals(text: &str) -> Result<Option<Vec<Amount>>, Refusal> {
    (!is_word(text, "roll")).then(|| text.split(',').map(|total| whole(total.trim())).collect()).transpose()
}

fn answer(args: &Args) -> Result<Order, Refusal> {
    let given = |answer| Ok(Request::Table(TableRequest::Answer(args.name()?, answer)).into());
    match args.one_of(&["auto", "damage", "total", "pass", "fail"])? {
        Some(("total", total)) => given(RealAnswer::Total(score(total)?)),
        Some((verdict @ ("pass" | "fail"), _)) => given(RealAnswer::Passed(verdict == "pass")),
        Some(("auto", _)) => Ok(Request::RollAnswer(args.name()?).into()),
        Some((_, text)) => match args.optional(|name| names::one(args.session, name))? {
            Some(who) if !args.session.of_arena::<Agenda>().asked().contains(&who) => {
                Err(Refusal::new(format!("No hit of {} is waiting for its damage.", args.session.names().name(who))))
            }
            _ => Ok(Request::AnswerDamage(totals(text)?).into()),
        },
        None => {
            let (name, face) = args.last_number(args.head, "a name and a face")?;
            Ok(Request::Answer(names::one(args.session, name)?, positive(face)?).into())
        }
    }
}

fn saving_throw(args: &Args) -> Result<Order, Refusal> {
    const WHAT: &str = "a name, an ability and a DC";
    let (rest, dc) = args.last_number(args.head, WHAT)?;
    let (targets, name) = split_last(rest);
    if targets.is_empty() {
        return Err(args.missing(WHAT));
    }
    let (ability, dc, face) = (ability(name)?, score(dc)?, args.option("roll", positive)?);
    let targets = names::living(args.session, targets)?;
    Ok(Request::SavingThrow { targets, ability, dc, adv: args.has("adv"), dis: args.has("dis"), face }.into())
}

fn ability_check(args: &Args) -> Result<Order, Refusal> {
    let (rest, dc) = match split_last(args.head) {
        (rest, last) if last.starts_with(|first: char| first.is_ascii_digit()) => (rest, score(last)?),
        _ => (args.head, 0),
    };
    let (targets, name) = split_last(rest);
    if targets.is_empty() {
        return Err(args.missing("a name, and a skill or an ability"));
    }
    let (ability, skill) = match ability(name) {
        Ok(ability) => (ability, None),
        Err(_) => parsed(name).map(|skill: SkillName| (skill.ability(), Some(skill)))?,
    };
    let (targets, adv, dis) = (names::living(args.session, targets)?, args.has("adv"), args.has("dis"));
    Ok(Request::Table(TableRequest::Check { targets, ability, skill, dc, adv, dis }).into())
}

fn condition(args: &Args) -> Result<Order, Refusal> {
    let conditions = lookup::conditions(args.session);
    if args.has("remove") {
        return removal(args, "condition", &conditions);
    }
    let read =
        split::read(args, Shape::NamesThing, "a name and a condition", |_, text| conditions.find("condition", text))?;
    lasting(args, Condition { targets: read.subjects, name: read.thing.to_string(), ..Condition::default() })
}

fn tag(args: &Args) -> Result<Order, Refusal> {
    let read = split::read_label(args, Shape::NamesThing)?;
    if args.has("remove") {
        args.alone("remove")?;
        return Ok(Request::RemoveEffect(read.subjects, read.thing.parse::<Id>()?).into());
    }
    lasting(args, Condition { targets: read.subjects, name: read.thing, tag: true, ..Condition::default() })
}

fn lasting(args: &Args, condition: Condition) -> Result<Order, Refusal> {
    let until = |text| {
        let (edge, name) =
            split_bare(text, ':').ok_or_else(|| Refusal::new("--until takes start:NAME or end:NAME."))?;
        let edge = choice("edge of a turn", edge, &[("start", TurnEdge::Start), ("end", TurnEdge::End)])?;
        Ok((edge, names::one(args.session, name)?))
    };
    let condition = Condition {
        rounds: args.option("rounds", positive)?,
        until: args.option("until", until)?,
        save_ends: args.option("save-ends", save)?,
        concentration: args.option("concentration", |name| names::one(args.session, name))?,
        ..condition
    };
    Ok(Request::Condition(condition).into())
}
