"""Steps that are taken by starting an agent's command line: `claude -p`, `codex exec`."""

import re
from collections.abc import Iterable, Iterator

from ax_audit.catalog.lookup import commands, named
from ax_audit.database import Database, closure, memo
from ax_audit.effects.keys import Keys, Template
from ax_audit.flow.code import Scope, Site
from ax_audit.flow.expressions import last_name, places_in
from ax_audit.resolve.calls import Calls
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import Data, Parameter, Value
from ax_audit.resolve.origins import Frame, Origins
from ax_audit.syntax.facts import Const, Expr, Items, Op, Record, Result, Spread

_WORD = re.compile(r"""&&|\|\|?|[;\n]|[^\s'"`;|&]+""")


class Commands:
    def __init__(self, calls: Calls, origins: Origins, keys: Keys, database: Database) -> None:
        self._calls = calls
        self._origins = origins
        self._keys = keys
        # args = [*args, "--json"] goes round, and adds no program.
        self._texts = database.query(self._find_texts, lambda text: text.partition(" ")[0])
        self.running = memo(self._find_running)

    def runs_agent(self, site: Site) -> bool:
        return site in self.running(self._calls.link(site.scope.module))

    def _find_running(self, index: Index) -> set[Site]:
        """A helper that starts any command takes no step. The call that spells an agent's command for it does."""
        sites = self._calls.candidates(index, lambda name: named("spawns", name) or name == "run")
        spawning = [site for site in sites if site.arguments and self._spawns(site)]
        helped = closure(filter(self._is_open, spawning), self._givers)
        found = {site for site in dict.fromkeys(spawning + helped) if self._is_near(site) and self._spells_agent(site)}
        if listed := {site for site in spawning if site not in found and self._is_from_table(site)}:
            files, modules = self._calls.project.files, (*index.modules, *(index.base or index).modules)
            found |= listed if any(files[module.path].mentions.command for module in modules) else set()
        return found

    def _is_from_table(self, site: Site) -> bool:
        """`spawn(engine.bin, engine.args(prompt))`, where most of the programs that it may be are agents."""
        if not self._is_open(site):
            return False
        values, local = self._calls.values, self._calls.values.local
        held = local.of(site.arguments[0], site.scope)
        lists = ((each.expr, each.scope) for each in held if type(each) is Data)
        held += tuple(first for each, home in lists if type(each) is Items for first in local.all(each.items[:1], home))
        # A whole parameter is up to each caller.
        fixed = (each for each in held if type(each) is not Parameter or each.path or not each.is_own(site.scope))
        programs = _strings(values.settled(tuple(fixed)))
        agents = [commands()[each] for each in programs if each in commands()]
        if not agents or 2 * len(agents) < len(programs):
            return False
        given = _strings(closure(values.all(site.arguments, site.scope), lambda value: values.elements((value,))))
        is_worked_out = any(type(each) is Result for each in site.call.args[1:2])
        return is_worked_out or any(not given.isdisjoint(each.words) for each in agents)

    def _givers(self, site: Site) -> list[Site]:
        """The calls of the functions around a call, if it is given their parameters, whole or in a list or a text."""
        helpers = (each for each in site.scope.enclosing if each.params and _passes_on(each, site))
        return [each for helper in helpers for each in self._calls.values.givers.get(helper, ()) if each.arguments]

    def _is_near(self, site: Site) -> bool:
        file = self._calls.project.files[site.scope.module.path]
        return any(each.mentions.command for each in (file, *file.imports))

    def _spells_agent(self, site: Site) -> bool:
        # A helper may take other things first, such as the container to run it in.
        firsts = range(len(site.arguments) if self._calls.callees(site).functions else 1)
        return any(_is_agent(line) for at in firsts for line in self._lines(site.arguments[at:], site.scope))

    def _spawns(self, site: Site) -> bool:
        callees = self._calls.callees(site)
        is_named = named("spawns", site.name) or (site.name == "run" and last_name(site.receiver) == "commands")
        return (callees.is_open and is_named) or callees.has_role("spawns")

    def _is_open(self, site: Site) -> bool:
        """Whether a call starts a program that its function's caller may name, or give the words of."""
        texts = self._texts(site.arguments[0], Frame(site.scope, is_sealed=True)) or ("*",)
        programs = (word.rpartition("/")[2] for text in texts for word in _WORD.findall(text)[:1])
        return any("*" in each or each in commands() or named("launchers", each) for each in programs)

    def _lines(self, arguments: tuple[Expr, ...], scope: Scope) -> list[str]:
        """Each command that the first argument may begin, with every word that the arguments may add."""
        frame = Frame(scope, is_sealed=True)
        later = [text for each in arguments[1:] for text in self._texts(each, frame)]
        local = self._calls.values.local
        added = local.elements(local.all(arguments, scope))
        later += (str(each.expr.value) for each in added if isinstance(each, Data) and isinstance(each.expr, Const))
        return [" ".join([text, *later]) for text in self._texts(arguments[0], frame)]

    def _find_texts(self, expr: Expr, frame: Frame) -> Iterator[str]:
        for root, at in self._origins.roots(expr.of if isinstance(expr, Spread) else expr, frame):
            if parts := _parts_of(root, at.scope):
                first, *rest = (self._texts(each, at) or ("*",) for each in parts)
                later = dict.fromkeys(word for each in rest for text in each for word in text.split(" "))
                yield from (" ".join([text, *later]) for text in first)
            else:
                yield from map(_text, self._keys.of(root, at))


def _passes_on(function: Scope, site: Site) -> bool:
    def sources(name: str) -> set[str]:
        changes = function.changes.get(name, ())
        return places_in(function.module.facts, (value for each in changes for value in each.values))

    return not function.params.keys().isdisjoint(closure(places_in(function.module.facts, site.arguments), sources))


def _parts_of(root: Expr, scope: Scope) -> tuple[Expr, ...]:
    """The pieces of a list or of a sum of lists; the name in `which("claude")` or in `getenv("BIN", "claude")`."""
    if isinstance(root, Record):
        return tuple(root.fields[name] for name in ("cmd", "command", "args") if name in root.fields)
    if isinstance(root, Result):
        site = scope.module.sites[root.call]
        return site.call.args[-1:] if named("same-command", site.name) else ()
    return root.items if isinstance(root, Items) else root.operands if isinstance(root, Op) and root.op == "+" else ()


def _strings(values: Iterable[Value]) -> set[str]:
    literals = (each.expr.value for each in values if type(each) is Data and type(each.expr) is Const)
    return {each for each in literals if each and type(each) is str}


def _text(template: Template) -> str:
    return "".join(part if isinstance(part, str) else "*" for part in template)


def _is_agent(line: str) -> bool:
    """Whether an agent's program stands where a command starts, and is told to work without a person."""
    words = _WORD.findall(line)
    if words and words[0].endswith("*"):
        words[0] = next((each.program for each in commands().values() if set(each.known_by) & set(words)), words[0])
    is_start = True
    for at, word in enumerate(words):
        program = word.rpartition("/")[2].removesuffix(".exe").removesuffix(".cmd")
        command = commands().get(program) if is_start else None
        if command and any(each.split("=")[0] in command.words for each in words[at:]):
            return True
        is_prefix = named("launchers", program) or word.startswith("-") or "=" in word or word.isdigit()
        is_start = word[0] in "&|;\n" or (is_start and is_prefix)
    return False
