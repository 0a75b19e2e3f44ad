use std::time::{Duration, Instant};

use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::{Value, json};

use super::{
    Address,
    invitation::Phone,
    limits::{self, Rate},
    lobby::Lobby,
    wish::Answer,
};
use crate::{
    console::tests::{
        lines::{CAST, config, line},
        played,
    },
    session::Session,
};

/// A fight and its lobby, with a phone for each character named.
struct Table {
    session: Session,
    lobby: Lobby,
    serial: u64,
}

fn phone(name: &str) -> Phone {
    Phone::with_token(&format!("{name:_<16}")).unwrap()
}

impl Table {
    fn new(lines: &str, players: &[&str]) -> Self {
        let mut table = Self { session: played(lines), lobby: Lobby::open(None), serial: 0 };
        for name in players {
            assert_eq!(table.send(name, json!({"join": {"character": name, "player": ""}})), Answer::Held);
            table.decide(true);
        }
        table
    }

    fn send(&mut self, name: &str, wish: Value) -> Answer {
        self.serial += 1;
        let envelope = serde_json::from_value(json!({"serial": self.serial, "wish": wish})).unwrap();
        self.lobby.receive(&mut self.session, &phone(name), envelope)
    }

    fn play(&mut self, name: &str, play: Value) -> Answer {
        self.send(name, json!({"play": play}))
    }

    #[track_caller]
    fn does(&mut self, name: &str, play: Value) {
        assert_eq!(self.play(name, play), Answer::Done);
    }

    #[track_caller]
    fn is_refused(&mut self, name: &str, play: Value, why: &str) {
        let (before, answer) = (self.session.save_text(), self.play(name, play));
        assert!(matches!(&answer, Answer::Refused(text) if text.contains(why)), "{answer:?}");
        assert_eq!(self.session.save_text(), before);
    }

    fn decide(&mut self, allow: bool) {
        let number = self.lobby.find("").unwrap()[0];
        self.lobby.decide(&mut self.session, number, allow);
    }

    #[track_caller]
    fn run(&mut self, lines: &str) {
        lines.lines().for_each(|line| drop(self.session.run(line).unwrap()));
    }

    fn page(&self, name: &str) -> Value {
        let published = self.lobby.publish(&self.session, None);
        serde_json::from_str(&published.page(&published.players.0, Some(&phone(name))).unwrap()).unwrap()
    }

    /// All that Ann, Bob, a stranger and a television are sent.
    fn bytes(&self) -> Vec<Option<String>> {
        let published = self.lobby.publish(&self.session, None);
        let phones = ["Ann", "Bob", "Eve"].map(|name| published.page(&published.players.0, Some(&phone(name))));
        phones.into_iter().chain([published.page(&published.watchers.0, None)]).collect()
    }
}

const PARTY: &str = "set rules.reactions ask
    new Ann kind=player class=fighter level=5 max_hp=40 ac=16 initiative=20
    new Wiz kind=player class=wizard level=5 max_hp=30 ac=12 y=5 initiative=15
    new Orc max_hp=200 ac=10 weapon=greataxe x=5 initiative=10
    set rules.distance grid
    start
    add --all";

fn under_way() -> Table {
    Table::new(&format!("{PARTY}\nrollforinitiative"), &["Ann", "Wiz"])
}

fn attack(table: &Table) -> Value {
    json!({"action": table.page("Ann")["own"]["character"]["choices"][0]["action"], "targets": ["Orc"]})
}

#[test]
fn a_phone_sees_and_does_nothing_until_the_game_master_agrees() {
    let mut table = Table::new(PARTY, &[]);
    assert!(matches!(table.send("Ann", json!({"join": {"character": "Orc", "player": ""}})), Answer::Refused(_)));
    table.send("Ann", json!({"join": {"character": "Ann", "player": "Sam"}}));
    assert_eq!(table.page("Ann")["scene"], Value::Null);
    table.decide(false);
    assert_eq!(table.page("Ann")["own"]["verdict"], "The game master said no.");
    table.is_refused("Ann", json!({"initiative": 3}), "Pick a character");
}

