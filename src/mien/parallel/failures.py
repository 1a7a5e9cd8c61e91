"""What stands in for the result of a file that could not be processed."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from mien.errors import MienError, UnreadableFileError

logger = logging.getLogger(__name__)

Result = TypeVar("Result")


@dataclass(frozen=True)
class Failed:
    """Why a task gave no result.

    Attributes
    ----------
    reason : str
        For the user. It leaves out the file's path.
    lasting : bool
        Whether the file's content is at fault, so that trying again would not help.
    """

    reason: str
    lasting: bool = False


def attempt(function: Callable[..., Result], *arguments: Any) -> Result | Failed:
    """Call a function that reads a file, so that one odd file does not end a whole job.

    Parameters
    ----------
    function : callable
    *arguments
        Passed to `function`.

    Returns
    -------
    object or Failed
        The function's result, or why there is none.

    Raises
    ------
    MienError
        If the function raises one that is not about the file, such as a missing model.

    Examples
    --------
    >>> attempt(open, "no such photo.jpg")
    Failed(reason='no such file or directory', lasting=False)
    """
    try:
        return function(*arguments)
    except UnreadableFileError as error:
        return Failed(str(error), lasting=not _is_circumstance(error))
    except MienError:
        raise
    except OSError as error:
        return Failed((error.strerror or str(error)).lower())
    except Exception as error:  # decoders raise nearly every kind on damaged files
        logger.debug("A task failed", exc_info=True)
        return Failed(f"processing failed ({type(error).__name__}: {error})")


def _is_circumstance(error: BaseException | None) -> bool:
    """Whether the disk, the memory or a missing package caused an error, and not the content."""
    while error is not None:
        if isinstance(error, MemoryError | ImportError) or (
            isinstance(error, OSError) and error.errno
        ):
            return True
        error = error.__cause__ or error.__context__
    return False
