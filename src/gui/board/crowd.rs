//! To the rules, fighters may share a spot. On the screen each gets a little room, so that none is hidden.

use bevy_egui::egui::{Pos2, Vec2};

/// It compares every pair, and in a larger battle nobody follows one fighter.
pub const LARGEST: usize = 60;
const PASSES: usize = 12;

/// Moves discs, each a centre and a radius, apart until they hardly overlap. Those that do not overlap stay put.
pub fn spread(discs: &mut [(Pos2, f32)]) {
    for _ in 0..PASSES {
        for second in 1..discs.len() {
            for first in 0..second {
                let between = discs[second].0 - discs[first].0;
                let overlap = 0.95 * (discs[first].1 + discs[second].1) - between.length();
                if overlap > 0.0 {
                    // The golden angle fans out those on the very same spot.
                    let away =
                        if between.length() > 0.01 { between.normalized() } else { Vec2::angled(second as f32 * 2.4) };
                    discs[first].0 -= away * overlap / 2.0;
                    discs[second].0 += away * overlap / 2.0;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pile_is_spread_and_a_bystander_is_not_moved() {
        let bystander = (Pos2::new(30.0, 0.0), 2.3);
        let mut discs =
            [(Pos2::ZERO, 2.3), (Pos2::ZERO, 2.3), (Pos2::ZERO, 2.3), (Pos2::new(0.5, 0.0), 2.3), bystander];
        spread(&mut discs);
        for (index, (centre, _)) in discs.iter().enumerate() {
            assert!(discs[..index].iter().all(|(other, _)| other.distance(*centre) > 4.0), "{discs:?}");
        }
        assert_eq!(discs[4], bystander);
    }
}
