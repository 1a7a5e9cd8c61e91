"""Name the people in new videos."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from mien.library.recognise.gallery import KnownPeople
from mien.library.records import Identified
from mien.library.scan.videos import search_videos
from mien.media.images import whole_pixels
from mien.media.video.reader import open_video
from mien.media.video.writer import check_video_output
from mien.models.catalogue import ModelChoice
from mien.parallel.failures import Failed, attempt
from mien.parallel.workers import Workers
from mien.progress import Progress
from mien.render.drawing import draw_video
from mien.tracking.tracks import Part, plan_parts

logger = logging.getLogger(__name__)


def identify_videos(
    choice: ModelChoice,
    known: KnownPeople,
    paths: Sequence[Path],
    out: Path | None,
    force: bool,
    progress: Progress,
) -> Iterator[tuple[Path, list[Identified] | str]]:
    """Each video with one row for each appearance, or with the reason why it cannot be read."""
    if out is not None:
        check_video_output(paths[0], out, force)
    plans = [attempt(partial(_plan, path)) for path in paths]
    with Workers.local() as workers:
        readable = [plan for plan in plans if not isinstance(plan, Failed)]
        results = search_videos(readable, choice, workers, progress)
        for path, plan in zip(paths, plans, strict=True):
            result = plan if isinstance(plan, Failed) else next(results)
            if isinstance(result, Failed):
                yield path, result.reason
                continue
            if result.warning:
                logger.warning("%s: %s", path, result.warning)
            tracks = result.tracks
            names = known.name_in_video(
                [t.face for t in tracks], [(t.start, t.end) for t in tracks]
            )
            rows = [
                Identified(path, whole_pixels(track.face.box), *named, track.start, track.end)
                for track, named in zip(tracks, names, strict=True)
            ]
            if out is not None:
                draw_video(
                    path, zip(tracks, (row.name for row in rows), strict=True), out, force, progress
                )
            yield path, rows


def _plan(path: Path) -> list[Part]:
    return plan_parts(open_video(path))
