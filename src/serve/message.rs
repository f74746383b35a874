//! Reads a client's message, on either transport.

use rmcp::model::{ClientJsonRpcMessage, ErrorCode};
use serde_json::{Value, json};

pub enum Incoming {
    Message(Box<ClientJsonRpcMessage>),
    Ignored,
    /// With the reply.
    Refused(Value),
}

/// The error is the reply.
pub fn parse(bytes: &[u8]) -> Result<Value, Value> {
    let text = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    serde_json::from_slice(text)
        .map_err(|cause| error(&Value::Null, ErrorCode::PARSE_ERROR, &format!("not JSON: {cause}")))
}

pub fn check(value: &Value) -> Incoming {
    match serde::Deserialize::deserialize(value) {
        Ok(message) => Incoming::Message(message),
        // A notification gets no reply, whatever is wrong with it.
        Err(_) if value["method"].is_string() && value.get("id").is_none() => Incoming::Ignored,
        Err(_) => Incoming::Refused(error(
            &value["id"],
            ErrorCode::INVALID_REQUEST,
            "expected one JSON-RPC 2.0 request",
        )),
    }
}

pub fn error(id: &Value, code: ErrorCode, message: &str) -> Value {
    let id = if id.is_string() || id.is_number() { id } else { &Value::Null };
    json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}})
}

/// Fills in what scripts written for the Python indexer leave out.
pub fn with_defaults(mut message: Value) -> Value {
    let defaults = match message["method"].as_str() {
        Some("initialize") => {
            json!({"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "", "version": ""}})
        }
        Some("tools/call") => json!({"arguments": {}}),
        _ => return message,
    };
    fill(&mut message["params"], &defaults);
    message
}

fn fill(value: &mut Value, defaults: &Value) {
    match defaults.as_object() {
        _ if value.is_null() => *value = defaults.clone(),
        Some(members) if value.is_object() => {
            members.iter().for_each(|(key, default)| fill(&mut value[key], default))
        }
        _ => {}
    }
}
