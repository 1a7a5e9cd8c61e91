"""The pictures that `evaluate` can write."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import PIL.Image

from mien.datasets.evaluation.damage import DAMAGES
from mien.datasets.evaluation.face_sets import FaceSet
from mien.datasets.evaluation.records import Result
from mien.errors import MienError
from mien.media.files.atomic import replacing
from mien.media.files.outputs import check_output
from mien.methods.few_shot.quadtree_ensemble import QuadTreeEnsemble
from mien.numeric.arrays import Array

_PIXEL_SUFFIXES = (".png", ".jpg", ".jpeg")
_DASHES = ("-", "--", ":", "-.")  # for when the ten colours are used up


@dataclass(frozen=True)
class Pictures:
    plot: Path | None = None
    roc: Path | None = None
    partition: Path | None = None

    @classmethod
    def checked(
        cls, data: Path | None, force: bool, **given: str | os.PathLike[str] | None
    ) -> "Pictures":
        """Refuse before the long run what could not be written after it."""
        outs = {kind: Path(out).expanduser() for kind, out in given.items() if out}
        for kind, out in outs.items():
            check_output(data, out, force)
            if data and out.exists() and out.resolve().parent.parent.is_relative_to(data.resolve()):
                raise MienError(f"{out} is among the photos, which mien never overwrites.")
            suffixes = (
                _PIXEL_SUFFIXES if kind == "partition" else (*_PIXEL_SUFFIXES, ".svg", ".pdf")
            )
            if out.suffix.lower() not in suffixes:
                raise MienError(f"The name {out} must end in {' or '.join(suffixes)}.")
        if len({out.resolve() for out in outs.values()}) < len(outs):
            raise MienError(f"Each of {', '.join(outs)} needs a file of its own.")
        if outs.keys() - {"partition"} and not find_spec("matplotlib"):
            raise MienError("Plots need matplotlib: install mien with its `plot` extra.")
        return cls(**outs)

    def write(
        self,
        measured: Sequence[Result],
        asked: Sequence[Result],
        damage: str | None,
        faces: FaceSet,
        labels: Array,
    ) -> None:
        """`measured` holds `asked`, and the points that only the plot needs."""
        if self.plot:
            _write_plot(measured, damage, self.plot)
        if self.roc:
            _write_curves(asked, self.roc)
        if self.partition:
            ensemble = QuadTreeEnsemble().fit(faces.grey(faces.images), labels)
            with replacing(self.partition) as temporary:
                PIL.Image.fromarray(ensemble.draw_partition()).save(temporary)


def _write_plot(results: Sequence[Result], damage: str | None, out: Path) -> None:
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
        axes.errorbar(x, y, spread, marker="o", capsize=3, label=_plain(method))
    axes.set_xlabel(f"{damage} ({DAMAGES[damage].unit})" if damage else "Training photos a person")
    axes.set_ylabel("Accuracy (%)")
    axes.set_xticks(x)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    with replacing(out) as temporary:
        figure.savefig(temporary, dpi=120)


def _write_curves(results: Sequence[Result], out: Path) -> None:
    """The ROC, and beside it the open-set curve if there were strangers."""
    from matplotlib.figure import Figure

    panels = [("roc", "False accepts (%)", "True accepts (%)")]
    if any(result.open_set for result in results):
        panels.append(("open_set", "Strangers named (%)", "Enrolled people named rightly (%)"))
    figure = Figure(figsize=(3 + 5 * len(panels), 4.5), layout="constrained")
    varied = [key for key in ("train", "level") if len({vars(r)[key] for r in results}) > 1]
    for column, (kind, across, upwards) in enumerate(panels):
        axes = figure.add_subplot(1, len(panels), column + 1, xscale="log")
        for number, result in enumerate(results):
            if curve := vars(result)[kind]:
                name = ", ".join([result.method, *(f"{k} {vars(result)[k]:g}" for k in varied)])
                axes.plot(
                    [100 * rate for rate in curve.false_accepts],
                    [100 * rate for rate in curve.rates],
                    _DASHES[number // 10 % len(_DASHES)],
                    color=f"C{number % 10}",
                    label=None if column else _plain(name),
                )
        axes.set(xlabel=across, ylabel=upwards)
        axes.xaxis.set_major_formatter("{x:g}")
        axes.grid(alpha=0.3)
    if any(result.roc for result in results):
        figure.legend(loc="outside right upper")
    with replacing(out) as temporary:
        figure.savefig(temporary, dpi=120)


def _plain(name: str) -> str:
    """Matplotlib reads text between dollar signs as a formula, and hides `_names`."""
    return " " + name.replace("$", r"\$")
