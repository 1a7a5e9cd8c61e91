"""LFW as a cheap camera would see it: folders of whole photos, small and noisy."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.hard_faces import small_and_noisy, split_people
from mien.datasets.labelled_folder import photos_by_person

_SIDE, _NOISE = 64, 12  # faces are then about 24 pixels wide
_GENERAL_PEOPLE = 800


@dataclass(frozen=True)
class SmallPhotos:
    """Four sets with no person in common; `known` has one clean photo of each in `unseen`."""

    hard: Path
    general: Path
    known: Path
    unseen: list[Path]
    strangers: list[Path]


def small_photos(data: Path, root: Path, seed: int) -> SmallPhotos:
    random = np.random.default_rng(seed)
    photos = photos_by_person(data / "lfw")
    people = [name for name, paths in photos.items() for _ in paths]
    training, testing, others = split_people(people, random)

    def write(kind: str, paths: list[Path], *, spoil: bool) -> list[Path]:
        files = [root / kind / path.parent.name / path.name for path in paths]
        for path, file in zip(paths, files, strict=True):
            file.parent.mkdir(parents=True, exist_ok=True)
            if not spoil:
                file.symlink_to(path)
                continue
            with Image.open(path) as image:
                pixels = small_and_noisy(np.asarray(image), _SIDE, _NOISE, random)
            Image.fromarray(pixels).save(file, quality=90)
        return files

    def of(names: np.ndarray, part: slice) -> list[Path]:
        return [path for name in names for path in photos[name][part]]

    write("hard", of(training, slice(5)), spoil=True)
    write("general", of(others[:_GENERAL_PEOPLE], slice(None)), spoil=False)
    write("known", of(testing, slice(1)), spoil=False)
    return SmallPhotos(
        root / "hard",
        root / "general",
        root / "known",
        write("unseen", of(testing, slice(1, None)), spoil=True),
        write("strangers", of(others[_GENERAL_PEOPLE:], slice(1)), spoil=True),
    )
