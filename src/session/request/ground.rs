//! Requests about walls, doors, zones and measuring.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GroundRequest {}
