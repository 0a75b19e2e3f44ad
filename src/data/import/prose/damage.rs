//! `7 (1d8 + 3) slashing damage plus 3 (1d6) fire damage`.

use super::scan::Scan;
use crate::{
    data::{
        import::text::{group, pattern},
        schema::{Catalog, DamageDice},
    },
    units::Id,
};

/// Where the first amount of damage starts.
pub fn find(text: &str) -> Option<usize> {
    pattern!(r"\b(?:[0-9]+ ?\(<dice>\)(?: [a-z]+)? damage|<dice> [a-z]+|[0-9]+ [a-z]+ damage)")
        .find(text)
        .map(|found| found.start())
}

/// The parts of one hit that are dealt whatever the circumstances.
pub fn read(scan: &mut Scan, catalog: &Catalog) -> Option<Vec<DamageDice>> {
    read_with_provisos(scan, catalog, &mut Vec::new())
}

/// As [`read`], and collects in `provisos` the alternatives that it passed over.
pub fn read_with_provisos(scan: &mut Scan, catalog: &Catalog, provisos: &mut Vec<String>) -> Option<Vec<DamageDice>> {
    let mut parts = vec![scan.attempt(|scan| part(scan, catalog, provisos).filter(|_| !comes_later(scan)))?];
    scan.skip(pattern!("^ in melee"));
    loop {
        let start = scan.rest();
        let alternative = scan.attempt(|scan| {
            scan.take(pattern!("^(?:,? or|,|--or) "))?;
            part(scan, catalog, &mut Vec::new())?;
            let end = pattern!(r",|--| plus | or [0-9]|$").find(scan.rest())?.start();
            (end > 0).then(|| *scan = Scan::new(&scan.rest()[end..]))
        });
        if alternative.is_some() {
            provisos.push(start[..start.len() - scan.rest().len()].trim_start_matches([',', ' ', '-']).to_owned());
            continue;
        }
        let extra = scan.attempt(|scan| {
            scan.take(pattern!(r"^(?:,|--)? ?(?:plus|and|\+) (?:an (?:extra|additional) )?"))?;
            let extra = part(scan, catalog, provisos)?;
            (!comes_later(scan) && !pattern!("^ (?:if|when|while|against|to|on a crit)").is_match(scan.rest()))
                .then_some(extra)
        });
        match extra {
            Some(extra) => parts.push(extra),
            None => return Some(parts),
        }
    }
}

fn comes_later(scan: &Scan) -> bool {
    pattern!("^ (?:at the (?:start|end)|every|each|for (?:every|each)|per) ").is_match(scan.rest())
}

fn part(scan: &mut Scan, catalog: &Catalog, provisos: &mut Vec<String>) -> Option<DamageDice> {
    let found = scan.take(pattern!(
        r"^(?:[0-9]+ ?\( ?(<dice>) ?\)|\((<dice>)\)|(<dice>)(?: \([0-9]+\))?|([0-9]+)(?: \([0-9]+\))?)"
    ))?;
    let amount = found.iter().skip(1).flatten().next()?.as_str().parse().ok()?;
    scan.skip(pattern!("^ (?:points? of|magical)"));
    let damage_type = scan.attempt(|scan| {
        let word = scan.take(pattern!("^ ?([a-z]+)"))?;
        catalog.types.iter().copied().find(|known: &Id| known.as_str() == group(&word, 1))
    });
    if let Some(choice) = scan.take(pattern!(r"^(?:, [a-z]+)*,? or [a-z]+ damage(?: \([^()]*choice\))?")) {
        provisos.push(group(&choice, 0).trim_start_matches([',', ' ']).to_owned());
        return Some(DamageDice { amount, damage_type });
    }
    if damage_type.is_none()
        && let Some(unknown) = scan.take(pattern!("^ ([a-z]+) damage"))
    {
        provisos.push(format!("the damage type is {}", group(&unknown, 1)));
        return Some(DamageDice { amount, damage_type });
    }
    (scan.skip(pattern!("^ (?:damage|dmg)")) || damage_type.is_some()).then_some(DamageDice { amount, damage_type })
}
