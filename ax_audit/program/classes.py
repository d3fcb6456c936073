"""How the project's classes are related."""

from collections.abc import Callable

from ax_audit.program.code import Scope
from ax_audit.program.expressions import last_name
from ax_audit.program.kinds import Foreign, Values, foreign_in
from ax_audit.program.project import Project
from ax_audit.syntax.facts import Expr, Index

_MARKERS = ("abc", "typing", "typing_extensions", "builtins")


class Classes:
    def __init__(self, project: Project, evaluate: Callable[[Expr, Scope], Values]) -> None:
        self._project = project
        self._evaluate = evaluate
        self._bases: dict[Scope, Values] = {}
        self._lineages: dict[Scope, list[Scope]] = {}
        self._descendants: dict[Scope, list[Scope]] = {}

    def bases(self, cls: Scope) -> Values:
        if cls not in self._bases:
            self._bases[cls] = ()
            written = [base.of if isinstance(base, Index) else base for base in cls.facts.bases]
            self._bases[cls] = tuple(value for base in written for value in self._evaluate(base, cls.parent or cls))
        return self._bases[cls]

    def lineage(self, cls: Scope) -> list[Scope]:
        """The class, then the project classes that it inherits from, nearest first."""
        if cls not in self._lineages:
            found = [cls]
            for each in found:
                found += [b for b in self.bases(each) if isinstance(b, Scope) and b.is_class and b not in found]
            self._lineages[cls] = found
        return self._lineages[cls]

    def library_bases(self, cls: Scope) -> list[Foreign]:
        bases = [base for each in self.lineage(cls) for base in foreign_in(self.bases(each))]
        return [base for base in bases if base.path[0] not in _MARKERS]

    def descendants(self, cls: Scope) -> list[Scope]:
        if cls not in self._descendants:
            found = [cls]
            for parent in found:
                for module in self._project.using(parent.name, parent.module):
                    found += [each for each in module.subclasses if each not in found and parent in self.bases(each)]
            self._descendants[cls] = found[1:]
        return self._descendants[cls]

    def is_structural(self, cls: Scope) -> bool:
        """Whether a class can fit this one without inheriting from it."""
        bases = [base.of if isinstance(base, Index) else base for base in cls.facts.bases]
        if cls.module.language == "python":
            return any(last_name(base) == "Protocol" for base in bases)
        return all(child.facts.is_stub for child in cls.children)

    def methods_named(self, name: str, asker: Scope) -> list[Scope]:
        """The methods of that name on any class that can affect `asker`."""
        return [
            method
            for module in self._project.mentioning(name, asker.module, defined=True)
            for method in module.methods.get(name, ())
        ]
