"""Dask workers in place of local processes."""

from concurrent.futures import Executor, Future
from typing import Any

from mien.errors import MienError
from mien.models import cache
from mien.models.catalogue import ModelChoice
from mien.parallel.local_workers import keep_buffers
from mien.parallel.workers import Workers

try:
    from distributed import Client, KilledWorker, Security, WorkerPlugin
except ImportError as error:
    raise MienError(
        'A cluster needs Dask. In mien\'s folder, run: pip install ".[cluster]"'
    ) from error

_PATIENCE = 10  # seconds, for the scheduler and again for its first worker


class ModelFiles(WorkerPlugin):
    """Puts a model's graphs into the cache of each worker, also of those that join later."""

    idempotent = True

    def __init__(self, graphs: dict[str, bytes]) -> None:
        self.name = f"mien-{'-'.join(graphs)}"
        self._graphs = graphs

    def setup(self, worker: Any) -> None:
        import cv2

        cv2.setNumThreads(1)
        keep_buffers()
        for name, graph in self._graphs.items():
            if not cache.is_sound(path := cache.cache_folder() / name):
                cache.store(path, graph)


class _Tasks(Executor):
    """Dask's own executor does not take the standard `shutdown` arguments."""

    def __init__(self, client: Client) -> None:
        self._executor = client.get_executor(pure=False)

    def submit(self, function: Any, /, *arguments: Any, **named: Any) -> Future[Any]:
        return self._executor.submit(function, *arguments, **named)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._executor.shutdown(wait=not cancel_futures)


class ClusterWorkers(Workers):
    """TLS comes from Dask's own configuration, for an address that starts with `tls://`."""

    def __init__(self, address: str) -> None:
        try:
            _check_tls(address)
            self._client = client = Client(address, timeout=_PATIENCE, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise MienError(f"Cannot use the Dask scheduler at {address}: {error}") from error
        try:
            client.wait_for_workers(1, timeout=_PATIENCE)
        except TimeoutError:
            client.close()
            raise MienError(f"The Dask scheduler at {address} has no workers.") from None
        super().__init__(lambda: _Tasks(client), sum(client.nthreads().values()), (KilledWorker,))

    def provide(self, choice: ModelChoice) -> None:
        super().provide(choice)
        graphs = {name: cache.fetch(cache.cache_folder() / name) or b"" for name in choice.graphs}
        self._client.register_plugin(ModelFiles(graphs))

    def __exit__(self, *details: object) -> None:
        super().__exit__(*details)
        self._client.close()


def _check_tls(address: str) -> None:
    """A client that fails for these reasons would hang the program's exit."""
    settings = Security().get_connection_args("client")
    if address.startswith("tls://") and settings["ssl_context"] is None:
        raise ValueError("Dask's configuration names no certificate; see docs/cluster.md.")
    if settings["require_encryption"] and not address.startswith("tls://"):
        raise ValueError("Dask's configuration requires an address that starts with tls://.")
