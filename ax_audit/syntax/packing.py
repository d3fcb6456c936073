"""Facts as msgpack: the form in which they pass between processes and rest in the cache."""

from msgspec import msgpack

from ax_audit.syntax.facts import Block, Fault, FileFacts, Scope

pack = msgpack.Encoder().encode
unpack = msgpack.Decoder(FileFacts).decode


def dialect(path: str) -> str:
    """All that a file's facts take from its path. Any JavaScript file may hold JSX."""
    if path.endswith((".py", ".pyi", ".ipynb")):
        return "python"
    if path.endswith((".vue", ".svelte")):
        return "component"
    return "typescript" if path.endswith((".ts", ".mts", ".cts")) else "tsx"


def unread(kind: str, message: str) -> FileFacts:
    """The facts of a file of which nothing was read."""
    module = Scope("module", "", -1, -1, 0, blocks=[0])
    return FileFacts([module], [Block("body", 0, -1, 0, 0, 1, 1, 1)], [], fault=Fault(kind, 1, message))
