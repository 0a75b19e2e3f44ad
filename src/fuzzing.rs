//! The entry points of the harness in `fuzz/`. Each must return, whatever its input.

use std::{fmt::Display, fs, str::FromStr};

use crate::{
    console::{complete, junit, run_scenes_in},
    data::{
        import,
        load::decode,
        picture::vtt,
        schema::{DamageDice, Expr, Priorities, Whom},
    },
    dice::{Dice, Roller},
    session::Session,
};

/// Both ways of rolling dice must agree.
fn dice(input: &[u8]) {
    if let Ok(dice) = String::from_utf8_lossy(input).parse::<Dice>() {
        assert_eq!(dice.to_string().parse().as_ref(), Ok(&dice));
        assert_eq!(Roller::seeded(1).total(&dice, true), Roller::seeded(1).throw(&dice, true).total);
    }
}

/// A test, an amount, a pick or a priority list that parses must survive being written.
pub fn expression(input: &[u8]) {
    fn survives<T: FromStr + Display>(text: &str) {
        if let Ok(written) = text.parse::<T>().map(|read| read.to_string()) {
            assert!(written.parse::<T>().is_ok(), "{written}");
        }
    }
    let text = String::from_utf8_lossy(input);
    survives::<Expr>(&text);
    survives::<DamageDice>(&text);
    survives::<Whom>(&text);
    survives::<Priorities>(&text);
    dice(input);
}

/// The bytes are read as a Universal VTT map.
pub fn map(input: &[u8]) {
    vtt::read(input).ok();
}

/// Lines are completed and run on a board with a fight under way.
pub fn command(input: &[u8]) {
    const BOARD: &str = "new Ann kind=player max_hp=30 weapon=longsword group=g\nnew Bob max_hp=20 group=g\n\
        start\nadd --all\nadd wolf --count 2\nrollforinitiative";
    let text = String::from_utf8_lossy(input);
    in_a_folder(&text, |folder| {
        let mut session = Session::seeded(1);
        session.files.folder = Some(folder.into());
        for line in BOARD.lines() {
            assert!(session.run(line).is_ok());
        }
        for line in text.lines() {
            assert!(line.is_char_boundary(complete(&session, line).start));
            let revision = session.revision();
            assert!(session.run(line).is_ok() || session.revision() == revision);
        }
    });
}

/// The bytes are run as a scene file.
pub fn scene(input: &[u8]) {
    in_a_folder(&decode(input).unwrap_or_default(), |folder| {
        assert!(fs::write(folder.join("a.scene"), input).is_ok());
        junit(&run_scenes_in(&[folder.into()], &Session::seeded, &mut |_| {}));
    });
}

/// The bytes are imported, in whatever format they seem to be.
pub fn stat_block(input: &[u8]) {
    if let Ok(text) = decode(input) {
        import::read_pasted(&text, "dropped").ok();
    }
}

/// A file that opens is played on, undone and saved, and that save must open too.
pub fn save(input: &[u8]) {
    in_a_folder(&decode(input).unwrap_or_default(), |folder| {
        let file = folder.join("a.ron");
        assert!(fs::write(&file, input).is_ok());
        let Ok(mut session) = Session::open(&file) else { return };
        for line in ["scoreboard", "log", "nextturn", "damage Ann 3", "auto 2s", "summary", "undo 2", "undo", "redo"] {
            session.run(line).ok();
        }
        assert!(fs::write(&file, session.save_text()).is_ok());
        assert_eq!(Session::open(&file).err(), None);
    });
}

/// Runs `work` in an empty folder, unless `text` could name a file outside it.
fn in_a_folder(text: &str, work: impl FnOnce(&std::path::Path)) {
    let is_harmless = |at: usize| at == 0 || text[..at].ends_with(|c: char| c == '\n' || c.is_ascii_digit());
    let escapes = text.contains("..") || text.contains('\\') || !text.match_indices('/').all(|(at, _)| is_harmless(at));
    if !escapes && let Ok(folder) = tempfile::tempdir() {
        work(folder.path());
    }
}
