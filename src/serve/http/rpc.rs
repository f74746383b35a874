//! JSON-RPC over POST. rmcp answers each message; this adds what relays of the Python indexer rely on.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes};
use axum::http::header::{ACCEPT, CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Request, StatusCode};
use axum::response::{IntoResponse, Response};
use rmcp::model::ErrorCode;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;
use tokio::sync::mpsc::Sender;

use super::trace::Trace;
use super::{App, State, streams};
use crate::base::mutex::locked;
use crate::serve::Server;
use crate::serve::message::{self, Incoming, error};

const LONGEST_BATCH: usize = 100;
const SESSION_HEADER: &str = "mcp-session-id";
/// From this revision on there are no sessions or batches, and an error has its own HTTP status.
const STATELESS_REVISION: &str = "2026-07-28";

pub struct Rpc {
    service: StreamableHttpService<Server, NeverSessionManager>,
    /// One for the process. Nothing depends on it, but older clients expect one.
    session_id: String,
    /// The open `/sse` streams, by their ids.
    pub listeners: Mutex<HashMap<String, Sender<String>>>,
}

impl Rpc {
    pub fn new(server: &Server) -> Self {
        // The guard has checked the host and the origin.
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .disable_allowed_hosts();
        let server = server.clone();
        Self {
            service: StreamableHttpService::new(
                move || Ok(server.for_another_client()),
                Arc::default(),
                config,
            ),
            session_id: uuid::Uuid::new_v4().simple().to_string(),
            listeners: Mutex::default(),
        }
    }

    async fn forward(&self, head: &Parts, message: &Value) -> Response {
        let mut head = head.clone();
        head.headers.remove(SESSION_HEADER);
        head.headers.remove(CONTENT_LENGTH);
        head.headers
            .insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        self.service
            .handle(Request::from_parts(head, Body::from(message.to_string())))
            .await
            .map(Body::new)
    }

    /// Nothing for a notification.
    async fn answer(&self, head: &Parts, message: Value) -> Option<Value> {
        let message = message::with_defaults(message);
        match message::check(&message) {
            Incoming::Message(_) => {}
            Incoming::Ignored => return None,
            Incoming::Refused(reply) => return Some(reply),
        }
        Some(read(self.forward(head, &message).await, &message["id"]).await?.1)
    }
}

async fn read(response: Response, id: &Value) -> Option<(StatusCode, Value)> {
    let status = Some(response.status()).filter(|status| *status != StatusCode::ACCEPTED)?;
    let bytes = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
    let reply = serde_json::from_slice(&bytes).unwrap_or_else(|_| {
        error(id, ErrorCode::INVALID_REQUEST, &String::from_utf8_lossy(&bytes))
    });
    Some((status, reply))
}

fn is_stateless(head: &Parts, message: &Value) -> bool {
    let named = head.headers.get("mcp-protocol-version").and_then(|value| value.to_str().ok());
    named.is_some_and(|version| version >= STATELESS_REVISION)
        || !message["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"].is_null()
        || message["method"] == "server/discover"
}

pub async fn post(app: State, head: Parts, body: Bytes) -> Response {
    let message = match message::parse(&body) {
        Ok(message) => message,
        Err(reply) => {
            return finish(
                &app,
                &head,
                Trace::unparsable(reply["error"]["message"].as_str().unwrap_or_default()),
                Some(reply),
            );
        }
    };
    let trace = app.requests.trace(&message);
    let is_stateless = is_stateless(&head, &message);
    if is_stateless && stream_id(&head).is_none() {
        return stateless(&app, &head, &message, trace).await;
    }
    let reply = match message {
        // So that a client of `/sse` falls back to `initialize`.
        _ if is_stateless => Some(error(
            &message["id"],
            ErrorCode::METHOD_NOT_FOUND,
            "this revision is served at /mcp",
        )),
        Value::Array(batch) if (1..=LONGEST_BATCH).contains(&batch.len()) => {
            let mut replies = Vec::new();
            for message in batch {
                replies.extend(app.rpc.answer(&head, message).await);
            }
            (!replies.is_empty()).then(|| replies.into())
        }
        Value::Array(_) => Some(error(
            &Value::Null,
            ErrorCode::INVALID_REQUEST,
            "a batch holds from 1 to 100 requests",
        )),
        message => app.rpc.answer(&head, message).await,
    };
    finish(&app, &head, trace, reply)
}

async fn stateless(app: &App, head: &Parts, message: &Value, trace: Trace) -> Response {
    let response = app.rpc.forward(head, message).await;
    let is_stream = response
        .headers()
        .get(CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
    let (errors, mut response) = match is_stream {
        true => (0, streams::counted(app, response)),
        false => match read(response, &message["id"]).await {
            Some((status, reply)) => {
                (count_errors(&reply), (status, axum::Json(reply)).into_response())
            }
            None => (0, StatusCode::ACCEPTED.into_response()),
        },
    };
    response.extensions_mut().insert(trace.with_errors(errors));
    response
}

fn count_errors(reply: &Value) -> usize {
    reply
        .as_array()
        .map_or(std::slice::from_ref(reply), Vec::as_slice)
        .iter()
        .filter(|it| !it["error"].is_null())
        .count()
}

fn stream_id(head: &Parts) -> Option<&str> {
    head.uri.query()?.split('&').find_map(|pair| pair.strip_prefix("sessionId="))
}

/// A client of `/sse` reads the reply on its stream, and a relay in the body.
fn finish(app: &App, head: &Parts, trace: Trace, reply: Option<Value>) -> Response {
    let trace = trace.with_errors(reply.as_ref().map_or(0, count_errors));
    if let Some((id, reply)) = stream_id(head).zip(reply.as_ref()) {
        let mut listeners = locked(&app.rpc.listeners);
        // One that has fallen so far behind is ended, which its client notices.
        if listeners.get(id).is_some_and(|listener| listener.try_send(reply.to_string()).is_err()) {
            listeners.remove(id);
        }
    }
    let response = reply.map_or_else(
        || StatusCode::ACCEPTED.into_response(),
        |reply| axum::Json(reply).into_response(),
    );
    ([(SESSION_HEADER, app.rpc.session_id.as_str())], axum::Extension(trace), response)
        .into_response()
}
