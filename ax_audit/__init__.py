"""Finds multi-step agent runs whose finished work would not survive an interruption.

`scan` and the types that it returns are the whole public API.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ax_audit._version import VERSION as __version__

if TYPE_CHECKING:
    from ax_audit.pipeline import scan
    from ax_audit.report.types import BlindSpot, Finding, Hop, Place, Problem, Report, Run, Summary
else:
    # Loaded on first use, so that a parsing worker or `--version` does not import the whole analysis.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("ax_audit.pipeline" if name == "scan" else "ax_audit.report.types"), name)


__all__ = ["BlindSpot", "Finding", "Hop", "Place", "Problem", "Report", "Run", "Summary", "__version__", "scan"]
