"""Check that a plain install needs no compiler on each platform that the README names.

Needs `pip install uv` and the network. Nothing is installed.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PLATFORMS = {  # uv's name for each, and the oldest Python that it needs
    "Linux, x86-64": ("x86_64-manylinux_2_35", "3.11"),
    "Linux, ARM": ("aarch64-manylinux_2_35", "3.11"),
    "Windows, x86-64": ("x86_64-pc-windows-msvc", "3.11"),
    "Windows, ARM": ("aarch64-pc-windows-msvc", "3.12"),
    "macOS, Apple silicon": ("aarch64-apple-darwin", "3.11"),
    "macOS, Intel": ("x86_64-apple-darwin", "3.11"),
}
NEWEST_PYTHON = "3.13"
OLDEST_MACOS = "14.0"


def problem(platform: str, python: str) -> str | None:
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--only-binary=:all:"]
    done = subprocess.run(
        [*command, f"--python-platform={platform}", f"--python-version={python}", "pyproject.toml"],
        cwd=ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS},
        capture_output=True,
        text=True,
    )
    return done.stderr.strip() if done.returncode else None


if __name__ == "__main__":
    failures = 0
    for name, (platform, oldest) in PLATFORMS.items():
        for python in oldest, NEWEST_PYTHON:
            found = problem(platform, python)
            print(f"{name}, Python {python}: {found or 'resolves'}", flush=True)
            failures += found is not None
    sys.exit(bool(failures))
