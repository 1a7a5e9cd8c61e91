"""Commands that look at new files and store nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from mien.cli.common import (
    AsJson,
    Force,
    clock,
    open_library,
    print_json,
    print_table,
    progress_bars,
    say,
)


def verify(context: typer.Context, a: Path, b: Path, as_json: AsJson = False) -> None:
    """Say whether two photos show the same person; needs no library.

    Example: mien verify a.jpg b.heic
    """
    from mien import api

    result = api.verify(a, b, model=context.obj.model, models=context.obj.models)
    boxes = result.boxes or ()
    if result.faces != (1, 1):
        say(
            "The photos show {} and {} faces; the best-matching pair is at {} and {}.".format(
                *result.faces, *map(_written, boxes)
            )
        )
    if as_json:
        scores = {"same": result.same, "score": result.score, "threshold": result.threshold}
        print_json(scores | {"boxes": boxes})
    else:
        verdict = "Same person" if result.same else "Different people"
        print(f"{verdict} (score {result.score:.2f}, threshold {result.threshold:.2f})")
    raise typer.Exit(0 if result.same else 1)


def identify(
    context: typer.Context,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Photos, videos or folders.")
    ],
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="Write a copy with boxes and names.")
    ] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Name the faces in new photos and videos.

    Example: mien identify party.jpg -o named.jpg
    """
    with open_library(context) as library, progress_bars() as progress:
        rows = library.identify(files, out=out, force=force, progress=progress)
    if as_json:
        print_json(rows)
    elif rows:
        print_table(
            ("NAME", "SCORE", "BOX", "TIME", "FILE"),
            (
                (r.name or "unknown", f"{r.score:.2f}", _written(r.box),
                 clock(r.start, r.end), r.path)
                for r in rows
            ),
        )  # fmt: skip
    else:
        say("Found no face.")


def _written(box: Sequence[float] | None) -> str:
    return ",".join(map(str, box or ()))


COMMANDS = [verify, identify]
