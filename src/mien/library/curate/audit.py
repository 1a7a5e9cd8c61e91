"""Check the names in a library, or in a folder, against the faces."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mien.datasets.audit import AuditReport, Outputs, Source, audit_folder, report
from mien.errors import MienError
from mien.library.db.session import Session, StrPath, stored_thresholds
from mien.library.db.store import LIST, Store, listed
from mien.library.db.vectors import load_faces
from mien.models.catalogue import ModelChoice, choose_model, requested_model
from mien.people.audit import Audit, audit_labels
from mien.progress import Progress, silent

# A file that shows a row of `faces`, or NULL.
FILE_OF_FACE = "(SELECT min(path) FROM files WHERE picture = faces.picture AND NOT missing)"


def audit(
    session: Session,
    folder: StrPath | None = None,
    *,
    clean: StrPath | None = None,
    html: StrPath | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> AuditReport:
    """Audit a folder for each person, or with no folder the library's named people."""
    if folder is not None:
        choice = model_for_folder(session)
        return audit_folder(folder, choice, clean=clean, html=html, force=force, progress=progress)
    store = session.store
    outputs = Outputs.checked(store.path, clean, html, force)
    result, sources = audit_named(store, "1")
    if not sources:
        raise MienError(
            "The library has no named faces to audit. Name some people, or give a folder that "
            "holds one folder of photos for each person."
        )

    def portraits(rows: Sequence[int]) -> list[bytes]:
        faces = [sources[row].face for row in rows]
        jpegs = dict(
            store.rows(f"SELECT face, jpeg FROM portraits WHERE face IN {LIST}", listed(faces))
        )
        return [jpegs.get(face, b"") for face in faces]

    return report(result, sources, portraits, outputs)


def audit_named(store: Store, condition: str) -> tuple[Audit, list[Source]]:
    """Audit the named faces that meet an SQL condition. Each face answers for itself."""
    named = f"person IN (SELECT person FROM people) AND {FILE_OF_FACE} NOT NULL AND {condition}"
    table = load_faces(store, named)
    measured = table.vectors.any(axis=1)
    rows = store.rows(
        f"""SELECT {FILE_OF_FACE}, name, id FROM faces JOIN people USING (person)
        WHERE id IN {LIST} ORDER BY id""",
        listed(table.ids[measured]),
    )
    sources = [Source(Path(os.fsdecode(path)), name, face) for path, name, face in rows]
    labels = [source.label for source in sources]
    thresholds = stored_thresholds(store)
    return audit_labels(
        table.vectors[measured], np.arange(len(labels)), labels, thresholds
    ), sources


def model_for_folder(session: Session) -> ModelChoice:
    """Nothing is compared with the library's vectors, so the model need not be theirs."""
    store = session.store
    choice = choose_model(requested_model(session.model) or store.setting("model"), session.models)
    return session.choice() if choice.identity == store.setting("identity") else choice
