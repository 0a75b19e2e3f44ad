use crate::{
    console::{
        args::{Args, parsed, point, positive},
        command::Command,
        lookup::{self, Ids},
        names,
        order::Order,
        split::{self, Shape},
        syntax::{Opt, Slot, option, switch},
        words::{is_word, split_first},
    },
    rules::creature::Pilot,
    session::{Refusal, Request, Use, replay::USUAL_ROUNDS},
    units::{CreatureId, parse_count},
};

pub const ADV: Opt = switch("adv", "With advantage.");
pub const DIS: Opt = switch("dis", "With disadvantage.");
pub const ANY_RANGE: Opt = switch("any-range", "Waives range, cover and sight. It is paid for as usual.");

pub const USE_OPTIONS: &[Opt] = &[
    option("at", "X Y", Slot::Text, "Aims an area at a spot, catching whoever is in it."),
    option(
        "total",
        "N",
        Slot::Text,
        "What real dice came to, for its one roll of damage or healing; with several darts, for each.",
    ),
    option("slot", "LEVEL", Slot::Text, "The spell slot to spend. Otherwise it is the lowest that is left."),
    ADV,
    DIS,
    option("hold", "DURATION", Slot::Text, "How long a charged action is held."),
    option("as", "ID", Slot::Text, "The creature of a summons or a shape, or one of the action's choices."),
    option("passed", "NAMES", Slot::Names, "Who passed its save, or none. No save is rolled."),
    ANY_RANGE,
    switch("force", "Waives its needs, range and costs."),
];

