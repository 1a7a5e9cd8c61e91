"""Get the published model files, from a folder or the Hugging Face hub, and check them."""

import hashlib
import logging
import os
import threading
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

from mien.errors import MienError, ModelUnavailableError

logger = logging.getLogger(__name__)

_PATIENCE = 6  # seconds for the hub's first answer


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


def fetch(file: PublishedFile, folder: Path | None) -> Path:
    """The checked file: from `folder` alone if there is one, else the hub's cache, else the hub."""
    path = _from_hub(file) if folder is None else folder / file.name
    if not path.is_file():
        raise ModelUnavailableError(f"{folder} holds no {file.name}. {HOW_TO_GET}")
    if sha256_of(path) != file.sha256:
        raise MienError(
            f"{path} is damaged or altered: its SHA-256 is wrong. Delete or replace it."
        )
    return path


def sha256_of(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _from_hub(file: PublishedFile) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(file.repository, file.name)
    if isinstance(cached, str):
        return Path(cached)
    try:
        _await_answer(hub.hf_hub_url(file.repository, file.name))
        logger.info("Downloading %s (%s licence).", file.name, file.licence)
        return Path(hub.hf_hub_download(file.repository, file.name, token=False))
    except Exception as error:  # the hub client raises those of its HTTP library too
        reason = type(error).__name__
        raise ModelUnavailableError(
            f"Cannot download {file.name} ({reason}). {HOW_TO_GET}"
        ) from error


def _await_answer(url: str) -> None:
    """Give up within seconds: name look-ups and the client's retries ignore its own time-out."""
    from huggingface_hub import get_hf_file_metadata

    answer: Future[object] = Future()

    def ask() -> None:
        try:
            answer.set_result(get_hf_file_metadata(url, token=False, timeout=_PATIENCE))
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    answer.result(_PATIENCE)
