//! Keeps a combatant's `Position` and its `Transform` in step, where a game asks for that.

use bevy::prelude::*;

use crate::{
    rules::creature::Position,
    units::{Feet, Point},
};

/// On a combatant: moving its `Transform` moves it in the fight, and when the rules move it the `Transform` follows.
///
/// Only the translation is followed, as if the entity had no parent.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component)]
#[require(Transform)]
pub struct FollowTransform {
    units_per_foot: f32,
    is_3d: bool,
    /// Where the two last agreed.
    agreed: Option<Vec3>,
}

impl FollowTransform {
    /// The ground is x and y. A translation's z is left alone.
    pub fn in_2d(units_per_foot: f32) -> Self {
        Self { units_per_foot, is_3d: false, agreed: None }
    }

    /// The ground is x and -z, and y is the height.
    pub fn in_3d(units_per_foot: f32) -> Self {
        Self { is_3d: true, ..Self::in_2d(units_per_foot) }
    }
}

pub(super) fn read(mut followers: Query<(&mut FollowTransform, &Transform, &mut Position), Changed<Transform>>) {
    for (mut follow, transform, mut position) in &mut followers {
        let at = transform.translation / follow.units_per_foot;
        if follow.agreed.replace(transform.translation) != Some(transform.translation) && at.is_finite() {
            let [x, y, z] =
                if follow.is_3d { [at.x, -at.z, at.y] } else { at.to_array() }.map(|feet| Feet::from_f64(feet.into()));
            let z = if follow.is_3d { z } else { position.z };
            position.set_if_neq(Position { spot: Point { x, y }, z, ..*position });
        }
    }
}

pub(super) fn write(mut followers: Query<(&mut FollowTransform, &mut Transform, &Position), Changed<Position>>) {
    for (mut follow, mut transform, position) in &mut followers {
        let [x, y, z] =
            [position.spot.x, position.spot.y, position.z].map(|feet| feet.to_f64() as f32 * follow.units_per_foot);
        transform.translation =
            if follow.is_3d { Vec3::new(x, z, -y) } else { Vec3::new(x, y, transform.translation.z) };
        follow.agreed = Some(transform.translation);
    }
}
