//! Printing the log.

use super::context::Context;
use crate::{
    session::{log::log_since, reply::Done},
    view::log_lines,
};

pub fn print_log(cx: &mut Context, count: Option<usize>) -> Done {
    let items =
        count.map(|count| log_since(cx.viewer(), 0).into_iter().rev().take(count).map(|item| item.number).next_back());
    let from = items.map_or(cx.journal().first, |first| first.unwrap_or(cx.journal().end()));
    let lines = log_lines(cx.viewer(), from, cx.journal().since(from).map(|entry| &**entry));
    cx.say("[Combat Log]")?;
    cx.say_all(lines)
}
