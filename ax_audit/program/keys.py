"""The key of a store, as a template: the text that is known, with holes for the rest."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, product, zip_longest

from msgspec import Struct

from ax_audit.catalog.lookup import named
from ax_audit.program.calls import Calls
from ax_audit.program.expressions import is_this
from ax_audit.program.kinds import foreign_in
from ax_audit.program.origins import Frame, Origins
from ax_audit.syntax.facts import Attr, Const, Each, Expr, Index, Items, Name, Op, Result, Spread, Text

_MOST_TEMPLATES, _DEEPEST = 8, 24
_WORD = re.compile(r"[^\W_]+")
_PLACEHOLDER = re.compile(r"%[\d.]*[sdf]|\{[^{}]*\}")
_EXTENSION = re.compile(r"\.\w{1,7}$")


class Hole(Struct, frozen=True, gc=False):
    """An unknown part. Two are equal when they come from the same value.

    `role` is `fresh` or `temporary` for a library call of that sort, and `item` for a loop's element.
    """

    source: object
    role: str = ""


Template = tuple[str | Hole, ...]


class Keys:
    def __init__(self, calls: Calls, origins: Origins) -> None:
        self._calls = calls
        self._origins = origins
        self._found: dict[tuple[Expr, Frame, int], list[Template]] = {}

    def joined(self, exprs: Sequence[Expr], frame: Frame, between: str = "/", depth: int = 0) -> list[Template]:
        choices = [self.of(expr, frame, depth + 1) for expr in exprs[:8]]
        return [
            tuple(part for at, piece in enumerate(pieces) for part in ((between, *piece) if at and between else piece))
            for pieces in islice(product(*choices), _MOST_TEMPLATES)
        ]

    def of(self, expr: Expr, frame: Frame, depth: int = 0) -> list[Template]:
        """The templates that an expression may spell, never none."""
        if (found := self._found.get((expr, frame, depth))) is None:
            spelt = self._spell(expr, frame, depth) if depth < _DEEPEST else []
            found = list(dict.fromkeys(filter(None, spelt)))[:_MOST_TEMPLATES] or [(self._hole(expr, frame),)]
            self._found[expr, frame, depth] = found
        return found

    def _hole(self, expr: Expr, frame: Frame) -> Hole:
        if isinstance(expr, Name):
            return Hole((frame.scope.declaring(expr.id), expr.id))
        if isinstance(expr, Attr):
            return Hole((frame.scope.owner if is_this(expr.of) else self._hole(expr.of, frame), expr.name))
        return Hole(expr, "item" if isinstance(expr, Each) else "")

    def _spell(self, expr: Expr, frame: Frame, depth: int) -> Iterable[Template]:
        match expr:
            case Const():
                return [(str(expr.value),)] if isinstance(expr.value, str) else []
            case Op(op="%", operands=(Const(value=str(text)), given)):
                return self._filled(text, given.items if isinstance(given, Items) else (given,), frame, depth)
            case Text(parts=parts) | Op(op="+" | "%", operands=parts):
                return self.joined(parts, frame, "", depth)
            case Op(op="/", operands=parts) | Items(items=parts):
                return self.joined(parts, frame, "/", depth)
            case Spread(of=Name(id=rest)) if frame.site and frame.above and rest in frame.scope.params:
                # (...parts) => join(root, ...parts)
                return self.joined(frame.site.call.args[frame.scope.params[rest] :], frame.above, "/", depth)
        if earlier := [origin for origin in self._origins.of(expr, frame) if not _is_nothing(origin[0])]:
            # Taking them in turn keeps one of each origin's templates within the limit.
            spelt = [self.of(*origin, depth + 1) for origin in earlier[:_MOST_TEMPLATES]]
            return [template for each in zip_longest(*spelt) for template in each if template]
        if isinstance(expr, Result):
            return self._result(expr, frame, depth)
        if isinstance(expr, Attr | Index) and not is_this(expr.of):
            # A part of an unknown value is as fresh as the value, and is told from its other parts by its name.
            name = expr.name if isinstance(expr, Attr) else expr.key.value if isinstance(expr.key, Const) else None
            return [(Hole((whole, name), role_in(whole)),) for whole in self.of(expr.of, frame, depth + 1)]
        return []

    def _filled(self, text: str, given: Sequence[Expr], frame: Frame, depth: int) -> list[Template]:
        """A format string with its arguments in place."""
        first, *rest = map(Const, _PLACEHOLDER.split(text))
        parts = [first, *(part for pair in zip(given, rest, strict=False) for part in pair)]
        return self.joined(parts, frame, "", depth) if len(given) == len(rest) else [(text,)]

    def _result(self, expr: Result, frame: Frame, depth: int) -> list[Template]:
        site = frame.scope.module.sites[expr.call]
        if site.name == "format" and isinstance(site.receiver, Const):
            return self._filled(str(site.receiver.value), site.arguments, frame, depth)
        match site.name, site.receiver, *site.call.args:
            case ("join", Const(value=str(between)), Items(items=parts)) | (
                "join",
                Items(items=parts),
                Const(value=str(between)),
            ):
                return self.joined(parts, frame, between, depth)
        callees = self._calls.callees(site)
        if roles := [role for role in ("temporary", "fresh") if callees.has_role(role)]:
            is_made_from_input = site.name[:1].isupper() and site.call.args
            return [] if is_made_from_input else [tuple(Hole(site, role) for role in roles)]
        holders = foreign_in(self._calls.values.of(site.receiver, frame.scope))
        # `path.join(a, b)` is a module's function, and `path.joinpath(b)` an object's method.
        is_method = site.receiver and (not holders or any(each.is_object for each in holders))
        if named("same-path", site.name) or any(
            known.access and known.access.does == "open" for known in callees.known
        ):
            subject = site.receiver if is_method else next(iter(site.arguments), None)
            return self.of(subject, frame, depth + 1) if subject else []
        if named("path-builders", site.name) or callees.foreign:
            operands = [site.receiver, *site.call.args] if is_method and site.receiver else list(site.call.args)
            # What `replace` searches for is not in its result.
            operands = operands[::2] if site.name == "replace" and len(operands) == 3 else operands
            between = "" if named("path-editors", site.name) else "/"
            if named("path-builders", site.name):
                return self.joined(operands, frame, between, depth)
            wholes = self.joined(operands, frame, between, depth)
            return [(Hole((site.name, whole), role_in(whole)),) for whole in wholes if whole]
        return []


def _is_nothing(expr: Expr) -> bool:
    return isinstance(expr, Const) and not expr.value


def role_in(template: Template) -> str:
    roles = {part.role for part in template if isinstance(part, Hole)}
    return next((role for role in ("temporary", "fresh", "item") if role in roles), "")


def text_of(template: Template) -> str:
    """The template with `*` for each hole."""
    text = "".join(part if isinstance(part, str) else "*" for part in template)
    return re.sub(r"/+", "/", re.sub(r"(\*|\{\w*\}|%[sd])+", "*", text)).removeprefix("./")


class _Path(Struct, frozen=True):
    """A template as a folder and a last part. `words` are the known ones of the folder."""

    folder: str
    leaf: str
    words: set[str]
    holes: list[Hole]
    is_glob: bool

    @staticmethod
    def of(template: Template) -> "_Path":
        folder, _, leaf = text_of(template).rpartition("/")
        holes = [part for part in template if isinstance(part, Hole)]
        is_glob = isinstance(template[-1], str) and "*" in template[-1]
        return _Path(folder, leaf, set(_WORD.findall(folder)), holes, is_glob)

    @property
    def is_item(self) -> bool:
        return bool(self.holes) and self.holes[-1].role == "item"

    @property
    def folder_holes(self) -> list[Hole]:
        return self.holes[: self.folder.count("*")]


def same_key(written: Template, read: Template) -> bool:
    """Known parts must agree. Where they say too little, the unknown parts must come from the same values."""
    if written == read:
        return True
    mine, other = _Path.of(written), _Path.of(read)
    if mine.leaf == other.leaf and _WORD.search(_EXTENSION.sub("", mine.leaf)):
        return mine.words <= other.words or other.words <= mine.words
    if text_of(read).rstrip("/") == mine.folder:
        # The folder that is written to is listed, or tested.
        is_known = bool(mine.words) and (other.leaf != "*" or other.is_item)
        return is_known or (bool(other.holes) and mine.holes[: len(other.holes)] == other.holes)
    if mine.words != other.words or not mine.folder:
        return False
    if mine.leaf == other.leaf and len(mine.holes) > 2:
        return mine.holes[:1] == other.holes[:1]
    return _leaves_agree(mine, other) and (bool(mine.words) or mine.folder_holes == other.folder_holes)


def _leaves_agree(written: _Path, read: _Path) -> bool:
    if read.leaf == "*":
        return read.is_item or (written.leaf == "*" and written.holes[-1:] == read.holes[-1:])
    extension = "".join(_EXTENSION.findall(written.leaf))
    return read.leaf == f"*{extension}" and (written.leaf == read.leaf or read.is_glob)
