"""The web page as a code browser."""

import pytest
from conftest import SECURED, click
from playwright.sync_api import expect


def word(page, line, text):
    return page.locator(f'#source [data-line="{line}"]').get_by_text(text, exact=True).first


def check_shows(page, place):
    expect(page.locator("#source-title")).to_have_text(place)


def test_a_link_survives_login_and_reload_and_back_retraces_each_step(serve, page):
    page.goto(serve(*SECURED) + "/server/ui/#/code?q=Heat&file=src/oven.cc&line=13")
    page.get_by_label("Token").fill("sesame")
    click(page, "Log in")
    check_shows(page, "src/oven.cc:13")
    click(page, "Callers")
    expect(page.locator("#results")).to_contain_text("bakery::Oven::Heat: 0 call sites")
    page.reload()
    expect(page.locator("#results")).to_contain_text("bakery::Oven::Heat: 0 call sites")
    click(page, "Includes")
    expect(page.locator("#drawing .centre")).to_have_text("src/oven.cc")
    click(page, "Diagnostics")
    expect(page.locator("#diagnostics")).to_contain_text("The bodies of functions are not")
    page.go_back()
    expect(page.locator("#drawing .centre")).to_be_visible()
    page.go_back()
    expect(page.locator("#results")).to_be_visible()
    page.go_back()
    expect(page.locator("#results")).to_contain_text("3 matches")
    expect(page.get_by_role("searchbox")).to_have_value("Heat")
    check_shows(page, "src/oven.cc:13")


def test_a_name_leads_to_its_definition_and_that_to_its_uses(serve, page):
    page.goto(serve() + "/server/ui/#/code?file=src/oven.cc")
    word(page, 13, "level_").click()
    check_shows(page, "src/oven.h:22")
    word(page, 22, "level_").click()
    expect(page.locator("#results")).to_contain_text("bakery::Oven::level_: 3 uses")
    page.go_back()
    page.go_back()
    check_shows(page, "src/oven.cc:13")
    word(page, 13, "degrees").click()
    expect(page.locator("#source-note")).to_contain_text("is a local one")
    expect(page.locator("#source .same")).to_have_count(3)
    word(page, 1, '"oven.h"').click()
    check_shows(page, "src/oven.h")
    word(page, 14, "Heat").click()
    check_shows(page, "src/oven.cc:11")
    page.locator('#source [data-line="8"] [data-column="7"]').click()
    expect(page.locator("#results")).to_contain_text("bakery::Oven::Oven: 0 call sites")


def test_an_override_opens_at_its_body(project, serve, page):
    (project / "pan.h").write_text(
        "struct Pan { virtual void Fry(); };\nstruct Wok : Pan { void Fry(); };\n"
    )
    (project / "pan.cc").write_text('#include "pan.h"\n\nvoid Wok::Fry() {}\n')
    page.goto(serve() + "/server/ui/#/code?list=hierarchy&of=Pan::Fry")
    page.locator("#results a", has_text="Wok::Fry").click()
    check_shows(page, "pan.cc:3")


def test_folders_and_text_searches_cover_other_files_as_they_change(project, serve, page):
    url = serve() + "/server/ui/"
    page.goto(url + "#/code?q=sourdough&kind=text")
    expect(page.locator("#results")).to_contain_text("No hit")
    (project / "src/notes.txt").write_text("Sourdough\n")
    expect(page.locator("#results")).to_contain_text("1 hit")
    click(page, "src")
    expect(page.locator("#results a.file")).to_have_text(["notes.txt", "oven.cc", "oven.h"])
    page.get_by_label("Kind").select_option("")
    page.get_by_role("searchbox").fill("oven.cc:13:5")
    check_shows(page, "src/oven.cc:13")


def test_an_uncertain_name_lists_what_it_may_mean(project, serve, page):
    (project / "use.cc").write_text("template <class T> void Use(T it) { it.Heat(1); }\n")
    page.goto(serve() + "/server/ui/#/code?file=use.cc")
    word(page, 1, "Heat").click()
    expect(page.locator("#results")).to_contain_text("on an object of unknown type")
    page.locator("#results a").first.click()
    check_shows(page, "src/oven.cc:11")


def test_two_symbols_on_one_line_are_told_apart(project, serve, page):
    (project / "use.cc").write_text(
        '#include "src/oven.h"\nauto cold = bakery::Mode::Off;\nauto hot = bakery::Mode::Bake;\n'
    )
    page.goto(serve() + "/server/ui/#/code?q=Off")
    expect(page.locator("#selected")).to_have_text("bakery::Mode::Off")
    click(page, "Callers")
    expect(page.locator("#results")).to_contain_text("cold")
    expect(page.locator("#results")).not_to_contain_text("hot")
    word(page, 8, "Bake").click()
    expect(page.locator("#results")).to_contain_text("hot")
    expect(page.locator("#results")).not_to_contain_text("cold")


