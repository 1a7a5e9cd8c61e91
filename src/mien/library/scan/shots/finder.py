"""The one answer to "has the library seen this picture, or another version of it?"."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mien.library.db.pictures.faces import StoredFace
from mien.library.db.pictures.places import Place, forgotten_places, pair_places, places_of
from mien.library.db.pictures.shots import Move, moved_box, moves_to_versions, size_of
from mien.library.db.pictures.vectors import unpacked
from mien.library.db.store import LIST, SPOKEN_FACES, Store, listed
from mien.library.scan.readings import Picture
from mien.library.scan.shots import edits
from mien.library.scan.shots.bare_pictures import BarePictures
from mien.library.scan.shots.face_index import FaceIndex
from mien.library.scan.shots.file_clues import FileClues
from mien.models.base import GOOD_QUALITY

if TYPE_CHECKING:
    from mien.library.scan.shots.thumbnails import Preview

FORGOTTEN = -1

# These are cosines of the stored embeddings: they compare exposures, not people.
_WORTH_COMPARING = 0.62
_WITHIN_OF_BEST = 0.12
_SAME_FACE, _SAME_TRACK = 0.45, 0.85
_MOST_COMPARED = 6
_CORRECTIONS = "assignments", "rejections", "ignored"
_AS_GOOD = 0.02  # in the likeness of two edits
_SAME_LENGTH = 0.1  # seconds


class Version(NamedTuple):
    """A stored picture of the same shot."""

    picture: int
    move: Move  # from it to the new picture


def picture_with_hash(store: Store, found: Picture) -> int | None:
    """The stored picture with these very pixels."""
    return store.value("SELECT id FROM pictures WHERE hash = ?", found.hash)


def stored_picture(store: Store, picture: int) -> Picture:
    """A picture as the library has it, with those faces that its model has measured."""
    ((digest, kind, width, height, thumbnail, duration),) = store.rows(
        "SELECT hash, kind, width, height, thumbnail, duration FROM pictures WHERE id = ?", picture
    )
    faces = _measured_faces(store, "picture = ?", picture)
    return Picture(digest, kind, (width, height), faces, thumbnail, duration=duration)


class ShotFinder:
    """Finds the stored versions of new pictures. Keep one for many, since it builds an index.

    Parameters
    ----------
    store : Store
    spoken_only : bool
        Look only among pictures of which something was said, which is quicker to set up.
    """

    def __init__(self, store: Store, spoken_only: bool = False) -> None:
        self._store = store
        spoken = f"picture IN (SELECT picture FROM faces WHERE id IN ({SPOKEN_FACES}))"
        self._index = FaceIndex(store, spoken if spoken_only else "1")
        self._is_current, self._spoken_only = False, spoken_only

    def prepare(self) -> None:
        """Build the index now, and not at the first search."""
        self._index.update()

    def forget_statements(self) -> None:
        """Have the next search look anew at what was said, forgotten or dropped."""
        for name in "_bare", "_spoken":
            self.__dict__.pop(name, None)

    def known_faces(self, new: Picture) -> list[int | None]:
        """For each face, the id of the same face in a stored version, `FORGOTTEN`, or None."""
        store = self._store
        same = picture_with_hash(store, new)
        found: list[int | None] = [None] * len(new.faces)
        for version in [Version(same, np.eye(3))] if same else self.versions(new):
            erased = dict(enumerate(forgotten_places(store, version.picture)))
            erased = moved_places(erased, version.move, new)
            pairs = _counterparts(store, version, new)
            for index, face in enumerate(new.faces):
                is_erased = any(map(Place.of(face).likeness, erased.values()))
                found[index] = FORGOTTEN if is_erased else found[index] or pairs.get(index)
        return found

    def versions(
        self, new: Picture, clues: FileClues | None = None, own: int | None = None
    ) -> list[Version]:
        """One stored picture from each shot that `new` is a version of, the best fit first.

        `own` is the id of `new`, if it is stored already.
        """
        clues = clues or FileClues()
        if new.kind == "video":
            return self._versions_of_video(new, clues, own)
        if not new.thumbnail:
            return []
        known = set(moves_to_versions(self._store, own)) if own else set()
        found: dict[int, edits.Edit] = {}
        for picture, edit in self._edits(new, clues, known):
            if edit and picture not in known and self._is_one_shot(picture, edit, new, clues):
                found[picture] = edit
                known.update(moves_to_versions(self._store, picture))
        # A picture that has lost its portraits competes with the others by its thumbnail alone.
        best_detail = max((edit.detail or 0 for edit in found.values()), default=0)
        rating = {p: edit.likeness + (edit.detail or best_detail) for p, edit in found.items()}
        ranked = sorted(found, key=lambda picture: -rating[picture])
        chosen: list[Version] = []
        for version in (Version(picture, found[picture].move) for picture in ranked):
            is_as_good = rating[version.picture] >= rating[ranked[0]] - _AS_GOOD
            if is_as_good and all(self._may_bridge(version, other, new) for other in chosen):
                chosen.append(version)
        return chosen

    def _may_bridge(self, one: Version, other: Version, new: Picture) -> bool:
        """Whether a new picture shows that two stored shots are one, as two crops' original does.

        Not if they could be compared before and were told apart, or if a statement would be lost.
        """
        store, move = self._store, np.linalg.inv(other.move) @ one.move
        sizes = size_of(store, one.picture), size_of(store, other.picture)
        were_compared = new.faces and edits.nested(*sizes, move, edits.ROUGH_SLACK / 3)
        if were_compared or sorted(sizes[0]) == sorted(sizes[1]):
            return False
        first, second = (self._shown_as(version, new) for version in (one, other))
        return all(first[index] == second[index] for index in first.keys() & second.keys())

    def _shown_as(self, version: Version, new: Picture) -> dict[int, int | None]:
        """For each new face whose counterpart was corrected, that one's person."""
        said = [f"id IN (SELECT face FROM {table})" for table in _CORRECTIONS]
        spoken = f"SELECT id, person FROM faces WHERE picture = ? AND ({' OR '.join(said)})"
        people = dict(self._store.rows(spoken, version.picture))
        pairs = _counterparts(self._store, version, new)
        return {index: people[face] for index, face in pairs.items() if face in people}

    @cached_property
    def _bare(self) -> BarePictures:
        return BarePictures(self._store)

    @cached_property
    def _spoken(self) -> BarePictures:
        return BarePictures(self._store, measured=True)

    def _edits(
        self, new: Picture, clues: FileClues, known: set[int]
    ) -> Iterator[tuple[int, edits.Edit | None]]:
        """The caller adds to `known` the pictures that need no further look."""
        store, preview, compared = self._store, edits.preview_of(new), set()
        for picture, face, after in self._similar_faces(new):
            if picture in known or not (old := self._outline(picture)).thumbnail:
                continue
            if max(old.thumbnail) > 1:  # one bit a cell, from format 1, is judged only whole
                compared.add(picture)
            # Most similar faces come from one camera. Ruling them out early keeps a scan quick.
            is_same_size = sorted(old.size) == sorted(new.size)
            is_expected = clues.suggest_edit(store, picture, is_same_size)
            if is_expected or not is_same_size or edits.is_framed_alike(old, new):
                is_burst = clues.suggest_burst(store, picture, is_same_size)
                for before in () if is_burst else _measured_faces(store, "faces.id = ?", face):
                    yield picture, edits.by_face(old, before, preview, after, is_expected)
        for picture, tried in self._guesses(new, preview, clues) if new.preview else ():
            if picture not in known | compared and (old := self._outline(picture)).thumbnail:
                yield picture, edits.by_thumbnail(old, preview, tried)

    def _guesses(
        self, new: Picture, preview: "Preview", clues: FileClues
    ) -> Iterator[tuple[int, np.ndarray]]:
        has_clear_face = any(face.quality >= GOOD_QUALITY for face in new.faces)
        if bare := self._bare if has_clear_face else self._spoken:
            yield from bare.guesses(new, preview)
        for picture in filter(None, [clues.replaces, *clues.namesakes(self._store)]):
            yield picture, edits.crops(size_of(self._store, picture), new.size)

    def _similar_faces(self, new: Picture) -> list[tuple[int, int, StoredFace]]:
        """Pictures with a face much like a new one, each with that face's id and the new one."""
        if not new.faces:
            return []
        if not (self._spoken_only and self._is_current):
            self._index.update()
            self._is_current = True
        vectors = unpacked([face.vector for face in new.faces])
        if not (near := self._index.near(vectors)):
            return []
        rows = self._store.rows(
            f"""SELECT picture, id, vector FROM faces JOIN embeddings ON face = id
            WHERE id IN {LIST} AND length(vector) = ?""",
            listed(near), len(new.faces[0].vector),
        )  # fmt: skip
        if not rows:
            return []
        cosines = unpacked([row[2] for row in rows]) @ vectors.T
        least = np.maximum(_WORTH_COMPARING, cosines.max(0) - _WITHIN_OF_BEST)
        pairs: dict[int, tuple[int, int, StoredFace]] = {}
        candidates = np.argwhere(cosines >= least).tolist()
        for row, column in sorted(candidates, key=lambda at: -cosines[at[0], at[1]]):
            picture, face, _ = rows[row]
            pairs.setdefault(picture, (picture, face, new.faces[column]))
        return list(pairs.values())[:_MOST_COMPARED]

    def _outline(self, picture: int) -> Picture:
        ((width, height, thumbnail),) = self._store.rows(
            "SELECT width, height, thumbnail FROM pictures WHERE id = ?", picture
        )
        return Picture(b"", "photo", (width, height), [], thumbnail)

    def _is_one_shot(self, picture: int, edit: edits.Edit, new: Picture, clues: FileClues) -> bool:
        """Weigh the pixels' verdict against the files, and against the shot's other versions."""
        store = self._store
        if not _faces_agree(stored_picture(store, picture), new, edit.move, _SAME_FACE):
            return False  # a montage, with someone else in one place
        is_same_size = sorted(size_of(store, picture)) == sorted(new.size)
        is_expected = clues.suggest_edit(store, picture, is_same_size)
        for version, onward in moves_to_versions(store, picture).items():
            size, move = size_of(store, version), edit.move @ np.linalg.inv(onward)
            if clues.suggest_burst(store, version, sorted(size) == sorted(new.size)):
                return False
            if not is_expected and edits.is_shifted(size, new.size, move):
                return False
        return edit.is_plain or is_expected

    def _versions_of_video(self, new: Picture, clues: FileClues, own: int | None) -> list[Version]:
        """A video that was encoded anew has the same length and shape, and the same faces."""
        for picture, _, _ in self._similar_faces(new):
            old = stored_picture(self._store, picture)
            scales = np.divide(new.size, old.size)
            move = np.diag([*scales, 1])
            if (
                picture != own
                and abs((old.duration or np.inf) - (new.duration or 0)) < _SAME_LENGTH
                and abs(scales[0] / scales[1] - 1) < 0.02
                and (old.size != new.size or clues.suggest_edit(self._store, picture, False))
                and _faces_agree(old, new, move, _SAME_TRACK, every=True)
            ):
                return [Version(picture, move)]
        return []


