"""Name the faces in new photos and videos. Nothing is stored."""

import logging
import os
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from mien.api import describe
from mien.errors import MienError, NotFoundError, UnreadableFileError
from mien.library.db.guard import refuse_indexed
from mien.library.db.session import Session, absolute
from mien.library.recognise.gallery import known_people
from mien.library.recognise.naming_faces import Outcome, Source, each_item, named_rows
from mien.library.recognise.records import Identifications, Identified
from mien.library.recognise.said import said_in_photo
from mien.library.records import Skipped
from mien.library.scan.reading import picture_of
from mien.library.scan.readings import Picture
from mien.media.files.outputs import check_output
from mien.media.files.pairs import is_half_of
from mien.media.files.walk import walk
from mien.media.photo.reader import as_photo
from mien.models.base import Face
from mien.models.catalogue import ModelChoice
from mien.models.embeddings import Embeddings
from mien.models.loading import load
from mien.models.pipeline.finder import View, find_faces
from mien.parallel.failures import Failed
from mien.parallel.workers import on_all_cores
from mien.progress import Progress

logger = logging.getLogger(__name__)

_WORTH_A_POOL = 32  # photos; starting the workers costs about as much as reading these


def identify(
    session: Session, given: Sequence[Any], out: Path | None, force: bool, progress: Progress
) -> Identifications:
    items, found = each_item(given), Identifications()
    sources = list(_sources(items, found.skipped))
    if out is not None:
        _check_copy(session, sources, out, force)
    faces, photos, videos = (
        [s for s in sources if s.kind == k] for k in ("face", "photo", "video")
    )
    outcomes = [*_photos(session, photos, out, progress)]
    if videos:
        from mien.library.recognise.identifying_videos import identify_videos

        outcomes += identify_videos(session, videos, out, progress)
    found += _faces(session, faces)
    for source, rows, problem in outcomes:
        if rows is None and len(sources) == 1 and not found.skipped:
            raise UnreadableFileError(f"Cannot read {describe(source.content)}: {problem}")
        found += rows or []
        if problem:
            where = "" if source.path else f"image {source.number}: "
            found.skipped.append(Skipped(source.path, where + problem))
    for skipped in found.skipped:
        logger.warning(
            "Skipped %s", ": ".join(map(str, filter(None, (skipped.path, skipped.reason))))
        )
    found.sort(key=lambda row: row.source)
    return found


def _sources(items: Sequence[Any], skipped: list[Skipped]) -> Iterator[Source]:
    for number, item in enumerate(items):
        if not isinstance(item, str | os.PathLike):
            yield Source(number, item)
        elif (path := absolute(item)).is_dir():
            for entry in walk(
                path, on_error=lambda at, why: skipped.append(Skipped(Path(at), why))
            ):
                is_raw_twin = (
                    entry.kind == "photo" and entry.twin and is_half_of(entry.path, entry.twin)
                )
                if not is_raw_twin:
                    yield Source(number, Path(entry.path))
        elif path.exists():
            yield Source(number, path)
        else:
            raise NotFoundError(f"{path} does not exist.")


def _check_copy(session: Session, sources: Sequence[Source], out: Path, force: bool) -> None:
    if len(sources) != 1:
        raise MienError(f"A drawn copy is made of one file at a time; got {len(sources)}.")
    if sources[0].kind == "face":
        raise MienError("A drawn copy needs a photo or a video; got a face.")
    check_output(sources[0].path, out, force=True)
    refuse_indexed(session.store, out)
    check_output(sources[0].path, out, force)


def _faces(session: Session, sources: Sequence[Source]) -> list[Identified]:
    """Each by itself, since nothing says that they are from one photo."""
    if not sources:
        return []
    faces, known = Embeddings.of([one.content for one in sources]), known_people(session)
    faces.check_model(load(session.choice()))
    matches = known.gallery.match(faces.vectors, faces.quality)
    return [
        Identified(None, getattr(source.content, "box", None), known.names.get(match.person or 0),
                   match.score, None, None, source.number, match.person)
        for source, match in zip(sources, matches, strict=True)
    ]  # fmt: skip


def _photos(
    session: Session, sources: Sequence[Source], out: Path | None, progress: Progress
) -> Iterator[Outcome]:
    if not sources:
        return
    choice = session.choice()
    contents = [source.content for source in sources]
    if out is not None and hasattr(contents[0], "read"):  # it may not seek back for the copy
        contents = [as_photo(contents[0])]
    few = _WORTH_A_POOL if all(source.path for source in sources) else len(sources)
    read = on_all_cores(
        partial(_read, choice), contents, "Reading photos", progress, choice=choice, few=few
    )
    for source, (photo, result) in zip(sources, read, strict=True):
        if isinstance(result, Failed):
            yield source, None, result.reason
            continue
        faces, picture = result
        rows = list(named_rows(session, source, faces, said_in_photo(session, picture)))
        if out is not None:
            from mien.render.drawing import draw_photo

            labels = [(face.box, row.name) for face, row in zip(faces, rows, strict=True)]
            draw_photo(photo, labels, out, force=True)
        yield source, rows, None


def _read(choice: ModelChoice, photo: Any) -> tuple[list[Face], Picture]:
    view = View.of(as_photo(photo))
    faces = find_faces(load(choice), view)
    return faces, picture_of(view, faces)
