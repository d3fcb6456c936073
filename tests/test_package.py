"""A wheel built from the sdist is the whole product."""

import os
import subprocess
import sys
import tarfile
import zipfile

import pytest
from scratch import BAD_PY, BAD_TS, CHECKOUT


def build(target, source, folder):
    command = [sys.executable, "-m", "hatchling", "build", "--target", target, "--directory", folder]
    subprocess.run(command, cwd=source, check=True, capture_output=True)
    (built,) = folder.iterdir()
    return built


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    with tarfile.open(build("sdist", CHECKOUT, folder / "sdist")) as sdist:
        sdist.extraction_filter = getattr(tarfile, "data_filter", None)
        sdist.extractall(folder / "source")
    (source,) = (folder / "source").iterdir()
    with zipfile.ZipFile(build("wheel", source, folder / "wheel")) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in files}


@pytest.mark.parametrize("folder", ["rules", "ax_audit/fix/templates", "ax_audit/report/page"])
def test_the_wheel_holds_the_data(unpacked, folder):
    shipped = contents(unpacked / "ax_audit" / folder.removeprefix("ax_audit/"))
    assert shipped
    assert shipped == contents(CHECKOUT / folder)


def test_the_wheel_installs_under_one_name(unpacked):
    assert [path.name for path in unpacked.iterdir() if path.suffix != ".dist-info"] == ["ax_audit"]


def test_the_wheel_scans_outside_the_checkout(unpacked, project):
    project.write({"a.py": BAD_PY, "b.ts": BAD_TS})
    env = {"PYTHONPATH": str(unpacked)}
    where = [sys.executable, "-c", "from ax_audit.catalog.loading import RULES; print(RULES)"]
    assert subprocess.check_output(where, env=os.environ | env, text=True).strip() == str(unpacked / "ax_audit/rules")
    done = project.spawn("--format", "concise", "--no-cache", env=env, text=True)
    assert done.returncode == 1, done.stderr
    assert "a.py:7:" in done.stdout
    assert "b.ts:2:" in done.stdout
