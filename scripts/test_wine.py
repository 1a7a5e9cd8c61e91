"""Run the tests in Windows' own Python, under Wine. Arguments go to pytest.

Needs Linux on x86-64, `wine` (Debian: wine and wine64), `micromamba`, and the models that
`scripts/test.py --set-up-only` fetches. The first run installs about 2 GB into `.wine`, or into
the folder that MIEN_WINE names.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = Path(os.environ.get("MIEN_WINE", ROOT / ".wine")).absolute()
PYTHON, VERSION = HOME / "python", "3.12"
PACKAGES = PYTHON / "Lib" / "site-packages"
# pip judges markers by this computer, so it misses what only Windows needs.
ONLY_ON_WINDOWS = ["colorama", "tzdata"]
FOR_WINE = ["typer==0.20.0"]  # later ones need pydantic_core, which Wine 8 cannot load
LEFT_OUT = ("torch", "playwright", "axe-playwright-python", "marionette", "dask")
NEED_THOSE = [
    "tests/datasets/test_adapt.py",
    "tests/methods/transfer",
    "tests/parallel/test_dask_workers.py",
    "tests/web",
]
SITE_CUSTOMISATION = """
import _winapi
import os


def symlink(*_, **__):
    raise OSError(None, "A required privilege is not held by the client", None, 1314)


os.symlink = symlink  # as for most Windows accounts; Wine 8 reports success and makes no link
del _winapi.CopyFile2  # Wine 8 lacks it, and shutil copes without
"""
SETTINGS = {
    "WINEPREFIX": str(HOME / "prefix"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "ucrtbase=n,b",  # the C runtime that came with Python, not Wine's
    "PYTHONPATH": f"Z:{ROOT / 'src'}",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), env=os.environ | SETTINGS, check=True)


def run_tests(arguments: list[str]) -> int:
    """Through pipes, since Windows' Python cannot use every kind of stream that Wine passes on."""
    left_out = [f"--ignore={path}" for path in NEED_THOSE]
    with subprocess.Popen(
        ["wine", PYTHON / "python.exe", "-u", "-m", "pytest", *left_out, *arguments],
        cwd=ROOT,
        env=os.environ | SETTINGS,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        while output := process.stdout.read1():
            sys.stdout.buffer.write(output)
            sys.stdout.flush()
    return process.returncode


def requirements() -> list[str]:
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    project, extras = settings["project"], settings["project"]["optional-dependencies"]
    wanted = [*project["dependencies"], *extras["raw"], *extras["plot"]]
    wanted += settings["dependency-groups"]["test"]
    return [one for one in wanted if not one.startswith(LEFT_OUT)] + ONLY_ON_WINDOWS + FOR_WINE


def set_up() -> None:
    if missing := [program for program in ("wine", "micromamba") if not shutil.which(program)]:
        sys.exit(f"Install {' and '.join(missing)} first.")
    HOME.mkdir(parents=True, exist_ok=True)
    if not (PYTHON / "python.exe").exists():
        run("wineboot", "--init")
        run("wine", "winecfg", "-v", "win10")
        run("micromamba", "create", "--yes", "--quiet", "--prefix", PYTHON, "--platform", "win-64",
            "--channel", "conda-forge", f"python={VERSION}")  # fmt: skip
        (PYTHON / "DLLs" / "_wmi.pyd").unlink()  # Wine 8 cannot run it; Python copes without
    installed, wanted = HOME / "installed.txt", requirements()
    if not installed.exists() or installed.read_text("utf-8").splitlines() != wanted:
        shutil.rmtree(PACKAGES, ignore_errors=True)
        run(sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", PACKAGES,
            "--platform", "win_amd64", "--python-version", VERSION, "--only-binary=:all:",
            *wanted)  # fmt: skip
        installed.write_text("\n".join(wanted), "utf-8")
    (PACKAGES / "sitecustomize.py").write_text(SITE_CUSTOMISATION, "utf-8")


if __name__ == "__main__":
    set_up()
    if sys.argv[1:] != ["--set-up-only"]:
        sys.exit(run_tests(sys.argv[1:]))
