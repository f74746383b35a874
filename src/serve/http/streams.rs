//! Event streams. They stay open, so their number is bounded.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::{Stream, StreamExt, stream};

use super::{App, State, refusal};
use crate::base::mutex::locked;

const KEEPALIVE: Duration = Duration::from_secs(15);
/// Replies that may wait for a client of `/sse` to read them.
const MOST_UNREAD: usize = 64;

/// Holds one of the places for as long as the body lives.
pub fn counted(app: &App, response: Response) -> Response {
    let Ok(place) = app.streams.clone().try_acquire_owned() else {
        return refusal(StatusCode::SERVICE_UNAVAILABLE, "Too many open streams");
    };
    response.map(|body| Body::from_stream(body.into_data_stream().inspect(move |_| _ = &place)))
}

pub fn event(id: Option<u64>, name: &str, data: &str) -> String {
    format!(
        "{}event: {name}\r\ndata: {data}\r\n\r\n",
        id.map(|id| format!("id: {id}\r\n")).unwrap_or_default()
    )
}

pub fn open(app: &App, events: impl Stream<Item = String> + Send + 'static) -> Response {
    let alive = stream::unfold(Box::pin(events), async |mut events| {
        let next = tokio::time::timeout(KEEPALIVE, events.next()).await;
        Some((
            Ok::<_, Infallible>(next.unwrap_or_else(|_| Some(": keepalive\r\n\r\n".into()))?),
            events,
        ))
    });
    let headers = [(CONTENT_TYPE, "text/event-stream"), (CACHE_CONTROL, "no-cache, no-transform")];
    counted(app, (headers, Body::from_stream(alive)).into_response())
}

fn list_changes(app: &App) -> impl Stream<Item = String> + use<> {
    stream::unfold(app.server.for_another_client(), async |server| {
        server.assume_listed().await;
        server.list_changed().await;
        Some((
            event(
                None,
                "message",
                r#"{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}"#,
            ),
            server,
        ))
    })
}

/// `GET /mcp`
pub async fn notifications(app: State) -> Response {
    open(&app, list_changes(&app))
}

/// `GET /sse`, the transport of 2024-11-05.
pub async fn replies(app: State) -> Response {
    let (id, (sender, mut receiver)) = (
        uuid::Uuid::new_v4().simple().to_string(),
        tokio::sync::mpsc::channel::<String>(MOST_UNREAD),
    );
    let mut listeners = locked(&app.rpc.listeners);
    listeners.retain(|_, listener| !listener.is_closed());
    listeners.insert(id.clone(), sender);
    let replies = stream::poll_fn(move |context| receiver.poll_recv(context))
        .map(|reply| Some(event(None, "message", &reply)));
    // The stream ends when the replies do.
    let both = stream::select(replies.chain(stream::iter([None])), list_changes(&app).map(Some));
    let endpoint = event(None, "endpoint", &format!("/messages?sessionId={id}"));
    open(&app, stream::iter([endpoint]).chain(both.scan((), |(), event| std::future::ready(event))))
}
