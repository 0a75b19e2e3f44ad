//! Keeps `docs/fields.md` current.

use std::fmt::Write;

use super::Fields;

fn reference() -> String {
    let mut page = String::from(
        "# Fields\n\nThis page is generated from the program's table of fields.\n\n\
         A creature's path is `NAME.FIELD`; `set` and `--vary` also take `@GROUP.FIELD`. `set` writes the base value, and `get`\n\
         prints it with effects applied. A word in capitals stands for a key of your choice. Ratios are written `0.3` or `30%`,\n\
         durations `3s`, lists with commas, and an absent value `none`.\n",
    );
    for area in Fields::default().0.chunk_by(|a, b| a.area == b.area) {
        write!(page, "\n## {}\n\n| Field | Value | Meaning |\n| --- | --- | --- |\n", area[0].area).unwrap();
        for field in area {
            let access = if field.is_writable() { "" } else { " (read only)" };
            writeln!(page, "| `{}` | {} | {}{access} |", field.pattern, field.form.describe(), field.help).unwrap();
        }
    }
    page
}

#[test]
fn the_field_reference_is_current() {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join("fields.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, reference()).unwrap();
    }
    let page = crate::data::load::read_text(&path).unwrap();
    assert!(page == reference(), "docs/fields.md is out of date: run UPDATE_DOCS=1 cargo test");
}
