//! Health, status, the dashboard and capabilities.

use axum::Json;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Value, json};

use super::commands::CommandName;
use super::{App, State, reply};
use crate::index::MODULE_MAP_FILE;
use crate::operate::status::{ServerStatus, Status, bytes_text, count_text, or_dash, uptime_text};
use crate::operate::{Process, RunnerState};
use crate::project::WorkTree;
use crate::tools::Capabilities;

const NAME: &str = env!("CARGO_PKG_NAME");
const VERSION: &str = env!("CARGO_PKG_VERSION");

pub async fn health() -> Json<Value> {
    Json(json!({"status": "ok", "server": NAME, "version": VERSION}))
}

pub async fn capabilities(app: State) -> Response {
    reply(move || {
        let tools = app.server.toolset.offered(&app.server.sessions.home).tools;
        let head = json!({"schema": "mcp.server.capabilities.v1", "server": {"name": NAME, "version": VERSION, "domain": "cpp"}});
        Json(merged(head, Capabilities::of(&tools))).into_response()
    })
    .await
}

pub async fn whole(app: State) -> Response {
    reply(move || {
        let report = Report::of(&app);
        let mut status = merged(report.status(), json!({"dashboard": report.dashboard()}));
        if app.settings.has_management {
            status["management"] = report.management();
        }
        Json(status).into_response()
    })
    .await
}

pub async fn management(app: State) -> Response {
    reply(move || {
        let report = Report::of(&app);
        Json(merged(report.management(), json!({"status": report.status()}))).into_response()
    })
    .await
}

/// The members of two objects.
fn merged(mut first: Value, second: impl Serialize) -> Value {
    if let (Some(members), Value::Object(more)) = (first.as_object_mut(), json!(second)) {
        members.extend(more);
    }
    first
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunnerReport {
    #[serde(flatten)]
    state: RunnerState,
    process: Option<Process>,
    next_log_event_id: u64,
    available_commands: &'static [&'static str],
}

impl RunnerReport {
    pub fn of(app: &App) -> Self {
        let state = app.runner.state();
        Self {
            process: state.pid.map(Process::of),
            state,
            next_log_event_id: app.runner.log.page(0, 0).1,
            available_commands: <CommandName as strum::VariantNames>::VARIANTS,
        }
    }
}

struct Report<'a> {
    app: &'a App,
    status: Status,
    process: Process,
}

impl<'a> Report<'a> {
    fn of(app: &'a App) -> Self {
        let process = Process::of(std::process::id());
        let server = ServerStatus {
            name: NAME.into(),
            version: VERSION.into(),
            transport: "http".into(),
            url: format!("{}/mcp", app.url),
            started_at: app.started_at.clone(),
            pid: process.pid,
            process: process.clone(),
        };
        let status = Status {
            server: Some(server),
            watcher: app.watcher.status(),
            ..Status::of(&app.server.sessions.home)
        };
        Self { app, status, process }
    }

    fn status(&self) -> Value {
        let project = &self.app.server.sessions.home.project;
        let reason = WorkTree::find(&project.root).err().map(|error| format!("{error:#}"));
        let rest = json!({
            "changeTracking": {"available": reason.is_none(), "reason": reason},
            "moduleMap": {"loaded": self.status.index.state_fingerprint.is_some(), "path": project.folder.file(MODULE_MAP_FILE)},
        });
        merged(json!(self.status), rest)
    }

    fn management(&self) -> Value {
        let security = &self.app.settings.security;
        let mode = match (security.requires_client_certificate, &security.token) {
            (true, _) => "mtls",
            (_, Some(_)) => "token",
            _ => "none",
        };
        json!({
            "enabled": true,
            "requiresToken": security.token.is_some(),
            "security": {
                "profile": security.profile, "tlsMode": security.tls, "authMode": mode, "corsOrigin": security.cors_origin,
                "allowIps": security.allowed_addresses, "requiresClientCertificate": security.requires_client_certificate,
            },
            "runner": RunnerReport::of(self.app),
            "dashboard": self.dashboard(),
            "watcher": self.status.watcher,
        })
    }

    fn dashboard(&self) -> Value {
        let (Status { project, index, watcher, locks, .. }, process) =
            (&self.status, &self.process);
        let with_texts = |counts: &[(&str, u64)]| -> Value {
            counts
                .iter()
                .flat_map(|&(name, count)| {
                    [
                        (name.to_owned(), json!(count)),
                        (format!("{name}Text"), count_text(count).into()),
                    ]
                })
                .collect()
        };
        let (ram, uptime, counts) =
            (or_dash(process.rss_bytes, bytes_text), process.uptime_seconds(), index.counts);
        let work = json!({
            "cpuTimeSeconds": process.cpu_time_seconds, "cpuTimeText": process.cpu_time_text,
            "threads": process.threads, "threadsText": or_dash(process.threads, |it| it.to_string()),
        });
        let server = json!({
            "url": format!("{}/mcp", self.app.url), "pid": process.pid,
            "ramBytes": process.rss_bytes, "ramText": ram, "heapBytes": process.rss_bytes, "heapText": ram,
            "cpuCoresAverage": process.cpu_cores_average, "cpuPercentMachine": process.cpu_percent_machine, "cpuText": process.cpu_text,
            "uptimeSeconds": uptime, "uptimeText": or_dash(uptime, uptime_text),
        });
        let watching = json!({
            "running": watcher.running, "runningText": if watcher.running { "running" } else { "stopped" },
            "lockHeld": watcher.lock_held, "lockText": if watcher.lock_held { "held" } else { "not-held" }, "last": watcher.last_result(),
        });
        let own = &self.app.server.sessions.home.project;
        let has_detail = own.folder.remembered().options.emit_diagnostics;
        let mode = json!({"diagnosticFileSections": has_detail, "diagnosticFileSectionsText": if has_detail { "ON" } else { "OFF" }, "theme": null});
        json!({
            "project": {"root": project.root, "text": project.root},
            "index": {"root": project.index_root, "text": project.index_root},
            "server": merged(server, &work),
            "watcher": merged(watching, with_texts(&[("updateCount", watcher.update_count())])),
            "counts": with_texts(&[("files", counts.files), ("symbols", counts.symbols), ("data", counts.data), ("modules", counts.modules), ("diagnostics", counts.diagnostics)]),
            "stats": merged(with_texts(&[("codeLines", index.stats.total_code_lines), ("tokens", index.stats.total_tokens)]), &work),
            "locks": {"updateFile": locks.update_lock_file_exists, "watcherFile": locks.watcher_lock_file_exists},
            "mode": merged(mode, with_texts(&[("jobs", own.threads() as u64)])),
        })
    }
}
