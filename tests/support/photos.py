"""Make photo files in any format and orientation."""

import io

import numpy as np
import pillow_heif
from PIL import Image

from mien.media.orientation import stored_pixels


def encode(upright, format="JPEG", orientation=None, exif=None, **options):
    """The bytes of a file that shows `upright`, stored as `orientation` says."""
    exif = Image.Exif() if exif is None else exif
    if orientation:
        exif[274] = orientation
    image = Image.fromarray(stored_pixels(upright, orientation or 1))
    if format == "HEIF":
        image, options = pillow_heif.from_pillow(image), {"enc_params": _QUICK, **options}
    file = io.BytesIO()
    if len(exif):
        options["exif"] = exif.tobytes()
    image.save(file, format=format, **options)
    return file.getvalue()


def difference(a, b):
    """The mean absolute difference of two images of one shape."""
    assert np.shape(a) == np.shape(b)
    return np.abs(np.asarray(a, float) - b).mean()


_QUICK = {"preset": "ultrafast"}
