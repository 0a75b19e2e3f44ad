use super::{EXAMPLE_BOARD, played};
use crate::console::{commands, line::parse, order::Order, spelling::spell};

#[test]
fn every_example_parses_as_its_own_command() {
    let session = played(EXAMPLE_BOARD);
    for command in commands::all() {
        assert!(command.usage.starts_with(command.name) && !command.examples.is_empty(), "{}", command.name);
        for example in command.examples {
            assert_eq!(commands::find(example).unwrap().0.name, command.name);
            parse(&session, example).unwrap_or_else(|refusal| panic!("{example}: {refusal}"));
        }
    }
}

#[test]
fn a_request_spelt_as_a_line_parses_as_the_same_request() {
    let session = played(EXAMPLE_BOARD);
    let request = |line: &str| match parse(&session, line) {
        Ok(Some(Order::Request(request))) => Some(*request),
        Ok(_) => None,
        Err(refusal) => panic!("{line}: {refusal}"),
    };
    let others = [
        "add wolf --unseen --rolled-hp notes=\"a, \"\"b\"\" --c\" feats=alert,evasion",
        "damage Ann --roll --crit --magical --silvered --multiplier 2 --crit-chance 5% --crit-multiplier 3 --by none",
        "damage Ann,Bob --total 3 --type none --plus 1:none --save con:9 --passed none",
        "use Ann firebolt --at 1.5 -2 --slot 3 --adv --dis --passed Bob",
        "attack Bob --total 17",
        "attack Bob --roll 17 --damage roll",
        "attack Bob --total 17 --damage 3, 0",
        "answer --damage roll",
        "react Ann Bob,wolf 2 --at 5 5 --force",
        "ready Ann longsword --when \"a --b, \"\"c\"\"\"",
        "set Ann.notes \"\"",
        "set Ann.items.healing potion 2",
    ];
    for line in commands::all().flat_map(|command| command.examples).chain(&others) {
        if let Some(original) = request(line) {
            let spelt = spell(&session, &original);
            assert_eq!(request(&spelt), Some(original), "{line} was spelt {spelt}");
        }
    }
}
