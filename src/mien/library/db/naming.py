"""People's names and ids."""

import difflib
import unicodedata
from collections.abc import Iterable

from mien.errors import MienError, NotFoundError
from mien.library.db.store import Store

LONGEST_NAME = 200
_LARGEST_ID = 2**63 - 1
_UNSEEN = ("Cc", "Cf", "Cs")
_JOINERS = "\u200c\u200d"  # invisible too, but part of the spelling in some scripts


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


def checked_name(name: str) -> str:
    if not isinstance(name, str):
        raise MienError(f"A name is a text; got {name!r}.")
    name = tidy_name(name)
    if not 0 < len(name) <= LONGEST_NAME:
        raise MienError(f"A name has 1 to {LONGEST_NAME} characters; got {len(name)}.")
    return name


def name_of(store: Store, person: int) -> str | None:
    return store.value("SELECT name FROM names WHERE person = ?", person)


def label_of(store: Store, person: int) -> str:
    return name_of(store, person) or f"person {person}"


def person_named(store: Store, name: str) -> int | None:
    return store.value("SELECT person FROM names WHERE key = ?", name_key(name))


def written_id(who: int | str) -> int | None:
    """The id in `7`, `"7"` or `"#7"`, or of a record."""
    text = str(getattr(who, "id", who)).strip().removeprefix("#")
    return min(int(text[:20]), _LARGEST_ID) if text.isdecimal() else None


def find_person(store: Store, who: int | str) -> int:
    """The id of the person with this name or id."""
    named = person_named(store, who) if isinstance(who, str) else None
    number = written_id(who)
    if number and not store.value(
        """SELECT 1 FROM faces WHERE person = ?1
        UNION ALL SELECT 1 FROM names WHERE person = ?1 LIMIT 1""",
        number,
    ):
        number = None
    if named and number and named != number:
        raise MienError(
            f"{who!r} is both a name and an id. Say '#{named}' for the person of that name, "
            f"or '#{number}' for the one with that id."
        )
    if person := named or number:
        return person
    advice = suggestion(store, str(who)) or "`mien people` lists everyone."
    raise NotFoundError(f"There is no person {str(who)!r}. {advice}")


def suggestion(store: Store, typed: str) -> str | None:
    """'Did you mean ...?', if a name is close."""
    if written_id(typed) is not None:
        return None
    names = dict(store.rows("SELECT key, name FROM names"))
    key = name_key(typed)
    close = [known for known in names if key and key in known][:3]
    close = close or difflib.get_close_matches(key, names, 3)
    return f"Did you mean {' or '.join(repr(names[k]) for k in close)}?" if close else None


def give_name(store: Store, person: int, name: str) -> None:
    store.run("REPLACE INTO names VALUES (?, ?, ?)", person, name, name_key(name))
    store.run("REPLACE INTO spellings VALUES (?, ?)", name_key(name), person)


def retire_name(store: Store, person: int) -> None:
    """Free the person's name for someone else, unless sidecars or folders know them by it."""
    store.run(
        """DELETE FROM spellings WHERE key = (SELECT key FROM names WHERE person = ?1)
        AND NOT EXISTS (SELECT 1 FROM tags WHERE key = spellings.key)
        AND NOT EXISTS (SELECT 1 FROM captions WHERE key = spellings.key)
        AND NOT EXISTS (SELECT 1 FROM vouches WHERE person = ?1 AND how = 'enroll')""",
        person,
    )
    store.run("DELETE FROM names WHERE person = ?", person)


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
    """The face's person, if nothing has been said of them, so that a name can take over the id."""
    return store.value(
        """SELECT person FROM faces WHERE id = ? AND person NOT IN (SELECT person FROM names)
        AND NOT EXISTS (SELECT 1 FROM vouches WHERE person = faces.person)""",
        face,
    )
