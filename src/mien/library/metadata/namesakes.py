"""Keep people who share a name apart in sidecars, where a name is all that tells who is meant."""

from mien.library.db import naming
from mien.library.db.store import Store
from mien.library.metadata.listed_names import Listed


def marks_of(store: Store, name: str) -> dict[int, str]:
    """A mark for each person with this name. The time keeps it from another library's ids."""
    rows = store.rows("SELECT person, time FROM people WHERE key = ?", naming.name_key(name))
    return {person: f"{person}-{int(time)}" for person, time in rows}


def spelling_for(store: Store, one: Listed) -> str | None:
    """The key in `spellings` that says whom a name means; None if it may mean several people.

    A name with a mark from an export gets a key, and if need be a person, of its own.
    """
    marks = marks_of(store, one.name)
    if not (one.region and (mark := one.region.namesake)):
        return one.key if len(marks) < 2 else None
    key = f"{one.key}\n{mark[:40]}"  # no name has a line break
    if not store.value("SELECT 1 FROM spellings WHERE key = ?", key):
        person = next((person for person, own in marks.items() if own == mark), None)
        if person is None:
            naming.give_name(store, person := naming.new_person(store), one.name)
        store.run("INSERT INTO spellings (key, person) VALUES (?, ?)", key, person)
    return key
