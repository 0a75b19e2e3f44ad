//! All that the server knows of the fight: finished text for each audience.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    ground::MapImage,
    invitation::{Phone, Secret},
};

#[derive(Clone, Debug, Default)]
pub struct Published {
    pub players: Secret,
    pub watchers: Secret,
    /// The players' view, as JSON.
    pub scene: String,
    pub image: Option<Arc<MapImage>>,
    /// What is sent to a phone that has asked for nothing yet.
    pub stranger: String,
    pub own: BTreeMap<Phone, Own>,
}

#[derive(Clone, Debug)]
pub struct Own {
    /// It has a character, and so gets the scene.
    pub is_seated: bool,
    pub json: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Player,
    Watcher,
}

impl Published {
    pub fn role(&self, secret: &str) -> Option<Role> {
        let (plays, watches) = (self.players.is(secret), self.watchers.is(secret));
        plays.then_some(Role::Player).or(watches.then_some(Role::Watcher))
    }

    /// The whole state of one page. Nothing, without a secret that still holds.
    pub fn page(&self, secret: &str, phone: Option<&Phone>) -> Option<String> {
        let (own, scene) = match (self.role(secret)?, phone.and_then(|phone| self.own.get(phone))) {
            (Role::Watcher, _) => ("null", &*self.scene),
            (Role::Player, Some(own)) => (&*own.json, if own.is_seated { &self.scene } else { "null" }),
            (Role::Player, None) => (&*self.stranger, "null"),
        };
        Some(format!(r#"{{"own":{own},"scene":{scene}}}"#))
    }
}
