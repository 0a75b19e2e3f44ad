//! Requests about maps, pictures and the players' fog.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MapsRequest {}