pub const ACTIONS: &[Command] = &[
    Command {
        name: "use",
        usage: "use NAME ACTION [TARGETS] [OPTIONS]",
        summary: "Starts an action. With no target it is aimed at its user.",
        examples: &["use Ann drink", "use Bob firebolt Goblin Chief", "use Goblin Chief slash Ann --force"],
        slots: &[Slot::Name, Slot::Action, Slot::Names],
        options: USE_OPTIONS,
        parse: |args| action_use(args, false),
    },
    Command {
        name: "effect",
        usage: "effect NAMES EFFECT [OPTIONS]",
        summary: "Puts an effect on creatures.",
        examples: &["effect Ann,Bob poison", "effect Ann might --for 10s", "effect Ann poison --remove"],
        slots: &[Slot::Names, Slot::Effect],
        options: &[
            option("for", "DURATION", Slot::Text, "It lasts this long instead of its own time."),
            switch("remove", "Ends it."),
        ],
        parse: effect,
    },
    Command {
        name: "loot",
        usage: "loot NAME --to NAME",
        summary: "Moves the gold and items of a body to a creature.",
        examples: &["loot Goblin Chief --to Ann"],
        slots: &[Slot::Name],
        options: &[option("to", "NAME", Slot::Name, "Who takes them.")],
        parse: |args| {
            let body = args.name()?;
            let to = args.option("to", |name| names::one(args.session, name))?;
            Ok(Request::Loot { body, to: to.ok_or_else(|| args.missing("--to"))? }.into())
        },
    },
    Command {
        name: "wait",
        usage: "wait DURATION",
        summary: "Lets time pass on the real-time clock. Nobody starts anything new.",
        examples: &["wait 3s", "wait 0.5s", "wait 2m"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| Ok(Request::Wait(parsed(args.required("a duration")?)?).into()),
    },
    Command {
        name: "auto",
        usage: "auto DURATION | auto turn | auto side SIDE",
        summary: "The autopilot plays everyone until one side is left, or the turn under way, or one side's turns.",
        examples: &["auto 1m", "auto turn", "auto side foes"],
        slots: &[Slot::Words(&["turn", "side"]), Slot::Side],
        options: &[],
        parse: |args| match split_first(args.required("a duration")?) {
            (word, "") if is_word(word, "turn") => Ok(Request::AutoTurn.into()),
            (word, side) if is_word(word, "side") => Ok(Request::AutoSide(parsed(side)?).into()),
            _ => Ok(Request::Auto(parsed(args.head)?).into()),
        },
    },
    Command {
        name: "play",
        usage: "play DURATION",
        summary: "Plays in real time as the window does: like auto, but it goes on when one side is left.",
        examples: &["play 10s"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| Ok(Request::Play(parsed(args.required("a duration")?)?).into()),
    },
    Command {
        name: "steer",
        usage: "steer NAME [OPTIONS]",
        summary: "Takes a fighter off the autopilot, and says what its player is holding down.",
        examples: &["steer Ann --heading 90 --facing 0 --block", "steer Ann --release"],
        slots: &[Slot::Name],
        options: &[
            option("heading", "DEGREES", Slot::Text, "The way that it walks. Otherwise it stands."),
            option("facing", "DEGREES", Slot::Text, "The way that it faces."),
            option("lock", "NAME", Slot::Name, "It keeps facing this creature, and swings at it."),
            switch("block", "It holds its guard up."),
            switch("release", "Hands it back to the autopilot."),
        ],
        parse: |args| {
            args.alone("release")?;
            let (heading, facing) = (args.option("heading", parsed)?, args.option("facing", parsed)?);
            let lock_on = args.option("lock", |name| crate::console::names::one(args.session, name))?;
            let pilot = Pilot { heading, facing, blocking: args.has("block"), lock_on };
            Ok(Request::Steer(args.name()?, (!args.has("release")).then_some(pilot)).into())
        },
    },
    Command {
        name: "rewind",
        usage: "rewind TIME",
        summary: "Goes back on the real-time clock, to the last recorded moment up to that time, and keeps the numbers tuned since. A moment is recorded at each end of a wait, play or auto.",
        examples: &["rewind 4.5s"],
        slots: &[Slot::Text],
        options: &[],
        parse: |args| Ok(Request::Rewind(parsed(args.required("a time")?)?).into()),
    },
    Command {
        name: "replay",
        usage: "replay N --seed SEED [--max-rounds N]",
        summary: "Plays fight N of a simulation of this board, blow by blow. Undo takes it back.",
        examples: &["replay 4711 --seed 1"],
        slots: &[Slot::Text],
        options: &[
            option("seed", "SEED", Slot::Text, "The seed that the report states."),
            option("max-rounds", "N", Slot::Text, "The simulation's limit, if it was not 100."),
        ],
        parse: |args| {
            let number = positive(args.required("a fight's number")?)?.into();
            let seed = args.option("seed", |text| Ok(parse_count(text)?))?.ok_or_else(|| args.missing("--seed"))?;
            let max_rounds = args.option("max-rounds", positive)?.unwrap_or(USUAL_ROUNDS);
            Ok(Request::Replay { seed, number, max_rounds }.into())
        },
    },
];

pub fn action_use(args: &Args, legendary: bool) -> Result<Order, Refusal> {
    let action =
        |user: &[CreatureId], text: &str| lookup::actions(args.session, user.first().copied()).find("action", text);
    let read = split::read(args, Shape::NameThingTargets, "a name and an action", action)?;
    let action_use = Use {
        user: read.subject(),
        action: read.thing,
        targets: read.targets,
        at: args.option("at", point)?,
        slot: args.option("slot", positive)?,
        total: args.option("total", crate::console::args::whole)?,
        legendary,
        adv: args.has("adv"),
        dis: args.has("dis"),
        passed: args.passed()?,
        force: args.has("force"),
        any_range: args.has("any-range"),
        form: args.option("as", parsed)?,
        hold: args.option("hold", parsed)?,
    };
    Ok(Request::Use(action_use).into())
}

fn effect(args: &Args) -> Result<Order, Refusal> {
    let effects = lookup::effects(args.session);
    if args.has("remove") {
        return removal(args, "effect", &effects);
    }
    let read = split::read(args, Shape::NamesThing, "a name and an effect", |_, text| effects.find("effect", text))?;
    Ok(Request::Effect { targets: read.subjects, effect: read.thing, lasts: args.option("for", parsed)? }.into())
}

/// `--remove` also takes whatever the creatures bear: a tag, or a flag.
pub fn removal(args: &Args, what: &str, defined: &Ids) -> Result<Order, Refusal> {
    args.alone("remove")?;
    let borne = |bearers: &[CreatureId], text: &str| {
        defined
            .find(what, text)
            .or_else(|refusal| lookup::borne(args.session, bearers).find(what, text).or(Err(refusal)))
    };
    let read = split::read(args, Shape::NamesThing, "a name and what to remove", borne)?;
    Ok(Request::RemoveEffect(read.subjects, read.thing).into())
}
