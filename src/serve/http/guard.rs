//! What every request passes: the checks on who sends it, the bound on its body, CORS and the log.

use std::net::SocketAddr;

use axum::body::{Body, HttpBody};
use axum::extract::Request;
use axum::http::header::{CONNECTION, CONTENT_TYPE, HOST, LOCATION, ORIGIN, WWW_AUTHENTICATE};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::json;

use super::listener::PATIENCE;
use super::security::is_loopback;
use super::trace::Exchange;
use super::{App, State, refusal};
use crate::serve::LONGEST_REQUEST;

const CORS: [(&str, &str); 3] = [
    ("access-control-allow-methods", "GET, POST, OPTIONS"),
    (
        "access-control-allow-headers",
        "Content-Type, Accept, Authorization, x-api-key, Mcp-Session-Id, Last-Event-ID, MCP-Protocol-Version, Mcp-Method, Mcp-Name",
    ),
    ("access-control-expose-headers", "Mcp-Session-Id"),
];

pub async fn guard(app: State, request: Request, next: Next) -> Response {
    let (method, written) = (request.method().clone(), request.uri().path().to_owned());
    let trimmed =
        Some(written.trim_end_matches('/')).filter(|path| !path.is_empty()).unwrap_or("/");
    let path = trimmed
        .strip_prefix("/server")
        .filter(|rest| rest.starts_with("/management/"))
        .unwrap_or(trimmed);
    let (mut response, request_bytes) = match check(&app, &request, path) {
        // A stranger is not to hold one of the connections.
        Some(refusal) => (([(CONNECTION, "close")], refusal).into_response(), 0),
        None if method == Method::OPTIONS => (StatusCode::NO_CONTENT.into_response(), 0),
        None if written == "/server/ui" => {
            ((StatusCode::MOVED_PERMANENTLY, [(LOCATION, "/server/ui/")]).into_response(), 0)
        }
        None => pass(request, path, next).await,
    };
    let headers = response.headers_mut();
    if let Some(origin) =
        app.settings.security.cors_origin.as_ref().and_then(|origin| origin.parse().ok())
    {
        headers.insert("access-control-allow-origin", origin);
    }
    for (name, value) in CORS.into_iter().chain([("x-content-type-options", "nosniff")]) {
        headers.insert(name, HeaderValue::from_static(value));
    }
    if headers.get(CONTENT_TYPE).is_some_and(|kind| kind == "application/json") {
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json; charset=utf-8"));
    }
    let is_polled =
        matches!(path, "/status" | "/browse/state" | "/management/status" | "/management/log")
            || path.starts_with("/management/server-log");
    if !is_polled || !response.status().is_success() {
        let (status, response_bytes) = (response.status(), response.body().size_hint().lower());
        let trace = response.extensions_mut().remove();
        app.requests.record(Exchange {
            method,
            path: &written,
            status,
            request_bytes,
            response_bytes,
            trace,
        });
    }
    response
}

fn check(app: &App, request: &Request, path: &str) -> Option<Response> {
    let (security, method) = (&app.settings.security, request.method());
    let header = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or("?"));
    // A page on a hostile site can have its name lead here. Beyond loopback, TLS and authentication stand in its way.
    let is_own_host = |host: &str| {
        let is_own = |name: &str| {
            is_loopback(name)
                || security.allowed_hosts.iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        host.parse::<Authority>().is_ok_and(|it| is_own(it.host()) && !host.contains('@'))
    };
    let checks_host = is_loopback(&app.settings.host) || !security.allowed_hosts.is_empty();
    if checks_host && !header(HOST).is_none_or(is_own_host) {
        return Some(refusal(StatusCode::FORBIDDEN, "Host not allowed; see --http-allow-host"));
    }
    let is_welcome = |origin: &str| {
        let site = origin.strip_prefix("https://").or_else(|| origin.strip_prefix("http://"));
        site.zip(header(HOST)).is_some_and(|(site, host)| site.eq_ignore_ascii_case(host))
            || security
                .cors_origin
                .as_deref()
                .is_some_and(|allowed| allowed == "*" || allowed == origin)
    };
    if !header(ORIGIN).is_none_or(is_welcome) {
        return Some(refusal(
            StatusCode::FORBIDDEN,
            "Origin not allowed; see --management-cors-origin",
        ));
    }
    let is_page = path == "/server/ui" || path.starts_with("/server/ui/");
    let is_read = matches!(*method, Method::GET | Method::HEAD);
    if *method == Method::OPTIONS || is_read && (is_page || matches!(path, "/" | "/health")) {
        return None;
    } else if path.starts_with("/.well-known/oauth-") {
        let auth = if security.token.is_some() { "token" } else { "none" };
        return Some(
            (
                StatusCode::NOT_FOUND,
                axum::Json(json!({"error": "This server does not use OAuth", "auth": auth})),
            )
                .into_response(),
        );
    } else if path.starts_with("/management/") && !app.settings.has_management {
        return Some(refusal(
            StatusCode::NOT_FOUND,
            "Not found; the server runs without --enable-management-api",
        ));
    }
    if !request
        .extensions()
        .get::<SocketAddr>()
        .is_some_and(|peer| security.admits_address(peer.ip()))
    {
        return Some(refusal(StatusCode::FORBIDDEN, "Client IP not allowed"));
    }
    let unauthorised = || {
        (
            [(WWW_AUTHENTICATE, "Bearer")],
            refusal(StatusCode::UNAUTHORIZED, "Management token required"),
        )
            .into_response()
    };
    (!security.admits_token(request.headers())).then(unauthorised)
}

/// Reads the whole body, and routes the request by its plain path. Also returns the body's size.
async fn pass(request: Request, path: &str, next: Next) -> (Response, usize) {
    let (mut head, body) = request.into_parts();
    // An open route is a GET, whose body is not worth waiting for.
    let body = if matches!(head.method, Method::GET | Method::HEAD) { Body::empty() } else { body };
    let limit = LONGEST_REQUEST as usize;
    let too_large = || {
        (
            refusal(
                StatusCode::PAYLOAD_TOO_LARGE,
                "The body is cut short, or larger than the limit of 4 MiB",
            ),
            0,
        )
    };
    if body.size_hint().lower() > limit as u64 {
        return too_large();
    }
    let bytes = match tokio::time::timeout(PATIENCE, axum::body::to_bytes(body, limit)).await {
        Ok(Ok(bytes)) => bytes,
        Ok(Err(_)) => return too_large(),
        Err(_) => {
            return (refusal(StatusCode::REQUEST_TIMEOUT, "The body did not arrive in 10 s"), 0);
        }
    };
    let plain = head.uri.query().map_or_else(|| path.into(), |query| format!("{path}?{query}"));
    head.uri = plain.parse().unwrap_or(head.uri);
    let length = bytes.len();
    (next.run(Request::from_parts(head, Body::from(bytes))).await, length)
}
