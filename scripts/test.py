"""Set up everything that the tests need, then run them. Arguments go to pytest.

Needs only Python. With --set-up-only it stops before the tests.
"""

import os
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
DEBIAN_PACKAGES = {"exiftool": "libimage-exiftool-perl", "chromium": "chromium"}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}  # pytest uses every core


def run(*command: object, check: bool = True, **settings: str) -> int:
    environment = os.environ | settings
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # the tests start many processes
    return subprocess.run(
        list(map(str, command)), cwd=ROOT, env=environment, check=check
    ).returncode


def install_packages() -> None:
    project = (ROOT / "pyproject.toml").read_text("utf-8")
    installed = ROOT / ".venv" / "installed.toml"
    if installed.exists() and installed.read_text("utf-8") == project:
        return
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    tools = [
        tool for group in tomllib.loads(project)["dependency-groups"].values() for tool in group
    ]
    run(PYTHON, "-m", "pip", "install", "--quiet", "--no-compile", "--editable", ".[all]", *tools)
    installed.write_text(project, "utf-8")


def install_programs() -> None:
    """From Debian's packages where that takes no password; else Playwright's own Chromium."""
    missing = [package for program, package in DEBIAN_PACKAGES.items() if not shutil.which(program)]
    if missing and shutil.which("apt-get") and os.geteuid() == 0:
        run("apt-get", "update", "-qq")
        options = "-qq", "--no-install-recommends"
        run("apt-get", "install", *options, *missing, DEBIAN_FRONTEND="noninteractive")
    if not shutil.which("chromium"):
        run(PYTHON, "-m", "playwright", "install", "chromium", check=False)


if __name__ == "__main__":
    install_packages()
    install_programs()
    run(PYTHON, ROOT / "scripts" / "fetch_models.py")
    if sys.argv[1:] != ["--set-up-only"]:
        sys.exit(
            run(PYTHON, "-m", "pytest", "-n", "auto", *sys.argv[1:], check=False, **ONE_THREAD)
        )
