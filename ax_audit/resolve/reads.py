"""Notes what the analysis reads of a project, so that a verdict can be kept for as long as that stays the same."""

from collections.abc import Callable, Iterator, Mapping, ValuesView
from typing import Any, TypeVar, cast

# What is asked, its method, and the arguments: `("imports", "resolve", "app/main.py", "app.llm")`.
Question = tuple[str, ...]

_Subject = TypeVar("_Subject")
_File = TypeVar("_File")


class Reads:
    """`paths` are the files that were looked up, and `is_everything` says that all of them were gone through.

    A question is one about the project's layout: which files there are, and what its manifests say.
    """

    def __init__(self) -> None:
        self.paths: set[str] = set()
        self.questions: set[Question] = set()
        self.is_everything = False

    def clear(self) -> None:
        self.paths.clear()
        self.questions.clear()
        self.is_everything = False


class Watched:
    """Stands in for an object whose methods take strings, and has `ask` answer each call."""

    def __init__(self, name: str, subject: object, ask: Callable[[Question], Any]) -> None:
        self._name, self._subject, self._ask = name, subject, ask

    @staticmethod
    def of(name: str, subject: _Subject, ask: Callable[[Question], Any]) -> _Subject:
        return cast(_Subject, Watched(name, subject, ask))

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if not callable(getattr(self._subject, method)):
            raise TypeError(f"a read of `{self._name}.{method}` cannot be noted, so it needs a method")
        name, ask = self._name, self._ask
        call = vars(self)[method] = lambda *arguments: ask((name, method, *arguments))
        return call

    def __contains__(self, item: str) -> bool:
        return bool(self._ask((self._name, "__contains__", item)))


class Files(Mapping[str, _File]):
    def __init__(self, files: dict[str, _File], reads: Reads) -> None:
        self._files, self._reads = files, reads

    def __getitem__(self, path: str) -> _File:
        if (file := self._files.get(path)) is None:
            self._reads.questions.add(("files", "__contains__", path))
            raise KeyError(path)
        self._reads.paths.add(path)
        return file

    def __iter__(self) -> Iterator[str]:
        self._reads.is_everything = True
        return iter(self._files)

    def values(self) -> ValuesView[_File]:
        self._reads.is_everything = True
        return self._files.values()

    def __len__(self) -> int:
        return len(self.values())
