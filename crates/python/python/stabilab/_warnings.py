"""The warnings of fits, even where several threads are fitting.

Python's filters belong to the whole process, so `catch_warnings` on two threads would mix them up.
Here the first thread to come changes them, and the last to leave puts them back.
"""

import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

# These show a warning only the first time, which would leave later fits without it.
_ONLY_ONCE = ("default", "module", "once")


class _Change:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._undo = ExitStack()

    @contextmanager
    def held(self, make: Callable[[], None]) -> Iterator[None]:
        with self._lock:
            if self._users == 0:
                self._undo.enter_context(warnings.catch_warnings())
                make()
            self._users += 1
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if self._users == 0:
                    self._undo.close()


_filtering = _Change()
_collecting = _Change()
_of_thread = threading.local()


def filtered_by(filters: Sequence[Any]) -> AbstractContextManager[None]:
    """Gives a worker the filters of its caller."""
    return _filtering.held(lambda: _use(filters))


@contextmanager
def kinds_of_warning() -> Iterator[set[str]]:
    """Collects the name of each kind of warning that this thread gives, and shows none."""
    kinds: set[str] = set()
    _of_thread.kinds = kinds
    try:
        with _collecting.held(_collect):
            yield kinds
    finally:
        _of_thread.kinds = None


def _collect() -> None:
    show = warnings.showwarning

    def collect(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
        kinds = getattr(_of_thread, "kinds", None)
        if kinds is None:
            show(message, category, *place, **more)
        else:
            kinds.add(category.__name__)

    warnings.showwarning = collect
    _use([("always" if act in _ONLY_ONCE else act, *rest) for act, *rest in warnings.filters])
    warnings.simplefilter("always", append=True)


def _use(filters: Sequence[Any]) -> None:
    warnings.resetwarnings()
    warnings.filters.extend(filters)  # type: ignore[attr-defined]
