//! The MCP server. The only module that knows rmcp and tokio.

mod stdio;

use std::sync::Arc;

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListPromptsResult, ListResourcesResult, ListToolsResult, MetaObject, PaginatedRequestParams,
    ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};

use crate::index::Session;
use crate::tools::{self, Outcome};

const INSTRUCTIONS: &str = "cppidx maps C and C++ names to exact source lines. Find first, then read only what you need: \
    find_symbol then read_symbol for functions, types, macros and tests; find_data then read_data for fields, variables and \
    enumerators; get_file_structure for a file's outline; search_source for uses and other text. Replies reflect the files \
    as they are now, and ids survive edits. The index holds syntax only: macros are not expanded, so read the code before \
    saying what it does.";

/// More calls than this wait their turn, which bounds threads and open databases.
const CONCURRENT_CALLS: usize = 16;

/// Serves until stdin ends.
pub fn serve_stdio(session: Arc<Session>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .max_blocking_threads(CONCURRENT_CALLS)
        .build()?;
    // Served directly, because clients of the Python indexer may call tools without `initialize`.
    let ended = runtime.block_on(async {
        rmcp::service::serve_directly(Server { session }, stdio::Stdio::open(), None)
            .waiting()
            .await
    });
    runtime.shutdown_background();
    Ok(ended.map(drop)?)
}

struct Server {
    session: Arc<Session>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(
                env!("CARGO_PKG_NAME"),
                env!("CARGO_PKG_VERSION"),
            ))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let annotations =
            ToolAnnotations::new().read_only(true).destructive(false).open_world(false);
        let describe = |tool: &tools::Tool| {
            Tool::new(tool.name, tool.description, tool.input_schema())
                .with_annotations(annotations.clone())
        };
        Ok(ListToolsResult::with_all_items(tools::all().map(describe).collect()))
    }

    // Some clients ask for these without looking at the capabilities.
    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        Ok(ListResourcesResult::default())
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
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::all().find(|tool| tool.name == request.name);
        let tool = tool.ok_or_else(|| {
            ErrorData::invalid_params(format!("Unknown tool: {:.200}", request.name), None)
        })?;
        let (session, arguments) = (self.session.clone(), request.arguments.unwrap_or_default());
        if let Some(name) = tool.refused_argument(&arguments) {
            return Err(ErrorData::invalid_params(
                format!("{} does not take {name}", tool.name),
                None,
            ));
        }
        Ok(answer(move || tool.call(&session, &arguments)).await?.into())
    }
}

/// Runs a call on a thread of its own, where a panic costs only this request.
async fn answer(
    call: impl FnOnce() -> Outcome + Send + 'static,
) -> Result<CallToolResult, ErrorData> {
    let crashed =
        |_| ErrorData::internal_error("cppidx failed on this request; please report it", None);
    let Outcome { texts, is_error, fingerprint } =
        tokio::task::spawn_blocking(call).await.map_err(crashed)?;
    let content = texts.into_iter().map(ContentBlock::text).collect();
    let mut result =
        if is_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
    result.meta = fingerprint.map(|fingerprint| {
        MetaObject([("stateFingerprint".into(), fingerprint.into())].into_iter().collect())
    });
    Ok(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_costs_one_request() {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            assert_eq!(
                answer(|| panic!("a bug")).await.unwrap_err().code,
                rmcp::model::ErrorCode::INTERNAL_ERROR
            );
            let next = answer(|| Outcome {
                texts: vec!["fine".into()],
                is_error: false,
                fingerprint: None,
            });
            assert_eq!(next.await.unwrap().is_error, Some(false));
        });
    }
}
