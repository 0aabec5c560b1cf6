"""Turns a study, given as a dict or a file, into the text that the engine reads."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import tomli_w

from . import _native

if TYPE_CHECKING:
    from ._data import Handover

# TOML has no None, so a swept parameter has this text in its place.
NONE = "None"


class Draft:
    """A study that can be completed before it is read."""

    def __init__(self, study: Mapping[str, Any] | str | os.PathLike[str]) -> None:
        self._file: dict[str, Any] | None = None
        if isinstance(study, Mapping):
            self._path = Path("study")
            self.keys: dict[str, Any] = plain(study, "the study")
        elif isinstance(study, str | os.PathLike):
            self._path = Path(study)
            self._file = _native.Study.keys_at(self._path)
            self.keys = plain(self._file, "the study")
        else:
            raise ValueError(f"the study is a {type(study).__name__}; give a dict or a path")

    def read(self, table: _native.Table | None, handover: "Handover | None") -> _native.Study:
        text = None if self.keys == self._file else tomli_w.dumps(self.keys)
        return _native.Study(self._path, text, table, handover)

    def take_table_keys(self) -> dict[str, Any]:
        """Removes `[data]` if it only says how to read a table that is given apart."""
        keys = self.keys.get("data")
        if not isinstance(keys, dict) or "path" in keys or "kind" in keys:
            return {}
        return dict(self.keys.pop("data"))

    def is_holdout(self) -> bool:
        """Whether any cell is a holdout, whose rows may belong together."""
        sweep = self.keys.get("sweep")
        swept = sweep.get("sampling") if isinstance(sweep, dict) else None
        named = [self.keys.get("sampling"), *(swept if isinstance(swept, list) else [])]
        return any(_native.leaves_rows_out(str(name).lower()) for name in named)

    def reads_features(self, kinds: list[str]) -> bool:
        """Whether anything but the learners of these kinds would look at the features."""
        parts = [self.keys.get("family"), self.keys.get("sweep")]
        others = set(_learner_texts(parts)) - set(kinds)
        return bool(others) or "linear" in _texts_below(parts, "students")

    def place_family(self) -> None:
        if "adaptive" in self.keys:
            raise ValueError("an adaptive study has no family; remove `family=`")
        if self.keys.setdefault("family", "custom") not in ("custom", {"kind": "custom"}):
            raise ValueError("the study names its own family; remove that, or remove `family=`")

    def place_quantities(self, declarations: dict[str, Any]) -> None:
        """Declares the quantities that a call supplies. The study may declare no others."""
        own = self.keys.get("quantities", {})
        lacking = sorted(own.keys() - declarations.keys()) if isinstance(own, dict) else []
        if lacking:
            raise ValueError(
                f"the study declares `{lacking[0]}`; give its function in the argument `quantities`"
            )
        if declarations:
            self.keys["quantities"] = declarations

    def place_learners(self, kinds: list[str]) -> None:
        """Gives the learners their place in the family, unless the study names them itself."""
        if "adaptive" in self.keys:
            raise ValueError("an adaptive study has no learner; remove `learner=`")
        family = self.keys.setdefault("family", {"kind": "singleton"})
        if isinstance(family, str):
            family = self.keys["family"] = {"kind": family}
        sweep = self.keys.get("sweep", {})
        if not isinstance(family, dict) or not isinstance(sweep, dict):
            return  # The engine says what is wrong.
        named = {*_learner_texts(family), *_learner_texts(sweep)}
        unplaced = [kind for kind in kinds if kind not in named]
        if not unplaced:
            return
        if family.get("kind") == "mixture" and isinstance(family.get("learners", []), list):
            family["learners"] = [*family.get("learners", []), *unplaced]
        elif named:
            raise ValueError(
                f"the study names its own learner, and never `{unplaced[0]}`; remove the study's, "
                f'or write "{unplaced[0]}" where yours belongs'
            )
        else:
            parameters = family.get("learner", {})
            if not isinstance(parameters, dict):
                return  # The engine says what is wrong.
            family["learner"] = {"kind": kinds[0], **parameters}
            if len(kinds) > 1:
                self.keys["sweep"] = {"family.learner.kind": kinds, **sweep}


def _learner_texts(value: Any, path: tuple[str, ...] = ()) -> Iterator[str]:
    """Every kind below a key such as `learner`, `learners` or `family.learner.kind`."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _learner_texts(item, (*path, *key.split(".")))
    elif isinstance(value, list):
        for item in value:
            yield from _learner_texts(item, path)
    elif isinstance(value, str):
        # Any other text there is a parameter, such as a kernel's name.
        names = [part for part in path if part != "kind" and not part.isdigit()]
        if names and names[-1] in ("learner", "learners"):
            yield value


def _texts_below(value: Any, word: str, inside: bool = False) -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _texts_below(item, word, inside or word in key)
    elif isinstance(value, list):
        for item in value:
            yield from _texts_below(item, word, inside)
    elif inside and isinstance(value, str):
        yield value


def plain(value: Any, place: str) -> Any:
    """A copy made of what TOML can hold. A key whose value is None is left out."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        items = [(str(key), item) for key, item in value.items() if item is not None]
        return {key: plain(item, f"`{key}`") for key, item in items}
    if hasattr(value, "fit") or callable(value):
        raise ValueError(
            f"{place} holds a {type(value).__name__}; pass it as `learner=` or `family=`"
        )
    if isinstance(value, Iterable) and not isinstance(value, bytes | set | frozenset):
        is_parameter = "learner." in place
        return [NONE if is_parameter and item is None else plain(item, place) for item in value]
    raise ValueError(f"{place} holds a {type(value).__name__}; use a number, text, list or dict")
