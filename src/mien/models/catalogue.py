"""From a model's name to a small record that any process can load it from."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mien.errors import MienError, ModelUnavailableError
from mien.models import cache, downloads
from mien.models.cache import cache_folder
from mien.models.thresholds import SFACE_THRESHOLDS, Thresholds
from mien.progress import Progress, silent

if TYPE_CHECKING:
    from onnx import ModelProto

SFACE, CLASSIC = "sface", "classic"
THRESHOLDS_KEY = "mien_thresholds"

# Raise one when a change makes its new vectors unfit to compare with stored ones. Libraries then
# read their files again.
_VERSIONS = {SFACE: 1, CLASSIC: 1, cache.OWN_NETWORK: 1}
_RECIPE = 4  # raise it when `preparing` changes, so that cached graphs are made again


@dataclass(frozen=True)
class ModelChoice:
    """A model whose graphs lie ready in `cache_folder()`."""

    name: str  # what `--model` takes to choose it again
    identity: str
    detector: str | None = None
    embedder: str | None = None
    thresholds: Thresholds | None = None  # None: a library must calibrate them
    takes_batches: bool = True
    integer_embedder: str | None = None  # the same network, for CPUs that run it faster
    notice: str | None = field(default=None, compare=False)  # why `classic` had to stand in

    @property
    def graphs(self) -> list[str]:
        return [name for name in (self.detector, self.embedder, self.integer_embedder) if name]


def requested_model(name: str | os.PathLike[str] | None) -> str | None:
    """The model that the user named, in the call or in the environment."""
    return os.fspath(name) if name else os.environ.get("MIEN_MODEL") or None


def choose_model(
    name: str | os.PathLike[str] | None = None,
    folder: str | os.PathLike[str] | None = None,
    *,
    remembered: str | None = None,
    or_classic: bool = False,
    progress: Progress = silent,
) -> ModelChoice:
    """Decide which model to use, and get its files ready.

    The first of these counts: `name`, `MIEN_MODEL`, `remembered`, sface. A repeated call only
    checks that the files are as they were, so callers need not keep the result.

    Parameters
    ----------
    name : str or path, optional
        `sface`, `classic` or `FILE.onnx[@MEAN,STD]`.
    folder : path, optional
        Holds the published files. By default `MIEN_MODELS`, and else the Hugging Face hub.
    remembered : str, optional
        The name that a library has kept.
    or_classic : bool, default False
        If nothing names a model and sface cannot be had, choose `classic`, with a `notice`.
    progress : callable, optional
        Called five times a second during a download, which it may stop by raising.

    Returns
    -------
    ModelChoice

    Raises
    ------
    ModelUnavailableError
        If the published files cannot be had.
    MienError
        If there is no such model, or its file is not a face network.
    """
    named = requested_model(name) or remembered
    try:
        return _prepared(named or SFACE, folder, progress)
    except ModelUnavailableError as error:
        if named or not or_classic:
            raise
        notice = f"Using the classic model, which misses most matches in snapshots. {error}"
        return replace(_prepared(CLASSIC, None, progress), notice=notice)


def _identity(kind: str, *details: str) -> str:
    """Version 1 is left unwritten, which is how the first libraries stored it."""
    version = _VERSIONS[kind]
    return "-".join([kind if version == 1 else f"{kind}{version}", *details])


def _prepared(name: str, folder: str | os.PathLike[str] | None, progress: Progress) -> ModelChoice:
    if name.lower() == CLASSIC:
        from mien.models.classic import THRESHOLDS

        return ModelChoice(CLASSIC, _identity(CLASSIC), thresholds=THRESHOLDS)
    if name.lower() != SFACE and ".onnx" not in name.lower():
        raise MienError(f"There is no model {name!r}. Choose sface, classic or an .onnx file.")
    yunet = published_file(downloads.YUNET, folder, progress)
    detector = _cached("yunet", lambda preparing: preparing.yunet_graph(yunet))
    if name.lower() != SFACE:
        return _own_network(name, detector)
    sface = published_file(downloads.SFACE, folder, progress)
    embedder = _cached(SFACE, lambda preparing: preparing.sface_graph(sface))
    integers = _cached("sface-int8", lambda preparing: preparing.sface_integer_graph(sface))
    return ModelChoice(
        SFACE, _identity(SFACE), detector, embedder, SFACE_THRESHOLDS, integer_embedder=integers
    )


def published_file(
    file: downloads.PublishedFile,
    folder: str | os.PathLike[str] | None,
    progress: Progress = silent,
) -> Path:
    folder = folder or os.environ.get("MIEN_MODELS")
    return downloads.fetch(file, Path(folder).expanduser() if folder else None, progress)


def _own_network(name: str, detector: str) -> ModelChoice:
    file, _, option = (name, "", "") if name.lower().endswith(".onnx") else name.rpartition("@")
    path = Path(file or name).expanduser().absolute()
    if not path.is_file():
        raise MienError(f"The model file {path} does not exist.")
    facts, takes_batches = _described(path)
    try:
        numbers = option.split(",") if option else [facts["input_mean"], facts["input_std"]]
        mean, deviation = map(float, numbers)
        if not deviation > 0:
            raise ValueError(deviation)
    except (KeyError, ValueError):
        raise MienError(
            f"Say how {path.name} wants its input scaled, as (x - MEAN) / STD: add @MEAN,STD to "
            f"its name. Most take {path.name}@127.5,127.5; SFace takes @0,1. Or give the file "
            "the metadata input_mean and input_std."
        ) from None
    digest = downloads.sha256_of(path)[:16]
    identity = _identity(cache.OWN_NETWORK, digest, f"{mean:g}", f"{deviation:g}")
    return ModelChoice(
        f"{path}@{option}" if option else str(path),
        identity,
        detector,
        _cached(
            identity, lambda steps: steps.with_scaling(steps.read_network(path), mean, deviation)
        ),
        Thresholds(**json.loads(facts[THRESHOLDS_KEY])) if THRESHOLDS_KEY in facts else None,
        takes_batches=takes_batches,
    )


@cache.once_for_each_version
def _described(path: Path) -> tuple[dict[str, str], bool]:
    """A network's metadata, and whether it takes several faces at once."""
    from mien.models.runtime.preparing import read_network

    network = read_network(path)
    batch = network.graph.input[0].type.tensor_type.shape.dim[0]
    return {entry.key: entry.value for entry in network.metadata_props}, batch.dim_value == 0


def _cached(stem: str, make: "Callable[..., ModelProto]") -> str:
    """The name of a prepared graph, which is made anew if it is missing or damaged."""
    path = cache_folder() / f"{stem}.{_RECIPE}.onnx"
    if not cache.is_sound(path):
        from mien.models.runtime import preparing

        if stem.startswith(cache.OWN_NETWORK):  # earlier copies may be readable by anyone
            for earlier in *path.parent.glob(f"{stem}.*"), *path.parent.glob(f"*/{stem}.*"):
                earlier.unlink(missing_ok=True)
        cache.store(path, make(preparing).SerializeToString())
    return path.name
