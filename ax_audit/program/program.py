"""Everything that is known about a project's behaviour, in one place for the judging code."""

from typing import Any

from ax_audit.program.calls import Calls
from ax_audit.program.code import Site
from ax_audit.program.keys import Keys
from ax_audit.program.kinds import Values
from ax_audit.program.origins import Origins
from ax_audit.program.project import Project
from ax_audit.program.slices import Slicer
from ax_audit.program.steps import Steps
from ax_audit.program.stores import Stores


class Program:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.calls = Calls(project, first=Calls(project))
        self.values = self.calls.values
        self.origins = Origins(self.calls)
        self.keys = Keys(self.calls, self.origins)
        self.steps = Steps(self.calls, self.keys)
        self.stores = Stores(self.calls, self.origins, self.keys)
        self.matching: dict[object, list[Site]] = {}
        self.setups: dict[Site, list[Any]] = {}
        self.served: dict[str, Values] = {}
        self.slicer = Slicer(self.calls, self.origins, self.steps, self.stores)
