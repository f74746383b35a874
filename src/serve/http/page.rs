//! The web page, and the routes that it reads code through.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{App, State, refusal};
use crate::index;
use crate::navigate::View;
use crate::tools::Tool;
use crate::tools::lean::{self, Sheet, browse};

const MOST_DIAGNOSTICS: usize = 2000;
const SCRIPT: &str = "text/javascript";
/// A file of the page, by its name and its type.
macro_rules! page_file {
    ($name:literal, $kind:expr) => {
        ($name, $kind, include_str!(concat!("../web/", $name)))
    };
}

const FILES: &[(&str, &str, &str)] = &[
    page_file!("index.html", "text/html"),
    page_file!("style.css", "text/css"),
    page_file!("address.js", SCRIPT),
    page_file!("api.js", SCRIPT),
    page_file!("diagnostics.js", SCRIPT),
    page_file!("dom.js", SCRIPT),
    page_file!("drawing.js", SCRIPT),
    page_file!("explore.js", SCRIPT),
    page_file!("frame.js", SCRIPT),
    page_file!("logs.js", SCRIPT),
    page_file!("main.js", SCRIPT),
    page_file!("manage.js", SCRIPT),
    page_file!("panel.js", SCRIPT),
    page_file!("rows.js", SCRIPT),
    page_file!("source.js", SCRIPT),
    page_file!("status.js", SCRIPT),
];

pub fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/server/ui", get(async |app: State| file(&app, "index.html")))
        .route(
            "/server/ui/{name}",
            get(async |app: State, Path(name): Path<String>| file(&app, &name)),
        )
        .route("/lean/{tool}", ask::<Sheet>())
        .route("/browse/list/{tool}", ask::<browse::List>())
        .route("/browse/folder", question(browse::folder))
        .route("/browse/source", question(browse::source))
        .route("/browse/state", question(browse::state))
        .route("/browse/meaning", question(browse::meaning))
        .route("/browse/neighbours", question(browse::neighbours))
        .route("/diagnostics", get(diagnostics))
}

fn file(app: &App, name: &str) -> Response {
    let Some((_, kind, text)) = FILES.iter().find(|file| file.0 == name) else {
        return refusal(StatusCode::NOT_FOUND, "Not found");
    };
    let security = &app.settings.security;
    let mut policy = String::from(
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; form-action 'none'",
    );
    // Without a token to ask for, a foreign page could frame this one and have its buttons clicked.
    if security.token.is_none() {
        policy += &format!(
            "; frame-ancestors 'self' http://localhost:* http://127.0.0.1:* {}",
            security.cors_origin.as_deref().unwrap_or_default()
        );
    }
    let headers = [
        (CONTENT_TYPE, format!("{kind}; charset=utf-8")),
        (CONTENT_SECURITY_POLICY, policy),
        (CACHE_CONTROL, "no-cache".into()),
    ];
    (headers, *text).into_response()
}

fn or_refusal(result: Result<anyhow::Result<impl IntoResponse>, rmcp::ErrorData>) -> Response {
    match result {
        Ok(Ok(body)) => body.into_response(),
        Ok(Err(error)) => refusal(StatusCode::BAD_REQUEST, &lean::shortened(&format!("{error:#}"))),
        Err(error) => refusal(StatusCode::INTERNAL_SERVER_ERROR, &error.message),
    }
}

/// A lean tool's answer as a `T`, whichever toolset is served.
fn ask<T: From<Sheet> + Serialize + Send + 'static>() -> MethodRouter<Arc<App>> {
    post(async |app: State, Path(name): Path<String>, body: Bytes| {
        let is_named = |tool: &&Tool<_>| tool.name.strip_prefix("cpp_") == Some(&name);
        let Some(tool) = lean::TOOLS.iter().find(is_named) else {
            return refusal(StatusCode::NOT_FOUND, "Not found");
        };
        let work = move |sessions: &index::Sessions| {
            Ok(Json(T::from(tool.ask(sessions, &serde_json::from_slice(&body)?)?)))
        };
        or_refusal(app.server.work(work).await)
    })
}

fn question<A: DeserializeOwned + 'static, T: Serialize + Send + 'static>(
    answer: fn(&View, &A) -> anyhow::Result<T>,
) -> MethodRouter<Arc<App>> {
    post(async move |app: State, body: Bytes| {
        let work = move |sessions: &index::Sessions| {
            let arguments = serde_json::from_slice(&body)?;
            View::ask(&sessions.home, |view| answer(view, &arguments)).map(Json)
        };
        or_refusal(app.server.work(work).await)
    })
}

async fn diagnostics(app: State) -> Response {
    let list = |sessions: &index::Sessions| {
        let all = sessions.home.ask(|store, _| Ok(index::diagnostics(store)?))?;
        Ok(Json(json!({"total": all.len(), "diagnostics": all[..all.len().min(MOST_DIAGNOSTICS)]})))
    };
    or_refusal(app.server.work(list).await)
}
