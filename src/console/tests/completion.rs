use super::{EXAMPLE_BOARD, played};
use crate::{console::complete, session::Session};

fn completed(session: &Session, line: &str) -> Vec<String> {
    let completion = complete(session, line);
    completion.candidates.iter().map(|candidate| format!("{}{}", &line[..completion.start], candidate.text)).collect()
}

#[test]
fn each_kind_of_slot_completes() {
    let session = played(&format!("{EXAMPLE_BOARD}\nnew \"St. Cuthbert\""));
    let cases = [
        ("/combat dam", "/combat damage"),
        ("help rollf", "help rollforinitiative"),
        ("damage gob", "damage Goblin Chief"),
        ("damage goblin ", "damage Goblin Chief"),
        ("damage chief", "damage Goblin Chief"),
        ("damage Ann, wolf 2", "damage Ann, Wolf #2"),
        ("damage @", "damage @pack"),
        ("damage st", "damage \"St. Cuthbert\""),
        ("damage Ann 5 --ty", "damage Ann 5 --type"),
        ("damage Ann 5 —ty", "damage Ann 5 --type"),
        ("damage Ann 5 --type sl", "damage Ann 5 --type slashing"),
        ("damage Ann 5 --plus 1d6:poi", "damage Ann 5 --plus 1d6:poison"),
        ("damage Ann 5 --save d", "damage Ann 5 --save dex:"),
        ("set wolf 2.max_h", "set wolf 2.max_hp"),
        ("set Ann.resist.fi", "set Ann.resist.fire"),
        ("set ru", "set rules."),
        ("set rules.pre", "set rules.preset"),
        ("set rules.ties ro", "set rules.ties rolloff"),
        ("new Big Bob max_h", "new Big Bob max_hp="),
        ("new Cur kind=pl", "new Cur kind=player"),
        ("new Cur kind=player max_h", "new Cur kind=player max_hp="),
        ("add winter_w", "add winter_wolf"),
        ("add --group ", "add --group pack"),
        ("initiative Ann bef", "initiative Ann before"),
        ("use wolf 1 bit", "use wolf 1 bite"),
        ("use Bob firebolt gob", "use Bob firebolt Goblin Chief"),
        ("attack Bob rapi", "attack Bob rapier"),
        ("effect Ann,Bob poison_w", "effect Ann,Bob poison_ward"),
        ("condition goblin chief bli", "condition goblin chief blinded"),
        ("condition Ann prone --until end:b", "condition Ann prone --until end:Bob"),
        ("view p", "view players"),
    ];
    for (line, whole) in cases {
        assert_eq!(completed(&session, line), [whole], "{line}");
    }
    assert!(completed(&session, "damage Ann 5 ").contains(&"damage Ann 5 --crit".into()));
    assert_eq!(complete(&session, "heal ").usage, Some("heal NAMES [AMOUNT] [OPTIONS]"));
}

#[test]
fn a_name_comes_with_its_health() {
    let session = played(&format!("{EXAMPLE_BOARD}\ndamage wolf 2 99"));
    let details: Vec<_> = complete(&session, "damage wolf").candidates.into_iter().map(|name| name.detail).collect();
    assert_eq!(details, ["11/11", "dead"]);
}

#[test]
fn players_are_offered_no_secret() {
    let session = played(&format!("{EXAMPLE_BOARD}\nhide wolf 1\nhide wolf 2 --unseen\nview players"));
    assert_eq!(completed(&session, "damage "), ["damage Ann", "damage Bob", "damage Goblin Chief"]);
    assert_eq!(completed(&session, "use wolf 1 bit"), [""; 0]);
    assert!(!complete(&session, "damage gob").candidates[0].detail.contains("21"));
}

#[test]
fn every_prefix_of_every_example_can_be_completed() {
    let session = played(EXAMPLE_BOARD);
    let examples = crate::console::commands::all().flat_map(|command| command.examples);
    for line in examples.chain(&["combat_é “ü —x=ö"]) {
        for (end, _) in line.char_indices() {
            assert!(line[..end].is_char_boundary(complete(&session, &line[..end]).start), "{}", &line[..end]);
        }
    }
}
