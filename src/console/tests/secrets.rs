//! Changing only secrets never changes what the players see.

use proptest::{collection::vec, prelude::*};

use super::{
    lines::{CAST, config, line},
    output, played,
};
use crate::{
    console::complete,
    rules::{
        arena::TurnOrder,
        creature::{CreatureName, read},
    },
    session::Session,
};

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

/// The autopilot makes a secret creature act, or be acted on, in plain sight.
fn leaves_secrets_alone(line: &str) -> bool {
    !["auto", "play", "amend"].iter().any(|command| line.starts_with(command)) && !line.ends_with("reactions auto")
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
        let unseen = |creatures: &[(&str, i32)]| {
            let join = |(name, score): &(&str, i32)| format!("new {name} max_hp=50 x=900\nadd {name} --unseen initiative={score}");
            table(&creatures.iter().map(join).collect::<Vec<_>>().join("\n"))
        };
        let mut one = unseen(&[("Lurker", -9)]);
        let mut other = unseen(&[("Stalker", 40), ("Prowler", -7), ("Creeper", -8)]);
        // After `end`, or in a roll-off, they would throw dice, and so change everyone else's.
        let throws_their_dice = |line: &str| line == "end" || line.contains("rolloff");
        // A newcomer's free square cannot be one that they stand on.

        let lines = lines.iter().map(String::as_str).filter(|line| leaves_secrets_alone(line) && !throws_their_dice(line));
        for line in lines.chain(["rollforinitiative", "nextturn"]) {
            let (Some(first), Some(second)) = (past_the_unseen(&mut one, line), past_the_unseen(&mut other, line)) else {
                return Ok(());
            };
            prop_assert_eq!(first, second, "{}", line);
        }
        prop_assert_eq!(what_players_see(&mut one), what_players_see(&mut other));
    }
}

/// All that is printed by a line and by passing on the turns of the unseen. `None` when nobody else takes turns.
fn past_the_unseen(session: &mut Session, line: &str) -> Option<Vec<String>> {
    let mut printed = vec![output(session, line).unwrap_or_else(|refusal| refusal)];
    for _ in 0..4 {
        let holder = session.of_arena::<TurnOrder>().turn.and_then(|id| session.entity(id));
        match holder.map(|holder| read::<CreatureName>(session.world(), holder).to_string()) {
            Some(name) if name.ends_with("er") => printed.push(output(session, "nextturn").unwrap()),
            _ => return Some(printed.iter().flat_map(|text| text.lines()).map(String::from).collect()),
        }
    }
    None
}
