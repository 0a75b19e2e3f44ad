//! A party from a spreadsheet: one character a row, under a header row.

use super::{
    block::StatBlock,
    character::read_classes,
    found::Imported,
    limits,
    text::{excerpt, flat, group, one_line, pattern},
};
use crate::{
    data::schema::{Ability, Kind, Resistance},
    units::Id,
};

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Name,
    Player,
    Hp,
    MaxHp,
    CurrentHp,
    TempHp,
    Ac,
    Level,
    Class,
    Speed,
    Senses,
    Initiative,
    Score(Ability),
    Save(Ability),
    Damage(Resistance),
    /// Known to be of no use to the rules.
    Note,
    Unknown,
}

impl Column {
    fn of(header: &str) -> Self {
        let header = flat(header).to_lowercase();
        let header = header.replace("(max)", "max").replace("(current)", "current");
        let key: String = super::text::without_brackets(&header).chars().filter(|c| c.is_alphanumeric()).collect();
        let key = key.replace("hitpoints", "hp").replace("hitpoint", "hp").replace("maximum", "max");
        if let Some(found) = pattern!("^(<ability>)(score|save|savingthrow)?$").captures(&key)
            && let Ok(ability) = group(&found, 1)[..3].parse()
        {
            return if group(&found, 2).starts_with("sav") { Self::Save(ability) } else { Self::Score(ability) };
        }
        match key.as_str() {
            "name" | "names" | "character" | "charactername" | "charname" | "char" | "pc" | "pcname" | "hero" => {
                Self::Name
            }
            "player" | "playername" | "playedby" => Self::Player,
            "hp" | "health" => Self::Hp,
            "maxhp" | "hpmax" | "totalhp" | "maxhealth" => Self::MaxHp,
            "currenthp" | "hpcurrent" | "curhp" | "currhp" | "hpnow" | "hpleft" => Self::CurrentHp,
            "temphp" | "temporaryhp" | "thp" => Self::TempHp,
            "ac" | "armorclass" | "armourclass" => Self::Ac,
            "level" | "lvl" | "lv" | "characterlevel" => Self::Level,
            "class" | "classlevel" | "classandlevel" => Self::Class,
            "senses" => Self::Senses,
            "speed" | "spd" | "movement" => Self::Speed,
            "initiative" | "init" | "initiativebonus" | "initbonus" | "initiativemodifier" | "initiativemod"
            | "initmod" => Self::Initiative,
            "resistances" | "resistance" | "resist" | "damageresistances" => Self::Damage(Resistance::Resistant),
            "immunities" | "immune" | "damageimmunities" | "conditionimmunities" => Self::Damage(Resistance::Immune),
            "vulnerabilities" | "vulnerable" | "damagevulnerabilities" => Self::Damage(Resistance::Vulnerable),
            "notes"
            | "note"
            | "race"
            | "species"
            | "background"
            | "alignment"
            | "subclass"
            | "languages"
            | "pp"
            | "passiveperception"
            | "passiveinsight"
            | "passiveinvestigation" => Self::Note,
            _ => Self::Unknown,
        }
    }
}

/// As many as a spreadsheet has columns.
const MAX_CELLS: usize = 16_384;

/// A row's number in the file, and its cells.
type Row = (u64, Vec<String>);

