"""Search videos on a pool of workers, a part a task."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from mien.library.db.pictures.faces import StoredFace
from mien.library.scan.readings import Picture
from mien.models.catalogue import ModelChoice
from mien.models.loading import load
from mien.models.thresholds import Thresholds
from mien.parallel.failures import Failed
from mien.parallel.workers import Workers
from mien.progress import Progress
from mien.tracking.tracks import Part, PartResult, Track, find_tracks, join_parts


class SearchedVideo(NamedTuple):
    tracks: list[Track]
    warning: str | None  # what could not be read
    partial: bool  # a part failed, and may work another time
    device: str


def search_videos(
    videos: Sequence[Sequence[Part]], choice: ModelChoice, workers: Workers, progress: Progress
) -> Iterator[SearchedVideo | Failed]:
    """For each video, given as its parts, its tracks or the reason why there are none."""
    parts = [part for video in videos for part in video]
    done, total = 0.0, sum(part.seconds for part in parts)
    outcomes = workers.map(partial(_search_part, choice), parts)
    for video in videos:
        results, failures = [], []
        for part, outcome in islice(outcomes, len(video)):
            done += part.seconds
            progress("Searching videos", done, total)
            if isinstance(outcome, Failed):
                failures.append((part, outcome))
            else:
                result, device = outcome
                results.append(result)
        if not results:
            yield failures[0][1]
            continue
        joined = join_parts(results, choice.thresholds or Thresholds.from_json(None))
        warning = joined.warning
        if failures:
            lost, (first, failure) = sum(part.seconds for part, _ in failures), failures[0]
            warning = (
                f"only partly read: {lost:.0f} s are left out, from {first.start:.0f} s on "
                f"({failure.reason})"
            )
        yield SearchedVideo(joined.tracks, warning, bool(failures), device)


def with_tracks(video: Picture, tracks: Sequence[Track], is_partial: bool = False) -> Picture:
    """A video's picture with its faces."""
    return replace(
        video,
        faces=[StoredFace.of(t.face, t.portrait, t.start, t.end, t.moment) for t in tracks],
        track_paths=[track.path.astype("<f4").tobytes() for track in tracks],
        partial=is_partial,
    )


def _search_part(choice: ModelChoice, part: Part) -> tuple[PartResult, str]:
    model = load(choice)
    return find_tracks(model, part.video.path, part), model.device
