"""Sets up .venv for the other scripts. Alone, it takes the extras to install: python3 scripts/environment.py lint"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
VENV = CHECKOUT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")


def set_up(*extras: str) -> None:
    """Installs the checkout with `extras`, unless that was done for this pyproject.toml in this folder."""
    if sys.version_info < (3, 11):  # noqa: UP036
        stop(f"ax-audit needs Python 3.11 or later, and this is {sys.version.split()[0]}")
    recipe = hashlib.sha256(os.fsencode(CHECKOUT) + (CHECKOUT / "pyproject.toml").read_bytes()).hexdigest()
    stamp = VENV / "installed.txt"
    installed = set(stamp.read_text().split()) if stamp.exists() and PYTHON.exists() else set()
    if installed >= {recipe, *extras}:
        return
    print("Installing ax-audit into .venv; later runs skip this.", file=sys.stderr)
    if not installed and subprocess.call([sys.executable, "-m", "venv", VENV], stdout=sys.stderr):
        stop("could not create .venv (on Debian and Ubuntu, install python3-venv)")
    package = f".[{','.join(extras)}]" if extras else "."
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", package]
    if subprocess.call(install, cwd=CHECKOUT, stdout=sys.stderr):
        stop("could not install into .venv; pip's message is above")
    stamp.write_text(" ".join({recipe, *extras, *(installed if recipe in installed else ())}))


def run(module: str, *arguments: str, folder: Path) -> int:
    """Runs a module of .venv. `-P` keeps the modules of the working folder, which may be scanned code, unimported."""
    path = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", os.defpath)])
    try:
        return subprocess.call([PYTHON, "-P", "-m", module, *arguments], cwd=folder, env={**os.environ, "PATH": path})
    except KeyboardInterrupt:
        return 130


def stop(message: str) -> None:
    print(f"error: {message}", file=sys.stderr)
    sys.exit(2)


if __name__ == "__main__":
    set_up(*sys.argv[1:])
