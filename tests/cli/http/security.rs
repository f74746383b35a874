use serde_json::json;

use super::{MANAGED, PING, SERVE, Site, call, rest};
use crate::sandbox::{Sandbox, eventually};

const GUARDED: [&str; 14] = [
    "POST /",
    "POST /mcp",
    "POST /rpc",
    "POST /messages",
    "GET /mcp",
    "GET /sse",
    "GET /status",
    "GET /diagnostics",
    "POST /lean/find",
    "GET /management/status",
    "GET /server/management/capabilities",
    "POST /management/command/",
    "GET /management/log",
    "GET /management/server-log/stream",
];
const OPEN: [&str; 4] = ["GET /", "GET /health", "GET /server/ui/", "GET /server/ui/main.js"];

#[test]
fn unsafe_settings_do_not_start() {
    let sandbox = Sandbox::bakery();
    let (tls, token) = ("--management-tls cert --management-auto-cert", "--management-token t");
    let mut refused = vec![
        (
            "--management-require-client-cert --management-client-ca ca.pem".into(),
            "needs --management-tls",
        ),
        (format!("{tls} --management-require-client-cert"), "--management-client-ca"),
        ("--management-tls cert".into(), "--management-auto-cert"),
        ("--management-tls self-signed --management-cert c.pem".into(), "--management-key"),
        ("--management-tls cert --management-key k.pem".into(), "--management-cert"),
        ("--management-tls cert --management-cert c.pem --management-key k.pem".into(), "k.pem"),
    ];
    for half in ["", tls, token] {
        for profile in ["trusted-lan", "production"] {
            refused
                .push((format!("--management-security-profile {profile} {half}"), "profile needs"));
        }
        refused.push((format!("--http-host 0.0.0.0 {half}"), "not loopback"));
    }
    for (flags, cause) in refused {
        let message = sandbox.refusal(&format!("{SERVE} {flags}"), 1);
        assert!(message.contains(cause), "{flags}: {message}");
    }
    assert!(sandbox.refusal(&format!("serve {MANAGED}"), 1).contains("--transport http"));
    let secured = format!("--management-security-profile production {tls} {token}");
    assert!(Site::start(&sandbox, &secured).url.starts_with("https://127.0.0.1:"));
}

#[test]
fn a_security_flag_without_effect_is_pointed_out() {
    let sandbox = Sandbox::bakery();
    let site = Site::start(&sandbox, "--management-auto-cert --management-client-ca ca.pem");
    let log = site.process.log();
    assert!(log.contains("serving plain HTTP") && log.contains("not asking for client"), "{log}");
}

#[test]
fn a_port_or_its_lock_that_is_taken_is_named() {
    let sandbox = Sandbox::bakery();
    let site = Site::start(&sandbox, "");
    let address = site.address().to_owned();
    let again =
        format!("serve --transport http --http-port {}", address.split_once(':').unwrap().1);
    assert!(sandbox.refusal(&again, 1).contains(&format!("cannot listen on {address}")));
    let locks =
        std::fs::read_dir(sandbox.index_file("")).unwrap().map(|entry| entry.unwrap().path());
    let lock = locks.into_iter().find(|path| path.to_string_lossy().contains(".http-")).unwrap();
    drop(site);
    let lock = std::fs::File::create(lock).unwrap();
    lock.lock().unwrap();
    assert!(sandbox.refusal(&again, 1).contains("holds the lock"));
}

#[test]
fn the_token_guards_all_but_the_open_routes() {
    let sandbox = Sandbox::bakery();
    let site = Site::start(&sandbox, &format!("{MANAGED} --management-token sesame"));
    let wrong = [
        ("x-api-key", "sesam"),
        ("x-api-key", "sesame2"),
        ("authorization", "Bearer "),
        ("authorization", "Basic sesame"),
        ("x-other", "sesame"),
    ];
    for line in GUARDED {
        for header in wrong {
            let reply = site.send(line, &[header], PING);
            assert_eq!(
                (reply.status, reply.json()),
                (401, json!({"error": "Management token required"})),
                "{line}"
            );
        }
        for header in [("x-api-key", "sesame"), ("authorization", "Bearer sesame")] {
            let status = site.open(line, &[header], PING).unwrap().status().as_u16();
            assert!(matches!(status, 200 | 400), "{line}: {status}");
        }
    }
    assert_eq!(OPEN.map(|line| site.send(line, &[], "").status), [200; 4]);
    assert_eq!(site.send("OPTIONS /mcp", &[], "").status, 204);
    let oauth = site.get("/.well-known/oauth-protected-resource");
    assert_eq!((oauth.status, &oauth.json()["auth"]), (404, &json!("token")));
}

