"""The methods of `Library` that list and find."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from mien.library.arguments import Who, flat
from mien.library.db.naming import describe, find_person, people
from mien.library.db.session import Calls, StrPath, absolute
from mien.library.records import (
    FaceRecord,
    Found,
    Person,
)
from mien.library.search import listing

if TYPE_CHECKING:
    from mien.library.search.finding import Date
    from mien.media.photo.reader import PhotoSource


class Searching(Calls):
    def people(self) -> list[Person]:
        """Everyone, the one with the most faces first."""
        return people(self._store)

    def describe(self, person: Who) -> str:
        """A person in words, such as `Ada (id 3, 12 faces)`."""
        return describe(self._store, find_person(self._store, person))

    def faces(
        self, *files: StrPath | Iterable[StrPath], person: Who | None = None
    ) -> list[FaceRecord]:
        """The faces in these files or folders (by default all), or only those of one person."""
        return listing.faces(self._store, [absolute(file) for file in flat(files)], person)

    def find(
        self, *who: "Who | PhotoSource", since: "Date | None" = None, until: "Date | None" = None
    ) -> list[Found]:
        """The files that show all of these people, each given by name, by id or by a photo."""
        from mien.library.search.finding import find

        return find(self._session, flat(who), since, until)
