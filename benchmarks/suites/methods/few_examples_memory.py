"""What 10,000 training images of 500 people cost, each fit in a process of its own."""

import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.aligned_splits import AlignedSet
from benchmarks.report import Table
from mien.methods import PyramidLBPClassifier, QuadTreeClassifier, QuadTreeEnsemble

_PEOPLE, _PHOTOS = 500, 20


def run(data: Path) -> Iterator[Table]:
    classifiers = QuadTreeEnsemble(), QuadTreeClassifier(), PyramidLBPClassifier(grid="fine")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rows = [pool.submit(_measure, classifier, data).result() for classifier in classifiers]
    yield Table("few-examples-memory", ("Classifier", "Peak memory, GB", "CPU s to fit"), rows)


def _measure(classifier, data: Path) -> tuple[str, ...]:
    images, labels = _crowd(AlignedSet(data, "yaleb_32x32"))
    start = time.process_time()
    classifier.fit(images, labels)
    seconds = time.process_time() - start
    classifier.predict(images[:500])
    kibibytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # on Linux
    return f"`{classifier}`", f"{kibibytes * 1024 / 1e9:.1f}", f"{seconds:.0f}"


def _crowd(faces: AlignedSet) -> tuple[np.ndarray, np.ndarray]:
    """Each made-up person has one real person's eyes and another's mouth."""
    random = np.random.default_rng(0)
    own = [faces.images[faces.labels == person] for person in np.unique(faces.labels)]
    images = []
    for person in range(_PEOPLE):
        upper, lower = (random.choice(own[i], _PHOTOS) for i in divmod(person, len(own)))
        images.append(np.hstack([upper[:, :16], lower[:, 16:]]))
    return np.concatenate(images), np.repeat(np.arange(_PEOPLE), _PHOTOS)
