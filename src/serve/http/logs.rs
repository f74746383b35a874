//! The two logs, by page and as streams.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};
use axum::{Json, Router};
use futures_util::stream;
use serde::{Deserialize, Serialize};

use super::{App, State, refusal, streams};
use crate::operate::{Event, Log};

const POLL: Duration = Duration::from_millis(100);

#[derive(Deserialize)]
struct Range {
    since: Option<u64>,
    limit: Option<i64>,
    /// Gives all that is kept, in place of the newest `limit`.
    #[serde(default)]
    all: bool,
}

type Asked = Result<Query<Range>, QueryRejection>;

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/log", page(|app| &app.runner.log))
        .route("/events", page(|app| &app.runner.log))
        .route("/log/stream", live(|app| &app.runner.log))
        .route("/server-log", page(|app| &app.requests.log))
        .route("/server-log/stream", live(|app| &app.requests.log))
}

fn bad_range() -> Response {
    refusal(StatusCode::BAD_REQUEST, "since, limit and Last-Event-ID must be whole numbers")
}

fn page<T: Serialize + Send + Sync + 'static>(log: fn(&App) -> &Log<T>) -> MethodRouter<Arc<App>> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Page<'a, T> {
        events: Vec<&'a Event<T>>,
        next_log_event_id: u64,
    }
    get(async move |app: State, asked: Asked| {
        let Ok(Query(Range { since, limit, all })) = asked else { return bad_range() };
        let limit = if all { usize::MAX } else { limit.unwrap_or(500).clamp(1, 2000) as usize };
        let (events, next_log_event_id) = log(&app).page(since.unwrap_or(0), limit);
        Json(Page { events: events.iter().map(Arc::as_ref).collect(), next_log_event_id })
            .into_response()
    })
}

fn live<T: Serialize + Send + Sync + 'static>(log: fn(&App) -> &Log<T>) -> MethodRouter<Arc<App>> {
    get(async move |app: State, method: Method, headers: HeaderMap, asked: Asked| {
        // A client that connects again keeps its URL, and adds this header.
        let resumed = headers.get("last-event-id").map(|id| id.to_str().ok()?.parse().ok());
        let since = match (asked, resumed) {
            _ if method == Method::HEAD => return StatusCode::NOT_FOUND.into_response(),
            (Err(_), _) | (_, Some(None)) => return bad_range(),
            (Ok(range), resumed) => resumed.flatten().or(range.since).unwrap_or(0),
        };
        // An id that this log has not reached is of an earlier process.
        let since = Some(since).filter(|since| *since < log(&app).page(0, 0).1).unwrap_or(0);
        let events = stream::unfold((app.0.clone(), since), move |(app, since)| async move {
            loop {
                let (events, next) = log(&app).page(since, usize::MAX);
                let text = |event: &Arc<Event<T>>| {
                    streams::event(
                        Some(event.id),
                        "log",
                        &serde_json::to_string(&**event).unwrap_or_default(),
                    )
                };
                if !events.is_empty() {
                    return Some((events.iter().map(text).collect(), (app, next - 1)));
                }
                tokio::time::sleep(POLL).await;
            }
        });
        streams::open(&app, events)
    })
}
