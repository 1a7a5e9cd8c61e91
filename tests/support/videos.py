"""Small videos made to order."""

from fractions import Fraction

import av
import cv2
import numpy as np

QUARTERS = np.array([[[200, 40, 40], [40, 180, 40]], [[40, 40, 200], [210, 210, 60]]], np.uint8)


def quarters(width=64, height=48):
    """Four colours, so that any turn, mirror or wrong colour matrix shows."""
    return cv2.resize(QUARTERS, (width, height), interpolation=cv2.INTER_NEAREST)


def quarter_colours(image):
    height, width = image.shape[:2]
    return image[np.ix_([height // 4, 3 * height // 4], [width // 4, 3 * width // 4])].astype(int)


def numbered(count, width=64, height=48):
    """Flat frames whose grey level is twice their number."""
    return [np.full((height, width, 3), 2 * number, np.uint8) for number in range(count)]


def write_video(
    path, images, *, rate=25, times=None, codec="libx264", options=None, sound=None,
    sound_seconds=None, tags=None, muxer=None, muxer_options=None, prepare=None,
):  # fmt: skip
    """`prepare` may change the stream before it is opened; `sound` names a codec for a tone."""
    tick = Fraction(1, rate if times is None else 1000)
    options = options or ({"preset": "ultrafast", "crf": "16"} if codec == "libx264" else {})
    with av.open(f"file:{path}", "w", muxer, container_options=muxer_options) as output:
        output.metadata.update(tags or {})
        stream = output.add_stream(codec, rate, options)
        stream.cctx.time_base, stream.cctx.thread_count = tick, 1
        speaker = output.add_stream(sound, 48000, layout="mono") if sound else None
        for number, image in enumerate(images):
            if number == 0:
                stream.cctx.height, stream.cctx.width = image.shape[:2]
                stream.cctx.pix_fmt = "yuv420p"
                if prepare:
                    prepare(stream)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "rgb24")
            frame.colorspace = stream.cctx.colorspace
            frame = frame.reformat(format=stream.cctx.pix_fmt, threads=1)
            frame.pts = number if times is None else round(times[number] * 1000)
            frame.time_base = tick
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
        if speaker:
            _add_tone(output, speaker, sound_seconds or (number + 1) / rate, (times or [0])[0])
    return path


def _add_tone(output, speaker, seconds, start):
    wave = np.sin(np.arange(round(seconds * 48000)) * 2 * np.pi * 440 / 48000) * 10000
    frame = av.AudioFrame.from_ndarray(wave.astype(np.int16)[None], "s16", "mono")
    frame.sample_rate, frame.pts, frame.time_base = 48000, round(start * 48000), Fraction(1, 48000)
    output.mux(speaker.encode(frame) + speaker.encode(None))


def sound_of(path):
    """When a video's sound starts, and how many seconds of it there are."""
    with av.open(f"file:{path}") as container:
        frames = list(container.decode(audio=0))
        start = frames[0].time - container.start_time / av.time_base
        return start, sum(frame.samples / frame.sample_rate for frame in frames)


def hdr(transfer):
    def prepare(stream):
        stream.cctx.pix_fmt = "yuv420p10le"
        stream.cctx.colorspace, stream.cctx.color_primaries = 9, 9
        stream.cctx.color_trc, stream.cctx.color_range = transfer, 1

    return prepare
