"""Search videos on a pool of workers, a part a task."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from mien.library.db.faces import StoredFace
from mien.library.scan.reading import Reading, attempt
from mien.models.catalogue import ModelChoice
from mien.models.loading import load
from mien.models.thresholds import Thresholds
from mien.parallel.workers import Crashed, Workers
from mien.progress import Progress
from mien.tracking.tracks import Part, PartResult, Track, VideoResult, find_tracks, join_parts


def search_videos(
    videos: Sequence[Sequence[Part]],
    choice: ModelChoice,
    thresholds: Thresholds,
    workers: Workers,
    progress: Progress,
) -> Iterator[VideoResult | str]:
    """For each video, given as its parts, its tracks or the reason why there are none."""
    parts = [part for video in videos for part in video]
    done, total = 0.0, sum(part.seconds for part in parts)
    outcomes = workers.map(partial(_search_part, choice), parts)
    for video in videos:
        results, reasons = [], []
        for part, outcome in islice(outcomes, len(video)):
            done += part.seconds
            progress("Searching videos", done, total)
            if isinstance(outcome, PartResult):
                results.append(outcome)
            else:
                reasons.append(outcome.reason if isinstance(outcome, Crashed) else outcome)
        if not results:
            yield reasons[0]
            continue
        joined = join_parts(results, thresholds)
        yield replace(joined, warning=f"only partly read: {reasons[0]}") if reasons else joined


def with_tracks(reading: Reading, tracks: Sequence[Track]) -> Reading:
    faces = [StoredFace.of(t.face, t.portrait, t.start, t.end, t.moment) for t in tracks]
    return replace(reading, picture=reading.picture and replace(reading.picture, faces=faces))


def _search_part(choice: ModelChoice, part: Part) -> PartResult | str:
    return attempt(lambda: find_tracks(load(choice), part.video.path, part))
