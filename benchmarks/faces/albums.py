"""Four public data sets as photos whose faces' owners are known."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from mien.media.images import Box, Image

_GREY = 128


@dataclass(frozen=True)
class Photo:
    """Pictures of one face each, to be set side by side in a grey margin.

    `album` names the library that the photo belongs to.
    """

    album: str
    files: tuple[Path, ...]
    people: tuple[str, ...]
    margin: float = 0.0  # of each picture's longer side
    age: int = -1

    def pixels(self) -> tuple[Image, list[Box]]:
        """The photo, and where each picture lies in it."""
        pictures = [cv2.imread(str(file), cv2.IMREAD_COLOR_RGB) for file in self.files]
        height, width = pictures[0].shape[:2]
        pad = round(self.margin * max(height, width))
        framed = [
            np.pad(picture, ((pad, pad), (pad, pad), (0, 0)), constant_values=_GREY)
            for picture in pictures
        ]
        step = width + 2 * pad
        return np.hstack(framed), [(pad + n * step, pad, width, height) for n in range(len(framed))]


def _families(data: Path) -> list[Photo]:
    """Families in the Wild. Crops that were cut from one photo are put back into one."""
    crops = defaultdict(list)
    for file in sorted((data / "families").glob("*/MID*/*.jpg")):
        crops[file.parts[-3], file.name.split("_")[0]].append(file)
    return [
        Photo(family, tuple(files), tuple(f"{family}/{f.parent.name}" for f in files), 0.25)
        for (family, _), files in sorted(crops.items())
    ]


def large_families(data: Path) -> list[Photo]:
    """The families that are large enough to be a library. Nothing is fitted on these."""
    photos, people = _families(data), defaultdict(list)
    for photo in photos:
        people[photo.album] += photo.people
    large = {name for name, own in people.items() if 40 <= len(own) <= 300 and len(set(own)) >= 4}
    return [photo for photo in photos if photo.album in large]


def small_families(data: Path) -> list[Photo]:
    large = {photo.album for photo in large_families(data)}
    return [photo for photo in _families(data) if photo.album not in large]


def ages(data: Path) -> list[Photo]:
    """FG-NET: one library of people from infancy on."""
    named = ((file, re.match(r"(\d+)A(\d+)", file.name)) for file in (data / "ages").iterdir())
    return [
        Photo("ages", (file,), (parts[1],), age=int(parts[2]))
        for file, parts in sorted(named)
        if parts
    ]


def profiles(data: Path) -> list[Photo]:
    """Celebrities in Frontal-Profile, in three libraries of 20 people."""
    folders = sorted(path for path in (data / "profiles").iterdir() if path.is_dir())[:60]
    return [
        Photo(f"profiles {place // 20}", (file,), (folder.name,), 0.1)
        for place, folder in enumerate(folders)
        for file in sorted(folder.glob("*/*.jpg"))
    ]


def lfw(data: Path) -> list[Photo]:
    """Labeled Faces in the Wild, where the labelled person is the one in the middle."""
    files = sorted((data / "lfw").glob("*/*.jpg"))
    return [Photo("lfw", (file,), (file.parent.name,)) for file in files]
