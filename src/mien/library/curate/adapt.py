"""Learn from the user's names, and move the library to the result if it is better."""

import hashlib
import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from mien.datasets.adapt import check_adaptable, check_enough_people, try_adapting
from mien.datasets.adapt_examples import (
    GENERAL,
    HARD,
    Examples,
    examples_at,
    examples_in_folder,
    mention_left_out,
)
from mien.datasets.labelled_faces import Place
from mien.errors import MienError
from mien.library.curate.audit import FILE_OF_FACE, audit_named, model_for_folder
from mien.library.curate.calls import Adapted
from mien.library.db.history import step
from mien.library.db.session import Session, StrPath, absolute, switch_model
from mien.library.db.store import CONFIRMED, LIST, Store, listed
from mien.library.scan.scanning import start_scan
from mien.media.files.atomic import replacing
from mien.models.base import GOOD_QUALITY, Detection
from mien.models.catalogue import ModelChoice, choose_model, requested_model
from mien.parallel.workers import Workers
from mien.progress import Progress, silent

logger = logging.getLogger(__name__)


def adapt(
    session: Session,
    folder: StrPath | None = None,
    *,
    general: StrPath | None = None,
    steps: int | None = None,
    progress: Progress = silent,
) -> Adapted:
    """Adapt to a folder for each person, or with no folder to the library's confirmed faces."""
    if steps is not None and steps < 0:
        raise MienError(f"`steps` is at least 0; got {steps}.")
    store = session.store
    is_empty = not store.value("SELECT 1 FROM pictures LIMIT 1")
    choice = model_for_folder(session) if is_empty else session.choice()
    check_adaptable(choice)
    with session.scanning():  # finds a read-only folder or another scan before the long work
        if folder is None:
            hard = _confirmed_faces(store, choice, progress)
        else:
            hard = examples_in_folder(folder, choice, HARD, progress)
        check_enough_people(hard.labels)
        if general is None:
            ordinary = _good_faces(store, choice, progress)
        else:
            ordinary = examples_in_folder(general, choice, GENERAL, progress)
        trial = try_adapting(choice, hard, ordinary, steps=steps, progress=progress)
    file = trial.network and _saved(store, trial.network.SerializeToString())
    if file:
        _move_to(session, file, progress)
    return Adapted(round(trial.before, 4), round(trial.after, 4), bool(file), file)


def _confirmed_faces(store: Store, choice: ModelChoice, progress: Progress) -> Examples:
    audit, sources = audit_named(store, CONFIRMED)
    mention_left_out(audit, [source.path for source in sources])
    faces: dict[str, list[int]] = {}
    for row in audit.kept:
        faces.setdefault(sources[row].label, []).append(sources[row].face or 0)
    return _examples(store, HARD.of(faces), choice, progress)


def _good_faces(store: Store, choice: ModelChoice, progress: Progress) -> Examples:
    """Each person's best faces, under their name or else their id."""
    faces: dict[str, list[int]] = {}
    for label, face in store.rows(
        f"""SELECT ifnull(name, '#' || person), id FROM faces LEFT JOIN people USING (person)
        WHERE person NOT NULL AND quality >= ? AND start IS NULL AND {FILE_OF_FACE} NOT NULL
        ORDER BY quality DESC""",
        GOOD_QUALITY,
    ):
        faces.setdefault(label, []).append(face)
    each = GENERAL.each_among(len(faces))
    best = {label: ids[:each] for label, ids in faces.items()}
    return _examples(store, GENERAL.of(best), choice, progress)


def _examples(
    store: Store, faces: Mapping[str, Sequence[int]], choice: ModelChoice, progress: Progress
) -> Examples:
    label_of = {face: label for label, ids in faces.items() for face in ids}
    rows = store.rows(
        f"""SELECT id, {FILE_OF_FACE}, moment, landmarks, score, x, y, w, h
        FROM faces JOIN embeddings ON face = id WHERE id IN {LIST}""",
        listed(label_of),
    )
    places = []
    for face, path, moment, landmarks, score, *box in rows:
        detection = Detection(tuple(box), np.frombuffer(landmarks, "<f4").reshape(5, 2), score)
        places.append((label_of[face], Place(Path(os.fsdecode(path)), detection, moment)))
    return examples_at(places, choice, progress)


def _saved(store: Store, network: bytes) -> Path:
    """Beside the library and as private. Named by content, so no step of `undo` loses its file."""
    library = absolute(store.path)
    file = library.with_name(f"{library.stem}.{hashlib.sha256(network).hexdigest()[:8]}.onnx")
    with replacing(file, private=True) as temporary:
        temporary.write_bytes(network)
    return file


def _move_to(session: Session, file: Path, progress: Progress) -> None:
    store = session.store
    with step(store, "adapt"):
        switch_model(store, choose_model(file, session.models))
    with start_scan(Session(store, file, session.models), Workers.local(), progress) as scan:
        scan.index({})
        scan.group()
    session.model = None  # from here on the library's own choice holds, so that undo can change it
    if requested_model(None):
        logger.warning("Unset MIEN_MODEL, or the next scan will leave the adapted model again.")
    if store.value("SELECT 1 FROM pictures WHERE kind = 'array' LIMIT 1"):
        logger.warning("Faces enrolled from arrays cannot be measured again. Enroll them anew.")
