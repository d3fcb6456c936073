"""Notes on what a config declares to no effect. That is mostly a typing mistake, which "0 runs" would hide.

Only a scan of all that the config governs can tell.
"""

from collections.abc import Iterable, Iterator
from fnmatch import filter as matching
from pathlib import Path

from ax_audit.catalog.lookup import libraries_of
from ax_audit.catalog.own import calls_of, read_libraries, using
from ax_audit.catalog.patterns import last_names
from ax_audit.catalog.schema import Library
from ax_audit.discovery import Project
from ax_audit.model import is_source
from ax_audit.options import Options
from ax_audit.policy.judged import Judged
from ax_audit.policy.packages import declared
from ax_audit.resolve.imports.manifests import Manifests
from ax_audit.resolve.imports.outline import imports_in, words_in
from ax_audit.resolve.imports.resolution import Imports
from ax_audit.userfiles import shown

# Names that a call has without their being written.
_UNSPELLED = {"__call__", "__setitem__", "default"}


def notes(results: Iterable[Judged]) -> list[str]:
    """A config that several projects share gets a note only where it holds for all of them."""
    by_config: dict[Path | None, list[list[str]]] = {}
    for judged in results:
        for own in judged.packages:
            is_whole = _is_whole(judged.project, own.config_file)
            by_config.setdefault(own.config_file, []).append(list(_idle(judged, own)) if is_whole else [])
    return [
        note + (f" ({shown(file)})" if file else "")
        for file, found in by_config.items()
        for note in dict.fromkeys(found[0])
        if all(note in each for each in found)
    ]


def _is_whole(project: Project, config_file: Path | None) -> bool:
    if config_file and config_file.is_relative_to(project.root):
        return project.is_chosen(shown(config_file, project.root))
    return project.is_chosen("")


def _idle(judged: Judged, options: Options) -> Iterator[str]:
    for key, name in declared(options):
        if name in judged.analysis.unmatched:
            yield f"`{name}` under `{key}` matches no call"
    for library in read_libraries(options.libraries):
        if why := _why_idle(library, judged.project):
            yield f"the library `{library.name}` has no effect: {why}"


def _why_idle(library: Library, project: Project) -> str:
    """A team's file may describe more than one project uses, so a single call that is never made says nothing."""
    imported = set(_imported(library, project))
    if not imported:
        return f"no {library.language} file imports {' or '.join(f'`{each}`' for each in library.modules)}"
    if all(is_own for _, is_own in imported):
        return f"`{min(imported)[0]}` is the project's own code, which is read instead"
    names = set.union(*last_names(calls_of(library)))
    spelled = (list(map(bytes.decode, words_in(file.text))) for file in project.reported_sources)
    if not names or names & _UNSPELLED or any(matching(words, name) for words in spelled for name in names):
        return ""
    return f"no file names any of its calls, such as `{min(names)}`"


def _imported(library: Library, project: Project) -> Iterator[tuple[str, bool]]:
    """Each import of one of the library's modules, and whether it names a file of the project."""
    texts = {file.path: file.text for file in project.files}
    imports = Imports(set(filter(is_source, texts)), Manifests(texts))
    with using([library]):
        for file in (each for each in project.reported_sources if each.language == library.language):
            for module, names in imports_in(file.language, file.text):
                paths = ((*imports.library_path(file.path, module), name) for name in ("", *names))
                if any(each is library for path in paths for each, _ in libraries_of(file.language, path)):
                    yield module, imports.resolve(file.path, module) is not None
