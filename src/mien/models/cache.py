"""The cache of prepared and compiled networks. Each file ends in a checksum of the rest."""

import os
from collections.abc import Callable
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, TypeVar

import platformdirs
import xxhash

from mien.media.files.atomic import replacing

Result = TypeVar("Result")

OWN_NETWORK = "onnx"  # how the names of a user's networks begin

# The checksum is written as ONNX's `doc_string` field, so that a sealed graph is still a graph.
_SEAL_START, _SEAL_BYTES = b"\x32\x20", 34
_PIECE = 1 << 16


def cache_folder() -> Path:
    return Path(os.environ.get("MIEN_CACHE") or platformdirs.user_cache_dir("mien"))


def once_for_each_version(read: Callable[..., Result]) -> Callable[..., Result]:
    """Remember what a function made of a file, its first argument, until that file changes."""
    remembered = lru_cache(maxsize=16)(lambda path, _, *more: read(path, *more))

    @wraps(read)
    def call(path: Path, *more: Any) -> Result:
        status = path.stat()
        return remembered(path, (status.st_size, status.st_mtime_ns, status.st_ino), *more)

    return call


def store(path: Path, content: bytes) -> None:
    """Write a file into the cache. A user's network may have learnt faces, and so is private."""
    path.parent.mkdir(parents=True, exist_ok=True)
    is_own = path.name.startswith(OWN_NETWORK)
    with replacing(path, private=is_own) as temporary, temporary.open("wb") as file:
        file.write(content)
        file.write(_seal(xxhash.xxh3_128(content)))


def fetch(path: Path) -> bytes | None:
    """What was stored, or None if the file is missing or damaged."""
    try:
        with path.open("rb") as file:
            content = file.read(max(path.stat().st_size - _SEAL_BYTES, 0))
            return content if file.read() == _seal(xxhash.xxh3_128(content)) else None
    except OSError:
        return None


def is_sound(path: Path) -> bool:
    """Whether a file is there and undamaged."""
    return path.is_file() and _is_sound(path)


@once_for_each_version
def _is_sound(path: Path) -> bool:
    digest, length = xxhash.xxh3_128(), path.stat().st_size - _SEAL_BYTES
    with path.open("rb") as file:
        for start in range(0, length, _PIECE):  # quicker than reading it whole
            digest.update(file.read(min(_PIECE, length - start)))
        return file.read() == _seal(digest)


def _seal(digest: xxhash.xxh3_128) -> bytes:
    return _SEAL_START + digest.hexdigest().encode()
