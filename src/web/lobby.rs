//! Who plays whom, what waits for the game master, and what becomes of each request. It has no sockets.

use std::{
    collections::{BTreeMap, VecDeque},
    path::PathBuf,
    sync::Arc,
};

use serde_json::json;

use super::{
    ground::MapImage,
    invitation::{Invitation, Phone, Seat, Secret},
    limits,
    published::{Own, Published},
    scene::scene,
    wish::{Answer, Envelope, Play, Wish, character, characters},
};
use crate::{
    session::{Refusal, Reply, Session},
    units::{fold, printable_line},
    view::PlayersView,
};

const RECENT: usize = 50;

/// Something that the game master should hear.
#[derive(Debug)]
pub enum News {
    /// It waits under this number.
    Asked(u64, String),
    Did(String, Reply),
    Trouble(Refusal),
}

/// A request that waits for the game master. A phone has at most one.
#[derive(Debug)]
pub struct Pending {
    pub number: u64,
    /// `Sam asks to play Ann`, or `Ann (Sam) ends the turn`.
    pub words: String,
    seat: Seat,
    /// Unset, it is the seat that is asked for.
    play: Option<Play>,
}

#[derive(Debug, Default)]
pub struct Lobby {
    pub invitation: Invitation,
    pub pending: Vec<Pending>,
    /// What the phones have done, the newest last.
    pub recent: VecDeque<String>,
    pub news: Vec<News>,
    file: Option<PathBuf>,
    numbered: u64,
    /// The answer to each seated phone's last request.
    answers: BTreeMap<Phone, Answer>,
    /// What became of a request that waited, until its phone's next one.
    verdicts: VecDeque<(Phone, String)>,
}

impl Seat {
    pub fn label(&self) -> String {
        if self.player.is_empty() { self.character.clone() } else { format!("{} ({})", self.character, self.player) }
    }
}

impl Lobby {
    /// Takes up the invitation in `file`, or makes one. With no file, it ends with the program.
    pub fn open(file: Option<PathBuf>) -> Self {
        Self { invitation: file.as_deref().and_then(Invitation::read).unwrap_or_default(), file, ..Self::default() }
    }

    /// Play goes on after a failure: only a restart would notice it.
    pub fn keep(&mut self) {
        let failure = self.file.as_deref().and_then(|file| self.invitation.write(file).err());
        self.news.extend(failure.map(News::Trouble));
    }

    pub fn receive(&mut self, session: &mut Session, phone: &Phone, Envelope { serial, wish }: Envelope) -> Answer {
        let Some(seat) = self.invitation.seats.iter_mut().find(|seat| seat.phone == *phone) else {
            return self.receive_from_stranger(session, phone, serial, wish).unwrap_or_else(Answer::from);
        };
        if serial <= seat.serial {
            return self.answers.get(phone).filter(|_| serial == seat.serial).cloned().unwrap_or(Answer::Repeated);
        }
        seat.serial = serial;
        let seat = seat.clone();
        self.withdraw(phone);
        if matches!(wish, Wish::Leave) {
            self.unseat(|other| other.phone == *phone);
            self.tell(format!("{} has left", seat.label()), Reply::default());
            return Answer::Done;
        }
        // The serial is on disk before the fight changes, so no crash lets a request apply twice.
        self.keep();
        let answer = match wish {
            Wish::Play(play) if self.invitation.holds => play
                .request(session, &seat.character)
                .map(|(_, words)| self.hold(format!("{} {words}", seat.label()), seat, Some(play))),
            Wish::Play(play) => self.play(session, &seat, &play).map(|()| Answer::Done),
            Wish::Join { .. } => Err(Refusal::new("This phone has a character already.")),
            Wish::Withdraw | Wish::Leave => Ok(Answer::Done),
        };
        let answer = answer.unwrap_or_else(Answer::from);
        self.answers.insert(phone.clone(), answer.clone());
        answer
    }

    fn receive_from_stranger(
        &mut self,
        session: &Session,
        phone: &Phone,
        serial: u64,
        wish: Wish,
    ) -> Result<Answer, Refusal> {
        if self.pending.iter().any(|own| own.seat.phone == *phone && serial <= own.seat.serial) {
            return Ok(Answer::Held);
        }
        self.withdraw(phone);
        let (character, player) = match wish {
            Wish::Join { character, player } => (character, printable_line(player.trim())),
            Wish::Withdraw | Wish::Leave => return Ok(Answer::Done),
            Wish::Play(_) => return Err(Refusal::new("Pick a character first.")),
        };
        if characters(session).all(|(name, _)| name != character) {
            return Err(Refusal::new("There is no such character to play."));
        } else if player.chars().count() > limits::PLAYER_NAME {
            return Err(Refusal::new(format!("A name is at most {} characters.", limits::PLAYER_NAME)));
        }
        let asking = self.pending.iter().filter(|own| own.play.is_none()).count();
        if asking + self.invitation.seats.len() >= limits::SEATS {
            return Err(Refusal::new("The table is full."));
        }
        let is_taken = self.invitation.seats.iter().any(|seat| seat.character == character);
        let words = format!(
            "{} asks to play {character}{}",
            if player.is_empty() { "A phone" } else { &player },
            if is_taken { ", in place of the phone that does" } else { "" }
        );
        Ok(self.hold(words, Seat { phone: phone.clone(), character, player, serial }, None))
    }

