"""Hide the faces in many files, on every core."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from mien.api import StrPath, describe
from mien.errors import MienError, UnreadableFileError
from mien.media.photo.reader import PhotoSource, as_photo
from mien.models.catalogue import ModelChoice, choose_model
from mien.parallel.failures import Failed, attempt
from mien.parallel.workers import Workers
from mien.progress import Progress, silent
from mien.render.blur import photos
from mien.render.blur.records import Blurred, BlurReport, Style
from mien.render.blur.selection import Selection
from mien.render.blur.sheet import Visible, check_sheet, write_sheet
from mien.render.blur.targets import Target, absolute, check_outputs, plan_targets

_WORTH_A_POOL = 4  # photos; starting the workers takes about as long as searching these
_BATCH = 64  # photos that are searched before their copies are written


def blur(
    files: PhotoSource | Iterable[StrPath],
    out: StrPath,
    *,
    style: Style = "blur",
    sheet: StrPath | None = None,
    force: bool = False,
    model: StrPath | None = None,
    models: StrPath | None = None,
    progress: Progress = silent,
) -> BlurReport:
    """Write copies of photos and videos with every face hidden, and with no metadata.

    `Library.blur` can leave some people visible, or hide only some.

    Parameters
    ----------
    files : path or list of paths
        Photos, videos and folders. One photo may also be bytes, an open file or an image.
    out : path
        For one file, its copy, whose suffix sets the format. Else a folder for the copies.
    style : {"blur", "mosaic", "box"}, default "blur"
    sheet : path, optional
        An `.html` page or a picture, which gets every face that was left visible.
    force : bool, default False
        Replace existing copies. An input is never replaced.
    model, models : optional
        As for `detect`.
    progress : callable, optional

    Returns
    -------
    BlurReport
        A list with a `Blurred` for each file, also for those that got no copy.

    Raises
    ------
    UnreadableFileError
        If a single file was given, and cannot be read.
    MienError
        If a copy would replace a file. Nothing has been written then.

    Examples
    --------
    >>> [(copy.out.name, copy.hidden) for copy in blur("party.jpg", "public.jpg")]
    [('public.jpg', 2)]
    """
    job = Job(choose_model(model, models), style, progress, guard=lambda _: None)
    return BlurReport(job.run(files, out, sheet, force))


@dataclass
class Job:
    choice: ModelChoice
    style: Style
    progress: Progress
    guard: Callable[[Path], None]  # raises for a file that not even `force` may replace
    selection: Selection | None = None
    _visible: list[Visible] | None = field(default=None, init=False)  # kept only for a sheet

    def run(self, files: Any, out: StrPath, sheet: StrPath | None, force: bool) -> list[Blurred]:
        self._check_settings()
        is_one = isinstance(files, str | os.PathLike | bytes | bytearray | memoryview)
        is_one |= (
            hasattr(files, "read") or hasattr(files, "shape") or not isinstance(files, Iterable)
        )
        given = [files] if is_one else list(files)
        targets, unread = plan_targets(given, absolute(out))
        page = None if sheet is None else absolute(sheet)
        if page:
            check_sheet(page)
            self._visible = []
        check_outputs(targets, page, force, self.guard)
        stills = [target for target in targets if not target.is_video]
        videos = [target for target in targets if target.is_video]
        with Workers.local() as pool:
            pool.provide(self.choice)
            done = dict([*self._photos(stills, pool), *self._videos(videos, pool)])
        rows = [done[target.out] for target in targets]
        if len(rows) == 1 and rows[0].out is None and targets[0].out == absolute(out):
            raise UnreadableFileError(f"Cannot read {describe(given[0])}: {rows[0].problem}")
        if page and (page.parent.is_dir() or any(row.out for row in rows)):
            write_sheet(page, self._visible or [])
        return rows + unread

    def _check_settings(self) -> None:
        if self.style not in get_args(Style):
            raise MienError(f"The style is blur, mosaic or box; got {self.style!r}.")
        if self.choice.detector is None:
            raise MienError(
                "The classic model finds only faces that look at the camera, and would leave the "
                "others visible. Hiding faces needs the sface model."
            )

    def _photos(self, targets: Sequence[Target], pool: Workers) -> Iterator[tuple[Path, Blurred]]:
        workers = pool if len(targets) > _WORTH_A_POOL else self._inline()
        describe_photo = self.selection.describe_photo if self.selection else None
        search = partial(photos.search_photo, self.choice, describe_photo)
        for start in range(0, len(targets), _BATCH):
            batch = targets[start : start + _BATCH]
            plans = []
            searched = workers.map(search, [_readable_twice(target.source) for target in batch])
            for number, (target, (source, found)) in enumerate(zip(batch, searched, strict=True)):
                self.progress("Searching photos", start + number + 1, len(targets))
                if isinstance(found, Failed):
                    yield target.out, Blurred(target.path, None, 0, 0, found.reason)
                else:
                    target.out.parent.mkdir(parents=True, exist_ok=True)
                    plans.append(
                        photos.plan_photo(source, target.out, self.style, found, self.selection)
                    )
            for plan, visible in workers.map(photos.write_copy, plans):
                path = Target(plan.source, plan.out).path
                row = Blurred(path, plan.out, plan.hidden, len(plan.visible), photos.left_out(path))
                yield plan.out, self._finished(row, visible)

    def _videos(self, targets: Sequence[Target], pool: Workers) -> Iterator[tuple[Path, Blurred]]:
        for target in targets:
            row = Blurred(target.path, target.out, 0, 0)
            written = attempt(self._video, row, pool)
            yield (
                target.out,
                self._finished(row, written) if isinstance(written, Failed) else written,
            )

    def _video(self, row: Blurred, pool: Workers) -> Blurred:
        from mien.render.blur import videos

        assert row.path and row.out
        plan = videos.search_video(row.path, self.choice, self.selection, pool, self.progress)
        row.out.parent.mkdir(parents=True, exist_ok=True)
        visible, warning = videos.write_copy(plan, row.out, self.style, self.progress)
        return self._finished(
            replace(row, hidden=plan.hidden, shown=len(visible), problem=warning), visible
        )

    def _finished(self, row: Blurred, visible: list[Visible] | Failed) -> Blurred:
        if isinstance(visible, Failed):
            return Blurred(row.path, None, 0, 0, visible.reason)
        if self._visible is not None:
            self._visible += visible
        return row

    def _inline(self) -> Workers:
        workers = Workers.inline()
        workers.provide(self.choice)
        return workers


def _readable_twice(source: PhotoSource) -> PhotoSource:
    """An upload may not be able to seek back."""
    return as_photo(source) if hasattr(source, "read") else source
