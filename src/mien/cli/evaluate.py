"""`mien evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from mien.cli.common import AsJson, Force, print_json, print_table, progress_bars

_METHODS = (
    "ensemble, adaptive-blocks, quadtree, pyramid-lbp (each also as NAME-published), no-tree, "
    "eigenfaces, fisherfaces, sface or classic. May be repeated."
)


def evaluate(
    context: typer.Context,
    data: Annotated[Path, typer.Argument(help="A folder per person, or an .npz or .mat file.")],
    method: Annotated[list[str] | None, typer.Option(metavar="M", help=_METHODS)] = None,
    train: Annotated[
        list[int] | None,
        typer.Option(
            metavar="N", help="Training photos a person; by default half, up to 5. May be repeated."
        ),
    ] = None,
    splits: Annotated[int, typer.Option(metavar="N", help="Random splits to average.")] = 5,
    damage: Annotated[
        str | None, typer.Option(metavar="KIND", help="noise, dead-pixels, occlusion or shift.")
    ] = None,
    level: Annotated[
        list[float] | None,
        typer.Option(
            metavar="X",
            help="Of damage; by default 12 grey levels, 0.08 of the pixels, 0.15 of the area, "
            "3 pixels. May be repeated.",
        ),
    ] = None,
    aligned: Annotated[
        bool | None,
        typer.Option(
            "--aligned/--unaligned", help="Whether these are face crops; by default mien looks."
        ),
    ] = None,
    image_shape: Annotated[
        tuple[int, int] | None,
        typer.Option(metavar="HEIGHT WIDTH", help="Of flat rows that are not square images."),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw accuracy against training size or damage."),
    ] = None,
    partition: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the template and the quad-trees.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the splits and the damage.")] = 0,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Compare recognition methods on your own labelled faces.

    Example: mien evaluate faces/ --train 2 --plot accuracy.png
    """
    from mien.datasets import evaluation

    with progress_bars() as progress:
        results = evaluation.evaluate(
            data, method or (), train=train or (), splits=splits, damage=damage, levels=level or (),
            aligned=aligned, image_shape=image_shape, plot=plot, partition=partition, force=force,
            seed=seed, model=context.obj.model, models=context.obj.models, progress=progress,
        )  # fmt: skip
    results.sort(key=lambda result: (result.level, result.train, -result.accuracy))
    if as_json:
        varied = [key for key in ("train", "level") if len({vars(r)[key] for r in results}) > 1]
        keys = "method", "accuracy", "std", "fit_s", "predict_s", *varied
        print_json([{key: vars(result)[key] for key in keys} for result in results])
        return
    rows = (
        (r.method, r.train, f"{r.level:g}" if damage else "none", f"{r.accuracy:.1%}",
         f"{r.std:.1%}", f"{r.fit_s:.2f}", f"{r.predict_s:.2f}")
        for r in results
    )  # fmt: skip
    print_table(("Method", "Train", "Damage", "Accuracy", "Deviation", "Fit s", "Predict s"), rows)


COMMANDS = [evaluate]
