//! What outlasts the program: the links' secrets, the address, and which phone plays whom.

use std::{
    fs,
    io::{self, Write},
    net::SocketAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use crate::session::Refusal;

const VERSION: u32 = 1;
/// A window that starts later than this after the players were last heard of does not listen by itself.
const EVENING: Duration = Duration::from_secs(12 * 3600);

/// 128 random bits.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret(pub String);

impl Default for Secret {
    fn default() -> Self {
        Self(URL_SAFE_NO_PAD.encode(rand::random::<[u8; 16]>()))
    }
}

impl Secret {
    pub fn is(&self, text: &str) -> bool {
        self.0.as_bytes().ct_eq(text.as_bytes()).into()
    }
}

/// A phone, known by the hash of a token that it made up and keeps to itself.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Phone(String);

impl Phone {
    pub fn with_token(token: &str) -> Option<Self> {
        (16..=64).contains(&token.len()).then(|| Self(blake3::hash(token.as_bytes()).to_hex().to_string()))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Seat {
    pub phone: Phone,
    /// By name, so that it holds from one fight to the next.
    pub character: String,
    /// What the player calls themself. It may be empty.
    pub player: String,
    /// Of its last request. One with no higher serial is never carried out.
    pub serial: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Invitation {
    version: u32,
    pub players: Secret,
    pub watchers: Secret,
    pub socket: Option<SocketAddr>,
    /// The game master has not stopped it.
    pub is_open: bool,
    /// Requests wait for the game master.
    pub holds: bool,
    pub seats: Vec<Seat>,
}

impl Invitation {
    /// One that cannot be read is as good as revoked.
    pub fn read(file: &Path) -> Option<Self> {
        let stored: Self = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        let is_whole = [&stored.players, &stored.watchers].iter().all(|secret| secret.0.len() >= 22);
        (stored.version <= VERSION && is_whole).then_some(stored)
    }

    /// Only its owner can read the file, as with any temporary one.
    pub fn write(&self, file: &Path) -> Result<(), Refusal> {
        let write = || -> io::Result<()> {
            let folder = file.parent().unwrap_or(Path::new("."));
            fs::create_dir_all(folder)?;
            let mut staged = tempfile::NamedTempFile::new_in(folder)?;
            staged.write_all(&serde_json::to_vec_pretty(&Self { version: VERSION, ..self.clone() })?)?;
            staged.as_file().sync_data()?;
            staged.persist(file).map(drop).map_err(|failure| failure.error)
        };
        write().map_err(|error| Refusal::new(format!("Cannot write {}: {error}", file.display())))
    }
}

/// Where the data folder keeps the invitation to the fight in a file, or else the window's.
pub fn file_for(data_folder: &Path, fight: Option<&Path>) -> PathBuf {
    let hashed = |fight: &Path| {
        let whole = std::path::absolute(fight).unwrap_or_else(|_| fight.to_owned());
        blake3::hash(whole.as_os_str().as_encoded_bytes()).to_hex()[..16].to_owned()
    };
    data_folder.join("invitations").join(fight.map_or("window".into(), hashed) + ".json")
}

/// Where an invitation was listening, if the program ended this evening with it open.
pub fn was_left_open(file: &Path) -> Option<SocketAddr> {
    let age = fs::metadata(file).ok()?.modified().ok()?.elapsed().unwrap_or_default();
    Invitation::read(file).filter(|stored| stored.is_open && age < EVENING)?.socket
}
