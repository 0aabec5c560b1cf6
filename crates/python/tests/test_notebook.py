"""The example notebook runs, and shows what it says it does."""

from pathlib import Path

import nbclient
import nbformat

NOTEBOOK = Path(__file__).parents[3] / "examples" / "compare_learners.ipynb"

# Averaging trees smooths them, so a forest moves less and has the smaller gap.
CHECK = """
tree, forest = (table["estimate"].xs(kind, level=1) for kind in ["tree", "forest"])
assert len(table) == 6 and table.notna().all(axis=None)
assert (forest[["beta_mean", "gap_sup"]] < tree[["beta_mean", "gap_sup"]]).all(axis=None)
"""


def test_the_notebook_runs(tmp_path: Path) -> None:
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECK))
    resources = {"metadata": {"path": str(tmp_path)}}
    nbclient.NotebookClient(notebook, timeout=None, resources=resources).execute()
    assert "&lt;svg" in notebook.cells[-2].outputs[0].data["text/html"]
