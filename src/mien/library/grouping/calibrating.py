"""Keep the score of the library's model in the library."""

from mien.library.db.pictures.vectors import load_faces
from mien.library.db.session import store_thresholds
from mien.library.db.store import Store
from mien.models.base import GOOD_QUALITY
from mien.models.catalogue import ModelChoice
from mien.models.thresholds import Thresholds

_FACES_TO_CALIBRATE_ON = 20_000


def calibrate_library(store: Store, choice: ModelChoice) -> None:
    """A user's network that brings no thresholds gets a score from the library's own faces.

    Where that changes the score, the next grouping takes in every face.
    """
    thresholds = choice.thresholds or Thresholds.from_json(None)
    if thresholds.provisional:
        thresholds = _measured(store) or thresholds
    if store.setting("thresholds") != thresholds.to_json():
        with store.writing():
            store_thresholds(store, thresholds)
            store.run("UPDATE faces SET settled = 0 WHERE settled")


def _measured(store: Store) -> Thresholds | None:
    from mien.people.calibration import calibrate

    table = load_faces(
        store,
        f"""id IN (SELECT id FROM faces WHERE start IS NULL AND id NOT IN (SELECT face FROM ignored)
            ORDER BY id LIMIT {_FACES_TO_CALIBRATE_ON})""",
    )
    good = table.quality >= GOOD_QUALITY
    return calibrate(table.vectors[good], table.pictures[good])
