"""What a byte search tells about a file without parsing it: its words and its imports.

Both may hold too much, such as an import in a string, and never too little.
"""

import re
from functools import lru_cache

from ax_audit.syntax.source import IN_WORDS

_ONLY_WORDS = bytes(byte if byte in IN_WORDS or byte > 127 else 32 for byte in range(256))

# Each starts with a literal, which lets the regular expression engine skip ahead.
_PYTHON_FROM = re.compile(rb"from[ \t\\\n]+([.\w\x80-\xff]+)[ \t\\\n]+import[ \t]*(\([^)]*\)|(?:[^\n#;\\]|\\\n)*)")
_PYTHON_IMPORT = re.compile(rb"import(?<![\w.]import)[ \t]+([\w., \t\x80-\xff]+)")
_PYTHON_FUNCTION = re.compile(rb"def[ \t]+([\w\x80-\xff]+)")
_NAME = re.compile(rb"[\w\x80-\xff]+")
_SCRIPT_IMPORTS = [
    re.compile(keyword + rb"""\s*\(?\s*(?:(?:/\*.*?\*/|//.*\n)\s*)?["'`]([^"'`\n]{1,300})["'`]""")
    for keyword in (b"from", b"import", b"require")
]
_PYTHON_LOADED = re.compile(rb"""import_module\(\s*f?["']([\w.]+)(\{|["']\s*\+)?""")
_PYTHON_LOADS = re.compile(rb"""import_(module\(\s*(?!f?["'])|(from_)?string\(|object\()""")
_PYTHON_DOTTED = re.compile(rb"""["'](\.*[a-z_]\w*(?:\.[a-z_]\w*)*)(?:[.:][A-Z]\w*["']|["'],\s*["'][A-Z])""")
_PASSES_ALL_ON = re.compile(rb"export\s*\*|from\s+\.[\w.]*\s+import\s+\*")


def words_in(text: bytes) -> frozenset[bytes]:
    return frozenset(text.translate(_ONLY_WORDS).split())


def functions_in_python(text: bytes) -> frozenset[str]:
    return frozenset(map(bytes.decode, _PYTHON_FUNCTION.findall(text)))


def imports_in(language: str, text: bytes) -> list[tuple[str, list[str]]]:
    """Each imported module, with the names taken from it that may be modules themselves.

    A name that is worked out while the program runs has a `*` for its end.
    """
    if language != "python":
        spelt = (found.decode() for pattern in _SCRIPT_IMPORTS for found in pattern.findall(text))
        return [(name.partition("${")[0] + "*" if "${" in name else name, []) for name in spelt]
    found = [
        (module.decode(), [name.decode() for name in _NAME.findall(names) if not name[:1].isupper()])
        for module, names in _PYTHON_FROM.findall(text)
    ]
    found += [(start.decode() + "*" * bool(rest), []) for start, rest in _PYTHON_LOADED.findall(text)]
    if _PYTHON_LOADS.search(text):
        # "providers.local.Local", or "providers.local", "Local"
        found += [(name.decode(), []) for name in _PYTHON_DOTTED.findall(text) if b"." in name]
    for match in _PYTHON_IMPORT.finditer(text):
        if text[text.rfind(b"\n", 0, match.start()) + 1 : match.start()].strip()[-1:] in (b"", b":", b";"):
            found += [(part.split()[0].decode(), []) for part in match[1].split(b",") if part.strip()]
    return found


def names_taken(language: str, text: bytes, module: str) -> set[bytes]:
    """The names that a file takes from a module: in its imports, and in Python as `module.name`."""
    spelled = re.escape(module.encode())
    if language == "python":
        lists = [names for source, names in _PYTHON_FROM.findall(text) if source == module.encode()]
        if whole := re.search(rb"import[ \t]+" + spelled + rb"(?![\w.])(?:[ \t]+as[ \t]+(\w+))?", text):
            # The look back comes second, so that the search starts with a literal.
            name = whole[1] or spelled
            lists += re.findall(name + rb"(?<![\w.]" + name + rb")(?<!from " + name + rb")\.(\w+)", text)
    else:
        lists = re.findall(rb"""(?:im|ex)port\b([\w\s$,*{}]{1,2000}?)from\s*["']""" + spelled + rb"""["']""", text)
        lists = [re.sub(rb"^\s*[\w$]+", b"default", re.sub(rb"\btype\s", b"", names)) for names in lists]
    return {name for names in lists for name in _NAME.findall(re.sub(rb"\bas\s+[\w$]+|#.*", b"", names))}


def takes_whole(text: bytes, module: str) -> bool:
    """`from agents import *`, or `import agents.writer`."""
    return re.search(rf"{re.escape(module)}\s+import\s+\*|import\s+{re.escape(module)}\.".encode(), text) is not None


def offers(language: str, text: bytes, module: str, names: set[bytes]) -> bool:
    """Whether a file may define all of `names`, and does not just take them from the library `module` itself."""
    taken, words = _outline(language, text, module)
    return names.isdisjoint(taken) and (words is None or names <= words)


@lru_cache(maxsize=64)
def _outline(language: str, text: bytes, module: str) -> tuple[set[bytes], frozenset[bytes] | None]:
    """What a file takes from the module, and its words unless it passes on names that it never spells."""
    return names_taken(language, text, module), None if _PASSES_ALL_ON.search(text) else words_in(text)
