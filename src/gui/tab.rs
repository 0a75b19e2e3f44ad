//! The tabs of the right panel.

/// What the right panel shows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Selected,
    Act,
    Tuning,
}
