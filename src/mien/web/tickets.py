"""Each change from the page has a ticket, by which it can be stopped or its lost answer fetched."""

import threading
from collections.abc import Callable
from concurrent.futures import Future

from mien.errors import MienError

_KEPT = 1000

Claim = Callable[[], None]


class Tickets:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._outcomes: dict[str, Future[object]] = {}

    def redeem(self, ticket: str, change: Callable[[Claim], object]) -> object:
        """Run `change` and keep its answer. It calls its argument just before it commits.

        That call raises if the ticket was settled meanwhile, so the change is then rolled back.
        """
        outcome, is_new = self._outcome(ticket)
        if not is_new:
            raise MienError("That change was stopped, or sent twice.")

        def claim() -> None:
            if not outcome.set_running_or_notify_cancel():
                raise MienError("That change was stopped.")

        answer = None
        try:
            answer = change(claim)
        finally:
            if outcome.running():
                outcome.set_result(answer)
        return answer

    def settle(self, ticket: str) -> object:
        """The answer of a change that was made. Else None, and then it never will be made."""
        outcome, _ = self._outcome(ticket)
        return None if outcome.cancel() else outcome.result()

    def clear(self) -> None:
        """The answers hold names, which must go when someone is forgotten."""
        with self._lock:
            self._outcomes.clear()

    def _outcome(self, ticket: str) -> tuple[Future[object], bool]:
        with self._lock:
            if is_new := ticket not in self._outcomes:
                self._outcomes[ticket] = Future()
                if len(self._outcomes) > _KEPT:
                    del self._outcomes[next(iter(self._outcomes))]
            return self._outcomes[ticket], is_new
