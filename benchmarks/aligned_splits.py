"""ORL and Extended Yale B, under Deng Cai's splits."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np


class AlignedSet:
    def __init__(self, data: Path, name: str) -> None:
        with np.load(data / "aligned" / f"{name}.npz") as faces:
            self.images, self.labels = faces["images"], faces["labels"]
        with np.load(data / "aligned" / f"{name.split('_')[0]}_splits.npz") as splits:
            self._splits = dict(splits)

    def training_rows(self, photos: int, split: int) -> np.ndarray:
        """No split has one photo a person, so one is drawn from the split with two."""
        if photos > 1:
            return self._splits[f"train_p{photos}"][split]
        rows = np.random.default_rng(split).permutation(self._splits["train_p2"][split])
        return rows[np.unique(self.labels[rows], return_index=True)[1]]

    def accuracies(self, classifier, photos: int, splits: Iterable[int]) -> list[float]:
        scores = []
        for split in splits:
            train = self.training_rows(photos, split)
            test = np.setdiff1d(np.arange(len(self.labels)), train)
            classifier.fit(self.images[train], self.labels[train])
            scores.append(classifier.score(self.images[test], self.labels[test]))
        return scores
