//! Who listens for what is under way, and the triggers that it sets off.

mod firing;
mod matching;

pub use firing::{author, cause_of_feature, fire, raise, raise_afterwards};
pub use matching::{
    Decider, answering, decider, is_heard, matches, may_be_heard, may_be_heard_later, may_be_stopped, pick, subject_of,
    triggered, would_be_stopped, would_be_warded,
};
