//! The shared server: MCP, status, management and the web page, on one port.

mod commands;
mod graph_cache;
mod guard;
mod listener;
mod logs;
mod page;
mod rpc;
mod security;
mod status;
mod streams;
mod tls;
mod trace;

use std::sync::Arc;

use anyhow::{Context, Result};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;
use tokio::sync::Semaphore;

pub use security::{Profile, Security, TlsMode};

use super::{CONCURRENT_CALLS, Server};
use crate::base::notice::log_line;
use crate::index::{PortLock, Sessions, WatchSettings};
use crate::operate::{Runner, Watcher, now};
use crate::tools::Toolset;

const MOST_STREAMS: usize = 64;
/// Threads for status and commands, which must answer while every tool call is busy.
const SPARE_THREADS: usize = 16;

pub struct HttpSettings {
    pub host: String,
    pub port: u16,
    pub has_management: bool,
    pub security: Security,
    /// The defaults of the watcher and of the commands.
    pub watch: WatchSettings,
    pub starts_watcher: bool,
}

struct App {
    server: Server,
    settings: HttpSettings,
    url: String,
    started_at: String,
    runner: Arc<Runner>,
    watcher: Watcher,
    requests: trace::RequestLog,
    rpc: rpc::Rpc,
    streams: Arc<Semaphore>,
}

type State = axum::extract::State<Arc<App>>;

fn refusal(status: StatusCode, message: &str) -> Response {
    (status, Json(json!({"error": message}))).into_response()
}

/// Runs `work` where it may block.
async fn reply(work: impl FnOnce() -> Response + Send + 'static) -> Response {
    super::blocking(work)
        .await
        .unwrap_or_else(|error| refusal(StatusCode::INTERNAL_SERVER_ERROR, &error.message))
}

/// Serves until it is interrupted.
pub fn serve_http(sessions: Sessions, toolset: Toolset, settings: HttpSettings) -> Result<()> {
    settings.security.check(&settings.host)?;
    let session = sessions.home.clone();
    let project = &session.project;
    let address = format!("{}:{}", security::in_url(&settings.host), settings.port);
    let socket = std::net::TcpListener::bind(&address)
        .with_context(|| format!("cannot listen on {address}"))?;
    let port = socket.local_addr()?.port();
    let lock = PortLock::take(project, &settings.host, port)?;
    let acceptor = tls::acceptor(&settings.security, &settings.host, &project.folder)?;
    let url =
        format!("{}://{}:{port}", settings.security.scheme(), security::in_url(&settings.host));

    let server = Server::new(sessions, toolset);
    let app = Arc::new(App {
        rpc: rpc::Rpc::new(&server),
        requests: trace::RequestLog::new(settings.security.token.clone()),
        server,
        settings,
        url,
        started_at: now(),
        runner: Arc::default(),
        watcher: Watcher::default(),
        streams: Arc::new(Semaphore::new(MOST_STREAMS)),
    });
    let (interrupt, mut interrupted) = tokio::sync::mpsc::channel(1);
    ctrlc::set_handler(move || _ = interrupt.try_send(()))?;
    match app.settings.starts_watcher {
        true => app.watcher.start(&session, session.project.jobs, app.settings.watch.clone()),
        false => session.prepare(),
    }
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .max_blocking_threads(CONCURRENT_CALLS + SPARE_THREADS)
        .build()?;
    // Relays wait for this very line.
    log_line(format!("[mcp-cpp-project-indexer] HTTP JSON-RPC listening on {}/mcp", app.url));
    let ended = runtime.block_on(async {
        let ended = tokio::select! {
            failure = listener::listen(socket, acceptor, router(&app)) => failure,
            _ = interrupted.recv() => Ok(()),
        };
        app.server.stop_calls().await;
        ended
    });
    app.runner.stop(false);
    runtime.shutdown_background();
    drop(lock);
    ended
}

/// The guard sees every request first, and has made its path plain by the time that it is routed.
fn router(app: &Arc<App>) -> Router {
    let management = Router::new()
        .route("/status", get(status::management))
        .route("/capabilities", get(status::capabilities))
        .route("/command", post(commands::run))
        .merge(logs::routes());
    let routes = Router::new()
        .route("/", get(status::health).post(rpc::post))
        .route("/health", get(status::health))
        .route("/status", get(status::whole))
        .route("/mcp", get(streams::notifications).post(rpc::post))
        .route("/rpc", post(rpc::post))
        .route("/messages", post(rpc::post))
        .route("/sse", get(streams::replies))
        .nest("/management", management)
        .merge(page::routes())
        .fallback(async || refusal(StatusCode::NOT_FOUND, "Not found"))
        .layer(axum::extract::DefaultBodyLimit::disable())
        .with_state(app.clone());
    Router::new()
        .fallback_service(routes)
        .layer(axum::middleware::from_fn_with_state(app.clone(), guard::guard))
}
