//! `POST /management/command`

use std::time::Duration;

use axum::Json;
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use strum::{EnumString, VariantNames};

use super::graph_cache::{self, Keep};
use super::status::RunnerReport;
use super::{App, State, refusal, reply};
use crate::index::{Project, WatchSettings};
use crate::operate::Job;
use crate::project::OptionChanges;
use crate::tools::Toolset;

#[derive(Clone, Copy, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum CommandName {
    Build,
    Update,
    FastUpdate,
    ModuleMap,
    ReloadIndex,
    FunctionGraphCacheStats,
    FunctionGraphCachePruneVersions,
    StartWatcher,
    StopWatcher,
    StopCommand,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Fields {
    jobs: Option<i64>,
    emit_diagnostic_file_indexes: Option<bool>,
    include_extensionless_headers: Option<bool>,
    use_git_ignore: Option<bool>,
    poll_interval_seconds: Option<f64>,
    debounce_seconds: Option<f64>,
    wait: Option<bool>,
    #[serde(flatten)]
    keep: Keep,
}

enum Failure {
    Invalid(String),
    Busy,
    Internal(String),
}

pub async fn run(app: State, body: Bytes) -> Response {
    let Ok(Value::Object(request)) = crate::serve::message::parse(&body) else {
        return refusal(
            StatusCode::BAD_REQUEST,
            "The body must be a JSON object, such as {\"command\": \"update\"}",
        );
    };
    let coded = |status, code: i32, error: &str| {
        (status, Json(json!({"error": error, "code": code, "data": null}))).into_response()
    };
    reply(move || match execute(&app, &request) {
        Ok(body) => Json(body).into_response(),
        Err(Failure::Invalid(error)) => coded(StatusCode::BAD_REQUEST, -32602, &error),
        Err(Failure::Busy) => coded(
            StatusCode::CONFLICT,
            -32010,
            "Another command is running; wait, or send stop_command",
        ),
        Err(Failure::Internal(error)) => refusal(StatusCode::INTERNAL_SERVER_ERROR, &error),
    })
    .await
}

fn parse(request: &Map<String, Value>) -> Result<(CommandName, Fields), Failure> {
    let name = request
        .get("command")
        .and_then(Value::as_str)
        .and_then(|it| it.trim().to_lowercase().replace('-', "_").parse().ok());
    let name = name.ok_or_else(|| {
        Failure::Invalid(format!("command must be one of: {}", CommandName::VARIANTS.join(", ")))
    })?;
    let fields = Fields::deserialize(request).map_err(|cause| {
        // Serde does not say which.
        let is_wrong =
            |(key, value): &(&String, &Value)| Fields::deserialize(json!({*key: value})).is_err();
        Failure::Invalid(format!(
            "{}: {cause}",
            request.iter().find(is_wrong).map_or("a field", |(key, _)| key)
        ))
    })?;
    Ok((name, fields))
}

fn execute(app: &App, request: &Map<String, Value>) -> Result<Value, Failure> {
    let ((name, fields), session, defaults) =
        (parse(request)?, &app.server.sessions.home, &app.settings.watch);
    let jobs = match fields.jobs {
        None | Some(0) => session.project.jobs,
        Some(jobs) => usize::try_from(jobs).unwrap_or(1),
    };
    let options = OptionChanges {
        emit_diagnostics: fields.emit_diagnostic_file_indexes.or(defaults.options.emit_diagnostics),
        include_extensionless_headers: fields
            .include_extensionless_headers
            .or(defaults.options.include_extensionless_headers),
        git_ignore: fields.use_git_ignore.or(defaults.options.git_ignore),
        ..OptionChanges::default()
    };
    let start = |job: Job| match app
        .runner
        .start(&job.arguments(&Project { jobs, ..session.project.clone() }, &options), &[])
    {
        Ok(true) => Ok(json!(RunnerReport::of(app))),
        Ok(false) => Err(Failure::Busy),
        Err(error) => Err(Failure::Internal(format!("{error:#}"))),
    };
    let beside_runner =
        |key: &str, value: Value| Ok(json!({key: value, "management": RunnerReport::of(app)}));
    let index_root = session.project.folder.path();
    match name {
        CommandName::Build => start(Job::Build),
        CommandName::Update => start(Job::Update),
        CommandName::FastUpdate => start(Job::FastUpdate),
        CommandName::ModuleMap => start(Job::ModuleMap),
        CommandName::ReloadIndex => {
            let reloaded = reload(app)?;
            app.runner.say("The index is reloaded.");
            beside_runner("reloaded", reloaded)
        }
        CommandName::FunctionGraphCacheStats => beside_runner(
            "functionGraphCache",
            json!({"indexRoot": index_root, "stats": graph_cache::stats()}),
        ),
        CommandName::FunctionGraphCachePruneVersions => beside_runner(
            "functionGraphCache",
            graph_cache::prune(fields.keep, index_root)
                .map_err(|it| Failure::Invalid(it.into()))?,
        ),
        CommandName::StartWatcher => {
            let duration = |seconds: f64| Duration::from_secs_f64(seconds.clamp(0.0, 86_400.0));
            let debounce = fields.debounce_seconds.map_or(defaults.debounce, duration);
            let poll = fields.poll_interval_seconds.map(duration).or(defaults.poll_interval);
            app.watcher.start(session, jobs, WatchSettings::new(debounce, poll, options.clone()));
            app.runner.say("The watcher is running.");
            beside_runner("watcher", json!(app.watcher.status()))
        }
        CommandName::StopWatcher => {
            app.watcher.stop();
            app.runner.say("The watcher is stopped.");
            beside_runner("watcher", json!(app.watcher.status()))
        }
        CommandName::StopCommand => {
            app.runner.stop(fields.wait.unwrap_or(false));
            Ok(json!(RunnerReport::of(app)))
        }
    }
}

fn reload(app: &App) -> Result<Value, Failure> {
    let (sessions, reason) =
        (&app.server.sessions, Map::from_iter([("reason".into(), "management command".into())]));
    let outcome = Toolset::Classic
        .find(&sessions.home, "reload_index_cache")
        .map(|tool| tool.call(sessions, &reason));
    let text = outcome.and_then(|outcome| outcome.texts.into_iter().next()).unwrap_or_default();
    serde_json::from_str(&text).map_err(|_| Failure::Internal(text))
}
