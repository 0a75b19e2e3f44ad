//! `Reflect` for the public components. Each is one value in its serde form, since its fields keep rules of their own.

use bevy::{prelude::*, reflect::impl_reflect_opaque};

use super::{FollowTransform, Paused};
use crate::rules::{
    arena::Arena,
    creature::{
        Activity, Armor, Block, CreatureName, Defense, Health, HitHandlers, Identity, Initiative, LastStand, Life,
        Membership, Pilot, Pools, Position, Resistances, Status, TempHp,
    },
};

macro_rules! reflected {
    ($($kind:ident),*) => {
        $(impl_reflect_opaque!((in skirmish) $kind(Component, Clone, Debug, PartialEq, Serialize, Deserialize));)*

        pub(super) fn plugin(app: &mut App) {
            $(app.register_type::<$kind>();)*
            app.register_type::<super::InArena>().register_type::<super::Combatants>();
            app.register_type::<Arena>().register_type::<Membership>().register_type::<Paused>().register_type::<FollowTransform>();
        }
    };
}

reflected!(
    Activity,
    Armor,
    Block,
    CreatureName,
    Defense,
    Health,
    HitHandlers,
    Identity,
    Initiative,
    LastStand,
    Life,
    Pilot,
    Pools,
    Position,
    Resistances,
    Status,
    TempHp
);
impl_reflect_opaque!((in skirmish) Arena(Component, Clone, Debug));
impl_reflect_opaque!((in skirmish) Membership(Component, Clone, Debug, PartialEq));
