//! The `phones` command.

use super::{
    args::{Args, choice},
    command::Command,
    order::{Order, PhonesErrand},
    syntax::Slot,
    words::{split_first, unquote},
};
use crate::session::Refusal;

pub const PHONES: &[Command] = &[Command {
    name: "phones",
    usage: "phones [list] | phones allow [WHICH] | phones deny [WHICH] | phones remove NAME | phones hold | phones direct | phones revoke",
    summary: "Lists the invited phones and what they ask. WHICH is a request's number, a character or all. \
        With hold, each request waits for allow. Revoke makes new links.",
    examples: &["phones", "phones allow Ann", "phones deny 3", "phones hold"],
    slots: &[Slot::Words(&["list", "allow", "deny", "remove", "hold", "direct", "revoke"]), Slot::Names],
    options: &[],
    parse,
}];

fn parse(args: &Args) -> Result<Order, Refusal> {
    use PhonesErrand::*;
    let verbs: &[(_, fn(String) -> PhonesErrand)] = &[
        ("list", |_| List),
        ("allow", |which| Decide { which, allow: true }),
        ("deny", |which| Decide { which, allow: false }),
        ("remove", Remove),
        ("hold", |_| Hold(true)),
        ("direct", |_| Hold(false)),
        ("revoke", |_| Revoke),
    ];
    let (verb, name) = split_first(if args.head.is_empty() { "list" } else { args.head });
    match (choice("word", verb, verbs)?(unquote(name)), name.is_empty()) {
        (Remove(_), true) => Err(args.missing("a character")),
        (List | Hold(_) | Revoke, false) => Err(args.misuse(&format!("{verb} takes no name"))),
        (errand, _) => Ok(Order::Phones(errand)),
    }
}
