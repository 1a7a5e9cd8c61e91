"""Compare face recognisers on a user's own labelled faces."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from mien.datasets.evaluation import splits as splitting
from mien.datasets.evaluation.contenders import Contender, Field
from mien.datasets.evaluation.damage import DAMAGES, checked_levels
from mien.datasets.evaluation.experiment import naming_trials, pair_trials
from mien.datasets.evaluation.face_sets import (
    FaceSet,
    Inputs,
    Labelled,
    check_count,
    list_images,
    load_face_set,
)
from mien.datasets.evaluation.pair_lists import read_pairs
from mien.datasets.evaluation.pictures import Pictures
from mien.datasets.evaluation.rates import Trial, summary
from mien.datasets.evaluation.records import Curve, Result, SplitResult
from mien.errors import MienError
from mien.progress import Progress, silent

__all__ = ["Curve", "Result", "SplitResult", "evaluate"]

logger = logging.getLogger(__name__)

PathLike = str | os.PathLike[str]
Trials = Callable[[Contender, Inputs, int], Iterator[Trial]]  # the last is the training size

_PLOTTED_SIZES = 5


def evaluate(
    data: PathLike | tuple[Any, Any],
    methods: Any = (),
    *,
    train: int | Sequence[int] = (),
    splits: Any = 5,
    pairs: PathLike | None = None,
    strangers: float = 0.0,
    far: float | Sequence[float] = (0.01, 0.001),
    damage: str | None = None,
    levels: Sequence[float] = (),
    aligned: bool | None = None,
    image_shape: tuple[int, int] | None = None,
    plot: PathLike | None = None,
    roc: PathLike | None = None,
    partition: PathLike | None = None,
    force: bool = False,
    seed: int = 0,
    model: PathLike | None = None,
    models: PathLike | None = None,
    progress: Progress = silent,
) -> list[Result]:
    """Train methods on some labelled faces and test them on the others, all on the same splits.

    Parameters
    ----------
    data : path, or a pair (images, labels)
        A folder with a folder for each person, or an `.npz` or `.mat` file. In memory, the images
        are an array, flat rows, or a sequence of anything that `mien.detect` takes.
    methods : name, estimator, sequence of them, or a dict from your own names to them
        By default the built-in methods and baselines. Any scikit-learn classifier serves, and any
        transformer, whose features are then compared by their cosine. It is cloned for each split.
        It gets flat rows, unless its first step is tagged as taking `three_d_array`.
    train : int or sequence of int, optional
        Training photos a person; by default half, up to 5. Chooses among the sizes of a file of
        splits.
    splits : int, path, scikit-learn splitter or sequence, default 5
        So many random splits, or fixed ones. Each fixed split is its training rows, or a pair of
        training and test rows, as indices or masks.
    pairs : path, optional
        A list of pairs in LFW's format, for verification in place of naming. `data` is a folder.
    strangers : float, default 0
        The share of the people who are kept out of training in each split, for open-set rates.
    far : float or sequence of float, default (0.01, 0.001)
        The false-accept rates at which to report.
    damage : {"noise", "dead-pixels", "occlusion", "shift"}, optional
        Hits all faces after alignment, at each of `levels`.
    levels : sequence of float, optional
    aligned : bool, optional
        Whether the images are face crops. By default a sample decides.
    image_shape : (int, int), optional
        The height and width of flat rows that are not square images.
    plot, roc, partition : path, optional
        Pictures to write: accuracy against training size or damage; the ROC and the open-set
        curve; the ensemble's trees over the mean face.
    force : bool, default False
        Replace pictures that exist.
    seed : int, default 0
        Of the random splits, the strangers and the damage.
    model, models : str or path, optional
        As for `mien.detect`.
    progress : callable, optional

    Returns
    -------
    list of Result
        One for each level, method and training size.

    Raises
    ------
    MienError
        If the data, a split or an option is unusable, or a method refuses the data.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> people = np.arange(12) // 4
    >>> faces = np.random.default_rng(0).random((3, 16, 16))[people]
    >>> [(r.method, r.accuracy) for r in evaluate((faces, people), ["ensemble", SVC()])]
    [('ensemble', 1.0), ('SVC', 1.0)]
    """
    sizes, rates = (sorted(set(np.ravel(each).tolist())) for each in (train, far))
    levels = checked_levels(damage, levels)
    _check_numbers(sizes, splits, strangers, rates, seed)
    path = Path(data).expanduser() if isinstance(data, str | os.PathLike) else None
    pictures = Pictures.checked(path, force, plot=plot, roc=roc, partition=partition)
    field = Field(methods, model, models, for_pairs=pairs is not None)

    def load(labelled: Labelled, rows: Any, guess: bool) -> FaceSet:
        return load_face_set(labelled, rows, field.finder, aligned, progress, guess=guess)

    if pairs is None:
        needs_images = any((damage, partition, *(c.sees != "rows" for c in field.contenders)))
        labelled = list_images(data, image_shape, needs_images=needs_images)
        is_curve = bool(plot) and not damage
        faces, sizes, all_sizes, trials = _naming(
            labelled, load, sizes, splits, strangers, seed, is_curve
        )
    elif not (path and path.is_dir()) or sizes or strangers or not isinstance(splits, Integral):
        raise MienError(
            "`pairs` takes a folder of people, and no `train`, `splits` or `strangers`."
        )
    elif plot and not damage:
        raise MienError(
            "With `pairs`, `plot` needs `damage` to plot against; `roc` draws the curve."
        )
    else:
        labelled, faces, trials = _verifying(Path(pairs).expanduser(), path, load)
        sizes = all_sizes = [0]
    if plot and len(sizes) > 1 and len(levels) > 1:
        raise MienError("A plot shows several training sizes or several levels, not both.")
    against = damage if len(sizes) == 1 else None
    # One point makes no plot, so the way up to it is measured too.
    lone_level = plot and against and len(levels) == 1
    all_levels = sorted({0, levels[0] / 2, levels[0]}) if lone_level else levels

    logger.info("Comparing on %d faces.", len(faces.rows))
    left_out, disjoint = len(labelled.labels) - len(faces.rows), pairs is not None
    results, total = [], len(all_levels) * len(field.contenders) * len(all_sizes)
    for level in all_levels:
        images = DAMAGES[damage].apply(faces.images, level, seed) if damage else faces.images
        for contender in field.contenders:
            inputs = (faces.without_values() if damage else faces).inputs(contender, images)
            for size in all_sizes:
                found = list(trials(contender, inputs, size))
                facts = {"train": size, "level": level, "left_out": left_out}
                results.append(summary(contender.name, found, rates, disjoint=disjoint, **facts))
                progress("Evaluating", len(results), total)
    asked = [result for result in results if result.train in sizes and result.level in levels]
    pictures.write(results, asked, against, faces, labelled.labels[faces.rows])
    return asked


def _check_numbers(
    sizes: list[int], splits: Any, strangers: float, rates: list[float], seed: int
) -> None:
    counts = [*sizes, splits] if isinstance(splits, Integral) else sizes
    if not all(isinstance(count, Integral) and int(count) >= 1 for count in counts) or seed < 0:
        raise MienError("`train` and `splits` must be whole and at least 1, and `seed` at least 0.")
    if not 0 <= strangers < 1:
        raise MienError(
            f"`strangers` is a share of the people, from 0 to under 1; got {strangers}."
        )
    if not all(0 < rate < 1 for rate in rates):
        raise MienError(f"`far` holds shares between 0 and 1, such as 0.001; got {rates}.")


def _naming(
    labelled: Labelled,
    load: Callable[[Labelled, Any, bool], FaceSet],
    sizes: list[int],
    splits: Any,
    strangers: float,
    seed: int,
    is_curve: bool,
) -> tuple[FaceSet, list[int], list[int], Trials]:
    """The faces, the training sizes asked for, those to measure, and the way to try a method."""
    labels = labelled.labels
    if isinstance(splits, Integral):
        sizes = all_sizes = sizes or [splitting.usual_train(labels)]
        faces = load(labelled, np.flatnonzero(splitting.people_to_test(labels, sizes[-1])), False)
        faces = faces.part(splitting.people_to_test(labels[faces.rows], sizes[-1]))
        if is_curve and len(sizes) == 1:
            all_sizes = sorted({round(size) for size in np.linspace(1, sizes[0], _PLOTTED_SIZES)})
        by_size = splitting.random_splits(labels[faces.rows], all_sizes, int(splits), seed)
    else:
        fixed = splitting.fixed_splits(splits, labels, sizes)
        sizes = all_sizes = sorted(fixed)
        faces = load(labelled, np.arange(len(labels)), True)
        by_size = {
            size: [splitting.Split(train[faces.rows], test[faces.rows]) for train, test in given]
            for size, given in fixed.items()
        }
    people = np.unique(labels[faces.rows], return_inverse=True)[1]

    def trials(contender: Contender, inputs: Inputs, size: int) -> Iterator[Trial]:
        chosen = splitting.with_strangers(by_size[size], people, strangers, seed)
        return naming_trials(contender, inputs, people, chosen)

    return faces, sizes, all_sizes, trials


def _verifying(
    file: Path, folder: Path, load: Callable[[Labelled, Any, bool], FaceSet]
) -> tuple[Labelled, FaceSet, Trials]:
    pairs = read_pairs(file, folder)
    check_count(len(pairs.photos))
    labelled = Labelled(pairs.photos, pairs.labels)
    faces = load(labelled, np.arange(len(pairs.photos)), True)
    return labelled, faces, lambda each, inputs, _: pair_trials(each, inputs, pairs, faces.rows)
