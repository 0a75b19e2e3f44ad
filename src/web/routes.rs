//! What the server answers. Every path starts with a link's secret, and any other is an empty 404.

use std::{
    convert::Infallible,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Path, Query, Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::{self, Next},
    response::{
        IntoResponse, Redirect, Response, Sse,
        sse::{Event, KeepAlive},
    },
    routing::{get, post},
};
use serde::Deserialize;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_stream::{StreamExt, wrappers::WatchStream};

use super::{
    invitation::Phone,
    limits::{self, Rate},
    published::{Published, Role},
    wish::{Answer, Envelope},
};

const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: &[(&str, &str, &[u8])] = &[
    ("", "text/html; charset=utf-8", include_bytes!("page/index.html")),
    ("page.css", "text/css; charset=utf-8", include_bytes!("page/page.css")),
    ("main.js", SCRIPT, include_bytes!("page/main.js")),
    ("dom.js", SCRIPT, include_bytes!("page/dom.js")),
    ("link.js", SCRIPT, include_bytes!("page/link.js")),
    ("map.js", SCRIPT, include_bytes!("page/map.js")),
    ("panels.js", SCRIPT, include_bytes!("page/panels.js")),
    ("forms.js", SCRIPT, include_bytes!("page/forms.js")),
    ("regular.otf", "font/otf", include_bytes!("../../assets/fonts/Inter-Regular.otf")),
    ("bold.otf", "font/otf", include_bytes!("../../assets/fonts/Inter-SemiBold.otf")),
];
/// The page can load nothing from elsewhere and run nothing inline, whatever a name holds.
const POLICY: &str = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'";

/// A request on its way to the game master's thread.
pub struct Letter {
    /// The link may be revoked before the letter is read.
    pub secret: String,
    pub phone: Phone,
    pub envelope: Envelope,
    pub answer: oneshot::Sender<Answer>,
}

pub struct Shared {
    pub published: watch::Receiver<Arc<Published>>,
    pub letters: mpsc::Sender<Letter>,
    /// Tells the game master's thread that there is a letter.
    pub wake: Box<dyn Fn() + Send + Sync>,
    pub rate: Mutex<Rate<Phone>>,
}

#[derive(Deserialize)]
struct Token {
    #[serde(default)]
    phone: String,
}

pub fn router(shared: Shared) -> Router {
    let shared = Arc::new(shared);
    let serve_file = |router: Router<_>, &(name, kind, bytes): &(&str, &'static str, &'static [u8])| {
        router
            .route(&format!("/{{secret}}/{name}"), get(move || async move { ([(header::CONTENT_TYPE, kind)], bytes) }))
    };
    FILES
        .iter()
        .fold(Router::new(), serve_file)
        .route("/{secret}", get(|Path(secret): Path<String>| async move { Redirect::to(&format!("/{secret}/")) }))
        .route("/{secret}/events", get(events))
        .route("/{secret}/requests", post(request))
        .route("/{secret}/map.jpg", get(map_image))
        .layer(DefaultBodyLimit::max(limits::BODY_BYTES))
        .layer(middleware::from_fn_with_state(shared.clone(), guard))
        .with_state(shared)
}

async fn guard(State(shared): State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let path = request.uri().path();
    if shared.published.borrow().role(path.split('/').nth(1).unwrap_or_default()).is_none() {
        return (StatusCode::NOT_FOUND, [(header::CONNECTION, "close")]).into_response();
    }
    let caching = if path.ends_with(".otf") { "private, max-age=86400" } else { "no-store" };
    let answered = tokio::time::timeout(limits::PATIENCE, next.run(request)).await;
    let mut response = answered.unwrap_or_else(|_| StatusCode::SERVICE_UNAVAILABLE.into_response());
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, caching),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Each event is a page's whole state, so a phone that was slow or asleep needs only the latest.
async fn events(State(shared): State<Arc<Shared>>, Path(secret): Path<String>, Query(token): Query<Token>) -> Response {
    let (phone, mut last) = (Phone::with_token(&token.phone), String::new());
    let pages = WatchStream::new(shared.published.clone()).map_while(move |all| all.page(&secret, phone.as_ref()));
    // Even an event that changed nothing would tell the players that something secret had happened.
    let changes = pages.filter_map(move |page| {
        let event = (page != last).then(|| Event::default().retry(Duration::from_secs(1)).data(&page));
        last = page;
        event.map(Ok::<_, Infallible>)
    });
    let heartbeat = KeepAlive::new().interval(limits::HEARTBEAT).event(Event::default().event("beat").data("0"));
    Sse::new(changes).keep_alive(heartbeat).into_response()
}

async fn map_image(State(shared): State<Arc<Shared>>) -> Result<impl IntoResponse, StatusCode> {
    let image = shared.published.borrow().image.clone().ok_or(StatusCode::NOT_FOUND)?;
    let jpeg = tokio::task::spawn_blocking(move || image.jpeg()).await.ok().flatten();
    Ok(([(header::CONTENT_TYPE, "image/jpeg")], jpeg.ok_or(StatusCode::NOT_FOUND)?))
}

async fn request(
    State(shared): State<Arc<Shared>>,
    Path(secret): Path<String>,
    Query(token): Query<Token>,
    Json(envelope): Json<Envelope>,
) -> Result<Json<Answer>, StatusCode> {
    if shared.published.borrow().role(&secret) != Some(Role::Player) {
        return Err(StatusCode::FORBIDDEN);
    }
    let phone = Phone::with_token(&token.phone).ok_or(StatusCode::BAD_REQUEST)?;
    if !shared.rate.lock().is_ok_and(|mut rate| rate.admits(phone.clone(), Instant::now())) {
        return Err(StatusCode::TOO_MANY_REQUESTS);
    }
    let (answer, answered) = oneshot::channel();
    shared.letters.try_send(Letter { secret, phone, envelope, answer }).map_err(|_| StatusCode::SERVICE_UNAVAILABLE)?;
    (shared.wake)();
    answered.await.map(Json).map_err(|_| StatusCode::SERVICE_UNAVAILABLE)
}
