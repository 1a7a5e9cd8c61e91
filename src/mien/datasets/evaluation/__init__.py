"""Compare face recognisers on a user's own labelled faces."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mien.datasets.evaluation.contenders import CLASSIFIERS, USUAL_CLASSIFIERS
from mien.datasets.evaluation.damage import DAMAGES
from mien.datasets.evaluation.experiment import Experiment, Result, people_to_test
from mien.datasets.evaluation.face_sets import list_images, load_face_set
from mien.datasets.evaluation.pictures import check_pictures, write_partition, write_plot
from mien.errors import MienError, ModelUnavailableError
from mien.models.base import FaceModel
from mien.models.catalogue import CLASSIC, SFACE, requested_model
from mien.models.loading import load_model
from mien.numeric.arrays import Array
from mien.progress import Progress, silent

__all__ = ["Result", "evaluate"]

logger = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]

_OWN_NETWORK = "onnx"
_USUAL_TRAIN = 5
_PLOTTED_SIZES = 5


def evaluate(
    data: PathLike,
    methods: Sequence[str] = (),
    *,
    train: int | Sequence[int] = (),
    splits: int = 5,
    damage: str | None = None,
    levels: Sequence[float] = (),
    aligned: bool | None = None,
    image_shape: tuple[int, int] | None = None,
    plot: PathLike | None = None,
    partition: PathLike | None = None,
    force: bool = False,
    seed: int = 0,
    model: PathLike | None = None,
    models: PathLike | None = None,
    progress: Progress = silent,
) -> list[Result]:
    """Train each method on `train` random photos a person, and test it on the others.

    `data` is a folder per person, or an `.npz` or `.mat` file. `damage` is noise, dead-pixels,
    occlusion or shift; it hits all photos, at each of `levels`. There is one result for each
    method, training size and level. `plot` and `partition` name pictures to write.
    """
    path = Path(data).expanduser()
    plot_path, partition_path = (Path(p).expanduser() if p else None for p in (plot, partition))
    sizes = sorted(set(np.ravel(train).tolist()))
    levels = _checked_levels(damage, levels)
    if min([*sizes, splits]) < 1 or seed < 0:
        raise MienError("train and splits must be at least 1, and seed at least 0.")
    if plot and len(sizes) > 1 and len(levels) > 1:
        raise MienError("A plot shows several training sizes or several levels, not both.")
    check_pictures(path, plot_path, partition_path, force)
    sources, labels = list_images(path, image_shape)
    sizes = sizes or [_usual_train(labels)]
    names, finder, embedders = _choose_methods(methods, model, models)

    usable = np.flatnonzero(people_to_test(labels, sizes[-1]))
    faces = load_face_set(
        [sources[i] for i in usable.tolist()], labels[usable], finder, aligned, progress
    )
    experiment = Experiment(faces, embedders, sizes[-1], splits, seed)
    against = damage if len(sizes) == 1 else None
    all_sizes, all_levels = _for_a_curve(sizes, levels, against) if plot else (sizes, levels)
    results = []
    for level in all_levels:
        for result in experiment.results(names, all_sizes, DAMAGES.get(damage or ""), level):
            results.append(result)
            progress("Evaluating", len(results), len(names) * len(all_sizes) * len(all_levels))
    if plot_path:
        write_plot(results, against, plot_path)
    if partition_path:
        write_partition(experiment.faces, partition_path)
    return [result for result in results if result.train in sizes and result.level in levels]


def _checked_levels(damage: str | None, levels: Sequence[float]) -> list[float]:
    if damage is None and not levels:
        return [0.0]
    if damage not in DAMAGES:
        raise MienError(f"Choose the damage from {', '.join(DAMAGES)}; got {damage}.")
    kind = DAMAGES[damage]
    if not all(0 <= level <= kind.most for level in levels):
        raise MienError(
            f"A level of {damage} ({kind.unit}) is from 0 to {kind.most:g}; got {levels}."
        )
    return sorted(set(levels)) or [kind.usual]


def _usual_train(labels: Array) -> int:
    """Half of what the usual person with several photos has, up to five."""
    counts = np.unique(labels, return_counts=True)[1]
    return min(int(np.median(counts[counts > 1])) // 2, _USUAL_TRAIN) if counts.max() > 1 else 1


def _for_a_curve(
    sizes: list[int], levels: list[float], damage: str | None
) -> tuple[list[int], list[float]]:
    """One point makes no plot, so add the way up to it."""
    if len(sizes) > 1 or len(levels) > 1:
        return sizes, levels
    if damage:
        return sizes, sorted({0, levels[0] / 2, levels[0]})
    return sorted(
        set(np.linspace(1, sizes[0], _PLOTTED_SIZES).round().astype(int).tolist())
    ), levels


def _choose_methods(
    methods: Sequence[str], model: PathLike | None, folder: PathLike | None
) -> tuple[list[str], FaceModel, dict[str, FaceModel]]:
    """The methods' names, the model that finds faces, and the models among the methods."""
    names = list(dict.fromkeys([methods] if isinstance(methods, str) else methods))
    try:
        finder = load_model(model, folder)
    except ModelUnavailableError as error:
        if requested_model(model) or SFACE in names:
            raise
        logger.warning("%s\nGoing on with the classic model.", error)
        finder = load_model(CLASSIC)
    own = finder.identity if finder.identity in (SFACE, CLASSIC) else _OWN_NETWORK
    known = dict.fromkeys([*CLASSIFIERS, SFACE, CLASSIC, own])
    if unknown := [name for name in names if name not in known]:
        raise MienError(f"There is no method {unknown[0]!r}. Choose from {', '.join(known)}.")
    names = names or [*USUAL_CLASSIFIERS, own]
    embedders = {
        name: finder if name == own else load_model(name, folder)
        for name in names
        if name not in CLASSIFIERS
    }
    return names, finder, embedders
