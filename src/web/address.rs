//! Where to listen, and how a phone gets there.

use std::{
    io,
    net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener},
    str::FromStr,
};

use crate::{session::Refusal, units::ParseError};

const USUAL_PORT: u16 = 7520;

/// `192.168.1.5:8000`, `192.168.1.5` or `8000`. What is left out is loopback, and a port that is free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    pub ip: IpAddr,
    pub port: Option<u16>,
}

impl FromStr for Address {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let numeric = text.trim().replacen("localhost", "127.0.0.1", 1);
        let with_port = |ip, port: u16| Self { ip, port: Some(port) };
        (numeric.parse().ok().map(|socket: SocketAddr| with_port(socket.ip(), socket.port())))
            .or_else(|| numeric.parse().ok().map(|ip| Self { ip, port: None }))
            .or_else(|| Some(with_port(Ipv4Addr::LOCALHOST.into(), numeric.trim_start_matches(':').parse().ok()?)))
            .ok_or_else(|| ParseError(format!("'{text}' is not an address such as 192.168.1.5:8000, 0.0.0.0 or 8000")))
    }
}

impl Address {
    /// Unless a port was named, it takes the one of last time if it can, so that the old links still work.
    pub(super) fn bind(self, last: Option<SocketAddr>) -> Result<(TcpListener, SocketAddr), Refusal> {
        let on = |port| -> io::Result<_> {
            let listener = TcpListener::bind((self.ip, port))?;
            let socket = listener.local_addr()?;
            Ok((listener, socket))
        };
        let bound = match self.port {
            Some(port) if port != 0 => on(port),
            port => on(last.map(|last| last.port()).or(port).unwrap_or(USUAL_PORT)).or_else(|_| on(0)),
        };
        let port = self.port.map(|port| format!(", port {port}")).unwrap_or_default();
        bound.map_err(|error| Refusal::new(format!("Cannot listen on {}{port}: {error}", self.ip)))
    }
}

/// This computer's addresses with the names of their networks: a home network first, and loopback last.
pub fn local_addresses() -> Vec<(IpAddr, String)> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    let usable = interfaces.filter(|own| own.ip().is_ipv4() && !own.is_loopback() && !own.is_link_local());
    let mut all: Vec<_> = usable.map(|own| (own.ip(), own.name)).collect();
    // The other private ranges are as often a container's or a tunnel's.
    all.sort_by_key(|(ip, _)| !matches!(ip, IpAddr::V4(ip) if ip.octets()[..2] == [192, 168]));
    all.push((Ipv4Addr::LOCALHOST.into(), "this computer only".into()));
    all
}

/// What to put in a link to a socket, which may stand for every address.
pub(super) fn reachable(socket: SocketAddr) -> SocketAddr {
    let named = socket.ip().is_unspecified().then(local_addresses).and_then(|all| all.into_iter().next());
    named.map_or(socket, |(ip, _)| SocketAddr::new(ip, socket.port()))
}

/// A link as squares, with the quiet border that a camera needs.
pub struct QrCode {
    pub width: usize,
    dark: Vec<bool>,
}

impl QrCode {
    const BORDER: usize = 3;

    pub fn of(link: &str) -> Option<Self> {
        let code = qrcode::QrCode::new(link).ok()?;
        let width = code.width() + 2 * Self::BORDER;
        let mut dark = vec![false; width * width];
        for (index, colour) in code.to_colors().into_iter().enumerate() {
            let (x, y) = (index % code.width() + Self::BORDER, index / code.width() + Self::BORDER);
            dark[y * width + x] = colour == qrcode::Color::Dark;
        }
        Some(Self { width, dark })
    }

    pub fn is_dark(&self, x: usize, y: usize) -> bool {
        self.dark.get(y * self.width + x) == Some(&true)
    }

    /// Two rows to a line of text, to be printed dark on light.
    pub fn lines(&self) -> impl Iterator<Item = String> {
        let block =
            |x, y| [' ', '▀', '▄', '█'][usize::from(self.is_dark(x, y)) + 2 * usize::from(self.is_dark(x, y + 1))];
        (0..self.width).step_by(2).map(move |y| (0..self.width).map(|x| block(x, y)).collect())
    }
}
