//! The embedded fonts, and the search of the system's for any other script.

use std::{
    collections::BTreeSet,
    sync::{Arc, mpsc},
};

use bevy_egui::egui::{
    Context, FontData, FontDefinitions, FontFamily,
    epaint::text::{FontInsert, FontPriority, InsertFontFamily},
};
use skrifa::{FontRef, MetadataProvider};

/// The name of the semibold family.
pub const BOLD: &str = "bold";

const REGULAR: &[u8] = include_bytes!("../../assets/fonts/Inter-Regular.otf");
const SEMIBOLD: &[u8] = include_bytes!("../../assets/fonts/Inter-SemiBold.otf");
const MONO: &[u8] = include_bytes!("../../assets/fonts/DejaVuSansMono.ttf");
const SYMBOLS: &[u8] = include_bytes!("../../assets/fonts/DejaVuSans-Symbols.ttf");

fn families() -> [FontFamily; 3] {
    [FontFamily::Proportional, FontFamily::Name(BOLD.into()), FontFamily::Monospace]
}

pub fn embedded() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    // egui's own fonts stay as the last resort: they have the emoji.
    let last_resort = fonts.families.get(&FontFamily::Proportional).cloned().unwrap_or_default();
    for (name, data) in [("regular", REGULAR), ("semibold", SEMIBOLD), ("mono", MONO), ("symbols", SYMBOLS)] {
        fonts.font_data.insert(name.into(), Arc::new(FontData::from_static(data)));
    }
    let chains = [["regular", "symbols", "mono"], ["semibold", "symbols", "mono"], ["mono", "regular", "symbols"]];
    for (family, chain) in families().into_iter().zip(chains) {
        fonts.families.insert(family, chain.into_iter().map(String::from).chain(last_resort.clone()).collect());
    }
    fonts
}

fn has_outline(data: &[u8], index: u32, letter: char) -> bool {
    FontRef::from_index(data, index)
        .is_ok_and(|font| font.charmap().map(letter).is_some_and(|glyph| font.outline_glyphs().get(glyph).is_some()))
}

fn is_embedded(letter: char) -> bool {
    [REGULAR, MONO, SYMBOLS].iter().any(|data| has_outline(data, 0, letter))
}

/// Finds system fonts for letters that the embedded ones lack. No font is opened before one is needed.
#[derive(Default)]
pub struct Fallback {
    seen: BTreeSet<char>,
    search: Option<mpsc::Sender<char>>,
}

impl Fallback {
    /// Sees to it that `text` can be drawn, a moment from now.
    pub fn cover(&mut self, ctx: &Context, text: &str) {
        if text.is_ascii() {
            return;
        }
        for letter in text.chars() {
            if !letter.is_control() && self.seen.insert(letter) && !is_embedded(letter) {
                self.search.get_or_insert_with(|| start_search(ctx.clone())).send(letter).ok();
            }
        }
    }
}

fn start_search(ctx: Context) -> mpsc::Sender<char> {
    let (sender, letters) = mpsc::channel();
    std::thread::spawn(move || {
        let mut system = fontdb::Database::new();
        system.load_system_fonts();
        let mut faces: Vec<_> = system.faces().collect();
        faces.sort_by_key(|face| {
            let is_sans = face.post_script_name.contains("Sans");
            (face.style != fontdb::Style::Normal, face.weight.0.abs_diff(400), face.monospaced, !is_sans)
        });
        let mut added = Vec::new();
        for letter in letters {
            let has_it = |id| system.with_face_data(id, |data, index| has_outline(data, index, letter)) == Some(true);
            if added.iter().copied().any(has_it) {
                continue;
            }
            let Some(face) = faces.iter().find(|face| has_it(face.id)) else { continue };
            let read = |data: &[u8], index| FontData { index, ..FontData::from_owned(data.to_vec()) };
            let Some(data) = system.with_face_data(face.id, read) else { continue };
            let everywhere = families().map(|family| InsertFontFamily { family, priority: FontPriority::Lowest });
            ctx.add_font(FontInsert::new(&face.post_script_name, data, everywhere.into()));
            ctx.request_repaint();
            added.push(face.id);
        }
    });
    sender
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_programs_own_symbols_are_embedded() {
        for symbol in "→←↑↓━─−×·•…–—▶▸▾▴●○✕✓⚔⚠☠›°½éЖΩ⌘".chars() {
            assert!(is_embedded(symbol), "{symbol}");
        }
        assert!(!is_embedded('龍'));
    }
}
