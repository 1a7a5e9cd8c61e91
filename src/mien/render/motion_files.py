"""The files on either side of `find_motion` and `stabilize`."""

import logging
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mien.errors import MienError, UnreadableFileError
from mien.media.video.frames import Frame
from mien.media.video.reader import Video

_log = logging.getLogger(__name__)

_MASK_NAME = re.compile(r"[0-9]{5,}\.png")


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Add the input's name to the reason why it cannot be read."""
    try:
        yield
    except UnreadableFileError as error:
        raise UnreadableFileError(f"Cannot read {path}: {error}.") from None


def first_pass(video: Video) -> Iterator[Frame]:
    """Every frame; then a warning if the file was damaged."""
    frames = video.frames(threads=0)
    yield from frames
    if frames.warning:
        _log.warning("%s is %s.", video.path, frames.warning)


def mask_name(number: int) -> str:
    return f"{number:05}.png"


def replaced_by(out: Path) -> set[Path]:
    """The files that writing to `out` would replace or delete: itself, or a folder's masks."""
    if not out.is_dir():
        return {out}
    return {file for file in out.iterdir() if _MASK_NAME.fullmatch(file.name)}


@contextmanager
def writing_masks(out: Path, inputs: Iterable[Path], force: bool) -> Iterator[Path]:
    """Yield a hidden folder whose files replace the masks in `out` when the block ends well.

    Other files in `out` stay.
    """
    try:
        old = _old_masks(out, inputs, force)
        temporary = (out if out.exists() else out.parent) / f".mien-{secrets.token_hex(8)}"
        temporary.mkdir()
        try:
            yield temporary
            if temporary.parent != out:
                temporary.rename(out)
                return
            new = {file.replace(out / file.name) for file in list(temporary.iterdir())}
            for file in old - new:
                file.unlink()
        finally:
            shutil.rmtree(temporary, ignore_errors=True)
    except OSError as error:
        raise MienError(f"Cannot write {out}: {error.strerror or error}.") from error


def _old_masks(out: Path, inputs: Iterable[Path], force: bool) -> set[Path]:
    if not out.exists():
        if not out.parent.is_dir():
            raise MienError(f"Cannot write {out}: there is no folder {out.parent}.")
        return set()
    if not out.is_dir():
        raise MienError(f"Cannot write masks into {out}: it is a file, not a folder.")
    folders = {place.parent for file in inputs for place in (file, file.resolve())}
    if any(out.samefile(folder) for folder in folders):
        raise MienError(
            f"{out} holds the input, which mien never overwrites. Choose another folder."
        )
    old = replaced_by(out)
    if old and not force:
        raise MienError(
            f"{out} already holds {min(old).name}. Choose another folder, "
            "or replace its numbered PNG files with `force`."
        )
    return old
