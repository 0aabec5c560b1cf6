"""Checks learning theory against measurement, for built-in learners or your own. See `run`."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION

__all__ = ["Result", "__version__", "run"]
__version__: str = VERSION

if TYPE_CHECKING:
    from ._result import Result
    from ._run import run
else:
    # Imported on first use, so that the command starts without loading pandas.
    def __getattr__(name):
        if name in ("Result", "run"):
            return getattr(import_module(f"._{name.lower()}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
