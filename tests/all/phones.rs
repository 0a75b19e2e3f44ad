//! `skirmish run --serve`, over HTTP on loopback.

use std::{
    io::{BufRead, BufReader, Lines, Read, Write},
    net::TcpStream,
    process::{Child, ChildStdout},
    time::Duration,
};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const FIGHT: &str = r#"(start: true, creatures: [
    (name: "Ann", kind: player, max_hp: 30, weapon: longsword, initiative: 20),
    (name: "Orc", max_hp: 77, x: 30, initiative: 10),
])"#;
const PHONE: &str = "phone=0123456789abcdef";

struct Served {
    program: Child,
    out: Lines<BufReader<ChildStdout>>,
    /// The players' and the view-only one.
    links: [String; 2],
}

fn agent() -> ureq::Agent {
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false);
    config.timeout_global(Some(Duration::from_secs(60))).build().into()
}

fn status(url: &str) -> u16 {
    agent().get(url).call().unwrap().status().as_u16()
}

fn post(link: &str, body: &str) -> (u16, String) {
    let request = agent().post(format!("{link}requests?{PHONE}")).content_type("application/json");
    let mut response = request.send(body).unwrap();
    (response.status().as_u16(), response.body_mut().read_to_string().unwrap())
}

/// Each state that a page is sent.
fn pages(link: &str) -> impl Iterator<Item = Value> + use<> {
    let body = agent().get(format!("{link}events?{PHONE}")).call().unwrap().into_body().into_reader();
    let data = BufReader::new(body).lines().filter_map(|line| Some(line.unwrap().strip_prefix("data: ")?.to_owned()));
    data.map(|text| serde_json::from_str::<Value>(&text).unwrap()).filter(Value::is_object)
}

impl Served {
    fn start(sandbox: &Sandbox) -> Self {
        let mut program =
            sandbox.command(&["run", "fight.ron", "--save", "fight.ron", "--serve", "0"]).spawn().unwrap();
        let mut err = BufReader::new(program.stderr.as_mut().unwrap()).lines();
        let links = [(); 2].map(|()| err.next().unwrap().unwrap().rsplit(' ').next().unwrap().to_owned());
        Self { out: BufReader::new(program.stdout.take().unwrap()).lines(), program, links }
    }

