"""Whether two files that are named alike are one shot: RAW and JPEG, or a Live Photo's halves."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from mien.errors import UnreadableFileError
from mien.media.files.kinds import kind_of
from mien.media.photo.reader import open_photo

_LONGEST_LIVE_PHOTO = 4.0  # seconds
_SAME_EXPOSURE = 5  # seconds between the dates that a camera writes into the two files
_SAME_DAY = 26 * 3600  # a video's date may be in another time zone, and copying takes a while


def is_half_of(path: str | Path, twin: str | Path) -> bool:
    """Whether `twin` can stand for `path`. Only the headers are read.

    Ids decide where both files kept theirs, then their dates, and last their file times.

    Parameters
    ----------
    path : path
        A RAW file or a video, or the JPEG of a RAW file.
    twin : path
        The photo that is named like it.

    Returns
    -------
    bool
        False too if `twin` cannot be opened.
    """
    path, twin = Path(path), Path(twin)
    try:
        still = open_photo(twin)
        if kind_of(path.name) == "video":
            from mien.media.video.reader import open_video

            video = open_video(path)
            if still.live_id and video.live_photo_id:
                return still.live_id == video.live_photo_id
            if video.duration > _LONGEST_LIVE_PHOTO:
                return False
            taken, most = video.recorded and video.recorded.replace(tzinfo=None), _SAME_DAY
        else:
            taken, most = _date_of_photo(path), _SAME_EXPOSURE
        if taken and (other := _parsed(still.taken)):
            return abs((taken - other).total_seconds()) <= most
        return abs(path.stat().st_mtime - twin.stat().st_mtime) <= _SAME_DAY
    except (UnreadableFileError, OSError):
        return False


def _date_of_photo(path: Path) -> datetime | None:
    with suppress(UnreadableFileError):  # its JPEG serves all the better
        return _parsed(open_photo(path).taken)
    return None


def _parsed(taken: str | None) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(taken or "")
    return None
