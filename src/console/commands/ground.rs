use crate::{
    console::{
        args::{Args, choice, parsed},
        command::Command,
        names,
        order::Order,
        split,
        syntax::{Slot, option, switch},
        words::{split_bare, split_first, split_last, words},
    },
    data::schema::{DamageDice, DoorState, Ground, Outline, Wall, WallKind},
    rules::arena::Encounter,
    session::{Refusal, Request, request::ground::GroundRequest},
    units::{Feet, Id, Point, fold},
};

pub const GROUND: &[Command] = &[
    Command {
        name: "wall",
        usage: "wall NAME X1 Y1 X2 Y2 [OPTIONS] | wall NAME --remove",
        summary: "Draws a wall, which stops movement, sight and effects. On a grid, the edges of squares lie at 2.5, 7.5 and so on.",
        examples: &["wall Gate 7.5 -2.5 7.5 2.5 --door", "wall Fence 12.5 -10 12.5 10 --cover half"],
        slots: &[Slot::Text],
        options: &[
            switch("door", "It can be opened. It starts closed."),
            switch("window", "It stops all but sight."),
            switch("slit", "An arrow slit: it stops only movement, and gives three-quarters cover."),
            option(
                "cover",
                "COVER",
                Slot::Words(&["half", "three_quarters"]),
                "It stops nothing, and crossing it costs 5 ft more.",
            ),
            switch("remove", "Takes it away."),
        ],
        parse: wall,
    },
    Command {
        name: "door",
        usage: "door NAME open | close | lock | unlock",
        summary: "Opens, closes, locks or unlocks a door. The autopilot opens one that is not locked.",
        examples: &["door Gate open", "door Gate lock"],
        slots: &[Slot::Text, Slot::Words(&["open", "close", "lock", "unlock"])],
        options: &[],
        parse: door,
    },
    Command {
        name: "zone",
        usage: "zone NAME --sphere X Y R [OPTIONS] | zone NAME --rect X1 Y1 X2 Y2 [OPTIONS] | zone NAME --remove",
        summary: "Lays ground that stays until it is removed.",
        examples: &["zone Mud --rect 2.5 -10 17.5 10 --difficult", "zone Coals --sphere 20 0 10 --damage 1d6:fire"],
        slots: &[Slot::Text],
        options: &[
            option("sphere", "X Y R", Slot::Text, "Its centre and radius."),
            option("rect", "X1 Y1 X2 Y2", Slot::Text, "Its opposite corners."),
            switch("difficult", "Entering costs double."),
            switch("obscured", "Fog: no sight into, out of or through it."),
            switch("dark", "It hides those in it from anyone with no sense for that."),
            switch("light", "It is lit, however dark it is around."),
            option("pit", "DEPTH", Slot::Text, "Nobody walks into it, and whoever is pushed in falls this far."),
            option(
                "damage",
                "DICE:TYPE",
                Slot::DiceAndType,
                "Dealt on first entering in a turn, and on starting a turn there.",
            ),
            switch("remove", "Takes it away."),
        ],
        parse: zone,
    },
    Command {
        name: "measure",
        usage: "measure A B",
        summary: "Gives the distance, the cover and the sight from one creature to another.",
        examples: &["measure Ann Goblin Chief"],
        slots: &[Slot::Name, Slot::Name],
        options: &[],
        parse: measure,
    },
    Command {
        name: "fog",
        usage: "fog reveal X1 Y1 X2 Y2 | fog cover X1 Y1 X2 Y2",
        summary: "Under rules.fog, shows the players the squares between two corners, or hides them again.",
        examples: &["fog reveal 0 0 30 -20"],
        slots: &[Slot::Words(&["reveal", "cover"]), Slot::Text],
        options: &[],
        parse: |args| {
            let (verb, rest) = split_first(args.required("reveal or cover")?);
            let (uncovers, (from, to)) =
                (choice("word", verb, &[("reveal", true), ("cover", false)])?, two_spots(args, rest)?);
            Ok(ground(GroundRequest::Fog { from, to, uncovers }))
        },
    },
];

fn ground(request: GroundRequest) -> Order {
    Request::Ground(request).into()
}

fn feet<const COUNT: usize>(args: &Args, text: &str, what: &str) -> Result<[Feet; COUNT], Refusal> {
    let numbers: Result<Vec<Feet>, _> = text.replace(',', " ").split_whitespace().map(parsed).collect();
    numbers?.try_into().map_err(|_| args.missing(what))
}

