"""People's names and ids."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from mien.errors import MienError, NotFoundError
from mien.library.db.store import LIST, Store, listed
from mien.library.records import Person
from mien.wording import counted, listing

LONGEST_NAME = 200
_LARGEST_ID = 2**63 - 1
_UNSEEN = ("Cc", "Cf", "Cs")
_JOINERS = "\u200c\u200d"  # invisible too, but part of the spelling in some scripts
_ACCENTS = re.compile("[\u0300-\u036f]")  # not the marks that are letters in other scripts
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th", "’": "'"}
)
_RECORD_KINDS = {"person": "files", "face": "confirmed"}  # a field that only such records have


class Name(str):
    """A text that means exactly this name, even if it looks like an id."""


def tidy_name(name: str) -> str:
    """One spelling for what looks the same: composed accents, single spaces, no control codes."""
    words = unicodedata.normalize("NFC", name).split()
    kept = (c for c in " ".join(words) if c in _JOINERS or unicodedata.category(c) not in _UNSEEN)
    return "".join(kept).strip(f" {_JOINERS}")


def name_key(name: str) -> str:
    """What two names share if they differ only in case or Unicode form."""
    folded = unicodedata.normalize("NFKD", tidy_name(name)).casefold()
    turkish = folded.replace("ı", "i").replace("i\u0307", "i")  # its two kinds of I swap cases
    return unicodedata.normalize("NFKC", turkish)


def plain_key(key: str) -> str:
    """A name's key as it is typed on a keyboard without accents."""
    if key.isascii():
        return key
    return _ACCENTS.sub("", unicodedata.normalize("NFD", key)).translate(_PLAIN_LETTERS)


def checked_name(name: object) -> str:
    if not isinstance(name, str):
        raise MienError(f"A name is a text; got {name!r}.")
    name = tidy_name(name)
    if not 0 < len(name) <= LONGEST_NAME:
        raise MienError(f"A name has 1 to {LONGEST_NAME} characters; got {len(name)}.")
    return name


def name_of(store: Store, person: int) -> str | None:
    return store.value("SELECT name FROM people WHERE person = ?", person)


def label_of(store: Store, person: int | None) -> str:
    """A person in a message. Namesakes are told apart by their ids."""
    if person is None:
        return "no one"
    if not (name := name_of(store, person)):
        return f"person {person}"
    return name if len(people_named(store, name)) == 1 else f"{name} #{person}"


def people_named(store: Store, name: str) -> list[int]:
    return store.column("SELECT person FROM people WHERE key = ? ORDER BY person", name_key(name))


def person_named(store: Store, name: str, *, loosely: bool = False) -> int | None:
    """The one person with this name, if any; `loosely`, also with other accents."""
    found = people_named(store, name)
    if loosely and not found:
        plain = plain_key(name_key(name))
        everyone = store.rows("SELECT person, key FROM people ORDER BY person")
        found = [person for person, key in everyone if plain_key(key) == plain]
    if len(found) > 1:
        choices = listing([f"'#{person}' for {describe(store, person)}" for person in found])
        raise MienError(f"{name!r} may mean {len(found)} people. Say {choices}.")
    return found[0] if found else None


def describe(store: Store, person: int) -> str:
    """Such as `Ada (id 3, 12 faces)`."""
    faces = counted(store.value("SELECT faces FROM groups WHERE person = ?", person) or 0, "face")
    label = store.value("SELECT label FROM people WHERE person = ?", person)
    details = ", ".join(filter(None, [f"id {person}", label and f"listed as {label}", faces]))
    return f"{name_of(store, person) or 'unnamed'} ({details})"


def written_id(given: object, kind: str = "person") -> int | None:
    """The id in `7`, `"7"` or `"#7"`, or in a record of a person or face, as `kind` says."""
    if isinstance(given, Name):
        return None
    if hasattr(given, "id"):
        if not hasattr(given, _RECORD_KINDS[kind]):
            raise MienError(f"A {kind} is needed here, but a {type(given).__name__} was given.")
        given = given.id
    text = str(given).strip().removeprefix("#")
    return min(int(text[:20]), _LARGEST_ID) if text.isdecimal() else None


