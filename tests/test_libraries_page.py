import runpy
from pathlib import Path

from ax_audit.catalog import load_libraries

DOCS = Path(__file__).parent.parent / "docs"


def test_the_page_is_up_to_date():
    render = runpy.run_path(str(DOCS / "libraries.py"))["render"]
    assert (DOCS / "libraries.md").read_text(encoding="utf-8") == render(), "run: python docs/libraries.py"


def test_the_page_lists_each_library_once_under_its_language():
    python, typescript = (DOCS / "libraries.md").read_text(encoding="utf-8").split("\n## ")[1:]
    sections = {"python": python, "typescript": typescript}
    for library in load_libraries():
        assert sections[library.language].count(f"| `{library.name}` |") == 1, library.name
