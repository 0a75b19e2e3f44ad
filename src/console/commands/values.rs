use crate::{
    console::{
        args::{Args, parsed, positive},
        command::Command,
        order::Order,
        path::{parse_path, path_and_value},
        syntax::Slot,
        words::is_word,
    },
    session::{Path, Refusal, Request},
};

pub const FIELDS: &[Command] = &[
    Command {
        name: "set",
        usage: "set PATH VALUE",
        summary: "Writes a field's base value.",
        examples: &["set Ann.max_hp 40", "set @pack.block.chance 30%", "set rules.preset srd2014"],
        slots: &[Slot::Path, Slot::Value],
        options: &[],
        parse: |args| with_value(args, Request::Set),
    },
    Command {
        name: "get",
        usage: "get PATH",
        summary: "Prints a field's value alone, with effects applied.",
        examples: &["get wolf 2.hp", "get encounter.order"],
        slots: &[Slot::Path],
        options: &[],
        parse: |args| Ok(Request::Get(parse_path(args.session, args.required("a path")?)?).into()),
    },
    Command {
        name: "explain",
        usage: "explain PATH",
        summary: "Prints a number's base value, and what each modifier makes of it.",
        examples: &["explain Ann.ac", "explain wolf 2.saves.dex"],
        slots: &[Slot::Path],
        options: &[],
        parse: |args| Ok(Request::Explain(parse_path(args.session, args.required("a path")?)?).into()),
    },
    Command {
        name: "expect",
        usage: "expect PATH VALUE",
        summary: "Is refused when the field's value differs.",
        examples: &["expect Ann.life alive", "expect encounter.order Ann,\"Goblin Chief\""],
        slots: &[Slot::Path, Slot::Value],
        options: &[],
        parse: |args| with_value(args, Request::Expect),
    },
];

pub const DICE: &[Command] = &[
    Command {
        name: "roll",
        usage: "roll EXPR",
        summary: "Rolls dice.",
        examples: &["roll d20", "roll 2d6 + 3", "roll 4d6kh3"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| Ok(Request::Roll(parsed(args.required("dice, such as 2d6+3")?)?).into()),
    },
    Command {
        name: "dice",
        usage: "dice FACE... | dice clear",
        summary: "Queues faces for the next dice thrown, whoever throws them: real dice at the table, fixed ones in a test.",
        examples: &["dice 18 3 6", "dice clear"],
        slots: &[Slot::Words(&["clear"])],
        options: &[],
        parse: dice,
    },
    Command {
        name: "seed",
        usage: "seed N",
        summary: "Starts the random stream again from a seed.",
        examples: &["seed 7"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| {
            let no_seed = |_| Refusal::new(format!("A seed is a whole number from 0 to the limit of {}.", u64::MAX));
            Ok(Request::Seed(args.required("a number")?.parse().map_err(no_seed)?).into())
        },
    },
];

fn with_value(args: &Args, request: fn(Path, String) -> Request) -> Result<Order, Refusal> {
    let read = path_and_value(args.session, args.required("a path and a value")?)?;
    read.map(|(path, value)| request(path, value).into()).ok_or_else(|| args.missing("a value after the path"))
}

fn dice(args: &Args) -> Result<Order, Refusal> {
    if is_word(args.head, "clear") {
        return Ok(Request::ClearDice.into());
    }
    let faces: Vec<u32> = args.head.replace(',', " ").split_whitespace().map(positive).collect::<Result<_, _>>()?;
    if faces.is_empty() { Err(args.missing("at least one face")) } else { Ok(Request::QueueDice(faces).into()) }
}
