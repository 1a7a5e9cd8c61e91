"""The methods of `Library` that say who is who."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import Any

from mien import hints
from mien.errors import MienError
from mien.library.arguments import FaceId, FaceIds, Who, flat
from mien.library.db.session import Calls, StrPath, absolute
from mien.library.records import Person


class Correcting(Calls):
    """Each correction is one step: all of it happens or none, and `undo` takes it back.

    A person is given by name, id, `Person` record or photo, and a face by id or `FaceRecord`. Each
    method raises `NotFoundError` for one that does not exist, and `MienError` for an ambiguous name
    or a record of the wrong kind. Afterwards `last_step` says what really changed.
    """

    @abstractmethod
    def _person(self, who: Any) -> Any:
        """The id of the person in a photo; anything else as it is."""

    def _people(self, whom: Iterable[Any]) -> list[Any]:
        return [self._person(who) for who in flat(whom)]

    def name(
        self, person: Who, name: str | None = None, *, clear: bool = False, another: bool = False
    ) -> int:
        """Name or rename a person, and confirm the faces that plainly show them.

        Parameters
        ----------
        person : int, str or Person
        name : str, optional
            Up to 200 characters. If someone has this name already, the two are joined.
        clear : bool
            Take the name off instead. The faces stay together.
        another : bool
            Give the name to a second person, and join no one.

        Returns
        -------
        int
            The person's id; after a join, that of the one who had the name.

        Raises
        ------
        MienError
            If the name is empty or too long, or fits several people and `another` is not set.

        Examples
        --------
        >>> library.name(1, "Ada Lovelace")
        1
        >>> library.last_step.description
        'name Ada Lovelace (person 1, 3 faces)'
        """
        from mien.library.corrections import person_corrections

        if not clear:
            return person_corrections.name(self._store, self._person(person), name, another=another)
        if name is not None or another:
            raise MienError("Either give a name or clear it, but not both.")
        return person_corrections.clear_name(self._store, self._person(person))

    def merge(self, *people: Who | Iterable[Who]) -> int:
        """Join groups that are one person. A face that was rejected from the other stays out.

        Parameters
        ----------
        *people : int, str or Person, or lists of them

        Returns
        -------
        int
            The id that they now share: the named person's, else the first.

        Raises
        ------
        MienError
            If there are fewer than two, or they have different names.
        """
        from mien.library.corrections import person_corrections

        return person_corrections.merge(self._store, self._people(people))

    def apart(self, person: Who, other: Who) -> None:
        """Say that two people differ, so that they are never joined or asked about.

        Parameters
        ----------
        person, other : int, str or Person

        Raises
        ------
        MienError
            If the two are one person.
        """
        from mien.library.corrections import person_corrections

        person_corrections.keep_apart(self._store, *self._people([person, other]))

    def keep_together(self, person: Who) -> None:
        """Say that a person whose faces seem to be two people is one.

        Parameters
        ----------
        person : int, str or Person
        """
        from mien.library.corrections import person_corrections

        person_corrections.keep_together(self._store, self._person(person))

    def answer(self, person: Who, other: Who, *, same: bool) -> None:
        """Answer one of `questions`.

        Parameters
        ----------
        person, other : int, str or Person
        same : bool
            True does what `merge` does, and False what `apart` does; their errors apply.
        """
        if same:
            self.merge(person, other)
        else:
            self.apart(person, other)

    def split(self, person: Who, into: int | None = None) -> list[Person]:
        """Separate a group that mixes people, for good.

        Parameters
        ----------
        person : int, str or Person
        into : int, optional
            How many people it holds, from 2 to 100. By default mien judges that.

        Returns
        -------
        list of Person
            The parts. The first keeps the id and the name: it is the part that had the name first.

        Raises
        ------
        MienError
            If there are too few faces, or they seem one person and `into` is not given.
        """
        from mien.library.corrections.split import split

        return split(self._store, self._person(person), into)

    def assign(self, faces: FaceIds, to: Who, *, only: bool = False) -> int:
        """Confirm faces as a person. Their look-alikes in the groups that they leave follow.

        Parameters
        ----------
        faces : int or FaceRecord, or a list of them
        to : int, str or Person
            A name that no one has makes a new person.
        only : bool
            Move just these faces. The rest of an unnamed group is then kept apart from `to`.

        Returns
        -------
        int
            The person's id.

        Examples
        --------
        >>> person = library.assign(1, "Ada", only=True)
        >>> library.last_step.faces
        1
        """
        from mien.library.corrections import face_corrections

        return face_corrections.assign(self._store, flat([faces]), self._person(to), only=only)

    def reject(self, *faces: FaceIds, shown_as: Who | None = None) -> None:
        """Say that faces are not the people whom they are shown as. They never return to them.

        Parameters
        ----------
        *faces : int or FaceRecord, or lists of them
        shown_as : int, str or Person, optional
            Whom you saw them shown as.

        Raises
        ------
        StaleError
            If a face is no longer shown as `shown_as`.
        MienError
            If a face belongs to no one.
        """
        from mien.library.corrections import face_corrections

        face_corrections.reject(self._store, flat(faces), self._person(shown_as))

    def ignore(
        self, *faces: FaceIds, person: Who | Iterable[Who] | None = None, clear: bool = False
    ) -> None:
        """Hide faces that are of no interest, such as a poster or a passer-by.

        Parameters
        ----------
        *faces : int or FaceRecord, or lists of them
        person : int, str or Person, or a list of them, optional
            In place of `faces`: all that these people have now.
        clear : bool
            Bring them back, with no name. Faces that were in one group return as one.

        Raises
        ------
        MienError
            If both faces and a person are given, or `clear` is set for what is not ignored.
        """
        from mien.library.corrections import face_corrections, person_corrections

        given = flat(faces)
        if person is None and clear:
            face_corrections.bring_faces_back(self._store, given)
        elif person is None:
            face_corrections.ignore(self._store, given)
        elif given:
            raise MienError("Give either faces or a person, but not both.")
        elif clear:
            person_corrections.bring_people_back(self._store, self._people([person]))
        else:
            person_corrections.ignore_people(self._store, self._people([person]))

    def mark(self, file: StrPath, box: "hints.Box", person: Who, *, only: bool = False) -> int:
        """Tag a face that the scan missed. A box round a known face assigns that one.

        Parameters
        ----------
        file : path
            A photo in the library.
        box : (x, y, w, h)
            In the upright photo's pixels.
        person : int, str or Person
            A name that no one has makes a new person.
        only : bool
            As for `assign`.

        Returns
        -------
        int
            The face's id.

        Raises
        ------
        MienError
            If the box covers under 4 pixels of the photo either way.
        """
        from mien.library.corrections.marking import mark_face

        return mark_face(self._session, absolute(file), box, self._person(person), only=only)

    def choose_cover(self, face: FaceId) -> None:
        """Have a face stand for its person, in lists and as their exported portrait.

        Parameters
        ----------
        face : int or FaceRecord

        Raises
        ------
        MienError
            If the face belongs to no one.
        """
        from mien.library.corrections import face_corrections

        face_corrections.choose_cover(self._store, face)
