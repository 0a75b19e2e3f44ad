//! An action's timing.

use super::{Checked, Scope, Setting, Within, amount, distance, each, number, require};
use crate::{
    data::schema::ActionDef,
    units::{Degrees, Feet, MAX_REPEATS, Ratio, Ticks},
};

impl Scope<'_> {
    pub(super) fn timing(&self, action: &ActionDef, setting: Setting) -> Checked {
        amount("poise", action.poise)?;
        distance("lunge", Some(action.lunge))?;
        distance("dash", Some(action.dash))?;
        require(action.tracking >= Degrees::default(), || "tracking cannot be negative".into()).at("tracking")?;
        check_shape(action)?;
        let lasts = !action.active.is_zero();
        require(lasts || action.dash == Feet::ZERO, || "a dash takes the active time, and there is none".into())
            .at("dash")?;
        require(lasts || action.during.active.is_empty(), || {
            "these flags need an active time, as in active: \"0.2s\"".into()
        })
        .at("during")?;
        require(!action.prepare.is_zero() || action.lunge == Feet::ZERO, || {
            "a lunge takes the time of prepare, and there is none".into()
        })
        .at("lunge")?;
        each(&action.windows, |window| {
            require(!window.into.is_empty(), || "a window needs the ids or tags that it lets in, or \"all\"".into())?;
            check_window(window.from, window.until)
        })
        .at("windows")?;
        if let Some(combo) = action.combo {
            self.usable(combo.next, setting).at("next").and(check_window(combo.from, combo.until)).at("combo")?;
        }
        let Some(charge) = action.charge else { return Ok(()) };
        require(!charge.up_to.is_zero(), || "up_to must be above 0".into())
            .and(require((Ratio::ZERO..=Ratio::whole(1000)).contains(&charge.times), || {
                format!("a multiplier is from 0 to the limit of 1,000, not {}", charge.times)
            }))
            .at("charge")
    }
}

fn check_shape(action: &ActionDef) -> Checked {
    let shapes = [action.swing.is_some(), action.projectile.is_some(), action.area.is_some()];
    require(shapes.iter().filter(|is_set| **is_set).count() <= 1, || {
        "an action has one of swing, projectile and area".into()
    })?;
    require(!action.telegraph || action.area.is_some(), || "telegraph marks an area, and there is none".into())
        .at("telegraph")?;
    if let Some(swing) = action.swing {
        let is_arc = swing.arc > Degrees::default() && swing.arc <= Degrees::CIRCLE;
        require(is_arc, || "an arc is above 0 and at most 360 degrees".into())
            .and(distance("reach", Some(swing.reach)))
            .at("swing")?;
    }
    let Some(projectile) = action.projectile else { return Ok(()) };
    require(action.speed.is_some() && action.range.is_some(), || {
        "a projectile needs the action's speed and range".into()
    })
    .and(distance("radius", Some(projectile.radius)))
    .and(number("pierces", Some(projectile.pierces), 0..=MAX_REPEATS))
    .at("projectile")
}

fn check_window(from: Ticks, until: Option<Ticks>) -> Checked {
    require(until.is_none_or(|until| until > from), || "until must come after from".into()).at("until")
}
