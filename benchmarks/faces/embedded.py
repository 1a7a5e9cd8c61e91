"""The faces of the albums, embedded once and kept in `.benchmarks_cache/`.

Delete that folder after changing how faces are found or embedded.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.faces import albums
from mien.media.images import Box
from mien.media.photo.reader import as_photo
from mien.models.base import Face
from mien.models.loading import load_model
from mien.models.pipeline.finder import find_faces

_CACHE = Path(__file__).parents[2] / ".benchmarks_cache"
_OFF_CENTRE = 0.3  # of a picture's side; a face further out is a bystander


@dataclass(frozen=True)
class FaceSet:
    """A row a face. A missed face has zeros and the quality 0; a bystander's person is ""."""

    vectors: Any
    quality: Any
    landmarks: Any
    people: Any
    albums: Any
    photos: Any
    ages: Any
    files: Any

    def __len__(self) -> int:
        return len(self.people)

    def __getitem__(self, rows: Any) -> "FaceSet":
        return FaceSet(*(getattr(self, part.name)[rows] for part in fields(self)))

    @property
    def labelled(self) -> "FaceSet":
        return self[self.people != ""]

    def by_album(self) -> list["FaceSet"]:
        return [self[self.albums == album] for album in np.unique(self.albums)]


@cache
def face_set(data: Path, name: str, model: str = "sface") -> FaceSet:
    """`name` is a function of `albums`."""
    photos = getattr(albums, name)(data)
    return FaceSet(**cached(name, model, lambda: vars(embed_photos(photos, model))))


def cached(name: str, model: str, make: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    path = _CACHE / f"{name}-{Path(model).name.split('.')[0]}.npz"
    if not path.exists():
        _CACHE.mkdir(exist_ok=True)
        np.savez(path, **make())
    with np.load(path) as arrays:
        return dict(arrays)


def central(faces: Sequence[Face], cell: Box) -> Face | None:
    """The face in the middle of a picture."""
    x, y, width, height = cell

    def offset(face: Face) -> float:
        left, top, across, down = face.box
        shift = np.hypot(left + across / 2 - x - width / 2, top + down / 2 - y - height / 2)
        return shift / max(width, height)

    return min((face for face in faces if offset(face) < _OFF_CENTRE), key=offset, default=None)


def embed_photos(photos: Sequence[albums.Photo], name: str = "sface") -> FaceSet:
    model, rows = load_model(name), []
    for number, photo in enumerate(photos):
        pixels, cells = photo.pixels()
        found = find_faces(model, as_photo(pixels))
        known = [central(found, cell) for cell in cells]
        others = [(face, "", photo.files[0]) for face in found if face not in known]
        for face, person, file in [*zip(known, photo.people, photo.files, strict=True), *others]:
            rows.append((face, person, photo.album, number, photo.age, str(file)))
    faces, *facts = zip(*rows, strict=True)
    nothing = np.zeros_like(next(filter(None, faces)).embedding)
    measures = [
        [face.embedding if face else nothing for face in faces],
        [face.quality if face else 0 for face in faces],
        [face.landmarks if face else np.zeros((5, 2)) for face in faces],
    ]
    return FaceSet(*map(np.array, [*measures, *facts]))
