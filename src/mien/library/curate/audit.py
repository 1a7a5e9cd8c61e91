"""Check the names in a library, or in a folder, against the faces."""

import os
from collections.abc import Sequence
from pathlib import Path

from mien.datasets.audit import Outputs, Source, audit_folder, report
from mien.datasets.audit_records import AuditReport
from mien.errors import MienError
from mien.library.curate.flags import audit_people
from mien.library.db.session import Session, StrPath, remembered_model
from mien.library.db.store import LIST, Store, listed
from mien.models.catalogue import ModelChoice, choose_model
from mien.people.audit import Audit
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
    """Audit the named faces that meet an SQL condition, and say where each came from."""
    with store.reading():
        found = audit_people(store, condition)
        paths = store.column(
            f"SELECT {FILE_OF_FACE} FROM faces WHERE id IN {LIST} ORDER BY id", listed(found.faces)
        )
    columns = (Path(os.fsdecode(path)) for path in paths), found.labels, found.faces
    return found.audit, list(map(Source, *columns))


def model_for_folder(session: Session) -> ModelChoice:
    """Nothing is compared with the library's vectors, so the model need not be theirs."""
    store = session.store
    choice = choose_model(session.model, session.models, remembered=remembered_model(store))
    return session.choice() if choice.identity == store.setting("identity") else choice
