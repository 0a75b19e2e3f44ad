//! The lines of a scene file.

pub struct Scene<'a> {
    pub title: &'a str,
    pub steps: Vec<Step<'a>>,
}

/// A command, and what is said below it of its output.
pub struct Step<'a> {
    pub line: usize,
    /// `None` when the checks have no command above them.
    pub command: Option<&'a str>,
    pub checks: Vec<(usize, Check<'a>)>,
}

#[derive(Clone, Copy)]
pub enum Check<'a> {
    Holds(&'a str),
    Lacks(&'a str),
    Refused(&'a str),
}

/// Commands above the first title are a scene too, so that none is ever passed over.
pub fn scenes(text: &str) -> Vec<Scene<'_>> {
    let mut scenes = Vec::new();
    for (line, text) in (1..).zip(text.lines().map(|text| text.trim_start_matches('\u{feff}').trim())) {
        if text.is_empty() || text.starts_with('#') {
            continue;
        }
        let title = text.strip_prefix("==");
        if title.is_some() || scenes.is_empty() {
            scenes.push(Scene { title: title.map_or("untitled", str::trim), steps: Vec::new() });
        }
        let Some(Scene { steps, .. }) = scenes.last_mut().filter(|_| title.is_none()) else { continue };
        match (check(text), steps.last_mut()) {
            (Some(check), Some(step)) => step.checks.push((line, check)),
            (Some(check), None) => steps.push(Step { line, command: None, checks: vec![(line, check)] }),
            (None, _) => steps.push(Step { line, command: Some(text), checks: Vec::new() }),
        }
    }
    scenes
}

fn check(text: &str) -> Option<Check<'_>> {
    let after = |mark| text.strip_prefix(mark).map(str::trim_start);
    after(">!").map(Check::Lacks).or(after(">").map(Check::Holds)).or(after("!").map(Check::Refused))
}

/// Where the first match of `text` at or after `from` ends. A number matches only whole.
pub fn find_whole(output: &str, text: &str, from: usize) -> Option<usize> {
    let is_digit = |c: char| c.is_ascii_digit();
    let continues = |neighbours: &mut dyn Iterator<Item = char>| match neighbours.next() {
        Some('.') => neighbours.next().is_some_and(is_digit),
        next => next.is_some_and(is_digit),
    };
    let mut from = from;
    loop {
        let start = from + output.get(from..)?.find(text)?;
        let end = start + text.len();
        let cut_before = text.starts_with(is_digit) && continues(&mut output[..start].chars().rev());
        let cut_after = text.ends_with(is_digit) && continues(&mut output[end..].chars());
        if !cut_before && !cut_after {
            return Some(end);
        }
        from = start + text.chars().next().map_or(1, char::len_utf8);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_matches_whole() {
        for (output, text) in [("→ 80", "→ 8"), ("122 → 8", "22 → 8"), ("0.5", "5"), ("8.5s", "8"), ("HP", "hp")]
        {
            assert_eq!(find_whole(output, text, 0), None, "{text} in {output}");
        }
        assert_eq!(find_whole("80, then 8.", "8", 0), Some(10));
        assert_eq!(find_whole("a b a", "a", 1), Some(5));
    }
}
