"""What a byte search tells about a file without parsing it: its words and its imports.

Both may hold too much, such as an import in a string, and never too little.
"""

import re

_IDENTIFIER = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_$"
_ONLY_WORDS = bytes(byte if byte in _IDENTIFIER or byte > 127 else 32 for byte in range(256))

# Each starts with a literal, which lets the regular expression engine skip ahead.
_PYTHON_FROM = re.compile(rb"from[ \t\\\n]+([.\w\x80-\xff]+)[ \t\\\n]+import[ \t]*(\([^)]*\)|(?:[^\n#;\\]|\\\n)*)")
_PYTHON_IMPORT = re.compile(rb"import(?<![\w.]import)[ \t]+([\w., \t\x80-\xff]+)")
_PYTHON_FUNCTION = re.compile(rb"def[ \t]+([\w\x80-\xff]+)")
_PYTHON_NAME = re.compile(rb"[\w\x80-\xff]+")
_SCRIPT_IMPORTS = [
    re.compile(keyword + rb"""\s*\(?\s*(?:/\*.*?\*/\s*)?["'`]([^"'`\n]{1,300})["'`]""")
    for keyword in (b"from", b"import", b"require")
]


def words_in(text: bytes) -> frozenset[bytes]:
    return frozenset(text.translate(_ONLY_WORDS).split())


def functions_in_python(text: bytes) -> frozenset[str]:
    return frozenset(map(bytes.decode, _PYTHON_FUNCTION.findall(text)))


def imports_in(language: str, text: bytes) -> list[tuple[str, list[str]]]:
    """Each imported module, with the names taken from it that may be modules themselves."""
    if language != "python":
        return [(found.decode(), []) for pattern in _SCRIPT_IMPORTS for found in pattern.findall(text)]
    found = [
        (module.decode(), [name.decode() for name in _PYTHON_NAME.findall(names) if not name[:1].isupper()])
        for module, names in _PYTHON_FROM.findall(text)
    ]
    for match in _PYTHON_IMPORT.finditer(text):
        if text[text.rfind(b"\n", 0, match.start()) + 1 : match.start()].strip()[-1:] in (b"", b":", b";"):
            found += [(part.split()[0].decode(), []) for part in match[1].split(b",") if part.strip()]
    return found