    /// With Ann on a phone, in her turn.
    fn seated(sandbox: &Sandbox) -> Self {
        sandbox.write("start.ron", FIGHT);
        assert_eq!(sandbox.run(&["run", "start.ron", "--save", "fight.ron"], "rollforinitiative").status, 0);
        let mut served = Self::start(sandbox);
        assert_eq!(served.send(1, json!({"join": {"character": "Ann", "player": "Sam"}})), r#""held""#);
        served.tell("phones allow", "Ann (Sam) has joined");
        served
    }

    /// Types a line, and reads on to the one that holds `awaited`.
    fn tell(&mut self, line: &str, awaited: &str) -> String {
        writeln!(self.program.stdin.as_mut().unwrap(), "{line}").unwrap();
        self.out.by_ref().map(Result::unwrap).find(|printed| printed.contains(awaited)).unwrap()
    }

    fn get(&mut self, path: &str) -> String {
        self.tell(&format!("view gm\nget {path}"), "View: gm");
        self.out.next().unwrap().unwrap()
    }

    fn send(&self, serial: u64, wish: Value) -> String {
        post(&self.links[0], &json!({"serial": serial, "wish": wish}).to_string()).1
    }

    fn socket(&self) -> &str {
        self.links[0].split('/').nth(2).unwrap()
    }

    /// Asks for the events, and reads none.
    fn stalled_phone(&self) -> TcpStream {
        let (mut stream, secret) =
            (TcpStream::connect(self.socket()).unwrap(), self.links[1].split('/').nth(3).unwrap());
        write!(stream, "GET /{secret}/events HTTP/1.1\r\nHost: table\r\n\r\n").ok();
        stream
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        self.program.kill().ok();
        self.program.wait().ok();
    }
}

#[test]
fn nothing_is_served_without_a_secret_that_still_holds() {
    let sandbox = Sandbox::new();
    let mut served = Served::seated(&sandbox);
    let [players, watchers] = served.links.clone();
    assert!(players.starts_with("http://127.0.0.1:"));
    for path in ["", "page.css", "events", "guess/", "guess/events", "guess/main.js"] {
        assert_eq!(status(&format!("http://{}/{path}", served.socket())), 404, "{path}");
    }
    assert_eq!([status(&players), status(&watchers)], [200, 200]);
    assert_eq!(post(&watchers, r#"{"serial": 2, "wish": {"play": "end_turn"}}"#).0, 403);
    let mut open = pages(&players);
    assert_eq!(open.next().unwrap()["own"]["seat"], "Ann");
    let new = served.tell("phones revoke", "Players: ");
    assert_eq!([status(&players), status(&watchers), status(&new["Players: ".len()..])], [404, 404, 200]);
    assert_eq!(open.next(), None);
}

#[test]
fn a_request_applies_once_even_across_a_kill() {
    let sandbox = Sandbox::new();
    let mut served = Served::seated(&sandbox);
    let walk = || json!({"play": {"walk": [10, 0]}});
    assert_eq!(served.send(2, walk()), r#""done""#);
    served.tell("move Ann 0 0\nview gm", "View: gm");
    assert_eq!(served.send(2, walk()), r#""done""#);
    assert_eq!(served.get("Ann.x"), "0");
    let links = served.links.clone();
    drop(served);

    let mut served = Served::start(&sandbox);
    assert_eq!(served.links, links);
    assert_eq!(served.send(2, walk()), r#""repeated""#);
    assert_eq!([served.get("Ann.x"), served.get("Ann.used.movement")], ["0", "10"]);
    assert_eq!(served.send(3, json!({"play": "end_turn"})), r#""done""#);
    assert_eq!(pages(&links[1]).next().unwrap()["scene"]["turn"], "Orc");
}

#[test]
fn what_is_no_request_is_refused() {
    let sandbox = Sandbox::new();
    let served = Served::seated(&sandbox);
    let before = sandbox.read("fight.ron");
    for (body, code) in [
        ("damage Orc 77".to_owned(), 400),
        (r#"{"serial": 2, "wish": "damage Orc 77"}"#.into(), 422),
        (r#"{"serial": 2, "wish": {"play": {"act": {"action": "longsword", "force": true}}}}"#.into(), 422),
        (json!({"serial": 2, "wish": {"join": {"character": "Ann", "player": "x".repeat(5000)}}}).to_string(), 413),
    ] {
        assert_eq!(post(&served.links[0], &body).0, code, "{body}");
    }
    assert_eq!(sandbox.read("fight.ron"), before);
}

#[test]
fn a_secret_change_sends_nothing_and_stalled_phones_hold_nobody_up() {
    let sandbox = Sandbox::new();
    let mut served = Served::seated(&sandbox);
    let mut stalled: Vec<_> = (0..100).map(|_| served.stalled_phone()).collect();
    let mut page = pages(&served.links[0]);
    page.next();
    served.tell("set Orc.notes coward\nset Orc.ac 19\ndamage Ann 4\nview gm", "View: gm");
    assert_eq!(page.next().unwrap()["scene"]["rows"][0]["seen"]["health"], "26 / 30");

    stalled.extend((0..40).map(|_| served.stalled_phone()));
    let last = stalled.last_mut().unwrap();
    assert_eq!(last.read(&mut [0]).unwrap_or(0), 0, "one address has at most 128 connections");
    served.tell("damage Ann 4\nview gm", "View: gm");
    assert_eq!(page.next().unwrap()["scene"]["rows"][0]["seen"]["health"], "22 / 30");
}

#[test]
fn serving_ends_with_the_input_and_needs_an_invitation() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run(&["run", "--serve"], "phones hold");
    assert_eq!((ran.status, ran.out.as_str()), (0, "Requests wait for 'phones allow'.\n"));
    assert!(ran.err.starts_with("Players: http://127.0.0.1:"), "{}", ran.err);
    assert!(sandbox.run(&["run"], "phones").err.contains("Nobody is invited"));
    assert_eq!(sandbox.run(&["run", "--serve", "nowhere"], "").status, 2);
}
