//! The log of requests, which is also mirrored to stderr.

use std::borrow::Cow;

use axum::http::{Method, StatusCode};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::base::notice::{log_line, printable};
use crate::operate::Log;

const LONGEST_TEXT: usize = 500;
const MOST_ENTRIES: usize = 30;
const DEEPEST: usize = 4;
/// Of the text in one request's arguments, all together.
const ARGUMENT_BYTES: usize = 2000;
const MOST_ITEMS: usize = 20;

/// What a JSON-RPC request asked for. A handler leaves it in its response.
#[derive(Clone)]
pub struct Trace {
    detail: String,
    mcp: Value,
}

fn cut(text: &str, most: usize) -> String {
    let end = text.floor_char_boundary(most);
    if end < text.len() { format!("{}...<truncated>", &text[..end]) } else { text.into() }
}

fn bounded(value: &Value, depth: usize, room: &mut usize) -> Value {
    *room = room.saturating_sub(8);
    let is_cut = |length: usize| (length > MOST_ENTRIES).then_some("<truncated>");
    match value {
        Value::Array(_) | Value::Object(_) if depth == DEEPEST || *room == 0 => {
            "<truncated>".into()
        }
        Value::String(text) => {
            let kept = cut(text, LONGEST_TEXT.min(*room));
            *room = room.saturating_sub(kept.len());
            kept.into()
        }
        Value::Array(items) => {
            let kept = items.iter().take(MOST_ENTRIES).map(|item| bounded(item, depth + 1, room));
            kept.chain(is_cut(items.len()).map(Value::from)).collect()
        }
        Value::Object(members) => {
            let kept = members
                .iter()
                .take(MOST_ENTRIES)
                .map(|(key, it)| (cut(key, 60), bounded(it, depth + 1, room)));
            kept.chain(is_cut(members.len()).map(|mark| (mark.into(), true.into()))).collect()
        }
        other => other.clone(),
    }
}

impl Trace {
    pub fn unparsable(error: &str) -> Self {
        Self { detail: "parse_error".into(), mcp: json!({"parseError": error}) }
    }

    fn of(message: &Value) -> Self {
        let mut room = ARGUMENT_BYTES;
        let Some(batch) = message.as_array() else { return Self::of_one(message, &mut room) };
        let items: Vec<Self> =
            batch.iter().take(MOST_ITEMS).map(|it| Self::of_one(it, &mut room)).collect();
        let mut named: Vec<String> = items.iter().take(5).map(|item| item.detail.clone()).collect();
        named.extend((batch.len() > 5).then(|| format!("+{}", batch.len() - 5)));
        let detail = if batch.is_empty() {
            "batch(empty)".into()
        } else {
            format!("batch[{}]({})", batch.len(), named.join(","))
        };
        let items: Vec<Value> = items.into_iter().map(|item| item.mcp).collect();
        Self {
            detail,
            mcp: json!({"kind": "batch", "count": batch.len(), "items": items, "truncated": batch.len() > MOST_ITEMS}),
        }
    }

    fn of_one(message: &Value, room: &mut usize) -> Self {
        let Some(method) = message["method"].as_str().map(|it| cut(it, 60)) else {
            return Self { detail: "invalid".into(), mcp: json!({"kind": "invalid"}) };
        };
        let mut mcp = json!({"kind": "request", "id": bounded(&message["id"], DEEPEST, &mut 100), "method": method});
        let Some(tool) = message["params"]["name"]
            .as_str()
            .filter(|_| method == "tools/call")
            .map(|it| cut(it, 60))
        else {
            return Self { detail: method, mcp };
        };
        let arguments = &message["params"]["arguments"];
        let mut keys: Vec<String> = arguments
            .as_object()
            .into_iter()
            .flatten()
            .take(MOST_ENTRIES)
            .map(|(key, _)| cut(key, 60))
            .collect();
        keys.sort();
        let detail = format!(
            "tools/call:{tool}({}{})",
            keys[..keys.len().min(6)].join(","),
            if keys.len() > 6 { ",..." } else { "" }
        );
        (mcp["toolName"], mcp["argumentKeys"], mcp["arguments"]) =
            (tool.into(), keys.into(), bounded(arguments, 0, room));
        Self { detail, mcp }
    }

    pub fn with_errors(mut self, count: usize) -> Self {
        (self.mcp["outcome"], self.mcp["errorCount"]) =
            (if count == 0 { "success" } else { "error" }.into(), count.into());
        self
    }
}

pub struct Exchange<'a> {
    pub method: Method,
    pub path: &'a str,
    pub status: StatusCode,
    pub request_bytes: usize,
    pub response_bytes: u64,
    pub trace: Option<Trace>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TraceEntry {
    stream: &'static str,
    message: String,
    detail: String,
    status: u16,
    request_bytes: usize,
    response_bytes: u64,
    path: String,
    /// As text, which takes a tenth of the room.
    #[serde(skip_serializing_if = "Option::is_none")]
    mcp: Option<Box<RawValue>>,
}

pub struct RequestLog {
    pub log: Log<TraceEntry>,
    token: Option<String>,
}

impl RequestLog {
    pub fn new(token: Option<String>) -> Self {
        Self { log: Log::default(), token }
    }

    /// A client may put the token anywhere.
    fn without_token(&self, text: &str) -> String {
        self.token.as_ref().map_or_else(|| text.into(), |token| text.replace(token, "<token>"))
    }

    /// The token goes first, since a cut could leave half of it.
    pub fn trace(&self, message: &Value) -> Trace {
        let mut message = Cow::Borrowed(message);
        if self.token.is_some() {
            self.redact(message.to_mut());
        }
        Trace::of(&message)
    }

    fn redact(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.without_token(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact(item)),
            Value::Object(members) => {
                members.values_mut().for_each(|member| self.redact(member));
                *members = std::mem::take(members)
                    .into_iter()
                    .map(|(key, it)| (self.without_token(&key), it))
                    .collect();
            }
            _ => {}
        }
    }

    pub fn record(
        &self,
        Exchange { method, path, status, request_bytes, response_bytes, trace }: Exchange,
    ) {
        let is_rpc =
            trace.is_some() || matches!(path.trim_end_matches('/'), "/mcp" | "/rpc" | "/messages");
        let (detail, mcp) = trace.map(|trace| (trace.detail, trace.mcp)).unzip();
        let clean = |text: &str| printable(&cut(&self.without_token(text), LONGEST_TEXT));
        let (method, path, detail, status) = (
            clean(method.as_str()),
            clean(path),
            clean(detail.as_deref().unwrap_or("-")),
            status.as_u16(),
        );
        let message = format!(
            "[mcp-cpp-project-indexer-http] \"{method} {path} HTTP/1.1\" {status} - mcp={detail} requestBytes={request_bytes} responseBytes={response_bytes}"
        );
        log_line(message.clone());
        let mcp = mcp.and_then(|mcp| serde_json::value::to_raw_value(&mcp).ok());
        self.log.push(TraceEntry {
            stream: if is_rpc { "mcp" } else { "http" },
            message,
            detail,
            status,
            request_bytes,
            response_bytes,
            path,
            mcp,
        });
    }
}
