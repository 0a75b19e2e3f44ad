//! The log as Markdown.

use std::path::Path;

use crate::{
    rules::journal::{Audience, Event, Journal},
    session::{Refusal, Reply, Session, log_since, save::write_atomically},
    units::{printable, printable_line},
    view::words,
};

pub fn export(session: &Session, file: &Path, audience: Audience) -> Result<Reply, Refusal> {
    write_atomically(&session.files.locate(file), &log_markdown(session, audience))?;
    let whose = if audience == Audience::Gm { "the game master's" } else { "the players'" };
    Ok(Reply::of([format!("Wrote {whose} log to {}", file.display())]))
}

/// The log that is held in memory, and the summary, as this audience saw them.
pub fn log_markdown(session: &Session, audience: Audience) -> String {
    let viewer = session.viewer_for(audience);
    // A title may give away what lies in wait.
    let title = Some(session.title()).filter(|title| viewer.is_gm() && !title.is_empty()).unwrap_or("Combat log");
    let mut page = format!("# {}\n", escape(title));
    let mut in_list = false;
    for item in log_since(viewer, 0) {
        let event = session.of_arena::<Journal>().get(item.number).map(|entry| &entry.event);
        let hit = if let Some(Event::Hit(hit)) = event { words::HitWords::new(viewer, hit) } else { None };
        // The panel's headline leans on colour to part names from numbers.
        let headline = escape(&hit.as_ref().map_or_else(|| item.headline.to_string(), words::HitWords::title));
        if matches!(event, Some(Event::Turn { .. } | Event::Started)) {
            page += &format!("\n## {headline}\n");
            in_list = false;
            continue;
        }
        let gap = if std::mem::replace(&mut in_list, true) { "" } else { "\n" };
        page += &format!("{gap}- {}{headline}\n", item.time.map(|time| format!("*{time}* ")).unwrap_or_default());
        for (label, text) in &item.steps {
            page +=
                &format!("  - {}\n", escape(&if label.is_empty() { text.clone() } else { format!("{label}: {text}") }));
        }
        page.extend(
            hit.and_then(|hit| hit.ending()).map(|ending| format!("  - **{}**\n", escape(&ending.to_string()))),
        );
    }
    page += "\n## Summary\n\n";
    // Indented, the table keeps its columns and none of it is markup.
    page.extend(words::summary(viewer).iter().map(|line| format!("    {}\n", printable(&line.to_string()))));
    page
}

/// Text that stays text: no markup, HTML or link comes of it, and it starts no list.
fn escape(text: &str) -> String {
    let text = printable_line(text.trim());
    let number = text.find(|c: char| !c.is_ascii_digit()).unwrap_or_default();
    let mut escaped = String::new();
    for (at, c) in text.char_indices() {
        let starts_a_block = at == number && "-+=.)".contains(c);
        let starts_a_link = text[at..].starts_with("://") || (c == '.' && text[..at].ends_with("www"));
        if starts_a_block || starts_a_link || "\\`*_[]<>#|~&$@".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::console::tests::played;

    #[test]
    fn a_death_is_in_both_logs_unless_it_is_a_secret() {
        let session = played("new Orc max_hp=5\nnew Lurker max_hp=5 hidden=true\ndamage Orc,Lurker 9");
        let deaths = |audience| log_markdown(&session, audience).matches("is defeated!**").count();
        assert_eq!([Audience::Gm, Audience::Players].map(deaths), [2, 1]);
    }

    #[test]
    fn the_players_log_holds_no_secret_and_no_name_is_markup() {
        let session = played(
            "new <b>*Ann* kind=player max_hp=20\nnew Lurker max_hp=77 weapon=scimitar hidden=true\nstart\nadd --all
            dice 15 10\nrollforinitiative\ndamage <b> 4 --by Lurker\ndamage Lurker 6",
        );
        let (gm, players) = (log_markdown(&session, Audience::Gm), log_markdown(&session, Audience::Players));
        for page in [&gm, &players] {
            assert!(
                page.contains("\n## Round 1 · \\<b\\>\\*Ann\\*'s turn\n\n- ") && page.contains("20 → 16"),
                "{page}"
            );
        }
        for secret in ["Lurker", "Scimitar", "71"] {
            assert!(gm.contains(secret) && !players.contains(secret), "{secret} in\n{players}");
        }
        assert_eq!(escape("1. [a](http://b) - c"), "1\\. \\[a\\](http\\://b) - c");
    }
}
