use serde_json::json;

use super::{MANAGED, PING, Site, call};
use crate::sandbox::{Sandbox, eventually, strings};

const LOG: &str = "/management/server-log";

#[test]
fn each_request_is_logged_once_and_polls_are_not() {
    let sandbox = Sandbox::bakery();
    let site = Site::start(&sandbox, MANAGED);
    let find = call("find_symbol", json!({"query": "O".repeat(600), "limit": 1})).to_string();
    let found = site.post("/mcp", &find);
    for path in
        ["/status", LOG, "/server/management/server-log", "/server/management/log", "/nothing"]
    {
        site.get(path);
    }
    site.post("/rpc", "{");
    site.post("/mcp", format!("[{},7]", [PING; 6].join(",")));
    let events = &site.get(LOG).json()["events"];
    assert_eq!(
        strings(events, "detail"),
        [
            "tools/call:find_symbol(limit,query)",
            "-",
            "parse_error",
            "batch[7](ping,ping,ping,ping,ping,+2)"
        ]
    );
    assert_eq!(strings(events, "stream"), ["mcp", "http", "mcp", "mcp"]);
    let line = format!(
        "[mcp-cpp-project-indexer-http] \"POST /mcp HTTP/1.1\" 200 - mcp=tools/call:find_symbol(limit,query) requestBytes={} responseBytes={}",
        find.len(),
        found.body.len()
    );
    assert_eq!(events[0]["message"], line);
    eventually("stderr has it too", || site.process.log().contains(&line));
    assert_eq!(
        events[0]["mcp"]["arguments"],
        json!({"query": "O".repeat(500) + "...<truncated>", "limit": 1})
    );
    assert_eq!((events[1].get("mcp"), &events[3]["mcp"]["errorCount"]), (None, &json!(1)));
}

#[test]
fn a_log_is_read_by_page_or_as_a_stream_that_resumes() {
    let sandbox = Sandbox::bakery();
    let site = Site::start(&sandbox, MANAGED);
    (0..5).for_each(|_| drop(site.post("/mcp", PING)));
    let ids =
        |query: &str| strings(&site.get(&format!("{LOG}?{query}")).json()["events"], "id").concat();
    assert_eq!(
        ["", "since=3", "limit=3", "since=1&limit=0", "since=5"].map(ids),
        ["12345", "45", "345", "5", ""]
    );
    assert_eq!(site.get(LOG).json()["nextLogEventId"], 6);

    let stream = format!("{LOG}/stream?since=1");
    assert_eq!(site.stream(&stream, &[]).next()[..2], ["id: 2", "event: log"]);
    let mut resumed = site.stream(&stream, &[("last-event-id", "4")]);
    assert_eq!(resumed.data()["id"], 5);
    site.get("/health");
    assert_eq!(resumed.data()["path"], "/health");

    for path in [LOG, "/management/events", "/management/log/stream"] {
        assert_eq!(site.get(&format!("{path}?since=x")).status, 400);
    }
    assert_eq!(site.send(&format!("HEAD {stream}"), &[], "").status, 404);
}

#[test]
fn a_job_is_logged_from_its_command_to_its_exit_without_progress() {
    let sandbox = Sandbox::bakery();
    sandbox.run("build");
    let site = Site::start(&sandbox, MANAGED);
    let mut live = site.stream("/management/log/stream", &[]);
    site.job("build", json!({}));
    let events = &site.get("/management/log").json()["events"];
    assert_eq!(live.data(), events[0]);
    let lines = strings(events, "message");
    assert!(lines[0].starts_with("> cppidx build "));
    assert_eq!(lines.last().unwrap(), "Process exited with code 0.");
    assert!(strings(events, "stream").contains(&"stdout".into()));
    assert!(
        !lines.concat().contains(char::is_control) && !lines.concat().contains("progress"),
        "{lines:?}"
    );
}
