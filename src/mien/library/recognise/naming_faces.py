"""Turn the faces of one photo, video or camera into named records."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from mien.library.arguments import flat
from mien.library.db.session import Session
from mien.library.recognise.gallery import known_people
from mien.library.recognise.records import Identified
from mien.library.recognise.said import Said
from mien.media.files.kinds import kind_of
from mien.media.images import whole_pixels
from mien.models.base import Face
from mien.models.embeddings import are_embeddings, is_face


class Source(NamedTuple):
    """One photo, video or face to identify."""

    number: int  # of the thing that the caller gave
    content: Any

    @property
    def path(self) -> Path | None:
        return self.content if isinstance(self.content, Path) else None

    @property
    def kind(self) -> str:
        if is_face(self.content):
            return "face"
        return "video" if self.path and kind_of(self.path.name) == "video" else "photo"


# A source's records, or None if it could not be read; and what was wrong with it.
Outcome: TypeAlias = tuple[Source, list[Identified] | None, str | None]


def each_item(given: Iterable[Any]) -> list[Any]:
    """Open up collections and arrays of embeddings. An image or one embedding counts as one."""
    return [
        item
        for value in given
        for item in (
            value if are_embeddings(value) else [value] if is_face(value) else flat([value])
        )
    ]


def named_rows(
    session: Session,
    source: Source,
    faces: Sequence[Face],
    said: Sequence[Said],
    spans: Sequence[tuple[float, float]] | None = None,
) -> Iterator[Identified]:
    """Name faces that are in one photo, or with `spans` in one video. Statements come first."""
    known = known_people(session)
    everyone = set(known.names)
    # A face that is settled as someone else must not take its neighbour's name.
    rejected = [everyone - {word.person} if word.is_settled else word.rejected for word in said]
    if spans is None:
        matches = known.match_in_photo(faces, rejected)
    else:
        matches = known.match_in_video(faces, spans, rejected)
    for index, (face, match, word) in enumerate(zip(faces, matches, said, strict=True)):
        person, score = match.person, match.score
        if word.is_settled:
            person = word.person if word.person in everyone else None
        if person is None and rejected[index]:
            score = float(known.gallery.scores(face.embedding[np.newaxis]).max(initial=0))
        start, end = (None, None) if spans is None else spans[index]
        box, name = whole_pixels(face.box), known.names.get(person or 0)
        yield Identified(source.path, box, name, min(score, 1), start, end, source.number, person)


def live_names(session: Session, faces: Sequence[Face]) -> list[tuple[str | None, str | None]]:
    """For faces in view together: whose each surely is, and whose it may be."""
    known = known_people(session)
    return [
        (known.names.get(match.person or 0), known.names.get(match.maybe or 0))
        for match in known.match_in_photo(faces)
    ]
