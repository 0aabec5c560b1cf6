"""A study, together with the data, learners and family that a call supplies."""

import numbers
from typing import Any

from . import _native
from ._data import Given, Handover, Rows
from ._family import Family
from ._host import Host
from ._identity import digest
from ._learner import Learner
from ._quantities import Quantities, quantities_by_name
from ._study import Draft, plain
from ._workers import Workers


class Supplies:
    """A checked study, and all that the engine will ask Python about it."""

    def __init__(
        self,
        draft: Draft,
        data: Any,
        table_keys: dict[str, Any],
        learners: dict[str, Learner],
        family: Family | None,
        identity: str | None,
        quantities: Quantities | None,
    ) -> None:
        _native.count_python(0)
        keys = plain(table_keys, "an argument")
        if data is None and keys:
            raise ValueError(f"`{next(iter(keys))}` is about `data`; put it in the study's [data]")
        keys = {} if data is None else {**draft.take_table_keys(), **keys}
        if family is not None:
            _check(family, learners)
            draft.place_family()
        if learners:
            draft.place_learners(list(learners))
        self._quantities = quantities_by_name(quantities)
        if self._quantities and not learners:
            raise ValueError(
                "`quantities` are taken from a learner of your own; pass `learner` too"
            )
        draft.place_quantities(
            {name: own.declaration(identity) for name, own in self._quantities.items()}
        )
        is_alone = not draft.reads_features(list(learners))
        handover = Handover(is_alone) if learners or family is not None else None
        texts = set().union(*(own.texts() for own in learners.values()))
        given = None if data is None else Given(data, keys, handover, texts, draft.is_holdout())
        self.study = draft.read(given.table if given else None, handover)
        self._learners, self._family = learners, family

        self._populations: dict[str, Rows] = {}
        if learners or family is not None:
            tables = self.study.tables(list(learners), family is not None)
            self._populations = {table.hash: Rows.of_file(table) for table in tables}
            if given:
                self._populations[given.table.hash] = given.rows()
        # Scaling hides a change of units from the engine's hash of the data, but not from a learner.
        seen = digest([(rows.features, rows.targets) for rows in self._populations.values()])
        self.identities = (
            {kind: own.identity(seen, identity) for kind, own in learners.items()},
            None if family is None else f"{identity or digest(family)} {seen}",
        )

    def host(self, workers: Workers, quiet: bool) -> Host:
        workers.count_memory(rows.features for rows in self._populations.values())
        return Host(
            self._learners, self._quantities, self._family, self._populations, workers, quiet
        )


def _check(family: object, learners: dict[str, Learner]) -> None:
    if learners:
        raise ValueError("`family` builds the whole set; fit the learner within it")
    if not callable(family):
        raise ValueError(
            f"`family` is a {type(family).__name__}; give a function of (X, y, population_X). A "
            "built-in family goes in the study"
        )


def check_count(name: str, value: object, least: int = 1) -> None:
    if value is not None and (not isinstance(value, numbers.Integral) or int(value) < least):
        raise ValueError(f"`{name}` is {value!r}; give a whole number of at least {least}")
