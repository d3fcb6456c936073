"""The environment that points a program's model clients at the endpoint."""

import os
import re
from fnmatch import fnmatch
from urllib.parse import SplitResult

import msgspec

from ax_audit.catalog.loading import RULES

_DUMMY_KEY = "ax-audit-stand-in"
_VERSION = re.compile(r"(/openai)?/v1(beta)?$")


class _Provider(msgspec.Struct, forbid_unknown_fields=True):
    host: str
    urls: dict[str, str]
    keys: list[str]

    def is_served_by(self, host: str) -> bool:
        return fnmatch(host, self.host) or any(f"//{host}" in os.environ.get(name, "") for name in self.urls)


class _Variables(msgspec.Struct, forbid_unknown_fields=True, rename="kebab"):
    providers: list[_Provider]
    stand_in: dict[str, str]


def pointed_at(address: str, upstream: SplitResult | None) -> dict[str, str]:
    """Ours, with `address` in place of each provider's host. With no `upstream`, the keys are dummies."""
    variables = msgspec.yaml.decode((RULES / "base-urls.yaml").read_bytes(), type=_Variables)
    host, path = (upstream.hostname or "", upstream.path.rstrip("/")) if upstream else ("", "")
    providers = variables.providers
    if any(fnmatch(host, each.host) for each in providers):
        # One provider must not be sent the requests, and so the keys, that are meant for another.
        providers = [each for each in providers if each.is_served_by(host)]
    environment = dict(os.environ)
    for provider in providers:
        for name, usual_path in provider.urls.items():
            environment[name] = address + ((path or usual_path) if usual_path else _VERSION.sub("", path))
    if upstream is None:
        environment |= variables.stand_in | {key: _DUMMY_KEY for each in providers for key in each.keys}
    exempt = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
    if exempt != "*":
        environment["no_proxy"] = environment["NO_PROXY"] = ",".join(filter(None, [exempt, "127.0.0.1"]))
    return environment
