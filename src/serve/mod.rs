//! The MCP server. The only module that knows rmcp, tokio and axum.

mod http;
mod message;
mod stdio;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListPromptsResult, ListResourceTemplatesResult, ListResourcesResult, ListToolsResult,
    MetaObject, PaginatedRequestParams, ServerCapabilities, ServerConfig, SubscriptionFilter, Tool,
    ToolAnnotations,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::{Mutex, Notify, Semaphore};

pub use http::{HttpSettings, Profile, Security, TlsMode, serve_http};

use crate::base::cancel;
use crate::base::cancel::Interest;
use crate::index::Sessions;
use crate::tools::{self, AnyTool, Outcome, Toolset};

/// How often the index is asked whether it brings other tools now.
const TOOL_CHECK: Duration = Duration::from_secs(1);
/// More calls than this wait their turn, which bounds threads and open databases.
const CONCURRENT_CALLS: usize = 16;
/// Calls that are quicker than this run only two to a core. More at once would be no faster, and
/// each thread that has run one keeps memory.
const QUICK_CALL: Duration = Duration::from_millis(200);
const LONGEST_REQUEST: u64 = 4 << 20;
/// How long cancelled calls get to stop their git processes, before the server ends.
const LAST_MOMENT: Duration = Duration::from_millis(200);

/// Serves until stdin ends.
pub fn serve_stdio(sessions: Sessions, toolset: Toolset) -> Result<()> {
    // A signal to the server does not reach the git processes of its calls.
    ctrlc::set_handler(stdio::leave)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let (server, all_answered) = (Server::new(sessions, toolset), Arc::new(Notify::new()));
    let ended = runtime.block_on(async {
        // Served directly, because clients of the Python indexer may call tools without `initialize`.
        let transport = stdio::Stdio::open(all_answered.clone());
        let service = rmcp::service::serve_directly(server.clone(), transport, None);
        let ended = tokio::select! {
            ended = service.waiting() => ended.map(drop),
            // rmcp would give an open subscription seconds to end.
            () = all_answered.notified() => Ok(()),
        };
        server.stop_calls().await;
        ended
    });
    runtime.shutdown_background();
    Ok(ended?)
}

#[derive(Clone)]
struct Server {
    toolset: Toolset,
    sessions: Arc<Sessions>,
    /// Whether the client's last list had the tools that come and go with the index.
    listed: Arc<Mutex<Option<bool>>>,
    calls: Arc<Semaphore>,
    quick_calls: Arc<Semaphore>,
}

impl Server {
    fn new(sessions: Sessions, toolset: Toolset) -> Self {
        Self {
            toolset,
            sessions: Arc::new(sessions),
            listed: Arc::default(),
            calls: Arc::new(Semaphore::new(CONCURRENT_CALLS)),
            quick_calls: Arc::new(Semaphore::new(
                2 * std::thread::available_parallelism().map_or(1, usize::from),
            )),
        }
    }

    fn for_another_client(&self) -> Self {
        Self { listed: Arc::default(), ..self.clone() }
    }

    async fn stop_calls(&self) {
        cancel::all();
        let all_ended = self.calls.acquire_many(CONCURRENT_CALLS as u32);
        drop(tokio::time::timeout(LAST_MOMENT, all_ended).await);
    }

