"""Adds each example of docs/development.md to the source in a folder, as its table says."""

import re
import sys
from pathlib import Path

ROW = re.compile(
    r"^\| (an? [a-z ]+) \| `(\S+\.rs)` \| `(\S+)`, `(\w+)` \| `(\S+)` \|$", re.MULTILINE
)


def example(page: str, what: str) -> str:
    section = page.split(f"### {what.capitalize()}\n")[1]
    return section.split("```rust\n")[1].split("```")[0]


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
assert len(rows) == page.count("```rust"), "each example needs its row in the table"

for what, name, module, listing, entry in rows:
    file = root / "crates" / name
    file.write_text(example(page, what), "utf-8")
    register(file.with_name(module), file.stem, listing, entry)
