"""The HTML report in headless Chromium."""

import shutil

import pytest
from reports import awkward, finding, mixed, report, run
from scratch import BAD_TS, GOOD_TS, RULE

import ax_audit
from ax_audit.report.render import render
from ax_audit.report.types import BlindSpot, Hop, Place

EVERY_RUN = ["migrateAll", "saveAll", "build", "write", "old", "hushed", "again"]
PHONE = {"width": 320, "height": 640}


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

    def open_report(scanned, link="", **options):
        file.write_text(render(scanned, "html"), encoding="ascii")
        page = browser.new_page(offline=True, **options)
        pages.append(page)
        page.on("request", lambda request: requests.add(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.on("console", lambda message: errors.append(message.text))
        page.goto(file.as_uri() + link)
        return page

    yield open_report
    for page in pages:
        page.close()
    assert requests == {file.as_uri()}
    assert errors == []


def product(size=12):
    """Findings named by their rank, deep in one package, among runs that pass or are skipped."""
    folders, frameworks = ["agents", "flows/llm", "flows/tools"], ["langgraph", "openai", None, "openai", "ai-sdk"]

    def shared(number):
        file = f"src/acme/kit/{folders[number % 3]}/m{size - number:03}.py"
        return {"file": file, "framework": frameworks[number % 5]}

    findings = [
        finding(
            **shared(number),
            surface=f"rank{number + 1}",
            fingerprint=f"f{number + 1}",
            impact=["high", "medium", "low"][number * 3 // size],
            confidence="medium" if number % 4 == 3 else "high",
        )
        for number in range(size)
    ]
    others = [run(**shared(number), line=1, surface=f"pass{number}") for number in range(4)]
    others += [run(**shared(number), surface=f"skip{number}", result="skip", reason="retry") for number in range(6)]
    return report(*findings, runs=others)


def shown(page):
    return page.locator(".run:visible .title b").all_inner_texts()


def choice(page, facet, value):
    return page.locator(f"label:has([name={facet}][value='{value}'])")


def choices(page, facet):
    labels = page.get_by_role("group", name=facet, exact=True).locator("label:visible")
    return [" ".join(text.split()) for text in labels.all_inner_texts()]


def is_on_screen(locator):
    return 0 <= locator.bounding_box()["y"] < locator.page.viewport_size["height"]


def test_filters_combine_and_clear(open_report):
    page = open_report(mixed())
    assert shown(page) == EVERY_RUN
    choice(page, "framework", "anthropic").click()
    assert shown(page) == ["build", "write"]
    choice(page, "verdict", "pass").click()
    assert shown(page) == ["write"]
    assert page.get_by_role("status").inner_text() == "Showing 1 of 7"
    page.get_by_role("searchbox").fill("migrateAll")
    assert shown(page) == []
    assert page.get_by_text("No run matches").is_visible()
    page.get_by_role("button", name="Clear filters").click()
    assert shown(page) == EVERY_RUN
    assert page.get_by_role("searchbox").input_value() == ""


def test_it_leads_with_what_to_fix_first(open_report):
    page = open_report(product())
    assert page.locator("#first b").all_inner_texts() == ["rank1", "rank2", "rank3"]
    assert "High impact. Its length follows tasks." in page.locator("#first li").first.inner_text()
    assert shown(page)[:12] == [f"rank{rank}" for rank in range(1, 13)]
    choice(page, "verdict", "pass").click()
    page.get_by_role("link", name="rank3").click()
    assert is_on_screen(page.locator("#f3[open][aria-current]"))


def test_impact_and_confidence_are_filters(open_report):
    page = open_report(product())
    choice(page, "confidence", "medium").click()
    assert shown(page) == ["rank4", "rank8", "rank12"]
    choice(page, "impact", "low").click()
    assert shown(page) == ["rank12"]


AGENTS = """\
from langgraph.graph.state import CompiledStateGraph
from openai import OpenAI

class Agent:
    def act(self, task): ...

class GraphAgent(Agent):
    def __init__(self, graph: CompiledStateGraph):
        self.graph = graph

    def act(self, task):
        return self.graph.invoke(task)

class PlainAgent(Agent):
    def act(self, task):
        return OpenAI().responses.create(model="m", input=task)

def any_agent(agent: Agent, tasks):
    return [agent.act(task) for task in tasks]

def one_graph(agent: GraphAgent, tasks):
    return [agent.act(task) for task in tasks]
"""


def test_a_loop_over_any_agent_is_not_tagged_with_one_agents_library(open_report, project):
    project.write({"agents.py": AGENTS})
    page = open_report(ax_audit.scan())
    for framework, listed in [("langgraph", ["one_graph"]), ("no framework", ["any_agent"])]:
        choice(page, "framework", framework).click()
        assert shown(page) == listed


def test_folders_go_as_deep_as_the_code(open_report):
    page = open_report(product())
    assert choices(page, "folder") == ["all 22", "src/acme/kit/ 22", "flows/ 14", "llm/ 7", "tools/ 7", "agents/ 8"]
    choice(page, "folder", "src/acme/kit/flows/tools/").click()
    assert shown(page) == ["rank3", "rank6", "rank9", "rank12", "pass2", "skip5", "skip2"]


def test_a_small_folder_opens_when_it_is_chosen(open_report):
    files = ["web/a.py", "web/b.py", "web/c.py", "jobs/x/a.py", "jobs/y/a.py"]
    page = open_report(report(*(finding(file=file, fingerprint=file) for file in files)))
    assert choices(page, "folder") == ["all 5", "web/ 3", "jobs/ 2"]
    choice(page, "folder", "jobs/").click()
    assert choices(page, "folder") == ["all 5", "web/ 3", "jobs/ 2", "x/ 1", "y/ 1"]


@pytest.mark.parametrize("link", ["", "#verdict=fail&framework=openai", "#q=flows&confidence=high"])
def test_the_number_clicked_is_the_number_listed(open_report, link):
    page = open_report(product(), link)
    clicked = page.evaluate("""() => [...document.querySelectorAll("#facets input:enabled")].map((input) => {
        const before = document.querySelector(`[name=${input.name}]:checked`);
        const promised = Number(input.parentElement.querySelector("b").textContent);
        input.click();
        const listed = [...document.querySelectorAll(".run")].filter((run) => run.checkVisibility()).length;
        before.click();
        return [promised, listed];
    })""")
    assert len({promised for promised, _ in clicked}) > 3
    assert [promised for promised, _ in clicked] == [listed for _, listed in clicked]


def test_a_click_keeps_the_other_filters_and_their_counts_follow(open_report):
    page = open_report(product())
    choice(page, "verdict", "fail").click()
    assert choices(page, "framework") == ["all 12", "openai 5", "langgraph 3", "no framework 2", "ai-sdk 2"]
    choice(page, "framework", "langgraph").click()
    assert shown(page) == ["rank1", "rank6", "rank11"]
    assert choices(page, "verdict") == ["all 6", "fail 3", "skip 2", "pass 1"]


@pytest.mark.parametrize("viewport", [PHONE, {"width": 1280, "height": 720}], ids=["phone", "wide"])
def test_a_click_brings_the_start_of_the_list_into_view(open_report, viewport):
    page = open_report(product(60), viewport=viewport)
    if viewport is PHONE:
        page.get_by_text("Filters", exact=True).click()
    else:
        page.locator("#f40").scroll_into_view_if_needed()
    choice(page, "verdict", "fail").click()
    assert is_on_screen(page.locator("#f1"))


def test_a_reload_and_back_keep_the_filters(open_report):
    page = open_report(product())
    choice(page, "framework", "langgraph").click()
    page.get_by_role("searchbox").press_sequentially("rank1")
    page.reload()
    assert shown(page) == ["rank1", "rank11"]
    assert page.get_by_role("searchbox").input_value() == "rank1"
    page.go_back()
    assert shown(page) == ["rank1", "rank6", "rank11", "pass0", "skip0", "skip5"]
    assert page.get_by_role("radio", name="langgraph").is_checked()
    page.go_back()
    assert len(shown(page)) == 22


def test_a_link_opens_and_marks_its_run_after_a_rescan_and_a_repair(open_report, project):
    loop = "  for (let i = start; i < tasks.length; i++) {\n"
    project.write({"z.ts": GOOD_TS.replace("    await saveCheckpoint(id, i + 1);\n", "")})
    link = open_report(ax_audit.scan()).get_by_role("link", name="Link to this finding").get_attribute("href")
    project.write({f"a{number}.ts": BAD_TS for number in range(20)})
    for source, status in [(f"\n\n{GOOD_TS.replace('await saveCheckpoint', 'void ')}", "fail"), (GOOD_TS, "pass")]:
        assert loop in source
        project.write({"z.ts": source})
        marked = open_report(ax_audit.scan(), link).locator(".run[open][aria-current]")
        assert marked.get_attribute("data-file") == "z.ts"
        assert marked.locator(".badge").inner_text() == status
        assert is_on_screen(marked)


def test_a_link_to_a_run_that_is_gone_says_so(open_report):
    assert not open_report(mixed(), "#f2").get_by_role("alert").is_visible()
    assert "not in this report" in open_report(mixed(), "#f9").get_by_role("alert").inner_text()


def test_the_headline_counts_only_open_findings(open_report):
    assert open_report(mixed()).locator("h1 .fail").inner_text() == "1 of 6 agent runs"
    accepted = [finding(suppressed=True), finding(line=1, baselined=True, fingerprint="f2")]
    page = open_report(report(*accepted, runs=[run(result="fail", reason="no-resume")]))
    assert page.locator("h1").inner_text() == "No open findings: 3 of 3 agent runs accepted or filtered out"
    assert page.locator("h1 :is(.fail, .pass)").count() == 0


def test_it_says_what_was_scanned_and_against_what(open_report, project):
    project.commit({"web/good.ts": GOOD_TS, "jobs/bad.ts": BAD_TS})
    project.run("--write-baseline", "accepted.json")
    page = open_report(ax_audit.scan("web", baseline="accepted.json", diff="main", min_confidence="high"))
    assert page.locator("h1").inner_text() == "1 agent run in web would survive an interruption"
    assert page.locator("#scope div").all_inner_texts() == [
        "Scanned only web",
        f"Working tree at {project.git('rev-parse', 'HEAD')[:12]}",
        "Baseline accepted.json",
        "New since main",
        "Limited by min-confidence: high",
    ]
    assert open_report(ax_audit.scan()).locator("#scope div").first.inner_text() == "Scanned the whole project"


def test_a_scan_of_no_files_is_no_all_clear(open_report, project):
    project.write({"web/bad.ts": BAD_TS})
    page = open_report(ax_audit.scan("web", exclude=["web/"]))
    assert page.locator("h1 .warn").inner_text() == "No file was scanned"
    assert page.get_by_text("left out web: excluded").is_visible()


def test_a_project_without_runs_says_so(open_report):
    assert open_report(report()).locator("h1").inner_text() == "No multi-step agent run was found"


def test_blind_spots_are_listed_and_forbid_an_all_clear(open_report):
    page = open_report(report(runs=[run()], blind_spots=[BlindSpot("a.py", 4, "unresolved-import", "`.llm` is lost")]))
    assert page.locator("h1").inner_text() == "No findings in 1 agent run"
    page.get_by_text("Blind spots (1)").click()
    assert page.locator("#blind-spots li").inner_text() == "a.py:4 unresolved-import: .llm is lost"


@pytest.mark.parametrize(
    ("result", "reason"), [("pass", "durable-engine"), ("skip", "retry"), ("unknown", "external-store")]
)
def test_every_verdict_shows_the_lines_that_decide_it(open_report, result, reason):
    trace = (*run().trace, Hop("book.py", 1, "write", "above the run"), Hop("src/llm.ts", 1, "read", "elsewhere"))
    page = open_report(report(runs=[run(result=result, reason=reason, trace=trace)]))
    page.locator(".body").scroll_into_view_if_needed()
    assert page.locator(".path li:visible").count() == len(trace)
    assert page.locator(".hop:visible").all_text_contents()[-2:] == [
        "def write(chapters):",
        "export async function ask(input: string) {",
    ]


def test_a_suppressed_run_shows_its_authors_reason(open_report, project):
    project.write({"a.ts": f"// ax-audit-ignore:{RULE}, cheap to repeat\n{BAD_TS}"})
    excuse = open_report(ax_audit.scan()).locator(".excuse:visible")
    assert excuse.text_content() == "Not counted. The comment at a.ts:1 says: cheap to repeat."


def test_search_finds_what_the_page_shows(open_report):
    wanted = finding(
        file="services/billing/job.py",
        line=12,
        column=9,
        surface="wanted",
        reason="no-checkpoint",
        framework="crewai",
        includes=(Place("inner/loop.py", 77),),
        observed="It drains `invoices`.",
        fingerprint="f0",
    )
    page = open_report(report(wanted, finding(), runs=[run()]))
    for words in [
        "nothing is saved",
        "CrewAI",
        "inner/loop.py:77",
        "./services/billing/job.py:12:9",
        "services/bil",
        "folder:services",
        "drains `invoices`",
        "job.py checkpoint",
    ]:
        page.get_by_role("searchbox").fill(words)
        assert shown(page) == ["wanted"], words


def test_a_long_list_starts_on_the_first_screen_a_few_tab_stops_away(open_report):
    many = [finding(file=f"p{n}/a.py", framework=f"lib{n}", fingerprint=f"f{n}") for n in range(100)]
    page = open_report(report(*many))
    assert is_on_screen(page.locator(".run").first)
    for _ in range(15):
        page.keyboard.press("Tab")
        if page.locator(".run > summary:focus").count():
            break
    assert page.locator("#f0 > summary:focus").count() == 1


def test_expand_all_lays_out_only_the_runs_near_the_screen(open_report):
    page = open_report(product(90))
    page.get_by_role("button", name="Expand all").click()
    assert page.locator(".run[open]").count() == 100
    drawn = "(figures) => figures.filter((figure) => figure.checkVisibility({ contentVisibilityAuto: true })).length"
    assert page.locator("figure").evaluate_all(drawn) < 10
    page.get_by_role("button", name="Collapse all").click()
    assert page.locator(".run[open]").count() == 0


def test_it_works_by_keyboard(open_report):
    page = open_report(mixed())
    page.get_by_role("radio", name="all").first.focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    assert shown(page) == ["saveAll"]
    for _ in ("impact", "confidence", "folder", "reason", "framework", "search", "clear", "expand", "the run"):
        page.keyboard.press("Tab")
    assert page.locator(".advice:visible").count() == 0
    page.keyboard.press("Enter")
    assert page.locator(".advice:visible").count() == 1


def test_a_finding_shows_its_source_path_advice_and_picture(open_report):
    first = open_report(mixed()).locator(".run").first
    assert first.locator(".source").text_content().startswith("for (const task of tasks) {\n  const plan = await")
    assert first.locator(".path li > b").all_text_contents() == ["run", "call", "step", "write"]
    assert "Read progress.log before the loop" in first.locator(".advice").text_content()
    assert first.locator(".rail .step.redone").count() == first.locator(".rail .checkpoint").count() == 4
    assert "Illustration" in first.locator("figcaption").text_content()


def test_it_follows_the_colour_scheme(open_report):
    def brightness(scheme):
        page = open_report(mixed(), color_scheme=scheme)
        return int(page.evaluate(r"getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]"))

    assert brightness("dark") < 50 < 200 < brightness("light")


@pytest.mark.parametrize("scanned", [mixed(), awkward("long_name_" * 20, findings=6)], ids=["mixed", "long names"])
def test_it_fits_a_narrow_screen(open_report, scanned):
    page = open_report(scanned, viewport=PHONE)
    page.get_by_text("Filters", exact=True).click()
    page.get_by_role("button", name="Expand all").click()
    assert page.locator(".run[open]").count() == len(scanned.runs)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    for body in page.locator(".body").all():
        body.scroll_into_view_if_needed()
        assert body.evaluate("(body) => body.firstElementChild.scrollWidth && body.scrollWidth - body.clientWidth") == 0


def test_a_line_number_never_wraps_on_a_phone(open_report):
    findings = [finding(file=f"{'x' * n}.py", line=12345, fingerprint=f"f{n}") for n in range(20, 45)]
    page = open_report(report(*findings), viewport=PHONE)
    lines_taken = """(places) => places.map((place) => {
        const range = new Range();
        range.selectNodeContents(place.querySelector(".numbers"));
        return new Set([...range.getClientRects()].map((box) => box.top)).size;
    })"""
    assert page.locator("summary .where").evaluate_all(lines_taken) == [1] * 25


def test_a_long_name_wraps_at_its_dot_and_a_line_number_stays_with_its_file(open_report):
    files = [f"{'x' * n}/job.py" for n in range(20, 45)]
    findings = [finding(file=file, surface="KnowledgeGraphService.comprehendAndClassify") for file in files]
    page = open_report(report(*findings), viewport=PHONE)
    last_line = """(name) => {
        const range = new Range();
        range.selectNodeContents(name.lastChild);
        return [range.toString(), range.getClientRects().length];
    }"""
    assert page.locator(".title b").first.evaluate(last_line) == [".comprehendAndClassify", 1]
    assert len({each.bounding_box()["height"] for each in page.locator("summary .file").all()}) == 1


def test_a_run_outside_any_function_goes_by_its_file(open_report):
    assert shown(open_report(report(finding(file="routes/chat.ts", surface="<module>")))) == ["chat.ts"]


def test_without_scripts_every_run_is_still_listed(open_report):
    page = open_report(mixed(), java_script_enabled=False)
    assert shown(page) == EVERY_RUN
    assert page.locator("#facets:visible, #tools:visible").count() == 0


def test_markup_in_a_source_line_is_shown_and_not_run(open_report):
    text = "</script><script>document.title='changed'</script><img src=x>"
    page = open_report(awkward(text))
    assert page.title() == "project: ax-audit report"
    assert page.locator(".source").text_content() == f"{text}\n"
    page.get_by_role("searchbox").fill("</script>")
    assert shown(page) == [text]