    /// Waits its turn. Dropping the future cancels the call, which keeps its place until it has stopped.
    async fn work<T: Send + 'static>(
        &self,
        call: impl FnOnce(&Sessions) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let (sessions, place) = (self.sessions.clone(), self.calls.clone().acquire_owned().await);
        let quick_place = self.quick_calls.acquire().await;
        let interest = Interest::default();
        let mut running = std::pin::pin!(blocking(interest.bind(move || {
            let outcome = call(&sessions);
            crate::base::memory::after_work();
            drop(place);
            outcome
        })));
        let early = tokio::time::timeout(QUICK_CALL, &mut running).await;
        drop(quick_place);
        match early {
            Ok(outcome) => outcome,
            Err(_) => running.await,
        }
    }

    /// Over HTTP the list was another request's, and is taken to be current.
    async fn assume_listed(&self) {
        let mut listed = self.listed.lock().await;
        if listed.is_none() && self.toolset != Toolset::Lean {
            *listed = Some(
                self.work(|sessions| tools::has_optional_tools(&sessions.home))
                    .await
                    .ok()
                    .flatten()
                    .unwrap_or(false),
            );
        }
    }

    /// Returns once the client's list is out of date.
    async fn list_changed(&self) {
        loop {
            tokio::time::sleep(TOOL_CHECK).await;
            if self.listed.lock().await.is_none() {
                continue;
            }
            let session = self.sessions.home.clone();
            let now = blocking(move || tools::has_optional_tools(&session)).await.ok().flatten();
            let mut listed = self.listed.lock().await;
            if listed.zip(now).is_some_and(|(listed, now)| listed != now) {
                *listed = now;
                return;
            }
        }
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(
            // Whoever answers `prompts/list` must declare it. Declaring resources would make clients add tools.
            ServerCapabilities::builder()
                .enable_prompts()
                .enable_tools()
                .enable_tool_list_changed()
                .build(),
        )
        .with_server_info(Implementation::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION")))
        .with_instructions(self.toolset.rules())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let annotations =
            ToolAnnotations::new().read_only(true).destructive(false).open_world(false);
        let describe = |tool: &dyn AnyTool| {
            let mut listed = Tool::new(tool.name(), tool.description(), tool.input_schema())
                .with_annotations(annotations.clone());
            listed.meta = tool.is_always_loaded().then(|| meta("anthropic/alwaysLoad", true));
            listed
        };
        let toolset = self.toolset;
        let offer = self.work(move |sessions| toolset.offered(&sessions.home)).await?;
        *self.listed.lock().await = offer.has_optional_tools;
        Ok(ListToolsResult::with_all_items(offer.tools.into_iter().map(describe).collect()))
    }

    // Revisions before 2026-07-28 are told of changes unasked.
    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let server = self.clone();
        tokio::spawn(async move {
            loop {
                server.list_changed().await;
                if context.peer.notify_tool_list_changed().await.is_err() {
                    return;
                }
            }
        });
    }

    fn accepted_subscription_filter(&self, _: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(SubscriptionFilter::builder().tools_list_changed().build())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        self.assume_listed().await;
        loop {
            tokio::select! {
                () = context.cancelled() => return Ok(()),
                // It fails only for a client that has gone, or did not ask for this.
                () = self.list_changed() => drop(context.sink().notify_tool_list_changed().await),
            }
        }
    }

    // Some clients ask for these without looking at the capabilities.
    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::default())
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        Ok(ListResourceTemplatesResult::default())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        Ok(ListPromptsResult::default())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (toolset, name) = (self.toolset, request.name);
        let arguments = request.arguments.unwrap_or_default();
        let call = move |sessions: &Sessions| {
            let refusal = |message| ErrorData::invalid_params(message, None);
            let tool = toolset
                .find(&sessions.home, &name)
                .ok_or_else(|| refusal(format!("Unknown tool: {name:.200}")))?;
            match tool.refused_argument(&arguments) {
                Some(argument) => Err(refusal(format!("{name} does not take {argument}"))),
                None => Ok(result(tool.call(sessions, &arguments)).into()),
            }
        };
        tokio::select! {
            biased;
            // rmcp sends no reply to a cancelled request.
            () = context.ct.cancelled() => Err(ErrorData::internal_error(cancel::Cancelled.to_string(), None)),
            result = self.work(call) => result?,
        }
    }
}

/// Runs `work` on a thread of its own, where a panic costs only this request.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, ErrorData> {
    let crashed =
        |_| ErrorData::internal_error("cppidx failed on this request; please report it", None);
    tokio::task::spawn_blocking(work).await.map_err(crashed)
}

fn result(Outcome { texts, is_error, fingerprint }: Outcome) -> CallToolResult {
    let content = texts.into_iter().map(ContentBlock::text).collect();
    let mut result =
        if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
    result.meta = fingerprint.map(|fingerprint| meta("stateFingerprint", fingerprint));
    result
}

fn meta(key: &str, value: impl Into<serde_json::Value>) -> MetaObject {
    MetaObject([(key.into(), value.into())].into_iter().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_costs_one_request() {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            assert_eq!(
                blocking::<()>(|| panic!("a bug")).await.unwrap_err().code,
                rmcp::model::ErrorCode::INTERNAL_ERROR
            );
            assert_eq!(blocking(|| "fine").await, Ok("fine"));
        });
    }
}
