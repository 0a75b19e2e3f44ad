//! Changing only secrets never changes what the players see.

use proptest::{collection::vec, prelude::*};

use super::{
    lines::{CAST, config, line},
    output, played,
};
use crate::{console::complete, session::Session};

/// Everything that players can ask about.
fn what_players_see(session: &mut Session) -> Vec<String> {
    let queries =
        ["status", "scoreboard", "log", "summary", "get encounter.order", "get encounter.turn", "damage Lurkr 1"];
    let mut seen: Vec<_> = queries.iter().map(|query| format!("{query}: {:?}", output(session, query))).collect();
    seen.extend(
        ["damage ", "set ", "attack Ann ", "add --group "].map(|line| format!("{:?}", complete(session, line))),
    );
    seen
}

fn table(secret: &str) -> Session {
    played(&format!("{CAST}\n{secret}\nseed 1\nview players"))
}

/// The autopilot and the board's layout make a secret creature act, or be acted on, in plain sight.
fn leaves_secrets_alone(line: &str) -> bool {
    !["auto", "play", "history"].iter().any(|command| line.starts_with(command))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_hidden_creatures_name_and_numbers_never_show(lines in vec((line(), any::<bool>()), 40)) {
        let hidden = |fields| table(&format!("new {fields} hidden=true initiative=12\nadd --all"));
        let mut one = hidden("Lurker max_hp=7700 ac=19 str=18 weapon=scimitar group=ambush notes=spy");
        let mut other = hidden("Stalker max_hp=9100 ac=11 str=6 weapon=longsword gold=5 type=undead");
        let doings = ["damage ? 7 --type cold", "damage Ann 1 --by ?", "heal ? 3", "temphp ? 4", "get ?.hp", "get ?.ac",
            "turn ?", "damage Bob --showmods --by ?", "set ?.speed 5", "effect ? might", "expect ?.hp 1"];
        for (index, (line, aside)) in lines.iter().enumerate().filter(|(_, (line, _))| leaves_secrets_alone(line)) {
            // A hidden holder of the turn would lend its weapon's dice to a bare --roll, and they show in the damage.
            let line = if line.starts_with("damage") || line.starts_with("attack") {
                if line.contains("--by") { line.clone() } else { format!("{line} --by Ann") }
            } else {
                line.clone()
            };
            prop_assert_eq!(output(&mut one, &line), output(&mut other, &line), "{}", line);
            if *aside {
                let doing = doings[index % doings.len()];
                let (first, second) = (doing.replace('?', "Lurker"), doing.replace('?', "Stalker"));
                prop_assert_eq!(output(&mut one, &first), output(&mut other, &second), "{}", first);
            }
        }
        prop_assert_eq!(what_players_see(&mut one), what_players_see(&mut other));
    }

    #[test]
    fn players_cannot_tell_how_many_are_unseen(lines in vec(line(), 40)) {
        let unseen = |names: &[&str]| {
            let lines = names.iter().map(|name| format!("new {name} max_hp=50 initiative=-9 x=900\nadd {name} --unseen"));
            table(&lines.collect::<Vec<_>>().join("\n"))
        };
        let (mut one, mut other) = (unseen(&["Lurker"]), unseen(&["Stalker", "Prowler", "Creeper"]));
        // Passing the turn through the unseen takes more commands, which no output can hide.
        let passes_the_turn = |line: &str| ["nextturn", "endturn", "remove", "delete", "set", "surprise"].iter().any(|verb| line.starts_with(verb));
        for line in lines.iter().filter(|line| leaves_secrets_alone(line) && !passes_the_turn(line) && !line.contains("ative")) {
            prop_assert_eq!(output(&mut one, line), output(&mut other, line), "{}", line);
        }
        prop_assert_eq!(output(&mut one, "rollforinitiative"), output(&mut other, "rollforinitiative"));
        prop_assert_eq!(what_players_see(&mut one), what_players_see(&mut other));
    }
}
