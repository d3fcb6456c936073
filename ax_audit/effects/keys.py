"""The key of a store, as a template: the text that is known, with holes for the rest."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from math import prod

from msgspec import Struct

from ax_audit.catalog.lookup import named
from ax_audit.database import memo
from ax_audit.flow.expressions import is_this
from ax_audit.resolve.calls import Calls
from ax_audit.resolve.kinds import foreign_in
from ax_audit.resolve.origins import Frame, Origins
from ax_audit.syntax.facts import Attr, Const, Each, Expr, Index, Items, Name, Op, Record, Result, Spread, Text

# A part with more spellings than this, or built more deeply, becomes a hole.
MOST_TEMPLATES, DEEPEST_PART, MOST_PARTS = 12, 10, 60
_PLACEHOLDER = re.compile(r"%[\d.]*[sdf]|\{[^{}]*\}")


class Hole(Struct, frozen=True, gc=False, eq=False):
    """An unknown part. There is one for each value that such a part can come from.

    `role` is `fresh` or `temporary` for a library call of that sort, and `item` for a loop's element. One that
    `is_given` comes from a parameter of the function whose summary it is in.
    """

    source: object
    role: str = ""
    is_given: bool = False


Template = tuple[str | Hole, ...]


class Keys:
    def __init__(self, calls: Calls, origins: Origins) -> None:
        self._calls = calls
        self._origins = origins
        self._found: dict[tuple[Expr, Frame, int], list[Template]] = {}
        self._holes = memo(Hole)
        self._roots: dict[tuple[Expr, Frame, int], list[Template]] = {}

    def joined(self, exprs: Sequence[Expr], frame: Frame, between: str = "/", depth: int = 0) -> list[Template]:
        choices = [self.of(expr, frame, depth + 1) for expr in exprs]
        while prod(map(len, choices)) > MOST_TEMPLATES:
            # The last part says most about a key, so it is kept longest.
            at = next(each for each in range(len(choices)) if len(choices[each]) > 1)
            choices[at] = [(self._any_of(choices[at]),)]
        spelt = (
            tuple(part for at, piece in enumerate(pieces) for part in ((between, *piece) if at and between else piece))
            for pieces in product(*choices)
        )
        # A text of very many parts is a document, and no key.
        return [each if len(each) <= MOST_PARTS else (self._any_of([each]),) for each in spelt]

    def of(self, expr: Expr, frame: Frame, depth: int = 0) -> list[Template]:
        """The templates that an expression may spell, never none."""
        if (found := self._found.get((expr, frame, depth))) is None:
            roots = [root for root in self._origins.roots(expr, frame) if not _is_nothing(root[0])]
            if len(roots) > MOST_TEMPLATES or depth >= DEEPEST_PART:
                found = [(self._any_of([(self._hole(*root),) for root in roots]),)] if roots else []
            else:
                found = list(dict.fromkeys(each for root in roots for each in self._spelt(*root, depth) if each))
            if len(found) > MOST_TEMPLATES:
                found = self._widened(found)
            found = self._found[expr, frame, depth] = found or [(self._hole(expr, frame),)]
        return found

    def _spelt(self, root: Expr, frame: Frame, depth: int) -> list[Template]:
        if (found := self._roots.get((root, frame, depth))) is None:
            found = self._roots[root, frame, depth] = list(self._spell(root, frame, depth)) or [
                (self._hole(root, frame),)
            ]
        return found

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
            case Spread(of=listed):
                # (...parts) => join(root, ...parts)
                return self.of(listed, frame, depth + 1)
        if isinstance(expr, Result):
            return self._result(expr, frame, depth)
        if type(expr) is Index and (names := self._listed(expr.of, frame, depth)):
            return names
        if type(expr) is Attr and expr.name == "name" and self._is_opened(expr.of, frame):
            return self.of(expr.of, frame, depth + 1)
        if isinstance(expr, (Attr, Index)) and not is_this(expr.of):
            # A part of an unknown value is as fresh as the value, and is told from its other parts by its name.
            name = expr.name if isinstance(expr, Attr) else expr.key.value if isinstance(expr.key, Const) else None
            return [(self._made_from(whole, name),) for whole in self.of(expr.of, frame, depth + 1)]
        return []

    def _is_opened(self, expr: Expr, frame: Frame) -> bool:
        """The `name` of an open file is its whole path."""
        roots = self._origins.roots(expr, frame)
        return any(type(root) is Result and at.scope.module.sites[root.call].name == "open" for root, at in roots)

    def _listed(self, table: Expr, frame: Frame, depth: int) -> list[Template]:
        """`FILES[stage]` is any of the names in that table."""
        roots = self._origins.roots(table, frame)
        tables = [(root, at) for root, at in roots if type(root) is Record and not root.rest and len(roots) == 1]
        return [each for root, at in tables for value in root.fields.values() for each in self.of(value, at, depth + 1)]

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
            case ("join", Const(value=between), _):
                # def join(*parts): return "/".join(each.strip("/") for each in parts)
                is_joiner = between == "/" and [each.kind for each in frame.scope.facts.params] == ["rest"]
                call, above = frame.site, frame.above
                return self.joined(call.call.args, above, "/", depth) if is_joiner and call and above else []
            case ("get", Name() | Attr() as table, *_) if listed := self._listed(table, frame, depth):
                return listed
        callees = self._calls.callees(site)
        if any(known.makes_id(site.call.args, site.call.keywords) for known in callees.known):
            return [(self._hole_for(site, "fresh"),)]
        if roles := [role for role in ("temporary", "fresh") if callees.has_role(role)]:
            is_made_from_input = site.name[:1].isupper() and site.call.args
            return [] if is_made_from_input else [tuple(self._hole_for(site, role) for role in roles)]
        holders = foreign_in(self._calls.values.local.of(site.receiver, frame.scope))
        # `path.join(a, b)` is a module's function, and `path.joinpath(b)` an object's method.
        is_method = site.receiver and (not holders or any(each.is_object for each in holders))
        if named("same-path", site.name) or any(
            known.access and known.access.does == "open" for known in callees.known
        ):
            subject = site.receiver if is_method else next(iter(site.arguments), None)
            return self.of(subject, frame, depth + 1) if subject else []
        if named("path-builders", site.name) or callees.foreign or isinstance(site.receiver, Result):
            operands = [site.receiver, *site.call.args] if is_method and site.receiver else list(site.call.args)
            # What `replace` searches for is not in its result.
            operands = operands[::2] if site.name == "replace" and len(operands) == 3 else operands
            between = "" if named("path-editors", site.name) else "/"
            if named("path-builders", site.name):
                return self.joined(operands, frame, between, depth)
            # What goes into any other call matters only as its identity.
            wholes = self.joined(operands, frame, between, depth + DEEPEST_PART // 3)
            return [(self._made_from(whole, site.name),) for whole in wholes if whole]
        return []

    def _hole_for(self, source: object, role: str = "", is_given: bool = False) -> Hole:
        return self._holes(source, role, is_given)

    def _hole(self, expr: Expr, frame: Frame) -> Hole:
        if isinstance(expr, Name):
            home = frame.scope.declaring(expr.id)
            return self._hole_for(
                (home, expr.id), "", home is not None and frame.at(home).is_sealed and expr.id in home.params
            )
        if isinstance(expr, Attr):
            if is_this(expr.of):
                return self._hole_for((frame.scope.owner, expr.name))
            return self._made_from((self._hole(expr.of, frame),), expr.name)
        return self._hole_for(expr, "item" if isinstance(expr, Each) else "")

    def _made_from(self, whole: Template, how: object) -> Hole:
        return self._hole_for((whole, how), role_in(whole), is_given(whole))

    def _widened(self, templates: list[Template]) -> list[Template]:
        """Fewer templates, with one hole for all the folders of each last part; or else one hole for all."""
        folders: dict[Template, list[Template]] = {}
        for template in templates:
            at = max((at for at, part in enumerate(template) if type(part) is str and "/" in part), default=0)
            folders.setdefault(template[at:], []).append(template[:at])
        if len(folders) > MOST_TEMPLATES:
            return [(self._any_of(templates),)]
        return [(*(each[0] if len(each) == 1 else (self._any_of(each),)), *leaf) for leaf, each in folders.items()]

    def _any_of(self, templates: list[Template]) -> Hole:
        roles = {role_in(each) for each in templates}
        return self._hole_for(
            frozenset(templates), roles.pop() if len(roles) == 1 else "", any(map(is_given, templates))
        )


def is_given(template: Template) -> bool:
    return any(type(part) is Hole and part.is_given for part in template)


def _is_nothing(expr: Expr) -> bool:
    return isinstance(expr, Const) and not expr.value


def role_in(template: Template) -> str:
    roles = {part.role for part in template if type(part) is Hole}
    return next(filter(roles.__contains__, ("temporary", "fresh", "item")), "")


def text_of(template: Template) -> str:
    """The template with `*` for each hole."""
    return _tidied("".join([part if type(part) is str else "*" for part in template]))


@cache
def _tidied(text: str) -> str:
    return re.sub(r"/+", "/", re.sub(r"(\*|\{\w*\}|%[sd])+", "*", text)).removeprefix("./")
