"""One portrait for each name, cut from the original at its full resolution."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mien.errors import UnreadableFileError
from mien.library.db.guard import is_indexed
from mien.library.db.pictures.vectors import load_faces
from mien.library.db.session import stored_thresholds
from mien.library.db.store import CONFIRMED, LIST, Store, listed
from mien.library.deliver.copies import CHANGED
from mien.library.deliver.folders import places_of_people
from mien.library.deliver.forms import Content, Form, converting
from mien.library.deliver.ledger import Entry, Ledger
from mien.library.deliver.shots import Source
from mien.library.records import Skipped
from mien.library.search.query import Query
from mien.media.clean_copies import fitted, plain_jpeg
from mien.media.files.atomic import appearing
from mien.media.images import Box, Image
from mien.media.photo.reader import open_photo
from mien.parallel.failures import Failed
from mien.progress import Progress
from mien.render.head_shots import cut_portrait, rate_framing, rate_pixels

_MOST_RATED = 300  # of a person's faces, by what the library knows of them
_MOST_OPENED = 4  # of those, to see their pixels
_LIKELY_SIZE = 500_000  # bytes
_FROM_VIDEO, _UNCONFIRMED = 0.5, 0.85  # what is left of such a face's rating
_HALF_A_FRAME = 0.002  # seconds, at the highest frame rates


@dataclass(frozen=True)
class _Candidate:
    face: int
    picture: int
    source: Source
    box: Box
    landmarks: NDArray[Any] | None
    moment: float | None
    rating: float = 0


def export_portraits(
    ledger: Ledger, form: Form, within: Sequence[Path], progress: Progress
) -> None:
    """A portrait from an earlier export is replaced if there is a better one now."""
    store, result = ledger.store, ledger.result
    earlier = {p: e.person for p, e in ledger.inside(ledger.folder).items() if e.kind == "portrait"}
    places = places_of_people(store, ledger.folder, ".jpg", earlier)
    choices = {path: _candidates(store, person, within) for path, person in sorted(places.items())}
    ledger.require_space(_LIKELY_SIZE for path in choices if path not in earlier)
    ledger.make_folder()
    for path in sorted(earlier):
        shows = "SELECT 1 FROM faces WHERE picture = ? AND person = ?"
        is_true = store.value(shows, ledger.inside(path.parent)[path].picture, places.get(path))
        if not (is_true or choices.get(path)):
            _withdraw(ledger, path)
    where = "there" if within else "at hand"
    result.skipped.extend(
        Skipped(path, f"no photo of this person is {where}")
        for path in choices
        if not choices[path]
    )
    wanted = [path for path in choices if choices[path]]
    made = converting(partial(_best_portrait, form.max_size), map(choices.get, wanted))
    for done, (path, (_, outcome)) in enumerate(zip(wanted, made, strict=True)):
        progress("Cutting portraits", done, len(wanted))
        if isinstance(outcome, Failed):
            result.skipped.append(Skipped(path, f"its photo cannot be read: {outcome.reason}"))
        else:
            _put(ledger, path, places[path], *outcome)


def _put(ledger: Ledger, path: Path, person: int, chosen: _Candidate, content: Content) -> None:
    if content.is_in(path):
        ledger.result.unchanged.append(path)
    elif os.path.lexists(path) and (reason := _obstacle(ledger, path)):
        ledger.result.skipped.append(Skipped(path, reason))
    else:
        if not ledger.dry_run:
            with appearing(path) as temporary:
                content.write_to(temporary)
        ledger.note_written(path, Entry("portrait", chosen.picture, person, "jpeg"))


def _withdraw(ledger: Ledger, path: Path) -> None:
    if os.path.lexists(path):
        if reason := _obstacle(ledger, path):
            ledger.result.spared.append(Skipped(path, f"it is out of date, but {reason}"))
            return
        ledger.remove(path)
    ledger.strike(path)


def _obstacle(ledger: Ledger, path: Path) -> str | None:
    if (entry := ledger.entry(path)) is None or entry.kind != "portrait":
        return "it exists, and is not a portrait from mien"
    if is_indexed(ledger.store, path):
        return "it has been scanned into the library"
    return None if ledger.is_untouched(path) else CHANGED


def _candidates(store: Store, person: int, within: Sequence[Path]) -> list[_Candidate]:
    """The cover that the user chose, or else the most promising faces."""
    place = Query(((person,),), within=tuple(within)).condition()
    rows = store.rows(
        f"""SELECT faces.id, picture, path, size, mtime_ns, x, y, w, h, moment, width, height,
            (SELECT landmarks FROM embeddings WHERE face = faces.id), {CONFIRMED},
            (SELECT time FROM covers WHERE face = faces.id) AS chosen
        FROM faces CROSS JOIN files USING (picture) CROSS JOIN pictures ON pictures.id = picture
        WHERE person = ? AND {place.text} GROUP BY faces.id
        ORDER BY chosen DESC NULLS LAST, quality * min(w, 300) DESC, faces.id
        LIMIT {_MOST_RATED}""",
        person, *place.values,
    )  # fmt: skip
    if rows and rows[0][-1] is not None:
        rows = rows[:1]
    typical = _typicality(store, [row[0] for row in rows], [row[0] for row in rows if row[-2]])
    company = defaultdict(list)
    for picture, face, *box in store.rows(
        f"SELECT picture, id, x, y, w, h FROM faces WHERE picture IN {LIST} AND start IS NULL",
        listed(row[1] for row in rows),
    ):
        company[picture].append((face, tuple(box)))
    candidates = []
    for face, picture, path, length, mtime, x, y, w, h, moment, *size, marks, is_sure, _ in rows:
        landmarks = np.frombuffer(marks, "<f4").reshape(5, 2) if marks and any(marks) else None
        others = [box for other, box in company[picture] if other != face]
        rating = rate_framing((x, y, w, h), landmarks, (size[0], size[1]), others) * typical[face]
        rating *= (1 if moment is None else _FROM_VIDEO) * (1 if is_sure else _UNCONFIRMED)
        source = Source(Path(os.fsdecode(path)), length, mtime)
        candidates.append(
            _Candidate(face, picture, source, (x, y, w, h), landmarks, moment, rating)
        )
    return sorted(candidates, key=lambda one: -one.rating)[:_MOST_OPENED]


def _typicality(store: Store, faces: list[int], confirmed: list[int]) -> dict[int, float]:
    """By likeness to the person's other faces, and by quality. A stranger gets nearly 0."""
    table = load_faces(store, f"id IN {LIST}", listed(faces))
    if not table.quality.any():
        return dict.fromkeys(faces, 1.0)
    vectors = stored_thresholds(store).fitted(table.vectors)
    weights = table.quality * (1 + 3 * np.isin(table.ids, confirmed))
    likeness = (vectors @ (weights @ vectors)).clip(0)
    ratings = (likeness / (likeness.max() or 1)) ** 2 * table.quality + 1e-3
    return dict(zip(table.ids.tolist(), ratings.tolist(), strict=True))


