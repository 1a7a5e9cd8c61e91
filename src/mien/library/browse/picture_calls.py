"""The methods of `Library` that show one picture or face."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from mien.errors import MienError
from mien.library.browse.records import PictureCard
from mien.library.db.session import Calls
from mien.library.db.store import LIST, listed


class Showing(Calls):
    """Pictures and faces are given by id. An unknown one raises `NotFoundError`."""

    def picture(self, picture: int) -> PictureCard:
        """Give a picture's file, size and faces.

        Parameters
        ----------
        picture : int

        Returns
        -------
        PictureCard
        """
        from mien.library.browse.picture_cards import picture_card

        return picture_card(self._store, picture)

    def track_boxes(self, picture: int) -> dict[int, list[list[float]]]:
        """Give the way that each face takes through a video.

        Parameters
        ----------
        picture : int

        Returns
        -------
        dict
            For each face id, rows of `[time, x, y, w, h]`. It is empty for a photo, and for a
            video that was scanned into a library of format 1.
        """
        from mien.library.browse.picture_cards import track_boxes

        return track_boxes(self._store, picture)

    def preview(self, picture: int, *, side: int = 2048, time: float = 0) -> bytes:
        """Make an upright JPEG of a photo, or of a frame of a video.

        Parameters
        ----------
        picture : int
        side : int
            At most so many pixels each way, up to 8,192.
        time : float
            Seconds into a video.

        Returns
        -------
        bytes

        Raises
        ------
        UnreadableFileError
            If the file has gone, or cannot be decoded.
        """
        from mien.library.browse.previews import preview

        return preview(self._store, picture, side, time)

    def closeup(self, face: int, *, side: int = 640, boxed: bool = False) -> bytes:
        """Make a JPEG of a face and its surroundings, cut from the file: sharper than `portrait`.

        Parameters
        ----------
        face : int
        side : int
        boxed : bool
            Draw the face's box, to tell it from its neighbours.

        Returns
        -------
        bytes

        Raises
        ------
        NotFoundError
            If the file has changed or gone since the last scan.
        """
        from mien.library.browse.previews import closeup

        return closeup(self._store, face, side, boxed)

    def portrait(self, face: int) -> bytes:
        """Give the small JPEG of a face.

        Parameters
        ----------
        face : int

        Returns
        -------
        bytes
        """
        if stored := self._store.value("SELECT jpeg FROM portraits WHERE face = ?", face):
            return stored
        from mien.library.db.pictures.portraits import portrait_of

        return portrait_of(self._store, face)

    def portraits(self, faces: Iterable[int]) -> dict[int, bytes]:
        """Give the small JPEGs of many faces.

        Parameters
        ----------
        faces : list of int

        Returns
        -------
        dict
            By face id. Faces that cannot be shown are left out.
        """
        faces = list(faces)
        found = dict(
            self._store.rows(
                f"SELECT face, jpeg FROM portraits WHERE face IN {LIST}", listed(faces)
            )
        )
        for face in set(faces) - set(found):
            with suppress(MienError):
                found[face] = self.portrait(face)
        return found

    def photo_file(self, picture: int) -> Path:
        """Give the file of a photo, as `mark` takes it.

        Parameters
        ----------
        picture : int

        Returns
        -------
        Path

        Raises
        ------
        NotFoundError
            If it is no photo, or has changed or gone since the last scan.
        """
        from mien.library.browse.picture_cards import scanned_file

        return scanned_file(self.picture(picture), "photo")

    def video_file(self, picture: int) -> Path:
        """Give the file of a video.

        Parameters
        ----------
        picture : int

        Returns
        -------
        Path

        Raises
        ------
        NotFoundError
            If it is no video, or has changed or gone since the last scan.
        """
        from mien.library.browse.picture_cards import scanned_file

        return scanned_file(self.picture(picture), "video")
