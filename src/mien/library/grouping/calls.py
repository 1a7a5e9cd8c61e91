"""The methods of `Library` that ask what grouping left open."""

from collections.abc import Collection

from mien.library.db.session import Calls
from mien.library.grouping.records import Question


class Asking(Calls):
    def questions(
        self, limit: int | None = 50, *, about: Collection[int] | None = None
    ) -> list[Question]:
        """List the pairs of people who may be the same, the most useful question first.

        Pairs that were answered, that share a photo, or that both have a name are left out.

        Parameters
        ----------
        limit : int or None
            The most to list; None lists all.
        about : collection of int, optional
            Only the pairs that hold one of these people's ids.

        Returns
        -------
        list of Question

        Examples
        --------
        >>> for question in library.questions(limit=5):
        ...     print(question.person, question.other)
        """
        from mien.library.grouping.questions import questions

        return questions(self._store, limit, about)
