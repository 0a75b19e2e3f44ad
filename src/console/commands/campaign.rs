use crate::{
    console::{
        args::{Args, choice},
        campaign::Errand,
        command::Command,
        names,
        order::Order,
        syntax::{Slot, option, switch},
        words::{split_first, unquote},
    },
    session::{Refusal, Shelf},
};

const TO: crate::console::syntax::Opt = option("to", "NAME", Slot::Text, "The new name.");

pub const CAMPAIGN: &[Command] = &[
    Command {
        name: "party",
        usage: "party [list] | party save NAME [--with NAMES] | party add NAME | party rename NAME --to NAME | party delete NAME",
        summary: "Keeps the players, with their wounds and spent slots, and brings them into another encounter.",
        examples: &["party save Heroes", "party save Scouts --with Ann,wolf 2", "party add Heroes", "party list"],
        slots: &[Slot::Words(&["list", "save", "add", "rename", "delete"]), Slot::Party],
        options: &[
            option("with", "NAMES", Slot::Names, "Who is saved. Otherwise it is every player on the board."),
            TO,
        ],
        parse: party,
    },
    Command {
        name: "encounter",
        usage: "encounter [list] | encounter save NAME | encounter run NAME [--fresh] | encounter resume NAME | encounter rename NAME --to NAME | encounter delete NAME",
        summary: "Keeps this board as a prepared encounter, runs a copy of one with the party as it stands and the table's settings, or resumes a paused fight.",
        examples: &["encounter save Goblin Cave", "encounter run Goblin Cave", "encounter resume goblin-cave-1"],
        slots: &[Slot::Words(&["list", "save", "run", "resume", "rename", "delete"]), Slot::Encounter],
        options: &[
            switch("fresh", "The party stays behind, and the encounter's own players are as they were prepared."),
            switch("paused", "Renames or deletes a paused fight, not a prepared encounter."),
            TO,
        ],
        parse: encounter,
    },
];

type Verb = fn(String) -> Errand;

fn party(args: &Args) -> Result<Order, Refusal> {
    let verbs: &[(_, Verb)] = &[
        ("list", |_| Errand::List(&[Shelf::Parties])),
        ("save", |name| Errand::SaveParty(name, None)),
        ("add", Errand::AddParty),
        ("rename", |name| Errand::Rename(Shelf::Parties, name, String::new())),
        ("delete", |name| Errand::Delete(Shelf::Parties, name)),
    ];
    match (errand(args, verbs)?, args.option("with", |list| names::many(args.session, list))?) {
        (Errand::SaveParty(name, _), members) => Ok(Order::Campaign(Errand::SaveParty(name, members))),
        (_, Some(_)) => Err(args.misuse("--with goes with party save")),
        (errand, None) => Ok(Order::Campaign(errand)),
    }
}

fn encounter(args: &Args) -> Result<Order, Refusal> {
    let verbs: &[(_, Verb)] = &[
        ("list", |_| Errand::List(&[Shelf::Prepared, Shelf::Paused])),
        ("save", Errand::Prepare),
        ("run", |name| Errand::Run { name, fresh: false }),
        ("rename", |name| Errand::Rename(Shelf::Prepared, name, String::new())),
        ("resume", Errand::Resume),
        ("delete", |name| Errand::Delete(Shelf::Prepared, name)),
    ];
    Ok(Order::Campaign(match (errand(args, verbs)?, args.one_of(&["fresh", "paused"])?) {
        (errand, None) => errand,
        (Errand::Run { name, .. }, Some(("fresh", _))) => Errand::Run { name, fresh: true },
        (Errand::Rename(_, name, new), Some(("paused", _))) => Errand::Rename(Shelf::Paused, name, new),
        (Errand::Delete(_, name), Some(("paused", _))) => Errand::Delete(Shelf::Paused, name),
        _ => return Err(args.misuse("--fresh goes with run, and --paused with rename and delete")),
    }))
}

fn errand(args: &Args, verbs: &[(&str, Verb)]) -> Result<Errand, Refusal> {
    let (verb, name) = split_first(if args.head.is_empty() { "list" } else { args.head });
    match (choice("word", verb, verbs)?(unquote(name)), name.is_empty()) {
        (Errand::List(_), false) => Err(args.misuse("list takes no name")),
        (Errand::Rename(shelf, name, _), false) => {
            Ok(Errand::Rename(shelf, name, unquote(args.all("to").next().ok_or_else(|| args.missing("--to"))?)))
        }
        _ if args.has("to") => Err(args.misuse("--to goes with rename")),
        (errand @ Errand::List(_), true) | (errand, false) => Ok(errand),
        (_, true) => Err(args.missing("a name")),
    }
}
