"""Folders with planted wrong photos, drawn from embeddings whose people are known."""

from dataclasses import dataclass
from typing import Any

import numpy as np

FOLDER_SIZE = 12


@dataclass(frozen=True)
class Planted:
    vectors: Any
    labels: Any
    wrong: Any


def planted(
    vectors: Any, people: Any, share: float, seed: int, source: str = "strangers"
) -> Planted:
    """A folder for each person with 12 photos, in which `share` of the photos show someone else.

    `source` is "strangers" (people with one photo) or "one person" (another with enough photos).
    """
    random = np.random.default_rng(seed)
    names, counts = np.unique(people, return_counts=True)
    owners = names[counts >= FOLDER_SIZE]
    strangers = random.permutation(np.flatnonzero(np.isin(people, names[counts == 1])))
    extra = round(FOLDER_SIZE * share / (1 - share))
    seconds = random.permutation(np.setdiff1d(names[counts >= max(extra, 2)], owners))
    rows, labels = [], []
    for number, owner in enumerate(owners):
        if source == "strangers":
            intruders = strangers.take(range(number * extra, (number + 1) * extra), mode="wrap")
        else:
            intruders = np.flatnonzero(people == seconds[number % len(seconds)])[:extra]
        folder = random.permutation([*np.flatnonzero(people == owner), *intruders])
        rows += list(folder)
        labels += [owner] * len(folder)
    return Planted(vectors[rows], np.array(labels), people[rows] != labels)


def f1(flagged: Any, wrong: Any) -> float:
    return 2 * (flagged & wrong).sum() / (flagged.sum() + wrong.sum())
