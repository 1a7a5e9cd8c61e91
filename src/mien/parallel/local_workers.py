"""A pool of single-threaded processes that end with their parent."""

import os
import signal
import sys
import threading
from multiprocessing.connection import Connection, Pipe, wait

import loky

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)
# loky takes 300 MB of growth for a leak, which the models and one large photo can exceed.
_ALLOW_GROWTH = {"LOKY_MAX_MEMORY_LEAK_SIZE": "4e9"}
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


class LocalPool(loky.ProcessPoolExecutor):
    """loky's pool with the standard `shutdown` arguments. It ends its workers through psutil."""

    def __init__(self, count: int) -> None:
        # Nothing is sent. The system closes our end when this process dies, however it dies.
        self._theirs, self._ours = Pipe(duplex=False)
        super().__init__(
            count,
            initializer=_start_worker,
            initargs=(self._theirs,),
            env=_ONE_THREAD | _ALLOW_GROWTH,
        )

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait, kill_workers=cancel_futures)
        self._theirs.close()
        self._ours.close()


def keep_buffers() -> None:
    """glibc gives a photo's buffers back after each use, which adds a quarter to the decoding."""
    import ctypes

    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "mallopt"):
        libc.mallopt(_M_MMAP_THRESHOLD, 2**25)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**26)


def _start_worker(parent: Connection) -> None:
    def end_with_parent() -> None:
        wait([parent])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    threading.Thread(target=end_with_parent, daemon=True).start()
    keep_buffers()
