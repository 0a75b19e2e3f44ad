use crate::{
    console::{
        args::{Args, choice},
        campaign::Errand,
        command::Command,
        names,
        order::Order,
        syntax::{Slot, option},
        words::{split_first, unquote},
    },
    session::{Refusal, Shelf},
};

pub const CAMPAIGN: &[Command] = &[
    Command {
        name: "party",
        usage: "party [list] | party save NAME [--with NAMES] | party add NAME | party delete NAME",
        summary: "Keeps the players, with their wounds and spent slots, and brings them into another encounter.",
        examples: &["party save Heroes", "party save Scouts --with Ann,wolf 2", "party add Heroes", "party list"],
        slots: &[Slot::Words(&["list", "save", "add", "delete"]), Slot::Party],
        options: &[option("with", "NAMES", Slot::Names, "Who is saved. Otherwise it is every player on the board.")],
        parse: party,
    },
    Command {
        name: "encounter",
        usage: "encounter [list] | encounter save NAME | encounter run NAME | encounter resume NAME | encounter delete NAME",
        summary: "Keeps this board as a prepared encounter, runs one and leaves it as it was, or resumes a paused fight.",
        examples: &["encounter save Goblin Cave", "encounter run Goblin Cave", "encounter resume goblin-cave-1"],
        slots: &[Slot::Words(&["list", "save", "run", "resume", "delete"]), Slot::Encounter],
        options: &[],
        parse: encounter,
    },
];

type Verb = fn(String) -> Errand;

fn party(args: &Args) -> Result<Order, Refusal> {
    let verbs: &[(_, Verb)] = &[
        ("list", |_| Errand::List(&[Shelf::Parties])),
        ("save", |name| Errand::SaveParty(name, None)),
        ("add", Errand::AddParty),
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
        ("run", Errand::Run),
        ("resume", Errand::Resume),
        ("delete", |name| Errand::Delete(Shelf::Prepared, name)),
    ];
    errand(args, verbs).map(Order::Campaign)
}

fn errand(args: &Args, verbs: &[(&str, Verb)]) -> Result<Errand, Refusal> {
    let (verb, name) = split_first(if args.head.is_empty() { "list" } else { args.head });
    match (choice("word", verb, verbs)?(unquote(name)), name.is_empty()) {
        (Errand::List(_), false) => Err(args.misuse("list takes no name")),
        (errand @ Errand::List(_), true) | (errand, false) => Ok(errand),
        (_, true) => Err(args.missing("a name")),
    }
}
