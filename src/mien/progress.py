"""How long jobs say how far they are."""

from collections.abc import Callable

# Called with the stage's name, the work done, and the whole (None while that is unknown).
Progress = Callable[[str, float, float | None], None]


def silent(stage: str, done: float, total: float | None) -> None:
    """The default `Progress`."""
