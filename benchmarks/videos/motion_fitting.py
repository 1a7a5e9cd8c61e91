"""Fit the weights of the signs of motion: `python -m benchmarks.videos.motion_fitting DATA`."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize

from benchmarks.videos.motion_scores import SETS, true_masks
from benchmarks.videos.parallax_clips import clip
from mien.media.video.reader import open_video
from mien.methods.motion.cues import Cues
from mien.methods.motion.decision import BIAS, WEIGHTS_FILE, Weights, weighed
from mien.methods.motion.evidence import Evidence, Signs
from mien.methods.motion.flow import resized, working_size
from mien.methods.motion.stacks import blurred, sigmoid
from mien.methods.motion.stream import Measured, measured

DRAWN_CLIPS = {"slow": 14, "thin": 4, "small": 4, "herd": 6, "still": 8}  # with the seeds from 0
_SHARES = {
    "bms": 0.21, "segtrack": 0.19, "davis": 0.29, "park": 0.02,
    "slow": 0.15, "thin": 0.03, "small": 0.03, "herd": 0.05, "still": 0.03,
}  # fmt: skip
_PARK_STARTS, _PARK_FRAMES = (0, 45, 90, 135, 175, 220, 260), 35
_MISLABELLED = "penguin"  # a whole colony walks, and one bird is labelled
_ROUNDS = 3
_CELLS_A_CLIP = 2000
_USUAL_AREA = 4000  # pixels; in a still scene, what is marked is set against this
_RIDGE, _PULL = 0.015, 0.01


class Clip:
    """A shot's evidence, and a weighted sample of the cells of its labelled frames."""

    def __init__(self, kind: str, name: str, frames: list[Measured], masks: dict[int, Any]) -> None:
        self.kind, self.name, self.frames, self.masks = kind, name, frames, masks
        labels, cues = zip(*(frame.cells for frame in frames), strict=True)
        self.evidence = Evidence(Cues.stacked(cues), labels[0].shape)
        count, size = cues[0].place.size, labels[0].shape[::-1]
        areas, hits = np.float32([
            [np.bincount(labels[n].ravel(), each, count) for each in (None, _share(mask, size))]
            for n, mask in masks.items()
        ]).swapaxes(0, 1)  # fmt: skip
        truth, whole = hits / np.maximum(areas, 1), hits.sum(axis=1, keepdims=True)
        self.is_still = not whole.any()
        # An error counts by its share of the object, as in J.
        worth = areas / (_USUAL_AREA if self.is_still else (whole + whole.mean()) / 2 + 100)
        near = blurred(truth.reshape(-1, *cues[0].place.shape), 2)
        odds = np.sqrt(near, dtype=float) + 0.02
        odds += 0.1 * (self.evidence.of_motion["pace"][list(masks)] > -0.5)
        odds = odds.ravel() / odds.sum()
        picks = np.random.default_rng(0).choice(len(odds), _CELLS_A_CLIP, p=odds)
        self._cells = np.array(list(masks))[picks // count] * count + picks % count
        self.truth = truth.ravel()[picks]
        self.worth = worth.ravel()[picks] / (odds[picks] * _CELLS_A_CLIP * len(masks))

    def sample(self, signs: Signs) -> Any:
        shape = signs["speed"].shape
        places = np.unravel_index(self._cells, shape)
        return np.column_stack([np.broadcast_to(sign, shape)[places] for sign in signs.values()])


def _share(mask: Any, size: tuple[int, int]) -> Any:
    return resized(np.float32(mask), size).ravel()


def measure(kind: str, name: str, images: Iterable[Any], masks: dict[int, Any]) -> Clip:
    small = (resized(image, working_size(image.shape[1::-1])) for image in images)
    frames = [frame._replace(flow=None, camera=None) for frame in measured(small)]
    return Clip(kind, name, frames, masks)


def clips(data: Path) -> Iterator[Clip]:
    for kind in SETS:
        for sequence in sorted((data / "motion" / kind).glob("*/")):
            images = (frame.rgb() for frame in open_video(sequence / "video.mp4").frames())
            yield measure(kind, sequence.name, images, true_masks(sequence))
    for kind, count in DRAWN_CLIPS.items():
        for seed in range(count):
            images, masks = clip(kind, seed)
            yield measure(kind, str(seed), images, dict(enumerate(masks)))
    park = [frame.rgb() for frame in open_video(data / "clips/shaky-5.avi").frames()]
    nothing = dict.fromkeys(range(_PARK_FRAMES), np.zeros(park[0].shape[:2], bool))
    for start in _PARK_STARTS:
        yield measure("park", str(start), park[start : start + _PARK_FRAMES], nothing)


def fit(training: Sequence[Clip]) -> list[Weights]:
    """One round after another, each on the verdicts of those before it."""
    training = [each for each in training if each.name != _MISLABELLED]
    rounds: list[Weights] = []
    chances: list[Any] = []
    for _ in range(_ROUNDS):
        signs = [each.evidence.of_motion for each in training]
        if chances:
            signs = [each.evidence.given(c) for each, c in zip(training, chances, strict=True)]
        samples = [each.sample(own) for each, own in zip(training, signs, strict=True)]
        values = _coefficients(training, np.vstack(samples)).round(3).tolist()
        rounds.append(dict(zip([*signs[0], BIAS], values, strict=True)))
        chances = [weighed(own, rounds[-1]) for own in signs]
    return rounds


def _coefficients(training: Sequence[Clip], rows: Any) -> Any:
    """Logistic regression; then a climb on a smooth J, in which a hopeless clip has little say."""
    sizes = Counter(each.kind for each in training)
    shares = np.array([_SHARES[each.kind] / sizes[each.kind] for each in training])
    shares /= shares.sum()
    truth, worth = (np.array([vars(each)[key] for each in training]) for key in ("truth", "worth"))
    stills = np.array([each.is_still for each in training], float)
    mean, deviation = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float)
    rows = np.column_stack([(rows - mean) / deviation, np.ones(len(rows))])

    start, weights = np.zeros(rows.shape[1]), (shares[:, None] * worth).ravel()
    ridge = np.append(np.full(len(mean), _RIDGE), 1e-6)
    for _ in range(9):  # Newton's method
        chance = sigmoid(rows @ start)
        curvature = (rows.T * (weights * chance * (1 - chance))) @ rows + np.diag(ridge)
        slope = rows.T @ (weights * (chance - truth.ravel())) + ridge * start
        start -= np.linalg.solve(curvature, slope)

    def loss(coefficients: Any) -> tuple[float, Any]:
        found = sigmoid(2 * rows @ coefficients).reshape(truth.shape)
        union = (worth * (found + truth - found * truth)).sum(axis=1) + stills
        score = ((worth * found * truth).sum(axis=1) + stills) / union
        gain = (shares / union)[:, None] * worth * (truth - score[:, None] * (1 - truth))
        moved = coefficients - start
        slope = _PULL * moved - rows.T @ (gain * 2 * found * (1 - found)).ravel()
        return _PULL * moved @ moved / 2 - shares @ score, slope

    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 25}).x
    slopes = best[:-1] / deviation
    return np.append(slopes, best[-1] - slopes @ mean)


def write(rounds: list[Weights]) -> None:
    WEIGHTS_FILE.write_text(json.dumps(rounds, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    write(fit(list(clips(Path(sys.argv[1])))))
