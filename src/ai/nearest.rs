//! A k-d tree for the nearest foe in a large melee. It is ours because ties must fall the same way everywhere.

use bevy::prelude::Entity;

use crate::units::Point;

const LEAF: usize = 8;

#[derive(Clone, Copy, Debug)]
struct Node {
    at: [f64; 2],
    /// Its place in the list that the tree was built from, which settles ties.
    rank: usize,
    spot: Point,
    who: Entity,
}

/// Each slice has its median in the middle, split along the axis in which the slice is widest.
#[derive(Debug)]
pub struct Tree {
    nodes: Vec<Node>,
    /// For the middle of each slice: the corners of the box that holds the slice.
    boxes: Vec<[[f64; 2]; 2]>,
}

impl Tree {
    pub fn new(placed: impl Iterator<Item = (Point, Entity)>) -> Self {
        let node = |(rank, (spot, who)): (usize, (Point, Entity))| Node { at: coordinates(spot), rank, spot, who };
        let mut nodes: Vec<_> = placed.enumerate().map(node).collect();
        let mut boxes = vec![[[0.0; 2]; 2]; nodes.len()];
        split(&mut nodes, &mut boxes);
        Self { nodes, boxes }
    }

    pub fn nearest(&self, spot: Point) -> Option<(Point, Entity)> {
        let mut best = None;
        search(&self.nodes, &self.boxes, coordinates(spot), &mut best);
        best.map(|(_, node)| (node.spot, node.who))
    }
}

fn coordinates(spot: Point) -> [f64; 2] {
    [spot.x.to_f64(), spot.y.to_f64()]
}

fn split(nodes: &mut [Node], boxes: &mut [[[f64; 2]; 2]]) {
    let Some(first) = nodes.first() else { return };
    let grow = |[low, high]: [[f64; 2]; 2], node: &Node| {
        [[low[0].min(node.at[0]), low[1].min(node.at[1])], [high[0].max(node.at[0]), high[1].max(node.at[1])]]
    };
    let [low, high] = nodes.iter().fold([first.at; 2], grow);
    let middle = nodes.len() / 2;
    boxes[middle] = [low, high];
    if nodes.len() > LEAF {
        let axis = usize::from(high[1] - low[1] > high[0] - low[0]);
        nodes.select_nth_unstable_by(middle, |a, b| a.at[axis].total_cmp(&b.at[axis]));
        split(&mut nodes[..middle], &mut boxes[..middle]);
        split(&mut nodes[middle + 1..], &mut boxes[middle + 1..]);
    }
}

fn distance_to_box(boxes: &[[[f64; 2]; 2]], at: [f64; 2]) -> f64 {
    let Some([low, high]) = boxes.get(boxes.len() / 2) else { return f64::INFINITY };
    let gaps = [0, 1].map(|axis| (low[axis] - at[axis]).max(at[axis] - high[axis]).max(0.0));
    gaps[0] * gaps[0] + gaps[1] * gaps[1]
}

fn search<'a>(nodes: &'a [Node], boxes: &[[[f64; 2]; 2]], at: [f64; 2], best: &mut Option<(f64, &'a Node)>) {
    let middle = nodes.len() / 2;
    for node in if nodes.len() <= LEAF { nodes } else { &nodes[middle..=middle] } {
        let (x, y) = (node.at[0] - at[0], node.at[1] - at[1]);
        let distance = x * x + y * y;
        if best.is_none_or(|(least, holder)| (distance, node.rank) < (least, holder.rank)) {
            *best = Some((distance, node));
        }
    }
    if nodes.len() > LEAF {
        let mut halves =
            [0..middle, middle + 1..nodes.len()].map(|half| (distance_to_box(&boxes[half.clone()], at), half));
        if halves[1].0 < halves[0].0 {
            halves.swap(0, 1);
        }
        for (distance, half) in halves {
            if best.is_none_or(|(least, _)| distance <= least) {
                search(&nodes[half.clone()], &boxes[half], at, best);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dice::Roller;

    #[test]
    fn the_tree_agrees_with_looking_at_everyone() {
        let mut dice = Roller::seeded(1);
        let mut spot = || Point::new(dice.below(40) as i64, dice.below(40) as i64);
        let placed: Vec<_> = (0..500).map(|index| (spot(), Entity::from_raw_u32(index).unwrap())).collect();
        let tree = Tree::new(placed.iter().copied());
        for here in (0..500).map(|_| spot()) {
            assert_eq!(
                tree.nearest(here),
                placed.iter().copied().min_by_key(|(there, _)| here.distance_squared(*there))
            );
        }
    }
}
