"""Run benchmark suites: each is a module under `suites/` whose `run(data)` yields tables."""

import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

from benchmarks import suites
from benchmarks.headlines import headlines


def main() -> None:
    found = pkgutil.walk_packages(suites.__path__, f"{suites.__name__}.")
    names = {module.name.rpartition(".")[2]: module.name for module in found if not module.ispkg}
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("data", type=Path, help="the folder of public data sets")
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of {', '.join(names)}")
    parser.add_argument("--write", action="store_true", help="put the tables into docs/")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(names):
        parser.error(f"no such suite: {', '.join(sorted(unknown))}")
    for name in arguments.suites or names:
        for table in import_module(names[name]).run(arguments.data.resolve()):
            print(f"## {table.name}\n\n{table.markdown()}", flush=True)
            if arguments.write:
                table.write_to_docs()
    for table in headlines() if arguments.write else ():
        table.write_to_docs()


if __name__ == "__main__":
    main()