    fn hold(&mut self, words: String, seat: Seat, play: Option<Play>) -> Answer {
        self.numbered += 1;
        self.news.push(News::Asked(self.numbered, words.clone()));
        self.pending.push(Pending { number: self.numbered, words, seat, play });
        Answer::Held
    }

    fn withdraw(&mut self, phone: &Phone) {
        self.pending.retain(|own| own.seat.phone != *phone);
        self.verdicts.retain(|(own, _)| own != phone);
    }

    fn play(&mut self, session: &mut Session, seat: &Seat, play: &Play) -> Result<(), Refusal> {
        let (request, words) = play.request(session, &seat.character)?;
        let reply = session.execute(request)?;
        self.tell(format!("{} {words}", seat.label()), reply);
        Ok(())
    }

    fn tell(&mut self, words: String, reply: Reply) {
        self.recent.push_back(words.clone());
        self.recent.drain(..self.recent.len().saturating_sub(RECENT));
        self.news.push(News::Did(words, reply));
    }

    /// The numbers of what waits under a number, a character's name or `all`. No word means the only one.
    pub fn find(&self, which: &str) -> Result<Vec<u64>, Refusal> {
        let (name, number) = (fold(which), which.trim_start_matches('#').parse().ok());
        let is_meant = |own: &&Pending| {
            name.is_empty() || name == "all" || Some(own.number) == number || fold(&own.seat.character) == name
        };
        match self.pending.iter().filter(is_meant).map(|own| own.number).collect::<Vec<_>>() {
            found if found.is_empty() => Err(Refusal::new("No such request is waiting. 'phones' lists them.")),
            found if found.len() > 1 && name != "all" => {
                Err(Refusal::new("Several requests are waiting: give a number. 'phones' lists them."))
            }
            found => Ok(found),
        }
    }

    /// An allowed request is checked against the fight as it is by now, and may still be refused.
    pub fn decide(&mut self, session: &mut Session, number: u64, allow: bool) {
        let Some(place) = self.pending.iter().position(|own| own.number == number) else { return };
        let Pending { words, seat, play, .. } = self.pending.remove(place);
        let (phone, label) = (seat.phone.clone(), seat.label());
        let outcome = match play {
            _ if !allow => Err(Refusal::new("The game master said no.")),
            Some(play) => self.play(session, &seat, &play).inspect_err(|refusal| {
                self.news.push(News::Trouble(Refusal::new(format!("{words}: {refusal}"))));
            }),
            None => {
                self.unseat(|other| other.character == seat.character);
                self.invitation.seats.push(seat);
                self.keep();
                self.tell(format!("{label} has joined"), Reply::default());
                Ok(())
            }
        };
        if let Err(Answer::Refused(why)) = outcome.map_err(Answer::from) {
            self.verdicts.push_back((phone, why));
            self.verdicts.drain(..self.verdicts.len().saturating_sub(limits::SEATS));
        }
    }

    /// Returns whether any phone lost its character.
    pub fn unseat(&mut self, is_meant: impl Fn(&Seat) -> bool) -> bool {
        let gone: Vec<_> = self.invitation.seats.extract_if(.., |seat| is_meant(seat)).collect();
        for seat in &gone {
            self.withdraw(&seat.phone);
            self.answers.remove(&seat.phone);
        }
        if !gone.is_empty() {
            self.keep();
        }
        !gone.is_empty()
    }

    /// Ends both links, and with them every seat.
    pub fn revoke(&mut self) {
        (self.invitation.players, self.invitation.watchers) = (Secret::default(), Secret::default());
        self.invitation.seats.clear();
        self.pending.clear();
        self.answers.clear();
        self.verdicts.clear();
        self.keep();
    }

    pub fn publish(&self, session: &Session, last_image: Option<Arc<MapImage>>) -> Published {
        let view = PlayersView::of(session.world(), session.arena());
        let image = MapImage::of(&view.scenery, last_image);
        let seats = &self.invitation.seats;
        let is_taken = |name: &str| seats.iter().any(|seat| seat.character == name);
        let cast =
            characters(session).take(limits::SEATS).map(|(name, _)| json!({"taken": is_taken(&name), "name": name}));
        let cast: serde_json::Value = cast.collect();
        let own = |phone: &Phone| {
            let seat = seats.iter().find(|seat| seat.phone == *phone);
            let json = json!({
                "cast": seat.is_none().then_some(&cast),
                "seat": seat.map(|seat| &seat.character),
                "character": seat.and_then(|seat| character(session, &seat.character)).map(|(_, own)| own),
                "pending": self.pending.iter().find(|own| own.seat.phone == *phone).map(|own| &own.words),
                "verdict": self.verdicts.iter().find(|(own, _)| own == phone).map(|(_, why)| why),
            });
            (phone.clone(), Own { is_seated: seat.is_some(), json: json.to_string() })
        };
        let asking = self.pending.iter().filter(|own| own.play.is_none()).map(|own| &own.seat);
        let known =
            seats.iter().chain(asking).map(|seat| &seat.phone).chain(self.verdicts.iter().map(|(phone, _)| phone));
        Published {
            players: self.invitation.players.clone(),
            watchers: self.invitation.watchers.clone(),
            scene: scene(&view, image.as_deref()).to_string(),
            image,
            stranger: json!({"cast": cast}).to_string(),
            own: known.map(own).collect(),
        }
    }
}
