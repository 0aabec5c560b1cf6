"""Adds each example of docs/development.md to the source in a folder, as its table says."""

import re
import shutil
import sys
from pathlib import Path

ROW = re.compile(
    r"^\| \[[a-z ]+\]\((\S+)\) \| `(\S+\.rs)` \| `(\S+)`, `(\w+)` \| `(\S+)` \|$", re.MULTILINE
)


def register(module: Path, stem: str, listing: str, entry: str) -> None:
    code = module.read_text("utf-8")
    code = re.sub(r"^mod ", f"mod {stem};\nmod ", code, count=1, flags=re.MULTILINE)

    # The entry goes last, as the first of a list may be its default.
    end = re.compile(rf"(\b{listing}:[^=]*=\s*&?\[.*?),?\s*\];", re.DOTALL)
    code, count = end.subn(rf"\1, {entry}];", code, count=1)
    assert count == 1, f"{module} has no list {listing}"
    module.write_text(code, "utf-8")


root = Path(sys.argv[1])
page = (root / "docs/development.md").read_text("utf-8")
rows = ROW.findall(page)
examples = list((root / "tests/extending/examples").iterdir())
assert len(rows) == len(examples), "each example needs its row in the table"

for link, name, module, listing, entry in rows:
    file = root / "crates" / name
    shutil.copyfile(root / "docs" / link, file)
    register(file.with_name(module), file.stem, listing, entry)
