"""Checks learning theory against measurement, for built-in learners or your own.

See `run` for a study, `assess` for models on one table, and `certify` for a fitted model.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION

__all__ = [
    "Assessment",
    "Certification",
    "Falsification",
    "Result",
    "__version__",
    "assess",
    "certify",
    "falsify",
    "run",
]
__version__: str = VERSION

if TYPE_CHECKING:
    from ._assess import Assessment, assess
    from ._certify import Certification, certify
    from ._falsify import Falsification, falsify
    from ._result import Result
    from ._run import run
else:
    # Imported on first use, so that the command starts without loading pandas.
    def __getattr__(name):
        if name in __all__:
            verbs = {"Assessment": "assess", "Certification": "certify", "Falsification": "falsify"}
            module = verbs.get(name, name.lower())
            return getattr(import_module(f"._{module}", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return __all__
