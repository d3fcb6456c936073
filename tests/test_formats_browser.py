"""The HTML report in headless Chromium."""

import shutil

import pytest
from reports import awkward, mixed, report

from ax_audit.report.render import render

EVERY_RUN = ["migrateAll", "saveAll", "build", "write", "old", "hushed", "again"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a report from a file. The test fails if the page logs an error or asks for anything else."""
    file, pages, requests, errors = tmp_path / "report.html", [], set(), []

    def open_report(scanned, **options):
        file.write_text(render(scanned, "html"), encoding="ascii")
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.on("request", lambda request: requests.add(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(file.as_uri())
        return page

    yield open_report
    for page in pages:
        page.close()
    assert requests == {file.as_uri()}
    assert errors == []


def shown(page):
    return page.locator(".run:visible .title b").all_inner_texts()


def test_filters_combine_and_clear(open_report):
    page = open_report(mixed())
    assert shown(page) == EVERY_RUN
    page.get_by_label("Framework", exact=True).select_option("anthropic")
    assert shown(page) == ["build", "write"]
    page.get_by_role("radio", name="pass").check()
    assert shown(page) == ["write"]
    assert page.get_by_role("status").inner_text() == "Showing 1 of 7"
    page.get_by_role("radio", name="fail").check()
    assert shown(page) == []
    assert page.get_by_text("No run matches").is_visible()
    page.get_by_role("button", name="Clear filters").click()
    assert shown(page) == EVERY_RUN
    page.get_by_role("searchbox").fill("MIGRATE.ts torn")
    assert shown(page) == ["saveAll"]


def test_a_row_of_the_overview_is_a_filter(open_report):
    page = open_report(mixed())
    page.get_by_role("button", name="ai-sdk").click()
    assert shown(page) == ["saveAll"]
    page.get_by_role("button", name="the store comes from outside").click()
    assert shown(page) == ["build"]
    page.get_by_role("button", name="src").click()
    assert shown(page) == ["migrateAll", "saveAll"]


def test_it_works_by_keyboard(open_report):
    page = open_report(mixed())
    page.get_by_role("radio", name="all").focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    assert shown(page) == ["saveAll"]
    for _ in ("framework", "search", "clear", "expand", "the run"):
        page.keyboard.press("Tab")
    assert page.locator(".advice:visible").count() == 0
    page.keyboard.press("Enter")
    assert page.locator(".advice:visible").count() == 1


def test_a_finding_shows_its_source_path_advice_and_picture(open_report):
    first = open_report(mixed()).locator(".run").first
    assert first.locator(".source").text_content().startswith("for (const task of tasks) {\n  const plan = await")
    assert first.locator(".path li > b").all_inner_texts() == ["run", "call", "step", "write"]
    assert "Read progress.log before the loop" in first.locator(".advice").inner_text()
    assert first.locator(".rail .step.redone").count() == first.locator(".rail .checkpoint").count() == 4
    assert "Illustration" in first.locator("figcaption").inner_text()


def test_it_follows_the_colour_scheme(open_report):
    def brightness(scheme):
        page = open_report(mixed(), color_scheme=scheme)
        return int(page.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]"))

    assert brightness("dark") < 50 < 200 < brightness("light")


@pytest.mark.parametrize("scanned", [mixed(), awkward("long_name_" * 20)], ids=["mixed", "long names"])
def test_it_fits_a_narrow_screen(open_report, scanned):
    page = open_report(scanned, viewport={"width": 320, "height": 640})
    page.locator(".run > summary").first.click()
    page.get_by_role("button", name="Expand all").click()
    assert page.locator(".rail:visible").count() == len(scanned.runs)
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_without_scripts_every_run_is_still_listed(open_report):
    page = open_report(mixed(), java_script_enabled=False)
    assert shown(page) == EVERY_RUN
    assert not page.locator("#filters").is_visible()


def test_markup_in_a_source_line_is_shown_and_not_run(open_report):
    text = "</script><script>document.title='changed'</script><img src=x>"
    page = open_report(awkward(text))
    assert page.title() == "project: ax-audit report"
    assert page.locator(".source").text_content() == f"{text}\n"
    page.get_by_role("searchbox").fill("</script>")
    assert shown(page) == [text]


def test_a_project_without_runs_says_so(open_report):
    assert open_report(report()).locator("h1").inner_text() == "No multi-step agent run was found"
