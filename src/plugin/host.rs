//! Squares the rules with what a game has done to its entities since the last update.

use std::collections::BTreeMap;

use bevy::prelude::*;

use crate::rules::{
    Activity, Combatant, CreatureName, Fights, Health, Identity, Initiative, Life, Membership, Pools, Position,
    Resistances, Status, TempHp,
};

macro_rules! indispensable {
    ($($kind:ty),*) => {
        /// Gives back, blank, the public components that the rules cannot do without.
        pub(super) fn restore_components(
            mut commands: Commands,
            lacking: Query<Entity, (With<Combatant>, Or<($(Without<$kind>),*)>)>,
        ) {
            for who in &lacking {
                commands.entity(who).try_insert_if_new(($(<$kind>::default()),*));
            }
        }
    };
}

indispensable!(Activity, CreatureName, Identity, Initiative, Life, Pools, Position, Resistances, Status, TempHp);

type Edited = Or<(Changed<Health>, Added<Life>, Changed<Initiative>, Changed<Membership>)>;

/// Life follows HP, the order follows initiative, and what hung on those who left ends.
pub(super) fn follow_edits(mut both: ParamSet<(Query<(Entity, &Membership), Edited>, Fights)>) {
    let mut edited: BTreeMap<Entity, Vec<_>> = BTreeMap::new();
    for (who, member) in &both.p0() {
        edited.entry(member.arena).or_default().push((member.id, who));
    }
    let mut boards = both.p1().open();
    for (arena, mut creatures) in edited {
        let Some(mut board) = boards.enter(arena) else { continue };
        creatures.sort_unstable();
        let creatures: Vec<_> = creatures.into_iter().map(|(_, who)| who).collect();
        for &who in &creatures {
            if board.health(who).is_some() {
                board.follow_hp(who);
            }
        }
        board.reconcile_seats(&creatures);
    }
    for ends in std::mem::take(&mut boards.agenda.watch.get_or_insert_default().loose_ends) {
        if let Some(mut board) = boards.enter(ends.member.arena) {
            board.tie_up(&ends);
        }
    }
}
