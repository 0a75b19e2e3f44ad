//! How hard an encounter is, by the XP thresholds of 2014 and the XP budgets of 2024.

use crate::data::schema::Challenge;

/// Easy, medium, hard and deadly, for one character of each level.
#[rustfmt::skip]
const THRESHOLDS_2014: [[u64; 4]; 20] = [
    [25, 50, 75, 100], [50, 100, 150, 200], [75, 150, 225, 400], [125, 250, 375, 500],
    [250, 500, 750, 1100], [300, 600, 900, 1400], [350, 750, 1100, 1700], [450, 900, 1400, 2100],
    [550, 1100, 1600, 2400], [600, 1200, 1900, 2800], [800, 1600, 2400, 3600], [1000, 2000, 3000, 4500],
    [1100, 2200, 3400, 5100], [1250, 2500, 3800, 5700], [1400, 2800, 4300, 6400], [1600, 3200, 4800, 7200],
    [2000, 3900, 5900, 8800], [2100, 4200, 6300, 9500], [2400, 4900, 7300, 10_900], [2800, 5700, 8500, 12_700],
];

/// Low, moderate and high, for one character of each level.
#[rustfmt::skip]
const BUDGETS_2024: [[u64; 3]; 20] = [
    [50, 75, 100], [100, 150, 200], [150, 225, 400], [250, 375, 500],
    [500, 750, 1100], [600, 1000, 1400], [750, 1300, 1700], [1000, 1700, 2100],
    [1300, 2000, 2600], [1600, 2300, 3100], [1900, 2900, 4100], [2200, 3700, 4700],
    [2600, 4200, 5400], [2900, 4900, 6200], [3300, 5400, 7800], [3800, 6100, 9800],
    [4500, 7200, 11_700], [5000, 8700, 14_200], [5500, 10_700, 17_200], [6400, 13_200, 22_000],
];

/// One edition's verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rating {
    /// `Hard`.
    pub label: &'static str,
    /// The XP that is held against the bands.
    pub xp: u64,
    /// The party's thresholds (2014) or budgets (2024), in rising order.
    pub bands: Vec<(&'static str, u64)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difficulty {
    /// Its XP is adjusted for the number of foes and of characters.
    pub by_2014: Rating,
    /// Its XP is the foes' plain total.
    pub by_2024: Rating,
}

/// `levels` has one for each character. `None` when either side is empty.
pub fn difficulty(levels: &[u32], foes: &[Challenge]) -> Option<Difficulty> {
    if levels.is_empty() || foes.is_empty() {
        return None;
    }
    let total: u64 = foes.iter().map(|cr| u64::from(cr.xp())).sum();
    let adjusted = total * multiplier_in_halves(foes.len(), levels.len()) / 2;
    let thresholds = bands(&THRESHOLDS_2014, ["Easy", "Medium", "Hard", "Deadly"], levels);
    let budgets = bands(&BUDGETS_2024, ["Low", "Moderate", "High"], levels);
    // A threshold is a floor to reach; a budget is a ceiling to stay under.
    let reached = thresholds.iter().rev().find(|(_, floor)| adjusted >= *floor).map_or("Trivial", |band| band.0);
    let within = budgets.iter().find(|(_, ceiling)| total <= *ceiling).map_or("Beyond high", |band| band.0);
    Some(Difficulty {
        by_2014: Rating { label: reached, xp: adjusted, bands: thresholds },
        by_2024: Rating { label: within, xp: total, bands: budgets },
    })
}

fn bands<const N: usize>(
    table: &[[u64; N]; 20],
    labels: [&'static str; N],
    levels: &[u32],
) -> Vec<(&'static str, u64)> {
    let party = |band: usize| levels.iter().map(|level| table[(*level).clamp(1, 20) as usize - 1][band]).sum();
    labels.into_iter().enumerate().map(|(band, label)| (label, party(band))).collect()
}

fn multiplier_in_halves(foes: usize, characters: usize) -> u64 {
    let step = [1, 2, 3, 7, 11, 15].iter().filter(|least| foes >= **least).count();
    let step = match characters {
        ..3 => step + 1,
        3..6 => step,
        _ => step - 1,
    };
    [1, 2, 3, 4, 5, 6, 8, 10][step]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate(levels: &[u32], foes: &[&str]) -> [(&'static str, u64); 2] {
        let foes: Vec<_> = foes.iter().map(|cr| cr.parse().unwrap()).collect();
        let Difficulty { by_2014, by_2024 } = difficulty(levels, &foes).unwrap();
        [by_2014, by_2024].map(|rating| (rating.label, rating.xp))
    }

    #[test]
    fn the_number_of_foes_counts_in_2014_only() {
        assert_eq!(rate(&[3, 3, 3, 2], &["1", "1/2", "1/2", "1/2"]), [("Hard", 1000), ("Low", 500)]);
        assert_eq!(rate(&[1; 4], &["2"]), [("Deadly", 450), ("Beyond high", 450)]);
        assert_eq!(rate(&[1; 4], &["1"]), [("Medium", 200), ("Low", 200)]);
        assert_eq!(difficulty(&[5], &[]), None);
    }

    #[test]
    fn small_and_large_parties_shift_the_multiplier() {
        assert_eq!(rate(&[20, 99], &["1/8"; 15])[0], ("Trivial", 1875));
        assert_eq!(rate(&[0; 6], &["1"])[0], ("Trivial", 100));
    }
}
