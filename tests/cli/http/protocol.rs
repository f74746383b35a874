use serde_json::{Value, json};

use super::{PING, Site, call};
use crate::sandbox::{Sandbox, strings};

const NOTIFICATION: &str = r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#;

#[test]
fn a_relay_needs_no_handshake_and_no_headers() {
    let sandbox = Sandbox::bakery();
    let site = Site::start(&sandbox, "");
    let mut sessions = Vec::new();
    for path in ["/mcp", "/mcp/", "/rpc", "/messages", "/"] {
        let reply = site.send(
            &format!("POST {path}"),
            &[("accept", "text/event-stream"), ("mcp-session-id", "old")],
            PING,
        );
        assert_eq!((reply.status, &*reply.body), (200, r#"{"jsonrpc":"2.0","id":1,"result":{}}"#));
        assert_eq!(reply.header("content-type"), Some("application/json; charset=utf-8"));
        sessions.push(reply.header("mcp-session-id").unwrap().to_owned());
    }
    sessions.dedup();
    assert!(matches!(&sessions[..], [id] if id.len() == 32));
    assert_eq!(site.count("Heat"), 3);
    let greeting =
        site.post("/mcp", json!({"jsonrpc": "2.0", "id": "a", "method": "initialize"})).json();
    assert_eq!(greeting["result"]["serverInfo"]["name"], "cppidx");
}

#[test]
fn errors_and_batches_are_answered_in_json_rpc() {
    let sandbox = Sandbox::bakery();
    let site = Site::start(&sandbox, "");
    let unknown = r#"{"jsonrpc":"2.0","id":2,"method":"no/such"}"#;
    let too_many = format!("[{}]", [PING; 101].join(","));
    let no_tool = call("nothing", json!({})).to_string();
    for (body, code) in [
        ("{", -32700),
        ("", -32700),
        ("7", -32600),
        ("[]", -32600),
        (&too_many, -32600),
        (unknown, -32601),
        (&no_tool, -32602),
    ] {
        let reply = site.post("/mcp", body);
        assert_eq!((reply.status, &reply.json()["error"]["code"]), (200, &json!(code)), "{body}");
    }
    let batch = site.post("/mcp", format!("[{PING},{NOTIFICATION},{unknown},7]")).json();
    assert_eq!(strings(&batch, "id"), ["1", "2", "null"]);
    for body in [NOTIFICATION.into(), format!("[{NOTIFICATION},{NOTIFICATION}]")] {
        let reply = site.post("/mcp", body);
        assert_eq!((reply.status, &*reply.body), (202, ""));
    }
}

#[test]
fn the_plain_routes_answer() {
    let sandbox = Sandbox::bakery();
    let site = Site::start(&sandbox, "");
    let statuses = [
        ("GET /", 200),
        ("GET /health/", 200),
        ("HEAD /health", 200),
        ("HEAD /status", 200),
        ("GET /nothing", 404),
        ("DELETE /mcp", 405),
        ("GET /server/ui", 301),
        ("GET /server/ui/", 200),
        ("GET /server/ui/index.html", 200),
        ("GET /server/ui/..%2f..%2fsrc%2foven.h", 404),
        ("GET /management/status", 404),
        ("GET /server/management/log", 404),
    ];
    assert_eq!(statuses.map(|(line, _)| (line, site.send(line, &[], "").status)), statuses);
    assert_eq!(site.get("/").json()["status"], "ok");
    assert_eq!(site.get("/server/ui").header("location"), Some("/server/ui/"));
    assert_eq!(site.get("/status").json().get("management"), None);
}

#[test]
fn the_older_stream_delivers_replies() {
    let sandbox = Sandbox::bakery();
    let site = Site::start(&sandbox, "--tools lean");
    let mut events = site.stream("/sse", &[]);
    let endpoint = events.next();
    assert_eq!(endpoint[0], "event: endpoint");
    site.post("/messages", PING);
    site.post(
        endpoint[1].strip_prefix("data: ").unwrap(),
        call("cpp_find", json!({"query": "Oven"})),
    );
    assert!(events.data()["result"]["content"][0]["text"].as_str().unwrap().contains("src/oven.h"));
}

#[test]
fn the_stream_of_mcp_has_no_endpoint_and_tells_of_new_tools() {
    let sandbox = Sandbox::bakery();
    let site = Site::start(&sandbox, "");
    let tools = || {
        site.post("/mcp", json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"})).json()["result"]["tools"].as_array().map(Vec::len)
    };
    site.count("Oven");
    let (before, mut events) = (tools(), site.stream("/mcp", &[]));
    sandbox.write("src/README.md", crate::town::guide("Src", "baking", "oven.h"));
    assert_eq!(events.data()["method"], Value::from("notifications/tools/list_changed"));
    assert!(tools() > before);
}
