//! What must hold on any ground, and maps as files.

use std::{fs, io::Cursor, path::Path};

use base64::{Engine, prelude::BASE64_STANDARD};
use proptest::prelude::*;
use skirmish::Session;

fn run(session: &mut Session, line: &str) -> String {
    session.run(line).unwrap_or_else(|refusal| panic!("{line}: {refusal}")).to_string()
}

fn board(distance: &str, walls: &[[i32; 4]]) -> Session {
    let mut session = Session::seeded(1);
    run(&mut session, &format!("set rules.distance {distance}"));
    for (number, [x1, y1, x2, y2]) in walls.iter().enumerate().filter(|(_, ends)| ends[..2] != ends[2..]) {
        let [x1, y1, x2, y2] = [x1, y1, x2, y2].map(|halves| f64::from(*halves) * 2.5 + 0.3);
        run(&mut session, &format!("wall w{number} {x1} {y1} {x2} {y2}"));
    }
    session
}

fn walls() -> impl Strategy<Value = Vec<[i32; 4]>> {
    prop::collection::vec(prop::array::uniform4(-14..14), 0..7)
}

fn square() -> impl Strategy<Value = (i32, i32)> {
    (-7..7, -7..7).prop_map(|(x, y)| (5 * x, 5 * y))
}

fn distance_rule() -> impl Strategy<Value = &'static str> {
    prop::sample::select(&["straight", "grid", "alternating"][..])
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(40))]

    #[test]
    fn no_path_leaves_a_closed_pen(rule in distance_rule(), walls in walls(), [east, north, west, south] in prop::array::uniform4(6..30), goal in square()) {
        let mut session = board(rule, &walls);
        let corners = [(east, 0), (0, north), (-west, 0), (0, -south)].map(|(x, y)| (f64::from(x) + 0.21, f64::from(y) + 0.13));
        let sides = || (0..4).map(|side| (corners[side], corners[(side + 1) % 4]));
        for (side, (from, to)) in sides().enumerate() {
            run(&mut session, &format!("wall pen{side} {} {} {} {}", from.0, from.1, to.0, to.1));
        }
        run(&mut session, "new Ann max_hp=5");
        let is_inside = sides().all(|(from, to)| (to.0 - from.0) * (f64::from(goal.1) - from.1) > (to.1 - from.1) * (f64::from(goal.0) - from.0));
        let has_walked = session.run(&format!("walk Ann {} {}", goal.0, goal.1)).is_ok();
        prop_assert!(is_inside || !has_walked);
    }

    #[test]
    fn sight_is_mutual(rule in distance_rule(), walls in walls(), one in square(), other in square(), fog in square(), size in prop::sample::select(&["medium", "huge"][..])) {
        let mut session = board(rule, &walls);
        run(&mut session, &format!("zone mist --sphere {} {} 8 --obscured", fog.0, fog.1));
        run(&mut session, &format!("new Ann x={} y={}", one.0, one.1));
        run(&mut session, &format!("new Orc size={size} x={} y={}", other.0, other.1));
        let [there, back] = ["measure Ann Orc", "measure Orc Ann"].map(|line| run(&mut session, line).contains("Sight: yes"));
        prop_assert_eq!(there, back);
    }

    #[test]
    fn what_is_behind_a_wall_never_changes_the_players_output(walls in walls(), lurkers in prop::collection::vec((square(), 1..50), 1..4)) {
        let told = |lurkers: &[((i32, i32), i32)]| {
            let mut session = board("grid", &walls);
            for line in ["wall curtain 42.5 -500 42.5 500", "set rules.fog true", "new Ann kind=player max_hp=20 initiative=20", "new Rat max_hp=4 x=5 initiative=15"] {
                run(&mut session, line);
            }
            for (number, ((x, y), hp)) in lurkers.iter().enumerate() {
                run(&mut session, &format!("new Lurker{number} max_hp={hp} initiative=3 x={} y={y}", x + 90));
            }
            ["start", "add --all", "rollforinitiative", "damage Rat 1", "view players"].iter().for_each(|line| drop(run(&mut session, line)));
            ["status", "scoreboard", "log", "nextturn"].map(|line| run(&mut session, line))
        };
        prop_assert_eq!(told(&lurkers), told(&[]));
    }
}

fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    assert!(image::RgbImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).is_ok());
    bytes.into_inner()
}

fn write(folder: &Path, name: &str, contents: impl AsRef<[u8]>) -> String {
    assert!(fs::write(folder.join(name), contents).is_ok());
    folder.join(name).display().to_string()
}

/// Four squares by two, from 2,1: a wall with a door in its upper half, and a window further east.
fn vtt(image: &str) -> String {
    format!(
        r#"{{"resolution": {{"map_origin": {{"x": 2, "y": 1}}, "map_size": {{"x": 4, "y": 2}}, "pixels_per_grid": 10}},
        "line_of_sight": [[{{"x": 3, "y": 2}}, {{"x": 3, "y": 3}}]],
        "portals": [{{"bounds": [{{"x": 3, "y": 1}}, {{"x": 3, "y": 2}}], "closed": true}},
                    {{"bounds": [{{"x": 5, "y": 1}}, {{"x": 5, "y": 3}}], "closed": false}}], "image": "{image}"}}"#
    )
}

#[test]
fn a_universal_vtt_file_brings_its_walls_even_with_a_damaged_image() {
    let folder = tempfile::tempdir().unwrap();
    for (image, is_whole) in [(BASE64_STANDARD.encode(png(40, 20)), true), ("AAAA".into(), false)] {
        let mut session = board("grid", &[]);
        let reply = run(&mut session, &format!("map {}", write(folder.path(), "hut.dd2vtt", vtt(&image))));
        assert!(reply.contains("4 by 2 squares. Wall segments: 1. Doors: 1. Windows: 1."), "{reply}");
        assert_eq!(reply.contains("no picture"), !is_whole);
        ["new Ann", "new Orc x=5", "new Imp x=15"].iter().for_each(|line| drop(run(&mut session, line)));
        assert!(run(&mut session, "measure Ann Orc").contains("Sight: no"));
        assert!(run(&mut session, "measure Orc Imp").contains("Cover: total\nSight: yes"));
        run(&mut session, "door map_door_1 open");
        assert!(run(&mut session, "measure Ann Orc").contains("Sight: yes"));
        run(&mut session, "map --remove");
        assert!(run(&mut session, "measure Orc Imp").contains("Cover: none"));
    }
}

#[test]
fn a_save_carries_its_pictures_and_a_lost_one_costs_only_itself() {
    let folder = tempfile::tempdir().unwrap();
    let (image, save) = (write(folder.path(), "hall.png", png(140, 140)), folder.path().join("save.ron"));
    let encounter = write(
        folder.path(),
        "hall.ron",
        r#"(map: (image: "hall.png"), creatures: [(name: "Ann", picture: "hall.png")])"#,
    );
    let mut session = Session::seeded(1);
    assert!(!run(&mut session, &format!("load {encounter}")).contains("missing"));
    run(&mut session, &format!("save {}", save.display()));
    fs::remove_file(image).unwrap();
    assert!(!run(&mut Session::seeded(1), &format!("load {}", save.display())).contains("missing"));
    let reply = run(&mut Session::seeded(1), &format!("load {encounter}"));
    assert!(reply.contains("the map hall.png is missing") && reply.contains("of Ann is missing"), "{reply}");
}

#[test]
fn a_bad_map_is_refused_with_its_cause() {
    let folder = tempfile::tempdir().unwrap();
    let cut = png(300, 300)[..80].to_vec();
    for (contents, cause) in [(png(16_385, 1), "16,384"), (cut, "damaged"), (b"{}".to_vec(), "resolution")] {
        let refusal =
            Session::seeded(1).run(&format!("map {}", write(folder.path(), "bad.png", contents))).unwrap_err();
        assert!(refusal.to_string().contains(cause), "{refusal}");
    }
}
