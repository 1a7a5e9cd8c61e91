"""Separate what moves by itself from the motion of the camera."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from mien.errors import MienError
from mien.media.images import as_rgb
from mien.methods.motion.flow import Array, Size, as_pairs, resized, working_size
from mien.methods.motion.stream import Form, FrameMotion, stream_motion


class MotionSegmentation:
    """What `segment_motion` finds, at the size of the frames.

    Attributes
    ----------
    masks : bool array of shape (n_frames, height, width)
        True where something moves by itself.
    camera_flow, object_flow : float32 arrays of shape (n_frames - 1, height, width, 2)
        Pixels to the right and downwards, from each frame to the next; 0 across a cut. The two add
        up to the measured flow. They are large, and so are made when first asked for.
    """

    def __init__(self, frames: list[FrameMotion], size: Size) -> None:
        self._frames, self._size = frames, size
        self.masks = np.stack([frame.mask(size) for frame in frames])

    @cached_property
    def camera_flow(self) -> Array:
        return self._enlarged(frame.camera for frame in self._frames)

    @cached_property
    def object_flow(self) -> Array:
        return self._enlarged(
            None if frame.flow is None else frame.flow - frame.camera for frame in self._frames
        )

    def _enlarged(self, flows: Iterable[Array | None]) -> Array:
        stack = np.zeros((len(self.masks) - 1, *self.masks.shape[1:], 2), np.float32)
        for target, flow in zip(stack, flows, strict=False):
            if flow is not None:
                scale = np.divide(self._size, flow.shape[::-1], dtype=np.float32)
                target[:] = resized(as_pairs(flow) * scale, self._size)
        return stack


def segment_motion(frames: Iterable[ArrayLike], *, form: Form = "enhanced") -> MotionSegmentation:
    """Mask what moves by itself in the frames of a still or moving camera.

    Parameters
    ----------
    frames : array of shape (n_frames, height, width[, 3]), or any iterable of such images
        Grey or RGB; `uint8`, `uint16`, or floats from 0 to 1. Each shot is treated by itself.
    form : {"enhanced", "published"}, default="enhanced"
        The published form fits the camera to Helmholtz-Hodge potentials, frame by frame, and
        always finds an object. The enhanced form checks the flow against the pixels, sets each
        place's path against the background's, and learns the objects' colours; a still scene
        gives empty masks.

    Returns
    -------
    MotionSegmentation

    Raises
    ------
    ValueError
        If there is no frame, or the frames are no images or differ in size.

    See Also
    --------
    decompose_flow : The decomposition by itself.
    mien.find_motion : The same for a file of any length, in constant memory.

    References
    ----------
    C. Zhang, "Quad-Tree based Image Encoding Methods for Data-Adaptive Visual Feature Learning",
    dissertation, chapter 6.

    Examples
    --------
    >>> bool(segment_motion(np.zeros((3, 48, 64), np.uint8)).masks.any())
    False
    """
    images = _checked(frames)
    first = next(images, None)
    if first is None:
        raise ValueError("There is no frame to segment.")
    size = first.shape[1], first.shape[0]
    small = (resized(image, working_size(size)) for image in chain([first], images))
    return MotionSegmentation(list(stream_motion(small, form)), size)


def _checked(frames: Iterable[ArrayLike]) -> Iterator[Array]:
    shape = None
    for number, frame in enumerate(frames):
        try:
            image = as_rgb(np.asarray(frame))
        except MienError as error:
            raise ValueError(f"Frame {number}: {error}") from None
        shape = shape or image.shape[:2]
        if image.shape[:2] != shape:
            raise ValueError(
                f"Frames need one size; the first has {shape}, frame {number} {image.shape[:2]}."
            )
        yield image
