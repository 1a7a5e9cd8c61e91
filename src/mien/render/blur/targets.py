"""Work out where each copy goes, and refuse any place that would lose something."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from mien.errors import MienError, NotFoundError, UnreadableFileError
from mien.media.clean_copies import PHOTO_FORMATS, photo_format
from mien.media.files.kinds import kind_of
from mien.media.files.outputs import check_output
from mien.media.files.portable_names import Names
from mien.media.files.walk import Walker, identity_of
from mien.media.photo.reader import PhotoSource
from mien.render.blur.records import Blurred

Stamp: TypeAlias = tuple[int, int] | None


@dataclass(frozen=True)
class Target:
    source: PhotoSource
    out: Path

    @property
    def path(self) -> Path | None:
        return self.source if isinstance(self.source, Path) else None

    @property
    def is_video(self) -> bool:
        return self.path is not None and kind_of(self.path.name) == "video"


def plan_targets(given: Sequence[Any], out: Path) -> tuple[list[Target], list[Blurred]]:
    """The copies to make, and the files in the given folders that cannot even be tried."""
    sources = [absolute(one) if isinstance(one, str | os.PathLike) else one for one in given]
    if missing := [one for one in sources if isinstance(one, Path) and not one.exists()]:
        raise NotFoundError(f"{missing[0]} does not exist.")
    folders = [one for one in sources if isinstance(one, Path) and one.is_dir()]
    if len(sources) == 1 and not folders and out.suffix and not out.is_dir():
        return [_checked_format(Target(sources[0], out))], []
    if out.is_file() or (kind_of(out.name) and not out.is_dir()):
        raise MienError(f"Cannot write {out}: the copies of several files go into a folder.")
    if not all(isinstance(one, Path) for one in sources):
        raise MienError("A photo that is no file has no name for its copy; give `out` one.")
    if any(out.exists() and out.samefile(folder) for folder in folders):
        raise MienError(f"{out} is the input, which mien never overwrites. Choose another folder.")
    places: dict[Path, Path] = {}
    unread: list[Blurred] = []
    for source in sources:
        if source in folders:
            base = source if len(sources) == 1 else source.parent
            places |= {path: path.relative_to(base) for path in _Files(source, out, unread).paths()}
        else:
            places.setdefault(source, Path(source.name))
    return _named(places, out), unread


def check_outputs(
    targets: Sequence[Target], sheet: Path | None, force: bool, guard: Callable[[Path], None]
) -> None:
    """Check every output against every input, through links, before anything is written."""
    inputs = {identity_of(one.path): one.path for one in targets if one.path and one.path.exists()}
    if sheet is not None:
        if os.path.realpath(sheet) in {os.path.realpath(target.out) for target in targets}:
            raise MienError(f"{sheet} is the name of a copy. Choose another for the sheet.")
        if not any(sheet.parent in target.out.parents for target in targets):
            check_output(None, sheet, force=True)
    for out in filter(None, [*(target.out for target in targets), sheet]):
        if out.exists():
            check_output(inputs.get(identity_of(out)), out, force)
            guard(out)


def stamp_of(source: PhotoSource) -> Stamp:
    """Take it before searching a file, for `check_unchanged`."""
    if not isinstance(source, Path):
        return None
    status = source.stat()
    return status.st_size, status.st_mtime_ns


def check_unchanged(source: PhotoSource, stamp: Stamp) -> None:
    """The covers of a file that was edited after its search would lie in the wrong places."""
    if stamp_of(source) != stamp:
        raise UnreadableFileError("it changed while it was being read")


def absolute(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100


class _Files(Walker):
    """The photos and videos under a folder, but for the copies of an earlier run."""

    def __init__(self, root: Path, out: Path, unread: list[Blurred]) -> None:
        super().__init__(root, None, self._note)
        self._out, self._unread = identity_of(out) if out.is_dir() else None, unread

    def paths(self) -> Iterator[Path]:
        return (Path(entry.path) for entry in self)

    def enters(self, folder: str, identity: object) -> bool:
        return identity != self._out

    def found_unsupported(self, path: str) -> None:
        self._note(path, "mien cannot read this type of file")

    def _note(self, path: str, reason: str) -> None:
        self._unread.append(Blurred(Path(path), None, 0, 0, reason))


def _named(places: dict[Path, Path], out: Path) -> list[Target]:
    """A file whose format can be written keeps its name; others take what is left."""
    names: dict[Path, Names] = defaultdict(Names)
    suffixes = {path: _written_suffix(path) for path in places}
    outs = {}
    for path in sorted(places, key=lambda path: suffixes[path] != path.suffix):
        folder = out / places[path].parent
        outs[path] = folder / names[folder].claim(path.stem, suffixes[path])
    return [Target(path, outs[path]) for path in places]


def _written_suffix(path: Path) -> str:
    if kind_of(path.name) != "video":
        return path.suffix if path.suffix.lower() in PHOTO_FORMATS else ".jpg"
    from mien.media.video.writer import WRITABLE_SUFFIXES

    return path.suffix if path.suffix.lower() in WRITABLE_SUFFIXES else ".mp4"


def _checked_format(target: Target) -> Target:
    if target.is_video:
        from mien.media.video.writer import check_video_output

        check_video_output(Path(str(target.source)), target.out, force=True)
    else:
        photo_format(target.out)
        check_output(target.path, target.out, force=True)
    return target
