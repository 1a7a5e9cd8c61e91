"""How `blur` asks which faces may stay visible. A library knows the answer."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeAlias

from mien.models.base import Face
from mien.models.pipeline.finder import View

Span: TypeAlias = tuple[float, float]


class Verdict(NamedTuple):
    shown: bool
    name: str | None = None


class Selection(Protocol):
    @property
    def only(self) -> bool:
        """Whether just some people are hidden. Else just some stay visible."""
        ...

    @property
    def describe_photo(self) -> Callable[[View, Sequence[Face]], Any]:
        """Runs on a worker, and gives `in_photo` what it needs to know a photo again."""
        ...

    def in_photo(self, description: Any, faces: Sequence[Face]) -> list[Verdict]: ...

    def in_video(
        self, path: Path, faces: Sequence[Face], spans: Sequence[Span]
    ) -> list[Verdict]: ...
