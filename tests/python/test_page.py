"""The web page, in headless Chromium."""

import http.server
import os
import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

MARKUP = '</div><img src=x onerror="alert(1)"><script>alert(2)</script>&amp;'
SECURED = ("--enable-management-api", "--management-token=sesame")
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "install chromium, or name it in CHROMIUM"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda it: "//127.0.0.1:" in it.url or faults.append(it.url))
    yield page
    page.close()
    assert faults == []


def click(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_log_in_search_update_and_watch_the_log(project, serve, page):
    (project / "src/markup.cc").write_text(f"void Garnish() {{\n  // {MARKUP}\n}}\n")
    page.goto(serve(*SECURED, "--no-watch-index") + "/server/ui")
    page.get_by_label("Token").fill("wrong")
    click(page, "Log in")
    expect(page.get_by_role("alert")).to_have_text("That token is not right.")
    expect(page.locator("main")).to_be_hidden()
    page.get_by_label("Token").fill("sesame")
    click(page, "Log in")

    page.locator("#results button", has_text="src/oven.h").first.click()
    expect(page.locator("#source")).to_contain_text("class Oven")
    page.get_by_label("Search").fill("Garnish")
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
    page.locator("#diagnostic-list button").first.click()
    expect(page.locator("#source .marked")).to_have_text(["1struct Cut {"])
    assert page.locator("main img, main script").count() == 0


def test_a_long_file_can_be_read_to_its_end(project, serve, page):
    (project / "long.cc").write_text("void Long() {\n" + "  step();\n" * 600 + "  last();\n}\n")
    page.goto(serve() + "/server/ui/")
    page.get_by_label("Search").fill("Long")
    click(page, "Later lines")
    expect(page.locator("#source")).to_contain_text("602  last();")


def test_it_says_why_it_is_refused(serve, page):
    page.goto(serve("--management-allow-ip=192.0.2.1") + "/server/ui/#token=a%zz")
    expect(page.get_by_role("alert")).to_have_text("Client IP not allowed")


def test_dependencies_are_drawn_and_can_be_followed(project, serve, page):
    (project / "till.ixx").write_text("export module Till;\n")
    (project / "shop.ixx").write_text("export module Shop;\nimport Till;\n")
    page.goto(serve() + "/server/ui/")
    click(page, "Dependencies")
    for query, other in [("oven.h", "src/oven.cc"), ("Shop", "Till")]:
        page.get_by_label("Header or module").fill(query)
        click(page, "Draw")
        page.locator("#drawing g", has_text=other).click()
        expect(page.locator("#drawing .centre text")).to_have_text(other)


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


def test_light_and_dark(serve, page):
    page.emulate_media(color_scheme="dark")
    page.goto(serve() + "/server/ui/")
    expect(page.locator("body")).to_have_css("background-color", "rgb(16, 19, 25)")
    click(page, "Switch between light and dark")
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