#[test]
fn a_player_is_held_to_the_turn_and_its_shares() {
    let mut table = under_way();
    table.is_refused("Wiz", json!("end_turn"), "not your turn");
    table.is_refused("Wiz", json!({"walk": [0, 10]}), "not your turn");
    table.is_refused("Wiz", json!({"act": {"action": "fire_bolt", "targets": ["Orc"]}}), "not your turn");
    table.is_refused("Ann", json!({"act": {"action": "fireball", "at": [5, 0]}}), "no such action");
    table.is_refused("Ann", json!({"initiative": 30}), "rolled already");
    table.is_refused("Ann", json!({"walk": [1e300, 0]}), "off the map");
    table.is_refused("Ann", json!({"walk": [0, -100]}), "30");
    let blow = json!({"act": attack(&table)});
    table.does("Ann", blow.clone());
    table.does("Ann", blow.clone());
    table.is_refused("Ann", blow, "no action left");
    table.does("Ann", json!("end_turn"));
    table.run("expect encounter.turn Wiz\nundo\nexpect encounter.turn Ann");
}

#[test]
fn real_dice_are_asked_of_their_own_player() {
    let mut table = under_way();
    let mut blow = attack(&table);
    blow["face"] = 15.into();
    table.does("Ann", json!({"act": blow}));
    assert_eq!(table.page("Ann")["own"]["character"]["asks"][0]["kind"], "damage");
    table.is_refused("Wiz", json!({"damage": [9]}), "No hit of yours");
    table.is_refused("Ann", json!("end_turn"), "still being settled");
    table.does("Ann", json!({"damage": [9]}));
    table.run("expect Orc.hp 191\nset rules.player_dice ask\ndamage Wiz 10 --save dex:15 --half --by Orc");
    table.is_refused("Wiz", json!({"save": 21}), "no face 21");
    table.does("Wiz", json!({"save": 20}));
    table.run("expect Wiz.hp 25\ndamage Wiz 25\nnextturn");
    assert_eq!(table.page("Wiz")["own"]["character"]["asks"][0]["what"], "Death save");
    table.does("Wiz", json!({"save": 20}));
    table.run("expect Wiz.hp 1");
}

#[test]
fn a_reaction_is_taken_or_passed_only_by_its_owner() {
    let mut table = under_way();
    table.run("turn Orc\nattack Wiz --total 14 --damage 7");
    table.is_refused("Ann", json!("pass"), "no offer");
    table.is_refused("Ann", json!({"react": {"action": "shield"}}), "no longer on offer");
    table.does("Wiz", json!("pass"));
    table.run("expect Wiz.hp 23\nundo");
    table.does("Wiz", json!({"react": {"action": "shield"}}));
    table.run("expect Wiz.hp 30\nexpect Wiz.slots.1 3");
    let folder = tempfile::tempdir().unwrap();
    table.run(&format!("export \"{}\"", folder.path().join("evening.scene").display()));
}

#[test]
fn a_held_request_waits_and_is_checked_again() {
    let mut table = under_way();
    table.lobby.invitation.holds = true;
    assert_eq!(table.play("Ann", json!("end_turn")), Answer::Held);
    table.run("expect encounter.turn Ann\nnextturn");
    table.decide(true);
    assert_eq!(table.page("Ann")["own"]["verdict"], "It is not your turn.");
    table.play("Wiz", json!("end_turn"));
    table.decide(true);
    table.run("expect encounter.turn Orc");
    assert_eq!(table.lobby.recent.back().unwrap(), "Wiz ends the turn");
}

#[test]
fn a_secret_creature_is_refused_like_none_at_all() {
    let mut table = under_way();
    table.run("hide Orc");
    let mut blow = attack(&table);
    let secret = table.play("Ann", json!({"act": blow}));
    blow["targets"][0] = "Nobody".into();
    assert_eq!(secret, table.play("Ann", json!({"act": blow})));
    assert_ne!(secret, Answer::Done);
}

