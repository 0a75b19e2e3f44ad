//! Foundry's descriptions: HTML, with commands in double brackets that it fills in when it shows them.

use regex::Captures;

use crate::data::import::text::{group, pattern, plain};

/// `answer` gets a command and its words, as in `[[/damage 2d6 fire]]`.
pub fn plain_text(html: &str, mut answer: impl FnMut(&str, &[&str]) -> Option<String>) -> String {
    // Where there is a secret section, it holds the rules, and the rest is what the players are told.
    let secret = pattern!(r#"(?s)<section[^<>]*class="secret"[^<>]*>(.*?)</section>"#);
    let rules: String = secret.captures_iter(html).map(|found| group(&found, 1)).collect();
    let html = if rules.is_empty() { html } else { &rules }.replace('\n', " ").replace("&amp;", "&");
    let text = pattern!(r"\[\[([^\[\]]*)\]\](?:\{([^{}]*)\})?").replace_all(&html, |found: &Captures| {
        let words: Vec<_> = group(found, 1).split_whitespace().collect();
        match (group(found, 2), words.split_first()) {
            ("", Some((command, words))) => answer(command, words).unwrap_or_else(|| "?".into()),
            (label, _) => label.to_owned(),
        }
    });
    let text =
        pattern!(r"[@&]([A-Za-z]+)\[([^\[\]]*)\](?:\{([^{}]*)\})?").replace_all(&text, |found: &Captures| {
            match (group(found, 1).to_lowercase().as_str(), group(found, 3)) {
                ("reference", "") => {
                    let name = group(found, 2).split(' ').next().unwrap_or_default();
                    name.rsplit('=').next().unwrap_or_default().to_owned()
                }
                (_, label) => label.to_owned(),
            }
        });
    plain(&text)
}
