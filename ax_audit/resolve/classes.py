"""How the project's classes are related."""

from ax_audit.database import closure
from ax_audit.flow.code import Scope
from ax_audit.flow.expressions import last_name
from ax_audit.resolve.index import Index
from ax_audit.resolve.kinds import Evaluating, Foreign, Values, foreign_in
from ax_audit.resolve.project import Project
from ax_audit.syntax import facts

_MARKERS = ("abc", "typing", "typing_extensions", "builtins")


def _written_bases(cls: Scope) -> list[facts.Expr]:
    return [base.of if isinstance(base, facts.Index) else base for base in cls.facts.bases]


class Classes:
    def __init__(self, project: Project, values: Evaluating) -> None:
        self._project = project
        self._values = values
        self._bases: dict[Scope, Values] = {}
        self._lineages: dict[Scope, list[Scope]] = {}
        self._families: dict[Scope, list[Scope]] = {}
        self._subclasses: dict[Index, dict[Scope, list[Scope]]] = {}

    def bases(self, cls: Scope) -> Values:
        if cls not in self._bases:
            self._bases[cls] = ()
            self._bases[cls] = self._values.all(_written_bases(cls), cls.parent or cls)
        return self._bases[cls]

    def _parents(self, cls: Scope) -> list[Scope]:
        return [base for base in self.bases(cls) if isinstance(base, Scope) and base.is_class]

    def lineage(self, cls: Scope) -> list[Scope]:
        """The class, then the project classes that it inherits from, nearest first."""
        if cls not in self._lineages:
            self._lineages[cls] = closure([cls], self._parents)
        return self._lineages[cls]

    def library_bases(self, cls: Scope) -> list[Foreign]:
        bases = [base for each in self.lineage(cls) for base in foreign_in(self.bases(each))]
        return [base for base in bases if base.path[0] not in _MARKERS]

    def subclasses(self, index: Index) -> dict[Scope, list[Scope]]:
        if index not in self._subclasses:
            found = self._subclasses[index] = {}
            for cls in (scope for scope in index.scopes if scope.facts.bases):
                for parent in self._parents(cls):
                    found.setdefault(parent, []).append(cls)
        return self._subclasses[index]

    def descendants(self, cls: Scope) -> list[Scope]:
        subclasses = self.subclasses(self._project.index(cls.module))
        return closure([cls], lambda each: subclasses.get(each, ()))[1:] if cls in subclasses else []

    def family(self, cls: Scope) -> list[Scope]:
        """The classes whose members an object of this class or a subclass may have, mixins included."""
        if cls not in self._families:
            related = (other for each in (cls, *self.descendants(cls)) for other in self.lineage(each))
            self._families[cls] = list(dict.fromkeys(related))
        return self._families[cls]

    def is_structural(self, cls: Scope) -> bool:
        """Whether a class can fit this one without inheriting from it."""
        if cls.module.language == "python":
            return any(last_name(base) == "Protocol" for base in _written_bases(cls))
        return all(child.facts.is_stub for child in cls.children)

    def fits(self, method: Scope, interface: Scope) -> bool:
        """Whether the class or object literal of a method has most of an interface's methods."""
        owner = method.parent
        holders = self.lineage(owner) if owner and owner.is_class else [owner] if owner else []
        has = {child.name for holder in holders for child in holder.children}
        wanted = {child.name for child in interface.children}
        return 2 * len(wanted & has) > len(wanted) or not wanted
