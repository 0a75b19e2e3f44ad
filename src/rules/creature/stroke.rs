//! An action after its launch, while it is active or its user recovers; and one that waits in the input buffer.

use std::sync::Arc;

use crate::{
    data::schema::{ActionDef, Stretch, sparse},
    rules::values::Order,
    units::{CreatureId, Ticks},
};

sparse! {
    pub struct Stroke {
        pub action: Arc<ActionDef>,
        pub order: Order,
        /// Since the launch.
        pub elapsed: Ticks,
        /// Those whom its swing has met.
        pub struck: Vec<CreatureId>,
    }
}

impl Stroke {
    /// There is none once only a combo's window is left of it.
    pub fn stretch(&self) -> Option<Stretch> {
        if self.elapsed < self.action.active {
            Some(Stretch::Active)
        } else {
            (self.elapsed < self.action.busy_after_launch()).then_some(Stretch::Recovery)
        }
    }

    /// When nothing is left of it. A dash takes its last step as the active stretch ends.
    pub fn end(&self) -> Ticks {
        let combo = self.action.combo.and_then(|combo| combo.until).unwrap_or_default();
        self.action.busy_after_launch().max(self.action.active + Ticks(1)).max(combo)
    }
}

sparse! {
    pub struct Buffered {
        pub action: Arc<ActionDef>,
        pub order: Order,
        /// Until its user is free.
        pub wait: Ticks,
    }
}
