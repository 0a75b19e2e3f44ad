use crate::{
    console::{
        args::{Args, choice, positive},
        command::Command,
        order::Order,
        syntax::{Slot, option, switch},
        words::unquote,
    },
    data::schema::ron_dialect,
    rules::journal::Audience,
    session::{Refusal, Request},
};

pub const HISTORY: &[Command] = &[
    Command {
        name: "undo",
        usage: "undo [N]",
        summary: "Takes back the last step, or the last N, with all that followed from them and their dice.",
        examples: &["undo", "undo 3"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| Ok(Request::Undo(steps(args)?).into()),
    },
    Command {
        name: "redo",
        usage: "redo [N]",
        summary: "Repeats what was undone.",
        examples: &["redo"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| Ok(Request::Redo(steps(args)?).into()),
    },
    Command {
        name: "history",
        usage: "history",
        summary: "Lists the steps that can be undone and redone.",
        examples: &["history"],
        slots: &[],
        options: &[],
        parse: |_| Ok(Request::History.into()),
    },
    Command {
        name: "save",
        usage: "save FILE",
        summary: "Writes the whole fight to a file, replacing it.",
        examples: &["save midnight.ron"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| Ok(Request::Save(args.file()?).into()),
    },
    Command {
        name: "load",
        usage: "load FILE",
        summary: "Opens a save or an encounter in place of this fight.",
        examples: &["load midnight.ron"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| Ok(Request::Load(args.file()?).into()),
    },
    Command {
        name: "include",
        usage: "include FILE",
        summary: "Adds a file's definitions and creatures to this fight.",
        examples: &["include spells.ron"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| Ok(Request::Include(args.file()?).into()),
    },
    Command {
        name: "reload",
        usage: "reload FILE",
        summary: "Takes a file's definitions and numbers again, keeping HP, positions and time.",
        examples: &["reload duel.ron"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| Ok(Request::Reload(args.file()?).into()),
    },
    Command {
        name: "define",
        usage: "define STAT_BLOCK",
        summary: "Puts a stat block, written in RON on one line, in this encounter's own bestiary.",
        examples: &["define (id: \"mook\", name: \"Mook\", ac: 12, max_hp: 9)"],
        slots: &[Slot::Value],
        options: &[],
        parse: |args| {
            let parsed = ron_dialect().from_str(args.required("a stat block")?);
            Ok(Request::Define(parsed.map_err(|error| Refusal::new(format!("Not a stat block: {error}")))?).into())
        },
    },
    Command {
        name: "export",
        usage: "export FILE.scene | export FILE.md [--players] | export FILE.ron [--creature NAME]",
        summary: "Writes the fight as a scene that replays it and asserts its result, its log as Markdown, or the board or a stat block as one file for another table.",
        examples: &[
            "export ambush.scene",
            "export recap.md --players",
            "export ambush.ron",
            "export wolf.ron --creature wolf",
        ],
        slots: &[Slot::Text],
        options: &[
            switch("players", "The log as the players saw it."),
            option("creature", "NAME", Slot::Text, "A stat block of the library, in place of the board."),
        ],
        parse: export,
    },
];

pub const VIEW: &[Command] = &[
    Command {
        name: "view",
        usage: "view gm | view players",
        summary: "Says whose eyes the following output is for. Commands still act as the game master's.",
        examples: &["view players", "view gm"],
        slots: &[Slot::Words(&["gm", "players"])],
        options: &[],
        parse: |args| {
            let views = [("gm", Audience::Gm), ("players", Audience::Players)];
            Ok(Request::View(choice("view", args.required("gm or players")?, &views)?).into())
        },
    },
    Command {
        name: "help",
        usage: "help [COMMAND]",
        summary: "Lists the commands, or explains one with examples.",
        examples: &["help", "help damage"],
        slots: &[Slot::Command],
        options: &[],
        parse: |args| Ok(Order::Help(args.optional(|name| Ok(unquote(name)))?)),
    },
];

fn steps(args: &Args) -> Result<usize, Refusal> {
    Ok(args.optional(positive)?.unwrap_or(1) as usize)
}

fn export(args: &Args) -> Result<Order, Refusal> {
    let file = args.file()?;
    let audience = if args.has("players") { Audience::Players } else { args.session.viewer().audience };
    let creature = args.option("creature", |name| Ok(crate::console::words::unquote(name)))?;
    match file.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "ron" if args.has("players") => Err(Refusal::new("That file holds every secret, so it takes no --players.")),
        "ron" => Ok(Order::Share(file, creature)),
        _ if creature.is_some() => Err(args.misuse("--creature goes with a file that ends in .ron")),
        "md" | "markdown" => Ok(Order::ExportLog(file, audience)),
        "scene" if args.has("players") => Err(Refusal::new("A scene holds every secret, so it takes no --players.")),
        "scene" => Ok(Order::ExportScene(file)),
        _ => Err(args.missing("a file that ends in .scene, .md or .ron")),
    }
}
