use crate::{
    console::{
        args::{Args, name_and_spot, parsed, point},
        command::Command,
        names,
        order::Order,
        syntax::{Slot, option, switch},
        words::{find_bare, is_quoted, unquote},
    },
    session::{Refusal, Request, request::ground::GroundRequest},
};

pub const BOARD: &[Command] = &[
    Command {
        name: "new",
        usage: "new NAME [FIELD=VALUE...]",
        summary: "Puts a blank creature on the board, outside combat.",
        examples: &["new Cleric kind=player max_hp=24 ac=18", "new \"St. Cuthbert\" hp=40 resist.fire=immune"],
        slots: &[Slot::Text, Slot::Fields],
        options: &[],
        parse: new,
    },
    Command {
        name: "delete",
        usage: "delete NAMES",
        summary: "Takes creatures off the board.",
        examples: &["delete wolf 2", "delete @pack"],
        slots: &[Slot::Names],
        options: &[],
        parse: |args| Ok(Request::Delete(args.names()?).into()),
    },
    Command {
        name: "scale",
        usage: "scale NAMES CR",
        summary: "Gives creatures the HP, AC, bonuses, DCs and damage of another challenge rating. They keep all else.",
        examples: &["scale wolf 2 3", "scale @pack 1/2"],
        slots: &[Slot::Names, Slot::Text],
        options: &[],
        parse: scale,
    },
    Command {
        name: "clear",
        usage: "clear --dead",
        summary: "Takes the dead off the board.",
        examples: &["clear --dead"],
        slots: &[],
        options: &[switch("dead", "Says what to clear.")],
        parse: |args| if args.has("dead") { Ok(Request::ClearDead.into()) } else { Err(args.missing("--dead")) },
    },
    Command {
        name: "move",
        usage: "move NAME X Y",
        summary: "Puts a creature on a spot, given in feet. It is a correction: it costs no movement and provokes nothing.",
        examples: &["move Ann 10 -5", "move wolf 2 30 0"],
        slots: &[Slot::Name, Slot::Text],
        options: &[],
        parse: |args| name_and_spot(args).map(|(who, to)| Request::Move { who, to }.into()),
    },
    Command {
        name: "walk",
        usage: "walk NAME X Y [OPTIONS]",
        summary: "A creature's own movement, by the cheapest way. It is paid for in combat, and leaving a foe's reach provokes.",
        examples: &["walk Ann 20 0", "walk wolf 2 -60 5 --force"],
        slots: &[Slot::Name, Slot::Text],
        options: &[
            option("z", "FEET", Slot::Text, "The height that a flier ends at."),
            switch("force", "It goes even if it has not that much movement left."),
        ],
        parse: |args| {
            let ((who, to), force) = (name_and_spot(args)?, args.has("force"));
            let flight = args.option("z", parsed)?.map(|z| Request::Ground(GroundRequest::Fly { who, to, z, force }));
            Ok(flight.unwrap_or(Request::Walk { who, to, force }).into())
        },
    },
    Command {
        name: "marker",
        usage: "marker X Y",
        summary: "Moves the game master's marker, from which add --radius measures.",
        examples: &["marker 20 15"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| Ok(Request::Marker(point(args.required("a spot")?)?).into()),
    },
    Command {
        name: "arrange",
        usage: "arrange",
        summary: "Lines the sides up 30 feet apart.",
        examples: &["arrange"],
        slots: &[],
        options: &[],
        parse: |_| Ok(Request::Arrange.into()),
    },
];

fn scale(args: &Args) -> Result<Order, Refusal> {
    let (names, rating) = args.last_number(args.head, "a name and a challenge rating")?;
    Ok(Request::Scale(names::living(args.session, names)?, parsed(rating)?).into())
}

fn new(args: &Args) -> Result<Order, Refusal> {
    let name = args.required("a name")?;
    if name.starts_with('@') || [',', '.'].into_iter().any(|mark| find_bare(name, mark).is_some()) {
        return Err(args.misuse("A name that holds a comma or a dot, or starts with @, goes in quotes"));
    }
    let name = if is_quoted(name) { unquote(name) } else { name.split_whitespace().collect::<Vec<_>>().join(" ") };
    Ok(Request::New { name, fields: args.fields.clone() }.into())
}
