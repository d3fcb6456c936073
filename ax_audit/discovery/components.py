"""Takes the scripts out of a Vue or Svelte component."""

import re

_ATTRIBUTES = r"""(?:\s(?:[^>"']|"[^"]*+"|'[^']*+'){0,2000}+)?"""
# A script in a comment, or in the page's head, is not the component's.
_BLOCK = re.compile(
    r"<!--.*?(?:-->|\Z)|<(style|svelte:head)\b.*?(?:</\1|\Z)"
    rf"|(?:^|(?<=>))[ \t]*+<script(?P<attributes>{_ATTRIBUTES})(?<!/)>(?P<code>.*?)(?:</script\s*>|\Z)",
    re.DOTALL | re.MULTILINE,
)
_OTHER_LANGUAGE = re.compile(r"""\s(?:lang|type)\s*=\s*+["']?+(?![jt]sx?\b|module|(?:text/)?(?:java|type)script)""")


def scripts_of(component: bytes) -> bytes:
    """The component with all but its scripts left blank, so that they keep their lines and columns."""
    text, parts, at = component.decode(), [], 0
    for block in _BLOCK.finditer(text):
        if block["code"] and not _OTHER_LANGUAGE.search(block["attributes"]):
            *lines, before = text[at : block.start("code")].split("\n")
            indent = "" if block["code"].startswith("\n") else " " * len(before)
            parts += ["\n" * len(lines), indent if lines or not at else f";{indent[1:]}", block["code"]]
            at = block.end("code")
    return "".join(parts).encode()