def _best_portrait(longest: int | None, candidates: Any) -> tuple[_Candidate, Content]:
    best: tuple[float, _Candidate, Image, bytes | None] | None = None
    failure = UnreadableFileError("changed or gone since the last scan")
    for one in candidates:
        if not one.source.is_there() or (best and one.rating <= best[0]):
            continue
        try:
            pixels, profile = _pixels(one)
        except UnreadableFileError as error:
            failure = error
            continue
        rating = one.rating * rate_pixels(pixels, one.box)
        if best is None or rating > best[0]:
            best = rating, one, cut_portrait(pixels, one.box, one.landmarks), profile
    if best is None:
        raise failure
    _, chosen, portrait, profile = best
    jpeg = plain_jpeg(fitted(portrait, longest), profile)
    return chosen, Content(jpeg, len(jpeg), chosen.source.mtime_ns)


def _pixels(candidate: _Candidate) -> tuple[Image, bytes | None]:
    if candidate.moment is None:
        photo = open_photo(candidate.source.path)
        return photo.pixels(), photo.profile
    from mien.media.video.reader import open_video

    for frame in open_video(candidate.source.path).frames(max(candidate.moment - _HALF_A_FRAME, 0)):
        return frame.rgb(), None
    raise UnreadableFileError("that part of the video cannot be decoded")
