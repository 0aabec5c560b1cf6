"""Writes one made-up table in each format, beside this file.

It needs pandas, pyarrow, polars, xlwt, odfpy and pyreadstat.
"""

from pathlib import Path

import pandas as pd
import polars as pl
import pyreadstat
import xlwt

HERE = Path(__file__).parent
ROWS = range(12)

frame = pd.DataFrame(
    {
        "dose": [None if row == 4 else round(1.234 + 0.7 * (row * 5 % 12), 3) for row in ROWS],
        "visits": [row * 7 % 5 for row in ROWS],
        "site": [["01067", "04109"][row % 2] for row in ROWS],
        "ward": [["Süd", 'a "new", wing', "north"][row % 3] for row in ROWS],
        "seen": pd.date_range("2024-01-30 06:00", periods=12, freq="30h", unit="ns"),
        "smokes": [row % 4 == 0 for row in ROWS],
        "cured": [["no", "yes"][row * row % 7 % 2] for row in ROWS],
    }
)

frame.to_csv(HERE / "trial.csv", index=False)
# An index that is no plain count is stored as a column.
frame.set_axis([row * row for row in ROWS]).to_parquet(HERE / "snappy.parquet")
narrow = {"dose": "float32", "visits": "uint8", "ward": "category", "seen": "datetime64[ms]"}
frame.astype(narrow).to_parquet(HERE / "gzip.parquet", compression="gzip")
pl.from_pandas(frame).write_parquet(HERE / "zstd.parquet")
frame.to_excel(HERE / "trial.ods", index=False, engine="odf")
frame[["dose", "cured"]].to_stata(HERE / "trial.dta", write_index=False)
pyreadstat.write_sav(frame[["dose", "cured"]], str(HERE / "trial.sav"))

book = xlwt.Workbook()
sheet = book.add_sheet("trial")
for column, (name, cells) in enumerate(frame.items()):
    style = xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm" if name == "seen" else "general")
    sheet.write(0, column, name)
    for row, cell in enumerate(cells.tolist(), 1):
        if not pd.isna(cell):
            sheet.write(row, column, cell, style)
book.save(HERE / "trial.xls")