def moved_places(places: dict[int, Place], move: Move, new: Picture) -> dict[int, Place]:
    """Where faces of a stored version lie in the new picture, but for those cropped away."""
    boxes = {face: moved_box(move, new.size, place.box) for face, place in places.items()}
    return {face: places[face]._replace(box=box) for face, box in boxes.items() if box}


def _counterparts(store: Store, version: Version, new: Picture) -> dict[int, int]:
    """The id of the stored face in the place of each new one, by the new one's index."""
    places = moved_places(places_of(store, version.picture), version.move, new)
    return pair_places(list(map(Place.of, new.faces)), places)


def _faces_agree(old: Picture, new: Picture, move: Move, least: float, every: bool = False) -> bool:
    """Whether the clear faces that both have in one place are alike; with `every`, none is lost."""
    clear = {i: face for i, face in enumerate(old.faces) if face.quality >= GOOD_QUALITY}
    places = moved_places({i: Place.of(face) for i, face in clear.items()}, move, new)
    pairs = pair_places(list(map(Place.of, new.faces)), places)
    pairs = {i: j for i, j in pairs.items() if every or new.faces[i].quality >= GOOD_QUALITY}
    if every and not 0 < len(pairs) == len(clear):
        return False
    vectors = (unpacked([new.faces[i].vector, clear[j].vector]) for i, j in pairs.items())
    return all(after @ before >= least for after, before in vectors)


def _measured_faces(store: Store, condition: str, parameter: object) -> list[StoredFace]:
    rows = store.rows(
        f"""SELECT x, y, w, h, quality, vector, landmarks, score, jpeg, start, end, moment
        FROM faces CROSS JOIN embeddings ON embeddings.face = faces.id
        CROSS JOIN portraits ON portraits.face = faces.id
        CROSS JOIN pictures ON pictures.id = picture
        WHERE {condition} AND model = (SELECT value FROM settings WHERE key = 'identity')""",
        parameter,
    )
    return [StoredFace(row[:4], *row[4:]) for row in rows]
