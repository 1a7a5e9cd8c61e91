"""Name the people in new videos."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mien.library.db.session import Session
from mien.library.recognise.naming_faces import Outcome, Source, named_rows
from mien.library.recognise.said import said_in_video
from mien.library.scan.videos import search_videos
from mien.media.video.reader import open_video
from mien.media.video.writer import check_video_output
from mien.parallel.failures import Failed, attempt
from mien.parallel.workers import Workers
from mien.progress import Progress
from mien.render.drawing import draw_video
from mien.tracking.tracks import Part, plan_parts


def identify_videos(
    session: Session, sources: Sequence[Source], out: Path | None, progress: Progress
) -> Iterator[Outcome]:
    """Each video with one record for each appearance. The caller has checked `out`."""
    if out is not None:
        check_video_output(sources[0].content, out, force=True)
    choice, plans = session.choice(), [attempt(_plan, source.content) for source in sources]
    readable = [plan for plan in plans if not isinstance(plan, Failed)]
    with Workers.local() if sum(map(len, readable)) > 1 else Workers.inline() as workers:
        workers.provide(choice)
        results = search_videos(readable, choice, workers, progress)
        for source, plan in zip(sources, plans, strict=True):
            result = plan if isinstance(plan, Failed) else next(results)
            if isinstance(result, Failed):
                yield source, None, result.reason
                continue
            tracks = result.tracks
            faces, spans = [t.face for t in tracks], [(t.start, t.end) for t in tracks]
            said = said_in_video(session, source.content, faces, spans)
            rows = list(named_rows(session, source, faces, said, spans))
            if out is not None:
                labels = zip(tracks, (row.name for row in rows), strict=True)
                draw_video(source.content, labels, out, True, progress)
            yield source, rows, result.warning


def _plan(path: Path) -> list[Part]:
    return plan_parts(open_video(path))
