"""Keep the thresholds of the library's model in the library."""

from mien.library.db.session import store_thresholds
from mien.library.db.store import Store
from mien.library.db.vectors import load_faces
from mien.models.base import GOOD_QUALITY
from mien.models.catalogue import ModelChoice
from mien.models.thresholds import SFACE_THRESHOLDS
from mien.people.calibration import calibrate

_FACES_TO_CALIBRATE_ON = 20_000


def calibrate_library(store: Store, choice: ModelChoice) -> None:
    """A user's network that brings no thresholds gets them from the library's own strangers."""
    thresholds = choice.thresholds
    if thresholds is None:
        table = load_faces(
            store,
            f"id IN (SELECT id FROM faces WHERE start IS NULL LIMIT {_FACES_TO_CALIBRATE_ON})",
        )
        good = table.quality >= GOOD_QUALITY
        thresholds = calibrate(table.vectors[good], table.pictures[good])
    store_thresholds(store, thresholds or SFACE_THRESHOLDS)
