"""The files that a channel's name joins. As with routes, they are found in their bytes, before any is parsed."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname

from ax_audit.catalog import load_rule
from ax_audit.syntax.inert import CONVERSIONS

_GAP = rb"\s*(?:(?:/\*.*?\*/|//.*\n)\s*)?"
_NAME = rb"\(" + _GAP + rb"""(?:["'`]|(?:\w+\.)*)([\w:./-]+)"""
_INVOKED = rb"(?:nvoke|ipc)\w*(?:<[^(]*>)?" + _NAME
_EDGE_FUNCTION = re.compile(r"(?:^|/)functions/([\w-]+)/index\.[jt]s$")
# A word of a file that answers, the names that it answers to, and the names that a file asks for.
_KINDS = [
    (mark, re.compile(answered), re.compile(asked))
    for mark, answered, asked in [
        (b"ipcMain", rb"andle\w*(?:<[^(]*>)?" + _NAME, _INVOKED),
        (b"IpcMainInvokeEvent", rb"""["']([\w:./-]+)["']:\s*(?:async\b|\()""", _INVOKED),
        (b"exposeInMainWorld", rb"exposeInMainWorld" + _NAME, rb"window(?: as \w+\))?\??\.(\w+)"),
        (b"rocedure", rb"\b(\w+):\s*[\w.]*[pP]rocedure\b", rb"(?:\.(\w+))\.(?:useMutation|mutate|mutationOptions)\b"),
        (b"runtime.onMessage", rb"""(?:case|==)\s*(?:["']|(?:\w+\.)+)([\w:-]+)""",
         rb"""runtime\.sendMessage\(%b\{%b\w+:\s*(?:["']|(?:\w+\.)+)([\w:-]+)""" % (_GAP, _GAP)),
    ]
]  # fmt: skip
_SPAWNS = (b"subprocess", b"os.system(", b"child_process")
_SCRIPT_NAME = re.compile(rb"""["'`/ ]([\w-]+\.(?:py|[cm]?[jt]s))["'` ]""")
_IS_MODULE = re.compile(rb"(?:^|\n)(?:import|export)\b|require\(")
_AUTO_IMPORTED = re.compile(r"(?:^|/)(?:utils|composables)/")
_DECLARED = re.compile(rb"(?m)^(?:export )?(?:(?:async )?function\*?|class|const(?= \w+ = (?:async )?\()) (\w+)")
_CALLED = re.compile(rb"(?<![\w.])(\w+)\(")
_CONVERSIONS = {*map(str.encode, CONVERSIONS), b"print"}


def peers_in(texts: Mapping[str, bytes]) -> dict[str, dict[str, list[str]]]:
    """For each file, the names that it asks for, with the files that answer to them."""
    found: dict[str, dict[str, list[str]]] = {}

    def join(answering: list[tuple[str, str]], asked: re.Pattern[bytes], among: Mapping[str, bytes]) -> None:
        by_name: dict[bytes, list[str]] = {}
        for name, path in dict.fromkeys(answering):
            by_name.setdefault(name.encode(errors="replace"), []).append(path)
        for path, text in among.items() if by_name else ():
            for each in sorted(by_name.keys() & asked.findall(text)):
                found.setdefault(path, {}).setdefault(each.decode(), []).extend(by_name[each])

    scripts = {path: text for path, text in texts.items() if not path.endswith(".py")}
    for mark, answered, asked in _KINDS:
        marked = (path for path, text in scripts.items() if mark in text)
        join([(name.decode(), path) for path in marked for name in answered.findall(texts[path])], asked, scripts)
    join([(edge[1], path) for path in scripts if (edge := _EDGE_FUNCTION.search(path))], _KINDS[0][2], scripts)
    spawning = {path: text for path, text in texts.items() if any(mark in text for mark in _SPAWNS)}
    names = Counter(map(basename, texts))
    join([(basename(path), path) for path in texts if names[basename(path)] == 1], _SCRIPT_NAME, spawning)
    for sharing, among in _sharing_names(scripts):
        definers = [
            (name.decode(), path) for path in sharing for name in set(_DECLARED.findall(texts[path])) - _CONVERSIONS
        ]
        counts = Counter(name for name, _ in definers)
        join([each for each in definers if counts[each[0]] == 1], _CALLED, among)
    return found


def peer_marks(path: str, text: bytes) -> object:
    """All that `peers_in` takes from one file, but for whether it asks a model."""
    spawned = set(_SCRIPT_NAME.findall(text)) if any(mark in text for mark in _SPAWNS) else None
    if path.endswith(".py"):
        return spawned
    kinds = [(mark in text and answered.findall(text), set(asked.findall(text))) for mark, answered, asked in _KINDS]
    called = set(_CALLED.findall(text)) - _CONVERSIONS
    return spawned, kinds, _IS_MODULE.search(text) is None, set(_DECLARED.findall(text)), called


def _sharing_names(scripts: dict[str, bytes]) -> Iterator[tuple[list[str], dict[str, bytes]]]:
    """The files whose functions need no import, and those that may use them: a page's scripts, and a Nuxt app."""
    classic = {path: text for path, text in scripts.items() if path.endswith(".js") and not _IS_MODULE.search(text)}
    if any(mark.encode() in text for text in classic.values() for mark in load_rule().vocabulary["model-request"]):
        yield list(classic), classic
    for root in (dirname(path) for path in scripts if basename(path).startswith("nuxt.config.")):
        inside = {path: text for path, text in scripts.items() if path.startswith(root)}
        yield [path for path in inside if _AUTO_IMPORTED.search(path)], inside
