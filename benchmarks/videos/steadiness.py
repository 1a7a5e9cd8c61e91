"""Shaky clips, the two stabilisers, and measures that look only at the finished videos."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mien.media.video.reader import open_video
from mien.media.video.writer import X264_OPTIONS, writing_video

HAND_HELD = ("clips/shaky-5.avi", "clips/video-10.m4v")
SHAKEN = ("motion/davis/cows", "motion/bms/people2", "motion/davis/horsejump-high")


def clips(data: Path, folder: Path) -> Iterator[tuple[str, Path]]:
    for name in HAND_HELD:
        yield Path(name).name, data / name
    for name in SHAKEN:
        out = folder / f"{Path(name).name}.mp4"
        _shake(data / name / "video.mp4", out)
        yield f"{out.stem}, shaken", out


def _shake(source: Path, out: Path) -> None:
    """Crop to 0.92, then add normal noise of 4 pixels an axis and 0.005 radians to each frame."""
    video, random = open_video(source), np.random.default_rng(0)
    with writing_video(video, out) as writer:
        for frame in video.frames():
            centre = video.width / 2, video.height / 2
            view = cv2.getRotationMatrix2D(centre, np.degrees(random.normal(0, 0.005)), 1 / 0.92)
            view[:, 2] += random.normal(0, 4, 2)
            image = cv2.warpAffine(frame.rgb(), view, video.size, borderMode=cv2.BORDER_REFLECT)
            writer.write(image, frame)


def vidstab(source: Path, out: Path) -> None:
    """FFmpeg's two passes, with mien's encoder settings."""
    encoder = [part for key, value in X264_OPTIONS.items() for part in (f"-{key}", value)]
    for arguments in (
        ["-vf", "vidstabdetect", "-f", "null", "-"],
        ["-vf", "vidstabtransform=smoothing=15:optzoom=1", "-c:v", "libx264", *encoder, out.name],
    ):
        command = ["ffmpeg", "-v", "error", "-y", "-i", str(source), "-fps_mode", "passthrough"]
        subprocess.run(command + arguments, cwd=out.parent, check=True, capture_output=True)


def greys(path: Path) -> list[Any]:
    return [frame.grey() for frame in open_video(path).frames()]


def jitter(frames: list[Any]) -> float:
    """The root mean square, over frames, of the median acceleration of 200 corners, in pixels."""
    medians = []
    for before, frame, after in zip(frames, frames[1:], frames[2:], strict=False):
        corners = cv2.goodFeaturesToTrack(frame, 200, 0.01, 10)
        if corners is None:
            continue
        back, seen, _ = cv2.calcOpticalFlowPyrLK(frame, before, corners, None)
        ahead, seen_too, _ = cv2.calcOpticalFlowPyrLK(frame, after, corners, None)
        bends = np.linalg.norm(back + ahead - 2 * corners, axis=-1)
        medians.append(np.median(bends[(seen & seen_too) > 0]))
    return float(np.sqrt(np.mean(np.square(medians))))


def side_kept(inputs: list[Any], outputs: list[Any]) -> float:
    """One over the median zoom from input to output, by SIFT on seven frames."""
    sift, zooms = cv2.SIFT.create(1000), []
    for index in np.linspace(0, min(len(inputs), len(outputs)) - 1, 7).astype(int):
        points, looks = sift.detectAndCompute(inputs[index], None)
        others, other_looks = sift.detectAndCompute(outputs[index], None)
        matches = cv2.BFMatcher(crossCheck=True).match(looks, other_looks)
        starts = np.float32([points[match.queryIdx].pt for match in matches])
        ends = np.float32([others[match.trainIdx].pt for match in matches])
        zooms.append(np.hypot(*cv2.estimateAffinePartial2D(starts, ends)[0][0, :2]))
    return float(1 / np.median(zooms))
