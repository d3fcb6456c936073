"""The schema of `rules/clients.yaml`: which model clients take a transport, and how."""

from functools import cache
from typing import Literal

import msgspec

from ax_audit.catalog.loading import RULES
from ax_audit.catalog.patterns import matches


class Default(msgspec.Struct, forbid_unknown_fields=True):
    """An option whose default a transport would switch off. `call` gets `value`, unless it has one of `unless`."""

    call: str
    option: str
    value: str
    unless: tuple[str, ...] = ()


class Client(msgspec.Struct, forbid_unknown_fields=True, eq=False):
    """A client with neither `options` nor `settings` takes no transport. It is listed so as not to be passed over.

    modules, calls  its constructors, as in a library's file; `default` is the module's default export
    options         the constructor's options that take a transport, with dots for nesting, and what each wraps
                    where the code gives none: a call of the replay store, or nothing for the global `fetch`
    settings        the same for attributes of the module, where a library has no constructor
    instances       ready-made clients that the module exports, and the constructor of each
    models          a regular expression for the start of a step's `model`, where only some providers replay
    conflicts       a regular expression for the options that a transport would switch off
    needs           the package, and its first version that is known to have these options
    needs_proof     the project must show that it has that version, as most installed ones would fail
    note            what the user must know of the patch
    """

    language: Literal["python", "typescript"]
    modules: tuple[str, ...]
    calls: tuple[str, ...]
    checked: str = ""
    options: dict[str, str] = {}
    settings: dict[str, str] = {}
    instances: dict[str, str] = {}
    restores: tuple[Default, ...] = ()
    models: str = ""
    conflicts: str = ""
    needs: str = ""
    needs_proof: bool = False
    note: str = ""

    def has_module(self, module: str) -> bool:
        return matches([f"^{each}.**" for each in self.modules], ("", *module.split(".")))

    def is_made_by(self, name: str) -> bool:
        return matches(self.calls, (name,))


@cache
def load_clients() -> list[Client]:
    import yaml

    return msgspec.convert(yaml.safe_load((RULES / "clients.yaml").read_bytes()), list[Client])
