"""Everything that is known about a project's behaviour, in one place for the judging code."""

from collections.abc import Callable
from types import MethodType
from typing import Any, TypeVar, TypeVarTuple

from ax_audit.database import Database, memo
from ax_audit.effects.dependence import Dependence
from ax_audit.effects.keys import Keys
from ax_audit.effects.steps import Steps
from ax_audit.effects.stores import Stores
from ax_audit.effects.suppliers import Suppliers
from ax_audit.effects.touches import Touches
from ax_audit.effects.vastness import Vastness
from ax_audit.effects.writes import Writes
from ax_audit.resolve.calls import Calls
from ax_audit.resolve.links import Links
from ax_audit.resolve.origins import Origins
from ax_audit.resolve.project import Project

_Answer = TypeVar("_Answer")
_Arguments = TypeVarTuple("_Arguments")


class Program:
    def __init__(self, project: Project) -> None:
        database = Database()
        self.project = project
        self.calls = calls = Calls(project, database)
        self.values = calls.values
        self.links = Links(calls)
        self.origins = Origins(calls, database)
        self.keys = Keys(calls, self.origins)
        self.steps = Steps(calls, self.origins, self.keys, database)
        self.stores = Stores(calls, self.origins, self.keys)
        self.touches = Touches(calls, self.origins, self.keys, self.stores)
        vastness = Vastness(calls)
        self.writes = Writes(calls, self.links, self.steps, self.stores, self.touches, vastness, database)
        self.dependence = Dependence(
            calls, self.links, self.origins, self.steps, self.stores, self.touches, vastness, database
        )
        self.suppliers = Suppliers(calls, self.links, self.origins, self.touches, self.dependence)
        self.answers: dict[object, Any] = {}


def remembered(question: Callable[[Program, *_Arguments], _Answer]) -> Callable[[Program, *_Arguments], _Answer]:
    """Makes a question about a program one of its queries."""

    def ask(program: Program, *arguments: *_Arguments) -> _Answer:
        if (answers := program.answers.get(question)) is None:
            answers = program.answers[question] = memo(MethodType(question, program))
        answer: _Answer = answers(*arguments)
        return answer

    return ask
