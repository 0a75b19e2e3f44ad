use crate::{
    console::{
        args::{Args, point, positive},
        command::Command,
        lookup, names,
        order::Order,
        split::{self, Shape},
        syntax::{Opt, Slot, option, switch},
        words,
    },
    session::{React, Refusal, Request},
    units::CreatureId,
};

const SLOT: Opt =
    option("slot", "LEVEL", Slot::Text, "The spell slot to spend. Otherwise it is the lowest that is left.");

pub const REACTIONS: &[Command] = &[
    Command {
        name: "react",
        usage: "react NAME [ACTION] [TARGETS] [OPTIONS]",
        summary: "Takes an offer, or releases a readied action. ACTION is needed only when there are several.",
        examples: &[
            "react Goblin Chief",
            "react Bob counterspell --slot 4",
            "react Ann opportunity_attack --with longsword",
            "react Ann attack wolf 2",
        ],
        slots: &[Slot::Name, Slot::Reaction, Slot::Names],
        options: &[
            SLOT,
            option(
                "with",
                "WEAPON",
                Slot::Weapon,
                "The attack that it strikes with. Otherwise it is its best in reach.",
            ),
            option("at", "X Y", Slot::Text, "Aims a readied area at a spot."),
            switch("force", "Waives its needs, range and costs."),
        ],
        parse: react,
    },
    Command {
        name: "pass",
        usage: "pass [NAME]",
        summary: "Declines one creature's offers, or all that are open. Any command that changes the fight passes them too.",
        examples: &["pass", "pass Bob"],
        slots: &[Slot::Name],
        options: &[],
        parse: |args| Ok(Request::Pass(args.optional(|name| names::one(args.session, name))?).into()),
    },
    Command {
        name: "ready",
        usage: "ready NAME ACTION [OPTIONS]",
        summary: "Spends the action now, for react to release before that creature's next turn. The action attack is one attack. A spell spends its slot at once, and needs concentration.",
        examples: &["ready Ann attack --when the door opens", "ready Bob fireball --slot 4"],
        slots: &[Slot::Name, Slot::Action],
        options: &[option("when", "TEXT", Slot::Text, "What it waits for, as a reminder."), SLOT],
        parse: ready,
    },
];

fn react(args: &Args) -> Result<Order, Refusal> {
    let action = |who: &[CreatureId], text: &str| {
        (!text.is_empty())
            .then(|| lookup::reactions(args.session, who.first().copied()).find("reaction", text))
            .transpose()
    };
    let read = split::read(args, Shape::NameMaybeThingTargets, "a name", action)?;
    let who = read.subject();
    let react = React {
        who,
        action: read.thing,
        targets: read.targets,
        at: args.option("at", point)?,
        slot: args.option("slot", positive)?,
        with: args.option("with", |text| lookup::weapons(args.session, Some(who)).find("weapon", text))?,
        force: args.has("force"),
    };
    Ok(Request::React(react).into())
}

fn ready(args: &Args) -> Result<Order, Refusal> {
    let action =
        |who: &[CreatureId], text: &str| lookup::readiable(args.session, who.first().copied()).find("action", text);
    let read = split::read(args, Shape::NameThing, "a name and an action", action)?;
    let when = args.all("when").next().map(words::value).unwrap_or_default();
    Ok(Request::Ready { who: read.subject(), action: read.thing, slot: args.option("slot", positive)?, when }.into())
}
