//! What the server takes from its clients. `docs/phones.md` states each of these.

use std::{
    collections::HashMap,
    hash::Hash,
    time::{Duration, Instant},
};

pub const BODY_BYTES: usize = 4 << 10;
pub const HEAD_BYTES: usize = 16 << 10;
pub const CONNECTIONS: usize = 256;
pub const CONNECTIONS_AN_ADDRESS: usize = 128;
/// How long a request may take to arrive, and then to be answered.
pub const PATIENCE: Duration = Duration::from_secs(10);
/// A page connects again by itself, and one that has stalled gives up its place.
pub const CONNECTION_LIFE: Duration = Duration::from_secs(600);
/// A page that hears nothing for a few of these connects again.
pub const HEARTBEAT: Duration = Duration::from_secs(5);
pub const REQUESTS_A_PHONE: u32 = 10;
pub const REQUESTS_IN_ALL: u32 = 100;
/// Requests that the game master's thread has not yet looked at.
pub const QUEUE: usize = 64;
/// Phones with a character, and phones that are asking for one.
pub const SEATS: usize = 64;
pub const PLAYER_NAME: usize = 32;

/// Counts the requests of the second under way.
pub struct Rate<K> {
    since: Instant,
    total: u32,
    counts: HashMap<K, u32>,
}

impl<K: Eq + Hash> Rate<K> {
    pub fn new(now: Instant) -> Self {
        Self { since: now, total: 0, counts: HashMap::new() }
    }

    pub fn admits(&mut self, phone: K, now: Instant) -> bool {
        if now.duration_since(self.since) >= Duration::from_secs(1) {
            *self = Self::new(now);
        }
        if self.total >= REQUESTS_IN_ALL {
            return false;
        }
        let count = self.counts.entry(phone).or_default();
        let has_room = *count < REQUESTS_A_PHONE;
        *count += u32::from(has_room);
        self.total += u32::from(has_room);
        has_room
    }
}
