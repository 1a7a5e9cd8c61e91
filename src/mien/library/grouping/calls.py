"""The methods of `Library` that ask what grouping left open."""

from mien.library.db.session import Calls
from mien.library.records import (
    Question,
)


class Asking(Calls):
    def questions(self, limit: int | None = 50) -> list[Question]:
        """Pairs of people who may be the same, the most useful question first."""
        from mien.library.grouping.questions import questions

        return questions(self._store, limit)
