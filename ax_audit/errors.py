"""The one error that a user can put right, and the words for it."""

from collections.abc import Iterable


class InputError(ValueError):
    """A bad option, config, baseline, path or git reference. The message is complete, and the exit code is 2."""


def nearest(word: str, known: Iterable[str], cutoff: float = 0.0) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(word.lower(), list(known), n=1, cutoff=cutoff)), None)


def cause(error: OSError) -> str:
    return (error.strerror or str(error)).lower()


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