@pytest.mark.parametrize("flags", [(), ("--no-watch-index",)])
def test_the_page_follows_edits_on_disk(project, serve, page, flags):
    source = project / "src/oven.cc"
    page.goto(serve(*flags) + "/server/ui/#/code?q=Reheat")
    check_shows(page, "src/oven.cc:17")
    click(page, "Callers")
    expect(page.locator("#results")).to_contain_text("0 call sites")
    source.write_text("\n\n" + source.read_text() + "int Twice() { return bakery::Reheat(2); }\n")
    expect(page.locator("#results")).to_contain_text("1 call site")
    expect(page.locator("#source .marked")).to_contain_text("19int Reheat")
    source.unlink()
    expect(page.locator("#source")).to_contain_text("src/oven.cc does not exist.")
    click(page, "Diagnostics")
    expect(page.locator("#diagnostics-title")).to_have_text("All declarations were parsed")
    (project / "cut.h").write_text("struct Cut {\n")
    expect(page.locator("#diagnostic-list")).to_contain_text("cut.h:1")


def test_any_file_opens_and_a_long_one_can_be_read_to_its_end(project, serve, page):
    (project / "notes.txt").write_text("step // int\n" * 3500 + "last\n")
    (project / "picture.bin").write_bytes(b"\0\1\2" * 100)
    url = serve() + "/server/ui/"
    page.goto(url + "#/code?q=notes.txt")
    click(page, "Later lines")
    expect(page.locator("#source")).to_contain_text("3501last")
    expect(page.locator("#source .comment")).to_have_count(0)
    page.goto(url + "#/code?file=picture.bin")
    expect(page.locator("#source")).to_contain_text("cannot be shown, because it is binary")
    page.goto(url + "#/code?file=../server0.log")
    expect(page.locator("#source")).to_contain_text("does not exist")


def test_the_search_has_filters_and_takes_plain_words_and_modules(project, serve, page):
    (project / "till.ixx").write_text("export module Till;\nexport int Ring();\n")
    page.goto(serve() + "/server/ui/")
    results, search = page.locator("#results"), page.get_by_role("searchbox")
    search.fill("what warms the chamber")
    expect(page.locator("#selected")).to_have_text("bakery::Oven::Heat")
    search.fill("Till")
    expect(results).to_contain_text("module Till: 1 export")
    search.fill("level")
    page.get_by_label("Kind").select_option("data")
    expect(page.locator("#selected")).to_have_text("bakery::Oven::level_")
    page.get_by_label("Kind").select_option("text")
    expect(results).to_contain_text("src/oven.cc")
    page.get_by_label("Path").fill("*.h")
    expect(results).not_to_contain_text("src/oven.cc")
    page.go_back()
    expect(search).to_have_value("")


def test_a_late_reply_does_not_replace_a_newer_one(serve, page):
    page.goto(serve() + "/server/ui/")
    held = []

    def hold(route):
        return held.append(route) if "Tray" in route.request.post_data else route.continue_()

    page.route("**/browse/list/find", hold)
    with page.expect_request("**/browse/list/find"):
        page.get_by_role("searchbox").fill("Tray")
    with page.expect_event("requestfailed", lambda it: "Tray" in (it.post_data or "")):
        page.get_by_role("searchbox").fill("Reheat")
    expect(page.locator("#selected")).to_have_text("bakery::Reheat")
    assert held


def test_what_is_only_counted_opens(project, serve, page):
    for number in range(160):
        (project / f"user{number:03}.cc").write_text('#include "src/oven.h"\n')
    page.goto(serve() + "/server/ui/")
    click(page, "Overview: its most used headers and types")
    click(page, "120 more")
    expect(page.locator("#results a", has_text="user")).to_have_count(160)
    click(page, "Dependencies")
    page.get_by_label("Header or module").fill("oven.h")
    click(page, "Draw")
    click(page, "11 more")
    click(page, "user159.cc")
    check_shows(page, "user159.cc")


def test_a_module_can_be_put_in_the_centre_and_opened(project, serve, page):
    (project / "till.ixx").write_text("export module Till;\nexport int Ring();\n")
    (project / "shop.ixx").write_text("export module Shop;\nimport Till;\n")
    page.goto(serve() + "/server/ui/#/dependencies?of=Shop")
    click(page, "Draw Till")
    expect(page.locator("#drawing .centre")).to_have_text("Till")
    click(page, "Till")
    check_shows(page, "till.ixx:2")


def test_the_keyboard_is_enough_in_a_narrow_window(serve, page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(serve() + "/server/ui/")
    expect(page.locator("#results")).to_contain_text("2 folders")
    page.keyboard.press("/")
    page.keyboard.type("Clamp")
    expect(page.locator("#selected")).to_contain_text("Clamp")
    for key in ["ArrowDown", "Enter"]:
        page.keyboard.press(key)
    check_shows(page, "include/tools/clamp.h")
    page.goto(page.url.split("#")[0] + "#/code?file=src/oven.cc&line=13")
    check_shows(page, "src/oven.cc:13")
    page.locator("#source").focus()
    for key in ["ArrowDown", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#selected")).to_contain_text("Clamp")
    for view in ["Code", "Dependencies", "Diagnostics", "Server"]:
        click(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
