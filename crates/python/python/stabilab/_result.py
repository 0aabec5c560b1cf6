"""What a study found."""

import html
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

# Older versions misread a float's last digit unless told not to, and newer ones drop the option.
_IS_OLD = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT: dict[str, Any] = {"float_precision": "round_trip"} if _IS_OLD else {}


def read_table(folder: Path, name: str, texts: Sequence[str] = ()) -> pd.DataFrame:
    """A CSV file of the engine's. The columns in `texts` stay text whatever they hold."""
    # A learner may be called "None" or "NA", so only an empty cell is missing.
    table: pd.DataFrame = pd.read_csv(
        folder / f"{name}.csv",
        keep_default_na=False,
        na_values=[""],
        low_memory=False,
        dtype=dict.fromkeys(texts, str),
        **_EXACT,
    )
    return table


def unguarded(table: pd.DataFrame, columns: Sequence[str], names: Sequence[str]) -> pd.DataFrame:
    """A file guards a name that a spreadsheet would take for a formula with a quote."""
    guarded = {f"'{name}": name for name in names if f"'{name}" not in names}
    return table.replace({column: guarded for column in columns}) if columns and names else table


def read_figures(folder: Path) -> dict[str, str]:
    return {path.stem: path.read_text("utf-8") for path in sorted(folder.glob("figures/*.svg"))}


def framed(page: str) -> str:
    """The page in a frame, which keeps its styles and a notebook's apart."""
    return (
        f'<iframe title="stabilab report" srcdoc="{html.escape(page)}"'
        ' style="width:100%;height:48em;border:1px solid #ccc;resize:vertical"></iframe>'
    )


def read_claims_table(folder: Path, name: str) -> pd.DataFrame:
    """A table that a run has only if some claim gives it a row."""
    is_written = (folder / f"{name}.csv").exists()
    return read_table(folder, name, ["claim"]) if is_written else pd.DataFrame()


class Result:
    """The tables of a run folder as DataFrames, with the CSV files' columns.

    Attributes:
        summary: Each quantity of each cell, with its uncertainty.
        claims: The verdict on each claim in each cell.
        trials: The values of each trial.
        cells: Each cell's constants and settings.
        witnesses: The worst cases found.
        free_constants: The one C of each claim that leaves it free; empty if none does.
        ranking: Each bound on the gap, by its ratio to the truth; empty if there is none.
        notices: All that was dropped, recoded, clipped or refuted, and other cautions.
        figures: Each figure's SVG text, by name.
        report: The report, as one self-contained HTML page.
        folder: The run folder, if `out` was given.
        fits: How many fits of your own learners this call made for the engine.
    """

    def __init__(self, folder: Path, is_kept: bool, notices: list[str], fits: int) -> None:
        self.summary: pd.DataFrame = read_table(folder, "summary")
        self.claims: pd.DataFrame = read_table(folder, "claims")
        self.trials: pd.DataFrame = read_table(folder, "trials")
        self.cells: pd.DataFrame = read_table(folder, "cells")
        self.witnesses: pd.DataFrame = read_table(folder, "witnesses")
        self.free_constants: pd.DataFrame = read_claims_table(folder, "free_constants")
        self.ranking: pd.DataFrame = read_claims_table(folder, "ranking")
        self.notices: list[str] = notices
        self.figures: dict[str, str] = read_figures(folder)
        page = folder / "report.html"
        self.report: str = page.read_text("utf-8") if page.exists() else ""
        self.folder: Path | None = folder if is_kept else None
        self.fits: int = fits

    def __repr__(self) -> str:
        names = list(self.summary.columns)
        shown = [*names[1 : names.index("estimate") + 1], "ci_low", "ci_high", "upper", "basis"]
        table = self.summary[shown].to_string(
            index=False, na_rep="", float_format="{:.4g}".format, max_rows=80
        )
        tally = [f"{count} {name}" for name, count in self.claims["verdict"].value_counts().items()]
        return "\n".join([table, f"Verdicts: {', '.join(tally) or 'none'}.", *self.notices])

    def _repr_html_(self) -> str:
        notices = "".join(f"<li>{html.escape(notice)}</li>" for notice in self.notices)
        return f"<ul>{notices}</ul>{framed(self.report)}"
