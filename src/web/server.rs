//! The thread that listens.

use std::{
    collections::HashMap,
    io,
    net::IpAddr,
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio::{
    net::TcpListener,
    sync::{Semaphore, oneshot},
    time,
};

use super::limits;

/// Dropping it closes the port and every connection.
pub struct Server(Option<(oneshot::Sender<()>, JoinHandle<()>)>);

impl Server {
    pub fn start(listener: std::net::TcpListener, router: Router) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            TcpListener::from_std(listener)?
        };
        runtime.spawn(accept(listener, router));
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new().name("phones".into()).spawn(move || _ = runtime.block_on(stopped))?;
        Ok(Self(Some((stop, thread))))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}

async fn accept(listener: TcpListener, router: Router) {
    let room = Arc::new(Semaphore::new(limits::CONNECTIONS));
    let mut by_address = HashMap::<IpAddr, Arc<Semaphore>>::new();
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            // The process may be out of files for a moment.
            time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        by_address.retain(|_, own| own.available_permits() < limits::CONNECTIONS_AN_ADDRESS);
        let own = by_address.entry(peer.ip()).or_insert_with(|| Semaphore::new(limits::CONNECTIONS_AN_ADDRESS).into());
        let permits @ (Ok(_), Ok(_)) = (room.clone().try_acquire_owned(), own.clone().try_acquire_owned()) else {
            continue;
        };
        stream.set_nodelay(true).ok();
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(limits::PATIENCE)
            .max_buf_size(limits::HEAD_BYTES)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router.clone()));
        tokio::spawn(async move {
            time::timeout(limits::CONNECTION_LIFE, connection).await.ok();
            drop(permits);
        });
    }
}
