"""The read-only calls of `Library` for showing it a page at a time, as `mien review` does."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from mien.errors import MienError
from mien.library.browse import people_pages
from mien.library.browse.records import (
    FaceCard,
    Hit,
    Overview,
    Page,
    PersonCard,
    PictureCard,
)
from mien.library.db.naming import find_person
from mien.library.db.session import Calls
from mien.library.db.store import LIST, listed

if TYPE_CHECKING:
    from mien.media.photo.reader import PhotoSource

PAGE = 100


class Browsing(Calls):
    """A picture is a photo or a video; its copies share one id."""

    def overview(self) -> Overview:
        """The totals, what `undo` would take back, and how far a running scan is."""
        from mien.library.browse.overview import overview

        return overview(self._session)

    def people_page(
        self, search: str = "", *, named: bool | None = None, offset: int = 0, limit: int = PAGE
    ) -> Page[PersonCard]:
        """The unnamed first, and the largest first; with `search`, the best match first."""
        return people_pages.people_page(self._store, search, named, offset, limit)

    def person(self, person: int | str) -> PersonCard:
        """One person, by name or id."""
        return people_pages.person_card(self._store, person)

    def doubtful_faces(
        self, person: int | str, *, offset: int = 0, limit: int = PAGE
    ) -> Page[FaceCard]:
        """A person's faces: the least like them first, and the confirmed ones last."""
        from mien.library.browse.face_pages import doubtful_first

        return doubtful_first(self._store, person, offset, limit)

    def clearest_faces(
        self, person: int | str, *, offset: int = 0, limit: int = PAGE
    ) -> Page[FaceCard]:
        """A person's faces, those of the best quality first."""
        from mien.library.browse.face_pages import clearest_first

        found = find_person(self._store, person)
        return clearest_first(self._store, offset, limit, "person = ?", found)

    def single_faces(self, *, offset: int = 0, limit: int = PAGE) -> Page[FaceCard]:
        """Faces that have no name and were grouped with no other, the clearest first."""
        from mien.library.browse.face_pages import SINGLE, clearest_first

        return clearest_first(self._store, offset, limit, SINGLE)

    def ignored_faces(self, *, offset: int = 0, limit: int = PAGE) -> Page[FaceCard]:
        """Faces that were said to be of no interest. `assign` brings one back."""
        from mien.library.browse.face_pages import IGNORED, clearest_first

        return clearest_first(self._store, offset, limit, IGNORED)

    def pictures_of(self, *groups: Sequence[int], offset: int = 0, limit: int = PAGE) -> Page[Hit]:
        """Pictures that show someone of every group of person ids, the newest first."""
        from mien.library.browse.hit_pages import hits_page

        return hits_page(self._store, groups, offset, limit)

    def people_like(self, photo: "PhotoSource") -> list[int]:
        """The person whom a photo's main face shows, and any unnamed groups that show them too."""
        from mien.library.recognise.photo_search import people_like

        return list(dict.fromkeys(people_like(self._session, photo)))

    def picture(self, picture: int) -> PictureCard:
        """A picture's file, size and faces."""
        from mien.library.browse.face_pages import picture_card

        return picture_card(self._store, picture)

    def preview(self, picture: int, *, side: int = 2048, time: float = 0) -> bytes:
        """An upright JPEG of a photo, or of a video at `time`, at most `side` pixels each way."""
        from mien.library.browse.previews import preview

        return preview(self._store, picture, side, time)

    def closeup(self, face: int, *, side: int = 640) -> bytes:
        """A JPEG of a face and its surroundings, cut from the file: sharper than `portrait`."""
        from mien.library.browse.previews import closeup

        return closeup(self._store, face, side)

    def portraits(self, faces: Iterable[int]) -> dict[int, bytes]:
        """Small JPEGs by face id. Faces that cannot be shown are left out."""
        faces = list(faces)
        found = dict(
            self._store.rows(
                f"SELECT face, jpeg FROM portraits WHERE face IN {LIST}", listed(faces)
            )
        )
        for face in set(faces) - set(found):
            from mien.library.db.portraits import portrait_of

            with suppress(MienError):
                found[face] = portrait_of(self._store, face)
        return found

    def video_file(self, picture: int) -> Path:
        """The file of an indexed video, if it is still the one that was scanned."""
        from mien.library.browse.previews import video_file

        return video_file(self._store, picture)

    def portrait(self, face: int) -> bytes:
        """A small JPEG of a face."""
        if stored := self._store.value("SELECT jpeg FROM portraits WHERE face = ?", face):
            return stored
        from mien.library.db.portraits import portrait_of

        return portrait_of(self._store, face)
