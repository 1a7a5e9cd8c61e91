"""The audit of a library, by the ids of faces and people."""

from mien.library.curate.audit import audit_named
from mien.library.curate.records import SuspectFace, SuspectPerson, Suspects
from mien.library.db.store import Store


def suspects(store: Store) -> Suspects:
    result, sources = audit_named(store, "1")
    ids = dict(store.rows("SELECT name, person FROM people"))
    assigned = set(store.column("SELECT face FROM assignments WHERE origin = 'user' AND picked"))
    faces = [
        SuspectFace(face, ids[flag.label], ids.get(flag.suggested), face in assigned)
        for flag in result.flags
        if (face := sources[flag.row].face) and flag.label in ids  # it may just have been renamed
    ]
    people = [
        SuspectPerson(finding.kind, ids[finding.label], ids.get(finding.other))
        for finding in result.findings
        if finding.kind != "too_small" and finding.label in ids
    ]
    return Suspects(faces, people)
