"""The schema of `rules/clients.yaml`: through which HTTP library each model client sends its requests."""

from functools import cache
from typing import Literal

import msgspec

from ax_audit.catalog.loading import RULES
from ax_audit.catalog.patterns import Path, matches
from ax_audit.catalog.schema import Patterns, Release

Transport = Literal["httpx", "httpx2", "requests", "aiohttp", "fetch"]


class Client(msgspec.Struct, forbid_unknown_fields=True, rename="kebab", eq=False):
    """The first entry that fits a call's path holds for it.

    calls      patterns as in a library's file, which here start with the module
    through    it sends through one of these, as its release and options have it; none where it has a way of its own
    delegates  it is a framework: a client that it is given decides, and `through` holds for those it makes itself
    captures   its constructor takes hold of the global `fetch`, and so misses a hook that comes later
    since      its package, and the first release that sends this way unless it is given a `fetch`
    unless     a regular expression for the names of models that it reaches in another way
    """

    language: Literal["python", "typescript"]
    calls: Patterns
    checked: str = ""
    through: tuple[Transport, ...] = ()
    delegates: bool = False
    captures: bool = False
    since: dict[str, Release] = {}
    unless: str = ""


@cache
def load_clients() -> list[Client]:
    import yaml

    return msgspec.convert(yaml.safe_load((RULES / "clients.yaml").read_bytes()), list[Client])


@cache
def client_of(language: str, path: Path) -> Client | None:
    own = (each for each in load_clients() if each.language == language)
    return next((each for each in own if matches([f"^{call}.**" for call in each.calls], path, 0)), None)
