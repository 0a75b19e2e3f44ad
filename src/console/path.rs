//! Field paths: `wolf 2.hp`, `"St. Cuthbert".ac`, `@pack.block.chance`, `rules.preset`.

use super::{
    names,
    words::{self, find_bare, split_bare, unquote, words},
};
use crate::{
    session::{Path, Refusal, Session, fields::is_root},
    units::fold,
};

/// Fields that end in a name, which may hold spaces, and whose value holds none.
const KEYED: [&str; 6] = ["items", "flags", "knows", "skill", "resist", "reflect"];

/// Reads a path and resolves its creatures. The session checks the field.
pub fn parse_path(session: &Session, text: &str) -> Result<Path, Refusal> {
    let (owner, field) = split_bare(text.trim(), '.').ok_or_else(no_path)?;
    if owner.is_empty() || field.is_empty() {
        return Err(no_path());
    }
    if field.starts_with(char::is_whitespace) {
        return Err(Refusal::new("A name that holds a dot goes in quotes, as in \"St. Cuthbert\".hp."));
    }
    let root = fold(&unquote(owner));
    if is_root(&root) {
        Ok(Path::Arena(format!("{root}.{}", field_name(field))))
    } else if root == "effects" && session.names().find_exact(owner).is_none() {
        Err(Refusal::new(format!("An effect's numbers are under rules.effects.{}.", field_name(field))))
    } else {
        Ok(Path::Creatures(names::many(session, owner)?, field_name(field)))
    }
}

fn no_path() -> Refusal {
    Refusal::new("A path is NAME.FIELD, such as Ann.hp, or starts with rules., encounter. or actions.")
}

/// A field's path in lower case, with `_` for spaces.
pub fn field_name(text: &str) -> String {
    unquote(text).split('.').map(fold).collect::<Vec<_>>().join(".")
}

/// Splits `PATH VALUE`. The value is empty when there is none.
pub fn split_value(text: &str) -> (&str, &str) {
    let Some(dot) = find_bare(text, '.') else { return (text, "") };
    let field = &text[dot + 1..];
    let parts = words(field);
    let keyed = field.split_once('.').is_some_and(|(first, _)| KEYED.contains(&fold(first).as_str()));
    let mut first = 1;
    if keyed && parts.len() > 2 {
        first = parts.len() - 1;
        while first > 1 && (parts[first - 1].text.ends_with(',') || parts[first].text.starts_with([',', '%'])) {
            first -= 1;
        }
    }
    match parts.get(first) {
        Some(value) => (text[..dot + 1 + value.start].trim_end(), &field[value.start..]),
        None => (text, ""),
    }
}

/// Reads `PATH VALUE`, or gives `None` when the value is missing.
pub fn path_and_value(session: &Session, text: &str) -> Result<Option<(Path, String)>, Refusal> {
    let (path, value) = split_value(text);
    let path = parse_path(session, path)?;
    // One quoted name with a comma in it is a list of one.
    let is_one_name =
        path == Path::Arena("encounter.order".into()) && session.names().find_exact(&unquote(value)).is_some();
    let plain = if is_one_name { words::quote(&unquote(value)) } else { words::value(value) };
    Ok((!value.is_empty()).then_some((path, plain)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_value_starts_where_the_field_ends() {
        let cases = [
            ("wolf 2.hp 5", "wolf 2.hp", "5"),
            ("\"St. Cuthbert\".x 1.5", "\"St. Cuthbert\".x", "1.5"),
            ("Ann.notes Tall. Very tall.", "Ann.notes", "Tall. Very tall."),
            ("Ann.items.healing potion 3", "Ann.items.healing potion", "3"),
            ("Ann.resist.fire resistant, vulnerable", "Ann.resist.fire", "resistant, vulnerable"),
            ("Ann.hp", "Ann.hp", ""),
        ];
        for (text, path, value) in cases {
            assert_eq!(split_value(text), (path, value));
        }
    }
}
