"""Fit the built-in models' scores, and write them to src/mien/models/fitted/.

    python -m scripts.fit_scores DATA [sface] [classic]

DATA is the folder of research sets that docs/accuracy.md describes.
"""

import argparse
from pathlib import Path

from benchmarks.faces import fitting
from mien.models.fitted.kinds import shipped_file

FITS = {"sface": fitting.fit_sface, "classic": fitting.fit_classic}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"any of {', '.join(FITS)}")
    arguments = parser.parse_args()
    for name in arguments.models or FITS:
        kinds = FITS[name](arguments.data.resolve())
        size = shipped_file(name).write_bytes(kinds.to_bytes())
        print(f"{name}: {len(kinds.centres)} kinds, {size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
