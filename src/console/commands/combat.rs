use crate::{
    console::{
        args::{Args, parsed, positive, score},
        command::Command,
        lookup, names,
        order::Order,
        split::{ambiguous, keeps_to_its_quotes},
        syntax::{Slot, option, switch},
        words::{is_word, items, split_last, unquote, words},
    },
    rules::creature::Secrecy,
    session::{Enlist, Recruits, Refusal, Request},
    units::unknown,
};

pub const COMBAT: &[Command] = &[
    Command {
        name: "start",
        usage: "start",
        summary: "Begins setting up a combat.",
        examples: &["start"],
        slots: &[],
        options: &[],
        parse: |_| Ok(Request::Start.into()),
    },
    Command {
        name: "end",
        usage: "end",
        summary: "Ends the combat. Everyone stays on the board with their wounds.",
        examples: &["end"],
        slots: &[],
        options: &[],
        parse: |_| Ok(Request::End.into()),
    },
    Command {
        name: "status",
        usage: "status",
        summary: "Shows the round, whose turn it is and how many fight.",
        examples: &["status"],
        slots: &[],
        options: &[],
        parse: |_| Ok(Request::Status.into()),
    },
    Command {
        name: "scoreboard",
        usage: "scoreboard",
        summary: "Shows the order of turns.",
        examples: &["scoreboard"],
        slots: &[],
        options: &[],
        parse: |_| Ok(Request::Scoreboard.into()),
    },
    Command {
        name: "log",
        usage: "log [N]",
        summary: "Shows what has happened, with the steps of each hit; with N, only the last N entries.",
        examples: &["log", "log 5"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| Ok(Request::Log(args.optional(positive)?.map(|count| count as usize)).into()),
    },
    Command {
        name: "summary",
        usage: "summary",
        summary: "Shows XP, loot, and damage dealt and taken.",
        examples: &["summary"],
        slots: &[],
        options: &[],
        parse: |_| Ok(Request::Summary.into()),
    },
    Command {
        name: "add",
        usage: "add NAMES [OPTIONS] [FIELD=VALUE...]",
        summary: "Brings a living creature on the board into combat; failing that, makes one from the library.",
        examples: &[
            "add Ann",
            "add wolf --count 4 --together group=pack",
            "add Goblin Chief --hidden",
            "add --radius 30 --around Ann",
            "add --group pack",
            "add --all",
        ],
        slots: &[Slot::Recruit, Slot::Fields],
        options: &[
            switch("hidden", "Players see it as ???."),
            switch("unseen", "Players see nothing of it."),
            option("count", "N", Slot::Text, "Makes this many from the library."),
            switch("new", "Makes them from the library even if some of that name are on the board."),
            switch("together", "They share one initiative roll."),
            switch("rolled-hp", "New creatures roll their hit dice instead of taking the average."),
            option("radius", "FEET", Slot::Text, "In place of names: everyone this near the marker."),
            option("around", "NAME", Slot::Name, "Measures the radius from this creature."),
            option("group", "GROUP", Slot::Group, "In place of names: everyone in this group."),
            switch("all", "In place of names: everyone on the board."),
        ],
        parse: add,
    },
    Command {
        name: "remove",
        usage: "remove NAMES",
        summary: "Takes creatures out of combat. During set-up it deletes those that add made.",
        examples: &["remove wolf 2"],
        slots: &[Slot::Names],
        options: &[],
        parse: |args| Ok(Request::Remove(args.names()?).into()),
    },
    Command {
        name: "surprise",
        usage: "surprise NAMES",
        summary: "Marks creatures as surprised.",
        examples: &["surprise Ann,Bob"],
        slots: &[Slot::Names],
        options: &[],
        parse: |args| Ok(Request::Surprise(args.names()?).into()),
    },
    Command {
        name: "hide",
        usage: "hide NAMES [--unseen]",
        summary: "Shows creatures to the players as ???.",
        examples: &["hide Goblin Chief", "hide @pack --unseen"],
        slots: &[Slot::Names],
        options: &[switch("unseen", "Players see nothing of them at all.")],
        parse: |args| {
            let secrecy = if args.has("unseen") { Secrecy::Unseen } else { Secrecy::Hidden };
            Ok(Request::Conceal(args.names()?, secrecy).into())
        },
    },
    Command {
        name: "reveal",
        usage: "reveal NAMES",
        summary: "Shows hidden or unseen creatures to the players.",
        examples: &["reveal Goblin Chief"],
        slots: &[Slot::Names],
        options: &[],
        parse: |args| Ok(Request::Conceal(args.names()?, Secrecy::Visible).into()),
    },
];

pub const TURNS: &[Command] = &[
    Command {
        name: "rollforinitiative",
        usage: "rollforinitiative",
        summary: "Rolls for everyone who has no initiative yet, and begins round 1.",
        examples: &["rollforinitiative"],
        slots: &[],
        options: &[],
        parse: |_| Ok(Request::RollInitiative.into()),
    },
    Command {
        name: "initiative",
        usage: "initiative NAME set N | initiative NAME before NAME",
        summary: "Sets an initiative, or settles a tie.",
        examples: &["initiative Ann set 19", "initiative Bob before Goblin Chief"],
        slots: &[Slot::Name, Slot::Words(&["set", "before"]), Slot::Name],
        options: &[],
        parse: initiative,
    },
    Command {
        name: "nextturn",
        usage: "nextturn",
        summary: "Passes the turn on.",
        examples: &["nextturn"],
        slots: &[],
        options: &[],
        parse: |_| Ok(Request::NextTurn.into()),
    },
    Command {
        name: "endturn",
        usage: "endturn [NAME]",
        summary: "Passes the turn on. With a name, it is refused unless the turn is that creature's.",
        examples: &["endturn", "endturn Ann"],
        slots: &[Slot::Name],
        options: &[],
        parse: |args| {
            Ok(args.optional(|name| names::one(args.session, name))?.map_or(Request::NextTurn, Request::EndTurn).into())
        },
    },
    Command {
        name: "turn",
        usage: "turn NAME",
        summary: "Moves the turn marker and nothing else: the round stays and nothing ages.",
        examples: &["turn Bob"],
        slots: &[Slot::Name],
        options: &[],
        parse: |args| Ok(Request::GiveTurn(args.name()?).into()),
    },
];

fn add(args: &Args) -> Result<Order, Refusal> {
    args.only_with("radius", &["around"])?;
    let count = args.option("count", positive)?;
    let recruits = match args.one_of(&["radius", "group", "all"])? {
        Some((name, _)) if !args.head.is_empty() || count.is_some() => {
            return Err(args.misuse(&format!("--{name} takes the place of names and --count")));
        }
        Some(("radius", feet)) => {
            let around = args.option("around", |name| names::one(args.session, name))?;
            vec![Recruits::Radius { feet: parsed(feet)?, around }]
        }
        Some(("group", group)) => vec![Recruits::Group(parsed(group.trim_start_matches('@'))?)],
        Some(_) => vec![Recruits::Everyone],
        None => named_recruits(args, count)?,
    };
    let secrecy = args.has("unseen").then_some(Secrecy::Unseen).or(args.has("hidden").then_some(Secrecy::Hidden));
    let (together, rolled_hp) = (args.has("together"), args.has("rolled-hp"));
    if together && recruits.len() > 1 {
        return Err(Refusal::new("--together takes creatures on the board, or one kind from the library."));
    }
    let enlist =
        |recruits| Request::Add(Enlist { recruits, secrecy, together, rolled_hp, fields: args.fields.clone() });
    let mut requests: Vec<_> = recruits.into_iter().map(enlist).collect();
    Ok(if requests.len() == 1 { requests.remove(0) } else { Request::Batch(requests) }.into())
}

fn named_recruits(args: &Args, count: Option<u32>) -> Result<Vec<Recruits>, Refusal> {
    let mut all: Vec<Recruits> = Vec::new();
    for item in items(args.required("a name")?) {
        let next = match item.strip_prefix('@') {
            Some(_) if count.is_some() => return Err(args.misuse("--count does not go with a group")),
            Some(group) => Recruits::Group(parsed(group)?),
            None if unquote(item).trim().is_empty() => return Err(args.missing("a name")),
            None if args.has("new") => from_library(args, item, count.unwrap_or(1))?,
            None => args.session.names().find_recruit(&unquote(item), count)?,
        };
        match (all.last_mut(), next) {
            (Some(Recruits::Creatures(earlier)), Recruits::Creatures(mut more)) => {
                more.retain(|creature| !earlier.contains(creature));
                earlier.extend(more);
            }
            (_, next) => all.push(next),
        }
    }
    Ok(all)
}

fn from_library(args: &Args, name: &str, count: u32) -> Result<Recruits, Refusal> {
    match crate::data::load::stat_block(args.session.defs(), parsed(name)?) {
        Some(block) => Ok(Recruits::Library { id: block.id, count }),
        None => {
            Err(unknown("creature", name, lookup::library(args.session).into_iter().map(|block| block.text)).into())
        }
    }
}

fn initiative(args: &Args) -> Result<Order, Refusal> {
    let (rest, number) = split_last(args.head);
    if let (name, verb) = split_last(rest)
        && is_word(verb, "set")
        && !name.is_empty()
    {
        return Ok(Request::SetInitiative(names::one(args.session, name)?, score(number)?).into());
    }
    let sides = words(args.head)
        .into_iter()
        .filter(|word| is_word(word.text, "before"))
        .map(|word| [args.head[..word.start].trim(), args.head[word.end()..].trim()])
        .filter(|sides| sides.iter().all(|side| !side.is_empty() && keeps_to_its_quotes(side)));
    let resolve = |[first, second]: [&str; 2]| {
        Ok(Request::InitiativeBefore(names::one(args.session, first)?, names::one(args.session, second)?))
    };
    let (mut found, mut refused): (Vec<Result<_, Refusal>>, Vec<_>) =
        sides.take(4).map(resolve).partition(Result::is_ok);
    if found.len() > 1 {
        return Err(ambiguous(args));
    }
    let only = found.pop().or(refused.pop());
    only.unwrap_or_else(|| Err(args.missing("a name, then set and a number or before and a name"))).map(Order::from)
}
