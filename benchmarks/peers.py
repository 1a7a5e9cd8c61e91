"""Environments of their own for the programs that mien is measured against."""

import subprocess
import sys
import venv
from pathlib import Path

HOME = Path(__file__).parent.parent / ".peers"


def peer_python(name: str, *installs: list[str]) -> Path:
    """The Python of an environment, made on first use; each install is one `pip install`."""
    folder = HOME / name
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    if not (folder / "ready").exists():
        venv.create(folder, clear=True, with_pip=True)
        for arguments in installs:
            subprocess.run(
                [python, "-m", "pip", "install", "-q", *arguments], check=True, stdout=sys.stderr
            )
        (folder / "ready").touch()
    return python
