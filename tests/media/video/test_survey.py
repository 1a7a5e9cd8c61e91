import errno
import io
from pathlib import Path

import numpy as np
import pytest
import xxhash

from mien.media.video.reader import open_video, packets_of
from mien.media.video.survey import survey_video
from tests.support.videos import numbered, write_video

NOISE = np.random.default_rng(0).integers(0, 255, (25, 240, 320, 3), np.uint8)


def hashes_read_one_by_one(path):
    """As libraries have stored them since the first release."""
    video = open_video(path)
    coded = xxhash.xxh3_128(repr((video.size, video.orientation, round(video.duration))).encode())
    for packet in packets_of(path):
        coded.update(bytes(packet))
    return video, xxhash.xxh3_128(path.read_bytes()).digest(), coded.digest()


def watch_reads(monkeypatch, on_read):
    class Watched(io.FileIO):
        def readinto(self, buffer):
            count = super().readinto(buffer)
            on_read(self.tell(), count)
            return count

    monkeypatch.setattr(Path, "open", lambda path, _: io.BufferedReader(Watched(path)))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.mts"])
def test_one_read_gives_the_stored_hashes(tmp_path, monkeypatch, name):
    options = {"preset": "ultrafast", "qp": "1"}
    path = write_video(tmp_path / name, [*NOISE] * 8, options=options, sound="mp3")
    expected, counts = hashes_read_one_by_one(path), []
    watch_reads(monkeypatch, lambda _, count: counts.append(count))
    survey = survey_video(path)
    assert (survey.video, survey.digest, survey.picture_hash) == expected
    assert sum(counts) < 1.5 * path.stat().st_size


def test_headers_that_misstate_the_length(tmp_path):
    half = write_video(tmp_path / "half.mts", numbered(100)).read_bytes()
    (tmp_path / "joined.mts").write_bytes(half + half)
    write_video(tmp_path / "live.mkv", numbered(100), muxer_options={"live": "1"})
    for path in tmp_path / "joined.mts", tmp_path / "live.mkv":
        survey = survey_video(path)
        assert (survey.video, survey.digest, survey.picture_hash) == hashes_read_one_by_one(path)


def test_a_failing_disk_is_not_taken_for_the_end_of_the_file(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.mkv", [*NOISE] * 2)
    video, size = open_video(path), path.stat().st_size

    def fail_in_the_middle(position, _):
        if 0.5 * size < position < 0.8 * size:
            raise OSError(errno.EIO, "Input/output error")

    watch_reads(monkeypatch, fail_in_the_middle)
    with pytest.raises(OSError, match="Input/output"):
        list(video.frames())
    with pytest.raises(OSError, match="Input/output"):
        survey_video(path)
