"""Hands out the facts of a project's files, lowering each at most once."""

from collections.abc import Callable, Iterable, Mapping
from typing import Self

from ax_audit.syntax.facts import FileFacts


class Loader:
    def __init__(
        self,
        files: Mapping[str, bytes],
        *,
        jobs: int | None = None,
        cache: bool = True,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        self._files = files
        self._facts: dict[str, FileFacts] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def prefetch(self, paths: Iterable[str]) -> None:
        for path in paths:
            self.get(path)

    def get(self, path: str) -> FileFacts:
        if path not in self._facts:
            from ax_audit.syntax.lower import lower

            self._facts[path] = lower(path, self._files[path])
        return self._facts[path]
