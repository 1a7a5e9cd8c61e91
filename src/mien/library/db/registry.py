"""What undo, `forget` and a new copy of a shot must do with each table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    name: str
    undoable: bool = False  # a step's changes to it go into the undo log
    statement: bool = False  # a row says something of its `face`, which is kept for its sake
    people: tuple[str, ...] = ()  # columns that hold a person's id
    name_key: str | None = None  # the column that holds a name's key
    path: str | None = None  # the column that holds a path, which may spell out a name


TABLES = (
    Table("settings", undoable=True),
    Table("steps"),
    Table("changes"),
    Table("people", undoable=True, people=("person",)),
    Table("spellings", undoable=True, people=("person",)),
    Table("assignments", undoable=True, statement=True, people=("person",)),
    Table("anchors", undoable=True, statement=True, people=("person",)),
    Table("rejections", undoable=True, statement=True, people=("person",)),
    Table("apart", undoable=True, people=("person", "other")),
    Table("ignored", undoable=True, statement=True, people=("former",)),
    Table("drawn", undoable=True, statement=True),
    Table("covers", undoable=True, statement=True),
    Table("folders", undoable=True, path="path"),
    Table("dropped", undoable=True, path="path"),
    Table("skipped", path="path"),
    Table("pictures"),
    Table("versions"),
    Table("same_faces"),
    Table("track_paths"),
    Table("files", path="path"),
    Table("faces"),
    Table("embeddings"),
    Table("portraits"),
    Table("forgotten"),
    Table("tags", statement=True, name_key="key"),
    Table("captions", name_key="key"),
    Table("echoes", name_key="key"),
    Table("metadata_records"),
    Table("mentions"),
    Table("removed_regions"),
    Table("outside_corrections", people=("person",)),
    Table("enrolments", undoable=True, people=("withdrawn_from",), name_key="key"),
    Table("deliveries", people=("person",), path="path"),
    Table("clusters"),
    Table("candidate_pairs"),
    Table("groups"),
    Table("recount"),
)
STATEMENT_TABLES = tuple(table.name for table in TABLES if table.statement)
