"""Whether the key of a write and the key of a read name the same place."""

import re
from fnmatch import fnmatchcase
from functools import cache

from msgspec import Struct

from ax_audit.catalog.lookup import named
from ax_audit.effects.keys import Hole, Template, text_of
from ax_audit.effects.program import Program, remembered
from ax_audit.effects.touches import Touch

_WORD = re.compile(r"[^\W_]+")
_EXTENSION = re.compile(r"\.\w{1,7}$")


class _Path(Struct, frozen=True):
    """A template as a folder and a last part. `words` are the known ones of the folder."""

    folder: str
    leaf: str
    words: set[str]
    holes: list[Hole]
    is_glob: bool
    text: str

    @property
    def is_item(self) -> bool:
        return bool(self.holes) and self.holes[-1].role == "item"

    @property
    def folder_holes(self) -> list[Hole]:
        return self.holes[: self.folder.count("*")]


@remembered
def _path_of(program: Program, template: Template) -> _Path:
    text = text_of(template)
    folder, _, leaf = text.rpartition("/")
    holes = [part for part in template if isinstance(part, Hole)]
    is_glob = "*" in "".join(part for part in template if isinstance(part, str)).rpartition("/")[2]
    return _Path(folder, leaf, set(_WORD.findall(folder)), holes, is_glob, text)


@remembered
def _paths_of(program: Program, touch: Touch) -> list[_Path]:
    """A spelling whose folder is unknown would agree with any, so it gives way to one whose folder is known."""
    paths = [_path_of(program, key) for key in touch.keys]
    placed = {each.leaf for each in paths if each.words and _is_telling(each.leaf)}
    return [each for each in paths if each.words or each.leaf not in placed]


@remembered
def same_place(program: Program, write: Touch, read: Touch) -> bool:
    others = _paths_of(program, read)
    return any(_agree(mine, other) for mine in _paths_of(program, write) for other in others)


def same_folder(program: Program, write: Touch, read: Touch) -> bool:
    """Whether a read takes any file, by a name that it is given, of a known folder to which a write adds many."""
    folders = {each.folder for each in _paths_of(program, read) if each.leaf == "*" and each.words}
    return any(each.folder in folders and "*" in each.leaf for each in _paths_of(program, write))


def same_key(program: Program, written: Template, read: Template) -> bool:
    return _agree(_path_of(program, written), _path_of(program, read))


def _agree(mine: _Path, other: _Path) -> bool:
    """Known parts must agree. Where they say too little, the unknown parts must come from the same values."""
    if mine.text == other.text and mine.holes == other.holes:
        return True
    if mine.leaf == other.leaf and _is_telling(mine.leaf):
        return mine.words <= other.words or other.words <= mine.words
    if other.text.rstrip("/") == mine.folder:
        # The folder that is written to is listed, or tested.
        is_known = bool(mine.words) and (other.leaf != "*" or other.is_item)
        return is_known or (bool(other.holes) and mine.holes[: len(other.holes)] == other.holes)
    if mine.words != other.words or not mine.folder:
        return False
    if mine.leaf == other.leaf and len(mine.holes) > 2:
        return bool(mine.words) or (mine.folder == other.folder and mine.holes[:1] == other.holes[:1])
    return _leaves_agree(mine, other) and (bool(mine.words) or mine.folder_holes == other.folder_holes)


@cache
def _is_telling(leaf: str) -> bool:
    """Whether a file's name has a word in it, or a suffix of the project's own."""
    suffix = "".join(_EXTENSION.findall(leaf))
    return _WORD.search(leaf.removesuffix(suffix)) is not None or (bool(suffix) and not named("suffixes", suffix[1:]))


def _leaves_agree(written: _Path, read: _Path) -> bool:
    if read.leaf == "*":
        return read.is_item or (written.leaf == "*" and written.holes[-1:] == read.holes[-1:])
    if written.leaf == "*" and (written.words or read.is_glob):
        return True
    if read.is_glob:
        return fnmatchcase(written.leaf, read.leaf)
    return "*" in read.leaf and written.leaf == read.leaf
