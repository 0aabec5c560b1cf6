from os import PathLike
from typing import Any, final

from ._columns import Cells
from ._data import Handover
from ._falsify import Search
from ._host import Host
from ._task import Task

VERSION: str

@final
class Table:
    def __new__(
        cls,
        columns: list[tuple[str, bytes] | tuple[str, list[str], bytes]],
        keys: str,
        row_names: list[str],
        handover: Handover | None,
        is_holdout: bool,
    ) -> Table: ...
    @property
    def hash(self) -> str: ...
    @property
    def rows(self) -> list[int]: ...
    @property
    def columns(self) -> list[int]: ...
    @property
    def codes(self) -> list[list[float]]: ...
    @property
    def target(self) -> int: ...
    @property
    def places(self) -> list[int | None]: ...
    @property
    def features(self) -> bytes: ...
    @property
    def targets(self) -> bytes: ...
    @property
    def texts(self) -> list[str]: ...
    @property
    def labels(self) -> bytes: ...

@final
class Study:
    def __new__(
        cls,
        path: str | PathLike[str],
        text: str | None,
        table: Table | None,
        handover: Handover | None,
    ) -> Study: ...
    @staticmethod
    def keys_at(path: str | PathLike[str]) -> dict[str, Any]: ...
    def tables(self, kinds: list[str], family: bool) -> list[Table]: ...

@final
class Assessment:
    def __new__(
        cls,
        task: Task,
        seed: int,
        names: list[str],
        metric: str | None,
        average: str,
    ) -> Assessment: ...
    @property
    def leading_notices(self) -> list[str]: ...
    @property
    def cautions(self) -> list[str]: ...
    @property
    def groups(self) -> list[int]: ...
    @property
    def are_scored(self) -> list[bool]: ...
    @property
    def fits(self) -> int: ...
    def run(
        self,
        models: list[tuple[str, str]],
        out: str | PathLike[str],
        threads: int,
        fresh: bool,
        host: object,
    ) -> Assessed: ...

class Assessed:
    screen: str
    cautions: list[str]
    failures: list[tuple[str, str]]
    certified: list[str]
    earlier: PathLike[str] | None

class Certified:
    screen: str
    leading_notices: list[str]
    cautions: list[str]
    earlier: PathLike[str] | None

class TargetReading:
    classes: list[str]
    labels: list[float]
    remark: str | None

def certify(
    task: Task,
    model: str,
    decisions: bytes,
    probabilities: bytes | None,
    out: str | PathLike[str],
) -> Certified: ...
def identifiers(columns: list[Cells]) -> list[int]: ...
def read_target(
    heading: str,
    names: list[str],
    numbers: list[float] | None,
    rows: int,
    stated: bool | None,
    positive: int | None,
) -> TargetReading: ...
def copies(column: Cells, target: Cells) -> bool: ...
def far_out_code(column: Cells) -> float | None: ...
def leaves_rows_out(sampling: str) -> bool: ...
def is_missing(text: str) -> bool: ...
def run(
    study: Study,
    identities: tuple[dict[str, str], str | None],
    out: str | PathLike[str],
    threads: int | None,
    fresh: bool,
    host: Host,
) -> tuple[list[str], list[str]]: ...
def falsify(
    study: Study,
    identities: tuple[dict[str, str], str | None],
    search: Search,
    out: str | PathLike[str],
    host: Host,
) -> tuple[
    bool,
    tuple[int, int, int],
    tuple[int, list[str], list[tuple[str, float]], list[float | None]] | None,
]: ...
def count_python(more: float) -> None: ...
def most_threads(wanted: int) -> int: ...
def main(words: list[str]) -> int: ...
