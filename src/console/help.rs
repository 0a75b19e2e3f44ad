//! `help`, and the command reference, both made from the table of commands.

use super::{command::Command, commands::AREAS, syntax::Opt};
use crate::{
    session::Reply,
    view::{Line, Tone},
};

const GRAMMAR: &[&str] = &[
    "NAMES is one name, a list with commas, or @GROUP. A unique prefix of a name is enough.",
    "Options follow the names. Tab completes. Type help COMMAND for its options and examples.",
];

pub fn help(topic: Option<&Command>) -> Reply {
    let Some(command) = topic else {
        let areas = AREAS.iter().map(|(area, commands)| {
            let names: Vec<_> = commands.iter().map(|command| command.name).collect();
            Line::from(format!("  {area:<10}{}", names.join(", ")))
        });
        let mut lines = vec![heading("Commands")];
        lines.extend(areas.chain(GRAMMAR.iter().copied().map(Line::from)));
        lines.push(heading("A first fight"));
        lines.extend(FIRST_FIGHT.iter().map(|line| Line::from(format!("  {line}"))));
        return Reply::of(lines);
    };
    let mut lines = vec![heading(command.usage), Line::from(command.summary)];
    let width = command.options.iter().map(|option| spelling(option).len()).max().unwrap_or_default();
    lines.extend(
        command.options.iter().map(|option| Line::from(format!("  {:<width$}  {}", spelling(option), option.help))),
    );
    lines.push(heading("Examples"));
    lines.extend(command.examples.iter().map(|example| Line::from(format!("  {example}"))));
    Reply::of(lines)
}

const FIRST_FIGHT: &[&str] = &[
    "new Ann kind=player max_hp=30 weapon=longsword",
    "start",
    "add Ann",
    "add wolf --count 2",
    "rollforinitiative",
    "damage wolf 2 5",
    "nextturn",
    "undo",
];

fn heading(text: &str) -> Line {
    Line::toned(Tone::Strong, text)
}

fn spelling(option: &Opt) -> String {
    format!("--{} {}", option.name, option.value).trim_end().into()
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;
    use crate::session::Session;

    fn reference() -> String {
        let mut page = String::from(
            "# Commands\n\nThis page is made from the program's table of commands, as `help` is. \
             `UPDATE_DOCS=1 cargo test` writes it again.\n[The console](console.md) has the grammar, and \
             [Fields](fields.md) the paths.\n",
        );
        for (area, commands) in AREAS {
            write!(page, "\n## {area}\n").unwrap();
            for command in *commands {
                let usage = command.usage.replace(" | ", "`, `");
                write!(page, "\n### {}\n\n`{usage}`\n\n{}\n", command.name, command.summary).unwrap();
                if !command.options.is_empty() {
                    page.push_str("\n| Option | Meaning |\n| --- | --- |\n");
                }
                for option in command.options {
                    writeln!(page, "| `{}` | {} |", spelling(option), option.help).unwrap();
                }
                if command.examples != [command.name] {
                    write!(page, "\n```text\n{}\n```\n", command.examples.join("\n")).unwrap();
                }
            }
        }
        page
    }

    #[test]
    fn the_command_reference_is_current() {
        let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join("commands.md");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(&path, reference()).unwrap();
        }
        let page = crate::data::load::read_text(&path).unwrap();
        assert!(page == reference(), "docs/commands.md is out of date: run UPDATE_DOCS=1 cargo test");
    }

    #[test]
    fn the_first_fight_runs() {
        let mut session = Session::seeded(1);
        for line in FIRST_FIGHT {
            session.run(line).unwrap();
        }
        assert_eq!(session.run("get wolf 2.hp").unwrap().to_string().trim(), "6");
    }
}
