"""Names, reads and writes the files that a user points to: config, libraries, baseline and output."""

import codecs
import os
import shutil
import unicodedata
from pathlib import Path

from ax_audit.errors import InputError, cause


def shown(path: str | Path, folder: str | Path = ".") -> str:
    """`path` in POSIX form, relative to `folder`."""
    try:
        return os.path.relpath(path, folder).replace(os.sep, "/")
    except ValueError:  # another drive
        return Path(path).as_posix()


def portable(name: str) -> str:
    """One spelling of a name with accents, whatever the locale and however the file system composes them."""
    if name.isascii():
        return name
    return unicodedata.normalize("NFC", name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace"))


def read_text(path: Path) -> str:
    """The text as an editor would show it, whether it was saved as UTF-8, UTF-16 or Windows-1252."""
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise InputError(f"{shown(path)}: {cause(error)}") from error
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = raw.decode("utf-16", "replace")
    elif 0 in raw[:2]:
        text = raw.decode("utf-16-le" if raw[0] else "utf-16-be", "replace")
    else:
        try:
            text = raw.decode("utf-8")
        except UnicodeDecodeError:
            text = raw.decode("cp1252", "replace")
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def read_yaml(path: Path) -> object:
    """An empty file gives an empty table."""
    import yaml

    text = read_text(path)
    try:
        node = yaml.compose(text, yaml.SafeLoader)
        document = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = ". Put quotes around a pattern that starts with `*`." if "alias" in str(error) else ""
        raise InputError(f"{shown(path)}{line}: not valid YAML: {error.problem}{hint}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{shown(path)}: not valid YAML: {str(error).splitlines()[0]}") from None
    except RecursionError:
        raise InputError(f"{shown(path)}: nested too deeply") from None
    # YAML's loader would silently keep the last of two equal keys.
    seen = set()
    for key, _ in node.value if isinstance(node, yaml.MappingNode) else ():
        if key.value in seen:
            raise InputError(f"{shown(path)}:{key.start_mark.line + 1}: `{key.value}` is given twice")
        seen.add(key.value)
    return {} if document is None else document


def write_text(path: Path, text: str) -> None:
    """Writes UTF-8. A reader, or a kill, sees the old file or the new one and never a part of either."""
    data = text.encode("utf-8", "backslashreplace")
    try:
        if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
            path.write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise InputError(f"cannot write {shown(path)}: {cause(error)}") from error


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
