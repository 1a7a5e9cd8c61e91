"""`mien evaluate`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mien.cli.common import AsJson, Force, print_json, print_table, progress_bars
from mien.cli.outputs import protect_indexed

if TYPE_CHECKING:
    from mien.datasets.evaluation.records import Result, SplitResult

_USUAL_FAR = (0.01, 0.001)
_METHODS = (
    "ensemble, adaptive-blocks, quadtree, pyramid-lbp (each also as NAME-published), no-tree, "
    "eigenfaces, fisherfaces, sface, classic, or a scikit-learn estimator as MODULE:NAME. "
    "May be repeated."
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
    splits: Annotated[
        str,
        typer.Option(
            metavar="N|FILE",
            help="Random splits to average, or an .npz or .mat file of fixed ones.",
        ),
    ] = "5",
    pairs: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Verify the pairs of this LFW-style list.")
    ] = None,
    strangers: Annotated[
        float,
        typer.Option(
            metavar="SHARE", help="Keep these people out of training, for open-set rates."
        ),
    ] = 0.0,
    far: Annotated[
        list[float] | None,
        typer.Option(
            metavar="RATE", help="Report at this false-accept rate, such as 0.001. May be repeated."
        ),
    ] = None,
    per_split: Annotated[bool, typer.Option("--per-split", help="Report each split too.")] = False,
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
    roc: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the ROC and the open-set curve.")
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

    protect_indexed(context, plot, roc, partition)
    if any(":" in name for name in method or ()):
        sys.path.append("")  # for a module in the working folder
    with progress_bars() as progress:
        results = evaluation.evaluate(
            data, method or (), train=train or (), pairs=pairs, strangers=strangers,
            splits=int(splits) if splits.removeprefix("-").isdecimal() else splits,
            far=far or _USUAL_FAR, damage=damage, levels=level or (), aligned=aligned,
            image_shape=image_shape, plot=plot, roc=roc, partition=partition, force=force,
            seed=seed, model=context.obj.model, models=context.obj.models, progress=progress,
        )  # fmt: skip
    results.sort(key=lambda result: (result.level, result.train, -result.accuracy))
    with_rates = bool(far or pairs or strangers or roc)
    (_print_json if as_json else _print_table)(results, with_rates, per_split)


def _print_json(results: "list[Result]", with_rates: bool, per_split: bool) -> None:
    keys = ["method", "accuracy", "std", "fit_s", "predict_s"]
    keys += [key for key in ("train", "level") if len({vars(r)[key] for r in results}) > 1]
    keys += ["true_accepts", "identified", "auc", "equal_error", "roc", "open_set"] * with_rates
    keys += ["splits"] * per_split + ["left_out"] * any(result.left_out for result in results)
    print_json([{key: vars(result)[key] for key in keys} for result in results])


def _print_table(results: "list[Result]", with_rates: bool, per_split: bool) -> None:
    rates = [
        (kind, heading, rate)
        for kind, heading in (("true_accepts", "Accepted"), ("identified", "Named"))
        for rate in results[0].true_accepts
        if with_rates and any(vars(result)[kind][rate] is not None for result in results)
    ]
    damaged = any(result.level for result in results)

    def row(name: str, of: "Result", each: "Result | SplitResult") -> tuple[Any, ...]:
        shares = [each.accuracy, vars(each).get("std"), *(vars(each)[k][r] for k, _, r in rates)]
        return (
            name, of.train or "", f"{of.level:g}" if damaged else "none",
            *("" if share is None else f"{share:.1%}" for share in shares),
            f"{each.fit_s:.2f}", f"{each.predict_s:.2f}",
        )  # fmt: skip

    rows = []
    for result in results:
        rows.append(row(result.method, result, result))
        splits = result.splits if per_split else ()
        rows += [row(f"  split {number}", result, split) for number, split in enumerate(splits)]
    at_rates = (f"{heading} at {100 * rate:g}%" for _, heading, rate in rates)
    headings = "Method", "Train", "Damage", "Accuracy", "Deviation", *at_rates, "Fit s", "Predict s"
    print_table(headings, rows)


COMMANDS = [evaluate]