/// `None` if the text has no header row.
pub fn read(text: &str) -> Option<Result<Imported, String>> {
    let headed = |delimiter| {
        let (at, columns) =
            rows(text, delimiter).take(50).enumerate().find_map(|(at, (_, row))| Some((at, header(&row)?)))?;
        Some((columns.iter().filter(|column| **column != Column::Unknown).count(), delimiter, at, columns))
    };
    let (_, delimiter, at, columns) = b"|\t;,".iter().copied().filter_map(headed).max_by_key(|found| found.0)?;
    if let Err(cause) = limits::records(records(text, delimiter).count().saturating_sub(at + 1)) {
        return Some(Err(cause));
    }
    let mut rows = rows(text, delimiter).skip(at);
    let (_, headers) = rows.next()?;
    Some(read_rows(&headers, columns, rows))
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = csv::StringRecord> {
    let reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    reader.into_records().flatten().filter(|record| record.as_slice().contains(char::is_alphanumeric))
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let records = records(text, delimiter);
    let rows = records.map(|record| {
        (record.position().map_or(0, csv::Position::line), record.iter().take(MAX_CELLS).map(cell).collect())
    });
    rows.filter(|(_, cells): &Row| cells.iter().any(|cell| cell.contains(char::is_alphanumeric)))
}

/// Drops the padding, and the marks with which a spreadsheet keeps a cell as text.
fn cell(text: &str) -> String {
    let text = text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'));
    let quoted = text.strip_prefix('=').unwrap_or(text).strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    quoted.unwrap_or(text).to_owned()
}

fn header(row: &[String]) -> Option<Vec<Column>> {
    let mut columns: Vec<_> =
        row.iter().map(|cell| if cell.len() > 60 { Column::Unknown } else { Column::of(cell) }).collect();
    if !columns.contains(&Column::Name) {
        *columns.iter_mut().find(|column| **column == Column::Player)? = Column::Name;
    }
    columns.iter().any(|column| !matches!(column, Column::Name | Column::Unknown)).then_some(columns)
}

fn read_rows(
    headers: &[String],
    mut columns: Vec<Column>,
    rows: impl Iterator<Item = Row>,
) -> Result<Imported, String> {
    let plain_hp = if columns.contains(&Column::MaxHp) { Column::CurrentHp } else { Column::MaxHp };
    columns.iter_mut().filter(|column| **column == Column::Hp).for_each(|column| *column = plain_hp);
    if !columns.contains(&Column::MaxHp) {
        columns.iter_mut().filter(|column| **column == Column::CurrentHp).for_each(|column| *column = Column::MaxHp);
    }
    for (at, column) in columns.iter().enumerate() {
        let may_repeat = matches!(column, Column::Note | Column::Unknown | Column::Damage(_));
        if let Some(first) = columns[..at].iter().position(|other| !may_repeat && other == column) {
            let (first, second) = (excerpt(&headers[first]), excerpt(&headers[at]));
            return Err(format!("the columns '{first}' and '{second}' mean the same; rename or remove one"));
        }
    }
    let mut imported = Imported::default();
    for (line, cells) in rows.filter(|(_, cells)| cells != headers) {
        let name = columns.iter().zip(&cells).find(|(column, _)| **column == Column::Name).map_or("", |(_, name)| name);
        if pattern!("(?i)^(?:grand |party )?(?:totals?|sum|average|avg):?$").is_match(name) {
            imported.warnings.push(format!("line {line} was left out, since '{}' is no character", one_line(name)));
            continue;
        }
        let block = read_row(StatBlock::named(name), headers, &columns, &cells);
        imported.add(name, || format!("line {line}"), block.map_err(|reason| format!("line {line}: {reason}")));
    }
    if imported.creatures.is_empty() && imported.failed.is_empty() {
        return Err("it has a header row and no characters under it".into());
    }
    Ok(imported)
}

fn read_row(
    mut block: StatBlock,
    headers: &[String],
    columns: &[Column],
    cells: &[String],
) -> Result<StatBlock, String> {
    block.creature.kind = Kind::Player;
    if cells.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
        return Err("it has more cells than the header; put quotes around a cell that holds the separator".into());
    }
    let mut class = "";
    for ((header, column), cell) in headers.iter().zip(columns).zip(cells) {
        if matches!(flat(cell).to_lowercase().as_str(), "" | "-" | "--" | "n/a" | "na" | "#n/a" | "null") {
            continue;
        }
        let header = one_line(header);
        let whole = |cell: &str| {
            number(cell).ok_or_else(|| format!("its {header} is '{}', which is not a whole number", excerpt(cell)))
        };
        match *column {
            Column::Name => {}
            Column::Hp | Column::MaxHp | Column::CurrentHp if cell.contains('/') => {
                let (current, most) = cell.split_once('/').unwrap_or_default();
                (block.current_hp, block.creature.max_hp) = (Some(whole(current)?.into()), Some(whole(most)?.into()));
            }
            Column::Hp | Column::MaxHp => block.creature.max_hp = Some(whole(cell)?.into()),
            Column::CurrentHp => block.current_hp = Some(whole(cell)?.into()),
            Column::Ac => block.creature.ac = Some(whole(cell)?),
            Column::Class => class = cell,
            Column::Speed
                if pattern!(r"(?i)\((?:m|met(?:er|re)s)\)").is_match(&header)
                    && !cell.contains(char::is_alphabetic) =>
            {
                block.read_speed(&format!("{cell} m"))
            }
            Column::Speed => block.read_speed(&number(cell).map_or_else(|| cell.clone(), |feet| feet.to_string())),
            Column::Senses => block.read_senses(cell),
            Column::Damage(is) => block.damage_lines.push((is, cell.clone())),
            Column::Player | Column::Note => block.note(&Id::new(&header).title(), cell),
            Column::Unknown => block.not_understood(if header.is_empty() { "Cell" } else { &header }, cell),
            // A character can do without the rest.
            optional => match (optional, number(cell)) {
                (Column::TempHp, Some(0)) => {}
                (Column::TempHp, Some(hp @ 1..)) => drop(block.creature.set.insert("temp_hp".into(), hp.to_string())),
                (Column::Level, Some(level @ 1..=30)) => block.creature.level = Some(level.unsigned_abs()),
                (Column::Initiative, Some(bonus @ -20..=30)) => block.initiative = Some(bonus),
                (Column::Score(ability), Some(score @ 1..=30)) if !cell.starts_with('+') => {
                    block.scores[ability as usize] = Some(score);
                }
                (Column::Save(ability), Some(bonus @ -20..=30)) => drop(block.saves.insert(ability, bonus)),
                _ => block.not_understood(&header, cell),
            },
        }
    }
    read_classes(&mut block, class);
    Ok(block)
}

/// `15`, `+2`, `15.0`, `15,00`, `16 (+3)`, `30 ft`. Neither `15.5` nor `1,200`, which could be either of two numbers.
fn number(cell: &str) -> Option<i32> {
    let cell = flat(cell).to_lowercase();
    let cell = pattern!(r"^\(([0-9.,]+)\)$|^([0-9.,]+)-$").replace(&cell, "-$1$2");
    if pattern!(r"^-?[0-9](?:\.[0-9]+)?e\+?0?[0-8]$").is_match(&cell) {
        return cell.parse::<f64>().ok().filter(|number| number.fract() == 0.0).map(|number| number as i32);
    }
    let whole = pattern!(r"^'?([+-]? ?[0-9]+)(?:[.,](?:0|00|0000+))?(?: ?\(.*\)| ?(?:hp|ft\.?|feet|st|nd|rd|th))?$");
    super::text::number_in(&cell, whole)
}
