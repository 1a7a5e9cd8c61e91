"""The pictures that `evaluate` can write."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import PIL.Image

from mien.datasets.evaluation.damage import DAMAGES
from mien.datasets.evaluation.experiment import Result
from mien.datasets.evaluation.face_sets import FaceSet
from mien.errors import MienError
from mien.media.files.atomic import replacing
from mien.media.files.outputs import check_output
from mien.methods.few_shot.quadtree_ensemble import QuadTreeEnsemble

_PIXEL_SUFFIXES = (".png", ".jpg", ".jpeg")


def check_pictures(data: Path, plot: Path | None, partition: Path | None, force: bool) -> None:
    """Refuse before the long run what could not be written after it."""
    for out, suffixes in (plot, (*_PIXEL_SUFFIXES, ".svg", ".pdf")), (partition, _PIXEL_SUFFIXES):
        if out:
            check_output(data, out, force)
            if out.suffix.lower() not in suffixes:
                raise MienError(f"The name {out} must end in {' or '.join(suffixes)}.")
    if plot and partition and plot.resolve() == partition.resolve():
        raise MienError(f"The plot and the partition cannot both be {plot}.")
    if plot and not find_spec("matplotlib"):
        raise MienError("Plots need matplotlib: install mien with its `plot` extra.")


def write_plot(results: Sequence[Result], damage: str | None, out: Path) -> None:
    """Accuracy against the level of `damage`, or else against training size."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    for method in dict.fromkeys(result.method for result in results):
        points = sorted(
            (r.level if damage else r.train, 100 * r.accuracy, 100 * r.std)
            for r in results
            if r.method == method
        )
        x, y, spread = zip(*points, strict=True)
        axes.errorbar(x, y, spread, marker="o", capsize=3, label=method)
    axes.set_xlabel(f"{damage} ({DAMAGES[damage].unit})" if damage else "Training photos a person")
    axes.set_ylabel("Accuracy (%)")
    axes.set_xticks(x)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    with replacing(out) as temporary:
        figure.savefig(temporary, dpi=120)


def write_partition(faces: FaceSet, out: Path) -> None:
    """The ensemble's template and trees, learnt from the whole undamaged set."""
    ensemble = QuadTreeEnsemble().fit(faces.grey_faces(faces.images), faces.labels)
    with replacing(out) as temporary:
        PIL.Image.fromarray(ensemble.draw_partition()).save(temporary)
