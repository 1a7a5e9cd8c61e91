"""LFW as a cheap camera would see it: folders of whole photos, small and noisy."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.hard_faces import small_and_noisy
from mien.datasets.labelled_folder import photos_by_person

_SIDE, _NOISE = 56, 12  # faces are then about 21 pixels wide
_LEARNT, _ENROLLED, _STRANGERS = 60, 150, 1000  # people


@dataclass(frozen=True)
class SmallPhotos:
    """Three sets of people. `known` has one photo of each person in `unseen`."""

    hard: Path
    known: Path
    unseen: list[Path]
    strangers: list[Path]


def small_photos(data: Path, root: Path, seed: int) -> SmallPhotos:
    random = np.random.default_rng(seed)
    photos = photos_by_person(data / "lfw")
    names = random.permutation(sorted(photos)).tolist()
    learnt = [name for name in names if len(photos[name]) >= 5][:_LEARNT]
    enrolled = [name for name in names if len(photos[name]) >= 3 and name not in learnt][:_ENROLLED]
    others = [name for name in names if name not in learnt + enrolled][:_STRANGERS]

    def write(kind: str, people: list[str], part: slice) -> list[Path]:
        files = []
        for path in (path for name in people for path in photos[name][part]):
            files.append(root / kind / path.parent.name / path.name)
            files[-1].parent.mkdir(parents=True, exist_ok=True)
            with Image.open(path) as image:
                pixels = small_and_noisy(np.asarray(image), _SIDE, _NOISE, random)
            Image.fromarray(pixels).save(files[-1], quality=90)
        return files

    write("hard", learnt, slice(6))
    write("known", enrolled, slice(1))
    unseen, strangers = (
        write("unseen", enrolled, slice(1, None)),
        write("strangers", others, slice(1)),
    )
    return SmallPhotos(root / "hard", root / "known", unseen, strangers)
