//! Sorts an arena's creatures into sides.

use crate::rules::{
    access::Fight,
    creature::{Life, Side, SideIndex},
};

#[inline(never)]
pub fn index_sides(fight: &Fight, index: &mut SideIndex) {
    // The lists keep their memory from fight to fight.
    for side in &mut index.sides {
        side.members.clear();
        side.standing.clear();
    }
    index.actors.clear();
    index.legends.clear();
    let mut count = 0;
    for who in fight.roster.entities() {
        if fight.is_dead(who) || !fight.takes_part(who) {
            continue;
        }
        index.actors.push(who);
        if fight.reserves(who).legendary_actions.max > 0 {
            index.legends.push(who);
        }
        if !fight.is_fighter(who) {
            continue;
        }
        let id = fight.identity(who).side();
        let at = index.sides[..count].iter().position(|side| side.id == id).unwrap_or_else(|| {
            index.sides.resize_with(index.sides.len().max(count + 1), Side::default);
            index.sides[count].id = id;
            count += 1;
            count - 1
        });
        index.sides[at].members.push(who);
        index.sides[at].standing.extend((*fight.life(who) == Life::Alive).then_some(who));
    }
    index.sides.truncate(count);
    index.standing = index.sides.iter().filter(|side| !side.standing.is_empty()).count();
    index.stale = false;
}
