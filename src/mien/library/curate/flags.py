"""Check a library's named faces, leaving out what the user has already answered."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from mien.library.curate.records import FlaggedFace, FlaggedPerson, Flags
from mien.library.db.pictures.vectors import load_faces
from mien.library.db.precedence import are_apart
from mien.library.db.session import stored_thresholds
from mien.library.db.store import NAMED, Store
from mien.people.audit import Audit, Finding, audit_labels

_PRESENT = "EXISTS (SELECT 1 FROM files WHERE picture = faces.picture AND NOT missing)"


@dataclass(frozen=True)
class NamedAudit:
    audit: Audit
    faces: list[int]  # the id of each row
    labels: list[str]  # of each row
    people: dict[str, int]  # by label


def audit_people(store: Store, condition: str = "1") -> NamedAudit:
    """Audit the named faces that meet an SQL condition. Each face answers for itself."""
    with store.reading():
        table = load_faces(store, f"{NAMED} AND {_PRESENT} AND {condition}")
        named = store.rows("SELECT person, name, key FROM people")
        checked = set(store.column("SELECT face FROM assignments WHERE checked"))
        unmixed = set(store.column("SELECT person FROM people WHERE unmixed"))
    namesakes = Counter(key for _, _, key in named)
    label_of = {one: name if namesakes[key] == 1 else f"{name} #{one}" for one, name, key in named}
    people = {label: person for person, label in label_of.items()}
    (rows,) = np.nonzero(table.vectors.any(axis=1))
    faces, labels = table.ids[rows].tolist(), [label_of[p] for p in table.people[rows].tolist()]
    found = audit_labels(table.vectors[rows], rows, labels, stored_thresholds(store))

    def is_answered(finding: Finding) -> bool:
        if finding.kind == "same_person" and finding.other:
            return are_apart(store, people[finding.label], people[finding.other])
        return finding.kind != "too_small" and people[finding.label] in unmixed

    answered = [finding for finding in found.findings if is_answered(finding)]
    cleared = {row for row, face in enumerate(faces) if face in checked}
    cleared.update(*(one.rows.tolist() for one in answered if one.kind == "two_people"))
    audit = Audit(
        [flag for flag in found.flags if flag.row not in cleared],
        [finding for finding in found.findings if not is_answered(finding)],
        np.union1d(found.kept, np.array(list(cleared), int)),
    )
    return NamedAudit(audit, faces, labels, people)


def flags(store: Store) -> Flags:
    found = audit_people(store)
    assigned = set(store.column("SELECT face FROM assignments WHERE origin = 'user' AND picked"))
    ids, faces = found.people, found.faces
    return Flags(
        [
            FlaggedFace(
                faces[flag.row],
                ids[flag.label],
                ids.get(flag.suggested or ""),
                faces[flag.row] in assigned,
            )
            for flag in found.audit.flags
        ],
        [
            FlaggedPerson(finding.kind, ids[finding.label], ids.get(finding.other or ""))
            for finding in found.audit.findings
            if finding.kind != "too_small"
        ],
    )
