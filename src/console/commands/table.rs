use crate::{
    console::{
        args::{Args, positive},
        command::Command,
        order::Order,
        syntax::{Slot, switch},
        words::{option_name, split_first},
    },
    session::{Refusal, Request, request::table::TableRequest},
};

pub const TABLE: &[Command] = &[
    Command {
        name: "amend",
        usage: "amend N [--preview] COMMAND | amend N --drop [--preview]",
        summary: "Replaces the Nth step from the end, and plays what followed again with the dice that it had.",
        examples: &["amend 2 damage Bob 12", "amend 2 --preview damage Bob 12", "amend 3 --drop"],
        slots: &[Slot::Value],
        options: &[
            switch("drop", "Removes the step."),
            switch("preview", "Changes nothing, and says what would differ. It stands before the command."),
        ],
        parse: amend,
    },
    Command {
        name: "suggest",
        usage: "suggest [N]",
        summary: "The autopilot's best three options for the turn under way. With N, it plays the turn from that one.",
        examples: &["suggest"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| {
            let taken = args.optional(positive)?.map(|number| TableRequest::TakeSuggestion(number as usize - 1));
            Ok(Request::Table(taken.unwrap_or(TableRequest::Suggest)).into())
        },
    },
    Command {
        name: "why",
        usage: "why NAME",
        summary: "Each line of a creature's priority list, and why it is followed or passed over.",
        examples: &["why Ann"],
        slots: &[Slot::Name],
        options: &[],
        parse: |args| Ok(Request::Table(TableRequest::Why(args.name()?)).into()),
    },
];

fn amend(args: &Args) -> Result<Order, Refusal> {
    let (mut rest, mut back, mut drop, mut preview) = (args.head, None, false, false);
    // What follows the first other word is a command with options of its own.
    while !rest.is_empty() {
        let (word, after) = split_first(rest);
        match option_name(word).map(str::to_lowercase).as_deref() {
            Some("drop") => drop = true,
            Some("preview") => preview = true,
            Some(other) => return Err(args.misuse(&format!("amend has no option --{other}"))),
            None if back.is_none() => back = Some(positive(word)? as usize),
            None => break,
        }
        rest = after;
    }
    match (back, rest.is_empty(), drop) {
        (None, ..) => Err(args.missing("the number of steps back")),
        (_, true, false) => Err(args.missing("a command, or --drop")),
        (_, false, true) => Err(args.misuse("--drop takes no command")),
        (Some(back), ..) => Ok(Order::Amend { back, line: rest.into(), preview }),
    }
}