#[test]
fn the_variable_gives_the_token_without_the_management_api() {
    let sandbox = Sandbox::bakery();
    let mut command = sandbox.command(SERVE);
    command.env("MCP_CPP_MANAGEMENT_TOKEN", "sesame").arg("--management-token=");
    let site = Site::of(&sandbox, command);
    let token = [("x-api-key", "sesame")];
    assert_eq!(
        [site.post("/mcp", PING).status, site.send("POST /mcp", &token, PING).status],
        [401, 200]
    );
    assert_eq!(site.send("GET /management/status", &token, "").status, 404);
}

#[test]
fn the_token_is_in_no_log_wherever_it_is_sent() {
    let sandbox = Sandbox::bakery();
    let site = Site::start(&sandbox, &format!("{MANAGED} --management-token open-sesame"));
    let token = [("x-api-key", "open-sesame")];
    site.get("/open-sesame?token=open-sesame");
    let across_a_cut = format!("{}open-sesame", "x".repeat(492));
    let arguments = json!({"query": "open-sesame", "open-sesame": [across_a_cut]});
    site.send("POST /mcp", &token, &call("open-sesame", arguments).to_string());
    site.send("POST /management/command", &token, r#"{"command": "update"}"#);
    eventually("stderr has the requests", || site.process.log().contains("/management/command"));
    let shown = ["/management/server-log", "/management/log", "/status"]
        .map(|path| site.send(&format!("GET {path}"), &token, "").body)
        .concat()
        + &site.process.log();
    assert!(shown.contains("tools/call:<token>") && !shown.contains("open-"), "{shown}");
}

#[test]
fn the_address_is_checked_before_the_token_and_no_header_vouches_for_it() {
    let sandbox = Sandbox::bakery();
    let flags = format!("{MANAGED} --management-token t --management-allow-ip 192.0.2.1");
    let site = Site::start(&sandbox, &flags);
    for line in GUARDED {
        let reply = site.send(line, &[("x-forwarded-for", "192.0.2.1")], PING);
        assert_eq!(
            (reply.status, reply.json()),
            (403, json!({"error": "Client IP not allowed"})),
            "{line}"
        );
    }
    assert_eq!(site.get("/health").status, 200);
    let site = Site::start(&sandbox, &format!("{flags} --management-allow-ip 127.0.0.1"));
    assert_eq!(site.send("POST /mcp", &[("x-api-key", "t")], PING).status, 200);
}

#[test]
fn foreign_origins_are_refused_unless_named() {
    let sandbox = Sandbox::bakery();
    let site = Site::start(&sandbox, MANAGED);
    for origin in ["https://panel.example", "null", "http://127.0.0.1:1"] {
        for line in GUARDED.into_iter().chain(["OPTIONS /mcp"]) {
            let reply = site.send(line, &[("origin", origin)], PING);
            assert_eq!(
                (reply.status, reply.header("access-control-allow-origin")),
                (403, None),
                "{line}"
            );
        }
    }
    assert_eq!(site.send("POST /mcp", &[("origin", &site.url)], PING).status, 200);

    let site = Site::start(&sandbox, "--management-cors-origin https://panel.example/");
    let reply = site.send("OPTIONS /mcp", &[("origin", "https://panel.example")], "");
    assert_eq!(
        (reply.status, reply.header("access-control-allow-origin")),
        (204, Some("https://panel.example"))
    );
    assert!(reply.header("access-control-allow-headers").unwrap().contains("x-api-key"));
    assert_eq!(reply.header("access-control-expose-headers"), Some("Mcp-Session-Id"));
    assert_eq!(
        site.send("POST /mcp", &[("origin", "https://panel.example.org")], PING).status,
        403
    );
}

#[test]
fn foreign_hosts_are_refused_unless_named() {
    let sandbox = Sandbox::bakery();
    let site = Site::start(&sandbox, "--http-allow-host proxy.example:8443");
    let status = |host: &str| {
        rest(
            site.raw(&format!("GET /status HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n")),
        )[9..12]
            .to_owned()
    };
    assert_eq!(["localhost:1", "[::1]", "127.0.0.1", "PROXY.example:443"].map(status), ["200"; 4]);
    assert_eq!(["other.example", "localhost.example", "a@localhost", ""].map(status), ["403"; 4]);
}
