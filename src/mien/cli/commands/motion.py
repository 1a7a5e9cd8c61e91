"""`mien motion` and `mien stabilize`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from mien.cli.common import AsJson, Force, print_json, print_table, progress_bars, say
from mien.cli.outputs import protect_indexed


def motion(
    context: typer.Context,
    video: Annotated[Path, typer.Argument(help="A video, or a folder of frames.")],
    out: Annotated[
        str | None,  # a Path would lose the slash that marks a new folder
        typer.Option(
            "--out",
            "-o",
            metavar="OUT",
            help="A video with the motion marked, or a folder for masks.",
        ),
    ] = None,
    form: Annotated[
        Literal["enhanced", "published"], typer.Option(help="The form of the method.")
    ] = "enhanced",
    rate: Annotated[float, typer.Option(help="Frames a second of a folder of frames.")] = 25.0,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Find what moves by itself, however the camera moves.

    Example: mien motion clip.mp4 -o marked.mp4
    """
    from mien.render.motion import find_motion
    from mien.render.motion_files import replaced_by

    protect_indexed(context, *(replaced_by(Path(out).expanduser()) if out else ()))
    with progress_bars() as progress:
        report = find_motion(video, out, force=force, form=form, rate=rate, progress=progress)
    if as_json:
        print_json(report)
    elif report.spans:
        print_table(("Start", "End"), ((f"{a:.2f}", f"{b:.2f}") for a, b in report.spans))
    else:
        say("Nothing moves.")


def stabilize(
    context: typer.Context,
    video: Annotated[Path, typer.Argument(help="A shaky video.")],
    out: Annotated[Path, typer.Option("--out", "-o", help="The steadied copy.")],
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Write a steadied copy of a video, with its sound.

    Example: mien stabilize clip.mp4 -o steady.mp4
    """
    from mien.render import stabilize

    protect_indexed(context, out)
    with progress_bars() as progress:
        report = stabilize.stabilize(video, out, force=force, progress=progress)
    if as_json:
        print_json(report)
    else:
        say(f"Wrote {out}, which keeps at least {report.kept:.0%} of each side.")


COMMANDS = [motion, stabilize]
