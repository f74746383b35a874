"""The web page and its server: logging in, managing, embedding, and losing the connection."""

import datetime
import http.server
import signal
import threading
import urllib.request
import zoneinfo

from conftest import SECURED, TIME_ZONE, click
from playwright.sync_api import expect

MARKUP = '</div><img src=x onerror="alert(1)"><script>alert(2)</script>&amp;'


def test_log_in_search_update_and_watch_the_log(project, serve, page):
    (project / "src/markup.cc").write_text(f"void Garnish() {{\n  // {MARKUP}\n}}\n")
    page.goto(serve(*SECURED, "--no-watch-index") + "/server/ui")
    page.get_by_label("Token").fill("wrong")
    click(page, "Log in")
    expect(page.get_by_role("alert")).to_have_text("That token is not right.")
    expect(page.locator("main")).to_be_hidden()
    page.get_by_label("Token").fill("sesame")
    click(page, "Log in")

    click(page, "src/")
    click(page, "oven.h")
    expect(page.locator("#source")).to_contain_text("class Oven")
    page.get_by_role("searchbox").fill("Garnish")
    expect(page.locator("#source-title")).to_have_text("src/markup.cc:1")
    assert page.locator("#source .marked").nth(1).inner_text() == f"2\n  // {MARKUP}"

    click(page, "Server")
    (project / "src/<img src=x onerror=alert(3)>.h").write_text("struct Cut {\n")
    click(page, "Update")
    expect(page.locator("#log")).to_contain_text("Process exited with code 0.")
    expect(page.locator("#log")).to_contain_text("<img src=x onerror=alert(3)>.h")
    expect(page.locator("#figures")).to_contain_text("Files5")
    page.get_by_label("Level").select_option("error")
    expect(page.locator("#server-log")).to_contain_text('" 401')
    expect(page.locator("#server-log")).not_to_contain_text('" 200')
    click(page, "Clear")
    expect(page.locator("#log")).to_be_empty()

    click(page, "Diagnostics")
    page.locator("#diagnostic-list a").first.click()
    expect(page.locator("#source .marked")).to_have_text(["1struct Cut {"])
    assert page.locator("main img, main script").count() == 0


def test_it_says_why_it_is_refused(serve, page):
    page.goto(serve("--management-allow-ip=192.0.2.1") + "/server/ui/#token=a%zz")
    expect(page.get_by_role("alert")).to_have_text("Client IP not allowed")


def test_over_tls(serve, page):
    url = serve(*SECURED, "--management-tls=self-signed", "--management-auto-cert")
    assert url.startswith("https://")
    page.goto(url + "/server/ui/#/code?q=Reheat&token=sesame")
    expect(page.locator("#source .marked")).to_contain_text("int Reheat")
    assert page.url.endswith("#/code?q=Reheat")


def test_a_restart_is_noticed_and_the_question_asked_again(project, serve, page):
    url = serve(*SECURED)
    page.goto(url + "/server/ui/#/code?q=Reheat&token=sesame")
    expect(page.locator("#source .marked")).to_contain_text("int Reheat")
    serve.stop()
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer.")
    page.get_by_role("searchbox").fill("Glaze")
    (project / "glaze.cc").write_text("void Glaze() {}\n")
    page.context.set_offline(True)
    serve(*SECURED, port=url.rsplit(":", 1)[1])
    # More than the old server logged, and more than a page of the log holds.
    for number in range(2100):
        urllib.request.urlopen(f"{url}/health?{number}").close()
    page.context.set_offline(False)
    expect(page.locator("#source .marked")).to_have_text(["1void Glaze() {}"])
    expect(page.get_by_role("alert")).to_be_hidden()
    click(page, "Server")
    expect(page.locator("#server-log")).to_contain_text("The server was restarted.")
    expect(page.locator("#server-log div", has_text="/health")).to_have_count(2100)


def test_a_hung_server_is_noticed(serve, page):
    page.goto(serve() + "/server/ui/")
    expect(page.locator("#results")).to_contain_text("2 folders")
    serve.started[0].send_signal(signal.SIGSTOP)
    page.get_by_role("searchbox").fill("Reheat")
    expect(page.locator("#connection")).to_have_text("offline")
    serve.started[0].send_signal(signal.SIGCONT)
    expect(page.locator("#source .marked")).to_contain_text("int Reheat")


def test_times_are_local(serve, page):
    url = serve("--enable-management-api")
    page.goto(url + "/server/ui/#/server")
    logged = page.request.get(url + "/management/server-log").json()["events"][0]["time"]
    local = datetime.datetime.fromisoformat(logged).astimezone(zoneinfo.ZoneInfo(TIME_ZONE))
    expect(page.locator("#server-log div").first).to_contain_text(f"{local:%H:%M:%S}")


def test_pruning_needs_a_dry_run_with_the_same_options(serve, page):
    page.goto(serve(*SECURED) + "/server/ui/#token=sesame")
    click(page, "Server")
    assert "sesame" not in page.url
    assert page.evaluate("sessionStorage['managedMcp.managementToken']") == "sesame"
    prune = page.locator("#prune")
    expect(prune).to_be_disabled()
    click(page, "Dry run")
    expect(prune).to_be_enabled()
    page.get_by_label("Parser versions to keep").fill("old")
    expect(prune).to_be_disabled()


def test_the_theme_follows_the_system_until_one_is_chosen(serve, page):
    page.emulate_media(color_scheme="dark")
    page.goto(serve() + "/server/ui/")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 25)")
    click(page, "Switch between light and dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 245, 248)")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(244, 245, 248)")


def test_only_the_parent_window_may_send_the_token(serve, page):
    host = f"""<script>onmessage = (event) => document.title = event.data.type</script>
        <iframe name="ui" src="{serve(*SECURED)}/server/ui/"></iframe><iframe name="other"></iframe>"""

    class Host(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(host.encode())

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Host) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        server.shutdown()
    expect(page).to_have_title("managed-mcp-ui-height")
    ui = page.frame("ui")
    send = "token => top.ui.postMessage({type: 'managed-mcp-management-token', token}, '*')"
    page.evaluate(send, "sesame")
    expect(ui.locator("#connection")).to_have_text("connected")
    ui.evaluate("addEventListener('message', (event) => document.body.id = event.data.token)")
    page.frame("other").evaluate(send, "intruder")
    expect(ui.locator("body")).to_have_id("intruder")
    assert ui.evaluate("sessionStorage['managedMcp.managementToken']") == "sesame"
