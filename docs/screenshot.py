"""Makes docs/report.png, the HTML report of examples/. It needs the `test` extra, and `chromium` on PATH.

Usage: python docs/screenshot.py [PROJECT [IMAGE]]
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

DOCS = Path(__file__).resolve().parent


def main() -> None:
    project = Path(sys.argv[1]) if len(sys.argv) > 1 else DOCS.parent / "examples"
    image = Path(sys.argv[2]) if len(sys.argv) > 2 else DOCS / "report.png"
    chromium = shutil.which("chromium")
    if chromium is None:
        sys.exit("chromium is not on PATH")
    if not project.is_dir():
        sys.exit(f"{project} is not a folder")
    scan = [sys.executable, "-I", "-m", "ax_audit", "--format", "html", "--fail-on", "never"]
    # A copy is a project of its own, so the page is not headed with the name of the checkout.
    with TemporaryDirectory() as folder:
        copy = shutil.copytree(project, Path(folder, project.resolve().name))
        html = subprocess.run(scan, cwd=copy, check=True, stdout=subprocess.PIPE, text=True).stdout
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 1400, "height": 1100}, device_scale_factor=1.5
        )
        page.set_content(html)
        page.screenshot(path=image)


if __name__ == "__main__":
    main()
