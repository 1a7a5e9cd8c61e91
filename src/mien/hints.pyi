from .media.images import Box as Box
from .media.images import Image as Image
from .media.photo.reader import PhotoSource as PhotoSource
from .models.base import Face as Face
from .models.base import Vectors as Vectors
from .numeric.arrays import Array as Array
from .tracking.live import TrackedFace as TrackedFace
