"""Get the published model files, from a folder or the Hugging Face hub, and check them."""

import hashlib
import logging
import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mien.errors import MienError, ModelUnavailableError
from mien.models.cache import once_for_each_version
from mien.progress import Progress, silent

logger = logging.getLogger(__name__)

_PATIENCE = 6  # seconds for the hub's first answer
_POLL = 0.2  # seconds
_MOST_REVISIONS = 20


class PublishedFile(NamedTuple):
    repository: str
    name: str
    sha256: str
    licence: str


YUNET = PublishedFile(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    "MIT",
)
SFACE = PublishedFile(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    "Apache-2.0",
)
HOW_TO_GET = (
    "To get sface, run mien online, or download "
    + " and ".join(
        f"https://huggingface.co/{f.repository}/resolve/main/{f.name}" for f in (YUNET, SFACE)
    )
    + " into a folder, and set MIEN_MODELS to it or pass --models FOLDER."
)


def fetch(file: PublishedFile, folder: Path | None, progress: Progress = silent) -> Path:
    """The checked file: from `folder` alone if there is one, else the hub's cache, else the hub."""
    if folder is None:
        return _from_hub_cache(file) or _from_hub(file, progress)
    if not (path := folder / file.name).is_file():
        raise ModelUnavailableError(f"{folder} holds no {file.name}. {HOW_TO_GET}")
    if sha256_of(path) != file.sha256:
        raise MienError(
            f"{path} is damaged or altered: its SHA-256 is wrong. Delete or replace it."
        )
    return path


@once_for_each_version
def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _from_hub_cache(file: PublishedFile) -> Path | None:
    """Any revision will do if its hash is right. The hub's client is slow to import."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub.constants import HF_HUB_CACHE

    repository = Path(HF_HUB_CACHE, f"models--{file.repository.replace('/', '--')}")
    copies = (path for path in repository.glob(f"snapshots/*/{file.name}") if path.is_file())
    return next((path for path in copies if sha256_of(path) == file.sha256), None)


def _from_hub(file: PublishedFile, progress: Progress) -> Path:
    """Download the latest revision; if the publisher has changed the file, an earlier one."""
    import huggingface_hub as hub
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def answer(request: Callable[[], Any], patience: float) -> Any:
        """None if the hub has no such file."""
        outcome = _awaited(request, patience, progress)
        try:
            return outcome.result(0)
        except RemoteEntryNotFoundError:
            return None
        except Exception as error:  # the hub client raises those of its HTTP library too
            raise _unavailable(file, type(error).__name__) from error

    def revisions() -> Iterator[str | None]:
        yield None
        with suppress(ModelUnavailableError):
            history = partial(hub.list_repo_commits, file.repository, token=False)
            yield from (c.commit_id for c in (answer(history, _PATIENCE) or [])[1:_MOST_REVISIONS])

    for revision in revisions():
        url = hub.hf_hub_url(file.repository, file.name, revision=revision)
        # Asked first, since the download itself would retry for minutes with no network.
        if answer(partial(hub.get_hf_file_metadata, url, token=False), _PATIENCE):
            logger.info("Downloading %s (%s licence).", file.name, file.licence)
            download = partial(
                hub.hf_hub_download, file.repository, file.name, revision=revision, token=False,
                force_download=True,  # the hub's cache may hold a damaged copy
            )  # fmt: skip
            if (path := answer(download, math.inf)) and sha256_of(Path(path)) == file.sha256:
                return Path(path)
    raise _unavailable(file, "the hub has no file with the expected SHA-256")


def _unavailable(file: PublishedFile, reason: str) -> ModelUnavailableError:
    return ModelUnavailableError(f"Cannot download {file.name} ({reason}). {HOW_TO_GET}")


def _awaited(request: Callable[[], Any], patience: float, progress: Progress) -> Future[Any]:
    """Wait for a request in another thread, so that `progress` or Ctrl-C can stop the wait.

    Name look-ups ignore the client's own time-out. After `patience` seconds the future is
    returned unfinished.
    """
    outcome: Future[Any] = Future()

    def work() -> None:
        try:
            outcome.set_result(request())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    deadline = time.monotonic() + patience
    while not outcome.done() and time.monotonic() < deadline:
        progress("Downloading the model", 0, None)
        wait([outcome], _POLL)
    return outcome
