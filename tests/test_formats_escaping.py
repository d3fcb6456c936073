"""File names, source lines and identifiers stay text: each output is read back the way its consumer reads it."""

import json
import re
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest
from markdown_it import MarkdownIt
from reports import awkward

from ax_audit.report.escaping import printable
from ax_audit.report.render import FORMATS, render

TEXTS = [
    "</script><script>document.title='changed'</script>",
    '"><img src=x onerror=alert(1)>',
    "a%0Ab%25",
    "::error file=x,line=1::made up",
    "a\n::warning::made up\r# heading",
    "a`b``c```d",
    "```",
    "a|b|c",
    "\x1b[2J\x1b]0;title\x07\x9b31m",
    "\u202eyp.txt\u2028",
    "[link](0) **bold** _x_ ~~y~~ &amp; \\",
    "{0} {{ 7*7 }}",
    "caf\xe9 \u65e5\u672c \udcff",
]
each_text = pytest.mark.parametrize("text", TEXTS, ids=map(ascii, TEXTS))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        if tag not in ("code", "span", "wbr"):
            self.tags.append((tag, [name for name, _ in attrs]))

    def handle_data(self, data):
        self.text += data


def test_printable_spells_out_what_a_terminal_would_obey():
    assert printable("a\x1b[31m\n\r\t\x7f\x9b\u202e\udcff") == r"a\x1b[31m\n\r\t\x7f\x9b\u202e\udcff"
    assert printable("caf\xe9 \u65e5\u672c `x` \\") == "caf\xe9 \u65e5\u672c `x` \\"


@each_text
@pytest.mark.parametrize("format", FORMATS)
def test_no_format_holds_a_control_character(format, text):
    assert render(awkward(text, findings=6), format, show_all=True).replace("\n", "").isprintable()


@each_text
@pytest.mark.parametrize("format", ["text", "concise"])
def test_terminal_formats_gain_no_line_and_no_workflow_command(format, text):
    lines = render(awkward(text), format).splitlines()
    assert f"{printable(text)}.py:1:1: fail[" in lines[0]
    assert not [line for line in lines if line.lstrip().startswith(("::", "#"))]
    if format == "concise":
        assert len(lines) == 3


@each_text
def test_json_formats_give_the_exact_path_back(text):
    scanned, file = awkward(text), f"{text}.py"
    assert json.loads(render(scanned, "json"))["findings"][0]["file"] == file
    assert json.loads(render(scanned, "gitlab"))[0]["location"]["path"] == file
    result = json.loads(render(scanned, "sarif"))["runs"][0]["results"][0]
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert re.fullmatch(r"[\w./~%-]+", uri, re.ASCII)
    assert unquote(uri, errors="surrogateescape") == file


def test_sarif_messages_hold_no_placeholder_or_link():
    result = json.loads(render(awkward("tools[name](0) {0}"), "sarif"))["runs"][0]["results"][0]
    assert r"`tools\[name\](0) {{0}}`" in result["message"]["text"]


@each_text
def test_github_commands_keep_their_shape(text, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    error, notice, total = render(awkward(text), "github").splitlines()
    properties, message = error.removeprefix("::error ").split("::", 1)
    values = dict(pair.split("=", 1) for pair in properties.split(","))
    assert list(values) == ["file", "line", "col", "title"]
    assert printable(unquote(values["file"])) == printable(f"{text}.py")
    assert f"Calls `{printable(text)}`" in unquote(message)
    assert notice.startswith("::notice ")
    assert total.startswith("Read 1 file")


@each_text
@pytest.mark.parametrize("format", ["markdown", "html"])
def test_pages_gain_no_element(format, text):
    def page(text):
        output = render(awkward(text, findings=6), format, show_all=True)
        return Page(MarkdownIt().enable(["table", "strikethrough"]).render(output) if format == "markdown" else output)

    assert page(text).tags == page("plain").tags
    assert f"{printable(text)}.py:1" in page(text).text
    if "`" not in text:
        assert f"Calls {printable(text)} and {printable(text)} too." in page(text).text
