"""`temp-dir-store`: the checkpoint is under the system's temporary folder."""

from ax_audit.catalog.lookup import expression, named
from ax_audit.effects.keys import Hole, Template, text_of
from ax_audit.flow.code import Site
from ax_audit.rule.outcome import Outcome
from ax_audit.rule.warnings.ingredients import pieces
from ax_audit.rule.warnings.passing import Passing
from ax_audit.runs.reasons import Reason


def temp_dir_store(passing: Passing) -> Outcome | None:
    if any(keys and all(map(is_temporary, keys)) for keys in passing.locations) and passing.is_only_state:
        return passing.warn(Reason.TEMP_DIR_STORE)
    return None


def is_temporary(key: Template) -> bool:
    if expression("temporary-paths").match(text_of(key)):
        return True
    root = list(pieces(next((part for part in key if isinstance(part, Hole)), None)))
    texts = [piece for piece in root if isinstance(piece, str)]
    if any(expression("temporary-variables").fullmatch(text) for text in texts):
        return True
    # `getenv("STATE_DIR", gettempdir())` is wherever its user says.
    return any(map(_is_system_folder, root)) and not any(named("defaulting", text) for text in texts)


def _is_system_folder(piece: str | Hole) -> bool:
    if not isinstance(piece, Hole) or piece.role != "temporary" or not isinstance(piece.source, Site):
        return False
    return not any(named("parent-folders", keyword) for keyword in piece.source.call.keywords)
