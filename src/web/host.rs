//! The game master's end: a lobby with a server in front of it.
//!
//! Its owner calls [`Host::attend`] when it is woken, saves the fight, and then calls [`Host::publish`].

use std::{
    net::SocketAddr,
    path::PathBuf,
    sync::{Arc, Mutex},
    time::Instant,
};

use bevy::ecs::world::WorldId;
use tokio::sync::{mpsc, oneshot, watch};

use super::{
    address::{Address, reachable},
    invitation::Secret,
    limits::{self, Rate},
    lobby::{Lobby, News},
    published::Published,
    routes::{Letter, Shared, router},
    server::Server,
    wish::Answer,
};
use crate::{
    console::PhonesErrand,
    session::{Refusal, Reply, Session},
    units::fold,
};

pub struct Host {
    lobby: Lobby,
    /// As it stands in the links.
    socket: SocketAddr,
    published: watch::Sender<Arc<Published>>,
    letters: mpsc::Receiver<Letter>,
    /// They are sent once the fight is saved.
    answers: Vec<(oneshot::Sender<Answer>, Answer)>,
    /// The fight and the revision that the phones have. Unset once the lobby has changed.
    shown: Option<(WorldId, u64)>,
    _server: Server,
}

impl Host {
    /// Listens, with the invitation in `file` if there is one. `wake` is called on the server's thread.
    pub fn invite(
        session: &Session,
        address: Address,
        file: Option<PathBuf>,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<Self, Refusal> {
        let mut lobby = Lobby::open(file);
        let (listener, socket) = address.bind(lobby.invitation.socket)?;
        let (published, seen) = watch::channel(Arc::new(lobby.publish(session, None)));
        let (post, letters) = mpsc::channel(limits::QUEUE);
        let rate = Mutex::new(Rate::new(Instant::now()));
        let server =
            Server::start(listener, router(Shared { published: seen, letters: post, wake: Box::new(wake), rate }))
                .map_err(|error| Refusal::new(format!("Cannot serve the players' page: {error}")))?;
        (lobby.invitation.socket, lobby.invitation.is_open) = (Some(socket), true);
        lobby.keep();
        let socket = reachable(socket);
        Ok(Self { lobby, socket, published, letters, answers: Vec::new(), shown: None, _server: server })
    }

    /// Stops listening. The links work again at the next invitation.
    pub fn close(mut self) {
        self.lobby.invitation.is_open = false;
        self.lobby.keep();
    }

    pub fn lobby(&self) -> &Lobby {
        &self.lobby
    }

    pub fn is_loopback(&self) -> bool {
        self.socket.ip().is_loopback()
    }

    /// The players' link, and the view-only one.
    pub fn links(&self) -> [String; 2] {
        let invitation = &self.lobby.invitation;
        [&invitation.players, &invitation.watchers].map(|Secret(secret)| format!("http://{}/{secret}/", self.socket))
    }

    pub fn has_letters(&self) -> bool {
        !self.letters.is_empty()
    }

    /// Carries out what has arrived so far.
    pub fn attend(&mut self, session: &mut Session) {
        for _ in 0..self.letters.len() {
            let Ok(Letter { secret, phone, envelope, answer }) = self.letters.try_recv() else { break };
            if self.lobby.invitation.players.is(&secret) {
                self.answers.push((answer, self.lobby.receive(session, &phone, envelope)));
                self.shown = None;
            }
        }
    }

    /// Shows the phones the fight as it is, and answers their requests. It never waits for one.
    pub fn publish(&mut self, session: &Session) {
        let now = Some((session.world().id(), session.revision()));
        if std::mem::replace(&mut self.shown, now) != now {
            let image = self.published.borrow().image.clone();
            self.published.send_replace(Arc::new(self.lobby.publish(session, image)));
        }
        self.answers.drain(..).for_each(|(phone, answer)| _ = phone.send(answer));
    }

    pub fn take_news(&mut self) -> Vec<News> {
        std::mem::take(&mut self.lobby.news)
    }

    pub fn obey(&mut self, session: &mut Session, errand: PhonesErrand) -> Result<Reply, Refusal> {
        self.shown = None;
        let lobby = &mut self.lobby;
        Ok(match errand {
            PhonesErrand::List => Reply::of(self.listing()),
            PhonesErrand::Decide { which, allow } => {
                lobby.find(&which)?.into_iter().for_each(|number| lobby.decide(session, number, allow));
                Reply::of((!allow).then_some("Denied."))
            }
            PhonesErrand::Remove(name) if lobby.unseat(|seat| fold(&seat.character) == fold(&name)) => {
                Reply::of([format!("No phone plays {name} now.")])
            }
            PhonesErrand::Remove(name) => return Err(Refusal::new(format!("No phone plays {name}."))),
            PhonesErrand::Hold(holds) => {
                lobby.invitation.holds = holds;
                lobby.keep();
                Reply::of([self.mode()])
            }
            PhonesErrand::Revoke => {
                lobby.revoke();
                Reply::of(["The old links no longer work.".to_owned()].into_iter().chain(self.link_lines()))
            }
        })
    }

    pub fn link_lines(&self) -> [String; 2] {
        let [players, watchers] = self.links();
        [format!("Players: {players}"), format!("View only: {watchers}")]
    }

    fn mode(&self) -> &'static str {
        if self.lobby.invitation.holds { "Requests wait for 'phones allow'." } else { "Requests apply at once." }
    }

    fn listing(&self) -> Vec<String> {
        let seats = self.lobby.invitation.seats.iter().map(|seat| format!("Playing: {}", seat.label()));
        let pending = self.lobby.pending.iter().map(|own| format!("Waiting, number {}: {}", own.number, own.words));
        self.link_lines().into_iter().chain([self.mode().to_owned()]).chain(seats).chain(pending).collect()
    }
}
