//! Markdown, with Homebrewery's additions, as the lines of a stat block.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::text::{one_line, pattern, plain};

/// A line with no markup left, and what its markup said of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub text: String,
    pub mark: Mark,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    Plain,
    /// Of this depth; 1 is the outermost.
    Heading(u8),
    /// The line opens with these words in bold.
    Bold(String),
    /// The frame or the quotation around the lines above it ends here.
    End,
}

impl Line {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), mark: Mark::Plain }
    }
}

/// Text from a PDF is no Markdown: a line of it that starts with `+` is half of a sum.
pub fn is_markdown(text: &str) -> bool {
    pattern!(r"(?m)\*\*\S|__[^_\s]|^[ >]*#{1,6} |^ *\{\{|\| *:?---|</(?:strong|b|p|td|h[1-6])>").is_match(text)
}

/// Stands where a frame closed. It is a private-use character, so no text holds it by chance.
const FRAME_END: &str = "\u{e000}";

pub fn lines(text: &str) -> Vec<Line> {
    let mut reader = Reader::default();
    let text = without_extensions(text);
    for event in Parser::new_ext(&text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        reader.take(event);
    }
    reader.end_line();
    reader.lines
}

/// Rewrites what Homebrewery, GM Binder and Obsidian add to Markdown, and HTML's own headings and bold type.
fn without_extensions(text: &str) -> String {
    let text = pattern!(r"(?s)\A\s*---\n[a-zA-Z_-]+:.*?\n---\n|```(?:metadata|css)\n.*?```").replace_all(text, "");
    let text = pattern!(r"(?is)<style\b.*?</style>|<script\b.*?</script>|<!--.*?-->").replace_all(&text, "");
    let text = pattern!(r"\{\{[^\s{}]* ([^{}\n]*)\}\}").replace_all(&text, "$1");
    let text = pattern!(r"(?m)^[ >]*(?:\{\{[^{}\n]*(?:\}\})?|\\(?:column|page)\S*|:+|\[![a-z-]+\][+-]?) *$")
        .replace_all(&text, "");
    let text = pattern!(r"(?m)\}\} *$").replace_all(&text, format!("\n\n{FRAME_END}\n"));
    let text = pattern!(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]").replace_all(&text, "$1");
    // A rule under a line would make a heading of it, and a wrapped sum a list.
    let text = pattern!(r"(?m)^([ >]*)-{3,} *$").replace_all(&text, "${1}___");
    let text = pattern!(r"(?m)^([ >]*)([+-] [0-9]+\))").replace_all(&text, r"$1\$2");
    // Indented lines are never code in a stat block.
    pattern!(r"(?m)^[ \t]+").replace_all(&text, "").replace("::", " ")
}

#[derive(Default)]
struct Reader {
    lines: Vec<Line>,
    text: String,
    heading: Option<u8>,
    /// How deep in bold type it is, and whether that began the line.
    bold: (u32, bool),
    opening: Option<String>,
    /// How deep in pictures and struck-out words it is.
    unread: u32,
    html: String,
    in_row: bool,
}

impl Reader {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(Tag::Image { .. } | Tag::Strikethrough) => self.unread += 1,
            Event::End(TagEnd::Image | TagEnd::Strikethrough) => self.unread = self.unread.saturating_sub(1),
            Event::Text(text) | Event::Code(text) if self.unread == 0 => self.words(&text),
            Event::Start(Tag::Strong) => self.open_bold(),
            Event::End(TagEnd::Strong) => self.close_bold(),
            Event::Start(Tag::Heading { level, .. }) => {
                self.end_line();
                self.heading = Some(level as u8);
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => self.in_row = true,
            Event::End(TagEnd::TableCell) => self.text.push(' '),
            Event::Html(html) => self.html.push_str(&html),
            Event::InlineHtml(html) => self.markup(&html),
            Event::End(TagEnd::HtmlBlock) => {
                let html = std::mem::take(&mut self.html);
                self.markup(&html);
                self.end_line();
            }
            Event::End(TagEnd::BlockQuote(_)) => self.end_frame(),
            Event::SoftBreak
            | Event::HardBreak
            | Event::Start(Tag::List(_))
            | Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::Item
                | TagEnd::CodeBlock
                | TagEnd::TableHead
                | TagEnd::TableRow,
            ) => self.end_line(),
            _ => {}
        }
    }

    fn words(&mut self, text: &str) {
        for (index, part) in text.split('\n').enumerate() {
            if index > 0 {
                self.end_line();
            }
            if part.trim() == FRAME_END { self.end_frame() } else { self.text.push_str(part) }
        }
    }

    /// HTML: the tags that shape a stat block count, and the others fall away.
    fn markup(&mut self, html: &str) {
        let mut from = 0;
        for tag in pattern!(r"<(/?)([a-zA-Z][a-zA-Z0-9]*)[^<>]*>").captures_iter(html) {
            let between = &html[from..tag.get_match().start()];
            if self.in_row {
                self.text.push_str(&between.replace('\n', " "))
            } else {
                self.words(between)
            }
            from = tag.get_match().end();
            match (&tag[1], tag[2].to_ascii_lowercase().as_str()) {
                ("", "b" | "strong") => self.open_bold(),
                (_, "b" | "strong") => self.close_bold(),
                ("", "tr") => self.in_row = true,
                (_, "td" | "th") => self.text.push(' '),
                (_, "br" | "p" | "div") if self.in_row => self.text.push(' '),
                (closing, name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6")) => {
                    self.end_line();
                    self.heading = name[1..].parse().ok().filter(|_| closing.is_empty());
                }
                (_, "br" | "p" | "div" | "li" | "tr" | "hr") => self.end_line(),
                _ => {}
            }
        }
        self.words(&html[from..]);
    }

    fn open_bold(&mut self) {
        if self.bold.0 == 0 {
            self.bold.1 = !self.in_row && self.opening.is_none() && !self.text.contains(char::is_alphanumeric);
        }
        self.bold.0 += 1;
    }

    fn close_bold(&mut self) {
        self.bold.0 = self.bold.0.saturating_sub(1);
        if self.bold.0 == 0 && std::mem::take(&mut self.bold.1) {
            self.opening = Some(bare(&self.text));
        }
    }

    fn end_line(&mut self) {
        let text = bare(&std::mem::take(&mut self.text));
        let mark = match (self.heading.take(), self.opening.take()) {
            (Some(depth), _) => Mark::Heading(depth),
            (None, Some(words)) if text.starts_with(&words) => Mark::Bold(words),
            _ => Mark::Plain,
        };
        (self.bold.1, self.in_row) = (false, false);
        if text.contains(char::is_alphanumeric) {
            self.lines.push(Line { text, mark });
        }
    }

    fn end_frame(&mut self) {
        self.end_line();
        self.lines.push(Line { text: String::new(), mark: Mark::End });
    }
}

fn bare(text: &str) -> String {
    one_line(&plain(text).replace('|', " ")).trim_start_matches(['•', ' ']).trim_end_matches('\\').to_owned()
}
