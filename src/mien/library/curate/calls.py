"""The method of `Library` that learns from the names."""

from dataclasses import dataclass
from pathlib import Path

from mien.library.db.session import Calls, StrPath
from mien.progress import Progress, silent


@dataclass(frozen=True)
class Adapted:
    """What `Library.adapt` found on the people whom it held out of training.

    Attributes
    ----------
    before, after : float
        The share of same-person pairs that match where about 1 pair of strangers in 1,000 does.
    kept : bool
        Whether the library now uses the new model.
    model : Path or None
        The new ONNX file, if it was kept.
    """

    before: float
    after: float
    kept: bool
    model: Path | None


class Adapting(Calls):
    def adapt(
        self,
        folder: StrPath | None = None,
        *,
        general: StrPath | None = None,
        steps: int | None = None,
        progress: Progress = silent,
    ) -> Adapted:
        """Learn to do better on hard faces, and move the library to the result if it is better.

        The new model is a private file beside the library. `undo` goes back to the one before.

        Parameters
        ----------
        folder : path, optional
            Holds a folder of hard photos for each person. By default, the confirmed faces.
        general : path, optional
            The same of ordinary photos. By default, the library's good faces.
        steps : int, optional
            Of training; 400 by default. 0 needs no PyTorch.
        progress : callable, optional

        Returns
        -------
        Adapted

        Raises
        ------
        MienError
            If the model is `classic`, or under 6 people have two usable faces.
        """
        from mien.library.curate.adapt import adapt

        return adapt(self._session, folder, general=general, steps=steps, progress=progress)
