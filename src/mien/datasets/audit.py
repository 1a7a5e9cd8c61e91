"""Audit a folder for each person, and report on any audit: a list, a cleaned set, a page."""

import logging
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from mien.datasets.audit_page import write_page
from mien.datasets.audit_records import AuditReport, FlaggedLabel, FlaggedPhoto
from mien.datasets.labelled_faces import FEW_PHOTOS, LabelledFace, portrait_at, read_labelled
from mien.datasets.labelled_folder import photos_by_person
from mien.errors import MienError
from mien.media.files.links import link_folders
from mien.media.files.outputs import check_output
from mien.models.catalogue import ModelChoice
from mien.models.loading import load
from mien.models.thresholds import Thresholds
from mien.parallel.failures import Failed
from mien.parallel.workers import on_all_cores
from mien.people.audit import Audit, audit_labels
from mien.progress import Progress, silent

logger = logging.getLogger(__name__)

AnyPath: TypeAlias = str | os.PathLike[str]


class Source(NamedTuple):
    """Where a row of an audit came from."""

    path: Path
    label: str
    face: int | None = None


@dataclass(frozen=True)
class Outputs:
    """The files to write beside the report. They are checked before the long work starts."""

    clean: Path | None
    html: Path | None

    @classmethod
    def checked(
        cls, source: Path, clean: AnyPath | None, html: AnyPath | None, force: bool
    ) -> "Outputs":
        folder, page = (Path(path).expanduser() if path else None for path in (clean, html))
        if page:
            if page.suffix.lower() not in (".html", ".htm"):
                raise MienError(f"The report's name must end in .html; got {page}.")
            check_output(source, page, force)
        if folder and folder.resolve().is_relative_to(source.resolve()):
            raise MienError(f"{folder} is inside {source}, where it would count as a person.")
        if folder and folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise MienError(f"{folder} is in use. The cleaned set needs a new or empty folder.")
        return cls(folder, page)


def audit_folder(
    folder: AnyPath,
    choice: ModelChoice,
    *,
    clean: AnyPath | None = None,
    html: AnyPath | None = None,
    force: bool = False,
    progress: Progress = silent,
) -> AuditReport:
    """Find the photos in each person's folder that show someone else."""
    outputs = Outputs.checked(Path(folder).expanduser(), clean, html, force)
    faces = read_labelled(photos_by_person(folder), choice, progress)

    def portraits(rows: Sequence[int]) -> list[bytes]:
        places = [faces[row].place for row in rows]
        found = on_all_cores(portrait_at, places, "Cutting out faces", progress, few=FEW_PHOTOS)
        return [b"" if isinstance(jpeg, Failed) else jpeg for _, jpeg in found]

    audit = audit_faces(faces, load(choice).thresholds)
    return report(audit, [Source(face.path, face.label) for face in faces], portraits, outputs)


def audit_faces(faces: Sequence[LabelledFace], thresholds: Thresholds) -> Audit:
    ids: dict[Path, int] = {}
    return audit_labels(
        np.array([item.face.embedding for item in faces]),
        [ids.setdefault(item.path, len(ids)) for item in faces],
        [item.label for item in faces],
        thresholds,
        [item.face.box[2] * item.face.box[3] for item in faces],
    )


def report(
    audit: Audit,
    sources: Sequence[Source],
    portraits: Callable[[Sequence[int]], list[bytes]],
    outputs: Outputs,
) -> AuditReport:
    """Write the outputs, and put paths in place of rows."""
    if outputs.html:
        write_page(outputs.html, audit, [(s.path, s.label) for s in sources], portraits)
    if outputs.clean:
        passed: dict[str, list[Path]] = {}
        for row in audit.kept:
            passed.setdefault(sources[row].label, []).append(sources[row].path)
        link_folders(outputs.clean, passed)
    kinds = Counter(finding.kind for finding in audit.findings)
    logger.info("Flagged %d of %d photos.", len(audit.flags), len(audit.flags) + len(audit.kept))
    if unjudged := kinds["too_small"] + kinds["no_main_person"]:
        logger.info(
            "People who could not be judged: %d. The findings about people say why.", unjudged
        )
    return AuditReport(
        [
            FlaggedPhoto(
                sources[f.row].path, f.label, f.suggested, round(f.score, 4), sources[f.row].face
            )
            for f in audit.flags
        ],
        [
            FlaggedLabel(
                f.kind, f.label, f.other, f.describe(), [sources[row].path for row in f.rows]
            )
            for f in audit.findings
        ],
    )