fn two_spots(args: &Args, text: &str) -> Result<(Point, Point), Refusal> {
    feet(args, text, "four numbers: X1 Y1 X2 Y2").map(|[x1, y1, x2, y2]| ((x1, y1).into(), (x2, y2).into()))
}

fn wall(args: &Args) -> Result<Order, Refusal> {
    const WHAT: &str = "a name and four numbers";
    if args.has("remove") {
        args.alone("remove")?;
        return Ok(ground(GroundRequest::RemoveWall(parsed(args.required("a name")?)?)));
    }
    let (mut name, mut numbers) = (args.head, 0);
    while numbers < 4 {
        let (before, last) = args.last_number(name, WHAT)?;
        (name, numbers) = (before, numbers + last.split(',').filter(|part| !part.is_empty()).count());
    }
    let (from, to) = two_spots(args, &args.head[name.len()..])?;
    let kind = match args.one_of(&["door", "window", "slit", "cover"])? {
        None => WallKind::Wall,
        Some(("cover", how)) => choice(
            "cover",
            &how.replace('-', "_"),
            &[("half", WallKind::Half), ("three_quarters", WallKind::ThreeQuarters)],
        )?,
        Some((kind, _)) => parsed(kind)?,
    };
    Ok(ground(GroundRequest::Wall(Wall { name: parsed(name)?, from, to, kind })))
}

fn door(args: &Args) -> Result<Order, Refusal> {
    let (name, verb) = Some(split_last(args.head))
        .filter(|(name, _)| !name.is_empty())
        .ok_or_else(|| args.missing("a name, and what to do"))?;
    let name: Id = parsed(name)?;
    let now = args.session.of_arena::<Encounter>().door(name);
    let unless = |kept: DoorState| if now == kept { kept } else { DoorState::Closed };
    let verbs = [
        ("open", DoorState::Open),
        ("close", unless(DoorState::Locked)),
        ("lock", DoorState::Locked),
        ("unlock", unless(DoorState::Open)),
    ];
    Ok(ground(GroundRequest::Door(name, choice("word", verb, &verbs)?)))
}

fn zone(args: &Args) -> Result<Order, Refusal> {
    let name = parsed(args.required("a name")?)?;
    let outline = match args.one_of(&["sphere", "rect", "remove"])? {
        None => return Err(args.missing("--sphere or --rect")),
        Some(("remove", _)) => return args.alone("remove").map(|()| ground(GroundRequest::RemoveZone(name))),
        Some(("sphere", text)) => {
            feet(args, text, "three numbers: X Y R").map(|[x, y, radius]| Outline::Sphere((x, y).into(), radius))?
        }
        Some((_, text)) => two_spots(args, text).map(|(from, to)| Outline::Rect(from, to))?,
    };
    let damage = args.option("damage", |text| {
        let (amount, damage_type) = split_bare(text, ':').unwrap_or((text, "none"));
        let damage_type = (fold(damage_type) != "none").then(|| parsed(damage_type)).transpose()?;
        Ok(DamageDice { amount: parsed::<crate::dice::Dice>(amount)?.into(), damage_type })
    })?;
    let kind = Ground {
        difficult: args.has("difficult"),
        obscured: args.has("obscured"),
        dark: args.has("dark"),
        light: args.has("light"),
        pit: args.option("pit", parsed)?.unwrap_or_default(),
        ..Ground::default()
    };
    Ok(ground(GroundRequest::Zone { name, outline, ground: kind, damage }))
}

/// Of the ways to cut the line into two names, it takes the only one that resolves, or else the only exact one.
fn measure(args: &Args) -> Result<Order, Refusal> {
    let cuts: Vec<_> = words(args.head).into_iter().skip(1).map(|word| args.head.split_at(word.start)).collect();
    let read = |(from, to): &(&str, &str)| -> Result<_, Refusal> {
        Ok((names::one(args.session, from.trim().trim_end_matches(','))?, names::one(args.session, to.trim())?))
    };
    let mut fitting: Vec<_> = cuts.iter().filter(|cut| read(cut).is_ok()).collect();
    if fitting.len() > 1 {
        fitting.retain(|(from, to)| {
            names::all_exact(args.session, from.trim()) && names::all_exact(args.session, to.trim())
        });
        if fitting.len() != 1 {
            return Err(split::ambiguous(args));
        }
    }
    let (from, to) = read(fitting.pop().or(cuts.first()).ok_or_else(|| args.missing("two names"))?)?;
    Ok(ground(GroundRequest::Measure(from, to)))
}
