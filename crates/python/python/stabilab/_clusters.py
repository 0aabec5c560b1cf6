"""Tables that are sent to a cluster once, and that tasks then only name."""

import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any


class Sent(ABC):
    """Stands for a table in a task."""

    @abstractmethod
    def table(self) -> Any:
        """The table, in a worker."""


@dataclass(frozen=True)
class _OnDask(Sent):
    plugin: str

    def table(self) -> Any:
        return import_module("distributed").get_worker().plugins[self.plugin].table


@contextmanager
def sent_to_dask(client: Any, table: Any) -> Iterator[Sent]:
    """As a plugin, which reaches workers that join later. Dask would drop and resend scattered copies."""
    plugin = import_module("distributed").WorkerPlugin()
    plugin.table = table
    name = f"stabilab-table-{uuid.uuid4()}"
    client.register_plugin(plugin, name=name)
    try:
        yield _OnDask(name)
    finally:
        client.unregister_worker_plugin(name)


@dataclass(frozen=True)
class _OnRay(Sent):
    reference: Any

    def table(self) -> Any:
        return _fetched(self.reference)


# The cache ends with the worker, which lasts for one call.
@cache
def _fetched(reference: Any) -> Any:
    return import_module("ray").get(reference)


def sent_to_ray(table: Any) -> Sent:
    return _OnRay(import_module("ray").put(table))
