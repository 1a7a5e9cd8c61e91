"""Write a file so that readers, and a crash, see either the old one or the whole new one."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield an empty file beside `path`, which takes its place when the block ends well.

    The temporary file is hidden and has the same suffix, for writers that choose a format by it.
    A link keeps pointing at the new content. An existing file keeps its permissions, unless the
    new one is to be `private` to its owner.
    """
    target = Path(os.path.realpath(path))
    temporary = _hidden_beside(target, path.suffix)
    try:
        temporary.touch(mode=0o600 if private or target.exists() else 0o666, exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if not private:
            with suppress(FileNotFoundError, PermissionError):  # a new file; a disk without modes
                shutil.copymode(target, temporary)
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def appearing(path: Path) -> Iterator[Path]:
    """Like `replacing`, for many copies: quicker, since it does not wait for the disk.

    The name that it yields is not yet a file. A link at `path` is replaced, not followed.
    """
    temporary = _hidden_beside(path, path.suffix)
    try:
        yield temporary
        temporary.replace(path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def _hidden_beside(path: Path, suffix: str) -> Path:
    return path.with_name(f".mien-{secrets.token_hex(8)}{suffix}")
