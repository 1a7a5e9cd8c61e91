"""Train shared layers on several tasks at once, each with a head of its own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from mien.numeric.arrays import Array
from mien.progress import Progress

_SCALE, _MARGIN = 16.0, 0.2
_ANCHOR_WEIGHT = 10.0
_WARM_UP = 0.1
_EMBEDDING_BATCH = 16

Augment = Callable[[Array, Any], Array]


class Head(nn.Module):
    """A softmax over the cosines to one centre for each person, with a margin."""

    def __init__(self, centres: Array, *, learns: bool) -> None:
        super().__init__()
        self.centres = nn.Parameter(torch.tensor(centres, dtype=torch.float32), learns)

    def forward(self, vectors: Tensor, people: Tensor) -> Tensor:
        cosines = vectors @ functional.normalize(self.centres).T
        margins = _MARGIN * functional.one_hot(people, len(self.centres))
        return functional.cross_entropy(_SCALE * (cosines - margins), people)


@dataclass(frozen=True)
class Task:
    """Faces of shape (n, height, width, channels), and what their embeddings should satisfy."""

    faces: Array
    people: Array
    head: Head
    batch: int
    augment: Augment
    anchors: Array | None = None  # embeddings to stay near
    weight: float = 1.0

    def draw(self, random: Any) -> tuple[Array, Array]:
        """Some rows, and their faces as the network is to see them."""
        rows = random.randint(len(self.faces), size=self.batch)
        return rows, np.stack([self.augment(self.faces[row], random) for row in rows])

    def loss(self, vectors: Tensor, rows: Array) -> Tensor:
        loss = self.head(vectors, torch.tensor(self.people[rows], device=vectors.device))
        if self.anchors is not None:
            cosines = (vectors * torch.tensor(self.anchors[rows]).to(vectors)).sum(dim=1)
            loss = loss + _ANCHOR_WEIGHT * (1 - cosines).mean()
        return self.weight * loss


class Trainer:
    """Holds a network on the GPU if there is one, and feeds it in the quickest precision."""

    def __init__(self, network: nn.Module, *, reduced_precision: bool) -> None:
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.network = network.to(self.device).eval()
        # Emulated bfloat16 is slower than float32, and a GPU is quick enough as it is.
        native = torch.cpu._is_avx512_bf16_supported() and self.device.type == "cpu"
        self._precision = torch.bfloat16 if reduced_precision and native else torch.float32

    def embed(self, faces: Array, *, exact: bool = False) -> Array:
        precision = torch.float32 if exact else self._precision
        with torch.no_grad():
            starts = range(0, len(faces), _EMBEDDING_BATCH)
            parts = [self._forward(faces[i : i + _EMBEDDING_BATCH], precision) for i in starts]
        return torch.cat(parts).cpu().numpy()

    def loss(self, tasks: Sequence[Task], draws: Sequence[tuple[Array, Array]]) -> Tensor:
        """The sum of the tasks' losses, from one pass through the shared layers."""
        vectors = self._forward(np.concatenate([faces for _, faces in draws]), self._precision)
        parts = vectors.split([len(rows) for rows, _ in draws])
        return torch.stack(
            [
                task.loss(part, rows)
                for task, part, (rows, _) in zip(tasks, parts, draws, strict=True)
            ]
        ).sum()

    def train(
        self, tasks: Sequence[Task], steps: int, rate: float, random: Any, progress: Progress
    ) -> None:
        everything = nn.ModuleList([self.network, *(task.head for task in tasks)]).to(self.device)
        optimiser = torch.optim.AdamW(everything.parameters(), rate)
        self.network.train()
        for step in range(steps):
            optimiser.param_groups[0]["lr"] = rate * _one_cycle((step + 0.5) / steps)
            optimiser.zero_grad()
            self.loss(tasks, [task.draw(random) for task in tasks]).backward()
            optimiser.step()
            progress("Training", step + 1, steps)
        self.network.eval()

    def _forward(self, faces: Array, precision: Any) -> Tensor:
        return functional.normalize(self.network(planes(faces).to(self.device, precision)).float())


def planes(faces: Array) -> Tensor:
    """Channels come first in shape but stay last in memory, where convolutions are quickest."""
    return torch.from_numpy(np.array(faces, np.float32, order="C")).permute(0, 3, 1, 2)


def _one_cycle(elapsed: float) -> float:
    if elapsed < _WARM_UP:
        return elapsed / _WARM_UP
    return float(1 + np.cos(np.pi * (elapsed - _WARM_UP) / (1 - _WARM_UP))) / 2
