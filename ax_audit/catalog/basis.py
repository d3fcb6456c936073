"""What every result rests on, whatever the project: ax-audit's code, the rules and the settings."""

import os
import sys
from functools import cache
from pathlib import Path

from ax_audit.cache import key_for, key_of, texts_under
from ax_audit.catalog.loading import OWN_LIBRARIES, RULES
from ax_audit.model import Settings
from ax_audit.syntax.loader import lowering_version


@cache
def code_version() -> str:
    """Python's version is part of it: its parser and its list of standard modules both play a part."""
    code = (*texts_under(Path(__file__).parents[1], ".py"), *texts_under(RULES, ".yaml"))
    return key_of(*code, lowering_version(), sys.version.encode())


def basis_of(settings: Settings) -> str:
    chosen = (settings.include_tests, settings.steps, settings.checkpoints, settings.resumes)
    return key_for(code_version(), OWN_LIBRARIES, chosen, bool(os.environ.get("AX_AUDIT_PARSE_ALL")))