#[test]
fn the_rate_is_kept_for_each_phone_and_for_all() {
    let start = Instant::now();
    let mut rate = Rate::new(start);
    let mut admitted =
        |phones: &mut dyn Iterator<Item = u32>, now| phones.filter(|own| rate.admits(*own, now)).count() as u32;
    assert_eq!(admitted(&mut [0; 50].into_iter(), start), limits::REQUESTS_A_PHONE);
    assert_eq!(admitted(&mut (1..500), start), limits::REQUESTS_IN_ALL - limits::REQUESTS_A_PHONE);
    assert_eq!(admitted(&mut (0..1), start + Duration::from_secs(1)), 1);
}

#[test]
fn an_address_without_a_host_is_loopback() {
    for text in ["8000", ":8000", "localhost:8000", "127.0.0.1:8000"] {
        assert_eq!(text.parse::<Address>().unwrap(), Address { ip: [127, 0, 0, 1].into(), port: Some(8000) });
    }
    assert!(["", "example", "70000", "1.2.3"].iter().all(|text| text.parse::<Address>().is_err()));
}

fn wish() -> impl Strategy<Value = (&'static str, Value)> {
    let plays = vec![
        json!("end_turn"),
        json!("pass"),
        json!({"initiative": 14}),
        json!({"save": null}),
        json!({"damage": [4]}),
        json!({"walk": [-10, -5]}),
        json!({"act": {"action": "longsword", "targets": ["Orc"]}}),
        json!({"act": {"action": "longsword", "targets": ["Imp"], "face": 19}}),
        json!({"act": {"action": "longsword", "targets": ["Lurker"]}}),
        json!({"act": {"action": "firebolt", "targets": ["Stalker"]}}),
        json!({"react": {"action": "opportunity_attack"}}),
    ];
    (select(&["Ann", "Bob"][..]), select(plays))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn fights_that_differ_only_in_secrets_send_the_same_bytes(steps in vec((line(), wish(), any::<bool>()), 30)) {
        let table = |secrets: &str| Table::new(&format!("{CAST}\n{secrets}\nseed 1"), &["Ann", "Bob"]);
        let mut one = table(
            "new Lurker max_hp=7700 ac=19 str=18 weapon=scimitar x=500 hidden=true initiative=12 notes=spy
            add Lurker\nset Orc.notes cowardly\nset Orc.gold 900",
        );
        let mut other = table(
            "new Stalker max_hp=9100 ac=11 str=6 weapon=longsword y=-700 hidden=true initiative=12 type=undead
            add Stalker\nnew Prowler max_hp=5 x=900 kind=thing\nhide Prowler --unseen\nset Imp.notes doomed",
        );
        let doings = ["damage ? 7 --type cold", "damage Ann 1 --by ?", "heal ? 3", "turn ?", "effect ? might", "move ? 600 600"];
        for (index, (line, (name, play), aside)) in steps.into_iter().enumerate() {
            // The autopilot would have a secret creature act in plain sight, and `add --all` would seat the unseen one.
            // `amend` counts steps, so it would take back the very one that hid it.
            if ["auto", "play", "add --all", "arrange", "replay", "amend"].iter().any(|word| line.starts_with(word)) || line.ends_with("reactions auto") {
                continue;
            }
            // A hidden holder of the turn would lend its own weapon.
            let lends = (line.starts_with("damage") || line.starts_with("attack")) && !line.contains("--by");
            let line = if lends { format!("{line} --by Ann") } else { line };
            for (table, secret) in [(&mut one, "Lurker"), (&mut other, "Stalker")] {
                table.session.run(&line).ok();
                if aside {
                    table.session.run(&doings[index % doings.len()].replace('?', secret)).ok();
                }
            }
            prop_assert_eq!(one.play(name, play.clone()), other.play(name, play.clone()), "{}", play);
            prop_assert_eq!(one.bytes(), other.bytes(), "{}, {}", line, play);
        }
    }
}
