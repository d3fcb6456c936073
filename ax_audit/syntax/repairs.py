"""Masks for valid syntax that the grammars trip on.

A mask keeps every offset. Names and strings are read from the real text, so one that lands in a string does no harm.
"""

import re
from collections.abc import Iterable

_GAP = rb"(?:\s|//.*|/\*.*?\*/)*+"
# The first group of each match is overwritten: with the word, padded with spaces, or with the one character throughout.
_TYPESCRIPT = [
    # `typeof import("m")` and `import("m").T[]` in types
    (rb"""typeof\s+(import\s*\(\s*["'][^"'\n]*["']\s*\))""", b"_"),
    (rb"""\b(import\s*\(\s*["'][^"'\n]*["']\s*\))\.(?!then\b|catch\b|finally\b)""", b"_"),
    # a bare `&` in JSX; `|` is valid wherever `&` is
    (rb"(&)", b"|"),
    (rb"\bexport\s+(type)\s*\*", b" "),
    (rb"\bfor\s*(?:await\s*)?\(\s*((?:await\s+)?using)\s+(?!of\b)[\w$]", b"const"),
    # a function named `using`
    (rb"\b(using)\s*[(<.,);=:]", b"_"),
    # a variable named like a modifier, where no member can start: `(override[key] as T)`
    (rb"[(,=]" + _GAP + rb"(override|accessor|abstract|declare)" + _GAP + rb"[\[.]", b"_"),
    # `a?.5:1`
    (rb"\?(\.)\d", b"0"),
    # variance: `<in out T>`
    (rb"[<,]\s*(in\s+out|in|out)\s+(?=\w+\s*(?:[,>=]|extends\b))", b" "),
    # sql<Row[]>`...`
    (rb"[\w)](<(?:=>|[^<>`]|<(?:=>|[^<>`]|<[^<>`]*+>)*+>)++>)`", b" "),
    # `a < -1`, which starts like a type argument
    (rb"[\w)\]]\s*<\s*(-)\d", b"~"),
    (rb"""\bfrom\s*["'][^"'\n]*["']\s*((?:with|assert)\s*\{[^{}]*\})""", b" "),
    (rb"\bimport\s+(defer|source)\b\s*(?:\*|[\w$]+\s+from\b)", b" "),
    # modifiers in an order that the grammar does not expect
    (rb"\b(?:abstract|public|protected|private)\s+(override)\s+(?:readonly|accessor)\s", b" "),
    (rb"\b(declare)\s+(?:static|readonly)\s+[\w#$]", b" "),
    (rb"\bstatic\s+(declare)\s+[\w#$]", b" "),
    (rb"\bkeyof\s+(readonly)\s", b" "),
    # `f<T>?.()`
    (rb"\w(<[\w\s,.\[\]|]+>)\?\.\(", b" "),
    # `@a!.b` and `@(a[0])`
    (rb"@[\w$.]+(!)", b"_"),
    (rb"@(\([^()\n]*\))", b"_"),
    (rb"\b(?:static|override|abstract)\s+(accessor)\s+[\w#$]", b" "),
    (rb"(?m)^[ \t]++(global)\s*\{", b" "),
    # in a type without semicolons: a member named like a keyword, or a generic call signature
    (rb"(?m)^[ \t]++(in|instanceof|abstract)(?=[_\d]|\??\s*[:(]\s*\S)", b"_"),
    (rb"(?<!=)[\w\]>)}](\n)[ \t]++<\w[^()\n]*>\(", b";"),
]
_PYTHON = [
    (rb"(?m)^[ \t]*+(lazy[ \t]+import)\b", b"import"),
    (rb"(?m)^[ \t]*+(lazy[ \t]+from)\b", b"from"),
    # `Union[*(a, b)]`
    (rb"\w\[\s*(\*)[(\[]", b" "),
    # type parameters, which may have defaults
    (rb"\b(?:class|def|type)[ \t]+\w+(\[(?:[^\[\]]|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\])++\])\s*[(:=]", b" "),
]
PYTHON_TOKEN = (
    rb'''(?s)"""(?:[^"\\]|\\.|"(?!""))*+"""|"(?:[^"\\\n]|\\.)*+"|'''
    rb"""'''(?:[^'\\]|\\.|'(?!''))*+'''|'(?:[^'\\\n]|\\.)*+'|#[^\n]*|\\?\n|[(\[{}\])]"""
)


def blanked(text: bytes, spans: Iterable[tuple[int, int]]) -> bytes:
    masked = bytearray(text)
    for start, end in spans:
        masked[start:end] = b" " * (end - start)
    return bytes(masked)


def _masked(text: bytes, masks: list[tuple[bytes, bytes]]) -> bytes:
    masked = bytearray(text)
    for pattern, mask in masks:
        for match in re.finditer(pattern, text):
            start, end = match.span(1)
            masked[start:end] = mask.ljust(end - start, mask if len(mask) == 1 else b" ")
    return bytes(masked)


def typescript(text: bytes) -> bytes:
    return _masked(text, _TYPESCRIPT)


def python(text: bytes) -> bytes:
    """Also joins the lines inside brackets, where the grammar mistakes a shallow indent for the end of a block."""
    depth, spans = 0, []
    for token in re.finditer(PYTHON_TOKEN, text):
        first = text[token.start()]
        if first in b"([{":
            depth += 1
        elif first in b")]}":
            depth -= 1
        elif depth > 0 and first in b"#\\\n":
            spans.append(token.span())
    return _masked(blanked(text, spans), _PYTHON)