def find_person(store: Store, who: object, *, or_ignored: bool = False) -> int:
    """The id of the person with this name, id or record."""
    named = (
        person_named(store, who, loosely=not isinstance(who, Name))
        if isinstance(who, str)
        else None
    )
    number = written_id(who)
    if number and not store.value(
        """SELECT 1 FROM faces WHERE person = ?1 UNION ALL SELECT 1 FROM people WHERE person = ?1
        UNION ALL SELECT 1 FROM ignored WHERE former = ?1 AND ?2 LIMIT 1""",
        number, or_ignored,
    ):  # fmt: skip
        number = None
    if named and number and named != number:
        raise MienError(
            f"{who!r} is both a name and an id. Say '#{named}' for the person of that name, "
            f"or '#{number}' for the one with that id."
        )
    if person := named or number:
        return person
    typed = str(getattr(who, "id", who))
    raise NotFoundError(f"There is no person {typed!r}. {suggestion(store, typed) or ''}".strip())


def find_faces(store: Store, faces: Iterable[object]) -> list[int]:
    """The ids of faces that are given by id or record, each once. All must exist."""
    given = {written_id(face, "face") or 0: face for face in faces}
    if not given:
        raise MienError("Give at least one face.")
    found = set(store.column(f"SELECT id FROM faces WHERE id IN {LIST}", listed(given)))
    if unknown := [str(getattr(f, "id", f)) for number, f in given.items() if number not in found]:
        raise NotFoundError(f"There is no face {listing(unknown)}.")
    return list(given)


def suggestion(store: Store, typed: str) -> str | None:
    """'Did you mean ...?', if a name is close."""
    if written_id(typed) is not None:
        return None
    names = dict(store.rows("SELECT key, name FROM people"))
    key = name_key(typed)
    close = [known for known in names if key and key in known][:3]
    close = close or difflib.get_close_matches(key, names, 3)
    return f"Did you mean {' or '.join(repr(names[k]) for k in close)}?" if close else None


def give_name(store: Store, person: int, name: str, *, label: str | None = None) -> None:
    """From now on the name in metadata means this person, unless a namesake had it first."""
    key = name_key(name)
    store.run(
        """INSERT INTO people (person, name, key, label, time) VALUES (?1, ?2, ?3, ?4, ?5)
        ON CONFLICT DO UPDATE SET name = ?2, key = ?3, label = ifnull(?4, label)""",
        person, name, key, label, store.now,
    )  # fmt: skip
    store.run(
        """REPLACE INTO spellings (key, person) SELECT ?1, ?2 WHERE NOT EXISTS (
            SELECT 1 FROM spellings JOIN people USING (key, person) WHERE key = ?1)""",
        key, person,
    )  # fmt: skip


def release_spelling(store: Store, person: int) -> None:
    """Before a person's name goes: free it, unless metadata or folders know them by it."""
    key = store.value("SELECT key FROM people WHERE person = ?", person)
    store.run(
        """DELETE FROM spellings WHERE key = ?1 AND person = ?2
        AND NOT EXISTS (SELECT 1 FROM tags WHERE key = ?1)
        AND NOT EXISTS (SELECT 1 FROM captions WHERE key = ?1)
        AND NOT EXISTS (SELECT 1 FROM assignments WHERE person = ?2 AND origin = 'enrolment')""",
        key, person,
    )  # fmt: skip
    store.run(
        """INSERT OR IGNORE INTO spellings (key, person)
        SELECT key, person FROM people WHERE key = ? AND person != ? ORDER BY person""",
        key, person,
    )  # fmt: skip


def next_person(store: Store) -> int:
    return store.setting("next_person") or 1


def use_ids(store: Store, ids: Iterable[int]) -> None:
    """Note that these ids are given out. None is ever given twice, not even after an undo."""
    store.set("next_person", max(next_person(store), max(ids, default=0) + 1))


def new_person(store: Store) -> int:
    person = next_person(store)
    use_ids(store, [person])
    return person


def free_group_of(store: Store, face: int | None) -> int | None:
    """The face's person, if nothing has been said of them, so that a name can take their id."""
    return store.value(
        """SELECT person FROM faces WHERE id = ? AND person NOT IN (SELECT person FROM people)
        AND NOT EXISTS (SELECT 1 FROM anchors WHERE person = faces.person)""",
        face,
    )


def people(store: Store, condition: str = "1", *parameters: object) -> list[Person]:
    """Those who meet an SQL condition, the one with the most faces first."""
    rows = store.rows(
        f"""SELECT person, name, faces, files, label FROM groups LEFT JOIN people USING (person)
        WHERE {condition} ORDER BY faces DESC, person""",
        *parameters,
    )
    return [Person(*row[:4], label=row[4]) for row in rows]
