"""A digest of a learner that is the same in every session, and changes when the learner does.

A pickle will not do: it holds only the name of a class or function, so an edit in a notebook
would go unseen. Installed code is known by its name and version, and other code by its content.
"""

import copyreg
import dis
import hashlib
import sys
import types
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

_LOADS = ("LOAD_GLOBAL", "LOAD_NAME")


def digest(value: object) -> str:
    """What cannot be read gets a new digest each time, so that no stored run is continued."""
    try:
        return _Reader().digest(value).hex()[:16]
    except Exception:  # Any object's __reduce__ may raise anything.
        return f"unreadable {uuid.uuid4().hex[:16]}"


class _Reader:
    def __init__(self) -> None:
        # Each object is kept alive, so that its id is not used again.
        self._known: dict[int, tuple[object, bytes]] = {}

    def digest(self, value: Any) -> bytes:
        if value is None or type(value) in (bool, int, float, complex, str, type(...)):
            return hashlib.sha256(ascii(value).encode()).digest()
        if type(value) is bytes:
            return hashlib.sha256(b"bytes" + value).digest()
        if id(value) not in self._known:
            self._known[id(value)] = (value, b"cycle")
            parts = b"".join(map(self.digest, [type(value).__qualname__, *self._parts(value)]))
            self._known[id(value)] = (value, hashlib.sha256(parts).digest())
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        if type(value) in (list, tuple, dict):
            return list(value.items() if isinstance(value, dict) else value)
        if isinstance(value, set | frozenset):
            return sorted(map(self.digest, value))
        if isinstance(value, np.ndarray):
            content = value.tolist() if value.dtype.kind in "OT" else value.tobytes()
            return [str(value.dtype), value.shape, content]
        if isinstance(value, pd.DataFrame):
            hashes = pd.util.hash_pandas_object(value, index=False).to_numpy()
            return [list(map(str, value.columns)), list(map(str, value.dtypes)), hashes]
        if isinstance(value, types.ModuleType):
            return [value.__name__, _version(value.__name__) or _source(value)]
        if isinstance(value, types.CodeType):
            return [value.co_code, value.co_consts, value.co_names, value.co_exceptiontable]
        if isinstance(value, type | types.FunctionType):
            version = _version(value.__module__)
            if version and "<" not in value.__qualname__ and not hasattr(value, "__wrapped__"):
                return [value.__module__, value.__qualname__, version]
            return _class(value) if isinstance(value, type) else _function(value)
        if isinstance(value, property):
            return [value.fget, value.fset]
        if hasattr(value, "__wrapped__"):
            return [value.__wrapped__]
        reduce = copyreg.dispatch_table.get(type(value))
        reduced = reduce(value) if reduce else value.__reduce_ex__(4)
        if isinstance(reduced, str):
            return [reduced]
        return [list(part) if isinstance(part, Iterator) else part for part in reduced]


def _class(cls: type) -> list[Any]:
    def matters(name: str, member: object) -> bool:
        if name.startswith("__"):
            # Since Python 3.14 a class holds its annotations as a function, which reads all of it.
            return isinstance(member, types.FunctionType) and not name.startswith("__annotate")
        return name != "_abc_impl" and not isinstance(member, types.MemberDescriptorType)

    members = sorted((name, member) for name, member in vars(cls).items() if matters(name, member))
    return [cls.__qualname__, cls.__bases__, members]


def _function(function: types.FunctionType) -> list[Any]:
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    # A wrapper takes the __module__ of what it wraps, but keeps its own globals.
    version = _version(function.__globals__.get("__name__"))
    names = [] if version else sorted(_globals_read(function.__code__))
    used = [(name, function.__globals__[name]) for name in names if name in function.__globals__]
    defaults = [function.__defaults__, function.__kwdefaults__]
    return [version, function.__code__, defaults, closure, used]


def _globals_read(code: types.CodeType) -> set[str]:
    names = {step.argval for step in dis.get_instructions(code) if step.opname in _LOADS}
    inner = (constant for constant in code.co_consts if isinstance(constant, types.CodeType))
    return names.union(*map(_globals_read, inner))


def _source(module: types.ModuleType) -> bytes:
    return Path(str(module.__file__)).read_bytes()


def _version(module: str | None) -> str | None:
    """The version of a module's package, if it is installed and so not being edited."""
    name = (module or "__main__").partition(".")[0]
    package = sys.modules.get(name)
    file = getattr(sys.modules.get(module or name), "__file__", None)
    if file and not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts):
        return None if name == "__main__" else str(getattr(package, "__version__", "installed"))
    return "standard" if name in sys.stdlib_module_names and name != "__main__" else None
